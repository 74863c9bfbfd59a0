//! Collects the files of one build: the program's own, and those that its problem supplies.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use super::manifest::{Code, Purpose, Recipe};
use super::sources::Sources;
use super::spec::{BuildSpec, Part, Role};
use super::{own_files, shared_code, suite_recipe};
use crate::base::files::{self, shown};
use crate::language::Language;
use crate::model::{ByteSize, Error, Result};
use crate::problem::{Additions, BuildRules, DriverRule, Include, Problem, Suite, Surroundings, TestedSolution};
use crate::sandbox::Secrets;

const PYTHON_MAIN: &str = "__main__.py";

pub fn sources(path: &Path, spec: BuildSpec, secrets: &Secrets) -> Result<Code> {
    let mut code = without_shared_code(path, spec, secrets)?;
    if let Code::Sources(recipe) = &mut code {
        recipe.shared = shared_code::find(path, [&recipe.sources, &recipe.resources], &recipe.language, spec, secrets)?;
    }
    Ok(code)
}

fn without_shared_code(path: &Path, spec: BuildSpec, secrets: &Secrets) -> Result<Code> {
    let (problem, rules) = (spec.problem, &spec.problem.building);
    let recipe =
        |sources, language| Recipe::new(sources, language, problem.conditions.compile_limits, Purpose::Program);
    let (mut sources, choice) = own_files::read(path, spec, secrets)?;
    let (is_selected, choice) = (choice.is_some(), choice.unwrap_or_default());
    if let Some(reason) = choice.refusal {
        return Ok(Code::Refused { language: String::new(), reason: with_accepted_languages(reason, spec) });
    }
    if let Some(suite) = problem.suite_laid_over().filter(|_| spec.part != Part::Program) {
        // A student's tests are built later, with each solution.
        if suite.tested_solutions.is_some() {
            let language = suite.runner.framework().and_then(|framework| framework.language.as_deref());
            sources.decode();
            let tests = recipe(sources, Arc::clone(problem.languages.named(language.unwrap_or_default())?));
            let (build, run) = (Some(Vec::new()), Some(vec!["true".into()]));
            let unbuilt = Recipe { build, run, needs_program: false, notes: choice.notes, ..tests };
            return Ok(Code::Sources(Box::new(unbuilt)));
        }
        let included = read_all(Include::paths_for(&rules.includes, None), rules)?;
        let mut recipe = suite_recipe::new(sources, included, suite, problem, spec.part, spec.role)?;
        recipe.notes.splice(..0, choice.notes);
        return Ok(Code::Sources(Box::new(recipe)));
    }
    let size = ByteSize(sources.0.values().map(|content| content.len() as u64).sum());
    if spec.role != Role::Submission {
        fill_constants(&mut sources, rules);
    }
    let has_scripts = path.is_dir() && ["build", "run"].iter().any(|name| sources.0.contains_key(Path::new(name)));
    if spec.role == Role::Tool && has_scripts {
        let scripts = recipe(sources, Arc::new(Language::of_scripts()));
        return Ok(Code::Sources(Box::new(Recipe { working_files: vec![PathBuf::new()], ..scripts })));
    }

    let mut resources = Sources(sources.0.extract_if(.., |name, _| choice.beside.contains(name)).collect());
    let language = language_of(path, &sources, choice.entry.as_deref(), spec)?;
    let is_restricted = matches!(spec.role, Role::Submission | Role::Solution);
    if is_restricted && let Some(reason) = rules.restrictions.objection(&language.id, size) {
        return Ok(Code::Refused { language: language.name().to_owned(), reason });
    }
    resources.decode();
    let entry = spec.entry.map(Path::to_owned).or(choice.entry);
    let mut recipe = Recipe { entry, resources, notes: choice.notes, ..recipe(sources, language) };
    if spec.role != Role::Tool {
        declare(&mut recipe, path, spec);
    }
    if let Some(surroundings) = rules.surroundings.get(&recipe.language.id).filter(|_| spec.role == Role::Submission) {
        surround(&mut recipe, surroundings);
    }
    // A Makefile names the files, so they must keep their names.
    if recipe.build.is_some() || recipe.language.extensions().is_empty() {
        recipe.sources.decode();
    } else {
        recipe.sources.tidy(&recipe.language, &mut recipe.entry);
    }
    if problem.conventions.starts_at_python_main && spec.entry.is_none() {
        let python_main = recipe.sources.in_language(&recipe.language).find(|name| *name == PYTHON_MAIN).cloned();
        recipe.entry = python_main.or(recipe.entry);
    }
    add_further_sources(&mut recipe, path, rules)?;
    if spec.role == Role::Tool {
        add_resources(&mut recipe, rules)?;
        return Ok(Code::Sources(Box::new(recipe)));
    }
    if problem.conventions.shows_submitted_files {
        recipe.working_files = recipe.sources.0.keys().chain(recipe.resources.0.keys()).cloned().collect();
    }
    recipe.has_spare_sources = is_selected && recipe.build.is_none() && !recipe.language.starts_from_file();
    let is_one_file = path.is_file() || (is_selected && recipe.sources.0.len() == 1);
    add_includes(&mut recipe, is_one_file, rules)?;
    Ok(Code::Sources(Box::new(recipe)))
}

