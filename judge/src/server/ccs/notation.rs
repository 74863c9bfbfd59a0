//! How the specification writes ids and times.

use jiff::Timestamp;

use crate::course::contest::Contest;
use crate::identity::Digest;

const MAX_ID: usize = 36;
const HASH_DIGITS: usize = 8;
/// Before a problem's id, it makes an award's.
pub const FIRST_TO_SOLVE: &str = "first-to-solve-";

/// The ids of a contest's problems and teams, in its own order.
pub struct Ids {
    pub problems: Vec<String>,
    pub teams: Vec<String>,
}

impl Ids {
    pub fn of(contest: &Contest) -> Self {
        let is_team = |name: &str| contest.contestants.iter().any(|other| other.is_team && other.id == name);
        let teams = contest.contestants.iter().map(|it| match !it.is_team && is_team(&it.id) {
            true => id(&format!("{} alone", it.id)),
            false => id(&it.id),
        });
        let problems = contest.problems.iter().map(|it| id_within(&it.name, MAX_ID - FIRST_TO_SOLVE.len()));
        Self { problems: problems.collect(), teams: teams.collect() }
    }
}

pub fn id(name: &str) -> String {
    id_within(name, MAX_ID)
}

/// A name that is no valid id gives its start and a hash, so that it does not depend on the other names.
fn id_within(name: &str, length: usize) -> String {
    let is_allowed = |sign: char| sign.is_ascii_alphanumeric() || "_.-".contains(sign);
    let has_valid_ends = !name.starts_with(['-', '.']) && !name.ends_with('.');
    if (1..=length).contains(&name.len()) && name.chars().all(is_allowed) && has_valid_ends {
        return name.into();
    }
    let start = name.replace(|sign: char| !sign.is_ascii_alphanumeric(), "_");
    format!("{start:.*}_{:.HASH_DIGITS$}", length - HASH_DIGITS - 1, Digest::of(&name).short_hex())
}

/// Of seconds since 1970.
pub fn time(seconds: i64) -> String {
    Timestamp::from_second(seconds).unwrap_or_default().strftime("%FT%TZ").to_string()
}

pub fn duration(seconds: i64) -> String {
    let (sign, seconds) = (if seconds < 0 { "-" } else { "" }, seconds.unsigned_abs());
    format!("{sign}{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
