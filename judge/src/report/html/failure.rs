//! What explains one failing case.

use askama::Template;

use super::diff::Diff;
use super::tables::BothTables;
use super::wording;
use crate::model::text::{visible, visible_lines, whole_or_head};
use crate::model::{CaseResult, Detail};
use crate::report::plain;

/// An input of more lines or bytes than this gets a box that scrolls.
const MAX_UNBOXED: (usize, usize) = (41, 2 << 10);

#[derive(Template)]
#[template(path = "failure.html")]
pub struct FailedCase<'a> {
    pub case: &'a CaseResult,
    pub rerun: &'a [String],
    pub is_open: bool,
    pub is_for_student: bool,
    /// What a link names it by, if it is in a judgement's card.
    pub anchor: Option<String>,
    /// Otherwise a long input is cut to its first lines.
    pub has_room_for_input: bool,
}

/// Whether this is a hidden case as students see it, with only its verdict.
pub fn is_withheld(case: &CaseResult) -> bool {
    case.hidden && case.message.is_empty() && case.detail.is_none()
}

impl FailedCase<'_> {
    fn input(&self, detail: &Detail) -> String {
        if self.has_room_for_input { visible_lines(&detail.input) } else { whole_or_head(detail.input.as_bytes()) }
    }

    fn tables(&self) -> Option<BothTables<'_>> {
        self.case.detail.as_ref()?.tables.as_deref().map(BothTables)
    }

    fn diff(&self) -> Option<Diff> {
        self.case.detail.as_ref()?.difference.as_ref().map(Diff::new)
    }
}
