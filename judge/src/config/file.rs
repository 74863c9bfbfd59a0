//! The text of a configuration file, for errors that name a line of it.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::base::files;
use crate::model::{Error, Result};

pub struct ConfigFile {
    path: PathBuf,
    text: String,
    newlines: Vec<usize>,
}

impl ConfigFile {
    /// `path` is absolute.
    pub fn read(path: &Path) -> Result<Self> {
        // A string that spans lines must not depend on the editor that saved it.
        let text = files::read_text(path)?.replace("\r\n", "\n").replace('\r', "\n");
        let newlines = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        Ok(Self { path: path.to_owned(), text, newlines })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        self.parse_with(|_| None)
    }

    /// `home_of` says where a key belongs that is unknown in its place.
    pub fn parse_with<T: DeserializeOwned>(&self, home_of: impl Fn(&str) -> Option<String>) -> Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            // Serde writes: unknown field `key`, expected one of `a`, `b`
            let mut quoted = error.message().split('`').skip(1).step_by(2);
            let cause = match quoted.next().filter(|_| error.message().starts_with("unknown field")) {
                Some(key) if let Some(advice) = home_of(key) => format!("unknown key `{key}` in this place; {advice}"),
                Some(key) => {
                    let likeness = |known: &&str| (strsim::jaro_winkler(&key.to_lowercase(), known) * 1e6) as u32;
                    let nearest = quoted.max_by_key(likeness).unwrap_or("?");
                    format!("unknown key `{key}`; the nearest known key is `{nearest}`")
                }
                None => error.message().to_owned(),
            };
            Error::Input(format!("{}: {cause}", self.place_at(error.span().map_or(0, |span| span.start))))
        })
    }

    pub fn name(&self) -> impl Display {
        files::shown(&self.path).display()
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// Like `problem.toml:12`.
    pub fn place_of<T>(&self, value: &Spanned<T>) -> String {
        self.place_at(value.span().start)
    }

    pub fn error_at<T>(&self, value: &Spanned<T>, cause: impl Display) -> Error {
        Error::Input(format!("{}: {cause}", self.place_of(value)))
    }

    fn place_at(&self, offset: usize) -> String {
        let line = self.newlines.partition_point(|&newline| newline < offset) + 1;
        format!("{}:{line}", self.name())
    }
}
