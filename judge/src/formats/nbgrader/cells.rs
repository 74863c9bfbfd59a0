//! Makes cases and criteria of a source notebook's cells, and the two files from which `nbgrader_runner.py` runs them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::source::{Role, SourceCell, SourceNotebook};
use crate::language::grammar;
use crate::model::{Criterion, Pattern};
use crate::problem::{Case, CaseOptions, DeclaredCriterion, SuiteMember, TestMarks, UnitTest};

pub struct Cells {
    pub cases: Vec<Case>,
    pub criteria: Vec<DeclaredCriterion>,
    /// The cells that have ids, as they are released.
    pub public_file: (PathBuf, Vec<u8>),
    /// The whole text of the tests that are hidden.
    pub hidden_file: (PathBuf, Vec<u8>),
}

impl Cells {
    /// A test that fits one of the `hidden` patterns is taken out of what is released.
    pub fn of(notebook: &mut SourceNotebook, folder: &Path, hidden: &[Pattern]) -> Self {
        let file = &notebook.name;
        let (stem, public_name) = (Path::new(file).with_extension(""), format!("{file}.cells.json"));
        let name_of = |id: &str| format!("{}/{id}", stem.display());
        let case = |name: String, id: String, points: f64, hidden: bool| {
            let marks = TestMarks { points: Some(points), ..TestMarks::default() };
            let member = Some(SuiteMember::Test(UnitTest { file: file.clone(), id, marks, ..UnitTest::default() }));
            let options =
                CaseOptions { input: Some(String::new()), outputs: Some(Vec::new()), member, ..CaseOptions::default() };
            Case {
                name,
                points,
                hidden,
                input: folder.join(&public_name),
                options: Arc::new(options),
                ..Case::default()
            }
        };
        let (mut cases, mut criteria, mut listed, mut secret) = (Vec::new(), Vec::new(), Vec::new(), BTreeMap::new());
        for cell in notebook.cells.iter_mut().filter(|cell| !cell.id().is_empty()) {
            let (id, name, mut visible_lines) = (cell.id().to_owned(), name_of(cell.id()), 0);
            if cell.role == Role::Test {
                let part = format!("{name} (visible part)");
                let is_withheld = hidden.iter().any(|pattern| pattern.matches(&name) || pattern.matches(&part));
                if is_withheld {
                    cell.released = "# This test is hidden.".into();
                } else {
                    visible_lines = lines_of_visible_part(cell);
                }
                cases.extend((visible_lines > 0).then(|| case(part, format!("{id}/visible"), 0.0, false)));
                let is_hidden = is_withheld || cell.before_hidden_tests().is_some();
                secret.extend(is_hidden.then(|| (id.clone(), cell.whole.source.clone())));
                cases.push(case(name, id.clone(), cell.points, is_hidden));
            } else if cell.role == Role::Marked && cell.points > 0.0 {
                let blank = Criterion { name, points: cell.points, ..Criterion::default() };
                criteria.push(DeclaredCriterion { blank, linter: None });
            }
            let source = if matches!(cell.role, Role::Test | Role::Locked) { cell.released.as_str() } else { "" };
            listed.push(json!({
                "id": id, "role": cell.role, "is_code": cell.whole.is_code(), "points": cell.points, "source": source,
                "visible_lines": visible_lines,
            }));
        }
        // Its student and its marker should still hear if it is absent or damaged.
        if cases.is_empty() {
            cases.push(case(name_of("handed in"), "/handed in".into(), 0.0, false));
        }
        Self {
            cases,
            criteria,
            public_file: (public_name.into(), format!("{:#}\n", json!(listed)).into()),
            hidden_file: (format!("{file}.hidden.json").into(), json!(secret).to_string().into()),
        }
    }
}

/// How many lines before the first hidden region make a test by themselves. A student can be told how those went.
fn lines_of_visible_part(cell: &SourceCell) -> usize {
    let Some((start, false)) = cell.before_hidden_tests() else { return 0 };
    let (mut is_whole, mut checks) = (false, false);
    grammar::visit("cell.py", start, |node| {
        is_whole |= node.kind() == "module" && !node.has_error();
        checks |= ["assert_statement", "call"].contains(&node.kind());
        true
    });
    let mut rest = cell.whole.source[start.len()..].lines().map(str::trim_end);
    let goes_on = rest.find(|line| !line.is_empty() && !line.trim_start().starts_with('#')).is_some_and(|line| {
        line.starts_with([' ', '\t']) || ["else", "elif", "except", "finally"].iter().any(|it| line.starts_with(it))
    });
    if is_whole && checks && !goes_on { start.lines().count() } else { 0 }
}
