//! What the judge and its runners in `problem/suite/runners` say to each other.
//!
//! A runner reads a plan from standard input, and closes that before any of the student's code runs. The first line is
//! a random key. Each further line is a test to run: its file, its id and, if any later parameters of the test are
//! wanted too, `+`, with tabs between. With no such lines, all tests are run.
//!
//! The runner prints a line for each event: the key, a space or a `+`, and JSON. The `+` starts the time limit afresh.
//! What lacks the key is no event, so the student's code cannot print one. It may only explain the next: `printed.rs`.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader};

use serde::Deserialize;

use crate::problem::{TestId, TestMarks};
use crate::sandbox::Data;

/// Of more, the middle is left out.
const MAX_PRINTED: usize = 64 << 10;

pub struct Key(String);

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Event {
    pub event: Kind,
    /// The test file. If it is empty, the event is about all of them.
    pub file: String,
    pub id: String,
    /// While loading: the id of the class, or other set of tests, that is being set up.
    pub group: String,
    pub name: String,
    pub status: Status,
    pub message: String,
    pub expected: Option<String>,
    pub actual: Option<String>,
    /// Outermost first.
    pub frames: Vec<Frame>,
    /// The end of what the test printed.
    pub output: String,
    /// What the compiler said of a file that cannot be loaded.
    pub diagnostics: String,
    /// What was printed without the key since the event before.
    #[serde(skip)]
    pub printed: Vec<u8>,
    pub cpu_ms: f64,
    pub wall_ms: f64,
    pub is_skipped_by_teacher: bool,
    /// Of a sign of tampering.
    pub is_certain: bool,
    /// Of a test that is found. This and the rest come from frameworks that grade by themselves.
    pub marks: TestMarks,
    /// The points that the test has given, whether or not it passed.
    pub score: Option<f64>,
    /// The steps that the test took.
    pub log: String,
    /// The teacher's words to a student who fails in this way.
    pub advice: String,
    /// It was not run, because a test that it depends on did not pass.
    pub is_blocked: bool,
    /// Neither an earlier test nor a busy machine can have caused the result, so the test is not run again.
    pub is_final: bool,
    /// What is begun, for a runner that must repeat earlier work to reach a later test. Once a step has ended a
    /// process, the next ones find it in `JUDGE_FATAL_STEPS`, a line each, and leave it out.
    pub step: String,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    #[default]
    Loading,
    Unloadable,
    Found,
    Started,
    Finished,
    /// A set of tests failed, or was skipped, as a whole.
    #[serde(rename = "group finished")]
    GroupFinished,
    /// A sign of it. One that has an id is about that test alone.
    Tampering,
    /// A file of tests, as `rewritten.rs` keeps it, is in `output`.
    Rewritten,
    Done,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    /// An assertion did not hold.
    Failed,
    #[default]
    Crashed,
    Skipped,
    /// By a limit that the test itself sets.
    #[serde(rename = "timed out")]
    TimedOut,
    #[serde(rename = "out of memory")]
    OutOfMemory,
}

#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Frame {
    pub file: String,
    pub line: usize,
    pub function: String,
}

impl Event {
    pub fn test(&self) -> TestId {
        TestId { file: self.file.clone(), id: self.id.clone() }
    }

    /// Whether `test` is in the file, and the set of tests, that this is about.
    pub fn covers(&self, test: &TestId) -> bool {
        let set = if self.group.is_empty() { &self.id } else { &self.group };
        // JUnit's ids are paths, and the runner encodes their slashes.
        let is_in_set = set.is_empty() || test.id.strip_prefix(set).is_some_and(|rest| rest.starts_with("%2F"));
        (self.file.is_empty() || self.file == test.file) && is_in_set
    }
}

impl Key {
    pub fn new() -> Self {
        // The standard library seeds its hashers from the kernel's random numbers.
        Self([0, 1].map(|half| format!("{:016x}", RandomState::new().hash_one(half))).concat())
    }

    pub fn stage_mark(&self) -> String {
        format!("{}+", self.0)
    }

    /// Each test comes with whether it is the last of its parameters.
    pub fn plan<'a>(&self, tests: impl Iterator<Item = (&'a TestId, bool)>) -> Data {
        let lines =
            tests.map(|(test, is_last)| format!("{}\t{}{}\n", test.file, test.id, if is_last { "\t+" } else { "" }));
        Data::Bytes(format!("{}\n{}", self.0, lines.collect::<String>()).into())
    }

    pub fn events_in(&self, output: &Data) -> io::Result<Vec<Event>> {
        let (mut events, mut printed) = (Vec::new(), Vec::new());
        for line in BufReader::new(output.open()?).split(b'\n') {
            let line = line?;
            if let Some([_mark, json @ ..]) = line.strip_prefix(self.0.as_bytes()) {
                let printed = std::mem::take(&mut printed);
                events.extend(serde_json::from_slice(json).ok().map(|event| Event { printed, ..event }));
            } else {
                printed.extend(line.iter().take(MAX_PRINTED / 4).chain(b"\n"));
                if printed.len() > MAX_PRINTED {
                    printed.drain(MAX_PRINTED / 4..MAX_PRINTED / 2);
                }
            }
        }
        Ok(events)
    }
}

/// The id of a test with parameters ends in a number. This gives what comes before, and the number.
pub fn numbered(id: &str) -> Option<(&str, usize)> {
    let (start, number) = id.rsplit_once('#').or_else(|| id.strip_suffix("%5D")?.rsplit_once("%23"))?;
    Some((start, number.parse().ok()?))
}
