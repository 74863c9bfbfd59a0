//! What is to be compared.

use std::io::Read;

use bstr::ByteSlice;

use crate::base::files;
use crate::language::notebook;
use crate::model::{ByteSize, Failure, Finding, Judgement, Verdict};

/// Larger files are generated or are data.
pub const MAX_FILE: ByteSize = ByteSize::kib(512);

#[derive(Default)]
pub struct Input {
    pub authors: Vec<Author>,
    pub works: Vec<Work>,
    /// Each with its problem. One whose problem is empty is for all.
    pub starter: Vec<(String, SourceFile)>,
    /// What was left out in reading.
    pub findings: Vec<Finding>,
}

#[derive(Default)]
pub struct Author {
    pub id: String,
    /// Empty if it is not known.
    pub name: String,
    /// Of an earlier class. Two of those are no pair.
    pub is_earlier: bool,
}

impl Author {
    pub fn label(&self) -> String {
        if self.name.is_empty() || self.name == self.id {
            self.id.clone()
        } else {
            format!("{} ({})", self.name, self.id)
        }
    }
}

/// What one author handed in for one problem.
#[derive(Default)]
pub struct Work {
    /// An index.
    pub author: usize,
    /// Empty if there is none.
    pub problem: String,
    pub files: Vec<SourceFile>,
    pub wrong_outputs: Vec<WrongOutput>,
}

pub struct SourceFile {
    pub name: String,
    /// Its lines end in `\n`, and it has no BOM. Of a file that is too large, it is just enough to show that.
    pub text: Vec<u8>,
}

impl SourceFile {
    pub fn new(name: String, bytes: &[u8]) -> Self {
        let mut listing = notebook::is_notebook(name.as_ref()).then(|| bytes.to_vec());
        listing.iter_mut().for_each(|content| notebook::make_listing(name.as_ref(), content));
        let bytes = listing.as_deref().unwrap_or(bytes);
        let mut text = Vec::with_capacity(bytes.len().min(MAX_FILE.0 as usize));
        // Reading from memory cannot fail, and what cannot be decoded is replaced.
        _ = files::decoded(bytes).take(MAX_FILE.0 + 1).read_to_end(&mut text);
        if text.len() as u64 <= MAX_FILE.0 && text.contains(&b'\r') {
            text = text.replace("\r\n", "\n").replace("\r", "\n");
        }
        Self { name, text }
    }
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WrongOutput {
    pub case: String,
    /// It says where the output first goes wrong, and what stands there.
    pub message: String,
}

/// Only those that show what was printed: any two programs can crash, or print nothing.
pub fn wrong_outputs(judgement: &Judgement) -> Vec<WrongOutput> {
    let wrong = judgement.cases.iter().filter(|case| {
        case.verdict == Verdict::WrongAnswer && matches!(case.failure.as_deref(), Some(Failure::WrongLine { .. }))
    });
    wrong.map(|case| WrongOutput { case: case.name.clone(), message: case.message.clone() }).collect()
}
