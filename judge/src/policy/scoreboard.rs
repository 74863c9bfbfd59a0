//! Ranks a contest, by the ICPC's rules or the IOI's. It is given runs, and knows nothing of who may see them.

use super::best_groups::{GroupScores, best_of};
use crate::config::ContestScoring;

/// For each rejected run before the accepted one.
pub const PENALTY_MINUTES: i64 = 20;

pub struct Rules {
    pub scoring: ContestScoring,
    pub penalty_minutes: i64,
}

#[derive(Clone)]
pub struct Run {
    /// These two are places in the caller's lists.
    pub contestant: usize,
    pub problem: usize,
    /// From the start of the contest to the upload.
    pub millis: i64,
    pub outcome: RunOutcome,
    pub scores: GroupScores,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum RunOutcome {
    /// It is not judged yet, or its verdict is not to be shown.
    Pending,
    /// Like a compile error, it costs nothing.
    Free,
    Rejected,
    Accepted,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Row {
    pub contestant: usize,
    /// Ties share one, and the next ones are skipped.
    pub rank: usize,
    pub solved: usize,
    /// In minutes. It is 0 by the IOI's rules.
    pub penalty: i64,
    /// By the ICPC's rules, one for each problem that is solved.
    pub score: f64,
    /// One for each problem.
    pub cells: Vec<Cell>,
}

/// By the ICPC's rules, nothing after the first accepted run is in it.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cell {
    /// The runs that are accepted or rejected.
    pub judged: usize,
    pub pending: usize,
    /// In whole minutes from the start.
    pub solved_at: Option<i64>,
    pub score: f64,
    /// Nobody solved it earlier, and no pending run could change that.
    pub is_first: bool,
}

impl Row {
    pub fn last_solve(&self) -> Option<i64> {
        self.cells.iter().filter_map(|cell| cell.solved_at).max()
    }
}

/// The best first. Ties, and runs of one moment, keep the caller's order.
pub fn rank<'a>(rules: &Rules, contestants: usize, problems: usize, runs: impl Iterator<Item = &'a Run>) -> Vec<Row> {
    let mut runs: Vec<_> = runs.filter(|run| run.contestant < contestants && run.problem < problems).collect();
    runs.sort_by_key(|run| run.millis);
    let (mut by_cell, mut firsts) = (vec![Vec::new(); contestants * problems], vec![None; problems]);
    for run in runs {
        by_cell[run.contestant * problems + run.problem].push(run);
        if matches!(run.outcome, RunOutcome::Accepted | RunOutcome::Pending) {
            firsts[run.problem].get_or_insert(run);
        }
    }
    let row = |contestant: usize| {
        let of_problem = |problem: usize| {
            let is_first = |run: &Run| run.contestant == contestant && run.outcome == RunOutcome::Accepted;
            Cell {
                is_first: firsts[problem].is_some_and(is_first),
                ..cell(rules, &by_cell[contestant * problems + problem])
            }
        };
        let cells: Vec<_> = (0..problems).map(of_problem).collect();
        let cost = |cell: &Cell| {
            let of_rejected = rules.penalty_minutes.saturating_mul(cell.judged as i64 - 1);
            cell.solved_at.filter(|_| rules.scoring == ContestScoring::Icpc).map(|at| at.saturating_add(of_rejected))
        };
        Row {
            solved: cells.iter().filter(|cell| cell.solved_at.is_some()).count(),
            penalty: cells.iter().filter_map(cost).fold(0, i64::saturating_add),
            score: crate::model::tidy_score(cells.iter().map(|cell| cell.score).sum()),
            rank: 0,
            contestant,
            cells,
        }
    };
    let mut rows: Vec<_> = (0..contestants).map(row).collect();
    let order = |a: &Row, b: &Row| {
        let tie_break = |row: &Row| (row.penalty, row.last_solve().filter(|_| rules.scoring == ContestScoring::Icpc));
        b.score.total_cmp(&a.score).then_with(|| tie_break(a).cmp(&tie_break(b)))
    };
    rows.sort_by(order);
    for place in 0..rows.len() {
        let is_tied = place > 0 && order(&rows[place - 1], &rows[place]).is_eq();
        rows[place].rank = if is_tied { rows[place - 1].rank } else { place + 1 };
    }
    rows
}

