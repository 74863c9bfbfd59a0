//! What the shared keys come to: the defaults, overridden by `judge.toml`, then `problem.toml`, then flags.

use std::collections::BTreeMap;
use std::path::PathBuf;

use super::file::ConfigFile;
use super::keys::SharedKeys;
use super::student_tests_table::StudentTestsTable;
use super::tests_table::TestsTable;
use super::{rubric_table, setup_table};
use crate::language::LanguageConfig;
use crate::model::{ByteSize, CompareMode, LateRule, Limits, Pattern, Prompts, Protocol, Result, Seconds};
use crate::problem::{Conditions, FrameworkConfig, GroupConfig, Policy, SandboxConfig, Setup, Source, SubmissionRules};

/// Defaults are filled in, and paths are absolute. [`SharedKeys`] says what each field means.
#[derive(Debug, Clone, Default)]
pub struct ProblemSettings {
    pub limits: Limits,
    /// Read it with [`Self::conditions`].
    conditions: Conditions,
    pub setup: Option<Setup>,
    pub policy: Policy,
    pub submission: SubmissionRules,
    pub include: Vec<PathBuf>,
    pub libraries: Vec<PathBuf>,
    pub raw: bool,
    pub input_file: Option<String>,
    pub output_file: Option<String>,
    pub database: Option<PathBuf>,
    pub compare: CompareMode,
    pub ignore_case: bool,
    pub prompts: Prompts,
    pub checker: Option<Source>,
    pub interactor: Option<Source>,
    pub protocol: Option<Protocol>,
    pub passes: Option<u32>,
    pub tests: Option<TestsTable>,
    pub student_tests: Option<StudentTestsTable>,
    pub frameworks: BTreeMap<String, FrameworkConfig>,
    pub hidden: Option<Vec<Pattern>>,
    pub points: BTreeMap<String, f64>,
    pub groups: BTreeMap<String, GroupConfig>,
    pub reference: Option<Source>,
    pub generator: Option<Source>,
    pub validator: Option<Source>,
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
            output: self.output_limit.unwrap_or(limits.output),
            ..changed(limits, self.time_limit, self.memory_limit)
        }
    }
}

fn changed(limits: Limits, time: Option<Seconds>, memory: Option<ByteSize>) -> Limits {
    Limits { time: time.map_or(limits.time, |time| time.0), memory: memory.unwrap_or(limits.memory), ..limits }
}

