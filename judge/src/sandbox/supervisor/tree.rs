//! The supervisor's descendants: finding and measuring them.

use std::fs;
use std::sync::atomic::{AtomicI32, Ordering};
use std::time::Duration;

use rustix::process::Pid;

use crate::model::{Context, Result};

/// The one child that is no part of any run, or 0.
static APART: AtomicI32 = AtomicI32::new(0);

/// Leaves a child out of all that is listed, measured and killed.
pub fn set_apart(child: Option<Pid>) {
    APART.store(child.map_or(0, Pid::as_raw_pid), Ordering::Relaxed);
}

pub fn child_apart() -> Option<Pid> {
    Pid::from_raw(APART.load(Ordering::Relaxed))
}

/// Makes every process that a program leaves behind a child of the supervisor.
pub fn adopt_orphans() -> Result<()> {
    rustix::process::set_child_subreaper(Some(rustix::process::getpid())).cannot("become a subreaper")?;
    fs::metadata("/proc/thread-self/children")
        .map(drop)
        .cannot("list child processes (the kernel needs CONFIG_PROC_CHILDREN)")
}

/// One live process, as seen at one moment.
pub struct Process {
    pub pid: i32,
    group: i32,
    pub threads: u64,
    /// One of its threads is on a core, or waiting for one.
    pub is_runnable: bool,
    /// One of its threads is runnable, or will be without outside help, as after reading from disk.
    pub is_active: bool,
    pub sleeping_threads: Vec<i32>,
    pub own_cpu: Duration,
    /// That of the children it has waited for.
    pub children_cpu: Duration,
    pub resident_bytes: u64,
    /// A thread that has the memory; the first may have exited before the others.
    pub live_thread: i32,
}

/// The fields of a `stat` file that follow the command's name, which may hold anything.
struct Stat(String);

impl Stat {
    const STATE: usize = 0;
    const PARENT: usize = 1;
    const GROUP: usize = 2;
    const PAGE_FAULTS: usize = 7;
    const CHILDREN_PAGE_FAULTS: usize = 8;
    const CHILDREN_USER_TICKS: usize = 13;
    const CHILDREN_SYSTEM_TICKS: usize = 14;
    const RESIDENT_PAGES: usize = 21;

    fn of(pid: i32, thread: i32) -> Option<Self> {
        Self::read(&format!("/proc/{pid}/task/{thread}/stat"))
    }

    fn read(path: &str) -> Option<Self> {
        let bytes = fs::read(path).ok()?;
        Some(Self(String::from_utf8_lossy(&bytes).rsplit_once(") ")?.1.to_owned()))
    }

    fn field<T: std::str::FromStr + Default>(&self, index: usize) -> T {
        self.0.split(' ').nth(index).and_then(|field| field.parse().ok()).unwrap_or_default()
    }
}

fn children_of(pid: i32, thread: i32) -> Vec<i32> {
    let listed = fs::read_to_string(format!("/proc/{pid}/task/{thread}/children")).unwrap_or_default();
    listed.split_whitespace().filter_map(|child| child.parse().ok()).collect()
}

pub fn is_own_thread_runnable(thread: i32) -> bool {
    Stat::of(std::process::id() as i32, thread).is_some_and(|stat| stat.field::<char>(Stat::STATE) == 'R')
}

/// Whether `signal` waits to be delivered to the thread or to its process.
pub fn has_pending(thread: i32, signal: i32) -> bool {
    let status = fs::read(format!("/proc/{thread}/status")).unwrap_or_default();
    let mask = |line: &str| {
        u64::from_str_radix(line.strip_prefix("SigPnd:").or(line.strip_prefix("ShdPnd:"))?.trim(), 16).ok()
    };
    String::from_utf8_lossy(&status).lines().filter_map(mask).any(|mask| mask >> (signal - 1) & 1 == 1)
}

pub fn own_children() -> Vec<i32> {
    let own = std::process::id() as i32;
    let mut children = children_of(own, own);
    children.retain(|&child| Pid::from_raw(child) != child_apart());
    children
}

