//! The formats, and how `--report` names one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use super::{StudentView, classroom_50, gradescope, html, json, junit, markdown, spreadsheet};
use crate::base::destination;
use crate::model::{Error, Result, Results};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Json,
    Html,
    Junit,
    Markdown,
    Csv,
    Gradescope,
    Classroom50,
}

impl Format {
    /// By its name or its extension.
    fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            "html" | "htm" => Some(Self::Html),
            "junit" | "xml" => Some(Self::Junit),
            "markdown" | "md" => Some(Self::Markdown),
            "csv" => Some(Self::Csv),
            "gradescope" => Some(Self::Gradescope),
            "classroom50" => Some(Self::Classroom50),
            _ => None,
        }
    }

    fn writer(self) -> Writer {
        match self {
            Self::Json => Writer::ForStaff(json::write),
            Self::Html => Writer::ForStaff(html::write),
            Self::Junit => Writer::ForStaff(junit::write),
            Self::Markdown => Writer::ForStaff(markdown::write),
            Self::Csv => Writer::ForStaff(spreadsheet::write),
            Self::Gradescope => Writer::ForStudents(gradescope::write),
            Self::Classroom50 => Writer::ForStudents(classroom_50::write),
        }
    }

    pub fn is_json(self) -> bool {
        self == Self::Json
    }

    pub fn is_for_students(self) -> bool {
        matches!(self.writer(), Writer::ForStudents(_))
    }

    pub fn write(self, results: &Results, out: &mut dyn Write) -> io::Result<()> {
        match self.writer() {
            Writer::ForStaff(write) => write(results, out),
            Writer::ForStudents(write) => write(&StudentView::of_all(results).map_err(io::Error::other)?, out),
        }
    }
}

/// Who reads a format decides what its writer is given.
enum Writer {
    ForStaff(fn(&Results, &mut dyn Write) -> io::Result<()>),
    ForStudents(fn(&StudentView, &mut dyn Write) -> io::Result<()>),
}

#[derive(Debug, Clone)]
pub struct Target {
    pub format: Format,
    /// `None` is standard output.
    pub file: Option<PathBuf>,
}

impl Target {
    /// The same for every spelling of one file.
    fn place(&self) -> Option<PathBuf> {
        self.file.as_deref().map(destination::real)
    }

    /// Whether both go to one place, or one's file would have to be the other's folder.
    pub fn collides_with(&self, other: &Self) -> bool {
        match (self.place(), other.place()) {
            (Some(own), Some(others)) => own.starts_with(&others) || others.starts_with(&own),
            (own, others) => own == others,
        }
    }

    /// Refuses to replace a results file with a report that cannot be read back.
    pub fn refuse_to_replace(&self, results_file: &Path) -> Result<()> {
        if self.format != Format::Json && self.place() == Some(destination::real(results_file)) {
            return Err(Error::in_file(results_file, "a report would replace these results; give it another name"));
        }
        Ok(())
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = text.split_once('=').and_then(|(name, file)| Some((Format::named(name)?, file)));
        let is_misnamed =
            text.split_once('=').is_some_and(|(name, _)| name.bytes().all(|byte| byte.is_ascii_alphabetic()));
        let by_extension = || Some((Format::named(Path::new(text).extension()?.to_str()?)?, text));
        let (format, file) = named
            .or_else(|| by_extension().filter(|_| !is_misnamed))
            .or((text == "-").then_some((Format::Json, text)))
            .ok_or("cannot tell the format; end the name in .json, .html, .xml, .md or .csv, or write FORMAT=FILE with json, html, junit, markdown, csv, gradescope or classroom50")?;
        Ok(Self { format, file: (file != "-" && file != "/dev/stdout").then(|| file.into()) })
    }
}
