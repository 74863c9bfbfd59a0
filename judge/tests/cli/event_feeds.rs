//! `judge scoreboard`, on small feeds.

use serde_json::{Value, json};

use crate::support::{Project, Run, saved_variants};

fn event(kind: &str, data: Value) -> Value {
    json!({"type": kind, "id": data["id"], "data": data})
}

fn submission(id: &str, team: &str, problem: &str, time: &str) -> Value {
    event("submissions", json!({"id": id, "team_id": team, "problem_id": problem, "contest_time": time}))
}

fn judgement(id: &str, submission: &str, verdict: &str) -> Value {
    event("judgements", json!({"id": id, "submission_id": submission, "judgement_type_id": verdict}))
}

/// The teams are 1, 2 and 3, and the problems `a` and `b`. Each run is a team, a problem, a time and a verdict, and
/// its id is its place.
fn contest(penalty: Value, runs: &[[&str; 4]]) -> Vec<Value> {
    let kinds = [("AC", true, false), ("WA", false, true), ("CE", false, true), ("SE", false, false)];
    let mut events = vec![event("contest", json!({"id": "c", "duration": "5:00:00.000", "penalty_time": penalty}))];
    events.extend(kinds.map(|it| event("judgement-types", json!({"id": it.0, "solved": it.1, "penalty": it.2}))));
    events.extend(["a", "b"].map(|id| event("problems", json!({"id": id, "label": id.to_uppercase()}))));
    events.extend(["1", "2", "3"].map(|id| event("teams", json!({"id": id, "name": format!("Équipe {id}")}))));
    for (place, [team, problem, time, verdict]) in runs.iter().enumerate() {
        let id = &place.to_string();
        events.extend([submission(id, team, problem, time), judgement(id, id, verdict)]);
    }
    events
}

fn lines(events: &[Value]) -> String {
    events.iter().map(|event| format!("{event}\n\n")).collect()
}

fn replay(feed: impl AsRef<[u8]>, flags: &[&str]) -> Run {
    Project::new().write("feed", feed).judge(&[&["scoreboard", "feed"], flags].concat())
}

/// Each row as `rank team solved/penalty`, and then the first solves.
fn ranks(feed: impl AsRef<[u8]>) -> String {
    let board: Value = serde_json::from_str(&replay(feed, &["--json"]).exits(0).stdout).unwrap();
    let row = |row: &Value| format!("{} {} {}/{}, ", row["rank"], row["user"], row["solved"], row["penalty"]);
    let rows: String = board["rows"].as_array().unwrap().iter().map(row).collect();
    format!("{rows}{}", board["first_to_solve"]).replace('"', "")
}

#[test]
fn a_feed_is_ranked_by_its_own_rules_in_either_form_however_it_was_saved() {
    let runs = [
        ["1", "a", "0:01:00", "CE"],
        ["1", "a", "0:02:00", "SE"],
        ["1", "a", "0:10:59.900", "AC"],
        ["2", "a", "0:10:59.12", "AC"],
        ["3", "b", "-0:00:00.001", "AC"],
        ["3", "b", "5:00:00", "AC"],
        ["9", "b", "0:00:01", "AC"],
        ["1", "b", "4:59:59.999", "AC"],
    ];
    let expected = "1 1 2/316, 2 2 1/10, 3 3 0/0, {a:2,b:1}";
    for (name, bytes) in saved_variants(&lines(&contest(json!("0:07:00"), &runs))) {
        assert_eq!(ranks(bytes), expected, "{name}");
    }
    let old = |event: &Value| {
        let kind = if event["type"] == "contest" { &json!("contests") } else { &event["type"] };
        json!({"type": kind, "id": "event", "op": "create", "data": event["data"]})
    };
    let mut events = Vec::from_iter(contest(json!(7), &runs).iter().map(old));
    assert_eq!(ranks(lines(&events)), expected);
    let warnings = replay(lines(&events), &[]).stderr;
    assert!(warnings.contains("2 submissions left out, as outside") && warnings.contains("1 submission left out"));
    events.push(json!({"type": "teams", "id": "1", "op": "delete", "data": {"id": "2"}}));
    assert_eq!(ranks(lines(&events)), "1 1 2/316, 2 3 0/0, {a:1,b:1}");
}

#[test]
fn later_events_change_the_ranks() {
    let start = contest(json!(20), &[["1", "a", "0:01:00", "AC"], ["2", "a", "0:02:00", "AC"]]);
    let after = |more: &[Value]| ranks(lines(&[&start, more].concat()));
    let (unchanged, overtaken) = ("1 1 1/1, 2 2 1/2, 3 3 0/0, {a:1}", "1 2 1/2, 2 1 0/0, 2 3 0/0, {a:2}");
    let mut rejudged = judgement("again", "0", "WA");
    assert_eq!(after(&[rejudged.clone(), judgement("0", "0", "AC")]), overtaken);
    rejudged["data"]["current"] = json!(false);
    assert_eq!(after(&[rejudged]), unchanged);
    assert_eq!(after(&[event("judgements", json!({"id": "begun", "submission_id": "0"}))]), unchanged);
    assert_eq!(after(&[json!({"type": "submissions", "id": "0", "data": null})]), overtaken);
    assert_eq!(after(&[submission("pending", "3", "a", "0:00:30")]), unchanged.replace("a:1", ""));

    let without_first = "1 2 1/2, 2 3 0/0, {a:2}";
    assert_eq!(after(&[event("teams", json!([{"id": "2"}, {"id": "3"}]))]), without_first);
    assert_eq!(after(&[event("teams", json!({"id": "1", "hidden": true}))]), without_first);
    let member = event("teams", json!({"id": "1", "group_ids": ["g"]}));
    assert_eq!(after(&[member.clone(), event("groups", json!({"id": "g", "hidden": true}))]), without_first);
    let of_group = event("contest", json!({"duration": "1:00:00", "main_scoreboard_group_id": "g"}));
    assert_eq!(after(&[member, of_group]), "1 1 1/1, {a:1}");
}

#[test]
fn names_stay_text_and_what_is_no_feed_is_refused() {
    let mut events = contest(json!(20), &[["1", "a", "0:01:00", "AC"]]);
    events.push(event("teams", json!({"id": "1", "name": "\u{1b}[2J\nforged"})));
    let feed = lines(&events);
    replay(&feed, &[]).exits(0).prints("[2J").prints("Équipe 2").omits("\u{1b}").omits("\nforged");
    assert!(replay(format!("{feed}{{\"type\":\"tea"), &[]).exits(0).stderr.contains("breaks off"));
    replay("<?xml version=\"1.0\"?>\n<contest>", &[]).is_refused(&["feed", "XML", "NDJSON"]);
    replay("", &[]).is_refused(&["no contest"]);
    for line in ["rank,team", "[1]", "7", r#"{"type":"teams","data":[3]}"#] {
        replay(format!("\n{line}\n{feed}"), &[]).is_refused(&["line 2"]);
    }
    replay(feed.replace("0:01:00", "99999999999999999:01:00"), &[]).is_refused(&["contest_time"]);
    let project = Project::new();
    std::fs::File::create(project.path("feed")).unwrap().set_len(257 << 20).unwrap();
    project.judge(&["scoreboard", "feed"]).is_refused(&["256"]);
}
