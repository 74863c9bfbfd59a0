//! A request to build something.

use std::path::Path;

use crate::problem::{Problem, Source};
use crate::submission::Choice;

#[derive(Debug, Clone, Copy)]
pub struct BuildSpec<'a> {
    pub source: &'a Source,
    pub problem: &'a Problem,
    /// Overrides the guess.
    pub language: Option<&'a str>,
    /// The file to start from, within a folder.
    pub entry: Option<&'a Path>,
    /// Present if `source` holds files that have been selected already.
    pub choice: Option<&'a Choice>,
    pub role: Role,
    pub part: Part,
}

impl<'a> BuildSpec<'a> {
    pub fn of_tool(source: &'a Source, language: Option<&'a str>, problem: &'a Problem) -> Self {
        Self { language, ..Self::of_role(Role::Tool, source, problem) }
    }

    /// Its language and the file to start from are guessed.
    pub fn of_role(role: Role, source: &'a Source, problem: &'a Problem) -> Self {
        Self { source, problem, language: None, entry: None, choice: None, role, part: Part::Program }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Role {
    /// A stranger's program.
    Submission,
    /// The same, but by the problem's author, so symbolic links in its folder are followed.
    Solution,
    /// What is taken to be right. It is built as a solution is, but free of the problem's restrictions.
    Reference,
    /// A checker, interactor, validator, generator or grader.
    Tool,
}

/// One submission may be built in several ways.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    /// To be run by itself.
    Program,
    /// With the problem's suite of tests.
    Suite,
    /// With only those files of the suite that no hidden test is in.
    PublicTests,
    /// With the same files, to load its own modules and run no test.
    OwnModules,
    /// With tests that it has to fail.
    AlteredTests,
}
