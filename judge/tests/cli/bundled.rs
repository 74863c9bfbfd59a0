//! The bundled problems accept the solver and the right solutions, and catch every wrong one.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::support::{Project, entries, need, repository};

/// The debug build of the solver, which spares the tests a release build.
pub fn solver() -> String {
    let arguments = ["build", "--quiet", "--bin", "solver", "--message-format", "json"];
    let built = Command::new(env!("CARGO")).args(arguments).current_dir(repository()).output().unwrap();
    assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    let mut messages = serde_json::Deserializer::from_slice(&built.stdout).into_iter::<serde_json::Value>();
    messages.find_map(|message| message.unwrap()["executable"].as_str().map(String::from)).unwrap()
}

fn folder_of(problem: &str) -> PathBuf {
    repository().join("cases").join(problem)
}

fn text(path: &Path) -> &str {
    path.to_str().unwrap()
}

#[test]
fn the_solver_is_accepted_on_both_problems() {
    let (project, solver) = (Project::new(), solver());
    for problem in ["hdu1180", "hdu2102"] {
        let run = project.run(&["-p", text(&folder_of(problem)), "--time-limit", "30", "--", &solver, problem]);
        assert!(run.gets("AC").cases().len() > 10, "{run}");
    }
}

fn check_solutions(problem: &str) {
    if !(need("g++") && need("python3")) {
        return;
    }
    let (project, folder) = (Project::new(), folder_of(problem));
    let labels = entries(folder.join("solutions"));
    assert!(labels.len() >= 3, "{labels:?}");
    for label in labels {
        // Only the slow solutions are held to the real limit, so that a slow machine fails no other.
        let (verdict, flags): (_, &[&str]) = match text(Path::new(label.file_name().unwrap())) {
            "accepted" => ("AC", &["--time-limit", "10"]),
            "wrong_answer" => ("WA", &["--time-limit", "10"]),
            "time_limit_exceeded" => ("TLE", &[]),
            other => panic!("no verdict is known for solutions/{other}"),
        };
        for solution in entries(label) {
            project.run(&[&[text(&solution), "-p", text(&folder), "--fail-fast"], flags].concat()).gets(verdict);
        }
    }
}

#[test]
fn every_solution_of_hdu1180_gets_its_folders_verdict() {
    check_solutions("hdu1180");
}

#[test]
fn every_solution_of_hdu2102_gets_its_folders_verdict() {
    check_solutions("hdu2102");
}
