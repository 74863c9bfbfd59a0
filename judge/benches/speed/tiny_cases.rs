//! The judge's cost per case: 2,000 A+B cases, against a loop that only spawns the program.

use std::fs::File;
use std::process::Stdio;

use crate::measure::{Job, Row, median_times};
use crate::workshop::Workshop;

const CASES: u32 = 2000;
const TIERS: [&str; 3] = ["off", "landlock", "namespaces"];
const SUM: &str = r#"#include <stdio.h>
int main(void) { int a, b; if (scanf("%d %d", &a, &b) == 2) printf("%d\n", a + b); }"#;

pub fn rows() -> Vec<Row> {
    let workshop = &Workshop::new();
    workshop.compile_c("sum", SUM);
    for number in 0..CASES {
        workshop.write(&format!("cases/{number}.in"), format!("{number} 1\n"));
        workshop.write(&format!("cases/{number}.ans"), format!("{}\n", number + 1));
    }
    let accepted = |tier: &str, cases: &str| {
        workshop.judge(&["run", "./sum", "-j", "1", "--sandbox", tier, "--case", cases]).status().unwrap().success()
    };
    let (working, refused): (Vec<_>, Vec<_>) = TIERS.into_iter().partition(|tier| accepted(tier, "0"));

    let mut jobs: Vec<Job> = vec![Box::new(|| spawn_loop(workshop))];
    for tier in &working {
        jobs.push(Box::new(move || assert!(accepted(tier, "*"), "not accepted with --sandbox {tier}")));
    }
    let times = median_times(&jobs);

    let work = |tier| format!("{CASES} tiny cases, -j 1, --sandbox {tier}");
    let measured = working.iter().zip(&times[1..]).map(|(tier, &time)| Row::time(work(tier), time, times[0], 1.5));
    measured.chain(refused.iter().map(|tier| Row::unmeasured(work(tier), "does not work here"))).collect()
}

/// Gives the program each input and throws its output away: no limits, no comparing.
fn spawn_loop(workshop: &Workshop) {
    let mut program = workshop.program("sum");
    program.stdout(Stdio::null());
    for number in 0..CASES {
        let input = File::open(workshop.path(&format!("cases/{number}.in"))).unwrap();
        assert!(program.stdin(input).status().unwrap().success());
    }
}
