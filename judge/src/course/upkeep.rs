//! The threads of a running course: those that judge, one that notices edits and tries failures again, one that
//! does what depends on the time, and one for learning platforms.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::refusal::{Outcome, Refusal};
use super::state::Course;
use crate::model::{Context, Result};
use crate::project::Snapshot;

/// More than there are workers, so that a few slow programs cannot hold up the line. The engine shares the cores.
const SUBMISSIONS_PER_WORKER: usize = 8;
const MAX_UNDER_WAY: usize = 128;
const LOOK_INTERVAL: Duration = Duration::from_millis(500);
/// Looking at the files takes at most one part in this many of a core.
const LOOK_SHARE: u32 = 50;
const RETRY_INTERVALS: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(300));
const CLOCK_INTERVAL: Duration = Duration::from_secs(1);
const TOOLCHAIN_INTERVAL: Duration = Duration::from_secs(60);

impl Course {
    /// Judges what waits, and all that comes, while `work` runs.
    pub fn running<T>(self: &Arc<Self>, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.note_alive(true).and_then(|()| self.fill_line()).map_err(Refusal::into_error)?;
        std::thread::scope(|scope| {
            let count = (self.workers * SUBMISSIONS_PER_WORKER).min(MAX_UNDER_WAY).max(self.workers + 1);
            let start = |name: &str, work: fn(&Arc<Self>)| {
                std::thread::Builder::new().name(name.into()).spawn_scoped(scope, move || work(self)).map(drop)
            };
            let started = (0..count).try_for_each(|_| start("line", Self::serve_line));
            let started = started.and_then(|()| start("upkeep", Self::keep_up));
            let started = started.and_then(|()| start("clock", Self::keep_time));
            let started = started.and_then(|()| start("lms", Self::keep_platforms_in_step));
            let started = started.and_then(|()| {
                let Some(dispatcher) = &self.dispatcher else { return Ok(()) };
                let spawn = || std::thread::Builder::new().name("queue".into());
                spawn().spawn_scoped(scope, || dispatcher.follow_workers(&self.cancel))?;
                spawn().spawn_scoped(scope, || dispatcher.receive_replies(&self.cancel))?;
                spawn().spawn_scoped(scope, || self.feed_workers(dispatcher)).map(drop)
            });
            let done = started.cannot("start the threads (`ulimit -u` may be too low)").and_then(|()| work());
            self.cancel.cancel();
            self.line.close();
            done
        })
    }

    /// It has a thread of its own, since loading an edit may take minutes.
    fn keep_time(self: &Arc<Self>) {
        let mut told = None;
        while self.cancel.wait(&[], Some(Instant::now() + CLOCK_INTERVAL)).is_ok() {
            let fault = self
                .note_alive(false)
                .and(self.collect_drafts())
                .and(self.catalog().note_freezes(&self.database))
                .err()
                .map(|it| it.into_error().to_string());
            fault.iter().filter(|_| fault != told).for_each(|fault| self.warn(fault));
            told = fault;
        }
    }

    fn keep_up(self: &Arc<Self>) {
        let (mut pause, mut changing) = (LOOK_INTERVAL, None);
        let (mut retry_interval, mut last_retry, mut last_check) = (RETRY_INTERVALS.0, Instant::now(), Instant::now());
        while self.cancel.wait(&[], Some(Instant::now() + pause)).is_ok() {
            let started = Instant::now();
            let changed = self.reloader.lock().changed_files();
            pause = LOOK_INTERVAL.max(started.elapsed() * LOOK_SHARE);
            let mut done = self.reload_once_still(changed, &mut changing);

            if last_retry.elapsed() >= retry_interval {
                done = done.and(self.fill_line());
                let has_failures = self.line.lengths().1 > 0;
                retry_interval =
                    if has_failures { (2 * retry_interval).min(RETRY_INTERVALS.1) } else { RETRY_INTERVALS.0 };
                last_retry = Instant::now();
            }
            if last_check.elapsed() >= TOOLCHAIN_INTERVAL {
                done = done.and(self.reload_if_machine_changed());
                last_check = Instant::now();
            }
            if let Err(refusal) = done {
                self.warn(&refusal.into_error().to_string());
            }
        }
    }

    /// An edit of several files is loaded when two looks in a row find the same.
    fn reload_once_still(&self, changed: Option<Snapshot>, changing: &mut Option<Snapshot>) -> Outcome<()> {
        let is_still = changed.is_some() && changed == *changing;
        *changing = changed.filter(|_| !is_still);
        if is_still { self.reload(false) } else { Ok(()) }
    }

    /// Builds and results are known by the toolchains as they were at the loading.
    fn reload_if_machine_changed(&self) -> Outcome<()> {
        let catalog = self.catalog();
        let mut sound = catalog.problems.iter().filter(|(name, _)| !catalog.faults.contains_key(*name));
        let Some(path) = sound.next().and_then(|(_, it)| it.loaded.engine.builder.changed_trees().pop()) else {
            return Ok(());
        };
        self.warn(&format!("{} has changed, so the problems are loaded again", path.display()));
        self.reload(true)
    }
}
