//! `[tests]`: unit tests as cases.

mod check50;
mod configuration;
mod frameworks;
mod gradescope;
mod habits;
mod hidden;
mod junit;
mod pytest;
mod student_tests;
mod tampering;
mod xml;

use std::path::Path;

use crate::support::{Project, Run, need, skip};

#[must_use]
pub fn need_pytest() -> bool {
    let imports = || std::process::Command::new("python3").args(["-c", "import pytest"]).output().unwrap().status;
    need("python3")
        && found(Path::new("/usr/lib/python3/dist-packages/pytest").is_dir() || imports().success(), "pytest")
}

#[must_use]
pub fn need_junit() -> bool {
    need("javac") && found(Path::new("/usr/share/java/junit-platform-launcher.jar").exists(), "JUnit 5")
}

/// A project whose programs can import `module`. CI installs such packages in the folder `JUDGE_TEST_PACKAGES`.
fn project_with(module: &str, template: Option<&str>) -> Option<Project> {
    let (project, folder) = (Project::new(), std::env::var("JUDGE_TEST_PACKAGES").unwrap_or("/usr".into()));
    let search = format!("import importlib.util as it; exit(not it.find_spec('{module}'))");
    let mut python = std::process::Command::new("python3");
    let is_there = need_pytest() && python.args(["-c", &search]).env("PYTHONPATH", &folder).status().unwrap().success();
    template.into_iter().for_each(|name| _ = project.judge(&["init", "--template", name]).exits(0));
    project.write("judge.toml", format!("[sandbox]\nread = ['{folder}']\nenv = ['PYTHONPATH={folder}']\n"));
    found(is_there, module).then_some(project)
}

fn found(is_there: bool, name: &str) -> bool {
    if !is_there {
        skip(&format!("{name} is not installed"));
    }
    is_there
}

/// Each student's id, score or `held`, and the verdicts of their cases, or else their own.
fn standings(run: &Run) -> Vec<String> {
    let row = |result: &serde_json::Value| {
        let mut verdicts: Vec<_> =
            result["cases"].as_array().unwrap().iter().map(|case| case["verdict"].as_str().unwrap()).collect();
        if verdicts.iter().all(|verdict| *verdict == "SKIP") {
            verdicts = vec![result["verdict"].as_str().unwrap()];
        }
        let score =
            if result["held"].is_null() { result["score"].as_f64().unwrap().to_string() } else { "held".into() };
        format!("{} {score} {}", result["submission"].as_str().unwrap(), verdicts.join(" "))
    };
    run.report["results"].as_array().unwrap_or_else(|| panic!("{run}")).iter().map(row).collect()
}

/// Grades a student for each row, whose `file` holds the row's code, and compares their standing with the row's.
#[track_caller]
fn check_class(project: &Project, file: &str, rows: &[(&str, impl AsRef<str>, &str)]) -> Run {
    for (id, code, _) in rows {
        project.write(format!("class/{id}/{file}"), code.as_ref());
    }
    let run = project.judge_with_report("grade", &["class"]);
    let mut expected: Vec<_> = rows.iter().map(|(id, _, standing)| format!("{id} {standing}")).collect();
    let mut found = standings(&run);
    [&mut expected, &mut found].iter_mut().for_each(|rows| rows.sort());
    assert_eq!(found, expected, "{run}");
    run
}

/// All that is written for the student `id`, who handed in the folder `class/ID`.
fn feedback(project: &Project, id: &str) -> String {
    project.judge(&["grade", "class"]);
    project.judge(&["run", &format!("class/{id}"), "--report", "gradescope=results.json"]);
    project.read(format!("graded/feedback/{id}.html")) + &project.read("results.json")
}
