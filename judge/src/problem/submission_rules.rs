//! What students hand in, and how it is built and run, as far as the teacher has declared it.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};

use crate::base::files::is_inside;
use crate::base::inherit;
use crate::model::Pattern;

#[derive(Debug, Clone, Default)]
pub struct SubmissionRules {
    pub files: Option<Vec<WantedFile>>,
    /// As they were written, with the file and line.
    pub languages: Option<(Vec<String>, String)>,
    pub build: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
}

/// An entry of `files`.
#[derive(Debug, Clone)]
pub enum WantedFile {
    /// It must be handed in.
    Name(String),
    /// `*` stays within one folder.
    Glob(GlobMatcher),
    Everything,
}

impl SubmissionRules {
    pub fn inherit(&mut self, lower: &Self) {
        inherit!(self, lower: files, languages, build, run);
    }

    pub fn is_declared(&self) -> bool {
        self.files.is_some() || self.languages.is_some() || self.build.is_some() || self.run.is_some()
    }

    /// The entries of `files` that are no globs.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.iter().flatten().filter_map(|wanted| match wanted {
            WantedFile::Name(name) => Some(name.as_str()),
            _ => None,
        })
    }
}

impl WantedFile {
    pub fn as_written(&self) -> &str {
        match self {
            Self::Name(name) => name,
            Self::Glob(glob) => glob.glob().glob(),
            Self::Everything => "a program",
        }
    }

    pub fn parse(written: &str) -> Result<Self, String> {
        let text = written.replace('\\', "/");
        let text = text.trim_start_matches("./");
        let text = if text.ends_with('/') { format!("{text}**") } else { text.to_owned() };
        if !is_inside(Path::new(&text)) {
            return Err(format!("`{written}` is not a file in the student's folder; write it like main.c or src/*.c"));
        }
        if !text.contains(['*', '?', '[', '{']) {
            return Ok(Self::Name(text));
        }
        // A pattern for cases has the same limits on its size.
        text.parse::<Pattern>()?;
        let glob = match text.strip_prefix("**/").unwrap_or(&text) {
            "**" | "*" => return Ok(Self::Everything),
            rest => GlobBuilder::new(rest).case_insensitive(true).literal_separator(true).build(),
        };
        glob.map(|glob| Self::Glob(glob.compile_matcher())).map_err(|error| format!("{error}; correct the glob"))
    }
}
