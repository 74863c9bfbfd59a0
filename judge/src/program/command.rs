//! Programs that need no compiling by the judge: executables, scripts and command lines.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::PoisonError;

use bstr::ByteSlice;

use super::surroundings::Surroundings;
use super::toolchain::{Fault, is_executable, locating_arguments};
use super::{Builder, Languages, Program};
use crate::model::{Context, Error, Result, text};
use crate::problem::Problem;
use crate::problem::files::{name_of, shown};
use crate::sandbox::interrupt;

/// Enough of a file to tell what it is, and to hold any wrapper script.
pub fn start_of(path: &Path) -> Result<Vec<u8>> {
    if !path.is_file() {
        return Err(Error::in_file(shown(path), "there is no such file; check the path, or build it first"));
    }
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(8 << 10).read_to_end(&mut start)).in_file(shown(path))?;
    Ok(start)
}

/// Whether `path`, like `/dev/stdin`, leads somewhere else for the program than for the judge.
fn is_per_process(path: &Path) -> bool {
    path.starts_with("/proc") || (path.starts_with("/dev") && !path.starts_with("/dev/shm"))
}

impl Builder<'_> {
    /// Runs a configured build command, once. It is the project owner's own, and needs their
    /// caches and network, so it runs outside the sandbox.
    pub(super) fn run_build_command(&self, words: &[String], folder: &Path) -> Result<()> {
        let Some((first, arguments)) = words.split_first() else { return Ok(()) };
        let run = || {
            let program = if first.contains('/') { folder.join(first) } else { first.into() };
            let status = Command::new(program)
                .args(arguments)
                .current_dir(folder)
                .stdin(Stdio::null())
                .stdout(io::stderr())
                .status();
            let shown_words = text::shell_words(words);
            match status.cannot(format_args!("run the build command `{shown_words}`"))? {
                _ if interrupt::requested() => Err(Error::Interrupted),
                status if status.success() => Ok(()),
                status => Err(Error::Judge(format!("the build command `{shown_words}` failed ({status})"))),
            }
        };
        let mut commands_run = self.commands_run.lock().unwrap_or_else(PoisonError::into_inner);
        commands_run.entry((folder.to_owned(), words.to_vec())).or_insert_with(run).clone()
    }

    /// Programs run in an empty scratch folder, so the words that name program files are made
    /// absolute, and those files are granted. Their folders are not: answers may lie there.
    pub(super) fn command(&self, words: &[String], folder: &Path, problem: &Problem) -> Result<Program> {
        let Some((first, arguments)) = words.split_first() else {
            return Err(Error::Input("the command is empty".into()));
        };
        let languages = Languages::new(&problem.setup)?;
        let mut around = Surroundings::new(self, &problem.setup);
        let is_local = first.contains('/') && locating_arguments(&name_of(first.as_ref()), &languages).is_none();
        let mut argv = if is_local {
            self.local_program(&resolved(folder, first), &languages, &mut around)?
        } else {
            let name = if first.contains('/') {
                resolved(folder, first).to_string_lossy().into_owned()
            } else {
                first.clone()
            };
            let tool = self.toolchains.locate(&name, &languages).map_err(|fault| match fault {
                Fault::Missing(_) => Error::Input(format!(
                    "cannot find the command `{first}`; check the spelling, or give its path, like ./{first}"
                )),
                Fault::Broken(cause) => Error::Judge(format!("the command `{first}` does not work: {cause}")),
            })?;
            around.add_tool(&tool);
            vec![tool.to_string_lossy().into_owned()]
        };

        // The first path after an interpreter is its script or class path, whatever it looks like.
        let mut wants_script = !is_local;
        let is_program = |path: &Path| path.is_file() && (is_executable(path) || languages.is_source(path));
        let may_grant = |path: &Path| !problem.is_case_file(path) && !is_per_process(path);
        for word in arguments {
            let path = resolved(folder, word);
            if !word.is_empty() && (is_program(&path) || (wants_script && path.exists())) && may_grant(&path) {
                wants_script = false;
                around.grant(&path);
                argv.push(path.to_string_lossy().into_owned());
                continue;
            }
            // As in `sh -c '/opt/solver --fast'`.
            let inner = shlex::split(word).unwrap_or_default();
            let paths =
                inner.iter().map(|word| Path::new(word.trim_end_matches(';'))).filter(|path| path.is_absolute());
            paths.filter(|path| is_program(path) && may_grant(path)).for_each(|path| around.grant(path));
            argv.push(word.clone());
        }
        self.add_mentioned_toolchains(words.join(" ").as_bytes(), &languages, &mut around);
        Ok(around.program(argv, None, None))
    }

    /// The words that start the binary or script at `path`.
    fn local_program(&self, path: &Path, languages: &Languages, around: &mut Surroundings) -> Result<Vec<String>> {
        let start = start_of(path)?;
        around.grant(path);
        let mut argv = Vec::new();
        if let Some(line) = start.strip_prefix(b"#!").and_then(|rest| rest.lines().next()) {
            // Read here, not by the kernel, so that CRLF or a lost permission bit does no harm.
            argv = line.to_str_lossy().split_whitespace().map(String::from).collect();
            if argv.first().is_some_and(|first| first.ends_with("/env")) {
                argv.drain(..argv.iter().skip(1).take_while(|word| word.starts_with('-')).count() + 1);
            }
            let name = argv.first().cloned().unwrap_or_default();
            let interpreter = self
                .interpreter(&name, languages)
                .cannot(format_args!("start the interpreter of {}", shown(path).display()))?;
            around.add_tool(&interpreter);
            argv.splice(..1, [interpreter.to_string_lossy().into_owned()]);
            self.add_mentioned_toolchains(&start, languages, around);
        } else if !is_executable(path) {
            return Err(Error::in_file(shown(path), "it is not executable; allow that with `chmod +x`"));
        }
        argv.push(path.to_string_lossy().into_owned());
        Ok(argv)
    }

    /// A script may be a stranger's, so the path in its first line counts only if it leads where
    /// `PATH` or the system's folders do. Otherwise it could name any program, and be granted it.
    fn interpreter(&self, name: &str, languages: &Languages) -> Result<PathBuf, Fault> {
        let path = Path::new(name);
        let is_in_system =
            path.parent().is_some_and(|folder| super::SYSTEM_PATH.split(':').any(|known| folder == known));
        let as_written = is_in_system.then(|| self.toolchains.locate(name, languages).ok()).flatten();
        as_written.map_or_else(|| self.toolchains.locate(&name_of(path), languages), Ok)
    }

    /// Lets a wrapper that calls `python3` or `java` by name find the one that the user would.
    fn add_mentioned_toolchains(&self, script: &[u8], languages: &Languages, around: &mut Surroundings) {
        let words = script.split(|byte| !(byte.is_ascii_alphanumeric() || b"+._-".contains(byte)));
        for word in words.filter_map(|word| str::from_utf8(word).ok()).collect::<BTreeSet<_>>() {
            let runner_of =
                languages.0.iter().find(|language| language.run().first().is_some_and(|first| first == word));
            if (runner_of.is_some() || locating_arguments(word, languages).is_some())
                && let Ok(tool) = self.toolchains.locate(word, languages)
            {
                around.add_tool(&tool);
                runner_of.into_iter().for_each(|language| around.add_files_of(language));
            }
        }
    }
}

/// The path with its folder made real: inside the sandbox, `a/../b` leads nowhere unless `a` is granted too.
fn resolved(base: &Path, word: &str) -> PathBuf {
    let path = base.join(word);
    let real = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    if path.starts_with("/dev") || path.starts_with("/proc") {
        return path;
    }
    real().or_else(|| path.canonicalize().ok()).unwrap_or(path)
}
