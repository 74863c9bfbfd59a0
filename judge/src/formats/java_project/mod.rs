//! Opens a Maven or Gradle project. Its tests are listed from their sources, and run by the judge's JUnit runner.

mod selection;
mod test_methods;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::selection::Selection;
use self::test_methods::TestMethod;
use super::java_build::{self, Build};
use super::request::OpenRequest;
use crate::base::files::{self, name_of, shown};
use crate::model::text::{clipped, counted};
use crate::model::{ByteSize, Error, Result};
use crate::problem::{
    Aggregate, Case, Framework, Group, Problem, Runner, Suite, SuppliedFiles, UnitTest, labelled_solutions,
};

/// The keys of `judge.toml` that it reads, besides those that every format does.
pub const KEYS: &[&str] = &["hidden", "memory_limit", "output_limit", "submission", "tests", "time_limit"];
/// Neither tool has a limit for a test.
const USUAL_TIME: Duration = Duration::from_secs(10);
const USUAL_MEMORY: ByteSize = ByteSize::mib(1024);
const MAX_CASES: usize = 10_000;
const MAX_SEARCHED: usize = 10_000;

/// One of Classroom's tests: it has its points if all that its commands select passes.
pub struct ScoredRun {
    pub name: String,
    /// The start of an error about it.
    pub place: String,
    pub points: f64,
    pub selections: Vec<Selection>,
}

pub fn is_in(folder: &Path) -> bool {
    let below = || files::walk(folder, false, |entry| entry.depth() <= 4).flatten().take(MAX_SEARCHED);
    let has_usual_tests = || below().any(|entry| entry.file_type().is_dir() && entry.file_name() == "test");
    let has_own_tests = |build: Build| build.test_sources.iter().any(|name| build.folder.join(name).is_dir());
    java_build::is_in(folder) && (has_usual_tests() || java_build::read(folder, false).is_ok_and(has_own_tests))
}

/// With no points from Classroom, each test has an equal share.
pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    open_with_runs(folder, &java_build::read(folder, false)?, &[], request)
}

/// `top` is the repository, in which the build may lie deeper.
pub fn open_with_runs(top: &Path, build: &Build, runs: &[ScoredRun], request: OpenRequest) -> Result<Problem> {
    let (settings, written, folder) = (request.settings(), &request.project.written_keys, &build.folder);
    let mut problem =
        Problem { limits: settings.limits, conditions: settings.conditions(), ..Problem::imported(folder) };
    problem.location.links.push(top.to_owned());
    if !written.has("time_limit") {
        problem.limits.time = USUAL_TIME;
    }
    if !written.has("memory_limit") {
        problem.limits.memory = USUAL_MEMORY;
    }
    let java = problem.conditions.languages.entry("java".into()).or_default();
    java.env.get_or_insert_default().entry("JUDGE_JAVAC_OPTIONS".into()).or_insert_with(|| compiler_options(build));
    problem.building.declared = settings.submission.clone();
    problem.authoring.solutions = labelled_solutions(&folder.join("solutions"), &mut problem.authoring.unchecked)?;
    problem.setup = build.setup();

    let supplied = test_files(build, request)?;
    let tests = test_methods::list(&supplied, folder)?;
    if runs.is_empty() {
        add_every_test(&mut problem, build, &tests)?;
    } else {
        add_runs(&mut problem, build, &tests, runs)?;
    }
    let mut uses = HashMap::new();
    for case in &mut problem.cases {
        let count = *uses.entry(case.name.clone()).and_modify(|count| *count += 1).or_insert(1);
        case.name.extend((count > 1).then(|| format!(" ({count})")));
    }
    problem.warnings.extend(warning_on_data(folder, &supplied));
    let junit = Framework::named("junit", &settings.frameworks).map_err(Error::Input)?;
    let suite = Suite::new(shown(&build.file).display().to_string(), Runner::Framework(junit), supplied);
    problem.suite = Some(Suite { stubs: Some(folder.clone()), ..suite });
    Ok(problem)
}

/// `--release` would also hide the newer library, which the judge's own runner needs.
fn compiler_options(build: &Build) -> String {
    let version = build.java_version.map(|version| format!("-source {version} -target {version} -Xlint:-options"));
    Vec::from_iter(version.into_iter().chain(build.keeps_parameter_names.then(|| "-parameters".into()))).join(" ")
}

/// The project's files but what is built, and the teacher's solutions.
fn own_files(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let is_apart = |name: &std::ffi::OsStr| ["target", "build", "gradle", "solutions"].iter().any(|it| name == *it);
    let all = files::walk(folder, false, move |entry| entry.depth() > 1 || !is_apart(entry.file_name()));
    all.flatten().take(MAX_SEARCHED).filter(|it| it.file_type().is_file()).map(|it| it.relative_path().to_owned())
}

