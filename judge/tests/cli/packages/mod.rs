//! Packages written for other judges. In most of these the task is to echo the input.

mod building;
mod default_validator;
mod domjudge;
mod feedback;
mod icpc;
mod labels;
mod names;
mod ostep;
mod other_systems;
mod polygon;
mod restrictions;
mod scoring;
mod unsupported;
mod zips;

use crate::support::{Project, Run};

const MODERN: &str = "problem_format_version: 2025-09\n";

/// A project with the ICPC package `echo`, whose time limit is given and whose cases are
/// `(name, text)`.
fn package(problem_yaml: &str, cases: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("echo/problem.yaml", problem_yaml).write("echo/.timelimit", "5\n");
    for (name, text) in cases {
        project.write(format!("echo/data/{name}.in"), format!("{text}\n"));
        project.write(format!("echo/data/{name}.ans"), format!("{text}\n"));
    }
    project
}

/// A submission that is wrong on the inputs that match the `sh` pattern.
fn wrong_on(pattern: &str) -> String {
    format!("read x; case $x in {pattern}) echo wrong;; *) echo $x;; esac")
}

fn run(project: &Project, script: &str) -> Run {
    project.run_sh(&["-p", "echo"], script)
}

fn verify(project: &Project) -> Run {
    project.judge_with_report("verify", &["-p", "echo"])
}

#[track_caller]
fn score(run: &Run) -> (f64, f64) {
    let number = |field: &str| run.result()[field].as_f64().unwrap();
    (number("score"), number("max_score"))
}

/// The solutions that `judge verify` judged, each with whether it met its label.
#[track_caller]
fn labels_met(run: &Run) -> Vec<(&str, bool)> {
    let results = run.report["results"].as_array().unwrap_or_else(|| panic!("no results from {run}")).iter();
    results.map(|result| (result["submission"].as_str().unwrap(), result["expected"]["is_met"] == true)).collect()
}
