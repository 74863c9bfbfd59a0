//! One student's work on one assignment, and what staff can decide about it.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query};
use axum::response::{Redirect, Response};
use rusqlite::Connection;
use serde::Deserialize;

use crate::course::decisions::{self, Decision};
use crate::course::submissions::Filter;
use crate::course::{Account, Assignment, Exercise, Extent, HandIn, Outcome, Refusal, accounts, credentials};
use crate::model::Bound;
use crate::model::text::visible;
use crate::server::app::Costly;
use crate::server::pages::badge::{self, Badge, Row};
use crate::server::pages::layout;
use crate::server::pages::links::{self, Which};
use crate::server::upload::Upload;
use crate::server::visit::Visit;

const ROWS: usize = 20;

#[derive(Template)]
#[template(path = "staff_student.html")]
struct StudentPage<'a> {
    visit: &'a Visit,
    student: &'a Account,
    assignment: &'a Assignment,
    extension: Option<String>,
    cards: Vec<Card<'a>>,
}

struct Card<'a> {
    exercise: Exercise<'a>,
    badge: Badge,
    decision: Decision,
    rows: Vec<Row>,
    older: Option<String>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct DecisionFields {
    problem: String,
    score: String,
    excused: Option<String>,
    chosen: String,
    comment: String,
}

pub async fn page(visit: Visit, Path(id): Path<String>, Query(which): Query<Which>) -> Outcome<Response> {
    let show = move |visit: &Visit, db: &Connection| {
        let first = visit.catalog.assignments_for(&visit.account).next().filter(|_| which.assignment.is_none());
        let (student, assignment) = (&accounts::get(db, &id)?, first.map_or_else(|| which.assignment(visit), Ok)?);
        let cards = visit.catalog.exercises_in(assignment).map(|exercise| card(visit, db, student, exercise));
        let extension = decisions::extension(db, student, assignment)?.map(|time| visit.catalog.date(time));
        let body = StudentPage { visit, student, assignment, extension, cards: cards.collect::<Outcome<_>>()? };
        layout::page(visit, "/staff", &student.label(), body)
    };
    visit.read(show).await
}

fn card<'a>(visit: &Visit, db: &Connection, student: &Account, exercise: Exercise<'a>) -> Outcome<Card<'a>> {
    let (assignment, problem) = (Some(exercise.assignment.name.clone()), Some(exercise.name().into()));
    let filter = Filter { account: Some(student.id.clone()), assignment, problem, before: None };
    let (views, older) = visit.course().list(db, &visit.account, filter, ROWS, Extent::Summary)?;
    Ok(Card {
        badge: Badge::of_standing(&visit.course().standing_for(db, &visit.account, student, exercise)?, &exercise),
        decision: decisions::decision(db, student, exercise.assignment, exercise.name())?,
        rows: badge::rows(&visit.catalog, &views),
        older: older
            .map(|_| links::with(&links::with("/submissions", "user", &student.id), "problem", exercise.name())),
        exercise,
    })
}

/// Staff have no grades, and must not be able to act as each other.
pub fn student_called(db: &Connection, id: &str) -> Outcome<Account> {
    let is_staff = || Refusal::Invalid(format!("{} is on the staff; choose a student", visible(id)));
    Some(accounts::get(db, id)?).filter(|account| !account.is_staff()).ok_or_else(is_staff)
}

/// None for an empty field.
fn number<T: std::str::FromStr>(written: &str, example: &str) -> Outcome<Option<T>> {
    let wrong = |_| Refusal::Invalid(format!("`{}` is not a number; write it like {example}", visible(written)));
    let plain = written.trim().trim_start_matches('#');
    Some(plain).filter(|it| !it.is_empty()).map(|plain| plain.parse().map_err(wrong)).transpose()
}

pub async fn decide(
    visit: Visit,
    Path(id): Path<String>,
    Query(which): Query<Which>,
    Form(fields): Form<DecisionFields>,
) -> Outcome<Redirect> {
    let set = move |visit: &Visit, db: &Connection| {
        let (student, exercise) = (student_called(db, &id)?, which.exercise(visit, &fields.problem)?);
        let (score, chosen) = (number(&fields.score, "7.5")?, number(&fields.chosen, "12")?);
        let decision =
            Decision { score, chosen, is_excused: fields.excused.is_some(), comment: fields.comment.trim().into() };
        decisions::decide(db, &visit.account, &student, exercise.assignment, exercise.name(), &decision)?;
        Ok(Redirect::to(&links::student(&student, exercise.assignment, "")))
    };
    visit.write(set).await
}

pub async fn upload(
    visit: Visit,
    Path(id): Path<String>,
    Query(which): Query<Which>,
    mut upload: Upload,
) -> Outcome<Redirect> {
    let submit = move |visit: &Visit| {
        let author = &visit.course().database.read(|db| student_called(db, &id))?;
        let exercise = which.exercise(visit, &upload.text("problem")?.unwrap_or_default())?;
        let time = match upload.filled("time")? {
            Some(_) if !visit.account.is_teacher() => {
                return Err(Refusal::Forbidden("only a teacher sets a date; leave it empty".into()));
            }
            Some(written) => visit.catalog.read_date(&written, Bound::First)?,
            None => upload.time,
        };
        if time > upload.time {
            return Err(Refusal::Invalid("that time is still to come; give an earlier one".into()));
        }
        let hand_in =
            HandIn { uploader: &visit.account, author, exercise, files: &upload.files()?, time, idempotency_key: None };
        Ok(Redirect::to(&format!("/submissions/{}", visit.course().submit(&hand_in)?)))
    };
    visit.costly(Costly::Writing, submit).await
}

pub async fn view_as(visit: Visit, Path(id): Path<String>) -> Outcome<Redirect> {
    let session =
        visit.session.clone().ok_or_else(|| Refusal::Invalid("this needs a browser; sign in with one".into()))?;
    visit.write(move |_, db| credentials::view_as(db, &session, Some(&student_called(db, &id)?))).await?;
    Ok(Redirect::to("/"))
}
