//! What the formats of contest judges share: a plain list of subtasks.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use crate::base::files;
use crate::model::{ByteSize, Seconds, Verdict};
use crate::problem::{Aggregate, Case, Group, MAX_CASES, Problem, Requirement, Solution, points};

/// A cause, for the importer to name its file in front of.
type Result<T> = std::result::Result<T, String>;

const MAX_SUBTASKS: usize = 1000;
pub const MAX_POINTS: f64 = 1e9;
pub const RULES: [(&str, Aggregate); 3] = [("min", Aggregate::Min), ("max", Aggregate::Max), ("sum", Aggregate::Sum)];

#[derive(Debug, Clone, Default)]
pub struct Subtask {
    /// If empty, its cases are in no group and each earns its own points. Then only `cases` counts.
    pub name: String,
    /// What `AllOrNothing` and `LeastFraction` give. The other rules work on the cases' own points.
    pub points: f64,
    pub rule: Aggregate,
    /// The indices in the list of the named subtasks that must be accepted, or this one earns nothing.
    pub requires: Vec<usize>,
    pub stop_at_failure: bool,
    /// Its cases after the first that earns all of `points` do not count.
    pub stop_at_full_marks: bool,
    /// It counts for neither the verdict nor the score.
    pub is_ignored: bool,
    pub cases: Vec<Case>,
}

impl Subtask {
    /// Cases that are in no group.
    pub fn ungrouped(cases: Vec<Case>) -> Self {
        Self { cases, ..Self::default() }
    }

    /// Public cases that are run first, and count for nothing.
    pub fn of_samples(cases: Vec<Case>) -> Option<Self> {
        (!cases.is_empty()).then(|| Self { is_ignored: true, ..Self::new("samples", 0.0, Aggregate::Sum, cases) })
    }

    /// Gives each case an equal part of `points`, or all of them where one case decides the score.
    pub fn new(name: impl ToString, points: f64, rule: Aggregate, mut cases: Vec<Case>) -> Self {
        let parts = if matches!(rule, Aggregate::Sum | Aggregate::AllOrNothing) { cases.len() } else { 1 };
        cases.iter_mut().for_each(|case| case.points = points / parts as f64);
        Self { name: name.to_string(), points, rule, cases, ..Self::default() }
    }
}

/// A hidden case that is named after its input. Without an answer file, a checker gets an empty one.
pub fn case(input: PathBuf, answer: Option<PathBuf>) -> Case {
    let mut case = Case {
        name: files::name_of(&input.with_extension("")),
        has_answer: answer.is_some(),
        answer: answer.unwrap_or_else(|| input.with_added_extension("ans")),
        input,
        hidden: true,
        ..Case::default()
    };
    if !case.has_answer {
        Arc::make_mut(&mut case.options).outputs = Some(vec![String::new()]);
    }
    case
}

/// `None` stands for the problem's limit.
pub fn with_limits(mut case: Case, time: Option<Seconds>, memory: Option<ByteSize>) -> Case {
    let options = Arc::make_mut(&mut case.options);
    (options.time_limit, options.memory_limit) = (time, memory);
    case
}

/// Each score, where those that are absent share what the others leave of `total`. They get whole points, and the last
/// ones the remainder.
pub fn share_rest(total: f64, scores: &[Option<f64>]) -> Vec<f64> {
    let mut rest = (total - scores.iter().flatten().sum::<f64>()).max(0.0);
    let mut count = scores.iter().filter(|score| score.is_none()).count() as f64;
    let mut next_share = || {
        let share = if count > 1.0 { (rest / count).floor() } else { rest };
        (rest, count) = (rest - share, count - 1.0);
        share
    };
    scores.iter().map(|score| score.unwrap_or_else(&mut next_share)).collect()
}

/// A solution that must be accepted.
pub fn accepted_solution(name: String, path: PathBuf) -> Solution {
    let requirements = vec![Requirement::Verdict(vec![Verdict::Accepted])];
    Solution { name, path, label: "accepted".into(), requirements, timed_cases: Some(None), ..Solution::default() }
}