pub fn descendants() -> Vec<Process> {
    let mut found = Vec::new();
    let mut pending = own_children();
    while let Some(pid) = pending.pop() {
        let mut process = Process {
            pid,
            group: 0,
            threads: 0,
            is_runnable: false,
            is_active: false,
            sleeping_threads: Vec::new(),
            own_cpu: cpu_clock(pid),
            children_cpu: Duration::ZERO,
            resident_bytes: 0,
            live_thread: pid,
        };
        let threads = fs::read_dir(format!("/proc/{pid}/task")).into_iter().flatten();
        for thread in threads.filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok()) {
            if let Some(stat) = Stat::of(pid, thread) {
                process.add_thread(thread, &stat);
                pending.extend(children_of(pid, thread));
            }
        }
        found.push(process);
    }
    found
}

impl Process {
    fn add_thread(&mut self, thread: i32, stat: &Stat) {
        self.threads += 1;
        self.group = stat.field(Stat::GROUP);
        let state: char = stat.field(Stat::STATE);
        self.is_runnable |= state == 'R';
        self.is_active |= matches!(state, 'R' | 'D' | 't');
        self.sleeping_threads.extend((state == 'S').then_some(thread));
        let ticks = stat.field::<u64>(Stat::CHILDREN_USER_TICKS) + stat.field::<u64>(Stat::CHILDREN_SYSTEM_TICKS);
        self.children_cpu = Duration::from_millis(ticks * 1000 / rustix::param::clock_ticks_per_second());
        let resident = stat.field::<u64>(Stat::RESIDENT_PAGES) * rustix::param::page_size() as u64;
        if resident > self.resident_bytes {
            (self.resident_bytes, self.live_thread) = (resident, thread);
        }
    }

    /// Those of all its threads, past and present, and of the children it has waited for.
    pub fn page_faults(&self) -> u64 {
        let total = |stat: Stat| stat.field::<u64>(Stat::PAGE_FAULTS) + stat.field::<u64>(Stat::CHILDREN_PAGE_FAULTS);
        Stat::read(&format!("/proc/{}/stat", self.pid)).map_or(0, total)
    }

    pub fn resident_shared_bytes(&self) -> u64 {
        let status = fs::read(format!("/proc/{}/status", self.live_thread)).unwrap_or_default();
        bytes_after("RssShmem:", &String::from_utf8_lossy(&status))
    }

    /// Resident memory with each shared page split among its users. Slower to read.
    pub fn proportional_bytes(&self) -> u64 {
        match fs::read_to_string(format!("/proc/{}/smaps_rollup", self.live_thread)) {
            Ok(rollup) => bytes_after("Pss:", &rollup),
            Err(error) if error.kind() == std::io::ErrorKind::PermissionDenied => self.resident_bytes,
            Err(_) => 0,
        }
    }
}

/// The most that a child's `ru_maxrss` can owe to the supervisor, whose memory it shared until `execve`.
pub fn inherited_peak_bytes() -> u64 {
    // The kernel counts pages in batches for each core, so two readings differ a little.
    const SLACK: u64 = 512 << 10;
    peak_bytes(std::process::id() as i32) + SLACK
}

pub fn peak_bytes(pid: i32) -> u64 {
    bytes_after("VmHWM:", &fs::read_to_string(format!("/proc/{pid}/status")).unwrap_or_default())
}

/// Reads a line such as `Pss: 12 kB`.
fn bytes_after(label: &str, listing: &str) -> u64 {
    let kib = listing.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse().ok());
    kib.unwrap_or(0u64) * 1024
}

/// The CPU time of all of a process's threads, past and present, to the nanosecond.
pub fn cpu_clock(pid: i32) -> Duration {
    let mut clock = 0;
    let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: each call only writes to the variable it is given; on failure the time stays zero.
    unsafe {
        if libc::clock_getcpuclockid(pid, &mut clock) == 0 {
            libc::clock_gettime(clock, &mut time);
        }
    }
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Whether a process or thread is below the supervisor; `None` if there is no such thing.
pub fn is_descendant(mut id: i32) -> Option<bool> {
    while id > 1 {
        id = Stat::of(id, id)?.field(Stat::PARENT);
        if id == std::process::id() as i32 {
            return Some(true);
        }
    }
    Some(false)
}

/// A group cannot span sessions, and the supervisor has its own, so a group with one descendant in it
/// holds nothing else.
pub fn has_group(group: i32) -> bool {
    group != std::process::id() as i32 && descendants().iter().any(|process| process.group == group)
}
