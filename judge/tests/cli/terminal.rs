//! What the terminal shows.

use std::path::Path;
use std::process::Stdio;

use crate::support::{Project, Run};

/// `cat` passes every case but the last.
fn project_of(count: u32) -> Project {
    let project = Project::new();
    for number in 1..count {
        project.case(format!("case{number}"), "1\n", "1\n");
    }
    project.case("last", "same\nthe output\n", "same\nthe answer\n");
    project
}

#[test]
fn a_failure_shows_the_input_the_place_the_diff_and_standard_error() {
    let run = project_of(2).run_sh(&[], "cat; echo note $((40 + 2)) >&2");
    run.gets("WA").prints("AC  case1").prints("│ the output").prints("line 2, column 5");
    run.prints("- the answer").prints("+ the output").prints("│ note 42").prints("1 of 2 cases passed");
}

#[test]
fn the_rerun_command_judges_that_case_alone_under_the_same_flags() {
    for name in ["plain", "it's [a] $case*", "-dash"] {
        let project = Project::with_case("1\n", "1\n");
        project.case(name, "1 \n", "1\n").script("my program", "cat");
        let run = project.judge(&["run", "my program", "--compare", "exact", "--case", "*"]);
        let line = run.prints("rerun: ").stdout.lines().find_map(|line| line.trim().strip_prefix("rerun: ")).unwrap();
        let words = shlex::split(line).unwrap();
        assert!(Path::new(&words[0]).ends_with("judge"), "{line}");
        Run::of(project.command(&[]).args(&words[1..])).exits(1).prints("1 case (1 PE)");
    }
}

#[test]
fn many_passes_are_folded_unless_verbose() {
    let project = project_of(41);
    project.run(&["--", "cat"]).prints("AC  40 cases").prints("WA  last").omits("case17");
    project.run(&["-v", "--", "cat"]).prints("AC  case17");
}

#[test]
fn quiet_is_the_verdict_and_the_summary() {
    let run = project_of(3).run(&["-q", "--", "cat"]);
    assert_eq!(run.gets("WA").prints("Wrong Answer on last").stdout.lines().count(), 2, "{run}");
}

#[test]
fn colour_follows_the_environment() {
    let project = project_of(2);
    let with = |variables: &[&str]| {
        Run::of(project.command(&["run", "--", "cat"]).envs(variables.iter().map(|name| (name, "1"))))
    };
    let piped = with(&[]);
    assert!(!piped.omits("\x1b").stderr.contains(['\x1b', '\r']), "{piped}");
    with(&["CLICOLOR_FORCE"]).prints("\x1b[");
    with(&["CLICOLOR_FORCE", "NO_COLOR"]).exits(1).omits("\x1b");
}

#[test]
fn a_closed_pipe_is_quiet_and_the_report_is_still_written() {
    let project = project_of(2);
    let closed = || Stdio::from(std::io::pipe().unwrap().1);
    let mut command = project.command(&["run", "--report", "report.json", "--", "cat"]);
    let run = Run::of(command.stdout(closed())).with_report(project.path("report.json"));
    assert_eq!(run.gets("WA").stderr, "");
    Run::of(project.command(&["run", "./absent"]).stderr(closed())).exits(2);
}
