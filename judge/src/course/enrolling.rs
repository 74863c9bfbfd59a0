//! Makes accounts from a roster, and the list of their sign-in links.

use std::collections::HashMap;
use std::io::{self, Write};

use rusqlite::Connection;

use super::accounts::{self, Account, Role};
use super::credentials::{self, Kind};
use super::database::now;
use super::refusal::{Outcome, Refusal};
use super::teams;
use crate::class::gradebook::Person;
use crate::model::text::counted;
use crate::report::spreadsheet::{self, cell};

pub struct Invitation {
    pub account: Account,
    /// Empty for one who has a way to sign in.
    pub link: String,
}

/// `site` is like `https://judge.example.edu`.
pub fn link(site: &str, secret: &str) -> String {
    format!("{site}/welcome/{secret}")
}

/// Someone who has an account, by their id or their email address, keeps it with its role and its password.
pub fn enrol(db: &Connection, actor: &str, site: &str, people: &[Person]) -> Outcome<Vec<Invitation>> {
    let mut by_address = HashMap::new();
    for account in accounts::all(db)? {
        let addresses = account.aliases.iter().chain([&account.id]).filter(|alias| alias.contains('@'));
        by_address.extend(addresses.map(|address| (address.to_lowercase(), account.id.clone())));
    }
    let (mut lines, time) = (HashMap::new(), now());
    let mut invite = |person: &Person| {
        let (section, aliases) = (person.section.clone(), person.ids.clone());
        let new = Account { section, aliases, ..Account::new(&person.id, &person.name, Role::Student) };
        let same_address = person.ids.iter().find_map(|id| by_address.get(&id.to_lowercase()));
        let id = accounts::find(db, &new.id)?.map(|known| known.id).or(same_address.cloned());
        if let Some(other) = lines.insert(id.as_ref().unwrap_or(&new.id).to_lowercase(), person.line) {
            return Err(Refusal::Invalid(format!(
                "by its id or address it is the same person as line {other}; correct one"
            )));
        }
        match &id {
            Some(id) => accounts::update(db, &accounts::get(db, id)?, &new)?,
            None => accounts::add(db, actor, &new)?,
        }
        let account = accounts::get(db, &id.unwrap_or(new.id))?;
        person.team.iter().try_for_each(|team| teams::set(db, actor, &account.id, team, time))?;
        let needs_link =
            !account.has_password && !account.has_lms_identity && !account.is_disabled && !account.is_staff();
        let secret = needs_link.then(|| credentials::issue(db, Kind::Link, Some(&account))).transpose()?;
        Ok(Invitation { account, link: secret.map(|secret| link(site, &secret)).unwrap_or_default() })
    };
    let with_line = |person: &Person| match invite(person) {
        Err(Refusal::Invalid(cause)) => Err(Refusal::Invalid(format!("line {}: {cause}", person.line))),
        other => other,
    };
    people.iter().map(with_line).collect()
}

pub fn note_on(invitations: &[Invitation]) -> Option<String> {
    let count = invitations.iter().filter(|it| it.account.is_of_lms_only()).count();
    let advice = "if an account is someone else's, unlink it under People, and import again";
    (count > 0).then(|| format!("no link is made for {} that came from the LMS; {advice}", counted(count, "account")))
}

/// For a mail merge.
pub fn write_csv(invitations: &[Invitation], out: &mut dyn Write) -> io::Result<()> {
    let mut table = spreadsheet::writer(out)?;
    table.write_record(["id", "name", "email", "link"])?;
    for Invitation { account, link } in invitations {
        let email = account.aliases.iter().find(|alias| alias.contains('@')).map_or("", String::as_str);
        table.write_record([&account.id, &account.name, email, link].map(cell))?;
    }
    table.flush()
}
