//! The people of a course, and their roles.

use std::fmt;

use rusqlite::{Connection, Row};
use serde::Deserialize;

use super::database::Queries;
use super::log;
use super::refusal::{Outcome, Refusal};
use crate::model::Student;
use crate::model::text::{clipped, visible};

const MAX_ID: usize = 100;
pub(super) const MAX_NAME: usize = 200;
const COLUMNS: &str = "id, name, role, section, aliases, password_hash IS NOT NULL, is_disabled, revision,
    EXISTS (SELECT 1 FROM lti_identities WHERE account = accounts.id AND has_entered),
    EXISTS (SELECT 1 FROM lti_identities WHERE account = accounts.id)";

/// Each may do all that those before it may.
#[derive(Debug, Clone, Copy, Default, PartialEq, PartialOrd, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    #[default]
    Student,
    /// Sees and marks all work, but changes no role, date or setting.
    Assistant,
    Teacher,
}

#[derive(Debug, Clone, Default)]
pub struct Account {
    /// Letter case does not tell two apart.
    pub id: String,
    pub name: String,
    pub role: Role,
    pub section: String,
    pub aliases: Vec<String>,
    pub has_password: bool,
    pub has_come_by_lms: bool,
    pub has_lms_identity: bool,
    pub is_disabled: bool,
    /// It is not stored. Whoever identifies a viewer fills it in.
    pub exams: ExamAccess,
    pub(super) revision: i64,
}

/// What exams do to what a student may see. By default they see the problems of none.
#[derive(Debug, Clone, Default)]
pub struct ExamAccess {
    /// The exam that they are sitting. All else is closed to them.
    pub running: Option<String>,
    /// Those whose problems they may see.
    pub shown: Vec<String>,
}

impl Role {
    pub const ALL: [Self; 3] = [Self::Student, Self::Assistant, Self::Teacher];
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(["student", "assistant", "teacher"][*self as usize])
    }
}

impl Account {
    pub fn new(id: &str, name: &str, role: Role) -> Self {
        Self { id: id.trim().into(), name: name.trim().into(), role, ..Self::default() }
    }

    pub fn is_staff(&self) -> bool {
        self.role != Role::Student
    }

    pub fn is_teacher(&self) -> bool {
        self.role == Role::Teacher
    }

    /// Its id may be an address that is not its owner's, so a sign-in link for it could go to someone else.
    pub fn is_of_lms_only(&self) -> bool {
        self.has_lms_identity && !self.has_password
    }

    /// It is safe to show.
    pub fn label(&self) -> String {
        visible(if self.name.is_empty() { &self.id } else { &self.name })
    }

    pub fn state(&self) -> &'static str {
        match (self.is_disabled, self.has_password || self.has_come_by_lms) {
            (true, _) => "disabled",
            (false, true) => "active",
            (false, false) => "no password yet",
        }
    }

    pub fn as_student(&self) -> Student {
        Student { id: self.id.clone(), name: self.name.clone(), aliases: self.aliases.clone(), ..Student::default() }
    }

    fn read(row: &Row) -> rusqlite::Result<Self> {
        let (role, aliases): (String, String) = (row.get(2)?, row.get(4)?);
        Ok(Self {
            id: row.get(0)?,
            name: row.get(1)?,
            role: Role::ALL.into_iter().find(|known| known.to_string() == role).unwrap_or_default(),
            section: row.get(3)?,
            aliases: serde_json::from_str(&aliases).unwrap_or_default(),
            has_password: row.get(5)?,
            has_come_by_lms: row.get(8)?,
            has_lms_identity: row.get(9)?,
            is_disabled: row.get(6)?,
            exams: ExamAccess::default(),
            revision: row.get(7)?,
        })
    }

    pub(super) fn check(&self) -> Outcome<()> {
        let is_plain = |sign: char| sign.is_alphanumeric() || " .-_@+'".contains(sign);
        if !self.id.starts_with(char::is_alphanumeric) || !self.id.chars().all(is_plain) || self.id.len() > MAX_ID {
            return Err(Refusal::Invalid(format!(
                "`{}` cannot be an id; start it with a letter or a digit, \
                 and use at most {MAX_ID} of those and . - _ @ +",
                clipped(self.id.as_bytes(), MAX_ID)
            )));
        }
        if self.name.chars().count().max(self.section.chars().count()) > MAX_NAME {
            return Err(Refusal::Invalid(format!(
                "the name of {} is too long; use at most {MAX_NAME} letters",
                self.id
            )));
        }
        Ok(())
    }
}

