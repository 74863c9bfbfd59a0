//! Grades the tests that a student wrote. They must pass on each right solution, and each wrong one is a case.
//!
//! The tests can read the solution that they run on. So nothing that they print, raise or make a compiler say is
//! kept: messages hold only the student's own words.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::time::Duration;

use bstr::ByteSlice;

use super::job::Job;
use super::loaded_problem::LoadedProblem;
use super::store::JudgedCase;
use super::suite::run::failed;
use super::suite::{self, Listing, SuiteManifest, SuiteRun};
use super::workers::Engine;
use crate::base::files::name_of;
use crate::base::regex;
use crate::identity::Digest;
use crate::model::text::{self, counted};
use crate::model::{CaseResult, Detail, Error, Limits, Result, Seconds, Verdict};
use crate::problem::{Problem, Suite, SuiteMember, SuppliedFiles, TestedSolution, TestedSolutions, WantedFile};
use crate::program::{Code, Part};

/// What a framework may take to load the tests. The time limit is for all of them together, and comes on top.
const LOADING: Duration = Duration::from_secs(3);
const NAMES_SHOWN: usize = 5;

/// One student's tests.
pub struct StudentTests<'a> {
    engine: &'a Engine,
    loaded: &'a LoadedProblem,
    limits: Limits,
    /// It has the student's files as its tests.
    suite: Suite,
}

impl<'a> StudentTests<'a> {
    /// `None` if the problem grades code.
    pub fn of(engine: &'a Engine, job: &'a Job, code: &Code) -> Option<Self> {
        let suite = job.loaded.problem.suite.as_ref()?;
        // Students keep their own code beside their tests, and it must not stand in for the solution.
        let solutions = &suite.tested_solutions.as_ref()?.right;
        let tested: Vec<_> = solutions.iter().flat_map(|it| it.files.keys()).map(|name| name_of(name)).collect();
        let own = code.files().filter(|(name, ..)| !tested.contains(&name_of(name)));
        let files = tests_among(
            own.map(|(name, content, _)| (name.to_owned(), content.to_vec())).collect(),
            &job.loaded.problem,
        );
        Some(Self { engine, loaded: &job.loaded, limits: job.limits, suite: with_files(suite, files) })
    }

    /// Gives a result for each wanted case, by its index.
    pub fn judge(&self, is_wanted: impl Fn(usize) -> bool) -> Result<HashMap<usize, JudgedCase>> {
        let problem = &self.loaded.problem;
        let Some(TestedSolutions { right, wrong }) = problem.tested_solutions() else { return Ok(HashMap::new()) };
        let own_code = [TestedSolution::default()];
        let (right, what) = if right.is_empty() { (&own_code[..], "your code") } else { (&right[..], "right code") };
        let mut fault = right.iter().find_map(|it| self.fault_on(it, what).transpose()).transpose()?;
        let mut results = HashMap::new();
        for (index, case) in problem.cases.iter().enumerate().filter(|(index, _)| is_wanted(*index)) {
            let Some(SuiteMember::Test(test)) = &case.options.member else { continue };
            let is_missed = match wrong.iter().find(|solution| solution.name == test.id) {
                Some(solution) if fault.is_none() => self.failures_on(solution)?.is_some_and(|all| all.is_empty()),
                _ => false,
            };
            let missed = || CaseResult {
                advice: "Add a test that passes on right code, and fails on code with this bug.".into(),
                ..failed(Verdict::WrongAnswer, "this bug gets through: every test passes on it")
            };
            results.insert(index, if is_missed { missed() } else { failed(Verdict::Accepted, String::new()) });
        }
        // Tests that fail by the clock, or by chance, would otherwise seem to catch every bug.
        if fault.is_none() && !wrong.is_empty() {
            fault = self.fault_on(&right[0], "right code, when they are run again")?;
        }
        Ok(results.into_iter().map(|(index, own)| (index, fault.clone().unwrap_or(own).into())).collect())
    }

