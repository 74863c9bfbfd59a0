//! A task's checker, its graders and its solutions, which are known by their places and names.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::base::files::{self, name_of, shown};
use crate::formats::inner_files::files_in;
use crate::formats::key_table::Table;
use crate::formats::request::OpenRequest;
use crate::formats::testlib;
use crate::language::Languages;
use crate::model::{Context, Error, Protocol, Result, Verdict, tidy_score};
use crate::problem::{DriverRule, Include, Problem, Requirement, Solution};

/// The starts of CMS's names for languages, each with our id.
const LANGUAGES: [(&str, &str); 10] = [
    ("C++", "cpp"),
    ("C1", "c"),
    ("C2", "c"),
    ("Java", "java"),
    ("Pascal", "pascal"),
    ("Python 2", "python2"),
    ("Python 3", "python"),
    ("Python 3", "pypy"),
    ("Rust", "rust"),
    ("Go", "go"),
];

fn has_stem(path: &Path, stems: &[&str]) -> bool {
    path.file_stem().is_some_and(|own| stems.iter().any(|stem| own == *stem))
}

fn is_header(path: &Path) -> bool {
    files::is_header(path) || name_of(path).ends_with("lib.pas")
}

/// `name` is the task's. A grader knows the submission by it.
pub fn read(name: &str, request: OpenRequest, problem: &mut Problem) -> Result<()> {
    let (folder, languages) = (problem.location.folder.clone(), problem.conditions.language_table()?);
    let tools = [files_in(&folder, "check")?, files_in(&folder, "cor")?].concat();
    // CMS takes the executable. Its source is better, since the executable may be for another machine.
    let find = |stems: &[&str]| {
        let named = || tools.iter().filter(|path| has_stem(path, stems));
        named().find(|path| languages.is_source(path)).or_else(|| named().find(|path| path.extension().is_none()))
    };
    if let Some(manager) = find(&["manager", "controller"]) {
        let cause = "the manager of a communication task, which talks through named pipes, is not supported; write it \
                     as an interactor, and name that in a problem.toml";
        return Err(Error::in_file(shown(manager), cause));
    }
    if let Some(path) = find(&["checker", "correttore"]) {
        let checker = testlib::checker(problem, request, path.clone(), Protocol::Cms);
        problem.checking.checker = Some(checker.in_file(shown(path))?);
    } else if let Some(other) = tools.iter().find(|path| has_stem(path, &["checker", "correttore"])) {
        return Err(Error::in_file(
            shown(other),
            "the judge lacks this checker's language; put the built program beside it",
        ));
    }
    let of_c = ["-DEVAL", "-UONLINE_JUDGE"];
    for (id, flags) in [("c", of_c), ("cpp", of_c), ("pascal", ["-dEVAL", "-uONLINE_JUDGE"])] {
        problem.building.additions.entry(id.into()).or_default().flags.extend(flags.map(String::from));
    }
    add_graders(name, &languages, problem)?;
    keep_to_contest(problem)
}

fn add_graders(name: &str, languages: &Languages, problem: &mut Problem) -> Result<()> {
    let (all, building) = (files_in(&problem.location.folder, "sol")?, &mut problem.building);
    for path in all.iter().filter(|path| has_stem(path, &["grader"]) && languages.is_source(path)) {
        let ids = Vec::from_iter(languages.0.iter().filter(|it| it.takes_exactly(path)).map(|it| it.id.clone()));
        building.restrictions.languages.get_or_insert_default().extend(ids.clone());
        building.includes.push(Include { languages: ids, path: path.clone() });
    }
    if !building.includes.is_empty() {
        let headers = all.iter().filter(|path| is_header(path));
        building.includes.extend(headers.map(|path| Include { languages: Vec::new(), path: path.clone() }));
        (building.driver, building.module_name) = (DriverRule::Polygon, Some(name.into()));
        building.has_secret_grader = true;
    } else if let Some(other) = all.iter().find(|path| has_stem(path, &["grader"]) && path.extension().is_some()) {
        return Err(Error::in_file(shown(other), "the judge lacks this grader's language; add it to [languages]"));
    }
    Ok(())
}

/// Of the `contest.yaml` around a task, only `languages` bears on a verdict.
fn keep_to_contest(problem: &mut Problem) -> Result<()> {
    let (file, own) = (problem.location.folder.with_file_name("contest.yaml"), name_of(&problem.location.folder));
    let mut table = Table::read(&file, &BTreeMap::new())?;
    let is_listed = table.words(table.spelling(["tasks", "problemi"]))?.is_some_and(|tasks| tasks.contains(&own));
    let Some(names) = table.words("languages")?.filter(|_| is_listed) else { return Ok(()) };
    let allowed = LANGUAGES.iter().filter(|(start, _)| names.iter().any(|name| name.starts_with(start)));
    let mut ids = Vec::from_iter(allowed.map(|(_, id)| id.to_string()));
    let restrictions = &mut problem.building.restrictions;
    ids.retain(|id| restrictions.languages.as_ref().is_none_or(|with_grader| with_grader.contains(id)));
    if ids.is_empty() {
        return Err(table.fault("languages", format!("has none in which {own} can be judged here; add one")));
    }
    restrictions.languages = Some(ids);
    problem.location.links.push(file);
    Ok(())
}

/// Only the name of the model solution says what it scores: `total`.
pub fn add_solutions(total: f64, problem: &mut Problem) -> Result<()> {
    let (languages, total) = (problem.conditions.language_table()?, tidy_score(total));
    let is_solution = |path: &PathBuf| {
        !has_stem(path, &["grader", "stub"]) && !is_header(path) && !files::is_prose(path) && path.extension().is_some()
    };
    for path in files_in(&problem.location.folder, "sol")?.into_iter().filter(is_solution) {
        let (name, authoring) = (format!("sol/{}", name_of(&path)), &mut problem.authoring);
        let mut ids = languages.0.iter().filter(|language| language.takes(&path)).map(|language| &language.id);
        let accepted = problem.building.restrictions.languages.as_ref();
        if !ids.any(|id| accepted.is_none_or(|accepted| accepted.contains(id))) {
            authoring.unchecked.push(format!("{name} is not checked, since the task cannot be judged in its language"));
        } else if has_stem(&path, &["solution", "soluzione"]) {
            authoring.solutions.push(Solution {
                name,
                path,
                label: "full marks".into(),
                requirements: vec![Requirement::Verdict(vec![Verdict::Accepted]), Requirement::Score(0, total..=total)],
                timed_cases: Some(None),
                ..Solution::default()
            });
        } else {
            authoring.unchecked.push(format!("{name} is not checked, since nothing says what it should score"));
        }
    }
    Ok(())
}
