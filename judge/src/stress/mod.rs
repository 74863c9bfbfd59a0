//! Finds a small input on which a submission fails.

mod collection;
mod reduce;
mod rig;
mod search;
mod shrink;

use std::time::Duration;

pub use collection::Collection;
pub use rig::{CASE_NAME, Failure, Rig};
pub use search::Plan;

use self::reduce::Reducer;
use self::rig::Tried;
use self::search::Search;
use crate::model::text::counted;
use crate::model::{Counterexample, Error, Result};
use crate::problem::Case;
use crate::program::Program;

/// Is told of each step. The message is made only if it is to be shown.
pub type Watcher<'a> = dyn Fn(&dyn Fn() -> String) + Sync + 'a;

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

/// Shrinks for at most `patience`.
pub fn stress(rig: &Rig, submission: &Program, start: Start, patience: Duration, watcher: &Watcher) -> Result<Outcome> {
    let (failure, origin) = match start {
        Start::Search(plan) => match plan.search(rig, submission, watcher)? {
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
            match rig.attempt(submission, rig.referee.limits, rig.referee.input_of(rig.engine, case)?)? {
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
    let reducer = Reducer { rig, submission, watcher, patience };
    let reduced = reducer.reduce(failure)?;
    Ok(Outcome::Found(reducer.describe(&reduced, origin), reduced.failure))
}
