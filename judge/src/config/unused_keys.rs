//! Finds the keys of `judge.toml` and `problem.toml` that have no effect where they stand.

use std::collections::HashSet;

use super::reading::{ProblemConfig, ProjectConfig};
use crate::model::Protocol;
use crate::problem::{Problem, UnusedKey};

/// The shared keys of `judge.toml` that count for a problem of any format.
const FOR_EVERY_FORMAT: [&str; 14] = [
    "checker_time_limit",
    "compile_memory_limit",
    "compile_time_limit",
    "deadline",
    "fast_paths",
    "frameworks",
    "hidden",
    "hidden_visibility",
    "languages",
    "libraries",
    "penalties",
    "sandbox",
    "setup",
    "timezone",
];

/// The keys of `project` that a package ignores, if its format reads only the usual ones and `read`.
pub fn of_package(project: &ProjectConfig, format: &'static str, read: &[&str]) -> Vec<UnusedKey> {
    let shows_all = project.settings.hidden.as_ref().is_some_and(Vec::is_empty);
    let is_read = |key: &str| read.contains(&key) || FOR_EVERY_FORMAT.contains(&key) && !(key == "hidden" && shows_all);
    let unread = project.written_keys.0.iter().filter(|key| !key.contains('.') && !is_read(key));
    unread.map(|key| UnusedKey { key: key.clone(), cause: format }).collect()
}

/// Notes the keys that do nothing for a native problem.
pub fn note(problem: &mut Problem, config: &ProblemConfig, project: &ProjectConfig, own_file: &str) {
    for (keys, advice) in without_effect(problem, config) {
        for key in keys {
            if config.written_keys.has(key) {
                problem.warnings.push(format!("{own_file}: `{key}` has no effect; {advice}"));
            } else if project.written_keys.has(key) {
                problem.unused_keys.push(UnusedKey { key: key.to_string(), cause: advice });
            }
        }
    }
}

fn without_effect(problem: &Problem, config: &ProblemConfig) -> Vec<(&'static [&'static str], &'static str)> {
    let (checking, authoring, late) = (&problem.checking, &problem.authoring, &problem.policy.late);
    let has_program = config.settings.has_program();
    let has_tool = has_program
        || authoring.generator.is_some()
        || !(authoring.validators.is_empty() && config.generate_tables.is_empty());
    let compares_more =
        problem.cases.iter().any(|it| !(it.options.stderr.is_empty() && it.options.expected_files.is_empty()));
    let never_compares = checking.checker.is_some() || has_program && config.settings.protocol == Some(Protocol::Icpc);
    let has_only_tests = problem.suite.is_some() && problem.cases.is_empty() && config.generate_tables.is_empty();
    let rules: [(bool, &[&str], &str); 8] = [
        (!has_program, &["protocol", "passes"], "it belongs beside a `checker` or an `interactor`"),
        (
            !has_tool && problem.suite.is_none(),
            &["checker_time_limit"],
            "it belongs beside a `checker`, `interactor`, `validator` or `generator`",
        ),
        (
            never_compares && !compares_more && !has_only_tests,
            &["compare", "ignore_case"],
            "the checker or interactor judges the output, so it belongs in a problem that has none",
        ),
        (
            has_only_tests,
            &["compare", "ignore_case", "prompts", "checker", "interactor", "input_file", "output_file", "raw"],
            "unit tests do their own checking, so it belongs in a problem with inputs and answers",
        ),
        (problem.suite.is_none(), &["tests"], "it needs `framework` and `files`, here or in a problem.toml"),
        (problem.suite.is_none(), &["frameworks"], "it belongs with a [tests] table"),
        (late.rate.is_none(), &["penalties.late_max"], "it belongs beside `late`"),
        (late.rate.is_none(), &["slip_days"], "no lateness costs anything without `late` under [penalties]"),
    ];
    rules.into_iter().filter(|(applies, ..)| *applies).map(|(_, keys, advice)| (keys, advice)).collect()
}

/// Warnings about `judge.toml`. Unless `opened` are all the problems, a key may serve one of the others.
pub fn warnings(opened: &[&Problem], are_all: bool) -> Vec<String> {
    let (packages, native): (Vec<&Problem>, Vec<_>) = opened.iter().partition(|problem| problem.is_imported);
    let (mut warnings, mut formats) = (Vec::new(), HashSet::new());
    for Problem { name, unused_keys, .. } in packages {
        if let Some(UnusedKey { cause: format, .. }) = unused_keys.first().filter(|first| formats.insert(first.cause)) {
            let keys = unused_keys.iter().map(|unused| format!("`{}`", unused.key)).collect::<Vec<_>>().join(", ");
            warnings.push(format!(
                "no effect on {name}, which is {format}: {keys}. For it, such settings belong in its own files, or \
                 in flags like --time-limit"
            ));
        }
    }
    for UnusedKey { key, cause } in native.iter().take(1).flat_map(|first| &first.unused_keys) {
        if are_all && opened.iter().all(|problem| problem.unused_keys.iter().any(|unused| unused.key == *key)) {
            warnings.push(format!("`{key}` has no effect; {cause}"));
        }
    }
    warnings
}
