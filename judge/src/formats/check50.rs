//! Opens a folder of check50's checks, and readies those that `[tests]` names.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;

use super::request::OpenRequest;
use super::test_code::{self, captured};
use crate::base::files::{self, shown};
use crate::model::{Error, Result, text};
use crate::problem::{CHECKS, Framework, Prerequisite, Problem, Runner, Setup, Suite, SuppliedFiles, WantedFile};

pub const FILES: [&str; 3] = ["__init__.py", ".cs50.yml", ".cs50.yaml"];
const FRAMEWORK: &str = "check50";
/// What check50 gives a check.
const USUAL_SECONDS: u64 = 60;

pub fn holds_checks(file: &Path) -> bool {
    let pattern = r#"(?m)(^check50\s*:|^\s*@(check50\.)?check\(|\bimport_checks\()"#;
    let text = files::start_of(file, 1 << 20);
    SuppliedFiles::has_word(&text, "check50") && !captured(pattern, &text).is_empty()
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let framework = Framework::named(FRAMEWORK, &request.settings().frameworks).map_err(Error::Input)?;
    let place = shown(folder).display().to_string();
    let suite = Suite::new(place, Runner::Framework(framework), test_code::files_in(folder)?);
    let mut problem = test_code::problem(folder, suite, Vec::new(), request)?;
    problem.building.declared.files = request.settings().submission.files.clone();
    complete(&mut problem, |key| request.project.written_keys.has(key))?;
    Ok(problem)
}

/// If the problem's tests are check50's, sets their files apart, and adds what they need.
pub fn complete(problem: &mut Problem, is_written: impl Fn(&str) -> bool) -> Result<()> {
    let is_checks = |suite: &&mut Suite| suite.runner.framework().is_some_and(|it| it.id == FRAMEWORK);
    let Some(suite) = problem.suite.as_mut().filter(is_checks) else { return Ok(()) };
    let is_marker = |name: &&PathBuf| FILES.iter().any(|file| name.ends_with(file));
    let marker = suite.files.contents.keys().filter(is_marker).min_by_key(|name| name.iter().count());
    let Some(start) = marker.and_then(|name| name.parent()).map(PathBuf::from) else {
        return Err(Error::Input(format!("{}: `files` must hold the checks' __init__.py", suite.place)));
    };
    let config = FILES[1..].iter().find_map(|name| suite.files.contents.get(&start.join(name)));
    let config = config.cloned().unwrap_or_default();
    let mut supplied = SuppliedFiles::default();
    supplied.contents = with_imported_checks(&problem.location.folder, &start, &suite.files)?;

    let text_of = |is_wanted: fn(&Path) -> bool| {
        let wanted = supplied.contents.iter().filter(|(name, _)| is_wanted(name));
        wanted.map(|(_, text)| text.as_slice()).collect::<Vec<_>>().join(&b'\n')
    };
    let code = text_of(|name| name.extension().is_some_and(|end| end == "py"));
    suite.prerequisites = prerequisites(&code, &text_of(|name| name.ends_with("Makefile")));
    suite.files = Arc::new(supplied);
    // The checks load with no code, and the folder's other files are no stubs.
    suite.stubs = None;

    problem.setup = problem.setup.take().or_else(|| setup(&problem.location.folder, &config, &code));
    let stated = captured(r"\btimeout\s*=\s*(\d{1,5})\b", &code).into_iter().filter_map(|seconds| seconds.parse().ok());
    test_code::widen_limits(&mut problem.limits, Duration::from_secs(stated.fold(USUAL_SECONDS, u64::max)), is_written);
    let required = BTreeSet::from_iter(captured(r#"(?m)^\s*-\s*!require\s+["']?([\w./-]*\.\w+)["']?\s*$"#, &config));
    let required = required.iter().filter_map(|name| WantedFile::parse(name).ok());
    problem.building.declared.files.get_or_insert(required.chain([WantedFile::Everything]).collect());
    Ok(())
}

/// The files of `folder`, and those of the checks that they import, placed as they lie to each other.
fn with_imported_checks(folder: &Path, start: &Path, own: &SuppliedFiles) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let folder = files::without_dots(&std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()));
    let start = folder.join(start);
    let mut all = BTreeMap::from_iter(test_code::below(&folder, own));
    let (mut pending, mut seen) = (all.keys().cloned().collect::<Vec<_>>(), BTreeSet::from([start.clone()]));
    while let Some(file) = pending.pop() {
        let code = if file.extension().is_some_and(|end| end == "py") { all[&file].clone() } else { continue };
        if let Some(path) = captured(r#"\binclude\([^)]*["'](\.\./[^"']*)"#, &code).first() {
            let cause =
                format!("it includes {}, which is outside its folder; copy or link that in", text::visible(path));
            return Err(Error::in_file(shown(&file), cause));
        }
        for path in captured(r#"\bimport_checks\(\s*["']([^"']+)"#, &code) {
            let other = files::without_dots(&start.join(&path));
            if !FILES[1..].iter().any(|name| other.join(name).is_file()) {
                let cause = format!("it imports the checks in {}, but no .cs50.yml is there", text::visible(path));
                return Err(Error::in_file(shown(&file), cause));
            } else if seen.insert(other.clone()) {
                let imported = test_code::below(&other, &test_code::files_in(&other)?);
                pending.extend(imported.iter().map(|(name, _)| name.clone()));
                all.extend(imported);
            }
        }
    }
    let top = folder.ancestors().find(|top| all.keys().all(|name| name.starts_with(top))).unwrap_or(&folder);
    let inner = |path: &Path| path.strip_prefix(top).unwrap_or(path).to_owned();
    let pointer = (Path::new(CHECKS).join(".start"), inner(&start).into_os_string().into_encoded_bytes());
    Ok(all.iter().map(|(name, text)| (Path::new(CHECKS).join(inner(name)), text.clone())).chain([pointer]).collect())
}

