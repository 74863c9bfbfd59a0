//! Who a platform's people are here. An identity gets a new account, unless its owner proves that one is theirs.

use std::collections::HashSet;

use rusqlite::Connection;

use super::contexts::Context;
use crate::course::accounts::{self, Account, Role};
use crate::course::database::{Queries, now, references_to};
use crate::course::refusal::{Outcome, Refusal};
use crate::course::{log, teams};
use crate::lti::{self, Person};

/// An account that can be signed in to, and has no identity of the issuer `?1`.
const IS_LINKABLE: &str = "password_hash IS NOT NULL AND NOT is_disabled
    AND NOT EXISTS (SELECT 1 FROM lti_identities WHERE account = accounts.id AND issuer = ?1)";

pub fn role_of(person: &Person) -> Outcome<Role> {
    match person.role {
        Some(lti::Role::Learner) => Ok(Role::Student),
        Some(lti::Role::Assistant) => Ok(Role::Assistant),
        Some(lti::Role::Instructor) => Ok(Role::Teacher),
        None => Err(Refusal::Forbidden("you are neither a student nor staff in that course; ask its teacher".into())),
    }
}

impl Context {
    pub fn account_of(&self, db: &Connection, subject: &str) -> Outcome<Option<Account>> {
        let sql = "SELECT account FROM lti_identities WHERE issuer = ? AND subject = ?";
        let id: Option<String> = db.first(sql, [&self.platform.issuer, subject], |row| row.get(0))?;
        id.map(|id| accounts::get(db, &id)).transpose()
    }

    /// Notes that they are a member, and returns their account.
    pub fn admit(&self, db: &Connection, person: &Person) -> Outcome<Account> {
        let (role, name) = (role_of(person)?, String::from_iter(person.name.chars().take(accounts::MAX_NAME)));
        let account = match self.account_of(db, &person.subject)? {
            Some(account) => account,
            None => {
                let account = Account::new(&free_id(db, person)?, &name, role);
                accounts::add(db, log::LMS, &account)?;
                self.set_identity(db, person, &account, false).map(|()| account)?
            }
        };
        if !account.has_password && !name.is_empty() && account.name != name {
            db.run("UPDATE accounts SET name = ? WHERE id = ?", [&name, &account.id])?;
        }
        let sql = "UPDATE lti_identities SET email = ?3 WHERE issuer = ?1 AND subject = ?2 AND ?3 NOT IN ('', email)";
        db.run(sql, [&self.platform.issuer, &person.subject, person.email.trim()])?;
        following_role(db, &account, || {
            let sql =
                "INSERT INTO lti_members VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET role = ?4 WHERE role != ?4";
            db.run(sql, (self.id, &person.subject, &account.id, role as u8))
        })?;
        accounts::get(db, &account.id)
    }

    /// Whether a roster that was read since `time` has them in another role, or not at all.
    pub fn has_changed_since(&self, db: &Connection, person: &Person, time: i64) -> Outcome<bool> {
        let sql = "SELECT last_roster >= ?2 AND NOT EXISTS
            (SELECT 1 FROM lti_members WHERE context = ?1 AND subject = ?3 AND role = ?4)
            FROM lti_contexts WHERE id = ?1";
        Ok(db.count(sql, (self.id, time, &person.subject, role_of(person)? as u8))? > 0)
    }

    pub fn note_entry(&self, db: &Connection, person: &Person) -> Outcome<()> {
        let sql = "UPDATE lti_identities SET has_entered = 1 WHERE issuer = ? AND subject = ? AND NOT has_entered";
        db.run(sql, [&self.platform.issuer, &person.subject]).map(drop)
    }

