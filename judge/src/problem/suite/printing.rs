//! How to read what a framework prints of a test. Code can print the same, so it explains a failure and never makes a pass.

use serde::{Deserialize, Serialize};

/// All are regular expressions.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Printing {
    pub skipped: Option<String>,
    /// A place in the code, innermost first. Its two groups that take part are the file and the line.
    pub frame: Option<String>,
    /// What is neither the code's output nor of use.
    pub noise: Option<String>,
    /// The one that matches earliest in the text counts, and of those the first.
    pub failures: Vec<PrintedFailure>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PrintedFailure {
    /// It may have the groups `expected` and `actual`.
    pub pattern: String,
    /// The message, in which `$name` stands for a group.
    pub says: String,
    pub is_crash: bool,
}
