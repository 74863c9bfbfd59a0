//! One part of a job's submission, once it compiles: its results, from the store or from a run.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use super::case_run::CaseRun;
use super::job::Job;
use super::job_build::build;
use super::manifest::CaseManifest;
use super::memory_check::MemoryCheck;
use super::overlap::Overlap;
use super::shared_runs::{self, EarlierRun, SharedRuns};
use super::store::{BuildNote, JudgedCase, ResultStore};
use super::suite::SuiteManifest;
use super::suite_parts::{self, part_of};
use super::workers::Engine;
use crate::identity::Digest;
use crate::model::{CaseResult, Error, MemoryError, Result, Verdict};
use crate::problem::{Problem, Runner};
use crate::program::{Part, Program, ProgramManifest};

pub struct Submission {
    engine: Engine,
    job: Arc<Job>,
    part: Part,
    /// Present for the parts that the suite runs.
    suite: Option<Arc<SuiteManifest>>,
    manifest: Arc<ProgramManifest>,
    /// The job's store, with the key of all but the case.
    store: Option<(Arc<dyn ResultStore>, Digest)>,
    /// Built on first use, since the store may already hold every case.
    program: OnceLock<Result<Program>>,
    /// The suite gives all its results at once, by the index of each case.
    suite_results: OnceLock<Result<HashMap<usize, JudgedCase>>>,
    /// Made on first use, since it copies the sources.
    memory_check: OnceLock<Option<MemoryCheck>>,
    shared_runs: Mutex<SharedRuns>,
}

/// How building a part went.
pub struct PartBuild {
    pub note: BuildNote,
    pub manifest: Arc<ProgramManifest>,
    /// `None` if it does not compile.
    pub submission: Option<Submission>,
}

impl Submission {
    /// Builds it, unless the store knows how that goes. `notes` gets what there is to say of its files.
    pub fn prepare(engine: &Engine, job: &Arc<Job>, part: Part, notes: &mut Vec<String>) -> Result<PartBuild> {
        if is_halted(engine, job) {
            return Err(Error::Interrupted);
        }
        let manifest = engine.unless_cancelled(job.manifest_of(part, engine))?;
        if notes.is_empty() {
            manifest.code.notes().clone_into(notes);
        }
        let suite = job.loaded.suite.clone().filter(|_| part != Part::Program);
        let key = || {
            suite.as_ref().map_or_else(|| job.key(&manifest), |suite| Digest::of(&(job.key(&manifest), suite.digest())))
        };
        let store = job.store.clone().map(|store| (store, key()));
        let (note, program) = match store.as_ref().and_then(|(store, key)| store.build(*key)) {
            Some(note) => (note, None),
            None => {
                let (note, program) = build(engine, job, &manifest)?;
                if let Some((store, key)) = &store {
                    store.put_build(*key, &note);
                }
                (note, program)
            }
        };
        let program = program.map_or_else(OnceLock::new, |program| Ok(program).into());
        let (memory_check, suite_results) = (OnceLock::new(), OnceLock::new());
        let submission = Self {
            engine: engine.clone(),
            job: Arc::clone(job),
            part,
            suite,
            manifest: Arc::clone(&manifest),
            store,
            program,
            suite_results,
            memory_check,
            shared_runs: Mutex::default(),
        };
        Ok(PartBuild { submission: note.compile_error.is_none().then_some(submission), note, manifest })
    }

    /// The result of the problem's case at `index`, without its name.
    pub fn result(&self, index: usize, case: &CaseManifest, overlap: &Overlap) -> Result<JudgedCase> {
        let mut judged = self.find_or_run(index, case, overlap)?;
        if self.job.loaded.problem.policy.penalties.memory_errors.is_some() {
            let found = self.memory_error(index, case, judged.result.verdict)?;
            judged.result.memory_error = found.filter(MemoryError::is_misuse).map(Box::new);
        }
        Ok(judged)
    }

    /// Adds the line and the cause to a crash of C or C++. If they cannot be found, it stays as it is.
    pub fn explain_crash(&self, index: usize, case: &CaseManifest, result: &mut CaseResult) {
        let is_possible = self.suite.is_none()
            && self.job.loaded.problem.checking.has_one_output()
            && !is_halted(&self.engine, &self.job);
        let found = is_possible.then(|| self.memory_error(index, case, result.verdict).ok()).flatten().flatten();
        if let Some(error) = found.filter(|error| !error.is_leak()) {
            result.advice = format!("The program crashes because of {}.", error.meaning());
            result.place = Some(error.place.into());
        }
    }

