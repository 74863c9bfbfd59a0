//! Starting and ending an exam, and the clock that its pages ask for.

use axum::extract::{Path, Query};
use axum::response::{Html, Redirect};
use serde::Deserialize;

use super::clock_bar::ClockBar;
use crate::config::AssignmentKind::{self, Exam};
use crate::course::{Outcome, exams};
use crate::server::visit::Visit;

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct View {
    projector: bool,
}

pub async fn start(visit: Visit, Path(name): Path<String>) -> Outcome<Redirect> {
    visit.start_exam(name).await?;
    Ok(Redirect::to("/"))
}

pub async fn finish(visit: Visit, Path(name): Path<String>) -> Outcome<Redirect> {
    visit
        .write(move |it, db| exams::finish(db, &it.account, it.catalog.assignment_for(&it.account, &name, &[Exam])?))
        .await?;
    Ok(Redirect::to("/"))
}

pub async fn clock(visit: Visit, Path(name): Path<String>, Query(view): Query<View>) -> Outcome<Html<String>> {
    let show = move |visit: &Visit, db: &_| {
        let assignment = visit.catalog.assignment_for(&visit.account, &name, &AssignmentKind::TIMED)?;
        Ok(Html(ClockBar::of(visit, db, assignment, view.projector)?.to_string()))
    };
    visit.read(show).await
}
