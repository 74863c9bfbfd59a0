//! What the importers of formats share whose tests are code, and are listed by running that.

use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;

use super::implied_setup;
use super::request::OpenRequest;
use crate::base::files::{name_of, shown};
use crate::base::regex;
use crate::model::{Context, Limits, Result};
use crate::problem::{CasePatterns, Problem, Setup, Solution, Suite, SuppliedFiles, WantedFile, labelled_solutions};

/// The folders of the teacher's own code, as in a native problem.
const OWN_CODE: [&str; 2] = ["solutions", "starter"];

/// The problem in `folder`. Students hand in the `wanted` files, and anything else.
pub fn problem(folder: &Path, suite: Suite, wanted: Vec<String>, request: OpenRequest) -> Result<Problem> {
    let settings = request.settings();
    let patterns = CasePatterns {
        blamed: "judge.toml".into(),
        hidden: settings.hidden.clone(),
        points: settings.points.clone(),
        ..CasePatterns::default()
    };
    let stubs = Some(folder.join("starter")).filter(|starter| starter.is_dir()).or(suite.stubs.clone());
    let mut problem = Problem {
        limits: settings.limits,
        conditions: settings.conditions(),
        suite: Some(Suite { stubs, ..suite }),
        pending_marking: Some(patterns),
        ..Problem::imported(folder)
    };
    let files = wanted.into_iter().map(WantedFile::Name).chain([WantedFile::Everything]);
    problem.building.declared.files = settings.submission.files.clone().or(Some(files.collect()));
    problem.authoring.solutions = labelled_solutions(&folder.join("solutions"), &mut problem.authoring.unchecked)?;
    if !problem.authoring.solutions.iter().any(Solution::is_accepted) {
        problem.authoring.reference = settings.reference.as_ref().map(|source| source.for_problem(&name_of(folder)));
    }
    problem.share_points_equally();
    Ok(problem)
}

/// Such tests were written for no tight limits, and may compile. What the teacher has set stays.
pub fn widen_limits(limits: &mut Limits, time: Duration, is_written: impl Fn(&str) -> bool) {
    limits.time = if is_written("time_limit") { limits.time } else { time };
    limits.memory = if is_written("memory_limit") { limits.memory } else { Limits::TOOL.memory };
    limits.output = if is_written("output_limit") { limits.output } else { Limits::TOOL.output };
}

/// All that `folder` holds but the teacher's own code. Tools read their settings from dot-files, so those come too.
pub fn files_in(folder: &Path) -> Result<SuppliedFiles> {
    let is_wanted = |entry: &walkdir::DirEntry| {
        let is_any = |names: &[&str]| names.iter().any(|name| entry.file_name() == *name);
        let is_clutter = is_any(&[".git", ".github", ".venv", "venv", "__pycache__", "__MACOSX", ".DS_Store"]);
        !(is_clutter || (entry.depth() == 1 && is_any(&OWN_CODE) && is_own_code(entry.path())))
    };
    let mut supplied = SuppliedFiles::default();
    for entry in walkdir::WalkDir::new(folder).follow_links(true).min_depth(1).into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_file() => supplied.add(folder, entry.relative_path())?,
            // A script may write to a folder that is empty.
            Ok(entry) if entry.path().read_dir().is_ok_and(|mut inner| inner.next().is_none()) => {
                supplied.contents.insert(entry.relative_path().join(".keep"), Vec::new());
            }
            other => _ = other.in_file(shown(folder))?,
        }
    }
    Ok(supplied)
}

/// An autograder may keep expected answers in a `solutions` folder.
fn is_own_code(folder: &Path) -> bool {
    folder.ends_with("starter") || folder.join("accepted").is_dir()
}

/// The same files, in the folder `top`. There they replace none of the student's.
pub fn below(top: &Path, files: &SuppliedFiles) -> Vec<(PathBuf, Vec<u8>)> {
    files.contents.iter().map(|(name, content)| (top.join(name), content.clone())).collect()
}

/// The first group of each match of `pattern`.
pub fn captured(pattern: &str, text: &[u8]) -> Vec<String> {
    let group = |found: regex::bytes::Captures| Some(String::from_utf8_lossy(found.get(1)?.as_bytes()).into_owned());
    regex(pattern).map_or_else(Vec::new, |pattern| pattern.captures_iter(text).filter_map(group).collect())
}

/// The setup for the `requirements.txt` in `folder`, and for further `packages` that are written as its lines are.
pub fn python_setup(folder: &Path, packages: &[String]) -> Option<Setup> {
    const LIST: &str = "requirements.txt";
    let mut lists = implied_setup::read_lists(folder, &[LIST]);
    let origins = lists.keys().map(|name| folder.join(name)).collect();
    let list = lists.entry(LIST.into()).or_default();
    for package in packages {
        if !SuppliedFiles::has_word(&list.replace("_", "-"), &package.replace('_', "-")) {
            list.extend(format!("\n{package}\n").bytes());
        }
    }
    Some(Setup { origins, ..implied_setup::of_lists(folder, &lists)? })
}
