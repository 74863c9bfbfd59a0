//! `kit.json`: the public part of a problem of any format, as `judge kit` writes it. Its paths start at its folder.

pub mod stored;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use self::stored::{
    Building, CaseFile, Included, KitFile, Needed, PublicCase, StoredSetup, TestRunner, Tests, Tool, ToolRules,
};
use super::request::OpenRequest;
use crate::base::files::{self, shown};
use crate::model::{Context, Error, Limits, Result};
use crate::problem::{
    BuildRules, Case, CaseOptions, CheckRules, Checker, Framework, Include, NamedFile, Prerequisite, Problem,
    ProgramRules, Runner, Setup, Source, SubmissionRules, Suite, SuppliedFiles, WantedFile,
};

pub const FILE: &str = "kit.json";
pub const FORMAT: u32 = 1;
/// The folder of a suite's files.
pub const TESTS: &str = "tests";
/// The folder of a setup's inputs.
pub const SETUP: &str = "setup";

pub fn open(folder: &Path, _: OpenRequest) -> Result<Problem> {
    let file = folder.join(FILE);
    let damaged =
        |cause: &dyn std::fmt::Display| Error::in_file(shown(&file), format!("{cause}; get a fresh copy of the kit"));
    let value: serde_json::Value = serde_json::from_str(&files::read_text(&file)?).map_err(|cause| damaged(&cause))?;
    if value["format"].as_u64().is_some_and(|format| format > FORMAT.into()) {
        return Err(Error::in_file(shown(&file), "written by a newer judge; upgrade yours"));
    }
    let kit: KitFile = serde_json::from_value(value).map_err(|cause| damaged(&cause))?;
    let sensible = |limits: &Limits| limits.time.as_secs() <= 1 << 24;
    if ![kit.limits, kit.conditions.compile_limits, kit.conditions.tool_limits].iter().all(sensible) {
        return Err(damaged(&"a time limit is too long"));
    }
    let mut problem = Problem {
        limits: kit.limits,
        conditions: kit.conditions,
        building: kit.building.into_rules(folder).in_file(shown(&file))?,
        setup: kit.setup.map(|setup| setup.into_setup(folder)).transpose()?,
        running: kit.running,
        checking: CheckRules {
            compare: kit.comparing.mode.map(|mode| mode.0).unwrap_or_default(),
            ignore_case: kit.comparing.ignore_case.unwrap_or_default(),
            prompts: kit.comparing.prompts.unwrap_or_default(),
            checker: kit.checker.map(|tool| tool.into_checker(folder)),
            interactor: kit.interactor.map(|tool| tool.into_checker(folder)),
            passes: kit.passes,
        },
        suite: kit.suite.map(|tests| tests.into_suite(folder)).transpose()?,
        cases: kit.cases.into_iter().map(|case| case.into_case(folder)).collect(),
        withheld_cases: Some(kit.hidden_cases),
        ..if kit.is_package { Problem::imported(folder) } else { Problem::native(folder) }
    };
    problem.policy.penalties = kit.penalties;
    // A checker or a test may give points, which mean something only beside the case's own.
    let own_points: Vec<_> = problem.cases.iter().map(|case| case.points).collect();
    problem.share_points_equally();
    let has_program = problem.checking.checker.is_some() || problem.checking.interactor.is_some();
    if (kit.is_package && has_program) || problem.cases.iter().any(|case| case.own_points().is_some()) {
        problem.cases.iter_mut().zip(own_points).for_each(|(case, points)| case.points = points);
        problem.scoring.is_scored = true;
    }
    Ok(problem)
}

