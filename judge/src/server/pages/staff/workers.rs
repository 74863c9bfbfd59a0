//! The workers, and what waits for them.

use askama::Template;
use axum::response::Response;

use crate::course::Outcome;
use crate::course::remote::WorkerReport;
use crate::model::text::{visible, visible_lines};
use crate::server::pages::layout;
use crate::server::visit::Visit;

#[derive(Template)]
#[template(path = "staff_workers.html")]
struct WorkersPage {
    /// There are none without `--queue`.
    workers: Option<Vec<WorkerReport>>,
    failure: Option<String>,
    new: usize,
    again: usize,
    unplaced: usize,
}

pub async fn page(visit: Visit) -> Outcome<Response> {
    let (dispatcher, (new, again)) = (visit.course().dispatcher.as_ref(), visit.course().line.lengths());
    let (workers, unplaced) = dispatcher.map(|it| it.report()).unzip();
    let failure = dispatcher.and_then(|it| it.queue.failure());
    let body = WorkersPage { workers, failure, new, again, unplaced: unplaced.unwrap_or_default() };
    layout::page(&visit, "/staff", "Workers", body)
}
