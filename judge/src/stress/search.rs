//! Looks for a failing input among generated ones, from small sizes up.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use super::Watcher;
use super::harness::{Failure, StressHarness, Tried};
use crate::model::{Error, Result};
use crate::program::Program;

/// Sizes rise from 1 to 100 over this many runs, and then start again.
const RUNS_PER_CLIMB: usize = 400;

#[derive(Debug, Clone, Copy)]
pub struct Plan {
    pub seed: u64,
    pub runs: Option<usize>,
    pub duration: Option<Duration>,
}

pub enum Search {
    /// With what the generator was given.
    Found {
        failure: Box<Failure>,
        run: usize,
        seed: u32,
        size: u32,
    },
    Exhausted {
        runs: usize,
        largest_size: u32,
    },
}

impl Plan {
    /// Each run's arguments depend on its number alone. Seeds fit a C `int`.
    fn arguments(&self, run: usize) -> (u32, u32) {
        let hash = blake3::hash(format!("{} {run}", self.seed).as_bytes());
        let seed = hash.as_bytes().first_chunk().map_or(0, |&start| u32::from_le_bytes(start)) % 1_000_000_000;
        let climb = self.runs.unwrap_or(usize::MAX).clamp(2, RUNS_PER_CLIMB);
        // Most mistakes show on tiny inputs, which are also the quickest, so the climb lingers there.
        let height = ((run % climb) as f64 / (climb - 1) as f64).powf(1.3);
        (seed, 100f64.powf(height).round() as u32)
    }

    pub fn search(&self, harness: &StressHarness, submission: &Program, watcher: &Watcher) -> Result<Search> {
        let started = Instant::now();
        let has_time = |_: &usize| {
            !harness.engine.is_cancelled() && self.duration.is_none_or(|duration| started.elapsed() < duration)
        };
        let (passed, largest_size) = (AtomicUsize::new(0), AtomicU32::new(0));
        let found = harness.engine.first((0..self.runs.unwrap_or(usize::MAX)).take_while(has_time), |run| {
            let (seed, size) = self.arguments(run);
            watcher(&|| format!("searching: input {}, of size {size}", run + 1));
            let blame =
                |cause| format!("the generator, given `{seed} {size}`, made an input that is no use, as {cause}");
            match harness
                .generate(seed, size)
                .and_then(|input| harness.attempt(submission, harness.loaded.limits, input))
            {
                Ok(Tried::Failed(failure)) => Some(Ok(Search::Found { failure, run: run + 1, seed, size })),
                Ok(Tried::Unfit(Error::Input(cause))) => Some(Err(Error::Input(blame(cause)))),
                Ok(Tried::Unfit(other)) => Some(Err(Error::Judge(blame(other.to_string())))),
                Ok(Tried::Passed) => {
                    passed.fetch_add(1, Ordering::Relaxed);
                    largest_size.fetch_max(size, Ordering::Relaxed);
                    None
                }
                Err(Error::Interrupted) => None,
                Err(error) => Some(Err(error)),
            }
        });
        found.map_or(
            Ok(Search::Exhausted { runs: passed.into_inner(), largest_size: largest_size.into_inner() }),
            |(_, found)| found,
        )
    }
}
