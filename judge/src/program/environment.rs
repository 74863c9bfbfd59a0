//! What a program can see besides its own files: variables, tools and granted folders.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Serialize, Serializer};

use super::dependencies;
use super::granted_trees::{GrantedTrees, SYSTEM_TREES, TreeKind};
use super::memo::Memo;
use super::toolchain::{self, Fault, ToolFinder, Toolchains};
use crate::base::host::{self, SYSTEM_PATH};
use crate::identity::Digest;
use crate::language::{Language, Languages};
use crate::problem::{Conditions, Dependencies};
use crate::sandbox::{Access, DEFAULT_TASKS, Sandbox, Secrets, Tier, USER_NAME};

const DEFAULT_VARIABLES: [(&str, &str); 4] = [
    ("LANG", "C.UTF-8"),
    ("USER", USER_NAME),
    ("LOGNAME", USER_NAME),
    // The sanitizers' search for leaks needs `ptrace`, which the sandbox denies.
    ("LSAN_OPTIONS", "detect_leaks=0"),
];
/// Never passed on from the judge's own environment: they describe its folders and its shell.
const OWN_VARIABLES: [&str; 5] = ["TMPDIR", "PWD", "OLDPWD", "SHLVL", "_"];

/// The sandbox's grants are made from these fields alone, and all of them are in its encoding.
#[derive(Clone, Serialize)]
pub struct Environment {
    tier: Tier,
    pub max_tasks: u64,
    defaults: BTreeMap<String, String>,
    /// They come first on `PATH`.
    tool_folders: Vec<String>,
    /// Set by the language or the configuration.
    overrides: BTreeMap<String, String>,
    /// The jars of the problem's dependencies, to go before those that a command gives after `-cp`.
    class_path: String,
    /// The real program for each command that the language names.
    tools: BTreeMap<String, PathBuf>,
    /// The toolchain's own word for it, which is empty if the language has no way to ask.
    pub version: String,
    readable: Readable,
}

#[derive(Clone)]
struct Readable {
    paths: BTreeSet<(TreeKind, PathBuf)>,
    /// Folders within those, or within the system's, in which a change matters most.
    libraries: BTreeSet<PathBuf>,
    trees: Arc<GrantedTrees>,
}

impl Serialize for Readable {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let granted = self.paths.iter().map(|(kind, path)| (*kind, path.as_path()));
        let libraries = self.libraries.iter().map(|path| (TreeKind::Installed, path.as_path()));
        let all = granted.chain(libraries).chain(SYSTEM_TREES.map(|(kind, path)| (kind, Path::new(path))));
        all.map(|(kind, path)| (path, self.trees.stamp(kind, path))).collect::<Vec<_>>().serialize(out)
    }
}

impl Environment {
    pub fn grant(&mut self, path: &Path) {
        self.readable.paths.insert((TreeKind::Declared, path.to_owned()));
    }

    fn add_dependencies(&mut self, found: &Dependencies) {
        if let Some(folder) = &found.folder {
            self.grant(folder);
            self.tool_folders.extend(dependencies::tool_folders(folder));
        }
        self.class_path = dependencies::class_path(found);
        for (name, value) in dependencies::variables(found) {
            // The teacher's own search path is kept, and any other variable of theirs wins.
            let is_list = name.ends_with("PATH");
            let add = |own: &mut String| own.extend(is_list.then(|| format!(":{value}")));
            self.overrides.entry(name).and_modify(add).or_insert(value);
        }
    }

    /// Grants a tool with its installation, and puts it on `PATH`.
    pub fn add_tool(&mut self, tool: &Path) {
        for path in toolchain::installation(tool, &self.readable.trees.secrets) {
            let is_system = ["/usr", "/usr/local", "/lib"].iter().any(|system| path == Path::new(system));
            self.readable.paths.insert((if is_system { TreeKind::System } else { TreeKind::Installed }, path));
        }
        self.readable.libraries.extend(toolchain::library_folders(tool));
        let folder = tool.parent().unwrap_or(tool).to_string_lossy().into_owned();
        if !SYSTEM_PATH.split(':').any(|known| known == folder) && !self.tool_folders.contains(&folder) {
            self.tool_folders.push(folder);
        }
    }

    /// Grants the tool that a command starts with, unless that is one of the program's own files.
    pub fn add_tool_of(&mut self, command: &[String], finder: &ToolFinder) -> Result<(), Fault> {
        if let Some(name) = command.first().filter(|name| !name.starts_with(['{', '.'])) {
            let tool = finder.locate(name)?;
            self.add_tool(&tool);
            self.tools.insert(name.clone(), tool);
        }
        Ok(())
    }

    /// Grants what the language's toolchain reads outside its installation.
    pub fn add_files_of(&mut self, language: &Language) {
        let paths = language.row.read.iter().flatten().flat_map(|pattern| toolchain::expand(pattern));
        self.readable.paths.extend(paths.map(|path| (TreeKind::Installed, path)));
    }

    /// One of the language's commands, with the real program as its first word.
    pub fn with_real_tool(&self, words: &[String]) -> Vec<String> {
        let mut words = words.to_vec();
        if let Some(first) = words.first_mut()
            && let Some(tool) = self.tools.get(first)
        {
            *first = tool.to_string_lossy().into_owned();
        }
        if let Some(at) = words.iter().position(|word| word == "-cp")
            && let Some(own) = words.get_mut(at + 1)
        {
            own.insert_str(0, &self.class_path);
        }
        words
    }

