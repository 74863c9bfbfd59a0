//! The `[student_tests]` table.

use std::collections::BTreeMap;

use serde::Deserialize;
use toml::Spanned;

use super::file::ConfigFile;
use super::values::Words;
use crate::base::files::is_inside;
use crate::model::Result;
use crate::problem::{Framework, FrameworkConfig, WantedFile};

/// Students hand in tests. Each solution in `solutions/wrong_answer/` is a case, which they pass by failing on it.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(deny_unknown_fields)]
pub struct StudentTestsConfig {
    /// What runs them, like `pytest` or `junit`.
    framework: String,
    /// What students hand in, as names or globs.
    files: Words,
    /// The name that a solution of one file has when it is tested, like `stack.py`.
    solution_name: Option<String>,
}

#[derive(Debug, Clone)]
pub struct StudentTestsTable {
    /// Its file and line.
    pub place: String,
    pub framework: Framework,
    pub files: Vec<WantedFile>,
    pub solution_name: Option<String>,
}

impl StudentTestsTable {
    pub fn new(
        table: Spanned<StudentTestsConfig>,
        file: &ConfigFile,
        frameworks: &BTreeMap<String, FrameworkConfig>,
    ) -> Result<Self> {
        let (keys, fault) = (table.get_ref(), |cause: String| file.error_at(&table, cause));
        let framework = Framework::named(&keys.framework, frameworks).map_err(fault)?;
        let files = keys.files.0.iter().map(|written| WantedFile::parse(written));
        let files = files.collect::<Result<Vec<_>, _>>().map_err(fault)?;
        if framework.language.is_none() || framework.self_test.is_none() {
            return Err(fault(format!("{} cannot run students' tests; use one like \"pytest\"", framework.name())));
        } else if files.is_empty() {
            return Err(fault("`files` is empty; name what students hand in, like [\"test_*.py\"]".into()));
        } else if keys.solution_name.as_ref().is_some_and(|name| !is_inside(name.as_ref())) {
            return Err(fault("`solution_name` must be a file's name, like \"stack.py\"".into()));
        }
        Ok(Self { place: file.place_of(&table), framework, files, solution_name: keys.solution_name.clone() })
    }
}
