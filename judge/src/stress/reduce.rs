//! Turns a failure into a counterexample: makes sure that it repeats, and shrinks it.

use std::time::{Duration, Instant};

use super::Watcher;
use super::harness::{Failure, StressHarness, Tried};
use super::shrink::{self, Candidates, Oracle};
use crate::model::{
    ByteSize, CaseResult, Context, Counterexample, Detail, Error, Limits, Result, Shrinking, Side, Verdict, text,
};
use crate::program::Program;
use crate::sandbox::Data;

const MAX_CANDIDATES: usize = 20_000;
const MAX_INPUT: ByteSize = ByteSize::mib(16);
/// A failure must come back this many times in a row.
const CONFIRMATIONS: usize = 4;
const SHORTEST_LIMIT: Duration = Duration::from_millis(50);
const SHOWN_LINES: usize = 40;

pub struct Reducer<'a> {
    pub harness: &'a StressHarness<'a>,
    pub submission: &'a Program,
    pub watcher: &'a Watcher<'a>,
    pub shrink_time: Duration,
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
        if !self.harness.has_validator() {
            return done(failure, Shrinking::NoValidator);
        }
        let (best, is_finished) = match failure.result.verdict {
            Verdict::TimeLimit => self.shrink_timeout(failure)?,
            _ => self.shrink(failure, self.harness.loaded.limits, Instant::now() + self.shrink_time)?,
        };
        if !self.repeats(&best)? {
            return done(best, Shrinking::Flaky);
        }
        done(best, if is_finished { Shrinking::Finished } else { Shrinking::Stopped })
    }

    /// The smallest failure under `limits`, and whether no step was left to try.
    fn shrink(&self, failure: Box<Failure>, limits: Limits, deadline: Instant) -> Result<(Box<Failure>, bool)> {
        let input = failure.input.start(MAX_INPUT.0 as usize + 1).cannot("read the failing input")?;
        if input.len() as u64 > MAX_INPUT.0 {
            return Ok((failure, false));
        }
        let mut oracle = Judged { reducer: self, best: failure, limits, deadline, error: None };
        let is_finished = shrink::shrink(input, MAX_CANDIDATES, &mut oracle);
        oracle.error.map_or(Ok((oracle.best, is_finished)), Err)
    }

    /// Each step that is kept costs a whole time limit. An endless loop outlasts a short limit as
    /// well, so that is tried first, and its result is used if it outlasts the long one too.
    fn shrink_timeout(&self, failure: Box<Failure>) -> Result<(Box<Failure>, bool)> {
        let (real, started) = (self.harness.loaded.limits, Instant::now());
        let short = Limits { time: (real.time / 10).max(SHORTEST_LIMIT), ..real };
        // Under the real limit it would shrink to the very edge, where the failure no longer repeats.
        let long = Limits { time: real.time.mul_f64(1.5), ..real };
        let (hasty, is_finished) = self.shrink(failure.clone(), short, started + self.shrink_time / 2)?;
        let is_confirmed = match self.harness.attempt(self.submission, long, hasty.input.clone()) {
            Ok(Tried::Failed(again)) => are_alike(&again.result, &failure.result),
            Ok(_) | Err(Error::Interrupted) => false,
            Err(error) => return Err(error),
        };
        // The others' messages name limits that the problem does not have.
        let message = failure.result.message.clone();
        let (mut best, is_finished) = if is_confirmed && is_finished {
            (hasty, true)
        } else {
            self.shrink(if is_confirmed { hasty } else { failure }, long, started + self.shrink_time)?
        };
        best.result.message = message;
        Ok((best, is_finished))
    }

    pub fn repeats(&self, failure: &Failure) -> Result<bool> {
        // A timeout is dear, and the engine has already run a close one twice.
        let times = if failure.result.verdict == Verdict::TimeLimit { 1 } else { CONFIRMATIONS };
        let again = self.harness.engine.map(&vec![(); times], |()| {
            self.harness.attempt(self.submission, self.harness.loaded.limits, failure.input.clone())
        });
        let is_no_different = |tried: &Tried| match tried {
            Tried::Failed(other) => are_alike(&other.result, &failure.result),
            Tried::Passed => false,
            // That is no fault of the submission's.
            Tried::Unfit(_) => true,
        };
        match again {
            Err(Error::Interrupted) => Ok(true),
            again => Ok(again?.iter().all(is_no_different)),
        }
    }

    pub fn describe(&self, reduced: &Reduced, origin: String) -> Counterexample {
        let shown = |data: &Data| text::head(&data.start(Data::MAX_IN_MEMORY).unwrap_or_default(), SHOWN_LINES);
        let Failure { input, answer, result } = &*reduced.failure;
        // Another run gives the whole output, but a flaky submission's might be the right one.
        let whole =
            (reduced.shrinking != Shrinking::Flaky).then(|| self.harness.output_of(self.submission, &reduced.failure));
        Counterexample {
            verdict: result.verdict,
            message: result.message.clone(),
            student_message: result.student_message.clone(),
            failure: result.failure.clone(),
            hidden: false,
            command: result.command.clone(),
            input: shown(input),
            expected: shown(answer),
            actual: whole
                .flatten()
                .as_ref()
                .map(shown)
                .or_else(|| result.detail.as_deref().map(printed))
                .unwrap_or_default(),
            origin,
            shrinking: reduced.shrinking,
        }
    }
}

/// As much of its output as the failing run's result holds.
fn printed(detail: &Detail) -> String {
    if let Some(tables) = &detail.tables {
        return tables.actual.rows.iter().map(|row| row.text.as_str()).collect::<Vec<_>>().join("\n");
    }
    let rows = detail.difference.iter().flat_map(|difference| &difference.diff);
    let lines: Vec<_> = rows.filter(|row| !matches!(row.side, Side::Expected)).map(|row| row.text.as_str()).collect();
    [&detail.transcript[..], &detail.output, &lines.join("\n")].concat()
}

/// A crash must stay the same kind of crash.
fn are_alike(a: &CaseResult, b: &CaseResult) -> bool {
    a.verdict == b.verdict && (a.verdict != Verdict::RuntimeError || a.message == b.message)
}

struct Judged<'a> {
    reducer: &'a Reducer<'a>,
    best: Box<Failure>,
    limits: Limits,
    deadline: Instant,
    error: Option<Error>,
}

impl Oracle for Judged<'_> {
    fn first_failing(&mut self, candidates: &mut Candidates) -> Option<(usize, Vec<u8>)> {
        let Reducer { harness, submission, watcher, .. } = *self.reducer;
        let (wanted, limits) = (&self.best.result, self.limits);
        let (index, found) = harness.engine.first(candidates.take_while(|_| !self.is_spent()), |candidate| {
            watcher(&|| format!("shrinking: trying {}", ByteSize(candidate.len() as u64)));
            let input = harness.engine.sandbox.store(&candidate[..]).cannot("keep an input");
            match input.and_then(|input| harness.attempt(submission, limits, input)) {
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
        self.error.is_some() || self.reducer.harness.engine.is_cancelled() || Instant::now() >= self.deadline
    }
}
