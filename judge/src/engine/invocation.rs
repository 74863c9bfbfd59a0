//! How a program is started on one case: its command line, and what lies in its working folder.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::manifest::{CaseSettings, ProblemManifest, load};
use super::workers::{Engine, place};
use crate::base::files::{name_of, shown};
use crate::check;
use crate::identity::Tracked;
use crate::language::scripted::DATABASE_FILE;
use crate::model::{Context, Limits, Result, text};
use crate::problem::{Include, NamedFile};
use crate::program::Program;
use crate::sandbox::{Data, Request};

#[derive(Clone, Copy)]
pub struct Invocation<'a> {
    pub problem: &'a ProblemManifest,
    pub program: &'a Program,
    pub case: &'a CaseSettings,
}

impl<'a> Invocation<'a> {
    /// As the student would type it. Empty if the case is standard input and output alone.
    pub fn command_line(self) -> String {
        let CaseSettings { command, arguments, files, expected_files, stderr, exit_code, .. } = self.case;
        let has_files = files.iter().any(|file| file.name != *DATABASE_FILE);
        let is_plain = arguments.is_empty() && !has_files && expected_files.is_empty() && stderr.is_empty();
        match command {
            Some(line) => text::clipped(line.trim().as_bytes(), 1000),
            None if is_plain && exit_code.is_none() && !self.program.has_declared_run() => String::new(),
            None => {
                let words = [self.program.typed_words(), arguments.clone()].concat();
                text::clipped(text::shell_words(&words).as_bytes(), 1000)
            }
        }
    }

    /// Whether the input is typed, so that prompts can be told from results.
    pub fn is_typed(self) -> bool {
        self.case.prompts.needs_typing() && self.problem.rules.running.output_file.is_none()
    }

    pub fn includes(self) -> impl Iterator<Item = &'a Tracked> {
        let language = self.program.language().map(|language| language.id.as_str());
        Include::paths_for(&self.problem.rules.includes, language)
    }

    /// `limits` are before the language's allowances.
    pub fn request(self, engine: &Engine, limits: Limits) -> Result<Request> {
        let running = &self.problem.rules.running;
        let mut request = match &self.case.command {
            Some(line) => self.program.shell_request(limits, &format!("{}{line}", running.shell_prelude)),
            None => self.program.request(limits),
        };
        request.argv.extend_from_slice(&self.case.arguments);
        // A usage message quotes the program's name, which must then be the one that the student knows.
        if self.case.command.is_none() && !self.command_line().is_empty() {
            request.name = self.program.typed_name();
        }
        request.quota.outlives_output = running.time_outranks_output;
        request.is_folder_read_only = running.is_folder_read_only;
        request.merges_stderr = running.merges_stderr;
        request.keeps_stderr = !self.case.stderr.is_empty();

        // Later files replace earlier ones. An included file that had constants filled in is the build's to give.
        let of_build = self.without_outputs(std::mem::take(&mut request.files));
        let (filled_in, own) = of_build.into_iter().partition(|(name, _)| self.program.has_filled_in(name));
        request.files = own;
        for included in self.includes() {
            let name = if included.path().is_dir() { String::new() } else { name_of(included.path()) };
            place(&mut request, name.as_ref(), included);
        }
        request.files.extend::<Vec<_>>(filled_in);
        for file in &self.case.files {
            place(&mut request, &file.name, &file.path);
            // A package's files have no name, and are given as they are.
            if !running.raw && file.name != Path::new("") {
                request.files.extend(cleaned_texts(engine, file)?);
            }
        }
        Ok(request)
    }

    /// An output file that was handed in, or left by the build, is not this run's output.
    fn without_outputs(self, files: Vec<(PathBuf, Data)>) -> Vec<(PathBuf, Data)> {
        let expected = self.case.expected_files.iter().map(|file| file.name.as_path());
        let outputs: Vec<&Path> =
            expected.chain(self.problem.rules.running.output_file.iter().map(Path::new)).collect();
        let mut kept = Vec::new();
        for (name, data) in files {
            match &data {
                _ if outputs.contains(&name.as_path()) => {}
                Data::File { path, .. } if path.is_dir() && outputs.iter().any(|output| holds(&name, path, output)) => {
                    let entries = path.read_dir().into_iter().flatten().flatten();
                    let inner = entries.map(|entry| (name.join(entry.file_name()), Data::file(entry.path())));
                    kept.extend(self.without_outputs(inner.collect()));
                }
                _ => kept.push((name, data)),
            }
        }
        kept
    }
}

/// Whether the folder at `path`, once it is copied to `name`, has a file at `wanted`.
fn holds(name: &Path, path: &Path, wanted: &Path) -> bool {
    wanted.strip_prefix(name).is_ok_and(|rest| path.join(rest).exists())
}

/// The text files in `given` that have a BOM or CRLF, as inputs are cleaned.
fn cleaned_texts(engine: &Engine, given: &NamedFile<Tracked>) -> Result<Vec<(PathBuf, Data)>> {
    let mut cleaned = Vec::new();
    let entries = WalkDir::new(given.path.path()).follow_links(true).into_iter().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_file()) {
        let start = Data::file(entry.path()).start(check::SAMPLE_BYTES).in_file(shown(entry.path()))?;
        if check::needs_cleaning(&start) {
            let name = given.name.components().chain(entry.relative_path().components()).collect();
            cleaned.push((name, load(engine, entry.path(), false)?));
        }
    }
    Ok(cleaned)
}
