//! Until when each student may submit, and the ways in which staff give more time in an exam or a contest.

use rusqlite::Connection;

use super::accounts::{self, Account};
use super::catalog::Assignment;
use super::database::{Queries, now};
use super::refusal::{Outcome, Refusal};
use super::{decisions, log};
use crate::config::AssignmentKind;
use crate::model::DueDates;
use crate::model::text::exact_span;

/// In one step.
const MAX_SECONDS: i64 = 7 * 86_400;

/// One student's, in one assignment. Times are seconds since 1970.
#[derive(Clone, Copy, Default)]
pub struct Timing {
    pub extension: Option<i64>,
    /// When they started the exam.
    pub started: Option<i64>,
    /// The last second in which they may submit or, before they have started an exam, start it.
    pub closes: Option<i64>,
    /// In a contest, the second of `closes` is already too late.
    is_end_excluded: bool,
    /// No time that is given to all reaches them any more.
    has_finished: bool,
    /// In seconds: their own extra time, and that together with what was added for all.
    pub extra: i64,
    pub allowance: i64,
}

/// The seconds that were added for all, and those by which outages have moved `closes`.
pub fn added(db: &Connection, assignment: &Assignment) -> Outcome<(i64, i64)> {
    let sql = "SELECT for_all, for_outages FROM added_time WHERE assignment = ?";
    Ok(db.first(sql, [&assignment.name], |row| row.try_into())?.unwrap_or_default())
}

fn add(db: &Connection, assignment: &Assignment, for_all: i64, for_outages: i64) -> Outcome<()> {
    let before = added(db, assignment)?;
    let values = (&assignment.name, before.0 + for_all, before.1 + for_outages);
    db.run("INSERT OR REPLACE INTO added_time VALUES (?, ?, ?)", values).map(drop)
}

/// For someone with no time of their own.
pub fn closes_for_all(db: &Connection, assignment: &Assignment) -> Outcome<Option<i64>> {
    let (for_all, for_outages) = added(db, assignment)?;
    Ok(assignment.closes.map(|closes| closes + for_all + for_outages))
}

impl Timing {
    /// `deadline` is the usual one, if there is any.
    pub fn of(db: &Connection, assignment: &Assignment, student: &Account, deadline: Option<i64>) -> Outcome<Self> {
        if assignment.table.kind == AssignmentKind::Contest {
            return Ok(Self { closes: closes_for_all(db, assignment)?, is_end_excluded: true, ..Self::default() });
        }
        let extension = decisions::extension(db, student, assignment)?;
        let extended = |closes| DueDates { deadline, closes }.extended_to(extension).closes;
        if assignment.table.kind == AssignmentKind::Homework {
            return Ok(Self { extension, closes: extended(assignment.closes), ..Self::default() });
        }
        let (key, (for_all, for_outages)) = ([&student.id, &assignment.name], added(db, assignment)?);
        let extra = db.count("SELECT seconds FROM extra_time WHERE account = ? AND assignment = ?", key)?;
        let sql =
            "SELECT started, restored_end, finished, for_outages FROM sittings WHERE account = ? AND assignment = ?";
        // Once they have started, an outage gives them only what they lost themselves.
        let (started, restored_end, finished, for_outages): (Option<i64>, Option<i64>, Option<i64>, i64) =
            db.first(sql, key, |row| row.try_into())?.unwrap_or((None, None, None, for_outages));
        let by_clock = started.zip(assignment.table.duration).map(|(started, duration)| started + duration.0);
        let usual = extended(assignment.closes.map(|closes| closes + for_outages)).into_iter().chain(by_clock).min();
        let allowance = for_all + extra;
        let closes = usual.max(restored_end).map(|end| end + allowance).into_iter().chain(finished).min();
        Ok(Self {
            extension,
            started,
            closes,
            has_finished: finished.is_some(),
            extra,
            allowance,
            is_end_excluded: false,
        })
    }

    pub fn is_over(&self, time: i64) -> bool {
        self.closes.is_some_and(|closes| closes < time + i64::from(self.is_end_excluded))
    }

    /// Whether they are in the exam at `time`.
    pub fn is_running(&self, time: i64) -> bool {
        self.started.is_some() && !self.is_over(time)
    }
}

