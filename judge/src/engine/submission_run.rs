//! One job under way: its build, its cases, and what they come to.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::events::Event;
use super::job::{Job, RubricUse, Stop};
use super::job_build::build;
use super::overlap::Overlap;
use super::scoring::{Failures, Scorer};
use super::store::{BuildNote, JudgedCase};
use super::submission::{PartBuild, Submission};
use super::suite::tampering;
use super::suite_parts::part_of;
use super::tally::{Tally, not_run, trim_details};
use super::turns::Turns;
use super::workers::Engine;
use super::{common_mistakes, doubts, excerpts, grader, linting, suite};
use crate::model::{CaseResult, Conditions, Error, Failure, Judgement, Result, Verdict, tidy_score};
use crate::problem::{Case, Problem};
use crate::program::{Code, Part, Program, ProgramManifest, Role};
use crate::sandbox::Tier;

const PUBLIC_CRASHES_EXPLAINED: usize = 3;

pub struct SubmissionRun {
    engine: Engine,
    job: Arc<Job>,
    /// Shared with the submitter's other jobs.
    turns: Arc<Turns>,
    /// Those that the wanted cases need. There are none if nothing compiles, or is to be run.
    parts: Vec<(Part, PartBuild)>,
    has_hidden_tests: bool,
    was_cut_short: AtomicBool,
    next_case: AtomicUsize,
    /// The first case whose verdict stops the job.
    stopper: AtomicUsize,
    failures: Failures,
    tally: Mutex<Tally>,
    /// Taken by the worker that finds every case judged.
    judgement: Mutex<Option<Judgement>>,
}

impl SubmissionRun {
    pub fn begin(engine: Engine, job: Arc<Job>) -> Self {
        let problem = &*job.loaded.problem;
        let mut judgement = blank_judgement(&job);
        let parts = if job.stop == Stop::AtOnce { Vec::new() } else { build_parts(&engine, &job, &mut judgement) };
        Self {
            turns: engine.workers.turns_of(if job.owner.is_empty() { &job.submission } else { &job.owner }),
            parts,
            has_hidden_tests: problem.has_hidden_tests(),
            was_cut_short: false.into(),
            next_case: 0.into(),
            stopper: usize::MAX.into(),
            failures: Failures::new(problem),
            tally: Mutex::new(Tally::new(&problem.cases, job.case_count(), job.details_kept)),
            judgement: Mutex::new(Some(judgement)),
            engine,
            job,
        }
    }

    /// Runs cases until none is unclaimed, or `must_pause` says so. Exactly one of the calls gets the judgement.
    pub fn work(&self, must_pause: &(dyn Fn() -> bool + Sync)) -> Option<Judgement> {
        Overlap::work(&self.engine.sandbox, self.engine.workers.pool.current_num_threads(), |overlap| {
            if must_pause() {
                return false;
            }
            let index = self.next_case.fetch_add(1, Ordering::Relaxed);
            let Some(case) = self.problem().cases.get(index) else { return false };
            if self.job.wants(index) {
                let judged = self.result_of(index, case, overlap);
                self.engine.emit(Event::CaseJudged(self.job.name(), &judged.result));
                self.tally.lock().add(index, case, judged);
            }
            true
        });
        let mut tally = self.tally.lock();
        let is_done = tally.unfinished == 0;
        let judgement = self.judgement.lock().take_if(|_| is_done)?;
        Some(self.conclude(judgement, std::mem::take(&mut tally.results)))
    }

    pub fn has_unclaimed_cases(&self) -> bool {
        self.next_case.load(Ordering::Relaxed) < self.problem().cases.len()
    }

    fn problem(&self) -> &Problem {
        &self.job.loaded.problem
    }

