//! The table of test frameworks: the built-in rows with the user's changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::printing::Printing;
use crate::base::{inherit, regex};
use crate::language::scripted::NOTEBOOK_SCRIPT;
use crate::model::ByteSize;

static BUILT_IN: LazyLock<BTreeMap<String, Framework>> =
    LazyLock::new(|| toml::from_str(include_str!("frameworks.toml")).expect("the table is a constant"));

macro_rules! runner_files {
    ($($folder:literal: [$($name:literal),*]),*) => {
        &[$($(($folder, $name, include_str!(concat!("runners/", $folder, "/", $name)))),*),*]
    };
}

/// By their folder, which is a framework's id or one of its `runners`.
const RUNNER_FILES: &[(&str, &str, &str)] = runner_files! {
    "check50": ["check50_runner.py", "judge_terminals.py"],
    "binaries": ["binaries.sh"],
    "cargo": ["cargo_build.sh"],
    "catch2": ["framework_main.cpp"],
    "cpp": ["cpp_build.sh"],
    "each_file": ["each_file.sh"],
    "forking": ["each_test.c"],
    "go": ["go_build.sh", "runner.go"],
    "googletest": ["framework_main.cpp"],
    "javascript": ["reporting.cjs"],
    "jest": ["jest_runner.cjs"],
    "node": ["node_runner.cjs"],
    "junit": ["Fields.java", "JudgeRunner.java", "NamedTests.java", "Tampering.java", "junit_build.sh"],
    "nbgrader": ["nbgrader_runner.py"],
    "pytest": [
        "judge_comparisons.py", "judge_failures.py", "judge_files.py", "judge_imports.py", "judge_must_fail.py",
        "judge_gradescope.py", "judge_stand_in.py", "judge_streams.py", "judge_tampering.py", "pytest_runner.py"
    ]
};

/// A test framework. One that is not built in must write JUnit XML.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct FrameworkConfig {
    /// The name that reports show.
    pub name: Option<String>,
    /// For JUnit, the jars on the class path.
    pub libraries: Option<Vec<PathBuf>>,
    /// This and the next two are defaults for the keys of `[tests]`.
    pub command: Option<String>,
    pub results: Option<String>,
    pub one_test: Option<String>,
    /// How to get the framework.
    pub install: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Framework {
    pub id: String,
    pub settings: FrameworkConfig,
    /// Absent if it is run by a command, and writes JUnit XML.
    pub language: Option<String>,
    pub compile: Vec<String>,
    pub run: Vec<String>,
    /// The folders of `runners` that it shares with other frameworks.
    runners: Vec<String>,
    /// `compile` makes a program of each test file, as `runners/binaries/binaries.sh` describes.
    pub makes_programs: bool,
    /// A pattern for a test file: its path, a line end, and its text. Without it, any source may be one.
    test_file: Option<String>,
    /// The file of the student's that the framework starts from, although no test names it.
    pub entry: Option<String>,
    /// Is added to the memory limit, for the framework's own use.
    pub extra_memory: Option<ByteSize>,
    /// A pattern for what in a student's sources is a sign of tampering. Its first group is quoted.
    pub suspect: Option<String>,
    pub printing: Printing,
    /// Files that go with the teacher's tests unasked, if they lie beside or above them.
    pub companions: Vec<String>,
    /// The names of a student's files and folders that could steer the framework. One may start or end with `*`.
    ignored: Vec<String>,
    /// Its runner talks to programs through pseudo-terminals.
    pub needs_terminals: bool,
    /// The name and the text of a file with one test, which passes.
    pub self_test: Option<(String, String)>,
}

impl Framework {
    pub fn all(changes: &BTreeMap<String, FrameworkConfig>) -> Vec<Self> {
        let mut rows = BUILT_IN.clone();
        for (id, own) in changes {
            let row = rows.entry(id.clone()).or_default();
            // These rows came later than users' own of the same names.
            if own.command.is_some() && row.test_file.is_some() {
                *row = Self::default();
            }
            row.settings = own.clone().over(&row.settings);
        }
        rows.into_iter().map(|(id, row)| Self { id, ..row }).collect()
    }

