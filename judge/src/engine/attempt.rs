//! One job under way: its build, and the results of its cases as they come in, in any order.

use std::collections::{BTreeSet, HashMap};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::scoring::{Failures, Scorer, tidy};
use super::trial::Trial;
use super::{Engine, Job, Observer, grader, not_run};
use crate::model::{CaseResult, Error, Judgement, Result, Verdict};
use crate::problem::{Case, Problem};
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
    /// The first case whose verdict stops the job.
    stopper: AtomicUsize,
    failures: Failures,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    /// Taken by the worker that finds every case settled.
    judgement: Option<Judgement>,
    /// `None` for a case that is not settled yet, or was not asked for.
    results: Vec<Option<CaseResult>>,
    unsettled: usize,
    /// For the first of some twin cases, a later one that was run in its place.
    stand_ins: HashMap<usize, usize>,
    detailed: HashMap<(Verdict, bool), BTreeSet<usize>>,
}

impl<'a> Attempt<'a> {
    /// Builds the submission.
    pub fn begin(engine: &'a Engine, job: &'a Job, observer: &'a dyn Observer) -> Self {
        let problem = job.referee.problem;
        let mut judgement = Judgement {
            submission: job.submission.clone(),
            problem: problem.name.clone(),
            limits: job.limits.into(),
            compare: problem.way_of_checking(),
            rerun: job.rerun.clone(),
            ..Judgement::default()
        };
        let program = if job.stop == super::Stop::AtOnce || interrupt::requested() {
            None
        } else {
            build(engine, job, &mut judgement)
        };
        let results = vec![None; problem.cases.len()];
        let tally =
            Mutex::new(Tally { judgement: Some(judgement), results, unsettled: job.case_count(), ..Tally::default() });
        let (stopper, failures) = (usize::MAX.into(), Failures::new(problem));
        Self { engine, job, observer, program, next_case: 0.into(), stopper, failures, tally }
    }

    /// Runs cases until none is unclaimed. Exactly one of the workers that call this gets the judgement.
    pub fn work(&self) -> Option<Judgement> {
        loop {
            let index = self.next_case.fetch_add(1, Ordering::Relaxed);
            let Some(case) = self.problem().cases.get(index) else { break };
            if self.job.wants(index) {
                let result = self.settle(index, case);
                self.observer.settled(self.job, result.verdict);
                self.tally().record(index, case, result);
            }
        }
        let mut tally = self.tally();
        let is_done = tally.unsettled == 0;
        let judgement = tally.judgement.take_if(|_| is_done)?;
        Some(self.conclude(judgement, std::mem::take(&mut tally.results)))
    }

