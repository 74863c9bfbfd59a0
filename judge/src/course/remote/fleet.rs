//! Which worker has which job. It does no I/O, and is told the time.
//!
//! A job is taken back when its worker falls silent, or no longer lists it. That covers a dead worker and a letter that
//! was lost either way.

use std::collections::{BTreeMap, HashMap};
use std::sync::mpsc::Sender;
use std::time::{Duration, Instant};

use super::messages::{Status, own_rules};
use crate::model::Verdict;
use crate::queue::Letter;

/// The next job is there when one ends, and a slow program cannot hold a core alone.
const JOBS_PER_CORE: usize = 2;
const SILENCE: Duration = Duration::from_secs(5);
/// After this, a worker that was unable is asked again.
const REFUSAL_LIFETIME: Duration = Duration::from_secs(60);
/// A machine is slower if it takes this many times as long as the fastest. Less than that is within the noise.
const SLOWER: f64 = 1.25;

pub enum Signal {
    /// With the worker's id. It comes again whenever the job has been taken back.
    Assigned(String),
    /// Also says that the worker has begun.
    Progress(Vec<(String, Verdict)>),
    Reply(Letter),
    /// There are workers, but none that can judge it and is wanted.
    NoneWanted,
}

/// What a job asks of its worker.
#[derive(Clone, Default)]
pub struct Wish {
    /// Jobs that need the same problem and language have the same.
    pub need: String,
    /// The workers on which the judge has failed.
    pub avoids: Vec<String>,
    pub must_be_fast: bool,
}

struct Job {
    wish: Wish,
    signals: Sender<Signal>,
    /// Its worker, and when that last listed it. There is no time while the order is being sent.
    held: Option<(String, Option<Instant>)>,
    cases_told: Option<usize>,
}

struct Worker {
    status: Status,
    heard: Instant,
    refusals: HashMap<String, (Instant, String)>,
    done: u64,
    /// How many of this server's jobs it has.
    load: usize,
}

/// For staff.
pub struct WorkerReport {
    pub name: String,
    pub cores: usize,
    pub jobs: usize,
    pub done: u64,
    pub fetches: u64,
    /// Against the fastest machine, so 1 or more.
    pub slowness: f64,
    pub is_slower: bool,
    /// Why it takes no job, or not some.
    pub refusals: Vec<String>,
}

pub struct Fleet {
    /// It starts the ids of this server's jobs.
    prefix: String,
    /// The server's own.
    pub pace: u32,
    workers: BTreeMap<String, Worker>,
    /// By number, which is their order.
    jobs: BTreeMap<u64, Job>,
    rules: String,
}

impl Fleet {
    pub fn new(server: &str, pace: u32) -> Self {
        Self { prefix: format!("{server}-"), pace, workers: BTreeMap::new(), jobs: BTreeMap::new(), rules: own_rules() }
    }

    pub fn id_of(&self, number: u64) -> String {
        format!("{}{number}", self.prefix)
    }

    pub fn number_of(&self, id: &str) -> Option<u64> {
        id.strip_prefix(&self.prefix)?.parse().ok()
    }

    fn usable(&self) -> impl Iterator<Item = &Worker> {
        self.workers.values().filter(|worker| worker.status.rules == self.rules)
    }

    /// Another server may have given it jobs too.
    fn free_slots_of(&self, worker: &Worker) -> usize {
        let of_others = worker.status.jobs.keys().filter(|id| !id.starts_with(&self.prefix)).count();
        worker.status.cores.saturating_mul(JOBS_PER_CORE).saturating_sub(worker.load + of_others)
    }

    pub fn free_slots(&self) -> usize {
        self.usable().map(|worker| self.free_slots_of(worker)).fold(0, usize::saturating_add)
    }

    /// How many jobs have no worker yet.
    pub fn unplaced(&self) -> usize {
        self.jobs.values().filter(|job| job.held.is_none()).count()
    }

    /// Of the server, and the workers that could judge it.
    fn fastest(&self, need: &str) -> u32 {
        let able = self.usable().filter(|worker| !worker.refusals.contains_key(need));
        able.map(|worker| worker.status.pace).fold(self.pace, u32::min).max(1)
    }

    pub fn is_slower(&self, pace: u32, need: &str) -> bool {
        f64::from(pace) > SLOWER * f64::from(self.fastest(need))
    }

