//! Lays a suite's files over a submission, and says how to build and start the two together.

mod java;
mod programs;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::compiler::COMPILER_CACHE;
use super::java::move_to_packages;
use super::manifest::{Purpose, Recipe};
use super::notebooks;
use super::sources::Sources;
use super::spec::{Part, Role};
use crate::language::{Language, notebook};
use crate::model::{ByteSize, Limits, Result};
use crate::problem::{ExpectedNames, Framework, Problem, Runner, Suite};

const STEERING_FILES: [&str; 6] =
    ["conftest.py", "pytest.ini", ".pytest.ini", "pytest.toml", "tox.ini", "junit-platform.properties"];
const PYTHON_MODULES: [&str; 6] = ["unittest", "pytest", "_pytest", "pluggy", "sitecustomize", "usercustomize"];
const MAX_ROOTS: usize = 200;
/// Where each is compiled by itself, so many test files share one time limit for compiling.
const TEST_FILES_PER_LIMIT: usize = 2;

/// `own` are the submission's files, and `included` the problem's `include`.
pub fn new(
    own: Sources,
    included: Sources,
    suite: &Suite,
    problem: &Problem,
    part: Part,
    role: Role,
) -> Result<Recipe> {
    let mut recipe = laid_over(own, included, suite, problem, part, role)?;
    if let Some(framework) = suite.runner.framework().filter(|framework| framework.makes_programs)
        && let Some(self_test) = programs::self_test(framework, suite)
    {
        let first = laid_over(Sources::default(), Sources::default(), &self_test, problem, Part::Suite, Role::Tool)?;
        let limits = Limits { time: Limits::TOOL.time * 5, ..Limits::TOOL };
        let if_failed = format!("{} does not work here; {}", framework.name(), framework.remedy());
        recipe.warm_up = Some(Box::new((Recipe { purpose: Purpose::WarmUp, limits, ..first }, if_failed)));
    }
    Ok(recipe)
}

fn laid_over(
    mut own: Sources,
    mut included: Sources,
    suite: &Suite,
    problem: &Problem,
    part: Part,
    role: Role,
) -> Result<Recipe> {
    let mut supplied = supplied_for(part, suite, problem);
    own.0.retain(|name, _| !is_ignored(name, &suite.runner) && !suite.files.contents.contains_key(name));
    if matches!(part, Part::PublicTests | Part::OwnModules) {
        let hidden: Vec<_> =
            suite.public.hidden_files.iter().filter_map(|name| suite.files.contents.get(name)).collect();
        included.0.retain(|_, text| !hidden.contains(&&*text));
    }
    if suite.runner.framework().is_some_and(Framework::runs_notebooks) {
        notebooks::list_for_tests(&mut own, suite, problem);
    }
    let expected = expected_names(&own, suite, problem, role);
    let (mut notes, mut limits) = (Vec::new(), problem.conditions.compile_limits);
    let (language, build, run) = match &suite.runner {
        Runner::Framework(framework) => {
            let language = problem.languages.named(framework.language.as_deref().unwrap_or_default())?;
            [&mut own, &mut included, &mut supplied].into_iter().for_each(|files| tidy(files, language));
            let (libraries, mut tests) = (libraries(language, &supplied), test_files(&supplied, framework, language));
            if language.starts_from_class() {
                notes = java::fit(&mut own, &mut supplied, &expected);
            }
            if framework.has_lists() {
                supplied.0.extend(programs::lists(&own, [&supplied, &included], &tests, &expected).0);
            }
            if framework.makes_programs {
                // Those that run apart have a build of their own.
                let is_apart = |name: &PathBuf| !suite.public.cases.is_empty() && suite.public.files.contains(name);
                tests.retain(|name| part != Part::OwnModules && !(part == Part::Suite && is_apart(name)));
                limits.time *= tests.len().div_ceil(TEST_FILES_PER_LIMIT).max(1) as u32;
            } else if part == Part::OwnModules {
                let is_used =
                    |name: &&PathBuf| suite.files.mention(&name.file_stem().unwrap_or_default().to_string_lossy());
                tests = own.in_language(language).filter(is_used).cloned().collect();
            }
            let fill = |words: &[String]| fill(words, framework, language, &libraries, &tests);
            (with_allowance(language, framework), fill(&framework.compile), Some(fill(&framework.run)))
        }
        // Shell lines name the files, so they must keep their names.
        Runner::Xml(_) | Runner::Steps(_) | Runner::Autograder => {
            [&mut own, &mut included, &mut supplied].into_iter().for_each(Sources::decode);
            (Arc::new(Language::unknown()), problem.building.declared.build.clone().unwrap_or_default(), None)
        }
    };
    let runner_files = suite.runner.framework().into_iter().flat_map(Framework::runner_files);
    let laid_over: Vec<_> = included.0.into_iter().chain(supplied.0).chain(runner_files).collect();
    let mut supplied: BTreeSet<_> = laid_over.iter().map(|(name, _)| name.clone()).collect();
    let mut sources = own;
    laid_over.into_iter().for_each(|(name, content)| sources.lay_over(name, content));
    if sources.0.contains_key(Path::new(".judge/judge_files.py")) {
        let name = PathBuf::from(".judge/files.json");
        sources.0.insert(name.clone(), list_of_python_files(&sources, &supplied, &expected));
        supplied.insert(name);
    }
    let recipe = Recipe::new(sources, language, limits, Purpose::Suite);
    Ok(Recipe { build: Some(build), run, supplied, notes, needs_program: false, ..recipe })
}

