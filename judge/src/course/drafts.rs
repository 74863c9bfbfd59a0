//! What is in each student's editor. It is kept here, since the computers of a lab are shared.

use std::collections::HashMap;

use rusqlite::Connection;

use super::accounts::Account;
use super::database::Queries;
use super::exercise::Exercise;
use super::refusal::{Outcome, Refusal};
use crate::config::AssignmentKind;
use crate::model::ByteSize;

pub const MAX_DRAFT: ByteSize = ByteSize::kib(256);

/// Each file's name and text.
pub type Draft = Vec<(String, String)>;

pub fn find(db: &Connection, account: &Account, exercise: Exercise) -> Outcome<Draft> {
    let sql = "SELECT files FROM drafts WHERE account = ? AND assignment = ? AND problem = ?";
    let json: Option<String> =
        db.first(sql, [&account.id, &exercise.assignment.name, exercise.name()], |row| row.get(0))?;
    Ok(json.map(|json| serde_json::from_str(&json)).transpose()?.unwrap_or_default())
}

/// `time` is when it arrived. In an exam a draft may be submitted, so none is taken after the end.
pub fn save(db: &Connection, account: &Account, exercise: Exercise, draft: &Draft, time: i64) -> Outcome<()> {
    let json = serde_json::to_string(draft)?;
    let is_in_exam = exercise.assignment.table.kind == AssignmentKind::Exam && !account.is_staff();
    if is_in_exam && exercise.terms(db, account)?.timing.is_over(time) {
        return Err(Refusal::Forbidden("your time has ended, so this is not saved".into()));
    } else if json.len() as u64 > MAX_DRAFT.0 {
        return Err(Refusal::TooLarge(format!("a draft may have {MAX_DRAFT}; submit it as a file")));
    }
    let sql = "INSERT INTO drafts VALUES (?1, ?2, ?3, ?4, ?5, ?6)
        ON CONFLICT DO UPDATE SET files = ?4, saved = ?5, is_to_collect = ?6 WHERE saved <= ?5 AND files != ?4";
    db.run(sql, (&account.id, &exercise.assignment.name, exercise.name(), &json, time, is_in_exam)).map(drop)
}

/// When each was last saved, by student and problem.
pub fn times(db: &Connection, assignment: &str) -> Outcome<HashMap<(String, String), i64>> {
    let sql =
        "SELECT account, problem, saved FROM sittings JOIN drafts USING (account, assignment) WHERE assignment = ?";
    Ok(db.all(sql, [assignment], |row| Ok(((row.get(0)?, row.get(1)?), row.get(2)?)))?.into_iter().collect())
}
