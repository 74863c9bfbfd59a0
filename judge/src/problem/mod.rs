//! Reads a project's configuration and its problems. Whatever the format, the result is a [`Problem`].

mod config;
mod discover;
pub mod files;
mod language_config;
pub mod matching;
mod native;
mod project;
mod source;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub use config::{Config, Overrides, Setup};
pub use language_config::LanguageConfig;
pub use project::Project;
pub use source::Source;

use crate::model::{CompareMode, Error, Limits, Result};

/// All that is needed to judge a submission.
#[derive(Debug, Clone, Default)]
pub struct Problem {
    pub name: String,
    /// What to give `-p` to open this problem again.
    pub address: String,
    pub folder: PathBuf,
    pub limits: Limits,
    pub compare: CompareMode,
    /// Inputs reach the program byte for byte.
    pub raw: bool,
    pub cases: Vec<Case>,
    pub reference: Option<Source>,
    pub generator: Option<Source>,
    pub validator: Option<Source>,
    pub setup: Setup,
    /// Symbolic links among the data, whose targets must stay secret too.
    pub links: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default)]
pub struct Case {
    pub name: String,
    pub input: PathBuf,
    /// Where the answer is, or where it belongs if there is none.
    pub answer: PathBuf,
    pub has_answer: bool,
    pub hidden: bool,
}

impl Problem {
    /// Fails if a case lacks its answer, which would otherwise pass anything or nothing.
    pub fn require_answers(&self) -> Result<()> {
        let mut missing = self.cases.iter().filter(|case| !case.has_answer);
        let Some(first) = missing.next() else { return Ok(()) };
        let others = match missing.count() {
            0 => String::new(),
            count => format!(" (nor do {count} more)"),
        };
        let answer = files::shown(&first.answer).display();
        Err(Error::in_file(
            files::shown(&first.input),
            format!("this input has no answer file{others}; add {answer}, or run `judge verify --update-answers`"),
        ))
    }

    pub fn require_reference(&self) -> Result<&Source> {
        self.reference.as_ref().ok_or_else(|| {
            Error::Input(format!(
                "problem {} has no reference solver; name a submission, set [reference] in judge.toml, or put a \
                 solution in its solutions/accepted/ folder",
                self.name
            ))
        })
    }

    /// The folders and files that no program may read.
    pub fn secret_paths(&self) -> BTreeSet<&Path> {
        let folders = self.cases.iter().flat_map(|case| [case.input.parent(), case.answer.parent()]).flatten();
        folders.chain([self.folder.as_path()]).chain(self.links.iter().map(PathBuf::as_path)).collect()
    }

    pub fn is_case_file(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let all = self.cases.iter().flat_map(|case| [&case.input, &case.answer]);
        let mut candidates = all.filter(|file| file.file_name() == real.file_name()).chain(&self.links);
        candidates.any(|file| file.canonicalize().is_ok_and(|file| file == real))
    }
}
