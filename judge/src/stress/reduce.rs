//! Turns a failure into a counterexample: makes sure that it repeats, and shrinks it.

use std::time::{Duration, Instant};

use super::Watcher;
use super::rig::{Failure, Rig, Tried};
use super::shrink::{self, Candidates, Oracle};
use crate::model::{ByteSize, CaseResult, Context, Counterexample, Error, Limits, Result, Shrinking, Verdict, text};
use crate::program::Program;
use crate::sandbox::{Data, interrupt};

const MOST_CANDIDATES: usize = 20_000;
const MOST_INPUT: ByteSize = ByteSize::mib(16);
/// A failure must come back this many times in a row.
const CONFIRMATIONS: usize = 4;
const SHOWN_LINES: usize = 40;

pub struct Reducer<'a> {
    pub rig: &'a Rig<'a>,
    pub submission: &'a Program,
    pub watcher: &'a Watcher<'a>,
    pub patience: Duration,
}

pub struct Reduced {
    pub failure: Box<Failure>,
    pub shrinking: Shrinking,
}

impl Reducer<'_> {
    /// After an interrupt, returns the smallest failure so far.
    pub fn reduce(&self, failure: Box<Failure>) -> Result<Reduced> {
        let done = |failure, shrinking| Ok(Reduced { failure, shrinking });
        if !self.repeats(&failure)? {
            return done(failure, Shrinking::Flaky);
        }
        if !self.rig.has_validator() {
            return done(failure, Shrinking::NoValidator);
        }
        let input = failure.input.start(MOST_INPUT.0 as usize + 1).cannot("read the failing input")?;
        if input.len() as u64 > MOST_INPUT.0 {
            return done(failure, Shrinking::Stopped);
        }
        let mut oracle = Judged { reducer: self, best: failure, deadline: Instant::now() + self.patience, error: None };
        let is_finished = shrink::shrink(input, MOST_CANDIDATES, &mut oracle).is_finished;
        match oracle.error {
            Some(error) => Err(error),
            None if !self.repeats(&oracle.best)? => done(oracle.best, Shrinking::Flaky),
            None => done(oracle.best, if is_finished { Shrinking::Finished } else { Shrinking::Stopped }),
        }
    }

    pub fn repeats(&self, failure: &Failure) -> Result<bool> {
        // A timeout is dear, and the engine has already run a close one twice.
        let times = if failure.result.verdict == Verdict::TimeLimit { 1 } else { CONFIRMATIONS };
        let again = self.rig.engine.map(&vec![(); times], |()| {
            self.rig.attempt(self.submission, self.rig.referee.limits, failure.input.clone())
        });
        match again {
            Err(Error::Interrupted) => Ok(true),
            again => Ok(again?
                .iter()
                .all(|tried| matches!(tried, Tried::Failed(other) if are_alike(&other.result, &failure.result)))),
        }
    }

    pub fn describe(&self, reduced: &Reduced, origin: String) -> Counterexample {
        let shown = |data: &Data| text::head(&data.start(Data::MOST_IN_MEMORY).unwrap_or_default(), SHOWN_LINES);
        let Failure { input, answer, result } = &*reduced.failure;
        let printed_so_far = || result.detail.as_ref().map(|detail| [&detail.transcript[..], &detail.output].concat());
        Counterexample {
            verdict: result.verdict,
            message: result.message.clone(),
            input: shown(input),
            expected: shown(answer),
            actual: self
                .rig
                .output_of(self.submission, &reduced.failure)
                .as_ref()
                .map(shown)
                .or_else(printed_so_far)
                .unwrap_or_default(),
            origin,
            shrinking: reduced.shrinking,
        }
    }
}

/// A crash must stay the same kind of crash.
fn are_alike(a: &CaseResult, b: &CaseResult) -> bool {
    a.verdict == b.verdict && (a.verdict != Verdict::RuntimeError || a.message == b.message)
}

struct Judged<'a> {
    reducer: &'a Reducer<'a>,
    best: Box<Failure>,
    deadline: Instant,
    error: Option<Error>,
}

impl Oracle for Judged<'_> {
    fn first_failing(&mut self, candidates: &mut Candidates) -> Option<(usize, Vec<u8>)> {
        let Reducer { rig, submission, watcher, .. } = *self.reducer;
        let (wanted, mut limits): (_, Limits) = (&self.best.result, rig.referee.limits);
        // Otherwise it would shrink to the very edge of the limit, where the failure no longer repeats.
        if wanted.verdict == Verdict::TimeLimit {
            limits.time = limits.time.mul_f64(1.5);
        }
        let (index, found) = rig.engine.first(candidates.take_while(|_| !self.is_spent()), |candidate| {
            watcher(&|| format!("shrinking: trying {}", ByteSize(candidate.len() as u64)));
            let input = rig.engine.sandbox.store(&candidate[..]).cannot("keep an input");
            match input.and_then(|input| rig.attempt(submission, limits, input)) {
                Ok(Tried::Failed(failure)) if are_alike(&failure.result, wanted) => Some(Ok((failure, candidate))),
                Ok(_) | Err(Error::Interrupted) => None,
                Err(error) => Some(Err(error)),
            }
        })?;
        let (failure, candidate) = found.map_err(|error| self.error = Some(error)).ok()?;
        self.best = failure;
        Some((index, candidate))
    }

    fn is_spent(&self) -> bool {
        self.error.is_some() || interrupt::requested() || Instant::now() >= self.deadline
    }
}
