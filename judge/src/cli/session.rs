//! What a command that runs programs needs: a judge, an engine for its problems, and a display of their events.

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use super::console;
use super::options::{Options, SandboxChoice};
use super::progress::Progress;
use crate::engine::Engine;
use crate::judge::{Judge, Settings};
use crate::model::{Command, Error, Judgement, Result, Results, millis};
use crate::problem::Problem;
use crate::project::Project;
use crate::sandbox::{CancelToken, Tier};

pub struct Session {
    pub engine: Engine,
    pub progress: Arc<Progress>,
    lacks_sandbox: bool,
    started: Instant,
    judge: Judge,
}

impl Session {
    /// Programs can read neither the problems nor the `private` paths.
    pub fn start<'p>(
        options: &Options,
        project: &Project,
        problems: &[Problem],
        private: impl IntoIterator<Item = &'p Path>,
        is_quiet: bool,
        cancel: &CancelToken,
    ) -> Result<Self> {
        let (started, usual) = (Instant::now(), Settings::default());
        let (tiers, workers) = (options.sandbox.tiers().to_vec(), options.jobs.map_or(usual.workers, Into::into));
        let judge = Judge::new(Settings { tiers, workers, cancel: cancel.clone(), ..usual })?;
        let progress = Arc::new(Progress::new(is_quiet));
        let engine = judge.engine(project, problems, private, progress.listener());
        let lacks_sandbox = judge.tier() == Tier::Off && options.sandbox != SandboxChoice::Off;
        if lacks_sandbox {
            console::warn("no sandbox works here, so programs can do all that you can; `judge doctor` says why");
        }
        Ok(Self { engine, progress, lacks_sandbox, started, judge })
    }

    /// Call this before running anything that gives a student a grade.
    pub fn require_sandbox(&self) -> Result<()> {
        if self.lacks_sandbox { Err(no_sandbox()) } else { Ok(()) }
    }

    /// Ends the display of progress, since the results are shown next.
    pub fn results(&self, command: Command, judgements: Vec<Judgement>) -> Results {
        self.progress.clear();
        Results {
            judge_version: env!("CARGO_PKG_VERSION").to_owned(),
            sandbox: self.judge.tier().to_string(),
            lacked_sandbox: self.lacks_sandbox,
            incomplete: self.engine.is_cancelled(),
            elapsed_ms: millis(self.started.elapsed()),
            results: judgements,
            command,
            ..Results::default()
        }
    }
}

/// With no sandbox a program can read the answers, and write its own result.
pub fn no_sandbox() -> Error {
    let advice = "`judge doctor` says how to get one, and `--sandbox off` grades without";
    Error::Judge(format!("no grade is given for a program that runs with no sandbox; {advice}"))
}
