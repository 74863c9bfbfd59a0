//! Where staff start: what needs them, and how each assignment is going.

use askama::Template;
use axum::Form;
use axum::extract::Path;
use axum::response::{Redirect, Response};
use rusqlite::Connection;
use serde::Deserialize;

use super::counts::{self, Counts};
use crate::config::AssignmentKind;
use crate::course::lms::unlinked;
use crate::course::submissions::{self, Submission};
use crate::course::{
    Account, Assignment, Catalog, Outcome, Refusal, accounts, decisions, encoded, now, outages, teams,
};
use crate::model::text::{exact_span, head, visible, visible_lines};
use crate::report::marks::MarkingState;
use crate::server::app::Costly;
use crate::server::pages::{layout, links};
use crate::server::visit::Visit;

const MAX_FAILURES_SHOWN: usize = 5;

#[derive(Template)]
#[template(path = "staff_overview.html")]
struct OverviewPage<'a> {
    visit: &'a Visit,
    students: usize,
    signed_in: usize,
    unlinked: usize,
    waiting: usize,
    failures: Vec<Submission>,
    remarks: Vec<String>,
    cards: Vec<Card>,
}

struct Card {
    title: String,
    dates: String,
    /// Of an exam or a contest.
    room_link: Option<String>,
    /// How long the server was down in it, if that has not been given back.
    outage: Option<String>,
    class_link: String,
    grades_link: String,
    lines: Vec<Line>,
}

struct Line {
    title: String,
    link: String,
    counts: Counts,
    is_stale: bool,
    /// How many students need marking, and where.
    to_mark: (usize, String),
}

#[derive(Deserialize)]
pub struct Codes {
    codes: String,
}

pub async fn page(visit: Visit) -> Outcome<Response> {
    let show = |visit: &Visit, db: &Connection| {
        let students = accounts::students(db)?;
        let cards = visit.catalog.assignments_for(&visit.account).map(|it| card(visit, db, &students, it));
        let body = OverviewPage {
            students: students.iter().filter(|student| !student.is_disabled).count(),
            signed_in: students.iter().filter(|it| (it.has_password || it.has_come_by_lms) && !it.is_disabled).count(),
            unlinked: unlinked::students(db)?.len(),
            waiting: visit.course().line.lengths().0,
            failures: submissions::with_fault(db, MAX_FAILURES_SHOWN)?,
            remarks: remarks(db, &visit.catalog)?,
            cards: cards.collect::<Outcome<_>>()?,
            visit,
        };
        layout::page(visit, "/staff", "Class", body)
    };
    visit.read(show).await
}

fn card(visit: &Visit, db: &Connection, students: &[Account], assignment: &Assignment) -> Outcome<Card> {
    let exercises: Vec<_> = visit.catalog.exercises_in(assignment).collect();
    let (class, mut lines) = (counts::class(visit, db, students, &exercises)?, Vec::new());
    for (column, exercise) in exercises.iter().enumerate() {
        let to_mark = class.iter().filter(|(_, standings)| standings[column].marking != MarkingState::Done).count();
        lines.push(Line {
            to_mark: (to_mark, links::staff_problem(exercise, "/marking")),
            title: exercise.title().into(),
            link: links::staff_problem(exercise, ""),
            counts: Counts::in_column(&class, column),
            is_stale: submissions::has_stale(db, exercise.name(), &exercise.version.digest)?,
        });
    }
    let (class_link, grades_link) =
        (links::within("/staff/class", assignment), links::within("/staff/grades", assignment));
    let lost: i64 =
        outages::during(db, assignment)?.iter().filter(|it| !it.is_given_back).map(|it| it.up - it.down).sum();
    Ok(Card {
        room_link: AssignmentKind::TIMED
            .contains(&assignment.table.kind)
            .then(|| links::within("/staff/room", assignment)),
        outage: (lost > 0 && !decisions::is_released(db, assignment)?).then(|| exact_span(lost)),
        title: assignment.title.clone(),
        dates: dates(&visit.catalog, assignment),
        class_link,
        grades_link,
        lines,
    })
}

