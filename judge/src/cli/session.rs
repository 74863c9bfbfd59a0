//! Sets up the sandbox and the engine for a command.

use std::path::{Path, PathBuf};
use std::time::Instant;

use super::console;
use super::options::{Options, SandboxChoice};
use crate::engine::{Engine, Observer, PreparedProblem, Workers};
use crate::generate;
use crate::model::{Command, Error, Judgement, Result, Results, millis};
use crate::problem::{Problem, Project};
use crate::program::Builder;
use crate::sandbox::{CancelToken, Sandbox, Secrets, Tier};

const WARNINGS_SHOWN: usize = 5;

pub struct Session<'a> {
    pub sandbox: Sandbox,
    options: &'a Options,
    project: &'a Project,
    /// What no program may read.
    secret_paths: Vec<PathBuf>,
    started: Instant,
}

impl<'a> Session<'a> {
    pub fn start(
        options: &'a Options,
        project: &'a Project,
        problems: &[Problem],
        cancel: &CancelToken,
    ) -> Result<Self> {
        let started = Instant::now();
        for problem in problems {
            problem.warnings.iter().take(WARNINGS_SHOWN).for_each(console::warn);
            if let Some(more @ 1..) = problem.warnings.len().checked_sub(WARNINGS_SHOWN) {
                console::warn(format!("and {more} more like these"));
            }
        }
        let sandbox = Sandbox::start(options.sandbox.tiers(), cancel.clone())?;
        let secret_paths = problems.iter().flat_map(Problem::secret_paths).map(PathBuf::from).collect();
        let session = Self { sandbox, options, project, secret_paths, started };
        if session.lacks_sandbox() {
            console::warn("no sandbox works here, so programs can do all that you can; `judge doctor` says why");
        }
        Ok(session)
    }

    /// Call this before running anything that gives a student a grade.
    pub fn require_sandbox(&self) -> Result<()> {
        if self.lacks_sandbox() { Err(no_sandbox()) } else { Ok(()) }
    }

    fn lacks_sandbox(&self) -> bool {
        self.sandbox.tier() == Tier::Off && self.options.sandbox != SandboxChoice::Off
    }

    /// An engine whose programs can read neither the problems nor the `private` paths.
    pub fn engine<'p>(&self, private: impl IntoIterator<Item = &'p Path>) -> Result<Engine> {
        let mut secrets = secrets_of(self.project);
        self.secret_paths.iter().for_each(|path| secrets.forbid(path));
        private.into_iter().for_each(|path| secrets.forbid(path));
        let builder = Builder::new(&self.sandbox, secrets, self.project.config.cache_size);
        Ok(Engine::new(&self.sandbox, builder, Workers::new(self.options.workers())?.into()))
    }

    pub fn results(&self, command: Command, judgements: Vec<Judgement>) -> Results {
        Results {
            judge_version: env!("CARGO_PKG_VERSION").to_owned(),
            sandbox: self.sandbox.tier().to_string(),
            lacked_sandbox: self.lacks_sandbox(),
            incomplete: self.sandbox.cancel.is_cancelled(),
            elapsed_ms: millis(self.started.elapsed()),
            results: judgements,
            command,
            ..Results::default()
        }
    }
}

/// Checks what each problem's suite needs, and adds its tests to the cases.
pub fn ready_suites(engine: &Engine, problems: &mut [Problem]) -> Result<()> {
    for problem in problems {
        engine.ready_suite(problem)?.iter().for_each(console::warn);
    }
    Ok(())
}

/// Builds the problem's checker, and writes its cases if its format leaves that to be done.
pub fn with_cases<'a>(engine: &Engine, problem: &'a Problem) -> Result<PreparedProblem<'a>> {
    let prepared = PreparedProblem::new(engine, problem)?;
    if generate::is_due(problem) {
        console::note(format!("generating the cases of {}", problem.name));
        generate::write(engine, &prepared)?.iter().for_each(console::warn);
    }
    Ok(prepared)
}

/// The same, and settles the time limit.
pub fn prepare_one<'a>(engine: &Engine, problem: &'a Problem, observer: &dyn Observer) -> Result<PreparedProblem<'a>> {
    let mut prepared = with_cases(engine, problem)?;
    if !prepared.recall_time_limit(engine)? {
        console::note(format!("{} gives no time limit; inferring one from its solutions, once", problem.name));
        prepared.infer_time_limit(engine, observer)?;
    }
    Ok(prepared)
}

pub fn prepare<'a>(
    engine: &Engine,
    problems: &'a [Problem],
    observer: &dyn Observer,
) -> Result<Vec<PreparedProblem<'a>>> {
    problems.iter().map(|problem| prepare_one(engine, problem, observer)).collect()
}

/// With no sandbox a program can read the answers, and write its own result.
pub fn no_sandbox() -> Error {
    let advice = "`judge doctor` says how to get one, and `--sandbox off` grades without";
    Error::Judge(format!("no grade is given for a program that runs with no sandbox; {advice}"))
}

/// What no program may read, whatever the problem.
pub fn secrets_of(project: &Project) -> Secrets {
    let mut secrets = Secrets::default();
    secrets.hide(&project.root);
    secrets.forbid(&project.cases_folder());
    secrets
}
