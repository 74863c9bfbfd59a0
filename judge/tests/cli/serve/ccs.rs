//! The ICPC's Contest API.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{BufRead, BufReader};
use std::process::Command;
use std::time::Duration;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Client, HALF_RIGHT, PASSWORD, RIGHT, Site, WRONG, configure};
use crate::support::Run;

const CUP: &str = "/api/ccs/contests/cup";
/// It is given the folder of the schemas, and a file of pairs: a schema's name, and a document.
const VALIDATE: &str = "
import json, jsonschema, pathlib, sys
schemas = {path.stem: json.loads(path.read_text()) for path in pathlib.Path(sys.argv[1]).glob('*.json')}
store = {schemas['common']['$id'].replace('common', name): schema for name, schema in schemas.items()}
for name, document in json.load(open(sys.argv[2])):
    resolver = jsonschema.RefResolver.from_schema(schemas[name], store=store)
    jsonschema.validate(document, schemas[name], resolver=resolver)
";

/// A contest that began four hours ago, and has been frozen for one.
struct Cup {
    site: Site,
    teacher: Client,
    opens: i64,
    scoring: &'static str,
}

impl Cup {
    fn new(scoring: &'static str) -> Option<Self> {
        let (site, opens) = (Site::new("")?, jiff::Timestamp::now().as_second() - 4 * 3600);
        let cup = Self { teacher: site.user("t1", "teacher"), site, opens, scoring };
        cup.lasts(300);
        Some(cup)
    }

    fn lasts(&self, minutes: i64) {
        let date = |minutes: i64| jiff::Timestamp::from_second(self.opens + 60 * minutes).unwrap();
        let table = |name: &str, from: i64| {
            let (opens, closes, scoring) = (date(from), date(from + minutes), self.scoring);
            format!(
                "[assignments.{name}]\nkind = 'contest'\nproblems = ['demo']\nopens = {opens}\ncloses = {closes}\n\
                 scoring = '{scoring}'\nfreeze = '{}m'\n",
                minutes - 180
            )
        };
        configure(&self.site.project, &(table("cup", 0) + &table("later", 1000)));
        self.teacher.post("/staff/reload", "").is(303);
    }

    fn sql(&self, sql: &str) {
        self.site.database().execute_batch(sql).unwrap();
    }

    fn submit(&self, student: &Client, minute: i64, python: &str) {
        let (id, time) = (student.judged("demo", python)["id"].clone(), self.opens + 60 * minute);
        self.sql(&format!("UPDATE submissions SET submitted = {time}, summary = summary WHERE id = {id}"));
    }

    fn thaw(&self) {
        self.sql("INSERT INTO thaws VALUES ('cup', unixepoch() - 2)");
    }

    /// Every endpoint, once it is checked against `access`, the feed and, if they are at hand, the schemas.
    fn read_all(&self, client: &Client) -> Value {
        let get = |path: &str| client.get(&format!("{CUP}/{path}")).is(200).json();
        let feed = client.get(&format!("{CUP}/event-feed?stream=false")).is(200).text();
        let events: Vec<Value> = feed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let (access, mut all) = (get("access"), BTreeMap::new());
        for endpoint in access["endpoints"].as_array().unwrap() {
            let kind = endpoint["type"].as_str().unwrap();
            let served = if kind == "event-feed" { json!(events) } else { get(kind.trim_start_matches("contest")) };
            let objects = served.as_array().cloned().unwrap_or(vec![served.clone()]);
            let names = BTreeSet::from_iter(objects.iter().flat_map(|it| it.as_object().unwrap().keys().cloned()));
            let listed: BTreeSet<String> = serde_json::from_value(endpoint["properties"].clone()).unwrap();
            assert!(names == listed || names.is_subset(&listed) && (names.is_empty() || kind == "clarifications"));
            let in_feed = events.iter().filter(|event| event["type"] == kind).map(|event| &event["data"]);
            assert!(["scoreboard", "event-feed"].contains(&kind) || in_feed.eq(&objects), "{kind}");
            all.insert(kind.replace("event-feed", "event-feed-array"), served);
        }
        all.insert("api_information".into(), client.get("/api/ccs/").is(200).json());
        all.extend([("contests".into(), client.get("/api/ccs/contests").is(200).json()), ("access".into(), access)]);
        if let Some(schemas) = std::env::var_os("CCS_SCHEMAS") {
            let served = self.site.project.write("served", json!(Vec::from_iter(&all)).to_string()).path("served");
            Run::of(Command::new("python3").args(["-c", VALIDATE]).arg(schemas).arg(served)).exits(0);
        }
        json!(all)
    }

