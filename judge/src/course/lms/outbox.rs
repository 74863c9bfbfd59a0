//! The newest score for each student and column, until the platform has taken it.

use std::collections::HashMap;

use rusqlite::Connection;

use super::contexts::Context;
use crate::course::database::{Queries, now};
use crate::course::refusal::Outcome;
use crate::lti::Score;
use crate::model::{Error, Result};

const LONGEST_PAUSE: i64 = 600;
/// Its cause may go unnoticed, as when an assignment is published in Canvas.
const PAUSE_AFTER_REFUSAL: i64 = 6 * 3600;
const MAX_FAULTS_SHOWN: usize = 20;
/// Of a row of `lti_scores` with its column. The scores of one who has left are kept, in case they come back.
const IS_OF_STUDENT: &str = "EXISTS (SELECT 1 FROM lti_members AS it
    WHERE it.context = lti_columns.context AND it.subject = lti_scores.subject AND role = 0)";

/// A student's cell in a gradebook.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Cell {
    pub column: i64,
    pub subject: String,
}

#[derive(Hash)]
pub(super) struct Recipient {
    pub cell: Cell,
    pub account: String,
}

pub(super) struct Entry {
    pub cell: Cell,
    pub address: String,
    /// With none, the cell is to be emptied.
    pub wanted: Option<Score>,
    pub sent: Option<Score>,
    /// As it was stored.
    wanted_json: String,
    tries: u32,
}

/// Of one column.
pub struct Summary {
    pub assignment: String,
    pub sent: usize,
    pub waiting: usize,
    pub refused: usize,
    /// The first few accounts whose last try failed, each with the cause.
    pub faults: Vec<(String, String)>,
}

pub(super) fn recipients(db: &Connection, assignment: &str) -> Outcome<Vec<Recipient>> {
    let sql = "SELECT id, subject, account FROM lti_columns JOIN lti_members USING (context)
        WHERE assignment = ? AND role = 0";
    db.all(sql, [assignment], |row| {
        Ok(Recipient { cell: Cell { column: row.get(0)?, subject: row.get(1)? }, account: row.get(2)? })
    })
}

/// What each cell has, or is about to get.
pub(super) fn wanted(db: &Connection, assignment: &str) -> Outcome<HashMap<Cell, Option<Score>>> {
    let sql = "SELECT id, subject, wanted FROM lti_columns JOIN lti_scores ON lti_column = id WHERE assignment = ?";
    let all: Vec<(i64, String, String)> = db.all(sql, [assignment], |row| row.try_into())?;
    all.into_iter()
        .map(|(column, subject, json)| Ok((Cell { column, subject }, serde_json::from_str(&json)?)))
        .collect()
}

/// It does nothing if the column or the account has changed its place since `recipient` was read.
pub(super) fn put(db: &Connection, assignment: &str, recipient: &Recipient, score: Option<Score>) -> Outcome<()> {
    let sql = "INSERT INTO lti_scores (lti_column, subject, account, wanted, next_try)
        SELECT id, subject, account, ?5, ?6 FROM lti_columns JOIN lti_members USING (context)
        WHERE id = ?1 AND subject = ?2 AND account = ?3 AND assignment = ?4
        ON CONFLICT DO UPDATE SET account = ?3, wanted = ?5, next_try = ?6, tries = 0, is_refused = 0, fault = NULL";
    let Recipient { cell, account } = recipient;
    db.run(sql, (cell.column, &cell.subject, account, assignment, serde_json::to_string(&score)?, now())).map(drop)
}

