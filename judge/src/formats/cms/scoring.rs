//! How many cases a task has, and how they score: by `score_type`, else by `gen/GEN`, else in equal parts.

use std::collections::BTreeSet;

use fancy_regex::RegexBuilder;
use serde_json::Value;

use crate::base::files::{self, shown};
use crate::formats::inner_files::file_in;
use crate::formats::key_table::Table;
use crate::formats::subtasks::{MAX_POINTS, Subtask};
use crate::model::{Context, Result};
use crate::problem::{Aggregate, Case, MAX_CASES, Problem};

const PARAMETERS: &str = "score_type_parameters";

/// Each has its points, and the indices of its cases.
type Groups = Vec<(f64, Vec<usize>)>;

pub struct Plan {
    pub count: usize,
    groups: Groups,
    /// The points of a case that is in no group.
    each: f64,
}

impl Plan {
    pub fn total(&self) -> f64 {
        self.each * self.count as f64 + self.groups.iter().map(|(points, _)| points).sum::<f64>()
    }

    pub fn subtasks(&self, cases: Vec<Case>) -> Vec<Subtask> {
        let subtask = |((points, members), number): (&(f64, Vec<usize>), usize)| {
            let members = members.iter().map(|&index| cases[index].clone()).collect();
            Subtask::new(format!("subtask{number}"), *points, Aggregate::LeastFraction, members)
        };
        let grouped = BTreeSet::from_iter(self.groups.iter().flat_map(|(_, members)| members));
        let others = cases.iter().enumerate().filter(|(index, _)| !grouped.contains(index));
        let others = others.map(|(_, case)| Case { points: self.each, ..case.clone() }).collect();
        self.groups.iter().zip(1..).map(subtask).chain([Subtask::ungrouped(others)]).collect()
    }
}

/// What CMS calls a case.
pub fn codename(index: usize) -> String {
    format!("{index:03}")
}

pub fn read(table: &mut Table, problem: &mut Problem) -> Result<Plan> {
    let stated = table.number("n_input", 0.0, MAX_CASES as f64)?.map(|count| count as usize);
    let total = table.number("total_value", 0.0, MAX_POINTS)?.unwrap_or(100.0);
    // CMS reads these two only together, and with `n_input`.
    if let Some(count) = stated.filter(|_| table.has("score_type") && table.has(PARAMETERS)) {
        return declared(table, count, problem.checking.checker.is_some());
    }
    let folder = &problem.location.folder;
    let (count, groups) = if folder.join("gen/GEN").exists() {
        let file = file_in(folder, "gen/GEN").in_file(shown(folder))?;
        let text = files::read_text(&file)?;
        if text.contains("STDEP:") {
            problem.warnings.push(format!("{}: `#STDEP:` has no effect, here as on CMS", shown(&file).display()));
        }
        generated(&text).in_file(shown(&file))?
    } else if folder.join("gen/cases.gen").exists() {
        return Err(table.fault("score_type", format!("is missing, and there is no gen/GEN, so {}", super::UNBUILT)));
    } else {
        (stated.ok_or_else(|| table.fault("n_input", "is missing, and there is no gen/GEN; add it"))?, Vec::new())
    };
    if stated.is_some_and(|stated| stated != count) {
        return Err(table.fault("n_input", format!("differs from the {count} cases of gen/GEN; correct one of them")));
    }
    Ok(Plan { count, each: if groups.is_empty() { total / count.max(1) as f64 } else { 0.0 }, groups })
}

