//! Takes a task through the queue to its result, however many workers that needs.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::channel;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};

use super::fleet::{Fleet, Signal, Wish, WorkerReport};
use super::messages::{Answer, Order, Reply};
use super::packing::Pack;
use crate::base::pace::RecentPace;
use crate::course::task::{Judged, Task, Toolchain};
use crate::model::{Context, Error, Result, Verdict};
use crate::queue::Queue;
use crate::sandbox::CancelToken;

const TICK: Duration = Duration::from_millis(200);
/// Each has a thread. It keeps 256 cores busy.
const MAX_UNDER_WAY: usize = 512;

pub struct Dispatcher {
    pub queue: Arc<Queue>,
    state: Mutex<State>,
    may_have_room: Condvar,
    jobs_made: AtomicU64,
}

struct State {
    fleet: Fleet,
    /// The slots that are given out, and those of them whose job the fleet does not know yet.
    slots: usize,
    unused_slots: usize,
}

/// The right to one job. The line keeps its order, since an entry leaves it only for one of these.
pub struct Slot<'a> {
    dispatcher: &'a Dispatcher,
    is_used: bool,
}

/// Tells that a worker has begun, and which cases are judged.
pub type Progress<'a> = &'a dyn Fn(&[(String, Verdict)]);

impl Dispatcher {
    pub fn new(queue: Arc<Queue>) -> Self {
        let state = State { fleet: Fleet::new(&queue.id, RecentPace::measured().now()), slots: 0, unused_slots: 0 };
        Self { queue, state: state.into(), may_have_room: Condvar::new(), jobs_made: 0.into() }
    }

    /// The workers, and how many jobs wait for one that can judge them.
    pub fn report(&self) -> (Vec<WorkerReport>, usize) {
        let fleet = &self.state.lock().fleet;
        (fleet.report(), fleet.unplaced())
    }

    /// Whether the queue fails, no worker takes every job, or there is none.
    pub fn needs_a_look(&self) -> bool {
        let (workers, _) = self.report();
        self.queue.failure().is_some() || workers.iter().all(|worker| !worker.refusals.is_empty())
    }

    /// Until the cancel.
    pub fn follow_workers(&self, cancel: &CancelToken) {
        let (mut pace, mut swept) = (RecentPace::measured(), Instant::now());
        self.queue.listen(cancel, |announcement| {
            let (status, pace) = (announcement.and_then(|json| serde_json::from_slice(json).ok()), pace.now());
            let (fleet, now) = (&mut self.state.lock().fleet, Instant::now());
            status.into_iter().for_each(|status| fleet.hear(status, now));
            if now - swept >= TICK / 2 {
                (fleet.pace, swept) = (pace, now);
                fleet.sweep(now);
                self.may_have_room.notify_one();
            }
        });
    }

    /// Until the cancel.
    pub fn receive_replies(&self, cancel: &CancelToken) {
        self.queue.receive(cancel, |letter| self.state.lock().fleet.deliver(letter));
    }

    /// Waits until some worker has room. There is none after the cancel.
    pub fn slot(&self, cancel: &CancelToken) -> Option<Slot<'_>> {
        let mut state = self.state.lock();
        while state.fleet.free_slots() <= state.unused_slots || state.slots >= MAX_UNDER_WAY {
            cancel.check().ok()?;
            self.may_have_room.wait_for(&mut state, TICK);
        }
        (state.slots, state.unused_slots) = (state.slots + 1, state.unused_slots + 1);
        Some(Slot { dispatcher: self, is_used: false })
    }

    /// Also returns the pace of the worker. There is no result if none of the workers will do.
    fn run(
        &self,
        pack: &Pack,
        order: &[u8],
        mut wish: Wish,
        slot: &mut Slot,
        progress: Progress,
        cancel: &CancelToken,
    ) -> Result<Option<(Judged, u32)>> {
        let (number, (sender, signals)) = (self.jobs_made.fetch_add(1, Ordering::Relaxed), channel());
        let (id, mut failure) = (self.state.lock().fleet.id_of(number), None);
        let mut offer = |wish: &Wish| {
            let mut state = self.state.lock();
            state.fleet.offer(number, wish.clone(), sender.clone());
            state.unused_slots -= usize::from(!std::mem::replace(&mut slot.is_used, true));
        };
        offer(&wish);
        let mut follow = || loop {
            cancel.check()?;
            let letter = match signals.recv_timeout(TICK) {
                Ok(Signal::Reply(letter)) => letter,
                Ok(Signal::NoneWanted) => return failure.take().map_or(Ok(None), |cause| Err(Error::Judge(cause))),
                Ok(Signal::Progress(cases)) => {
                    progress(&cases);
                    continue;
                }
                Ok(Signal::Assigned(worker)) => {
                    // If it fails, the worker does not list the job, which is then taken back.
                    _ = self.queue.send(&worker, &id, order.to_vec());
                    self.state.lock().fleet.note_sent(number, Instant::now());
                    continue;
                }
                Err(_) => continue,
            };
            let Ok(body) = self.queue.open(letter) else { continue };
            let Reply { worker, pace, answer } = serde_json::from_slice(&body).cannot("read a worker's reply")?;
            match answer {
                Answer::Judged(judged) => {
                    self.state.lock().fleet.note_done(&worker);
                    return Ok(Some((*judged, pace)));
                }
                Answer::NeedsFiles => self.queue.put_file(&pack.description.files, &pack.zip),
                Answer::Unable(reason) => {
                    self.state.lock().fleet.note_refusal(&worker, &wish.need, reason, Instant::now())
                }
                Answer::Failed(cause) => {
                    wish.avoids.push(worker);
                    failure = Some(cause);
                }
            }
            offer(&wish);
        };
        let done = follow();
        self.state.lock().fleet.remove(number);
        self.may_have_room.notify_one();
        done
    }
}

impl Slot<'_> {
    /// There is no result if it has to be judged here, since every worker is unable, or too slow for its timeout.
    pub fn judge(
        &mut self,
        pack: &Pack,
        toolchain: Toolchain,
        task: &Task,
        progress: Progress,
        cancel: &CancelToken,
    ) -> Result<Option<Judged>> {
        let (dispatcher, need) = (self.dispatcher, format!("{} {}", pack.description.key(), toolchain.language));
        let order = Order {
            reply_to: dispatcher.queue.id.clone(),
            problem: pack.description.clone(),
            toolchain,
            task: task.clone(),
        };
        let (order, wish) = (serde_json::to_vec(&order).cannot("write a job")?, Wish { need, ..Wish::default() });
        let Some((judged, pace)) = dispatcher.run(pack, &order, wish.clone(), self, progress, cancel)? else {
            return Ok(None);
        };
        let has_timed_out = judged.judgement.cases.iter().any(|case| case.verdict == Verdict::TimeLimit);
        if !(has_timed_out && dispatcher.state.lock().fleet.is_slower(pace, &wish.need)) {
            return Ok(Some(judged));
        }
        Ok(dispatcher
            .run(pack, &order, Wish { must_be_fast: true, ..wish }, self, progress, cancel)?
            .map(|(judged, _)| judged))
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        let mut state = self.dispatcher.state.lock();
        (state.slots, state.unused_slots) = (state.slots - 1, state.unused_slots - usize::from(!self.is_used));
        self.dispatcher.may_have_room.notify_one();
    }
}
