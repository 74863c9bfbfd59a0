//! Opens a problem of Hydro: an export with `problem.yaml` and `testdata/`, or the inside of `testdata/` alone.

mod cases;
mod given_files;
mod names;
mod programs;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::contents::{has_key, holds};
use super::inner_files::refuse_link_out;
use super::key_table::Table;
use super::request::OpenRequest;
use super::subtasks::{self, Subtask, accepted_solution};
use super::{luogu, statements};
use crate::base::files::{self, name_of, shown};
use crate::model::{ByteSize, Context, Error, Limits, Result, Seconds};
use crate::problem::{Case, CaseOptions, Conditions, Problem, labelled_solutions};

pub const FILES: [&str; 7] =
    [EXPORT_FILE, OLD_FILE, "testdata/config.yaml", "config.yaml", "config.yml", "Config.yaml", "Config.yml"];
const EXPORT_FILE: &str = "problem.yaml";
/// It came before `config.yaml`, and counts only where there is none.
const OLD_FILE: &str = "config.ini";
const CONFIG_FILES: &[&str] = FILES.split_at(3).1;
const DATA: &str = "testdata";
const MAX_SAMPLES: usize = 20;
/// Hydro would make something of these, when it imports a problem.
const UNREAD: [&str; 4] = ["attachments", "include", "output_validators", "domjudge-problem.ini"];

const KEYS: &str = "subtasks|cases|checker|checker_type|interactor|(user|judge)_extra_files|langs|multi_pass|\
    (time|memory)_limit_rate";
const VALUES: [(&str, &str); 5] = [
    ("validator", r"\S+\.(cpp|cc)\S*"),
    ("time", r"[\d.]+ ?[mu]?s?"),
    ("memory", r"[\d.]+ ?[kmg]?i?b?"),
    ("filename", r"[\w-]+"),
    ("type", "default|interactive|communication|submit_answer|objective|remote_judge"),
];

/// ICPC, Luogu and other programs use the same names.
pub fn fits(file: &Path) -> bool {
    let has = |name: &str| file.with_file_name(name).is_dir();
    if file.ends_with(EXPORT_FILE) {
        return !has("data") && !has("generators") && (has(DATA) || has_key(file, "title|pid|tag", ""));
    } else if file.ends_with(OLD_FILE) {
        return holds(file, r"\A\s*\d+\s+[^|\n]+\|[^|\n]+\|\s*[\d.]+\s*\|");
    }
    let has_only_detail = || holds(file, r"\A\s*detail:\s*\w+\s*\z");
    !luogu::fits(file)
        && (has_only_detail()
            || has_key(file, KEYS, "")
            || VALUES.iter().any(|(key, values)| has_key(file, key, values)))
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let config_in = |data: &Path| CONFIG_FILES.iter().map(|name| data.join(name)).find(|file| file.exists());
    let is_export = folder.join(EXPORT_FILE).exists() || (config_in(folder).is_none() && folder.join(DATA).is_dir());
    let data = if is_export { folder.join(DATA) } else { folder.to_owned() };
    if config_in(&data).is_none() && data.join(OLD_FILE).exists() {
        let cause = "Hydro's old configuration is not read; open the problem's settings in Hydro, and save them";
        return Err(Error::in_file(shown(&data.join(OLD_FILE)), cause));
    }
    let file = config_in(&data).unwrap_or_else(|| data.join(CONFIG_FILES[0]));
    [&data, &file, &folder.join(EXPORT_FILE)].iter().try_for_each(|path| refuse_link_out(folder, path))?;
    let mut config = Table::read(&file, &BTreeMap::new())?;
    let conditions = Conditions { has_exact_time: true, ..request.settings().conditions() };
    let mut problem = Problem { conditions, ..Problem::imported(folder) };
    problem.limits = Limits {
        time: cases::time_in(&mut config)?.unwrap_or(Seconds::from_millis(1000.0)).0,
        memory: cases::memory_in(&mut config)?.unwrap_or(ByteSize::mib(256)),
        ..Limits::default()
    };
    if is_export {
        read_export(folder, &mut problem)?;
    }
    programs::read(&mut config, &data, &mut problem, request)?;
    read_languages(&mut config, &mut problem)?;
    let samples = if is_export && problem.checking.interactor.is_none() { samples(folder)? } else { Vec::new() };
    let samples = Subtask::of_samples(samples);
    let subtasks = cases::read(&mut config, &data, samples.iter().len(), &mut problem)?;
    config.ignore(&["detail", "key", "score", "subType", "target", "manager", "num_processes"]);
    config.finish()?;
    let lacks_answer = subtasks.iter().flat_map(|subtask| &subtask.cases).any(|case| !case.has_answer);
    if lacks_answer && problem.checking.checker.is_none() && problem.checking.interactor.is_none() {
        problem.warnings.push(config.note("output", "is missing from a case, so only an empty output passes it"));
    }
    if subtasks.iter().all(|subtask| subtask.cases.is_empty()) {
        return Err(Error::in_file(shown(&data), "it has no cases; add some"));
    }
    subtasks::fill(&mut problem, samples.into_iter().chain(subtasks).collect()).in_file(shown(&file))?;
    Ok(problem)
}

