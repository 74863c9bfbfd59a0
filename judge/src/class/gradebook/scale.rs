//! Tells a column that takes letters or words. A platform drops a number that is put there, or reads it as something
//! else.

use std::sync::LazyLock;

use regex::Regex;

use super::columns::{IdentityColumns, is_among};
use super::sheet::SheetRow;

/// Moodle's heading for the list of a scale's items.
const SCALE: &str = "scale skala escala bareme scala schaal шкала";

/// How Blackboard, Brightspace and Moodle's gradebook head such a column, or one of percentages.
static HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) \[Total\ Pts:[^\]]*\ (Letter|Text|Complete/Incomplete)\]
        | <(Selectbox|PassFail|Text)\b | \ (Scheme|Grade)\ Symbol\b | \((Letter|Percentage)\)$";
    Regex::new(pattern).expect("the pattern is a constant")
});

pub fn is_on_scale(header: &SheetRow, rows: &[SheetRow], column: usize, identity: &IdentityColumns) -> bool {
    let students = || rows.iter().filter(|row| identity.is_student(row));
    // In any language, Moodle lists the items where the maximum would be, one a line.
    let lists_items = students().next().is_some_and(|first| {
        let items = first.get(column + 1);
        items.contains(['\n', '\r']) && students().all(|row| row.get(column + 1) == items)
    });
    let is_moodles = identity.participant.is_some() && (lists_items || header.texts().any(|it| is_among(SCALE, it)));
    let is_item = |cell: &str| {
        matches!(cell.as_bytes(), [b'A'..=b'F'] | [b'A'..=b'F', b'+' | b'-'])
            || is_among("pass fail complete incomplete", cell)
    };
    let grades = || students().map(|row| row.get(column));
    let holds_items = grades().any(is_item) && !grades().any(|cell| cell.starts_with(|it: char| it.is_ascii_digit()));
    is_moodles || holds_items || HEADING.is_match(header.get(column))
}
