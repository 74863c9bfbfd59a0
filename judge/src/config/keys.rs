//! The keys of `judge.toml` and `problem.toml`, and how one file overrides another.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use toml::Spanned;

use super::case_table::{self, CaseConfig};
use super::file::ConfigFile;
use super::generate_table::{GenerateConfig, GenerateTable};
use super::misplaced_keys::{self, home};
use super::solution_table::{SolutionConfig, SolutionTable};
use super::submission_table::SubmissionConfig;
use super::tests_table::{TestsConfig, TestsTable};
use crate::base::inherit;
use crate::language::LanguageConfig;
use crate::model::{
    ByteSize, CompareMode, Error, LateRule, Limits, Pattern, Prompts, Protocol, Result, Seconds, Visibility,
};
use crate::problem::{
    CaseOptions, Deadline, FrameworkConfig, GroupConfig, Penalties, Policy, SandboxConfig, Setup, Source,
    SubmissionRules, Timezone,
};

/// The settings of a project (`judge.toml`) or of one problem (`problem.toml`).
#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct Config {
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
    submission: SubmissionConfig,
    #[serde(skip)]
    pub submission_rules: SubmissionRules,
    /// Cases by name. Only `problem.toml` may have them.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, CaseConfig>"))]
    case: BTreeMap<String, Spanned<CaseConfig>>,
    /// What `case` comes to.
    #[serde(skip)]
    pub case_tables: Vec<(String, CaseOptions)>,
    /// Unit tests. Each is a case.
    #[cfg_attr(test, schemars(with = "Option<TestsConfig>"))]
    tests: Option<Spanned<TestsConfig>>,
    #[serde(skip)]
    pub tests_table: Option<TestsTable>,
    /// Pass inputs on byte for byte, keeping a BOM and CRLF.
    pub raw: Option<bool>,
    /// In `judge.toml`, the folder of problems; in `problem.toml`, the folder of cases.
    pub cases: Option<PathBuf>,
    /// In `judge.toml`, patterns of the folders that are problems, like `*/*`, where nothing in them says so.
    pub problems: Vec<Pattern>,
    /// Patterns of folders that hold no cases.
    pub exclude: Vec<Pattern>,
    /// Folders of shared code, which every program can include or import.
    pub libraries: Vec<PathBuf>,
    /// The whole name of the problem that is being opened.
    #[serde(skip)]
    pub nested_name: Option<String>,
    /// What `judge verify` expects of solutions beyond their labels, by their paths in `solutions/`.
    #[cfg_attr(test, schemars(with = "BTreeMap<String, SolutionConfig>"))]
    solutions: BTreeMap<String, Spanned<SolutionConfig>>,
    #[serde(skip)]
    pub solution_tables: Vec<SolutionTable>,
    /// The cases of which students see only the verdict. They add to those in a `secret` folder at any depth, and to
    /// the project's. An empty list shows every case.
    pub hidden: Option<Vec<Pattern>>,
    /// The solution that is taken to be right.
    pub reference: Option<Source>,
    /// Prints one input, given `SEED SIZE`.
    pub generator: Option<Source>,
    /// The cases that `judge generate` writes. Only `problem.toml` may have them.
    #[cfg_attr(test, schemars(with = "Vec<GenerateConfig>"))]
    generate: Vec<Spanned<GenerateConfig>>,
    #[serde(skip)]
    pub generate_tables: Vec<GenerateTable>,
    /// Problems are being opened to write their cases, so those may be absent.
    #[serde(skip)]
    pub is_generating: bool,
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
    /// CPU time for one run of a checker, interactor, validator or generator.
    pub checker_time_limit: Option<Seconds>,
    /// CPU time for compiling one submission.
    pub compile_time_limit: Option<Seconds>,
    /// Memory for compiling one submission.
    pub compile_memory_limit: Option<ByteSize>,
    /// The size to which the cache of builds is trimmed.
    pub cache_size: Option<ByteSize>,
    /// With `false`, every build and run is made in the plain way, which is slower and gives the same verdicts.
    pub fast_paths: Option<bool>,
    pub sandbox: SandboxConfig,
    /// Changes to the built-in languages, and new ones.
    pub languages: BTreeMap<String, LanguageConfig>,
    /// Changes to the built-in test frameworks, and new ones.
    pub frameworks: BTreeMap<String, FrameworkConfig>,
    /// The keys that the file itself has, and those of its `[penalties]`, like `penalties.late`.
    #[serde(skip)]
    pub written_keys: Vec<String>,
    /// About keys of the file that stand under the wrong table.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

