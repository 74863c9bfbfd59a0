//! The steps to a counterexample: find a failing input, shrink it, and try other starts if it stays large.

use std::time::Duration;

use super::harness::{Failure, StressHarness, Tried};
use super::reduce::Reducer;
use super::search::{Plan, Search};
use super::shrink;
use super::watcher::Watcher;
use crate::model::text::counted;
use crate::model::{Counterexample, Error, Result, Shrinking};
use crate::problem::Case;
use crate::program::Program;
use crate::sandbox::Data;

/// Where the first failing input is to come from.
#[derive(Clone, Copy)]
pub enum Start<'a> {
    Search(Plan),
    Case(&'a Case),
}

pub enum Outcome {
    Found(Counterexample, Box<Failure>),
    /// What was tried.
    Survived(String),
}

/// Shrinks for at most `shrink_time` from each start. If that gets stuck early, another generated
/// input may lead further, so up to two more are tried.
pub fn stress(
    harness: &StressHarness,
    submission: &Program,
    start: Start,
    shrink_time: Duration,
    watcher: &Watcher,
) -> Result<Outcome> {
    let mut best = find_and_shrink(harness, submission, start, shrink_time, watcher)?;
    let Start::Search(plan) = start else { return Ok(best) };
    for restart in 1..=2 {
        let Some(smallest) = best.fully_shrunk().filter(|input| shrink::has_many_records(input.clone())) else { break };
        let plan = Plan { seed: plan.seed ^ (restart << 62), ..plan };
        // A fault met on the way must not lose what is already found.
        let Ok(other) = find_and_shrink(harness, submission, Start::Search(plan), shrink_time, watcher) else { break };
        if other.fully_shrunk().is_some_and(|input| input.len() < smallest.len()) {
            best = other;
        }
    }
    Ok(best)
}

impl Outcome {
    fn fully_shrunk(&self) -> Option<Vec<u8>> {
        let Self::Found(found, failure) = self else { return None };
        failure.input.start(Data::MAX_IN_MEMORY).ok().filter(|_| found.shrinking == Shrinking::Finished)
    }
}

fn find_and_shrink(
    harness: &StressHarness,
    submission: &Program,
    start: Start,
    shrink_time: Duration,
    watcher: &Watcher,
) -> Result<Outcome> {
    let (failure, origin) = match start {
        Start::Search(plan) => match plan.search(harness, submission, watcher)? {
            Search::Found { failure, run, seed, size } => {
                (failure, format!("generated input {run} (seed {seed}, size {size})"))
            }
            Search::Exhausted { runs, largest_size } => {
                return Ok(Outcome::Survived(format!(
                    "passed {}, of sizes up to {largest_size}",
                    counted(runs, "generated input")
                )));
            }
        },
        Start::Case(case) => {
            match harness.attempt(submission, harness.loaded.limits, harness.loaded.input_of(harness.engine, case)?)? {
                Tried::Failed(failure) => (failure, format!("case {}", case.name)),
                Tried::Passed => {
                    return Ok(Outcome::Survived(format!("passed case {}, so there is nothing to shrink", case.name)));
                }
                Tried::Unfit(cause) => {
                    return Err(Error::Input(format!("cannot start from case {}, as {cause}", case.name)));
                }
            }
        }
    };
    let reducer = Reducer { harness, submission, watcher, shrink_time };
    let starts_hidden = match start {
        Start::Case(case) => case.hidden,
        Start::Search(_) => harness.is_hidden(&failure.input),
    };
    let reduced = reducer.reduce(failure)?;
    let hidden = starts_hidden || harness.is_hidden(&reduced.failure.input);
    Ok(Outcome::Found(Counterexample { hidden, ..reducer.describe(&reduced, origin) }, reduced.failure))
}
