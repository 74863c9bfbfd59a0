//! Runs tests in a framework that reports each as it goes.
//!
//! One process runs them all. If it ends early, another takes those that are left. An earlier test may have left
//! memory or a thread behind, so a test is blamed for a limit, or for ending the process, only if it ran first.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::events::{self, Event, Kind, Status};
use super::run::{Listing, MOST_TESTS, SuiteRun, last_words, missing};
use super::test_result;
use crate::engine::manifest::CaseSettings;
use crate::model::{CaseResult, Context, Error, Limits, Result, Verdict, text};
use crate::problem::TestId;
use crate::sandbox::{Data, Outcome, Request, Stages};

/// What a framework may take to start, on top of the time limit.
const START_UP: Duration = Duration::from_secs(5);
/// A test is one stage, and each file or class around it is another.
const STAGES_PER_TEST: usize = 4;
const PLAN: &str = ".judge/plan";

#[derive(Clone, Copy)]
pub struct FrameworkRun<'a> {
    pub run: SuiteRun<'a>,
    /// Before the language's allowances. The time is for each test.
    pub limits: Limits,
    /// Makes the request that starts the runner.
    pub start: &'a dyn Fn(Limits) -> Request,
}

pub type Results = HashMap<TestId, CaseResult>;

/// One process.
pub struct Attempt {
    outcome: Outcome,
    events: Vec<Event>,
}

impl Attempt {
    /// Each test that it came across, with its name, in order.
    pub fn tests(&self) -> Vec<(TestId, &str)> {
        let mut seen = HashSet::new();
        let of_tests = self.events.iter().filter(|it| matches!(it.event, Kind::Found | Kind::Started | Kind::Finished));
        of_tests
            .map(|event| (event.test(), event.name.as_str()))
            .filter(|(test, _)| seen.insert(test.clone()))
            .collect()
    }

    /// The test, file or class that was under way when the process ended, unless it had run all.
    fn last_begun(&self) -> Option<&Event> {
        let last = self.events.iter().rfind(|it| matches!(it.event, Kind::Loading | Kind::Started | Kind::Done));
        last.filter(|event| event.event != Kind::Done)
    }

    /// Whether a test that failed for time may owe that to a busy machine.
    fn may_have_been_slowed(&self, event: &Event) -> bool {
        event.status != Status::TimedOut || self.outcome.cpu < self.outcome.wall.mul_f64(0.8)
    }
}

