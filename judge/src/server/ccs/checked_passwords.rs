//! Tools send their password with every request. Checking it each time would be slow, and each success would end the
//! slowing of someone who is guessing it.

use std::collections::HashMap;
use std::net::IpAddr;

use parking_lot::Mutex;

use crate::identity::Digest;

const MAX_KEPT: usize = 10_000;

/// By an account's stored hash and a client's address, the digest of that hash with the password that was right.
#[derive(Default)]
pub struct CheckedPasswords(Mutex<HashMap<(String, IpAddr), Digest>>);

impl CheckedPasswords {
    /// A wrong password makes it forget the right one, so that this is no quick way to guess.
    pub fn has(&self, hash: String, address: IpAddr, password: &str) -> bool {
        let (digest, key, mut all) = (Digest::of(&(&hash, password)), (hash, address), self.0.lock());
        all.remove(&key) == Some(digest) && all.insert(key, digest).is_none()
    }

    pub fn add(&self, hash: String, address: IpAddr, password: &str) {
        let (digest, mut all) = (Digest::of(&(&hash, password)), self.0.lock());
        if all.len() >= MAX_KEPT {
            all.clear();
        }
        all.insert((hash, address), digest);
    }
}