    /// Whether to ask if they have an account already: the first time, or when their browser is `signed_in` to one.
    pub fn may_have_account(&self, db: &Connection, person: &Person, signed_in: &Account) -> Outcome<bool> {
        let (issuer, own) = (&self.platform.issuer, self.account_of(db, &person.subject)?);
        if own.as_ref().map_or(Ok(false), |own| is_in_use(db, own))? {
            return Ok(false);
        }
        let is_first = own.is_none_or(|own| !own.has_come_by_lms);
        let sql = format!(
            "SELECT EXISTS (SELECT 1 FROM accounts
            WHERE (id = ?2 OR ?3 AND (role != 'teacher' OR ?4)) AND {IS_LINKABLE})"
        );
        Ok(db.count(&sql, (issuer, &signed_in.id, is_first, role_of(person)? == Role::Teacher))? > 0)
    }

    /// The caller has seen them prove both. The account keeps its role, and replaces an unused one of theirs.
    pub fn link(&self, db: &Connection, person: &Person, account: &Account) -> Outcome<()> {
        let (issuer, given) = (&self.platform.issuer, self.account_of(db, &person.subject)?);
        let sql = "SELECT count(*) FROM lti_identities WHERE issuer = ? AND account = ?";
        if given.as_ref().is_some_and(|given| given.id == account.id) {
            return Ok(());
        } else if db.count(sql, [issuer, &account.id])? > 0 {
            let cause = format!("{} belongs to another person of that platform; ask a teacher", account.id);
            return Err(Refusal::Forbidden(cause));
        } else if given.as_ref().map_or(Ok(false), |given| is_in_use(db, given))? {
            return Err(Refusal::Forbidden("you have worked under another account here; ask a teacher".into()));
        }
        self.set_identity(db, person, account, true)?;
        given.iter().try_for_each(|given| merge(db, given, account))?;
        log::add_about(db, &account.id, &account.id, format!("linked their account to {} of {issuer}", person.subject))
    }

    fn set_identity(&self, db: &Connection, person: &Person, account: &Account, is_linked: bool) -> Outcome<()> {
        let sql = "INSERT OR REPLACE INTO lti_identities (issuer, subject, account, is_linked) VALUES (?, ?, ?, ?)";
        db.run(sql, (&self.platform.issuer, &person.subject, &account.id, is_linked)).map(drop)
    }

    pub fn subjects(&self, db: &Connection) -> Outcome<Vec<String>> {
        db.all("SELECT subject FROM lti_members WHERE context = ?", [self.id], |row| row.get(0))
    }

    /// `before` are the subjects from before the roster was asked for. Someone who has come since has not left.
    pub(super) fn set_members(&self, db: &Connection, people: &[Person], before: &[String]) -> Outcome<()> {
        db.run("UPDATE lti_contexts SET last_roster = ? WHERE id = ?", [now(), self.id])?;
        people.iter().try_for_each(|person| self.admit(db, person).map(drop))?;
        let staying: HashSet<_> = people.iter().map(|person| &person.subject).collect();
        before.iter().filter(|subject| !staying.contains(subject)).try_for_each(|subject| self.remove(db, subject))
    }

    fn remove(&self, db: &Connection, subject: &str) -> Outcome<()> {
        let Some(account) = self.account_of(db, subject)? else { return Ok(()) };
        // The platform may drop their grades, so these are sent again if they come back.
        let sql = "UPDATE lti_scores SET next_try = ? WHERE account = ? AND wanted != 'null'
            AND lti_column IN (SELECT id FROM lti_columns WHERE context = ?)";
        db.run(sql, (now(), &account.id, self.id))?;
        let sql = "DELETE FROM lti_members WHERE context = ? AND subject = ?";
        following_role(db, &account, || db.run(sql, (self.id, subject)))
    }

    /// Those who have no other way in are disabled.
    pub fn disconnect(&self, db: &Connection, actor: &str) -> Outcome<()> {
        for subject in self.subjects(db)? {
            if self.account_of(db, &subject)?.is_some_and(|account| !account.has_password) {
                self.remove(db, &subject)?;
            }
        }
        db.run("DELETE FROM lti_contexts WHERE id = ?", [self.id])?;
        log::add(db, actor, format!("disconnected the course {} of {}", self.title, self.platform.issuer))
    }
}

