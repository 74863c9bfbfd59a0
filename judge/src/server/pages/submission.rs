//! One submission, explained by the views of the feedback page; and the list of them.

use askama::Template;
use axum::Form;
use axum::extract::{Path, Query};
use axum::response::{Redirect, Response};
use rusqlite::Connection;
use serde::Deserialize;

use super::badge::{self, Row};
use super::layout::{self, Layout};
use super::links;
use crate::course::submissions::{self, Filter};
use crate::course::{Extent, Outcome, Refusal, State, SubmissionView, encoded};
use crate::model::text::visible;
use crate::model::{Criterion, ShowHidden, Verdict};
use crate::report::html::{self, wording};
use crate::server::downloads;
use crate::server::visit::Visit;

const PAGE_ROWS: usize = 50;
/// More would be too small to see.
const MAX_SQUARES: usize = 400;

#[derive(Template)]
#[template(path = "submission.html")]
struct SubmissionPage<'a> {
    view: &'a SubmissionView,
    title: &'a str,
    /// The problem's title, and its page.
    problem: (String, String),
    /// For staff.
    student_link: Option<String>,
    facts: Vec<String>,
    place: Option<usize>,
    /// HTML.
    explanation: String,
    files: Vec<(String, String)>,
    open_to_requests: Vec<&'a Criterion>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct RequestFields {
    criterion: String,
    text: String,
}

#[derive(Template)]
#[template(path = "submissions.html")]
struct ListPage {
    rows: Vec<Row>,
    has_author: bool,
    older: Option<String>,
}

#[derive(Deserialize)]
pub struct ListQuery {
    user: Option<String>,
    problem: Option<String>,
    before: Option<i64>,
}

pub async fn page(visit: Visit, Path(id): Path<i64>) -> Outcome<Response> {
    visit.read(move |visit, db| show(visit, db, id)).await
}

fn show(visit: &Visit, db: &Connection, id: i64) -> Outcome<Response> {
    let view = visit.course().view(db, &visit.account, id)?;
    let (submission, title) = (&view.submission, format!("Submission {id}"));
    let exercise = visit.catalog.exercise_of(submission, &visit.account);
    let is_others = submission.account != visit.account.id && visit.account.is_staff();
    let facts = [
        Some(visit.catalog.date(submission.submitted)),
        (submission.uploader != submission.account).then(|| "Uploaded by staff".into()),
        (submission.account != visit.account.id && !is_others).then(|| format!("By {}", view.author.label())),
        submission.is_from_draft.then(|| "This draft was submitted when the time ended".into()),
        view.is_practice.then(|| "Practice, after the contest".into()),
        view.counts.then(|| "This one counts".into()),
    ];
    let explanation = view.result.as_ref().map(|result| match view.show_hidden {
        _ if is_others => html::staff_card(result),
        ShowHidden::Nothing | ShowHidden::Overall => html::run_card(result),
        _ => html::feedback_sections(result),
    });
    let file = |name: String| (visible(&name), format!("/submissions/{id}/files/{}", encoded(&name)));
    let body = SubmissionPage {
        problem: exercise
            .map_or((visible(&submission.problem), "/".into()), |it| (it.title().into(), links::problem(&it, ""))),
        student_link: exercise.filter(|_| is_others).map(|it| links::student(&view.author, it.assignment, "")),
        facts: facts.into_iter().flatten().collect(),
        place: visit.course().line.progress(id).and_then(|(progress, _)| progress.place),
        explanation: explanation.unwrap_or_default(),
        files: submissions::file_names(db, id)?.into_iter().map(file).collect(),
        title: &title,
        open_to_requests: view.open_to_requests(&visit.account),
        view: &view,
    };
    let layout = Layout::new(visit, "/submissions", &title, body)?.waiting(view.state != State::Done);
    exercise.into_iter().try_fold(layout, |layout, it| layout.with_clock_bar(db, it.assignment, false))?.respond()
}

pub async fn request(visit: Visit, Path(id): Path<i64>, Form(fields): Form<RequestFields>) -> Outcome<Redirect> {
    visit
        .write(move |visit, db| visit.course().request(db, &visit.account, id, &fields.criterion, &fields.text))
        .await?;
    Ok(Redirect::to(&format!("/submissions/{id}")))
}

pub async fn file(visit: Visit, Path((id, name)): Path<(i64, String)>) -> Outcome<Response> {
    let find = move |visit: &Visit, db: &Connection| {
        visit.catalog.submission(db, &visit.account, id)?;
        let absent = || Refusal::NotFound("the submission has no such file; check the address".into());
        Ok(downloads::attachment(&name, submissions::file(db, id, &name)?.ok_or_else(absent)?))
    };
    visit.read(find).await
}

pub async fn list(visit: Visit, Query(ListQuery { user, problem, before }): Query<ListQuery>) -> Outcome<Response> {
    let show = move |visit: &Visit, db: &Connection| {
        let kept = [("user", &user), ("problem", &problem)]
            .into_iter()
            .filter_map(|(name, value)| Some((name, value.as_ref()?)));
        let address = kept.fold("/submissions".to_owned(), |address, (name, value)| links::with(&address, name, value));
        let filter = Filter { account: user, assignment: None, problem, before };
        let (views, next) = visit.course().list(db, &visit.account, filter, PAGE_ROWS, Extent::Summary)?;
        let older = next.map(|next| links::with(&address, "before", &next.to_string()));
        let body = ListPage { rows: badge::rows(&visit.catalog, &views), has_author: visit.account.is_staff(), older };
        layout::page(visit, "/submissions", "Submissions", body)
    };
    visit.read(show).await
}
