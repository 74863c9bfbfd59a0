//! Describes a problem's public part, and adds the files that the description names.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::private_files::PrivateFiles;
use super::support::Support;
use super::test_files;
use crate::base::files::{name_of, shown};
use crate::bundle::{Bundle, plain_name};
use crate::engine::{Engine, LoadedProblem};
use crate::formats::kit_file;
use crate::formats::kit_file::stored::{
    Building, CaseFile, Comparing, Exit, Included, KitFile, Member, Mode, Needed, PublicCase, StoredSetup, TestRunner,
    Tests, Tool, ToolRules,
};
use crate::model::{Error, Result};
use crate::problem::{
    Case, Checker, Conditions, Include, NamedFile, Penalties, Problem, ProgramRules, Runner, Setup, Source, Suite,
    UnitTest, WantedFile,
};
use crate::program::BuildSpec;
use crate::sandbox::Data;

struct Describer<'a> {
    bundle: &'a mut Bundle,
    problem: &'a Problem,
    support: Support<'a>,
    /// Of the cases' files, in lower case.
    stems: HashSet<String>,
}

pub fn describe(
    bundle: &mut Bundle,
    engine: &Engine,
    loaded: &LoadedProblem,
    private: &PrivateFiles,
) -> Result<KitFile> {
    let (problem, checking) = (&loaded.problem, &loaded.problem.checking);
    let tests = problem.suite.as_ref().map(|suite| test_files::choose(problem, suite, private, &mut bundle.warnings));
    let is_lost = |case: &Case| tests.as_ref().is_some_and(|tests| tests.lost.contains(case.name.as_str()));
    let on_own_code = Case::of_test("on your own code".into(), PathBuf::new(), UnitTest::default());
    let public: Vec<_> = match problem.tested_solutions() {
        Some(_) => vec![&on_own_code],
        None => problem.cases.iter().filter(|case| !case.hidden && !is_lost(case)).collect(),
    };
    let hidden_cases = problem.cases.len() - if problem.tested_solutions().is_some() { 0 } else { public.len() };
    if problem.building.has_secret_grader {
        return Err(Error::Input(format!("{} has no kit, since students must not read its grader", problem.name)));
    } else if public.is_empty() {
        let advice = "put a case in sample/, or public tests in a file of their own";
        return Err(Error::Input(format!("{} has no case that can go into a kit; {advice}", problem.name)));
    } else if hidden_cases == 0 {
        bundle
            .warnings
            .push("no case is hidden, so the kit has them all; hide some in secret/, or with `hidden`".into());
    }

    let needed = needed_by_tools(engine, problem)?;
    let of_cases = public.iter().flat_map(|case| case.options.files.iter().chain(&case.options.expected_files));
    let includes = problem.building.includes.iter().map(|include| &include.path);
    let paths = of_cases.map(|file| &file.path).chain(includes).chain(&problem.building.libraries).chain(&needed);
    let support = Support::new(&problem.location.folder, &paths.cloned().collect::<Vec<_>>(), private);
    let mut describer = Describer { bundle, problem, support, stems: HashSet::new() };
    let Penalties { memory_errors, using, .. } = problem.policy.penalties.clone();
    Ok(KitFile {
        format: kit_file::FORMAT,
        hidden_cases,
        is_package: problem.is_imported,
        limits: loaded.limits,
        conditions: describer.conditions(),
        setup: problem.setup.as_ref().map(|setup| describer.setup(setup)),
        building: describer.building(&needed)?,
        running: problem.running.clone(),
        comparing: Comparing {
            mode: Some(Mode(checking.compare)),
            ignore_case: Some(checking.ignore_case),
            prompts: Some(checking.prompts),
        },
        checker: checking.checker.as_ref().map(|checker| describer.tool("checker", checker)),
        interactor: checking.interactor.as_ref().map(|interactor| describer.tool("interactor", interactor)),
        passes: checking.passes,
        penalties: Penalties { memory_errors, using, ..Penalties::default() },
        suite: problem
            .suite
            .as_ref()
            .zip(tests.as_ref())
            .map(|(suite, tests)| describer.suite(suite, tests.files.iter().copied())),
        cases: public.into_iter().map(|case| describer.case(case)).collect::<Result<_>>()?,
    })
}

