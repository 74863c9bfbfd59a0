//! How a submission is run on each case, and how its output is checked.

use serde::Serialize;

use super::source::Source;
use crate::model::{CompareMode, Prompts, Protocol};

#[derive(Debug, Clone, Default, Serialize)]
pub struct RunRules {
    /// Inputs reach the program byte for byte.
    pub raw: bool,
    /// A program that prints too much runs on, so one that prints for ever gets TLE rather than OLE.
    pub time_outranks_output: bool,
    /// The file that the submission reads instead of standard input.
    pub input_file: Option<String>,
    /// The file that the submission writes instead of standard output.
    pub output_file: Option<String>,
    /// The working folder can be read, but not changed.
    pub is_folder_read_only: bool,
    /// Standard error is part of the output, as on a terminal.
    pub merges_stderr: bool,
    /// Shell code that is run before each case's own line.
    pub shell_prelude: String,
    /// In inputs and answers, any CR ends a line, and the last line is given an end.
    pub ends_every_line: bool,
    /// Those lines also lose the spaces at their ends.
    pub trims_lines: bool,
    /// A secret line that the grader prints first, so that a submission cannot print a result in its place.
    pub token: Option<String>,
    /// The two files are only other names for the standard streams, so the submission may use either.
    pub keeps_streams: bool,
}

#[derive(Debug, Clone, Default)]
pub struct CheckRules {
    pub compare: CompareMode,
    pub ignore_case: bool,
    pub prompts: Prompts,
    /// Judges the output instead of the compare mode. After an interactor, it judges what that wrote.
    pub checker: Option<Checker>,
    pub interactor: Option<Checker>,
    /// The most runs of one case that a checker may ask for, if the problem is multi-pass.
    pub passes: Option<u32>,
}

impl CheckRules {
    /// Whether a case is one run with one output, as opposed to a conversation or several passes.
    pub fn has_one_output(&self) -> bool {
        self.interactor.is_none() && self.passes.is_none()
    }
}

/// A checker or an interactor.
#[derive(Debug, Clone)]
pub struct Checker {
    pub source: Source,
    /// Overrides the guess.
    pub language: Option<String>,
    pub protocol: Protocol,
}
