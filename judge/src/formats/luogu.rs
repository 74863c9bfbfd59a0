//! Opens the data of a Luogu problem: cases side by side, with a `config.yml` that is keyed by their files' names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::contents::holds;
use super::inner_files::{file_in, refuse_link_out};
use super::key_table::Table;
use super::request::OpenRequest;
use super::subtasks::{self, MAX_POINTS, Subtask, share_rest};
use super::testlib;
use crate::base::files::{self, name_of, shown};
use crate::model::{ByteSize, Context, Error, Limits, Protocol, Result, Seconds, tidy_score};
use crate::problem::{Aggregate, Case, Conditions, Include, Problem, SourceText};

pub const FILES: [&str; 3] = ["config.yml", "config.yaml", GRADER];
const GRADER: &str = "interactive_lib.cpp";
/// Luogu passes over this key, so a teacher can add it.
const RULE: &str = "subtaskType";
const KEYS: &str = r#"\b(timeLimit|memoryLimit|subtaskId|isPretest)["']?\s*:|(?m:^)\S+\.(in|out|ans)["']?:([\s{]|#.*)*["']?score["']?:"#;

pub fn fits(file: &Path) -> bool {
    let is_input =
        |entry: &std::fs::DirEntry| entry.path().extension().is_some_and(|end| end.eq_ignore_ascii_case("in"));
    let has_cases = || files::entries_where(&file.with_file_name(""), is_input).is_ok_and(|all| !all.is_empty());
    let is_of_another = ["config.yaml", "problem.conf"].iter().any(|other| file.with_file_name(other).exists());
    holds(file, KEYS) || (file.ends_with(GRADER) && !is_of_another && has_cases())
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let file = folder.join(FILES[usize::from(!folder.join(FILES[0]).exists())]);
    refuse_link_out(folder, &file)?;
    let mut config = Table::read(&file, &BTreeMap::new())?;
    let conditions = Conditions { has_exact_time: true, ..request.settings().conditions() };
    let mut problem = Problem { conditions, ..Problem::imported(folder) };
    read_programs(folder, &mut problem, request).in_file(shown(folder))?;
    let (mut cases, mut scores, mut ids) = (Vec::new(), Vec::new(), Vec::new());
    let mut declared = BTreeMap::new();
    for case in cases_in(folder)? {
        let (input, answer) = (name_of(&case.input), name_of(&case.answer));
        let mut table = config.table(config.spelling([&input, &answer]))?;
        let time = table.number("timeLimit", 1.0, 86_400_000.0)?.map(Seconds::from_millis);
        let memory = table.number("memoryLimit", 1.0, 1e9)?.map(|size| ByteSize::kib(size as u64));
        cases.push(subtasks::with_limits(case, time, memory));
        scores.push(table.number("score", 0.0, MAX_POINTS)?);
        let id = table.parsed::<u32>("subtaskId")?.unwrap_or(0);
        if let Some(rule) = table.choice(RULE, &subtasks::RULES)?
            && declared.insert(id, rule).is_some_and(|other| other != rule)
        {
            return Err(table.fault(RULE, "differs from that of another case of its subtask; remove one"));
        }
        ids.push(id);
        table.ignore(&["isPretest"]);
        table.finish()?;
    }
    if let Some(key) = config.keys().first() {
        return Err(config.fault(key, "names no case, or one that has an entry already; correct or remove it"));
    }
    let mut notes = assume_limits(&mut problem, &cases, request);
    if scores.contains(&None) && scores.iter().any(Option::is_some) {
        notes.push("cases without a `score` share what the others leave of 100".into());
    }
    let mut by_id = BTreeMap::<u32, Vec<Case>>::new();
    for ((case, points), id) in cases.into_iter().zip(share_rest(100.0, &scores)).zip(ids) {
        by_id.entry(id).or_default().push(Case { points, ..case });
    }
    let lacks_rule = |(id, cases): &(&u32, &Vec<Case>)| cases.len() > 1 && !declared.contains_key(*id);
    if let Some((id, _)) = by_id.iter().find(lacks_rule).filter(|_| !declared.is_empty()) {
        return Err(
            config.fault(RULE, format!("is given for some subtasks, but not for {id}; add it to one of its cases"))
        );
    }
    let usual = if declared.is_empty() { rule_of(&by_id, &mut notes).in_file(shown(&file))? } else { Aggregate::Sum };
    let is_grouped = by_id.len() > 1;
    let subtask = |(id, cases): (u32, _)| match declared.get(&id).copied().unwrap_or(usual) {
        Aggregate::Sum if !is_grouped => Subtask::ungrouped(cases),
        rule => Subtask { name: id.to_string(), rule, cases, ..Subtask::default() },
    };
    subtasks::fill(&mut problem, by_id.into_iter().map(subtask).collect()).in_file(shown(&file))?;
    problem.warnings.extend(notes.iter().map(|note| format!("{}: {note}", shown(&file).display())));
    Ok(problem)
}

