//! Decides whether the machine is to blame for how a run ended.
//!
//! A crash looks the same whoever caused it. So there are two steps. Cheap signs say which faults are possible; on a
//! healthy machine there are none. If there are any, the run is repeated under a tracer, which sees whether the
//! kernel refuses the program anything. The first run's outcome stands either way, with the fault that was confirmed.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::machine_fault::MachineFault::{self, DiskFull, KilledFromOutside, LowLimit, OutOfProcesses, StackNotRaised};
use super::request::{Ending, Exceeded, Outcome, Quota, Request, Tier};
use super::ulimit::{HardLimits, OPEN_FILES, Ulimit};
use crate::model::Result;

/// The signals by which users, service managers and the kernel end a process.
pub const KILL_SIGNALS: [i32; 5] = [libc::SIGKILL, libc::SIGTERM, libc::SIGINT, libc::SIGHUP, libc::SIGQUIT];
/// How shells, `make` and compiler drivers say that a child was killed.
const KILL_MESSAGES: [(&str, i32); 6] = [
    ("Killed", libc::SIGKILL),
    ("signal: killed", libc::SIGKILL),
    ("SIGKILL", libc::SIGKILL),
    ("Terminated", libc::SIGTERM),
    ("signal: terminated", libc::SIGTERM),
    ("SIGTERM", libc::SIGTERM),
];
const DISK_MESSAGES: [&str; 3] = ["o space left on device", "uota exceeded", "ENOSPC"];
const PROCESS_MESSAGES: [&str; 5] =
    ["esource temporarily unavailable", "EAGAIN", "start new thread", "native thread", "annot fork"];
/// A run that did not crash is repeated only if files have less room than this. It would double the cost of passes.
const LITTLE_ROOM: u64 = 8 << 20;

/// What this machine lets a run have.
pub struct Machine {
    limits: HardLimits,
    /// The lower of `ulimit -u` and the container's limit.
    task_limit: u64,
    temp_dir: PathBuf,
}

/// The faults that could explain one outcome.
#[derive(Default)]
pub struct Suspects {
    pub(super) faults: Vec<MachineFault>,
}

impl Machine {
    pub fn new(temp_dir: &Path) -> Self {
        let limits = HardLimits::read();
        let of_container = std::fs::read_to_string("/sys/fs/cgroup/pids.max").unwrap_or_default();
        let task_limit = limits.get(Ulimit::Processes).min(of_container.trim().parse().unwrap_or(u64::MAX));
        Self { limits, task_limit, temp_dir: temp_dir.to_owned() }
    }

    /// Sets the fault of `outcome` if that is plain already, and otherwise returns those that need a second run.
    pub fn examine(&self, tier: Tier, request: &Request, outcome: &mut Outcome) -> Suspects {
        let quota = request.quota;
        outcome.machine_fault = self.evident_fault(quota, outcome).map(LowLimit).or(outcome.machine_fault.take());
        if self.used_up_cpu(outcome) {
            outcome.cpu = outcome.cpu.max(Duration::from_secs(self.limits.get(Ulimit::Cpu)));
        }
        let is_over_other_quota = !matches!(outcome.exceeded, None | Some(Exceeded::Cpu | Exceeded::Idle));
        if outcome.machine_fault.is_some() || is_over_other_quota || self.used_up_cpu(outcome) {
            return Suspects::default();
        }
        let crashed = has_crashed(outcome);
        let says_any = |messages: &[&str]| crashed && messages.iter().any(|message| outcome.stderr.says(message));
        let is_below = |limit, needed| self.limits.get(limit) < needed;
        let file_room = if crashed { quota.output_bytes } else { quota.output_bytes.min(LITTLE_ROOM) };
        let task_room = request.max_tasks + if crashed { tasks_on_machine().unwrap_or(0) } else { 0 };

        let mut faults: Vec<_> = [
            (Ulimit::Stack, if crashed { quota.stack_bytes } else { 0 }),
            (Ulimit::AddressSpace, if crashed { u64::MAX } else { 0 }),
            (Ulimit::DataSize, if crashed { u64::MAX } else { 0 }),
            (Ulimit::FileSize, file_room),
            (Ulimit::OpenFiles, OPEN_FILES),
        ]
        .into_iter()
        .filter(|&(limit, needed)| is_below(limit, needed))
        .map(|(limit, _)| LowLimit(limit))
        .collect();
        // Python's traceback quotes the line that tried to raise the limit.
        if is_below(Ulimit::Stack, u64::MAX) && says_any(&["RLIMIT_STACK"]) {
            faults.push(StackNotRaised);
        }
        // With namespaces, the scratch folders are in memory.
        if tier != Tier::Namespaces && (self.free_bytes() < file_room || says_any(&DISK_MESSAGES)) {
            faults.push(DiskFull(self.temp_dir.clone()));
        }
        if self.task_limit < task_room || says_any(&PROCESS_MESSAGES) {
            faults.push(OutOfProcesses);
        }
        faults.extend(kill_signal(outcome).map(|signal| KilledFromOutside(Ending::Signalled(signal).to_string())));
        Suspects { faults }
    }

