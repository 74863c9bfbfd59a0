//! Opens a repository of GitHub Classroom or Classroom 50. Each test is a shell line.

mod autograding;
mod classroom_50;
mod java_runs;
mod offline;
mod shell;
mod test;
mod test_files;
mod workflow;

use std::io::Read;
use std::path::Path;

use super::course;
use super::request::OpenRequest;
use crate::base::files::{self, shown};
use crate::model::{Error, Limits, Result};
use crate::problem::{Framework, Group, Problem, Runner, Source, Suite, WantedFile};

const WORKFLOW: &str = ".github/workflows/classroom.yml";
const AUTOGRADING: &str = ".github/classroom/autograding.json";
/// A teacher may keep the one file alone in a folder.
pub const FILES: [&str; 6] =
    [WORKFLOW, ".github/workflows/classroom.yaml", "classroom.yml", AUTOGRADING, "autograding.json", "tests.json"];

/// Other programs use the name `tests.json` too, and a workflow may do other things.
pub fn holds_tests(file: &Path) -> bool {
    let mut start = Vec::new();
    if !file.is_file()
        || std::fs::File::open(file)
            .and_then(|text| files::decoded(text).take(1 << 20).read_to_end(&mut start))
            .is_err()
    {
        return false;
    }
    let start = String::from_utf8_lossy(&start);
    match files::name_of(file).as_str() {
        "autograding.json" => true,
        "tests.json" => start.trim_start().starts_with('[') && start.contains("\"run\""),
        _ => start.contains("autograding"),
    }
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let present = || FILES.iter().map(|name| folder.join(name)).filter(|file| holds_tests(file));
    let is_json = |file: &Path| file.extension().is_some_and(|end| end == "json");
    let (mut file, mut workflow) = (folder.to_owned(), workflow::Workflow::default());
    if let Some(found) = present().find(|file| !is_json(file)) {
        (workflow, file) = (workflow::read(&found)?, found);
    }
    let mut tests = std::mem::take(&mut workflow.tests);
    if let Some(found) = present().find(|file| is_json(file) && tests.is_empty()) {
        tests = if found.ends_with("tests.json") { classroom_50::read(&found)? } else { autograding::read(&found)? };
        file = found;
        tests.iter_mut().take(1).for_each(|first| first.earlier_scripts.clone_from(&workflow.preparation));
    } else if tests.is_empty() {
        let cause = format!("it has no grader's step, and there is no {AUTOGRADING}; give -p the teacher's repository");
        return Err(Error::in_file(shown(&file), cause));
    }

    if java_runs::are_used(&tests) {
        let mut problem = java_runs::open(folder, &tests, request)?;
        problem.warnings.extend(workflow.warnings);
        problem.conditions.sandbox.env.splice(..0, workflow.variables);
        return Ok(problem);
    }
    tests.iter_mut().for_each(test::Test::take_in_earlier_scripts);

    let mut warnings = workflow.warnings;
    let mut supplied = match request.settings().tests.as_ref().filter(|table| table.lists_files()) {
        Some(table) => table.files(folder)?,
        None => test_files::guess(folder, &tests, &mut warnings)?,
    };
    let (prerequisites, setup) = offline::adapt(folder, &mut tests, &mut supplied, &mut warnings)?;
    // The judge's runner would drop such options.
    if !supplied.mention("addopts") {
        tests.iter_mut().for_each(test::Test::run_pytest_directly);
    }
    let time = tests.iter().map(|test| test.time).max().unwrap_or_default();
    let cases = tests.into_iter().enumerate().map(|(position, test)| test.into_case(position, time));
    let mut problem = course::problem(folder, &file, cases.collect::<Result<_>>()?, request)?;

    problem.warnings.extend(warnings);
    problem.conditions.sandbox.env.splice(..0, workflow.variables);
    (problem.limits.time, problem.setup) = (time, setup);
    // Its tests state no other limits, and may compile.
    if !request.project.written_keys.has("memory_limit") {
        problem.limits.memory = Limits::TOOL.memory;
    }
    if !request.project.written_keys.has("output_limit") {
        problem.limits.output = Limits::TOOL.output;
    }
    problem.running.shell_prelude = offline::PRELUDE.into();
    problem.building.declared.files = Some(vec![WantedFile::Everything]);
    problem.authoring.reference = Some(Source::Path(folder.to_owned()));
    let pytest = Framework::named("pytest", &request.settings().frameworks).map_err(Error::Input)?;
    let place = shown(&file).display().to_string();
    problem.suite = Some(Suite { prerequisites, ..Suite::new(place, Runner::Steps(pytest), supplied) });
    if problem.cases.iter().all(|case| case.points == 0.0) {
        problem.share_points_equally();
    } else {
        (problem.scoring.groups, problem.scoring.is_scored) = (vec![Group::default()], true);
    }
    Ok(problem)
}
