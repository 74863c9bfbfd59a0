//! Hands a suite to its kind of runner.

use std::collections::HashMap;

use super::command::CommandRun;
use super::framework::FrameworkRun;
use super::run::{Listing, SuiteRun};
use super::{autograder, graded, steps, tampering};
use crate::engine::store::JudgedCase;
use crate::model::{CaseResult, Limits, Result, Verdict, millis};
use crate::problem::{Runner, SuiteMember, UnitTest};

/// Gives a result for each wanted case of the suite, by its index among the problem's cases.
pub fn judge(run: SuiteRun, is_wanted: impl Fn(usize) -> bool) -> Result<HashMap<usize, JudgedCase>> {
    let wanted = run.suite.cases.iter().filter(|(index, _)| is_wanted(*index));
    let (indexes, tests): (Vec<usize>, Vec<_>) = wanted
        .filter_map(|(index, case)| match &case.settings.member {
            Some(SuiteMember::Test(test)) => Some((*index, (test, case.settings.limits_under(run.limits)))),
            _ => None,
        })
        .unzip();
    let results = match &run.suite.runner {
        Runner::Steps(_) => return steps::judge(run, is_wanted),
        Runner::Autograder => {
            let tests: Vec<_> = tests.iter().map(|(test, _)| *test).collect();
            return Ok(indexes.into_iter().zip(autograder::judge(run, &tests)?).collect());
        }
        Runner::Xml(runner) => CommandRun { run, runner }.judge(&tests)?,
        Runner::Framework(_) => in_framework(run, &tests)?,
    };
    let judged = results.into_iter().zip(&tests).map(|(result, (test, _))| graded::with_credit(result, test.marks));
    Ok(indexes.into_iter().zip(judged).collect())
}

/// The tests that a run under `run.limits` finds, or why it finds none.
pub fn list(run: SuiteRun) -> Result<Result<Listing, String>> {
    match &run.suite.runner {
        Runner::Xml(runner) => CommandRun { run, runner }.list(run.limits),
        Runner::Autograder => autograder::list(run),
        _ => FrameworkRun { run, limits: run.limits, start: &|limits| run.runner_request(limits) }.list(),
    }
}

/// Why the student's own modules do not compile or import, with no tests. `with_tests` is what was said with them.
pub fn why_unloadable(run: SuiteRun, with_tests: &str) -> Result<Option<String>> {
    if let Runner::Xml(runner) = &run.suite.runner {
        // With no tests a command fails anyway. Only an error in the student's file that it gave before is of use.
        let printed = CommandRun { run, runner }.list(run.limits)?.err().unwrap_or_default();
        let is_own_error = |line: &str| {
            let file = line.split(':').next().unwrap_or_default().trim_start_matches("./");
            run.program.manifest.code.is_own(file) && with_tests.contains(line)
        };
        let lines: Vec<_> = printed.lines().skip_while(|line| !is_own_error(line)).collect();
        return Ok((!lines.is_empty()).then(|| lines.join("\n")));
    }
    let framework = FrameworkRun { run, limits: run.limits, start: &|limits| run.runner_request(limits) };
    let failure = framework.loading_failure(&framework.explore()?).filter(|it| it.verdict == Verdict::CompileError);
    Ok(failure.and_then(|failure| failure.detail).map(|detail| detail.stderr))
}

/// Tests with the same limits share a process.
fn in_framework(run: SuiteRun, tests: &[(&UnitTest, Limits)]) -> Result<Vec<CaseResult>> {
    let (mut results, mut signs) = (HashMap::new(), Vec::new());
    for &(test, limits) in tests {
        if !results.contains_key(&test.test_id()) {
            let alike: Vec<_> =
                tests.iter().filter(|(_, own)| *own == limits).map(|(test, _)| test.test_id()).collect();
            let start = &|limits| run.runner_request(limits);
            let judged = FrameworkRun { run, limits, start }.judge(&alike, None)?;
            results.extend(judged.results);
            signs.extend(judged.signs);
        }
    }
    let result = |(test, limits): &(&UnitTest, Limits)| {
        let mut result = results.remove(&test.test_id()).unwrap_or_default();
        result.time_limit_ms = (limits.time != run.limits.time).then(|| millis(run.program.allow(*limits).time));
        tampering::mark(&mut result, &signs, &test.test_id(), &test.usual_signs);
        result
    };
    Ok(tests.iter().map(result).collect())
}
