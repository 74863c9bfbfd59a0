//! What a server and its workers tell each other, as JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::packing::PackedProblem;
use crate::course::task::{Judged, Task, Toolchain};
use crate::model::Verdict;
use crate::program::RULES;

/// Raise it when one side could misread the other.
const PROTOCOL: u32 = 1;

/// Only a worker with the server's own gets a job.
pub fn own_rules() -> String {
    format!("judge {}, rules {RULES}, protocol {PROTOCOL}", env!("CARGO_PKG_VERSION"))
}

/// A worker announces it every second. Every version must be able to read every other's.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Status {
    /// Of its inbox.
    pub id: String,
    pub name: String,
    pub rules: String,
    /// How many programs it runs at once. It is 0 when the worker leaves.
    pub cores: usize,
    /// More is slower.
    pub pace: u32,
    /// Those that it has, from any server, each with the cases that are judged.
    pub jobs: BTreeMap<String, Vec<(String, Verdict)>>,
    /// How many times it has fetched a problem's files.
    pub fetches: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Order {
    /// The server's inbox.
    pub reply_to: String,
    pub problem: PackedProblem,
    /// As the server has it.
    pub toolchain: Toolchain,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub struct Reply {
    pub worker: String,
    /// As it was at the end.
    pub pace: u32,
    pub answer: Answer,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Judged(Box<Judged>),
    /// The queue does not have the problem's files.
    NeedsFiles,
    /// It cannot judge this problem in this language as the server would, and has run nothing.
    Unable(String),
    /// The judge failed.
    Failed(String),
}