/// The settings that flags can change.
#[derive(Debug, Clone, Copy, Default)]
pub struct Overrides {
    pub time_limit: Option<Seconds>,
    pub memory_limit: Option<ByteSize>,
    pub output_limit: Option<ByteSize>,
    pub compare: Option<CompareMode>,
}

impl Overrides {
    pub fn applied_to(self, limits: Limits) -> Limits {
        Limits {
            time: self.time_limit.map_or(limits.time, |time| time.0),
            memory: self.memory_limit.unwrap_or(limits.memory),
            output: self.output_limit.unwrap_or(limits.output),
        }
    }
}

impl Config {
    /// Reads the file at the absolute `path`, and makes the paths in it absolute too.
    pub fn read(path: &Path) -> Result<Self> {
        let file = ConfigFile::read(path)?;
        let mut config = Self::parse(&file)?;
        let folder = file.folder();
        config.submission_rules = config.submission.rules(&file)?;
        for (name, table) in std::mem::take(&mut config.case) {
            let options = case_table::options_of(&name, table, &file)?;
            config.case_tables.push((name, options));
        }
        config.generate_tables = config.generate.drain(..).map(|table| GenerateTable::new(table, &file)).collect();
        let solutions = std::mem::take(&mut config.solutions).into_iter();
        config.solution_tables =
            solutions.map(|(name, table)| SolutionTable::new(name, table, &file)).collect::<Result<_>>()?;
        config.tests_table = config.tests.take().map(|table| TestsTable::new(table, &file));
        let libraries = config.frameworks.values_mut().flat_map(|row| row.libraries.iter_mut().flatten());
        let paths = config.cases.iter_mut().chain(&mut config.sandbox.read).chain(config.include.iter_mut().flatten());
        for path in paths.chain(libraries).chain(&mut config.libraries) {
            *path = match (path.strip_prefix("~"), std::env::home_dir()) {
                (Ok(rest), Some(home)) => home.join(rest),
                _ => folder.join(&*path),
            };
        }
        let Self { reference, generator, validator, checker, interactor, groups, .. } = &mut config;
        let of_groups = groups.iter_mut().flatten().map(|(_, group)| &mut group.validator);
        for source in [reference, generator, validator, checker, interactor].into_iter().chain(of_groups).flatten() {
            source.anchor(folder);
        }
        Ok(config)
    }

    fn parse(file: &ConfigFile) -> Result<Self> {
        let homes = [
            home::<Self>(""),
            home::<Penalties>("[penalties]"),
            home::<SandboxConfig>("[sandbox]"),
            home::<SubmissionConfig>("[submission]"),
            home::<TestsConfig>("[tests]"),
            home::<CaseConfig>("[case.NAME]"),
            home::<GroupConfig>("[groups.NAME]"),
            home::<GenerateConfig>("[[generate]]"),
            home::<LanguageConfig>("[languages.NAME]"),
        ];
        let written: toml::Table = file.parse()?;
        let misplaced = misplaced_keys::in_open_tables(&written, &homes);
        let warnings: Vec<_> = misplaced.iter().map(|remark| format!("{}: {remark}", file.name())).collect();
        let config: Self = file.parse_with(|key| misplaced_keys::advice(key, &homes)).map_err(|error| {
            Error::Input(warnings.iter().fold(error.to_string(), |message, warning| message + "\n" + warning))
        })?;
        let penalties = written.get("penalties").and_then(toml::Value::as_table).into_iter().flat_map(|it| it.keys());
        let written_keys = written.keys().cloned().chain(penalties.map(|key| format!("penalties.{key}"))).collect();
        Ok(Self { written_keys, warnings, ..config })
    }

    /// These settings, for opening the problem with this name.
    pub fn for_problem(&self, name: &str) -> Self {
        Self { nested_name: name.contains('/').then(|| name.to_owned()), ..self.clone() }
    }

