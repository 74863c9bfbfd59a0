//! One row of the table of languages, as a file gives it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::base::inherit;
use crate::model::{ByteSize, Seconds};

/// How to build and run one language. In commands, `{sources}` stands for all source files,
/// `{main}` for the one to start from, `{package}` for those in its folder, `{class}` for the JVM
/// class with a `main` method, `{dir}` for the folder of the build, and
/// `{memory_mib}` and `{stack_kib}` for the limits.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct LanguageConfig {
    /// The name that reports show.
    pub name: Option<String>,
    /// File extensions, without the dot.
    pub extensions: Option<Vec<String>>,
    /// A regular expression that a source must match for this language to be guessed.
    pub only_if: Option<String>,
    /// Runs in a folder that holds the sources. Any exit code but 0 is CE.
    pub compile: Option<Vec<String>>,
    /// A flag of `compile`, and the one to try in its place for a source that does not compile with it.
    pub fallback_flag: Option<[String; 2]>,
    pub run: Option<Vec<String>>,
    /// Prints the toolchain's version.
    pub version: Option<Vec<String>>,
    /// For commands that may be a version manager's shim, the arguments that make one print its
    /// real path or its installation folder. A name also covers longer ones, like `python3.11`.
    pub locate: Option<BTreeMap<String, Vec<String>>>,
    /// Environment variables for compiling and running.
    pub env: Option<BTreeMap<String, String>>,
    /// Further paths that the toolchain reads. The last part of each may hold `*`.
    pub read: Option<Vec<String>>,
    /// A regular expression that tells the source file to start from.
    pub main: Option<String>,
    /// A regular expression whose first group is the name that a source file must have.
    pub file_name: Option<String>,
    /// Multiplies the time limit.
    pub time_factor: Option<f64>,
    /// Is added to the time limit, for the runtime's start.
    pub extra_time: Option<Seconds>,
    /// Is added to the memory limit, for the runtime's own use.
    pub extra_memory: Option<ByteSize>,
    /// Text on standard error that makes a crash MLE rather than RE.
    pub out_of_memory: Option<String>,
    /// A regular expression for what an uncaught exception leaves on standard error. That is RE whatever exit code
    /// a case expects.
    pub uncaught_exception: Option<String>,
    /// The exit code that follows an uncaught exception. A program that prints the same and ends with another code has
    /// not crashed.
    pub uncaught_exit_code: Option<u8>,
    /// Environment variables that make a program flush its prompts to a pipe. Without this key, a program whose
    /// prompts are ignored runs on a terminal.
    pub unbuffered: Option<BTreeMap<String, String>>,
    /// How to get the toolchain.
    pub install: Option<String>,
    /// A program that prints the sum of the two numbers that it reads, for `judge doctor`.
    pub self_test: Option<String>,
    /// A program that is built once, to fill the compiler's `~/.cache` for all later builds.
    pub warm_up: Option<String>,
    /// A header that GCC precompiles for the sources that start by including it, as it then does the standard
    /// headers; empty for none.
    pub precompiled_header: Option<String>,
    /// `run` starts CPython, so runs may be forked from an interpreter that has already started.
    pub fork_server: Option<bool>,
    /// `compile` starts `javac`, which may be kept warm, or load its own classes from an archive.
    pub class_archive: Option<bool>,
}

impl LanguageConfig {
    pub fn turn_off_fast_paths(&mut self) {
        (self.precompiled_header, self.fork_server, self.class_archive) = (None, None, None);
    }

    /// All rows of both tables, key by key, with `upper` winning.
    pub fn merge(mut upper: BTreeMap<String, Self>, lower: &BTreeMap<String, Self>) -> BTreeMap<String, Self> {
        for (id, lower) in lower {
            let row = upper.entry(id.clone()).or_default();
            inherit!(row, lower: name, extensions, only_if, compile, run, version, locate, env, read, main, file_name);
            inherit!(row, lower: time_factor, extra_time, extra_memory, out_of_memory, install, self_test, warm_up);
            inherit!(row, lower: precompiled_header, fallback_flag, uncaught_exception, unbuffered);
            inherit!(row, lower: fork_server, class_archive, uncaught_exit_code);
        }
        upper
    }
}
