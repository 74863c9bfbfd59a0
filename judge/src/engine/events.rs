//! What the judge tells of its work while it is under way.

use std::sync::Arc;

use crate::model::{CaseResult, Judgement};

/// Something that has just happened. A job's events come in this order: `Queued`, `Started`, a `CaseJudged` for each
/// case, and `Finished`.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub enum Event<'a> {
    /// A job waits for a worker. The number is of its cases.
    Queued(JobName<'a>, usize),
    /// A worker has begun to build the job's submission.
    Started(JobName<'a>),
    /// Cases finish in any order. The result has no score yet, and is for staff: it may quote a hidden case.
    CaseJudged(JobName<'a>, &'a CaseResult),
    /// A job has ended, also if it was cancelled.
    Finished(&'a Judgement),
    /// A step of work that has no known length, such as a search. Its text is made only if it is asked for.
    Step(&'a dyn Fn() -> String),
    /// About work that may take a while.
    Note(&'a str),
    /// About something in a problem that its author should look at.
    Warning(&'a str),
}

/// Which job an [`Event`] is about.
#[derive(Debug, Clone, Copy)]
pub struct JobName<'a> {
    /// The submission's name.
    pub submission: &'a str,
    /// The problem's name.
    pub problem: &'a str,
}

/// Is called on the thread that does the work, so it must be quick.
pub type Listener = Arc<dyn Fn(Event) + Send + Sync>;