    /// The events of an open feed, after those that it starts with.
    fn follow(&self, authorization: &str) -> impl Iterator<Item = Value> + use<> {
        let request = ureq::get(format!("{}{CUP}/event-feed", self.site.server.address));
        let request = request.config().proxy(None).timeout_global(Some(Duration::from_secs(120))).build();
        let body = request.header("authorization", authorization).call().unwrap().into_body();
        let lines = BufReader::new(body.into_reader()).lines().map(Result::unwrap).filter(|line| !line.is_empty());
        let mut events = lines.map(|line| serde_json::from_str::<Value>(&line).unwrap());
        events.find(|event| event["type"] == "state").unwrap();
        events
    }
}

fn basic(id: &str, secret: &str) -> String {
    format!("Basic {}", BASE64_STANDARD.encode(format!("{id}:{secret}")))
}

fn column(objects: &Value, key: &str) -> Value {
    objects.as_array().unwrap().iter().map(|object| object[key].clone()).collect()
}

/// The names of the states that have been reached.
fn reached(state: &Value) -> String {
    let all = ["started", "frozen", "ended", "thawed", "finalized", "end_of_updates"];
    Vec::from_iter(all.into_iter().filter(|name| !state[name].is_null())).join(" ")
}

#[test]
fn the_freeze_holds_everywhere_until_the_thaw_while_staff_get_a_final_feed() {
    let Some(cup) = Cup::new("icpc") else { return };
    let (first, second) = (cup.site.user("s1", "student"), cup.site.user("s2", "student"));
    cup.submit(&first, 10, "raise SystemExit(3)");
    let mut events = cup.follow(&basic("s1", &cup.site.accounts(&["token", "s1"])));
    cup.submit(&second, 200, RIGHT);
    cup.submit(&first, 205, RIGHT);
    cup.lasts(230);

    let frozen = cup.read_all(&first);
    assert_eq!(column(&frozen["submissions"], "contest_time"), json!(["0:10:00", "3:20:00", "3:25:00"]));
    assert_eq!(frozen["submissions"][1]["language_id"], "python3");
    assert_eq!(column(&frozen["judgements"], "judgement_type_id"), json!(["RTE"]));
    assert_eq!(column(&frozen["awards"], "team_ids"), json!([[], []]));
    let cell = json!({"problem_id": "demo", "num_judged": 1, "num_pending": 1, "solved": false});
    assert_eq!(frozen["scoreboard"]["rows"][0]["problems"], json!([cell]));
    assert_eq!(reached(&frozen["state"]), "started frozen ended");
    assert_eq!(column(&frozen["contests"], "id"), json!(["cup"]));
    for hidden in ["cup/judgements/2", "later", "later/problems", "later/event-feed"] {
        assert_eq!(first.get(&format!("/api/ccs/contests/{hidden}")).is(404).json()["code"], 404);
    }
    assert_eq!(column(&first.get(&format!("{CUP}/submissions?team_id=s1")).json(), "id"), json!(["1", "3"]));
    first.get(&format!("{CUP}/event-feed?since_token=1")).is(400);

    let whole = cup.read_all(&cup.teacher);
    assert_eq!(reached(&whole["state"]), "started frozen ended finalized");
    assert_eq!(whole["contest"]["penalty_time"], "0:20:00");
    assert_eq!(whole["contest"]["scoreboard_freeze_duration"], "0:50:00");
    assert_eq!(column(&whole["awards"], "team_ids"), json!([["s2"], ["s2"]]));
    let score = json!({"num_solved": 1, "total_time": "3:45:00", "time": "3:25:00"});
    assert_eq!(whole["scoreboard"]["rows"][1]["score"], score);
    cup.site.project.write("feed", cup.teacher.get(&format!("{CUP}/event-feed?stream=false")).bytes);
    let replayed: Value =
        serde_json::from_str(&cup.site.project.judge(&["scoreboard", "feed", "--json"]).stdout).unwrap();
    assert_eq!(column(&replayed["rows"], "penalty"), json!([200, 225]));

    let mut until_end = events.by_ref().take_while(|event| event["data"]["ended"].is_null());
    assert_eq!(until_end.find(|event| event["type"] != "submissions" && event["type"] != "contest"), None);
    cup.thaw();
    let rest = Value::from_iter(events);
    assert_eq!(column(&rest, "id"), json!(["2", "3", "first-to-solve-demo", "winner", null]));
    assert_eq!(reached(&rest[4]["data"]), "started frozen ended thawed finalized end_of_updates");
    let [thawed, of_staff] = [&first, &cup.teacher].map(|client| cup.read_all(client)["scoreboard"]["rows"].take());
    assert_eq!([&thawed, &of_staff], [&whole["scoreboard"]["rows"]; 2]);
}

