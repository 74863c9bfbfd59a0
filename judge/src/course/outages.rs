//! The times at which the server was not there, and giving them back.

use std::fs::File;
use std::time::SystemTime;

use rusqlite::Connection;

use super::accounts::Account;
use super::catalog::Assignment;
use super::database::{Queries, now};
use super::refusal::{Outcome, Refusal};
use super::state::Course;
use super::{log, timing};
use crate::base::files::shown;
use crate::config::AssignmentKind;
use crate::model::Context;
use crate::model::text::exact_span;

/// Its time of change is the last moment at which the server was known to run. That costs no write of the database.
const ALIVE_FILE: &str = "last-alive";
/// While it runs, a longer gap means that the machine slept or stalled.
const MAX_GAP_SECONDS: i64 = 15;

pub struct Outage {
    /// It also tells outages apart.
    pub down: i64,
    pub up: i64,
    pub is_given_back: bool,
}

impl Course {
    /// Call it every second or so.
    pub(super) fn note_alive(&self, is_starting: bool) -> Outcome<()> {
        let path = self.database.folder.join(ALIVE_FILE);
        let last =
            path.metadata().and_then(|it| it.modified()).ok().and_then(|time| jiff::Timestamp::try_from(time).ok());
        let least = if is_starting { 1 } else { MAX_GAP_SECONDS };
        if let Some(down) = last.map(|last| last.as_second()).filter(|down| now() - down >= least) {
            self.database.write(|db| db.run("INSERT OR REPLACE INTO outages VALUES (?, ?)", (down, now())))?;
        }
        Ok(File::create(&path).and_then(|file| file.set_modified(SystemTime::now())).in_file(shown(&path))?)
    }
}

/// Those that cost someone time in an exam or a contest, the latest first.
pub fn during(db: &Connection, assignment: &Assignment) -> Outcome<Vec<Outage>> {
    if assignment.table.kind == AssignmentKind::Homework {
        return Ok(Vec::new());
    }
    let sql = "SELECT down, up, EXISTS (SELECT 1 FROM outages_given_back WHERE outage = down AND assignment = ?)
        FROM outages WHERE up > ? ORDER BY down DESC";
    let mut all = db.all(sql, (&assignment.name, assignment.opens.unwrap_or_default()), |row| {
        Ok(Outage { down: row.get(0)?, up: row.get(1)?, is_given_back: row.get(2)? })
    })?;
    if all.is_empty() {
        return Ok(all);
    }
    let mut spans = Vec::from_iter(timing::sitters(db, assignment)?.iter().map(|(_, it)| (it.started, it.closes)));
    spans.push((assignment.opens, timing::closes_for_all(db, assignment)?));
    all.retain(|it| {
        spans.iter().any(|span| matches!(span, (Some(start), Some(end)) if *start < it.up && it.down < *end))
    });
    Ok(all)
}

pub fn give_back(db: &Connection, actor: &Account, assignment: &Assignment, down: i64) -> Outcome<()> {
    let open = during(db, assignment)?.into_iter().find(|outage| outage.down == down && !outage.is_given_back);
    let Outage { up, .. } =
        open.ok_or_else(|| Refusal::NotReady("that time has been given back, or was not lost; look again".into()))?;
    timing::give_back(db, assignment, down, up)?;
    db.run("INSERT INTO outages_given_back VALUES (?, ?)", (down, &assignment.name))?;
    log::add(db, &actor.id, format!("gave back an outage of {} in {}", exact_span(up - down), assignment.title))
}
