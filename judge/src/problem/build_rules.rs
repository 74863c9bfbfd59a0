//! What a problem adds to the programs that are built for it, and which submissions it refuses.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::restrictions::Restrictions;
use super::source::Source;
use super::submission_rules::SubmissionRules;
use crate::base::files;
use crate::model::Result;

#[derive(Debug, Clone, Default)]
pub struct BuildRules {
    /// What `[submission]` says.
    pub declared: SubmissionRules,
    /// Files that are built with a submission, and lie in its working folder.
    pub includes: Vec<Include>,
    pub driver: DriverRule,
    /// Students are not given the code that is built with their own: it lies in no working folder, and there is no kit.
    pub has_secret_grader: bool,
    /// By the ids of the languages.
    pub surroundings: BTreeMap<String, Surroundings>,
    /// What a driver calls the submission. Without it, `driver` says when it is renamed `solution`.
    pub module_name: Option<String>,
    /// For submissions, by the id of their language.
    pub additions: BTreeMap<String, Additions>,
    /// Files that checkers, validators and generators can include, import or read, such as `testlib.h`.
    pub resources: Vec<PathBuf>,
    /// Folders of shared code, from which any program gets what it includes or imports.
    pub libraries: Vec<PathBuf>,
    /// The problem's own programs also get what they name among the files around them.
    pub takes_neighbours: bool,
    /// Headers that the problem's format would write before building, with their contents.
    pub generated_headers: BTreeMap<PathBuf, String>,
    /// Text to replace in the problem's own programs, like `{{max_n}}`, with its replacement.
    pub constants: BTreeMap<String, String>,
    pub restrictions: Restrictions,
    /// Replaces the built-in C++ standard, like 23.
    pub cpp_standard: Option<u8>,
    /// What is said of single programs of the problem, by their paths.
    pub programs: BTreeMap<PathBuf, ProgramRules>,
    /// Files and folders of the problem that are part of no program.
    pub ignored: BTreeSet<PathBuf>,
}

/// Code that is put before and after a submission, in the same file. Kits store it as it is.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Surroundings {
    pub before: String,
    pub after: String,
}

impl Surroundings {
    pub fn around(&self, code: &[u8]) -> Vec<u8> {
        let parts = [self.before.as_bytes(), code, self.after.as_bytes()];
        Vec::from_iter(parts.into_iter().filter(|part| !part.is_empty())).join(&b'\n')
    }
}

/// How a submission is fitted to a driver: an included file that starts the program and calls the submission.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum DriverRule {
    /// A one-file submission that has the driver's name is renamed `solution`.
    #[default]
    Native,
    /// The driver replaces a submitted file of its name.
    Icpc,
    /// As native, but a driver may be called `grader`, and a Python submission is always renamed.
    Polygon,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ProgramRules {
    /// Overrides the problem's.
    pub cpp_standard: Option<u8>,
    /// Further sources.
    pub compiled_with: Vec<PathBuf>,
    pub additions: Additions,
}

/// What a problem's format adds to a program, so that it is built and run as on that judge.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Additions {
    /// They follow the compile command.
    pub flags: Vec<String>,
    /// Further sources and headers, by their names.
    pub texts: BTreeMap<PathBuf, String>,
    /// Environment variables.
    pub variables: BTreeMap<String, String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct Include<P = PathBuf> {
    /// The ids of the languages that it is for. If empty, it is for all.
    pub languages: Vec<String>,
    /// A file, or a folder whose contents are included.
    pub path: P,
}

impl<P> Include<P> {
    /// Those of `all` that go with a submission in the language with this id. Those for every language come first,
    /// so that the language's own replace them.
    pub fn paths_for<'a>(all: &'a [Self], language: Option<&str>) -> impl Iterator<Item = &'a P> {
        let for_all = all.iter().filter(|include| include.languages.is_empty());
        let own = all.iter().filter(move |include| include.languages.iter().any(|id| Some(id.as_str()) == language));
        for_all.chain(own).map(|include| &include.path)
    }
}

/// So that `#include "testlib.h"` finds the file that it would outside the sandbox.
pub fn headers_beside(sources: &[Option<Source>]) -> Result<Vec<PathBuf>> {
    let mut headers = Vec::new();
    for source in sources.iter().flatten() {
        if let Source::Path(path) = source {
            headers.extend(files::entries(path.parent().unwrap_or(path))?);
        }
    }
    headers.retain(|path| files::is_header(path));
    Ok(headers)
}
