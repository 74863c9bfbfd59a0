//! Opens a problem in the judge's own format: a folder of cases, perhaps with a `problem.toml`.

use std::path::{Path, PathBuf};

use super::request::OpenRequest;
use super::{case_tables, check50, databases, discover, student_tests};
use crate::base::files::{self, shown};
use crate::config::{ConfigFile, GenerateTable, ProblemConfig, ProblemSettings, unused_keys};
use crate::language::Language;
use crate::model::{CompareMode, Context, Error, Protocol, Result};
use crate::problem::{
    Authoring, BuildRules, CasePatterns, CheckRules, Checker, Include, Problem, RunRules, Source, SourceText,
    Validator, apply_patterns, headers_beside, hiding, labelled_solutions,
};

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let own_file = folder.join("problem.toml");
    let file = if own_file.exists() { ConfigFile::read(&own_file)? } else { ConfigFile::new(&own_file, "") };
    let blamed = if own_file.exists() { shown(&own_file) } else { Path::new("judge.toml") };
    let config = ProblemConfig::new(&file, request.project)?;
    let (settings, cases_folder) = (&config.settings, config.cases_folder.as_deref().unwrap_or(folder));
    let suite = settings.tests.as_ref().map(|table| table.suite(folder, &settings.frameworks)).transpose()?;
    let supplied: Vec<_> =
        suite.iter().flat_map(|suite| suite.files.contents.keys()).map(|name| folder.join(name)).collect();
    let mut found = case_tables::cases_in(cases_folder, &config.case_tables, &supplied)?;
    if settings.database.is_some() {
        databases::add_lone_answers(&mut found, cases_folder);
    }
    let name = request.nested_name.map_or_else(|| files::name_of(folder), String::from);
    let is_excluded = |case: &str| {
        config.exclude.iter().any(|pattern| pattern.matches(case)) || is_excluded_by(request, folder, case)
    };
    if !config.exclude.is_empty() || !request.project.keys.exclude.is_empty() {
        found.cases.retain(|case| !is_excluded(&case.name));
        found.lone_answers.retain(|case, _| !is_excluded(case));
    }
    if !request.is_generating && config.generate_tables.is_empty() {
        found.refuse_lost_inputs()?;
    }
    if !own_file.exists() && !settings.has_program() {
        let around_cases = found.cases.iter().take(1).flat_map(|case| case.input.ancestors().skip(1));
        around_cases.take_while(|above| above.starts_with(folder)).try_for_each(refuse_unused_checker)?;
    }
    let patterns = CasePatterns {
        blamed: blamed.to_owned(),
        hidden: settings.hidden.clone(),
        own_hidden: config.own_hidden.clone(),
        points: settings.points.clone(),
        groups: settings.groups.clone(),
        test_limits: if suite.is_some() { case_tables::take_limits_of_tests(&mut found.cases) } else { Vec::new() },
    };
    let mut problem = Problem { suite, ..assemble(name, folder, &config, found, blamed)? };
    check50::complete(&mut problem, |key| config.written_keys.has(key) || request.project.written_keys.has(key))?;
    problem.warnings.splice(..0, config.warnings.iter().cloned());
    unused_keys::note(&mut problem, &config, request.project, &blamed.to_string_lossy());
    problem.location.cases = Some(cases_folder.to_owned());
    problem.authoring.generation =
        GenerateTable::generation(&config.generate_tables, &problem.name, settings.generator.as_ref(), cases_folder)?;
    // Patterns may name cases that do not exist yet.
    if request.is_generating || (problem.cases.is_empty() && !config.generate_tables.is_empty()) {
        return Ok(problem);
    }
    problem.missing_cases = problem.authoring.generation.missing(&problem.name);
    if let Some(table) = &settings.student_tests {
        student_tests::apply(table, &mut problem)?;
        apply_patterns(&mut problem, &patterns)?;
    } else if problem.suite.is_some() {
        // Not every command lists the tests.
        hiding::apply(patterns.hidden.as_deref(), folder, &mut problem.cases);
        problem.pending_marking = Some(patterns);
    } else {
        apply_patterns(&mut problem, &patterns)?;
    }
    Ok(problem)
}

/// Whether the project's `exclude` fits what has this name within the problem in `folder`.
pub fn is_excluded_by(request: OpenRequest, folder: &Path, inner: &str) -> bool {
    let name = || request.nested_name.map_or_else(|| files::name_of(folder), String::from);
    let is_only_problem =
        || request.project.problems_folder.as_deref() == Some(folder) || folder.with_file_name("judge.toml").exists();
    request.project.keys.exclude.iter().any(|pattern| {
        !pattern.matches(&name()) && pattern.matches(&format!("{}/{inner}", name()))
            || pattern.matches(inner) && is_only_problem()
    })
}

/// Some systems take a testlib checker for granted if it lies among the cases.
fn refuse_unused_checker(folder: &Path) -> Result<()> {
    let names = ["checker", "check", "chk", "spj", "interactor"];
    let cpp = Language::built_in("cpp");
    let mut paths =
        cpp.extensions().into_iter().flat_map(|end| names.map(|name| folder.join(name).with_extension(end)));
    let Some(path) = paths.find(|path| path.is_file() && SourceText::of_files([path.clone()]).uses_testlib()) else {
        return Ok(());
    };
    let advice = "no setting names this testlib program, so right outputs could fail; put a problem.toml beside it, \
        with `checker` or `interactor` and protocol = \"testlib\", or an empty one to compare without it";
    Err(Error::in_file(shown(&path), advice))
}

/// A problem with no cases, for generated inputs.
pub fn of_settings(folder: &Path, settings: &ProblemSettings) -> Result<Problem> {
    let config = ProblemConfig { settings: settings.clone(), ..ProblemConfig::default() };
    assemble("generated inputs".into(), folder, &config, discover::Discovered::default(), Path::new("judge.toml"))
}

