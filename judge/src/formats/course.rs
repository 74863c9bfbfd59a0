//! What the importers of course systems share.

use std::collections::HashMap;
use std::path::Path;

use super::discover;
use super::request::OpenRequest;
use crate::base::files::{name_of, shown};
use crate::model::{Error, Result, text};
use crate::problem::{Case, Problem};

/// Far more than a course has.
const MAX_TESTS: usize = 1000;

/// The problem in `folder` whose tests are in `file`. The cases are yet to get names of their own.
pub fn problem(folder: &Path, file: &Path, mut cases: Vec<Case>, request: OpenRequest) -> Result<Problem> {
    if cases.is_empty() || cases.len() > MAX_TESTS {
        let cause = format!("it has {} tests; a problem needs from 1 to {MAX_TESTS}", cases.len());
        return Err(Error::in_file(shown(file), cause));
    }
    let mut uses = HashMap::new();
    for (index, case) in cases.iter_mut().enumerate() {
        let name = text::clipped(case.name.trim().as_bytes(), 200);
        let name = if name.is_empty() { format!("test {}", index + 1) } else { name };
        let count = *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1);
        case.name = if count == 1 { name } else { format!("{name} ({count})") };
        (case.input, case.answer) = (file.to_owned(), file.to_owned());
    }
    let mut warnings = Vec::new();
    if discover::cases_in(folder, &|_, _| false).is_ok_and(|found| found.cases.iter().any(|case| case.has_answer)) {
        warnings.push(format!(
            "the tests are those of {}; to use the input and answer files instead, put an empty problem.toml in {}",
            name_of(file),
            shown(folder).display()
        ));
    }
    let mut problem = Problem {
        limits: request.settings().limits,
        conditions: request.settings().conditions(),
        cases,
        warnings,
        ..Problem::imported(folder)
    };
    problem.running.raw = true;
    Ok(problem)
}
