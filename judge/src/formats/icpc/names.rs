//! The format's rule for file names. A package is read as if it lacked every file that breaks the rule, unless
//! that would change a grade.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::base::files::{self, name_of, shown};
use crate::model::{Error, Result};

/// The folders whose files can change a verdict.
const JUDGED_FOLDERS: [&str; 8] = [
    "data",
    "graders",
    "include",
    "input_format_validators",
    "input_validators",
    "output_validator",
    "output_validators",
    "submissions",
];
const RULE: &str = "a name in a package may hold only a-z, A-Z, 0-9, `_`, `.` and `-`, and not start with `-`";

fn is_valid(path: &Path) -> bool {
    let name = name_of(path);
    // The format lists this ending for C++, although its own rule forbids it.
    let name = name.strip_suffix(".c++").unwrap_or(&name);
    !name.starts_with(['.', '-']) && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.-".contains(&byte))
}

/// The entries of `folder` that have valid names.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(files::entries(folder)?.into_iter().filter(|path| is_valid(path)).collect())
}

/// The files and folders that would bear on verdicts if their names were valid.
pub fn ignored_in(package: &Path) -> BTreeSet<PathBuf> {
    let mut ignored = BTreeSet::new();
    for folder in JUDGED_FOLDERS.map(|name| package.join(name)) {
        // A folder that cannot be read is reported by whatever needs it.
        let entries = files::walk(&folder, false, |entry| entry.path().parent().is_some_and(is_valid)).flatten();
        ignored.extend(entries.map(|entry| entry.into_path()).filter(|path| !is_valid(path)));
    }
    ignored
}

/// Fails if a case, an included file, or all of the output validator or the grader would be left out.
pub fn refuse_loss(package: &Path, ignored: &BTreeSet<PathBuf>) -> Result<()> {
    let is_lost = |path: &&PathBuf| {
        let is_in = |folders: &[&str]| folders.iter().any(|folder| path.starts_with(package.join(folder)));
        let is_alone = || {
            path.parent().is_some_and(|above| entries(above).is_ok_and(|all| all.iter().all(|it| files::is_prose(it))))
        };
        let is_input = |path: &Path| path.extension().is_some_and(|end| end == "in");
        let holds_input = || files::walk(path, true, |_| true).flatten().any(|entry| is_input(entry.path()));
        let is_given = path.ancestors().any(|above| above.extension().is_some_and(|end| end == "files"));
        is_in(&["data/sample", "data/secret"]) && (is_input(path) || is_given || holds_input())
            || is_in(&["include"]) && !is_copy(path)
            || is_in(&["graders", "output_validator", "output_validators"]) && !files::is_prose(path) && is_alone()
    };
    let refuse = |path: &PathBuf| Err(Error::in_file(shown(path), format!("{RULE}; rename it, or remove it")));
    ignored.iter().find(is_lost).map_or(Ok(()), refuse)
}

/// Like `main copy.c` beside `main.c`.
fn is_copy(path: &Path) -> bool {
    let stem = |path: &Path| name_of(&path.with_extension(""));
    let is_original = |other: &PathBuf| other.extension() == path.extension() && stem(path).starts_with(&stem(other));
    path.parent().is_some_and(|folder| entries(folder).is_ok_and(|all| all.iter().any(is_original)))
}

pub fn warning(ignored: &BTreeSet<PathBuf>) -> Option<String> {
    const MAX_LISTED: usize = 5;
    let mut listed: Vec<_> = ignored.iter().take(MAX_LISTED).map(|path| shown(path).display().to_string()).collect();
    if ignored.len() > MAX_LISTED {
        listed.push(format!("and {} more", ignored.len() - MAX_LISTED));
    }
    (!listed.is_empty()).then(|| format!("ignored: {}; {RULE}. Rename what should count", listed.join(", ")))
}
