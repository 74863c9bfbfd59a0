//! Verdicts, and how those of many cases become one.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The outcome of a case, or of a whole submission.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Verdict {
    /// The output is right.
    #[serde(rename = "AC")]
    Accepted,
    /// The output is wrong.
    #[serde(rename = "WA")]
    WrongAnswer,
    /// The right tokens, with the wrong whitespace.
    #[serde(rename = "PE")]
    Presentation,
    /// Too much CPU time, or too much waiting.
    #[serde(rename = "TLE")]
    TimeLimit,
    /// Too much memory.
    #[serde(rename = "MLE")]
    MemoryLimit,
    /// Too much output.
    #[serde(rename = "OLE")]
    OutputLimit,
    /// A crash, or an exit code other than 0.
    #[serde(rename = "RE")]
    RuntimeError,
    /// It does not compile.
    #[serde(rename = "CE")]
    CompileError,
    /// The judge failed. It is never the submission's fault.
    #[serde(rename = "JE")]
    JudgeError,
    /// Not run.
    #[default]
    #[serde(rename = "SKIP")]
    Skipped,
}

impl Verdict {
    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Accepted => ("AC", "Accepted"),
            Self::WrongAnswer => ("WA", "Wrong Answer"),
            Self::Presentation => ("PE", "Presentation Error"),
            Self::TimeLimit => ("TLE", "Time Limit Exceeded"),
            Self::MemoryLimit => ("MLE", "Memory Limit Exceeded"),
            Self::OutputLimit => ("OLE", "Output Limit Exceeded"),
            Self::RuntimeError => ("RE", "Runtime Error"),
            Self::CompileError => ("CE", "Compile Error"),
            Self::JudgeError => ("JE", "Judge Error"),
            Self::Skipped => ("SKIP", "Not Run"),
        }
    }

    pub(crate) fn full_name(self) -> &'static str {
        self.names().1
    }

    /// The one letter that stands for a failure in a table of many cases.
    pub fn initial(self) -> char {
        self.full_name().chars().next().unwrap_or('?')
    }

    /// Anything but AC and SKIP.
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Accepted | Self::Skipped)
    }

    /// Among verdicts in case order, the first with the lowest rank is the overall verdict.
    pub fn rank(self) -> u8 {
        match self {
            Self::JudgeError => 0,
            Self::Presentation => 2,
            // Cases that were not run must never add up to AC.
            Self::Skipped => 3,
            Self::Accepted => 4,
            _ => 1,
        }
    }

    pub(crate) fn overall(in_case_order: impl IntoIterator<Item = Self>) -> Self {
        in_case_order.into_iter().min_by_key(|verdict| verdict.rank()).unwrap_or(Self::Accepted)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.names().0)
    }
}

#[cfg(test)]
mod tests {
    use super::Verdict::{self, *};

    #[test]
    fn the_first_failure_stands_unless_outranked() {
        assert_eq!(Verdict::overall([Accepted, TimeLimit, WrongAnswer]), TimeLimit);
        assert_eq!(Verdict::overall([Presentation, Accepted, RuntimeError]), RuntimeError);
        assert_eq!(Verdict::overall([WrongAnswer, JudgeError]), JudgeError);
        assert_eq!(Verdict::overall([Presentation, Skipped]), Presentation);
        assert_eq!(Verdict::overall([Accepted, Skipped]), Skipped);
    }
}
