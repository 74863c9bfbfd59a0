//! Joins the `[case.NAME]` tables to the cases that were found as files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::discover::{self, Discovered};
use crate::base::files::shown;
use crate::model::{Error, Prompts, Result};
use crate::problem::{Case, CaseOptions, CheckRules};

/// The cases in `folder`, with those that `tables` add. The files that are `supplied` with unit tests are no cases.
pub fn cases_in(folder: &Path, tables: &[(String, CaseOptions)], supplied: &[PathBuf]) -> Result<Discovered> {
    let named = tables.iter().flat_map(|(_, options)| options.files.iter().chain(&options.expected_files));
    let data: HashSet<&Path> = named.map(|file| &file.path).chain(supplied).map(PathBuf::as_path).collect();
    let mut places = HashMap::new();
    for (name, options) in tables {
        if let Some(other) = places.insert(name.to_lowercase(), &options.place) {
            return Err(fault(options, &format!("the table at {other} is for the same case; join the two")));
        }
    }
    // A file like `data/input1.txt` looks like a case, but is none if a table uses it.
    let is_data = |name: &str, path: &Path| {
        !data.is_empty()
            && !places.contains_key(&name.to_lowercase())
            && path.ancestors().any(|path| data.contains(path))
    };
    let mut found = discover::cases_in(folder, &is_data)?;
    if tables.is_empty() {
        return Ok(found);
    }
    let indexes: HashMap<_, _> =
        found.cases.iter().enumerate().map(|(at, case)| (case.name.to_lowercase(), at)).collect();
    for (name, options) in tables {
        let case = match indexes.get(&name.to_lowercase()) {
            Some(&index) => &mut found.cases[index],
            None => {
                let answer = found.lone_answers.remove(&name.to_lowercase()).and_then(|all| all.into_iter().next());
                found.cases.push_mut(Case {
                    name: name.clone(),
                    input: folder.join(format!("{name}.in")),
                    has_answer: answer.is_some(),
                    answer: answer.unwrap_or_else(|| folder.join(format!("{name}.ans"))),
                    ..Case::default()
                })
            }
        };
        case.options = Arc::new(completed(options.clone(), case, indexes.contains_key(&name.to_lowercase()))?);
    }
    found.cases.sort_by(|a, b| discover::natural_order(&a.name, &b.name));
    Ok(found)
}

fn completed(mut options: CaseOptions, case: &Case, has_input_file: bool) -> Result<CaseOptions> {
    let twice = |key: &str, file: &Path| format!("`{key}` and {} both give this; remove one", shown(file).display());
    if has_input_file && options.input.is_some() {
        return Err(fault(&options, &twice("input", &case.input)));
    }
    if case.has_answer && options.outputs.as_ref().is_some_and(|all| !all.is_empty()) {
        return Err(fault(&options, &twice("output", &case.answer)));
    }
    if !has_input_file {
        options.input.get_or_insert_default();
        let checks_more =
            !options.stderr.is_empty() || options.exit_code.is_some() || !options.expected_files.is_empty();
        // A case that checks nothing else goes on needing an answer.
        if !case.has_answer && (checks_more || options.command.is_some()) {
            options.outputs.get_or_insert_default();
        }
    }
    Ok(options)
}

/// Removes the cases that are nothing but a table with limits. Such a table's name is a pattern for unit tests.
pub fn take_limits_of_tests(cases: &mut Vec<Case>) -> Vec<(String, CaseOptions)> {
    let is_only_limits = |case: &mut Case| {
        let CaseOptions { place, time_limit, memory_limit, .. } = (*case.options).clone();
        let bare = CaseOptions { place, time_limit, memory_limit, input: Some(String::new()), ..Default::default() };
        !case.has_answer && *case.options == bare
    };
    cases.extract_if(.., is_only_limits).map(|case| (case.name, Arc::unwrap_or_clone(case.options))).collect()
}

/// Refuses what the problem's way of checking cannot do.
pub fn check(cases: &[Case], rules: &CheckRules) -> Result<()> {
    for case in cases {
        let options = &*case.options;
        let needs_one_output = options.exit_code.is_some()
            || options.prompts.is_some_and(Prompts::needs_typing)
            || !(options.stderr.is_empty() && options.expected_files.is_empty());
        if needs_one_output && !rules.has_one_output() {
            let keys = "`stderr`, `exit_code`, `expect_files` or `prompts`";
            return Err(fault(options, &format!("an interactive or multi-pass case cannot have {keys}; remove them")));
        }
    }
    Ok(())
}

fn fault(options: &CaseOptions, cause: &str) -> Error {
    Error::Input(format!("{}: {cause}", options.place))
}
