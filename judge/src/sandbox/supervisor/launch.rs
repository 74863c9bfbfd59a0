//! Starts a program with a `vfork`-style clone, which copies no page tables.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::io;
use std::mem::MaybeUninit;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::ptr;
use std::time::Duration;

use rustix::io::Errno;
use rustix::process::{self, Pid, Resource, Rlimit, Signal};

use super::identity::Identity;
use super::ptrace;
use super::seccomp::{FIRST_EXEC, Filter};
use crate::model::{Context, Error, Result};
use crate::sandbox::ulimit::{HardLimits, OPEN_FILES, Ulimit};
use crate::sandbox::{MachineFault, Request};

/// When the machine is out of processes, other runs are about to free some.
const CLONE_ATTEMPTS: u32 = 20;
const CLONE_PAUSE: Duration = Duration::from_millis(50);

/// What a program takes on between `clone` and `execve`.
pub struct Confinement<'a> {
    pub root: Option<&'a Path>,
    pub work: &'a Path,
    pub temp: &'a Path,
    pub ruleset: Option<&'a OwnedFd>,
    pub identity: Identity,
    pub task_limit: Option<u64>,
    pub hard_limits: HardLimits,
    pub is_traced: bool,
    /// Installed on top of the supervisor's own filter.
    pub filter: Option<&'a Filter>,
}

pub struct Child {
    pub pid: Pid,
    /// Readable once the process has ended.
    pub pidfd: OwnedFd,
}

/// Drops the terminal, descriptors and signal settings that the judge's own caller passed down,
/// and blocks signals, so that the supervisor lives to clean up.
pub fn reset_inherited_state() -> io::Result<()> {
    process::setsid()?;
    process::umask(0o022.into());
    let inherited: Vec<c_int> = std::fs::read_dir("/proc/self/fd")?
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .collect();
    // SAFETY: this runs first in `main`, when no Rust value owns a descriptor above 2, and the
    // default disposition is valid for every signal.
    unsafe {
        for descriptor in inherited.into_iter().filter(|&descriptor| descriptor > 2) {
            libc::close(descriptor);
        }
        for signal in 1..32 {
            libc::signal(signal, libc::SIG_DFL);
        }
    }
    set_signal_mask(libc::sigfillset);
    Ok(())
}

fn set_signal_mask(fill: unsafe extern "C" fn(*mut libc::sigset_t) -> c_int) {
    let mut mask = MaybeUninit::uninit();
    // SAFETY: `fill` initialises the set before it is read.
    unsafe {
        fill(mask.as_mut_ptr());
        libc::sigprocmask(libc::SIG_SETMASK, mask.as_ptr(), ptr::null_mut());
    }
}

/// All that the child needs, made beforehand because the child must not allocate.
struct ChildContext<'a> {
    program: &'a CStr,
    argv: Vec<*const c_char>,
    env: Vec<*const c_char>,
    root: Option<CString>,
    work: CString,
    streams: [OwnedFd; 3],
    limits: Vec<(Resource, Rlimit)>,
    confinement: &'a Confinement<'a>,
    failure: Option<(&'static str, Errno)>,
}

pub fn spawn(request: &Request, confinement: &Confinement, streams: [OwnedFd; 3]) -> Result<Child> {
    let c_string = |bytes: &[u8]| CString::new(bytes).cannot("pass a NUL byte to a program");
    let c_path = |path: &Path| c_string(path.as_os_str().as_bytes());
    let pointers = |strings: &[CString]| strings.iter().map(|text| text.as_ptr()).chain([ptr::null()]).collect();
    let mut argv = request.argv.iter().map(|word| c_string(word.as_bytes())).collect::<Result<Vec<_>>>()?;
    let env = environment(request, confinement).iter().map(|entry| c_string(entry)).collect::<Result<Vec<_>>>()?;
    let program = &argv.first().ok_or_else(|| Error::Judge("cannot run an empty command".into()))?.clone();
    if let Some(name) = &request.name {
        argv[0] = c_string(name.as_bytes())?;
    }
    let mut context = ChildContext {
        program,
        argv: pointers(&argv),
        env: pointers(&env),
        root: confinement.root.map(c_path).transpose()?,
        work: c_path(confinement.work)?,
        streams,
        limits: resource_limits(request, confinement),
        confinement,
        failure: None,
    };

    let mut stack = [const { MaybeUninit::<u128>::uninit() }; 2048];
    let mut pidfd: c_int = -1;
    let flags = libc::CLONE_VM | libc::CLONE_VFORK | libc::CLONE_PIDFD | libc::SIGCHLD;
    let mut attempts = 0;
    let pid = loop {
        // SAFETY: CLONE_VFORK suspends this thread until the child has called `execve` or exited, so
        // the stack and the context outlive their use, and the child has them to itself.
        let pid = unsafe {
            let stack_top = stack.as_mut_ptr_range().end.cast();
            libc::clone(child_main, stack_top, flags, (&raw mut context).cast(), &raw mut pidfd)
        };
        attempts += 1;
        match Pid::from_raw(pid.max(0)).ok_or_else(last_errno) {
            Err(Errno::AGAIN) if attempts < CLONE_ATTEMPTS => std::thread::sleep(CLONE_PAUSE),
            result => break result.map_err(|errno| MachineFault::explain(errno.into())).cannot("start a process")?,
        }
    };
    // SAFETY: CLONE_PIDFD stored a new descriptor, which nothing else owns.
    let pidfd = unsafe { OwnedFd::from_raw_fd(pidfd) };
    match context.failure {
        None => Ok(Child { pid, pidfd }),
        Some((step, errno)) => {
            Err(MachineFault::explain(errno.into())).cannot(format_args!("{step} {}", program.to_string_lossy()))
        }
    }
}

