//! A statement as its package declares it.

use std::collections::BTreeMap;
use std::path::PathBuf;

/// With no texts and no files, the statement is looked for in the problem's folder by its usual names.
#[derive(Debug, Clone, Default)]
pub struct Statement {
    pub title: Option<String>,
    /// Markdown or HTML, by names like `statement.md`, `statement.zh.md` or `statement.html`.
    pub texts: BTreeMap<String, String>,
    /// `statement.pdf`, and the pictures and other files that the texts name, by those names.
    pub files: BTreeMap<String, PathBuf>,
}
