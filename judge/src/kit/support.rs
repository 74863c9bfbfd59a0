//! Copies the files that public cases need besides their inputs and answers. They keep their places to each other.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::private_files::PrivateFiles;
use crate::base::files::{self, shown};
use crate::bundle::Bundle;
use crate::model::text::counted;
use crate::model::{Error, Result};
use crate::sandbox::Data;

const FOLDER: &str = "support";

pub struct Support<'a> {
    /// It holds all that may be copied.
    top: PathBuf,
    problem_folder: &'a Path,
    private: &'a PrivateFiles,
    copied: BTreeSet<PathBuf>,
}

impl<'a> Support<'a> {
    /// `paths` are all that will be asked for.
    pub fn new(problem_folder: &'a Path, paths: &[PathBuf], private: &'a PrivateFiles) -> Self {
        let (own, paths) = (plain(problem_folder), paths.iter().map(|path| plain(path)).collect::<Vec<_>>());
        let top = own.ancestors().find(|top| paths.iter().all(|path| path.starts_with(top))).unwrap_or(&own).to_owned();
        Self { top, problem_folder, private, copied: BTreeSet::new() }
    }

    /// Where `path` is in the problem's part of the kit.
    pub fn place_of(&self, path: &Path) -> PathBuf {
        let path = plain(path);
        Path::new(FOLDER).join(path.strip_prefix(&self.top).unwrap_or(&path)).components().collect()
    }

    /// Copies a file, or what is not private in a folder, and returns its place.
    pub fn copy(&mut self, bundle: &mut Bundle, path: &Path) -> Result<PathBuf> {
        let (place, is_new) = (self.place_of(path), self.copied.insert(plain(path)));
        let refuse = |cause: &str| Err(Error::in_file(shown(path), format!("the public cases need this, but {cause}")));
        if !is_new {
            return Ok(place);
        } else if self.private.is_program(path) {
            return refuse("it is a solution, a generator or a validator; move what they need to a file of its own");
        } else if plain(self.problem_folder).starts_with(plain(path)) {
            return refuse("the whole problem lies in it; name a folder that holds only what students may see");
        }
        if !path.is_dir() {
            return bundle.copy(path, &place.display().to_string()).map(|()| place);
        }
        let (mut left_out, mut is_empty) = (Vec::new(), true);
        for entry in files::walk(path, true, |_| true) {
            let entry = entry?;
            if entry.file_type().is_file() && self.private.is_private_in(path, entry.path()) {
                left_out.push(entry.into_path());
            } else if entry.file_type().is_file() {
                bundle.add(place.join(entry.relative_path()).display().to_string(), Data::file(entry.path()));
                is_empty = false;
            }
        }
        if is_empty {
            bundle.add_text(&format!("{}/.keep", place.display()), String::new());
        }
        bundle.warnings.extend(left_out.iter().min().map(|first| {
            let (count, first) = (counted(left_out.len(), "private file"), shown(first).display());
            format!("left out {count} like {first}, so a program that reads one gets another verdict in the kit")
        }));
        Ok(place)
    }
}

fn plain(path: &Path) -> PathBuf {
    files::without_dots(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}