#[test]
fn an_ioi_contest_has_scores_and_any_name_gets_an_id_and_questions_stay_private() {
    let Some(cup) = Cup::new("ioi") else { return };
    let (first, second) = (cup.site.user("s1", "student"), cup.site.user("sämple@example.org", "student"));
    for (minute, python) in [(5, WRONG), (10, HALF_RIGHT), (20, HALF_RIGHT), (200, RIGHT)] {
        cup.submit(&first, minute, python);
    }
    cup.sql(
        "INSERT INTO questions (assignment, problem, is_public, asker, asked, question, answerer, answered, answer)
        VALUES
        ('cup', 'demo', 0, 's1', unixepoch(), 'Mine?', 't1', unixepoch(), 'Yours.'),
        ('cup', '', 1, 's1', unixepoch(), 'Ours?', 't1', unixepoch() + 1, 'Yes.')",
    );
    let (frozen, whole) = (cup.read_all(&second), cup.read_all(&cup.teacher));
    let score = |all: &Value| all["scoreboard"]["rows"][0]["score"].clone();
    assert_eq!(frozen["contest"]["scoreboard_type"], "score");
    assert_eq!(column(&frozen["judgements"], "judgement_type_id"), json!(["WA", "AC", "AC"]));
    assert_eq!(score(&frozen), json!({"score": frozen["judgements"][1]["score"], "time": "0:10:00"}));
    assert_eq!(score(&whole), json!({"score": whole["problems"][0]["max_score"], "time": "3:20:00"}));
    assert_eq!([&frozen, &whole].map(|all| &all["problems"][0]["test_data_count"]), [1, 4]);

    let id = frozen["teams"][1]["id"].as_str().unwrap();
    assert!(id.starts_with("s_mple_example_org_") && id.len() == 27, "{id}");
    assert_eq!(second.get(&format!("{CUP}/teams/{id}")).json(), frozen["teams"][1]);
    assert_eq!(column(&frozen["clarifications"], "text"), json!(["> Ours?\n\nYes."]));
    assert_eq!(column(&whole["clarifications"], "from_team_id"), json!(["s1", null, "s1", null]));
    assert_eq!(column(&whole["clarifications"], "to_team_ids"), json!([null, ["s1"], null, null]));
    cup.thaw();
    assert_eq!(score(&cup.read_all(&first)), score(&whole));
}

#[test]
fn basic_authentication_takes_a_password_or_ones_own_token_and_a_feed_ends_with_it() {
    let Some(cup) = Cup::new("icpc") else { return };
    cup.site.browser_of("s1", "student");
    cup.site.invite("s2", "student");
    let token = cup.site.accounts(&["token", "s1"]);
    let get = |authorization: &str, path| cup.site.server.anyone().with("authorization", authorization).get(path);
    for secret in [PASSWORD, PASSWORD, &token] {
        get(&basic("S1", secret), CUP).is(200);
        get(&basic("s1", secret), "/api/v1/problems").is(401);
    }
    for wrong in [&basic("s1", "wrong"), &basic("t1", &token), "Basic ???", ""] {
        assert!(get(wrong, CUP).is(401).header("www-authenticate").starts_with("Basic realm="));
    }

    let [by_password, mut by_token] = [PASSWORD, &token].map(|secret| cup.follow(&basic("s1", secret)));
    cup.site.accounts(&["disable", "s2"]);
    assert_eq!(by_token.next(), Some(json!({"type": "teams", "id": "s2", "data": null})));
    cup.site.accounts(&["reset", "s1"]);
    assert!(by_password.count() <= 1 && by_token.count() == 0);
    get(&basic("s1", PASSWORD), CUP).is(401);

    let dates = format!("opens = {}\ncloses = {}", super::in_hours(-1), super::in_hours(1));
    let exam = format!("[assignments.test]\nkind = 'exam'\nproblems = ['demo']\n{dates}");
    configure(&cup.site.project, &exam);
    cup.teacher.post("/staff/reload", "").is(303);
    cup.site.browser_of("s3", "student");
    let token = cup.site.accounts(&["token", "s3"]);
    get(&basic("s3", PASSWORD), "/api/ccs/contests").is(200);
    cup.sql("INSERT INTO sittings (account, assignment, started, for_outages) VALUES ('s3', 'test', unixepoch(), 0)");
    for secret in [PASSWORD, &token] {
        get(&basic("s3", secret), "/api/ccs/contests").is(403);
    }
}
