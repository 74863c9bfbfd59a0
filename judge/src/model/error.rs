//! Failures that are not verdicts, sorted by who has to act on them.

use std::fmt::Display;
use std::path::Path;

/// A value, or a failure that is no verdict.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A failure that is no verdict. Its variant says who has to act.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// Wrong usage, configuration or test data.
    #[error("{0}")]
    Input(String),
    /// The judge, a checker or a toolchain failed.
    #[error("{0}")]
    Judge(String),
    /// The machine failed, in a way that may be over a moment later.
    #[error("{0}")]
    Temporary(String),
    /// The work was cancelled.
    #[error("interrupted")]
    Interrupted,
}

impl Error {
    /// A fault in the user's file at `path`.
    pub fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::Input(format!("{}: {cause}", path.display()))
    }
}

/// Turns a library's error into ours, saying what was being done.
pub trait Context<T> {
    /// Blames the user's file at `path`.
    fn in_file(self, path: &Path) -> Result<T>;
    /// Blames the judge or its machine; `action` completes "cannot ...".
    fn cannot(self, action: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn in_file(self, path: &Path) -> Result<T> {
        self.map_err(|cause| Error::in_file(path, cause))
    }

    fn cannot(self, action: impl Display) -> Result<T> {
        self.map_err(|cause| Error::Judge(format!("cannot {action}: {cause}")))
    }
}
