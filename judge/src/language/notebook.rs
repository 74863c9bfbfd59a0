//! Jupyter notebooks, and their listings.
//!
//! A listing is a notebook's cells as Python text: each under a heading, with prose as comments and with no outputs.
//! It takes the notebook's place in a build, under the same name. So it is what runs, what pages show, and what line
//! numbers count. `runners/judge_notebook.py` reads it.

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use serde_json::{Map, Value};

use crate::base::files;
use crate::model::text::{clipped, visible};

const HEADING: &str = "# %% cell ";
/// The only line of the listing of a file that is no notebook. The reason follows.
const UNREADABLE: &str = "# %% unreadable: ";
/// A longer line of prose is a picture.
const MAX_PROSE_WIDTH: usize = 4000;

/// Outputs are passed over.
#[derive(Deserialize)]
pub struct Notebook {
    pub cells: Vec<Cell>,
    #[serde(default)]
    pub metadata: Map<String, Value>,
}

#[derive(Clone, Deserialize)]
pub struct Cell {
    pub cell_type: String,
    #[serde(default, deserialize_with = "joined")]
    pub source: String,
    #[serde(default)]
    pub metadata: Value,
    #[serde(default)]
    pub attachments: Value,
}

/// A source is a string, or a list of its lines.
fn joined<'de, D: serde::Deserializer<'de>>(written: D) -> Result<String, D::Error> {
    let text = match Value::deserialize(written)? {
        Value::Array(lines) => lines.iter().filter_map(Value::as_str).collect(),
        other => other.as_str().unwrap_or_default().to_owned(),
    };
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

/// Python writes these numbers of a plot's data as no JSON has them.
fn without_nan(json: &[u8]) -> Cow<'_, [u8]> {
    let replaced = |found: &regex::bytes::Captures| if found[0][0] == b'"' { found[0].to_vec() } else { b"0".to_vec() };
    let pattern = crate::base::regex(r#"(?s)"(?:[^"\\]|\\.)*"|NaN|Infinity"#);
    pattern.map_or(json.into(), |pattern| pattern.replace_all(json, replaced))
}

impl Notebook {
    /// An error gives the cause and the fix.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let mut text = Vec::new();
        files::decoded(bytes).read_to_end(&mut text).map_err(|cause| cause.to_string())?;
        let notebook: Self = serde_json::from_slice(&text)
            .or_else(|_| serde_json::from_slice(&without_nan(&text)))
            .map_err(|cause| format!("this is not a notebook of format 4 ({cause}); save it again from Jupyter"))?;
        let language = notebook.metadata.get("kernelspec").and_then(|kernel| kernel["language"].as_str());
        match language.filter(|name| !name.is_empty() && !name.to_lowercase().contains("python")) {
            Some(name) => Err(format!("this notebook is in {}, and only Python's can be run", visible(name))),
            None => Ok(notebook),
        }
    }
}

impl Cell {
    pub fn is_code(&self) -> bool {
        self.cell_type == "code"
    }

    /// Its name in nbgrader.
    pub fn grade_id(&self) -> Option<&str> {
        self.metadata["nbgrader"]["grade_id"].as_str().filter(|id| !id.is_empty())
    }

    fn listing(&self, number: usize) -> String {
        let id = self.grade_id().map(|id| format!(" ({})", visible(id))).unwrap_or_default();
        let line = |line: &str| match self.is_code() {
            true if line.starts_with(HEADING) => format!("#{line}\n"),
            true => format!("{line}\n"),
            false if line.chars().nth(MAX_PROSE_WIDTH).is_some() => format!("#| {}\n", clipped(line.as_bytes(), 200)),
            false => format!("#| {line}\n"),
        };
        let kind = if self.is_code() { "" } else { ", text" };
        format!("{HEADING}{number}{id}{kind}\n{}", self.source.lines().map(line).collect::<String>())
    }
}

pub fn is_notebook(name: &Path) -> bool {
    name.extension().is_some_and(|end| end.eq_ignore_ascii_case("ipynb"))
}

pub fn is_listing(name: &Path, text: &[u8]) -> bool {
    is_notebook(name) && [HEADING, UNREADABLE].iter().any(|start| text.starts_with(start.as_bytes()))
}

/// Replaces the content of the notebook `name` by its listing.
pub fn make_listing(name: &Path, content: &mut Vec<u8>) {
    if is_listing(name, content) {
        return;
    }
    let listing = match Notebook::parse(content) {
        Ok(Notebook { cells, .. }) if cells.is_empty() => format!("{HEADING}1\n"),
        Ok(Notebook { cells, .. }) => Vec::from_iter((1..).zip(&cells).map(|(at, cell)| cell.listing(at))).join("\n"),
        Err(cause) => format!("{UNREADABLE}{}\n", clipped(cause.as_bytes(), 300)),
    };
    *content = listing.into_bytes();
}

/// Like `cell 3`, for a line of a listing. Lines count from 1.
pub fn cell_at(listing: &[u8], line: usize) -> Option<String> {
    let lines = listing.split(|&byte| byte == b'\n').take(line);
    let heading = lines.filter_map(|line| line.strip_prefix(HEADING.as_bytes())).last()?;
    Some(format!("cell {}", visible(heading)))
}
