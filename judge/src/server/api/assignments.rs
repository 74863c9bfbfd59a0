//! Exams and contests.

use axum::Json;
use axum::extract::Path;
use axum::http::header;
use axum::response::IntoResponse;
use serde::Serialize;
use serde_json::{Value, json};
use utoipa::ToSchema;

use super::submissions::timestamp;
use crate::course::contest::{Audience, Contest};
use crate::course::{Outcome, freeze};
use crate::policy::scoreboard;
use crate::server::visit::Visit;

#[derive(Serialize, ToSchema)]
pub struct Sitting {
    #[schema(format = DateTime)]
    started: Option<String>,
    /// The last second in which you may submit.
    #[schema(format = DateTime)]
    ends: Option<String>,
}

#[derive(Serialize, ToSchema)]
pub struct Scoreboard<'a> {
    /// For you, the runs from this time on are pending.
    #[schema(format = DateTime)]
    frozen_from: Option<String>,
    rows: Vec<Row<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Row<'a> {
    rank: usize,
    /// A student's id, or a team's name.
    user: &'a str,
    name: &'a str,
    solved: usize,
    /// In minutes.
    penalty: i64,
    /// With `icpc`, one for each problem that is solved.
    score: f64,
    problems: Vec<Cell<'a>>,
}

#[derive(Serialize, ToSchema)]
struct Cell<'a> {
    problem: &'a str,
    judged: usize,
    pending: usize,
    /// In minutes from the start.
    solved_at: Option<i64>,
    first_to_solve: bool,
    score: f64,
}

impl<'a> Scoreboard<'a> {
    fn of(contest: &'a Contest) -> Self {
        let row = |row: &scoreboard::Row| {
            let (contestant, cells) = (&contest.contestants[row.contestant], row.cells.iter().zip(&contest.problems));
            let problems = cells.map(|(&scoreboard::Cell { judged, pending, solved_at, score, is_first }, problem)| {
                Cell { problem: &problem.name, first_to_solve: is_first, judged, pending, solved_at, score }
            });
            let scoreboard::Row { rank, solved, penalty, score, .. } = *row;
            Row {
                user: &contestant.id,
                name: &contestant.name,
                problems: problems.collect(),
                rank,
                solved,
                penalty,
                score,
            }
        };
        Self { frozen_from: contest.hidden_from.map(timestamp), rows: contest.rows.iter().map(row).collect() }
    }
}

/// Starts your clock in an exam. From then until it ends, only one browser works, and no token.
#[utoipa::path(post, path = "/assignments/{name}/start", params(("name" = String, Path)), responses((status = OK, body = Sitting)))]
pub async fn start(visit: Visit, Path(name): Path<String>) -> Outcome<Json<Sitting>> {
    let timing = visit.start_exam(name).await?;
    Ok(Json(Sitting { started: timing.started.map(timestamp), ends: timing.closes.map(timestamp) }))
}

/// A contest's ranking. The freeze holds for all but staff, also in your own row.
#[utoipa::path(
    get, path = "/assignments/{name}/scoreboard", params(("name" = String, Path)), responses((status = OK, body = Scoreboard))
)]
pub async fn scoreboard(visit: Visit, Path(name): Path<String>) -> Outcome<impl IntoResponse> {
    let read = move |visit: &Visit, db: &_| {
        visit.catalog.contest_for(&visit.account, &name)?;
        let board =
            visit.app.boards.current(visit.course(), db, &visit.catalog, &name, Audience::of(&visit.account))?;
        Ok(board
            .json
            .get_or_init(|| serde_json::to_vec(&Scoreboard::of(&board.contest)).unwrap_or_default().into())
            .clone())
    };
    Ok(([(header::CONTENT_TYPE, "application/json")], visit.read(read).await?))
}

/// Ends a contest's freeze.
#[utoipa::path(post, path = "/assignments/{name}/thaw", params(("name" = String, Path)), responses((status = OK, body = Object)))]
pub async fn thaw(visit: Visit, Path(name): Path<String>) -> Outcome<Json<Value>> {
    visit.write(move |visit, db| freeze::thaw(db, &visit.account, visit.catalog.assignment(&name)?)).await?;
    Ok(Json(json!({"thawed": true})))
}
