//! The conditions under which a problem's programs are built and run.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::setup::Dependencies;
use crate::language::{LanguageChanges, LanguageConfig, Languages};
use crate::model::{Limits, Result};

#[derive(Debug, Clone)]
pub struct Conditions {
    pub compile_limits: Limits,
    /// For checkers, interactors, validators, generators and graders.
    pub tool_limits: Limits,
    /// The time limit is the same for every language, unless the user gives one an allowance.
    pub has_exact_time: bool,
    pub avoids_fast_paths: bool,
    pub sandbox: SandboxConfig,
    pub languages: BTreeMap<String, LanguageConfig>,
    /// Filled in when a problem that has a setup is loaded.
    pub dependencies: Option<Dependencies>,
}

/// What programs may reach beyond the default.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SandboxConfig {
    /// Files and folders that programs may read. Test data inside them stays hidden.
    pub read: Vec<PathBuf>,
    /// Environment variables: `NAME` passes on the judge's value, and `NAME=value` sets one.
    pub env: Vec<String>,
    /// The most processes and threads that a program may have at once.
    pub processes: Option<NonZeroU16>,
}

impl Default for Conditions {
    fn default() -> Self {
        Self {
            compile_limits: Limits::COMPILE,
            tool_limits: Limits { time: Limits::TOOL.time / 2, ..Limits::TOOL },
            has_exact_time: false,
            avoids_fast_paths: false,
            sandbox: SandboxConfig::default(),
            languages: BTreeMap::new(),
            dependencies: None,
        }
    }
}

impl Conditions {
    pub fn language_table(&self) -> Result<Languages> {
        let Self { has_exact_time, avoids_fast_paths, .. } = *self;
        Languages::new(LanguageChanges { rows: self.languages.clone(), has_exact_time, avoids_fast_paths })
    }
}
