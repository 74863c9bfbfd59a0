//! The counterexamples found for a class. Students make the same mistakes, so each is tried on the next student first.

use std::time::Duration;

use super::harness::{StressHarness, Tried};
use super::reduce::{Reduced, Reducer};
use super::{Outcome, Plan, Start, Watcher, stress};
use crate::model::{Counterexample, Result, Shrinking};
use crate::program::Program;
use crate::sandbox::Data;

/// What one student may cost.
const PLAN: Plan = Plan { seed: 1, runs: Some(400), duration: Some(Duration::from_secs(30)) };
const SHRINK_TIME: Duration = Duration::from_secs(15);
/// A longer input teaches little, and is not worth trying on others.
const MAX_BYTES: usize = 16 << 10;

/// For one problem, the shortest first.
#[derive(Default)]
pub struct Collection(Vec<(Vec<u8>, Counterexample)>);

impl Collection {
    pub fn add(&mut self, input: Vec<u8>, found: Counterexample) {
        let is_worthwhile = input.len() <= MAX_BYTES && found.shrinking != Shrinking::Flaky;
        if is_worthwhile && self.0.iter().all(|(known, _)| *known != input) {
            self.0.insert(self.0.partition_point(|(known, _)| known.len() <= input.len()), (input, found));
        }
    }

    /// A counterexample for `submission`, with as much of its input as [`Self::add`] needs.
    pub fn find(
        &self,
        harness: &StressHarness,
        submission: &Program,
        watcher: &Watcher,
    ) -> Result<Option<(Vec<u8>, Counterexample)>> {
        let reducer = Reducer { harness, submission, watcher, shrink_time: SHRINK_TIME };
        let known = harness.engine.first(self.0.iter(), |(input, found)| {
            match harness.attempt(submission, harness.loaded.limits, Data::Bytes(input.clone())) {
                Ok(Tried::Failed(failure)) => Some(Ok((failure, input, found))),
                Ok(_) => None,
                Err(error) => Some(Err(error)),
            }
        });
        if let Some((failure, input, found)) = known.map(|(_, known)| known).transpose()? {
            let shrinking = if reducer.repeats(&failure)? { found.shrinking } else { Shrinking::Flaky };
            return Ok(Some((input.clone(), reducer.describe(&Reduced { failure, shrinking }, found.origin.clone()))));
        }
        Ok(match stress(harness, submission, Start::Search(PLAN), SHRINK_TIME, watcher)? {
            Outcome::Found(found, failure) => Some((failure.input.start(MAX_BYTES + 1).unwrap_or_default(), found)),
            Outcome::Survived(_) => None,
        })
    }
}
