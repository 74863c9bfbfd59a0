//! The event feed: the differences between one snapshot and the next. So no event can tell more than the endpoints do.

use std::collections::HashMap;
use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use axum::body::Body;
use axum::http::HeaderMap;
use futures_util::{StreamExt, stream};
use serde_json::json;
use tokio::time::sleep;

use super::basic::identify;
use super::snapshot::{Endpoint, Snapshot};
use crate::course::{Account, Outcome};
use crate::server::visit::Visit;

const PAUSE: Duration = Duration::from_secs(1);
/// After so many pauses with no event, a newline keeps the connection open.
const QUIET_PAUSES: usize = 20;

pub struct Follower {
    pub visit: Visit,
    /// They are checked again at each look, so that the feed ends with its credential.
    pub headers: HeaderMap,
    pub assignment: String,
    pub sent: Arc<Snapshot>,
}

/// The events that lead from `before` to `after`. An object comes after those to which it refers, and goes before them.
pub fn events(before: Option<&Snapshot>, after: &Snapshot) -> String {
    let (mut changes, mut deletions) = (Vec::new(), Vec::new());
    for (place, endpoint) in after.endpoints.iter().enumerate() {
        let earlier = before.map(|before| &before.endpoints[place]);
        if earlier.is_some_and(|earlier| Arc::ptr_eq(earlier, endpoint)) {
            continue;
        }
        let Endpoint { kind, objects } = &**endpoint;
        let event =
            |id: &Option<String>, data: &str| format!("{{\"type\":\"{kind}\",\"id\":{},\"data\":{data}}}\n", json!(id));
        let earlier = earlier.map_or(&[][..], |earlier| &earlier.objects);
        let mut left: HashMap<_, _> = earlier.iter().map(|(id, json)| (id, json)).collect();
        if *kind == "state" {
            changes.extend(deletions.drain(..).rev());
        }
        changes.extend(
            objects.iter().filter(|(id, json)| left.remove(id) != Some(json)).map(|(id, json)| event(id, json)),
        );
        deletions.extend(earlier.iter().filter(|(id, _)| left.contains_key(id)).map(|(id, _)| event(id, "null")));
    }
    changes.concat()
}

impl Follower {
    /// `first` are the events up to what was `sent`.
    pub fn into_body(self, first: String) -> Body {
        let later = stream::unfold(self, async |mut follower| Some((follower.next().await?, follower)));
        Body::from_stream(stream::iter([first]).chain(later).map(Ok::<_, Infallible>))
    }

    /// `None` at the end.
    async fn next(&mut self) -> Option<String> {
        if !self.sent.state["end_of_updates"].is_null() {
            return None;
        }
        for _ in 0..QUIET_PAUSES {
            sleep(PAUSE).await;
            let events = self.look().await.ok().flatten()?;
            if !events.is_empty() {
                return Some(events);
            }
        }
        Some("\n".into())
    }

    async fn look(&mut self) -> Outcome<Option<String>> {
        let mut visit =
            Visit { catalog: self.visit.course().catalog(), account: Account::default(), ..self.visit.clone() };
        identify(&mut visit, &self.headers).await?;
        if visit.account.id != self.visit.account.id {
            return Ok(None);
        }
        let (name, sent) = (self.assignment.clone(), Arc::clone(&self.sent));
        let compare = move |visit: &Visit, db: &_| {
            let assignment = visit.catalog.contest_for(&visit.account, &name)?;
            let now = visit.app.snapshots.get((visit.course(), &visit.catalog), db, &visit.account, assignment)?;
            Ok((events(Some(&sent), &now), now))
        };
        let (events, now) = visit.read(compare).await?;
        self.sent = now.into();
        Ok(Some(events))
    }
}
