//! Submissions, their files and their results, as the database holds them.

use rusqlite::{Connection, Row};

use super::database::Queries;
use super::exercise::{Exercise, Terms};
use super::refusal::Outcome;
use super::uploads::Files;
use crate::model::Judgement;

const COLUMNS: &str = "id, account, assignment, problem, submitted, uploader, needs_judging, fault, summary, problem_digest, \
    is_from_draft, is_practice";

#[derive(Clone)]
pub struct Submission {
    pub id: i64,
    pub account: String,
    pub assignment: String,
    pub problem: String,
    pub submitted: i64,
    pub uploader: String,
    /// It is a draft, which was submitted when an exam's time ended.
    pub is_from_draft: bool,
    pub(super) came_as_practice: bool,
    pub needs_judging: bool,
    pub fault: Option<String>,
    pub(super) summary: Option<String>,
    pub(super) problem_digest: Option<String>,
}

/// Which submissions to list. The newest come first.
#[derive(Default)]
pub struct Filter {
    /// The list also has the work of all who were ever in a team with them.
    pub account: Option<String>,
    pub assignment: Option<String>,
    pub problem: Option<String>,
    /// An id.
    pub before: Option<i64>,
}

impl Submission {
    pub(super) fn is_practice(&self, exercise: Exercise, terms: &Terms) -> bool {
        self.came_as_practice || exercise.is_practice(terms, self.submitted)
    }
}

fn read(row: &Row) -> rusqlite::Result<Submission> {
    Ok(Submission {
        id: row.get(0)?,
        account: row.get(1)?,
        assignment: row.get(2)?,
        problem: row.get(3)?,
        submitted: row.get(4)?,
        uploader: row.get(5)?,
        needs_judging: row.get(6)?,
        fault: row.get(7)?,
        summary: row.get(8)?,
        problem_digest: row.get(9)?,
        is_from_draft: row.get(10)?,
        came_as_practice: row.get(11)?,
    })
}

pub fn find(db: &Connection, id: i64) -> Outcome<Option<Submission>> {
    db.first(&format!("SELECT {COLUMNS} FROM submissions WHERE id = ?"), [id], read)
}

pub fn list(db: &Connection, filter: &Filter, count: usize) -> Outcome<Vec<Submission>> {
    // The pluses keep SQLite from sorting all of a problem's submissions for one page of them.
    let whose = if filter.account.is_some() {
        "account IN (SELECT mate FROM teammates WHERE teammates.account = ?1)"
    } else {
        "?1 IS NULL"
    };
    let sql = format!(
        "SELECT {COLUMNS} FROM submissions WHERE id IN (SELECT id FROM submissions
            WHERE {whose} AND (?2 IS NULL OR +assignment = ?2) AND (?3 IS NULL OR +problem = ?3) AND id < ?4
            ORDER BY id DESC LIMIT ?5)
        ORDER BY id DESC"
    );
    let Filter { account, assignment, problem, before } = filter;
    db.all(&sql, (account, assignment, problem, before.unwrap_or(i64::MAX), count), read)
}

/// The oldest first. `accounts` is a JSON list.
pub(super) fn of_accounts(
    db: &Connection,
    accounts: &str,
    assignment: &str,
    problem: &str,
) -> Outcome<Vec<Submission>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM submissions INDEXED BY submissions_by_account
        WHERE account IN (SELECT value FROM json_each(?)) AND assignment = ? AND problem = ? ORDER BY submitted, id"
    );
    db.all(&sql, [accounts, assignment, problem], read)
}

pub(super) fn to_judge(db: &Connection) -> Outcome<Vec<(i64, String, bool)>> {
    let sql = "SELECT id, account, summary IS NULL AND fault IS NULL FROM submissions INDEXED BY submissions_to_judge
        WHERE needs_judging
        UNION ALL SELECT submission, '', 0 FROM new_results WHERE NOT is_done ORDER BY 3 DESC, 1";
    db.all(sql, [], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))
}

/// Those on which the judge failed, the newest first.
pub fn with_fault(db: &Connection, count: usize) -> Outcome<Vec<Submission>> {
    let sql = format!(
        "SELECT {COLUMNS} FROM submissions INDEXED BY submissions_to_judge
        WHERE needs_judging AND fault IS NOT NULL ORDER BY id DESC LIMIT ?"
    );
    db.all(&sql, [count], read)
}

/// Whether any result is from another version of the problem.
pub fn has_stale(db: &Connection, problem: &str, digest: &str) -> Outcome<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM submissions WHERE problem = ?1 AND problem_digest < ?2)
        OR EXISTS (SELECT 1 FROM submissions WHERE problem = ?1 AND problem_digest > ?2)";
    Ok(db.count(sql, [problem, digest])? > 0)
}

