//! The objects of each endpoint. All that they tell of runs comes from a [`Contest`], which applies the freeze.

use std::collections::BTreeMap;
use std::path::Path;

use rusqlite::Connection;
use serde_json::{Value, json};

use super::notation::{FIRST_TO_SOLVE, Ids, duration, id, time};
use crate::config::ContestScoring;
use crate::course::contest::{Audience, Contest, ContestRun};
use crate::course::questions::{Post, Question};
use crate::course::{Assignment, Exercise, Outcome, submissions};
use crate::language::Language;
use crate::model::{ShowHidden, Verdict, tidy_score};
use crate::policy::scoreboard::{PENALTY_MINUTES, Row, RunOutcome};

/// An upload that ended just in time may still be on its way into the database.
const SETTLING_SECONDS: i64 = 5;
const UNKNOWN_LANGUAGE: &str = "unknown";

/// Each endpoint with its properties: those of every contest, those of the ICPC's scoring, and those of the IOI's.
const ACCESS: [(&str, &str, &str, &str); 15] = [
    ("contest", "id name start_time duration scoreboard_freeze_duration scoreboard_type", "penalty_time", ""),
    ("judgement-types", "id name solved", "penalty", ""),
    ("languages", "id name extensions entry_point_required", "", ""),
    ("problems", "id label name ordinal test_data_count", "", "max_score"),
    ("groups", "id", "", ""),
    ("organizations", "id", "", ""),
    ("teams", "id label name group_ids", "", ""),
    ("submissions", "id language_id problem_id team_id time contest_time entry_point files", "", ""),
    (
        "judgements",
        "id submission_id judgement_type_id start_time start_contest_time end_time end_contest_time",
        "",
        "score",
    ),
    ("runs", "id", "", ""),
    ("awards", "id citation team_ids", "", ""),
    ("clarifications", "id from_team_id to_team_ids reply_to_id problem_id text time contest_time", "", ""),
    ("state", "started frozen ended thawed finalized end_of_updates", "", ""),
    ("scoreboard", "time contest_time state rows", "", ""),
    ("event-feed", "type id data", "", ""),
];

/// Of an endpoint.
pub fn properties(scoring: ContestScoring, kind: &str) -> impl Iterator<Item = &'static str> {
    ACCESS.iter().filter(move |row| row.0 == kind).flat_map(move |(_, common, of_icpc, of_ioi)| {
        let own = if scoring == ContestScoring::Icpc { of_icpc } else { of_ioi };
        common.split_whitespace().chain(own.split_whitespace())
    })
}

pub fn access(scoring: ContestScoring) -> Value {
    let endpoints =
        ACCESS.map(|(kind, ..)| json!({"type": kind, "properties": Vec::from_iter(properties(scoring, kind))}));
    json!({"capabilities": [], "endpoints": endpoints})
}

pub fn contest(assignment: &Assignment, contest: &Contest) -> Value {
    json!({
        "id": id(&assignment.name),
        "name": assignment.title,
        "start_time": time(contest.opens),
        "duration": duration(contest.closes - contest.opens),
        "scoreboard_freeze_duration": contest.freezes.map(|freezes| duration((contest.closes - freezes).max(0))),
        "scoreboard_type": if contest.scoring == ContestScoring::Icpc { "pass-fail" } else { "score" },
        "penalty_time": duration(60 * PENALTY_MINUTES),
    })
}

/// Our own `RE` is the specification's `RTE`.
fn judgement_type_id(verdict: Verdict) -> String {
    if verdict == Verdict::RuntimeError { "RTE".into() } else { verdict.to_string() }
}

pub fn judgement_types() -> Vec<Value> {
    use Verdict::*;
    let object = |verdict: Verdict| {
        let (id, penalty) = (judgement_type_id(verdict), !matches!(verdict, Accepted | CompileError));
        json!({"id": id, "name": verdict.full_name(), "solved": verdict == Accepted, "penalty": penalty})
    };
    [Accepted, WrongAnswer, Presentation, TimeLimit, MemoryLimit, OutputLimit, RuntimeError, CompileError]
        .map(object)
        .into()
}

fn language_id(language: &Language) -> String {
    if language.id == "python" { "python3".into() } else { id(&language.id) }
}

pub fn languages(exercises: &[Exercise]) -> Vec<Value> {
    let all = exercises.iter().flat_map(|exercise| &exercise.version.languages);
    let mut all = BTreeMap::from_iter(all.map(|it| (language_id(it), (it.name(), it.extensions()))));
    all.entry(UNKNOWN_LANGUAGE.into()).or_insert(("Unknown", Vec::new()));
    let object =
        |(id, (name, ends))| json!({"id": id, "name": name, "extensions": ends, "entry_point_required": false});
    all.into_iter().map(object).collect()
}

pub fn problems(contest: &Contest, ids: &Ids, exercises: &[Exercise], audience: Audience) -> Vec<Value> {
    let object = |(place, Exercise { version, .. }): (usize, &Exercise)| {
        let (problem, cases) = (&contest.problems[place], version.problem().cases.iter());
        let known = cases.filter(|case| audience == Audience::Staff || !version.hides(&case.name, ShowHidden::Nothing));
        json!({
            "id": ids.problems[place], "label": problem.label, "name": problem.title, "ordinal": place,
            "test_data_count": known.count(), "max_score": problem.max_score,
        })
    };
    exercises.iter().enumerate().map(object).collect()
}

pub fn teams(contest: &Contest, ids: &Ids) -> Vec<Value> {
    let teams = contest.contestants.iter().zip(&ids.teams);
    teams.map(|(team, id)| json!({"id": id, "label": id, "name": team.name, "group_ids": []})).collect()
}