fn with_allowance(language: &Arc<Language>, framework: &Framework) -> Arc<Language> {
    let mut language = Arc::clone(language);
    if let Some(extra) = framework.extra_memory {
        let own = &mut Arc::make_mut(&mut language).row.extra_memory;
        *own = Some(ByteSize(own.unwrap_or_default().0 + extra.0));
    }
    language
}

fn supplied_for(part: Part, suite: &Suite, problem: &Problem) -> Sources {
    let mut files = suite.files.contents.clone();
    match part {
        // A command may name a hidden test's file, so an empty one stands in for it.
        Part::OwnModules if matches!(suite.runner, Runner::Xml(_)) => {
            files.retain(|name, _| suite.public.files.contains(name) || problem.languages.is_source(name));
            files.iter_mut().filter(|(name, _)| !suite.public.files.contains(*name)).for_each(|(_, text)| text.clear());
        }
        Part::PublicTests | Part::OwnModules => files.retain(|name, _| suite.public.files.contains(name)),
        Part::AlteredTests => files.extend(suite.altered.files.clone()),
        Part::Suite | Part::Program => {}
    }
    Sources(files)
}

/// A kit has no reference solution, so there the declared files are all that is known.
fn expected_names(own: &Sources, suite: &Suite, problem: &Problem, role: Role) -> ExpectedNames {
    let mut names = ExpectedNames::default();
    if role == Role::Submission {
        names = suite.expected.clone();
        problem.building.declared.names().for_each(|name| names.add(name.as_ref(), b""));
    } else {
        own.0
            .iter()
            .filter(|(name, text)| problem.languages.is_built_source(name, text))
            .for_each(|(name, text)| names.add(name, text));
    }
    names
}

/// What `judge_files.py` reads.
fn list_of_python_files(sources: &Sources, supplied: &BTreeSet<PathBuf>, expected: &ExpectedNames) -> Vec<u8> {
    let is_python = |name: &Path| name.extension().is_some_and(|end| end == "py");
    let python = sources.0.keys().filter(|name| is_python(name) || notebook::is_listing(name, &sources.0[*name]));
    let (supplied, own): (Vec<_>, Vec<_>) =
        python.filter_map(|name| name.to_str()).partition(|name| supplied.contains(Path::new(name)));
    let ExpectedNames { modules, definitions } = expected;
    serde_json::json!({ "own": own, "supplied": supplied, "modules": modules, "definitions": definitions })
        .to_string()
        .into()
}

