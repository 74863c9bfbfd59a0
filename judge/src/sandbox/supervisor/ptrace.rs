//! The requests that a tracer makes of the kernel.

use std::ffi::{c_int, c_long};

const GET_SYSCALL_INFO: c_long = 0x420E;
const OPTIONS: c_int = libc::PTRACE_O_TRACESYSGOOD
    | libc::PTRACE_O_TRACEFORK
    | libc::PTRACE_O_TRACEVFORK
    | libc::PTRACE_O_TRACECLONE
    | libc::PTRACE_O_TRACEEXEC
    | libc::PTRACE_O_TRACESECCOMP
    | libc::PTRACE_O_EXITKILL;
/// Where a call's arguments are among the general registers.
const ARGUMENT_REGISTERS: [usize; 4] = if cfg!(target_arch = "x86_64") { [14, 13, 12, 7] } else { [0, 1, 2, 3] };

/// The kernel's `ptrace_syscall_info`.
#[repr(C)]
#[derive(Default, Clone, Copy)]
pub struct SyscallInfo {
    kind: u8,
    _architecture: u32,
    _instruction_pointer: u64,
    pub stack_pointer: u64,
    /// The call's number on entry, and its result on exit.
    pub value: i64,
    pub arguments: [u64; 6],
}

impl SyscallInfo {
    pub fn of(pid: i32) -> Self {
        let mut info = Self::default();
        ptrace(GET_SYSCALL_INFO, pid, size_of_val(&info), &raw mut info as usize);
        info
    }

    pub fn is_entry(&self) -> bool {
        self.kind == 1
    }
}

/// Asks to be traced by the parent. It is one system call, so a `vfork` child may make it.
pub fn trace_me() -> bool {
    ptrace(libc::PTRACE_TRACEME as _, 0, 0, 0)
}

/// Whether this host lets a process trace its children.
pub fn is_allowed() -> bool {
    let mut status = 1;
    // SAFETY: the child makes only system calls, and `waitpid` only writes to `status`.
    unsafe {
        match libc::fork() {
            0 => libc::_exit((!trace_me()).into()),
            child => child > 0 && libc::waitpid(child, &mut status, 0) == child && status == 0,
        }
    }
}

pub fn set_options(pid: i32) {
    ptrace(libc::PTRACE_SETOPTIONS as _, pid, 0, OPTIONS as usize);
}

pub fn resume(pid: i32, signal: c_int, stops_at_calls: bool) {
    ptrace(if stops_at_calls { libc::PTRACE_SYSCALL } else { libc::PTRACE_CONT } as _, pid, 0, signal as usize);
}

/// Of the signal that the thread is about to get. `None` if it has stopped because of one that it got.
pub fn signal_info(pid: i32) -> Option<libc::siginfo_t> {
    // SAFETY: all zeroes is a valid `siginfo_t`.
    let mut signal: libc::siginfo_t = unsafe { std::mem::zeroed() };
    ptrace(libc::PTRACE_GETSIGINFO as _, pid, 0, &raw mut signal as usize).then_some(signal)
}

/// Each change is an argument's index, and its new value.
pub fn set_arguments(pid: i32, changes: impl IntoIterator<Item = (usize, u64)>) {
    let mut registers = [0_u64; 34];
    let mut place = libc::iovec { iov_base: registers.as_mut_ptr().cast(), iov_len: size_of_val(&registers) };
    if ptrace(libc::PTRACE_GETREGSET as _, pid, libc::NT_PRSTATUS as usize, &raw mut place as usize) {
        changes.into_iter().for_each(|(index, value)| registers[ARGUMENT_REGISTERS[index]] = value);
        place.iov_base = registers.as_mut_ptr().cast();
        ptrace(libc::PTRACE_SETREGSET as _, pid, libc::NT_PRSTATUS as usize, &raw mut place as usize);
    }
}

/// It fails if the thread has just been killed, or if the host forbids tracing.
fn ptrace(request: c_long, pid: i32, address: usize, data: usize) -> bool {
    // SAFETY: where a request writes through `data`, its caller passes a live value of the right type.
    unsafe { libc::syscall(libc::SYS_ptrace, request, c_long::from(pid), address, data) >= 0 }
}
