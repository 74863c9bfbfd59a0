//! Who works with whom. Changes of team are kept with their times, so a new roster moves no grade that was due.

use rusqlite::Connection;

use super::catalog::Assignment;
use super::database::Queries;
use super::log;
use super::refusal::{Outcome, Refusal};
use crate::model::text::clipped;

const MAX_NAME: usize = 200;

/// Each account's team at the time `?1`.
const AT_TIME: &str = "SELECT account, team FROM team_changes AS it WHERE team != ''
    AND since = (SELECT max(since) FROM team_changes WHERE account = it.account AND since <= ?1)";

/// Today's.
pub fn current(db: &Connection, account: &str) -> Outcome<Option<String>> {
    team_at(db, account, i64::MAX)
}

pub fn are_any(db: &Connection) -> Outcome<bool> {
    Ok(db.count("SELECT EXISTS (SELECT 1 FROM team_changes)", [])? > 0)
}

fn team_at(db: &Connection, account: &str, time: i64) -> Outcome<Option<String>> {
    db.first(&format!("{AT_TIME} AND account = ?2"), (time, account), |row| row.get(1))
}

/// The time whose teams an assignment has, if it has any: when it was due or, if that is later, its first submission.
fn as_of(db: &Connection, assignment: &Assignment) -> Outcome<Option<i64>> {
    let Some(due) = assignment.teams_as_of else { return Ok(None) };
    let sql = "SELECT submitted FROM submissions WHERE assignment = ? ORDER BY submitted LIMIT 1";
    Ok(Some(db.first(sql, [&assignment.name], |row| row.get(0))?.unwrap_or(i64::MAX).max(due)))
}

/// There is none in an assignment without teams.
pub fn team_of(db: &Connection, assignment: &Assignment, account: &str) -> Outcome<Option<String>> {
    as_of(db, assignment)?.map_or(Ok(None), |time| team_at(db, account, time))
}

/// The ids of those who share their submissions with `account`, which is one of them.
pub fn members(db: &Connection, assignment: &Assignment, account: &str) -> Outcome<Vec<String>> {
    let Some(team) = team_of(db, assignment, account)? else { return Ok(vec![account.into()]) };
    let is_student = "(SELECT role FROM accounts WHERE id = account) = 'student'";
    let sql = format!("{AT_TIME} AND team = ?2 AND (account = ?3 OR {is_student})");
    db.all(&sql, (as_of(db, assignment)?, team, account), |row| row.get(0))
}

/// The same, as a JSON list for SQLite's `json_each`.
pub(super) fn members_json(db: &Connection, assignment: &Assignment, account: &str) -> Outcome<String> {
    Ok(serde_json::to_string(&members(db, assignment, account)?)?)
}

/// With an empty name, they are in no team from `time` on.
pub fn set(db: &Connection, actor: &str, account: &str, team: &str, time: i64) -> Outcome<()> {
    let team = Vec::from_iter(team.split_whitespace()).join(" ");
    if team.chars().count() > MAX_NAME {
        let start = clipped(team.as_bytes(), 30);
        return Err(Refusal::Invalid(format!(
            "the team `{start}` has too long a name; use at most {MAX_NAME} letters"
        )));
    } else if current(db, account)?.unwrap_or_default() == team {
        return Ok(());
    }
    db.run("INSERT INTO team_changes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET team = ?2", (account, &team, time))?;
    db.run(
        "UPDATE accounts SET revision = revision + 1 WHERE id IN (SELECT mate FROM teammates WHERE account = ?)",
        [account],
    )?;
    log::add_about(
        db,
        actor,
        account,
        format!("put {account} in {}", if team.is_empty() { "no team".into() } else { format!("the team {team}") }),
    )
}