    /// A job that is known already keeps its place in the order, and leaves its worker.
    pub fn offer(&mut self, number: u64, wish: Wish, signals: Sender<Signal>) {
        self.forget(number);
        self.jobs.insert(number, Job { wish, signals, held: None, cases_told: None });
        self.assign();
    }

    pub fn remove(&mut self, number: u64) {
        self.forget(number);
        self.assign();
    }

    fn forget(&mut self, number: u64) {
        let held = self.jobs.remove(&number).and_then(|job| job.held);
        held.and_then(|(id, _)| self.workers.get_mut(&id)).into_iter().for_each(|worker| worker.load -= 1);
    }

    /// From now on its worker has to list it.
    pub fn note_sent(&mut self, number: u64, now: Instant) {
        self.jobs.get_mut(&number).and_then(|job| job.held.as_mut()).into_iter().for_each(|held| held.1 = Some(now));
    }

    /// One for a job that has ended is dropped, so a second costs nothing.
    pub fn deliver(&self, letter: Letter) {
        if let Some(job) = self.number_of(&letter.job).and_then(|number| self.jobs.get(&number)) {
            _ = job.signals.send(Signal::Reply(letter));
        }
    }

    pub fn note_done(&mut self, worker: &str) {
        self.workers.entry(worker.into()).and_modify(|worker| worker.done += 1);
    }

    pub fn note_refusal(&mut self, worker: &str, need: &str, reason: String, now: Instant) {
        self.workers.entry(worker.into()).and_modify(|worker| _ = worker.refusals.insert(need.into(), (now, reason)));
    }

    pub fn hear(&mut self, status: Status, now: Instant) {
        for (number, cases) in
            status.jobs.iter().filter_map(|(id, cases)| Some((id.strip_prefix(&self.prefix)?.parse().ok()?, cases)))
        {
            let Some(job) = self.jobs.get_mut(&number) else { continue };
            let Some(held) = job.held.as_mut().filter(|(id, _)| *id == status.id) else { continue };
            held.1 = Some(now);
            if job.cases_told.replace(cases.len()) != Some(cases.len()) {
                _ = job.signals.send(Signal::Progress(cases.clone()));
            }
        }
        let new = || Worker { status: Status::default(), heard: now, refusals: HashMap::new(), done: 0, load: 0 };
        let worker = self.workers.entry(status.id.clone()).or_insert_with(new);
        (worker.status, worker.heard) = (status, now);
    }

    /// Takes back what has been lost, and gives out what waits. Call it a few times a second.
    pub fn sweep(&mut self, now: Instant) {
        self.workers.retain(|_, worker| worker.status.cores > 0 && now - worker.heard < SILENCE);
        for worker in self.workers.values_mut() {
            worker.refusals.retain(|_, (since, _)| now - *since < REFUSAL_LIFETIME);
        }
        for job in self.jobs.values_mut() {
            let is_lost = |(id, listed): &mut (String, Option<Instant>)| {
                !self.workers.contains_key(id) || listed.is_some_and(|listed| now - listed >= SILENCE)
            };
            if let Some((id, _)) = job.held.take_if(is_lost) {
                self.workers.entry(id).and_modify(|worker| worker.load -= 1);
                job.cases_told = None;
            }
        }
        self.assign();
    }

    /// In the jobs' order, each goes to the worker that is least busy.
    fn assign(&mut self) {
        for number in Vec::from_iter(self.jobs.iter().filter(|(_, job)| job.held.is_none()).map(|(number, _)| *number))
        {
            let Job { wish, signals, .. } = &self.jobs[&number];
            let able = Vec::from_iter(self.usable().filter(|worker| !worker.refusals.contains_key(&wish.need)));
            let is_wanted = |it: &&&Worker| {
                !(wish.avoids.contains(&it.status.id)
                    || wish.must_be_fast && self.is_slower(it.status.pace, &wish.need))
            };
            let wanted = Vec::from_iter(able.iter().filter(is_wanted));
            if wanted.is_empty() && (wish.must_be_fast || self.usable().next().is_some()) {
                _ = signals.send(Signal::NoneWanted);
            }
            let busyness = |worker: &Worker| (1000 * worker.load / worker.status.cores.max(1), worker.status.pace);
            let free = wanted.into_iter().filter(|worker| self.free_slots_of(worker) > 0);
            let Some(id) = free.min_by_key(|worker| busyness(worker)).map(|worker| worker.status.id.clone()) else {
                continue;
            };
            _ = signals.send(Signal::Assigned(id.clone()));
            self.workers.entry(id.clone()).and_modify(|worker| worker.load += 1);
            self.jobs.entry(number).and_modify(|job| job.held = Some((id, None)));
        }
    }

