//! Readies a problem's suite before anyone is judged: checks what it needs, and lists its tests.

use std::collections::BTreeSet;
use std::time::Duration;

use super::job::Job;
use super::loaded_problem::LoadedProblem;
use super::manifest::ProblemManifest;
use super::student_tests;
use super::suite::{self, Listing, SuiteManifest, SuiteRun};
use super::suite_arrangement::Arrangement;
use super::workers::Engine;
use crate::identity::Digest;
use crate::model::text::{counted, visible};
use crate::model::{ByteSize, Error, Limits, Result};
use crate::problem::{Framework, Problem, Runner, Suite, SuppliedFiles};
use crate::program::{Built, Code, Part};
use crate::sandbox::Data;

impl Engine {
    /// Makes cases of the tests that the reference solution runs, or else the stubs. Returns warnings about them.
    pub fn ready_suite(&self, problem: &mut Problem) -> Result<Vec<String>> {
        self.unless_cancelled(self.list_and_arrange(problem))
    }

    fn list_and_arrange(&self, problem: &mut Problem) -> Result<Vec<String>> {
        let Some(suite) = &problem.suite else { return Ok(Vec::new()) };
        // The framework's language is one of the tools that the teacher has to install.
        if let (Runner::Framework(_), Err(Error::Judge(cause))) =
            (&suite.runner, self.builder.manifest_alone(suite, problem))
        {
            return Err(Error::Input(cause));
        }
        self.require_prerequisites(suite, problem)?;
        let (mut warnings, mut failing, mut limits) = (Vec::new(), BTreeSet::new(), listing_limits(problem));
        if suite.tested_solutions.is_some() {
            let loaded = LoadedProblem::new(self, problem.clone().into())?;
            student_tests::require_loadable(self, &loaded, limits)
                .map_err(|it| self.blame_framework(it, suite, problem))?;
            problem.suite.iter_mut().for_each(|suite| suite.is_ready = true);
            return Ok(warnings);
        } else if problem.pending_marking.is_some() {
            let listing = self.list_tests(suite, problem)?;
            failing.extend(listing.failed.iter().map(|(name, _)| name.clone()));
            warnings = Self::add_listed(listing, problem)?;
        } else {
            if suite.runner.framework().is_some_and(|framework| framework.id == "junit") {
                warnings.extend(self.try_on_own_code(suite, problem)?);
            }
            // A course's own code may be an unsolved template, and its limits are many minutes.
            limits = Limits { time: problem.limits.time.min(Duration::from_secs(30)), ..problem.limits };
        }
        warnings.extend(Arrangement { engine: self, limits, failing }.choose(problem)?);
        problem.suite.iter_mut().for_each(|suite| suite.is_ready = true);
        Ok(warnings)
    }

    fn add_listed(Listing { tests, skipped, failed, .. }: Listing, problem: &mut Problem) -> Result<Vec<String>> {
        let (name, mut warnings) = (&problem.name, Vec::new());
        if let Some(first) = skipped.first() {
            let count = counted(skipped.len(), "test");
            warnings.push(format!("{name}: left out {count} that your own code skips, like {first}"));
        }
        if let Some((first, why)) = failed.first() {
            let count = counted(failed.len(), "test");
            warnings.push(format!("{name}: the reference solution fails {count}, like {first}: {why}"));
        }
        let known = problem.warnings.len();
        problem.add_tests(tests, skipped)?;
        warnings.extend_from_slice(&problem.warnings[known..]);
        Ok(warnings)
    }

    /// Runs a test that passes, in the setting of `problem`. The inner error says how the framework failed.
    pub fn try_framework(&self, framework: &Framework, problem: &Problem) -> Result<Result<(), String>> {
        let Some((name, text)) = &framework.self_test else { return Ok(Ok(())) };
        let suite = Suite::new(String::new(), Runner::Framework(framework.clone()), SuppliedFiles::of_text(name, text));
        let (manifest, rules) =
            (SuiteManifest::without_cases(&suite, problem), ProblemManifest::new(self, &Problem::default())?);
        let listed = self.builder.build_alone(&suite, problem);
        match listed.and_then(|built| self.run_for_list(built, &manifest, &rules, listing_limits(problem))) {
            Ok(Ok(listing)) if listing.tests.len() == 1 && listing.failed.is_empty() => Ok(Ok(())),
            Ok(Ok(_)) => Ok(Err("it did not pass a test that should pass".into())),
            Ok(Err(cause)) | Err(Error::Judge(cause)) => Ok(Err(cause)),
            Err(other) => Err(other),
        }
    }

