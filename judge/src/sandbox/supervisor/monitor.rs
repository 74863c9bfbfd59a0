//! Watches a running program, and stops it at its quotas.
//!
//! A short run is never sampled: it ends, and the kernel's totals are read. A longer one has its
//! whole process tree sampled.

use std::collections::HashMap;
use std::io;
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::capture::{Capture, PIPE_BYTES};
use super::isolation::Isolation;
use super::launch::Child;
use super::mappings::Mapping;
use super::reaper::Reaper;
use super::scratch::Scratch;
use super::shared_memory::{ObjectSizes, SharedMemory};
use super::syscall_broker::Broker;
use super::terminal_server::TerminalServer;
use super::tracer::Tracer;
use super::tree::{self, Process};
use super::typist::Typist;
use super::wait_timer::{Activity, Partner, WaitTimer};
use crate::sandbox::channel::Channel;
use crate::sandbox::{Ending, Exceeded, Outcome, Quota, Request};

const SAMPLE_PERIOD: Duration = Duration::from_millis(10);
/// After a small read the pipes are left alone this long. Waking for every flushed line would
/// make each of the program's writes several times dearer, and add that to its CPU time.
const PIPE_PAUSE: Duration = Duration::from_millis(2);
/// Room for a few small files under even the tightest output limit.
const SPARE_FILE_BYTES: u64 = 64 << 10;
/// A program can keep a tracer far busier than itself, so the tracer gets only this many times the program's CPU time.
const MAX_TRACER_FACTOR: u32 = 5;

pub struct Monitor<'a> {
    quota: Quota,
    max_tasks: u64,
    max_tracer_cpu: Duration,
    isolation: &'a Isolation,
    scratch: &'a Scratch,
    placed_bytes: u64,
    /// Scratch files count as memory, unless the run's purpose is to make files.
    files_are_memory: bool,
    wait_timer: WaitTimer,
    typist: Option<Typist>,
    terminals: Option<TerminalServer>,
    has_typed_since_sample: bool,
    shared_memory: SharedMemory,
    started: Instant,
    last_sample: Instant,
    drained_since_sample: usize,
    /// Each process's own CPU time when last seen. The kernel's totals lose a child whose parent
    /// ignores SIGCHLD; this does not.
    cpu_seen: HashMap<i32, Duration>,
    cpu: Duration,
    stage: Stage,
    peak_memory: u64,
    last_proportional_bytes: u64,
}

/// The part of the run to which the quotas on time apply. Most runs have only one.
#[derive(Default)]
struct Stage {
    number: usize,
    cpu_before: Duration,
    wall_before: Duration,
    extra_time: Duration,
}

impl<'a> Monitor<'a> {
    pub fn new(
        request: &Request,
        isolation: &'a Isolation,
        scratch: &'a Scratch,
        placed_bytes: u64,
        partner: Option<Partner>,
        typist: Option<Typist>,
        terminals: Option<TerminalServer>,
    ) -> Self {
        let now = Instant::now();
        let extra_time = request.stages.as_ref().map_or(Duration::ZERO, |stages| stages.start_up);
        Self {
            quota: request.quota,
            max_tasks: request.max_tasks,
            max_tracer_cpu: request.most_cpu() * MAX_TRACER_FACTOR,
            isolation,
            scratch,
            placed_bytes,
            files_are_memory: request.keep.is_empty(),
            wait_timer: WaitTimer::new(request.quota.idle + extra_time, partner),
            typist,
            terminals,
            has_typed_since_sample: false,
            shared_memory: SharedMemory::before_run(),
            started: now,
            last_sample: now,
            drained_since_sample: 0,
            cpu_seen: HashMap::new(),
            cpu: Duration::ZERO,
            stage: Stage { extra_time, ..Stage::default() },
            peak_memory: 0,
            last_proportional_bytes: 0,
        }
    }

    /// Returns once no process of the program is left, also on an error.
    pub fn until_end(
        mut self,
        child: &Child,
        mut capture: Capture,
        channel: &Channel,
        tracer: Option<Tracer>,
    ) -> io::Result<Outcome> {
        let mut reaper = Reaper::new(child.pid, tracer);
        let exceeded = self.wait(child, &mut capture, channel, &mut reaper);
        let wall = self.started.elapsed();
        reaper.reap_ended();
        let ending = match reaper.first_status {
            None => Ending::Stopped,
            Some(status) if libc::WIFSIGNALED(status) => Ending::Signalled(libc::WTERMSIG(status)),
            Some(status) => Ending::Exited(libc::WEXITSTATUS(status)),
        };
        let machine_fault = reaper.tracer.as_mut().and_then(|tracer| tracer.confirmed_fault(ending));
        self.isolation.broker.iter().for_each(Broker::catch_up);
        let needs_tracer = self.needs_tracer();
        reaper.kill_all();
        let exceeded = exceeded?;
        capture.catch_up()?;

        self.cpu = self.cpu.max(reaper.cpu);
        self.follow_stage(&capture);
        self.peak_memory = self.peak_memory.max(self.chargeable(reaper.peak_resident_bytes));
        let exceeded = exceeded
            .or(capture.is_over_limit().then_some(Exceeded::Output))
            .or((ending == Ending::Signalled(libc::SIGXFSZ)).then_some(Exceeded::Files))
            .or_else(|| self.over_quota(self.file_bytes(&[])));
        let (stdout, stderr) = capture.into_output()?;
        Ok(Outcome {
            ending,
            exceeded,
            cpu: self.cpu - self.stage.cpu_before,
            wall: wall.saturating_sub(self.stage.wall_before),
            idle: self.wait_timer.idle,
            peak_memory_bytes: self.peak_memory,
            saved_start: None,
            stdout,
            stderr,
            reads: self.typist.map(|typist| typist.reads),
            links: Vec::new(),
            machine_fault,
            needs_tracer,
        })
    }

