//! The formats, and how `--report` names one.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use crate::model::Results;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Format {
    Json,
}

impl Format {
    /// By its name or its extension.
    fn named(name: &str) -> Option<Self> {
        match name.to_ascii_lowercase().as_str() {
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    pub fn write(self, results: &Results, out: &mut dyn Write) -> io::Result<()> {
        match self {
            Self::Json => {
                serde_json::to_writer(&mut *out, results)?;
                out.write_all(b"\n")
            }
        }
    }
}

#[derive(Debug, Clone)]
pub struct Target {
    pub format: Format,
    /// `None` is standard output.
    pub file: Option<PathBuf>,
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = text.split_once('=').and_then(|(name, file)| Some((Format::named(name)?, file)));
        let by_extension = || Some((Format::named(Path::new(text).extension()?.to_str()?)?, text));
        let (format, file) = named
            .or_else(by_extension)
            .or((text == "-").then_some((Format::Json, text)))
            .ok_or("cannot tell the format; end the name in .json, or write json=FILE")?;
        Ok(Self { format, file: (file != "-").then(|| file.into()) })
    }
}
