//! Runs tests in a framework that reports each as it goes.
//!
//! One process runs them all. If it ends early, another takes those that are left. An earlier test may have left
//! memory or a thread behind, so a test is blamed for a limit, or for ending the process, only if it ran first.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use super::events::{Event, Key, Kind, Status, numbered};
use super::run::{Listing, MAX_TESTS, SuiteRun, exited_early, failed, last_words, missing};
use super::{graded, printed, stream_conflicts, tampering, test_result};
use crate::engine::manifest::CaseSettings;
use crate::model::{CaseResult, Context, Error, Limits, Result, Verdict, text};
use crate::problem::{Runner, SuiteMember, TestId, UnitTest};
use crate::sandbox::{Outcome, Request, Stages};

/// What a framework may take to start, on top of the time limit.
const START_UP: Duration = Duration::from_secs(5);
/// A test is one stage, and each file or class around it is another.
const STAGES_PER_TEST: usize = 4;
/// For the tests that have to fail, and for parameters that only a student's code gives.
const SPARE_STAGES: usize = 100;

#[derive(Clone, Copy)]
pub struct FrameworkRun<'a> {
    pub run: SuiteRun<'a>,
    /// Before the language's allowances. The time is for each test.
    pub limits: Limits,
    /// Makes the request that starts the runner.
    pub start: &'a dyn Fn(Limits) -> Request,
}

pub type Results = HashMap<TestId, CaseResult>;

