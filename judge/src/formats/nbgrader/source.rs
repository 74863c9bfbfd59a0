//! One source notebook: what each cell is for, and what students may see of it.

use std::collections::HashSet;
use std::path::Path;

use serde_json::{Map, Value, json};

use crate::base::files::{self, name_of, shown};
use crate::language::notebook::{Cell, Notebook};
use crate::model::text::visible;
use crate::model::{ByteSize, Context, Result};

const MAX_BYTES: ByteSize = ByteSize::mib(64);
const SOLUTION: &str = "SOLUTION";
const HIDDEN_TESTS: &str = "HIDDEN TESTS";
const MARK_SCHEME: &str = "MARK SCHEME";
pub const REGIONS: [&str; 3] = [SOLUTION, HIDDEN_TESTS, MARK_SCHEME];

pub struct SourceNotebook {
    /// Of its file.
    pub name: String,
    pub cells: Vec<SourceCell>,
    metadata: Map<String, Value>,
}

pub struct SourceCell {
    pub whole: Cell,
    pub role: Role,
    pub points: f64,
    /// With no solution, hidden test or mark scheme.
    pub released: String,
}

#[derive(Clone, Copy, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// The student's version counts.
    Open,
    /// The teacher's version counts.
    Locked,
    /// It is locked, and earns points.
    Test,
    /// A person gives it points.
    Marked,
}

impl SourceNotebook {
    pub fn read(path: &Path) -> Result<Self> {
        if path.metadata().in_file(shown(path))?.len() > MAX_BYTES.0 {
            return Err(format!("larger than {MAX_BYTES}; clear its outputs")).in_file(shown(path));
        }
        let Notebook { cells, metadata } = Notebook::parse(&files::start_of(path, MAX_BYTES.0)).in_file(shown(path))?;
        let mut ids = HashSet::new();
        let read = |(number, cell): (usize, Cell)| match cell.grade_id() {
            Some(id) if !ids.insert(id.to_owned()) => {
                Err(format!("cell {number}: an earlier cell has the id `{}` too; change one", visible(id)))
            }
            _ => SourceCell::new(cell).map_err(|cause| format!("cell {number}: {cause}")),
        };
        let cells = (1..).zip(cells).map(read).collect::<Result<_, _>>().in_file(shown(path))?;
        Ok(Self { name: name_of(path), cells, metadata })
    }