    pub fn named(wanted: &str, changes: &BTreeMap<String, FrameworkConfig>) -> Result<Self, String> {
        let mut all = Self::all(changes);
        let id = match wanted.trim().to_lowercase().replace([' ', '_'], "-").as_str() {
            _ if changes.contains_key(wanted) => wanted.to_owned(),
            "unittest" => "pytest".into(),
            "junit4" | "junit5" | "junit-4" | "junit-5" => "junit".into(),
            "gtest" | "google-test" => "googletest".into(),
            "node:test" | "node-test" => "node".into(),
            other => other.into(),
        };
        match all.iter().position(|row| row.id == id) {
            Some(index) => Ok(all.swap_remove(index)),
            None => {
                let ids: Vec<_> = all.iter().map(|row| row.id.as_str()).collect();
                Err(format!("there is no framework `{wanted}`; the frameworks are: {}", ids.join(", ")))
            }
        }
    }

    /// For steps that start the submission's own program, and call for no framework.
    pub fn for_programs(name: &str) -> Self {
        let settings = FrameworkConfig { name: Some(name.into()), ..FrameworkConfig::default() };
        Self { id: name.to_lowercase(), settings, ..Self::default() }
    }

    pub fn name(&self) -> &str {
        self.settings.name.as_deref().unwrap_or(&self.id)
    }

    /// The judge's own files that its commands need, by their paths in the build.
    pub fn runner_files(&self) -> impl Iterator<Item = (PathBuf, Vec<u8>)> {
        let own = RUNNER_FILES.iter().filter(|(id, ..)| *id == self.id || self.runners.iter().any(|it| it == id));
        let script = self.runs_notebooks().then(|| (NOTEBOOK_SCRIPT.path.into(), NOTEBOOK_SCRIPT.text.into()));
        own.map(|(_, name, text)| (format!(".judge/{name}").into(), text.as_bytes().to_vec())).chain(script)
    }

    pub fn runs_notebooks(&self) -> bool {
        ["pytest", "nbgrader"].contains(&self.id.as_str())
    }

    /// Whether its runner reads the lists of the student's files and the teacher's.
    pub fn has_lists(&self) -> bool {
        self.test_file.is_some()
    }

    pub fn ignores(&self, name: &str) -> bool {
        self.ignored.iter().any(|ignored| match ignored.split_once('*') {
            Some((start, end)) => name.starts_with(start) && name.ends_with(end),
            None => name == ignored,
        })
    }

    /// Whether the file holds tests, if the row has a pattern for that.
    pub fn is_test_file(&self, name: &Path, text: &[u8]) -> Option<bool> {
        Some(regex(self.test_file.as_deref()?)?.is_match(&[name.as_os_str().as_encoded_bytes(), b"\n", text].concat()))
    }

    /// What to do if it does not work.
    pub fn remedy(&self) -> String {
        let how = self.settings.install.as_ref().map(|how| format!(" (on Debian or Ubuntu: {how})"));
        let other = match (&self.settings.libraries, &self.language) {
            (Some(_), _) => format!(", or list its jars under `libraries` in [frameworks.{}]", self.id),
            (None, Some(language)) => format!(", or name a toolchain that has it in [languages.{language}]"),
            (None, None) => String::new(),
        };
        format!("install it{}{other}", how.unwrap_or_default())
    }
}

impl FrameworkConfig {
    /// These settings, with those of `lower` wherever these are silent.
    pub fn over(mut self, lower: &Self) -> Self {
        inherit!(self, lower: name, libraries, command, results, one_test, install);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pattern_in_the_table_is_valid() {
        for row in BUILT_IN.values() {
            let Printing { skipped, frame, noise, failures } = &row.printing;
            let single = [&row.test_file, &row.suspect, skipped, frame, noise].into_iter().flatten();
            for pattern in single.chain(failures.iter().map(|failure| &failure.pattern)) {
                assert!(regex(pattern).is_some(), "{pattern}");
            }
        }
    }
}
