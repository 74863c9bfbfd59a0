//! A problem's suite of tests, whatever format it was written in.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::expected::ExpectedNames;
use super::framework::Framework;
use super::supplied_files::SuppliedFiles;
use super::tested_solutions::TestedSolutions;
use crate::model::Visibility;

/// The folder of an autograder's files among a suite's. There they replace none of the student's.
pub const AUTOGRADER_SOURCE: &str = ".source";
/// The same for check50's files.
pub const CHECKS: &str = ".checks";

#[derive(Debug, Clone)]
pub struct Suite {
    /// The file and line that define it, like `problem.toml:12`.
    pub place: String,
    pub runner: Runner,
    pub files: Arc<SuppliedFiles>,
    pub prerequisites: Vec<Prerequisite>,
    /// A folder of the teacher's unsolved code. With no reference solution, the tests are listed by a run on it.
    pub stubs: Option<PathBuf>,
    /// Present if students hand in the tests, and these are what is tested.
    pub tested_solutions: Option<Arc<TestedSolutions>>,
    /// Present if its format tells which of `files` serve hidden tests. Public tests then get all the others.
    pub known_hidden_files: Option<BTreeSet<PathBuf>>,
    /// The tests are listed, and the next three fields are filled in.
    pub is_ready: bool,
    pub expected: ExpectedNames,
    pub public: PublicTests,
    pub altered: AlteredTests,
}

/// The public tests that run apart from the hidden ones. If none is hidden, it is empty.
#[derive(Debug, Clone, Default, Serialize)]
pub struct PublicTests {
    /// All that they get of the suite's files.
    pub files: BTreeSet<PathBuf>,
    /// Those that hold hidden tests. `include` must not bring them back.
    pub hidden_files: BTreeSet<PathBuf>,
    /// By their indexes among the problem's cases.
    pub cases: BTreeSet<usize>,
}

/// Tests with other expected values. Code that passes both these and the real ones has not passed by its results.
#[derive(Debug, Clone, Default, Serialize)]
pub struct AlteredTests {
    pub files: BTreeMap<PathBuf, Vec<u8>>,
    /// Those that the reference solution fails with these files, by their indexes among the problem's cases.
    pub cases: BTreeSet<usize>,
}

#[derive(Debug, Clone, Serialize)]
pub enum Runner {
    /// The judge starts it, and hears of each test as it runs.
    Framework(Framework),
    Xml(XmlRunner),
    /// Each case is a shell line. They run in order, in one folder. Some may call for the framework, which is pytest.
    Steps(Framework),
    /// Gradescope's `run_autograder`, whose `results.json` gives every test its score.
    Autograder,
}

/// A shell line that runs tests and writes JUnit XML.
#[derive(Debug, Clone, Serialize)]
pub struct XmlRunner {
    pub name: String,
    pub command: String,
    /// A file, or a folder of them.
    pub results: PathBuf,
    /// The line that runs the test `{name}` of `{class}` alone.
    pub one_test: Option<String>,
}

/// Something that must be installed before anyone is graded.
#[derive(Debug, Clone, PartialEq)]
pub struct Prerequisite {
    /// A shell line that succeeds if it is.
    pub probe: String,
    /// What needs what, and how to get it.
    pub message: String,
}

/// Which part of its problem's suite a case is.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub enum SuiteMember {
    Test(UnitTest),
    Step(Step),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct UnitTest {
    pub file: String,
    pub id: String,
    /// The signs of tampering that the reference solution shows too.
    pub usual_signs: Vec<String>,
    pub marks: TestMarks,
}

/// What a test's own code says of it, as Gradescope's decorators do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct TestMarks {
    pub points: Option<f64>,
    pub visibility: Option<Visibility>,
}

/// How a runner knows a test.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct TestId {
    pub file: String,
    pub id: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Step {
    /// Tells identical steps apart, since each finds another folder.
    pub position: usize,
    /// A shell line that is run first.
    pub setup: Option<String>,
    pub ignores_setup_failure: bool,
    /// If present, pytest is run with these arguments, and the points are split over its tests.
    pub pytest_arguments: Option<Vec<String>>,
    /// The points are not split: every test of pytest must pass.
    pub is_all_or_nothing: bool,
}

impl Suite {
    pub fn new(place: String, runner: Runner, files: SuppliedFiles) -> Self {
        Self {
            place,
            runner,
            files: Arc::new(files),
            prerequisites: Vec::new(),
            stubs: None,
            tested_solutions: None,
            known_hidden_files: None,
            is_ready: false,
            expected: ExpectedNames::default(),
            public: PublicTests::default(),
            altered: AlteredTests::default(),
        }
    }
}

/// Where a suite's file lies in its problem's `folder`. One that an importer has made lies nowhere.
pub fn origin_of(name: &Path, folder: &Path) -> Option<PathBuf> {
    let inner = [AUTOGRADER_SOURCE, CHECKS].iter().find_map(|top| name.strip_prefix(top).ok());
    Some(folder.join(inner.unwrap_or(name))).filter(|path| path.exists())
}

impl UnitTest {
    pub fn test_id(&self) -> TestId {
        TestId { file: self.file.clone(), id: self.id.clone() }
    }
}

impl Runner {
    pub fn framework(&self) -> Option<&Framework> {
        match self {
            Self::Framework(framework) | Self::Steps(framework) => Some(framework),
            Self::Xml(_) | Self::Autograder => None,
        }
    }

    /// Whether its steps start the submission as a program, which is then built by its language, with nothing laid over it.
    pub fn runs_program(&self) -> bool {
        matches!(self, Self::Steps(framework) if framework.language.is_none())
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Framework(framework) => framework.name(),
            Self::Xml(runner) => &runner.name,
            Self::Steps(framework) if self.runs_program() => framework.name(),
            Self::Steps(_) => "Classroom",
            Self::Autograder => "run_autograder",
        }
    }
}
