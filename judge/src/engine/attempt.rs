//! One job under way: its build, and the results of its cases as they come in, in any order.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::trial::Trial;
use super::{Engine, Job, Observer};
use crate::model::{CaseResult, Error, Judgement, Verdict};
use crate::problem::Case;
use crate::program::Program;
use crate::sandbox::interrupt;

/// Excerpts are kept for this many cases of each verdict, hidden and not, to bound the results' size.
const DETAILS_KEPT: usize = 10;

pub struct Attempt<'a> {
    engine: &'a Engine<'a>,
    job: &'a Job<'a>,
    observer: &'a dyn Observer,
    program: Option<Program>,
    next_case: AtomicUsize,
    first_failure: AtomicUsize,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// Taken by the worker that settles the last case.
    judgement: Option<Judgement>,
    settled: usize,
    detailed: HashMap<(Verdict, bool), BTreeSet<usize>>,
}

impl<'a> Attempt<'a> {
    /// Builds the submission.
    pub fn begin(engine: &'a Engine, job: &'a Job, observer: &'a dyn Observer) -> Self {
        let problem = job.referee.problem;
        let mut judgement = job.not_judged();
        let built = if interrupt::requested() {
            Err(Error::Interrupted)
        } else {
            engine.sharing_machine(|| engine.builder.build(job.order()))
        };
        let mut program = None;
        match built {
            Ok(built) => {
                (judgement.language, judgement.toolchain) = (built.language, built.toolchain);
                judgement.compiler_output = built.compiler_output;
                match built.program {
                    Ok(ready) => judgement.limits = program.insert(ready).allow(problem.limits).into(),
                    Err(reason) => (judgement.verdict, judgement.message) = (Verdict::CompileError, reason),
                }
            }
            Err(_) if interrupt::requested() => {}
            Err(error) => (judgement.verdict, judgement.message) = (Verdict::JudgeError, error.to_string()),
        }
        let tally = Mutex::new(Tally { judgement: Some(judgement), ..Tally::default() });
        Self { engine, job, observer, program, next_case: 0.into(), first_failure: usize::MAX.into(), tally }
    }

    /// Runs cases until none is unclaimed. Exactly one of the workers that call this gets the judgement.
    pub fn work(&self) -> Option<Judgement> {
        let cases = &self.job.referee.problem.cases;
        loop {
            let index = self.next_case.fetch_add(1, Ordering::Relaxed);
            let Some(case) = cases.get(index) else { break };
            let result = self.run(index, case);
            self.observer.settled(self.job, 1, result.verdict);
            self.tally().record(index, result);
        }
        let mut tally = self.tally();
        let is_done = tally.settled == cases.len();
        tally.judgement.take_if(|_| is_done).map(|judgement| self.conclude(judgement))
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn run(&self, index: usize, case: &Case) -> CaseResult {
        let is_needed = !(self.job.fail_fast && self.first_failure.load(Ordering::Relaxed) < index);
        let Some(program) = self.program.as_ref().filter(|_| is_needed && !interrupt::requested()) else {
            return not_run(case);
        };
        let result = match Trial::new(self.engine, self.job.referee, program, case).and_then(|trial| trial.judge()) {
            Ok(result) => result,
            Err(Error::Interrupted) => not_run(case),
            Err(error) => CaseResult { verdict: Verdict::JudgeError, message: error.to_string(), ..not_run(case) },
        };
        if result.verdict.is_failure() {
            self.first_failure.fetch_min(index, Ordering::Relaxed);
        }
        result
    }

    fn conclude(&self, mut judgement: Judgement) -> Judgement {
        let cases = &self.job.referee.problem.cases;
        if self.job.fail_fast {
            // Later cases that had already started would make the result depend on timing.
            let kept = self.first_failure.load(Ordering::Relaxed).saturating_add(1);
            judgement.cases.iter_mut().zip(cases).skip(kept).for_each(|(result, case)| *result = not_run(case));
        }
        let passed = judgement.cases.iter().filter(|case| case.verdict == Verdict::Accepted).count();
        judgement.score = 100.0 * passed as f64 / cases.len().max(1) as f64;
        if self.program.is_some() {
            judgement.verdict = Verdict::overall(judgement.cases.iter().map(|case| case.verdict));
        }
        judgement
    }
}

impl Tally {
    fn record(&mut self, index: usize, result: CaseResult) {
        self.settled += 1;
        let Some(judgement) = &mut self.judgement else { return };
        let kind = result.detail.is_some().then_some((result.verdict, result.hidden));
        judgement.cases[index] = result;
        if let Some(detailed) = kind.map(|kind| self.detailed.entry(kind).or_default()) {
            detailed.insert(index);
            if detailed.len() > DETAILS_KEPT
                && let Some(last) = detailed.pop_last()
            {
                judgement.cases[last].detail = None;
            }
        }
    }
}

pub fn not_run(case: &Case) -> CaseResult {
    CaseResult { name: case.name.clone(), hidden: case.hidden, ..CaseResult::default() }
}