/// The problem's own, and those of its groups.
fn validators(settings: &ProblemSettings, name: &str) -> Vec<Validator> {
    let groups = || settings.groups.iter().map(|(name, group)| (name.clone(), group.patterns(name)));
    let of_groups = settings.groups.iter().map(|(name, group)| (&group.validator, Some(group.patterns(name))));
    let validator = |(source, only): (&Option<Source>, _)| {
        let source = source.as_ref()?.for_problem(name);
        let code = (!settings.groups.is_empty()).then(|| SourceText::of(&source));
        let is_told = code.is_some_and(|code| code.uses_testlib() || code.reads_flag("--group"));
        Some(Validator { only, groups: groups().filter(|_| is_told).collect(), ..Validator::native(source) })
    };
    [(&settings.validator, None)].into_iter().chain(of_groups).filter_map(validator).collect()
}

fn assemble(
    name: String,
    folder: &Path,
    config: &ProblemConfig,
    found: discover::Discovered,
    blamed: &Path,
) -> Result<Problem> {
    let (settings, warnings) = (&config.settings, found.warnings());
    let discover::Discovered { cases, links, .. } = found;
    if let Some(Source::Path(path)) = &settings.checker
        && let Some(advice) = CompareMode::advice_on_stock_checker(&files::name_of(path)).filter(|_| !path.exists())
    {
        return Err(Error::in_file(blamed, advice));
    }
    check_combination(settings).in_file(blamed)?;
    let program = |source: &Option<Source>| source.as_ref().map(|source| source.for_problem(&name));
    let checker = |source| Some(Checker { source: program(source)?, language: None, protocol: settings.protocol? });
    let file_name =
        |file: &Option<String>| file.as_ref().map(|file| file.replace("{problem}", &files::name_of(name.as_ref())));
    let mut unchecked = Vec::new();
    let mut solutions = labelled_solutions(&folder.join("solutions"), &mut unchecked)?;
    let faults =
        config.solution_tables.iter().filter_map(|table| table.apply(&mut solutions, &settings.groups).err()).collect();
    let mut problem = Problem {
        name: name.clone(),
        limits: settings.limits,
        conditions: settings.conditions(),
        setup: settings.setup.clone(),
        building: BuildRules {
            includes: includes(settings)?,
            declared: settings.submission.clone(),
            libraries: settings.libraries.clone(),
            takes_neighbours: true,
            resources: headers_beside(
                &[&settings.checker, &settings.interactor, &settings.validator, &settings.generator].map(program),
            )?,
            ..BuildRules::default()
        },
        running: RunRules {
            raw: settings.raw,
            input_file: file_name(&settings.input_file),
            output_file: file_name(&settings.output_file),
            ..RunRules::default()
        },
        checking: CheckRules {
            compare: settings.compare,
            ignore_case: settings.ignore_case,
            prompts: settings.prompts,
            checker: checker(&settings.checker),
            interactor: checker(&settings.interactor),
            passes: settings.passes.filter(|&passes| passes > 1),
        },
        cases,
        policy: settings.policy.clone(),
        authoring: Authoring {
            reference: program(&settings.reference),
            generator: program(&settings.generator),
            validators: validators(settings, &name),
            solutions,
            faults,
            unchecked,
            ..Authoring::default()
        },
        warnings,
        ..Problem::native(folder)
    };
    problem.location.links = links;
    databases::apply(&mut problem, settings.database.as_deref(), blamed)?;
    case_tables::check(&problem.cases, &problem.checking)?;
    problem.share_points_equally();
    Ok(problem)
}

fn check_combination(settings: &ProblemSettings) -> Result<(), &'static str> {
    let has_program = settings.has_program();
    let is_icpc = has_program && settings.protocol == Some(Protocol::Icpc);
    let is_interactive = settings.interactor.is_some();
    let mut named_files = settings.input_file.iter().chain(&settings.output_file);
    let faults = [
        // There is no default: read by another protocol's rules, a checker could accept everything.
        (
            has_program && settings.protocol.is_none(),
            "say how the checker or interactor speaks: protocol = \"testlib\", \"icpc\" or \"cms\"",
        ),
        (
            is_interactive && settings.protocol == Some(Protocol::Cms),
            "CMS communication managers are not supported; use a testlib or ICPC interactor",
        ),
        (
            is_interactive && is_icpc && settings.checker.is_some(),
            "an ICPC interactor gives the verdict itself; remove `checker`",
        ),
        (
            settings.passes.is_some_and(|passes| passes > 1) && !is_icpc,
            "`passes` needs a checker or interactor with protocol = \"icpc\"",
        ),
        (
            is_interactive && named_files.clone().next().is_some(),
            "an interactive problem cannot have `input_file` or `output_file`",
        ),
        (
            settings.prompts.needs_typing() && (is_interactive || settings.passes.is_some_and(|passes| passes > 1)),
            "prompts cannot be ignored in an interactive or multi-pass problem; set prompts = \"compare\"",
        ),
        (
            named_files.any(|file| Path::new(file).file_name() != Some(file.as_ref())),
            "`input_file` and `output_file` must be plain file names",
        ),
    ];
    faults.into_iter().find(|(applies, _)| *applies).map_or(Ok(()), |(_, fault)| Err(fault))
}

pub fn includes(settings: &ProblemSettings) -> Result<Vec<Include>> {
    let include = |path: &PathBuf| {
        path.metadata().map_err(|cause| format!("{cause}; it is listed in `include`")).in_file(shown(path))?;
        Ok(Include { languages: Vec::new(), path: path.clone() })
    };
    settings.include.iter().map(include).collect()
}
