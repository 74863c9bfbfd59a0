//! The subtasks and cases of a Hydro problem, with their scores and limits.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use super::names::{self, Found};
use crate::base::files::{self, name_of, shown};
use crate::formats::inner_files::file_in;
use crate::formats::key_table::Table;
use crate::formats::subtasks::{self, MAX_POINTS, Subtask, share_rest};
use crate::model::{ByteSize, Context, Protocol, Result, Seconds};
use crate::problem::{Aggregate, Case, MAX_CASES, Problem, ScoreFile};

/// A subtask as it is written.
#[derive(Default)]
struct Written {
    id: Option<u64>,
    score: Option<f64>,
    rule: Aggregate,
    requires: Vec<String>,
    time: Option<Seconds>,
    memory: Option<ByteSize>,
    cases: Vec<WrittenCase>,
}

struct WrittenCase {
    id: Option<u64>,
    score: Option<f64>,
    case: Case,
}

/// A bare whole number is in milliseconds.
pub fn time_in(table: &mut Table) -> Result<Option<Seconds>> {
    let text = table.filled("time")?.filter(|text| text != "0").map(|text| text.to_ascii_lowercase());
    let parse = |text: String| match text.strip_suffix('s').unwrap_or(&text) {
        _ if text.parse::<u64>().is_ok() => format!("{text}ms").parse(),
        rest if rest.ends_with(['m', 'u']) => format!("{rest}s").parse(),
        seconds => seconds.parse::<Seconds>(),
    };
    text.map(parse).transpose().map_err(|cause| table.fault("time", format!("is wrong: {cause}")))
}

pub fn memory_in(table: &mut Table) -> Result<Option<ByteSize>> {
    let text = table.filled("memory")?.filter(|text| text != "0");
    text.map(|text| text.parse()).transpose().map_err(|cause| table.fault("memory", format!("is wrong: {cause}")))
}

/// To Hydro, a score of 0 is none.
fn score_in(table: &mut Table) -> Result<Option<f64>> {
    Ok(table.number("score", 0.0, MAX_POINTS)?.filter(|score| *score > 0.0))
}

/// `start` is the index that the first will have among all the subtasks.
pub fn read(config: &mut Table, data: &Path, start: usize, problem: &mut Problem) -> Result<Vec<Subtask>> {
    let listed = cases_in(config, data)?;
    let tables = config.tables("subtasks")?;
    let mut all = if listed.is_empty() {
        tables.into_iter().map(|table| subtask_in(table, data)).collect::<Result<_>>()?
    } else {
        problem.warnings.extend(tables.first().map(|_| config.note("subtasks", "is not used, since there is `cases`")));
        vec![Written { cases: listed, ..Written::default() }]
    };
    if all.iter().all(|subtask| subtask.cases.is_empty()) {
        add_cases_by_name(&mut all, data, problem)?;
    }
    if all.iter().all(|subtask| subtask.id.is_some()) {
        all.sort_by_key(|subtask| subtask.id);
    }
    let ids: Vec<_> = all.iter().zip(1..).map(|(subtask, place)| subtask.id.unwrap_or(place).to_string()).collect();
    if BTreeSet::from_iter(&ids).len() < ids.len() {
        return Err(config.fault("subtasks", "has two with one `id`; number them apart"));
    }
    let scores = share_rest(100.0, &Vec::from_iter(all.iter().map(|subtask| subtask.score)));
    let mut subtasks = Vec::<Subtask>::new();
    for ((written, points), id) in all.into_iter().zip(scores).zip(&ids) {
        let mut requires = Vec::new();
        for required in &written.requires {
            match ids.iter().position(|id| id == required) {
                Some(index) => requires.push(start + index),
                None => {
                    problem.warnings.push(config.note("subtasks", format!("has no {required}, which {id} requires")))
                }
            }
        }
        let rule = written.rule;
        let name = if ids.len() == 1 && rule == Aggregate::Sum { String::new() } else { id.clone() };
        let cases = scored_cases(written, points, problem).map_err(|cause| config.fault("subtasks", cause))?;
        // Hydro runs no case of such a subtask, since none could change its score.
        let is_ignored = points == 0.0 && rule != Aggregate::Sum;
        let stop_at_full_marks = rule == Aggregate::Max;
        subtasks.push(Subtask {
            name,
            points,
            rule,
            requires,
            stop_at_full_marks,
            is_ignored,
            cases,
            ..Subtask::default()
        });
    }
    // So it cannot fail, but it passes on what it requires itself.
    for index in (0..subtasks.len()).filter(|&index| subtasks[index].is_ignored).collect::<Vec<_>>() {
        let (own, number) = (subtasks[index].requires.clone(), start + index);
        for subtask in subtasks.iter_mut().filter(|subtask| subtask.requires.contains(&number)) {
            let all = BTreeSet::from_iter(subtask.requires.iter().chain(&own).copied());
            subtask.requires = all.into_iter().filter(|&other| other != number).collect();
        }
    }
    Ok(subtasks)
}