    fn result_of(&self, index: usize, case: &Case, overlap: &Overlap) -> JudgedCase {
        let is_needless = self.stopper.load(Ordering::Relaxed) < index
            || self.failures.rule_out(self.problem(), &self.job.loaded.tree, index);
        let own_part = part_of(self.problem(), index);
        let Some((_, built)) = self.parts.iter().find(|(part, _)| *part == own_part && !is_needless) else {
            return not_run(case).into();
        };
        let is_secret = case.hidden || (own_part == Part::Suite && self.has_hidden_tests);
        let find = || match &built.submission {
            Some(submission) => self
                .job
                .loaded
                .with_case_manifest(index, |case| self.in_turn(is_secret, || submission.result(index, case, overlap))),
            None => {
                let message = built.note.compile_error.clone().unwrap_or_default();
                Ok(CaseResult { verdict: Verdict::CompileError, message, ..CaseResult::default() }.into())
            }
        };
        let repeated = case.same_as.and_then(|original| self.tally.lock().result_like(original));
        let judged = match repeated.map_or_else(find, Ok) {
            Ok(judged) => {
                let beside_hidden = is_secret && !case.hidden;
                let result =
                    CaseResult { name: case.name.clone(), hidden: case.hidden, beside_hidden, ..judged.result };
                JudgedCase { result, ..judged }
            }
            Err(Error::Interrupted) => {
                self.was_cut_short.store(true, Ordering::Relaxed);
                not_run(case).into()
            }
            Err(error) => {
                CaseResult { verdict: Verdict::JudgeError, message: error.to_string(), ..not_run(case) }.into()
            }
        };
        if judged.result.verdict.is_failure() {
            self.failures.note(self.problem(), index);
        }
        if self.job.stop.applies_to(judged.result.verdict) {
            self.stopper.fetch_min(index, Ordering::Relaxed);
        }
        judged
    }

    /// Keeps a program on a hidden case from passing its input to the same student's program on a public one.
    fn in_turn<T>(&self, is_secret: bool, work: impl FnOnce() -> T) -> T {
        if self.engine.sandbox.tier() == Tier::Landlock { self.turns.take(is_secret, work) } else { work() }
    }

    /// Each costs a run, so only the first few are explained: those that the student sees, and one for the teacher.
    fn explain_crashes(&self, results: &mut [Option<JudgedCase>]) {
        let Some(submission) = self.parts.iter().find_map(|(_, built)| built.submission.as_ref()) else { return };
        let mut room = [PUBLIC_CRASHES_EXPLAINED, 1];
        for (index, result) in
            results.iter_mut().enumerate().filter_map(|(index, judged)| Some((index, &mut judged.as_mut()?.result)))
        {
            let room = &mut room[usize::from(result.hidden)];
            let is_crash = matches!(result.failure.as_deref(), Some(Failure::Signal { .. }));
            if is_crash && *room > 0 && self.job.role == Role::Submission {
                *room -= 1;
                self.job.loaded.with_case_manifest(index, |case| {
                    self.in_turn(result.hidden, || submission.explain_crash(index, case, result))
                });
            }
        }
    }

