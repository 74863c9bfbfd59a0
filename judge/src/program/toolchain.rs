//! Finds compilers and interpreters, and works out what they need to read.
//!
//! The `python3` or `rustc` on `PATH` is often a version manager's shim, which reads the user's
//! home and so cannot work in the sandbox. It is asked once, outside, where the real one is.

use std::collections::HashMap;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bstr::ByteSlice;

use super::language::Languages;
use crate::model::text;
use crate::sandbox::Secrets;

/// What commands printed, or `None` if they failed.
type Replies = HashMap<Vec<String>, Arc<OnceLock<Option<String>>>>;

#[derive(Default)]
pub struct Toolchains(Mutex<Replies>);

impl Toolchains {
    /// The real program that `name`, a path or a command on `PATH`, stands for.
    pub fn locate(&self, name: &str, languages: &Languages) -> Option<PathBuf> {
        let found = if name.contains('/') { Some(name.into()) } else { on_path(name) };
        let found: PathBuf = found.filter(|path: &PathBuf| is_executable(path))?;
        let command = found.file_name()?.to_str()?;
        let Some(arguments) = locating_arguments(command, languages) else { return Some(found) };
        let reply = self.ask(&found, arguments)?;
        let real = Path::new(reply.lines().next()?.trim());
        Some(if real.is_dir() { real.join("bin").join(command) } else { real.into() })
            .filter(|real| is_executable(real))
    }

    /// The line in which a toolchain gives its version.
    pub fn version(&self, program: &Path, arguments: &[String]) -> Option<String> {
        let reply = self.ask(program, arguments)?;
        Some(text::clipped(reply.lines().next().unwrap_or_default().trim().as_bytes(), text::LINE_WIDTH))
    }

    fn ask(&self, program: &Path, arguments: &[String]) -> Option<String> {
        let key = [&[program.to_string_lossy().into_owned()], arguments].concat();
        let reply = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        let run = || {
            let output = Command::new(program).args(arguments).stdin(Stdio::null()).output().ok()?;
            let printed = if output.stdout.is_empty() { output.stderr } else { output.stdout };
            output.status.success().then(|| printed.to_str_lossy().into_owned())
        };
        reply.get_or_init(run).clone()
    }
}

/// How to ask `command` where it really is, if it is of a kind that may be a shim.
pub fn locating_arguments<'a>(command: &str, languages: &'a Languages) -> Option<&'a [String]> {
    let family = command.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.');
    let mut tables = languages.0.iter().filter_map(|language| language.row.locate.as_ref());
    tables.find_map(|table| table.get(command).or_else(|| table.get(family))).map(Vec::as_slice)
}

fn on_path(command: &str) -> Option<PathBuf> {
    let folders = std::env::var_os("PATH").unwrap_or_else(|| super::SYSTEM_PATH.into());
    let mut candidates =
        std::env::split_paths(&folders).filter_map(|folder| std::path::absolute(folder.join(command)).ok());
    candidates.find(|path| is_executable(path))
}

pub fn is_executable(path: &Path) -> bool {
    path.metadata().is_ok_and(|found| found.is_file() && found.permissions().mode() & 0o111 != 0)
}

/// The tool and its installation: the folder above `bin`, both before and after following links,
/// as a virtual environment needs. Of a folder that holds more than a toolchain, only `lib`.
pub fn installation(tool: &Path, secrets: &Secrets) -> Vec<PathBuf> {
    let mut paths = vec![tool.to_owned()];
    for tool in [Some(tool.to_owned()), tool.canonicalize().ok()].iter().flatten() {
        if let Some(prefix) = tool.parent().filter(|folder| folder.ends_with("bin")).and_then(Path::parent) {
            let is_shared = prefix.parent().is_none() || secrets.hides(prefix);
            paths.push(if is_shared { prefix.join("lib") } else { prefix.to_owned() });
        }
    }
    paths
}

/// The paths that match `pattern`, whose last part may hold wildcards.
pub fn expand(pattern: &str) -> Vec<PathBuf> {
    let Ok(glob) = globset::Glob::new(pattern).map(|glob| glob.compile_matcher()) else { return Vec::new() };
    let entries = Path::new(pattern).parent().and_then(|folder| folder.read_dir().ok()).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(|path| glob.is_match(path)).collect()
}
