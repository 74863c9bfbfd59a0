//! The `[tests]` table.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use globset::GlobBuilder;
use serde::Deserialize;
use toml::Spanned;

use super::file::ConfigFile;
use super::values::Words;
use crate::base::files::{self, is_inside, shown};
use crate::base::{inherit, regex};
use crate::model::{Error, Pattern, Result};
use crate::problem::{Framework, FrameworkConfig, Runner, Suite, SuppliedFiles, XmlRunner};

/// Libraries that give a test its points or hide it, each with how its use is seen.
const FOREIGN_MARKS: [(&str, &str); 1] = [("Gradescope's JUnit library", r"(?m)^\s*(@\w+(\(.*\))?\s+)*@GradedTest\b")];

/// Unit tests. Each is a case.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct TestsConfig {
    /// `pytest`, `junit`, `node`, `jest`, `go`, `cargo`, `googletest`, `catch2`, `junit-xml`, or a row of `[frameworks]`.
    framework: Option<String>,
    /// The files, folders and globs that are laid over a copy of the submission. They start at the problem's folder.
    files: Option<Words>,
    /// The shell line that runs the tests and writes JUnit XML.
    command: Option<String>,
    /// The file that `command` writes, or the folder of them.
    results: Option<String>,
    /// The shell line that runs only the test `{name}` of `{class}`. With it, a test that hangs costs no other.
    one_test: Option<String>,
}

/// A table with its file and line.
#[derive(Debug, Clone)]
pub struct TestsTable {
    place: String,
    keys: TestsConfig,
}

impl TestsTable {
    /// The table, completed by the project's.
    pub fn new(table: Spanned<TestsConfig>, file: &ConfigFile, project: Option<&Self>) -> Self {
        let (place, mut keys) = (file.place_of(&table), table.into_inner());
        if let Some(Self { keys: lower, .. }) = project {
            inherit!(keys, lower: framework, files);
            if keys.framework == lower.framework {
                inherit!(keys, lower: command, results, one_test);
            }
        }
        Self { place, keys }
    }

    pub fn is_complete(&self) -> bool {
        self.keys.framework.is_some() && self.lists_files()
    }

    pub fn lists_files(&self) -> bool {
        self.keys.files.is_some()
    }

    /// The suite of the problem in `folder`.
    pub fn suite(&self, folder: &Path, frameworks: &BTreeMap<String, FrameworkConfig>) -> Result<Suite> {
        let name = self.keys.framework.as_deref();
        let name =
            name.ok_or_else(|| self.fault("[tests] needs `framework`: \"pytest\", \"junit\" or \"junit-xml\""))?;
        // A row of the user's may leave its command to this table, and is then no built-in row either.
        let mut frameworks = frameworks.clone();
        frameworks
            .get_mut(name)
            .into_iter()
            .for_each(|row| row.command = row.command.take().or(self.keys.command.clone()));
        let framework = Framework::named(name, &frameworks).map_err(|cause| self.fault(&cause))?;
        let mut supplied = self.files(folder)?;
        if supplied.contents.is_empty() {
            return Err(self.fault("[tests] needs `files`, like [\"test_deque.py\"] or [\"tests/\"]"));
        }
        let folders: Vec<PathBuf> =
            supplied.contents.keys().flat_map(|name| name.ancestors().skip(1)).map(PathBuf::from).collect();
        for name in folders.iter().flat_map(|inner| framework.companions.iter().map(|name| inner.join(name))) {
            if folder.join(&name).exists() {
                supplied.add(folder, &name)?;
            }
        }
        self.refuse_foreign_marks(&supplied)?;
        let stubs = Some(folder.join("starter")).filter(|starter| starter.is_dir()).or(Some(folder.to_owned()));
        Ok(Suite { stubs, ..Suite::new(self.place.clone(), self.runner(framework)?, supplied) })
    }

    fn refuse_foreign_marks(&self, supplied: &SuppliedFiles) -> Result<()> {
        for (library, pattern) in FOREIGN_MARKS {
            let is_marked = |text: &[u8]| regex(pattern).is_some_and(|pattern| pattern.is_match(text));
            if let Some((name, _)) = supplied.contents.iter().find(|(_, text)| is_marked(text)) {
                return Err(self.fault(&format!(
                    "{} has the marks of {library}, whose weights and visibility the judge does not read; remove them, \
                     and use [points] and `hidden` instead",
                    name.display()
                )));
            }
        }
        Ok(())
    }

    fn runner(&self, framework: Framework) -> Result<Runner> {
        let TestsConfig { command, results, one_test, .. } = self.keys.clone();
        if framework.language.is_some() {
            if command.is_some() || results.is_some() || one_test.is_some() {
                return Err(self.fault(&format!(
                    "the judge runs {} itself; remove `command`, `results` and `one_test`, or use \"junit-xml\"",
                    framework.name()
                )));
            }
            return Ok(Runner::Framework(framework));
        }
        let own = FrameworkConfig { command, results, one_test, ..FrameworkConfig::default() };
        let FrameworkConfig { command, results, one_test, .. } = own.over(&framework.settings);
        let is_line = |line: &String| !line.trim().is_empty() && !line.contains('\0');
        let (Some(command), Some(results)) = (command.filter(is_line), results) else {
            return Err(self.fault("[tests] needs `command`, like \"make test\", and `results`, like \"report.xml\""));
        };
        if one_test.as_ref().is_some_and(|line| !is_line(line) || !line.contains("{name}")) {
            return Err(self.fault("`one_test` must be a shell line that holds {name}"));
        }
        let results = self.relative(&results)?;
        Ok(Runner::Xml(XmlRunner { name: framework.name().to_owned(), command, results, one_test }))
    }

    pub fn files(&self, folder: &Path) -> Result<SuppliedFiles> {
        let mut supplied = SuppliedFiles::default();
        for written in self.keys.files.iter().flat_map(|words| &words.0) {
            let name = self.relative(written)?;
            let names = if folder.join(&name).exists() { vec![name] } else { self.matching(folder, &name)? };
            if names.is_empty() {
                let folder = shown(folder).display();
                return Err(self.fault(&format!("there is no `{written}` in {folder}; correct `files` in [tests]")));
            }
            names.iter().try_for_each(|name| supplied.add(folder, name))?;
        }
        Ok(supplied)
    }

    fn matching(&self, folder: &Path, glob: &Path) -> Result<Vec<PathBuf>> {
        let text = glob.to_string_lossy();
        // A pattern for cases has the same limits on its size.
        text.parse::<Pattern>().map_err(|cause| self.fault(&cause))?;
        let glob = GlobBuilder::new(&text).literal_separator(true).build();
        let glob = glob.map_err(|error| self.fault(&format!("{error}; correct the glob")))?.compile_matcher();
        let all = files::walk(folder, true, |entry| entry.depth() > 1 || entry.file_name() != "solutions");
        let names = all.map(|entry| entry.map(|entry| entry.relative_path().to_owned()));
        names.filter(|name| name.as_ref().map_or(true, |name| glob.is_match(name))).collect()
    }

    fn relative(&self, written: &str) -> Result<PathBuf> {
        let path = PathBuf::from(written.replace('\\', "/"));
        if !is_inside(&path) {
            return Err(self.fault(&format!("`{written}` is not below the problem's folder; write it like tests/a.py")));
        }
        Ok(path.components().filter(|part| *part != Component::CurDir).collect())
    }

    fn fault(&self, cause: &str) -> Error {
        Error::Input(format!("{}: {cause}", self.place))
    }
}