/// One of the teacher's solutions, with the tests of `suite`.
pub fn tested(solution: &TestedSolution, suite: &Suite, problem: &Problem, part: Part) -> Result<Code> {
    let included = read_all(Include::paths_for(&problem.building.includes, None), &problem.building)?;
    let recipe = suite_recipe::new(Sources(solution.files.clone()), included, suite, problem, part, Role::Solution)?;
    Ok(Code::Sources(Box::new(recipe)))
}

/// A student whose file is absent may have written it in another language.
fn with_accepted_languages(reason: String, spec: BuildSpec) -> String {
    match &spec.problem.building.restrictions.languages {
        Some(ids) => format!("{reason}; this problem accepts only {}", ids.join(", ")),
        None => reason,
    }
}

/// It comes before the files are named, since the class that starts a program may be in the added code.
fn surround(recipe: &mut Recipe, surroundings: &Surroundings) {
    recipe.sources.decode();
    let lone = recipe.sources.0.keys().next().filter(|_| recipe.sources.0.len() == 1);
    let main = recipe.entry.as_ref().or(lone).or_else(|| recipe.sources.main_file(&recipe.language).ok()).cloned();
    if let Some(code) = main.and_then(|name| recipe.sources.0.get_mut(&name)) {
        *code = surroundings.around(code);
    }
}

/// Gives the recipe the problem's own commands for building and running.
fn declare(recipe: &mut Recipe, path: &Path, spec: BuildSpec) {
    let declared = &spec.problem.building.declared;
    recipe.needs_program = spec.problem.cases.is_empty()
        || spec.problem.cases.iter().any(|case| case.options.command.is_none() && !case.is_in_suite());
    (recipe.build, recipe.run) = (declared.build.clone(), declared.run.clone());
    if own_files::is_lone_solution(path, spec) && !recipe.language.extensions().is_empty() {
        // Whatever its language, it can stand in for `./wc`, but not for `java Main`.
        recipe.build = None;
        recipe.run.take_if(|run| run.first().is_none_or(|first| !first.starts_with("./")));
    }
}

