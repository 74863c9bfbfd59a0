//! What every kind of runner has to work with.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::manifest::SuiteManifest;
use crate::check::CheckResult;
use crate::engine::ending;
use crate::engine::manifest::{CaseSettings, ProblemManifest};
use crate::engine::workers::Engine;
use crate::model::{CaseResult, Detail, Failure, Limits, Result, Verdict, millis, text};
use crate::problem::{ListedTest, UnitTest};
use crate::program::Program;
use crate::program::retry::rule_out_machine;
use crate::sandbox::{Outcome, Request};

pub const EXCERPT_LINES: usize = 10;
/// Far more than a course has.
pub const MAX_TESTS: usize = 10_000;

#[derive(Clone, Copy)]
pub struct SuiteRun<'a> {
    pub engine: &'a Engine,
    pub problem: &'a ProblemManifest,
    pub suite: &'a SuiteManifest,
    /// The submission, with the tests laid over it.
    pub program: &'a Program,
    /// Before a test's own limits and the language's allowances.
    pub limits: Limits,
}

/// The tests that a run has found.
#[derive(Default, Serialize, Deserialize)]
pub struct Listing {
    pub tests: Vec<ListedTest>,
    /// The names of those that were skipped, and are left out.
    pub skipped: Vec<String>,
    /// The name of each that failed, and why.
    pub failed: Vec<(String, String)>,
    /// Why the run did not get to its end. The tests that it did not reach have failed.
    pub unfinished: Option<String>,
    /// It ended early, and its runner names a test only as that starts.
    pub may_lack_tests: bool,
    /// Why the list can be trusted only if it comes from a solution.
    pub needs_solution: Option<String>,
}

impl Listing {
    /// `name` is the test's own, without its file's.
    pub fn add(&mut self, test: UnitTest, name: &str, result: &CaseResult, is_skipped: bool) {
        let stem = Path::new(&test.file).file_stem().unwrap_or_default().to_string_lossy();
        let is_bare = stem.is_empty() || stem == "__init__";
        let name = text::clipped(if is_bare { name.into() } else { format!("{stem}/{name}") }.as_bytes(), 300);
        if is_skipped {
            return self.skipped.push(name);
        }
        if result.verdict != Verdict::Accepted {
            self.failed.push((name.clone(), result.message.clone()));
        }
        self.tests.push(ListedTest { name, test });
    }
}

impl SuiteRun<'_> {
    /// The request that starts a framework's runner.
    pub(super) fn runner_request(&self, limits: Limits) -> Request {
        let gets_terminals = self.suite.runner.framework().is_some_and(|framework| framework.needs_terminals);
        Request { gets_terminals, ..self.program.request(limits) }
    }

    /// Does `work`, which makes one run, until nothing from outside has disturbed it.
    pub(super) fn guarded<T>(
        &self,
        is_alone: bool,
        work: impl Fn() -> Result<(Outcome, T)>,
        has_passed: impl Fn(&T) -> bool,
    ) -> Result<(Outcome, T)> {
        let attempt = || {
            let (outcome, made) = work()?;
            if !has_passed(&made) {
                rule_out_machine(&outcome, "the tests")?;
            }
            Ok((outcome, made))
        };
        let run = || self.engine.undisturbed(&[self.program], &[], attempt, |(_, made)| has_passed(made));
        if is_alone { self.engine.alone_on_machine(run) } else { self.engine.sharing_machine(run) }
    }

    /// The result of the test during which a run ended. `settings` say whether a shell stood between.
    pub(super) fn ended(&self, outcome: &Outcome, limits: Limits, settings: &CaseSettings) -> CaseResult {
        let failure = ending::failure(outcome, self.program.allow(limits), self.program.runtime(), settings);
        let CheckResult { verdict, message, failure, .. } =
            failure.unwrap_or_else(|| CheckResult::new(Verdict::RuntimeError, exited_early(0)));
        CaseResult {
            verdict,
            message,
            failure: failure.map(Box::new),
            cpu_ms: millis(outcome.cpu),
            wall_ms: millis(outcome.wall),
            memory_kib: outcome.peak_memory_bytes / 1024,
            ..CaseResult::default()
        }
    }
}

pub fn failed(verdict: Verdict, message: impl Into<String>) -> CaseResult {
    CaseResult { verdict, message: message.into(), ..CaseResult::default() }
}

/// `said` is what the framework says of the crash.
pub fn crashed(said: &str, place: &str) -> CaseResult {
    CaseResult { failure: Some(Failure::crash(said).into()), ..failed(Verdict::RuntimeError, [said, place].concat()) }
}

pub fn exited_early(code: i32) -> String {
    format!("ended the process before the test was over, with exit code {code}")
}

pub fn skipped() -> CaseResult {
    failed(Verdict::WrongAnswer, "the test was skipped, which is not a pass")
}

pub fn missing() -> CaseResult {
    failed(Verdict::WrongAnswer, "the test did not run with this code, which is not a pass")
}

pub fn with_detail(result: CaseResult, detail: Detail) -> CaseResult {
    CaseResult { detail: (detail != Detail::default()).then(|| detail.into()), ..result }
}

/// The end of all that a run printed.
pub fn last_words(outcome: &Outcome) -> String {
    text::tail(outcome.stderr.tail.trim_ascii(), EXCERPT_LINES)
}
