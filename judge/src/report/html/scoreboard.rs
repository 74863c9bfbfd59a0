//! The scoreboard: a row a student or submission, a column a problem, best total first.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use askama::Template;

use super::attention::Group;
use super::links::Links;
use super::outcome;
use crate::model::text::visible;
use crate::model::{Judgement, Verdict};
use crate::report::standings::earned;
use crate::report::{plain, summary};

/// A board with more cells than this for each judgement is nearly empty, and would grow quadratically.
const MAX_CELLS_PER_JUDGEMENT: usize = 30;

#[derive(Template)]
#[template(path = "scoreboard.html")]
pub struct Scoreboard<'a> {
    problems: &'a [&'a str],
    rows: Vec<RankedRow<'a>>,
    links: &'a Links<'a>,
    /// The tags that occur, each with the number of its rows.
    filters: Vec<(&'static str, usize)>,
    /// The total of a submission that solves every problem.
    max_total: f64,
    is_class: bool,
}

#[derive(Default)]
struct RankedRow<'a> {
    /// Equal totals share a rank.
    rank: usize,
    name: &'a str,
    /// By problem: the judgement, and its index in the results.
    cells: BTreeMap<&'a str, (usize, &'a Judgement)>,
    /// `None` unless each of its judgements has a score.
    total: Option<f64>,
    /// What the filter finds it by.
    tags: Vec<&'static str>,
}

impl RankedRow<'_> {
    fn judgements(&self) -> impl Iterator<Item = &Judgement> {
        self.cells.values().map(|&(_, judgement)| judgement)
    }

    /// Accepted only if all of it is.
    fn verdicts(&self) -> BTreeSet<Verdict> {
        let is_solved = self.judgements().all(|judgement| judgement.verdict == Verdict::Accepted);
        let verdicts = self.judgements().filter(|judgement| judgement.absence().is_none()).map(|it| it.verdict);
        verdicts.filter(|&verdict| is_solved || verdict != Verdict::Accepted).collect()
    }

    fn is_late(&self) -> bool {
        self.judgements().any(Judgement::is_late)
    }

    fn change_of_total(&self) -> Option<String> {
        summary::change_of_total(self.judgements().next()?.student.as_ref()?)
    }

    fn sort_key(&self) -> f64 {
        self.total.unwrap_or(-1.0)
    }
}

impl<'a> Scoreboard<'a> {
    pub fn new(
        judgements: &'a [Judgement],
        problems: &'a [&'a str],
        links: &'a Links<'a>,
        groups: &[Group],
    ) -> Option<Self> {
        let mut by_name = HashMap::<&str, RankedRow>::new();
        let mut worth = BTreeMap::<&str, f64>::new();
        for (index, judgement) in judgements.iter().enumerate() {
            let name = judgement.submission.as_str();
            let row = by_name.entry(name).or_insert_with(|| RankedRow { name, ..RankedRow::default() });
            row.cells.insert(&judgement.problem, (index, judgement));
            let most = worth.entry(&judgement.problem).or_default();
            *most = most.max(judgement.grade.max_score);
        }
        if by_name.len() * problems.len() > judgements.len() * MAX_CELLS_PER_JUDGEMENT {
            return None;
        }
        let max_total = worth.values().sum();
        let mut rows: Vec<_> = by_name.into_values().collect();
        for row in &mut rows {
            let sum = row.judgements().map(earned).sum::<Option<f64>>();
            let student = row.judgements().find_map(|judgement| judgement.student.as_ref());
            row.total = student.map_or(sum, |student| student.total(sum)).map(|total| plain::points(total, max_total));
            row.tags = groups.iter().filter(|group| group.ids.contains(row.name)).map(|group| group.label).collect();
            row.tags.extend(row.verdicts().into_iter().map(Verdict::full_name));
        }
        rows.sort_by(|a, b| {
            let by_name = || alphanumeric_sort::compare_str(a.name, b.name).then(a.name.cmp(b.name));
            b.sort_key().total_cmp(&a.sort_key()).then_with(by_name)
        });
        let mut rank = 1;
        for tied in rows.chunk_by_mut(|a, b| a.total == b.total) {
            tied.iter_mut().for_each(|row| row.rank = rank);
            rank += tied.len();
        }
        let verdicts: BTreeSet<_> = judgements.iter().map(|judgement| judgement.verdict).collect();
        let tags = groups.iter().map(|group| group.label).chain(verdicts.into_iter().map(Verdict::full_name));
        let counted = tags.map(|tag| (tag, rows.iter().filter(|row| row.tags.contains(&tag)).count()));
        let filters = counted.filter(|&(_, count)| count > 0).collect();
        let is_class = judgements.iter().any(|judgement| judgement.student.is_some());
        Some(Self { problems, rows, links, filters, max_total, is_class })
    }
}
