//! What a problem's author checks it with. None of it bears on a submission's verdict.

use std::time::Duration;

use serde::Serialize;

use super::generation::Generation;
use super::solution::Solution;
use super::source::Source;
use crate::model::Pattern;

#[derive(Debug, Clone, Default)]
pub struct Authoring {
    pub reference: Option<Source>,
    pub generator: Option<Source>,
    pub generation: Generation,
    pub validators: Vec<Validator>,
    pub solutions: Vec<Solution>,
    pub timing: Timing,
    /// For `judge verify` to show: what it cannot check.
    pub unchecked: Vec<String>,
    /// Errors that concern only `judge verify`.
    pub faults: Vec<String>,
}

/// How the time limit relates to the times of the solutions.
#[derive(Debug, Clone, Copy, Serialize)]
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

#[derive(Debug, Clone)]
pub struct Validator {
    pub source: Source,
    /// Overrides the guess.
    pub language: Option<String>,
    /// The exit codes that mean a legal input.
    pub accepts: &'static [i32],
    /// The cases that it checks, if not all.
    pub only: Option<Vec<Pattern>>,
    /// The groups that it is told of, each with its cases.
    pub groups: Vec<(String, Vec<Pattern>)>,
}

impl Validator {
    pub fn new(source: Source, language: Option<String>, accepts: &'static [i32]) -> Self {
        Self { source, language, accepts, only: None, groups: Vec::new() }
    }

    pub fn native(source: Source) -> Self {
        Self::new(source, None, &[0, 42])
    }

    /// What tells it the group of the case with this name, or `None` if it does not check that case.
    pub fn group_arguments(&self, case: &str) -> Option<Vec<String>> {
        let fits = |patterns: &[Pattern]| patterns.iter().any(|pattern| pattern.matches(case));
        let group = self.groups.iter().find(|(_, patterns)| fits(patterns));
        self.only.as_deref().is_none_or(fits).then(|| group.map(|(name, _)| group_flag(name)).unwrap_or_default())
    }
}

/// As testlib reads it.
pub fn group_flag(name: &str) -> Vec<String> {
    vec!["--group".into(), name.into()]
}
