//! Follows a repeated run with `ptrace`.
//!
//! A filter stops the program at the calls that the tier cannot serve or measure by itself: those that name a file,
//! and those that make a shared mapping. While the machine is suspected of a fault, it stops at every call.

use std::collections::{HashMap, HashSet};
use std::ffi::c_int;
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsFd, BorrowedFd, FromRawFd, OwnedFd};

use super::fault_watch::FaultWatch;
use super::private_temp::PrivateTemp;
use super::ptrace::{self, SyscallInfo};
use super::redirection::Redirection;
use super::shared_memory::ObjectSizes;
use super::tree;
use crate::sandbox::{Ending, MachineFault};

const SYSCALL_STOP: c_int = libc::SIGTRAP | 0x80;
const STOP_SIGNALS: [c_int; 4] = [libc::SIGSTOP, libc::SIGTSTP, libc::SIGTTIN, libc::SIGTTOU];

pub struct Tracer {
    /// Readable when a traced thread has stopped or ended.
    events: OwnedFd,
    has_started: bool,
    /// A thread has waited for the tracer since this was last cleared.
    pub has_worked: bool,
    threads: HashSet<i32>,
    /// The threads that the program's own signals have stopped.
    suspended: HashSet<i32>,
    faults: FaultWatch,
    temp: PrivateTemp,
    pub shared_sizes: ObjectSizes,
    /// For each thread, what is to be done when its call returns.
    unfinished: HashMap<i32, Unfinished>,
}

enum Unfinished {
    Redirected(Redirection),
    SharedMapping { length: u64 },
}

impl Tracer {
    pub fn new(faults: FaultWatch, temp: PrivateTemp) -> io::Result<Self> {
        let mut signals = MaybeUninit::uninit();
        // SAFETY: the set is initialised before it is read, and nothing else owns the new descriptor.
        let events = unsafe {
            libc::sigemptyset(signals.as_mut_ptr());
            libc::sigaddset(signals.as_mut_ptr(), libc::SIGCHLD);
            match libc::signalfd(-1, signals.as_ptr(), libc::SFD_CLOEXEC | libc::SFD_NONBLOCK) {
                ..0 => return Err(io::Error::last_os_error()),
                descriptor => OwnedFd::from_raw_fd(descriptor),
            }
        };
        let (threads, suspended, shared_sizes, unfinished) = Default::default();
        Ok(Self {
            events,
            has_started: false,
            has_worked: false,
            threads,
            suspended,
            faults,
            temp,
            shared_sizes,
            unfinished,
        })
    }

    pub fn events(&self) -> BorrowedFd<'_> {
        self.events.as_fd()
    }

    pub fn clear_events(&self) {
        _ = rustix::io::read(&self.events, &mut [0; size_of::<libc::signalfd_siginfo>()]);
    }

    /// The fault that was seen, once the program has ended in this way.
    pub fn confirmed_fault(&mut self, ending: Ending) -> Option<MachineFault> {
        if !self.has_started {
            self.faults.ended_untraced(ending);
        }
        self.faults.confirmed.take()
    }

    /// Takes a status from `wait`, and resumes the thread if it has stopped.
    pub fn handle(&mut self, pid: i32, status: c_int) {
        self.has_worked = true;
        if libc::WIFSTOPPED(status) {
            let signal = libc::WSTOPSIG(status);
            if STOP_SIGNALS.contains(&signal) && ptrace::signal_info(pid).is_none() {
                self.suspended.insert(pid);
            } else {
                let signal = self.handle_stop(pid, signal, status >> 16);
                self.resume(pid, signal);
            }
            return;
        }
        self.threads.remove(&pid);
        self.suspended.remove(&pid);
        self.unfinished.remove(&pid);
        if libc::WIFSIGNALED(status) && self.has_started {
            self.faults.killed_by(libc::WTERMSIG(status));
        }
    }

    /// SIGCONT does not wake a traced thread by itself.
    pub fn resume_continued(&mut self) {
        let continued: Vec<_> = self.suspended.extract_if(|&thread| tree::has_pending(thread, libc::SIGCONT)).collect();
        continued.into_iter().for_each(|thread| self.resume(thread, 0));
    }

    fn resume(&self, pid: i32, signal: c_int) {
        ptrace::resume(pid, signal, self.faults.has_suspects() || self.unfinished.contains_key(&pid));
    }

    /// Returns the signal to deliver, or 0.
    fn handle_stop(&mut self, pid: i32, signal: c_int, event: c_int) -> c_int {
        let (info, is_new) = (SyscallInfo::of(pid), self.threads.insert(pid));
        let is_first_stop = !std::mem::replace(&mut self.has_started, true);
        if is_first_stop {
            ptrace::set_options(pid);
        }
        match signal {
            SYSCALL_STOP if info.is_entry() => self.faults.enter_call(pid, info),
            SYSCALL_STOP => self.leave_call(pid, info.value),
            libc::SIGTRAP if event == libc::PTRACE_EVENT_SECCOMP => self.enter_filtered_call(pid, &info),
            libc::SIGTRAP if is_first_stop || event == libc::PTRACE_EVENT_EXEC => {
                // The registers and the memory are now another program's.
                self.unfinished.remove(&pid);
                self.faults.stack_starts(pid, info.stack_pointer);
            }
            libc::SIGTRAP if event != 0 => self.faults.task_starts(),
            // Every new thread starts with this signal.
            libc::SIGSTOP if is_new => {}
            _ => {
                self.faults.signalled(pid, signal, info.stack_pointer, is_first_stop);
                return signal;
            }
        }
        0
    }

    fn enter_filtered_call(&mut self, pid: i32, call: &SyscallInfo) {
        let unfinished = match call.value {
            libc::SYS_mmap => Some(Unfinished::SharedMapping { length: call.arguments[1] }),
            _ => Redirection::make(pid, call, &self.temp).map(Unfinished::Redirected),
        };
        self.unfinished.extend(unfinished.map(|unfinished| (pid, unfinished)));
    }

    fn leave_call(&mut self, pid: i32, result: i64) {
        match self.unfinished.remove(&pid) {
            Some(Unfinished::Redirected(redirection)) => redirection.undo(pid),
            Some(Unfinished::SharedMapping { length }) if result > 0 => {
                self.shared_sizes.note(pid, result as u64, length)
            }
            _ => {}
        }
        self.faults.leave_call(pid, result);
    }
}