    fn needs_tracer(&self) -> bool {
        self.isolation.can_add_tracer() && (self.shared_memory.depends_on_sizes || self.isolation.has_hindered_run())
    }

    /// Waits for the first process to end, a quota to run out, a message from the judge, or the need for a tracer.
    fn wait(
        &mut self,
        child: &Child,
        capture: &mut Capture,
        channel: &Channel,
        reaper: &mut Reaper,
    ) -> io::Result<Option<Exceeded>> {
        let mut pause_until = self.started + PIPE_PAUSE;
        loop {
            let now = Instant::now();
            let mut wake = self.last_sample + SAMPLE_PERIOD;
            if let Some(typist) = &self.typist {
                wake = wake.min(typist.next_look);
            }
            let mut watched = vec![PollFd::new(&child.pidfd, PollFlags::IN), PollFd::new(channel, PollFlags::IN)];
            watched
                .extend(reaper.tracer.as_ref().map(|tracer| PollFd::from_borrowed_fd(tracer.events(), PollFlags::IN)));
            watched.extend(self.terminals.as_ref().map(|server| PollFd::new(server, PollFlags::IN)));
            if now < pause_until {
                wake = wake.min(pause_until);
            } else {
                watched.extend(capture.open_pipes().map(|pipe| PollFd::new(pipe, PollFlags::IN)));
            }
            let timeout = Timespec::try_from(wake.saturating_duration_since(now)).map_err(io::Error::other)?;
            rustix::io::retry_on_intr(|| poll(&mut watched, Some(&timeout)))?;
            let [has_ended, is_told_to_stop] = [0, 1].map(|index| !watched[index].revents().is_empty());
            if has_ended {
                reaper.wait_for_first();
            }
            if has_ended || is_told_to_stop || self.needs_tracer() {
                return Ok(None);
            }

            if let Some(tracer) = &reaper.tracer {
                tracer.clear_events();
                reaper.reap_ended();
            }
            if let Some(server) = &mut self.terminals
                && !server.answer()?
            {
                self.terminals = None;
            }
            let drained = capture.drain()?;
            self.drained_since_sample += drained;
            if (1..PIPE_BYTES / 2).contains(&drained) {
                pause_until = Instant::now() + PIPE_PAUSE / 4;
            }
            // A prompt is the usual sign of a read, and time before a sample must not count as idle if it was ours.
            let is_worth_a_look = drained > 0 || self.last_sample.elapsed() >= SAMPLE_PERIOD;
            if let Some(typist) = &mut self.typist
                && (is_worth_a_look || Instant::now() >= typist.next_look)
            {
                self.has_typed_since_sample |= typist.look(capture)?;
            }
            if capture.is_over_limit() && !self.quota.outlives_output {
                return Ok(Some(Exceeded::Output));
            }
            if self.last_sample.elapsed() >= SAMPLE_PERIOD
                && let Some(exceeded) = self.sample(reaper, capture)
            {
                return Ok(Some(exceeded));
            }
        }
    }

    /// What was used since the last sample counts for the stage that has ended, which errs in the program's favour.
    fn follow_stage(&mut self, capture: &Capture) {
        if capture.stages_started != self.stage.number {
            let (number, wall_before) = (capture.stages_started, self.started.elapsed());
            self.stage = Stage { number, cpu_before: self.cpu, wall_before, extra_time: Duration::ZERO };
            self.wait_timer.restart(self.quota.idle);
        }
    }

