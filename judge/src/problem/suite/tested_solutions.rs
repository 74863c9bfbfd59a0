//! The teacher's solutions on which students' tests are run.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Serialize;

#[derive(Debug, Default, Serialize)]
pub struct TestedSolutions {
    /// A kit has none. There the tests run on the code that the student has beside them.
    pub right: Vec<TestedSolution>,
    /// Each is the case whose test has its name as the id.
    pub wrong: Vec<TestedSolution>,
}

#[derive(Debug, Clone, Default, Serialize)]
pub struct TestedSolution {
    /// Like `wrong_answer/no_size.py`.
    pub name: String,
    /// By the paths that they have in a run, which are the same for every solution.
    pub files: BTreeMap<PathBuf, Vec<u8>>,
}
