//! The excerpts that show why a case failed.

use serde::{Deserialize, Serialize};

use super::is_default;
use super::text::counted;

/// Bounded excerpts, with control characters and invalid bytes already spelled out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Detail {
    /// The lines of a unit test, and of the code that it called, that led to a failure. The innermost comes last.
    #[serde(skip_serializing_if = "is_default")]
    pub trace: String,
    /// The input, or its start and then `…`.
    #[serde(skip_serializing_if = "is_default")]
    pub input: String,
    #[serde(skip_serializing_if = "is_default")]
    pub difference: Option<Difference>,
    /// The answer and the output, where their lines are rows that may be missing or extra.
    #[serde(skip_serializing_if = "is_default")]
    pub tables: Option<Box<Tables>>,
    /// What a searching compare mode did not find.
    #[serde(skip_serializing_if = "is_default")]
    pub search: Option<FailedSearch>,
    /// The start and end of a run in which the input was typed, as a terminal would show it.
    #[serde(skip_serializing_if = "is_default")]
    pub dialogue: Vec<DialogueLine>,
    /// The start of the answer, where the program did not get as far as a difference.
    #[serde(skip_serializing_if = "is_default")]
    pub expected: String,
    /// The start of the output, where there is no difference to show.
    #[serde(skip_serializing_if = "is_default")]
    pub output: String,
    /// The start and end of a conversation with an interactor: `<` marks what was read, `>` what was written.
    #[serde(skip_serializing_if = "is_default")]
    pub transcript: String,
    /// The end of standard error.
    #[serde(skip_serializing_if = "is_default")]
    pub stderr: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FailedSearch {
    /// An excerpt of the answer.
    pub wanted: String,
    /// An excerpt of the text that was searched.
    pub text: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default)]
pub struct DialogueLine {
    /// What the program printed on this line.
    pub printed: String,
    /// The input that was typed after that, if any.
    #[serde(skip_serializing_if = "is_default")]
    pub typed: Option<String>,
}

/// Where the output first departs from the answer, and the lines around that place.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Difference {
    /// The line of the output, from 1.
    pub line: u64,
    /// The column in that line, from 1.
    pub column: u64,
    pub diff: Vec<DiffLine>,
    /// Present if the texts themselves have a backslash in these lines.
    #[serde(default, skip_serializing_if = "is_default")]
    pub backslashes: Option<Backslashes>,
}

/// How a diff tells a text's own backslash from one that spells out a character, as in `\t`.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Backslashes {
    /// Nothing is spelled out, so each is the text's own.
    Plain,
    /// The text's own are written twice.
    Doubled,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct DiffLine {
    pub side: Side,
    /// Its number in the answer for an `expected` line, otherwise in the output.
    pub line: u64,
    pub text: String,
}

/// Which of the two texts holds a line.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum Side {
    Both,
    Expected,
    Actual,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tables {
    pub expected: Table,
    pub actual: Table,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Table {
    /// The first few, and then some that are unmatched.
    pub rows: Vec<Row>,
    /// How many it has in all.
    pub count: u64,
    /// How many of those were found to be unmatched. A very long table may have more.
    pub unmatched: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Row {
    /// From 1.
    pub line: u64,
    pub text: String,
    /// The other table lacks it, or has it less often.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_unmatched: bool,
}

impl Table {
    /// `None` stands for rows that are left out.
    pub(crate) fn rows_and_gaps(&self) -> Vec<Option<&Row>> {
        let (mut all, mut last) = (Vec::new(), 0_u64);
        for row in &self.rows {
            all.extend((row.line.saturating_sub(last) > 1).then_some(None));
            all.push(Some(row));
            last = row.line;
        }
        all.extend((self.count > last).then_some(None));
        all
    }

    /// Like `3 rows, 1 missing`, where `mark` is the last word.
    pub(crate) fn summary(&self, mark: &str) -> String {
        let rows = counted(self.count as usize, "row");
        if self.unmatched == 0 { rows } else { format!("{rows}, {} {mark}", self.unmatched) }
    }
}
