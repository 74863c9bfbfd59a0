//! The judging of one submission, with all that it needs but its problem. The server and a worker both do it here.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::stored_runs::StoredRuns;
use super::uploads::Files;
use crate::class::intake::Work;
use crate::engine::{Job, Listener, LoadedProblem, Priority};
use crate::identity::Digest;
use crate::model::{CaseResult, Context, Error, Judgement, Result, Student, Verdict};
use crate::policy;
use crate::program::Code;

/// Of each verdict, hidden and not.
const DETAILS_KEPT: usize = 5;
/// Every submission of the term is stored with these.
const INPUT_BYTES_KEPT: usize = 16 << 10;
/// A shutdown may signal a program or a compiler before it signals the judge, and that must not cost marks.
const WAIT_FOR_SHUTDOWN: Duration = Duration::from_millis(200);

#[derive(Clone, Serialize, Deserialize)]
pub struct Task {
    pub account: String,
    pub files: Files,
    /// The assignment's problems, whose files a zip may hold too.
    pub others: Vec<String>,
    /// Of an earlier judging. What has not changed is not run again.
    pub earlier_runs: Option<String>,
    /// Someone waits for it.
    pub is_new: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Judged {
    pub judgement: Judgement,
    pub runs: String,
}

/// A task whose program has been chosen, and written out.
pub struct Prepared {
    job: Job,
    work: Work,
    runs: Arc<StoredRuns>,
    _folder: TempDir,
}

/// What a program is built and run with.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Toolchain {
    /// Empty if the program has none, or will be turned away.
    pub language: String,
    /// There is none if this machine does not have the language.
    pub version: Option<String>,
}

impl Task {
    pub fn prepare(&self, loaded: &LoadedProblem) -> Result<Prepared> {
        let folder = tempfile::tempdir_in(loaded.engine.sandbox.work_dir()).cannot("unpack a submission")?;
        let work = self.files.unpack(&loaded.problem, &self.others, folder.path())?;
        let runs = Arc::new(StoredRuns::of(self.earlier_runs.as_deref()));
        let job = Job {
            submission: self.account.clone(),
            owner: self.account.clone(),
            details_kept: DETAILS_KEPT,
            input_bytes_kept: INPUT_BYTES_KEPT,
            store: Some(runs.clone()),
            priority: if self.is_new { Priority::High } else { Priority::Low },
            ..work.job(loaded)
        };
        Ok(Prepared { job, work, runs, _folder: folder })
    }
}

impl Prepared {
    pub fn toolchain(&self) -> Toolchain {
        let (Job { loaded, .. }, code) = (&self.job, self.job.code(&self.job.loaded.engine));
        let Some(language) = code.as_deref().ok().and_then(Code::language) else {
            return Toolchain { language: String::new(), version: Some(String::new()) };
        };
        Toolchain {
            language: language.name().into(),
            version: loaded.engine.builder.toolchain_version(language, &loaded.problem),
        }
    }

    /// By the engine and the policy of `judge grade`. JE is an error, so it is never stored.
    pub fn judge(self, listener: Listener) -> Result<Judged> {
        let (Self { job, work, runs, .. }, engine) = (&self, &self.job.loaded.engine);
        let mut judgement = engine.with_listener(listener).submit(job.clone()).wait()?;
        policy::apply(engine, std::slice::from_ref(job), std::slice::from_mut(&mut judgement));
        if judgement.unfinished {
            return Err(Error::Interrupted);
        }
        let work_digest = judgement.grade.held.as_ref().map(|_| Digest::of(&job.code(engine).ok()).short_hex());
        work.describe(&mut judgement, Student { work_digest: work_digest.unwrap_or_default(), ..Student::default() });
        if judgement.verdict == Verdict::JudgeError {
            return Err(Error::Judge(judgement.reason().into()));
        } else if may_be_stopped_from_outside(&judgement) {
            std::thread::sleep(WAIT_FOR_SHUTDOWN);
        }
        engine.check_cancelled()?;
        Ok(Judged { runs: runs.to_json().cannot("keep the runs")?, judgement })
    }
}

/// Some runtimes turn a signal into an exit code, so only a crash by another signal is surely the program's own.
fn may_be_stopped_from_outside(judgement: &Judgement) -> bool {
    let is_own = |case: &CaseResult| case.failure.as_ref().is_some_and(|failure| failure.usual_cause().is_some());
    judgement.has_compile_error() || judgement.cases.iter().any(|it| it.verdict == Verdict::RuntimeError && !is_own(it))
}
