//! From when a contest's scoreboard hides verdicts, and its thaw.

use rusqlite::Connection;

use super::accounts::Account;
use super::catalog::{Assignment, Catalog};
use super::database::{Database, Queries, now};
use super::log;
use super::refusal::{Outcome, Refusal};
use crate::config::AssignmentKind;

/// Times are seconds since 1970.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Freeze {
    /// There is none if the contest has no freeze.
    pub since: Option<i64>,
    pub thawed: Option<i64>,
}

impl Freeze {
    /// Once it has begun, a later `closes` does not move it, since that would show what was hidden. Another `freeze`
    /// does, and so does an `opens` after it: that is another contest.
    pub fn of(db: &Connection, contest: &Assignment) -> Outcome<Self> {
        let Some(planned) = planned(contest) else { return Ok(Self::default()) };
        let since = begun(db, contest)?.map_or(planned, |begun| begun.min(planned));
        let sql = "SELECT time FROM thaws WHERE assignment = ? AND time >= ?";
        Ok(Self { since: Some(since), thawed: db.first(sql, (&contest.name, since), |row| row.get(0))? })
    }

    /// The time from which runs are hidden from contestants. It may be still to come.
    pub fn hides_from(self) -> Option<i64> {
        self.since.filter(|_| self.thawed.is_none())
    }
}

fn planned(contest: &Assignment) -> Option<i64> {
    let by = contest.table.freeze.filter(|by| by.0 > 0)?;
    Some(contest.closes? - by.0).max(contest.opens)
}

fn begun(db: &Connection, contest: &Assignment) -> Outcome<Option<i64>> {
    let sql = "SELECT since FROM freezes WHERE assignment = ? AND length = ? AND since >= ?";
    db.first(sql, (&contest.name, contest.table.freeze.map(|it| it.0), contest.opens), |row| row.get(0))
}

impl Catalog {
    /// Call it every second or so, and before another catalog takes this one's place.
    pub(super) fn note_freezes(&self, database: &Database) -> Outcome<()> {
        for (contest, since) in self.assignments.iter().filter_map(|it| Some((it, planned(it)?))) {
            if since <= now() && database.read(|db| begun(db, contest))?.is_none() {
                let values = (&contest.name, since, contest.table.freeze.map(|it| it.0));
                database.write(|db| db.run("INSERT OR REPLACE INTO freezes VALUES (?, ?, ?)", values))?;
            }
        }
        Ok(())
    }
}

/// Ends the freeze, for good.
pub fn thaw(db: &Connection, actor: &Account, contest: &Assignment) -> Outcome<()> {
    if contest.table.kind != AssignmentKind::Contest {
        return Err(Refusal::Invalid(format!("{} is no contest, so it has no freeze; check the name", contest.title)));
    }
    match Freeze::of(db, contest)?.hides_from() {
        None => Ok(()),
        Some(since) if now() < since => {
            Err(Refusal::NotReady("it is not frozen yet; to have no freeze, take `freeze` out of judge.toml".into()))
        }
        Some(_) => {
            db.run("INSERT OR REPLACE INTO thaws VALUES (?, ?)", (&contest.name, now()))?;
            log::add(db, &actor.id, format!("thawed the scoreboard of {}", contest.title))
        }
    }
}
