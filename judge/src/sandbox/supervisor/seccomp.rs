//! The system calls that a program may not make, as a filter installed once in the supervisor.
//!
//! It is a deny-list that returns errors, because allow-lists break with each new C library.
//! Calls that need a capability, such as `mount`, are left to fail by themselves. The filter is
//! assembled here because seccompiler has neither user notification nor a guard for x32.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::*;
use rustix::io::Errno;

use super::caller::{FCHMODAT2, PATH_CALLS};

#[cfg(target_arch = "x86_64")]
const AUDIT_ARCH: u32 = 0xC000_003E;
#[cfg(target_arch = "aarch64")]
const AUDIT_ARCH: u32 = 0xC000_00B7;
/// x32 has the same calls under numbers with this bit set.
const X32_BIT: u32 = 0x4000_0000;

// Newer than the `libc` crate's tables; the numbers are the same on every architecture.
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

const FIOSETOWN: u32 = 0x8901;
const SIOCSPGRP: u32 = 0x8902;
const F_SETOWN_EX: u32 = 15;
const FS_IOC_FSSETXATTR: u32 = 0x401C_5820;
const FS_IOC_ENABLE_VERITY: u32 = 0x4080_6685;
/// The ioctls that reserve disk space as `fallocate` does.
const RESERVE_SPACE: [u32; 3] = [0x4030_5828, 0x4030_582A, 0x4030_5839];

/// In a rule, these stand for the process that installs the filter, and for its group as `kill` names it.
const INSTALLER: u32 = 0x5EED_0001;
const INSTALLER_GROUP: u32 = INSTALLER.wrapping_neg();
/// As its spare fourth argument, this lets an `execve` pass before the tracer is ready.
pub const FIRST_EXEC: u32 = 0x5EED_0002;
/// The longest filter that a child can install.
const MAX_FILLED_IN: usize = 160;

/// A test of the low 32 bits of the argument with this index.
#[derive(Clone, Copy)]
enum When {
    Always,
    Is(u32, u32),
    IsNot(u32, u32),
    MaskedIs { argument: u32, mask: u32, value: u32 },
}

#[derive(Default)]
pub struct Filter(Vec<sock_filter>);

const fn fail(errno: c_int) -> u32 {
    SECCOMP_RET_ERRNO | errno as u32
}

const fn has(argument: u32, flags: c_int) -> When {
    When::MaskedIs { argument, mask: flags as u32, value: flags as u32 }
}

/// Makes a call do nothing, and return 0.
const SUCCEED: u32 = fail(0);

/// The rules that depend on the host or on the supervisor's job.
#[derive(Clone, Copy)]
pub struct Options {
    pub is_landlock_tier: bool,
    /// The supervisor traces programs, so they are denied `ptrace` by a filter of their own: [`for_traced_program`].
    pub allows_ptrace: bool,
    /// A tracer points paths in the machine's temporary folders at the private one.
    pub redirects_paths: bool,
    /// The broker renames and links files, because Landlock cannot allow that between folders.
    pub brokers_moves: bool,
    /// Programs are told that their user id is 0.
    pub reports_root: bool,
    pub unix_sockets: UnixSockets,
}

/// What keeps a program from all Unix sockets but its own.
#[derive(Clone, Copy, PartialEq)]
pub enum UnixSockets {
    ByLandlock,
    ByBroker,
    /// It may have only socket pairs.
    Denied,
}

/// Installs rules that need no broker.
pub fn install(options: Options) -> io::Result<()> {
    common_rules(options).finish().install(0)?;
    Ok(())
}

/// With `has_tracer`, it stops the program at the calls that the tracer deals with.
pub fn for_traced_program(options: Options, has_tracer: bool) -> Filter {
    let mut filter = Filter::for_native_calls();
    filter.add(&[SYS_ptrace], When::Always, fail(EPERM));
    if has_tracer {
        filter.add(&[SYS_mmap], has(3, MAP_SHARED), SECCOMP_RET_TRACE);
    }
    if options.redirects_paths {
        filter.add(&[SYS_execve], When::Is(3, FIRST_EXEC), SECCOMP_RET_ALLOW);
        PATH_CALLS.iter().for_each(|(calls, _)| filter.add(calls, When::Always, SECCOMP_RET_TRACE));
    }
    filter.finish()
}

