//! Code that FPS and QDUOJ keep within a problem's own file, each piece with the name of its language.

use std::path::Path;
use std::sync::Arc;

use super::request::OpenRequest;
use super::{subtasks, testlib};
use crate::model::{Error, Protocol, Result};
use crate::problem::{Problem, Surroundings};

/// Their names in lower case, the extension, and the ids of the judge's own.
const LANGUAGES: [(&[&str], &str, &[&str]); 9] = [
    (&["c", "clang"], "c", &["c"]),
    (&["c++", "clang++", "cc", "cpp"], "cpp", &["cpp"]),
    (&["pascal", "pas"], "pas", &["pascal"]),
    (&["java"], "java", &["java"]),
    (&["python", "python3", "py"], "py", &["python", "pypy"]),
    (&["python2"], "py2", &["python2"]),
    (&["javascript", "js"], "js", &["javascript"]),
    (&["go", "golang"], "go", &["go"]),
    (&["rust"], "rs", &["rust"]),
];

fn row_of(language: &str) -> Option<(&'static str, &'static [&'static str])> {
    let row = LANGUAGES.iter().find(|(names, ..)| names.contains(&language.trim().to_lowercase().as_str()));
    row.map(|(_, extension, ids)| (*extension, *ids))
}

pub struct EmbeddedCode<'a> {
    pub problem: &'a mut Problem,
    pub request: OpenRequest<'a>,
    /// The path of the problem, by which its temporary files are kept.
    pub source: &'a Path,
    /// For messages.
    pub place: &'a str,
}

impl EmbeddedCode<'_> {
    pub fn add_checker(&mut self, language: &str, code: &str, protocol: Protocol) -> Result<()> {
        let fault = |cause: String| Error::Input(format!("{}: {cause}", self.place));
        let Some((extension, _)) = row_of(language) else {
            return Err(fault(format!("a checker in `{language}` is not supported; write it in C or C++")));
        };
        let path = self.request.scratch.write(self.source, &format!("checker/checker.{extension}"), code)?;
        self.problem.checking.checker =
            Some(testlib::checker(self.problem, self.request, path, protocol).map_err(fault)?);
        Ok(())
    }

    /// One that was accepted.
    pub fn add_solution(&mut self, language: &str, code: &str) -> Result<()> {
        let authoring = &mut self.problem.authoring;
        let Some((extension, _)) = row_of(language) else {
            authoring.unchecked.push(format!("{}: a solution in {language} is not checked", self.place));
            return Ok(());
        };
        let name = format!("solutions/{}.{extension}", authoring.solutions.len() + 1);
        let path = self.request.scratch.write(self.source, &name, code)?;
        authoring.solutions.push(subtasks::accepted_solution(name, path));
        Ok(())
    }

    /// What students start from.
    pub fn add_template(&mut self, language: &str, code: &str) {
        if let Some((extension, _)) = row_of(language).filter(|_| !code.trim().is_empty()) {
            Arc::make_mut(&mut self.problem.released_files).insert(format!("main.{extension}").into(), code.into());
        }
    }

    /// Changes what is put around each submission in this language.
    pub fn surround(&mut self, language: &str, change: impl Fn(&mut Surroundings)) {
        // A teacher may have added such a language under its own name.
        let own = language.trim().to_lowercase();
        for id in row_of(language).map_or(&[own.as_str()][..], |(_, ids)| ids) {
            change(self.problem.building.surroundings.entry((*id).to_owned()).or_default());
        }
    }
}
