//! Opens a problem in the judge's own format: a folder of cases, perhaps with a `problem.toml`.

use std::path::{Path, PathBuf};

use super::{case_tables, discover};
use crate::base::files::{self, shown};
use crate::config::{Config, GenerateTable, unused_keys};
use crate::model::{CompareMode, Context, Error, Prompts, Protocol, Result};
use crate::problem::{
    Authoring, BuildRules, CheckRules, Checker, Include, Location, Marking, Origin, Problem, RunRules, Source,
    SourceText, Validator, apply_marking, headers_beside, hiding, solution,
};

pub fn open(folder: &Path, project: &Config) -> Result<Problem> {
    let own_file = folder.join("problem.toml");
    let own = if own_file.exists() { Config::read(&own_file)? } else { Config::default() };
    let blamed = if own_file.exists() { shown(&own_file) } else { Path::new("judge.toml") };
    let (cases_folder, own_hidden) = (own.cases.clone(), own.hidden.clone().unwrap_or_default());
    let config = own.over(project);
    let suite = config.tests_table.as_ref().map(|table| table.suite(folder, &config.frameworks)).transpose()?;
    let supplied: Vec<_> =
        suite.iter().flat_map(|suite| suite.files.contents.keys()).map(|name| folder.join(name)).collect();
    let mut found = case_tables::cases_in(cases_folder.as_deref().unwrap_or(folder), &config.case_tables, &supplied)?;
    let name = project.nested_name.clone().unwrap_or_else(|| files::name_of(folder));
    let is_excluded = |case: &str| {
        config.exclude.iter().any(|pattern| pattern.matches(case)) || is_excluded_by(project, folder, case)
    };
    if !config.exclude.is_empty() || !project.exclude.is_empty() {
        found.cases.retain(|case| !is_excluded(&case.name));
        found.lone_answers.retain(|case, _| !is_excluded(case));
    }
    if !project.is_generating && config.generate_tables.is_empty() {
        found.refuse_lost_inputs()?;
    }
    if !own_file.exists() && config.checker.is_none() && config.interactor.is_none() {
        let around_cases = found.cases.iter().take(1).flat_map(|case| case.input.ancestors().skip(1));
        around_cases.take_while(|above| above.starts_with(folder)).try_for_each(refuse_unused_checker)?;
    }
    let marking = Marking {
        blamed: blamed.to_owned(),
        hidden: config.hidden.clone(),
        own_hidden,
        points: config.points.clone().unwrap_or_default(),
        groups: config.groups.clone().unwrap_or_default(),
        test_limits: if suite.is_some() { case_tables::take_limits_of_tests(&mut found.cases) } else { Vec::new() },
    };
    let mut problem = Problem { suite, ..assemble(name, folder, &config, found, blamed)? };
    problem.warnings.splice(..0, config.warnings.iter().cloned());
    unused_keys::note(&mut problem, &config, project, &blamed.to_string_lossy());
    let root = problem.location.cases.insert(cases_folder.unwrap_or_else(|| folder.to_owned()));
    problem.authoring.generation =
        GenerateTable::generation(&config.generate_tables, &problem.name, config.generator.as_ref(), root)?;
    // Patterns may name cases that do not exist yet.
    if project.is_generating || (problem.cases.is_empty() && !config.generate_tables.is_empty()) {
        return Ok(problem);
    }
    problem.missing_cases = problem.authoring.generation.missing(&problem.name);
    if problem.suite.is_some() {
        // Not every command lists the tests.
        hiding::apply(marking.hidden.as_deref(), folder, &mut problem.cases);
        problem.pending_marking = Some(marking);
    } else {
        apply_marking(&mut problem, &marking)?;
    }
    Ok(problem)
}

/// Whether the project's `exclude` fits what has this name within the problem in `folder`.
pub fn is_excluded_by(project: &Config, folder: &Path, inner: &str) -> bool {
    let name = || project.nested_name.clone().unwrap_or_else(|| files::name_of(folder));
    let is_only_problem = || project.cases.as_deref() == Some(folder) || folder.with_file_name("judge.toml").exists();
    project.exclude.iter().any(|pattern| {
        !pattern.matches(&name()) && pattern.matches(&format!("{}/{inner}", name()))
            || pattern.matches(inner) && is_only_problem()
    })
}

/// Some systems take a testlib checker for granted if it lies among the cases.
fn refuse_unused_checker(folder: &Path) -> Result<()> {
    let names = ["checker", "check", "chk", "spj", "interactor"];
    let mut paths = names.iter().flat_map(|name| ["cpp", "cc"].map(|end| folder.join(name).with_extension(end)));
    let Some(path) = paths.find(|path| path.is_file() && SourceText::of_files([path.clone()]).uses_testlib()) else {
        return Ok(());
    };
    let advice = "no setting names this testlib program, so right outputs could fail; put a problem.toml beside it, \
        with `checker` or `interactor` and protocol = \"testlib\", or an empty one to compare without it";
    Err(Error::in_file(shown(&path), advice))
}

/// A problem with no cases, for generated inputs.
pub fn of_settings(folder: &Path, project: &Config) -> Result<Problem> {
    assemble("generated inputs".into(), folder, project, discover::Discovered::default(), Path::new("judge.toml"))
}

