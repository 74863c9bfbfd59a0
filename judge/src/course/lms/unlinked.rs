//! Students' accounts that belong to nobody on a platform. Each may be the second account of someone who is there.

use std::collections::HashMap;

use rusqlite::Connection;

use crate::course::accounts::{self, Account};
use crate::course::database::Queries;
use crate::course::refusal::Outcome;

pub struct Unlinked {
    pub account: Account,
    /// The ids of the accounts whose owners have its email address on a platform, or were linked to it.
    pub clashes: Vec<String>,
}

/// Those that are enabled, with the clashes first. There are none until a course is connected.
pub fn students(db: &Connection) -> Outcome<Vec<Unlinked>> {
    if db.count("SELECT count(*) FROM lti_contexts", [])? == 0 {
        return Ok(Vec::new());
    }
    let mut by_name = HashMap::<_, Vec<_>>::new();
    let sql = "SELECT email, account FROM lti_identities WHERE email != ''
        UNION SELECT ended.account, it.account FROM lti_ended_links AS ended
        JOIN lti_identities AS it USING (issuer, subject)";
    for (name, id) in db.all::<(String, String)>(sql, [], |row| row.try_into())? {
        by_name.entry(name.to_lowercase()).or_default().push(id);
    }
    let with_clashes = |account: Account| {
        let known = account.aliases.iter().chain([&account.id]).filter_map(|id| by_name.get(&id.to_lowercase()));
        let mut clashes = Vec::from_iter(known.flatten().cloned());
        clashes.sort();
        clashes.dedup();
        Unlinked { account, clashes }
    };
    let students = accounts::students(db)?.into_iter().filter(|it| !it.is_disabled && !it.has_lms_identity);
    let mut all = Vec::from_iter(students.map(with_clashes));
    all.sort_by_key(|it| it.clashes.is_empty());
    Ok(all)
}
