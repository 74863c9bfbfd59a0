//! The rows of the scoreboard.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::notation::{Ids, duration};
use crate::config::ContestScoring;
use crate::course::contest::Contest;
use crate::policy::best_groups::best_of;
use crate::policy::scoreboard::{Row, Run};

/// Ties are in the order of their names.
pub fn rows(contest: &Contest, ids: &Ids) -> Value {
    let mut runs = HashMap::<_, Vec<&Run>>::new();
    for run in contest.runs.iter().map(|run| &run.scored) {
        runs.entry((run.contestant, run.problem)).or_default().push(run);
    }
    runs.values_mut().for_each(|runs| runs.sort_by_key(|run| run.millis));
    let (is_icpc, of_minutes) = (contest.scoring == ContestScoring::Icpc, |minutes: i64| duration(60 * minutes));
    let object = |row: &Row| {
        let (mut problems, mut last) = (Vec::new(), None);
        for (problem, cell) in row.cells.iter().enumerate() {
            let mut object =
                json!({"problem_id": ids.problems[problem], "num_judged": cell.judged, "num_pending": cell.pending});
            let minute = if is_icpc {
                object["solved"] = json!(cell.solved_at.is_some());
                cell.solved_at
            } else {
                object["score"] = json!(cell.score);
                runs.get(&(row.contestant, problem)).and_then(|runs| minute_of_score(runs, cell.score))
            };
            if let Some(minute) = minute {
                object["time"] = json!(of_minutes(minute));
            }
            last = last.max(minute);
            problems.push(object);
        }
        let score = match is_icpc {
            true => {
                json!({"num_solved": row.solved, "total_time": of_minutes(row.penalty), "time": last.map(of_minutes)})
            }
            false => json!({"score": row.score, "time": last.map(of_minutes)}),
        };
        json!({"rank": row.rank, "team_id": ids.teams[row.contestant], "score": score, "problems": problems})
    };
    let mut rows = Vec::from_iter(&contest.rows);
    rows.sort_by_cached_key(|row| (row.rank, contest.contestants[row.contestant].name.to_lowercase()));
    rows.into_iter().map(object).collect()
}

/// When `runs`, which are in order of time, first came to `score`.
fn minute_of_score(runs: &[&Run], score: f64) -> Option<i64> {
    let is_short = |last: &usize| best_of(runs[..=*last].iter().map(|run| &run.scores)) < score;
    let place = Vec::from_iter(0..runs.len()).partition_point(is_short);
    runs.get(place).filter(|_| score > 0.0).map(|run| run.millis / 60_000)
}