    fn conclude(&self, mut judgement: Judgement, mut results: Vec<Option<JudgedCase>>) -> Judgement {
        let (problem, loaded) = (self.problem(), &self.job.loaded);
        // Later cases that had already started would make the result depend on timing.
        let kept = self.stopper.load(Ordering::Relaxed).saturating_add(1);
        for (result, case) in results.iter_mut().zip(&problem.cases).skip(kept) {
            *result = result.take().map(|_| not_run(case).into());
        }

        suite::take_explanations(&mut judgement.build, results.iter_mut().flatten().map(|it| &mut it.result));
        judgement.message = tampering::fail_all(&mut results, &problem.cases).unwrap_or(judgement.message);

        let grader = |group: &_, members: &_| grader::grade(&self.engine, loaded, group, members);
        let added_up = Scorer::new(problem, &loaded.tree, &mut results, &grader).add_up();
        let is_accepted = added_up.as_ref().is_ok_and(|(root, _)| root.verdict == Verdict::Accepted);
        let counts = |case: &Case, verdict| match verdict {
            Verdict::JudgeError => true,
            // Its group had earned enough without it.
            Verdict::Skipped if is_accepted && problem.scoring.groups[case.group].stop_at_score.is_some() => false,
            _ => !problem.is_ignored(case) || self.job.only.is_some(),
        };
        let verdicts =
            results.iter().zip(&problem.cases).filter_map(|(it, case)| Some((case, it.as_ref()?.result.verdict)));
        if !self.parts.is_empty() {
            judgement.verdict =
                Verdict::overall(verdicts.filter(|&(case, verdict)| counts(case, verdict)).map(|(_, verdict)| verdict));
        }
        match added_up {
            Ok((root, groups)) => {
                // Equal shares are shares of the cases that were asked for.
                let asked = self.job.part_of.unwrap_or_else(|| self.job.case_count()).max(1);
                let scale = if problem.scoring.is_scored { 1.0 } else { problem.cases.len() as f64 / asked as f64 };
                // The parts' roundings would not add up to the whole's.
                let finish =
                    |score: f64| if self.job.part_of.is_some() { score * scale } else { tidy_score(score * scale) };
                (judgement.grade.score, judgement.grade.max_score) = (finish(root.score), finish(root.max_score));
                judgement.grade.groups = groups;
                judgement.grade.graded_verdict =
                    Some(root.verdict).filter(|&graded| !self.parts.is_empty() && graded != judgement.verdict);
            }
            Err(Error::Interrupted) => (judgement.verdict, judgement.unfinished) = (Verdict::Skipped, true),
            Err(error) => (judgement.verdict, judgement.message) = (Verdict::JudgeError, error.to_string()),
        }
        judgement.unfinished |= self.was_cut_short.load(Ordering::Relaxed);
        self.explain_crashes(&mut results);
        judgement.grade.held = doubts::hold(results.iter().flatten());
        judgement.cases = results.into_iter().flatten().map(|it| it.result).collect();
        judgement.cases.shrink_to_fit();
        if problem.suite.is_some() {
            suite::apply_compile_errors(&mut judgement);
            tampering::hold_if_suspected(&mut judgement);
        }
        self.parts.iter().take(1).for_each(|(_, built)| attach_sources(&mut judgement, &built.manifest, &self.job));
        trim_details(&mut judgement.cases, self.job.details_kept);
        excerpts::complete_inputs(&mut judgement.cases, &problem.cases, self.job.input_bytes_kept);
        let has_program = judgement.verdict != Verdict::CompileError || judgement.passed() > 0;
        let program = self.parts.first().filter(|_| has_program && !judgement.unfinished);
        match linting::add_rubric(&self.engine, &self.job, program.map(|(_, it)| &*it.manifest.code), &mut judgement) {
            Ok(()) => {}
            Err(Error::Interrupted) => judgement.unfinished = true,
            Err(error) => (judgement.verdict, judgement.message) = (Verdict::JudgeError, error.to_string()),
        }
        judgement
    }
}

pub fn blank_judgement(job: &Job) -> Judgement {
    let problem = &job.loaded.problem;
    Judgement {
        submission: job.submission.clone(),
        problem: problem.name.clone(),
        source: job.source_file().unwrap_or_default(),
        conditions: Conditions {
            limits: job.limits.into(),
            compare: problem.way_of_checking(),
            objective: problem.objective(),
            rerun: job.rerun.clone(),
            withheld_cases: problem.withheld_cases.unwrap_or_default(),
            late: problem.policy.late.clone(),
            hidden_visibility: problem.policy.hidden_visibility,
        },
        ..Judgement::default()
    }
}

impl Engine {
    /// Builds a job's submission. The judgement has no cases, and is CE if there is no program.
    pub fn build_only(&self, job: &Job) -> Result<(Judgement, Option<Program>)> {
        let (note, program) = build(self, job, &self.unless_cancelled(job.program_manifest(self))?)?;
        let mut judgement = blank_judgement(job);
        describe_builds(&mut judgement, &[(&note, false)]);
        Ok((judgement, program))
    }
}