/// Keeps the descendants of the process that installs it from signalling that process, or joining its group.
pub fn deny_signals_to_installer() -> Filter {
    let mut filter = Filter::for_native_calls();
    let signalling = [SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo];
    filter.add(&signalling, When::Is(0, INSTALLER), fail(EPERM));
    filter.add(&[SYS_kill], When::Is(0, INSTALLER_GROUP), fail(EPERM));
    filter.add(&[SYS_kill], When::Is(0, -1_i32 as u32), fail(EPERM));
    filter.add(&[SYS_setpgid], When::Is(1, INSTALLER), fail(EPERM));
    filter.finish()
}

/// Installs the rules, and returns the listener for the calls that only the broker can decide.
pub fn install_with_listener(options: Options) -> io::Result<OwnedFd> {
    let rules = if options.is_landlock_tier { landlock_rules(options) } else { common_rules(options) };
    let listener = rules.finish().install(SECCOMP_FILTER_FLAG_NEW_LISTENER)?;
    // SAFETY: with that flag the call returns a new descriptor, which nothing else owns.
    Ok(unsafe { OwnedFd::from_raw_fd(listener) })
}

fn landlock_rules(options: Options) -> Filter {
    let mut filter = common_rules(options);
    let ask = SECCOMP_RET_USER_NOTIF;
    if options.brokers_moves || !options.redirects_paths {
        filter.add(&[SYS_renameat, SYS_renameat2, SYS_linkat], When::Always, ask);
    }
    if options.reports_root {
        filter.add(&[SYS_getuid, SYS_geteuid], When::Always, SUCCEED);
        // `make` sets its user id to the one that it was told, and `tar` and `cp` copy owners when they are root.
        filter.add(&[SYS_setuid], When::Is(0, 0), SUCCEED);
        filter.add(&[SYS_setreuid, SYS_setresuid], When::Is(1, 0), SUCCEED);
    }
    let change_owner = if options.reports_root { ask } else { fail(EPERM) };
    filter.add(&[SYS_kill, SYS_tkill, SYS_tgkill, SYS_rt_sigqueueinfo, SYS_rt_tgsigqueueinfo], When::Always, ask);
    filter.add(&[SYS_fchmod, SYS_fchmodat, FCHMODAT2, SYS_utimensat, SYS_truncate], When::Always, ask);
    filter.add(&[SYS_openat], has(2, O_TMPFILE), ask);
    filter.add(&[SYS_fchown, SYS_fchownat], When::Always, change_owner);
    // Before its third version Landlock lets a file that is opened for reading be truncated.
    let truncates_unwritten =
        |argument| When::MaskedIs { argument, mask: (O_TRUNC | O_ACCMODE) as u32, value: O_TRUNC as u32 };
    let truncates_unopened = |argument| has(argument, O_TRUNC | O_ACCMODE);
    filter.add(&[SYS_openat], truncates_unwritten(2), fail(EACCES));
    filter.add(&[SYS_openat], truncates_unopened(2), fail(EACCES));
    filter.add(&[SYS_openat2], When::Always, fail(ENOSYS));
    // It would hide the deleted files that a process holds open from the supervisor.
    filter.add(&[SYS_prctl], When::Is(0, PR_SET_DUMPABLE as u32), fail(EPERM));
    #[cfg(target_arch = "x86_64")]
    {
        filter.add(&[SYS_chmod], When::Always, ask);
        filter.add(&[SYS_open], has(1, O_TMPFILE), ask);
        filter.add(&[SYS_open], truncates_unwritten(1), fail(EACCES));
        filter.add(&[SYS_open], truncates_unopened(1), fail(EACCES));
        if options.brokers_moves || !options.redirects_paths {
            filter.add(&[SYS_rename, SYS_link], When::Always, ask);
        }
        filter.add(&[SYS_chown, SYS_lchown], When::Always, change_owner);
        filter.add(&[SYS_utime, SYS_utimes, SYS_futimesat], When::Always, fail(EPERM));
    }
    if !options.redirects_paths {
        add_first_uses_of_files(&mut filter);
    }
    filter
}

