//! A contest's scoreboard, and the events that keep it up to date.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use askama::Template;
use axum::extract::{Path, Query};
use axum::http::HeaderMap;
use axum::response::sse::{Event, KeepAlive, Sse};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use serde::Deserialize;

use super::layout::Layout;
use super::links;
use crate::course::contest::Audience;
use crate::course::{Assignment, Outcome};
use crate::server::boards::{Board, MAX_ROWS};
use crate::server::visit::Visit;

/// The browser then connects again, and so is asked again who it is.
const STREAM_LIFETIME: Duration = Duration::from_secs(300);

#[derive(Template)]
#[template(path = "contest_scoreboard.html")]
struct ScoreboardPage<'a> {
    assignment: &'a Assignment,
    board: &'a Board,
    /// The id of the reader's own row.
    own: &'a str,
    events: String,
    is_for_projector: bool,
    shows_hidden_verdicts: bool,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub struct View {
    /// Large, and frozen also for staff.
    projector: bool,
    /// The digest of the board that the page has.
    seen: String,
}

impl View {
    fn audience(&self, visit: &Visit) -> Audience {
        if self.projector { Audience::Contestants } else { Audience::of(&visit.account) }
    }
}

pub async fn page(visit: Visit, Path(name): Path<String>, Query(view): Query<View>) -> Outcome<Response> {
    let show = move |visit: &Visit, db: &_| {
        let (assignment, audience) = (visit.catalog.contest_for(&visit.account, &name)?, view.audience(visit));
        let board = &visit.app.boards.current(visit.course(), db, &visit.catalog, &name, audience)?;
        let own = board.contest.contestants.iter().find(|it| it.members.contains(&visit.account.id));
        let body = ScoreboardPage {
            own: own.filter(|_| !view.projector).map_or("", |it| &it.id),
            events: links::assignment(assignment, &format!("/scoreboard/events?projector={}", view.projector)),
            is_for_projector: view.projector,
            shows_hidden_verdicts: audience == Audience::Staff
                && board.contest.freezes.is_some()
                && board.contest.thawed.is_none(),
            assignment,
            board,
        };
        Layout::new(visit, "/", "Scoreboard", body)?.with_clock_bar(db, assignment, view.projector)?.respond()
    };
    visit.read(show).await
}

/// Each event has what has changed since the one before.
pub async fn events(
    visit: Visit,
    Path(name): Path<String>,
    Query(view): Query<View>,
    headers: HeaderMap,
) -> Outcome<impl IntoResponse> {
    visit.catalog.contest_for(&visit.account, &name)?;
    let seen = headers.get("last-event-id").and_then(|id| id.to_str().ok()).unwrap_or(&view.seen).to_owned();
    let (audience, ends) = (view.audience(&visit), Instant::now() + STREAM_LIFETIME);
    let next = move |(visit, name, seen, mut told): (Visit, String, String, Option<Arc<Board>>)| async move {
        while Instant::now() < ends {
            if told.is_some() {
                tokio::time::sleep(visit.app.boards.interval()).await;
            }
            let board = newest(&visit, &name, audience).await.ok()?;
            let earlier = told.replace(Arc::clone(&board));
            let (earlier, digest) = (earlier.as_deref().map(Board::markup), &board.markup().digest);
            if earlier.map_or(&seen, |it| &it.digest) != digest {
                let event = Event::default().id(digest).data(board.update_from(earlier));
                return Some((Ok::<_, Infallible>(event), (visit, name, seen, told)));
            }
        }
        None
    };
    let reader = Arc::clone(&visit.app.boards.readers);
    let updates = stream::unfold((visit, name, seen, None), next).map(move |event| (event, &reader).0);
    let events = Sse::new(updates).keep_alive(KeepAlive::default());
    Ok(([("x-accel-buffering", "no")], events))
}

async fn newest(visit: &Visit, name: &str, audience: Audience) -> Outcome<Arc<Board>> {
    if let Some(board) = visit.app.boards.recent(name, audience) {
        return Ok(board);
    }
    let name = name.to_owned();
    let read = move |visit: &Visit, db: &_| {
        let board = visit.app.boards.current(visit.course(), db, &visit.course().catalog(), &name, audience)?;
        board.markup();
        Ok(board)
    };
    visit.read(read).await
}
