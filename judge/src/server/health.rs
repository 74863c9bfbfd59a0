//! What a monitor asks.

use std::sync::atomic::Ordering;

use super::visit::Visit;
use crate::course::remote::WorkerReport;
use crate::course::{Outcome, Queries};

pub async fn healthz(visit: Visit) -> Outcome<&'static str> {
    visit.read(|_, db| db.setting("url")).await.map(|_| "ok\n")
}

/// In Prometheus's text format.
pub async fn metrics(visit: Visit) -> String {
    let (course, (new, again)) = (visit.course(), visit.course().line.lengths());
    let [stored, failed] = [&course.results_stored, &course.judge_errors].map(|count| count.load(Ordering::Relaxed));
    let all = [
        ("submissions_waiting", "New submissions that are queued or running.", new as u64),
        ("rejudges_waiting", "Submissions that are to be judged again.", again as u64),
        ("faults", "Problems and settings whose last edit is not in use.", visit.catalog.faults.len() as u64),
        ("results_total", "Results stored since the start.", stored),
        ("errors_total", "Failures of the judge since the start.", failed),
    ];
    let of_workers = course.dispatcher.iter().flat_map(|dispatcher| {
        let (workers, unplaced) = dispatcher.report();
        let sum = |part: fn(&WorkerReport) -> u64| workers.iter().map(part).sum();
        [
            ("queue_up", "Whether the queue works.", u64::from(dispatcher.queue.failure().is_none())),
            ("workers", "Workers that were heard from just now.", sum(|_| 1)),
            ("worker_cores", "How many programs they run at once.", sum(|it| it.cores as u64)),
            ("worker_jobs", "The jobs that they have.", sum(|it| it.jobs as u64)),
            ("worker_fetches", "How often they have fetched a problem's files.", sum(|it| it.fetches)),
            ("jobs_without_worker", "Jobs for which no free worker is fit.", unplaced as u64),
        ]
    });
    let lines = all.into_iter().chain(of_workers).map(|(name, help, value)| {
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        format!("# HELP judge_{name} {help}\n# TYPE judge_{name} {kind}\njudge_{name} {value}\n")
    });
    lines.collect()
}