fn test_files(build: &Build, request: OpenRequest) -> Result<SuppliedFiles> {
    let (folder, table) = (&build.folder, request.settings().tests.as_ref());
    let mut supplied = table.map(|table| table.files(folder)).transpose()?.unwrap_or_default();
    let folders = build.test_sources.iter().chain(&build.test_resources).filter(|name| folder.join(name).is_dir());
    // All that lies there replaces the student's, so everyone would be graded on the teacher's code.
    if let Some(both) = folders.clone().find(|tests| build.main_sources.iter().any(|main| main.starts_with(tests))) {
        return Err(build.refusal(&format!("keeps its code among its tests, in {}", both.display())));
    }
    let is_jar = |name: &PathBuf| build.has_own_jars && name.extension().is_some_and(|end| end == "jar");
    folders.cloned().chain(own_files(folder).filter(is_jar)).try_for_each(|name| supplied.add(folder, &name))?;
    supplied.contents.retain(|name, _| !name.ends_with("module-info.java"));
    Ok(supplied)
}

/// Such a file may be the student's work, so the teacher's cannot replace it unasked.
fn warning_on_data(folder: &Path, supplied: &SuppliedFiles) -> Option<String> {
    let (code, data): (Vec<_>, Vec<_>) =
        own_files(folder).partition(|it| it.extension().is_some_and(|it| it == "java"));
    let code: Vec<u8> = code.iter().flat_map(|name| files::start_of(&folder.join(name), 64 << 10)).collect();
    let is_named = |name: &&PathBuf| memchr::memmem::find(&code, format!("{}\"", name_of(name)).as_bytes()).is_some();
    let first = data.iter().filter(|name| !supplied.contents.contains_key(*name)).take(100).find(is_named)?;
    Some(format!(
        "the code reads {}, and each student's own copy is used. To give everyone yours, list such data as `files` \
         under [tests] in judge.toml",
        first.display()
    ))
}

fn add_every_test(problem: &mut Problem, build: &Build, tests: &[TestMethod]) -> Result<()> {
    let selected = Selection::default().choose(tests, build).map_err(|deed| build.refusal(&deed))?;
    let (disabled, enabled): (Vec<&TestMethod>, Vec<_>) = selected.into_iter().partition(|test| test.is_disabled);
    if enabled.is_empty() || enabled.len() > MAX_CASES {
        let cause = format!("it runs {} JUnit tests; a problem needs from 1 to {MAX_CASES}", enabled.len());
        return Err(Error::in_file(shown(&build.file), cause));
    }
    if let Some(first) = disabled.first() {
        let count = counted(disabled.len(), "disabled test");
        problem.warnings.push(format!("left out {count}, like {}", first.case_name()));
    }
    problem.cases = enabled.into_iter().map(|test| case(test, 0, &build.folder)).collect();
    problem.share_points_equally();
    Ok(())
}

fn add_runs(problem: &mut Problem, build: &Build, tests: &[TestMethod], runs: &[ScoredRun]) -> Result<()> {
    (problem.scoring.groups, problem.scoring.is_scored) = (vec![Group::default()], true);
    let has_points = runs.iter().any(|run| run.points > 0.0);
    for (index, run) in runs.iter().enumerate() {
        let fault = |cause: String| Error::Input(format!("{}: {cause}", run.place));
        let mut selected = Vec::new();
        for selection in &run.selections {
            let own =
                selection.choose(tests, build).map_err(|deed| fault(format!("it {deed}; write it another way")))?;
            if own.is_empty() {
                return Err(fault("it selects none of the JUnit tests in your copy; correct it, or remove it".into()));
            }
            selected.extend(own);
        }
        selected.sort_by_key(|test| test.position);
        selected.dedup_by_key(|test| test.position);
        if problem.cases.len() + selected.len() > MAX_CASES {
            return Err(fault(format!("a problem may have at most {MAX_CASES} tests")));
        }
        let worth = if has_points { run.points } else { 100.0 / runs.len() as f64 };
        let (group, points) = (problem.scoring.groups.len(), worth / selected.len() as f64);
        problem.cases.extend(selected.iter().map(|test| Case { group, points, ..case(test, index, &build.folder) }));
        let name = clipped(run.name.trim().as_bytes(), 200);
        let is_unfit = name.is_empty() || problem.scoring.groups.iter().any(|other| other.name == name);
        problem.scoring.groups.push(Group {
            name: if is_unfit { format!("{name} (test {group})").trim().into() } else { name },
            parent: Some(0),
            max_score: Some(worth),
            aggregate: Aggregate::AllOrNothing,
            ..Group::default()
        });
    }
    Ok(())
}

/// `runners/junit/NamedTests.java` reads the id. Tests of one `run` share their static fields.
fn case(test: &TestMethod, run: usize, folder: &Path) -> Case {
    let id = format!("run{run}%2F{}%2F{}", test.classes.join("%2F"), test.name);
    let file = test.package().split('.').fold(PathBuf::new(), |path, part| path.join(part)).join(name_of(&test.file));
    let unit_test = UnitTest { file: file.display().to_string(), id, ..UnitTest::default() };
    Case::of_test(test.case_name(), folder.join(&test.file), unit_test)
}