impl Building {
    fn into_rules(self, folder: &Path) -> Result<BuildRules, String> {
        let absolute = |paths: Vec<PathBuf>| paths.iter().map(|path| folder.join(path)).collect();
        let include = |Included { languages, path }| Include { languages, path: folder.join(path) };
        let of_tool = |(path, ToolRules { cpp_standard, compiled_with, additions }): (PathBuf, _)| {
            (folder.join(path), ProgramRules { cpp_standard, compiled_with: absolute(compiled_with), additions })
        };
        let wanted = |all: Vec<String>| all.iter().map(|text| WantedFile::parse(text)).collect();
        Ok(BuildRules {
            declared: SubmissionRules {
                files: self.files.map(wanted).transpose()?,
                languages: self
                    .restrictions
                    .languages
                    .clone()
                    .filter(|_| self.declares_languages)
                    .map(|ids| (ids, FILE.into())),
                build: self.build,
                run: self.run,
            },
            includes: self.includes.into_iter().map(include).collect(),
            driver: self.driver,
            surroundings: self.surroundings,
            additions: self.additions,
            resources: absolute(self.resources),
            libraries: absolute(self.libraries),
            takes_neighbours: self.takes_neighbours,
            constants: self.constants,
            restrictions: self.restrictions,
            cpp_standard: self.cpp_standard,
            programs: self.programs.into_iter().map(of_tool).collect(),
            ..BuildRules::default()
        })
    }
}

impl StoredSetup {
    fn into_setup(self, folder: &Path) -> Result<Setup> {
        let (place, mut read) = (shown(&folder.join(FILE)).display().to_string(), SuppliedFiles::default());
        self.inputs
            .iter()
            .filter(|it| files::is_inside(it))
            .try_for_each(|name| read.add(&folder.join(SETUP), name))?;
        Ok(Setup { place, command: self.command, inputs: read.contents, origins: Vec::new(), packages: self.packages })
    }
}

impl Tool {
    fn into_checker(self, folder: &Path) -> Checker {
        let source = match self.command {
            Some(run) => Source::Command { build: Vec::new(), run, folder: folder.join(self.path) },
            None => Source::Path(folder.join(self.path)),
        };
        Checker { source, language: self.language, protocol: self.protocol }
    }
}

impl Tests {
    fn into_suite(self, folder: &Path) -> Result<Suite> {
        let named =
            |id: String, settings| Framework::named(&id, &[(id.clone(), settings)].into()).map_err(Error::Input);
        let tested_solutions = matches!(self.runner, TestRunner::OfStudent(..)).then(Arc::default);
        let runner = match self.runner {
            TestRunner::Framework(id, settings) | TestRunner::OfStudent(id, settings) => {
                Runner::Framework(named(id, settings)?)
            }
            TestRunner::Xml(runner) => Runner::Xml(runner),
            TestRunner::Autograder => Runner::Autograder,
            TestRunner::Steps(id, settings) => Runner::Steps(named(id, settings)?),
        };
        let mut supplied = SuppliedFiles::default();
        self.files.iter().try_for_each(|name| supplied.add(&folder.join(TESTS), name))?;
        let place = shown(&folder.join(FILE)).display().to_string();
        let prerequisite = |Needed { probe, message }| Prerequisite { probe, message };
        let prerequisites = self.prerequisites.into_iter().map(prerequisite).collect();
        Ok(Suite { prerequisites, tested_solutions, ..Suite::new(place, runner, supplied) })
    }
}

impl PublicCase {
    fn into_case(self, folder: &Path) -> Case {
        let named = |CaseFile { name, path }| NamedFile { name, path: folder.join(path) };
        let options = CaseOptions {
            place: FILE.into(),
            shows_output: false,
            arguments: self.arguments,
            command: self.command,
            input: self.input,
            files: self.files.into_iter().map(named).collect(),
            outputs: self.outputs,
            stderr: self.stderr,
            exit_code: self.exit_code.map(|exit| exit.0),
            expected_files: self.expected_files.into_iter().map(named).collect(),
            compare: self.comparing.mode.map(|mode| mode.0),
            ignore_case: self.comparing.ignore_case,
            prompts: self.comparing.prompts,
            time_limit: self.time_limit,
            memory_limit: self.memory_limit,
            checker_arguments: self.checker_arguments,
            validator_arguments: Vec::new(),
            score_file: self.score_file,
            member: self.member.map(|member| member.0),
        };
        let [input, answer] = ["in", "ans"].map(|ending| folder.join(format!("{}.{ending}", self.stem)));
        let Self { name, hint, points, has_answer, .. } = self;
        Case { name, hint, points, input, answer, has_answer, options: Arc::new(options), ..Case::default() }
    }
}