pub struct Judged {
    pub results: Results,
    /// Of tampering, in any of the processes.
    pub signs: Vec<Event>,
}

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

    fn signs(&self) -> impl Iterator<Item = Event> {
        self.events.iter().filter(|event| event.event == Kind::Tampering).cloned()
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
        self.attempt(None, false, "")
    }

    /// The tests that a run finds, or why they cannot be loaded.
    pub fn list(&self) -> Result<Result<Listing, String>> {
        let attempt = self.explore()?;
        if let Some(result) = self.loading_failure(&attempt) {
            let explanation = result.detail.map(|detail| detail.stderr + &detail.trace).unwrap_or_default();
            return Ok(Err(format!("{}\n{explanation}", result.message)));
        }
        let mut listing = Listing::default();
        if let Some(begun) = attempt.last_begun() {
            let why =
                attempt.events.last().filter(|last| last.event == Kind::Finished && last.status != Status::Passed);
            let why = why.map_or_else(|| self.ended(&attempt), |event| self.result_of(event));
            listing.unfinished = Some(format!("in {}: {}", text::visible(&begun.name), why.message));
            listing.may_lack_tests = attempt.events.iter().all(|event| event.event != Kind::Found);
        }
        let finished = attempt.events.iter().filter(|event| event.event == Kind::Finished);
        let finished: HashMap<_, _> = finished.map(|event| (event.test(), event)).collect();
        let signs: Vec<_> = attempt.signs().collect();
        let marks = graded::marks_in(&attempt.events);
        for (test, name) in attempt.tests() {
            let event = finished.get(&test);
            let result = event.map_or_else(missing, |event| self.result_of(event));
            let usual_signs = tampering::signs_of(&signs, &test).map(|(name, _)| name.to_owned()).collect();
            let marks = marks.get(&test).copied().unwrap_or_default();
            let test = UnitTest { file: test.file, id: test.id, usual_signs, marks };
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
    pub fn judge(&self, tests: &[TestId], mut first: Option<Attempt>) -> Result<Judged> {
        let conflicts = stream_conflicts::found_in(&self.run.program.manifest.code);
        let needs_own_process = conflicts.iter().any(|conflict| conflict.needs_own_process);
        let mut judged = Judged { results: Results::new(), signs: Vec::new() };
        let (mut is_retry, mut is_one_by_one, mut fatal_steps) = (false, false, String::new());
        loop {
            let pending: Vec<_> = tests.iter().filter(|test| !judged.results.contains_key(test)).collect();
            if pending.is_empty() {
                judged.results.values_mut().for_each(|result| stream_conflicts::advise(&conflicts, result));
                return Ok(judged);
            }
            // Others wait while a run is alone on the machine, so it is kept short.
            let plan = if is_retry || is_one_by_one { &pending[..1] } else { &pending };
            let attempt = first.take().map_or_else(|| self.attempt(Some(plan), is_retry, &fatal_steps), Ok)?;
            let finished = self.results_of(&attempt, plan, is_retry, needs_own_process);
            let is_blamed = |begun: &&Event| begun.event == Kind::Loading || finished.contains_key(&begun.test());
            if let Some(begun) = attempt.last_begun().filter(is_blamed).filter(|begun| !begun.step.is_empty()) {
                fatal_steps += &format!("{}\n", begun.step);
            }
            (is_retry, is_one_by_one) = (finished.is_empty(), needs_own_process);
            let memory_kib = attempt.outcome.peak_memory_bytes / 1024;
            judged
                .results
                .extend(finished.into_iter().map(|(test, result)| (test, CaseResult { memory_kib, ..result })));
            judged.signs.extend(attempt.signs());
        }
    }

    /// The results that `attempt` gives. There are none only if the first test is to be retried, alone.
    fn results_of(&self, attempt: &Attempt, plan: &[&TestId], is_retry: bool, needs_own_process: bool) -> Results {
        let wanted: HashSet<_> = plan.iter().copied().collect();
        let first = attempt.events.iter().find(|event| event.event == Kind::Started).map(Event::test);
        let (mut results, mut postponed) = (Results::new(), HashSet::new());
        for event in &attempt.events {
            let test = event.test();
            match event.event {
                // A further parameter of a test that has passed so far.
                Kind::Started if results.get(&test).is_some_and(|it: &CaseResult| it.verdict == Verdict::Accepted) => {
                    results.remove(&test);
                }
                Kind::Finished if wanted.contains(&test) && !postponed.contains(&test) => {
                    let result = CaseResult { retried: is_retry, ..self.result_of(event) };
                    let is_final = match result.verdict {
                        Verdict::TimeLimit | Verdict::MemoryLimit if first.as_ref() != Some(&test) => false,
                        Verdict::TimeLimit => is_retry || !attempt.may_have_been_slowed(event),
                        Verdict::Accepted => true,
                        _ => !needs_own_process || first.as_ref() == Some(&test),
                    };
                    if is_final || is_retry || event.is_final {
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
        // As in Classroom. Elsewhere such a test is no case.
        if event.is_skipped_by_teacher && matches!(self.run.suite.runner, Runner::Steps(_)) {
            return failed(Verdict::Accepted, "");
        }
        graded::completed(test_result::of_test(self.run, event, self.limits), event)
    }

    fn ended(&self, attempt: &Attempt) -> CaseResult {
        let result = self.run.ended(&attempt.outcome, self.limits, &CaseSettings::default());
        let (framework, code) = (self.run.suite.runner.framework(), &self.run.program.manifest.code);
        let crash = framework.and_then(|it| printed::last_crash(&attempt.outcome.stderr.head, &it.printing, code));
        if let Some(crash) = crash.filter(|_| result.verdict == Verdict::RuntimeError) {
            return CaseResult { cpu_ms: result.cpu_ms, wall_ms: result.wall_ms, ..self.result_of(&crash) };
        }
        match attempt.outcome.exit_code() {
            Some(code) if result.verdict == Verdict::RuntimeError => {
                CaseResult { message: exited_early(code), ..result }
            }
            _ => result,
        }
    }

    fn ended_while_loading(&self, attempt: &Attempt) -> CaseResult {
        self.ended(attempt).with_context(test_result::WHILE_LOADING)
    }

    /// For each test with parameters, the last that the reference solution has.
    fn last_parameters(&self) -> HashMap<&str, (usize, &str)> {
        let mut last = HashMap::new();
        for (_, case) in &self.run.suite.cases {
            if let Some(SuiteMember::Test(UnitTest { id, .. })) = &case.settings.member
                && let Some((start, number)) = numbered(id)
            {
                let known = last.entry(start).or_insert((number, id.as_str()));
                *known = (number, id.as_str()).max(*known);
            }
        }
        last
    }

    fn attempt(&self, plan: Option<&[&TestId]>, is_alone: bool, fatal_steps: &str) -> Result<Attempt> {
        let last_parameters = self.last_parameters();
        let last_of = |id: &str| numbered(id).and_then(|(start, number)| Some((number, *last_parameters.get(start)?)));
        let work = || {
            let (mut request, key) = ((self.start)(self.limits), Key::new());
            request.env.extend((!fatal_steps.is_empty()).then(|| ("JUDGE_FATAL_STEPS".into(), fatal_steps.into())));
            let tests = plan.map_or(MAX_TESTS, |plan| plan.len().max(self.run.suite.cases.len()));
            let max_stages = if self.run.suite.has_one_time_limit { 1 } else { STAGES_PER_TEST * tests + SPARE_STAGES };
            request.stages = Some(Stages { mark: key.stage_mark(), most: max_stages, start_up: START_UP });
            // The events hold values and messages, which are no output of the student's.
            request.quota.output_bytes = request.quota.output_bytes.max(Limits::default().output.0);
            let is_last = |test: &TestId| last_of(&test.id).is_some_and(|(_, (_, last))| last == test.id);
            let input = key.plan(plan.into_iter().flatten().map(|test| (*test, is_last(test))));
            let (rewritten, code) = (&self.run.suite.rewritten, &self.run.program.manifest.code);
            // A student's own tests are new each time.
            if request.fork_server.is_some() && !self.run.suite.has_one_time_limit {
                request.files.push(rewritten.file_for(code));
            }
            let outcome = self.run.engine.sandbox.run(&request, &input)?;
            let mut events = key.events_in(&outcome.stdout).cannot("read the tests' results")?;
            rewritten.take_from(&mut events, &outcome, code);
            // The student's code may give a test more parameters. They count with the last one.
            for event in &mut events {
                if let Some((_, (_, last))) = last_of(&event.id).filter(|(number, (highest, _))| number > highest) {
                    event.id = last.into();
                    event.status = if event.status == Status::Skipped { Status::Passed } else { event.status };
                }
            }
            Ok((outcome, events))
        };
        let has_passed = |events: &Vec<Event>| {
            let is_result = |it: &&Event| matches!(it.event, Kind::Finished | Kind::GroupFinished | Kind::Unloadable);
            events.iter().any(|event| event.event == Kind::Done)
                && events.iter().filter(is_result).all(|event| event.status == Status::Passed)
        };
        let (outcome, mut events) = self.run.guarded(is_alone, work, has_passed)?;
        // None of the student's code runs before the first event.
        if events.is_empty() {
            let name = self.run.suite.runner.framework().map_or("the framework", |framework| framework.name());
            let how = outcome.describe(self.run.program.allow(self.limits));
            return Err(Error::Judge(
                format!("{name} did not start: it {how}\n{}", last_words(&outcome)).trim().into(),
            ));
        }
        if let Some(framework) = self.run.suite.runner.framework() {
            let code = &self.run.program.manifest.code;
            events.iter_mut().for_each(|event| printed::complete(event, &framework.printing, code));
            events.splice(..0, printed::sign_in_sources(framework, code));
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
