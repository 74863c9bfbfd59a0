//! How the class is doing on one problem, the mistakes that it shares, and rejudging.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query};
use axum::response::{Redirect, Response};
use rusqlite::Connection;

use super::counts::{self, Counts, Stage};
use crate::course::{
    Exercise, Outcome, Rejudge, RejudgeOptions, RejudgeState, accounts, encoded, last_rejudge, now, submissions,
};
use crate::model::text::{counted, visible, visible_lines};
use crate::model::{Judgement, Results};
use crate::report::{html, plain};
use crate::server::api;
use crate::server::app::Costly;
use crate::server::pages::home::span;
use crate::server::pages::layout::{self, Layout};
use crate::server::pages::links::{self, Which};
use crate::server::visit::Visit;

/// Mistakes are looked for among this many of the students who failed last.
const MAX_STUDENTS_READ: usize = 200;
const MAX_STUCK_SHOWN: usize = 30;

#[derive(Template)]
#[template(path = "staff_problem.html")]
struct ProblemPage<'a> {
    exercise: Exercise<'a>,
    counts: Counts,
    stuck: Vec<Stuck>,
    /// HTML.
    mistakes: String,
    is_stale: bool,
    last_rejudge: Option<i64>,
}

struct Stuck {
    name: String,
    link: String,
    effort: String,
    failure: String,
}

#[derive(Template)]
#[template(path = "staff_rejudge.html")]
struct RejudgePage {
    report: Rejudge,
}

#[derive(serde::Deserialize)]
pub struct Decision {
    apply: bool,
}

pub async fn page(visit: Visit, Path(name): Path<String>, Query(which): Query<Which>) -> Outcome<Response> {
    visit.read(move |visit, db| show(visit, db, which.exercise(visit, &name)?)).await
}

fn show(visit: &Visit, db: &Connection, exercise: Exercise) -> Outcome<Response> {
    let (exercises, students) =
        (Vec::from_iter(visit.catalog.exercises_in(exercise.assignment)), accounts::students(db)?);
    let column = exercises.iter().position(|other| other.name() == exercise.name()).unwrap_or_default();
    let class = counts::class(visit, db, &students, &exercises)?;
    let mut failing: Vec<_> = class.iter().map(|(student, standings)| (*student, standings[column])).collect();
    failing.retain(|(_, standing)| matches!(Stage::of(standing), Stage::Stuck | Stage::Trying));
    failing.sort_by_key(|(_, standing)| std::cmp::Reverse(standing.last_submitted));

    let (mut latest, mut stuck) = (Results::default(), Vec::new());
    for (student, standing) in failing.iter().take(MAX_STUDENTS_READ) {
        let Some(id) = standing.last_judged else { continue };
        let Some(judgement) = submissions::result(db, id)? else { continue };
        let link = format!("/submissions/{id}");
        if Stage::of(standing) == Stage::Stuck && stuck.len() < MAX_STUCK_SHOWN {
            let ago = span(now() - standing.last_submitted.unwrap_or_default());
            let effort = format!("{}, the last {ago} ago", counted(standing.attempts, "submission"));
            stuck.push(Stuck {
                name: student.label(),
                link: link.clone(),
                effort,
                failure: plain::failure(&judgement),
            });
        }
        latest.results.push(Judgement { student: Some(student.as_student()), source: link, ..judgement });
    }
    let body = ProblemPage {
        counts: Counts::in_column(&class, column),
        mistakes: html::mistakes(&latest, &|judgement| judgement.source.clone()),
        is_stale: submissions::has_stale(db, exercise.name(), &exercise.version.digest)?,
        last_rejudge: last_rejudge(db, exercise.name())?.map(|(id, _)| id),
        stuck,
        exercise,
    };
    layout::page(visit, "/staff", exercise.title(), body)
}

pub async fn rejudge(visit: Visit, Path(name): Path<String>, Form(options): Form<RejudgeOptions>) -> Outcome<Redirect> {
    let id =
        visit.costly(Costly::ClassWide, move |visit| visit.course().rejudge(&visit.account, &name, options)).await?;
    Ok(Redirect::to(&format!("/staff/rejudges/{id}")))
}

pub async fn rejudge_report(visit: Visit, Path(id): Path<i64>) -> Outcome<Response> {
    let report = visit.costly(Costly::ClassWide, move |visit| visit.course().rejudge_report(id)).await?;
    let is_waiting = report.waiting > 0;
    Layout::new(&visit, "/staff", "Rejudge", RejudgePage { report })?.waiting(is_waiting).respond()
}

pub async fn decide_rejudge(
    visit: Visit,
    Path(id): Path<i64>,
    Form(Decision { apply }): Form<Decision>,
) -> Outcome<Redirect> {
    api::staff::decide_rejudge(&visit, id, apply).await.map(|_| Redirect::to(&format!("/staff/rejudges/{id}")))
}

fn score(score: &Option<f64>) -> String {
    score.map_or("no score".into(), |score| plain::points(score, score).to_string())
}
