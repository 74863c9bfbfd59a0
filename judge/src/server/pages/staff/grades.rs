//! Taking grades away: what must be decided first, the CSV, a filled gradebook, and the sources.

use askama::Template;
use axum::Form;
use axum::extract::Query;
use axum::response::{Redirect, Response};
use rusqlite::Connection;
use serde::Deserialize;

use super::gradebook::{Filled, ToFill};
use crate::class::gradebook::has_work;
use crate::course::{Assignment, Outcome, Refusal, decisions, submissions};
use crate::model::text::{head, visible};
use crate::model::{Context, Judgement};
use crate::policy::term::Part;
use crate::report::standings::{Standings, earned};
use crate::report::{holds, marks, plain};
use crate::server::app::Costly;
use crate::server::pages::layout;
use crate::server::pages::links::{self, Which};
use crate::server::upload::Upload;
use crate::server::visit::Visit;
use crate::server::{api, downloads};

#[derive(Template)]
#[template(path = "staff_grades.html")]
struct GradesPage<'a> {
    assignment: &'a Assignment,
    /// Each problem's title, and its page.
    stale: Vec<(&'a str, String)>,
    holds: Vec<HeldScores>,
    unscored: Vec<Whose>,
    filled: Option<Filled>,
}

/// All that one code releases.
struct HeldScores {
    code: String,
    reason: String,
    students: Vec<Whose>,
}

struct Whose {
    text: String,
    reason: String,
    link: String,
}

#[derive(Deserialize)]
pub struct Sources {
    /// Of the whole course.
    course: Option<String>,
    /// Not only those that count.
    every: Option<String>,
}

#[derive(Deserialize)]
pub struct Code {
    code: String,
}

pub async fn page(visit: Visit, Query(which): Query<Which>) -> Outcome<Response> {
    let show = move |visit: &Visit| visit.course().database.read(|db| show(visit, db, which.assignment(visit)?, None));
    visit.costly(Costly::ClassWide, show).await
}

fn show(visit: &Visit, db: &Connection, assignment: &Assignment, sheet: Option<ToFill>) -> Outcome<Response> {
    let results = visit.catalog.grades(db, Some(assignment))?;
    let whose = |it: &Judgement| Whose {
        text: format!("{} on {}", plain::author(it), visible(&it.problem)),
        reason: marks::waiting(it).unwrap_or_else(|| head(it.message.as_bytes(), 1)),
        link: links::within(&format!("/staff/students/{}", crate::course::encoded(&it.submission)), assignment),
    };
    let mut page = GradesPage { assignment, stale: Vec::new(), holds: Vec::new(), unscored: Vec::new(), filled: None };
    for judgement in results.results.iter().filter(|it| earned(it).is_none() && !it.grade.adjustment.excused) {
        let Some(hold) = &judgement.grade.held else {
            page.unscored.push(whose(judgement));
            continue;
        };
        let code = holds::code(judgement, hold);
        match page.holds.iter_mut().find(|known| known.code == code) {
            Some(known) => known.students.push(whose(judgement)),
            None => {
                page.holds.push(HeldScores { code, reason: visible(&hold.reason), students: vec![whose(judgement)] })
            }
        }
    }
    for exercise in visit.catalog.exercises_in(assignment) {
        let is_stale = submissions::has_stale(db, exercise.name(), &exercise.version.digest)?;
        page.stale.extend(is_stale.then(|| (exercise.title(), links::staff_problem(&exercise, ""))));
    }
    let if_missing = visit.catalog.missing_work_in(db, assignment)?;
    page.filled = sheet.map(|sheet| {
        let (mut standings, is_zero) = (Standings::of(&results), |it: &Judgement| if_missing(it) == Part::Missing);
        // As in `judge grade`, the cell of a student who handed in nothing is left as it is, unless the teacher asks.
        standings.rows.retain(|row| has_work(row) || (sheet.zeroes_missing && row.counted().all(is_zero)));
        Filled::new(sheet.gradebook.fill(&standings))
    });
    layout::page(visit, "/staff", "Grades", page)
}

pub async fn csv(visit: Visit, Query(which): Query<Which>) -> Outcome<Response> {
    api::staff::grades_csv(visit, Some(which.assignment.unwrap_or_default())).await
}

pub async fn gradebook(visit: Visit, Query(which): Query<Which>, mut upload: Upload) -> Outcome<Response> {
    let visit = api::staff::ready_for_grades(visit, Some(which.assignment.clone().unwrap_or_default())).await?;
    let fill = move |visit: &Visit| {
        let sheet = ToFill::read(&mut upload)?;
        visit.course().database.read(|db| show(visit, db, which.assignment(visit)?, Some(sheet)))
    };
    visit.costly(Costly::ClassWide, fill).await
}

pub async fn sources(
    visit: Visit,
    Query(which): Query<Which>,
    Query(Sources { course, every }): Query<Sources>,
) -> Outcome<Response> {
    let write = move |visit: &Visit| {
        let (only, database) = (Some(which.assignment(visit)?).filter(|_| course.is_none()), &visit.course().database);
        let mut zip = tempfile::tempfile_in(&database.folder).cannot("write in the data folder")?;
        database
            .read(|db| visit.catalog.write_sources(db, only, every.is_some(), std::io::BufWriter::new(&mut zip)))?;
        Ok(downloads::attachment("sources.zip", downloads::of_file(zip)?))
    };
    visit.costly(Costly::ClassWide, write).await
}

pub async fn release_hold(
    visit: Visit,
    Query(which): Query<Which>,
    Form(Code { code }): Form<Code>,
) -> Outcome<Redirect> {
    let release = move |visit: &Visit| {
        let (assignment, database) = (which.assignment(visit)?, &visit.course().database);
        let results = database.read(|db| visit.catalog.grades(db, Some(assignment)))?;
        let held = results
            .results
            .iter()
            .filter(|it| it.grade.held.as_ref().is_some_and(|hold| holds::code(it, hold) == code));
        let whose =
            Vec::from_iter(held.map(|it| (&*it.submission, format!("the held score stands for {}", plain::title(it)))));
        if whose.is_empty() {
            return Err(Refusal::NotReady(
                "that score is no longer held for that reason; look at the grades again".into(),
            ));
        }
        database.write(|db| {
            whose.iter().try_for_each(|(id, what)| decisions::confirm(db, &visit.account, &code, Some(id), what))
        })?;
        Ok(Redirect::to(&links::within("/staff/grades", assignment)))
    };
    visit.costly(Costly::ClassWide, release).await
}
