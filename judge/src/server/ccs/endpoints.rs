//! Finds what an address below `/api/ccs` names.

use std::collections::HashMap;

use axum::Json;
use axum::extract::{Path, Query};
use axum::http::{HeaderMap, header};
use axum::response::{IntoResponse, Response};
use rusqlite::Connection;
use serde_json::{Value, json};

use super::feed::{self, Follower};
use super::notation::{duration, id, time};
use super::objects;
use super::snapshot::Snapshot;
use crate::config::AssignmentKind;
use crate::course::{Assignment, Outcome, Refusal, now};
use crate::server::visit::Visit;

type Parameters = HashMap<String, String>;

pub fn is_below(path: &str) -> bool {
    path.strip_prefix("/api/ccs").is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

pub async fn information() -> Json<Value> {
    Json(json!({
        "version": "2026-01",
        "version_url": "https://ccs-specs.icpc.io/2026-01/contest_api",
        "provider": {"name": "judge", "version": env!("CARGO_PKG_VERSION")},
    }))
}

pub async fn answer(
    visit: Visit,
    Path(path): Path<String>,
    Query(parameters): Query<Parameters>,
    headers: HeaderMap,
) -> Outcome<Response> {
    let answer = move |visit: &Visit, db: &Connection| {
        let visible = visit.catalog.assignments_for(&visit.account);
        let mut contests = visible.filter(|assignment| assignment.table.kind == AssignmentKind::Contest);
        let snapshot =
            |it: &Assignment| visit.app.snapshots.get((visit.course(), &visit.catalog), db, &visit.account, it);
        let body = match &path.split_terminator('/').collect::<Vec<_>>()[..] {
            ["contests"] => {
                let all = contests.map(|contest| read(&snapshot(contest)?, &[], &parameters));
                format!("[{}]", all.collect::<Outcome<Vec<_>>>()?.join(","))
            }
            ["contests", contest, rest @ ..] => {
                let assignment = contests.find(|it| id(&it.name) == *contest).ok_or_else(nothing_here)?;
                if rest == ["event-feed"] {
                    return event_feed(visit, headers, assignment, snapshot(assignment)?, &parameters);
                }
                read(&snapshot(assignment)?, rest, &parameters)?
            }
            _ => return Err(nothing_here()),
        };
        Ok(([(header::CONTENT_TYPE, "application/json")], body).into_response())
    };
    visit.read(answer).await
}

fn nothing_here() -> Refusal {
    Refusal::NotFound("there is nothing at this address; see /api/ccs/contests, and a contest's `access`".into())
}

/// The JSON at `path`, which starts below the contest.
fn read(snapshot: &Snapshot, path: &[&str], parameters: &Parameters) -> Outcome<String> {
    let contest = &snapshot.shared.contest;
    let objects =
        |kind| snapshot.endpoints.iter().find(|it| it.kind == kind).map(|it| &it.objects).ok_or_else(nothing_here);
    let one = |kind, id: Option<&str>| {
        objects(kind)?
            .iter()
            .find(|(own, _)| own.as_deref() == id)
            .map(|(_, json)| json.clone())
            .ok_or_else(nothing_here)
    };
    match *path {
        [] | ["contest"] => one("contest", None),
        ["state"] => one("state", None),
        ["access"] => Ok(objects::access(contest.scoring).to_string()),
        ["scoreboard"] if parameters.contains_key("group_id") => {
            Err(Refusal::Invalid("there are no groups; leave `group_id` out".into()))
        }
        ["scoreboard"] => {
            let (Snapshot { state, shared, .. }, now) = (snapshot, now());
            let (time, since, rows) = (time(now), duration(now - contest.opens), &shared.rows);
            Ok(format!(r#"{{"time":"{time}","contest_time":"{since}","state":{state},"rows":{rows}}}"#))
        }
        [kind] => {
            let references = objects::properties(contest.scoring, kind).filter(|name| name.ends_with("_id"));
            let filters = Vec::from_iter(references.filter_map(|name| parameters.get_key_value(name)));
            let fits =
                |object: Value| filters.iter().all(|(name, id)| object[name].as_str().unwrap_or_default() == *id);
            let all = objects(kind)?.iter().map(|(_, json)| json.as_str());
            let wanted = all.filter(|json| filters.is_empty() || serde_json::from_str(json).is_ok_and(fits));
            Ok(format!("[{}]", Vec::from_iter(wanted).join(",")))
        }
        [kind, id] => one(kind, Some(id)),
        _ => Err(nothing_here()),
    }
}

fn event_feed(
    visit: &Visit,
    headers: HeaderMap,
    assignment: &Assignment,
    snapshot: Snapshot,
    parameters: &Parameters,
) -> Outcome<Response> {
    if let Some(name) = ["since_token", "since_id"].into_iter().find(|name| parameters.contains_key(*name)) {
        return Err(Refusal::Invalid(format!(
            "this feed has no tokens; leave `{name}` out, and read it from its start"
        )));
    }
    let first = feed::events(None, &snapshot);
    let follower =
        Follower { visit: visit.clone(), headers, assignment: assignment.name.clone(), sent: snapshot.into() };
    let is_streamed = parameters.get("stream").is_none_or(|stream| stream != "false");
    let body = if is_streamed { follower.into_body(first) } else { first.into() };
    // Without the second, nginx would hold the events back.
    Ok(([("content-type", "application/x-ndjson"), ("x-accel-buffering", "no")], body).into_response())
}
