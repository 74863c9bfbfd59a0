//! Puts a rejudge's results in the place of the old ones, and tells what that has changed.

use rusqlite::Connection;
use serde::{Deserialize, Serialize};

use super::accounts::{self, Account, Role};
use super::catalog::Catalog;
use super::contest::{Audience, Contests};
use super::database::Queries;
use super::record::Record;
use super::refusal::Outcome;
use crate::config::AssignmentKind;

#[derive(Default, Serialize, Deserialize, utoipa::ToSchema)]
pub struct Effect {
    /// On how many the judge failed. They keep their earlier result until it succeeds.
    pub failed: i64,
    pub moved: Vec<Move>,
    pub verdicts: Vec<NewVerdict>,
    /// In contests, as staff see them. A `user` may be a team.
    pub ranks: Vec<Move>,
}

/// A score that is null is held, or not judged.
#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct Move {
    pub user: String,
    pub assignment: String,
    pub before: Option<f64>,
    pub after: Option<f64>,
}

#[derive(Serialize, Deserialize, utoipa::ToSchema)]
pub struct NewVerdict {
    pub submission: i64,
    pub user: String,
    pub before: String,
    pub after: String,
}

/// Whose it is, in which assignment, and the figure.
type Figures = Vec<(String, String, Option<f64>)>;

pub(super) fn apply(db: &Connection, catalog: &Catalog, rejudge: i64, problem: &str) -> Outcome<Effect> {
    let sql = "SELECT id, account, old.summary ->> 'verdict' AS before, new.summary ->> 'verdict' AS after
        FROM new_results AS new JOIN submissions AS old ON id = submission
        WHERE rejudge = ? AND before != after ORDER BY id";
    let verdicts = db.all(sql, [rejudge], |row| {
        Ok(NewVerdict { submission: row.get(0)?, user: row.get(1)?, before: row.get(2)?, after: row.get(3)? })
    })?;
    let (scores_before, ranks_before) = figures(db, catalog, problem)?;
    let sql = "INSERT OR REPLACE INTO results SELECT submission, judgement, runs FROM new_results
        WHERE rejudge = ? AND judgement IS NOT NULL";
    db.run(sql, [rejudge])?;
    let sql = "UPDATE submissions SET needs_judging = 0, fault = NULL, summary = new.summary, problem_digest = new.problem_digest
        FROM new_results AS new WHERE rejudge = ? AND id = submission AND judgement IS NOT NULL";
    db.run(sql, [rejudge])?;
    let sql = "UPDATE submissions SET needs_judging = 1, fault = new.fault
        FROM new_results AS new WHERE rejudge = ? AND id = submission AND judgement IS NULL";
    let failed = db.run(sql, [rejudge])? as i64;
    let (scores, ranks) = figures(db, catalog, problem)?;
    Ok(Effect { moved: moves(scores_before, scores), ranks: moves(ranks_before, ranks), failed, verdicts })
}

/// The scores on `problem`, and the ranks. Nothing is kept, since the transaction may be undone.
fn figures(db: &Connection, catalog: &Catalog, problem: &str) -> Outcome<(Figures, Figures)> {
    let (mut scores, mut ranks, students) = (Figures::new(), Figures::new(), accounts::students(db)?);
    for exercise in catalog.exercises_of(&Account::new("", "", Role::Teacher), problem).unwrap_or_default() {
        let assignment = exercise.assignment;
        for student in &students {
            let score = Record::read(db, exercise, student)?.standing().score;
            scores.push((student.id.clone(), assignment.name.clone(), score));
        }
        if assignment.table.kind == AssignmentKind::Contest {
            let contest = Contests::default().get(db, catalog, assignment, Audience::Staff)?;
            let mut rows = Vec::from_iter(&contest.rows);
            rows.sort_by_key(|row| row.contestant);
            let id_of = |place: usize| contest.contestants[place].id.clone();
            ranks
                .extend(rows.iter().map(|row| (id_of(row.contestant), assignment.name.clone(), Some(row.rank as f64))));
        }
    }
    Ok((scores, ranks))
}

/// Both list the same people, in the same order.
fn moves(before: Figures, after: Figures) -> Vec<Move> {
    let both = before.into_iter().zip(after).filter(|(before, after)| before.2 != after.2);
    both.map(|((user, assignment, before), (.., after))| Move { user, assignment, before, after }).collect()
}
