//! What explains one failing case.

use askama::Template;

use super::diff::Diff;
use crate::model::CaseResult;
use crate::model::text::{shell_words, visible, visible_lines};

#[derive(Template)]
#[template(path = "failure.html")]
pub struct Failure<'a> {
    pub case: &'a CaseResult,
    pub rerun: &'a [String],
    pub is_open: bool,
}

/// A hidden case that was blanked for a student's eyes.
pub fn is_withheld(case: &CaseResult) -> bool {
    case.hidden && case.message.is_empty() && case.detail.is_none()
}

impl Failure<'_> {
    fn diff(&self) -> Option<Diff> {
        self.case.detail.as_ref()?.difference.as_ref().map(Diff::new)
    }

    fn rerun_command(&self) -> Option<String> {
        let (command, arguments) = self.rerun.split_at_checked(2)?;
        // `--case` takes a glob, and a separate word that starts with `-` would be read as a flag.
        let pattern = globset::escape(&self.case.name);
        let flag =
            if pattern.starts_with('-') { vec![format!("--case={pattern}")] } else { vec!["--case".into(), pattern] };
        Some(shell_words(&[command, &flag, arguments].concat()))
    }
}
