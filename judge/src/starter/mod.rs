//! The small working project that `judge init` makes.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::model::{Context, Error, Result};

macro_rules! files {
    ($($name:literal),+ $(,)?) => { &[$(($name, include_str!(concat!("files/", $name)))),+] };
}

pub const WRONG_SOLUTION: &str = "cases/best-run/solutions/wrong_answer/allows_empty_run.py";

const FILES: &[(&str, &str)] = files![
    "judge.toml",
    "cases/best-run/problem.toml",
    "cases/best-run/statement.md",
    "cases/best-run/generate.py",
    "cases/best-run/validate.py",
    "cases/best-run/sample/1.in",
    "cases/best-run/sample/1.ans",
    "cases/best-run/secret/all-negative.in",
    "cases/best-run/secret/all-negative.ans",
    "cases/best-run/secret/whole-list.in",
    "cases/best-run/secret/whole-list.ans",
    "cases/best-run/solutions/accepted/running_sum.py",
    "cases/best-run/solutions/wrong_answer/allows_empty_run.py",
];

/// Writes every file or none, and returns their paths.
pub fn create(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths: Vec<_> = FILES.iter().map(|(name, _)| folder.join(name)).collect();
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(Error::in_file(
            taken,
            "already exists, so nothing was written; name a new folder: judge init FOLDER",
        ));
    }
    let mut made = Vec::new();
    for (path, (_, text)) in paths.iter().zip(FILES) {
        let file = fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| File::create_new(path));
        let written = file.inspect(|_| made.push(path)).and_then(|mut file| file.write_all(text.as_bytes()));
        if written.is_err() {
            made.iter().for_each(|path| _ = fs::remove_file(path));
        }
        written.map_err(|cause| format!("cannot be written ({cause}); name another folder")).in_file(path)?;
    }
    Ok(paths)
}
