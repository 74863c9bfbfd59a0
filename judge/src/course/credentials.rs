//! Passwords, sessions, API tokens and sign-in links. Only hashes of them are stored.

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use rusqlite::Connection;

use super::accounts::{self, Account};
use super::database::{Queries, now};
use super::log;
use super::refusal::{Outcome, Refusal};
use crate::model::Context;

pub const MIN_PASSWORD: usize = 8;
const MAX_PASSWORD_BYTES: usize = 1000;
/// Of each kind, for one account. Past this, the oldest stops working.
const MAX_CREDENTIALS: usize = 50;
const DAY: i64 = 86_400;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Session,
    Token,
    /// Sets a password, once.
    Link,
    /// Says that a browser has signed in before. It lets nobody in.
    Browser,
}

/// What a secret stands for.
pub struct Credential {
    /// The link that makes the first teacher has none.
    pub account: Option<Account>,
    pub views_as: Option<Account>,
}

impl Kind {
    fn name(self) -> &'static str {
        ["session", "token", "link", "browser"][self as usize]
    }

    pub fn lifetime_seconds(self) -> i64 {
        if matches!(self, Self::Token | Self::Browser) { 365 * DAY } else { 30 * DAY }
    }
}

/// 192 random bits, in letters that are safe in an address.
pub fn new_secret() -> Outcome<String> {
    let mut bytes = [0; 24];
    getrandom::fill(&mut bytes).cannot("get random numbers")?;
    // The letter keeps a command line from taking it for a flag.
    Ok(format!("j{}", BASE64_URL_SAFE_NO_PAD.encode(bytes)))
}

/// A secret cannot be guessed, so a quick hash is enough.
pub(super) fn hash_of(secret: &str) -> String {
    blake3::hash(secret.as_bytes()).to_string()
}

/// Returns the secret, which is not kept.
pub fn issue(db: &Connection, kind: Kind, account: Option<&Account>) -> Outcome<String> {
    if let Some(Account { id, .. }) = account.filter(|account| account.is_disabled) {
        return Err(Refusal::Forbidden(format!("the account {id} is disabled; a teacher can reset it")));
    }
    let (secret, id) = (new_secret()?, account.map(|account| &account.id));
    let sql = "DELETE FROM credentials WHERE rowid IN
        (SELECT rowid FROM credentials WHERE account IS ? AND kind = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)";
    db.run(sql, (id, kind.name(), MAX_CREDENTIALS - 1))?;
    let values = (hash_of(&secret), kind.name(), id, now() + kind.lifetime_seconds());
    db.run("INSERT INTO credentials (hash, kind, account, expires) VALUES (?, ?, ?, ?)", values)?;
    Ok(secret)
}

pub fn find(db: &Connection, kind: Kind, secret: &str) -> Outcome<Option<Credential>> {
    let sql = "SELECT account, views_as FROM credentials WHERE hash = ? AND kind = ? AND expires > ?";
    let ids = db.first(sql, (hash_of(secret), kind.name(), now()), |row| Ok([row.get(0)?, row.get(1)?]))?;
    let Some(ids) = ids else { return Ok(None) };
    let [account, views_as] = ids.map(|id: Option<String>| id.map(|id| accounts::get(db, &id)).transpose());
    let (account, views_as) = (account?, views_as?);
    let is_valid = account.as_ref().map_or_else(|| accounts::has_teacher(db), |it| Ok(it.is_disabled)).map(|no| !no)?;
    let views_as = views_as.filter(|other| !other.is_staff() && account.as_ref().is_some_and(Account::is_staff));
    Ok(is_valid.then_some(Credential { account, views_as }))
}

pub fn revoke(db: &Connection, secret: &str) -> Outcome<()> {
    db.run("DELETE FROM credentials WHERE hash = ?", [hash_of(secret)]).map(drop)
}

pub fn revoke_all(db: &Connection, kind: Kind, account: Option<&Account>) -> Outcome<()> {
    let id = account.map(|account| &account.id);
    db.run("DELETE FROM credentials WHERE account IS ? AND kind = ?", (id, kind.name())).map(drop)
}

pub fn view_as(db: &Connection, session: &str, student: Option<&Account>) -> Outcome<()> {
    let id = student.map(|student| &student.id);
    db.run("UPDATE credentials SET views_as = ? WHERE hash = ?", (id, hash_of(session))).map(drop)
}

/// Ends all their ways to sign in, and returns the secret of a new link.
pub fn reset(db: &Connection, actor: &str, account: &Account) -> Outcome<String> {
    // Someone who knew the old password may have linked it. An identity stays with an account that was made for it.
    if db.count("SELECT count(*) FROM lti_identities WHERE account = ? AND is_linked", [&account.id])? > 0 {
        accounts::unlink(db, actor, account)?;
    }
    db.run("UPDATE accounts SET password_hash = NULL, is_disabled = 0 WHERE id = ?", [&account.id])?;
    db.run("DELETE FROM credentials WHERE account = ?", [&account.id])?;
    log::add_about(db, actor, &account.id, format!("reset the account of {}", account.id))?;
    issue(db, Kind::Link, Some(&accounts::get(db, &account.id)?))
}

/// Argon2id. It takes tens of milliseconds, so call it outside a transaction.
pub fn hash_password(password: &str) -> Outcome<String> {
    if password.chars().count() < MIN_PASSWORD || password.len() > MAX_PASSWORD_BYTES {
        return Err(Refusal::Invalid(format!("choose a password of {MIN_PASSWORD} to 250 characters")));
    }
    Ok(hasher().hash_password(password.as_bytes()).cannot("hash a password")?.to_string())
}

/// Ends their sessions and links.
pub fn set_password(db: &Connection, account: &Account, hash: &str) -> Outcome<()> {
    db.run("UPDATE accounts SET password_hash = ? WHERE id = ?", [hash, &account.id])?;
    [Kind::Session, Kind::Link].into_iter().try_for_each(|kind| revoke_all(db, kind, Some(account)))
}

pub fn password_hash(db: &Connection, id: &str) -> Outcome<Option<String>> {
    let sql = "SELECT password_hash FROM accounts WHERE id = ? AND NOT is_disabled";
    Ok(db.first(sql, [id.trim()], |row| row.get(0))?.flatten())
}

/// It takes as long with no hash, so that the time does not tell which accounts there are.
pub fn is_password(password: &str, hash: Option<&str>) -> bool {
    match hash.and_then(|hash| PasswordHash::new(hash).ok()) {
        Some(hash) => hasher().verify_password(password.as_bytes(), &hash).is_ok(),
        None => {
            _ = std::hint::black_box(hasher().hash_password(password.as_bytes()));
            false
        }
    }
}

/// With 46 MiB and one pass, which is one of OWASP's settings. Of blocks under 32 MiB, glibc would keep several.
fn hasher() -> Argon2<'static> {
    Params::new(46 << 10, 1, 1, None).unwrap_or_default().into()
}
