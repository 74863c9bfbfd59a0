//! A student's requests for another look at a criterion.

use rusqlite::Connection;

use super::accounts::Account;
use super::refusal::{Outcome, Refusal};
use super::state::Course;
use super::viewing::SubmissionView;
use crate::model::{Criterion, MarkKind};
use crate::policy::marks;

/// By one student, on one criterion.
const MAX_REQUESTS: usize = 3;

impl SubmissionView {
    /// The criteria on which `viewer` may ask now.
    pub fn open_to_requests(&self, viewer: &Account) -> Vec<&Criterion> {
        let is_own = self.counts && self.shows_marks && !viewer.is_staff();
        let Some(grade) = self.result.as_ref().map(|result| &result.grade).filter(|_| is_own) else {
            return Vec::new();
        };
        let asked = |name| grade.marks_on(name).filter(|mark| matches!(mark.kind, MarkKind::Request { .. })).count();
        let marked = grade.rubric.iter().filter(|criterion| criterion.score.is_some());
        marked.filter(|it| asked(&it.name) < MAX_REQUESTS && !grade.marks.has_open_request_on(&it.name)).collect()
    }
}

impl Course {
    pub fn request(&self, db: &Connection, student: &Account, id: i64, criterion: &str, text: &str) -> Outcome<()> {
        let (catalog, view) = (self.catalog(), self.view(db, student, id)?);
        let is_open = view.open_to_requests(student).iter().any(|open| open.name == criterion);
        let closed = || {
            let rule = format!("one at a time and {MAX_REQUESTS} in all, once its mark is released");
            Refusal::NotReady(format!("you cannot ask about that now; a criterion takes requests {rule}"))
        };
        let exercise = catalog.exercise_of(&view.submission, student).filter(|_| is_open).ok_or_else(closed)?;
        let work = exercise.work_to_mark(db, student)?;
        let request = marks::checked(&work, criterion, MarkKind::Request { text: text.into() });
        let mut marks = work.grade.marks;
        marks.add(request.map_err(Refusal::Invalid)?);
        exercise.set_marks(db, student, &student.id, &marks, "asked for another look")
    }
}
