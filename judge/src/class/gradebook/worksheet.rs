//! What Moodle's grading worksheet has besides the grade: when work came in, and a place for a comment.

use super::sheet::{CellPosition, SheetRow};
use super::worksheet_columns::{WorksheetColumns, has_year};
use crate::model::text::clipped;
use crate::model::{Bound, HandinTime, Moment, Student, TimeSource};
use crate::report::standings::Row;
use crate::report::summary;

const LONGEST_COMMENT: usize = 600;

pub struct WorksheetRow {
    submitted: Option<Moment>,
    extension: Option<Moment>,
    due: Option<Moment>,
    is_late: bool,
    /// Absent if there is no such column, or the teacher has written in it.
    comment: Option<CellPosition>,
}

impl WorksheetRow {
    pub fn read(columns: &WorksheetColumns, row: &SheetRow, separator: u8) -> Self {
        let time = |text, bound| Moment::of_platform(text, bound, &columns.date_style);
        // The status has parts. In any language, the only one with a date is an extension.
        let mut parts = columns.status.iter().flat_map(|&column| row.get(column).split(" - ").skip(1));
        let extension = parts.clone().find(|part| has_year(part)).map(|part| {
            let label = part.split_once([':', '：']).filter(|(label, _)| !has_year(label));
            time(label.map_or(part, |(_, date)| date), Bound::Last)
        });
        let due = columns.due.map(|column| row.get(column)).filter(|cell| !matches!(*cell, "" | "-"));
        let due = due.map(|cell| time(cell, Bound::Last));
        // With a deadline that cannot be read, it is not known whether the work is late.
        let submitted = columns.submitted.filter(|_| extension != Some(None) && due != Some(None));
        Self {
            submitted: submitted.and_then(|column| time(row.get(column), Bound::First)),
            extension: extension.flatten(),
            due: due.flatten(),
            is_late: parts.any(|part| part.trim_end().ends_with(" late")),
            comment: columns
                .comment
                .filter(|&column| row.get(column).is_empty() || summary::is_of_student(row.get(column)))
                .map(|column| row.position(column, separator)),
        }
    }

    pub fn describe(&self, student: &mut Student) {
        let submitted = self.submitted.map(|time| HandinTime { time, source: TimeSource::Platform });
        (student.submitted, student.extension, student.due) =
            (submitted.or(student.submitted), self.extension, self.due);
        *student.late_on_platform.as_mut().unwrap_or(&mut student.late) |= self.is_late;
    }

    /// Moodle takes the comment for HTML, so all but the plainest characters are references. It starts with a word of
    /// the judge's, so no spreadsheet takes it for a formula.
    pub fn comment(&self, row: &Row) -> Option<(&CellPosition, String)> {
        let text = clipped(summary::of_student(row).as_bytes(), LONGEST_COMMENT).replace(';', ",");
        let is_plain = |c: char| c.is_ascii_alphanumeric() || " .,:/%()_'!?+-*=@".contains(c);
        let mut html = String::new();
        for next in text.chars() {
            // A spreadsheet of another locale starts a cell after a reference's semicolon.
            let could_start_formula = html.trim_end().ends_with(';') && "=+-@".contains(next);
            if is_plain(next) && !could_start_formula {
                html.push(next)
            } else {
                html += &format!("&#{};", u32::from(next))
            }
        }
        Some((self.comment.as_ref()?, html))
    }
}
