//! Runs a submission with one set of a suite's files: the public ones, all of them, or altered ones.

use std::collections::HashMap;

use super::job::Job;
use super::job_build::build;
use super::store::JudgedCase;
use super::student_tests::StudentTests;
use super::suite::{self, SuiteRun, tampering};
use super::workers::Engine;
use crate::model::{CaseResult, Result, Verdict};
use crate::problem::{Problem, Runner};
use crate::program::{Part, Program};

/// By the index of each case.
pub type Results = HashMap<usize, CaseResult>;

/// The build by which the case at `index` is judged.
pub fn part_of(problem: &Problem, index: usize) -> Part {
    match &problem.suite {
        Some(suite) if suite.public.cases.contains(&index) => Part::PublicTests,
        _ if problem.cases[index].is_in_suite() => Part::Suite,
        _ => Part::Program,
    }
}

/// Judges the wanted cases of `part`, of which `program` is the build.
pub fn judge(engine: &Engine, job: &Job, part: Part, program: &Program) -> Result<HashMap<usize, JudgedCase>> {
    let problem = &job.loaded.problem;
    let Some((run, suite)) = suite_run(engine, job, program).zip(problem.suite.as_ref()) else {
        return Ok(HashMap::new());
    };
    let is_wanted = |index: usize| job.wants(index) && part_of(problem, index) == part;
    if let Some(tests) = StudentTests::of(engine, job, &program.manifest.code) {
        return tests.judge(is_wanted);
    }
    let mut results = suite::judge(run, is_wanted)?;
    results.retain(|index, _| is_wanted(*index));

    let has_passed = |result: &CaseResult| result.verdict == Verdict::Accepted;
    let must_fail = |index: usize| {
        suite.altered.cases.contains(&index) && results.get(&index).is_some_and(|it| has_passed(&it.result))
    };
    let altered = build_and_judge(engine, job, Part::AlteredTests, must_fail)?;
    let writes_report =
        matches!(&suite.runner, Runner::Xml(it) if tampering::writes_report(&program.manifest.code, it));
    for (index, JudgedCase { result, .. }) in results.iter_mut().filter(|(_, it)| has_passed(&it.result)) {
        let found = tampering::of_shell_test(altered.get(index).is_some_and(has_passed), writes_report);
        result.tampering = result.tampering.take().or(found);
    }

    let first_unloaded =
        results.iter_mut().filter(|(_, it)| it.result.verdict == Verdict::CompileError).min_by_key(|it| it.0);
    if let Some((_, JudgedCase { result, .. })) = first_unloaded
        && part == Part::Suite
        && !matches!(suite.runner, Runner::Steps(_))
        && problem.has_hidden_tests()
    {
        let with_tests = result.detail.as_ref().map_or("", |detail| &detail.stderr);
        result.student_message = why_own_modules_fail(engine, job, with_tests)?.or(result.student_message.take());
    }
    Ok(results)
}

/// The results of the wanted cases. There are none if the part does not build.
pub fn build_and_judge(engine: &Engine, job: &Job, part: Part, is_wanted: impl Fn(usize) -> bool) -> Result<Results> {
    if !(0..job.loaded.problem.cases.len()).any(&is_wanted) {
        return Ok(Results::new());
    }
    let program = built(engine, job, part)?;
    let Some(run) = program.as_ref().and_then(|program| suite_run(engine, job, program)) else {
        return Ok(Results::new());
    };
    let wanted = suite::judge(run, &is_wanted)?.into_iter().filter(|(index, _)| is_wanted(*index));
    Ok(wanted.map(|(index, judged)| (index, judged.result)).collect())
}

/// Loads the student's modules where no hidden test is, to get an error that they may read.
fn why_own_modules_fail(engine: &Engine, job: &Job, with_tests: &str) -> Result<Option<String>> {
    let program = built(engine, job, Part::OwnModules)?;
    program
        .as_ref()
        .and_then(|program| suite_run(engine, job, program))
        .map_or(Ok(None), |run| suite::why_unloadable(run, with_tests))
}

fn built(engine: &Engine, job: &Job, part: Part) -> Result<Option<Program>> {
    Ok(build(engine, job, &engine.unless_cancelled(job.manifest_of(part, engine))?)?.1)
}

fn suite_run<'a>(engine: &'a Engine, job: &'a Job, program: &'a Program) -> Option<SuiteRun<'a>> {
    let suite = job.loaded.suite.as_deref()?;
    Some(SuiteRun { engine, problem: &job.loaded.manifest, suite, program, limits: job.limits })
}
