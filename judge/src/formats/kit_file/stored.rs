//! The stored form of `kit.json`. Students keep these files, so no name here may change, and a new field needs a default.
//!
//! A `remote` type spells out how a working type is stored, and stops compiling when that type changes. The only other
//! types used here are tables and values of `judge.toml`, whose spelling is just as fixed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::Value;

use crate::language::LanguageConfig;
use crate::model::{
    ByteSize, CompareMode, ContestMode, CourseMode, FloatError, IcpcFlags, Limits, Matching, Prompts, Protocol,
    Seconds, Visibility,
};
use crate::problem::{
    Additions, Conditions, Dependencies, DriverRule, ExitCode, FrameworkConfig, Package, Penalties, Restrictions,
    RunRules, SandboxConfig, ScoreFile, Step, SuiteMember, Surroundings, TestMarks, UnitTest, XmlRunner,
};

#[derive(Serialize, Deserialize)]
pub struct KitFile {
    pub format: u32,
    pub hidden_cases: usize,
    /// It has the conventions of an imported problem.
    pub is_package: bool,
    #[serde(with = "StoredLimits")]
    pub limits: Limits,
    #[serde(rename = "setup", with = "StoredConditions")]
    pub conditions: Conditions,
    #[serde(default, rename = "dependencies", skip_serializing_if = "Option::is_none")]
    pub setup: Option<StoredSetup>,
    pub building: Building,
    #[serde(with = "StoredRunRules")]
    pub running: RunRules,
    pub comparing: Comparing,
    pub checker: Option<Tool>,
    pub interactor: Option<Tool>,
    pub passes: Option<u32>,
    #[serde(serialize_with = "without_unset_keys")]
    pub penalties: Penalties,
    pub suite: Option<Tests>,
    pub cases: Vec<PublicCase>,
}

#[derive(Serialize, Deserialize)]
pub struct StoredSetup {
    pub command: String,
    /// Below [`super::SETUP`].
    pub inputs: Vec<PathBuf>,
    pub packages: Vec<Package>,
}

#[derive(Serialize, Deserialize)]
pub struct Building {
    pub files: Option<Vec<String>>,
    pub declares_languages: bool,
    pub build: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    pub includes: Vec<Included>,
    #[serde(with = "StoredDriverRule")]
    pub driver: DriverRule,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub surroundings: BTreeMap<String, Surroundings>,
    #[serde(default)]
    pub additions: BTreeMap<String, Additions>,
    pub resources: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    pub takes_neighbours: bool,
    pub constants: BTreeMap<String, String>,
    #[serde(with = "StoredRestrictions")]
    pub restrictions: Restrictions,
    pub cpp_standard: Option<u8>,
    pub programs: BTreeMap<PathBuf, ToolRules>,
}

#[derive(Serialize, Deserialize)]
pub struct Comparing {
    pub mode: Option<Mode>,
    pub ignore_case: Option<bool>,
    pub prompts: Option<Prompts>,
}

/// Unlike a configuration file, it can hold the modes of other systems.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Mode(#[serde(with = "StoredCompareMode")] pub CompareMode);

#[derive(Serialize, Deserialize)]
pub struct Tool {
    /// The program, or the folder in which `command` starts.
    pub path: PathBuf,
    pub command: Option<Vec<String>>,
    pub language: Option<String>,
    #[serde(with = "StoredProtocol")]
    pub protocol: Protocol,
}

#[derive(Serialize, Deserialize)]
pub struct Tests {
    pub runner: TestRunner,
    /// Below [`super::TESTS`].
    pub files: Vec<PathBuf>,
    pub prerequisites: Vec<Needed>,
}