/// The calls with which a program starts to use a temporary folder: it makes a file, removes an old one, or opens
/// shared memory as the C libraries do.
fn add_first_uses_of_files(filter: &mut Filter) {
    let ask = SECCOMP_RET_USER_NOTIF;
    for flags in [O_CREAT, O_RDWR | O_NOFOLLOW] {
        filter.add(&[SYS_openat], has(2, flags), ask);
        #[cfg(target_arch = "x86_64")]
        filter.add(&[SYS_open], has(1, flags), ask);
    }
    filter.add(&[SYS_mkdirat, SYS_mknodat, SYS_symlinkat, SYS_bind], When::Always, ask);
    #[cfg(target_arch = "x86_64")]
    filter.add(&[SYS_creat, SYS_mkdir, SYS_mknod, SYS_symlink, SYS_unlink], When::Always, ask);
    #[cfg(target_arch = "aarch64")]
    filter.add(&[SYS_unlinkat], When::Is(0, AT_FDCWD as u32), ask);
}

fn common_rules(options: Options) -> Filter {
    use When::*;
    let mut filter = Filter::for_native_calls();

    // The network. Of socket pairs, only the datagram kinds can send to another address.
    match options.unix_sockets {
        UnixSockets::ByLandlock => {}
        UnixSockets::ByBroker => {
            // The broker makes only stream sockets.
            filter.add(&[SYS_socket], has(1, SOCK_SEQPACKET), fail(EACCES));
            filter.add(&[SYS_connect], Always, SECCOMP_RET_USER_NOTIF);
        }
        UnixSockets::Denied => filter.add(&[SYS_socket, SYS_connect, SYS_bind], Always, fail(EACCES)),
    }
    filter.add(&[SYS_socket, SYS_socketpair], IsNot(0, AF_UNIX as u32), fail(EACCES));
    filter.add(&[SYS_socket, SYS_socketpair], has(1, SOCK_DGRAM), fail(EACCES));

    // Other processes.
    if !options.allows_ptrace {
        filter.add(&[SYS_ptrace], Always, fail(EPERM));
    }
    filter.add(&[SYS_process_vm_readv, SYS_process_vm_writev, SYS_pidfd_getfd, SYS_kcmp], Always, fail(EPERM));
    filter.add(&[SYS_process_madvise, SYS_migrate_pages, SYS_move_pages, SYS_ioprio_set], Always, fail(EPERM));
    filter.add(&[SYS_pidfd_send_signal], Always, fail(ENOSYS));
    let tuning = [SYS_prlimit64, SYS_sched_setaffinity, SYS_sched_setscheduler, SYS_sched_setparam, SYS_sched_setattr];
    filter.add(&tuning, IsNot(0, 0), fail(EPERM));
    filter.add(&[SYS_setpriority], IsNot(0, PRIO_PROCESS as _), fail(EPERM));
    filter.add(&[SYS_setpriority], IsNot(1, 0), fail(EPERM));
    for command in [F_SETOWN as u32, F_SETOWN_EX, F_SETLEASE as u32, F_NOTIFY as u32] {
        filter.add(&[SYS_fcntl], Is(1, command), fail(EPERM));
    }
    let file_flags = [FS_IOC_SETFLAGS as u32, FS_IOC_SETVERSION as u32, FS_IOC_FSSETXATTR, FS_IOC_ENABLE_VERITY];
    for command in [FIOSETOWN, SIOCSPGRP].into_iter().chain(file_flags).chain(RESERVE_SPACE) {
        filter.add(&[SYS_ioctl], Is(1, command), fail(EPERM));
    }

    // Memory and state that no process is charged for, or that would outlast the run.
    filter.add(&[SYS_memfd_create, SYS_memfd_secret, SYS_add_key, SYS_request_key, SYS_keyctl], Always, fail(ENOSYS));
    filter.add(&[SYS_shmget, SYS_shmat, SYS_shmctl, SYS_mq_open, SYS_mq_unlink], Always, fail(ENOSYS));
    filter.add(&[SYS_msgget, SYS_msgsnd, SYS_msgrcv, SYS_msgctl], Always, fail(ENOSYS));
    filter.add(&[SYS_semget, SYS_semop, SYS_semtimedop, SYS_semctl], Always, fail(ENOSYS));
    filter.add(&[SYS_setxattr, SYS_lsetxattr, SYS_fsetxattr, SETXATTRAT, FILE_SETATTR], Always, fail(EOPNOTSUPP));
    filter.add(&[SYS_removexattr, SYS_lremovexattr, SYS_fremovexattr, REMOVEXATTRAT], Always, fail(EOPNOTSUPP));
    filter.add(&[SYS_fallocate], Always, fail(EOPNOTSUPP));

    // Ways around this filter, and rich parts of the kernel that no solution needs.
    filter.add(&[SYS_clone, SYS_unshare], has(0, CLONE_NEWUSER), fail(EPERM));
    filter.add(&[SYS_clone3, SYS_io_uring_setup, SYS_io_uring_enter, SYS_io_uring_register], Always, fail(ENOSYS));
    filter.add(&[SYS_bpf, SYS_perf_event_open, SYS_userfaultfd, SYS_fanotify_init, SYS_syslog], Always, fail(EPERM));
    filter.add(&[SYS_ioctl], Is(1, TIOCSETD as u32), fail(EPERM));
    filter.add(&[SYS_open_by_handle_at, SYS_inotify_add_watch], Always, fail(EPERM));
    filter
}

