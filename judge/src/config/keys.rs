//! The keys of `judge.toml` and `problem.toml`, as they are written. Each file has its own keys and the shared ones.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::Deserialize;
use toml::Spanned;

use super::assignment_table::{AssignmentTable, SlipDayCount};
use super::case_table::CaseConfig;
use super::generate_table::GenerateConfig;
use super::rubric_table::CriterionConfig;
use super::setup_table::SetupConfig;
use super::solution_table::SolutionConfig;
use super::student_tests_table::StudentTestsConfig;
use super::submission_table::SubmissionConfig;
use super::tests_table::TestsConfig;
use crate::language::LanguageConfig;
use crate::model::{ByteSize, CompareMode, Pattern, Prompts, Protocol, Seconds, Visibility};
use crate::problem::{Deadline, FrameworkConfig, GroupConfig, Penalties, SandboxConfig, Source, Timezone};

/// The keys that only `judge.toml` has.
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ProjectKeys {
    /// The folder of problems.
    pub(super) cases: Option<PathBuf>,
    /// In `judge.toml`, patterns of the folders that are problems, like `*/*`, where nothing in them says so.
    pub problems: Vec<Pattern>,
    /// Patterns of folders that hold no cases.
    pub exclude: Vec<Pattern>,
    /// In `judge.toml`, the size to which the cache of builds is trimmed.
    pub cache_size: Option<ByteSize>,
    /// In `judge.toml`, the name of the course, for `judge serve`.
    pub title: Option<String>,
    /// In `judge.toml`, how many late days cost each student nothing, over all the assignments.
    #[cfg_attr(test, schemars(with = "u16"))]
    pub slip_days: SlipDayCount,
    /// In `judge.toml`, sets of problems with their dates, by name.
    pub assignments: BTreeMap<String, AssignmentTable>,
}

/// The keys that only `problem.toml` has.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct ProblemKeys {
    /// The folder of cases.
    pub cases: Option<PathBuf>,
    /// Patterns of folders that hold no cases.
    pub exclude: Vec<Pattern>,
    /// Cases by name. Only `problem.toml` may have them.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, CaseConfig>"))]
    pub case: BTreeMap<String, Spanned<CaseConfig>>,
    /// The cases that `judge generate` writes. Only `problem.toml` may have them.
    #[cfg_attr(test, schemars(with = "Vec<GenerateConfig>"))]
    pub generate: Vec<Spanned<GenerateConfig>>,
    /// What `judge verify` expects of solutions beyond their labels, by their paths in `solutions/`.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, SolutionConfig>"))]
    pub solutions: BTreeMap<String, Spanned<SolutionConfig>>,
}

/// The keys that `judge.toml` sets for every problem, and `problem.toml` overrides for one.
#[derive(Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct SharedKeys {
    /// CPU time for one case.
    pub time_limit: Option<Seconds>,
    /// Peak resident memory, and the size of the stack.
    pub memory_limit: Option<ByteSize>,
    /// The most that a program may print, and the most that it may write to files.
    pub output_limit: Option<ByteSize>,
    /// How an output is compared with its answer.
    pub compare: Option<CompareMode>,
    /// Capital and small letters count as the same, in any compare mode.
    pub ignore_case: Option<bool>,
    /// With `ignore` or `inline`, what a program prints to ask for input is not compared.
    pub prompts: Option<Prompts>,
    /// What students hand in, and how it is built and run.
    pub submission: SubmissionConfig,
    /// Unit tests. Each is a case.
    #[cfg_attr(test, schemars(with = "Option<TestsConfig>"))]
    pub tests: Option<Spanned<TestsConfig>>,
    /// The command that fetches libraries.
    #[cfg_attr(test, schemars(with = "Option<SetupConfig>"))]
    pub setup: Option<Spanned<SetupConfig>>,
    /// Students hand in tests, which are graded by the wrong solutions that they catch.
    #[cfg_attr(test, schemars(with = "Option<StudentTestsConfig>"))]
    pub student_tests: Option<Spanned<StudentTestsConfig>>,
    /// Pass inputs on byte for byte, keeping a BOM and CRLF.
    pub raw: Option<bool>,
    /// Folders of shared code, which every program can include or import.
    pub libraries: Vec<PathBuf>,
    /// The cases of which students see only the verdict. They add to those in a `secret` folder at any depth, and to
    /// the project's. An empty list shows every case.
    pub hidden: Option<Vec<Pattern>>,
    /// The solution that is taken to be right.
    pub reference: Option<Source>,
    /// Prints one input, given `SEED SIZE`.
    pub generator: Option<Source>,
    /// Reads an input, and exits with 0 or 42 if it is legal.
    pub validator: Option<Source>,
    /// Judges an output, instead of `compare`.
    pub checker: Option<Source>,
    /// Talks with the submission.
    pub interactor: Option<Source>,
    /// How the checker and the interactor are called, and give their verdicts.
    pub protocol: Option<Protocol>,
    /// The most runs of one case that an ICPC checker may ask for with `nextpass.in`.
    pub passes: Option<u32>,
    /// The file that a submission reads instead of standard input.
    pub input_file: Option<String>,
    /// The file that a submission writes instead of standard output.
    pub output_file: Option<String>,
    /// For SQL: an SQLite file, or a script that makes the database. Each case gets a fresh copy.
    pub database: Option<PathBuf>,
    /// Files and folders that are built with every submission, and lie in its working folder.
    pub include: Option<Vec<PathBuf>>,
    /// What each case that matches a pattern is worth.
    pub points: Option<BTreeMap<String, f64>>,
    /// Subtasks, by name.
    pub groups: Option<BTreeMap<String, GroupConfig>>,
    /// When work is due, with or without an offset.
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub deadline: Option<Deadline>,
    /// The zone of times that have no offset, like "Europe/Madrid".
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub timezone: Option<Timezone>,
    /// When a Gradescope report shows students the hidden cases and the total.
    pub hidden_visibility: Option<Visibility>,
    /// What lateness costs, and breaking a rule about the code.
    pub penalties: Penalties,
    /// Criteria that people or tools mark, by name. Their points add to the cases'.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, CriterionConfig>"))]
    pub rubric: BTreeMap<String, Spanned<CriterionConfig>>,
    /// CPU time for one run of a checker, interactor, validator or generator.
    pub checker_time_limit: Option<Seconds>,
    /// CPU time for compiling one submission.
    pub compile_time_limit: Option<Seconds>,
    /// Memory for compiling one submission.
    pub compile_memory_limit: Option<ByteSize>,
    /// With `false`, every build and run is made in the plain way, which is slower and gives the same verdicts.
    pub fast_paths: Option<bool>,
    pub sandbox: SandboxConfig,
    /// Changes to the built-in languages, and new ones.
    pub languages: BTreeMap<String, LanguageConfig>,
    /// Changes to the built-in test frameworks, and new ones.
    pub frameworks: BTreeMap<String, FrameworkConfig>,
}
