//! Reports: what each format holds, and how files are written and read.

mod files;
mod formats;
mod recipes;

use serde_json::{Value, json};

use crate::support::Project;

/// Written by the first release. It must open for good, so never write it again.
pub const FORMAT_1: &str = include_str!("../fixtures/results-format-1.json");

/// Only the fields that a results file must have.
pub fn results(judgements: impl IntoIterator<Item = Value>) -> Value {
    json!({"format": 1, "sandbox": "namespaces", "results": judgements.into_iter().collect::<Vec<_>>()})
}

pub fn judgement(submission: &str, verdict: &str, cases: impl IntoIterator<Item = Value>) -> Value {
    json!({"submission": submission, "problem": "demo", "verdict": verdict, "score": 40.0, "max_score": 100.0,
           "cases": cases.into_iter().collect::<Vec<_>>()})
}

pub fn case(name: &str, verdict: &str, cpu_ms: f64) -> Value {
    json!({"name": name, "verdict": verdict, "cpu_ms": cpu_ms, "wall_ms": 2.3, "memory_kib": 3412})
}

/// What `judge report` makes of `results` in `format`.
fn render(results: &Value, format: &str) -> String {
    let project = Project::new();
    project.write("results.json", results.to_string());
    let run = project.judge(&["report", "results.json", "--report", &format!("{format}=-")]);
    assert!(!run.stdout.is_empty(), "{run}");
    run.stdout
}

const FORMATS: [&str; 5] = ["json", "junit", "markdown", "csv", "gradescope"];

/// Flags that write every format, to `STEM.FORMAT`.
fn every_report(stem: &str) -> [String; FORMATS.len()] {
    FORMATS.map(|format| format!("--report={format}={stem}.{format}"))
}