    /// These settings, with those of `lower` wherever these are silent.
    pub fn over(mut self, lower: &Self) -> Self {
        let lower = &lower.without_conflicts_with(&self);
        inherit!(self, lower: time_limit, memory_limit, output_limit, compare, raw);
        match (&mut self.hidden, &lower.hidden) {
            (Some(own), Some(inherited)) if !own.is_empty() => own.extend_from_slice(inherited),
            (own @ None, inherited) => own.clone_from(inherited),
            _ => {}
        }
        inherit!(self, lower: reference, generator, validator, compile_time_limit, compile_memory_limit);
        inherit!(self, lower: checker, interactor, protocol, passes, checker_time_limit);
        inherit!(self, lower: input_file, output_file, include, points, groups, ignore_case, prompts);
        inherit!(self, lower: deadline, timezone, hidden_visibility, fast_paths);
        self.penalties.inherit(&lower.penalties);
        self.submission_rules.inherit(&lower.submission_rules);
        self.tests_table = TestsTable::merge(self.tests_table, lower.tests_table.as_ref());
        for (id, row) in &lower.frameworks {
            let own = self.frameworks.remove(id).unwrap_or_default();
            self.frameworks.insert(id.clone(), own.over(row));
        }
        self.libraries.extend_from_slice(&lower.libraries);
        self.sandbox.read.extend_from_slice(&lower.sandbox.read);
        self.sandbox.env.splice(..0, lower.sandbox.env.iter().cloned());
        self.sandbox.processes = self.sandbox.processes.or(lower.sandbox.processes);
        self.languages = LanguageConfig::merge(self.languages, &lower.languages);
        self
    }

    /// These settings, less those that would overrule or contradict what `own` says under another key.
    fn without_conflicts_with(&self, own: &Self) -> Self {
        let mut kept = self.clone();
        let has_own_program = own.checker.is_some() || own.interactor.is_some();
        // One `protocol` serves both programs, and an ICPC interactor leaves nothing to check or compare.
        let is_icpc = own.protocol.or(self.protocol) == Some(Protocol::Icpc);
        if own.interactor.is_some() || own.passes.is_some() {
            kept.prompts = None;
        }
        let changes_protocol = own.protocol.zip(self.protocol).is_some_and(|(own, inherited)| own != inherited);
        let replaces_programs = has_own_program && (is_icpc || changes_protocol);
        if replaces_programs || own.compare.is_some() {
            kept.checker = None;
        }
        if replaces_programs || (is_icpc && own.compare.is_some()) {
            kept.interactor = None;
        }
        let has_program = has_own_program || kept.checker.is_some() || kept.interactor.is_some();
        let has_lost_program = !has_program && (self.checker.is_some() || self.interactor.is_some());
        if changes_protocol || has_lost_program {
            kept.passes = None;
        }
        kept
    }

    pub fn policy(&self) -> Policy {
        let late = LateRule {
            deadline: self.deadline.map(|deadline| deadline.0),
            timezone: self.timezone.clone().map(|zone| zone.0),
            rate: self.penalties.late,
            grace_seconds: self.penalties.late_grace.map_or(0, |grace| grace.0.as_secs()),
            most: self.penalties.late_max,
        };
        Policy { late, penalties: self.penalties.clone(), hidden_visibility: self.hidden_visibility }
    }

    pub fn limits(&self) -> Limits {
        let Self { time_limit, memory_limit, output_limit, compare, .. } = *self;
        Overrides { time_limit, memory_limit, output_limit, compare }.applied_to(Limits::default())
    }

    pub fn setup(&self) -> Setup {
        let compile_limits = Limits {
            time: self.compile_time_limit.map_or(Limits::COMPILE.time, |time| time.0),
            memory: self.compile_memory_limit.unwrap_or(Limits::COMPILE.memory),
            ..Limits::COMPILE
        };
        let tool_limits =
            Limits { time: self.checker_time_limit.map_or(Limits::TOOL.time / 2, |time| time.0), ..Limits::TOOL };
        let mut sandbox = self.sandbox.clone();
        sandbox.read.extend(self.frameworks.values().flat_map(|row| row.libraries.iter().flatten()).cloned());
        let (avoids_fast_paths, languages) = (self.fast_paths == Some(false), self.languages.clone());
        Setup { compile_limits, tool_limits, has_exact_time: false, avoids_fast_paths, sandbox, languages }
    }
}
