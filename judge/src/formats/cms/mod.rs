//! Opens a task of CMS in its Italian format: a `task.yaml`, with its cases in `input/` and `output/`.

mod programs;
mod scoring;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::inner_files::{attachments, file_in, first_bytes};
use super::key_table::Table;
use super::request::OpenRequest;
use super::{contents, statements, subtasks};
use crate::base::files::{self, name_of, shown};
use crate::model::{CompareMode, ContestMode, Context, Error, Limits, Result, Seconds};
use crate::problem::{Case, Problem};

const FILE: &str = "task.yaml";
/// task-maker writes `task.yaml` from this.
const DRAFT: &str = "task.yaml.orig";
/// The second marks a task of the older form, whose settings lie beside its folder.
pub const FILES: [&str; 3] = [FILE, "input/input0.txt", DRAFT];
const UNBUILT: &str = "the task is not built; run task-maker or cmsMake in its folder";
pub const KEYS: &[&str] = &["hidden", "memory_limit", "time_limit"];
/// These concern the contest, or what a contestant is told during it.
const HARMLESS_KEYS: &str = "version public_testcases risultati feedback_level score_precision max_submission_number \
    max_user_test_number min_submission_interval min_user_test_interval primary_language";

pub fn is_marked_by(path: &Path) -> bool {
    let keys = "n_input|public_testcases|infile|outfile|token_mode|score_type|time_limit|memory_limit|memlimit";
    if path.ends_with(FILE) && path.with_file_name(FILES[1]).exists() {
        return true;
    }
    let file = if path.ends_with(FILES[1]) { path.ancestors().nth(2).and_then(older_file) } else { Some(path.into()) };
    file.is_some_and(|file| contents::has_key(&file, keys, ""))
}

fn older_file(folder: &Path) -> Option<PathBuf> {
    (!folder.join(FILE).exists()).then(|| folder.with_added_extension("yaml"))
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    if folder.join(DRAFT).exists() && !folder.join(FILE).exists() {
        return Err(Error::in_file(shown(&folder.join(DRAFT)), format!("there is no {FILE}, so {UNBUILT}")));
    }
    let mut problem = Problem {
        limits: Limits { output: Limits::TOOL.output, ..request.settings().limits },
        conditions: request.settings().conditions(),
        ..Problem::imported(folder)
    };
    problem.location.links.extend(older_file(folder));
    let file = older_file(folder).unwrap_or(folder.join(FILE));
    let mut table = Table::read(&file, &BTreeMap::new())?;
    refuse_outputs(&mut table)?;
    let name = table.filled(table.spelling(["name", "nome_breve"]))?.unwrap_or(name_of(folder));
    programs::read(&plain_name(&table, "name", name)?, request, &mut problem)?;
    read_limits(&mut table, &mut problem)?;
    let mut named_file = |key, usual: &str| {
        let name = table.text(key)?.unwrap_or(usual.into());
        (!name.is_empty()).then(|| plain_name(&table, key, name)).transpose()
    };
    problem.running.input_file = named_file("infile", "input.txt")?;
    problem.running.output_file = named_file("outfile", "output.txt")?;
    (problem.running.raw, problem.conditions.has_exact_time) = (true, true);
    problem.checking.compare = CompareMode::Contest(ContestMode::WordsByLine);

    let title = table.filled(table.spelling(["title", "nome"]))?;
    if !folder.join("input").exists() {
        return Err(Error::in_file(shown(&file), format!("there is no input/, so {UNBUILT}")));
    }
    let names = ["statement", "testo", "english", "italian"];
    let mut pdfs = ["statement", "testo"].map(|inner| names.map(|name| format!("{inner}/{name}.pdf"))).concat();
    for inner in ["statement", "testo"] {
        let others = files::entries(&folder.join(inner))?.into_iter().map(|path| format!("{inner}/{}", name_of(&path)));
        pdfs.extend(others.filter(|name| name.ends_with(".pdf") && !name.contains("logo")));
    }
    problem.statement = statements::of_pdf(folder, title, &Vec::from_iter(pdfs.iter().map(String::as_str)));
    problem.released_files = Arc::new(attachments(folder, "att")?);

    let plan = scoring::read(&mut table, &mut problem)?;
    let cases = (0..plan.count).map(|index| case(index, &problem)).collect::<Result<Vec<_>, _>>();
    subtasks::fill(&mut problem, plan.subtasks(cases.in_file(shown(&file))?)).in_file(shown(&file))?;
    programs::add_solutions(plan.total(), &mut problem)?;

    if table.text("score_mode")?.as_deref() == Some("max_subtask") {
        let remark = "is not applied: each submission is scored by itself, and subtasks of several are never joined";
        problem.warnings.push(table.note("score_mode", remark));
    }
    table.ignore(&Vec::from_iter(HARMLESS_KEYS.split_whitespace()));
    // CMS passes over other keys too, and the tools that make tasks add many.
    let unknown = Vec::from_iter(table.keys().into_iter().filter(|key| !key.starts_with("token_")));
    if !unknown.is_empty() {
        problem.warnings.push(format!("{}: these keys are not read: {}", shown(&file).display(), unknown.join(", ")));
    }
    Ok(problem)
}

fn plain_name(table: &Table, key: &str, name: String) -> Result<String> {
    let is_plain = !name.contains('/') && name.len() < 200 && files::is_inside(name.as_ref());
    if is_plain { Ok(name) } else { Err(table.fault(key, "must be a plain name of a file, with no folder")) }
}

fn refuse_outputs(table: &mut Table) -> Result<()> {
    let cause = "has contestants hand in outputs, and only programs are judged; remove it to judge a program";
    if table.flag("output_only")? == Some(true) {
        return Err(table.fault("output_only", cause));
    }
    for key in ["output_only_testcases", "output_optional_testcases"] {
        if table.filled(key)?.is_some() {
            return Err(table.fault(key, cause));
        }
    }
    Ok(())
}

fn read_limits(table: &mut Table, problem: &mut Problem) -> Result<()> {
    let (limits, warnings) = (&mut problem.limits, &mut problem.warnings);
    let assumed = |what: String| format!("is missing, so {what} is assumed unless a flag gives another; add it");
    match table.parsed::<Seconds>(table.spelling(["time_limit", "timeout"]))? {
        Some(time) => limits.time = time.0,
        None => warnings.push(table.note("time_limit", assumed(format!("{} s", limits.time.as_secs_f64())))),
    }
    match table.parsed(table.spelling(["memory_limit", "memlimit"]))? {
        Some(memory) => limits.memory = memory,
        None => warnings.push(table.note("memory_limit", assumed(limits.memory.to_string()))),
    }
    Ok(())
}

/// `public_testcases` shows only verdicts. So a case is a sample only if contestants are given both of its files.
fn case(index: usize, problem: &Problem) -> Result<Case, String> {
    let find = |kind| file_in(&problem.location.folder, &format!("{kind}/{kind}{index}.txt"));
    let (input, answer) = (find("input")?, find("output")?);
    let is_attached = |path: &Path| {
        let size = path.metadata().map_or(u64::MAX, |found| found.len());
        problem
            .released_files
            .values()
            .any(|own| own.len() as u64 == size && first_bytes(path, size).is_ok_and(|bytes| bytes == *own))
    };
    let hidden = !is_attached(&input) || !is_attached(&answer);
    Ok(Case { name: scoring::codename(index), hidden, ..subtasks::case(input, Some(answer)) })
}
