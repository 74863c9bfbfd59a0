//! Takes a submission from the line to its stored result, by the engine and the policy of `judge grade`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::line::{Entry, Takes, Turn};
use super::problem_version::ProblemVersion;
use super::refusal::{Outcome, Refusal};
use super::rejudging;
use super::remote::{Dispatcher, Slot};
use super::state::Course;
use super::submissions::{self, StoredResult, Submission};
use super::task::{Judged, Task};
use crate::engine::Event;
use crate::model::{Error, ShowHidden, Verdict};

impl Course {
    /// Works on the line until it is closed.
    pub(super) fn serve_line(self: &Arc<Self>) {
        while let Some((entry, turn)) = self.line.next(if self.dispatcher.is_some() { Takes::Runs } else { Takes::All })
        {
            self.serve_entry(entry, turn, None);
        }
    }

    /// Takes a submission from the line whenever a worker has room, until the line is closed.
    pub(super) fn feed_workers(self: &Arc<Self>, dispatcher: &Dispatcher) {
        std::thread::scope(|scope| {
            while let Some(slot) = dispatcher.slot(&self.cancel)
                && let Some((entry, turn)) = self.line.next(Takes::Submissions)
            {
                // With no thread to be had it leaves the line, and the upkeep puts it back.
                _ = std::thread::Builder::new().spawn_scoped(scope, move || self.serve_entry(entry, turn, Some(slot)));
            }
        });
    }

    fn serve_entry(self: &Arc<Self>, entry: Entry, turn: Turn, slot: Option<Slot>) {
        let (id, is_new) = match entry {
            Entry::New(id) => (id, true),
            Entry::Again(id) => (id, false),
            Entry::Run(run) => return drop(catch_unwind(AssertUnwindSafe(run))),
        };
        let asked = self.judge_if_needed(id, is_new, slot);
        drop(turn);
        // A rejudge may have been asked for meanwhile.
        let waiting = self.database.read(|db| submissions::waiting_rejudge(db, id)).ok().flatten();
        if waiting.is_some() && waiting != asked {
            self.line.add(id, "", false);
        }
    }

    /// Returns the rejudge that it was judged for, if any.
    fn judge_if_needed(self: &Arc<Self>, id: i64, is_new: bool, slot: Option<Slot>) -> Option<(i64, bool)> {
        let look = |db: &_| Ok((submissions::find(db, id)?, submissions::waiting_rejudge(db, id)?));
        let (submission, asked) = self.database.read(look).ok()?;
        let submission = submission.filter(|it| it.needs_judging || asked.is_some())?;
        let (rejudge, is_forced) = (asked.map(|it| it.0), asked.is_some_and(|it| it.1));
        let apply = |db: &_| rejudge.map_or(Ok(()), |it| rejudging::apply_if_done(db, &self.catalog(), it));
        let judge_and_store = || {
            let result = self.result_of(&submission, is_forced, is_new, slot)?;
            self.database.write(|db| {
                submission.needs_judging.then(|| result.store(db, id)).transpose()?;
                rejudge.map(|rejudge| result.store_for_rejudge(db, rejudge, id)).transpose().and_then(|_| apply(db))
            })
        };
        let bug = || Refusal::Failed(Error::Judge("the judge has a bug; please report it".into()));
        match catch_unwind(AssertUnwindSafe(judge_and_store)).unwrap_or_else(|_| Err(bug())) {
            Ok(()) => _ = self.results_stored.fetch_add(1, Ordering::Relaxed),
            // Its student may have been removed meanwhile.
            Err(_) if self.cancel.is_cancelled() || self.database.read(look).is_ok_and(|it| it.0.is_none()) => {}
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
        is_new: bool,
        slot: Option<Slot>,
    ) -> Outcome<StoredResult> {
        let (id, catalog) = (submission.id, self.catalog());
        let absent = || Error::Input(format!("the problem {} is gone, or has a fault", submission.problem));
        let version = catalog.problems.get(&submission.problem).ok_or_else(absent)?;
        let task = Task {
            account: submission.account.clone(),
            files: self.database.read(|db| submissions::files(db, id))?,
            others: catalog.assignment(&submission.assignment).map(|it| it.table.problems.clone()).unwrap_or_default(),
            earlier_runs: self.database.read(|db| submissions::runs(db, id))?.filter(|_| !is_forced),
            is_new,
        };
        let Judged { mut judgement, runs } = self.judged(id, task, version, slot)?;
        self.cancel.check()?;
        version.require_same_libraries()?;
        version.solutions.mark(&mut judgement);
        StoredResult::new(&judgement, runs, version.digest.clone())
    }

    fn judged(
        self: &Arc<Self>,
        id: i64,
        task: Task,
        version: &Arc<ProblemVersion>,
        slot: Option<Slot>,
    ) -> Outcome<Judged> {
        let prepared = task.prepare(&version.loaded)?;
        if let Some((mut slot, pack)) = slot.zip(version.pack.as_ref()) {
            let progress = |cases: &[(String, Verdict)]| {
                self.line.note_start(id);
                cases.iter().for_each(|(name, verdict)| self.note_case(id, version, name, *verdict));
            };
            if let Some(judged) = slot.judge(pack, prepared.toolchain(), &task, &progress, &self.cancel)? {
                return Ok(judged);
            }
        }
        drop(task);
        let (course, version) = (Arc::clone(self), Arc::clone(version));
        let listener = move |event: Event| match event {
            Event::Started(_) => course.line.note_start(id),
            Event::CaseJudged(_, case) => course.note_case(id, &version, &case.name, case.verdict),
            _ => {}
        };
        Ok(prepared.judge(Arc::new(listener))?)
    }

    fn note_case(&self, id: i64, version: &ProblemVersion, name: &str, verdict: Verdict) {
        self.line.note_progress(id, |progress| {
            if version.hides(name, ShowHidden::Nothing) {
                progress.hidden_cases += 1;
            } else {
                progress.public_cases.push((name.into(), verdict));
            }
        });
    }
}