pub fn dates(catalog: &Catalog, assignment: &Assignment) -> String {
    let opens = assignment.opens.filter(|opens| now() < *opens);
    let all = [("Opens", opens), ("Due", assignment.deadline), ("Closes", assignment.closes)];
    let dates = all.into_iter().filter_map(|(name, time)| Some(format!("{name} {}", catalog.date(time?))));
    let hidden = assignment.is_for_staff_only.then(|| "Students do not see these".to_owned());
    let lengths = [("for each student", assignment.table.duration), ("of freeze", assignment.table.freeze)];
    let lengths = lengths.into_iter().filter_map(|(name, span)| Some(format!("{} {name}", exact_span(span?.0))));
    Vec::from_iter(dates.chain(lengths).chain(hidden)).join(" · ")
}

/// What was guessed, and work that no grade takes in.
fn remarks(db: &Connection, catalog: &Catalog) -> Outcome<Vec<String>> {
    let mut exercises = catalog.assignments.iter().flat_map(|assignment| catalog.exercises_in(assignment));
    let has_dates = exercises.any(|it| it.deadline().or(it.assignment.opens).or(it.assignment.closes).is_some());
    let guess = format!(
        "Dates are in this machine's time zone, {}. Set `timezone` in judge.toml to be sure.",
        catalog.zone_name()
    );
    let mut remarks = Vec::from_iter((catalog.is_zone_guessed && has_dates).then_some(guess));
    let is_ahead = |it: &&Assignment| it.closes.is_none_or(|closes| now() < closes);
    for timed in catalog.assignments.iter().filter(|it| AssignmentKind::TIMED.contains(&it.table.kind)).filter(is_ahead)
    {
        for other in
            catalog.assignments.iter().filter(|it| it.name != timed.name && it.opens <= timed.closes.or(it.opens))
        {
            let both = timed.table.problems.iter().filter(|name| other.table.problems.contains(name));
            remarks.extend(both.map(|name| {
                format!("{} of {} can also be seen and tried in {}.", visible(name), timed.title, other.title)
            }));
        }
    }
    if let Some(assignment) = catalog.assignments.iter().find(|it| it.table.teams)
        && !teams::are_any(db)?
    {
        remarks.push(format!(
            "{} has teams, but nobody is in one. Give People a roster with a `team` column.",
            assignment.title
        ));
    }
    for (assignment, problem) in submissions::exercises(db)? {
        if !catalog.grades_work_on(&assignment, &problem) && submissions::has_students_work(db, &assignment, &problem)?
        {
            let place = if assignment.is_empty() { "as practice".into() } else { format!("in {assignment}") };
            let remark =
                format!("Students submitted {problem} {place}, where it no longer is. That work is in no grade.");
            remarks.push(visible(remark));
        }
    }
    Ok(remarks)
}

pub async fn reload(visit: Visit) -> Outcome<Redirect> {
    visit.costly(Costly::ClassWide, |visit| visit.course().reload(true)).await.map(|()| Redirect::to("/staff"))
}

/// Says that a problem's cases are right, although an accepted solution fails them.
pub async fn confirm_cases(
    visit: Visit,
    Path(name): Path<String>,
    Form(Codes { codes }): Form<Codes>,
) -> Outcome<Redirect> {
    let confirm = move |visit: &Visit| {
        let fault = visit.catalog.faults.get(&name).filter(|fault| !codes.is_empty() && fault.codes.join(",") == codes);
        let fault = fault.ok_or_else(|| Refusal::NotReady("the problem has changed since; look at it again".into()))?;
        let what = format!("the cases of {name} are right, although an accepted solution fails them");
        let confirm_all =
            |db: &_| fault.codes.iter().try_for_each(|code| decisions::confirm(db, &visit.account, code, None, &what));
        visit.course().database.write(confirm_all).and_then(|()| visit.course().reload(false))
    };
    visit.costly(Costly::ClassWide, confirm).await.map(|()| Redirect::to("/staff"))
}
