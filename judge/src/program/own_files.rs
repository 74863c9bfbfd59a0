//! Reads the files that are a program's own: all of them, or those that are selected from what was handed in.

use std::path::{Path, PathBuf};

use super::sources::Sources;
use super::spec::{BuildSpec, Role};
use crate::base::files::{self, shown};
use crate::model::{Context, Result};
use crate::sandbox::Secrets;
use crate::submission::kinds::{Kind, kind_of, split};
use crate::submission::listing::{self, Content, Item};
use crate::submission::log::FindingLog;
use crate::submission::{self, Choice, Selected, Settings, Wanted};

/// The choice is absent if the files are all there is, taken as they are.
pub fn read(path: &Path, spec: BuildSpec, secrets: &Secrets) -> Result<(Sources, Option<Choice>)> {
    let (problem, rules) = (spec.problem, &spec.problem.building);
    // A program can read all of its folder, so test data that lies in there is left out.
    let is_kit = problem.withheld_cases.is_some();
    let is_kits_own = |inner: &Path| {
        let holds_problem = |top: PathBuf| problem.location.folder.starts_with(top.with_file_name("cases"));
        is_kit
            && ["check", "judge.toml"].iter().any(|own| inner.ends_with(own))
            && inner.canonicalize().is_ok_and(holds_problem)
    };
    let is_left_out = |inner: &Path| {
        secrets.hides(inner) || problem.is_case_file(inner) || rules.ignored.contains(inner) || is_kits_own(inner)
    };
    let whole = || Sources::read(path, spec.role != Role::Submission, is_left_out);
    if let Some(choice) = spec.choice {
        return Ok((Sources::read(path, false, |_| false)?, Some(choice.clone())));
    }
    let is_zip = kind_of(&files::name_of(path), &problem.languages) == Kind::Zip && !path.is_dir();
    let is_selected = match spec.role {
        Role::Submission => path.is_dir() || is_zip || rules.declared.is_declared(),
        Role::Solution | Role::Reference if is_lone_solution(path, spec) => {
            return Ok((under_wanted_name(whole()?, spec), None));
        }
        Role::Solution | Role::Reference => rules.declared.is_declared(),
        Role::Tool => false,
    };
    if is_selected {
        // The user says that the folder is for this problem, even if all its files are named after others.
        for others in [&problem.location.other_problems[..], &[]] {
            match select(path, spec, others, &is_left_out)? {
                Selected::Program(selection) => {
                    let files = selection.files.into_iter().map(|(name, content)| (name.into(), content));
                    return Ok((Sources(files.collect()), Some(selection.choice)));
                }
                // A kit judges a folder on every problem, as grading does.
                Selected::Missing(reason) if is_kit && path.is_dir() => {
                    let refusal = reason.or_else(|| Some("this folder has no program for this problem".into()));
                    return Ok((Sources::default(), Some(Choice { refusal, ..Choice::default() })));
                }
                _ if !others.is_empty() => {}
                Selected::Missing(Some(reason)) | Selected::Unusable(reason) if rules.declared.files.is_some() => {
                    return Ok((Sources::default(), Some(Choice { refusal: Some(reason), ..Choice::default() })));
                }
                Selected::Unusable(reason) if is_zip => return Err(reason).in_file(shown(path)),
                _ => break,
            }
        }
    }
    Ok((whole()?, None))
}

/// One of the problem's own solutions that is a single file. It is built by its language, whatever is declared.
pub fn is_lone_solution(path: &Path, spec: BuildSpec) -> bool {
    matches!(spec.role, Role::Solution | Role::Reference) && !path.is_dir()
}

/// A driver or a case's command may name the file.
fn under_wanted_name(mut lone: Sources, spec: BuildSpec) -> Sources {
    let has_extension =
        |wanted: &&str| lone.0.keys().all(|own| own.extension().is_some_and(|own| own == split(wanted).1));
    let wanted: Vec<_> = spec.problem.building.declared.names().filter(has_extension).collect();
    if let [name] = wanted[..] {
        lone.0 = lone.0.into_values().map(|content| (PathBuf::from(name), content)).collect();
    }
    lone
}

fn select(path: &Path, spec: BuildSpec, others: &[String], is_excluded: &dyn Fn(&Path) -> bool) -> Result<Selected> {
    let problem = spec.problem;
    let settings = Settings {
        problems: &[&problem.name].into_iter().chain(others).map(String::as_str).collect::<Vec<_>>(),
        graded: &[Wanted::of(problem, spec.language)?],
        languages: &problem.languages,
        encoding: encoding_rs::UTF_8,
        is_excluded,
        follows_links: spec.role != Role::Submission,
    };
    let mut log = FindingLog::default();
    let items = if path.is_dir() {
        listing::of_path(path, &settings, &mut log)?
    } else {
        vec![Item { path: files::name_of(path), content: Content::File(path.to_owned()) }]
    };
    let selected = submission::select(items, &Default::default(), &settings, &mut log).in_file(shown(path))?;
    Ok(selected.into_iter().next().unwrap_or(Selected::Missing(None)))
}
