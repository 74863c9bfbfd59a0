//! One test case.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::suite::{SuiteMember, UnitTest};
use crate::language::scripted::DATABASE_FILE;
use crate::model::{ByteSize, CompareMode, Prompts, Seconds};

#[derive(Debug, Clone, Default)]
pub struct Case {
    pub name: String,
    /// Where the input is, or where it would be if it were not in [`CaseOptions::input`].
    pub input: PathBuf,
    /// Where the answer is, or where it belongs if there is none.
    pub answer: PathBuf,
    pub has_answer: bool,
    pub hidden: bool,
    /// Although hidden, it is shown to a student who fails it.
    pub is_shown_on_failure: bool,
    /// The author's advice to a student who fails it.
    pub hint: String,
    /// Its group's index in [`super::Scoring::groups`].
    pub group: usize,
    /// What it scores when accepted.
    pub points: f64,
    /// What it scores when rejected.
    pub points_if_rejected: f64,
    /// The index of the first case with the very same files and options, whose run can stand for this one's.
    pub same_as: Option<usize>,
    pub options: Arc<CaseOptions>,
}

/// How a case is run and checked, beyond what its problem says.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct CaseOptions {
    /// The file and line of the case's table, like `problem.toml:12`. Empty if it has none.
    pub place: String,
    /// Arguments for the submission.
    pub arguments: Vec<String>,
    /// A shell line to run instead of the submission.
    pub command: Option<String>,
    /// Stands in for an input file.
    pub input: Option<String>,
    /// What is put in the submission's working folder.
    pub files: Vec<NamedFile>,
    /// Stands in for an answer file: any one of these is right. If there are none, the output is not checked.
    pub outputs: Option<Vec<String>>,
    /// Any one of these is right. If there are none, standard error is not checked.
    pub stderr: Vec<String>,
    pub exit_code: Option<ExitCode>,
    /// What the submission must leave in its working folder.
    pub expected_files: Vec<NamedFile>,
    /// This and the next four replace the problem's.
    pub compare: Option<CompareMode>,
    pub ignore_case: Option<bool>,
    pub prompts: Option<Prompts>,
    pub time_limit: Option<Seconds>,
    pub memory_limit: Option<ByteSize>,
    /// Further arguments for the checker and the interactor.
    pub checker_arguments: Vec<String>,
    /// Arguments for each of the problem's validators, in their order. It may be shorter than that list.
    pub validator_arguments: Vec<Vec<String>>,
    pub score_file: ScoreFile,
    /// Its result holds the output even if it passes. That is for a run on the student's own input.
    pub shows_output: bool,
    /// Present if the problem's suite runs it, and not the submission's own program.
    pub member: Option<SuiteMember>,
}

/// One of the problem's files or folders, with its name in the working folder.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct NamedFile<P = PathBuf> {
    /// Empty for a folder whose contents lie in the working folder itself.
    pub name: PathBuf,
    pub path: P,
}

/// The exit code that a case expects.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum ExitCode {
    Exactly(u8),
    Nonzero,
    Any,
    /// Any is allowed, and this one passes the case whatever the output.
    Sufficient(u8),
}

impl ExitCode {
    pub fn allows(self, code: i32) -> bool {
        match self {
            Self::Exactly(expected) => code == i32::from(expected),
            Self::Nonzero => code != 0,
            Self::Any | Self::Sufficient(_) => true,
        }
    }
}

impl fmt::Display for ExitCode {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exactly(code) => write!(f, "exit code {code}"),
            Self::Nonzero => f.write_str("an exit code other than 0"),
            Self::Any | Self::Sufficient(_) => f.write_str("any exit code"),
        }
    }
}

/// What a checker's score means for a case: ICPC's `score.txt`, or Polygon's `points`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub enum ScoreFile {
    /// Points, up to the case's own; `score_multiplier.txt` may give a fraction instead.
    #[default]
    Optional,
    /// A fraction of the case's points.
    Multiplier,
    /// A percentage of the case's points.
    Percent,
    /// Points without a bound, which every accepted case must be given.
    Required,
    /// Points without a bound, if the case is not to get its own.
    Unbounded,
    Forbidden,
    /// The case scores nothing either way.
    Ignored,
}

impl CaseOptions {
    /// It is one of `files`.
    pub fn database(&self) -> Option<&Path> {
        self.files.iter().find(|file| file.name == *DATABASE_FILE).map(|file| file.path.as_path())
    }
}

impl Case {
    /// `file` is what defines it.
    pub fn of_test(name: String, file: PathBuf, test: UnitTest) -> Self {
        let options = CaseOptions {
            input: Some(String::new()),
            outputs: Some(Vec::new()),
            member: Some(SuiteMember::Test(test)),
            ..CaseOptions::default()
        };
        Self { name, input: file, options: Arc::new(options), ..Self::default() }
    }

    pub fn is_in_suite(&self) -> bool {
        self.options.member.is_some()
    }

    /// The points that a unit test's own code gives it.
    pub fn own_points(&self) -> Option<f64> {
        match &self.options.member {
            Some(SuiteMember::Test(test)) => test.marks.points,
            _ => None,
        }
    }

    /// Whether its output is compared with an answer file, which may be missing.
    pub fn needs_answer_file(&self) -> bool {
        self.options.outputs.is_none()
    }

    /// The first few names, to show a user who mistyped one what they look like.
    pub fn example_names<'a>(cases: impl IntoIterator<Item = &'a Self>) -> String {
        cases.into_iter().take(3).map(|case| case.name.as_str()).collect::<Vec<_>>().join(", ")
    }
}
