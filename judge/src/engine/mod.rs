//! Judges submissions: builds them, runs their cases in parallel, and gives verdicts and scores.

mod attempt;
mod referee;
mod ruling;
mod schedule;
mod trial;

use std::num::NonZeroUsize;
use std::sync::{PoisonError, RwLock};

pub use referee::Referee;

use crate::model::{Context, Judgement, Result, Verdict};
use crate::problem::Source;
use crate::program::{Builder, Order};
use crate::sandbox::Sandbox;

/// One submission to judge on one problem.
#[derive(Clone)]
pub struct Job<'a> {
    /// The name that results show.
    pub submission: String,
    pub source: Source,
    /// Overrides the guess.
    pub language: Option<String>,
    /// The problem's author wrote it.
    pub is_trusted: bool,
    pub referee: &'a Referee<'a>,
    /// Skip every case after the first that fails.
    pub fail_fast: bool,
    /// The command that judges this again.
    pub rerun: Vec<String>,
}

impl Job<'_> {
    pub fn order(&self) -> Order<'_> {
        let (source, language) = (&self.source, self.language.as_deref());
        Order { source, problem: self.referee.problem, language, is_trusted: self.is_trusted }
    }

    /// The judgement as it stands before anything is built or run.
    pub fn not_judged(&self) -> Judgement {
        let problem = self.referee.problem;
        Judgement {
            submission: self.submission.clone(),
            problem: problem.name.clone(),
            max_score: 100.0,
            limits: problem.limits.into(),
            compare: problem.compare.to_string(),
            rerun: self.rerun.clone(),
            cases: problem.cases.iter().map(attempt::not_run).collect(),
            ..Judgement::default()
        }
    }
}

/// Hears of work as it is done, from any thread.
pub trait Observer: Sync {
    /// `count` more cases of `job` are settled, all with this verdict.
    fn settled(&self, job: &Job, count: usize, verdict: Verdict);
}

pub struct Engine<'a> {
    pub sandbox: &'a Sandbox,
    pub builder: Builder<'a>,
    pool: rayon::ThreadPool,
    /// Held for reading by all that runs a program, and for writing by a run that must be alone.
    machine: RwLock<()>,
}

impl<'a> Engine<'a> {
    pub fn new(sandbox: &'a Sandbox, builder: Builder<'a>, workers: NonZeroUsize) -> Result<Self> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(workers.get()).build().cannot("start the workers")?;
        Ok(Self { sandbox, builder, pool, machine: RwLock::default() })
    }

    /// Judges every job, and returns the judgements in the same order. After an interrupt, the
    /// cases that were not reached are SKIP.
    pub fn judge(&self, jobs: &[Job], observer: &dyn Observer) -> Vec<Judgement> {
        schedule::judge_all(self, jobs, observer)
    }

    fn sharing_machine<T>(&self, work: impl FnOnce() -> T) -> T {
        let _shared = self.machine.read().unwrap_or_else(PoisonError::into_inner);
        work()
    }

    fn alone_on_machine<T>(&self, work: impl FnOnce() -> T) -> T {
        let _alone = self.machine.write().unwrap_or_else(PoisonError::into_inner);
        work()
    }
}
