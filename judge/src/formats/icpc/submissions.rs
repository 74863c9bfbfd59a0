//! The example submissions, with the requirements of their folders and of `submissions.yaml`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobMatcher};
use serde_json::Value;

use super::metadata::Metadata;
use super::{labels, languages, names, programs};
use crate::base::files::{self, name_of, shown};
use crate::formats::key_table::Table;
use crate::model::{Context, Result, Verdict};
use crate::problem::{Problem, Requirement, Scope, Solution};

/// The folders that later versions define, with the verdicts that each permits and requires.
const FOLDERS: [(&str, &[&str], &[&str]); 6] = [
    ("accepted", &["AC"], &[]),
    ("rejected", &[], &["WA", "TLE", "RTE"]),
    ("wrong_answer", &["AC", "WA"], &["WA"]),
    ("time_limit_exceeded", &["AC", "TLE"], &["TLE"]),
    ("run_time_error", &["AC", "RTE"], &["RTE"]),
    ("brute_force", &["AC", "TLE", "RTE"], &["TLE", "RTE"]),
];

pub fn read(problem: &mut Problem, metadata: &Metadata, uses_graders: bool, python: &str) -> Result<Vec<Solution>> {
    let root = problem.location.folder.join("submissions");
    let mut file = Table::read(&root.join("submissions.yaml"), &BTreeMap::new())?;
    // With graders, a failure may end a group early or not count, so labels are about the overall verdict only.
    let defaults = if uses_graders { &[][..] } else { &FOLDERS[..] };
    let written = file.keys();
    let mut patterns: BTreeSet<_> = written.iter().cloned().collect();
    patterns.extend(defaults.iter().map(|(name, ..)| (*name).to_owned()));
    let take = |pattern: &String| PatternRules::take(&mut file, pattern, defaults, problem);
    let all_rules = patterns.iter().map(take).collect::<Result<Vec<_>>>()?;

    let entry_points = domjudge_entry_points(&problem.location.folder)?;

    let (mut solutions, mut all_names) = (Vec::new(), Vec::new());
    for folder in names::entries(&root)?.into_iter().filter(|path| path.is_dir()) {
        let label = name_of(&folder);
        for path in
            names::entries(&folder)?.into_iter().filter(|path| !files::is_prose(path) && !files::is_header(path))
        {
            if programs::is_compiled(&path) {
                problem
                    .authoring
                    .unchecked
                    .push(format!("{} is a compiled program, so it is not checked", shown(&path).display()));
                continue;
            }
            let name = format!("{label}/{}", name_of(&path));
            all_names.push(name.clone());
            let mut solution = Solution { name, path, label: label.clone(), ..Solution::default() };
            solution.entry = entry_points.get(&root.join(&solution.name)).cloned();
            all_rules.iter().for_each(|rules| rules.apply(&mut solution, python));
            // In Java and Kotlin it names a class, which the build finds by itself.
            solution.entry.take_if(|file| !solution.path.join(file).is_file());
            if solution.requirements.is_empty() || metadata.is_legacy {
                requirement_by_label(&mut solution, metadata, uses_graders);
            }
            if solution.requirements.is_empty() {
                let path = shown(&solution.path).display();
                problem
                    .authoring
                    .unchecked
                    .push(format!("{path} is not labelled with a verdict, so it is not checked"));
            } else {
                solutions.push(solution);
            }
        }
    }
    for (pattern, rules) in patterns.iter().zip(&all_rules).filter(|(pattern, _)| written.contains(pattern)) {
        if !all_names.iter().any(|name| matches(&rules.pattern, name)) {
            let remark =
                "matches no submission, so it is not checked; a pattern starts at the folder, like `accepted/*.py`";
            problem.authoring.unchecked.push(file.note(pattern, remark));
        }
    }
    Ok(solutions)
}

