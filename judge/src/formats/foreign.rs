//! Recognises the configuration of systems that the judge does not read. Taken for plain cases, such a problem would
//! lose its limits, its checker and its scores.

use std::path::{Path, PathBuf};

use crate::base::files::{self, shown};
use crate::base::regex;
use crate::model::Error;

/// What a file describes.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    /// The folder that it lies in.
    Folder,
    /// Problems that it holds or lists, whatever else lies beside it.
    File,
}

struct Format {
    what: &'static str,
    /// Names in lower case, or endings like `*.xml`.
    names: &'static [&'static str],
    extent: Extent,
    /// Other programs use these names too.
    fits: fn(&Path) -> bool,
}

const fn format(what: &'static str, names: &'static [&'static str], extent: Extent, fits: fn(&Path) -> bool) -> Format {
    Format { what, names, extent, fits }
}

#[rustfmt::skip]
static FORMATS: &[Format] = &[
    format("SYZOJ's configuration", &["data.yml"], Extent::Folder, |file| has_key(file, "subtasks|specialJudge", "")),
];

/// A file of another system.
pub struct Foreign {
    pub path: PathBuf,
    pub extent: Extent,
    what: &'static str,
}

impl Foreign {
    pub fn at(path: &Path) -> Option<Self> {
        let name = path.file_name()?.as_encoded_bytes();
        let is_it = |own: &&str| match own.strip_prefix('*') {
            Some(end) => name[name.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes()),
            None => name.eq_ignore_ascii_case(own.as_bytes()),
        };
        let found = FORMATS.iter().find(|format| format.names.iter().any(is_it) && (format.fits)(path))?;
        Some(Self { path: path.to_owned(), extent: found.extent, what: found.what })
    }

    /// The first by name, among those that lie in `folder` itself.
    pub fn in_folder(folder: &Path, extents: &[Extent]) -> Option<Self> {
        let entries = folder.read_dir().ok()?.flatten().filter_map(|entry| Self::at(&entry.path()));
        let counts =
            |found: &Self| extents.contains(&found.extent) && !found.path.file_name().is_some_and(files::is_debris);
        entries.filter(counts).min_by(|a, b| a.path.cmp(&b.path))
    }

    /// One that lies in `folder` or a little below it. The folder may be anything, even a home, so the search is short.
    pub fn near(folder: &Path) -> Option<Self> {
        const MAX_ENTRIES: usize = 10_000;
        let entries = files::walk(folder, false, |entry| entry.depth() <= 3).flatten().take(MAX_ENTRIES);
        let below = entries.filter_map(|entry| Self::at(entry.path()));
        Self::in_folder(folder, &[Extent::File]).or_else(|| below.min_by(|a, b| a.path.cmp(&b.path)))
    }

    pub fn refusal(&self) -> Error {
        let advice = match self.extent {
            Extent::Folder => "put a problem.toml with its limits, checker and points in the problem's folder",
            Extent::File => {
                "give each problem a folder with its cases, and a problem.toml with its limits, checker and points"
            }
        };
        self.refusal_with(advice)
    }

    pub fn refusal_with(&self, advice: &str) -> Error {
        let cause = format!("this is {}, which the judge does not read; to judge it, {advice}", self.what);
        Error::in_file(shown(&self.path), cause)
    }
}

pub(super) fn holds(file: &Path, pattern: &str) -> bool {
    // XML names its kind at the start, and a problem's many cases may be XML too.
    let is_xml = file.extension().is_some_and(|end| end.eq_ignore_ascii_case("xml"));
    let mut text = files::start_of(file, if is_xml { 8 << 10 } else { 1 << 20 });
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    regex(pattern).is_some_and(|pattern| pattern.is_match(&text))
}

/// Whether a YAML file has one of these keys at its top. It is not parsed, so that a mistake in it changes nothing.
pub(super) fn has_key(file: &Path, keys: &str, values: &str) -> bool {
    let value = if values.is_empty() { String::new() } else { format!(r#"\s*["']?(?i:{values})["']?\s*([,}}#]|$)"#) };
    holds(file, &format!(r#"(?m)(^|\A\s*\{{([^{{}}]*,)?\s*)["']?({keys})["']?\s*:{value}"#))
}