    /// The names of the tests that fail on a wrong solution, or `None` if they do not load or do not end.
    pub fn failures_on(&self, wrong: &TestedSolution) -> Result<Option<Vec<String>>> {
        // Tests that only just end in time on right code must not catch a bug by that.
        let listing = self.run_on(wrong, self.limits.time * 2 + LOADING)?.ok().filter(|it| it.unfinished.is_none());
        Ok(listing.map(|listing| listing.failed.into_iter().map(|(name, _)| name).collect()))
    }

    /// The result of every case, if the tests do not pass on a right solution. `what` says which that is.
    pub fn fault_on(&self, right: &TestedSolution, what: &str) -> Result<Option<CaseResult>> {
        if self.suite.files.contents.is_empty() {
            let wanted =
                self.loaded.problem.building.declared.files.iter().flatten().take(1).map(WantedFile::as_written);
            return Ok(Some(failed(Verdict::CompileError, format!("{} was not handed in", String::from_iter(wanted)))));
        }
        let listing = match self.run_on(right, self.limits.time + LOADING)? {
            Ok(listing) => listing,
            Err(said) => {
                let place = self.own_line_in(&said).map(|line| format!("; see {line}")).unwrap_or_default();
                let message = format!("the tests do not compile or load with {what}{place}");
                // In a kit there is no solution to give away.
                let stderr = text::head(said.trim().as_bytes(), 40);
                let detail = right.files.is_empty().then(|| Detail { stderr, ..Detail::default() }.into());
                return Ok(Some(CaseResult { detail, ..failed(Verdict::CompileError, message) }));
            }
        };
        let mut names: Vec<_> = listing.failed.iter().filter_map(|(name, _)| self.own_name_in(name)).collect();
        names.dedup();
        let names = names.into_iter().take(if listing.unfinished.is_some() { 1 } else { NAMES_SHOWN });
        let names = Some(names.collect::<Vec<_>>().join(", ")).filter(|names| !names.is_empty());
        let names = names.map(|names| format!(": {names}")).unwrap_or_default();
        let message = if listing.unfinished.is_some() {
            let limit = Seconds(self.limits.time);
            format!("the tests crash on {what}, or take over {limit} in all, so they earn nothing{names}")
        } else if !listing.failed.is_empty() {
            let count = counted(listing.failed.len(), "test");
            format!("tests must pass on {what} to earn anything, and {count} did not{names}")
        } else if listing.tests.is_empty() {
            format!("{} found no test to run in what was handed in", self.suite.runner.name())
        } else {
            return Ok(None);
        };
        let advice = "Check each test against the assignment, and correct or remove those that ask for more.".into();
        Ok(Some(CaseResult { advice, ..failed(Verdict::WrongAnswer, message) }))
    }

    fn run_on(&self, solution: &TestedSolution, time: Duration) -> Result<Result<Listing, String>> {
        let limits = Limits { time, ..self.limits };
        run(self.engine, self.loaded, &self.suite, solution, Part::Suite, limits, suite::list)?
            .unwrap_or_else(|it| Ok(Err(it)))
    }

    /// The end of a test's name, if the student wrote that. Code can make up a name, or a parameter, from what it reads.
    fn own_name_in<'n>(&self, name: &'n str) -> Option<&'n str> {
        let ends = |name: &'n str| name.match_indices('/').map(move |(at, _)| &name[at + 1..]).chain([name]);
        ends(name).chain(ends(name.split('[').next()?)).find(|end| self.suite.files.mention(end))
    }

    /// The first line of the student's that `said` points at.
    fn own_line_in(&self, said: &str) -> Option<String> {
        let places = regex(r#"([\w-]+\.\w+)(?::|"?, line )(\d+)"#)?;
        places.captures_iter(said.as_bytes()).find_map(|place| {
            let (file, number) = (place[1].to_str().ok()?, place[2].to_str().ok()?.parse::<usize>().ok()?);
            let (_, content) = self.suite.files.contents.iter().find(|(name, _)| name.ends_with(file))?;
            let line = text::clipped(content.lines().nth(number.checked_sub(1)?)?.trim(), text::LINE_WIDTH);
            Some(format!("{file}, line {number}: {line}"))
        })
    }
}