impl Entry {
    /// If another score is wanted by now, that one stays due.
    pub fn note(&self, db: &Connection, sent: &Result<()>) -> Outcome<()> {
        let Cell { column, subject } = &self.cell;
        let is_refused = matches!(sent, Err(Error::Input(_)));
        // As for one of Moodle's non-editing teachers, who is listed as a learner but has no cell.
        let was_never_filled = is_refused && self.wanted.is_none() && self.sent.is_none();
        let Some(cause) = sent.as_ref().err().filter(|_| !was_never_filled) else {
            let sql = "UPDATE lti_scores
                SET sent = ?3, next_try = iif(wanted = ?3, NULL, next_try), tries = 0, is_refused = 0, fault = NULL
                WHERE lti_column = ?1 AND subject = ?2";
            return db.run(sql, (column, subject, &self.wanted_json)).map(drop);
        };
        let pause = if is_refused { PAUSE_AFTER_REFUSAL } else { pause_after(self.tries + 1) };
        let sql = "UPDATE lti_scores SET next_try = ?, tries = tries + 1, is_refused = ?, fault = ?
            WHERE lti_column = ? AND subject = ? AND wanted = ?";
        db.run(sql, (now() + pause, is_refused, cause.to_string(), column, subject, &self.wanted_json)).map(drop)
    }
}

/// In seconds.
pub(super) fn pause_after(failures: u32) -> i64 {
    2_i64.saturating_pow(failures).min(LONGEST_PAUSE)
}

impl Context {
    /// Those that have waited longest come first, so that one which always fails holds up no other.
    pub(super) fn due_scores(&self, db: &Connection, paused_columns: &[i64], count: usize) -> Outcome<Vec<Entry>> {
        let sql = format!(
            "SELECT id, subject, address, wanted, sent, tries FROM lti_scores CROSS JOIN lti_columns
            WHERE id = lti_column AND next_try <= ? AND context = ? AND id NOT IN (SELECT value FROM json_each(?))
            AND {IS_OF_STUDENT} ORDER BY next_try LIMIT ?"
        );
        let read = |(column, subject, address, wanted_json, sent, tries): (_, _, _, String, String, _)| {
            let (wanted, sent) = (serde_json::from_str(&wanted_json)?, serde_json::from_str(&sent)?);
            Ok(Entry { cell: Cell { column, subject }, address, wanted, sent, wanted_json, tries })
        };
        let values = (now(), self.id, serde_json::to_string(paused_columns)?, count);
        db.all(&sql, values, |row| row.try_into())?.into_iter().map(read).collect()
    }

    /// With `are_all`, also those that the platform has taken.
    pub fn send_again(&self, db: &Connection, are_all: bool) -> Outcome<()> {
        let sql = "UPDATE lti_scores SET next_try = ?, tries = 0, is_refused = 0, fault = NULL
            WHERE lti_column IN (SELECT id FROM lti_columns WHERE context = ?)
            AND (next_try IS NOT NULL OR ? AND wanted != 'null')";
        db.run(sql, (now(), self.id, are_all)).map(drop)
    }

    pub fn summaries(&self, db: &Connection) -> Outcome<Vec<Summary>> {
        let sql = format!(
            "SELECT id, assignment, count(*) FILTER (WHERE next_try IS NULL AND wanted != 'null'),
            count(next_try) FILTER (WHERE NOT is_refused), count(*) FILTER (WHERE is_refused)
            FROM lti_columns LEFT JOIN lti_scores ON lti_column = id AND {IS_OF_STUDENT}
            WHERE context = ? AND assignment != '' GROUP BY id"
        );
        let with_faults = |(id, assignment, sent, waiting, refused): (i64, _, _, _, _)| {
            let sql = format!(
                "SELECT account, fault FROM lti_columns JOIN lti_scores ON lti_column = id
                WHERE id = ? AND fault IS NOT NULL AND {IS_OF_STUDENT} ORDER BY is_refused DESC LIMIT ?"
            );
            let faults = db.all(&sql, (id, MAX_FAULTS_SHOWN), |row| row.try_into())?;
            Ok(Summary { assignment, sent, waiting, refused, faults })
        };
        db.all(&sql, [self.id], |row| row.try_into())?.into_iter().map(with_faults).collect()
    }
}
