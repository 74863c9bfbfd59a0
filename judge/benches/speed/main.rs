//! The judge's speed and memory targets. `cargo bench -- NAME...` runs the kinds whose name holds any NAME.
//!
//! A time is only ever reported against a baseline measured in the same run. Unless a row names a tier, the
//! judge takes its default sandbox. The table is Markdown.
//!
//! `JUDGE_PEERS` names a folder with the other judges' commands; without it they are installed on first use.
//! `JUDGE_BENCH_SHRINK=50` does a fiftieth of the work, to try the benchmark itself.
//! `JUDGE_BENCH_TURNS=1` times each side once, and takes no median.

#![allow(clippy::disallowed_methods)]

mod class;
mod compiling;
mod crowd;
mod graders;
mod large_output;
mod many_cases;
mod measure;
mod notebooks;
mod overload;
mod packaged;
mod parallel;
mod peers;
mod prompts;
mod real_class;
mod repository;
mod rooms;
mod searching;
mod server;
mod similarity;
mod start_up;
mod stress;
mod tiny_cases;
mod unit_tests;
mod workers;
mod workshop;

use measure::Row;

type Kind = (&'static str, fn() -> Vec<Row>);

const KINDS: &[Kind] = &[
    ("python_students", real_class::python_rows),
    ("cpp_students", real_class::cpp_rows),
    ("java_students", real_class::java_rows),
    ("limits", real_class::limit_rows),
    ("serve_idle", server::idle_rows),
    ("serve_rush", server::rush_rows),
    ("serve_stored", server::stored_rows),
    ("serve_kills", server::kill_rows),
    ("serve_exam", rooms::exam_rows),
    ("serve_scoreboards", rooms::scoreboard_rows),
    ("queue_class", workers::class_rows),
    ("queue_waiting", workers::waiting_rows),
    ("queue_kills", workers::kill_rows),
    ("tiny_cases", tiny_cases::rows),
    ("large_output", large_output::rows),
    ("compiling", compiling::rows),
    ("parallel", parallel::rows),
    ("many_cases", many_cases::rows),
    ("start_up", start_up::rows),
    ("overload", overload::rows),
    ("prompts", prompts::rows),
    ("searching", searching::rows),
    ("pytest", unit_tests::pytest_rows),
    ("junit", unit_tests::junit_rows),
    ("maven", unit_tests::maven_rows),
    ("nbgrader", notebooks::rows),
    ("check50", graders::check50_rows),
    ("gradescope", graders::gradescope_rows),
    ("frameworks", unit_tests::other_framework_rows),
    ("class", class::rows),
    ("similarity", similarity::rows),
    ("changed", repository::changed_rows),
    ("slowdowns", repository::slowdown_rows),
    ("packaged", packaged::rows),
    ("stress", stress::rows),
];

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    // `cargo test --all-targets` runs this too, unoptimised and without the flag.
    if !arguments.iter().any(|argument| argument == "--bench") {
        return;
    }
    let filters: Vec<_> = arguments.iter().map(String::as_str).filter(|argument| !argument.starts_with('-')).collect();
    let names: Vec<_> = KINDS.iter().map(|(name, _)| *name).collect();
    if let Some(filter) = filters.iter().find(|filter| !names.iter().any(|name| name.contains(*filter))) {
        eprintln!("no benchmark's name holds `{filter}`; there are {}", names.join(", "));
        std::process::exit(2);
    }
    let chosen =
        KINDS.iter().filter(|(name, _)| filters.is_empty() || filters.iter().any(|filter| name.contains(filter)));
    Row::print_header();
    for (_, rows) in chosen {
        rows().iter().for_each(Row::print);
    }
}
