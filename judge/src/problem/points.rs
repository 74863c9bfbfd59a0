//! Turns the `[points]` and `[groups]` of a native problem into its tree of groups.

use std::collections::BTreeMap;

use super::case::Case;
use super::definition::Problem;
use super::group::{Aggregate, Group};
use super::group_config::{GroupConfig, GroupScoring};
use crate::model::Pattern;

/// The tables override a test's own points. Cases that get points from none of these are judged, but worth nothing.
pub fn apply(
    problem: &mut Problem,
    points: &BTreeMap<String, f64>,
    groups: &BTreeMap<String, GroupConfig>,
) -> Result<(), String> {
    problem.share_points_equally();
    let own: Vec<_> = problem.cases.iter().filter_map(Case::own_points).collect();
    let of_groups = groups.values().filter_map(|group| group.points.as_ref());
    let mut all_points = points.values().chain(of_groups).chain(&own).peekable();
    if all_points.peek().is_some() {
        problem.cases.iter_mut().for_each(|case| case.points = case.own_points().unwrap_or_default());
    }
    if let Some(wrong) = all_points.find(|points| !(0.0..=1e9).contains(*points)) {
        return Err(format!("points must be between 0 and 1e9, not {wrong}"));
    }
    problem.scoring.is_scored = !(points.is_empty() && groups.is_empty() && own.is_empty());

    // The longer pattern is the more particular one, so it is applied last.
    let mut by_length: Vec<_> = points.iter().collect();
    by_length.sort_by_key(|(pattern, _)| pattern.len());
    for (pattern, &points) in by_length {
        for index in matching(problem, &[pattern.parse()?], "[points]")? {
            problem.cases[index].points = points;
        }
    }
    // A test may give extra credit, which must not raise the maximum.
    if !own.is_empty() && groups.is_empty() {
        problem.scoring.groups[0].max_score = Some(problem.cases.iter().map(|case| case.points).sum());
    }
    for (name, config) in groups {
        add_group(problem, name, config)?;
    }
    for (index, (name, config)) in groups.iter().enumerate() {
        for required in &config.requires {
            let known = || groups.keys().cloned().collect::<Vec<_>>().join(", ");
            let position = groups.keys().position(|other| other == required);
            let position = position
                .ok_or_else(|| format!("group `{name}` requires `{required}`, but the groups are: {}", known()))?;
            problem.scoring.groups[index + 1].requires.push(position + 1);
        }
    }
    refuse_cycles(&problem.scoring.groups)
}

fn matching(problem: &Problem, patterns: &[Pattern], owner: &str) -> Result<Vec<usize>, String> {
    let names = || problem.cases.iter().map(|case| case.name.as_str());
    if let Some(unused) = patterns.iter().find(|pattern| !names().any(|name| pattern.matches(name))) {
        let examples = Case::example_names(&problem.cases);
        return Err(format!("no case matches `{unused}` in {owner}; their names are like: {examples}"));
    }
    let is_wanted = |name: &str| patterns.iter().any(|pattern| pattern.matches(name));
    Ok(names().enumerate().filter(|(_, name)| is_wanted(name)).map(|(index, _)| index).collect())
}

fn add_group(problem: &mut Problem, name: &str, config: &GroupConfig) -> Result<(), String> {
    let patterns = config.patterns(name);
    let members = matching(problem, &patterns, &format!("[groups.{name}]"))?;
    if members.is_empty() {
        return Err(format!("group `{name}` has no cases"));
    }
    let weight: f64 = members.iter().map(|&index| problem.cases[index].points).sum();
    let worth = config.points.unwrap_or(weight);
    for &index in &members {
        let case = &mut problem.cases[index];
        if case.group != 0 {
            let other = &problem.scoring.groups[case.group].name;
            return Err(format!(
                "case {} is in groups `{other}` and `{name}`; leave it in one, which the other `requires`",
                case.name
            ));
        }
        case.group = problem.scoring.groups.len();
        case.points = match config.scoring {
            GroupScoring::Min => worth,
            _ if weight > 0.0 => worth * case.points / weight,
            _ => worth / members.len() as f64,
        };
    }
    let aggregate = match config.scoring {
        GroupScoring::AllOrNothing => Aggregate::AllOrNothing,
        GroupScoring::Sum => Aggregate::Sum,
        GroupScoring::Min => Aggregate::Min,
    };
    problem.scoring.groups.push(Group {
        name: name.to_owned(),
        parent: Some(0),
        max_score: Some(worth),
        aggregate,
        ..Group::default()
    });
    Ok(())
}

pub fn refuse_cycles(groups: &[Group]) -> Result<(), String> {
    let mut is_settled = vec![false; groups.len()];
    loop {
        let is_ready =
            |&index: &usize| !is_settled[index] && groups[index].requires.iter().all(|&other| is_settled[other]);
        let ready: Vec<usize> = (0..groups.len()).filter(is_ready).collect();
        if ready.is_empty() {
            break;
        }
        ready.into_iter().for_each(|index| is_settled[index] = true);
    }
    match is_settled.iter().position(|settled| !settled) {
        Some(index) => {
            Err(format!("what group `{}` requires leads round in a circle; remove a link", groups[index].name))
        }
        None => Ok(()),
    }
}
