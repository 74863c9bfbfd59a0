//! When a student's time in an exam ends, submits their draft of each problem that they have not submitted.

use rusqlite::Connection;

use super::accounts::{self, Account};
use super::catalog::Catalog;
use super::database::{Queries, now};
use super::exercise::Exercise;
use super::refusal::{Outcome, Refusal};
use super::state::Course;
use super::submitting::HandIn;
use super::timing::Timing;
use super::uploads::Files;
use super::{drafts, log, teams};

/// An upload of the last second may still be on its way to the disk.
const WAIT_SECONDS: i64 = 1;

impl Course {
    pub(super) fn collect_drafts(&self) -> Outcome<()> {
        let catalog = self.catalog();
        if self.database.read(|db| due(db, &catalog))?.is_empty() {
            return Ok(());
        }
        let collect_all = |db: &_| due(db, &catalog)?.iter().try_for_each(|(student, it)| collect(db, student, *it));
        self.database.write(collect_all).and_then(|()| self.fill_line())
    }
}

/// The drafts of a problem that cannot be loaded wait for it.
fn due<'c>(db: &Connection, catalog: &'c Catalog) -> Outcome<Vec<(Account, Exercise<'c>)>> {
    let sql = "SELECT account, assignment, problem FROM drafts INDEXED BY drafts_to_collect WHERE is_to_collect";
    let (drafts, mut all) = (db.all::<(String, String, String)>(sql, [], |row| row.try_into())?, Vec::new());
    for own in drafts.chunk_by(|a, b| (&a.0, &a.1) == (&b.0, &b.1)) {
        let Ok(assignment) = catalog.assignment(&own[0].1) else { continue };
        let student = accounts::get(db, &own[0].0)?;
        if Timing::of(db, assignment, &student, None)?.is_over(now() - WAIT_SECONDS) {
            let exercises = catalog.exercises_in(assignment).filter(|it| own.iter().any(|draft| draft.2 == it.name()));
            all.extend(exercises.map(|exercise| (student.clone(), exercise)));
        }
    }
    Ok(all)
}

/// A draft that was collected earlier is no submission of their own: they may have been given more time since.
fn collect(db: &Connection, student: &Account, exercise: Exercise) -> Outcome<()> {
    let (assignment, problem) = (exercise.assignment, exercise.name());
    let sql =
        "UPDATE drafts SET is_to_collect = 0 WHERE account = ? AND assignment = ? AND problem = ? RETURNING saved";
    let time = db.count(sql, [&student.id, &assignment.name, problem])?;
    let sql = "SELECT count(*) FROM submissions INDEXED BY submissions_by_account
        WHERE account IN (SELECT value FROM json_each(?)) AND assignment = ? AND problem = ? AND NOT is_from_draft";
    let draft = drafts::find(db, student, exercise)?;
    let has_submitted =
        db.count(sql, [&teams::members_json(db, assignment, &student.id)?, &assignment.name, problem])? > 0;
    if has_submitted || draft.iter().all(|(_, text)| text.trim().is_empty()) {
        return Ok(());
    }
    let program = Files::of_draft(draft)
        .and_then(|files| files.require_program(exercise.version.problem(), &assignment.table.problems).map(|_| files));
    match &program {
        // By the time at which it was saved, it cannot pass a real submission that is stored a moment later.
        Ok(files) => HandIn { uploader: student, author: student, exercise, files, time, idempotency_key: None }
            .store(db, true)
            .map(drop),
        Err(Refusal::Failed(error)) => Err(error.clone().into()),
        Err(refusal) => {
            let cause = refusal.clone().into_error();
            log::add(
                db,
                &student.id,
                format!("left a draft of {problem} in {} that cannot be submitted: {cause}", assignment.title),
            )
        }
    }
}
