//! Makes a program of a rubric's command.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builder::Builder;
use super::command::{add_mentioned_toolchains, local_program, start_of};
use super::manifest::{Code, CommandLine, ProgramManifest};
use super::toolchain::{Fault, ToolFinder};
use crate::identity::Tracked;
use crate::model::text::shell_words;
use crate::model::{Error, Result};
use crate::problem::{Linter, Problem};

impl Builder {
    /// It runs among the student's files, so the teacher's own are named by their whole paths.
    pub fn linter_manifest(&self, linter: &Linter, problem: &Problem) -> Result<Arc<ProgramManifest>> {
        let finder = self.environments.finder(&problem.conditions, &problem.languages);
        let mut environment = self.environments.plain(&problem.conditions);
        let (mut line, mut readable, mut starts_command) = (String::new(), Vec::new(), true);
        for (word, sign) in linter.pieces() {
            match problem.linter_file(linter, word) {
                Some(file) if starts_command && word.contains('/') => {
                    line += &shell_words(&local_program(&file, &finder, &mut environment)?);
                    readable.push(file);
                }
                Some(file) if !starts_command => {
                    add_mentioned_toolchains(&start_of(&file)?, &finder, &mut environment);
                    line += &shell_words(&[file.to_string_lossy()]);
                    readable.push(file);
                }
                _ => {
                    // The shell says so if a command is missing, and it may be one of the shell's own.
                    match (starts_command && !word.is_empty() && sign != "=").then(|| finder.locate(word)) {
                        Some(Ok(tool)) => {
                            environment.add_tool(&tool);
                            interpreter_of(&tool, &finder).iter().for_each(|own| environment.add_tool(own));
                        }
                        None | Some(Err(Fault::Missing(_))) => {}
                        Some(Err(fault)) => return Err(Error::Judge(fault.to_string().trim_end().into())),
                    }
                    line += word;
                }
            }
            line += sign;
            starts_command = sign.contains([';', '|', '&', '(', '\n']) || starts_command && word.is_empty();
        }
        add_mentioned_toolchains(linter.line.as_bytes(), &finder, &mut environment);
        // With `python3 -m pylint`, a student's `pylint.py` would otherwise be run as the tool.
        let argv = ["/bin/sh", "-c", &format!("export PYTHONSAFEPATH=1; {line}")].map(String::from).into();
        let command = CommandLine {
            words: vec![linter.line.clone()],
            files: readable.iter().map(Tracked::new).collect(),
            interpreter_of: None,
            argv,
            readable,
            environment: Arc::new(environment),
        };
        self.manifest(Arc::new(Code::Command(Box::new(command))), problem)
    }
}

/// A tool that pip or npm installed is a script.
fn interpreter_of(tool: &Path, finder: &ToolFinder) -> Option<PathBuf> {
    let start = String::from_utf8_lossy(&start_of(tool).ok()?).into_owned();
    let mut words = start.strip_prefix("#!")?.lines().next()?.split_whitespace();
    finder.locate(words.find(|word| !word.ends_with("/env") && !word.starts_with('-'))?).ok()
}