    /// A suite is checked once, with its first case. A run that was stopped at a limit would be stopped again.
    fn memory_error(&self, index: usize, case: &CaseManifest, verdict: Verdict) -> Result<Option<MemoryError>> {
        use Verdict::*;
        let Some(check) = self.memory_check.get_or_init(|| MemoryCheck::new(&self.engine, &self.job, &self.manifest))
        else {
            return Ok(None);
        };
        let has_ended = |verdict| matches!(verdict, Accepted | WrongAnswer | Presentation | RuntimeError);
        let is_wanted =
            |index: &usize| self.job.wants(*index) && part_of(&self.job.loaded.problem, *index) == self.part;
        let line = match self.suite.as_deref() {
            None if has_ended(verdict) => None,
            Some(SuiteManifest { runner: Runner::Xml(runner), cases, .. })
                if cases.iter().map(|(index, _)| *index).find(is_wanted) == Some(index) =>
            {
                Some(&runner.command)
            }
            _ => return Ok(None),
        };
        let store = self.store.as_ref().map(|(store, key)| (store, Digest::of(&(key, case, &check.manifest))));
        if let Some(known) = store.and_then(|(store, key)| store.memory_error(key)) {
            return Ok(known);
        }
        let found = match line {
            Some(line) if self.all_of_suite()?.values().all(|it| has_ended(it.result.verdict)) => {
                check.of_line(line)?
            }
            Some(_) => None,
            None => check.of_case(case)?,
        };
        store.iter().for_each(|(store, key)| store.put_memory_error(*key, &found));
        Ok(found)
    }

    fn find_or_run(&self, index: usize, case: &CaseManifest, overlap: &Overlap) -> Result<JudgedCase> {
        let store = self.store.as_ref().map(|(store, key)| (store, Digest::of(&(key, case))));
        if let Some(known) = store.and_then(|(store, key)| store.case(key)) {
            return Ok(known);
        }
        if is_halted(&self.engine, &self.job) {
            return Err(Error::Interrupted);
        }
        let judged = self.run(index, case, overlap)?;
        if let Some((store, key)) = store
            && judged.result.verdict != Verdict::JudgeError
        {
            store.put_case(key, &judged);
        }
        Ok(judged)
    }

    fn run(&self, index: usize, case: &CaseManifest, overlap: &Overlap) -> Result<JudgedCase> {
        if self.suite.is_some() {
            let result = self.all_of_suite()?.get(&index).cloned();
            return result.ok_or_else(|| Error::Judge("the suite gave no result for this case".into()));
        }
        let (engine, problem, program) = (&self.engine, &self.job.loaded.manifest, self.program()?);
        // The search for memory errors runs each case again, and has no share.
        let Problem { conditions, policy, .. } = &*self.job.loaded.problem;
        let overlap =
            Some(overlap).filter(|_| !conditions.avoids_fast_paths && policy.penalties.memory_errors.is_none());
        let run = CaseRun { overlap, ..CaseRun::new(engine, problem, program, self.job.limits, &case.settings) };
        let is_secret = self.job.loaded.problem.cases[index].hidden && case.settings.has_command_line();
        let judge = |run: CaseRun| engine.hiding_command_line(is_secret, || run.judge_for_score(case));
        if let Some(earlier) = self.shared_run(index, program) {
            match judge(CaseRun { earlier_run: Some(&earlier), ..run }) {
                Ok(judged) if judged.result.verdict == Verdict::Accepted => return Ok(judged),
                _ => self.shared_runs.lock().note_failure(),
            }
        }
        judge(run)
    }

    fn shared_run(&self, index: usize, program: &Program) -> Option<EarlierRun> {
        let is_due = |other: usize, case: &CaseManifest| {
            let known = self.store.as_ref().and_then(|(store, key)| store.case(Digest::of(&(key, case))));
            self.job.wants(other) && known.is_none()
        };
        let take = || self.shared_runs.lock().take(&self.engine, &self.job, program, index, is_due);
        shared_runs::may_share(&self.job, program).then(take)?
    }

    fn all_of_suite(&self) -> Result<&HashMap<usize, JudgedCase>> {
        let run_all = || suite_parts::judge(&self.engine, &self.job, self.part, self.program()?);
        self.suite_results.get_or_init(run_all).as_ref().map_err(Error::clone)
    }

    fn program(&self) -> Result<&Program> {
        let lost = || Error::Judge("it compiled when it was last graded, but no longer does; use --force".into());
        let rebuild = || build(&self.engine, &self.job, &self.manifest)?.1.ok_or_else(lost);
        self.program.get_or_init(rebuild).as_ref().map_err(Error::clone)
    }
}

fn is_halted(engine: &Engine, job: &Job) -> bool {
    engine.is_cancelled() || job.store.as_ref().is_some_and(|store| store.has_failed())
}
