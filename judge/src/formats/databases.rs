//! Applies `database`, which makes a problem one for SQL.

use std::path::Path;
use std::sync::Arc;

use super::discover::{self, Discovered};
use crate::base::files::shown;
use crate::language::scripted::{DATABASE_FILE, SQL};
use crate::model::{Error, Result};
use crate::problem::{Case, CaseOptions, NamedFile, Problem};

/// A query reads no input, so an answer file alone is a case.
pub fn add_lone_answers(found: &mut Discovered, folder: &Path) {
    for answer in std::mem::take(&mut found.lone_answers).into_values().filter_map(|all| all.into_iter().next()) {
        found.cases.push(Case {
            name: answer.strip_prefix(folder).unwrap_or(&answer).with_extension("").display().to_string(),
            input: answer.with_extension("in"),
            answer,
            has_answer: true,
            options: Arc::new(CaseOptions { input: Some(String::new()), ..CaseOptions::default() }),
            ..Case::default()
        });
    }
    found.cases.sort_by(|a, b| discover::natural_order(&a.name, &b.name));
}

/// Gives `usual` to each case that has no database of its own.
pub fn apply(problem: &mut Problem, usual: Option<&Path>, blamed: &Path) -> Result<()> {
    if let Some(path) = usual {
        if !path.is_file() {
            return Err(Error::in_file(shown(path), "there is no such file; correct `database`"));
        }
        for case in problem.cases.iter_mut().filter(|case| case.options.database().is_none()) {
            Arc::make_mut(&mut case.options).files.push(NamedFile { name: DATABASE_FILE.into(), path: path.into() });
        }
    }
    let mut databases = problem.cases.iter().filter_map(|case| case.options.database()).peekable();
    if databases.peek().is_some() {
        problem.building.declared.languages.get_or_insert_with(|| (vec![SQL.into()], blamed.display().to_string()));
    }
    let has_log = |path: &&Path| Path::new(&format!("{}-wal", path.display())).metadata().is_ok_and(|it| it.len() > 0);
    let cause = "its latest changes are still in its -wal file; close the program that has it open";
    databases.find(has_log).map_or(Ok(()), |path| Err(Error::in_file(shown(path), cause)))
}
