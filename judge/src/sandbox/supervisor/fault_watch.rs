//! Sees, from a traced run's calls and signals, whether it meets a fault that the machine is suspected of.
//!
//! What a program brings on itself is no fault: a signal that it sends or orders, a limit that it lowers, `/dev/full`.

use std::collections::{HashMap, HashSet};
use std::ffi::{c_int, c_long};

use super::caller::Caller;
use super::ptrace::{self, SyscallInfo};
use super::tree;
use crate::sandbox::diagnosis::KILL_SIGNALS;
use crate::sandbox::ulimit::Ulimit;
use crate::sandbox::{Ending, MachineFault, Request};

#[cfg(target_arch = "x86_64")]
const NEW_TASK_CALLS: [c_long; 4] = [libc::SYS_clone, libc::SYS_clone3, libc::SYS_fork, libc::SYS_vfork];
#[cfg(target_arch = "aarch64")]
const NEW_TASK_CALLS: [c_long; 2] = [libc::SYS_clone, libc::SYS_clone3];
/// The `libc` crate lacks it for AArch64.
const SETRLIMIT: c_long = if cfg!(target_arch = "x86_64") { 160 } else { 164 };
const F_SETSIG: c_int = 10;

pub struct FaultWatch {
    suspects: Vec<MachineFault>,
    pub confirmed: Option<MachineFault>,
    promised_stack_bytes: u64,
    promised_tasks: u64,
    tasks_started: u64,
    calls_under_way: HashMap<i32, SyscallInfo>,
    /// Where each process's stack began, for those that have called `execve`.
    stack_tops: HashMap<i32, u64>,
    own_signals: HashSet<c_int>,
}

impl FaultWatch {
    pub fn new(suspects: &[MachineFault], request: &Request) -> Self {
        Self {
            suspects: suspects.to_vec(),
            confirmed: None,
            promised_stack_bytes: request.quota.memory_bytes,
            promised_tasks: request.max_tasks,
            tasks_started: 1,
            calls_under_way: HashMap::new(),
            stack_tops: HashMap::new(),
            own_signals: HashSet::new(),
        }
    }

    pub fn has_suspects(&self) -> bool {
        !self.suspects.is_empty()
    }

    /// Where the host forbids tracing, a bad access cannot be told from an overflow of the stack.
    pub fn ended_untraced(&mut self, ending: Ending) {
        if ending == Ending::Signalled(libc::SIGSEGV) {
            self.confirm_limit(Ulimit::Stack);
        } else if ending != Ending::Exited(0) {
            self.confirm(|fault| *fault == MachineFault::StackNotRaised);
        }
    }

    pub fn stack_starts(&mut self, pid: i32, stack_pointer: u64) {
        self.stack_tops.insert(pid, stack_pointer);
    }

    pub fn task_starts(&mut self) {
        self.tasks_started += 1;
    }

    pub fn killed_by(&mut self, signal: c_int) {
        if KILL_SIGNALS.contains(&signal) && !self.own_signals.contains(&signal) {
            self.confirm(|fault| matches!(fault, MachineFault::KilledFromOutside(_)));
        }
    }

    pub fn signalled(&mut self, pid: i32, signal: c_int, stack_pointer: u64, is_first_stop: bool) {
        match signal {
            // `execve` could not map the program's own arrays.
            libc::SIGSEGV if is_first_stop => self.confirm_memory_limit(),
            libc::SIGSEGV if self.is_stack_overflow(pid, stack_pointer) => self.confirm_limit(Ulimit::Stack),
            // Timers, terminals and dying children send only what the program has arranged.
            _ if ptrace::signal_info(pid).is_some_and(|it| it.si_code != libc::SI_USER) => {
                _ = self.own_signals.insert(signal)
            }
            _ => {}
        }
    }

    pub fn enter_call(&mut self, pid: i32, call: SyscallInfo) {
        let ([first, second, third, ..], caller) = (call.arguments, Caller(pid as u32));
        let signal = match call.value {
            libc::SYS_kill | libc::SYS_tkill | libc::SYS_rt_sigqueueinfo | libc::SYS_pidfd_send_signal => Some(second),
            libc::SYS_tgkill | libc::SYS_rt_tgsigqueueinfo => Some(third),
            libc::SYS_prctl if first as c_int == libc::PR_SET_PDEATHSIG => Some(second),
            libc::SYS_fcntl if second as c_int == F_SETSIG => Some(third),
            libc::SYS_clone => Some(first & libc::CSIGNAL as u64),
            libc::SYS_timer_create => caller.word_at(second.wrapping_add(size_of::<libc::sigval>() as u64)),
            _ => None,
        };
        self.own_signals.extend(signal.map(|signal| signal as c_int));
        if let Some((resource, address)) = limit_set_by(&call)
            && let Some(value) = caller.word_at(address)
        {
            self.note_own_limit(resource, value);
        }
        self.calls_under_way.insert(pid, call);
    }

