//! Growth: the time per case of 100,000 A+B cases against that of 10,000, at `-j 2`.
//!
//! The larger set is judged once, between two runs of the smaller, whose mean is the baseline. Memory is the
//! kernel's high-water mark for the judge's own process, as last read before its exit.

use std::time::Duration;

use crate::measure::{Row, peak_kib, sized, time};
use crate::workshop::{Verdict, Workshop};

const ARGUMENTS: [&str; 4] = ["run", "./sum", "-j", "2"];
/// Linear, with a fifth for noise.
const MAX_GROWTH: f64 = 1.2;

pub fn rows() -> Vec<Row> {
    let (few, many) = (sized(10_000), sized(100_000));
    let (small, large) = (Workshop::with_sums(few), Workshop::with_sums(many));
    small.audit_judge(&ARGUMENTS, Verdict::Accepted, few);
    let (before, _) = cost(&small, few);
    let (per_case, peak_kib) = cost(&large, many);
    let (after, _) = cost(&small, few);
    vec![
        Row::time(format!("Time per case, {many} cases against {few}"), per_case, (before + after) / 2, MAX_GROWTH),
        Row::memory(format!("{many} cases: the judge's process"), peak_kib, 256),
    ]
}

/// The time per case, and the peak of memory in KiB.
fn cost(workshop: &Workshop, cases: usize) -> (Duration, u64) {
    let mut peak = None;
    let elapsed = time(|| {
        let mut judge = workshop.judge(&ARGUMENTS).spawn().unwrap();
        while judge.try_wait().unwrap().is_none() {
            peak = peak_kib(judge.id()).or(peak);
            std::thread::sleep(Duration::from_millis(5));
        }
        assert!(judge.wait().unwrap().success(), "not all of {cases} cases were accepted");
    });
    (elapsed.div_f64(cases as f64), peak.expect("the judge's memory was never read"))
}