/// Fails if one of the teacher's solutions does not compile or load. Any test at all would fail on it.
pub fn require_loadable(engine: &Engine, loaded: &LoadedProblem, limits: Limits) -> Result<()> {
    let problem = &loaded.problem;
    let Some((suite, tested)) = problem.suite.as_ref().zip(problem.tested_solutions()) else { return Ok(()) };
    let check = |solution: &&TestedSolution| {
        let Some(cause) = why_unloadable(engine, loaded, suite, solution, limits)? else { return Ok(()) };
        let advice = "does not compile or load, so any test would fail on it; correct it";
        Err(Error::Input(format!("{}: solutions/{} {advice}\n{}", suite.place, solution.name, cause.trim())))
    };
    engine.map(&tested.right.iter().chain(&tested.wrong).collect::<Vec<_>>(), check).map(drop)
}

fn why_unloadable(
    engine: &Engine,
    loaded: &LoadedProblem,
    suite: &Suite,
    solution: &TestedSolution,
    limits: Limits,
) -> Result<Option<String>> {
    // Those modules are loaded that the tests mention.
    let names: Vec<_> = solution.files.keys().map(|name| name_of(name)).collect();
    let suite = with_files(suite, SuppliedFiles::of_text("modules", &names.join(" ")));
    let code = engine.builder.gather_tested(solution, &suite, &loaded.problem, Part::OwnModules)?;
    let key = Digest::of(&("loads", engine.builder.manifest(code, &loaded.problem)?));
    if engine.builder.cache().recall(key).is_some() {
        return Ok(None);
    }
    let ran = run(engine, loaded, &suite, solution, Part::OwnModules, limits, |run| suite::why_unloadable(run, ""))?;
    let cause = ran.unwrap_or_else(|cause| Ok(Some(cause)))?;
    if cause.is_none() {
        engine.builder.cache().remember(key, "yes");
    }
    Ok(cause)
}

/// Builds `solution` with the tests of `suite`, and does `work` with that. The inner error is the compiler's.
fn run<T>(
    engine: &Engine,
    loaded: &LoadedProblem,
    suite: &Suite,
    solution: &TestedSolution,
    part: Part,
    limits: Limits,
    work: impl FnOnce(SuiteRun) -> T,
) -> Result<Result<T, String>> {
    let (problem, builder) = (&loaded.problem, &engine.builder);
    let manifest = builder.manifest(builder.gather_tested(solution, suite, problem, part)?, problem)?;
    let built = engine.unless_cancelled(engine.sharing_machine(|| builder.build(&manifest)))?;
    let suite = &SuiteManifest::for_student_tests(suite, problem);
    Ok(match &built.program {
        Ok(program) => Ok(work(SuiteRun { engine, problem: &loaded.manifest, suite, program, limits })),
        Err(reason) => Err(format!("{reason}\n{}", built.compiler_output)),
    })
}

/// The files that the problem asks for, with the helpers and data that those name.
fn tests_among(mut rest: BTreeMap<PathBuf, Vec<u8>>, problem: &Problem) -> SuppliedFiles {
    // The last is for all the rest.
    let wanted = problem.building.declared.files.as_deref().and_then(<[_]>::split_last).map_or(&[][..], |it| it.1);
    let framework = problem.suite.as_ref().and_then(|suite| suite.runner.framework());
    let is_asked_for = |name: &Path| {
        framework.is_some_and(|it| it.companions.iter().any(|companion| name.ends_with(companion)))
            || wanted.iter().any(|file| match file {
                WantedFile::Name(own) => name == own,
                WantedFile::Glob(glob) => glob.is_match(name) || glob.is_match(name_of(name)),
                WantedFile::Everything => true,
            })
    };
    let mut files = SuppliedFiles::default();
    let mut added: Vec<_> = rest.extract_if(.., |name, _| is_asked_for(name)).collect();
    while let Some((name, content)) = added.pop() {
        let is_named = |other: &Path| SuppliedFiles::has_word(&content, &name_of(&other.with_extension("")));
        added.extend(rest.extract_if(.., |other, _| is_named(other)));
        files.contents.insert(name, content);
    }
    files
}

fn with_files(suite: &Suite, files: SuppliedFiles) -> Suite {
    Suite::new(suite.place.clone(), suite.runner.clone(), files)
}