    /// The notebook that students get. Only what is listed here is copied, since outputs and metadata can hold answers.
    pub fn released(&self) -> Vec<u8> {
        let kept = self.metadata.iter().filter(|(key, _)| ["kernelspec", "language_info"].contains(&key.as_str()));
        let metadata: Map<_, _> = kept.map(|(key, value)| (key.clone(), value.clone())).collect();
        let cells: Vec<_> = self.cells.iter().map(SourceCell::as_released).collect();
        format!("{:#}\n", json!({ "cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 4 })).into()
    }
}

impl SourceCell {
    fn new(whole: Cell) -> Result<Self, String> {
        let marks = &whole.metadata["nbgrader"];
        let [grade, solution, task, locked] = ["grade", "solution", "task", "locked"].map(|key| marks[key] == true);
        let role = match (grade, solution) {
            (true, false) if whole.is_code() => Role::Test,
            _ if grade || task => Role::Marked,
            (_, false) if locked => Role::Locked,
            _ => Role::Open,
        };
        let is_plain = |id: &str| id.chars().all(|it| it.is_alphanumeric() || "_-".contains(it));
        if !whole.grade_id().map_or(role == Role::Open, is_plain) {
            return Err("it needs an id of letters, digits, `_` and `-`; set one in Jupyter".into());
        }
        let points = marks["points"].as_f64().or_else(|| marks["points"].as_str()?.trim().parse().ok());
        let points = match points.filter(|points| (0.0..=1e9).contains(points)) {
            _ if !grade && !task => 0.0,
            points => points.ok_or("its points must be a number, 0 or more; set them in Jupyter")?,
        };
        let mut directives = whole.source.lines().filter_map(|line| line.trim_start().strip_prefix("###"));
        if whole.is_code() && directives.any(|it| it.trim_start().trim_start_matches("HASHED ").starts_with("AUTOTEST"))
        {
            return Err(
                "AUTOTEST is not read; open what `nbgrader generate_assignment --source_with_tests` writes".into()
            );
        }

        let stub = if whole.is_code() { "# YOUR CODE HERE\nraise NotImplementedError()" } else { "YOUR ANSWER HERE" };
        let mut released = whole.source.clone();
        for (region, stub, is_allowed, kind) in [
            (SOLUTION, stub, solution, "an answer"),
            (HIDDEN_TESTS, "", grade, "a test"),
            (MARK_SCHEME, "", task || grade, "a task"),
        ] {
            match without_regions(&released, region, stub)? {
                Some(_) if !is_allowed => return Err(format!("it has BEGIN {region}; mark it as {kind} in Jupyter")),
                Some(rest) => released = rest,
                None if region == SOLUTION && solution => released = stub.into(),
                None => {}
            }
        }
        Ok(Self { whole, role, points, released })
    }

    pub fn id(&self) -> &str {
        self.whole.grade_id().unwrap_or_default()
    }

    pub fn earns_points(&self) -> bool {
        matches!(self.role, Role::Test | Role::Marked)
    }

    /// What students see of it or, for an answer, what they are to write.
    pub fn without_hidden_tests(&self) -> &str {
        if self.whole.is_code() && self.role != Role::Test { &self.whole.source } else { &self.released }
    }

    /// What comes before its first hidden region, if it has one, and whether that region is indented.
    pub fn before_hidden_tests(&self) -> Option<(&str, bool)> {
        let source = &self.whole.source;
        let start = source[..source.find(&format!("BEGIN {HIDDEN_TESTS}"))?].rfind('\n').map_or(0, |end| end + 1);
        Some((&source[..start], source[start..].starts_with([' ', '\t'])))
    }

    fn as_released(&self) -> Value {
        let lines: Vec<_> = self.released.split_inclusive('\n').collect();
        let mut cell = json!({ "cell_type": self.whole.cell_type, "metadata": {}, "source": lines });
        if !self.id().is_empty() {
            let marks = &self.whole.metadata["nbgrader"];
            let is_editable = self.role == Role::Open || marks["solution"] == true;
            cell["metadata"] = json!({ "nbgrader": marks, "deletable": false, "editable": is_editable });
        }
        if self.whole.is_code() {
            (cell["outputs"], cell["execution_count"]) = (json!([]), Value::Null);
        } else if let Some(mut pictures) = self.whole.attachments.as_object().cloned() {
            let text = percent_encoding::percent_decode_str(&self.released).decode_utf8_lossy();
            pictures.retain(|name, _| text.contains(&format!("attachment:{name}")));
            cell["attachments"] = pictures.into();
        }
        cell
    }
}

/// `source` with `stub` in the place of each such region. `None` if it has none.
fn without_regions(source: &str, region: &str, stub: &str) -> Result<Option<String>, String> {
    let (begin, end) = (format!("BEGIN {region}"), format!("END {region}"));
    let (mut kept, mut is_inside, mut has_any) = (Vec::new(), false, false);
    let unpaired = || format!("its {begin} and {end} lines are not in pairs; correct them");
    for line in source.split('\n') {
        match (line.contains(&begin), line.contains(&end), is_inside) {
            (true, _, true) | (false, true, false) => return Err(unpaired()),
            (true, ..) => {
                let indent = &line[..line.len() - line.trim_start().len()];
                kept.extend(stub.lines().map(|line| format!("{indent}{line}")));
                (is_inside, has_any) = (true, true);
            }
            (_, true, _) => is_inside = false,
            (.., false) => kept.push(line.to_owned()),
            _ => {}
        }
    }
    if is_inside { Err(unpaired()) } else { Ok(has_any.then(|| kept.join("\n"))) }
}
