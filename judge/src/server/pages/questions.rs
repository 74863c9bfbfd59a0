//! The questions and announcements of an exam or a contest.

use askama::Template;
use axum::Form;
use axum::extract::Path;
use axum::response::{Redirect, Response};
use serde::Deserialize;

use super::layout::Layout;
use super::links;
use crate::config::AssignmentKind;
use crate::course::questions::{self, MAX_TEXT, Post, Question};
use crate::course::{Assignment, Outcome};
use crate::model::text::{visible, visible_lines};
use crate::server::visit::Visit;

#[derive(Template)]
#[template(path = "questions.html")]
struct QuestionsPage<'a> {
    visit: &'a Visit,
    assignment: &'a Assignment,
    all: Vec<Question>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct Fields {
    problem: String,
    text: String,
    /// Of an answer: the question's id, and whether all may read it.
    question: i64,
    public: bool,
}

impl QuestionsPage<'_> {
    fn title_of(&self, problem: &str) -> String {
        self.visit.catalog.problems.get(problem).map_or_else(|| visible(problem), |it| it.handout.title.clone())
    }

    fn source_of(&self, post: &Post) -> String {
        let time = self.visit.catalog.time_of_day(post.time);
        if post.author.is_empty() { time } else { format!("{time}, {}", post.author) }
    }
}

fn assignment<'v>(visit: &'v Visit, name: &str) -> Outcome<&'v Assignment> {
    visit.catalog.assignment_for(&visit.account, name, &AssignmentKind::TIMED)
}

pub async fn page(visit: Visit, Path(name): Path<String>) -> Outcome<Response> {
    let show = move |visit: &Visit, db: &_| {
        let assignment = assignment(visit, &name)?;
        let mut all = questions::list(db, &visit.account, assignment)?;
        all.sort_by_key(|question| question.answer.is_some());
        let body = QuestionsPage { visit, assignment, all };
        Layout::new(visit, "/", "Questions", body)?.with_clock_bar(db, assignment, false)?.respond()
    };
    visit.read(show).await
}

pub async fn post(visit: Visit, Path(name): Path<String>, Form(fields): Form<Fields>) -> Outcome<Redirect> {
    let post = move |visit: &Visit, db: &_| {
        let assignment = assignment(visit, &name)?;
        questions::post(db, &visit.account, assignment, &fields.problem, &fields.text)?;
        Ok(Redirect::to(&links::assignment(assignment, "/questions")))
    };
    visit.write(post).await
}

pub async fn answer(visit: Visit, Path(name): Path<String>, Form(fields): Form<Fields>) -> Outcome<Redirect> {
    let answer = move |visit: &Visit, db: &_| {
        questions::answer(db, &visit.account, fields.question, &fields.text, fields.public)?;
        Ok(Redirect::to(&links::assignment(assignment(visit, &name)?, "/questions")))
    };
    visit.write(answer).await
}