fn language_of(path: &Path, sources: &Sources, entry: Option<&Path>, spec: BuildSpec) -> Result<Arc<Language>> {
    let (languages, rules) = (&spec.problem.languages, &spec.problem.building);
    let mut files = sources.listed();
    // A project in C may have more test scripts in Python than sources.
    if let Some(entry) = entry {
        files.retain(|(name, _)| name.extension() == entry.extension());
    }
    // A declared command runs something else than the schema or the notebook that lies there.
    if spec.role != Role::Tool && (rules.declared.run.is_some() || rules.declared.build.is_some()) {
        let ids = rules.restrictions.languages.as_deref().unwrap_or_default();
        let is_declared = |name: &Path| languages.0.iter().any(|it| ids.contains(&it.id) && it.takes(name));
        files.retain(|(name, _)| languages.is_source(name) || is_declared(name));
    }
    // Several languages share an extension, and the problem may have declared one that is never guessed.
    let declared = || {
        let ids = rules.restrictions.languages.as_ref().filter(|_| rules.declared.is_declared())?;
        let mut accepted = languages.0.iter().filter(|language| ids.contains(&language.id));
        let guess = languages.guess(&files).filter(|guess| ids.contains(&guess.id));
        guess.or_else(|| accepted.find(|language| files.iter().any(|(name, _)| language.takes(name))))
    };
    let language = match spec.language {
        Some(name) => languages.named(name)?,
        None => match declared().or_else(|| languages.guess(&files)) {
            Some(language) => language,
            None if spec.role != Role::Tool && (rules.declared.run.is_some() || rules.declared.build.is_some()) => {
                return Ok(Arc::new(Language::unknown()));
            }
            None => {
                let advice =
                    format!("cannot tell what language this is; name one with --language: {}", languages.ids());
                return Err(Error::in_file(shown(path), advice));
            }
        },
    };
    let standard = rules.programs.get(path).and_then(|own| own.cpp_standard).or(rules.cpp_standard);
    Ok(standard.and_then(|year| language.with_cpp_standard(year)).map_or_else(|| Arc::clone(language), Arc::new))
}

/// Adds what the problem compiles with its program at `path`, whose own files win.
fn add_further_sources(recipe: &mut Recipe, path: &Path, rules: &BuildRules) -> Result<()> {
    let mut further = read_all(rules.programs.get(path).iter().flat_map(|own| &own.compiled_with), rules)?;
    further.0.retain(|name, _| !recipe.sources.0.contains_key(name));
    fill_constants(&mut further, rules);
    if let Some(own) = rules.programs.get(path) {
        further.0.append(&mut apply(&own.additions, recipe).0);
        if own.additions.texts.contains_key(Path::new(PYTHON_MAIN)) {
            recipe.entry = Some(PYTHON_MAIN.into());
        }
    }
    add_sources(recipe, further);
    Ok(())
}

/// Changes the recipe's language, and returns the sources that are to be added.
fn apply(additions: &Additions, recipe: &mut Recipe) -> Sources {
    if !additions.flags.is_empty() || !additions.variables.is_empty() {
        let row = &mut Arc::make_mut(&mut recipe.language).row;
        row.compile.iter_mut().for_each(|words| words.extend_from_slice(&additions.flags));
        row.env.get_or_insert_default().extend(additions.variables.clone());
    }
    Sources(additions.texts.iter().map(|(name, text)| (name.clone(), text.clone().into_bytes())).collect())
}

/// Completes the recipe of a tool.
fn add_resources(recipe: &mut Recipe, rules: &BuildRules) -> Result<()> {
    recipe.resources = read_all(&rules.resources, rules)?;
    fill_constants(&mut recipe.resources, rules);
    let names = recipe.sources.0.keys().chain(recipe.resources.0.keys());
    let data = names.filter(|name| !recipe.language.takes(name) && !files::is_header(name));
    recipe.working_files = data.cloned().collect();
    Ok(())
}

