//! What an importer is given besides the problem's path.

use super::scratch::Scratch;
use crate::config::{ProblemSettings, ProjectConfig};

#[derive(Clone, Copy)]
pub struct OpenRequest<'a> {
    pub project: &'a ProjectConfig,
    /// The problem's whole name, if it has several parts, like `week1/sum`.
    pub nested_name: Option<&'a str>,
    /// The problem is opened to write its cases, so those may be absent.
    pub is_generating: bool,
    pub scratch: &'a Scratch,
}

impl OpenRequest<'_> {
    /// What `judge.toml` sets for every problem.
    pub fn settings(&self) -> &ProblemSettings {
        &self.project.settings
    }
}
