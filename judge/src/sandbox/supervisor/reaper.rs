//! Reaps and kills a program's processes, and adds up what they used.

use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use super::tracer::Tracer;
use super::tree;

/// Traced threads can stop as fast as they are resumed, so one round of reaping has a bound.
const MAX_TRACED_EVENTS: usize = 1000;

/// What the children that have ended used, with all that they had waited for.
pub struct Reaper {
    first: Pid,
    /// The wait status of the program's first process.
    pub first_status: Option<i32>,
    pub cpu: Duration,
    pub peak_resident_bytes: u64,
    pub page_faults: u64,
    pub tracer: Option<Tracer>,
}

impl Reaper {
    pub fn new(first: Pid, tracer: Option<Tracer>) -> Self {
        Self { first, first_status: None, cpu: Duration::ZERO, peak_resident_bytes: 0, page_faults: 0, tracer }
    }

    /// Reaps the children that have ended, and says whether any are left.
    pub fn reap_ended(&mut self) -> bool {
        self.tracer.iter_mut().for_each(Tracer::resume_continued);
        for _ in 0..if self.tracer.is_some() { MAX_TRACED_EVENTS } else { usize::MAX } {
            if let result @ ..=0 = self.reap_one(libc::WNOHANG) {
                return result == 0;
            }
        }
        true
    }

    /// Reaps the first process, which has ended. If a debugger is tracing the judge, that hears of the end first.
    pub fn wait_for_first(&mut self) {
        while self.first_status.is_none() && self.reap_one(0) > 0 {}
    }

    fn reap_one(&mut self, flags: i32) -> i32 {
        let mut status = 0;
        // SAFETY: all zeroes is a valid `rusage`, and `wait4` only writes to its two arguments.
        let (pid, usage) = unsafe {
            let mut usage: libc::rusage = std::mem::zeroed();
            (libc::wait4(-1, &mut status, flags | libc::__WALL, &mut usage), usage)
        };
        if pid <= 0 {
            return pid;
        }
        if let Some(tracer) = &mut self.tracer {
            tracer.handle(pid, status);
        }
        let has_first_ended = pid == self.first.as_raw_pid() && !libc::WIFSTOPPED(status);
        if Pid::from_raw(pid) == tree::child_apart() {
            tree::set_apart(None);
        } else if self.tracer.is_none() || has_first_ended {
            // A tracer hears of every thread, whose figures would count the same work many times.
            let span = |time: libc::timeval| Duration::new(time.tv_sec as u64, time.tv_usec as u32 * 1000);
            self.cpu += span(usage.ru_utime) + span(usage.ru_stime);
            self.peak_resident_bytes = self.peak_resident_bytes.max(usage.ru_maxrss as u64 * 1024);
            self.page_faults += usage.ru_minflt as u64;
        }
        if has_first_ended {
            self.first_status.get_or_insert(status);
        }
        pid
    }

    /// Kills from the top down: each death hands that process's children to the supervisor.
    /// Only unreaped children are signalled, so an id cannot have been reused.
    pub fn kill_all(&mut self) {
        while self.reap_ended() {
            let children = tree::own_children();
            if children.is_empty() && tree::child_apart().is_some() {
                return;
            }
            for child in children.iter().filter_map(|&child| Pid::from_raw(child)) {
                // A whole group dies at once, which outruns a program that keeps forking.
                _ = kill_process_group(child, Signal::KILL);
                _ = kill_process(child, Signal::KILL);
            }
            if !children.is_empty() {
                self.reap_one(0);
            }
        }
    }
}
