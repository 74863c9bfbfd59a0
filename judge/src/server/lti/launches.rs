//! Launches on their way. A login stores nothing, since anyone can ask for one: its nonce is a keyed hash of its state.
//! The key lasts as long as the process, so a restart cannot let a launch in twice.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rusqlite::Connection;

use crate::course::lms::contexts::Context;
use crate::course::{Outcome, Refusal, credentials, now};
use crate::lti::{Launch, Platform, PublicKeys, Token, Web};
use crate::model::{Error, Result};

/// In seconds, for each step. It leaves a teacher time to connect their course.
pub const LIFETIME: i64 = 1800;
/// Of one person. Past this, their oldest ends.
const MAX_UNFINISHED: usize = 5;
const KEYS_LIFETIME: Duration = Duration::from_secs(3600);
/// Made-up tokens cannot make the judge ask a platform more often.
const KEYS_PAUSE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Launches {
    secret: OnceLock<String>,
    /// The states that have been used, each with its end.
    used: Mutex<HashMap<String, i64>>,
    /// By their tickets, each with when it came.
    checked: Mutex<HashMap<String, (Instant, Arc<CheckedLaunch>)>>,
    /// By their address.
    keys: Mutex<HashMap<String, Arc<KeptKeys>>>,
}

#[derive(Default)]
struct KeptKeys {
    /// With when they came.
    keys: Mutex<Option<(Instant, Arc<PublicKeys>)>>,
    /// When it ended, well or not. It is locked during a fetch.
    last_fetch: Mutex<Option<Instant>>,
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
    arrived: i64,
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

impl CheckedLaunch {
    fn is_live(&self) -> bool {
        now() <= self.arrived + LIFETIME
    }

    /// What a newer roster says of its person counts more.
    pub fn require_current(&self, db: &Connection, context: &Context) -> Outcome<()> {
        let has_changed = context.has_changed_since(db, &self.launch.person, self.arrived)?;
        if has_changed { Err(refused("the course's roster has changed since it began")) } else { Ok(()) }
    }
}

impl Launches {
    pub fn nonce(&self, state: &State) -> Outcome<String> {
        let new = credentials::new_secret()?;
        let key = blake3::hash(self.secret.get_or_init(|| new).as_bytes());
        Ok(blake3::keyed_hash(key.as_bytes(), state.text().as_bytes()).to_string())
    }

    /// They are fetched again for a token whose key is new. The old ones serve meanwhile, and if that fails.
    pub fn keys_for(&self, web: &Web, platform: &Platform, token: &Token) -> Result<Arc<PublicKeys>> {
        let kept = Arc::clone(self.keys.lock().entry(platform.jwks_uri.clone()).or_default());
        let old = kept.keys.lock().clone();
        let fitting = old.as_ref().filter(|(_, keys)| keys.has_key_of(token));
        let turn = match fitting {
            Some((fetched, _)) if fetched.elapsed() < KEYS_LIFETIME => None,
            _ if old.is_some() => kept.last_fetch.try_lock(),
            _ => Some(kept.last_fetch.lock()),
        };
        if let Some(mut last_fetch) = turn.filter(|last| last.is_none_or(|end| end.elapsed() >= KEYS_PAUSE)) {
            let fetched = PublicKeys::fetch(web, &platform.jwks_uri);
            *last_fetch = Some(Instant::now());
            if fetched.is_ok() || fitting.is_none() {
                let new = Arc::new(fetched?);
                *kept.keys.lock() = Some((Instant::now(), new));
            }
        }
        let keys = kept.keys.lock().clone();
        keys.map(|(_, keys)| keys).ok_or_else(|| Error::Temporary("the platform's keys could not be fetched".into()))
    }

    /// Uses its state up. The ticket is a new secret, since whoever began the login knows the state.
    pub fn keep(&self, state: State, launch: Launch) -> Outcome<String> {
        let (ticket, now) = (credentials::new_secret()?, now());
        let (mut used, mut all) = (self.used.lock(), self.checked.lock());
        used.retain(|_, ends| now <= *ends);
        if state.ends < now {
            return Err(refused("its login has expired"));
        } else if used.insert(state.text(), state.ends).is_some() {
            return Err(refused("it has been used before"));
        }
        let is_own = |it: &CheckedLaunch| {
            it.state.platform == state.platform && it.launch.person.subject == launch.person.subject
        };
        let own = Vec::from_iter(all.values().filter(|(_, it)| is_own(it)).map(|(came, _)| *came));
        let surplus = own.iter().min().filter(|_| own.len() >= MAX_UNFINISHED);
        all.retain(|_, (came, it)| it.is_live() && surplus != Some(&*came));
        all.insert(ticket.clone(), (Instant::now(), CheckedLaunch { state, launch, arrived: now }.into()));
        Ok(ticket)
    }

    pub fn get(&self, ticket: &str) -> Outcome<Arc<CheckedLaunch>> {
        let found = self.checked.lock().get(ticket).map(|(_, it)| Arc::clone(it)).filter(|it| it.is_live());
        let cause = "this launch has been used, or is too old; go back to your course, and open the link again";
        found.ok_or_else(|| Refusal::NotFound(cause.into()))
    }

    pub fn end(&self, ticket: &str) {
        self.checked.lock().remove(ticket);
    }
}
