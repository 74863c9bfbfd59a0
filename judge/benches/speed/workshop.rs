//! A temporary folder of cases and programs, in which the judge is run.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

pub struct Workshop(tempfile::TempDir);

impl Workshop {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.0.path().join(relative)
    }

    pub fn write(&self, relative: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Builds the executable `name`.
    pub fn compile_c(&self, name: &str, source: &str) {
        let file = format!("{name}.c");
        self.write(&file, source);
        let status = Command::new("cc").args(["-O2", &file, "-o", name]).current_dir(self.0.path()).status().unwrap();
        assert!(status.success(), "cannot build {file}");
    }

    /// The judge with these arguments, not yet started.
    pub fn judge(&self, arguments: &[&str]) -> Command {
        let mut command = without_cargo_libraries(Command::new(env!("CARGO_BIN_EXE_judge")));
        command.args(arguments).current_dir(self.0.path()).env("XDG_CACHE_HOME", self.path("cache"));
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        command
    }

    /// The executable `name`, not yet started. Like a judged program, it inherits no environment.
    pub fn program(&self, name: &str) -> Command {
        let mut command = Command::new(self.path(name));
        command.env_clear();
        command
    }
}

/// Cargo's library path would send the dynamic loader through a dozen more folders at each start.
fn without_cargo_libraries(mut command: Command) -> Command {
    command.env_remove("LD_LIBRARY_PATH");
    command
}
