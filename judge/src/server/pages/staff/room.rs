//! An exam or a contest while it runs: who is where, and the staff's say over its time.

use std::collections::HashMap;

use askama::Template;
use axum::Form;
use axum::extract::Query;
use axum::response::{Redirect, Response};
use rusqlite::Connection;
use serde::Deserialize;

use super::overview;
use crate::config::AssignmentKind;
use crate::course::contest::Audience;
use crate::course::exams::{self, Browser};
use crate::course::lms::unlinked;
use crate::course::outages::{self, Outage};
use crate::course::timing::{self, Timing};
use crate::course::{
    Account, Assignment, Exercise, Outcome, Refusal, accounts, decisions, drafts, freeze, now, questions,
};
use crate::model::text::{counted, exact_span, visible};
use crate::server::pages::badge::Badge;
use crate::server::pages::clock_bar::clock;
use crate::server::pages::home::span;
use crate::server::pages::layout::Layout;
use crate::server::pages::links::{self, Which};
use crate::server::visit::Visit;

const MAX_ROWS: usize = 1000;
/// An open page asks for its clock several times in this.
const SILENCE_SECONDS: i64 = 90;

#[derive(Template)]
#[template(path = "staff_room.html")]
struct RoomPage<'a> {
    visit: &'a Visit,
    assignment: &'a Assignment,
    exercises: &'a [Exercise<'a>],
    /// Each with its count.
    tally: Vec<(&'static str, usize)>,
    unanswered: i64,
    unlinked: usize,
    outages: Vec<Outage>,
    rows: Vec<Row>,
    /// With what has been added, if that is any.
    closes: Option<i64>,
    added: i64,
    /// Whether it has been thawed, if it has a freeze.
    is_thawed: Option<bool>,
    is_released: bool,
}

struct Row {
    name: String,
    id: String,
    link: String,
    stage: Stage,
    time: String,
    /// What an invigilator should look at.
    alerts: Vec<String>,
    cells: Vec<Badge>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Stage {
    Working,
    NotStarted,
    Ended,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Fields {
    who: String,
    minutes: String,
    outage: i64,
}

fn timed<'v>(visit: &'v Visit, which: &Which) -> Outcome<&'v Assignment> {
    visit.catalog.assignment_for(&visit.account, &which.assignment(visit)?.name, &AssignmentKind::TIMED)
}

pub async fn page(visit: Visit, Query(which): Query<Which>) -> Outcome<Response> {
    visit.read(move |visit, db| show(visit, db, timed(visit, &which)?)).await
}

fn show(visit: &Visit, db: &Connection, assignment: &Assignment) -> Outcome<Response> {
    let exercises = Vec::from_iter(visit.catalog.exercises_in(assignment));
    let (mut rows, mut is_thawed) = (Vec::new(), None);
    let mut tally = if assignment.table.kind == AssignmentKind::Exam {
        rows = exam_rows(visit, db, assignment, &exercises)?;
        let stages = [("Working", Stage::Working), ("Not started", Stage::NotStarted), ("Ended", Stage::Ended)];
        stages.map(|(name, stage)| (name, rows.iter().filter(|row| row.stage == stage).count())).to_vec()
    } else {
        let contest = visit.course().contests.get(db, &visit.catalog, assignment, Audience::Staff)?;
        is_thawed = contest.freezes.map(|_| contest.thawed.is_some());
        vec![("Contestants", contest.contestants.len()), ("Runs", contest.runs.len())]
    };
    tally.push(("In the queue", visit.course().line.lengths().0));
    let body = RoomPage {
        unanswered: questions::unanswered(db, assignment)?,
        unlinked: unlinked::students(db)?.len(),
        outages: outages::during(db, assignment)?,
        closes: timing::closes_for_all(db, assignment)?.filter(|closes| Some(*closes) != assignment.closes),
        added: timing::added(db, assignment)?.0,
        is_released: decisions::is_released(db, assignment)?,
        exercises: &exercises,
        visit,
        assignment,
        tally,
        rows,
        is_thawed,
    };
    Layout::new(visit, "/staff", &assignment.title, body)?.with_clock_bar(db, assignment, false)?.respond()
}

