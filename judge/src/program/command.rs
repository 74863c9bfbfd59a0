//! Programs that need no compiling by the judge: executables, scripts and command lines.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use bstr::ByteSlice;
use parking_lot::Mutex;

use super::environment::{Environment, Environments};
use super::manifest::CommandLine;
use super::memo::Memo;
use super::toolchain::{Fault, ToolFinder};
use super::version_manager;
use crate::base::files::{name_of, shown};
use crate::base::host::{SYSTEM_PATH, is_executable};
use crate::identity::Tracked;
use crate::language::Language;
use crate::model::{Context, Error, Result, text};
use crate::problem::Problem;
use crate::sandbox::CancelToken;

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

/// How each configured build command ended, by its folder and words.
#[derive(Default)]
pub struct BuildCommands {
    endings: Memo<()>,
    /// Two commands may build the same files.
    running: Mutex<()>,
}

impl BuildCommands {
    /// The command is the project owner's own, and needs their caches and network, so it runs outside the sandbox.
    pub fn run_once(&self, words: &[String], folder: &Path, cancel: &CancelToken) -> Result<()> {
        let Some((first, arguments)) = words.split_first() else { return Ok(()) };
        let run = || {
            let _alone = self.running.lock();
            let program = if first.contains('/') { folder.join(first) } else { first.into() };
            let status = Command::new(program)
                .args(arguments)
                .current_dir(folder)
                .stdin(Stdio::null())
                .stdout(io::stderr())
                .status();
            let shown_words = text::shell_words(words);
            match status.cannot(format_args!("run the build command `{shown_words}`"))? {
                _ if cancel.is_cancelled() => Err(Error::Interrupted),
                status if status.success() => Ok(()),
                status => Err(Error::Judge(format!("the build command `{shown_words}` failed ({status})"))),
            }
        };
        self.endings.get((folder.as_os_str(), words), run)
    }
}

/// Programs run in an empty scratch folder, so the words that name program files are made
/// absolute, and those files are granted. Their folders are not: answers may lie there.
pub fn resolve(words: &[String], folder: &Path, problem: &Problem, all: &Environments) -> Result<CommandLine> {
    let Some((first, arguments)) = words.split_first() else {
        return Err(Error::Input("the command is empty".into()));
    };
    let finder = all.finder(&problem.conditions, &problem.languages);
    let mut environment = all.plain(&problem.conditions);
    let mut readable = Vec::new();
    let is_local = first.contains('/')
        && !finder.may_be_shim(&name_of(first.as_ref()))
        && version_manager::of(&folder.join(first)).is_none();
    let mut argv = if is_local {
        local_program(readable.push_mut(resolved(folder, first)), &finder, &mut environment)?
    } else {
        let name =
            if first.contains('/') { resolved(folder, first).to_string_lossy().into_owned() } else { first.clone() };
        let tool = finder.locate(&name).map_err(|fault| match fault {
            Fault::Missing(_) => Error::Input(format!(
                "cannot find the command `{first}`; check the spelling, or give its path, like ./{first}"
            )),
            fault => Error::Judge(format!("the command `{first}` does not work: {}", fault.to_string().trim_end())),
        })?;
        environment.add_tool(&tool);
        vec![tool.to_string_lossy().into_owned()]
    };

    // The first path after an interpreter is its script or class path, whatever it looks like.
    let mut wants_script = !is_local;
    let is_program = |path: &Path| path.is_file() && (is_executable(path) || problem.languages.is_source(path));
    let may_grant = |path: &Path| !problem.is_case_file(path) && !is_per_process(path);
    for word in arguments {
        let path = resolved(folder, word);
        if !word.is_empty() && (is_program(&path) || (wants_script && path.exists())) && may_grant(&path) {
            wants_script = false;
            argv.push(path.to_string_lossy().into_owned());
            if path.is_file() {
                readable.push(path)
            } else {
                environment.grant(&path)
            }
            continue;
        }
        // As in `sh -c '/opt/solver --fast'`.
        let inner = shlex::split(word).unwrap_or_default();
        let paths = inner.iter().map(|word| PathBuf::from(word.trim_end_matches(';')));
        readable.extend(paths.filter(|path| path.is_absolute() && is_program(path) && may_grant(path)));
        argv.push(word.clone());
    }
    add_mentioned_toolchains(words.join(" ").as_bytes(), &finder, &mut environment);

    // With no sandbox, a program can also read a file that is named but not granted.
    let named = arguments.iter().map(|word| resolved(folder, word));
    let others = named.filter(|path| path.is_file() && !is_per_process(path) && !readable.contains(path));
    let files = readable.iter().cloned().chain(others).map(Tracked::new).collect();
    let tool = argv.first().map(|first| name_of(first.as_ref())).unwrap_or_default();
    let runs = |language: &&Arc<Language>| {
        language.script.is_none() && language.run().first().is_some_and(|first| tool.starts_with(first))
    };
    let interpreter_of = problem.languages.0.iter().find(runs).cloned();
    Ok(CommandLine { words: words.to_vec(), interpreter_of, files, argv, readable, environment: Arc::new(environment) })
}