/// `runs` are in order of time.
fn cell(rules: &Rules, runs: &[&Run]) -> Cell {
    let accepted = runs.iter().position(|run| run.outcome == RunOutcome::Accepted);
    let (counted, score) = match rules.scoring {
        ContestScoring::Icpc => (accepted.map_or(runs, |place| &runs[..=place]), f64::from(accepted.is_some())),
        ContestScoring::Ioi => (runs, best_of(runs.iter().map(|run| &run.scores))),
    };
    let count = |outcome| counted.iter().filter(|run| run.outcome == outcome).count();
    Cell {
        judged: count(RunOutcome::Accepted) + count(RunOutcome::Rejected),
        pending: count(RunOutcome::Pending),
        solved_at: accepted.map(|place| runs[place].millis.max(0) / 60_000),
        is_first: false,
        score,
    }
}

#[cfg(test)]
mod tests {
    use super::RunOutcome::*;
    use super::*;

    /// Each run is a contestant, a problem, seconds and an outcome.
    fn icpc(contestants: usize, runs: &[(usize, usize, i64, RunOutcome)]) -> Vec<Row> {
        let run = |&(contestant, problem, seconds, outcome): &(_, _, i64, _)| Run {
            millis: 1000 * seconds,
            scores: GroupScores::default(),
            contestant,
            problem,
            outcome,
        };
        let rules = Rules { scoring: ContestScoring::Icpc, penalty_minutes: PENALTY_MINUTES };
        rank(&rules, contestants, 2, Vec::from_iter(runs.iter().map(run)).iter())
    }

    #[test]
    fn only_rejected_runs_before_the_first_accepted_one_cost_time() {
        let runs = [(179, Accepted), (10, Rejected), (20, Free), (200, Rejected), (210, Pending), (300, Accepted)];
        let runs = [&runs.map(|(seconds, outcome)| (0, 0, seconds, outcome))[..], &[(0, 1, 5, Rejected)]].concat();
        let row = icpc(1, &runs).remove(0);
        assert_eq!((row.solved, row.penalty, row.cells[0].judged, row.cells[0].pending), (1, 22, 2, 0));
    }

    #[test]
    fn the_order_is_by_solved_then_penalty_then_last_solve_and_ties_skip_ranks() {
        let minutes = [(0, [10, 50]), (1, [30, 30]), (2, [30, 30]), (3, [1, 58])];
        let solves =
            minutes.iter().flat_map(|(who, at)| [0, 1].map(|it| (*who, it, 60 * at[it] + *who as i64, Accepted)));
        let rows = icpc(7, &Vec::from_iter(solves.chain([(4, 0, 0, Accepted), (6, 0, 0, Rejected)])));
        let ranks = Vec::from_iter(rows.iter().map(|row| (row.contestant, row.rank)));
        assert_eq!(ranks, [(3, 1), (1, 2), (2, 2), (0, 4), (4, 5), (5, 6), (6, 6)]);
    }

    #[test]
    fn a_first_solve_goes_by_seconds_and_waits_for_earlier_pending_runs() {
        let firsts = |earliest| {
            let rows = icpc(3, &[(0, 0, 59, Accepted), (1, 0, 58, Accepted), (2, 0, 57, earliest)]);
            Vec::from_iter(rows.iter().filter(|row| row.cells[0].is_first).map(|row| row.contestant))
        };
        assert_eq!([Rejected, Pending, Accepted].map(firsts), [vec![1], vec![], vec![2]]);
    }
}