    fn require_prerequisites(&self, suite: &Suite, problem: &Problem) -> Result<()> {
        if suite.prerequisites.is_empty() {
            return Ok(());
        }
        let program = self.builder.build_alone(suite, problem)?.program.map_err(Error::Judge)?;
        let lacking = self.map(&suite.prerequisites, |needed| {
            let outcome = self.sandbox.run(&program.shell_request(Limits::TOOL, &needed.probe), &Data::EMPTY)?;
            Ok((outcome.exit_code() != Some(0)).then(|| format!("\n  {}", visible(&needed.message))))
        })?;
        let lacking: String = lacking.into_iter().flatten().collect();
        if lacking.is_empty() {
            return Ok(());
        }
        Err(Error::Input(format!(
            "{}: nobody was graded, because the tests need what is not here:{lacking}",
            suite.place
        )))
    }

    fn list_tests(&self, suite: &Suite, problem: &Problem) -> Result<Listing> {
        let loaded = LoadedProblem::new(self, problem.clone().into())?;
        let reference = Job::of_reference(&loaded);
        let is_solved = reference.is_ok();
        let job = reference.ok().or_else(|| Job::of_stubs(&loaded));
        let (manifest, limits) = (SuiteManifest::without_cases(suite, problem), listing_limits(problem));
        let program = match job.as_ref().map(|job| job.manifest_of(Part::Suite, self)).transpose()? {
            // A folder with no stubs lacks the files that a student must hand in.
            Some(program) if is_solved || !matches!(*program.code, Code::Refused { .. }) => program,
            _ => self.builder.manifest_alone(suite, problem)?,
        };
        let key = Digest::of(&("tests", is_solved, &program, manifest.digest()));
        if let Some(known) = self.builder.cache().recall(key).and_then(|note| serde_json::from_str(&note).ok()) {
            return Ok(known);
        }
        let built = self.builder.build(&program)?;
        let checked = |listing: Listing| match listing.unfinished {
            Some(cause) if is_solved || listing.may_lack_tests => Err(cause),
            _ if is_solved => Ok(listing),
            _ if let Some(cause) = listing.needs_solution => Err(cause),
            _ => Ok(Listing { failed: Vec::new(), ..listing }),
        };
        let listed = self.run_for_list(built, &manifest, &loaded.manifest, limits).map(|it| it.and_then(checked));
        let error = match listed {
            Ok(Ok(listing)) if !listing.tests.is_empty() => {
                // A failure may be one of chance, and must not be repeated from the cache.
                if let Some(note) = serde_json::to_string(&listing).ok().filter(|_| listing.failed.is_empty()) {
                    self.builder.cache().remember(key, &note);
                }
                return Ok(listing);
            }
            Ok(Ok(_)) => Error::Input(format!(
                "{}: {} ran no tests; correct `files`, or the tests' names",
                suite.place,
                suite.runner.name()
            )),
            Ok(Err(cause)) if !is_solved => Error::Input(format!(
                "{}: the tests cannot be listed without the code that they test; put stubs that they load with in \
                 starter/, or a solution in solutions/accepted/\n{}",
                suite.place,
                cause.trim()
            )),
            Ok(Err(cause)) => Error::Input(format!(
                "{}: the tests cannot be listed, since they do not run to their end with the reference solution {}; \
                 correct the one or the other\n{}",
                suite.place,
                job.map(|job| job.source.to_string()).unwrap_or_default(),
                cause.trim()
            )),
            Err(error) => error,
        };
        Err(self.blame_framework(error, suite, problem))
    }

    /// `error`, unless its cause is that the framework does not work.
    fn blame_framework(&self, error: Error, suite: &Suite, problem: &Problem) -> Error {
        let Runner::Framework(framework) = &suite.runner else { return error };
        match self.try_framework(framework, problem) {
            Ok(Ok(())) => error,
            Ok(Err(cause)) => {
                let (name, remedy) = (framework.name(), framework.remedy());
                Error::Input(format!("{name} does not work here; {remedy}\n{}", cause.trim()))
            }
            Err(other) => other,
        }
    }

    fn run_for_list(
        &self,
        built: Built,
        suite: &SuiteManifest,
        problem: &ProblemManifest,
        limits: Limits,
    ) -> Result<Result<Listing, String>> {
        match &built.program {
            Ok(program) => suite::list(SuiteRun { engine: self, problem, suite, program, limits }),
            Err(reason) => Ok(Err(format!("{reason}\n{}", built.compiler_output))),
        }
    }
}

/// Roomy, so that the list does not depend on the limits.
fn listing_limits(problem: &Problem) -> Limits {
    let own = || problem.pending_marking.iter().flat_map(|patterns| &patterns.test_limits).map(|(_, table)| table);
    let time = own().filter_map(|table| table.time_limit).map(|time| time.0).fold(problem.limits.time, Duration::max);
    let memory = own().filter_map(|table| table.memory_limit).fold(problem.limits.memory, ByteSize::max);
    Limits {
        time: (time * 3).max(Duration::from_secs(10)),
        memory: memory.max(ByteSize::mib(1024)),
        ..Limits::default()
    }
}