fn cases_in(folder: &Path) -> Result<Vec<Case>> {
    let mut pairs = BTreeMap::<PathBuf, [Option<PathBuf>; 2]>::new();
    for path in files::entries(folder)? {
        let side = match path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("in") => 0,
            Some("out" | "ans") => 1,
            _ => continue,
        };
        let path = file_in(folder, &name_of(&path)).in_file(shown(folder))?;
        if let Some(other) = pairs.entry(path.with_extension("")).or_default()[side].replace(path) {
            return Err(Error::in_file(shown(&other), "its case has two such files; remove one"));
        }
    }
    let case = |(stem, pair): (PathBuf, [Option<PathBuf>; 2])| match pair {
        [Some(input), Some(answer)] => Ok(subtasks::case(input, Some(answer))),
        _ => Err(Error::in_file(shown(&stem), "a case needs both an .in and an .out file; add the other")),
    };
    let mut cases = pairs.into_iter().map(case).collect::<Result<Vec<_>>>()?;
    cases.sort_by(|a, b| alphanumeric_sort::compare_str(&a.name, &b.name));
    Ok(cases)
}

/// For cases that have none: those of `judge.toml`, or else Luogu's usual ones. Returns what was assumed.
fn assume_limits(problem: &mut Problem, cases: &[Case], request: OpenRequest) -> Vec<String> {
    let (mut notes, is_declared) = (Vec::new(), |key| request.project.written_keys.has(key));
    let Limits { mut time, mut memory, output } = request.settings().limits;
    if !is_declared("time_limit") && cases.iter().any(|case| case.options.time_limit.is_none()) {
        time = Seconds::from_millis(1000.0).0;
        notes.push("a case without `timeLimit` gets 1 s; to change that, set `time_limit` in judge.toml".into());
    }
    if !is_declared("memory_limit") && cases.iter().any(|case| case.options.memory_limit.is_none()) {
        memory = ByteSize::mib(128);
        notes
            .push("a case without `memoryLimit` gets 128 MiB; to change that, set `memory_limit` in judge.toml".into());
    }
    problem.limits = Limits { time, memory, output };
    notes
}

/// Luogu keeps this on its site. The rule under which the problem is worth 100 is taken.
fn rule_of(subtasks: &BTreeMap<u32, Vec<Case>>, notes: &mut Vec<String>) -> Result<Aggregate, String> {
    let total = |combine: fn(f64, f64) -> f64| {
        let worth = |cases: &Vec<Case>| cases.iter().map(|case| case.points).reduce(combine);
        tidy_score(subtasks.values().filter_map(worth).sum())
    };
    let (sum, least) = (total(|a, b| a + b), total(f64::min));
    let advice = format!("give one case of each subtask a `{RULE}` of sum, min or max");
    let (rule, what) = match subtasks.len() {
        _ if sum == least => return Ok(Aggregate::Sum),
        _ if least == 100.0 => (Aggregate::Min, "the least of its cases' scores"),
        1 => return Ok(Aggregate::Sum),
        _ if sum == 100.0 => (Aggregate::Sum, "the sum of its cases' scores"),
        _ => {
            return Err(format!(
                "it does not say how a subtask adds up, and neither the sum ({sum}) nor the least score ({least}) \
                 makes 100; correct the scores, or {advice}"
            ));
        }
    };
    notes.push(format!("a subtask is taken to earn {what}, since that makes 100; if that is wrong, {advice}"));
    Ok(rule)
}

fn read_programs(folder: &Path, problem: &mut Problem, request: OpenRequest) -> Result<(), String> {
    let found = |name| folder.join(name).symlink_metadata().is_ok().then(|| file_in(folder, name)).transpose();
    if let Some(path) = found("checker.cpp")? {
        let converses = SourceText::of_files([path.clone()]).has(r"\bregisterInteraction\s*\(");
        let checker = Some(testlib::checker(problem, request, path, Protocol::RoundedTestlib)?);
        *(if converses { &mut problem.checking.interactor } else { &mut problem.checking.checker }) = checker;
    }
    // An empty one leaves the conversation to the submission.
    if let Some(path) = found(GRADER)?.filter(|path| SourceText::of_files([path.clone()]).has(r"\w")) {
        problem.building.restrictions.languages = Some(vec!["cpp".into()]);
        problem.building.has_secret_grader = true;
        problem.building.includes.push(Include { languages: Vec::new(), path });
    }
    found("validator.cpp")?.into_iter().for_each(|path| testlib::add_validator(problem, request, path));
    Ok(())
}
