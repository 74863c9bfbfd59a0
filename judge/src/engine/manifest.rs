//! Everything that the result of a case depends on.
//!
//! A [`CaseRun`](super::CaseRun) is given these values and not the problem. So a setting can reach a run only by
//! being a field here, and every field is part of the key under which the result is recorded.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::Serialize;

use super::short_answer::ShortAnswer;
use super::workers::Engine;
use crate::base::files;
use crate::base::files::shown;
use crate::check::{self, Comparer};
use crate::identity::Tracked;
use crate::model::{ByteSize, Context, Limits, Prompts, Protocol, Result};
use crate::problem::{
    Case, CaseOptions, CheckRules, Checker, ExitCode, Include, NamedFile, Problem, RunRules, ScoreFile, SuiteMember,
};
use crate::program::{Program, ProgramManifest};
use crate::sandbox::Data;

/// All but the case.
#[derive(Clone, Copy, Serialize)]
pub struct Manifest<'a> {
    pub program: &'a ProgramManifest,
    /// Before the language's allowances.
    pub limits: Limits,
    pub problem: &'a ProblemManifest,
}

/// What bears on every case of a problem.
#[derive(Serialize)]
pub struct ProblemManifest {
    pub rules: Rules,
    pub checker: Option<BuiltChecker>,
    pub interactor: Option<BuiltChecker>,
}

/// The part of a problem's manifest that is the same on every machine.
#[derive(Serialize)]
pub struct Rules {
    pub running: RunRules,
    pub comparer: Comparer,
    pub prompts: Prompts,
    pub passes: Option<u32>,
    pub tool_limits: Limits,
    pub includes: Vec<Include<Tracked>>,
    /// Some of the cases' answers, if they differ. An output that passes for them all is in doubt.
    pub answers: Vec<ShortAnswer>,
}

/// A checker or an interactor.
#[derive(Serialize)]
pub struct BuiltChecker {
    pub protocol: Protocol,
    pub program: Program,
}

/// A case without its name, so that a renamed case keeps its results.
#[derive(Serialize)]
pub struct CaseManifest {
    pub input: Content,
    /// Any one of them is right. If there are none, the output is not checked.
    pub answers: Vec<Content>,
    pub settings: CaseSettings,
}

#[derive(Serialize)]
pub enum Content {
    File(Tracked),
    Inline(String),
}

/// How a case is run and checked. `judge stress` lends these to inputs of its own.
#[derive(Default, Serialize)]
pub struct CaseSettings {
    pub arguments: Vec<String>,
    pub command: Option<String>,
    pub files: Vec<NamedFile<Tracked>>,
    pub time_limit: Option<Duration>,
    pub memory_limit: Option<ByteSize>,
    pub stderr: Vec<String>,
    pub exit_code: Option<ExitCode>,
    pub expected_files: Vec<NamedFile<Tracked>>,
    pub comparer: Comparer,
    pub prompts: Prompts,
    pub checker_arguments: Vec<String>,
    pub score_file: ScoreFile,
    pub has_answer: bool,
    pub shows_output: bool,
    /// What the case is worth, where a verdict depends on that. Elsewhere new points need no new run.
    pub points: Option<f64>,
    pub member: Option<SuiteMember>,
}

impl ProblemManifest {
    /// Builds the checker and the interactor.
    pub fn new(engine: &Engine, problem: &Problem) -> Result<Self> {
        let CheckRules { checker, interactor, .. } = &problem.checking;
        let build = |role: &str, checker: &Option<Checker>| {
            let Some(Checker { source, language, protocol }) = checker else { return Ok(None) };
            let program = engine.build_tool(role, source, language.as_deref(), problem)?;
            Result::Ok(Some(BuiltChecker { protocol: *protocol, program }))
        };
        let (checker, interactor) = engine
            .workers
            .pool
            .install(|| rayon::join(|| build("checker", checker), || build("interactor", interactor)));
        Ok(Self { checker: checker?, interactor: interactor?, ..Self::without_checkers(problem) })
    }

    pub(super) fn without_checkers(problem: &Problem) -> Self {
        let CheckRules { compare, ignore_case, prompts, passes, checker: _, interactor: _ } = &problem.checking;
        let track = |Include { languages, path }: &Include<PathBuf>| Include {
            languages: languages.clone(),
            path: Tracked::new(path),
        };
        let is_code = |path: &PathBuf| problem.languages.is_source(path) || files::is_header(path);
        let is_given = |include: &&Include| !(problem.building.has_secret_grader && is_code(&include.path));
        let comparer = Comparer { mode: *compare, ignore_case: *ignore_case };
        let rules = Rules {
            running: problem.running.clone(),
            comparer,
            prompts: *prompts,
            passes: *passes,
            tool_limits: problem.conditions.tool_limits,
            includes: problem.building.includes.iter().filter(is_given).map(track).collect(),
            answers: ShortAnswer::some_of(problem, comparer),
        };
        Self { rules, checker: None, interactor: None }
    }

    pub fn checkers(&self) -> impl Iterator<Item = &BuiltChecker> {
        self.checker.iter().chain(&self.interactor)
    }

