//! Timing, and the rows of the table.

use std::collections::HashMap;
use std::fs;
use std::process::Command;
use std::time::{Duration, Instant};

pub const REPEATS: usize = 5;
/// For work that takes seconds.
pub const FEW_REPEATS: usize = 3;

/// An amount of work, divided by `JUDGE_BENCH_SHRINK`.
pub fn sized(full: usize) -> usize {
    let shrink = std::env::var("JUDGE_BENCH_SHRINK").map(|text| text.parse().expect("JUDGE_BENCH_SHRINK is a number"));
    full.div_ceil(shrink.unwrap_or(1))
}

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
            ratio: format!("{ratio:.*}", if ratio < 0.1 { 3 } else { 2 }),
            target: format!("{most_ratio}x: {}", outcome(ratio <= most_ratio)),
        }
    }

    /// A time, which should be at least `least_factor` times shorter than its baseline.
    pub fn speed_up(work: String, measured: Duration, baseline: Duration, least_factor: f64) -> Self {
        let met = baseline.div_duration_f64(measured) >= least_factor;
        Self { target: format!("{least_factor}x faster: {}", outcome(met)), ..Self::context(work, measured, baseline) }
    }

    /// A speed-up that has no target.
    pub fn context(work: String, measured: Duration, baseline: Duration) -> Self {
        Self {
            work,
            measured: format!("{measured:.2?}"),
            baseline: format!("{baseline:.2?}"),
            ratio: format!("{:.2}x faster", baseline.div_duration_f64(measured)),
            target: "-".into(),
        }
    }

    /// A speed-up over a peer, or the reason why the peer gave no time.
    pub fn of_race(work: String, times: Result<(Duration, Duration), String>, least_factor: Option<f64>) -> Self {
        match (times, least_factor) {
            (Ok((ours, theirs)), Some(factor)) => Self::speed_up(work, ours, theirs, factor),
            (Ok((ours, theirs)), None) => Self::context(work, ours, theirs),
            (Err(reason), _) => Self::unmeasured(work, &reason),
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

    /// A fraction, which should be at least `least`.
    pub fn share(work: String, share: f64, least: f64) -> Self {
        let target = format!("{:.0}%: {}", 100.0 * least, outcome(share >= least));
        Self { measured: format!("{:.1}%", 100.0 * share), target, ..Self::unmeasured(work, "") }
    }

    /// A count of what should never happen.
    pub fn failures(work: String, count: usize) -> Self {
        Self {
            measured: count.to_string(),
            target: format!("0: {}", outcome(count == 0)),
            ..Self::unmeasured(work, "")
        }
    }

    /// A figure that has no target.
    pub fn figure(work: String, measured: String) -> Self {
        Self { measured, target: "-".into(), ..Self::unmeasured(work, "") }
    }

    pub fn unmeasured(work: String, reason: &str) -> Self {
        let target = format!("not measured: {reason}");
        Self { work, measured: "-".into(), baseline: "-".into(), ratio: "-".into(), target }
    }

    pub fn print_header() {
        print_line(["Work", "Measured", "Baseline", "Ratio", "Target"]);
        print_line(["---", "---:", "---:", "---:", "---"]);
    }

    pub fn print(&self) {
        print_line([&self.work, &self.measured, &self.baseline, &self.ratio, &self.target]);
    }
}

fn outcome(met: bool) -> &'static str {
    if met { "met" } else { "MISSED" }
}

fn print_line(cells: [&str; 5]) {
    let [work, measured, baseline, ratio, target] = cells.map(|cell| cell.replace('|', "\\|"));
    println!("| {work:<72} | {measured:>10} | {baseline:>10} | {ratio:>14} | {target} |");
}

pub type Job<'a> = Box<dyn Fn() + 'a>;

/// Each job's median time. The jobs take turns, so that a change in the machine's load falls on all alike.
pub fn median_times(repeats: usize, jobs: &[Job]) -> Vec<Duration> {
    let most = std::env::var("JUDGE_BENCH_TURNS").map(|text| text.parse().expect("JUDGE_BENCH_TURNS is a number"));
    let repeats = repeats.min(most.unwrap_or(repeats));
    let mut times = vec![Vec::new(); jobs.len()];
    for _ in 0..repeats {
        for (job, times) in jobs.iter().zip(&mut times) {
            times.push(time(job));
        }
    }
    times.into_iter().map(median).collect()
}

/// The median times of two jobs that take turns.
pub fn median_pair(repeats: usize, measured: impl Fn(), baseline: impl Fn()) -> (Duration, Duration) {
    let times = median_times(repeats, &[Box::new(measured), Box::new(baseline)]);
    (times[0], times[1])
}

pub fn time(job: impl FnOnce()) -> Duration {
    let started = Instant::now();
    job();
    started.elapsed()
}

pub fn median<T: Ord>(mut values: Vec<T>) -> T {
    values.sort();
    values.swap_remove(values.len() / 2)
}

/// The most memory that a living process has held.
pub fn peak_kib(pid: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.split_once("VmHWM:")?.1.split_whitespace().next()?.parse().ok()
}

/// Adds up the kernel's high-water marks of the judge, its supervisors and the program, read every millisecond.
pub fn summed_peaks_kib(command: &mut Command, exit_code: i32) -> u64 {
    let mut judge = command.spawn().unwrap();
    let mut peaks = HashMap::new();
    while judge.try_wait().unwrap().is_none() {
        let mut unvisited = vec![judge.id()];
        while let Some(pid) = unvisited.pop() {
            peaks.extend(peak_kib(pid).map(|peak| (pid, peak)));
            unvisited.extend(children(pid));
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    assert_eq!(judge.wait().unwrap().code(), Some(exit_code));
    assert!(peaks.len() > 1, "this kernel does not list a process's children");
    peaks.values().sum()
}

fn children(pid: u32) -> Vec<u32> {
    let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten().flatten();
    let lists: String = threads.filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok()).collect();
    lists.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}
