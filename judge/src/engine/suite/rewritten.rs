//! Keeps test files as pytest has rewritten and compiled them, which takes longer than running most tests.
//!
//! A forked runner sends them before any of the student's code runs. A later run gets only those whose sources it has,
//! so a run of public tests gets no hidden one.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::events::{Event, Kind};
use crate::identity::Digest;
use crate::program::Code;
use crate::sandbox::{Data, Outcome};

/// `judge_pytest_server.py` reads it.
const FILE: &str = ".judge/rewritten";

/// A line for each of the teacher's files, by the digest of its name and its text.
#[derive(Default)]
pub struct Rewritten(Mutex<HashMap<Digest, String>>);

impl Rewritten {
    /// For the working folder of a run of `code`.
    pub fn file_for(&self, code: &Code) -> (PathBuf, Data) {
        let keys: Vec<_> = sources(code).map(|(_, key)| key).collect();
        let known = self.0.lock();
        let lines: String = keys.iter().filter_map(|key| known.get(key)).map(String::as_str).collect();
        (FILE.into(), Data::Bytes(lines.into()))
    }

    /// Only a forked run's first events are sure to come from the judge's own code.
    pub fn take_from(&self, events: &mut Vec<Event>, outcome: &Outcome, code: &Code) {
        let count = events.iter().take_while(|event| event.event == Kind::Rewritten).count();
        let mut sent: HashMap<_, _> = events.drain(..count).map(|it| (PathBuf::from(it.file), it.output)).collect();
        if outcome.saved_start.is_some() && count > 0 {
            self.0.lock().extend(sources(code).filter_map(|(name, key)| Some((key, sent.remove(name)?))));
        }
    }
}

fn sources(code: &Code) -> impl Iterator<Item = (&Path, Digest)> {
    let teachers = code.files().filter(|(name, _, is_own)| !is_own && name.extension().is_some_and(|end| end == "py"));
    teachers.map(|(name, text, _)| (name, Digest::of(&(name.as_os_str(), text))))
}
