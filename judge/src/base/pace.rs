//! How fast this machine is now. A sample takes under a millisecond.

use std::collections::{BTreeMap, VecDeque};
use std::hint::black_box;
use std::time::{Duration, Instant};

use rustix::time::{ClockId, clock_gettime};

const SAMPLES_KEPT: usize = 15;
const BETWEEN_SAMPLES: Duration = Duration::from_secs(1);

/// The median of the latest samples, since a single one may be far off.
pub struct RecentPace {
    samples: VecDeque<Duration>,
    last: Instant,
}

impl RecentPace {
    pub fn measured() -> Self {
        Self { samples: std::iter::repeat_with(sample).take(SAMPLES_KEPT).collect(), last: Instant::now() }
    }

    /// In microseconds, so more is slower. It takes a new sample when one is due.
    pub fn now(&mut self) -> u32 {
        if self.last.elapsed() >= BETWEEN_SAMPLES {
            self.samples.pop_front();
            self.samples.push_back(sample());
            self.last = Instant::now();
        }
        let mut sorted = Vec::from_iter(&self.samples);
        sorted.sort();
        sorted[sorted.len() / 2].as_micros().try_into().unwrap_or(u32::MAX).max(1)
    }
}

/// The CPU time of fixed work that allocates, branches and looks things up, as programs do.
pub fn sample() -> Duration {
    let now = || Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let (mut counts, mut number) = (BTreeMap::new(), 1_u32);
    let mut work = |steps: usize| {
        for _ in 0..steps {
            number = number.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
            *counts.entry(number >> 24).or_insert(0) += black_box(number.to_string()).len();
        }
    };
    // The case has just emptied the processor's caches.
    work(1000);
    let start = now();
    work(6000);
    black_box(counts);
    now().saturating_sub(start)
}