/// The file that each submission folder starts from, as `submissions.json` has it.
fn domjudge_entry_points(package: &Path) -> Result<BTreeMap<PathBuf, PathBuf>> {
    let file = package.join("submissions.json");
    if !file.is_file() {
        return Ok(BTreeMap::new());
    }
    let json: Value = serde_json::from_str(&files::read_text(&file)?).in_file(shown(&file))?;
    let listed = json.as_object().into_iter().flatten();
    Ok(listed.filter_map(|(name, about)| Some((package.join(name), about["entry_point"].as_str()?.into()))).collect())
}

fn requirement_by_label(solution: &mut Solution, metadata: &Metadata, uses_graders: bool) {
    if solution.label == "partially_accepted" && !uses_graders {
        solution.requirements.push(Requirement::PartialScore);
    } else if solution.label == "partially_accepted" {
        solution.requirements.push(Requirement::Verdict(vec![Verdict::Accepted]));
        solution.requirements.extend((!metadata.is_lower_better).then_some(Requirement::ProbablyNotFullScore));
    } else if let Some(verdicts) = labels::expected(&solution.label, &solution.path) {
        if solution.label == "accepted" {
            solution.timed_cases = Some(None);
        }
        solution.is_too_slow |= verdicts == [Verdict::TimeLimit];
        solution.requirements.push(Requirement::Verdict(verdicts));
    }
}

/// What `submissions.yaml` says about the submissions that match one pattern.
struct PatternRules {
    pattern: GlobMatcher,
    language: Option<String>,
    entry: Option<PathBuf>,
    rules: Vec<Rule>,
}

impl PatternRules {
    fn take(file: &mut Table, key: &str, defaults: &[(&str, &[&str], &[&str])], problem: &mut Problem) -> Result<Self> {
        let mut table = file.table(key)?;
        table.ignore(&["authors", "author", "model_solution"]);
        let (language, entry) = (table.text("language")?, table.text("entrypoint")?.map(PathBuf::from));
        let (_, permitted, required) = defaults.iter().find(|(name, ..)| *name == key).copied().unwrap_or_default();
        let mut rules = vec![Rule::take(&mut table, None, &[0], [permitted, required])?];
        for key in table.keys() {
            let pattern = glob(&key, &table)?;
            let cases = problem.cases.iter().enumerate().filter(|(_, case)| matches(&pattern, &case.name));
            let cases: Vec<_> = cases.map(|(index, _)| index).collect();
            if cases.is_empty() {
                if !table.has_table(&key) {
                    return Err(table.fault(&key, "is not a known key, and matches no case; correct or remove it"));
                }
                problem.authoring.unchecked.push(table.note(&key, "matches no case, so it is not checked"));
                continue;
            }
            let groups: Vec<_> = (0..problem.scoring.groups.len())
                .filter(|&group| pattern.is_match(&problem.scoring.groups[group].name))
                .collect();
            let mut inner = table.table(&key)?;
            rules.push(Rule::take(&mut inner, Some(cases), &groups, [&[], &[]])?);
            inner.finish()?;
        }
        Ok(Self { pattern: glob(key, file)?, language, entry, rules })
    }

    fn apply(&self, solution: &mut Solution, python: &str) {
        if !matches(&self.pattern, &solution.name) {
            return;
        }
        solution.language = match self.language.as_deref().map(languages::without_library) {
            None => solution.language.take(),
            Some("python3") => Some(python.to_owned()),
            Some(code) => Some(code.to_owned()),
        };
        solution.entry = self.entry.clone().or(solution.entry.take());
        for rule in &self.rules {
            solution.requirements.extend_from_slice(&rule.requirements);
            solution.is_too_slow |= rule.is_too_slow;
            if rule.is_fast {
                let so_far = solution.timed_cases.take().unwrap_or(Some(Vec::new()));
                let both = so_far
                    .zip(rule.scope.as_ref())
                    .map(|(old, new)| old.iter().chain(new).copied().collect::<BTreeSet<_>>().into_iter().collect());
                solution.timed_cases = Some(both);
            }
        }
    }
}

