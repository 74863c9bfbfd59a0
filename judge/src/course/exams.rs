//! Sitting an exam: starting and ending it, and from where a student may come meanwhile.

use std::net::IpAddr;

use rusqlite::Connection;

use super::accounts::{Account, ExamAccess};
use super::catalog::{Assignment, Catalog};
use super::database::{Queries, now};
use super::refusal::{Outcome, Refusal};
use super::timing::{self, Timing};
use super::{credentials, decisions, log};
use crate::config::AssignmentKind;

/// Of one student in one exam, so that refused attempts cannot fill the disk, nor changes of browser the log.
const MAX_KEPT: i64 = 20;

/// From where a student asks.
#[derive(Clone, Copy)]
pub struct Arrival<'a> {
    pub address: IpAddr,
    /// Its secret. There is none with a token, or while signing in.
    pub session: Option<&'a str>,
}

/// A browser at an address, from which a student came during an exam.
pub struct Browser {
    pub account: String,
    pub address: String,
    pub since: i64,
    /// It was outside the exam's networks.
    pub is_refused: bool,
    /// Of browser or address, up to this one.
    pub changes: usize,
}

impl Catalog {
    /// The account, with what exams let it see now.
    pub fn with_exams(&self, db: &Connection, viewer: Account) -> Outcome<Account> {
        let (mut access, mut latest, now) = (ExamAccess::default(), None, now());
        for exam in self.assignments.iter().filter(|it| it.table.kind == AssignmentKind::Exam && !viewer.is_staff()) {
            let timing = Timing::of(db, exam, &viewer, None)?;
            // Added time may open an earlier one again.
            if timing.is_running(now) && timing.started > latest {
                (access.running, latest) = (Some(exam.name.clone()), timing.started);
            }
            if timing.started.is_some() || timing.is_over(now) && decisions::is_released(db, exam)? {
                access.shown.push(exam.name.clone());
            }
        }
        Ok(Account { exams: access, ..viewer })
    }

    /// The one that `student` is sitting.
    pub fn running_exam(&self, student: &Account) -> Option<&Assignment> {
        self.assignment(student.exams.running.as_ref()?).ok()
    }
}

impl Assignment {
    pub fn require_network(&self, address: IpAddr) -> Outcome<()> {
        let (networks, address) = (&self.table.networks, address.to_canonical());
        if networks.is_empty() || networks.iter().any(|network| network.0.contains(&address)) {
            return Ok(());
        }
        Err(Refusal::Forbidden(format!(
            "{} is sat only from certain computers, and yours, {address}, is not one; ask the staff",
            self.title
        )))
    }
}

/// Starting again changes nothing. Their other browsers are signed out.
pub fn start(db: &Connection, catalog: &Catalog, student: &Account, name: &str, arrival: Arrival) -> Outcome<Timing> {
    let student = &catalog.with_exams(db, student.clone())?;
    let exam = catalog.listed_assignment(student, name, &[AssignmentKind::Exam])?;
    let timing = Timing::of(db, exam, student, None)?;
    if student.is_staff() {
        return Err(Refusal::Invalid("staff have no clock; open the exam's problems to try them".into()));
    } else if timing.is_over(now()) {
        return Err(Refusal::Forbidden(format!("{} is over for you; ask your teacher", exam.title)));
    } else if timing.started.is_some() {
        return Ok(timing);
    }
    exam.require_network(arrival.address)?;
    let sql = "INSERT INTO sittings (account, assignment, started, for_outages) VALUES (?, ?, ?, ?)";
    db.run(sql, (&student.id, name, now(), timing::added(db, exam)?.1))?;
    if arrival.session.is_some() {
        take_over(db, exam, student, arrival)?;
    }
    Timing::of(db, exam, student, None)
}

/// Ends it before its time, which opens the rest of the course again.
pub fn finish(db: &Connection, student: &Account, exam: &Assignment) -> Outcome<()> {
    if Timing::of(db, exam, student, None)?.is_running(now()) {
        let sql = "UPDATE sittings SET finished = ? WHERE account = ? AND assignment = ?";
        db.run(sql, (now() - 1, &student.id, &exam.name))?;
    }
    Ok(())
}

/// The hash of the session, the address, and the number of changes, with which the student came last.
fn latest(db: &Connection, exam: &Assignment, student: &Account) -> Outcome<Option<(String, String, i64)>> {
    let sql = "SELECT session, address, changes FROM exam_browsers
        WHERE assignment = ? AND account = ? AND session != '' ORDER BY changes DESC LIMIT 1";
    db.first(sql, [&exam.name, &student.id], |row| row.try_into())
}

/// Whether the student came last with this browser, from this address.
pub fn is_latest(db: &Connection, exam: &Assignment, student: &Account, arrival: Arrival) -> Outcome<bool> {
    let own = (credentials::hash_of(arrival.session.unwrap_or_default()), arrival.address.to_string());
    Ok(latest(db, exam, student)?.is_some_and(|(session, address, _)| (session, address) == own))
}

/// Makes this the student's one browser. The caller has checked its network.
pub fn take_over(db: &Connection, exam: &Assignment, student: &Account, arrival: Arrival) -> Outcome<()> {
    let (session, address) = (credentials::hash_of(arrival.session.unwrap_or_default()), arrival.address.to_string());
    // Of two browsers that come at once, the first has signed the other out.
    if db.count("SELECT count(*) FROM credentials WHERE hash = ?", [&session])? == 0 {
        return Err(Refusal::NotSignedIn("another browser has taken over; sign in again".into()));
    }
    db.run("DELETE FROM credentials WHERE account = ? AND kind = 'session' AND hash != ?", [&student.id, &session])?;
    if is_latest(db, exam, student, arrival)? {
        return Ok(());
    }
    let changes = latest(db, exam, student)?.map_or(0, |(.., changes)| changes + 1);
    let values = (&exam.name, &student.id, &session, &address, now(), changes);
    db.run("INSERT OR REPLACE INTO exam_browsers VALUES (?, ?, ?, ?, ?, ?)", values)?;
    if (1..=MAX_KEPT).contains(&changes) {
        log::add(db, &student.id, format!("went on with {} in another browser or place, at {address}", exam.title))?;
    }
    Ok(())
}

/// Lets staff know of an attempt from outside the exam's networks.
pub fn note_refused(db: &Connection, exam: &Assignment, student: &str, address: IpAddr) -> Outcome<()> {
    let sql = "INSERT OR IGNORE INTO exam_browsers SELECT ?1, ?2, '', ?3, ?4, 0
        WHERE (SELECT count(*) FROM exam_browsers WHERE assignment = ?1 AND account = ?2 AND session = '') < ?5";
    db.run(sql, (&exam.name, student, address.to_string(), now(), MAX_KEPT)).map(drop)
}

/// The earliest first.
pub fn browsers(db: &Connection, exam: &Assignment) -> Outcome<Vec<Browser>> {
    let sql =
        "SELECT account, address, since, session = '', changes FROM exam_browsers WHERE assignment = ? ORDER BY rowid";
    db.all(sql, [&exam.name], |row| {
        Ok(Browser {
            account: row.get(0)?,
            address: row.get(1)?,
            since: row.get(2)?,
            is_refused: row.get(3)?,
            changes: row.get(4)?,
        })
    })
}