impl FrameworkRun<'_> {
    /// Runs whatever tests there are, once.
    pub fn explore(&self) -> Result<Attempt> {
        self.attempt(None, false)
    }

    /// The tests of a run that must get to its end, or why it did not.
    pub fn list(&self) -> Result<Result<Listing, String>> {
        let attempt = self.explore()?;
        if let Some(result) = self.loading_failure(&attempt) {
            let explanation = result.detail.map(|detail| detail.stderr + &detail.trace).unwrap_or_default();
            return Ok(Err(format!("{}\n{explanation}", result.message)));
        }
        if let Some(begun) = attempt.last_begun() {
            let why =
                attempt.events.last().filter(|last| last.event == Kind::Finished && last.status != Status::Passed);
            let why = why.map_or_else(|| self.ended(&attempt), |event| self.result_of(event));
            return Ok(Err(format!("in {}: {}", text::visible(&begun.name), why.message)));
        }
        let finished = attempt.events.iter().filter(|event| event.event == Kind::Finished);
        let finished: HashMap<_, _> = finished.map(|event| (event.test(), event)).collect();
        let mut listing = Listing::default();
        for (test, name) in attempt.tests() {
            let event = finished.get(&test);
            let result = event.map_or_else(missing, |event| self.result_of(event));
            listing.add(test, name, &result, event.is_some_and(|event| event.status == Status::Skipped));
        }
        let skipped_sets = attempt.events.iter().filter(|event| event.event == Kind::GroupFinished);
        listing.skipped.extend(skipped_sets.map(|event| text::visible(&event.name)));
        Ok(Ok(listing))
    }

    /// Why some tests could not even be found.
    pub fn loading_failure(&self, attempt: &Attempt) -> Option<CaseResult> {
        let failure = |event: &Event| match event.event {
            Kind::Unloadable => Some(test_result::of_unloadable(self.run, event, self.limits)),
            Kind::GroupFinished if event.status != Status::Skipped => Some(self.result_of(event)),
            _ => None,
        };
        let died = attempt.last_begun().filter(|event| event.event == Kind::Loading);
        attempt.events.iter().find_map(failure).or_else(|| died.map(|_| self.ended_while_loading(attempt)))
    }

    /// Gives a result for each of `tests`. `first` is an attempt that has been made already.
    pub fn judge(&self, tests: &[&TestId], mut first: Option<Attempt>) -> Result<Results> {
        let mut results = Results::new();
        let mut is_retry = false;
        loop {
            let pending: Vec<_> = tests.iter().copied().filter(|test| !results.contains_key(test)).collect();
            if pending.is_empty() {
                return Ok(results);
            }
            // Others wait while a run is alone on the machine, so it is kept short.
            let plan = if is_retry { &pending[..1] } else { &pending };
            let attempt = first.take().map_or_else(|| self.attempt(Some(plan), is_retry), Ok)?;
            let settled = self.settle(&attempt, plan, is_retry);
            is_retry = settled.is_empty();
            let memory_kib = attempt.outcome.peak_memory_bytes / 1024;
            results.extend(settled.into_iter().map(|(test, result)| (test, CaseResult { memory_kib, ..result })));
        }
    }

    /// The results that `attempt` settles. There are none only if the first test is to be retried, alone.
    fn settle(&self, attempt: &Attempt, plan: &[&TestId], is_retry: bool) -> Results {
        let wanted: HashSet<_> = plan.iter().copied().collect();
        let first = attempt.events.iter().find(|event| event.event == Kind::Started).map(Event::test);
        let (mut results, mut postponed) = (Results::new(), HashSet::new());
        for event in &attempt.events {
            let test = event.test();
            match event.event {
                Kind::Finished if wanted.contains(&test) => {
                    let result = CaseResult { retried: is_retry, ..self.result_of(event) };
                    let is_final = match result.verdict {
                        Verdict::TimeLimit | Verdict::MemoryLimit if first.as_ref() != Some(&test) => false,
                        Verdict::TimeLimit => is_retry || !attempt.may_have_been_slowed(event),
                        _ => true,
                    };
                    if is_final || is_retry {
                        results.entry(test).or_insert(result);
                    } else if first.as_ref() == Some(&test) && plan[0] == &test {
                        return Results::new();
                    } else {
                        postponed.insert(test);
                    }
                }
                Kind::GroupFinished => give(&mut results, plan, &postponed, event, self.result_of(event)),
                Kind::Unloadable => {
                    let result = test_result::of_unloadable(self.run, event, self.limits);
                    give(&mut results, plan, &postponed, event, result);
                }
                _ => {}
            }
        }
        match attempt.last_begun() {
            None => give(&mut results, plan, &postponed, &Event::default(), missing()),
            Some(begun)
                if begun.event == Kind::Started && first == Some(begun.test()) && wanted.contains(&begun.test()) =>
            {
                if !postponed.contains(&begun.test()) {
                    results.entry(begun.test()).or_insert_with(|| self.ended(attempt));
                }
            }
            Some(begun) if begun.event == Kind::Loading && first.is_none() => {
                give(&mut results, plan, &postponed, begun, self.ended_while_loading(attempt));
            }
            Some(_) => {}
        }
        if is_retry {
            results.entry(plan[0].clone()).or_insert_with(|| self.ended(attempt));
        }
        results
    }

    fn result_of(&self, event: &Event) -> CaseResult {
        test_result::of_test(self.run, event, self.limits)
    }

    fn ended(&self, attempt: &Attempt) -> CaseResult {
        let result = self.run.ended(&attempt.outcome, self.limits, &CaseSettings::default());
        match attempt.outcome.exit_code() {
            Some(code) if result.verdict == Verdict::RuntimeError => CaseResult {
                message: format!("ended the process before the test was over, with exit code {code}"),
                ..result
            },
            _ => result,
        }
    }

    fn ended_while_loading(&self, attempt: &Attempt) -> CaseResult {
        let result = self.ended(attempt);
        CaseResult { message: format!("while the tests were being loaded: {}", result.message), ..result }
    }

    fn attempt(&self, plan: Option<&[&TestId]>, is_alone: bool) -> Result<Attempt> {
        let work = || {
            let mut request = (self.start)(self.limits);
            let tests = plan.map_or(MOST_TESTS, |plan| plan.len().max(self.run.suite.cases.len()));
            request.stages =
                Some(Stages { mark: "\0".into(), most: STAGES_PER_TEST * (tests + 1), start_up: START_UP });
            // The events hold values and messages, which are no output of the student's.
            request.quota.output_bytes = request.quota.output_bytes.max(Limits::default().output.0);
            if let Some(plan) = plan {
                let lines: String = plan.iter().map(|TestId { file, id }| format!("{file}\t{id}\n")).collect();
                request.files.push((PLAN.into(), Data::Bytes(lines.into_bytes())));
            }
            let outcome = self.run.engine.sandbox.run(&request, &Data::EMPTY)?;
            let events = events::read(&outcome.stdout).cannot("read the tests' results")?;
            Ok((outcome, events))
        };
        let has_passed = |events: &Vec<Event>| {
            let is_result = |it: &&Event| matches!(it.event, Kind::Finished | Kind::GroupFinished | Kind::Unloadable);
            events.last().is_some_and(|last| last.event == Kind::Done)
                && events.iter().filter(is_result).all(|event| event.status == Status::Passed)
        };
        let (outcome, events) = self.run.guarded(is_alone, work, has_passed)?;
        // None of the student's code runs before the first event.
        if events.is_empty() {
            let name = self.run.suite.runner.framework().map_or("the framework", |framework| framework.name());
            let how = outcome.describe(self.run.program.allow(self.limits));
            return Err(Error::Judge(
                format!("{name} did not start: it {how}\n{}", last_words(&outcome)).trim().into(),
            ));
        }
        Ok(Attempt { outcome, events })
    }
}

/// Gives `result` to the tests that `event` covers, and that have none. Code that does not compile is explained once.
fn give(results: &mut Results, plan: &[&TestId], postponed: &HashSet<TestId>, event: &Event, mut result: CaseResult) {
    for &test in plan.iter().filter(|test| event.covers(test) && !postponed.contains(**test)) {
        if !results.contains_key(test) {
            results.insert(test.clone(), result.clone());
            result.detail.take_if(|_| result.verdict == Verdict::CompileError);
        }
    }
}