fn build_parts(engine: &Engine, job: &Arc<Job>, judgement: &mut Judgement) -> Vec<(Part, PartBuild)> {
    let problem = &job.loaded.problem;
    let is_needed =
        |part: &Part| (0..problem.cases.len()).any(|index| job.wants(index) && part_of(problem, index) == *part);
    let prepare = |part| Ok((part, Submission::prepare(engine, job, part, &mut judgement.build.notes)?));
    match [Part::Program, Part::PublicTests, Part::Suite]
        .into_iter()
        .filter(is_needed)
        .map(prepare)
        .collect::<Result<Vec<_>>>()
    {
        Ok(parts) => {
            let has_hidden_tests = |part: Part, built: &PartBuild| {
                part == Part::Suite && problem.has_hidden_tests() && matches!(*built.manifest.code, Code::Sources(_))
            };
            let notes: Vec<_> =
                parts.iter().map(|(part, built)| (&built.note, has_hidden_tests(*part, built))).collect();
            describe_builds(judgement, &notes);
            if judgement.verdict != Verdict::CompileError {
                return parts;
            }
            parts.iter().take(1).for_each(|(_, built)| attach_sources(judgement, &built.manifest, job));
        }
        Err(Error::Interrupted) => judgement.unfinished = true,
        Err(error) => (judgement.verdict, judgement.message) = (Verdict::JudgeError, error.to_string()),
    }
    Vec::new()
}

/// The judgement is CE if no part compiles. Each note comes with whether its build has hidden tests in it.
fn describe_builds(judgement: &mut Judgement, notes: &[(&BuildNote, bool)]) {
    let Some(&(first, is_withheld)) = notes.first() else { return };
    (judgement.build.language, judgement.build.toolchain) = (first.language.clone(), first.toolchain.clone());
    judgement.conditions.limits = first.limits;
    for &(BuildNote { compiler_output: output, .. }, is_withheld) in notes {
        suite::add_compiler_output(&mut judgement.build, output, if is_withheld { "" } else { output });
    }
    if let Some(reason) = &first.compile_error
        && notes.iter().all(|(note, _)| note.compile_error.is_some())
    {
        (judgement.verdict, judgement.message) = (Verdict::CompileError, reason.clone());
        if is_withheld {
            suite::add_compiler_output(&mut judgement.build, reason, "");
            judgement.message = suite::DOES_NOT_BUILD.into();
        }
    }
}

/// Gives a judgement the code to show with it and, if it fails, any advice on that code.
fn attach_sources(judgement: &mut Judgement, program: &ProgramManifest, job: &Job) {
    let problem = &job.loaded.problem;
    if matches!(job.rubric, RubricUse::Whole) {
        judgement.grade.sources_digest = program.code.digest_of_own_files().short_hex();
    }
    // Students see all that is chosen here, so it must not depend on a hidden case.
    let build = &judgement.build;
    let compiler_output = build.student_compiler_output.as_ref().unwrap_or(&build.compiler_output).clone();
    let places = judgement.cases.iter().filter(|it| !it.hidden && !it.beside_hidden).flat_map(|it| &it.place);
    let is_blamed = |file: &str| compiler_output.contains(file) || places.clone().any(|place| place.file == file);
    judgement.build.sources = program.code.own_sources(problem, is_blamed);
    if !judgement.verdict.is_failure() {
        return;
    }
    if let Some(language) = program.language().filter(|_| judgement.has_compile_error()) {
        judgement.build.advice = common_mistakes::in_compiling(&language.id, &compiler_output).into();
    }
    let of_run = judgement.deciding_case().filter(|case| case.verdict == Verdict::RuntimeError && !case.beside_hidden);
    let said = of_run.and_then(|case| case.detail.as_ref()).map_or(&compiler_output, |it| &it.stderr);
    if let Some(advice) = program.code.advice_on_neighbour(&job.source, said, problem) {
        judgement.build.advice = advice;
    }
}