/// Gives `problem` its cases and groups. Its limits and its checker must be set before.
pub fn fill(problem: &mut Problem, subtasks: Vec<Subtask>) -> Result<()> {
    let count: usize = subtasks.iter().map(|subtask| subtask.cases.len()).sum();
    let named = || subtasks.iter().enumerate().filter(|(_, subtask)| !subtask.name.is_empty());
    if count == 0 {
        return Err("it has no cases; add some".into());
    } else if count > MAX_CASES || named().count() > MAX_SUBTASKS {
        return Err(format!("a problem may have at most {MAX_CASES} cases and {MAX_SUBTASKS} subtasks"));
    }
    let groups: BTreeMap<usize, usize> = named().map(|(index, _)| index).zip(1..).collect();
    problem.scoring.groups = vec![Group::default()];
    (problem.scoring.is_scored, problem.conventions.is_exportable) = (true, true);
    let mut uses = HashMap::new();
    for (index, Subtask { name, points, rule, requires, stop_at_failure, stop_at_full_marks, is_ignored, cases }) in
        subtasks.into_iter().enumerate()
    {
        let mut all_points = cases.iter().map(|case| case.points).chain([points]);
        if let Some(wrong) = all_points.find(|points| !(0.0..=MAX_POINTS).contains(points)) {
            return Err(format!("points must be between 0 and 1e9, not {wrong}"));
        }
        let group = groups.get(&index).copied().unwrap_or(0);
        if group > 0 {
            if cases.is_empty() {
                return Err(format!("subtask `{name}` has no cases; add some, or remove it"));
            }
            let requires = requires.iter().map(|other| groups.get(other).copied()).collect::<Option<_>>();
            problem.scoring.groups.push(Group {
                name: name.clone(),
                parent: Some(0),
                max_score: matches!(rule, Aggregate::AllOrNothing | Aggregate::LeastFraction).then_some(points),
                aggregate: rule,
                stop_at_failure,
                stop_at_score: stop_at_full_marks.then_some(points),
                is_ignored,
                requires: requires.ok_or_else(|| format!("subtask `{name}` requires one that does not exist"))?,
                ..Group::default()
            });
        }
        for case in cases {
            let usual = if group > 0 { format!("{name}/{}", case.name) } else { case.name.clone() };
            let used = uses.entry(usual.clone()).and_modify(|count| *count += 1).or_insert(1usize);
            let name = if *used == 1 { usual } else { format!("{usual} ({used})") };
            problem.cases.push(Case { name, group, ..case });
        }
    }
    raise_limits(problem);
    link_repeats(problem);
    points::refuse_cycles(&problem.scoring.groups)
}

/// The limits that most cases have become the problem's, which reports show and flags replace.
fn raise_limits(problem: &mut Problem) {
    fn commonest<T: Ord + Copy>(all: impl Iterator<Item = T>) -> Option<T> {
        let mut counts = BTreeMap::<T, usize>::new();
        all.for_each(|value| *counts.entry(value).or_default() += 1);
        counts.into_iter().max_by_key(|(_, count)| *count).map(|(value, _)| value)
    }
    let old = problem.limits;
    let time_of = |case: &Case| case.options.time_limit.map_or(old.time, |time| time.0);
    let memory_of = |case: &Case| case.options.memory_limit.unwrap_or(old.memory);
    problem.limits.time = commonest(problem.cases.iter().map(time_of)).unwrap_or(old.time);
    problem.limits.memory = commonest(problem.cases.iter().map(memory_of)).unwrap_or(old.memory);
    for case in &mut problem.cases {
        let time = Some(time_of(case)).filter(|time| *time != problem.limits.time).map(Seconds);
        let memory = Some(memory_of(case)).filter(|memory| *memory != problem.limits.memory);
        *case = with_limits(std::mem::take(case), time, memory);
    }
}

/// A case that several subtasks list is run once.
fn link_repeats(problem: &mut Problem) {
    let mut checkers = problem.checking.checker.iter().chain(&problem.checking.interactor);
    let needs_points = checkers.any(|checker| checker.protocol.needs_points());
    let mut firsts = HashMap::new();
    for index in 0..problem.cases.len() {
        let case = &problem.cases[index];
        let first = *firsts.entry((case.input.clone(), case.answer.clone(), case.hidden)).or_insert(index);
        let other = &problem.cases[first];
        let is_same = first < index && other.options == case.options && (!needs_points || other.points == case.points);
        problem.cases[index].same_as = is_same.then_some(first);
    }
}
