//! What this process was started with. Nothing else reads its variables or its folder, which `.clippy.toml` enforces.
//!
//! They are read once, so a process that lives long gives every job the same. A variable that can change a verdict
//! must also go into the manifest.

#![allow(clippy::disallowed_methods)]

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, io};

use crate::model::{Context, Result};

pub const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

struct Host {
    variables: BTreeMap<OsString, OsString>,
    current_folder: io::Result<PathBuf>,
    home_folder: Option<PathBuf>,
    temp_folder: PathBuf,
}

static HOST: LazyLock<Host> = LazyLock::new(|| Host {
    variables: env::vars_os().collect(),
    current_folder: env::current_dir(),
    home_folder: env::home_dir(),
    temp_folder: env::temp_dir(),
});

pub fn variable(name: &str) -> Option<&'static OsStr> {
    HOST.variables.get(OsStr::new(name)).map(OsString::as_os_str)
}

/// None also if it is not UTF-8.
pub fn text_variable(name: &str) -> Option<&'static str> {
    variable(name)?.to_str()
}

pub fn text_variables() -> impl Iterator<Item = (&'static str, &'static str)> {
    HOST.variables.iter().filter_map(|(name, value)| name.to_str().zip(value.to_str()))
}

pub fn current_folder() -> Result<&'static Path> {
    HOST.current_folder.as_deref().cannot("tell the current folder")
}

pub fn home_folder() -> Option<&'static Path> {
    HOST.home_folder.as_deref()
}

/// The judge's own part of the user's cache.
pub fn cache_folder() -> Option<PathBuf> {
    let configured = variable("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = configured.or_else(|| Some(home_folder()?.join(".cache")))?;
    // In the sandbox, the folder that a `..` leaves is not there.
    let has_dots = folder.iter().any(|part| part == "..");
    let plain = || folder.canonicalize().unwrap_or_else(|_| super::files::without_dots(&folder));
    Some(if has_dots { plain() } else { folder.clone() }.join("judge"))
}

pub fn temp_folder() -> &'static Path {
    &HOST.temp_folder
}

/// Those of `PATH`, each made absolute.
pub fn path_folders() -> Vec<PathBuf> {
    let folders = env::split_paths(variable("PATH").unwrap_or(SYSTEM_PATH.as_ref()));
    folders.filter_map(|folder| std::path::absolute(folder.join(".")).ok()).collect()
}

pub fn on_path(command: &str) -> Option<PathBuf> {
    path_folders().into_iter().map(|folder| folder.join(command)).find(|path| is_executable(path))
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}
