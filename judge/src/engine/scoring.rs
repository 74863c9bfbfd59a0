//! Adds cases up through the tree of groups, and tells which cases need not be run.
//!
//! Cases finish in any order, so one may have been run that the rules say to skip. Adding up
//! discards such results, which makes the outcome the same at any number of workers.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::store::JudgedCase;
use crate::model::{Credit, GroupResult, Result, Verdict, round_score, tidy_score as tidy};
use crate::problem::{Aggregate, Group, Problem, VerdictRule};

#[derive(Debug, Clone, Copy)]
enum Member {
    Case(usize),
    Group(usize),
}

/// The members of each group, and the index of its first case.
pub struct Tree {
    members: Vec<Vec<Member>>,
    first_case: Vec<usize>,
}

impl Tree {
    pub fn of(problem: &Problem) -> Self {
        let count = problem.scoring.groups.len();
        let mut tree = Self { members: vec![Vec::new(); count], first_case: vec![usize::MAX; count] };
        for (index, case) in problem.cases.iter().enumerate() {
            let mut member = Member::Case(index);
            for group in problem.groups_of(case) {
                tree.members[group].push(member);
                if tree.first_case[group] < index {
                    break;
                }
                tree.first_case[group] = index;
                member = Member::Group(group);
            }
        }
        tree
    }
}

/// For each group, the first case known to have failed one of its members.
pub struct Failures(Vec<AtomicUsize>);

impl Failures {
    pub fn new(problem: &Problem) -> Self {
        Self(problem.scoring.groups.iter().map(|_| usize::MAX.into()).collect())
    }

    /// Records that the case at `index` failed.
    pub fn note(&self, problem: &Problem, index: usize) {
        for group in problem.groups_of(&problem.cases[index]) {
            self.0[group].fetch_min(index, Ordering::Relaxed);
            if !problem.scoring.groups[group].is_strict() || problem.scoring.groups[group].is_ignored {
                break;
            }
        }
    }

    /// Whether the case is sure to be skipped.
    pub fn rule_out(&self, problem: &Problem, tree: &Tree, index: usize) -> bool {
        let first_failure = |group: usize| self.0[group].load(Ordering::Relaxed);
        let blocks_dependents =
            |&group: &usize| problem.scoring.groups[group].is_strict() && first_failure(group) < usize::MAX;
        let mut member_start = index;
        problem.groups_of(&problem.cases[index]).any(|group| {
            let has_stopped = problem.scoring.groups[group].stop_at_failure && first_failure(group) < member_start;
            member_start = tree.first_case[group];
            has_stopped || problem.scoring.groups[group].requires.iter().any(blocks_dependents)
        })
    }
}

/// The verdict and the score of a case or a group.
#[derive(Debug, Clone, Copy)]
pub struct Marks {
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
    /// The part of its worth that it earned, which is known even if it is worth nothing.
    fraction: f64,
}

impl Marks {
    fn new(verdict: Verdict, score: f64, worth: f64) -> Self {
        let max_score = worth.max(score);
        let fraction = if max_score > 0.0 { score / max_score } else { f64::from(verdict == Verdict::Accepted) };
        Self { verdict, score, max_score, fraction }
    }
}

/// Runs a group's own grader on its members' marks.
pub type Grader<'a> = dyn Fn(&Group, &[Marks]) -> Result<(Verdict, f64)> + 'a;

pub struct Scorer<'a> {
    problem: &'a Problem,
    tree: &'a Tree,
    /// `None` for a case that was not asked for.
    results: &'a mut [Option<JudgedCase>],
    grader: &'a Grader<'a>,
    /// `Some(None)` for a group that is being added up, or has no case that was asked for.
    marks: Vec<Option<Option<Marks>>>,
    /// For each group, whether it failed or its own dependency did. Stopping early does not count.
    blocks_dependents: Vec<bool>,
    /// Every case was asked for.
    is_whole: bool,
}

impl<'a> Scorer<'a> {
    pub fn new(
        problem: &'a Problem,
        tree: &'a Tree,
        results: &'a mut [Option<JudgedCase>],
        grader: &'a Grader,
    ) -> Self {
        let (count, is_whole) = (problem.scoring.groups.len(), results.iter().all(Option::is_some));
        Self {
            problem,
            tree,
            results,
            grader,
            marks: vec![None; count],
            blocks_dependents: vec![false; count],
            is_whole,
        }
    }

    /// Scores every case, and returns the root's marks and those of the groups below it.
    pub fn add_up(mut self) -> Result<(Marks, Vec<GroupResult>)> {
        let root = self.group(0, false)?.unwrap_or(Marks::new(Verdict::Skipped, 0.0, 0.0));
        let mut order: Vec<usize> = (1..self.marks.len()).collect();
        order.sort_by_key(|&group| self.tree.first_case[group]);
        let listed = order.into_iter().filter_map(|group| {
            let Marks { verdict, score, max_score, .. } = self.marks[group]??;
            Some(GroupResult {
                name: self.problem.scoring.groups[group].name.clone(),
                verdict,
                score: tidy(score),
                max_score: tidy(max_score),
            })
        });
        Ok((root, listed.collect()))
    }