/// As a time, and as a time of the contest.
fn times_of(contest: &Contest, run: &ContestRun) -> (String, String) {
    let seconds = run.scored.millis / 1000;
    (time(contest.opens + seconds), duration(seconds))
}

/// The language goes by the files' names. Were it the result's, its coming would tell how long a frozen run took.
pub fn submissions(db: &Connection, contest: &Contest, ids: &Ids, exercises: &[Exercise]) -> Outcome<Vec<Value>> {
    let object = |run: &ContestRun| {
        let (names, (time, contest_time)) = (submissions::file_names(db, run.submission)?, times_of(contest, run));
        let languages = &exercises[run.scored.problem].version.languages;
        let language = names.iter().find_map(|name| languages.iter().find(|it| it.takes(Path::new(name))));
        Ok(json!({
            "id": run.submission.to_string(),
            "language_id": language.map_or(UNKNOWN_LANGUAGE.into(), |language| language_id(language)),
            "problem_id": ids.problems[run.scored.problem], "team_id": ids.teams[run.scored.contestant],
            "time": time, "contest_time": contest_time, "entry_point": null, "files": [],
        }))
    };
    contest.runs.iter().map(object).collect()
}

/// Each has the id and the time of its submission.
pub fn judgements(contest: &Contest) -> Vec<Value> {
    let object = |run: &ContestRun| {
        let (id, (time, contest_time), score) =
            (run.submission.to_string(), times_of(contest, run), run.scored.scores.total);
        // The ICPC's tools count only the points of accepted runs.
        let has_points = contest.scoring == ContestScoring::Ioi && score > 0.0;
        let verdict = run.verdict.map(|verdict| if has_points { Verdict::Accepted } else { verdict })?;
        Some(json!({
            "id": id, "submission_id": id, "judgement_type_id": judgement_type_id(verdict), "score": tidy_score(score),
            "start_time": time, "start_contest_time": contest_time, "end_time": time, "end_contest_time": contest_time,
        }))
    };
    contest.runs.iter().filter_map(object).collect()
}

pub fn awards(contest: &Contest, ids: &Ids) -> Vec<Value> {
    let award = |id: &str, citation: &str, wins: &dyn Fn(&Row) -> bool| {
        let teams = contest.rows.iter().filter(|row| wins(row)).map(|row| &ids.teams[row.contestant]);
        json!({"id": id, "citation": citation, "team_ids": Vec::from_iter(teams)})
    };
    let firsts = contest.problems.iter().enumerate().map(|(place, problem)| {
        let (id, citation) = (&ids.problems[place], format!("First to solve problem {}", problem.label));
        award(&format!("{FIRST_TO_SOLVE}{id}"), &citation, &|row| row.cells[place].is_first)
    });
    firsts.chain([award("winner", "Contest winner", &|row| row.rank == 1 && row.score > 0.0)]).collect()
}

/// `questions` are those that the reader may see, the latest first.
pub fn clarifications(contest: &Contest, ids: &Ids, questions: &[Question]) -> Vec<Value> {
    let mut all = Vec::new();
    for question in questions.iter().rev() {
        let problem = contest.problems.iter().position(|it| it.name == question.problem).map(|it| &ids.problems[it]);
        let team = |post: &Post| contest.contestants.iter().position(|it| it.members.contains(&post.author));
        let team = question.asked.as_ref().and_then(team).map(|place| &ids.teams[place]);
        let object = |id: &str, post: &Post, mut own: Value| {
            (own["id"], own["problem_id"]) = (json!(id), json!(problem));
            (own["time"], own["contest_time"]) = (json!(time(post.time)), json!(duration(post.time - contest.opens)));
            own
        };
        let id = format!("q{}", question.id);
        let asked = question.asked.as_ref().filter(|_| team.is_some());
        all.extend(asked.map(|post| object(&id, post, json!({"text": post.text, "from_team_id": team}))));
        let Some(answer) = &question.answer else { continue };
        // A question with no team would pass for the judges' own words, so the answer quotes it.
        let quote = question.asked.as_ref().filter(|_| team.is_none()).map(|it| it.text.replace('\n', "\n> "));
        let text = quote.map_or(answer.text.clone(), |quote| format!("> {quote}\n\n{}", answer.text));
        let mut own = json!({"text": text, "reply_to_id": asked.map(|_| &id)});
        if !question.is_public {
            own["to_team_ids"] = json!(Vec::from_iter(team));
        }
        all.push(object(&format!("a{}", question.id), answer, own));
    }
    all
}

pub fn state(contest: &Contest, now: i64) -> Value {
    let passed = |time: Option<i64>| time.filter(|time| *time <= now);
    let frozen = passed(contest.freezes).filter(|freezes| contest.thawed.is_none_or(|thawed| *freezes <= thawed));
    let thawed = frozen.and(contest.thawed);
    // While runs are hidden from the reader, so is the moment at which the last of them is judged.
    let is_judged =
        contest.hidden_from.is_none() && contest.runs.iter().all(|it| it.scored.outcome != RunOutcome::Pending);
    let finalized = passed(is_judged.then_some(contest.closes + SETTLING_SECONDS));
    let last = finalized.filter(|_| frozen.is_none() || thawed.is_some()).map(|it| it.max(thawed.unwrap_or(it)) + 1);
    json!({
        "started": passed(Some(contest.opens)).map(time),
        "frozen": frozen.map(time),
        "ended": passed(Some(contest.closes)).map(time),
        "thawed": thawed.map(time),
        "finalized": finalized.map(time),
        "end_of_updates": passed(last).map(time),
    })
}
