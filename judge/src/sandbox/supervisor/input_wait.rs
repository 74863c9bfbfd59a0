//! Tells whether a program is waiting for its standard input, from the system calls that its threads are asleep in.

use std::fs::{self, File};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::fs::{FileExt, MetadataExt};
use std::time::{Duration, Instant};

use super::tree::{self, Process};

/// While one thread waits for input, the others may use this much CPU time to finish printing.
const MAX_BACKGROUND_WORK: Duration = Duration::from_millis(100);
/// An event loop that waits for both input and a timer may be about to print. It is given this long.
const MAX_TIMER_WAIT: Duration = Duration::from_millis(300);
/// A timer further off than this is a runtime's own, such as one for collecting garbage.
const FAR_TIMER_MS: i32 = 2000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Wait {
    ForInputOrTimer,
    ForInput,
}

pub struct InputWait {
    /// The device and the inode of the program's standard input.
    file: (u64, u64),
    /// Cleared for a program that never comes to rest, so that only its first line is delayed.
    needs_rest: bool,
    delay: Option<Delay>,
}

/// What has gone by since a thread was first seen waiting for the next line.
struct Delay {
    cpu_at_start: Duration,
    asleep: Duration,
    last_look: Instant,
}

impl InputWait {
    pub fn new(stdin: &OwnedFd) -> io::Result<Self> {
        let found = File::from(stdin.try_clone()?).metadata()?;
        Ok(Self { file: (found.dev(), found.ino()), needs_rest: true, delay: None })
    }

    /// Whether a thread waits for input, and no other may yet print something.
    pub fn is_waiting(&mut self) -> bool {
        let processes = tree::descendants();
        let sleepers = processes.iter().flat_map(|process| &process.sleeping_threads);
        let Some(wait) = sleepers.filter_map(|&id| Thread { id, input: self.file }.wait()).max() else { return false };
        let is_at_rest = self.needs_rest && is_at_rest(&processes);
        if self.needs_rest && !(is_at_rest && wait == Wait::ForInput) {
            let (cpu, now) = (processes.iter().map(|process| process.own_cpu).sum(), Instant::now());
            let delay = self.delay.get_or_insert(Delay { cpu_at_start: cpu, asleep: Duration::ZERO, last_look: now });
            if is_at_rest {
                // A longer gap means that the supervisor was held up, and knows nothing of that time.
                delay.asleep += (now - delay.last_look).min(Duration::from_millis(10));
            }
            delay.last_look = now;
            if cpu < delay.cpu_at_start + MAX_BACKGROUND_WORK && delay.asleep < MAX_TIMER_WAIT {
                return false;
            }
            self.needs_rest = false;
        }
        self.delay = None;
        true
    }
}

/// Threads are looked at in turn, and one may wake another meanwhile. So all must be asleep twice, and not have run.
fn is_at_rest(processes: &[Process]) -> bool {
    let are_asleep = |processes: &[Process]| processes.iter().all(|process| !process.is_active);
    let is_alone = matches!(processes, [only] if only.threads == 1);
    let has_not_run = |process: &Process| tree::cpu_clock(process.pid) == process.own_cpu;
    are_asleep(processes) && (is_alone || (are_asleep(&tree::descendants()) && processes.iter().all(has_not_run)))
}

struct Thread {
    id: i32,
    input: (u64, u64),
}

impl Thread {
    fn wait(&self) -> Option<Wait> {
        let line = match fs::read_to_string(format!("/proc/{0}/task/{0}/syscall", self.id)) {
            // Where the kernel forbids all tracing, that every thread is asleep is all there is to go by.
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Some(Wait::ForInput),
            line => line.ok()?,
        };
        let mut words = line.split_whitespace();
        let call: libc::c_long = words.next()?.parse().ok()?;
        let arguments: Vec<u64> =
            words.filter_map(|word| u64::from_str_radix(word.strip_prefix("0x")?, 16).ok()).collect();
        let [first, second, third, fourth, fifth, ..] = arguments[..] else { return None };
        let is_near = |milliseconds: u64| (0..=FAR_TIMER_MS).contains(&(milliseconds as i32));
        let (is_for_input, has_timer) = match call {
            libc::SYS_read | libc::SYS_readv | libc::SYS_splice => (self.is_input(first), false),
            libc::SYS_sendfile => (self.is_input(second), false),
            libc::SYS_ppoll => (self.polls_input(first, second), third != 0),
            libc::SYS_pselect6 => (self.selects_input(second), fifth != 0),
            libc::SYS_epoll_pwait => (self.has_input_in_epoll(first), is_near(fourth)),
            libc::SYS_epoll_pwait2 => (self.has_input_in_epoll(first), fourth != 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_poll => (self.polls_input(first, second), is_near(third)),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_select => (self.selects_input(second), fifth != 0),
            #[cfg(target_arch = "x86_64")]
            libc::SYS_epoll_wait => (self.has_input_in_epoll(first), is_near(fourth)),
            _ => return None,
        };
        is_for_input.then_some(if has_timer { Wait::ForInputOrTimer } else { Wait::ForInput })
    }

    fn is_input(&self, descriptor: u64) -> bool {
        let found = fs::metadata(format!("/proc/{}/fd/{}", self.id, descriptor as i32));
        found.is_ok_and(|found| (found.dev(), found.ino()) == self.input)
    }

    /// `address` is that of `count` `pollfd` structures.
    fn polls_input(&self, address: u64, count: u64) -> bool {
        (0..count.min(16)).map_while(|index| self.word_at(address.checked_add(8 * index)?)).any(|entry| {
            let (descriptor, events) = (entry & 0xFFFF_FFFF, (entry >> 32) as i16);
            events & libc::POLLIN != 0 && self.is_input(descriptor)
        })
    }

    /// `address` is that of the set of descriptors to read.
    fn selects_input(&self, address: u64) -> bool {
        self.word_at(address)
            .is_some_and(|set| (0..64).any(|descriptor| set >> descriptor & 1 == 1 && self.is_input(descriptor)))
    }

    fn has_input_in_epoll(&self, epoll: u64) -> bool {
        let listing = fs::read_to_string(format!("/proc/{}/fdinfo/{}", self.id, epoll as i32)).unwrap_or_default();
        let descriptor_in = |line: &str| line.strip_prefix("tfd:")?.split_whitespace().next()?.parse().ok();
        listing.lines().filter_map(descriptor_in).any(|descriptor| self.is_input(descriptor))
    }

    fn word_at(&self, address: u64) -> Option<u64> {
        let mut bytes = [0; 8];
        File::open(format!("/proc/{}/mem", self.id)).ok()?.read_exact_at(&mut bytes, address).ok()?;
        Some(u64::from_le_bytes(bytes))
    }
}
