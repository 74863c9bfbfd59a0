//! Opens a test suite of cargo-compete: `testcases/NAME.yml`, whose solution is `src/bin/NAME.rs`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::key_table::Table;
use super::request::OpenRequest;
use crate::base::files::{self, name_of, shown};
use crate::model::{CompareMode, Context, IcpcFlags, Protocol, Result, Seconds};
use crate::problem::{Case, CaseOptions, Checker, Problem, Source};

const FOLDER: &str = "testcases";
/// Runs a suite's checker, which is a shell line, as testlib's are run. A command that cannot be run is no wrong
/// answer.
const CHECKER: &str = r#"export INPUT=$PWD/$2 ACTUAL_OUTPUT=$PWD/$3 EXPECTED_OUTPUT=$PWD/$4
bash -c "$1" >&2
case $? in 0) exit 0 ;; 3 | 126 | 127) exit 3 ;; *) exit 1 ;; esac"#;

pub fn is_suite(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "yml")
        && path.is_file()
        && files::read_text(path).is_ok_and(|text| text.lines().any(|line| line.starts_with("type:")))
}

pub fn is_checkout(folder: &Path) -> bool {
    folder.join("compete.toml").is_file() || !suites_in(folder).is_empty()
}

/// Those of a Cargo package, or of its folder of suites.
pub fn suites_in(folder: &Path) -> Vec<PathBuf> {
    let folder = if folder.ends_with(FOLDER) { folder.to_owned() } else { folder.join(FOLDER) };
    files::entries(&folder).unwrap_or_default().into_iter().filter(|path| is_suite(path)).collect()
}

/// The folder of the Cargo package, if `path` is a suite in one.
pub fn package_of(path: &Path) -> Option<&Path> {
    path.parent().filter(|folder| folder.ends_with(FOLDER) && is_suite(path))?.parent()
}

pub fn open(file: &Path, request: OpenRequest) -> Result<Problem> {
    let mut table = Table::read(file, &BTreeMap::new())?;
    if let Some(other) = table.text("type")?.filter(|kind| kind != "Batch") {
        return Err(table.fault("type", format!("is {other}, which has no cases to judge; list it in `exclude`")));
    }
    let name = name_of(&file.with_extension(""));
    let mut problem = Problem {
        limits: request.settings().limits,
        conditions: request.settings().conditions(),
        ..Problem::imported(file)
    };
    problem.limits.time = time_limit(&mut table)?.map_or(problem.limits.time, |time| time.0);
    if table.has_table("match") && table.clone().table("match")?.has("Checker") {
        let line = table.table("match")?.table("Checker")?.required("cmd")?;
        let run = ["bash", "-c", CHECKER, "checker", &line].map(String::from).into();
        let source = Source::Command { build: Vec::new(), run, folder: file.with_file_name("") };
        problem.checking.checker = Some(Checker { source, language: None, protocol: Protocol::Testlib });
    }
    problem.checking.compare = compare_mode(&mut table)?.unwrap_or_default();
    let has_checker = problem.checking.checker.is_some();
    for (index, mut written) in table.tables("cases")?.into_iter().enumerate() {
        let name = written.filled("name")?.unwrap_or_else(|| (index + 1).to_string());
        let outputs = written.text("out")?.or(has_checker.then(String::new));
        let options = CaseOptions {
            input: Some(written.text("in")?.unwrap_or_default()),
            outputs: Some(Vec::from_iter(outputs)),
            ..own_options(&mut written)?
        };
        let (input, answer) = (file.to_owned(), file.to_owned());
        problem.cases.push(Case { name, input, answer, options: Arc::new(options), ..Case::default() });
    }
    for mut extension in table.tables("extend")? {
        match extension.required("type")?.as_str() {
            "Text" => problem.cases.append(&mut cases_in_files(file, &mut extension)?),
            other => problem.warnings.push(extension.note("type", format!("is {other}; those cases are not judged"))),
        }
    }
    table.finish()?;
    let mut uses = BTreeMap::new();
    for case in &mut problem.cases {
        if let count @ 2.. = *uses.entry(case.name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            case.name += &format!(" ({count})");
        }
    }
    problem.share_points_equally();
    problem.building.takes_neighbours = true;
    let declared =
        request.settings().reference.as_ref().map(|source| source.for_problem(request.nested_name.unwrap_or(&name)));
    problem.authoring.reference = declared.or_else(|| reference(package_of(file)?, &name));
    Ok(Problem { name, ..problem })
}