fn scored_cases(subtask: Written, worth: f64, problem: &Problem) -> Result<Vec<Case>, &'static str> {
    let Written { rule, time, memory, mut cases, .. } = subtask;
    if cases.iter().all(|case| case.id.is_some()) {
        cases.sort_by_key(|case| case.id);
    }
    let own: Vec<_> = cases.iter().map(|case| case.score).collect();
    let protocol = problem.checking.checker.iter().chain(&problem.checking.interactor).map(|it| it.protocol).next();
    let scores = match rule {
        Aggregate::Sum => share_rest(worth, &own),
        Aggregate::Max => own.iter().map(|score| score.unwrap_or(worth)).collect(),
        _ if protocol.is_some_and(Protocol::needs_points) && own.iter().flatten().any(|score| *score > worth) => {
            return Err("has a case that is worth more than its `min` subtask; remove the case's `score`");
        }
        _ => own.iter().map(|score| score.unwrap_or(worth).min(worth)).collect(),
    };
    let scored = cases.into_iter().zip(scores).map(|(WrittenCase { mut case, .. }, points)| {
        let options = Arc::make_mut(&mut case.options);
        (options.time_limit, options.memory_limit) = (options.time_limit.or(time), options.memory_limit.or(memory));
        // Hydro reads `score.txt` in a way of its own.
        if protocol == Some(Protocol::Icpc) {
            options.score_file = ScoreFile::Forbidden;
        }
        Case { points, ..case }
    });
    Ok(scored.collect())
}

fn subtask_in(mut table: Table, data: &Path) -> Result<Written> {
    let subtask = Written {
        id: table.parsed("id")?,
        score: score_in(&mut table)?,
        rule: table.choice("type", &subtasks::RULES)?.unwrap_or(Aggregate::Min),
        requires: table.words("if")?.unwrap_or_default(),
        time: time_in(&mut table)?,
        memory: memory_in(&mut table)?,
        cases: cases_in(&mut table, data)?,
    };
    table.finish().map(|()| subtask)
}

fn cases_in(table: &mut Table, data: &Path) -> Result<Vec<WrittenCase>> {
    let read = |(mut table, place): (Table, usize)| {
        let [input, answer] = ["input", "output"].map(|key| {
            let name = table.filled(key)?.filter(|name| name != "/dev/null");
            let path = name.map(|name| file_in(data, &name)).transpose();
            path.map_err(|cause| table.fault(key, format!("is wrong: {cause}")))
        });
        let (input, time, memory) = (input?, time_in(&mut table)?, memory_in(&mut table)?);
        let case = subtasks::case(input.clone().unwrap_or_else(|| data.join(format!("empty{place}.in"))), answer?);
        let mut case = subtasks::with_limits(case, time, memory);
        Arc::make_mut(&mut case.options).input = input.is_none().then(String::new);
        let case = WrittenCase { id: table.parsed("id")?, score: score_in(&mut table)?, case };
        table.finish().map(|()| case)
    };
    table.tables("cases")?.into_iter().zip(1..).map(read).collect()
}

fn add_cases_by_name(all: &mut Vec<Written>, data: &Path, problem: &mut Problem) -> Result<()> {
    let mut names = BTreeSet::new();
    for inner in ["", "input/", "output/"] {
        names.extend(files::entries(&data.join(inner))?.iter().map(|path| format!("{inner}{}", name_of(path))));
    }
    let mut found: Vec<_> = names.iter().filter_map(|name| names::case_of(name, &names)).collect();
    // One too many is enough for the refusal.
    found.truncate(MAX_CASES + 1);
    // The first name in a subtask decides how it adds up.
    for Found { subtask, .. } in &found {
        let (id, rule) = (subtask.or(Some(1)), if subtask.is_some() { Aggregate::Min } else { Aggregate::Sum });
        if all.iter().all(|other| other.id != id) {
            all.push(Written { id, rule, ..Written::default() });
        }
    }
    found.sort_by(|a, b| alphanumeric_sort::compare_str(&a.input, &b.input));
    for Found { input, answer, number, subtask } in found {
        let [input, answer] = [input, answer].map(|name| {
            names.remove(&name);
            file_in(data, &name).in_file(shown(data))
        });
        let case = WrittenCase { id: number, score: None, case: subtasks::case(input?, Some(answer?)) };
        if let Some(own) = all.iter_mut().find(|other| other.id == subtask.or(Some(1))) {
            own.cases.push(case);
        }
    }
    names.retain(|name| [".in", ".out", ".ans"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending)));
    if let Some(first) = names.first() {
        let (place, count) = (shown(data).display(), names.len());
        problem.warnings.push(format!(
            "{place}: Hydro makes no case of {first} (one of {count} such files), so nor does the judge; name each \
             pair like 1.in and 1.out, or list the cases"
        ));
    }
    Ok(())
}
