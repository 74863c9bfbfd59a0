//! How results differ from those of an earlier run.

use serde::{Deserialize, Serialize};

use super::{Seconds, Verdict, is_default};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Comparison {
    /// Ordered by kind, then as the results are.
    pub changes: Vec<Change>,
    /// There was no baseline yet, and `--if-no-baseline pass` said that nothing is to count as a regression.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_first_run: bool,
}

impl Comparison {
    pub fn has_regression(&self) -> bool {
        self.changes.iter().any(|change| change.kind.is_regression())
    }

    /// In a few words.
    pub fn outcome(&self) -> &'static str {
        match (self.has_regression(), self.changes.is_empty()) {
            _ if self.is_first_run => "there is none yet",
            (true, _) => "regressed",
            (false, false) => "no regression",
            (false, true) => "no change",
        }
    }

    /// Each kind that occurs, with its changes.
    pub fn by_kind(&self) -> impl Iterator<Item = (ChangeKind, &[Change])> {
        self.changes.chunk_by(|a, b| a.kind == b.kind).map(|changes| (changes[0].kind, changes))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Change {
    pub kind: ChangeKind,
    pub submission: String,
    pub problem: String,
    /// Empty for a change in the whole judgement, such as one that no longer compiles, or its total time.
    pub case: String,
    pub before: Option<Snapshot>,
    pub after: Option<Snapshot>,
}

/// One side of a change.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Snapshot {
    pub verdict: Verdict,
    pub cpu_ms: f64,
    #[serde(default)]
    pub score: f64,
    #[serde(default)]
    pub max_score: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChangeKind {
    NewFailure,
    /// A worse score, with no new failure.
    LostPoints,
    /// A slowdown past `--max-slowdown`.
    TooSlow,
    Slowdown,
    Fix,
    NewCase,
    RemovedCase,
}

impl ChangeKind {
    pub fn is_regression(self) -> bool {
        matches!(self, Self::NewFailure | Self::LostPoints | Self::TooSlow)
    }

    pub fn is_about_score(self) -> bool {
        matches!(self, Self::NewFailure | Self::LostPoints | Self::Fix)
    }

    pub fn heading(self) -> &'static str {
        match self {
            Self::NewFailure => "New failures",
            Self::LostPoints => "Lost points",
            Self::TooSlow => "Slowdowns past the limit",
            Self::Slowdown => "Slowdowns",
            Self::Fix => "Fixes",
            Self::NewCase => "New cases",
            Self::RemovedCase => "Removed cases",
        }
    }
}

impl Change {
    /// Like `a.cpp on sum, secret/3`. It holds users' text.
    pub fn place(&self) -> String {
        let case = if self.case.is_empty() { String::new() } else { format!(", {}", self.case) };
        format!("{} on {}{case}", self.submission, self.problem)
    }

    /// Like `AC → WA`, `10/10 → 2.5/10 points` or `80 ms → 240 ms (3.0 times)`.
    pub fn summary(&self) -> String {
        match (self.kind, self.before, self.after) {
            (ChangeKind::TooSlow | ChangeKind::Slowdown, Some(before), Some(after)) => {
                let [was, is] = [before, after].map(|side| Seconds::from_millis(side.cpu_ms));
                let whole = if self.case.is_empty() { " in all" } else { "" };
                format!("{was} → {is}{whole} ({:.1} times)", after.cpu_ms / before.cpu_ms.max(0.001))
            }
            (kind, Some(before), Some(after))
                if kind == ChangeKind::LostPoints || (kind == ChangeKind::Fix && before.verdict == after.verdict) =>
            {
                format!("{}/{} → {}/{} points", before.score, before.max_score, after.score, after.max_score)
            }
            (_, Some(before), Some(after)) => format!("{} → {}", before.verdict, after.verdict),
            (_, Some(before), None) => format!("was {}", before.verdict),
            (_, None, after) => after.map(|after| after.verdict.to_string()).unwrap_or_default(),
        }
    }
}
