//! Keeps the results of a command over many problems in order, with a row for each problem that cannot be judged.

use std::collections::HashMap;

use super::console;
use super::options::Options;
use crate::model::{Broken, Conditions, Error, Judgement, Place, Result, Results, Shard, Verdict};
use crate::problem::Problem;
use crate::project::Unopened;

pub struct Rows<'a> {
    options: &'a Options,
    /// The name of the program in a broken problem's row.
    submission: String,
    /// Of each problem that was asked for, by its name.
    positions: HashMap<String, usize>,
    /// Those that need no judging.
    known: Vec<Judgement>,
}

impl<'a> Rows<'a> {
    /// Also returns the problems that did open.
    pub fn new(
        opened: Vec<Result<Problem, Unopened>>,
        submission: String,
        options: &'a Options,
    ) -> Result<(Self, Vec<Problem>)> {
        let name = |it: &Result<Problem, Unopened>| it.as_ref().map_or_else(|it| it.name.clone(), |it| it.name.clone());
        let positions = opened.iter().map(name).zip(0..).collect();
        let (mut rows, mut problems) = (Self { options, submission, positions, known: Vec::new() }, Vec::new());
        for one in opened {
            match one {
                Ok(problem) => problems.push(problem),
                Err(Unopened { name, address, error, .. }) => rows.add_broken(name, &address, error)?,
            }
        }
        Ok((rows, problems))
    }

    /// `None` if the step failed, which gives the problem its row. If that is the only problem, the error stands.
    pub fn attempt<T>(&mut self, problem: &Problem, step: Result<T>) -> Result<Option<T>> {
        step.map(Some)
            .or_else(|error| self.add_broken(problem.name.clone(), &problem.location.address, error).map(|()| None))
    }

    /// Keeps the problems for which `step` works.
    pub fn sift(
        &mut self,
        problems: &mut Vec<Problem>,
        mut step: impl FnMut(&mut Problem) -> Result<()>,
    ) -> Result<()> {
        for mut problem in std::mem::take(problems) {
            let done = step(&mut problem);
            problems.extend(self.attempt(&problem, done)?.map(|()| problem));
        }
        Ok(())
    }

    pub fn was_asked(&self, problem: &str) -> bool {
        self.positions.contains_key(problem)
    }

    pub fn carry_over(&mut self, judgement: &Judgement) {
        let next = self.positions.len();
        self.positions.entry(judgement.problem.clone()).or_insert(next);
        self.known.push(Judgement { carried_over: true, ..judgement.clone() });
    }

    fn add_broken(&mut self, problem: String, address: &str, error: Error) -> Result<()> {
        let broken = match error {
            _ if self.positions.len() == 1 => return Err(error),
            Error::Interrupted => return Err(error),
            Error::Input(_) => Broken::Data,
            Error::Judge(_) | Error::Temporary(_) => Broken::Tool,
        };
        console::error(&error);
        self.known.push(Judgement {
            submission: self.submission.clone(),
            problem,
            verdict: Verdict::JudgeError,
            message: error.to_string(),
            broken: Some(broken),
            conditions: Conditions { rerun: self.options.rerun(address), ..Conditions::default() },
            ..Judgement::default()
        });
        Ok(())
    }

    /// Puts these rows among the judged ones. A shard's places are numbered so that merging keeps that order.
    pub fn complete(self, mut results: Results) -> Results {
        const MAX_ROWS_A_PROBLEM: usize = 100_000;
        let is_first_shard = results.shard.as_ref().is_none_or(|shard| shard.share.index == 1);
        let known = self.known.into_iter().filter(|row| is_first_shard || !row.carried_over);
        let mut places = results.shard.take().map(|mut shard| (std::mem::take(&mut shard.places).into_iter(), shard));
        let mut counts = HashMap::new();
        let mut rows = Vec::new();
        for row in results.results.drain(..).chain(known) {
            let position = self.positions.get(&row.problem).copied().unwrap_or_default();
            let count = *counts.entry(position).and_modify(|count| *count += 1).or_insert(0);
            let cases = places.as_mut().and_then(|(places, _)| places.next()).map(|place| place.cases);
            rows.push((
                Place { judgement: position * MAX_ROWS_A_PROBLEM + count, cases: cases.unwrap_or_default() },
                row,
            ));
        }
        rows.sort_by_key(|(place, _)| place.judgement);
        let (own_places, rows) = rows.into_iter().unzip();
        Results { results: rows, shard: places.map(|(_, shard)| Shard { places: own_places, ..shard }), ..results }
    }
}