impl Filter {
    /// Refuses the calls of other architectures, and leaves the call's number loaded.
    fn for_native_calls() -> Self {
        let mut filter = Self::default();
        filter.load(4);
        filter.push(BPF_JMP | BPF_JEQ, AUDIT_ARCH, 1, 0);
        filter.push(BPF_RET, SECCOMP_RET_KILL_PROCESS, 0, 0);
        filter.load(0);
        filter.push(BPF_JMP | BPF_JGE, X32_BIT, 0, 1);
        filter.push(BPF_RET, fail(ENOSYS), 0, 0);
        filter
    }

    fn push(&mut self, code: u32, k: u32, if_true: u8, if_false: u8) {
        self.0.push(sock_filter { code: code as u16, jt: if_true, jf: if_false, k });
    }

    /// Loads a word of `seccomp_data`: the call's number is at 0, the architecture at 4.
    fn load(&mut self, offset: u32) {
        self.push(BPF_LD | BPF_W | BPF_ABS, offset, 0, 0);
    }

    /// Each rule finds the call's number loaded, and leaves it so.
    fn add(&mut self, calls: &[c_long], when: When, action: u32) {
        for &call in calls {
            let (argument, mask, value, matches) = match when {
                When::Always => {
                    self.push(BPF_JMP | BPF_JEQ, call as u32, 0, 1);
                    self.push(BPF_RET, action, 0, 0);
                    continue;
                }
                When::Is(argument, value) => (argument, u32::MAX, value, true),
                When::IsNot(argument, value) => (argument, u32::MAX, value, false),
                When::MaskedIs { argument, mask, value } => (argument, mask, value, true),
            };
            self.push(BPF_JMP | BPF_JEQ, call as u32, 0, 5);
            self.load(16 + 8 * argument);
            self.push(BPF_ALU | BPF_AND, mask, 0, 0);
            self.push(BPF_JMP | BPF_JEQ, value, u8::from(!matches), u8::from(matches));
            self.push(BPF_RET, action, 0, 0);
            self.load(0);
        }
    }

    /// Allows every call that no rule has matched.
    fn finish(mut self) -> Self {
        self.push(BPF_RET, SECCOMP_RET_ALLOW, 0, 0);
        self
    }

    /// Installs a short filter that may name [`INSTALLER`]. It does not allocate, so a `vfork` child may call it.
    pub fn install_in_child(&self) -> Result<(), Errno> {
        let mut space = [sock_filter { code: 0, jt: 0, jf: 0, k: 0 }; MAX_FILLED_IN];
        let filled = space.get_mut(..self.0.len()).ok_or(Errno::TOOBIG)?;
        let own = rustix::process::getpid().as_raw_pid() as u32;
        for (copy, &instruction) in filled.iter_mut().zip(&self.0) {
            let k = match instruction.k {
                INSTALLER => own,
                INSTALLER_GROUP => own.wrapping_neg(),
                other => other,
            };
            *copy = sock_filter { k, ..instruction };
        }
        Self::install_instructions(filled, 0).map(drop)
    }

    fn install(&self, flags: c_ulong) -> Result<c_int, Errno> {
        Self::install_instructions(&self.0, flags)
    }

    fn install_instructions(instructions: &[sock_filter], flags: c_ulong) -> Result<c_int, Errno> {
        let program = sock_fprog { len: instructions.len() as u16, filter: instructions.as_ptr().cast_mut() };
        // Without this flag, kernels before 5.16 turn on a mitigation that slows every program.
        let flags = flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW;
        // SAFETY: the program points at live instructions, which the kernel copies.
        let result = unsafe { syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) };
        if result < 0 {
            Err(Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO))
        } else {
            Ok(result as c_int)
        }
    }
}

#[cfg(test)]
mod tests;