fn own_options(table: &mut Table) -> Result<CaseOptions> {
    let (place, time_limit, compare) = (table.place(), time_limit(table)?, compare_mode(table)?);
    table.finish()?;
    Ok(CaseOptions { place, time_limit, compare, ..CaseOptions::default() })
}

fn time_limit(table: &mut Table) -> Result<Option<Seconds>> {
    table.parsed("timelimit")
}

fn compare_mode(table: &mut Table) -> Result<Option<CompareMode>> {
    if !table.has_table("match") {
        let modes =
            [("Exact", CompareMode::Exact), ("Lines", CompareMode::Lines), ("SplitWhitespace", CompareMode::Tokens)];
        return table.choice("match", &modes);
    }
    let mut kinds = table.table("match")?;
    let mut errors = kinds.table("Float")?;
    kinds.finish()?;
    Ok(Some(CompareMode::Icpc(IcpcFlags {
        case_sensitive: true,
        space_change_sensitive: false,
        absolute_tolerance: errors.number("absolute_error", 0.0, 1e9)?.or(Some(0.0)),
        relative_tolerance: errors.number("relative_error", 0.0, 1e9)?,
    })))
}

/// Inputs and answers are paired by their stems. The folder need not exist.
fn cases_in_files(suite: &Path, table: &mut Table) -> Result<Vec<Case>> {
    let folder = suite.with_file_name("").join(table.required("path")?);
    let mut by_stem = |key: &str| {
        let glob = globset::Glob::new(table.required(key)?.trim_start_matches('/')).in_file(shown(suite))?;
        let (glob, mut found) = (glob.compile_matcher(), BTreeMap::new());
        for entry in files::walk(&folder, true, |_| true).filter(|_| folder.is_dir()) {
            let entry = entry?;
            if glob.is_match(entry.relative_path()) && entry.file_type().is_file() {
                found.insert(name_of(&entry.path().with_extension("")), entry.into_path());
            }
        }
        Result::Ok(found)
    };
    let (inputs, mut answers) = (by_stem("in")?, by_stem("out")?);
    let options = own_options(table)?;
    let case = |(name, input): (String, PathBuf)| {
        let answer = answers.remove(&name);
        let options = Arc::new(CaseOptions { outputs: answer.is_none().then(Vec::new), ..options.clone() });
        Case {
            name,
            has_answer: answer.is_some(),
            answer: answer.unwrap_or(input.clone()),
            input,
            options,
            ..Case::default()
        }
    };
    Ok(inputs.into_iter().map(case).collect())
}

/// A solution that may use crates is built by Cargo.
fn reference(package: &Path, name: &str) -> Option<Source> {
    let relative = format!("src/bin/{name}.rs");
    let source = Some(package.join(&relative)).filter(|path| path.is_file())?;
    let manifest = files::read_text(&package.join("Cargo.toml")).ok().and_then(|text| text.parse::<toml::Table>().ok());
    let has_crates = |manifest: &toml::Table| {
        manifest.get("dependencies").and_then(toml::Value::as_table).is_some_and(|all| !all.is_empty())
    };
    let Some(manifest) = manifest.filter(has_crates) else { return Some(Source::Path(source)) };
    let mut binaries = manifest.get("bin").and_then(toml::Value::as_array).into_iter().flatten();
    let own = binaries
        .find(|binary| binary.get("path").and_then(toml::Value::as_str).is_some_and(|path| path.ends_with(&relative)));
    let binary = own.and_then(|binary| binary.get("name")?.as_str()).unwrap_or(name);
    let root = package.ancestors().find(|folder| folder.join("compete.toml").is_file()).unwrap_or(package);
    let target = format!("{}target", "../".repeat(package.strip_prefix(root).ok()?.iter().count()));
    Some(Source::Command {
        build: ["cargo", "build", "--quiet", "--release", "--target-dir", &target, "--bin", binary]
            .map(String::from)
            .into(),
        run: vec![format!("{target}/release/{binary}")],
        folder: package.to_owned(),
    })
}