impl ProblemSettings {
    /// These settings, overridden by the `keys` of `file`.
    pub(super) fn with(mut self, mut keys: SharedKeys, file: &ConfigFile) -> Result<Self> {
        make_absolute(&mut keys, file);
        self.drop_conflicts_with(&keys);
        let Self { conditions, policy, mut frameworks, .. } = self;
        for (id, own) in keys.frameworks {
            let row = frameworks.entry(id).or_default();
            *row = own.over(row);
        }
        keys.penalties.inherit(&policy.penalties);
        let late = LateRule {
            deadline: keys.deadline.map(|deadline| deadline.0).or(policy.late.deadline),
            timezone: keys.timezone.map(|zone| zone.0).or(policy.late.timezone),
            rate: keys.penalties.late,
            grace_seconds: keys.penalties.late_grace.map_or(0, |grace| grace.0.as_secs()),
            most: keys.penalties.late_max,
        };
        let student_tests = keys.student_tests.map(|table| StudentTestsTable::new(table, file, &frameworks));
        let mut submission = keys.submission.rules(file)?;
        submission.inherit(&self.submission);
        Ok(Self {
            limits: Limits {
                output: keys.output_limit.unwrap_or(self.limits.output),
                ..changed(self.limits, keys.time_limit, keys.memory_limit)
            },
            conditions: Conditions {
                compile_limits: changed(conditions.compile_limits, keys.compile_time_limit, keys.compile_memory_limit),
                tool_limits: changed(conditions.tool_limits, keys.checker_time_limit, None),
                has_exact_time: false,
                avoids_fast_paths: keys.fast_paths.map_or(conditions.avoids_fast_paths, |is_on| !is_on),
                sandbox: SandboxConfig {
                    read: [keys.sandbox.read, conditions.sandbox.read].concat(),
                    env: [conditions.sandbox.env, keys.sandbox.env].concat(),
                    processes: keys.sandbox.processes.or(conditions.sandbox.processes),
                },
                languages: LanguageConfig::merge(keys.languages, &conditions.languages),
                dependencies: None,
            },
            setup: keys.setup.map(|table| setup_table::read(&table, file)).transpose()?.or(self.setup),
            policy: Policy {
                late,
                penalties: keys.penalties,
                rubric: rubric_table::over(policy.rubric, keys.rubric, file)?,
                hidden_visibility: keys.hidden_visibility.or(policy.hidden_visibility),
            },
            submission,
            include: keys.include.unwrap_or(self.include),
            libraries: [keys.libraries, self.libraries].concat(),
            raw: keys.raw.unwrap_or(self.raw),
            input_file: keys.input_file.or(self.input_file),
            output_file: keys.output_file.or(self.output_file),
            database: keys.database.map(|path| file.absolute(&path)).or(self.database),
            compare: keys.compare.unwrap_or(self.compare),
            ignore_case: keys.ignore_case.unwrap_or(self.ignore_case),
            prompts: keys.prompts.unwrap_or(self.prompts),
            checker: keys.checker.or(self.checker),
            interactor: keys.interactor.or(self.interactor),
            protocol: keys.protocol.or(self.protocol),
            passes: keys.passes.or(self.passes),
            tests: keys.tests.map(|own| TestsTable::new(own, file, self.tests.as_ref())).or(self.tests),
            student_tests: student_tests.transpose()?.or(self.student_tests),
            frameworks,
            hidden: match (keys.hidden, self.hidden) {
                (Some(own), Some(inherited)) if !own.is_empty() => Some([own, inherited].concat()),
                (own, inherited) => own.or(inherited),
            },
            points: keys.points.unwrap_or(self.points),
            groups: keys.groups.unwrap_or(self.groups),
            reference: keys.reference.or(self.reference),
            generator: keys.generator.or(self.generator),
            validator: keys.validator.or(self.validator),
        })
    }

    /// Drops the settings that would overrule or contradict what `own` says under another key.
    fn drop_conflicts_with(&mut self, own: &SharedKeys) {
        let (had_program, has_own_program) = (self.has_program(), own.checker.is_some() || own.interactor.is_some());
        // One `protocol` serves both programs, and an ICPC interactor leaves nothing to check or compare.
        let is_icpc = own.protocol.or(self.protocol) == Some(Protocol::Icpc);
        if own.interactor.is_some() || own.passes.is_some() {
            self.prompts = Prompts::default();
        }
        let changes_protocol = own.protocol.zip(self.protocol).is_some_and(|(own, inherited)| own != inherited);
        let replaces_programs = has_own_program && (is_icpc || changes_protocol);
        if replaces_programs || own.compare.is_some() {
            self.checker = None;
        }
        if replaces_programs || (is_icpc && own.compare.is_some()) {
            self.interactor = None;
        }
        if changes_protocol || (had_program && !has_own_program && !self.has_program()) {
            self.passes = None;
        }
    }

    /// Whether a checker or an interactor is set.
    pub fn has_program(&self) -> bool {
        self.checker.is_some() || self.interactor.is_some()
    }

    /// Programs may also read the libraries of the test frameworks.
    pub fn conditions(&self) -> Conditions {
        let mut conditions = self.conditions.clone();
        conditions
            .sandbox
            .read
            .extend(self.frameworks.values().flat_map(|row| row.libraries.iter().flatten()).cloned());
        conditions
    }
}

fn make_absolute(keys: &mut SharedKeys, file: &ConfigFile) {
    let of_frameworks = keys.frameworks.values_mut().flat_map(|row| row.libraries.iter_mut().flatten());
    let paths = keys.sandbox.read.iter_mut().chain(keys.include.iter_mut().flatten()).chain(&mut keys.libraries);
    paths.chain(of_frameworks).for_each(|path| *path = file.absolute(path));
    let SharedKeys { reference, generator, validator, checker, interactor, groups, .. } = keys;
    let of_groups = groups.iter_mut().flatten().map(|(_, group)| &mut group.validator);
    for source in [reference, generator, validator, checker, interactor].into_iter().chain(of_groups).flatten() {
        source.anchor(file.folder());
    }
}
