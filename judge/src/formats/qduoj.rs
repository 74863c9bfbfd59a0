//! Opens QDUOJ's problems: one of an export, with its `problem.json`, or a folder of data with its `info`.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;

use super::contents::holds;
use super::embedded_code::EmbeddedCode;
use super::inner_files::file_in;
use super::key_table::Table;
use super::request::OpenRequest;
use super::subtasks::{self, MAX_POINTS, Subtask};
use super::{statements, testlib};
use crate::base::files::shown;
use crate::model::{ByteSize, CompareMode, ContestMode, Context, Error, Protocol, Result, Seconds};
use crate::problem::{Case, CaseOptions, Problem, Surroundings};

pub const EXPORT_FILE: &str = "problem.json";
pub const DATA_FILE: &str = "info";
const SECTIONS: [(&str, &str); 3] =
    [("Description", "description"), ("Input", "input_description"), ("Output", "output_description")];

pub fn is_export(file: &Path) -> bool {
    holds(file, r#""(test_case_score|input_description|rule_type)"\s*:"#) || file.with_file_name("testcase").is_dir()
}

pub fn is_data(file: &Path) -> bool {
    holds(file, r#""test_cases"\s*:\s*\{"#)
}

fn empty_problem(folder: &Path, request: OpenRequest) -> Problem {
    let mut problem = Problem { conditions: request.settings().conditions(), ..Problem::imported(folder) };
    (problem.checking.compare, problem.conditions.has_exact_time) =
        (CompareMode::Contest(ContestMode::TrimmedEnd), true);
    // QDUOJ sends both streams to one file.
    problem.running.merges_stderr = true;
    problem
}

/// With a checker, QDUOJ keeps no answers.
fn case_in(folder: &Path, table: &mut Table, has_checker: bool) -> Result<Case> {
    let mut file =
        |key| file_in(folder, &table.required(key)?).map_err(|cause| table.fault(key, format!("is wrong: {cause}")));
    Ok(subtasks::case(file("input_name")?, if has_checker { None } else { Some(file("output_name")?) }))
}

pub fn open_data(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let (file, mut problem) = (folder.join(DATA_FILE), empty_problem(folder, request));
    let mut table = Table::read_json(&file, "test_cases")?;
    let has_checker = table.flag("spj")? == Some(true);
    if has_checker {
        let source = ["spj.cpp", "spj.cc", "spj.c"].iter().find_map(|name| file_in(folder, name).ok());
        let advice = "is true, but QDUOJ keeps the checker elsewhere; put it beside this file as spj.c or spj.cpp";
        let source = source.ok_or_else(|| table.fault("spj", advice))?;
        let checker = testlib::checker(&mut problem, request, source, Protocol::Qduoj).in_file(shown(&file))?;
        problem.checking.checker = Some(checker);
    }
    let mut listed = table.table("test_cases")?;
    let mut numbers = listed.keys();
    alphanumeric_sort::sort_str_slice(&mut numbers);
    for number in numbers {
        problem.cases.push(case_in(folder, &mut listed.table(&number)?, has_checker)?);
    }
    table.ignore(&["test_case_number"]);
    table.finish()?;
    let cases = std::mem::take(&mut problem.cases);
    problem.limits = request.settings().limits;
    subtasks::fill(&mut problem, vec![Subtask::ungrouped(cases)]).in_file(shown(&file))?;
    problem.share_points_equally();
    let limits =
        [("time_limit", Seconds(problem.limits.time).to_string()), ("memory_limit", problem.limits.memory.to_string())];
    for (key, value) in limits.into_iter().filter(|(key, _)| !request.project.written_keys.has(key)) {
        let (file, flag) = (shown(&file).display(), key.replace('_', "-"));
        problem
            .warnings
            .push(format!("{file} has no limits, so `{key}` is {value} unless judge.toml or --{flag} sets it"));
    }
    Ok(problem)
}

pub fn open_export(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let (file, mut problem) = (folder.join(EXPORT_FILE), empty_problem(folder, request));
    let mut table = Table::read_json(&file, "test_case_score")?;
    let mut limit = |key, most| {
        table.number(key, 1.0, most)?.ok_or_else(|| table.fault(key, "is missing from QDUOJ's export; add it"))
    };
    problem.limits.time = Seconds::from_millis(limit("time_limit", 86_400_000.0)?).0;
    problem.limits.memory = ByteSize::mib(limit("memory_limit", 1_048_576.0)? as u64);
    let place = shown(&file).display().to_string();
    read_code(&mut table, EmbeddedCode { problem: &mut problem, request, source: &file, place: &place })?;
    read_files(&mut table, &mut problem)?;

    let mut subtasks = vec![Subtask::ungrouped(scored_cases(&mut table, &problem)?)];
    let samples = (1..).zip(table.tables("samples")?).map(|(number, mut sample)| {
        let (input, output) = (sample.text("input")?.unwrap_or_default(), sample.text("output")?.unwrap_or_default());
        let options = CaseOptions { input: Some(input), outputs: Some(vec![output]), ..CaseOptions::default() };
        Ok(Case {
            name: format!("{number}"),
            input: file.join(format!("{number}")),
            options: Arc::new(options),
            ..Case::default()
        })
    });
    // QDUOJ shows the samples, and does not judge them.
    subtasks.splice(..0, Subtask::of_samples(samples.collect::<Result<_>>()?));
    subtasks::fill(&mut problem, subtasks).in_file(shown(&file))?;
    let mut sections = Vec::new();
    for (heading, key) in SECTIONS.into_iter().chain([("Hint", "hint")]) {
        // QDUOJ shows each as HTML, whatever `format` says.
        let text = if table.has_table(key) { table.table(key)?.text("value")? } else { table.text(key)? };
        sections.push((heading, text.unwrap_or_default()));
    }
    problem.statement = statements::of_sections(table.filled("title")?, &sections);
    table.ignore(&["display_id", "tags", "source", "difficulty"]);
    table.finish()?;
    Ok(problem)
}

fn scored_cases(table: &mut Table, problem: &Problem) -> Result<Vec<Case>> {
    let is_scored = table.choice("rule_type", &[("ACM", false), ("OI", true)])? == Some(true);
    let (folder, has_checker) = (problem.location.folder.join("testcase"), problem.checking.checker.is_some());
    if folder.is_symlink() {
        return Err(Error::in_file(shown(&folder), "this is a link; put the cases themselves there"));
    }
    let mut cases = Vec::new();
    for mut listed in table.tables("test_case_score")? {
        let points = listed.number("score", 0.0, MAX_POINTS)?;
        let points =
            points.or((!is_scored).then_some(0.0)).ok_or_else(|| listed.fault("score", "is missing; add it"))?;
        cases.push(Case { points, ..case_in(&folder, &mut listed, has_checker)? });
    }
    // QDUOJ judges every numbered file, whether it is listed or not.
    let numbered = (1..).map(|number| format!("{number}.in")).take_while(|name| folder.join(name).is_file());
    let listed = std::collections::HashSet::<_>::from_iter(cases.iter().map(|case| case.input.clone()));
    for name in numbered.filter(|name| !listed.contains(&folder.join(name))) {
        if is_scored {
            return Err(table.fault("test_case_score", format!("has no score for {name}; add one, or remove the file")));
        }
        let file = |name: &str| file_in(&folder, name).map_err(Error::Input);
        let answer = (!has_checker).then(|| file(&name.replace(".in", ".out"))).transpose()?;
        cases.push(subtasks::case(file(&name)?, answer));
    }
    if cases.is_empty() {
        return Err(table.fault("test_case_score", "lists no cases; export the problem from QDUOJ again"));
    }
    let share = 100.0 / cases.len() as f64;
    cases.iter_mut().filter(|_| !is_scored).for_each(|case| case.points = share);
    Ok(cases)
}

/// QDUOJ's own export leaves `io_mode` out, but it may be added as its API writes it.
fn read_files(table: &mut Table, problem: &mut Problem) -> Result<()> {
    let mut mode = table.table("io_mode")?;
    if mode.choice("io_mode", &[("Standard IO", false), ("File IO", true)])? == Some(true) {
        let mut name = |key| {
            let name = Some(mode.required(key)?).filter(|name| Path::new(name).file_name() == Some(name.as_ref()));
            name.map(Some).ok_or_else(|| mode.fault(key, "must be a plain file name"))
        };
        (problem.running.input_file, problem.running.output_file) = (name("input")?, name("output")?);
        problem.running.merges_stderr = false;
    }
    Ok(())
}

fn read_code(table: &mut Table, mut code: EmbeddedCode) -> Result<()> {
    if table.has("spj") {
        let mut checker = table.table("spj")?;
        code.add_checker(&checker.required("language")?, &checker.required("code")?, Protocol::Qduoj)?;
    }
    table.ignore(&["spj"]);
    let templates = table.table("template")?.into_entries();
    let part = |language: &str, key: &str| {
        templates.get(language).and_then(|parts| parts.get(key)).and_then(Value::as_str).unwrap_or_default().to_owned()
    };
    let around = |language: &str| Surroundings { before: part(language, "prepend"), after: part(language, "append") };
    for language in templates.keys() {
        code.add_template(language, &part(language, "template"));
        code.surround(language, |own| *own = around(language));
        code.problem.building.has_secret_grader |= !around(language).around(b"").trim_ascii().is_empty();
    }
    for mut answer in table.tables("answers")? {
        let (language, text) = (answer.required("language")?, answer.required("code")?);
        code.add_solution(&language, &String::from_utf8_lossy(&around(&language).around(text.as_bytes())))?;
    }
    Ok(())
}
