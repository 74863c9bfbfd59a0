//! Collects the files and environment variables that one program is given.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::cache::Entry;
use super::{Builder, Language, Program, SYSTEM_PATH, toolchain};
use crate::problem::Setup;
use crate::sandbox::{Access, Tier};

#[derive(Clone)]
pub struct Surroundings<'a> {
    builder: &'a Builder<'a>,
    setup: &'a Setup,
    readable: Vec<PathBuf>,
    tool_folders: Vec<String>,
    env: BTreeMap<String, String>,
}

impl<'a> Surroundings<'a> {
    pub fn new(builder: &'a Builder, setup: &'a Setup) -> Self {
        let mut env = BTreeMap::from([("LANG".to_owned(), "C.UTF-8".to_owned())]);
        if builder.sandbox.tier() == Tier::Off {
            let own =
                std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
            // The sandbox gives each run a temporary folder that it clears.
            env.extend(own.filter(|(name, _)| name != "TMPDIR"));
        }
        env.insert("ONLINE_JUDGE".into(), "1".into());
        Self { builder, setup, readable: setup.sandbox.read.clone(), tool_folders: Vec::new(), env }
    }

    pub fn grant(&mut self, path: &Path) {
        self.readable.push(path.to_owned());
    }

    /// Grants a tool with its installation, and puts it on `PATH`.
    pub fn add_tool(&mut self, tool: &Path) {
        self.readable.extend(toolchain::installation(tool, &self.builder.secrets));
        let folder = tool.parent().unwrap_or(tool).to_string_lossy().into_owned();
        if !SYSTEM_PATH.split(':').any(|known| known == folder) && !self.tool_folders.contains(&folder) {
            self.tool_folders.push(folder);
        }
    }

    /// Grants what the language's toolchain reads outside its installation.
    pub fn add_files_of(&mut self, language: &Language) {
        self.readable.extend(language.row.read.iter().flatten().flat_map(|pattern| toolchain::expand(pattern)));
    }

    pub fn program(&self, argv: Vec<String>, language: Option<&Language>, build: Option<Entry>) -> Program {
        let mut env = self.env.clone();
        let inherited = env.remove("PATH").unwrap_or_else(|| SYSTEM_PATH.to_owned());
        env.insert("PATH".into(), [&self.tool_folders[..], &[inherited]].concat().join(":"));
        env.extend(language.and_then(|language| language.row.env.clone()).unwrap_or_default());
        env.extend(granted_env(self.setup));
        let access = Access::new(&self.readable, &self.builder.secrets);
        Program { argv, env: env.into_iter().collect(), access, language: language.cloned(), build }
    }
}

/// The variables that the configuration sets or passes on.
pub fn granted_env(setup: &Setup) -> Vec<(String, String)> {
    let resolve = |entry: &String| match entry.split_once('=') {
        Some((name, value)) => Some((name.to_owned(), value.to_owned())),
        None => Some((entry.clone(), std::env::var(entry).ok()?)),
    };
    setup.sandbox.env.iter().filter_map(resolve).collect()
}