    /// A case's input as programs get it.
    pub fn input_of(&self, engine: &Engine, case: &CaseManifest) -> Result<Data> {
        self.with_line_ends(engine, case.input.load(engine, self.rules.running.raw)?)
    }

    /// A case's answers as the checker gets them. The built-in comparison decodes them as it reads.
    pub fn answers_of(&self, engine: &Engine, case: &CaseManifest) -> Result<Vec<Data>> {
        let running = &self.rules.running;
        let is_raw = running.raw || (self.checkers().next().is_none() && !running.ends_every_line);
        case.answers.iter().map(|answer| self.with_line_ends(engine, answer.load(engine, is_raw)?)).collect()
    }

    fn with_line_ends(&self, engine: &Engine, data: Data) -> Result<Data> {
        if !self.rules.running.ends_every_line {
            return Ok(data);
        }
        let ended = data.start(usize::MAX).and_then(|mut text| {
            check::end_every_line(&mut text);
            if self.rules.running.trims_lines {
                check::trim_every_line(&mut text);
            }
            engine.sandbox.store(&text[..])
        });
        ended.cannot("read a case")
    }
}

impl CaseManifest {
    pub fn new(case: &Case, problem: &ProblemManifest) -> Self {
        // Every field is named, so that a new one cannot be forgotten. Those left out bear on no run.
        let Case {
            input,
            answer,
            has_answer,
            points,
            options,
            name: _,
            hidden: _,
            is_shown_on_failure: _,
            hint: _,
            group: _,
            points_if_rejected: _,
            same_as: _,
        } = case;
        let CaseOptions {
            arguments,
            command,
            input: inline_input,
            files,
            outputs,
            stderr,
            exit_code,
            expected_files,
            compare,
            ignore_case,
            prompts,
            time_limit,
            memory_limit,
            checker_arguments,
            score_file,
            member,
            shows_output,
            validator_arguments: _,
            place: _,
        } = &**options;
        let needs_points = problem.checkers().any(|checker| checker.protocol.needs_points());
        let usual = problem.rules.comparer;
        Self {
            input: inline_input.clone().map_or_else(|| Content::File(Tracked::new(input)), Content::Inline),
            answers: match outputs {
                Some(texts) => texts.iter().cloned().map(Content::Inline).collect(),
                None => has_answer.then(|| Content::File(Tracked::new(answer))).into_iter().collect(),
            },
            settings: CaseSettings {
                arguments: arguments.clone(),
                command: command.clone(),
                files: tracked(files),
                time_limit: time_limit.map(|time| time.0),
                memory_limit: *memory_limit,
                stderr: stderr.clone(),
                exit_code: *exit_code,
                expected_files: tracked(expected_files),
                comparer: Comparer {
                    mode: compare.unwrap_or(usual.mode),
                    ignore_case: ignore_case.unwrap_or(usual.ignore_case),
                },
                prompts: prompts.unwrap_or(problem.rules.prompts),
                checker_arguments: checker_arguments.clone(),
                score_file: *score_file,
                shows_output: *shows_output,
                has_answer: *has_answer,
                points: needs_points.then_some(*points),
                member: member.clone(),
            },
        }
    }

    pub fn data_files(&self) -> impl Iterator<Item = &Tracked> {
        [&self.input].into_iter().chain(&self.answers).filter_map(|content| match content {
            Content::File(file) => Some(file),
            Content::Inline(_) => None,
        })
    }
}

impl CaseSettings {
    pub fn has_command_line(&self) -> bool {
        self.command.is_some() || !self.arguments.is_empty()
    }

    /// The problem's limits, with the case's own in their place.
    pub fn limits_under(&self, usual: Limits) -> Limits {
        Limits {
            time: self.time_limit.unwrap_or(usual.time),
            memory: self.memory_limit.unwrap_or(usual.memory),
            ..usual
        }
    }

    pub fn tracked_files(&self) -> impl Iterator<Item = &Tracked> {
        self.files.iter().chain(&self.expected_files).map(|file| &file.path)
    }
}

impl Content {
    fn load(&self, engine: &Engine, is_raw: bool) -> Result<Data> {
        match self {
            Self::File(file) => load(engine, file.path(), is_raw),
            Self::Inline(text) => Ok(Data::Bytes(text.clone().into_bytes())),
        }
    }
}

pub fn tracked(files: &[NamedFile]) -> Vec<NamedFile<Tracked>> {
    files.iter().map(|NamedFile { name, path }| NamedFile { name: name.clone(), path: Tracked::new(path) }).collect()
}

/// A file of test data. Unless it is raw, it loses the traces of the editor that saved it.
pub fn load(engine: &Engine, path: &Path, is_raw: bool) -> Result<Data> {
    if is_raw {
        return File::open(path).map(|_| Data::file(path)).in_file(shown(path));
    }
    let file = File::open(path).in_file(shown(path))?;
    let stored = check::clean_text(file).and_then(|text| engine.sandbox.store(text));
    stored.cannot(format_args!("read {}", shown(path).display()))
}