/// Those who need a look come first.
fn exam_rows(visit: &Visit, db: &Connection, exam: &Assignment, exercises: &[Exercise]) -> Outcome<Vec<Row>> {
    let (drafts, now, mut browsers) = (drafts::times(db, &exam.name)?, now(), HashMap::<_, Vec<_>>::new());
    exams::browsers(db, exam)?.into_iter().for_each(|it| browsers.entry(it.account.clone()).or_default().push(it));
    let row = |student: Account| {
        let timing = Timing::of(db, exam, &student, None)?;
        let (stage, time) = match timing.closes.filter(|_| timing.started.is_some()) {
            None => (Stage::NotStarted, "Not started".into()),
            Some(closes) if timing.is_running(now) => (Stage::Working, format!("{} left", clock(closes - now))),
            Some(closes) => (Stage::Ended, format!("Ended at {}", visit.catalog.time_of_day(closes))),
        };
        let mut alerts = alerts(visit, browsers.get(&student.id).map_or(&[], Vec::as_slice));
        let seen = visit.app.last_seen.lock().get(&student.id).copied().unwrap_or(visit.app.started);
        let silence = timing.started.map(|started| now - seen.max(started));
        let silence = silence.filter(|seconds| *seconds > SILENCE_SECONDS && stage == Stage::Working);
        alerts.extend(silence.map(|seconds| format!("Not heard from for {}", span(seconds))));
        let standings = visit.course().standings(db, &student, exercises)?;
        let cell = |(standing, exercise): (_, &Exercise)| {
            let mut badge = Badge::of_standing(standing, exercise);
            if standing.attempts == 0 && drafts.contains_key(&(student.id.clone(), exercise.name().into())) {
                badge.words = "Draft";
            }
            badge
        };
        Ok(Row {
            time: if timing.extra > 0 { format!("{time}, with {} extra", exact_span(timing.extra)) } else { time },
            cells: standings.iter().zip(exercises).map(cell).collect(),
            name: student.label(),
            id: visible(&student.id),
            link: links::student(&student, exam, ""),
            stage,
            alerts,
        })
    };
    let mut rows =
        accounts::students(db)?.into_iter().filter(|it| !it.is_disabled).map(row).collect::<Outcome<Vec<_>>>()?;
    rows.sort_by_key(|row| (row.alerts.is_empty(), row.stage));
    Ok(rows)
}

/// `browsers` are one student's, the earliest first.
fn alerts(visit: &Visit, browsers: &[Browser]) -> Vec<String> {
    let (refused, admitted): (Vec<_>, Vec<_>) = browsers.iter().partition(|browser| browser.is_refused);
    let place = |it: &Browser| format!("{} at {}", it.address, visit.catalog.time_of_day(it.since));
    let changes = admitted.last().filter(|last| last.changes > 0).map(|last| {
        let before = admitted.iter().rev().nth(1).map_or("", |it| &it.address);
        format!("New browser or address: {}, after {before}. {} in all", place(last), counted(last.changes, "change"))
    });
    changes.into_iter().chain(refused.last().map(|it| format!("Refused from {}", place(it)))).collect()
}

/// Runs `change`, and leads back to the room.
async fn changed(
    visit: Visit,
    which: Which,
    change: impl FnOnce(&Connection, &Account, &Assignment) -> Outcome<()> + Send + 'static,
) -> Outcome<Redirect> {
    let change = move |visit: &Visit, db: &Connection| {
        let assignment = timed(visit, &which)?;
        change(db, &visit.account, assignment).map(|()| Redirect::to(&links::within("/staff/room", assignment)))
    };
    visit.write(change).await
}

fn seconds_of(minutes: &str) -> Outcome<i64> {
    let minutes = minutes.trim().parse::<f64>().ok().filter(|minutes| minutes.is_finite());
    minutes
        .map(|it| (60.0 * it).round() as i64)
        .ok_or_else(|| Refusal::Invalid("give a number of minutes, like 15".into()))
}

pub async fn add_time(visit: Visit, Query(which): Query<Which>, Form(fields): Form<Fields>) -> Outcome<Redirect> {
    changed(visit, which, move |db, actor, it| timing::add_for_all(db, actor, it, seconds_of(&fields.minutes)?)).await
}

pub async fn set_extra_time(visit: Visit, Query(which): Query<Which>, Form(fields): Form<Fields>) -> Outcome<Redirect> {
    let set = move |db: &_, actor: &_, exam: &_| {
        timing::set_extra(
            db,
            actor,
            &super::student::student_called(db, &fields.who)?,
            exam,
            seconds_of(&fields.minutes)?,
        )
    };
    changed(visit, which, set).await
}

pub async fn give_back(visit: Visit, Query(which): Query<Which>, Form(fields): Form<Fields>) -> Outcome<Redirect> {
    changed(visit, which, move |db, actor, it| outages::give_back(db, actor, it, fields.outage)).await
}

pub async fn thaw(visit: Visit, Query(which): Query<Which>) -> Outcome<Redirect> {
    changed(visit, which, freeze::thaw).await
}