/// The checker and the interactor, with what they include, import or name among the problem's resources.
fn needed_by_tools(engine: &Engine, problem: &Problem) -> Result<Vec<PathBuf>> {
    let (mut needed, mut texts) = (Vec::new(), Vec::new());
    for Checker { source, language, .. } in problem.checking.checker.iter().chain(&problem.checking.interactor) {
        match source {
            Source::Command { build, .. } if !build.is_empty() => {
                let advice = "is built by a command, which a kit cannot run; give the path of its source";
                return Err(Error::Input(format!("{}: `{source}` {advice}", problem.name)));
            }
            Source::Command { run, folder, .. } => {
                let own = run.iter().filter(|word| Path::new(word).is_relative()).map(|word| folder.join(word));
                needed.extend(own.filter(|path| path.is_file()));
            }
            Source::Path(path) => {
                let code = engine.builder.gather(BuildSpec::of_tool(source, language.as_deref(), problem))?;
                let further = problem.building.programs.get(path).into_iter().flat_map(|own| &own.compiled_with);
                needed.extend([path].into_iter().chain(further).chain(code.shared_files()).cloned());
                texts.extend(code.files().map(|(_, text, _)| text.to_vec()));
            }
        }
    }
    while let Some(text) = texts.pop() {
        let word = |path: &Path| {
            name_of(&if problem.languages.is_source(path) { path.with_extension("") } else { path.into() })
        };
        for resource in &problem.building.resources {
            if !needed.contains(resource) && text.contains_str(word(resource)) {
                texts.extend(std::fs::read(resource));
                needed.push(resource.clone());
            }
        }
    }
    Ok(needed)
}

