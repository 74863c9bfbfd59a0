//! Reads a project's configuration and its problems. Whatever the format, the result is a [`Problem`].

pub mod archive;
mod case;
mod config;
mod discover;
pub mod files;
mod group;
mod icpc;
mod language_config;
mod layouts;
pub mod matching;
mod native;
mod native_scoring;
mod package;
mod polygon;
mod project;
mod restrictions;
mod selection;
mod solution;
mod source;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use case::{Case, CaseOptions, ScoreFile};
pub use config::{Config, Overrides, Setup};
pub use group::{Aggregate, Group, VerdictRule};
pub use language_config::LanguageConfig;
pub use layouts::answer_path_beside;
pub use package::{Opener, TempFolder};
pub use project::Project;
pub use restrictions::Restrictions;
pub use selection::Selection;
pub use solution::{Promise, Scope, Solution};
pub use source::Source;

use crate::model::{CompareMode, Error, Limits, Protocol, Result};

/// All that is needed to judge a submission.
#[derive(Debug, Clone, Default)]
pub struct Problem {
    pub name: String,
    /// What to give `-p` to open this problem again.
    pub address: String,
    pub folder: PathBuf,
    pub origin: Origin,
    pub limits: Limits,
    pub timing: Timing,
    pub restrictions: Restrictions,
    pub compare: CompareMode,
    /// Inputs reach the program byte for byte.
    pub raw: bool,
    /// A program that prints too much runs on, so one that prints for ever gets TLE rather than OLE.
    pub time_outranks_output: bool,
    /// The file that the submission reads instead of standard input.
    pub input_file: Option<String>,
    /// The file that the submission writes instead of standard output.
    pub output_file: Option<String>,
    pub cases: Vec<Case>,
    /// The tree of groups, root first.
    pub groups: Vec<Group>,
    /// The groups and points were configured, rather than being equal shares.
    pub is_scored: bool,
    /// Judges the output instead of the compare mode. After an interactor, it judges what that wrote.
    pub checker: Option<Checker>,
    pub interactor: Option<Checker>,
    /// The most runs of one case that a checker may ask for, if the problem is multi-pass.
    pub passes: Option<u32>,
    /// Files that are built with a submission, and lie in its working folder.
    pub includes: Vec<Include>,
    /// Files that are built with checkers, validators and generators, such as `testlib.h`.
    pub resources: Vec<PathBuf>,
    /// Text to replace in the problem's own programs, like `{{max_n}}`, with its replacement.
    pub constants: BTreeMap<String, String>,
    pub reference: Option<Source>,
    pub generator: Option<Source>,
    pub validators: Vec<Validator>,
    pub solutions: Vec<Solution>,
    pub setup: Setup,
    /// Symbolic links among the data, whose targets must stay secret too.
    pub links: Vec<PathBuf>,
    /// For every command to show.
    pub warnings: Vec<String>,
    /// For `judge verify` to show: what it cannot check.
    pub unchecked: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Native,
    /// The folder of a package written for another judge.
    Package,
    /// A temporary copy of a zipped package.
    Archive,
}

/// How the time limit relates to the times of the solutions.
#[derive(Debug, Clone, Copy)]
pub struct Timing {
    /// The limit should be this many times the slowest accepted run.
    pub headroom: f64,
    /// A solution that is too slow should take this many times the limit.
    pub margin: f64,
    /// If set, no limit is given: it is the least multiple of this step that leaves the headroom.
    pub inferred_in_steps_of: Option<Duration>,
}

impl Default for Timing {
    fn default() -> Self {
        Self { headroom: 2.0, margin: 1.5, inferred_in_steps_of: None }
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

#[derive(Debug, Clone)]
pub struct Validator {
    pub source: Source,
    /// Overrides the guess.
    pub language: Option<String>,
    /// The exit codes that mean a legal input.
    pub accepts: &'static [i32],
}

impl Validator {
    fn native(source: Source) -> Self {
        Self { source, language: None, accepts: &[0, 42] }
    }
}

#[derive(Debug, Clone)]
pub struct Include {
    /// The ids of the languages that it is for. If empty, it is for those that have none of their own.
    pub languages: Vec<String>,
    /// A file, or a folder whose contents are included.
    pub path: PathBuf,
}

impl Problem {
    /// Puts all cases in one group, in which they share 100 points equally.
    fn share_points_equally(&mut self) {
        let points = 100.0 / self.cases.len().max(1) as f64;
        self.cases.iter_mut().for_each(|case| (case.group, case.points, case.consolation) = (0, points, 0.0));
        self.groups = vec![Group::default()];
        self.is_scored = false;
    }

    /// Fails if a wanted case lacks its answer, which would otherwise pass anything or nothing.
    pub fn require_answers(&self, is_wanted: impl Fn(&Case) -> bool) -> Result<()> {
        let mut missing =
            self.cases.iter().filter(|case| !case.has_answer && self.interactor.is_none() && is_wanted(case));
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

    /// Replaces the generator and the validators by those that are given.
    pub fn use_tools(&mut self, generator: Option<Source>, validator: Option<Source>) -> Result<()> {
        let given = [generator, validator];
        self.resources.extend(native::headers_beside(&given)?);
        let [generator, validator] = given;
        self.generator = generator.or(self.generator.take());
        if let Some(source) = validator {
            self.validators = vec![Validator::native(source)];
            self.cases
                .iter_mut()
                .for_each(|case| std::sync::Arc::make_mut(&mut case.options).validator_arguments.clear());
        }
        Ok(())
    }

    pub fn no_reference(&self) -> Error {
        Error::Input(format!(
            "problem {} has no reference solver; set [reference] in judge.toml, or put a solution in its \
             solutions/accepted/ folder. To judge a program of your own, name it: judge run FILE",
            self.name
        ))
    }

    pub fn is_package(&self) -> bool {
        self.origin != Origin::Native
    }

    /// Whether `case` lies in a group that does not count.
    pub fn is_ignored(&self, case: &Case) -> bool {
        self.groups_of(case).any(|group| self.groups[group].is_ignored)
    }

    /// The index of a case's group, then of each group above it.
    pub fn groups_of(&self, case: &Case) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(case.group), |&group| self.groups[group].parent)
    }

    /// The files and folders that go with a submission in the language with this id.
    pub fn includes_for(&self, language: Option<&str>) -> impl Iterator<Item = &Path> {
        let is_own = move |include: &Include| include.languages.iter().any(|id| Some(id.as_str()) == language);
        let has_own = self.includes.iter().any(is_own);
        let chosen = self
            .includes
            .iter()
            .filter(move |include| if has_own { is_own(include) } else { include.languages.is_empty() });
        chosen.map(|include| include.path.as_path())
    }

    /// How outputs are judged, in a word or two.
    pub fn way_of_checking(&self) -> String {
        match (&self.interactor, &self.checker) {
            (Some(interactor), _) => format!("{} interactor", interactor.protocol),
            (None, Some(checker)) => format!("{} checker", checker.protocol),
            (None, None) => {
                self.cases.first().and_then(|case| case.options.compare).unwrap_or(self.compare).to_string()
            }
        }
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
