//! How UOJ adds up its tests. Passing them all gives 100, whatever they add up to; then the extra tests are run.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::conf::{Conf, Result};
use crate::formats::subtasks::{self, Subtask};
use crate::model::{round_score, tidy_score};
use crate::problem::{Aggregate, Case, MAX_CASES, Problem, ScoreFile};

const FULL: usize = 100;
const EXTRA_TEST_COST: f64 = 3.0;

/// `gives_points` says whether a test may get partial marks.
pub fn fill(
    conf: &Conf,
    mut main: Vec<Case>,
    mut extra: Vec<Case>,
    gives_points: bool,
    problem: &mut Problem,
) -> Result<()> {
    let first = main.first().cloned().ok_or("`n_tests` must be at least 1")?;
    for case in &mut extra {
        Arc::make_mut(&mut case.options).score_file = ScoreFile::Ignored;
    }
    // Samples are run first too, or only a right program would see them.
    let samples: Vec<_> = extra.iter().filter(|case| !case.hidden).cloned().collect();
    let mut all = Vec::from_iter(Subtask::of_samples(samples));
    let start = all.len();
    match conf.get("n_subtasks")?.unwrap_or(0) {
        0 => {
            let count = main.len();
            for (case, number) in main.iter_mut().zip(1..) {
                case.points = score(conf, "point_score", number, count)?;
            }
            let points = main.iter().map(|case| case.points).sum();
            let is_all = extra.is_empty() && tidy_score(points) == FULL as f64;
            all.push(Subtask { name: if is_all { "" } else { "tests" }.into(), points, ..Subtask::ungrouped(main) });
        }
        count => all.extend(subtasks_of(conf, count, &main, gives_points, start)?),
    }
    let requires: Vec<_> = (start..all.len()).collect();
    let rest = tidy_score(FULL as f64 - all.iter().map(|subtask| subtask.points).sum::<f64>());
    if rest < 0.0 {
        return Err(format!("the scores add up to more than {FULL}, which is the most that UOJ gives; lower them"));
    } else if rest > 0.0 {
        // A group needs a case.
        let bonus = Subtask::new("all passed", rest, Aggregate::AllOrNothing, vec![first]);
        all.push(Subtask { requires: requires.clone(), ..bonus });
    }
    if !extra.is_empty() {
        extra.iter_mut().for_each(|case| case.points_if_rejected = -EXTRA_TEST_COST);
        all.push(Subtask { requires, stop_at_failure: true, ..Subtask::new("extra", 0.0, Aggregate::Sum, extra) });
    }
    subtasks::fill(problem, all)?;
    let decimals = decimals(conf)?;
    problem.scoring.groups.iter_mut().for_each(|group| group.decimals = decimals);
    Ok(())
}

/// Those of real scores. Whole ones have none, and are rounded down.
pub fn decimals(conf: &Conf) -> Result<Option<u8>> {
    let read = |kind: &str| {
        let decimals = kind.strip_prefix("real-").and_then(|count| count.parse().ok()).filter(|count| *count <= 9);
        decimals.ok_or_else(|| format!("`score_type` cannot be `{kind:.60}`; it is int, or from real-0 to real-9"))
    };
    conf.text("score_type").filter(|kind| *kind != "int").map(read).transpose()
}

/// Of one among `count` tests or subtasks.
fn score(conf: &Conf, key: &str, number: usize, count: usize) -> Result<f64> {
    let score = conf.numbered(key, number)?.unwrap_or((FULL / count) as f64);
    Ok(round_score(score, decimals(conf)?.unwrap_or(0)))
}

/// `start` is the index that the first will have among all the subtasks.
fn subtasks_of(conf: &Conf, count: usize, main: &[Case], gives_points: bool, start: usize) -> Result<Vec<Subtask>> {
    let (mut all, mut members) = (Vec::<Subtask>::new(), Vec::<BTreeSet<usize>>::new());
    let (mut last_end, mut total) = (0, 0);
    for number in 1..=count {
        let end = if number == count { Some(main.len()) } else { conf.numbered("subtask_end", number)? };
        let end = end.filter(|end| (last_end + 1..=main.len()).contains(end)).ok_or_else(|| {
            format!("subtask {number} has no tests; each `subtask_end` must be above the last, and below `n_tests`")
        })?;
        let mut own: BTreeSet<_> = (std::mem::replace(&mut last_end, end)..end).collect();
        let rule = match conf.text(&format!("subtask_type_{number}")) {
            None | Some("packed") => Aggregate::AllOrNothing,
            Some("min") => Aggregate::Min,
            Some(other) => return Err(format!("`subtask_type_{number}` cannot be `{other}`; it is packed or min")),
        };
        let mut requires = Vec::new();
        for index in dependencies(conf, number)? {
            match all[index].rule {
                _ if rule != Aggregate::Min || !gives_points => requires.push(start + index),
                // It earns the least share of any test that it depends on.
                Aggregate::Min => own.extend(&members[index]),
                _ => {
                    return Err(format!(
                        "subtask {number} is `min`, and depends on a `packed` one; give both one type"
                    ));
                }
            }
        }
        total += own.len();
        if total > MAX_CASES {
            return Err(format!("with those that they depend on, the subtasks have over {MAX_CASES} tests"));
        }
        let is_whole = count == 1 && rule == Aggregate::AllOrNothing;
        let points = if is_whole { FULL as f64 } else { score(conf, "subtask_score", number, count)? };
        let subtask = Subtask::new(number, points, rule, own.iter().map(|&index| main[index].clone()).collect());
        all.push(Subtask { requires, stop_at_failure: rule == Aggregate::AllOrNothing, ..subtask });
        members.push(own);
    }
    Ok(all)
}

/// Their indices.
fn dependencies(conf: &Conf, number: usize) -> Result<Vec<usize>> {
    let key = format!("subtask_dependence_{number}");
    let written = match conf.text(&key).or(conf.text("subtask_dependence")) {
        Some("many") => conf.list(&key),
        other => Vec::from_iter(other),
    };
    let index = |text: &str| {
        let earlier = text.parse().ok().filter(|other| (1..number).contains(other));
        earlier.map(|other: usize| other - 1).ok_or_else(|| format!("`{key}` names `{text}`; name an earlier subtask"))
    };
    written.into_iter().take_while(|text| !matches!(*text, "0" | "none")).map(index).collect()
}
