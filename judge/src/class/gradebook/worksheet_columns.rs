//! Finds the columns of Moodle's worksheet: by their headings where those are known, so that a spreadsheet may have
//! moved them, and otherwise by what they hold.
//!
//! Moodle's order is: who, the status, three dates if there are overrides (from, due, cut-off), the team, the marker,
//! the grade, its maximum, the state in the marking workflow, a yes or no, the time of handing in, typed text, the time
//! of grading, and comments.

use super::columns::{is_among, letters};
use super::sheet::SheetRow;
use crate::model::{Bound, DateStyle, Moment};

/// Headings, as [`letters`] gives them.
const STATUS: &str = "status estado statut stato estat статус 状态 狀態";
const DUE: &str = "duedate falligkeitsdatum abgabetermin fechadeentrega datadeentrega datederemise datelimitederemise";
const SUBMITTED: &str = "lastmodifiedsubmission";
const COMMENTS: &str = "feedbackcomments";
const PARTS_OF_COMMENTS: [&str; 4] = ["feedback", "comment", "comentario", "kommentar"];
const MAX_BYTES_OF_TIME: usize = 160;

pub struct WorksheetColumns {
    /// Those that may be the status.
    pub status: Vec<usize>,
    /// Absent also if there are other dates, of which one may be a deadline.
    pub submitted: Option<usize>,
    pub due: Option<usize>,
    pub comment: Option<usize>,
    pub date_style: DateStyle,
}

impl WorksheetColumns {
    /// `rows` are the students', and `grade` is the column of the grade.
    pub fn of(header: &SheetRow, rows: &[&SheetRow], grade: usize) -> Self {
        let headed = |names| header.texts().position(|heading| is_among(names, heading));
        let cells = |column| rows.iter().map(move |row| row.get(column));
        let only_times = |column| cells(column).all(|cell| matches!(cell, "" | "-") || looks_like_time(cell));
        let times: Vec<_> =
            (0..header.width()).filter(|&column| only_times(column) && cells(column).any(looks_like_time)).collect();

        // The two times are headed alike, as in `Last modified (grade)`.
        let in_brackets = |column| Some(letters(header.get(column).split_once(['(', '（'])?.1));
        let of_grading = Some(letters(header.get(grade)));
        let others = || times.iter().copied().filter(|&column| in_brackets(column) != of_grading);
        let by_brackets = others().find(|&column| in_brackets(column).is_some());
        let by_place = || others().find(|column| (grade + 3..=grade + 4).contains(column));
        let (in_english, status) = (headed(SUBMITTED), headed(STATUS));
        let submitted = in_english.or(by_brackets).or_else(by_place);

        let is_first_of_three = |&first: &usize| {
            (first..first + 3).all(|column| column < grade && only_times(column) && Some(column) != submitted)
                && cells(first - 1).all(|cell| cell.starts_with(char::is_alphabetic) && !looks_like_time(cell))
                && status.is_none_or(|status| status + 1 == first)
                && times.iter().any(|column| (first..first + 3).contains(column))
        };
        let by_place = (1..grade).find(is_first_of_three).filter(|_| in_english.is_none());
        let due = by_place.map(|first| first + 1).or(headed(DUE).filter(|&column| Some(column) != submitted));
        let is_unplaced = |column| Some(column) != submitted && (column < grade || in_brackets(column).is_none());
        let may_miss_deadline =
            in_english.is_none() && due.is_none() && by_brackets.is_some() && others().any(is_unplaced);

        let is_comments = |column: &usize| PARTS_OF_COMMENTS.iter().any(|it| letters(header.get(*column)).contains(it));
        Self {
            status: status.map_or_else(|| (0..grade).collect(), |column| vec![column]),
            submitted: submitted.filter(|_| !may_miss_deadline),
            due,
            comment: headed(COMMENTS).or_else(|| (grade + 1..header.width()).rfind(is_comments)),
            date_style: DateStyle::of(times.iter().flat_map(|&column| cells(column))),
        }
    }
}

pub fn has_year(text: &str) -> bool {
    text.split(|c: char| !c.is_numeric()).any(|digits| digits.chars().count() == 4)
}

/// Also one that cannot be read. A status may hold a time too, but after a dash.
fn looks_like_time(cell: &str) -> bool {
    let is_readable = || Moment::of_platform(cell, Bound::First, &DateStyle::day_first()).is_some();
    let is_clock = |word: &str| {
        word.split_once('.').is_some_and(|(hour, minute)| {
            hour.len() <= 2 && minute.len() == 2 && [hour, minute].iter().all(|part| part.parse::<u8>().is_ok())
        })
    };
    let has_clock = cell.contains(':') || cell.split_whitespace().any(is_clock);
    cell.len() < MAX_BYTES_OF_TIME && !cell.contains(" - ") && ((has_year(cell) && has_clock) || is_readable())
}