fn setup(folder: &Path, config: &[u8], code: &[u8]) -> Option<Setup> {
    let listed = captured(r"(?m)^\s*dependencies\s*:[ \t]*(\[[^\]]*\]|(?:\s*\n\s*-.*)+)", config).join("\n");
    let mut packages = captured(r#"(?m)(?:^\s*-|[\[,])\s*["']?([^\s"',\]#]+)"#, listed.as_bytes());
    packages.push(FRAMEWORK.into());
    // No check names CS50's library for Python, but its students are told to import it.
    let is_optional = !packages.iter().any(|name| name == "cs50") && code.contains_str(".py");
    packages.extend((is_optional || code.contains_str("from cs50")).then(|| "cs50".into()));
    let mut setup = test_code::python_setup(folder, &packages)?;
    for package in setup.packages.iter_mut().filter(|package| package.name == "cs50" && is_optional) {
        package.is_needed = code.contains_str("from cs50");
    }
    Some(setup)
}

/// Without one of these, right programs would fail.
fn prerequisites(code: &[u8], makefiles: &[u8]) -> Vec<Prerequisite> {
    let code = captured(r"(?m)^([ \t]*[^#\s].*)", code).join("\n").into_bytes();
    let has = |word| SuppliedFiles::has_word(&code, word) || SuppliedFiles::has_word(makefiles, word);
    let mut tools = BTreeSet::from_iter(captured(r#"\bcheck50\.run\(\s*f?["']([a-z][\w+.-]*)[ "']"#, &code));
    let compilers = captured(r#"\b(?:cc|CC)\s*=\s*["']([\w+.-]+)["']"#, &code);
    if (has("c.compile") && compilers.is_empty()) || SuppliedFiles::has_word(makefiles, "clang") {
        tools.insert("clang".into());
    }
    tools.extend(compilers.into_iter().chain(has("c.valgrind").then(|| "valgrind".into())));
    let tool = |name: String| Prerequisite {
        probe: format!("bash -c 'type {name}'"),
        message: format!("{name}: install it (on Debian or Ubuntu: apt install {name})"),
    };
    let library = has("lcs50").then(|| Prerequisite {
        probe: "printf '#include <cs50.h>\\nint main(void) { return !get_int; }' | \
                $(command -v cc || echo clang) -x c - -lcs50 -o .probe && ./.probe"
            .into(),
        message: "libcs50: get github.com/cs50/libcs50, and run `sudo make install` in it".into(),
    });
    tools.into_iter().map(tool).chain(library).collect()
}