/// Whether a student's file could steer the runner, or pass for its results.
fn is_ignored(name: &Path, runner: &Runner) -> bool {
    // A shell line may start Python in this folder.
    let is_in_place_of_python = || {
        STEERING_FILES.iter().any(|file| name.ends_with(file))
            || PYTHON_MODULES
                .iter()
                .any(|module| name.starts_with(module) || name.with_extension("") == Path::new(module))
    };
    match runner {
        Runner::Xml(_) | Runner::Steps(_) | Runner::Autograder if is_in_place_of_python() => true,
        Runner::Framework(framework) | Runner::Steps(framework) => {
            let is_steps = matches!(runner, Runner::Steps(_));
            // A step may build the student's project from this file.
            let is_needed = is_steps && name == Path::new("pyproject.toml");
            let is_runners = !is_steps && (name.starts_with(".judge") || name.starts_with(COMPILER_CACHE));
            is_runners || !is_needed && name.iter().any(|part| framework.ignores(&part.to_string_lossy()))
        }
        Runner::Xml(runner) => name.starts_with(&runner.results),
        Runner::Autograder => false,
    }
}

fn tidy(files: &mut Sources, language: &Language) {
    // A lone file would be taken for a source, whatever it is.
    if files.0.keys().any(|name| language.takes(name)) {
        files.tidy(language, &mut None);
    }
    if language.starts_from_class() {
        move_to_packages(files);
    }
}

/// The teacher's own part of the class path.
fn libraries(language: &Language, supplied: &Sources) -> Vec<String> {
    let is_jar = |name: &&Path| name.extension().is_some_and(|end| end == "jar");
    let names = || supplied.0.keys().map(PathBuf::as_path);
    // A test finds its data on the class path, whose root may be any folder above that data.
    let data = names().filter(|name| !language.takes(name) && !is_jar(name));
    let roots: BTreeSet<_> =
        data.flat_map(|name| name.ancestors().skip(1)).filter(|root| root.parent().is_some()).collect();
    let all = names().filter(is_jar).chain(roots.into_iter().take(MAX_ROOTS)).chain([Path::new("src/main/resources")]);
    all.map(|path| format!("{{dir}}/{}", path.display())).collect()
}

fn fill(
    words: &[String],
    framework: &Framework,
    language: &Language,
    own: &[String],
    tests: &[PathBuf],
) -> Vec<String> {
    let text = |name: &PathBuf| name.to_string_lossy().into_owned();
    let libraries = framework.settings.libraries.iter().flatten().map(text).chain(own.iter().cloned());
    let libraries = libraries.collect::<Vec<_>>().join(":");
    let tool = |command: &[String]| command.first().cloned().into_iter().collect();
    let fill = |word: &String| match word.as_str() {
        "{compiler}" => tool(language.compile()),
        "{runtime}" => tool(language.run()),
        "{flags}" => {
            let is_flag = |word: &&str| ["-std=", "-D", "-f", "-I", "-L", "-l"].iter().any(|it| word.starts_with(it));
            vec![language.compile().iter().map(String::as_str).filter(is_flag).collect::<Vec<_>>().join("\n")]
        }
        "{precompiles}" => vec![language.row.precompiled_header.as_ref().is_some_and(|it| !it.is_empty()).to_string()],
        "{tests}" => tests.iter().map(text).collect(),
        _ => vec![word.replace("{libraries}", &libraries)],
    };
    words.iter().flat_map(fill).collect()
}

/// The sources that are not just helpers: those that are named like tests, or that seem to hold any.
fn test_files(supplied: &Sources, framework: &Framework, language: &Language) -> Vec<PathBuf> {
    let holds_tests = |name: &PathBuf| {
        let text = String::from_utf8_lossy(&supplied.0[name]);
        name.file_stem().is_some_and(|stem| stem.to_string_lossy().to_lowercase().contains("test"))
            || ["def test", "Test"].iter().any(|sign| text.contains(sign))
    };
    let is_companion = |name: &PathBuf| framework.companions.iter().any(|companion| name.ends_with(companion));
    let is_test = |(name, text): &(&PathBuf, &Vec<u8>)| {
        framework.is_test_file(name, text).unwrap_or_else(|| language.takes_exactly(name) && holds_tests(name))
    };
    supplied.0.iter().filter(is_test).map(|(name, _)| name).filter(|name| !is_companion(name)).cloned().collect()
}