    pub fn report(&self) -> Vec<WorkerReport> {
        let report = |Worker { status, refusals, done, .. }: &Worker| {
            let other_rules =
                (status.rules != self.rules).then(|| format!("It is {}, and the server {}", status.rules, self.rules));
            let mut refusals = Vec::from_iter(other_rules.into_iter().chain(refusals.values().map(|it| it.1.clone())));
            refusals.sort();
            refusals.dedup();
            WorkerReport {
                name: status.name.clone(),
                cores: status.cores,
                jobs: status.jobs.len(),
                done: *done,
                fetches: status.fetches,
                slowness: f64::from(status.pace) / f64::from(self.fastest("")),
                is_slower: self.is_slower(status.pace, ""),
                refusals,
            }
        };
        self.workers.values().map(report).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::{Receiver, channel};

    use super::*;

    fn status(id: &str, pace: u32, jobs: &[&str]) -> Status {
        let jobs = jobs.iter().map(|id| (id.to_string(), Vec::new())).collect();
        Status { id: id.into(), rules: own_rules(), cores: 1, pace, jobs, ..Status::default() }
    }

    fn offer(fleet: &mut Fleet, number: u64, wish: Wish) -> Receiver<Signal> {
        let (sender, receiver) = channel();
        fleet.offer(number, wish, sender);
        receiver
    }

    fn told(signals: &Receiver<Signal>) -> String {
        let word = |signal| match signal {
            Signal::Assigned(worker) => Some(worker),
            Signal::NoneWanted => Some("none".into()),
            _ => None,
        };
        Vec::from_iter(signals.try_iter().filter_map(word)).join(" ")
    }

    #[test]
    fn jobs_fill_only_the_free_slots_of_workers_with_the_same_rules_and_in_their_order() {
        let (mut fleet, now) = (Fleet::new("s", 100), Instant::now());
        fleet.hear(status("a", 100, &[]), now);
        fleet.hear(status("b", 100, &["other-1"]), now);
        fleet.hear(Status { rules: "older".into(), ..status("c", 1, &[]) }, now);
        let jobs = [1, 2, 3, 5, 4].map(|number| offer(&mut fleet, number, Wish::default()));
        assert_eq!((jobs.each_ref().map(told), fleet.free_slots()), (["a", "b", "a", "", ""].map(String::from), 0));
        fleet.remove(2);
        assert_eq!([told(&jobs[3]), told(&jobs[4])], ["", "b"]);
    }

    #[test]
    fn a_job_is_taken_back_from_a_worker_that_is_silent_or_does_not_list_it() {
        let (mut fleet, start) = (Fleet::new("s", 100), Instant::now());
        ["a", "b", "c"].iter().for_each(|id| fleet.hear(status(id, 100, &[]), start));
        let jobs =
            [1, 2, 3].map(|number| (offer(&mut fleet, number, Wish::default()), fleet.note_sent(number, start)).0);
        fleet.hear(status("a", 100, &["s-1"]), start + SILENCE);
        fleet.hear(status("b", 100, &[]), start + SILENCE);
        fleet.sweep(start + SILENCE);
        assert_eq!(jobs.each_ref().map(told), ["a", "b b", "c a"]);
    }

    #[test]
    fn a_second_run_avoids_slower_workers_and_a_refusal_holds_for_one_need() {
        let (mut fleet, now) = (Fleet::new("s", 110), Instant::now());
        [("fast", 100), ("slow", 130)].iter().for_each(|(id, pace)| fleet.hear(status(id, *pace, &[]), now));
        assert_eq!([125, 126].map(|pace| fleet.is_slower(pace, "")), [false, true]);
        let fast = Wish { must_be_fast: true, ..Wish::default() };
        assert_eq!([1, 2, 3].map(|number| told(&offer(&mut fleet, number, fast.clone()))), ["fast", "fast", ""]);

        fleet.note_refusal("slow", "java", "no Java".into(), now);
        let of = |need: &str| Wish { need: need.into(), ..Wish::default() };
        assert_eq!(
            [(4, "java"), (5, "c")].map(|(number, need)| told(&offer(&mut fleet, number, of(need)))),
            ["", "slow"]
        );
        fleet.pace = 50;
        assert_eq!(told(&offer(&mut fleet, 6, fast)), "none");
    }
}