/// Completes the recipe of a submission. The problem's files win over its own.
fn add_includes(recipe: &mut Recipe, is_one_file: bool, rules: &BuildRules) -> Result<()> {
    let mut included = read_all(Include::paths_for(&rules.includes, Some(&recipe.language.id)), rules)?;
    let with_constants = fill_constants(&mut included, rules);
    if let Some(additions) = rules.additions.get(&recipe.language.id) {
        included.0.append(&mut apply(additions, recipe).0);
    }
    if let Some(driver) = driver_in(&included, &recipe.language, rules.driver) {
        make_way_for(&driver, recipe, is_one_file, rules);
        recipe.entry = Some(driver);
    } else if let Some(same) =
        included.0.keys().find(|name| rules.has_secret_grader && recipe.sources.0.contains_key(*name))
    {
        // A student cannot know which name to avoid.
        make_way_for(same, recipe, is_one_file, rules);
    }
    // Each run gets the included files from where the problem keeps them, but there they lack the constants.
    let is_own = |name: &PathBuf| recipe.sources.0.contains_key(name) || recipe.resources.0.contains_key(name);
    recipe.working_files.retain(|name| is_own(name) && !included.0.contains_key(name));
    recipe.working_files.extend(with_constants.iter().cloned());
    recipe.filled_in = with_constants;
    if recipe.build.is_some() {
        included.decode();
    }
    recipe.supplied = included.0.keys().cloned().collect();
    add_sources(recipe, included);
    Ok(())
}

/// The included file that starts the program and calls the submission.
fn driver_in(included: &Sources, language: &Language, rule: DriverRule) -> Option<PathBuf> {
    let called = |stem: &str| {
        included.in_language(language).find(|name| name.file_stem().is_some_and(|own| own.eq_ignore_ascii_case(stem)))
    };
    let python_main = included.in_language(language).find(|name| *name == PYTHON_MAIN);
    let grader = if rule == DriverRule::Polygon { called("grader") } else { None };
    python_main.or(called("main")).or(grader).cloned()
}

/// Renames the submission's main file where `rules` say so.
fn make_way_for(driver: &Path, recipe: &mut Recipe, is_one_file: bool, rules: &BuildRules) {
    let Ok(own) = recipe.sources.main_file(&recipe.language).cloned() else { return };
    let is_renamed = match rules.driver {
        _ if rules.module_name.is_some() => true,
        DriverRule::Icpc => false,
        DriverRule::Native => is_one_file && own == driver,
        DriverRule::Polygon => own == driver || driver.extension().is_some_and(|ending| ending == "py"),
    };
    let new_name = Path::new(rules.module_name.as_deref().unwrap_or("solution"))
        .with_added_extension(driver.extension().unwrap_or_default());
    if is_renamed
        && !recipe.sources.0.contains_key(&new_name)
        && let Some(content) = recipe.sources.0.remove(&own)
    {
        recipe.sources.0.insert(new_name, content);
    }
}

fn add_sources(recipe: &mut Recipe, mut added: Sources) {
    let language = &recipe.language;
    if language.starts_from_class() {
        // javac refuses a stray Latin-1 byte in these too.
        let code = added.0.iter_mut().filter(|(name, _)| language.takes_exactly(name));
        code.for_each(|(_, content)| *content = content.to_str_lossy().into_owned().into_bytes());
    } else if recipe.entry.is_none() && !added.0.is_empty() {
        // With the added files, it might no longer be clear which one to start from.
        recipe.entry = recipe.sources.main_file(language).ok().cloned();
    }
    recipe.sources.0.append(&mut added.0);
}

/// Reads some of the problem's files and folders. Of two files with one name, the later counts.
fn read_all<'a>(paths: impl IntoIterator<Item = &'a PathBuf>, rules: &BuildRules) -> Result<Sources> {
    let mut all = Sources::default();
    for path in paths {
        all.0.append(&mut Sources::read(path, true, |inner| rules.ignored.contains(inner))?.0);
    }
    Ok(all)
}

/// Returns the names of the files that held any.
fn fill_constants(sources: &mut Sources, rules: &BuildRules) -> Vec<PathBuf> {
    let mut changed = Vec::new();
    for (file, content) in &mut sources.0 {
        if rules.constants.keys().any(|name| content.contains_str(name)) {
            rules.constants.iter().for_each(|(name, value)| *content = content.replace(name, value));
            changed.push(file.clone());
        }
    }
    changed
}