/// The number of cases in `GEN`, and its subtasks.
fn generated(text: &str) -> Result<(usize, Groups), String> {
    let (mut count, mut groups) = (0, Groups::new());
    for line in text.split(['\r', '\n']) {
        let (command, comment) = line.split_once('#').unwrap_or((line, ""));
        let (has_command, comment) = (!command.trim().is_empty(), comment.trim());
        if let Some(points) = comment.strip_prefix("ST:") {
            if has_command || (groups.is_empty() && count > 0) {
                return Err("a case comes before its `#ST:`; put that on a line above it".into());
            }
            let points = points.trim().parse().map_err(|_| "`#ST:` must be followed by the points alone, like #ST: 10");
            groups.push((points?, Vec::new()));
        } else if has_command || comment.starts_with("COPY:") {
            groups.last_mut().into_iter().for_each(|(_, members)| members.push(count));
            count += 1;
        }
        if count.max(groups.len()) > MAX_CASES {
            return Err(format!("a task may have at most {MAX_CASES} cases"));
        }
    }
    Ok((count, groups))
}

fn declared(table: &mut Table, count: usize, has_checker: bool) -> Result<Plan> {
    match table.required("score_type")?.as_str() {
        "Sum" => {
            // task-maker writes a lone subtask as it would several.
            let written = table.clone().into_entries().remove(PARAMETERS).unwrap_or_default();
            let each = match groups_of(&written, count).as_deref() {
                Some([(points, members)]) if members.len() == count => points / count.max(1) as f64,
                _ => table.number(PARAMETERS, 0.0, MAX_POINTS)?.unwrap_or_default(),
            };
            table.ignore(&[PARAMETERS]);
            return Ok(Plan { count, groups: Vec::new(), each });
        }
        "GroupMin" => {}
        // Without a checker each case earns 0 or 1, and the product of those is the least of them.
        "GroupMul" if !has_checker => {}
        other => {
            let cause = format!("is {other}; only Sum, GroupMin and, without a checker, GroupMul are supported");
            return Err(table.fault("score_type", cause));
        }
    }
    let written = table.clone().into_entries().remove(PARAMETERS).unwrap_or_default();
    table.ignore(&[PARAMETERS]);
    let groups = groups_of(&written, count).ok_or_else(|| {
        let cause = format!(
            "must be a list like [[40, 3], [60, \"00[3-9]\"]]: the points of each subtask, and its cases as a count, a \
             pattern or a list of names; in all at most {MAX_CASES}"
        );
        table.fault(PARAMETERS, cause)
    });
    Ok(Plan { count, groups: groups?, each: 0.0 })
}

fn groups_of(written: &Value, count: usize) -> Option<Groups> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let parts = |group: &'_ Value| match group {
        Value::Object(_) => (text(&group["max_score"]), group["testcases"].clone()),
        _ => (text(&group[0]), group[1].clone()),
    };
    let all = Vec::from_iter(written.as_array().filter(|all| all.len() <= 1000)?.iter().map(parts));
    // A table keeps a number as text. A name like 003 is no count, and one pattern makes patterns of all.
    let as_count = |cases: &Value| text(cases).parse::<usize>().ok().filter(|count| count.to_string() == text(cases));
    let are_counts = all.iter().all(|(_, cases)| as_count(cases).is_some());
    let mut names = Vec::from_iter((0..count).map(|index| (codename(index), index)));
    names.sort();
    let (mut rest, mut room) = (names.iter().map(|(_, index)| *index), MAX_CASES);
    let group = |(points, cases): (String, Value)| {
        let members: Vec<_> = match &cases {
            _ if are_counts => rest.by_ref().take(as_count(&cases)?).collect(),
            Value::Array(listed) => {
                let index = |name| text(name).parse().ok().filter(|index| *index < count);
                listed.iter().map(index).collect::<Option<_>>()?
            }
            _ => {
                let pattern =
                    RegexBuilder::new(&format!("^(?:{})", cases.as_str()?)).backtrack_limit(1000).build().ok()?;
                names
                    .iter()
                    .filter(|(name, _)| pattern.is_match(name).unwrap_or(false))
                    .map(|(_, index)| *index)
                    .collect()
            }
        };
        room = room.checked_sub(members.len())?;
        Some((points.parse().ok()?, members))
    };
    all.into_iter().map(group).collect()
}
