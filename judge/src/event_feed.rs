//! Reads the event feed of an ICPC contest, in the form of 2020-03 or any later one, as runs that can be ranked.

use std::collections::{BTreeMap, HashMap};
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use serde_json::Value;

use crate::base::files::{decoded, shown};
use crate::config::ContestScoring;
use crate::model::text::{clipped, counted};
use crate::model::{ByteSize, Context, Result};
use crate::policy::best_groups::GroupScores;
use crate::policy::scoreboard::{PENALTY_MINUTES, Rules, Run, RunOutcome};

const MAX_SIZE: ByteSize = ByteSize::mib(256);
/// Teams times problems.
const MAX_CELLS: usize = 1_000_000;
/// The types of event that a ranking depends on, besides the contest's own.
const COLLECTIONS: [&str; 6] = ["judgement-types", "problems", "groups", "teams", "submissions", "judgements"];

/// A contest as it stands after the last event.
pub struct Feed {
    pub rules: Rules,
    /// Without the hidden ones.
    pub teams: Vec<Named>,
    /// Each one's name is its label.
    pub problems: Vec<Named>,
    pub runs: Vec<Run>,
    /// What was left out or assumed.
    pub warnings: Vec<String>,
}

pub struct Named {
    pub id: String,
    pub name: String,
}

#[derive(Default)]
struct Objects {
    contest: Value,
    /// By type and id, each with its place in the order in which they first came.
    collections: HashMap<String, HashMap<String, (usize, Value)>>,
    added: usize,
}

pub fn read(path: &Path) -> Result<Feed> {
    let file = File::open(path).in_file(shown(path))?;
    read_file(file).in_file(shown(path))
}

fn read_file(file: File) -> Result<Feed, String> {
    let too_large = format!("larger than {MAX_SIZE}, the most for a feed; take out its events of the type `runs`");
    if file.metadata().is_ok_and(|it| it.len() > MAX_SIZE.0) {
        return Err(too_large);
    }
    let mut reader = BufReader::new(decoded(file)).take(MAX_SIZE.0 + 1);
    let (mut objects, mut warnings, mut bytes) = (Objects::default(), Vec::new(), Vec::new());
    for number in 1u64.. {
        bytes.clear();
        if reader.read_until(b'\n', &mut bytes).map_err(|cause| cause.to_string())? == 0 {
            break;
        } else if reader.limit() == 0 {
            return Err(too_large);
        }
        let line = String::from_utf8_lossy(bytes.trim_ascii());
        let applied = match serde_json::from_str(&line) {
            Ok(event) => objects.apply(event),
            // The ICPC's tools write their own notes into a saved feed, after a `!`.
            Err(_) if line.is_empty() || line.starts_with('!') => continue,
            Err(_) if line.starts_with('<') => {
                return Err("this is XML, and the old XML feeds are not read; export the feed as NDJSON".into());
            }
            Err(cause) if cause.is_eof() && !bytes.ends_with(b"\n") => {
                warnings.push(format!("the feed breaks off in line {number}, which is left out"));
                break;
            }
            Err(_) => None,
        };
        applied.ok_or_else(|| {
            let start = clipped(line.as_bytes(), 40);
            format!("line {number} is no event: `{start}`; give an event feed, which has one JSON object on each line")
        })?;
    }
    objects.into_feed(warnings)
}

impl Objects {
    /// `None` if it is no event.
    fn apply(&mut self, mut event: Value) -> Option<()> {
        let (data, kind) = (event.get_mut("data").map(Value::take).unwrap_or_default(), event["type"].as_str()?);
        if matches!(kind, "contest" | "contests") {
            self.contest = data.as_array().and_then(|all| all.last()).unwrap_or(&data).clone();
        } else if COLLECTIONS.contains(&kind) {
            let collection = self.collections.entry(kind.into()).or_default();
            // Where there is an `op`, the event's id is not the object's.
            let deleted = if event["op"] == "delete" { Some(data["id"].as_str()?) } else { None };
            if let Some(id) = deleted.or(event["id"].as_str().filter(|_| data.is_null())) {
                collection.remove(id);
                return Some(());
            }
            if data.is_array() || data.is_null() {
                *collection = HashMap::new();
            }
            let changed = match data {
                Value::Array(all) => all,
                Value::Null => Vec::new(),
                one => vec![one],
            };
            for object in changed {
                let id = object["id"].as_str()?.to_owned();
                collection.entry(id).or_insert((self.added, Value::Null)).1 = object;
                self.added += 1;
            }
        }
        Some(())
    }

    fn all(&self, kind: &str) -> Vec<&Value> {
        let all = self.collections.get(kind).into_iter().flat_map(HashMap::values);
        BTreeMap::from_iter(all.map(|(place, object)| (place, object))).into_values().collect()
    }

    fn find(&self, kind: &str, id: &Value) -> Option<&Value> {
        Some(&self.collections.get(kind)?.get(id.as_str()?)?.1)
    }

    fn is_ranked(&self, team: &Value) -> bool {
        let groups = team["group_ids"].as_array().map_or(&[][..], Vec::as_slice);
        let main = &self.contest["main_scoreboard_group_id"];
        let mut holders = groups.iter().filter_map(|id| self.find("groups", id)).chain([team]);
        !holders.any(|it| is(&it["hidden"], true)) && (main.is_null() || groups.contains(main))
    }

