//! How a problem's cases are made, whatever format says so.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::source::Source;
use crate::model::text::counted;

pub const MAX_CASES: usize = 10_000;

#[derive(Debug, Clone, Default)]
pub struct Generation {
    pub cases: Vec<CaseRecipe>,
    /// Further files, such as a group's settings, with their contents.
    pub files: Vec<(PathBuf, String)>,
    /// Present if the cases are never committed, so that any command writes them. It holds the SHA-256 that files
    /// should have, by their names.
    pub checksums: Option<BTreeMap<String, String>>,
}

#[derive(Debug, Clone)]
pub struct CaseRecipe {
    pub name: String,
    pub input_path: PathBuf,
    pub answer_path: PathBuf,
    pub input: Content,
    /// Without it, the reference solver gives the answer.
    pub answer: Option<Content>,
    /// For every validator, until the case exists and has its own.
    pub validator_arguments: Vec<String>,
}

#[derive(Debug, Clone)]
pub enum Content {
    Printed { generator: Source, language: Option<String>, arguments: Vec<String> },
    Text(String),
    File(PathBuf),
}

impl CaseRecipe {
    /// `X.in` and `X.ans`, below `folder`.
    pub fn new(folder: &Path, name: String, input: Content) -> Self {
        let [input_path, answer_path] = ["in", "ans"].map(|ending| folder.join(format!("{name}.{ending}")));
        Self { name, input_path, answer_path, input, answer: None, validator_arguments: Vec::new() }
    }
}

impl Generation {
    /// What to say if some of its cases have not been written.
    pub fn missing(&self, problem: &str) -> Option<String> {
        let count = self.cases.iter().filter(|case| !case.input_path.exists()).count();
        (count > 0).then(|| format!("{problem} lacks {} of its recipe; run `judge generate`", counted(count, "case")))
    }
}