/// What is required about some cases.
struct Rule {
    scope: Scope,
    requirements: Vec<Requirement>,
    is_fast: bool,
    is_too_slow: bool,
}

/// The value of `use_for_time_limit`.
#[derive(Clone, Copy, PartialEq)]
enum Bound {
    Default,
    Neither,
    Lower,
    Upper,
}

impl Rule {
    /// `groups` are those whose score is meant.
    fn take(table: &mut Table, scope: Scope, groups: &[usize], defaults: [&[&str]; 2]) -> Result<Self> {
        let bounds =
            [("true", Bound::Default), ("false", Bound::Neither), ("lower", Bound::Lower), ("upper", Bound::Upper)];
        let bound = table.choice("use_for_time_limit", &bounds)?.unwrap_or(Bound::Default);
        let permitted = verdicts(table, "permitted", defaults[0])?;
        let required = verdicts(table, "required", defaults[1])?;
        let forbids_tle = permitted.as_ref().is_some_and(|permitted| !permitted.contains(&Verdict::TimeLimit));
        let is_fast = bound == Bound::Lower || bound == Bound::Default && forbids_tle;
        let is_too_slow =
            bound == Bound::Upper || bound == Bound::Default && required == Some(vec![Verdict::TimeLimit]);

        let mut requirements = Vec::new();
        requirements.extend(permitted.map(|verdicts| Requirement::EveryCase(scope.clone(), verdicts)));
        requirements.extend(required.map(|verdicts| Requirement::SomeCase(scope.clone(), verdicts)));
        match bound {
            Bound::Lower => requirements
                .extend(named(&["AC", "WA", "RTE"]).map(|not_tle| Requirement::EveryCase(scope.clone(), not_tle))),
            Bound::Upper => requirements.push(Requirement::SomeCase(scope.clone(), vec![Verdict::TimeLimit])),
            Bound::Default | Bound::Neither => {}
        }
        let message = table.text("message")?.filter(|text| !text.is_empty());
        requirements.extend(message.map(|text| Requirement::Message(scope.clone(), text)));
        if let Some(range) = score(table)? {
            if groups.is_empty() {
                return Err(table.fault("score", "needs a scored group, but this pattern matches none"));
            }
            requirements.extend(groups.iter().map(|&group| Requirement::Score(group, range.clone())));
        }
        Ok(Self { scope, requirements, is_fast, is_too_slow })
    }
}

fn named(names: &[impl AsRef<str>]) -> Option<Vec<Verdict>> {
    Some(names.iter().map(|name| labels::verdicts_named(name.as_ref())).collect::<Option<Vec<_>>>()?.concat())
}

fn verdicts(table: &mut Table, key: &str, default: &[&str]) -> Result<Option<Vec<Verdict>>> {
    match table.words(key)? {
        Some(names) => named(&names).map(Some).ok_or_else(|| table.fault(key, "may only list AC, WA, TLE and RTE")),
        None => Ok(named(default).filter(|verdicts| !verdicts.is_empty())),
    }
}

fn score(table: &mut Table) -> Result<Option<RangeInclusive<f64>>> {
    let Some(words) = table.words("score")? else { return Ok(None) };
    match words.iter().map(|word| word.parse()).collect::<Vec<_>>()[..] {
        [Ok(exactly)] => Ok(Some(exactly..=exactly)),
        [Ok(least), Ok(most)] => Ok(Some(least..=most)),
        _ => Err(table.fault("score", "must be a number, or a list of the least and the most")),
    }
}

fn glob(pattern: &str, table: &Table) -> Result<GlobMatcher> {
    let glob = GlobBuilder::new(pattern.trim_end_matches('/')).literal_separator(true).empty_alternates(true).build();
    Ok(glob.map_err(|cause| table.fault(pattern, format!("is not a pattern: {}", cause.kind())))?.compile_matcher())
}

/// A pattern that matches a folder matches all that is in it.
fn matches(pattern: &GlobMatcher, name: &str) -> bool {
    Path::new(name).ancestors().any(|path| pattern.is_match(path))
}