/// The words that start the binary or script at `path`.
pub fn local_program(path: &Path, finder: &ToolFinder, environment: &mut Environment) -> Result<Vec<String>> {
    let start = start_of(path)?;
    let mut argv = Vec::new();
    if let Some(line) = start.strip_prefix(b"#!").and_then(|rest| rest.lines().next()) {
        // Read here, not by the kernel, so that CRLF or a lost permission bit does no harm.
        argv = line.to_str_lossy().split_whitespace().map(String::from).collect();
        if argv.first().is_some_and(|first| first.ends_with("/env")) {
            argv.drain(..argv.iter().skip(1).take_while(|word| word.starts_with('-')).count() + 1);
        }
        let name = argv.first().cloned().unwrap_or_default();
        let interpreter =
            interpreter(&name, finder).cannot(format_args!("start the interpreter of {}", shown(path).display()))?;
        environment.add_tool(&interpreter);
        argv.splice(..1, [interpreter.to_string_lossy().into_owned()]);
        add_mentioned_toolchains(&start, finder, environment);
    } else if !is_executable(path) {
        return Err(Error::in_file(shown(path), "it is not executable; allow that with `chmod +x`"));
    }
    argv.push(path.to_string_lossy().into_owned());
    Ok(argv)
}

/// A script may be a stranger's, so the path in its first line counts only if it leads where
/// `PATH` or the system's folders do. Otherwise it could name any program, and be granted it.
fn interpreter(name: &str, finder: &ToolFinder) -> Result<PathBuf, Fault> {
    let path = Path::new(name);
    let is_in_system = path.parent().is_some_and(|folder| SYSTEM_PATH.split(':').any(|known| folder == known));
    let as_written = is_in_system.then(|| finder.locate(name).ok()).flatten();
    as_written.map_or_else(|| finder.locate(&name_of(path)), Ok)
}

/// Lets a wrapper that calls `python3`, `javac` or `cargo` by name find the one that the user would.
pub fn add_mentioned_toolchains(script: &[u8], finder: &ToolFinder, environment: &mut Environment) {
    let words = script.split(|byte| !(byte.is_ascii_alphanumeric() || b"+._-".contains(byte)));
    let words: BTreeSet<_> = words.filter_map(|word| str::from_utf8(word).ok()).collect();
    let language_of = |word: &str| {
        let is_first_in = |command: &[String]| command.first().is_some_and(|first| first == word);
        finder.languages.0.iter().find(|language| is_first_in(language.run()) || is_first_in(language.compile()))
    };
    // The languages' own tools go first on `PATH`, so that a shim's folder does not hide them.
    let (known, others): (Vec<_>, Vec<_>) =
        words.into_iter().partition(|word| language_of(word).is_some() || finder.may_be_shim(word));
    for word in known.into_iter().chain(others.into_iter().filter(|word| version_manager::stands_in_for(word))) {
        if let Ok(tool) = finder.locate(word) {
            environment.add_tool(&tool);
            language_of(word).into_iter().for_each(|language| environment.add_files_of(language));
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