pub fn find(db: &Connection, id: &str) -> Outcome<Option<Account>> {
    db.first(&format!("SELECT {COLUMNS} FROM accounts WHERE id = ?"), [id.trim()], Account::read)
}

pub fn get(db: &Connection, id: &str) -> Outcome<Account> {
    let unknown = || format!("there is no account `{}`; check the list of accounts", clipped(id.as_bytes(), MAX_ID));
    find(db, id)?.ok_or_else(|| Refusal::NotFound(unknown()))
}

/// In the natural order of their ids.
pub fn all(db: &Connection) -> Outcome<Vec<Account>> {
    let mut all = db.all(&format!("SELECT {COLUMNS} FROM accounts"), [], Account::read)?;
    all.sort_by(|a, b| alphanumeric_sort::compare_str(&a.id, &b.id));
    Ok(all)
}

/// With those who are disabled, since their work stays.
pub fn students(db: &Connection) -> Outcome<Vec<Account>> {
    Ok(all(db)?.into_iter().filter(|account| !account.is_staff()).collect())
}

pub fn has_teacher(db: &Connection) -> Outcome<bool> {
    Ok(db.count("SELECT count(*) FROM accounts WHERE role = 'teacher' AND NOT is_disabled", [])? > 0)
}

pub fn add(db: &Connection, actor: &str, new: &Account) -> Outcome<()> {
    new.check()?;
    if let Some(known) = find(db, &new.id)? {
        let advice = if known.is_of_lms_only() { "they sign in from the LMS" } else { "reset it to get a new link" };
        return Err(Refusal::Invalid(format!("{} has an account already; {advice}", known.id)));
    }
    let values = (&new.id, &new.name, new.role.to_string(), &new.section, serde_json::to_string(&new.aliases)?);
    // Nothing that was kept for a removed account of this id has so high a revision.
    let sql =
        "INSERT INTO accounts (id, name, role, section, aliases, revision) SELECT ?, ?, ?, ?, ?, count FROM revision";
    db.run(sql, values)?;
    log::add_about(db, actor, &new.id, format!("added {} as {}", new.id, new.role))
}

/// Takes the name, the section and the aliases of `newer`, where it has them.
pub(super) fn update(db: &Connection, known: &Account, newer: &Account) -> Outcome<()> {
    newer.check()?;
    let added = newer.aliases.iter().filter(|alias| !known.aliases.contains(alias));
    let aliases = serde_json::to_string(&Vec::from_iter(known.aliases.iter().chain(added)))?;
    let sql = "UPDATE accounts SET name = iif(?1 = '', name, ?1), section = iif(?2 = '', section, ?2), aliases = ?3
        WHERE id = ?4";
    db.run(sql, (&newer.name, &newer.section, aliases, &known.id)).map(drop)
}

pub fn set_role(db: &Connection, actor: &str, account: &Account, role: Role) -> Outcome<()> {
    db.run("UPDATE accounts SET role = ? WHERE id = ?", (role.to_string(), &account.id))?;
    log::add_about(
        db,
        actor,
        &account.id,
        format!("changed the role of {} from {} to {role}", account.id, account.role),
    )
}

/// Their work stays. A reset undoes it.
pub fn disable(db: &Connection, actor: &str, account: &Account) -> Outcome<()> {
    db.run("UPDATE accounts SET is_disabled = 1 WHERE id = ?", [&account.id])?;
    // So no roster enables them again.
    db.run("UPDATE lti_identities SET has_left = 0 WHERE account = ?", [&account.id])?;
    db.run("DELETE FROM credentials WHERE account = ?", [&account.id])?;
    log::add_about(db, actor, &account.id, format!("disabled {}", account.id))
}

/// Nobody on a platform is this account any more, and whoever was is signed out.
pub fn unlink(db: &Connection, actor: &str, account: &Account) -> Outcome<()> {
    let sql = "INSERT INTO lti_ended_links SELECT issuer, subject, account FROM lti_identities WHERE account = ?";
    db.run(sql, [&account.id])?;
    for table in ["lti_members", "lti_identities", "credentials"] {
        db.run(&format!("DELETE FROM {table} WHERE account = ?"), [&account.id])?;
    }
    log::add_about(db, actor, &account.id, format!("unlinked {} from the LMS", account.id))
}
