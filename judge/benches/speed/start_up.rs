//! From start to verdict: one A+B case and a prebuilt program, against `judge --version`. Medians of 201 turns.

use crate::measure::{Row, median_pair, sized};
use crate::workshop::{Verdict, Workshop};

pub fn rows() -> Vec<Row> {
    let workshop = Workshop::with_sums(1);
    let arguments = ["run", "./sum"];
    workshop.audit_judge(&arguments, Verdict::Accepted, 1);
    let (verdict, version) = median_pair(
        sized(201),
        || workshop.run_judge(&arguments, Verdict::Accepted),
        || assert!(workshop.judge(&["--version"]).status().unwrap().success()),
    );
    vec![Row::time("Start to verdict, one tiny case, against `judge --version`".into(), verdict, version, 10.0)]
}
