//! The judge's cost per case, on A+B in C.
//!
//! 500 cases at `-j 1` and `-j 2`: five turns against as many loops that only spawn the program, and three
//! against `oj test` at the same `-j`. The slower peers run once, at one job. Then 2,000 cases in each tier of
//! the sandbox, three turns against one loop.

use crate::measure::{FEW_REPEATS, Job, REPEATS, Row, median_pair, median_times, sized};
use crate::peers::{Mode, Peer, Rival, Task};
use crate::workshop::{Verdict, Workshop};

const TIERS: [&str; 3] = ["off", "landlock", "namespaces"];

pub fn rows() -> Vec<Row> {
    let mut rows = against_others(sized(500));
    rows.extend(by_tier(sized(2000)));
    rows
}

fn against_others(cases: usize) -> Vec<Row> {
    let workshop = &Workshop::with_sums(cases);
    let mut rows = Vec::new();
    for (jobs, bare_name, peers) in [(1, "a bare spawn loop", &Peer::ALL[..]), (2, "two bare spawn loops", &[Peer::Oj])]
    {
        let work = format!("{cases} tiny cases, `-j {jobs}`");
        let arguments = ["run", "./sum", "-j", &jobs.to_string()];
        workshop.audit_judge(&arguments, Verdict::Accepted, cases);
        let judge = || workshop.run_judge(&arguments, Verdict::Accepted);

        let (ours, bare) = median_pair(REPEATS, judge, || workshop.spawn_loops("sum", cases, jobs));
        rows.push(Row::time(format!("{work}, against {bare_name}"), ours, bare, 1.5));

        let task = Task { program: "sum", cases, jobs, mode: Mode::Lines, verdict: Verdict::Accepted };
        for &peer in peers {
            let (repeats, least_factor) = if peer == Peer::Oj { (FEW_REPEATS, Some(10.0)) } else { (1, None) };
            let rival = Rival::new(peer, workshop);
            rows.push(Row::of_race(
                format!("{work}, against {rival}"),
                rival.race(&task, repeats, judge),
                least_factor,
            ));
        }
    }
    rows
}

fn by_tier(cases: usize) -> Vec<Row> {
    let workshop = &Workshop::with_sums(cases);
    let accepted = |tier: &str, cases: &str| {
        workshop.judge(&["run", "./sum", "-j", "1", "--sandbox", tier, "--case", cases]).status().unwrap().success()
    };
    let (working, refused): (Vec<_>, Vec<_>) = TIERS.into_iter().partition(|tier| accepted(tier, "0"));

    let mut jobs: Vec<Job> = vec![Box::new(|| workshop.spawn_loops("sum", cases, 1))];
    for tier in &working {
        jobs.push(Box::new(move || assert!(accepted(tier, "*"), "not accepted with --sandbox {tier}")));
    }
    let times = median_times(FEW_REPEATS, &jobs);

    let work = |tier| format!("{cases} tiny cases, `-j 1 --sandbox {tier}`, against a bare spawn loop");
    let measured = working.iter().zip(&times[1..]).map(|(tier, &time)| Row::time(work(tier), time, times[0], 1.5));
    measured.chain(refused.iter().map(|tier| Row::unmeasured(work(tier), "does not work here"))).collect()
}