    fn sample(&mut self, reaper: &mut Reaper, capture: &Capture) -> Option<Exceeded> {
        reaper.reap_ended();
        let processes = tree::descendants();
        // A longer gap means that the supervisor was held up, and knows nothing of that time.
        let period = self.last_sample.elapsed().min(5 * SAMPLE_PERIOD);
        self.last_sample = Instant::now();

        let cpu_before = self.cpu;
        for process in &processes {
            let seen = self.cpu_seen.entry(process.pid).or_default();
            *seen = process.own_cpu.max(*seen);
        }
        let living: Duration = processes.iter().map(|process| process.own_cpu + process.children_cpu).sum();
        self.cpu = self.cpu.max(reaper.cpu + living).max(self.cpu_seen.values().sum());

        let has_traced = reaper.tracer.as_mut().is_some_and(|tracer| std::mem::take(&mut tracer.has_worked));
        let is_being_served = || has_traced || self.isolation.broker.as_ref().is_some_and(Broker::is_runnable);
        let is_runnable = processes.iter().any(|process| process.is_runnable) || is_being_served();
        self.wait_timer.add(&Activity {
            period: if std::mem::take(&mut self.has_typed_since_sample) { Duration::ZERO } else { period },
            cpu_used: self.cpu - cpu_before,
            is_runnable,
            was_held_by_pipe: std::mem::take(&mut self.drained_since_sample) >= PIPE_BYTES / 2,
        });
        self.follow_stage(capture);

        let file_bytes = self.file_bytes(&processes);
        let resident = self.resident_bytes(&processes);
        let spare = self.quota.memory_bytes.saturating_sub(resident);
        let unseen = ObjectSizes::default();
        let sizes = reaper.tracer.as_ref().map_or(&unseen, |tracer| &tracer.shared_sizes);
        let memory = resident + self.shared_memory.hidden_bytes(&processes, reaper.page_faults, sizes, spare);
        self.peak_memory = self.peak_memory.max(memory);
        if self.files_are_memory && file_bytes <= self.quota.output_bytes {
            let is_over = memory + file_bytes > self.quota.memory_bytes;
            let counted_already = if is_over { self.resident_file_bytes(&processes) } else { 0 };
            self.peak_memory = self.peak_memory.max(memory + file_bytes.saturating_sub(counted_already));
        }
        let tasks: u64 = processes.iter().map(|process| process.threads).sum();
        // A tracer's supervisor serves only this run.
        let is_tracer_spent =
            reaper.tracer.is_some() && tree::cpu_clock(std::process::id() as i32) > self.max_tracer_cpu;
        let exceeded = (tasks > self.max_tasks).then_some(Exceeded::Tasks).or(self.over_quota(file_bytes));
        exceeded.or(is_tracer_spent.then_some(Exceeded::Wall))
    }

    fn resident_bytes(&mut self, processes: &[Process]) -> u64 {
        let summed = processes.iter().map(|process| process.resident_bytes).sum();
        if processes.len() == 1 || summed <= self.peak_memory {
            self.last_proportional_bytes = 0;
            return summed;
        }
        // Reading shares stalls a process's page faults, which is not worth a few per cent under the quota.
        let largest = processes.iter().map(|process| process.resident_bytes).max().unwrap_or(0);
        if summed <= self.quota.memory_bytes && summed - largest < summed / 8 {
            self.last_proportional_bytes = 0;
            return largest;
        }
        // The sum counts twice what a fork shares. Shares count it once, except in the instant
        // between `vfork` and `execve`; so a figure stands only if two samples in a row reach it.
        let shared: u64 = processes.iter().map(Process::proportional_bytes).sum();
        shared.min(std::mem::replace(&mut self.last_proportional_bytes, shared)).max(largest)
    }

    /// The pages of scratch files that are mapped, and so are resident memory too.
    fn resident_file_bytes(&self, processes: &[Process]) -> u64 {
        let is_of_scratch = |mapping: &Mapping| self.scratch.holds(mapping.device, &mapping.path);
        processes.iter().map(|process| Mapping::resident_bytes(process.live_thread, is_of_scratch)).sum()
    }

    /// A peak that may be the supervisor's own does not show that the program broke its quota.
    fn chargeable(&self, kernel_peak: u64) -> u64 {
        let is_inherited = kernel_peak > self.quota.memory_bytes && kernel_peak <= tree::inherited_peak_bytes();
        if is_inherited { self.quota.memory_bytes } else { kernel_peak }
    }

    fn file_bytes(&self, processes: &[Process]) -> u64 {
        let pids: Vec<_> = processes.iter().map(|process| process.live_thread).collect();
        self.scratch.bytes_used(&pids).saturating_sub(self.placed_bytes)
    }

    fn over_quota(&self, file_bytes: u64) -> Option<Exceeded> {
        [
            (self.peak_memory > self.quota.memory_bytes, Exceeded::Memory),
            (self.cpu - self.stage.cpu_before > self.quota.cpu + self.stage.extra_time, Exceeded::Cpu),
            (file_bytes > self.quota.output_bytes.max(SPARE_FILE_BYTES), Exceeded::Files),
        ]
        .into_iter()
        .find_map(|(is_over, which)| is_over.then_some(which))
        .or(self.wait_timer.exceeded())
    }
}
