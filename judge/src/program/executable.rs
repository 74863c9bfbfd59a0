//! Finds executables on the judge's own `PATH`.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

pub const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";

pub fn path_folders() -> Vec<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_else(|| SYSTEM_PATH.into());
    std::env::split_paths(&folders).filter_map(|folder| std::path::absolute(folder.join(".")).ok()).collect()
}

pub fn on_path(command: &str) -> Option<PathBuf> {
    path_folders().into_iter().map(|folder| folder.join(command)).find(|path| is_executable(path))
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}