    fn evident_fault(&self, quota: Quota, outcome: &Outcome) -> Option<Ulimit> {
        let hard = |limit| self.limits.get(limit);
        if outcome.ending == Ending::Signalled(libc::SIGXFSZ) && hard(Ulimit::FileSize) < quota.output_bytes {
            Some(Ulimit::FileSize)
        } else if self.used_up_cpu(outcome) && (hard(Ulimit::Cpu) as f64) < quota.time_limit().as_secs_f64() {
            Some(Ulimit::Cpu)
        } else {
            None
        }
    }

    /// The kernel kills a process at its hard CPU limit. It counts in ticks, so the two clocks differ a little.
    fn used_up_cpu(&self, outcome: &Outcome) -> bool {
        kill_signal(outcome) == Some(libc::SIGKILL)
            && outcome.cpu.as_secs_f64() > 0.8 * self.limits.get(Ulimit::Cpu) as f64
    }

    fn free_bytes(&self) -> u64 {
        const FEW_INODES: u64 = 64;
        match rustix::fs::statvfs(&self.temp_dir) {
            // Some file systems report no totals at all.
            Ok(totals) if totals.f_files > 0 && totals.f_favail < FEW_INODES => 0,
            Ok(totals) if totals.f_blocks > 0 => totals.f_bavail.saturating_mul(totals.f_frsize),
            _ => u64::MAX,
        }
    }
}

impl Suspects {
    pub fn is_empty(&self) -> bool {
        self.faults.is_empty()
    }

    /// Gives `first` the fault that its `traced` repeat confirms. `repeat` makes the run again, as it was made first.
    pub fn confirm(
        &self,
        first: &mut Outcome,
        traced: &Outcome,
        repeat: impl FnOnce() -> Result<Outcome>,
    ) -> Result<()> {
        // A fault that has passed shows only as a difference between two runs.
        let has_passed = |fault: &MachineFault, later: &Outcome| match fault {
            KilledFromOutside(_) => kill_signal(later) != kill_signal(first),
            DiskFull(_) | OutOfProcesses => has_crashed(first) && later.exit_code() == Some(0),
            _ => false,
        };
        let mut fault = first.machine_fault.clone().or(traced.machine_fault.clone());
        // A program can tell that it is traced, so the difference must show without the tracer too.
        if fault.is_none()
            && let Some(passed) = self.faults.iter().rfind(|fault| has_passed(fault, traced))
            && has_passed(passed, &repeat()?)
        {
            fault = Some(passed.clone());
        }
        first.machine_fault = fault;
        Ok(())
    }
}

/// It ended by itself, and not with exit code 0.
fn has_crashed(outcome: &Outcome) -> bool {
    outcome.exceeded.is_none() && !matches!(outcome.ending, Ending::Exited(0) | Ending::Stopped)
}

/// The signal that seems to have killed the program, or a child that it then reported.
fn kill_signal(outcome: &Outcome) -> Option<i32> {
    match outcome.ending {
        _ if !has_crashed(outcome) => None,
        Ending::Signalled(signal) => KILL_SIGNALS.contains(&signal).then_some(signal),
        Ending::Exited(code) if KILL_SIGNALS.contains(&(code - 128)) => Some(code - 128),
        _ => KILL_MESSAGES.iter().find(|(message, _)| outcome.stderr.says(message)).map(|&(_, signal)| signal),
    }
}

/// Processes and threads, of all users.
pub fn tasks_on_machine() -> Option<u64> {
    std::fs::read_to_string("/proc/loadavg").ok()?.split(['/', ' ']).nth(4)?.parse().ok()
}
