//! The IOI's rule: each group of cases counts with its best score over all of a contestant's submissions.

use crate::model::{Grade, tidy_score};
use crate::problem::{Aggregate, Problem};

/// What one submission earned.
#[derive(Debug, Clone, Default)]
pub struct GroupScores {
    /// Of the cases, after penalties.
    pub total: f64,
    /// They add up to the total, and the last is that of the cases in no group. There are none if the submission can
    /// count only as a whole.
    parts: Vec<f64>,
}

/// The names of the smallest groups whose scores are simply added to give the problem's.
pub fn added_groups(problem: &Problem) -> Vec<&str> {
    let (groups, mut names, mut open) = (&problem.scoring.groups, Vec::new(), vec![0]);
    while let Some((index, group)) = open.pop().and_then(|index| Some((index, groups.get(index)?))) {
        let children = (0..groups.len()).filter(|&it| groups[it].parent == Some(index) && !groups[it].is_ignored);
        let count = open.len();
        open.extend(children.filter(|_| group.aggregate == Aggregate::Sum && group.grader.is_none()));
        names.extend((open.len() == count && index > 0).then_some(group.name.as_str()));
    }
    names
}

impl GroupScores {
    /// `groups` are the problem's [`added_groups`]. A penalty belongs to no group, and a result from before an edit
    /// may have other groups, so neither is taken apart.
    pub fn of(grade: &Grade, groups: &[&str]) -> Self {
        let lost: f64 = grade.penalties.iter().map(|penalty| penalty.points).sum();
        let score_of = |name: &&str| Some(grade.groups.iter().find(|group| group.name == *name)?.score);
        let with_rest = |parts: Vec<f64>| [&parts[..], &[grade.raw() - parts.iter().sum::<f64>()]].concat();
        let parts = groups.iter().map(score_of).collect::<Option<_>>().filter(|_| lost == 0.0).map(with_rest);
        Self { total: (grade.raw() - lost).max(0.0), parts: parts.unwrap_or_default() }
    }
}

pub fn best_of<'a>(all: impl Iterator<Item = &'a GroupScores>) -> f64 {
    let (mut whole, mut parts) = (0.0, Vec::new());
    for scores in all {
        whole = scores.total.max(whole);
        parts.resize(parts.len().max(scores.parts.len()), f64::NEG_INFINITY);
        parts.iter_mut().zip(&scores.parts).for_each(|(best, score)| *best = score.max(*best));
    }
    tidy_score(whole.max(parts.iter().sum()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{GroupResult, Penalty, Verdict};

    fn grade(groups: &[(&str, f64)]) -> Grade {
        let group = |&(name, score): &(&str, f64)| GroupResult {
            name: name.into(),
            verdict: Verdict::Accepted,
            max_score: 100.0,
            score,
        };
        Grade {
            score: groups.iter().map(|it| it.1).sum(),
            groups: groups.iter().map(group).collect(),
            ..Grade::default()
        }
    }

    fn best(grades: &[Grade]) -> f64 {
        best_of(Vec::from_iter(grades.iter().map(|it| GroupScores::of(it, &["a", "b"]))).iter())
    }

    #[test]
    fn each_group_counts_with_its_best_unless_the_submission_has_a_penalty_or_other_groups() {
        let (first, second) = (grade(&[("a", 30.0), ("b", 5.0)]), grade(&[("a", 0.0), ("b", 60.0)]));
        assert_eq!(best(&[first.clone(), second.clone()]), 90.0);
        let penalties = vec![Penalty { points: 10.0, ..Penalty::default() }];
        assert_eq!(best(&[first.clone(), Grade { penalties, ..second }]), 50.0);
        assert_eq!(best(&[first, grade(&[("renamed", 30.0), ("b", 10.0)])]), 40.0);
        assert_eq!(best(&[]), 0.0);
    }
}
