//! Files that hold or list several problems.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::key_table::Table;
use super::{contents, fps, lemon};
use crate::base::files;
use crate::model::Result;

pub const CMS_CONTEST: &str = "contest.yaml";

/// One of several problems.
#[derive(Clone)]
pub struct Member {
    /// Within what holds it. Empty if it goes by the name of that.
    pub name: String,
    pub path: PathBuf,
}

/// A file that describes several problems, as far as it is read to list them.
pub enum ProblemSet {
    Fps(fps::Items),
    Lemon(lemon::Contest),
}

/// Each is read once.
#[derive(Default)]
pub struct ProblemSets(Mutex<BTreeMap<PathBuf, Result<Arc<ProblemSet>>>>);

impl ProblemSets {
    pub fn read(&self, file: &Path) -> Result<Arc<ProblemSet>> {
        let read = || match lemon::is_contest(file) {
            true => lemon::Contest::read(file).map(ProblemSet::Lemon),
            false => fps::Items::read(file).map(ProblemSet::Fps),
        };
        self.0.lock().entry(file.to_owned()).or_insert_with(|| read().map(Arc::new)).clone()
    }
}

impl ProblemSet {
    /// The last parts of its problems' paths.
    pub fn names(&self) -> Vec<String> {
        match self {
            Self::Fps(items) => (1..=items.count()).map(|number| number.to_string()).collect(),
            Self::Lemon(contest) => contest.names(),
        }
    }
}

/// Whether this file holds or lists problems.
pub fn is_set(file: &Path) -> bool {
    fps::is_fps(file) || is_contest_file(file)
}

pub fn is_contest_file(file: &Path) -> bool {
    lemon::is_contest(file) || (file.ends_with(CMS_CONTEST) && contents::has_key(file, "tasks|problemi", ""))
}

/// The folders that a CMS contest lists.
pub fn cms_tasks(file: &Path) -> Result<Vec<Member>> {
    let mut table = Table::read(file, &BTreeMap::new())?;
    let key = table.spelling(["tasks", "problemi"]);
    let names = table.words(key)?.unwrap_or_default();
    if names.is_empty() || !names.iter().all(|name| files::is_inside(name.as_ref())) {
        return Err(table.fault(key, "must list the folders of the tasks, which lie beside this file"));
    }
    Ok(names.into_iter().map(|name| Member { path: file.with_file_name(&name), name }).collect())
}