    pub fn variables(&self) -> Vec<(String, String)> {
        let mut variables = self.defaults.clone();
        let inherited = variables.remove("PATH").unwrap_or_else(|| SYSTEM_PATH.to_owned());
        variables.insert("PATH".into(), [&self.tool_folders[..], &[inherited]].concat().join(":"));
        variables.extend(self.overrides.clone());
        variables.into_iter().collect()
    }

    /// Toolchains count by their versions alone, since their files have other times on each machine.
    pub fn portable_digest(&self) -> crate::model::Result<Digest> {
        let declared = self.readable.paths.iter().filter(|(kind, path)| *kind == TreeKind::Declared && path.exists());
        let contents: Vec<_> = declared.map(|(_, path)| self.readable.trees.content(path)).collect::<Result<_, _>>()?;
        Ok(Digest::of(&(self.tier, self.max_tasks, &self.overrides, &self.version, contents)))
    }

    /// Leave to read all of this, and the program's `own` files.
    pub fn access(&self, own: &[PathBuf]) -> Access {
        let paths: Vec<_> = self.readable.paths.iter().map(|(_, path)| path).chain(own).cloned().collect();
        Access::new(&paths, &self.readable.trees.secrets)
    }
}

/// Works out environments on this machine.
pub struct Environments {
    tier: Tier,
    pub trees: Arc<GrantedTrees>,
    toolchains: Toolchains,
    of_languages: Memo<Arc<Environment>, Fault>,
}

impl Environments {
    pub fn new(sandbox: &Sandbox, secrets: Secrets) -> Self {
        Self {
            tier: sandbox.tier(),
            trees: Arc::new(GrantedTrees::new(secrets)),
            toolchains: Toolchains::new(sandbox.cancel.clone()),
            of_languages: Memo::default(),
        }
    }

    pub fn finder<'a>(&'a self, conditions: &Conditions, languages: &'a Languages) -> ToolFinder<'a> {
        self.toolchains.finder(languages, conditions.compile_limits.time)
    }

    /// With no tools yet.
    pub fn plain(&self, conditions: &Conditions) -> Environment {
        let mut defaults = BTreeMap::from(DEFAULT_VARIABLES.map(|(name, value)| (name.to_owned(), value.to_owned())));
        if self.tier == Tier::Off {
            let own = host::text_variables().filter(|(name, _)| !OWN_VARIABLES.contains(name));
            defaults.extend(own.map(|(name, value)| (name.to_owned(), value.to_owned())));
        }
        defaults.insert("ONLINE_JUDGE".into(), "1".into());
        let resolve = |entry: &String| match entry.split_once('=') {
            Some((name, value)) => Some((name.to_owned(), value.to_owned())),
            None => Some((entry.clone(), host::text_variable(entry)?.to_owned())),
        };
        let paths = conditions.sandbox.read.iter().map(|path| (TreeKind::Declared, path.clone())).collect();
        let mut environment = Environment {
            tier: self.tier,
            max_tasks: conditions.sandbox.processes.map_or(DEFAULT_TASKS, |tasks| u16::from(tasks).into()),
            defaults,
            tool_folders: Vec::new(),
            overrides: conditions.sandbox.env.iter().filter_map(resolve).collect(),
            class_path: String::new(),
            tools: BTreeMap::new(),
            version: String::new(),
            readable: Readable { paths, libraries: BTreeSet::new(), trees: Arc::clone(&self.trees) },
        };
        conditions.dependencies.iter().for_each(|found| environment.add_dependencies(found));
        environment
    }

    /// For compiling and running programs in `language`, which is one of `languages`.
    pub fn of_language(
        &self,
        language: &Language,
        conditions: &Conditions,
        languages: &Languages,
    ) -> Result<Arc<Environment>, Fault> {
        let work_out = || {
            let finder = self.finder(conditions, languages);
            let mut environment = self.plain(conditions);
            environment.add_tool_of(language.compile(), &finder)?;
            environment.add_tool_of(language.run(), &finder)?;
            environment.add_files_of(language);
            for (name, value) in language.row.env.iter().flatten() {
                environment.overrides.entry(name.clone()).or_insert_with(|| value.clone());
            }
            environment.version = version(&environment, language, &finder)?;
            Ok(Arc::new(environment))
        };
        // The key holds all that the finder goes by, so that no problem gets what another's settings found.
        let locating: Vec<_> = languages.0.iter().map(|language| &language.row.locate).collect();
        self.of_languages.get(
            (language, &conditions.sandbox, &conditions.dependencies, locating, conditions.compile_limits.time),
            work_out,
        )
    }
}

fn version(environment: &Environment, language: &Language, finder: &ToolFinder) -> Result<String, Fault> {
    let Some([named, arguments @ ..]) = language.row.version.as_deref() else { return Ok(String::new()) };
    if let Some(tool) = environment.tools.get(named) {
        return finder.version(tool, arguments);
    }
    // A row whose compiler was changed still has the built-in `version`, which the new one may not understand.
    let used = language.compile().first().or(language.run().first()).and_then(|name| environment.tools.get(name));
    Ok(used.and_then(|tool| finder.version(tool, arguments).ok()).unwrap_or_default())
}
