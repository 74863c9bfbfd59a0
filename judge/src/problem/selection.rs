//! The cases that `--case` asks for.

use super::case::Case;
use super::definition::Problem;
use crate::model::{Error, Pattern, Result};

/// Each pattern, and whether it is some case's exact name. Such a one means that case alone, even
/// if it could be read as a glob or a folder.
pub struct Selection<'a>(Vec<(&'a Pattern, bool)>);

impl<'a> Selection<'a> {
    /// With no patterns, every case is wanted.
    pub fn new(patterns: &'a [Pattern], problems: &[Problem]) -> Result<Self> {
        let cases = || problems.iter().flat_map(|problem| &problem.cases);
        let names = || cases().map(|case| case.name.as_str());
        if let Some(unused) = patterns.iter().find(|pattern| !names().any(|name| pattern.matches(name))) {
            let examples = Case::example_names(cases());
            return Err(Error::Input(format!("no case matches `{unused}`; their names are like: {examples}")));
        }
        Ok(Self(patterns.iter().map(|pattern| (pattern, names().any(|name| pattern.is_exactly(name)))).collect()))
    }

    pub fn wants(&self, case: &Case) -> bool {
        let matches = |&(pattern, is_exact): &(&Pattern, bool)| {
            if is_exact { pattern.is_exactly(&case.name) } else { pattern.matches(&case.name) }
        };
        self.0.is_empty() || self.0.iter().any(matches)
    }
}
