//! Takes jobs from the worker's inbox, and says each second what it has. The server does all the recovering: a job that
//! fails to be answered is simply no longer listed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::problems::Problems;
use crate::base::pace::RecentPace;
use crate::course::remote::messages::{Answer, Order, Reply, Status, own_rules};
use crate::engine::{Event, Listener};
use crate::judge::Judge;
use crate::model::{Context, Error, Result};
use crate::queue::{Letter, Queue};
use crate::sandbox::CancelToken;

const TICK: Duration = Duration::from_millis(200);
const LONGEST_SILENCE: Duration = Duration::from_secs(1);
/// Of one job. They are only for showing its progress.
const MAX_CASES_TOLD: usize = 200;
/// They take about as long as the server waits for a job that is not listed.
const SEND_TRIES: usize = 10;

pub struct Worker {
    queue: Arc<Queue>,
    status: Arc<Mutex<Status>>,
    problems: Problems,
    listener: Listener,
    judge: Judge,
}

impl Worker {
    pub fn new(
        (judge, cores): (Judge, usize),
        queue: Arc<Queue>,
        name: String,
        runs_setups: bool,
        listener: Listener,
    ) -> Result<Self> {
        let status = Status { id: queue.id.clone(), name, rules: own_rules(), cores, ..Status::default() };
        let problems =
            Problems::new(runs_setups, Vec::from_iter(queue.credentials_file.clone()), Arc::clone(&listener))?;
        Ok(Self { status: Arc::new(status.into()), queue, problems, listener, judge })
    }

    /// Until the cancel. What it has then goes to other workers.
    pub fn work(&self, cancel: &CancelToken) -> Result<()> {
        std::thread::scope(|scope| {
            std::thread::Builder::new().spawn_scoped(scope, || self.announce(cancel)).cannot("start a thread")?;
            self.queue.receive(cancel, |letter| {
                let (job, jobs) = (letter.job.clone(), &mut self.status.lock().jobs);
                if !jobs.contains_key(&job)
                    && std::thread::Builder::new().spawn_scoped(scope, || self.answer(letter)).is_ok()
                {
                    jobs.insert(job, Vec::new());
                }
            });
            Ok(())
        })
    }

    fn announce(&self, cancel: &CancelToken) {
        let (mut pace, mut told, mut last) = (RecentPace::measured(), Status::default(), Instant::now());
        loop {
            let (pace, is_leaving) = (pace.now(), cancel.is_cancelled());
            let mut status = self.status.lock();
            (status.pace, status.fetches) = (pace, self.problems.fetches.load(Ordering::Relaxed));
            let now = Status { cores: if is_leaving { 0 } else { status.cores }, ..status.clone() };
            drop(status);
            if now != told || last.elapsed() >= LONGEST_SILENCE {
                self.queue.announce(serde_json::to_vec(&now).unwrap_or_default());
                (told, last) = (now, Instant::now());
            }
            if is_leaving {
                return;
            }
            _ = cancel.wait(&[], Some(Instant::now() + TICK));
        }
    }

    fn answer(&self, letter: Letter) {
        let job = letter.job.clone();
        let order =
            self.queue.open(letter).and_then(|body| serde_json::from_slice::<Order>(&body).cannot("read a job"));
        let reply = order.and_then(|order| {
            let bug = |_| Ok(Answer::Failed("the judge has a bug; please report it".into()));
            let answer = catch_unwind(AssertUnwindSafe(|| self.judge(&job, &order))).unwrap_or_else(bug)?;
            let reply = Reply { worker: self.queue.id.clone(), pace: self.status.lock().pace, answer };
            Ok((order.reply_to, serde_json::to_vec(&reply).cannot("write a result")?))
        });
        // The server may send the job again as soon as it has an answer that is no result.
        self.status.lock().jobs.remove(&job);
        let sent = reply.and_then(|(server, body)| self.send(&server, &job, &body));
        if let Err(error @ (Error::Judge(_) | Error::Temporary(_))) = sent {
            (self.listener)(Event::Warning(&format!("a job is left to the server: {error}")));
        }
    }

    /// A queue that restarts should not cost the work that is done.
    fn send(&self, server: &str, job: &str, body: &[u8]) -> Result<()> {
        let send = || self.queue.send(server, job, body.to_vec());
        (1..SEND_TRIES).find_map(|_| send().inspect_err(|_| std::thread::sleep(2 * TICK)).ok()).map_or_else(send, Ok)
    }

    /// An error is one of the queue, or the cancel.
    fn judge(&self, job: &str, Order { problem, toolchain, task, .. }: &Order) -> Result<Answer> {
        let unable = |reason: String| {
            (self.listener)(Event::Warning(&format!("{}: {reason}", problem.name)));
            Ok(Answer::Unable(format!("{}: {reason}", problem.name)))
        };
        let fetched = match self.problems.get(&self.judge, &self.queue, problem) {
            Ok(Some(fetched)) => fetched,
            Ok(None) => return Ok(Answer::NeedsFiles),
            Err(error @ (Error::Temporary(_) | Error::Interrupted)) => return Err(error),
            Err(error) => return unable(error.to_string()),
        };
        let (status, job) = (Arc::clone(&self.status), job.to_owned());
        let listener = move |event: Event| {
            if let Event::CaseJudged(_, case) = event
                && let Some(cases) = status.lock().jobs.get_mut(&job).filter(|cases| cases.len() < MAX_CASES_TOLD)
            {
                cases.push((case.name.clone(), case.verdict));
            }
        };
        let judged = match task.prepare(&fetched.loaded).map(|prepared| (prepared.toolchain(), prepared)) {
            Ok((own, prepared)) => match (own.version, &toolchain.version) {
                (None, _) => return unable(format!("it has no {}; install that, and restart it", own.language)),
                (Some(own), Some(servers)) if own != *servers => {
                    return unable(format!("it has {own}, and the server {servers}; install the same on both"));
                }
                _ => prepared.judge(Arc::new(listener)),
            },
            Err(error) => Err(error),
        };
        match judged {
            Ok(judged) => Ok(Answer::Judged(judged.into())),
            Err(error) => fetched.loaded.engine.check_cancelled().map(|()| Answer::Failed(error.to_string())),
        }
    }
}
