//! Shares jobs and their cases among the workers.
//!
//! A worker takes the next job, builds it and runs its cases in order. When no job is left it helps
//! with the cases of others. So builds overlap runs, few programs are alive at once, and no core
//! idles behind one slow submission.

use std::collections::HashMap;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, OnceLock, PoisonError};

use super::job::{Job, Observer};
use super::submission_run::SubmissionRun;
use super::turns::Turns;
use super::workers::Engine;
use crate::model::Judgement;

#[derive(Default)]
struct Queue<'a> {
    next_job: usize,
    building: usize,
    /// The runs that may have cases left, each with the index of its job.
    open: Vec<(usize, Arc<SubmissionRun<'a>>)>,
}

struct Schedule<'a> {
    engine: &'a Engine,
    jobs: &'a [Job<'a>],
    observer: &'a dyn Observer,
    queue: Mutex<Queue<'a>>,
    built: Condvar,
    /// By the name of the submission, which in a class is the student.
    turns: &'a HashMap<&'a str, Turns>,
    judgements: Vec<OnceLock<Judgement>>,
}

impl Engine {
    /// Judges every job, and returns the judgements in the same order. After an interrupt, the
    /// cases that were not reached are SKIP.
    pub fn judge(&self, jobs: &[Job], observer: &dyn Observer) -> Vec<Judgement> {
        observer.expect(jobs.iter().map(Job::case_count).sum());
        let judgements = jobs.iter().map(|_| OnceLock::new()).collect();
        let (queue, built) = (Mutex::default(), Condvar::new());
        let turns = &jobs.iter().map(|job| (job.submission.as_str(), Turns::default())).collect();
        let schedule = Schedule { engine: self, jobs, observer, queue, built, turns, judgements };
        self.workers.pool.broadcast(|_| {
            while let Some((index, run)) = schedule.find_work() {
                if let Some(judgement) = run.work() {
                    _ = schedule.judgements[index].set(judgement);
                }
                schedule.queue().open.retain(|(open, _)| *open != index);
            }
        });
        schedule.judgements.into_iter().filter_map(OnceLock::into_inner).collect()
    }
}

impl<'a> Schedule<'a> {
    fn queue(&self) -> MutexGuard<'_, Queue<'a>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find_work(&self) -> Option<(usize, Arc<SubmissionRun<'a>>)> {
        let mut queue = self.queue();
        let index = queue.next_job;
        if let Some(job) = self.jobs.get(index) {
            queue.next_job += 1;
            queue.building += 1;
            drop(queue);
            let run =
                Arc::new(SubmissionRun::begin(self.engine, job, self.observer, &self.turns[job.submission.as_str()]));
            let mut queue = self.queue();
            queue.building -= 1;
            queue.open.push((index, Arc::clone(&run)));
            self.built.notify_all();
            return Some((index, run));
        }
        let must_wait = |queue: &mut Queue| queue.open.is_empty() && queue.building > 0;
        self.built.wait_while(queue, must_wait).unwrap_or_else(PoisonError::into_inner).open.first().cloned()
    }
}
