//! Timing, and the rows of the table.

use std::time::{Duration, Instant};

pub const REPEATS: usize = 5;

pub struct Row {
    work: String,
    measured: String,
    baseline: String,
    ratio: String,
    target: String,
}

impl Row {
    /// A time, which should be at most `most_ratio` times its baseline.
    pub fn time(work: String, measured: Duration, baseline: Duration, most_ratio: f64) -> Self {
        let ratio = measured.div_duration_f64(baseline);
        Self {
            work,
            measured: format!("{measured:.2?}"),
            baseline: format!("{baseline:.2?}"),
            ratio: format!("{ratio:.2}"),
            target: format!("{most_ratio}x: {}", outcome(ratio <= most_ratio)),
        }
    }

    /// A peak of memory, which should be under `most_mib`.
    pub fn memory(work: String, kib: u64, most_mib: u64) -> Self {
        Self {
            measured: format!("{:.1} MiB", kib as f64 / 1024.0),
            target: format!("{most_mib} MiB: {}", outcome(kib < most_mib * 1024)),
            ..Self::unmeasured(work, "")
        }
    }

    /// A count of what should never happen.
    pub fn failures(work: String, count: usize) -> Self {
        Self {
            measured: count.to_string(),
            target: format!("0: {}", outcome(count == 0)),
            ..Self::unmeasured(work, "")
        }
    }

    pub fn unmeasured(work: String, reason: &str) -> Self {
        Self { work, measured: "-".into(), baseline: "-".into(), ratio: "-".into(), target: reason.into() }
    }

    pub fn print_header() {
        print_line(["Work", "Measured", "Baseline", "Ratio", "Target"]);
    }

    pub fn print(&self) {
        print_line([&self.work, &self.measured, &self.baseline, &self.ratio, &self.target]);
    }
}

fn outcome(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

fn print_line([work, measured, baseline, ratio, target]: [&str; 5]) {
    println!("{work:<52} {measured:>10} {baseline:>10} {ratio:>6}  {target}");
}

pub type Job<'a> = Box<dyn Fn() + 'a>;

/// Each job's median time. The jobs take turns, so that a change in the machine's load falls on all alike.
pub fn median_times(jobs: &[Job]) -> Vec<Duration> {
    let mut times = vec![Vec::new(); jobs.len()];
    for _ in 0..REPEATS {
        for (job, times) in jobs.iter().zip(&mut times) {
            let started = Instant::now();
            job();
            times.push(started.elapsed());
        }
    }
    times.into_iter().map(median).collect()
}

pub fn median<T: Ord>(mut values: Vec<T>) -> T {
    values.sort();
    values.swap_remove(values.len() / 2)
}
