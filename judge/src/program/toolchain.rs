//! Finds compilers and interpreters, and works out what they need to read.
//!
//! The `python3` or `rustc` on `PATH` is often a version manager's shim, which reads the user's
//! home and so cannot work in the sandbox. It is asked once, outside, where the real one is.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::ByteSlice;

use super::language::Languages;
use super::memo::Memo;
use crate::model::text;
use crate::problem::files;
use crate::sandbox::Secrets;

/// How much of what a broken tool printed is shown.
pub const COMPLAINT_LINES: usize = 6;

/// Why a tool cannot be used.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Fault {
    #[error("`{0}` is not installed, or not on PATH")]
    Missing(String),
    #[error("{0}")]
    Broken(String),
}

/// What commands printed.
#[derive(Default)]
pub struct Toolchains(Memo<Result<String, Fault>>);

impl Toolchains {
    /// The real program that `name`, a path or a command on `PATH`, stands for.
    pub fn locate(&self, name: &str, languages: &Languages) -> Result<PathBuf, Fault> {
        let found = if name.contains('/') { std::path::absolute(name).ok() } else { on_path(name) };
        let found = found.filter(|path| is_executable(path)).ok_or_else(|| Fault::Missing(name.to_owned()))?;
        let command = files::name_of(&found);
        let Some(arguments) = locating_arguments(&command, languages) else { return Ok(found) };
        let reply = self.ask(&found, arguments)?;
        let real = Path::new(reply.lines().next().unwrap_or_default().trim());
        Some(if real.is_dir() { real.join("bin").join(command) } else { real.into() })
            .filter(|real| is_executable(real))
            .ok_or_else(|| Fault::Broken(format!("`{}` does not say where it is installed", found.display())))
    }

    /// The line in which a toolchain gives its version.
    pub fn version(&self, program: &Path, arguments: &[String]) -> Result<String, Fault> {
        let reply = self.ask(program, arguments)?;
        // A JVM first echoes any JAVA_TOOL_OPTIONS.
        let mut lines = reply.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with("Picked up"));
        Ok(text::clipped(lines.next().unwrap_or_default().as_bytes(), text::LINE_WIDTH))
    }

    fn ask(&self, program: &Path, arguments: &[String]) -> Result<String, Fault> {
        let key = [&[program.to_string_lossy().into_owned()], arguments].concat();
        let words = text::shell_words(&key);
        let run = || {
            let output = Command::new(program).args(arguments).stdin(Stdio::null()).output();
            let output = output.map_err(|cause| Fault::Broken(format!("`{words}` cannot start: {cause}")))?;
            let printed = if output.stdout.is_empty() { output.stderr } else { output.stdout };
            // As a version manager's shim says that no version of its tool is selected.
            if output.status.code() == Some(127) {
                return Err(Fault::Missing(crate::problem::files::name_of(program)));
            }
            if !output.status.success() {
                let complaint = text::head(printed.trim_ascii(), COMPLAINT_LINES);
                return Err(Fault::Broken(format!("`{words}` failed ({})\n{complaint}", output.status)));
            }
            Ok(printed.to_str_lossy().into_owned())
        };
        self.0.get(key, run)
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
