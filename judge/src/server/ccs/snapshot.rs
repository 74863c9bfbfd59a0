//! All that one caller may read of a contest at one moment. The endpoints and the feed are both made from it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;
use serde_json::Value;

use super::notation::Ids;
use super::{objects, scoreboard};
use crate::course::contest::{Audience, Contest};
use crate::course::{Account, Assignment, Catalog, Course, Outcome, now, questions};

pub struct Snapshot {
    pub shared: Arc<Shared>,
    /// Each refers only to those before it. The state is the last.
    pub endpoints: Vec<Arc<Endpoint>>,
    pub state: Value,
}

/// The part that is the same for a whole audience.
pub struct Shared {
    pub contest: Arc<Contest>,
    /// Of the scoreboard, as JSON.
    pub rows: String,
    ids: Ids,
    endpoints: Vec<Arc<Endpoint>>,
}

pub struct Endpoint {
    pub kind: &'static str,
    /// Each one's id and its JSON. The contest and the state have no id here, as in their events.
    pub objects: Vec<(Option<String>, String)>,
}

/// By assignment, so that a change is written as JSON once, however many read it.
#[derive(Default)]
pub struct Snapshots(Mutex<HashMap<(String, Audience), Arc<Shared>>>);

impl Snapshots {
    pub fn get(
        &self,
        (course, catalog): (&Course, &Catalog),
        db: &Connection,
        viewer: &Account,
        assignment: &Assignment,
    ) -> Outcome<Snapshot> {
        let audience = Audience::of(viewer);
        let (contest, key) =
            (course.contests.get(db, catalog, assignment, audience)?, (assignment.name.clone(), audience));
        let shared = {
            let mut kept = self.0.lock();
            if !kept.get(&key).is_some_and(|shared| Arc::ptr_eq(&shared.contest, &contest)) {
                kept.insert(key.clone(), Shared::of(db, catalog, assignment, audience, contest)?.into());
            }
            Arc::clone(&kept[&key])
        };
        let (contest, questions) = (&shared.contest, questions::list(db, viewer, assignment)?);
        let state = objects::state(contest, now());
        let own = [
            ("clarifications", objects::clarifications(contest, &shared.ids, &questions)),
            ("state", vec![state.clone()]),
        ];
        let own = own.map(|(kind, objects)| Endpoint::new(contest, kind, objects));
        Ok(Snapshot { endpoints: [&shared.endpoints[..], &own].concat(), shared, state })
    }
}

impl Shared {
    fn of(
        db: &Connection,
        catalog: &Catalog,
        assignment: &Assignment,
        audience: Audience,
        contest: Arc<Contest>,
    ) -> Outcome<Self> {
        let (ids, exercises) = (Ids::of(&contest), Vec::from_iter(catalog.exercises_in(assignment)));
        let endpoint = |kind, objects| Endpoint::new(&contest, kind, objects);
        let endpoints = vec![
            endpoint("contest", vec![objects::contest(assignment, &contest)]),
            endpoint("judgement-types", objects::judgement_types()),
            endpoint("languages", objects::languages(&exercises)),
            endpoint("problems", objects::problems(&contest, &ids, &exercises, audience)),
            // These two and `runs` are empty, but the specification's checker asks for them.
            endpoint("groups", Vec::new()),
            endpoint("organizations", Vec::new()),
            endpoint("teams", objects::teams(&contest, &ids)),
            endpoint("submissions", objects::submissions(db, &contest, &ids, &exercises)?),
            endpoint("judgements", objects::judgements(&contest)),
            endpoint("runs", Vec::new()),
            endpoint("awards", objects::awards(&contest, &ids)),
        ];
        Ok(Self { rows: scoreboard::rows(&contest, &ids).to_string(), contest, ids, endpoints })
    }
}

impl Endpoint {
    /// It keeps only the properties that `access` lists.
    fn new(contest: &Contest, kind: &'static str, objects: Vec<Value>) -> Arc<Self> {
        let listed = Vec::from_iter(objects::properties(contest.scoring, kind));
        let written = |mut object: Value| {
            object.as_object_mut().into_iter().for_each(|all| all.retain(|name, _| listed.contains(&name.as_str())));
            (object["id"].as_str().filter(|_| kind != "contest").map(String::from), object.to_string())
        };
        Arc::new(Self { kind, objects: objects.into_iter().map(written).collect() })
    }
}
