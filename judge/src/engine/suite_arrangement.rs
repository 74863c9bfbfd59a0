//! Chooses how a suite's tests are run, and tries that on the reference solution before any student meets it.

use std::collections::BTreeSet;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::job::Job;
use super::loaded_problem::LoadedProblem;
use super::suite_parts::{build_and_judge, part_of};
use super::workers::Engine;
use crate::identity::Digest;
use crate::model::text::counted;
use crate::model::{CaseResult, Error, Limits, Result, Verdict};
use crate::problem::{Case, ExpectedNames, Parting, Problem, Runner, Suite, SuiteMember, altered};
use crate::program::Part;

pub struct Arrangement<'a> {
    pub engine: &'a Engine,
    /// For the reference solution.
    pub limits: Limits,
    /// The names of the tests that it fails even when all are run together.
    pub failing: BTreeSet<String>,
}

impl Arrangement<'_> {
    /// Returns a warning if students will see less than they could.
    pub fn choose(&self, problem: &mut Problem) -> Result<Option<String>> {
        let loaded = LoadedProblem::new(self.engine, problem.clone().into())?;
        let own_code = Job::of_reference(&loaded).ok().or_else(|| Job::of_stubs(&loaded));
        let expected = own_code.map(|job| self.expected_names(&job)).transpose()?.unwrap_or_default();
        change(problem, |suite| suite.expected = expected);
        let warning = if problem.has_hidden_tests() { self.part(problem)? } else { None };
        let Some(suite) = &problem.suite else { return Ok(warning) };
        if matches!(suite.runner, Runner::Framework(_)) {
            self.require_independent_limits(problem, suite)?;
        } else if !matches!(suite.runner, Runner::Autograder) {
            let files = altered(&suite.files, |name| problem.languages.is_source(name));
            change(problem, |suite| suite.altered.files = files);
            let cases = self.with_reference(problem, |job| self.tests_that_alteration_fails(job))?;
            change(problem, |suite| suite.altered.cases = cases);
        }
        Ok(warning)
    }

    fn expected_names(&self, job: &Job) -> Result<ExpectedNames> {
        let (mut names, reference) = (ExpectedNames::default(), job.manifest_of(Part::Suite, self.engine)?);
        let is_source = |name, text| job.loaded.problem.languages.is_built_source(name, text);
        for (name, text, _) in reference.code.files().filter(|(name, text, is_own)| *is_own && is_source(name, text)) {
            names.add(name, text);
        }
        Ok(names)
    }

    /// Runs the public tests apart from the hidden ones, as far as that works.
    fn part(&self, problem: &mut Problem) -> Result<Option<String>> {
        let Some(suite) = &problem.suite else { return Ok(None) };
        let Parting { mut public, mut obstacle } = Parting::of(problem, suite, &|_, _| false);
        let are_steps = matches!(suite.runner, Runner::Steps(_));
        if are_steps {
            // A step may need what any earlier one left, and any file.
            let has_all_files = public.files.len() == suite.files.contents.len();
            public.cases = (0..).take_while(|index| has_all_files && public.cases.contains(index)).collect();
            obstacle = "they share a folder with the hidden ones; make those a problem of their own".into();
        }
        change(problem, |suite| suite.public = public);
        if !are_steps && let Some(name) = self.first_broken(problem)? {
            change(problem, |suite| suite.public.cases.clear());
            obstacle = format!(
                "your solution fails {name} when public and hidden tests run apart; make each test file work without \
                 the others"
            );
        }
        let tests = problem.cases.iter().enumerate().filter(|(index, _)| part_of(problem, *index) == Part::Suite);
        let beside: Vec<_> = tests.filter(|(_, case)| !case.hidden).collect();
        Ok(beside.first().map(|(_, first)| {
            let (name, count) = (&problem.name, counted(beside.len(), "public test"));
            format!("{name}: students see only the verdict of {count} like {}, because {obstacle}", first.name)
        }))
    }

    fn require_independent_limits(&self, problem: &Problem, suite: &Suite) -> Result<()> {
        match self.first_broken(problem)? {
            None => Ok(()),
            Some(name) => Err(Error::Input(format!(
                "{}: your solution passes {name} only after other tests, but tests with different limits run in \
                 different processes; give the limits to its whole file, or make the test stand alone",
                suite.place
            ))),
        }
    }

    /// A test that the reference solution fails because the tests run in several processes.
    fn first_broken(&self, problem: &Problem) -> Result<Option<String>> {
        let tests = || problem.cases.iter().enumerate().filter(|(_, case)| case.is_in_suite());
        let process = |(index, case): (usize, &Case)| {
            (part_of(problem, index), case.options.time_limit, case.options.memory_limit)
        };
        let first = tests().next().map(process);
        let is_whole = tests().all(|test| Some(process(test)) == first);
        if is_whole && first.is_none_or(|(part, ..)| part == Part::Suite) {
            return Ok(None);
        }
        let find = |job: &Job| {
            let mut results = std::collections::HashMap::new();
            for part in [Part::PublicTests, Part::Suite] {
                results.extend(build_and_judge(self.engine, job, part, |index| part_of(problem, index) == part)?);
            }
            let is_broken = |index| {
                results.get(&index).is_none_or(|it: &CaseResult| is_wrong(it) || it.verdict == Verdict::CompileError)
            };
            let mut broken = tests().filter(|(index, case)| is_broken(*index) && !self.failing.contains(&case.name));
            Ok(broken.next().map(|(_, case)| case.name.clone()))
        };
        // A failure may be one of chance, and must not be repeated from the cache.
        self.with_reference(problem, |job| self.remembered("broken", job, find, Option::is_none))
    }

    /// The judge's own runners look for tampering from within. Any other is given tests that have to fail.
    fn tests_that_alteration_fails(&self, job: &Job) -> Result<BTreeSet<usize>> {
        let problem = &job.loaded.problem;
        let is_shell_test = |index: usize| match &problem.cases[index].options.member {
            Some(SuiteMember::Step(step)) => step.pytest_arguments.is_none(),
            member => member.is_some(),
        };
        if problem.suite.as_ref().is_none_or(|suite| suite.altered.files.is_empty()) {
            return Ok(BTreeSet::new());
        }
        let find = |job: &Job| {
            let real = build_and_judge(self.engine, job, Part::Suite, is_shell_test)?;
            let has_passed = |index| real.get(&index).is_some_and(|result| result.verdict == Verdict::Accepted);
            let altered = build_and_judge(self.engine, job, Part::AlteredTests, has_passed)?;
            Ok(altered.into_iter().filter(|(_, result)| is_wrong(result)).map(|(index, _)| index).collect())
        };
        // A course's repository may be unsolved, and then shows nothing.
        let is_sure_to_fail = |index: &usize| {
            let line = problem.cases[*index].options.command.as_ref().filter(|_| is_shell_test(*index));
            line.zip(problem.suite.as_ref()).is_some_and(|(line, suite)| suite.surely_fails_when_altered(line))
        };
        let mut cases: BTreeSet<_> = self.remembered("altered", job, find, |_| true)?;
        cases.extend((0..problem.cases.len()).filter(is_sure_to_fail));
        Ok(cases)
    }

    /// The default, if the problem has no reference solution.
    fn with_reference<T: Default>(&self, problem: &Problem, work: impl FnOnce(&Job) -> Result<T>) -> Result<T> {
        let loaded = LoadedProblem::new(self.engine, problem.clone().into())?;
        Job::of_reference(&loaded).map_or(Ok(T::default()), |job| work(&Job { limits: self.limits, ..job }))
    }

    fn remembered<T: Serialize + DeserializeOwned>(
        &self,
        question: &str,
        job: &Job,
        find: impl FnOnce(&Job) -> Result<T>,
        is_lasting: impl Fn(&T) -> bool,
    ) -> Result<T> {
        let (cache, suite) = (self.engine.builder.cache(), job.loaded.suite.as_ref().map(|suite| suite.digest()));
        let indexes: Vec<_> = job.loaded.suite.iter().flat_map(|it| &it.cases).map(|(index, _)| index).collect();
        let key = Digest::of(&(question, job.manifest_of(Part::Suite, self.engine)?, suite, indexes));
        if let Some(known) = cache.recall(key).and_then(|note| serde_json::from_str(&note).ok()) {
            return Ok(known);
        }
        let found = find(job)?;
        if let Some(note) = serde_json::to_string(&found).ok().filter(|_| is_lasting(&found)) {
            cache.remember(key, &note);
        }
        Ok(found)
    }
}

fn change(problem: &mut Problem, change: impl FnOnce(&mut Suite)) {
    problem.suite.as_mut().map(change);
}

fn is_wrong(result: &CaseResult) -> bool {
    matches!(result.verdict, Verdict::WrongAnswer | Verdict::RuntimeError)
}