/// Each student who has started the exam.
pub(super) fn sitters(db: &Connection, assignment: &Assignment) -> Outcome<Vec<(Account, Timing)>> {
    let ids: Vec<String> =
        db.all("SELECT account FROM sittings WHERE assignment = ?", [&assignment.name], |row| row.get(0))?;
    let with_timing = |student: Account| Timing::of(db, assignment, &student, None).map(|timing| (student, timing));
    ids.iter().map(|id| with_timing(accounts::get(db, id)?)).collect()
}

fn check_seconds(seconds: i64, least: i64) -> Outcome<()> {
    let wrong = || Refusal::Invalid("give a number of minutes, like 15, up to a week".into());
    (least..=MAX_SECONDS).contains(&seconds).then_some(()).ok_or_else(wrong)
}

/// Call it before time is added. Nobody who may have seen their marks gets back in.
fn keep_released_out(db: &Connection, assignment: &Assignment) -> Outcome<()> {
    if assignment.table.kind == AssignmentKind::Homework {
        return Err(Refusal::Invalid("homework has no clock; give an extension".into()));
    } else if !decisions::is_released(db, assignment)? {
        return Ok(());
    } else if Timing::of(db, assignment, &Account::default(), None)?.is_over(now()) {
        return Err(Refusal::NotReady("it has closed and its results are released, so it cannot open again".into()));
    }
    sitters(db, assignment)?.iter().filter(|(_, it)| it.is_over(now())).try_for_each(|(student, timing)| {
        let sql = "UPDATE sittings SET finished = ? WHERE account = ? AND assignment = ?";
        db.run(sql, (timing.closes, &student.id, &assignment.name)).map(drop)
    })
}

/// It makes every clock longer, and moves `closes`.
pub fn add_for_all(db: &Connection, actor: &Account, assignment: &Assignment, seconds: i64) -> Outcome<()> {
    check_seconds(seconds, 1).and_then(|()| keep_released_out(db, assignment))?;
    add(db, assignment, seconds, 0)?;
    log::add(db, &actor.id, format!("added {} to {} for all", exact_span(seconds), assignment.title))
}

/// It replaces their earlier extra time. More than before also lets them back in, if they ended the exam themselves.
pub fn set_extra(
    db: &Connection,
    actor: &Account,
    student: &Account,
    assignment: &Assignment,
    seconds: i64,
) -> Outcome<()> {
    check_seconds(seconds, 0)?;
    let before = Timing::of(db, assignment, student, None)?;
    if assignment.table.kind != AssignmentKind::Exam {
        return Err(Refusal::Invalid("only an exam has extra time for one student; choose one".into()));
    } else if before.is_over(now()) && decisions::is_released(db, assignment)? {
        return Err(Refusal::NotReady(format!("{} can see the marks, so their exam cannot open again", student.id)));
    } else if seconds > before.extra {
        db.run(
            "UPDATE sittings SET finished = NULL WHERE account = ? AND assignment = ?",
            [&student.id, &assignment.name],
        )?;
    }
    db.run("INSERT OR REPLACE INTO extra_time VALUES (?, ?, ?)", (&student.id, &assignment.name, seconds))?;
    log::add_about(
        db,
        &actor.id,
        &student.id,
        format!("gave {} {} of extra time in {}", student.id, exact_span(seconds), assignment.title),
    )
}

/// Gives each student what they lost between `down` and `up`. If their time has ended since, it runs from now.
pub(super) fn give_back(db: &Connection, assignment: &Assignment, down: i64, up: i64) -> Outcome<()> {
    keep_released_out(db, assignment)?;
    let moved = |start: Option<i64>, end: i64| {
        let lost = up.min(end) - start.map_or(down, |start| start.max(down));
        (lost > 0).then(|| end.max(now()) + lost)
    };
    for (student, timing) in sitters(db, assignment)? {
        if let Some(end) = timing.closes.filter(|_| !timing.has_finished).and_then(|end| moved(timing.started, end)) {
            let sql = "UPDATE sittings SET restored_end = ? WHERE account = ? AND assignment = ?";
            db.run(sql, (end - timing.allowance, &student.id, &assignment.name))?;
        }
    }
    let by = closes_for_all(db, assignment)?.and_then(|closes| Some(moved(assignment.opens, closes)? - closes));
    add(db, assignment, 0, by.unwrap_or_default())
}
