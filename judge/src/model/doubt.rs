//! What a case's output shows that its verdict cannot settle.

use serde::{Deserialize, Serialize};

/// It is kept in the journal, and is used up when a judgement's cases are added up.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Doubts {
    /// Why this verdict may be wrong, for staff.
    pub reason: Option<String>,
    pub answer_counts: Option<AnswerCounts>,
}

/// How often each of the problem's answers occurs in a case that passed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AnswerCounts {
    /// The index of the case's own answer.
    pub own: usize,
    pub in_output: Vec<usize>,
    /// In the input and the arguments, which a program may well repeat.
    pub in_input: Vec<usize>,
    /// Equal for cases that give the program the same.
    pub input_digest: String,
    pub output_digest: String,
}