/// A framework is named, so that it is run in the way of the student's own judge.
#[derive(Serialize, Deserialize)]
pub enum TestRunner {
    Framework(String, #[serde(serialize_with = "without_unset_keys")] FrameworkConfig),
    Xml(#[serde(with = "StoredXmlRunner")] XmlRunner),
    /// It runs the student's own tests, on their own code.
    OfStudent(String, #[serde(serialize_with = "without_unset_keys")] FrameworkConfig),
    Steps(String, #[serde(serialize_with = "without_unset_keys")] FrameworkConfig),
    Autograder,
}

#[derive(Serialize, Deserialize)]
pub struct PublicCase {
    pub name: String,
    pub hint: String,
    pub points: f64,
    /// Its files are this with `.in` and `.ans`.
    pub stem: String,
    pub input: Option<String>,
    pub outputs: Option<Vec<String>>,
    pub has_answer: bool,
    pub arguments: Vec<String>,
    pub command: Option<String>,
    pub files: Vec<CaseFile>,
    pub stderr: Vec<String>,
    pub exit_code: Option<Exit>,
    pub expected_files: Vec<CaseFile>,
    pub comparing: Comparing,
    pub time_limit: Option<Seconds>,
    pub memory_limit: Option<ByteSize>,
    pub checker_arguments: Vec<String>,
    #[serde(with = "StoredScoreFile")]
    pub score_file: ScoreFile,
    pub member: Option<Member>,
}

#[derive(Serialize, Deserialize)]
pub struct Included {
    pub languages: Vec<String>,
    pub path: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub struct ToolRules {
    pub cpp_standard: Option<u8>,
    pub compiled_with: Vec<PathBuf>,
    #[serde(default)]
    pub additions: Additions,
}

#[derive(Serialize, Deserialize)]
pub struct CaseFile {
    pub name: PathBuf,
    pub path: PathBuf,
}

/// What a suite needs to be installed.
#[derive(Serialize, Deserialize)]
pub struct Needed {
    pub probe: String,
    pub message: String,
}

#[derive(Serialize, Deserialize)]
pub struct Exit(#[serde(with = "StoredExitCode")] pub ExitCode);

#[derive(Serialize, Deserialize)]
pub struct Member(#[serde(with = "StoredSuiteMember")] pub SuiteMember);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Limits")]
struct StoredLimits {
    time: Duration,
    memory: ByteSize,
    output: ByteSize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Conditions")]
struct StoredConditions {
    #[serde(with = "StoredLimits")]
    compile_limits: Limits,
    #[serde(with = "StoredLimits")]
    tool_limits: Limits,
    has_exact_time: bool,
    avoids_fast_paths: bool,
    #[serde(serialize_with = "without_unset_keys")]
    sandbox: SandboxConfig,
    #[serde(serialize_with = "without_unset_keys")]
    languages: BTreeMap<String, LanguageConfig>,
    #[serde(skip)]
    dependencies: Option<Dependencies>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "DriverRule")]
enum StoredDriverRule {
    Native,
    Icpc,
    Polygon,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Restrictions")]
struct StoredRestrictions {
    languages: Option<Vec<String>>,
    code_size: Option<ByteSize>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "RunRules")]
struct StoredRunRules {
    raw: bool,
    time_outranks_output: bool,
    input_file: Option<String>,
    output_file: Option<String>,
    is_folder_read_only: bool,
    merges_stderr: bool,
    shell_prelude: String,
    #[serde(default)]
    ends_every_line: bool,
    #[serde(default)]
    trims_lines: bool,
    #[serde(skip)]
    token: Option<String>,
    #[serde(default)]
    keeps_streams: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "CompareMode")]
enum StoredCompareMode {
    Lines,
    Tokens,
    Exact,
    Float(f64),
    Icpc(#[serde(with = "StoredIcpcFlags")] IcpcFlags),
    Contains,
    Numbers(Option<f64>),
    Regex,
    Course(#[serde(with = "StoredCourseMode")] CourseMode),
    Unordered,
    Contest(#[serde(with = "StoredContestMode")] ContestMode),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ContestMode")]
enum StoredContestMode {
    WordsByLine,
    WordsByFilledLine,
    TrimmedLines {
        skips_empty: bool,
    },
    Floats {
        digits: i16,
        #[serde(with = "StoredFloatError")]
        error: FloatError,
    },
    Letters,
    SortedLines,
    SortedWords,
    PointsByLine,
    TrimmedEnd,
    WholeLines,
    SpacedWords,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "FloatError")]
enum StoredFloatError {
    Absolute,
    Relative,
    Either,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "IcpcFlags")]
struct StoredIcpcFlags {
    case_sensitive: bool,
    space_change_sensitive: bool,
    absolute_tolerance: Option<f64>,
    relative_tolerance: Option<f64>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "CourseMode")]
enum StoredCourseMode {
    Trimmed {
        #[serde(with = "StoredMatching")]
        matching: Matching,
        keeps_crlf: bool,
    },
    Vpl,
    Giotes,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Matching")]
enum StoredMatching {
    Whole,
    Part,
    JavaScriptPattern,
    PythonPattern,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Protocol")]
enum StoredProtocol {
    Testlib,
    Polygon,
    Icpc,
    Cms,
    RoundedTestlib,
    Uoj,
    Hustoj,
    Qduoj,
    Lemon,
    Syzoj,
    Dmoj,
    DmojTestlib,
    Coci,
    Peg,
    DmojPython,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ExitCode")]
enum StoredExitCode {
    Exactly(u8),
    Nonzero,
    Any,
    Sufficient(u8),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ScoreFile")]
enum StoredScoreFile {
    Optional,
    Multiplier,
    Percent,
    Required,
    Unbounded,
    Forbidden,
    Ignored,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "XmlRunner")]
struct StoredXmlRunner {
    name: String,
    command: String,
    results: PathBuf,
    one_test: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "SuiteMember")]
enum StoredSuiteMember {
    Test(#[serde(with = "StoredUnitTest")] UnitTest),
    Step(#[serde(with = "StoredStep")] Step),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "UnitTest")]
struct StoredUnitTest {
    file: String,
    id: String,
    #[serde(default)]
    usual_signs: Vec<String>,
    #[serde(default, with = "StoredTestMarks")]
    marks: TestMarks,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "TestMarks")]
struct StoredTestMarks {
    points: Option<f64>,
    visibility: Option<Visibility>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Step")]
struct StoredStep {
    position: usize,
    setup: Option<String>,
    ignores_setup_failure: bool,
    pytest_arguments: Option<Vec<String>>,
    #[serde(default)]
    is_all_or_nothing: bool,
}

/// For a table of `judge.toml`. An older judge refuses a key that it does not know, even with no value.
fn without_unset_keys<S: Serializer>(table: &impl Serialize, out: S) -> Result<S::Ok, S::Error> {
    fn drop_nulls(value: &mut Value) {
        if let Value::Object(entries) = value {
            entries.retain(|_, value| !value.is_null());
            entries.values_mut().for_each(drop_nulls);
        }
    }
    let mut value = serde_json::to_value(table).map_err(serde::ser::Error::custom)?;
    drop_nulls(&mut value);
    value.serialize(out)
}
