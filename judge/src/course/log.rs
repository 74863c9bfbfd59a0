//! Who changed a mark, a deadline or a role, and when. An entry is written in the transaction of its change.

use rusqlite::Connection;

use super::database::{Queries, now};
use super::refusal::Outcome;

/// No account's id has brackets.
pub const COMMAND_LINE: &str = "(command line)";
pub const LMS: &str = "(LMS)";
pub const PROJECT_FILES: &str = "(judge.toml)";

pub struct Entry {
    pub id: i64,
    pub time: i64,
    pub actor: String,
    pub change: String,
}

pub fn add(db: &Connection, actor: &str, change: String) -> Outcome<()> {
    db.run("INSERT INTO log (time, actor, change) VALUES (?, ?, ?)", (now(), actor, change)).map(drop)
}

/// For an entry that names an account. It goes when the account is removed.
pub fn add_about(db: &Connection, actor: &str, account: &str, change: String) -> Outcome<()> {
    db.run("INSERT INTO log (time, actor, change, account) VALUES (?, ?, ?, ?)", (now(), actor, change, account))
        .map(drop)
}

/// The newest first.
pub fn before(db: &Connection, id: i64, count: usize) -> Outcome<Vec<Entry>> {
    db.all("SELECT id, time, actor, change FROM log WHERE id < ? ORDER BY id DESC LIMIT ?", (id, count), |row| {
        Ok(Entry { id: row.get(0)?, time: row.get(1)?, actor: row.get(2)?, change: row.get(3)? })
    })
}
