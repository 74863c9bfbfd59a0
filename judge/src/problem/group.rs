//! Groups of cases, and the rules by which their verdicts and scores add up.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::source::Source;

/// How cases add up to a score.
#[derive(Debug, Clone, Default)]
pub struct Scoring {
    /// The tree of groups, root first.
    pub groups: Vec<Group>,
    /// The groups and points were configured, rather than being equal shares.
    pub is_scored: bool,
    pub is_lower_better: bool,
}

/// A node of the tree whose leaves are the cases. The root has index 0, and a parent comes before
/// its children. A group's members are taken in the order of their first cases.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Group {
    pub name: String,
    pub parent: Option<usize>,
    /// Without one, the most is what the members would give if every case were accepted.
    pub max_score: Option<f64>,
    /// The scores that the author says it can have, for `judge verify` to check.
    pub range: Option<RangeInclusive<f64>>,
    pub aggregate: Aggregate,
    pub verdict: VerdictRule,
    /// One accepted member makes the group accepted.
    pub accept_if_any: bool,
    /// A program, with its arguments, that gives the verdict and the score instead.
    #[serde(skip)]
    pub grader: Option<(Source, Vec<String>)>,
    /// The members after the first that fails are not run.
    pub stop_at_failure: bool,
    /// The members after the first that earns this much count as not run.
    pub stop_at_score: Option<f64>,
    /// The scores of its own cases are rounded to so many decimal places.
    pub decimals: Option<u8>,
    /// Groups that must be accepted, or this one is not run. They form no cycle.
    pub requires: Vec<usize>,
    /// It counts for neither the verdict nor the score of its parent.
    pub is_ignored: bool,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub enum Aggregate {
    #[default]
    Sum,
    Average,
    Min,
    Max,
    /// `max_score` if every member is accepted with full marks, and otherwise nothing.
    AllOrNothing,
    /// `max_score` times the least fraction that a member earned.
    LeastFraction,
    /// `max_score` less what the members lost, down to the start of `range`.
    Deduct,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub enum VerdictRule {
    #[default]
    FirstError,
    /// The first of RE, MLE, TLE, OLE, WA and PE that any member has.
    WorstError,
    AlwaysAccept,
}

impl Group {
    /// Whether a member that fails is sure to make the group fail.
    pub fn is_strict(&self) -> bool {
        self.verdict != VerdictRule::AlwaysAccept
            && !self.accept_if_any
            && self.grader.is_none()
            && self.stop_at_score.is_none()
    }
}
