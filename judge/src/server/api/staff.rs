//! What only staff may ask.

use std::time::Duration;

use axum::Json;
use axum::extract::{Path, Query};
use axum::response::Response;
use serde_json::{Value, json};

use crate::course::{Outcome, Rejudge, RejudgeOptions, decisions};
use crate::model::Context;
use crate::report::grades;
use crate::report::standings::Standings;
use crate::server::app::Costly;
use crate::server::downloads;
use crate::server::visit::Visit;

/// Judges what has changed, and lists whose score moved. The reply comes when that is done.
#[utoipa::path(
    post, path = "/problems/{name}/rejudge",
    params(("name" = String, Path), RejudgeOptions), responses((status = OK, body = Rejudge))
)]
pub async fn rejudge(
    visit: Visit,
    Path(name): Path<String>,
    Query(options): Query<RejudgeOptions>,
) -> Outcome<Json<Rejudge>> {
    let id =
        visit.costly(Costly::ClassWide, move |visit| visit.course().rejudge(&visit.account, &name, options)).await?;
    finished_rejudge(&visit, id).await.map(Json)
}

/// Applies a rejudge that was a preview.
#[utoipa::path(post, path = "/rejudges/{id}/apply", params(("id" = i64, Path)), responses((status = OK, body = Rejudge)))]
pub async fn apply_rejudge(visit: Visit, Path(id): Path<i64>) -> Outcome<Json<Rejudge>> {
    decide_rejudge(&visit, id, true).await.map(Json)
}

/// Discards a rejudge that was a preview.
#[utoipa::path(post, path = "/rejudges/{id}/discard", params(("id" = i64, Path)), responses((status = OK, body = Rejudge)))]
pub async fn discard_rejudge(visit: Visit, Path(id): Path<i64>) -> Outcome<Json<Rejudge>> {
    decide_rejudge(&visit, id, false).await.map(Json)
}

pub async fn decide_rejudge(visit: &Visit, id: i64, is_applied: bool) -> Outcome<Rejudge> {
    visit.costly(Costly::ClassWide, move |visit| visit.course().decide_rejudge(&visit.account, id, is_applied)).await?;
    finished_rejudge(visit, id).await
}

async fn finished_rejudge(visit: &Visit, id: i64) -> Outcome<Rejudge> {
    loop {
        let report = visit.costly(Costly::ClassWide, move |visit| visit.course().rejudge_report(id)).await?;
        if report.waiting == 0 {
            return Ok(report);
        }
        tokio::time::sleep(Duration::from_millis(20 * report.waiting.clamp(1, 100) as u64)).await;
    }
}

/// Waits until every result is that of its problem as it is now, and returns the visit with the newest catalog.
pub async fn ready_for_grades(visit: Visit, assignment: Option<String>) -> Outcome<Visit> {
    let start = move |visit: &Visit| visit.course().rejudge_stale(&visit.account, assignment.as_deref());
    for id in visit.costly(Costly::ClassWide, start).await? {
        finished_rejudge(&visit, id).await?;
    }
    Ok(Visit { catalog: visit.course().catalog(), ..visit })
}

/// The term: a column for each assignment, and a weighted total. With one assignment or none, a column a problem.
#[utoipa::path(get, path = "/grades.csv", responses((status = OK, content_type = "text/csv", body = String)))]
pub async fn all_grades(visit: Visit) -> Outcome<Response> {
    grades_csv(visit, None).await
}

/// The grades of one assignment, as `judge grade` writes them.
#[utoipa::path(
    get, path = "/assignments/{name}/grades.csv",
    params(("name" = String, Path)), responses((status = OK, content_type = "text/csv", body = String))
)]
pub async fn grades(visit: Visit, Path(name): Path<String>) -> Outcome<Response> {
    grades_csv(visit, Some(name)).await
}

pub async fn grades_csv(visit: Visit, assignment: Option<String>) -> Outcome<Response> {
    let visit = ready_for_grades(visit, assignment.clone()).await?;
    let write = move |Visit { catalog, app, .. }: &Visit| {
        let only = assignment.map(|name| catalog.assignment(&name)).transpose()?;
        let (database, mut csv) = (&app.course.database, Vec::new());
        let written = if only.is_none() && catalog.has_term() {
            database.read(|db| catalog.term(db))?.write_csv(&mut csv)
        } else {
            grades::write(&Standings::of(&database.read(|db| catalog.grades(db, only))?), &mut csv)
        };
        written.cannot("write the grades")?;
        Ok(downloads::attachment("grades.csv", csv))
    };
    visit.costly(Costly::ClassWide, write).await
}

/// Shows students their marks, their verdicts on hidden cases, and their scores.
#[utoipa::path(
    post, path = "/assignments/{name}/release", params(("name" = String, Path)), responses((status = OK, body = Object))
)]
pub async fn release(visit: Visit, Path(name): Path<String>) -> Outcome<Json<Value>> {
    visit.write(move |visit, db| decisions::release(db, &visit.account, visit.catalog.assignment(&name)?)).await?;
    Ok(Json(json!({"released": true})))
}