    fn group(&mut self, index: usize, mut is_skipped: bool) -> Result<Option<Marks>> {
        if let Some(known) = self.marks[index] {
            return Ok(known);
        }
        self.marks[index] = Some(None);
        let group = &self.problem.scoring.groups[index];
        for &required in &group.requires {
            self.group(required, false)?;
            is_skipped |= self.blocks_dependents[required];
        }
        let is_ruled_out = is_skipped;
        let (mut counted, mut max_scores) = (Vec::new(), Vec::new());
        for &member in &self.tree.members[index] {
            let marks = match member {
                Member::Case(case) => self.case(case, is_skipped),
                Member::Group(child) => {
                    self.group(child, is_skipped)?.filter(|_| !self.problem.scoring.groups[child].is_ignored)
                }
            };
            let Some(marks) = marks else { continue };
            max_scores.push(marks.max_score);
            if !is_skipped {
                counted.push(marks);
                is_skipped = (group.stop_at_failure && marks.verdict != Verdict::Accepted)
                    || group.stop_at_score.is_some_and(|enough| tidy(marks.score) >= tidy(enough));
            }
        }
        if max_scores.is_empty() {
            return Ok(None);
        }
        // When only some cases were asked for, the maximum of a sum is what those cases are worth.
        let stated = group
            .max_score
            .filter(|max_score| max_score.is_finite() && (self.is_whole || group.aggregate != Aggregate::Sum));
        let max_score = stated.unwrap_or_else(|| aggregate(group.aggregate, &max_scores));
        let (verdict, mut score) = self.combine(group, &counted, max_score)?;
        // A member that was not run has earned nothing.
        if group.aggregate == Aggregate::LeastFraction && counted.len() < max_scores.len() {
            score = 0.0;
        }
        self.blocks_dependents[index] = is_ruled_out || verdict.is_failure();
        let marks = Marks::new(verdict, score, max_score);
        self.marks[index] = Some(Some(marks));
        Ok(Some(marks))
    }

    /// Also decides whether the case is hidden and has a hint, since both depend on its final verdict.
    fn case(&mut self, index: usize, is_skipped: bool) -> Option<Marks> {
        let (case, judged) = (&self.problem.cases[index], self.results[index].as_mut()?);
        if is_skipped && judged.result.verdict != Verdict::Skipped {
            *judged = super::tally::not_run(case).into();
        }
        let (result, credit) = (&mut judged.result, judged.credit);
        result.score = match (credit, result.verdict) {
            (Some(Credit::Points(points)), _) if tidy(points) > tidy(case.points) => {
                result.verdict = Verdict::JudgeError;
                result.message =
                    format!("the checker gave {points} points, but the case is worth {}", tidy(case.points));
                0.0
            }
            (Some(Credit::Points(points) | Credit::Unbounded(points)), _) => points,
            (Some(Credit::Fraction(fraction)), _) => fraction * case.points,
            (None, Verdict::Accepted) => case.points,
            (None, Verdict::Skipped | Verdict::JudgeError) => 0.0,
            (None, _) => case.points_if_rejected,
        };
        if let Some(decimals) = self.problem.scoring.groups[case.group].decimals {
            result.score = round_score(result.score, decimals);
        }
        if result.verdict.is_failure() && result.verdict != Verdict::JudgeError {
            result.hidden &= !case.is_shown_on_failure;
            result.hint.clone_from(&case.hint);
        }
        let mut marks = Marks::new(result.verdict, result.score, case.points);
        if let Some(Credit::Fraction(fraction)) = credit {
            marks.fraction = fraction;
        }
        (result.score, result.max_score) = (tidy(marks.score), tidy(marks.max_score));
        Some(marks)
    }

    fn combine(&self, group: &Group, members: &[Marks], max_score: f64) -> Result<(Verdict, f64)> {
        use Verdict::*;
        let verdicts = || members.iter().map(|marks| marks.verdict);
        let has = |wanted: &Verdict| verdicts().any(|verdict| verdict == *wanted);
        if verdicts().all(|verdict| verdict == Skipped) {
            return Ok((Skipped, 0.0));
        }
        if group.grader.is_some() && !has(&JudgeError) && !has(&Skipped) {
            return (self.grader)(group, members);
        }
        let worst = [RuntimeError, MemoryLimit, TimeLimit, OutputLimit, WrongAnswer, Presentation];
        let verdict = match group.verdict {
            _ if has(&JudgeError) => JudgeError,
            _ if group.accept_if_any && has(&Accepted) => Accepted,
            VerdictRule::AlwaysAccept => Accepted,
            VerdictRule::WorstError => worst.into_iter().find(has).unwrap_or_else(|| Verdict::overall(verdicts())),
            VerdictRule::FirstError => Verdict::overall(verdicts()),
        };
        let is_perfect =
            members.iter().all(|marks| marks.verdict == Accepted && tidy(marks.score) >= tidy(marks.max_score));
        let score = match group.aggregate {
            Aggregate::AllOrNothing if is_perfect => max_score,
            Aggregate::AllOrNothing => 0.0,
            Aggregate::LeastFraction => max_score * members.iter().map(|marks| marks.fraction).fold(1.0, f64::min),
            Aggregate::Deduct => {
                let lost: f64 = members.iter().map(|marks| marks.max_score - marks.score).sum();
                (max_score - lost).max(group.range.as_ref().map_or(0.0, |range| *range.start()))
            }
            other => aggregate(other, &members.iter().map(|marks| marks.score).collect::<Vec<_>>()),
        };
        Ok((verdict, score))
    }
}

fn aggregate(how: Aggregate, scores: &[f64]) -> f64 {
    let all = scores.iter().copied();
    match how {
        Aggregate::Sum | Aggregate::AllOrNothing | Aggregate::LeastFraction | Aggregate::Deduct => all.sum(),
        Aggregate::Average => all.sum::<f64>() / scores.len().max(1) as f64,
        Aggregate::Min => all.reduce(f64::min).unwrap_or(0.0),
        Aggregate::Max => all.reduce(f64::max).unwrap_or(0.0),
    }
}
