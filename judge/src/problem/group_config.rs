//! The keys of a `[groups.NAME]` table.

use serde::Deserialize;

use super::source::Source;
use crate::model::Pattern;

/// A subtask: some cases that are scored together.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct GroupConfig {
    /// Its cases. By default, those in the folder that has the group's name.
    pub cases: Option<Vec<Pattern>>,
    /// What the group is worth. By default, what `[points]` gives its cases.
    pub points: Option<f64>,
    pub scoring: GroupScoring,
    /// Groups that must be passed in full, or this one is not run and scores nothing.
    pub requires: Vec<String>,
    /// Checks its inputs, besides the problem's own validator.
    pub validator: Option<Source>,
}

impl GroupConfig {
    pub fn patterns(&self, name: &str) -> Vec<Pattern> {
        self.cases.clone().unwrap_or_else(|| vec![Pattern::plain(name)])
    }
}

/// How a group's score follows from its cases.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "kebab-case")]
pub enum GroupScoring {
    /// Full points if every case passes, and otherwise none.
    #[default]
    #[serde(alias = "all")]
    AllOrNothing,
    /// Each case earns its share.
    Sum,
    /// The group earns the fraction that its worst case does.
    Min,
}
