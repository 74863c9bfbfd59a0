//! Chooses the notebooks that a suite in Python takes for code, and puts their listings in their place.

use std::path::Path;

use super::sources::Sources;
use crate::language::notebook::{self, is_notebook};
use crate::problem::{Problem, Suite};

/// Beside a `.py` file, only a notebook that the assignment names is code. The others stay as they are, as data.
pub fn list_for_tests(own: &mut Sources, suite: &Suite, problem: &Problem) {
    let modules: Vec<_> = own.0.keys().filter(|name| name.extension().is_some_and(|it| it == "py")).cloned().collect();
    let is_asked_for = |name: &Path| {
        problem.building.declared.names().any(|wanted| Path::new(wanted).file_stem() == name.file_stem())
            || name.file_stem().is_some_and(|stem| suite.expected.modules.contains(&*stem.to_string_lossy()))
    };
    let is_declared = |name: &Path| problem.building.declared.names().any(|wanted| name == wanted);
    let is_code = |name: &Path| {
        is_declared(name) || modules.is_empty() || is_asked_for(name) && !modules.contains(&name.with_extension("py"))
    };
    let notebooks = own.0.iter_mut().filter(|(name, _)| is_notebook(name) && is_code(name));
    notebooks.for_each(|(name, content)| notebook::make_listing(name, content));
}
