//! Signed tokens. LTI needs only RS256, so no token can choose another way to be checked.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use ring::rand::SystemRandom;
use ring::rsa::{KeyPair, PublicKeyComponents};
use ring::signature::{RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256};
use rsa::pkcs1::EncodeRsaPrivateKey;
use serde::Deserialize;
use serde_json::{Value, json};

use super::web::Web;
use crate::model::{Context, Error, Result};

/// Canvas takes no older token.
const LIFETIME_SECONDS: i64 = 300;

/// The judge's own.
pub struct Key {
    pair: KeyPair,
    id: String,
}

/// A platform's.
#[derive(Deserialize, Default)]
pub struct PublicKeys {
    keys: Vec<Value>,
}

/// Its signature has not been checked.
pub struct Token<'a> {
    header: Value,
    signed: &'a str,
    claims: Value,
    signature: Vec<u8>,
}

impl Key {
    /// As text to keep secret, for `read`.
    pub fn generate() -> Result<String> {
        let key = rsa::PrivateKey::new(&mut getrandom::SysRng, 2048).cannot("make a key")?;
        Ok(BASE64.encode(key.to_pkcs1_der().cannot("make a key")?.as_bytes()))
    }

    pub fn read(text: &str) -> Result<Self> {
        let pair = KeyPair::from_der(&BASE64.decode(text).unwrap_or_default()).cannot("read the key for LTI")?;
        Ok(Self { id: blake3::hash(pair.public().as_ref()).to_hex()[..16].into(), pair })
    }

    /// A JWKS.
    pub fn public_set(&self) -> Value {
        let PublicKeyComponents::<Vec<u8>> { n, e } = self.pair.public().into();
        let [n, e] = [n, e].map(|number| BASE64.encode(number));
        json!({"keys": [{"kty": "RSA", "use": "sig", "alg": "RS256", "kid": self.id, "n": n, "e": e}]})
    }

    /// It adds the times, and a new random value as the claim `unique`.
    pub(super) fn sign(&self, mut claims: Value, unique: &str) -> Result<String> {
        let (now, mut random) = (jiff::Timestamp::now().as_second(), [0; 18]);
        getrandom::fill(&mut random).cannot("get random numbers")?;
        // The platform's clock may be a little behind.
        (claims["iat"], claims["exp"]) = ((now - 5).into(), (now + LIFETIME_SECONDS).into());
        claims[unique] = BASE64.encode(random).into();
        let header = json!({"typ": "JWT", "alg": "RS256", "kid": self.id});
        let signed = [header, claims].map(|part| BASE64.encode(part.to_string())).join(".");
        let mut signature = vec![0; self.pair.public().modulus_len()];
        self.pair.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), signed.as_bytes(), &mut signature).cannot("sign")?;
        Ok(format!("{signed}.{}", BASE64.encode(signature)))
    }
}

impl PublicKeys {
    pub fn fetch(web: &Web, address: &str) -> Result<Self> {
        web.get(address, None)?.json()
    }

    pub fn has_key_of(&self, token: &Token) -> bool {
        self.keys.iter().any(|key| key["kid"] == token.header["kid"])
    }
}

impl<'a> Token<'a> {
    pub fn read(text: &'a str) -> Result<Self> {
        let read = || {
            let (signed, signature) = text.rsplit_once('.')?;
            let (header, claims) = signed.split_once('.')?;
            let [header, claims] = [header, claims].map(|part| serde_json::from_slice(&decoded(part)?).ok());
            Some(Self { header: header?, signed, claims: claims?, signature: decoded(signature)? })
        };
        read().filter(|token| token.header["alg"] == "RS256").ok_or_else(|| Error::Input("it is not signed".into()))
    }

    pub(super) fn claims(self, keys: &PublicKeys) -> Result<Value> {
        let has_signed = |key: &Value| {
            let [n, e] = ["n", "e"].map(|name| key[name].as_str().and_then(decoded).unwrap_or_default());
            // Some platforms write a zero first, which ring refuses.
            let n = n.strip_prefix(&[0]).unwrap_or(&n);
            let key = PublicKeyComponents { n, e: &e[..] };
            key.verify(&RSA_PKCS1_2048_8192_SHA256, self.signed.as_bytes(), &self.signature).is_ok()
        };
        let is_signed = keys.keys.iter().filter(|key| key["kid"] == self.header["kid"]).any(has_signed);
        is_signed.then_some(self.claims).ok_or_else(|| Error::Input("its signature is not the platform's".into()))
    }
}

fn decoded(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.trim_end_matches('=')).ok()
}
