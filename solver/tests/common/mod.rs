//! Runs the real `solver` binary.

use std::io::{Seek, Write};
use std::process::{Command, Output};

pub const SOLVER: &str = env!("CARGO_BIN_EXE_solver");

pub fn run(arguments: &[&str], input: impl AsRef<[u8]>) -> Output {
    // A file, unlike a pipe, cannot block or break when the solver stops reading early.
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_ref()).unwrap();
    file.rewind().unwrap();
    Command::new(SOLVER).args(arguments).stdin(file).output().unwrap()
}

/// Standard output of a run that must succeed quietly.
#[track_caller]
pub fn output_of(arguments: &[&str], input: impl AsRef<[u8]>) -> String {
    let output = run(arguments, input);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{arguments:?}");
    assert!(output.status.success(), "{arguments:?}");
    String::from_utf8(output.stdout).unwrap()
}
