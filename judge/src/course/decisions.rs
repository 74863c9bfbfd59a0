//! What staff decide: scores, extensions, releases and confirmations. Each change is logged.

use std::collections::BTreeSet;

use rusqlite::Connection;

use super::accounts::Account;
use super::catalog::{Assignment, Catalog};
use super::database::Queries;
use super::refusal::{Outcome, Refusal};
use super::{log, teams};
use crate::config::AssignmentKind;

const MAX_SCORE: f64 = 1e9;
const MAX_COMMENT: usize = 2000;

/// For one student's work on one problem of one assignment.
#[derive(Clone, Default, PartialEq)]
pub struct Decision {
    /// It stands for the score, whatever is submitted later.
    pub score: Option<f64>,
    pub is_excused: bool,
    /// The submission that counts.
    pub chosen: Option<i64>,
    /// The student reads it.
    pub comment: String,
}

impl Decision {
    fn described(&self) -> String {
        let parts = [
            self.is_excused.then(|| "excused".to_owned()),
            self.score.map(|score| format!("score {score}")),
            self.chosen.map(|id| format!("submission {id} counts")),
            (!self.comment.is_empty()).then(|| format!("comment “{}”", self.comment)),
        ];
        Some(Vec::from_iter(parts.into_iter().flatten()).join(", "))
            .filter(|it| !it.is_empty())
            .unwrap_or("nothing decided".into())
    }
}

pub fn decision(db: &Connection, student: &Account, assignment: &Assignment, problem: &str) -> Outcome<Decision> {
    let sql =
        "SELECT score, is_excused, chosen, comment FROM decisions WHERE account = ? AND assignment = ? AND problem = ?";
    let found = db.first(sql, [&student.id, &assignment.name, problem], |row| {
        Ok(Decision { score: row.get(0)?, is_excused: row.get(1)?, chosen: row.get(2)?, comment: row.get(3)? })
    });
    Ok(found?.unwrap_or_default())
}

pub fn decide(
    db: &Connection,
    actor: &Account,
    student: &Account,
    assignment: &Assignment,
    problem: &str,
    new: &Decision,
) -> Outcome<()> {
    let invalid = |cause: String| Err(Refusal::Invalid(cause));
    let sql = "SELECT count(*) FROM submissions
        WHERE id = ? AND account IN (SELECT value FROM json_each(?)) AND assignment = ? AND problem = ?";
    let members = teams::members_json(db, assignment, &student.id)?;
    if new.score.is_some_and(|score| !(0.0..=MAX_SCORE).contains(&score)) {
        return invalid("give a score of 0 or more, like 7.5".into());
    } else if new.score.is_some() && new.is_excused {
        return invalid("excused work has no score; remove one of the two".into());
    } else if new.comment.chars().count() > MAX_COMMENT {
        return invalid(format!("a comment may have {MAX_COMMENT} characters; shorten it"));
    } else if new.chosen.is_some() && db.count(sql, (new.chosen, members, &assignment.name, problem))? == 0 {
        return invalid("choose one of this student's own submissions to this problem".into());
    }
    let old = decision(db, student, assignment, problem)?;
    if old == *new {
        return Ok(());
    }
    let values = (&student.id, &assignment.name, problem, new.score, new.is_excused, new.chosen, &new.comment);
    db.run("INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)", values)?;
    let (new, old) = (new.described(), old.described());
    log::add_about(
        db,
        &actor.id,
        &student.id,
        format!("marked {} on {problem} in {}: {new} (was {old})", student.id, assignment.title),
    )
}

/// A team has the longest of its members'.
pub fn extension(db: &Connection, student: &Account, assignment: &Assignment) -> Outcome<Option<i64>> {
    let sql = "SELECT deadline FROM extensions WHERE account IN (SELECT value FROM json_each(?)) AND assignment = ?
        ORDER BY deadline DESC";
    db.first(sql, [&teams::members_json(db, assignment, &student.id)?, &assignment.name], |row| row.get(0))
}

/// Each student's id, with their deadline.
pub fn extensions(db: &Connection, assignment: &Assignment) -> Outcome<Vec<(String, i64)>> {
    let sql = "SELECT account, deadline FROM extensions WHERE assignment = ? ORDER BY deadline, account";
    db.all(sql, [&assignment.name], |row| Ok((row.get(0)?, row.get(1)?)))
}

/// With no `deadline`, it takes the extension away.
pub fn extend(
    db: &Connection,
    actor: &Account,
    student: &Account,
    (catalog, assignment): (&Catalog, &Assignment),
    deadline: Option<i64>,
) -> Outcome<()> {
    let (whom, what) = (&student.id, &assignment.title);
    let Some(deadline) = deadline else {
        let removed =
            db.run("DELETE FROM extensions WHERE account = ? AND assignment = ?", [whom, &assignment.name])?;
        return (0..removed)
            .try_for_each(|_| log::add_about(db, &actor.id, whom, format!("ended the extension of {whom} on {what}")));
    };
    if assignment.table.kind == AssignmentKind::Contest {
        return Err(Refusal::Invalid("a contest ends for all at once; add time in its room".into()));
    } else if let Some(usual) = assignment.deadline.or(assignment.closes).filter(|usual| deadline <= *usual) {
        return Err(Refusal::Invalid(format!("give a date after the usual one, {}", catalog.date(usual))));
    }
    db.run("INSERT OR REPLACE INTO extensions VALUES (?, ?, ?)", (whom, &assignment.name, deadline))?;
    log::add_about(db, &actor.id, whom, format!("gave {whom} an extension on {what}, until {}", catalog.date(deadline)))
}

pub fn is_released(db: &Connection, assignment: &Assignment) -> Outcome<bool> {
    Ok(db.count("SELECT count(*) FROM releases WHERE assignment = ?", [&assignment.name])? > 0)
}

pub fn release(db: &Connection, actor: &Account, assignment: &Assignment) -> Outcome<()> {
    db.run("INSERT OR IGNORE INTO releases VALUES (?)", [&assignment.name])?;
    log::add(db, &actor.id, format!("released the marks and the hidden results of {}", assignment.title))
}

pub fn confirmed(db: &Connection) -> Outcome<BTreeSet<String>> {
    Ok(db.all("SELECT code FROM confirmations", [], |row| row.get(0))?.into_iter().collect())
}

/// `what` says, for the log, what the code waives.
pub fn confirm(db: &Connection, actor: &Account, code: &str, student: Option<&str>, what: &str) -> Outcome<()> {
    db.run("INSERT OR IGNORE INTO confirmations VALUES (?)", [code])?;
    let change = format!("confirmed {code}: {what}");
    match student {
        Some(student) => log::add_about(db, &actor.id, student, change),
        None => log::add(db, &actor.id, change),
    }
}
