//! Launches on their way. A login stores nothing, since anyone can ask for one: its nonce is a keyed hash of its state.
//! The key lasts as long as the process, so a restart cannot let a launch in twice.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::course::{Outcome, Refusal, credentials, now};
use crate::lti::{Launch, Platform, PublicKeys, Token, Web};
use crate::model::Result;

/// In seconds, for each step. It leaves a teacher time to fetch a code.
pub const LIFETIME: i64 = 1800;
const KEYS_LIFETIME: Duration = Duration::from_secs(3600);
/// Made-up tokens cannot make the judge ask a platform more often.
const KEYS_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Launches {
    secret: OnceLock<String>,
    /// The states that have been used, each with its end.
    used: Mutex<HashMap<String, i64>>,
    /// By their tickets, each with its end.
    checked: Mutex<HashMap<String, (i64, Arc<CheckedLaunch>)>>,
    /// By their address.
    keys: Mutex<HashMap<String, (Instant, Arc<PublicKeys>)>>,
}

pub struct State {
    pub platform: i64,
    ends: i64,
    /// The hash of the cookie that the login set.
    browser: String,
}

pub struct CheckedLaunch {
    pub state: State,
    pub launch: Launch,
}

pub fn refused(cause: impl std::fmt::Display) -> Refusal {
    Refusal::Forbidden(format!("this launch is refused: {cause}; go back to your course, and open the link again"))
}

impl State {
    pub fn new(platform: i64, cookie: &str) -> Self {
        Self { platform, ends: now() + LIFETIME, browser: blake3::hash(cookie.as_bytes()).to_string() }
    }

    pub fn read(text: &str) -> Outcome<Self> {
        let read = || {
            let [platform, ends, browser] = Vec::from_iter(text.split('-')).try_into().ok()?;
            Some(Self { platform: platform.parse().ok()?, ends: ends.parse().ok()?, browser: browser.into() })
        };
        read().ok_or_else(|| refused("it answers no login that began here"))
    }

    pub fn text(&self) -> String {
        format!("{}-{}-{}", self.platform, self.ends, self.browser)
    }

    pub fn is_of_browser(&self, cookie: &str) -> bool {
        blake3::hash(cookie.as_bytes()).to_string() == self.browser
    }
}

impl Launches {
    pub fn nonce(&self, state: &State) -> Outcome<String> {
        let new = credentials::new_secret()?;
        let key = blake3::hash(self.secret.get_or_init(|| new).as_bytes());
        Ok(blake3::keyed_hash(key.as_bytes(), state.text().as_bytes()).to_string())
    }

    /// They are fetched again for a token whose key is new.
    pub fn keys_for(&self, web: &Web, platform: &Platform, token: &Token) -> Result<Arc<PublicKeys>> {
        let kept = self.keys.lock().get(&platform.jwks_uri).cloned();
        if let Some((fetched, keys)) = kept
            && fetched.elapsed() < if keys.has_key_of(token) { KEYS_LIFETIME } else { KEYS_PAUSE }
        {
            return Ok(keys);
        }
        let keys = Arc::new(PublicKeys::fetch(web, &platform.jwks_uri)?);
        self.keys.lock().insert(platform.jwks_uri.clone(), (Instant::now(), Arc::clone(&keys)));
        Ok(keys)
    }

    /// Uses its state up. The ticket is a new secret, since whoever began the login knows the state.
    pub fn keep(&self, checked: CheckedLaunch) -> Outcome<String> {
        let (ticket, now) = (credentials::new_secret()?, now());
        let (mut used, mut all) = (self.used.lock(), self.checked.lock());
        used.retain(|_, ends| now <= *ends);
        all.retain(|_, (ends, _)| now <= *ends);
        if checked.state.ends < now {
            return Err(refused("its login has expired"));
        } else if used.insert(checked.state.text(), checked.state.ends).is_some() {
            return Err(refused("it has been used before"));
        }
        all.insert(ticket.clone(), (now + LIFETIME, checked.into()));
        Ok(ticket)
    }

    pub fn get(&self, ticket: &str) -> Outcome<Arc<CheckedLaunch>> {
        let found = self.checked.lock().get(ticket).filter(|(ends, _)| now() <= *ends).map(|(_, it)| Arc::clone(it));
        let cause = "this launch has been used, or is too old; go back to your course, and open the link again";
        found.ok_or_else(|| Refusal::NotFound(cause.into()))
    }

    pub fn end(&self, ticket: &str) {
        self.checked.lock().remove(ticket);
    }
}
