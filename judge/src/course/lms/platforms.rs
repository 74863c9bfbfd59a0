//! The platforms that the judge is registered with, and the secrets by which a teacher allows a registration.

use rusqlite::Connection;

use crate::course::accounts::{self, Account};
use crate::course::credentials::{hash_of, new_secret};
use crate::course::database::{Queries, now};
use crate::course::log;
use crate::course::refusal::{Outcome, Refusal};
use crate::lti::Platform;

/// An administrator may take days to answer.
const SECRET_LIFETIME: i64 = 14 * 86_400;

/// Each with its number.
pub fn all(db: &Connection) -> Outcome<Vec<(i64, Platform)>> {
    let all: Vec<(i64, String)> = db.all("SELECT id, platform FROM lti_platforms", [], |row| row.try_into())?;
    all.iter().map(|(id, json)| Ok((*id, serde_json::from_str(json)?))).collect()
}

pub fn get(db: &Connection, id: i64) -> Outcome<Platform> {
    let unknown = || Refusal::NotFound("that platform is not registered here; ask your teacher".into());
    all(db)?.into_iter().find(|(own, _)| *own == id).map(|(_, platform)| platform).ok_or_else(unknown)
}

/// It replaces one of the same issuer and client id, whose contexts stay connected.
pub fn save(db: &Connection, actor: &str, platform: &Platform) -> Outcome<()> {
    let Platform { issuer, client_id, .. } = platform;
    let sql = "INSERT INTO lti_platforms (issuer, client_id, platform) VALUES (?1, ?2, ?3)
        ON CONFLICT DO UPDATE SET platform = ?3";
    db.run(sql, (issuer, client_id, serde_json::to_string(platform)?))?;
    log::add(db, actor, format!("registered the judge with {issuer}, as {client_id}"))
}

pub fn remove(db: &Connection, actor: &str, id: i64) -> Outcome<()> {
    let Platform { issuer, client_id, .. } = get(db, id)?;
    if db.count("SELECT count(*) FROM lti_contexts WHERE platform = ?", [id])? > 0 {
        return Err(Refusal::NotReady("courses of that platform are connected; disconnect them first".into()));
    }
    db.run("DELETE FROM lti_platforms WHERE id = ?", [id])?;
    log::add(db, actor, format!("removed the registration with {issuer}, as {client_id}"))
}

/// It ends the teacher's last one.
pub fn issue_secret(db: &Connection, teacher: &Account) -> Outcome<String> {
    let secret = new_secret()?;
    let values = (&teacher.id, hash_of(&secret), now() + SECRET_LIFETIME);
    db.run("INSERT OR REPLACE INTO lti_secrets VALUES (?, ?, ?)", values).map(|_| secret)
}

/// The teacher who made it, if it is still good.
pub fn secret_owner(db: &Connection, secret: &str) -> Outcome<Account> {
    let sql = "SELECT account FROM lti_secrets WHERE hash = ? AND expires > ?";
    let id: Option<String> = db.first(sql, (hash_of(secret.trim()), now()), |row| row.get(0))?;
    let owner = id.map(|id| accounts::get(db, &id)).transpose()?.filter(|it| it.is_teacher() && !it.is_disabled);
    let cause = "this address is wrong, used or too old; a teacher makes a new one on the page LMS";
    owner.ok_or_else(|| Refusal::NotFound(cause.into()))
}

pub fn use_secret(db: &Connection, secret: &str) -> Outcome<Account> {
    let owner = secret_owner(db, secret)?;
    db.run("DELETE FROM lti_secrets WHERE hash = ?", [hash_of(secret.trim())]).map(|_| owner)
}