/// What lies around `testdata/`. The other keys of `problem.yaml` are for Hydro's lists of problems.
fn read_export(folder: &Path, problem: &mut Problem) -> Result<()> {
    if let Some(path) = UNREAD.iter().map(|name| folder.join(name)).find(|path| path.exists()) {
        let cause = "this is not read in a Hydro export; import the problem into Hydro, save it there, and export it";
        return Err(Error::in_file(shown(&path), cause));
    }
    let mut about = Table::read(&folder.join(EXPORT_FILE), &BTreeMap::new())?;
    let mut limits = about.table("limits")?;
    problem.limits.time = limits.parsed::<Seconds>("time_limit")?.map_or(problem.limits.time, |time| time.0);
    problem.limits.memory = limits.parsed("memory")?.unwrap_or(problem.limits.memory);
    problem.statement = statements::of_hydro(folder, about.filled("title")?)?;
    if let Some(content) = about.filled("content")?.filter(|_| problem.statement.texts.is_empty()) {
        problem.statement.texts.insert("statement.md".into(), content);
    }
    let authoring = &mut problem.authoring;
    let standard = files::entries(&folder.join("std"))?.into_iter().filter(|path| !files::is_prose(path));
    authoring.solutions = standard.map(|path| accepted_solution(format!("std/{}", name_of(&path)), path)).collect();
    authoring.solutions.extend(labelled_solutions(&folder.join("submissions"), &mut authoring.unchecked)?);
    authoring.solutions.iter().try_for_each(|solution| refuse_link_out(folder, &solution.path))
}

/// Those in the statement's fences `input1` and `output1`. Hydro does not judge them, so they count for nothing.
fn samples(folder: &Path) -> Result<Vec<Case>> {
    let is_statement = |path: &PathBuf| name_of(path).starts_with("problem") && name_of(path).ends_with(".md");
    let Some(file) = files::entries(folder)?.into_iter().find(is_statement) else { return Ok(Vec::new()) };
    refuse_link_out(folder, &file)?;
    let text = statements::hydro_text(&file)?;
    let fence = |name: String| {
        let (_, rest) = text.split_once(&format!("```{name}\n"))?;
        Some(rest.split_once("```")?.0.to_owned())
    };
    let sample = |number: usize| {
        let (input, answer) = (fence(format!("input{number}"))?, fence(format!("output{number}"))?);
        let options = CaseOptions { input: Some(input), outputs: Some(vec![answer]), ..CaseOptions::default() };
        let case = subtasks::case(folder.join(format!("sample{number}.in")), None);
        Some(Case { name: number.to_string(), hidden: false, options: Arc::new(options), ..case })
    };
    Ok((1..=MAX_SAMPLES).map_while(sample).collect())
}

/// Our id for a key like `cc.cc14o2`, if the language is built in.
fn language_of(key: &str) -> Option<&'static str> {
    Some(match (key.split('.').next()?, key) {
        (_, "py.py2") => "python2",
        (_, "py.pypy3") => "pypy",
        ("py" | "py3", _) => "python",
        ("cc", _) => "cpp",
        ("c", _) => "c",
        ("pas", _) => "pascal",
        ("java", _) => "java",
        ("rs", _) => "rust",
        ("js", _) => "javascript",
        ("go", _) => "go",
        _ => return None,
    })
}

fn read_languages(config: &mut Table, problem: &mut Problem) -> Result<()> {
    if let Some(keys) = config.words("langs")?.filter(|keys| !keys.is_empty()) {
        let mut ids: Vec<_> = keys.iter().map(|key| language_of(key).unwrap_or(key).to_owned()).collect();
        ids.sort();
        ids.dedup();
        ids.retain(|id| problem.building.restrictions.languages.as_ref().is_none_or(|built| built.contains(id)));
        if ids.is_empty() {
            return Err(config.fault("langs", "has no C++, which compile.sh is written for; add `cc`"));
        }
        problem.building.restrictions.languages = Some(ids);
    }
    let mut factors = BTreeMap::new();
    let mut rates = config.table("time_limit_rate")?;
    for key in rates.keys() {
        if let Some((id, factor)) = language_of(&key).zip(rates.number(&key, 0.01, 100.0)?)
            && factors.insert(id, factor).is_some_and(|other| other != factor)
        {
            return Err(rates.fault(&key, format!("differs from another rate for {id}; give them one value")));
        }
    }
    // As Hydro is installed.
    factors.entry("java").or_insert(2.0);
    for (id, factor) in factors {
        problem.conditions.languages.entry(id.into()).or_default().time_factor.get_or_insert(factor);
    }
    let mut rates = config.table("memory_limit_rate")?;
    for key in rates.keys() {
        if rates.number(&key, 0.01, 100.0)?.is_some_and(|rate| rate != 1.0) {
            return Err(rates.fault(&key, "is not supported; remove it, and set `extra_memory` under [languages]"));
        }
    }
    Ok(())
}