/// Each assignment and problem that has submissions. It takes one step of the index for each.
pub fn exercises(db: &Connection) -> Outcome<Vec<(String, String)>> {
    // A comparison of the two columns together would step through all that are equal.
    let sql = "SELECT * FROM (SELECT assignment, problem FROM submissions WHERE assignment = ?1 AND problem > ?2
            ORDER BY problem LIMIT 1)
        UNION ALL SELECT * FROM (SELECT assignment, problem FROM submissions WHERE assignment > ?1
            ORDER BY assignment, problem LIMIT 1)
        ORDER BY 1, 2";
    let mut all: Vec<(String, String)> = Vec::new();
    while let Some(next) =
        db.first(sql, all.last().cloned().unwrap_or_default(), |row| Ok((row.get(0)?, row.get(1)?)))?
    {
        all.push(next);
    }
    Ok(all)
}

pub fn has_students_work(db: &Connection, assignment: &str, problem: &str) -> Outcome<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM submissions JOIN accounts ON accounts.id = account
        WHERE assignment = ? AND problem = ? AND role = 'student')";
    Ok(db.count(sql, [assignment, problem])? > 0)
}

/// The assignments in which someone has submitted a problem.
pub(super) fn assignments_of(db: &Connection, account: &str, problem: &str) -> Outcome<Vec<String>> {
    let sql = "SELECT DISTINCT assignment FROM submissions INDEXED BY submissions_by_account
        WHERE account = ? AND problem = ?";
    db.all(sql, [account, problem], |row| row.get(0))
}

pub fn files(db: &Connection, id: i64) -> Outcome<Files> {
    let sql = "SELECT name, content FROM files WHERE submission = ?";
    Ok(Files(db.all(sql, [id], |row| Ok((row.get(0)?, row.get(1)?)))?.into_iter().collect()))
}

pub fn file(db: &Connection, id: i64, name: &str) -> Outcome<Option<Vec<u8>>> {
    db.first("SELECT content FROM files WHERE submission = ? AND name = ?", (id, name), |row| row.get(0))
}

pub fn file_names(db: &Connection, id: i64) -> Outcome<Vec<String>> {
    db.all("SELECT name FROM files WHERE submission = ? ORDER BY name", [id], |row| row.get(0))
}

/// All of it, so it is for staff.
pub fn result(db: &Connection, id: i64) -> Outcome<Option<Judgement>> {
    let json: Option<String> =
        db.first("SELECT judgement FROM results WHERE submission = ?", [id], |row| row.get(0))?;
    Ok(json.map(|json| serde_json::from_str(&json)).transpose()?)
}

pub(super) fn runs(db: &Connection, id: i64) -> Outcome<Option<String>> {
    db.first("SELECT runs FROM results WHERE submission = ?", [id], |row| row.get(0))
}

/// The rejudge that waits for this submission, if any, and whether it is to run every case.
pub(super) fn waiting_rejudge(db: &Connection, id: i64) -> Outcome<Option<(i64, bool)>> {
    let sql =
        "SELECT rejudge, is_forced FROM new_results JOIN rejudges ON id = rejudge WHERE submission = ? AND NOT is_done";
    db.first(sql, [id], |row| row.try_into())
}

/// A result, as the database holds it.
pub(super) struct StoredResult {
    judgement: String,
    summary: String,
    runs: String,
    problem_digest: String,
}

impl StoredResult {
    pub fn new(judgement: &Judgement, runs: String, problem_digest: String) -> Outcome<Self> {
        let mut summary = Judgement { cases: Vec::new(), build: Default::default(), ..judgement.clone() };
        summary.build.language.clone_from(&judgement.build.language);
        let (judgement, summary) = (serde_json::to_string(judgement)?, serde_json::to_string(&summary)?);
        Ok(Self { judgement, summary, runs, problem_digest })
    }

    /// It replaces any earlier result.
    pub fn store(&self, db: &Connection, id: i64) -> Outcome<()> {
        db.run("INSERT OR REPLACE INTO results VALUES (?, ?, ?)", (id, &self.judgement, &self.runs))?;
        let sql =
            "UPDATE submissions SET needs_judging = 0, fault = NULL, summary = ?, problem_digest = ? WHERE id = ?";
        db.run(sql, (&self.summary, &self.problem_digest, id)).map(drop)
    }

    pub fn store_for_rejudge(&self, db: &Connection, rejudge: i64, id: i64) -> Outcome<()> {
        let sql = "UPDATE new_results SET is_done = 1, judgement = ?, summary = ?, runs = ?, problem_digest = ?
            WHERE rejudge = ? AND submission = ?";
        db.run(sql, (&self.judgement, &self.summary, &self.runs, &self.problem_digest, rejudge, id)).map(drop)
    }
}

/// Returns whether it is a new one.
pub(super) fn store_fault(db: &Connection, id: i64, rejudge: Option<i64>, fault: &str) -> Outcome<bool> {
    let sql = "UPDATE new_results SET is_done = 1, fault = ? WHERE rejudge = ? AND submission = ?";
    db.run(sql, (fault, rejudge, id))?;
    Ok(db.run("UPDATE submissions SET fault = ?1 WHERE id = ?2 AND needs_judging AND fault IS NOT ?1", (fault, id))?
        > 0)
}
