//! `judge stress` and `judge grade --counterexamples`. Most tests use one problem: the largest number of an array.

mod blame;
mod grading;
mod hiding;
mod reports;
mod searching;
mod shrinking;

use crate::support::{Project, Run};

/// Prints a length, and then that many numbers from 1 to 99.
const GENERATOR: &str = r#"x=$1; n=$(($2 + 7)); echo $n; set --
while [ $# -lt $n ]; do x=$(((x * 1103515245 + 12345) % 2147483648)); set -- "$@" $((x / 65536 % 99 + 1)); done
echo "$@""#;

const VALIDATOR: &str = r#"read n && read numbers && ! read more || exit 1
set -- $numbers; [ "$n" = $# ] && [ $# -gt 0 ] || exit 1
for x; do [ "$x" -ge 1 ] && [ "$x" -le 99 ] || exit 1; done"#;

/// Leaves the length in `n`, the numbers in `$@` and the answer in `best`.
const SOLVE: &str = "read n; read numbers; set -- $numbers; best=0; for x; do [ $x -gt $best ] && best=$x; done";

/// The endings that make [`SOLVE`] a program.
const RIGHT: &str = "echo $best";
const CAPPED_AT_50: &str = "[ $best -gt 50 ] && best=50; echo $best";

const TOOLS: [&str; 6] = ["--generator", "./generate", "--validator", "./validate", "--against", "./right"];

/// A folder of programs, with no configuration and no cases.
fn programs(submission_ending: &str) -> Project {
    let project = Project::new();
    project.script("generate", GENERATOR).script("validate", VALIDATOR);
    solution(&project, "right", RIGHT);
    solution(&project, "submission", submission_ending);
    project
}

/// The same, as the problem `demo` with one case.
fn problem(submission_ending: &str, settings: &str) -> Project {
    let project = programs(submission_ending);
    project.case("1", "2\n3 4\n", "4\n").write("judge.toml", "[reference]\nrun = ['./right']\n");
    project.write("cases/demo/problem.toml", settings);
    project
}

const SETTINGS: &str = "generator = '../../generate'\nvalidator = '../../validate'\n";

fn solution(project: &Project, name: &str, ending: &str) {
    project.script(name, &format!("{SOLVE}\n{ending}"));
}

fn stress(project: &Project, flags: &[&str]) -> Run {
    project.judge_with_report("stress", &[&["./submission"], flags].concat())
}

fn stress_with_tools(project: &Project, flags: &[&str]) -> Run {
    stress(project, &[&TOOLS, flags].concat())
}

/// A field of the counterexample.
#[track_caller]
fn found<'a>(run: &'a Run, field: &str) -> &'a str {
    run.result()["counterexample"][field].as_str().unwrap_or_else(|| panic!("no counterexample from {run}"))
}
