//! Accepts a submission, or says why not. Once it is accepted, it is on the disk.

use rusqlite::Connection;

use super::accounts::Account;
use super::database::Queries;
use super::exercise::Exercise;
use super::refusal::{Outcome, Refusal};
use super::state::Course;
use super::uploads::Files;
use super::{log, teams};
use crate::config::MaxSubmissions;
use crate::model::text::counted;

/// Of one account.
pub const MAX_WAITING: i64 = 10;
const MAX_KEY_BYTES: usize = 255;
const DAY: i64 = 86_400;

pub struct HandIn<'a> {
    pub uploader: &'a Account,
    /// Staff may upload for a student, at any time and past any limit.
    pub author: &'a Account,
    pub exercise: Exercise<'a>,
    pub files: &'a Files,
    /// When the upload was complete.
    pub time: i64,
    /// The same key from the same uploader gives the same submission.
    pub idempotency_key: Option<&'a str>,
}

impl Course {
    /// Returns the submission's id.
    pub fn submit(&self, hand_in: &HandIn) -> Outcome<i64> {
        let HandIn { author, exercise, files, .. } = *hand_in;
        let digest = files.digest();
        // Most refusals then cost no unpacking, and no wait for the writer.
        if let Some(id) = self.database.read(|db| hand_in.check(db, &digest))? {
            return Ok(id);
        }
        files.require_program(exercise.version.problem(), &exercise.assignment.table.problems)?;
        let id = self.database.write(|db| hand_in.check(db, &digest)?.map_or_else(|| hand_in.store(db, false), Ok))?;
        self.line.add(id, &author.id, true);
        Ok(id)
    }
}

impl HandIn<'_> {
    pub(super) fn store(&self, db: &Connection, is_from_draft: bool) -> Outcome<i64> {
        let Self { uploader, author, exercise, files, time, idempotency_key: key } = *self;
        let (assignment, problem) = (&exercise.assignment.name, exercise.name());
        let sql = "INSERT INTO submissions
            (account, assignment, problem, submitted, uploader, idempotency_key, content_digest, is_from_draft, is_practice)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        let is_practice = exercise.is_practice(&exercise.terms(db, author)?, time);
        db.run(
            sql,
            (&author.id, assignment, problem, time, &uploader.id, key, files.digest(), is_from_draft, is_practice),
        )?;
        let id = db.last_insert_rowid();
        for (name, content) in files.iter() {
            db.run("INSERT INTO files VALUES (?, ?, ?)", (id, name, content))?;
        }
        if uploader.id != author.id {
            let (whom, when) = (&author.id, exercise.catalog.date(time));
            log::add_about(
                db,
                &uploader.id,
                whom,
                format!("uploaded submission {id} to {problem} for {whom}, as of {when}"),
            )?;
        }
        Ok(id)
    }

    /// The id of the submission that this repeats, if any.
    fn check(&self, db: &Connection, digest: &str) -> Outcome<Option<i64>> {
        let Self { uploader, author, exercise, time, idempotency_key: key, .. } = *self;
        if key.is_some_and(|key| key.len() > MAX_KEY_BYTES) {
            return Err(Refusal::Invalid(format!("an Idempotency-Key may have {MAX_KEY_BYTES} bytes; shorten it")));
        }
        let sql = "SELECT id, (account, assignment, problem, content_digest) = (?, ?, ?, ?) FROM submissions
            WHERE uploader = ? AND idempotency_key = ?";
        let values = (&author.id, &exercise.assignment.name, exercise.name(), digest, &uploader.id, key);
        match db.first(sql, values, |row| Ok((row.get(0)?, row.get(1)?)))? {
            Some((id, true)) => return Ok(Some(id)),
            Some((id, false)) => {
                let cause = format!("this Idempotency-Key was used for submission {id}, which differs; use a new one");
                return Err(Refusal::Invalid(cause));
            }
            None if uploader.is_staff() => return Ok(None),
            None => {}
        }
        let terms = exercise.terms(db, author)?;
        if exercise.is_closed(&terms, time) {
            let closes = exercise.catalog.date(terms.timing.closes.unwrap_or_default());
            return Err(Refusal::Forbidden(match terms.timing.started {
                Some(_) => format!("your time ended on {closes}; only your teacher can give you more"),
                None => format!("this assignment closed on {closes}; ask your teacher for an extension"),
            }));
        }
        let sql = "SELECT count(*) FROM submissions INDEXED BY submissions_to_judge
            WHERE account = ? AND needs_judging AND summary IS NULL AND fault IS NULL";
        if db.count(sql, [&author.id])? >= MAX_WAITING {
            let message = format!("you have {MAX_WAITING} submissions waiting; send this when one of them is judged");
            return Err(Refusal::TooMany { message, retry_after_seconds: 5 });
        }
        self.check_limit(db).map(|()| None)
    }

    fn check_limit(&self, db: &Connection) -> Outcome<()> {
        let Self { author, exercise, time, .. } = *self;
        let MaxSubmissions { count, period } = exercise.assignment.table.max_submissions;
        let sql = "SELECT submitted FROM submissions INDEXED BY submissions_by_account
            WHERE account IN (SELECT value FROM json_each(?1)) AND assignment = ?2 AND problem = ?3
                AND uploader = account AND NOT is_from_draft
            ORDER BY submitted DESC LIMIT 1 OFFSET ?4";
        let members = teams::members_json(db, exercise.assignment, &author.id)?;
        let values = (members, &exercise.assignment.name, exercise.name(), count - 1);
        let Some(oldest) = db.first(sql, values, |row| row.get::<_, i64>(0))? else { return Ok(()) };
        let allowed = counted(count as usize, "submission");
        let Some(period) = period else {
            let message = format!("this problem allows {allowed}, and you have none left; ask your teacher");
            return Err(Refusal::TooMany { message, retry_after_seconds: DAY });
        };
        let free_at = oldest + period.seconds() as i64;
        if free_at <= time {
            return Ok(());
        }
        let (period, when) = (period.name(), exercise.catalog.date(free_at + 59));
        let message = format!("this problem allows {allowed} in one {period}; you can send the next on {when}");
        Err(Refusal::TooMany { message, retry_after_seconds: free_at - time })
    }
}