impl Describer<'_> {
    fn conditions(&mut self) -> Conditions {
        let conditions = self.problem.conditions.clone();
        for path in &conditions.sandbox.read {
            self.bundle
                .warnings
                .push(format!("programs may read {}, which the kit names but does not hold", path.display()));
        }
        if conditions.sandbox.env.iter().any(|entry| entry.contains('=')) {
            self.bundle.warnings.push("the kit holds the values of `env` in [sandbox]".into());
        }
        conditions
    }

    fn setup(&mut self, Setup { command, inputs, packages, .. }: &Setup) -> StoredSetup {
        for (name, content) in inputs {
            self.bundle.add(format!("{}/{}", kit_file::SETUP, name.display()), Data::Bytes(content.clone()));
        }
        if packages.is_empty() {
            self.bundle.warnings.push("the kit holds the command and the inputs of [setup]".into());
        }
        StoredSetup { command: command.clone(), inputs: inputs.keys().cloned().collect(), packages: packages.clone() }
    }

    fn building(&mut self, needed: &[PathBuf]) -> Result<Building> {
        let rules = &self.problem.building;
        for path in needed {
            match rules.generated_headers.iter().find(|(own, _)| !path.exists() && own.file_name() == path.file_name())
            {
                Some((_, text)) => {
                    self.bundle.add_text(&self.support.place_of(path).display().to_string(), text.clone())
                }
                None => _ = self.support.copy(self.bundle, path)?,
            }
        }
        if !rules.surroundings.is_empty() {
            self.bundle.warnings.push("the kit holds the code that is put before and after each submission".into());
        }
        let mut shared = |path: &PathBuf| {
            let advice = "is shared with students; check that it does not show how to solve the problem";
            self.bundle.warnings.push(format!("{} {advice}", shown(path).display()));
            self.support.copy(self.bundle, path)
        };
        let libraries = rules.libraries.iter().map(&mut shared).collect::<Result<_>>()?;
        let include = |own: &Include| Ok(Included { languages: own.languages.clone(), path: shared(&own.path)? });
        let includes = rules.includes.iter().map(include).collect::<Result<_>>()?;
        let places = |paths: &[PathBuf]| {
            paths.iter().filter(|it| needed.contains(it)).map(|it| self.support.place_of(it)).collect()
        };
        let of_tool = |(path, own): (&PathBuf, &ProgramRules)| {
            (
                self.support.place_of(path),
                ToolRules {
                    cpp_standard: own.cpp_standard,
                    compiled_with: places(&own.compiled_with),
                    additions: own.additions.clone(),
                },
            )
        };
        let is_filled_in = !needed.is_empty() || !rules.includes.is_empty();
        let as_written = |file: &WantedFile| {
            if matches!(file, WantedFile::Everything) { "**" } else { file.as_written() }.to_owned()
        };
        Ok(Building {
            files: rules.declared.files.as_ref().map(|all| all.iter().map(as_written).collect()),
            declares_languages: rules.declared.languages.is_some(),
            build: rules.declared.build.clone(),
            run: rules.declared.run.clone(),
            includes,
            driver: rules.driver,
            surroundings: rules.surroundings.clone(),
            additions: rules.additions.clone(),
            resources: places(&rules.resources),
            libraries,
            takes_neighbours: rules.takes_neighbours,
            constants: if is_filled_in { rules.constants.clone() } else { BTreeMap::new() },
            restrictions: rules.restrictions.clone(),
            cpp_standard: rules.cpp_standard,
            programs: rules.programs.iter().filter(|(path, _)| needed.contains(path)).map(of_tool).collect(),
        })
    }

    fn tool(&mut self, role: &str, Checker { source, language, protocol }: &Checker) -> Tool {
        self.bundle
            .warnings
            .push(format!("the {role} {source} is in the kit; check that it does not show how to solve the problem"));
        let (path, command) = match source {
            Source::Path(path) => (self.support.place_of(path), None),
            Source::Command { run, folder, .. } => {
                // Its words may name files below any folder above the problem's, so they are given their new places.
                let moved = |word: &String| match folder.join(word) {
                    file if Path::new(word).is_relative() && file.is_file() => {
                        format!("./{}", self.support.place_of(&file).display())
                    }
                    _ => word.clone(),
                };
                (PathBuf::new(), Some(run.iter().map(moved).collect()))
            }
        };
        Tool { path, command, language: language.clone(), protocol: *protocol }
    }

    fn suite<'n>(&mut self, suite: &Suite, names: impl Iterator<Item = &'n Path>) -> Tests {
        let files: Vec<_> = names.map(PathBuf::from).collect();
        for name in &files {
            let content = Data::Bytes(suite.files.contents[name].clone());
            self.bundle.add(format!("{}/{}", kit_file::TESTS, name.display()), content);
        }
        let runner = match suite.runner.clone() {
            Runner::Framework(framework) if suite.tested_solutions.is_some() => {
                TestRunner::OfStudent(framework.id, framework.settings)
            }
            Runner::Framework(framework) => TestRunner::Framework(framework.id, framework.settings),
            Runner::Xml(runner) => TestRunner::Xml(runner),
            Runner::Autograder => TestRunner::Autograder,
            Runner::Steps(framework) => TestRunner::Steps(framework.id, framework.settings),
        };
        // Their words may come from hidden tests.
        let has_hidden = self.problem.cases.iter().any(|case| case.hidden);
        let shown = if has_hidden { Vec::new() } else { suite.prerequisites.clone() };
        let prerequisites = shown.into_iter().map(|it| Needed { probe: it.probe, message: it.message }).collect();
        Tests { runner, files, prerequisites }
    }

    fn case(&mut self, case: &Case) -> Result<PublicCase> {
        let options = (*case.options).clone();
        let plain: Vec<_> =
            case.name.split('/').map(|part| plain_name(part).chars().take(100).collect::<String>()).collect();
        let mut stems = (1..).map(|count| {
            format!("data/{}{}", plain.join("/"), if count > 1 { format!("-{count}") } else { String::new() })
        });
        let stem = stems.find(|stem| self.stems.insert(stem.to_lowercase())).unwrap_or_default();
        // What a table holds is written too, for the student to read.
        let answer = options.outputs.as_ref().map(|all| all.first().cloned().unwrap_or_default());
        for (ending, inline, file) in
            [("in", &options.input, Some(&case.input)), ("ans", &answer, case.has_answer.then_some(&case.answer))]
        {
            match (inline, file) {
                (Some(text), _) if !text.is_empty() => self.bundle.add_text(&format!("{stem}.{ending}"), text.clone()),
                (None, Some(file)) => self.bundle.copy(file, &format!("{stem}.{ending}"))?,
                _ => {}
            }
        }
        let mut copy = |all: Vec<NamedFile>| {
            let moved = |NamedFile { name, path }: NamedFile| {
                Ok(CaseFile { name, path: self.support.copy(self.bundle, &path)? })
            };
            all.into_iter().map(moved).collect::<Result<Vec<_>>>()
        };
        Ok(PublicCase {
            name: case.name.clone(),
            hint: case.hint.clone(),
            points: case.points,
            stem,
            input: options.input,
            outputs: options.outputs,
            has_answer: case.has_answer,
            arguments: options.arguments,
            command: options.command,
            files: copy(options.files)?,
            stderr: options.stderr,
            exit_code: options.exit_code.map(Exit),
            expected_files: copy(options.expected_files)?,
            comparing: Comparing {
                mode: options.compare.map(Mode),
                ignore_case: options.ignore_case,
                prompts: options.prompts,
            },
            time_limit: options.time_limit,
            memory_limit: options.memory_limit,
            checker_arguments: options.checker_arguments,
            score_file: options.score_file,
            member: options.member.map(Member),
        })
    }
}