fn environment(request: &Request, confinement: &Confinement) -> Vec<Vec<u8>> {
    let (work, temp) = (confinement.work.as_os_str().as_bytes(), confinement.temp.as_os_str().as_bytes());
    let defaults = [("HOME", work), ("TMPDIR", temp)];
    let defaults = defaults.into_iter().filter(|(name, _)| request.env.iter().all(|(given, _)| given != name));
    let given = request.env.iter().map(|(name, value)| (name.as_str(), value.as_bytes()));
    defaults.chain(given).map(|(name, value)| [name.as_bytes(), b"=", value].concat()).collect()
}

/// There is no `RLIMIT_AS`: it would turn MLE into a crash, and stop the JVM and Go from starting.
fn resource_limits(request: &Request, confinement: &Confinement) -> Vec<(Resource, Rlimit)> {
    let (quota, hard) = (request.quota, confinement.hard_limits);
    let fixed = |value| Rlimit { current: Some(value), maximum: Some(value) };
    let at_most = |limit: Ulimit, value: u64| (limit.resource(), fixed(value.min(hard.get(limit))));
    // A program may raise its own stack limit, as recursive solutions often do. The stack counts as memory anyway.
    let most_stack = hard.get(Ulimit::Stack);
    // With less than a MiB a program may crash before it starts, where it should get MLE.
    let stack = Rlimit { current: Some(quota.stack_bytes.max(1 << 20).min(most_stack)), maximum: Some(most_stack) };
    let mut limits = vec![
        (Resource::Stack, stack),
        at_most(Ulimit::FileSize, quota.output_bytes + 1),
        // Whole seconds only, so just a backstop should the supervisor itself be killed.
        at_most(Ulimit::Cpu, request.most_cpu().as_secs() + 5),
        at_most(Ulimit::OpenFiles, OPEN_FILES),
        // Unlike 0, a limit of 1 also stops crash handlers that the kernel pipes cores to.
        (Resource::Core, fixed(process::getrlimit(Resource::Core).maximum.map_or(1, |most| most.min(1)))),
    ];
    limits.extend(confinement.task_limit.map(|tasks| at_most(Ulimit::Processes, tasks)));
    limits
}

extern "C" fn child_main(context: *mut c_void) -> c_int {
    // SAFETY: this is the context that `spawn` passed, and its thread is suspended.
    let context = unsafe { &mut *context.cast::<ChildContext>() };
    context.failure = Some(match context.confine() {
        Ok(()) => {
            let (program, argv, env) = (context.program.as_ptr(), context.argv.as_ptr(), context.env.as_ptr());
            // SAFETY: both arrays end in null and point at strings that `spawn` keeps alive.
            unsafe { libc::syscall(libc::SYS_execve, program, argv, env, FIRST_EXEC as usize) };
            ("run", last_errno())
        }
        Err(failure) => failure,
    });
    127
}

fn last_errno() -> Errno {
    Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO)
}

impl ChildContext<'_> {
    /// Runs in the child, in the supervisor's memory: system calls only.
    fn confine(&self) -> Result<(), (&'static str, Errno)> {
        let at = |step| move |errno| (step, errno);
        let [stdin, stdout, stderr] = &self.streams;
        rustix::stdio::dup2_stdin(stdin)
            .and(rustix::stdio::dup2_stdout(stdout))
            .and(rustix::stdio::dup2_stderr(stderr))
            .and(process::setpgid(None, None))
            .map_err(at("connect the streams of"))?;
        if self.confinement.is_traced {
            ptrace::trace_me();
        }
        if let Some(root) = &self.root {
            process::chroot(root.as_c_str()).map_err(at("enter the root folder of"))?;
        }
        process::chdir(self.work.as_c_str()).map_err(at("enter the scratch folder of"))?;
        if let Some(filter) = self.confinement.filter {
            filter.install_in_child().map_err(at("filter the system calls of"))?;
        }
        self.confinement.identity.assume().map_err(at("drop the privileges of"))?;
        for &(resource, limit) in &self.limits {
            process::setrlimit(resource, limit).map_err(at("set the limits of"))?;
        }
        // After the change of user, which would clear it.
        process::set_parent_process_death_signal(Some(Signal::KILL)).map_err(at("tie the supervisor to"))?;
        if let Some(ruleset) = self.confinement.ruleset {
            // SAFETY: a plain system call that takes a live descriptor and no flags.
            if unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } < 0 {
                return Err(("apply Landlock to", last_errno()));
            }
        }
        set_signal_mask(libc::sigemptyset);
        Ok(())
    }
}
