//! A problem's suite of tests, whatever format it was written in.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::framework::Framework;
use super::supplied_files::SuppliedFiles;

#[derive(Debug, Clone)]
pub struct Suite {
    /// The file and line that define it, like `problem.toml:12`.
    pub place: String,
    pub runner: Runner,
    pub files: Arc<SuppliedFiles>,
    pub prerequisites: Vec<Prerequisite>,
}

#[derive(Debug, Clone, Serialize)]
pub enum Runner {
    /// The judge starts it, and hears of each test as it runs.
    Framework(Framework),
    Xml(XmlRunner),
    /// Each case is a shell line. They run in order, in one folder. Some may call for the framework, which is pytest.
    Steps(Framework),
}

/// A shell line that runs tests and writes JUnit XML.
#[derive(Debug, Clone, Serialize, serde::Deserialize)]
pub struct XmlRunner {
    pub name: String,
    pub command: String,
    /// A file, or a folder of them.
    pub results: PathBuf,
    /// The line that runs the test `{name}` of `{class}` alone.
    pub one_test: Option<String>,
}

/// Something that must be installed before anyone is graded.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Prerequisite {
    /// A shell line that succeeds if it is.
    pub probe: String,
    /// What needs what, and how to get it.
    pub message: String,
}

/// Which part of its problem's suite a case is.
#[derive(Debug, Clone, PartialEq, Serialize, serde::Deserialize)]
pub enum SuiteMember {
    Test(TestId),
    Step(Step),
}

/// How a runner knows a test.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct TestId {
    pub file: String,
    pub id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, serde::Deserialize)]
pub struct Step {
    /// Tells identical steps apart, since each finds another folder.
    pub position: usize,
    /// A shell line that is run first.
    pub setup: Option<String>,
    pub ignores_setup_failure: bool,
    /// If present, pytest is run with these arguments, and the points are split over its tests.
    pub pytest_arguments: Option<Vec<String>>,
}

impl Suite {
    pub fn new(place: String, runner: Runner, files: SuppliedFiles) -> Self {
        Self { place, runner, files: Arc::new(files), prerequisites: Vec::new() }
    }
}

impl Runner {
    pub fn framework(&self) -> Option<&Framework> {
        match self {
            Self::Framework(framework) | Self::Steps(framework) => Some(framework),
            Self::Xml(_) => None,
        }
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Framework(framework) => framework.name(),
            Self::Xml(runner) => &runner.name,
            Self::Steps(_) => "Classroom",
        }
    }
}