/// Moves all that names `given` to `account`, and deletes it. It refuses to choose between two scores, dates or teams.
fn merge(db: &Connection, given: &Account, account: &Account) -> Outcome<()> {
    let conflict = |what: &str| {
        let (given, own) = (&given.id, &account.id);
        Refusal::Forbidden(format!("{given} and {own} each have their own {what}; ask a teacher to unlink {given}"))
    };
    let sql = "SELECT count(DISTINCT account) FROM team_changes WHERE account IN (?, ?)";
    if db.count(sql, [&given.id, &account.id])? > 1
        && teams::current(db, &given.id)? != teams::current(db, &account.id)?
    {
        return Err(conflict("team"));
    }
    db.run("DELETE FROM credentials WHERE account = ?", [&given.id])?;
    for (table, column) in references_to(db, "accounts")? {
        db.run(&format!("UPDATE OR IGNORE {table} SET {column} = ? WHERE {column} = ?"), [&account.id, &given.id])?;
        if db.count(&format!("SELECT count(*) FROM {table} WHERE {column} = ?"), [&given.id])? > 0 {
            return Err(conflict(&table.replace('_', " ")));
        }
    }
    accounts::update(db, account, &Account { name: String::new(), ..given.clone() })?;
    let sql = "UPDATE accounts SET revision = revision + 1 WHERE id IN (SELECT mate FROM teammates WHERE account = ?)";
    db.run(sql, [&account.id])?;
    db.run("DELETE FROM accounts WHERE id = ?", [&given.id]).map(drop)
}

fn is_in_use(db: &Connection, account: &Account) -> Outcome<bool> {
    let sql = "SELECT EXISTS (SELECT 1 FROM submissions WHERE account = ?1)
        OR EXISTS (SELECT 1 FROM sittings WHERE account = ?1)";
    Ok(account.has_password || db.count(sql, [&account.id])? > 0)
}

/// Their email address if that can be an id, and no account has it.
fn free_id(db: &Connection, person: &Person) -> Outcome<String> {
    let start = String::from_iter(person.subject.chars().filter(char::is_ascii_alphanumeric).take(12));
    let (mut id, mut count) = (person.email.trim().to_owned(), 0);
    while Account::new(&id, "", Role::Student).check().is_err() || accounts::find(db, &id)?.is_some() {
        count += 1;
        id = if count == 1 { format!("lms-{start}") } else { format!("lms-{start}-{count}") };
    }
    Ok(id)
}

/// The account follows what `change` does to its highest role in any context. So what a teacher has set here lasts
/// until the platform says something new.
fn following_role(db: &Connection, account: &Account, change: impl FnOnce() -> Outcome<usize>) -> Outcome<()> {
    let highest = || {
        let sql = "SELECT role FROM lti_members WHERE account = ? ORDER BY role DESC";
        let place: Option<usize> = db.first(sql, [&account.id], |row| row.get(0))?;
        Outcome::Ok(place.and_then(|place| Role::ALL.get(place).copied()))
    };
    let (before, _, after) = (highest()?, change()?, highest()?);
    // No platform can lock out the course's own teachers.
    if before == after || account.is_teacher() && account.has_password {
        return Ok(());
    }
    let note_leaving = |has_left: bool| {
        db.run("UPDATE lti_identities SET has_left = ?1 WHERE account = ?2 AND has_left != ?1", (has_left, &account.id))
    };
    let Some(role) = after else {
        // One whom a teacher has disabled stays so when they come back.
        if !account.is_disabled {
            accounts::disable(db, log::LMS, account).and_then(|()| note_leaving(true))?;
        }
        return Ok(());
    };
    if note_leaving(false)? > 0 && account.is_disabled {
        db.run("UPDATE accounts SET is_disabled = 0 WHERE id = ?", [&account.id])?;
        log::add_about(db, log::LMS, &account.id, format!("enabled {} again", account.id))?;
    }
    let is_just_linked = before.is_none() && account.has_password && !account.is_disabled;
    if role != account.role && !is_just_linked {
        accounts::set_role(db, log::LMS, account, role)?;
    }
    Ok(())
}