    fn note_own_limit(&mut self, resource: u32, value: u64) {
        // The kernel kills a program at these.
        if [libc::RLIMIT_CPU, libc::RLIMIT_RTTIME].contains(&(resource as _)) {
            self.own_signals.insert(libc::SIGKILL);
        }
        let is_set = |limit: Ulimit| limit.resource() as u32 == resource;
        self.suspects.retain(|fault| match *fault {
            MachineFault::LowLimit(limit) => !is_set(limit) || value >= limit.hard(),
            MachineFault::OutOfProcesses => !is_set(Ulimit::Processes) || value >= self.promised_tasks,
            _ => true,
        });
    }

    pub fn leave_call(&mut self, pid: i32, result: i64) {
        let Some(call) = self.calls_under_way.remove(&pid) else { return };
        match c_int::try_from(result.saturating_neg()).unwrap_or(0) {
            libc::ENOSPC | libc::EDQUOT if !writes_to_full_device(pid, &call) => {
                self.confirm(|fault| matches!(fault, MachineFault::DiskFull(_)));
            }
            libc::EFBIG => self.confirm_limit(Ulimit::FileSize),
            libc::EMFILE => self.confirm_limit(Ulimit::OpenFiles),
            libc::EAGAIN if NEW_TASK_CALLS.contains(&call.value) && !self.may_be_at_own_task_limit() => {
                self.confirm(|fault| *fault == MachineFault::OutOfProcesses);
            }
            libc::EPERM | libc::EINVAL
                if limit_set_by(&call).is_some_and(|(it, _)| it == Ulimit::Stack.resource() as u32) =>
            {
                self.confirm(|fault| *fault == MachineFault::StackNotRaised);
            }
            libc::ENOMEM if call.value == libc::SYS_execve => self.confirm_memory_limit(),
            libc::ENOMEM if call.value == libc::SYS_mmap && could_map_without_limit(call.arguments) => {
                self.confirm_memory_limit();
            }
            _ => {}
        }
    }

    /// Threads may have ended since the call failed, so the count of living ones has a wide margin.
    fn may_be_at_own_task_limit(&self) -> bool {
        let living = || tree::descendants().iter().map(|process| process.threads).sum::<u64>();
        self.tasks_started >= self.promised_tasks && living() >= self.promised_tasks / 2
    }

    fn is_stack_overflow(&self, pid: i32, stack_pointer: u64) -> bool {
        if let Some(top) = self.stack_tops.get(&pid) {
            // The arguments and the environment, above `top`, take a little of the limit.
            let lowest_overflow = Ulimit::Stack.hard() / 8 * 7;
            return (lowest_overflow..=self.promised_stack_bytes).contains(&top.saturating_sub(stack_pointer));
        }
        // A thread's stack also gets its size from the limit. Its bounds are unknown, but an overflow is near its tip.
        // SAFETY: the information on a SIGSEGV holds an address.
        let address = ptrace::signal_info(pid).map_or(0, |signal| unsafe { signal.si_addr() } as u64);
        (stack_pointer.saturating_sub(4 << 10)..stack_pointer.saturating_add(64 << 10)).contains(&address)
    }

    fn confirm_memory_limit(&mut self) {
        self.confirm_limit(Ulimit::AddressSpace);
        self.confirm_limit(Ulimit::DataSize);
    }

    fn confirm_limit(&mut self, limit: Ulimit) {
        self.confirm(|fault| *fault == MachineFault::LowLimit(limit));
    }

    /// The first fault stands. One that was not suspected is the program's own limit at work.
    fn confirm(&mut self, is_seen: impl Fn(&MachineFault) -> bool) {
        if self.confirmed.is_none() {
            self.confirmed = self.suspects.iter().find(|fault| is_seen(fault)).cloned();
        }
    }
}

/// Any machine refuses to commit more memory than it has, but lets a program reserve addresses.
fn could_map_without_limit([_, length, protection, flags, ..]: [u64; 6]) -> bool {
    let totals = rustix::system::sysinfo();
    let only_reserves = protection == libc::PROT_NONE as u64 || flags & libc::MAP_NORESERVE as u64 != 0;
    length <= if only_reserves { 1 << 46 } else { totals.totalram * u64::from(totals.mem_unit) }
}

/// The resource, and the address of its new limits.
fn limit_set_by(call: &SyscallInfo) -> Option<(u32, u64)> {
    match (call.value, call.arguments) {
        (libc::SYS_prlimit64, [_, resource, address @ (1..), ..]) | (SETRLIMIT, [resource, address, ..]) => {
            Some((resource as u32, address))
        }
        _ => None,
    }
}

/// The calls that write have the descriptor first or third.
fn writes_to_full_device(pid: i32, call: &SyscallInfo) -> bool {
    let is_full =
        |descriptor| std::fs::read_link(Caller(pid as u32).handle(descriptor)).is_ok_and(|it| it.ends_with("dev/full"));
    is_full(call.arguments[0]) || (call.value == libc::SYS_splice && is_full(call.arguments[2]))
}
