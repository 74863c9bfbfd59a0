//! What all requests share.

use std::collections::HashMap;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Semaphore;

use super::boards::Boards;
use super::ccs::checked_passwords::CheckedPasswords;
use super::ccs::snapshot::Snapshots;
use super::guessing::Guessing;
use super::lti::launches::Launches;
use super::marking::Claims;
use crate::course::credentials::Kind;
use crate::course::{Course, now};
use crate::model::ByteSize;

pub struct Settings {
    /// Like `https://judge.example.edu`, if it was declared.
    pub url: Option<String>,
    /// Those whose `X-Forwarded-For` is believed.
    pub proxies: Vec<IpAddr>,
    pub max_upload: ByteSize,
    pub upload_time: Duration,
}

pub struct App {
    pub course: Arc<Course>,
    pub settings: Settings,
    pub guessing: Guessing,
    pub claims: Claims,
    pub boards: Boards,
    pub launches: Launches,
    /// In seconds since 1970.
    pub started: i64,
    /// These two are for the Contest API.
    pub snapshots: Snapshots,
    pub checked_passwords: CheckedPasswords,
    /// When each student in an exam last made a request. It is only for the room, so a restart may lose it.
    pub last_seen: Mutex<HashMap<String, i64>>,
    /// By account, how many uploads are arriving.
    pub uploads: Mutex<HashMap<String, usize>>,
    queues: [Arc<Semaphore>; 4],
}

/// Work of which only a little is done at once, so that a rush of it leaves memory and threads for the pages.
#[derive(Clone, Copy)]
pub enum Costly {
    Hashing,
    Writing,
    /// It reads the whole class's work, or waits for problems to load.
    ClassWide,
    /// It may wait for a learning platform.
    Fetching,
}

impl App {
    pub fn new(course: Arc<Course>, settings: Settings) -> Self {
        let queues = [2, 2, 2, 2].map(|at_once| Arc::new(Semaphore::new(at_once)));
        Self {
            course,
            settings,
            guessing: Guessing::default(),
            claims: Claims::default(),
            boards: Boards::default(),
            launches: Launches::default(),
            started: now(),
            snapshots: Snapshots::default(),
            checked_passwords: CheckedPasswords::default(),
            last_seen: Mutex::default(),
            uploads: Mutex::default(),
            queues,
        }
    }

    pub fn queue_for(&self, work: Costly) -> Arc<Semaphore> {
        Arc::clone(&self.queues[work as usize])
    }

    pub fn is_https(&self) -> bool {
        self.settings.url.as_ref().is_some_and(|url| url.starts_with("https://"))
    }

    /// With the prefix, a browser takes the cookie only from this very host.
    pub fn cookie_name(&self, kind: Kind) -> String {
        format!(
            "{}judge{}",
            if self.is_https() { "__Host-" } else { "" },
            if kind == Kind::Browser { "-browser" } else { "" }
        )
    }
}