    fn problem(&self) -> &'a Problem {
        self.job.referee.problem
    }

    fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn settle(&self, index: usize, case: &Case) -> CaseResult {
        let is_needless = self.stopper.load(Ordering::Relaxed) < index
            || self.failures.rule_out(self.problem(), &self.job.referee.tree, index)
            || interrupt::requested();
        let Some(program) = self.program.as_ref().filter(|_| !is_needless) else { return not_run(case) };
        let of_twin = case.twin.and_then(|twin| self.tally().result_like(twin, case));
        let result = match of_twin.map_or_else(|| self.run(program, case), Ok) {
            Ok(result) => result,
            Err(Error::Interrupted) => not_run(case),
            Err(error) => CaseResult { verdict: Verdict::JudgeError, message: error.to_string(), ..not_run(case) },
        };
        if result.verdict.is_failure() {
            self.failures.note(self.problem(), index);
        }
        if self.job.stop.applies_to(result.verdict) {
            self.stopper.fetch_min(index, Ordering::Relaxed);
        }
        result
    }

    fn run(&self, program: &Program, case: &Case) -> Result<CaseResult> {
        let (engine, referee) = (self.engine, self.job.referee);
        let (input, answer) = (referee.input_of(engine, case)?, referee.answer_of(engine, case)?);
        Trial { engine, referee, program, limits: self.job.limits, case }.judge(&input, &answer)
    }

    fn conclude(&self, mut judgement: Judgement, mut results: Vec<Option<CaseResult>>) -> Judgement {
        let (problem, referee) = (self.problem(), self.job.referee);
        // Later cases that had already started would make the result depend on timing.
        let kept = self.stopper.load(Ordering::Relaxed).saturating_add(1);
        for (result, case) in results.iter_mut().zip(&problem.cases).skip(kept) {
            *result = result.take().map(|_| not_run(case));
        }

        let grader = |group: &_, members: &_| grader::grade(self.engine, referee, group, members);
        let added_up = Scorer::new(problem, &referee.tree, &mut results, &grader).add_up();
        let counts = |case: &Case, verdict| {
            verdict == Verdict::JudgeError || !problem.is_ignored(case) || self.job.only.is_some()
        };
        let verdicts =
            results.iter().zip(&problem.cases).filter_map(|(result, case)| Some((case, result.as_ref()?.verdict)));
        if self.program.is_some() {
            judgement.verdict =
                Verdict::overall(verdicts.filter(|&(case, verdict)| counts(case, verdict)).map(|(_, verdict)| verdict));
        }
        match added_up {
            Ok((root, groups)) => {
                // Equal shares are shares of the cases that were asked for.
                let scale = if problem.is_scored || root.most == 0.0 { 1.0 } else { 100.0 / root.most };
                (judgement.score, judgement.max_score) = (tidy(root.score * scale), tidy(root.most * scale));
                judgement.groups = groups;
                judgement.graded_verdict =
                    Some(root.verdict).filter(|&graded| self.program.is_some() && graded != judgement.verdict);
            }
            Err(Error::Interrupted) => judgement.verdict = Verdict::Skipped,
            Err(error) => (judgement.verdict, judgement.message) = (Verdict::JudgeError, error.to_string()),
        }
        judgement.cases = results.into_iter().flatten().collect();
        judgement
    }
}

/// Records in `judgement` how the build went.
fn build(engine: &Engine, job: &Job, judgement: &mut Judgement) -> Option<Program> {
    match engine.sharing_machine(|| engine.builder.build(job.order())) {
        Ok(built) => {
            (judgement.language, judgement.toolchain) = (built.language, built.toolchain);
            judgement.compiler_output = built.compiler_output;
            match built.program {
                Ok(program) => {
                    judgement.limits = program.allow(job.limits).into();
                    return Some(program);
                }
                Err(reason) => (judgement.verdict, judgement.message) = (Verdict::CompileError, reason),
            }
        }
        Err(_) if interrupt::requested() => {}
        Err(error) => (judgement.verdict, judgement.message) = (Verdict::JudgeError, error.to_string()),
    }
    None
}

impl Tally {
    /// The result of the case at `twin`, or of its stand-in, as a result of `case`.
    fn result_like(&self, twin: usize, case: &Case) -> Option<CaseResult> {
        let result = self.results[self.stand_ins.get(&twin).copied().unwrap_or(twin)].as_ref()?;
        (result.verdict != Verdict::Skipped).then(|| CaseResult {
            name: case.name.clone(),
            hidden: case.hidden,
            ..result.clone()
        })
    }

    fn record(&mut self, index: usize, case: &Case, result: CaseResult) {
        self.unsettled -= 1;
        if let Some(twin) = case.twin.filter(|_| result.verdict != Verdict::Skipped) {
            self.stand_ins.entry(twin).or_insert(index);
        }
        let kind = result.detail.is_some().then_some((result.verdict, result.hidden));
        self.results[index] = Some(result);
        if let Some(detailed) = kind.map(|kind| self.detailed.entry(kind).or_default()) {
            detailed.insert(index);
            if detailed.len() > DETAILS_KEPT
                && let Some(last) = detailed.pop_last().and_then(|last| self.results[last].as_mut())
            {
                last.detail = None;
            }
        }
    }
}