/// The problem's own, and those of its groups.
fn validators(config: &Config, name: &str) -> Vec<Validator> {
    let groups = || config.groups.iter().flatten().map(|(name, group)| (name.clone(), group.patterns(name)));
    let of_groups = config.groups.iter().flatten().map(|(name, group)| (&group.validator, Some(group.patterns(name))));
    let validator = |(source, only): (&Option<Source>, _)| {
        let source = source.as_ref()?.for_problem(name);
        let code = config.groups.as_ref().map(|_| SourceText::of(&source));
        let is_told = code.is_some_and(|code| code.uses_testlib() || code.reads_flag("--group"));
        Some(Validator { only, groups: groups().filter(|_| is_told).collect(), ..Validator::native(source) })
    };
    [(&config.validator, None)].into_iter().chain(of_groups).filter_map(validator).collect()
}

fn assemble(
    name: String,
    folder: &Path,
    config: &Config,
    found: discover::Discovered,
    blamed: &Path,
) -> Result<Problem> {
    let warnings = found.warnings();
    let discover::Discovered { cases, links, .. } = found;
    if let Some(Source::Path(path)) = &config.checker
        && let Some(advice) = CompareMode::advice_on_stock_checker(&files::name_of(path)).filter(|_| !path.exists())
    {
        return Err(Error::in_file(blamed, advice));
    }
    check_combination(config).in_file(blamed)?;
    let program = |source: &Option<Source>| source.as_ref().map(|source| source.for_problem(&name));
    let checker = |source| Some(Checker { source: program(source)?, language: None, protocol: config.protocol? });
    let file_name =
        |file: &Option<String>| file.as_ref().map(|file| file.replace("{problem}", &files::name_of(name.as_ref())));
    let mut unchecked = Vec::new();
    let mut solutions = solution::in_folders(&folder.join("solutions"), &mut unchecked)?;
    let groups = config.groups.clone().unwrap_or_default();
    let faults = config.solution_tables.iter().filter_map(|table| table.apply(&mut solutions, &groups).err()).collect();
    let mut problem = Problem {
        name: name.clone(),
        location: Location { links, ..Location::new(folder, Origin::Native) },
        limits: config.limits(),
        setup: config.setup(),
        building: BuildRules {
            includes: includes(config)?,
            declared: config.submission_rules.clone(),
            libraries: config.libraries.clone(),
            takes_neighbours: true,
            resources: headers_beside(
                &[&config.checker, &config.interactor, &config.validator, &config.generator].map(program),
            )?,
            ..BuildRules::default()
        },
        running: RunRules {
            raw: config.raw.unwrap_or(false),
            input_file: file_name(&config.input_file),
            output_file: file_name(&config.output_file),
            ..RunRules::default()
        },
        checking: CheckRules {
            compare: config.compare.unwrap_or_default(),
            ignore_case: config.ignore_case.unwrap_or(false),
            prompts: config.prompts.unwrap_or_default(),
            checker: checker(&config.checker),
            interactor: checker(&config.interactor),
            passes: config.passes.filter(|&passes| passes > 1),
        },
        cases,
        policy: config.policy(),
        authoring: Authoring {
            reference: program(&config.reference),
            generator: program(&config.generator),
            validators: validators(config, &name),
            solutions,
            faults,
            unchecked,
            ..Authoring::default()
        },
        warnings,
        ..Problem::default()
    };
    case_tables::check(&problem.cases, &problem.checking)?;
    problem.share_points_equally();
    Ok(problem)
}

fn check_combination(config: &Config) -> Result<(), &'static str> {
    let has_program = config.checker.is_some() || config.interactor.is_some();
    let is_icpc = has_program && config.protocol == Some(Protocol::Icpc);
    let is_interactive = config.interactor.is_some();
    let mut named_files = config.input_file.iter().chain(&config.output_file);
    let faults = [
        // There is no default: read by another protocol's rules, a checker could accept everything.
        (
            has_program && config.protocol.is_none(),
            "say how the checker or interactor speaks: protocol = \"testlib\", \"icpc\" or \"cms\"",
        ),
        (
            is_interactive && config.protocol == Some(Protocol::Cms),
            "CMS communication managers are not supported; use a testlib or ICPC interactor",
        ),
        (
            is_interactive && is_icpc && config.checker.is_some(),
            "an ICPC interactor gives the verdict itself; remove `checker`",
        ),
        (
            config.passes.is_some_and(|passes| passes > 1) && !is_icpc,
            "`passes` needs a checker or interactor with protocol = \"icpc\"",
        ),
        (
            is_interactive && named_files.clone().next().is_some(),
            "an interactive problem cannot have `input_file` or `output_file`",
        ),
        (
            config.prompts.is_some_and(Prompts::needs_typing)
                && (is_interactive || config.passes.is_some_and(|passes| passes > 1)),
            "prompts cannot be ignored in an interactive or multi-pass problem; set prompts = \"compare\"",
        ),
        (
            named_files.any(|file| Path::new(file).file_name() != Some(file.as_ref())),
            "`input_file` and `output_file` must be plain file names",
        ),
    ];
    faults.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, fault)| Err(fault))
}

pub fn includes(config: &Config) -> Result<Vec<Include>> {
    let include = |path: &PathBuf| {
        path.metadata().map_err(|cause| format!("{cause}; it is listed in `include`")).in_file(shown(path))?;
        Ok(Include { languages: Vec::new(), path: path.clone() })
    };
    config.include.iter().flatten().map(include).collect()
}
