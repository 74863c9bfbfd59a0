//! What the results of a suite depend on, beyond those of any case. The tests' files are part of the program.

use std::sync::OnceLock;

use super::rewritten::Rewritten;
use crate::engine::manifest::{CaseManifest, ProblemManifest};
use crate::identity::{Digest, Precision, Stamp};
use crate::model::Limits;
use crate::problem::{Problem, Runner, Suite};

pub struct SuiteManifest {
    pub runner: Runner,
    /// A shell line may build before it tests.
    pub compile_limits: Limits,
    pub has_own_build: bool,
    /// The time limit is for all tests together, since a student chooses how many there are.
    pub has_one_time_limit: bool,
    /// All of them, since they share a process or a folder. Each has its index among the problem's cases.
    pub cases: Vec<(usize, CaseManifest)>,
    /// Of which tests run apart, which are altered, and the solutions on which students' tests run.
    arrangement: Digest,
    digest: OnceLock<Digest>,
    /// It saves time, and no result depends on it.
    pub(super) rewritten: Rewritten,
}

impl SuiteManifest {
    pub fn new(problem: &Problem, rules: &ProblemManifest) -> Option<Self> {
        let members = problem.cases.iter().enumerate().filter(|(_, case)| case.is_in_suite());
        let cases = members.map(|(index, case)| (index, CaseManifest::new(case, rules))).collect();
        Some(Self { cases, ..Self::without_cases(problem.suite.as_ref()?, problem) })
    }

    pub fn without_cases(suite: &Suite, problem: &Problem) -> Self {
        Self {
            runner: suite.runner.clone(),
            compile_limits: problem.conditions.compile_limits,
            has_own_build: problem.building.declared.build.is_some(),
            has_one_time_limit: false,
            cases: Vec::new(),
            arrangement: Digest::of(&(&suite.public, &suite.altered, &suite.tested_solutions)),
            digest: OnceLock::new(),
            rewritten: Rewritten::default(),
        }
    }

    pub fn for_student_tests(suite: &Suite, problem: &Problem) -> Self {
        Self { has_one_time_limit: true, ..Self::without_cases(suite, problem) }
    }

    pub fn digest(&self) -> Digest {
        let Self {
            runner,
            compile_limits,
            has_own_build,
            has_one_time_limit,
            cases,
            arrangement,
            digest,
            rewritten: _,
        } = self;
        *digest.get_or_init(|| {
            let libraries = runner.framework().into_iter().flat_map(|framework| &framework.settings.libraries);
            let stamps: Vec<_> = libraries.flatten().map(|jar| Stamp::of(jar, Precision::Modification)).collect();
            let cases: Vec<_> = cases.iter().map(|(_, case)| case).collect();
            Digest::of(&(runner, stamps, compile_limits, has_own_build, has_one_time_limit, cases, arrangement))
        })
    }
}