    fn rules(&self, warnings: &mut Vec<String>) -> Result<Rules, String> {
        let is_scored = self.contest["scoreboard_type"] == "score";
        let minutes = match &self.contest["penalty_time"] {
            Value::Null => {
                let assumed = format!("the feed has no `penalty_time`, so {PENALTY_MINUTES} minutes are assumed");
                warnings.extend((!is_scored).then_some(assumed));
                Some(PENALTY_MINUTES)
            }
            Value::Number(minutes) => minutes.as_i64(),
            time => millis(time).filter(|millis| millis % 60_000 == 0).map(|millis| millis / 60_000),
        };
        let wrong = "the contest's `penalty_time` is not in whole minutes; write it like 20 or \"0:20:00\"";
        Ok(Rules {
            scoring: if is_scored { ContestScoring::Ioi } else { ContestScoring::Icpc },
            penalty_minutes: minutes.filter(|minutes| *minutes >= 0).ok_or(wrong)?,
        })
    }

    /// By submission. Older feeds do not say which is current, so it is the last that has a verdict.
    fn current_judgements(&self) -> HashMap<&str, &Value> {
        let counts = |it: &&Value| !is(&it["current"], false) && !is(&it["valid"], false) && !verdict(it).is_null();
        self.all("judgements").into_iter().filter(counts).map(|it| (text(&it["submission_id"]), it)).collect()
    }

    fn into_feed(self, mut warnings: Vec<String>) -> Result<Feed, String> {
        let no_contest = "it has no contest with a `duration` like \"5:00:00\"; give a whole feed, from its first line";
        let (duration, rules) = (millis(&self.contest["duration"]).ok_or(no_contest)?, self.rules(&mut warnings)?);
        let (mut teams, mut problems) = (self.all("teams"), self.all("problems"));
        teams.retain(|team| self.is_ranked(team));
        problems.sort_by_key(|problem| problem["ordinal"].as_i64());
        if teams.len().saturating_mul(problems.len()) > MAX_CELLS {
            return Err(format!("its teams times its problems are over {MAX_CELLS}, the most; take some out"));
        }
        let [team_places, problem_places] = [&teams, &problems]
            .map(|all| all.iter().map(|object| text(&object["id"])).zip(0..).collect::<HashMap<_, usize>>());
        let (judgements, mut runs, mut remarks) = (self.current_judgements(), Vec::new(), BTreeMap::new());
        let mut remark = |what: &'static str| *remarks.entry(what).or_insert(0) += 1;
        for submission in self.all("submissions") {
            let (id, team) = (text(&submission["id"]), &submission["team_id"]);
            let no_time =
                || format!("submission `{}` needs a `contest_time` like \"1:02:03\"", clipped(id.as_bytes(), 40));
            let millis = millis(&submission["contest_time"]).ok_or_else(no_time)?;
            match (team_places.get(text(team)), problem_places.get(text(&submission["problem_id"]))) {
                (None, _) if self.find("teams", team).is_some() => {}
                _ if !(0..duration).contains(&millis) => remark("left out, as outside the contest's time"),
                (Some(&contestant), Some(&problem)) => {
                    let judgement = judgements.get(id).copied().unwrap_or(&Value::Null);
                    let outcome = match self.find("judgement-types", verdict(judgement)) {
                        Some(kind) if is(&kind["solved"], true) => RunOutcome::Accepted,
                        Some(kind) if is(&kind["penalty"], true) => RunOutcome::Rejected,
                        Some(_) => RunOutcome::Free,
                        None => {
                            remark("with no known verdict, so the ranks may not be final");
                            RunOutcome::Pending
                        }
                    };
                    let mut scores = GroupScores::default();
                    scores.total = judgement["score"].as_f64().unwrap_or_default();
                    runs.push(Run { contestant, problem, millis, outcome, scores });
                }
                _ => remark("left out, as of a team or a problem that is not in the feed"),
            }
        }
        warnings.extend(remarks.into_iter().map(|(what, count)| format!("{} {what}", counted(count, "submission"))));
        let named = |all: Vec<&Value>, key: &str| {
            let name = |it: &Value| it[key].as_str().unwrap_or(text(&it["id"])).to_owned();
            all.into_iter().map(|it| Named { id: text(&it["id"]).into(), name: name(it) }).collect()
        };
        Ok(Feed { teams: named(teams, "name"), problems: named(problems, "label"), rules, runs, warnings })
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Some systems put a boolean in quotes.
fn is(value: &Value, wanted: bool) -> bool {
    value.as_bool().or_else(|| text(value).parse().ok()) == Some(wanted)
}

fn verdict(judgement: &Value) -> &Value {
    let own = &judgement["judgement_type_id"];
    if own.is_null() { &judgement["simplified_judgement_type_id"] } else { own }
}

/// Of a time like `-1:02:03.456`.
fn millis(time: &Value) -> Option<i64> {
    let (sign, time) = text(time).strip_prefix('-').map_or((1, text(time)), |rest| (-1, rest));
    let (whole, fraction) = time.split_once('.').unwrap_or((time, ""));
    let [hours, minutes, seconds] = whole.splitn(3, ':').collect::<Vec<_>>().try_into().ok()?;
    let fraction = format!("{fraction:0<3.3}");
    let parts = [(hours, 3_600_000), (minutes, 60_000), (seconds, 1000), (&fraction, 1)];
    parts.into_iter().map(|(digits, unit)| Some(sign * unit * i64::from(digits.parse::<u32>().ok()?))).sum()
}
