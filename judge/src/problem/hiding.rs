//! Applies the `hidden` key: which cases its patterns hide, and which patterns fit no case.

use std::path::Path;

use super::case::Case;
use crate::model::{Pattern, is_in_secret_folder};

/// Hides the cases of the problem in `folder` that fit `patterns` or lie in a `secret` folder. An empty list hides
/// none.
pub fn apply(patterns: Option<&[Pattern]>, folder: &Path, cases: &mut [Case]) {
    if patterns.is_some_and(<[Pattern]>::is_empty) {
        return;
    }
    for case in cases.iter_mut().filter(|case| !case.hidden) {
        if is_secret(folder, case) || patterns.into_iter().flatten().any(|pattern| pattern.matches(&case.name)) {
            (case.hidden, case.is_shown_on_failure) = (true, false);
        }
    }
}

/// `folder` is that of the case's problem.
pub fn fits(pattern: &Pattern, folder: &Path, case: &Case) -> bool {
    pattern.matches(&case.name) || (pattern.is_secret_folder() && is_secret(folder, case))
}

/// A guess, for a problem whose tests have not been listed: their names start with the stem of their file.
pub fn may_fit_tests_in(pattern: &Pattern, file: &Path) -> bool {
    let (text, stem) = (pattern.to_string(), file.file_stem().unwrap_or_default().to_string_lossy());
    let first_part = text.split('/').next().and_then(|part| part.parse::<Pattern>().ok());
    text.starts_with('*')
        || first_part.is_some_and(|part| part.matches(&stem))
        || (pattern.is_secret_folder() && is_in_secret_folder(&file.to_string_lossy()))
}

/// The input's path counts as well as the name, which starts only below the folder that `cases` or `-p` gives.
fn is_secret(folder: &Path, case: &Case) -> bool {
    let path = case.input.strip_prefix(folder.parent().unwrap_or(folder)).unwrap_or(&case.input);
    is_in_secret_folder(&case.name) || is_in_secret_folder(&path.to_string_lossy())
}

/// What to tell the teacher of a pattern in `file` that fits none of `cases`.
pub fn unmatched<'a>(file: &Path, pattern: &Pattern, cases: impl IntoIterator<Item = &'a Case>) -> String {
    let examples = Case::example_names(cases);
    format!("{}: no case matches `{pattern}` in `hidden`; their names are like: {examples}", file.display())
}
