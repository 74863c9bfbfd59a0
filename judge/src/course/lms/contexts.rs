//! The contexts that a teacher has connected, and their gradebooks' columns. A registration may serve a whole
//! university, so nobody gets in from any other context.

use rusqlite::Connection;

use super::platforms;
use crate::course::database::{Queries, now};
use crate::course::log;
use crate::course::refusal::{Outcome, Refusal};
use crate::lti::{Column, Launch, Platform};
use crate::model::text::clipped;

const READING_INTERVAL: i64 = 15 * 60;

pub struct Context {
    pub id: i64,
    pub platform: Platform,
    /// It is safe to show.
    pub title: String,
    /// These two are empty if the platform does not offer them.
    pub roster_address: String,
    pub columns_address: String,
    /// Of the roster and the columns.
    pub last_reading: Option<i64>,
    pub next_reading: i64,
    pub fault: Option<String>,
}

fn selected(db: &Connection, condition: &str, values: impl rusqlite::Params) -> Outcome<Vec<Context>> {
    let sql = format!(
        "SELECT id, platform, title, roster_address, columns_address, last_reading, next_reading, fault
        FROM lti_contexts WHERE {condition}"
    );
    let with_platform = |(id, platform, title, roster_address, columns_address, last_reading, next_reading, fault)| {
        let platform = platforms::get(db, platform)?;
        Ok(Context { id, platform, title, roster_address, columns_address, last_reading, next_reading, fault })
    };
    db.all(&sql, values, |row| row.try_into())?.into_iter().map(with_platform).collect()
}

pub fn all(db: &Connection) -> Outcome<Vec<Context>> {
    selected(db, "true", [])
}

pub fn get(db: &Connection, id: i64) -> Outcome<Context> {
    let gone = || Refusal::NotFound("that course is no longer connected; ask your teacher".into());
    selected(db, "id = ?", [id])?.pop().ok_or_else(gone)
}

pub fn of_launch(db: &Connection, platform: i64, launch: &Launch) -> Outcome<Option<Context>> {
    let values = (platform, &launch.deployment_id, &launch.context_id);
    Ok(selected(db, "platform = ? AND deployment = ? AND context = ?", values)?.pop())
}

pub fn title_in(launch: &Launch) -> String {
    clipped(if launch.context_title.is_empty() { &launch.context_id } else { &launch.context_title }.as_bytes(), 200)
}

pub fn connect(db: &Connection, actor: &str, platform: i64, launch: &Launch) -> Outcome<Context> {
    let (issuer, title) = (platforms::get(db, platform)?.issuer, title_in(launch));
    let sql = "INSERT INTO lti_contexts (platform, deployment, context, title) VALUES (?1, ?2, ?3, ?4)
        ON CONFLICT DO UPDATE SET title = ?4 RETURNING id";
    let id = db.count(sql, (platform, &launch.deployment_id, &launch.context_id, &title))?;
    log::add(db, actor, format!("connected the course {title} of {issuer}"))?;
    get(db, id)
}

impl Context {
    /// Keeps the addresses that the platform has signed.
    pub fn note(&self, db: &Connection, launch: &Launch) -> Outcome<()> {
        for (name, old, new) in [
            ("title", &self.title, &title_in(launch)),
            ("roster_address", &self.roster_address, &launch.roster_address),
            ("columns_address", &self.columns_address, &launch.columns_address),
        ] {
            if !new.is_empty() && new != old {
                let sql = format!("UPDATE lti_contexts SET {name} = ?, next_reading = next_reading * ? WHERE id = ?");
                db.run(&sql, (new, !old.is_empty(), self.id))?;
            }
        }
        // A column that changed its assignment would be emptied, so a name that is only missing changes nothing.
        if launch.deep_linking.is_none() && !launch.column_address.is_empty() && !launch.assignment.is_empty() {
            let sql = "INSERT INTO lti_columns (context, address, assignment) VALUES (?1, ?2, ?3)
                ON CONFLICT DO UPDATE SET assignment = ?3 WHERE assignment != ?3";
            db.run(sql, (self.id, &launch.column_address, &launch.assignment))?;
        }
        Ok(())
    }

    /// A launch says best which assignment a column is for. The list counts where it is new, or has changed.
    pub(super) fn set_columns(&self, db: &Connection, listed: &[Column]) -> Outcome<()> {
        let sql = "INSERT INTO lti_columns (context, address, assignment, listed_as) VALUES (?1, ?2, ?3, ?3)
            ON CONFLICT DO UPDATE SET assignment = iif(listed_as IS NULL OR ?3 = '', assignment, ?3), listed_as = ?3
            WHERE listed_as IS NOT ?3";
        listed.iter().try_for_each(|it| db.run(sql, (self.id, &it.address, &it.assignment)).map(drop))?;
        let sql = "DELETE FROM lti_columns
            WHERE context = ? AND listed_as IS NOT NULL AND address NOT IN (SELECT value FROM json_each(?))";
        let addresses = Vec::from_iter(listed.iter().map(|column| &column.address));
        db.run(sql, (self.id, serde_json::to_string(&addresses)?)).map(drop)
    }

    pub fn read_soon(&self, db: &Connection) -> Outcome<()> {
        db.run("UPDATE lti_contexts SET next_reading = 0 WHERE id = ?", [self.id]).map(drop)
    }

    /// It comes first, so that a wish for another reading meanwhile is not lost. It returns the newest addresses.
    pub(super) fn begin_reading(&self, db: &Connection) -> Outcome<Self> {
        db.run("UPDATE lti_contexts SET next_reading = ? WHERE id = ?", [now() + READING_INTERVAL, self.id])?;
        get(db, self.id)
    }

    pub(super) fn end_reading(&self, db: &Connection, fault: Option<String>) -> Outcome<()> {
        db.run("UPDATE lti_contexts SET last_reading = ?, fault = ? WHERE id = ?", (now(), fault, self.id)).map(drop)
    }
}
