//! Takes a submission from the line to its stored result, by the engine and the policy of `judge grade`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use super::line::Entry;
use super::problem_version::ProblemVersion;
use super::refusal::{Outcome, Refusal};
use super::rejudging;
use super::state::Course;
use super::stored_runs::StoredRuns;
use super::submissions::{self, StoredResult, Submission};
use crate::engine::{Event, Job, Priority};
use crate::identity::Digest;
use crate::model::{CaseResult, Context, Error, Judgement, ShowHidden, Student, Verdict};
use crate::policy;

/// Of each verdict, hidden and not.
const DETAILS_KEPT: usize = 5;
/// Every submission of the term is stored with these.
const INPUT_BYTES_KEPT: usize = 16 << 10;
/// A shutdown may signal a program or a compiler before it signals the judge, and that must not cost marks.
const WAIT_FOR_SHUTDOWN: Duration = Duration::from_millis(200);

impl Course {
    /// Works on the line until it is closed.
    pub(super) fn serve_line(self: &Arc<Self>) {
        while let Some((entry, turn)) = self.line.next() {
            let (id, priority) = match entry {
                Entry::New(id) => (id, Priority::High),
                Entry::Again(id) => (id, Priority::Low),
                Entry::Run(run) => {
                    _ = catch_unwind(AssertUnwindSafe(run));
                    continue;
                }
            };
            let asked = self.judge_if_needed(id, priority);
            drop(turn);
            // A rejudge may have been asked for meanwhile.
            let waiting = self.database.read(|db| submissions::waiting_rejudge(db, id)).ok().flatten();
            if waiting.is_some() && waiting != asked {
                self.line.add(id, "", false);
            }
        }
    }

    /// Returns the rejudge that it was judged for, if any.
    fn judge_if_needed(self: &Arc<Self>, id: i64, priority: Priority) -> Option<(i64, bool)> {
        let look = |db: &_| Ok((submissions::find(db, id)?, submissions::waiting_rejudge(db, id)?));
        let (submission, asked) = self.database.read(look).ok()?;
        let submission = submission.filter(|it| it.needs_judging || asked.is_some())?;
        let (rejudge, is_forced) = (asked.map(|it| it.0), asked.is_some_and(|it| it.1));
        let apply = |db: &_| rejudge.map_or(Ok(()), |it| rejudging::apply_if_done(db, &self.catalog(), it));
        let judge_and_store = || {
            let result = self.result_of(&submission, is_forced, priority)?;
            self.database.write(|db| {
                submission.needs_judging.then(|| result.store(db, id)).transpose()?;
                rejudge.map(|rejudge| result.store_for_rejudge(db, rejudge, id)).transpose().and_then(|_| apply(db))
            })
        };
        let bug = || Refusal::Failed(Error::Judge("the judge has a bug; please report it".into()));
        match catch_unwind(AssertUnwindSafe(judge_and_store)).unwrap_or_else(|_| Err(bug())) {
            Ok(()) => _ = self.results_stored.fetch_add(1, Ordering::Relaxed),
            Err(_) if self.cancel.is_cancelled() => {}
            Err(refusal) => {
                let fault = refusal.into_error().to_string();
                self.judge_errors.fetch_add(1, Ordering::Relaxed);
                let store = |db: &_| {
                    submissions::store_fault(db, id, rejudge, &fault).and_then(|is_new| apply(db).map(|()| is_new))
                };
                if self.database.write(store).unwrap_or(true) {
                    self.warn(&format!("submission {id} is not judged, and will be tried again: {fault}"));
                }
            }
        }
        asked
    }

    /// With `is_forced`, no earlier run is used again.
    fn result_of(
        self: &Arc<Self>,
        submission: &Submission,
        is_forced: bool,
        priority: Priority,
    ) -> Outcome<StoredResult> {
        let (id, catalog) = (submission.id, self.catalog());
        let absent = || Error::Input(format!("the problem {} is gone, or has a fault", submission.problem));
        let version = catalog.problems.get(&submission.problem).ok_or_else(absent)?;
        let others = catalog.assignment(&submission.assignment).map_or(&[][..], |it| &it.table.problems);

        let earlier = self.database.read(|db| submissions::runs(db, id))?.filter(|_| !is_forced);
        let runs = Arc::new(StoredRuns::of(earlier.as_deref()));
        let judgement = self.judgement_of(submission, version, others, &runs, priority)?;
        if judgement.verdict == Verdict::JudgeError {
            return Err(Error::Judge(judgement.reason().into()).into());
        }
        if may_be_stopped_from_outside(&judgement) {
            std::thread::sleep(WAIT_FOR_SHUTDOWN);
        }
        self.cancel.check()?;
        version.require_same_libraries()?;
        StoredResult::new(&judgement, runs.to_json()?, version.digest.clone())
    }

    fn judgement_of(
        self: &Arc<Self>,
        submission: &Submission,
        version: &Arc<ProblemVersion>,
        others: &[String],
        runs: &Arc<StoredRuns>,
        priority: Priority,
    ) -> Outcome<Judgement> {
        let (id, engine) = (submission.id, &version.loaded.engine);
        let folder = tempfile::tempdir_in(engine.sandbox.work_dir()).cannot("unpack a submission")?;
        let files = self.database.read(|db| submissions::files(db, id))?;
        let work = files.unpack(version.problem(), others, folder.path())?;
        drop(files);
        let job = Job {
            submission: submission.account.clone(),
            owner: submission.account.clone(),
            details_kept: DETAILS_KEPT,
            input_bytes_kept: INPUT_BYTES_KEPT,
            store: Some(runs.clone()),
            priority,
            ..work.job(&version.loaded)
        };
        let (course, own_version) = (Arc::clone(self), Arc::clone(version));
        let listener = move |event: Event| match event {
            Event::Started(_) => course.line.note_start(id),
            Event::CaseJudged(_, case) => course.line.note_progress(id, |progress| {
                if own_version.hides(&case.name, ShowHidden::Nothing) {
                    progress.hidden_cases += 1;
                } else {
                    progress.public_cases.push((case.name.clone(), case.verdict));
                }
            }),
            _ => {}
        };
        let mut judgement = engine.with_listener(Arc::new(listener)).submit(job.clone()).wait()?;
        policy::apply(engine, std::slice::from_ref(&job), std::slice::from_mut(&mut judgement));
        if judgement.unfinished {
            return Err(Error::Interrupted.into());
        }
        let work_digest = judgement.grade.held.as_ref().map(|_| Digest::of(&job.code(engine).ok()).short_hex());
        work.describe(&mut judgement, Student { work_digest: work_digest.unwrap_or_default(), ..Student::default() });
        version.solutions.mark(&mut judgement);
        Ok(judgement)
    }
}

/// Some runtimes turn a signal into an exit code, so only a crash by another signal is surely the program's own.
fn may_be_stopped_from_outside(judgement: &Judgement) -> bool {
    let is_own = |case: &CaseResult| case.failure.as_ref().is_some_and(|failure| failure.usual_cause().is_some());
    judgement.has_compile_error() || judgement.cases.iter().any(|it| it.verdict == Verdict::RuntimeError && !is_own(it))
}
