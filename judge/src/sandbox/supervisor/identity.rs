//! The user that a program runs as.
//!
//! `RLIMIT_NPROC` does not bind root, so root's programs run as a guest: a user id of their own.
//! A guest keeps `CAP_DAC_OVERRIDE`, so that toolchains under a private home folder still work;
//! mounts and Landlock, not file modes, decide what it can reach.

use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::io;

use rustix::process::{Gid, Uid};
use rustix::thread::{self, CapabilitiesSecureBits, CapabilitySet, CapabilitySets};

use crate::sandbox::Tier;
use crate::sandbox::diagnosis::tasks_on_machine;

/// Guests are drawn from the 2^28 ids that start here, which no account or container uses.
const FIRST_GUEST: u32 = 0x7000_0000;

#[derive(Debug, Clone, Copy)]
pub enum Identity {
    /// The judge's user, with all its powers.
    Unchanged,
    /// The judge's user, without capabilities.
    Unprivileged,
    Guest(u32),
}

impl Identity {
    pub fn choose(tier: Tier) -> io::Result<Self> {
        if tier == Tier::Off {
            return Ok(Self::Unchanged);
        }
        thread::set_no_new_privs(true)?;
        let guest = FIRST_GUEST + (RandomState::new().hash_one(0) >> 36) as u32;
        let needed = CapabilitySet::SETUID
            | CapabilitySet::SETGID
            | CapabilitySet::SETPCAP
            | CapabilitySet::KILL
            | CapabilitySet::DAC_OVERRIDE;
        let is_able = rustix::process::geteuid().is_root() && thread::capabilities(None)?.effective.contains(needed);
        if !(is_able && is_mapped("uid_map", guest) && is_mapped("gid_map", guest)) {
            return Ok(Self::Unprivileged);
        }
        thread::set_capabilities_secure_bits(CapabilitiesSecureBits::NO_SETUID_FIXUP)?;
        thread::set_thread_groups(&[])?;
        // Containers withhold CAP_SYS_PTRACE; sharing the guest's file ids opens its /proc instead.
        set_file_ids(guest, guest);
        Ok(Self::Guest(guest))
    }

    /// What to add to a program's own tasks for `RLIMIT_NPROC`. That counts a whole user, so it is exact only where
    /// the program has a user, or a user namespace, to itself; elsewhere it is a backstop to sampling.
    pub fn other_tasks(self, tier: Tier) -> Option<u64> {
        match (self, tier) {
            (Self::Unchanged, _) => None,
            (Self::Guest(_), _) => Some(0),
            (Self::Unprivileged, Tier::Namespaces) if counts_tasks_per_namespace() => {
                Some(fs::read_dir("/proc/self/task").ok()?.count() as u64)
            }
            (Self::Unprivileged, _) => Some(tasks_on_machine()? + 4096),
        }
    }

    /// Whether the program is in a tier that isolates it.
    pub fn is_confined(self) -> bool {
        !matches!(self, Self::Unchanged)
    }

    /// The user and group ids that a program has.
    pub fn ids(self) -> (u32, u32) {
        match self {
            Self::Guest(guest) => (guest, guest),
            _ => (rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw()),
        }
    }

    /// Runs `action` so that the files it makes belong to the judge's user.
    pub fn as_judge<T>(self, action: impl FnOnce() -> T) -> T {
        let Self::Guest(guest) = self else { return action() };
        set_file_ids(rustix::process::geteuid().as_raw(), rustix::process::getegid().as_raw());
        let result = action();
        set_file_ids(guest, guest);
        result
    }

    /// Takes this identity for good. It makes system calls only, so a `vfork` child may call it.
    pub fn assume(self) -> rustix::io::Result<()> {
        let keep_only = |kept| {
            thread::set_capabilities(None, CapabilitySets { effective: kept, permitted: kept, inheritable: kept })
        };
        match self {
            Self::Unchanged => Ok(()),
            Self::Unprivileged => keep_only(CapabilitySet::empty()),
            Self::Guest(guest) => {
                let (user, group) = (Uid::from_raw(guest), Gid::from_raw(guest));
                thread::set_thread_res_gid(group, group, group)?;
                thread::set_thread_res_uid(user, user, user)?;
                keep_only(CapabilitySet::DAC_OVERRIDE)?;
                thread::configure_capability_in_ambient_set(CapabilitySet::DAC_OVERRIDE, true)
            }
        }
    }
}

/// Linux does so from 5.14.
fn counts_tasks_per_namespace() -> bool {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    release.split('.').take(2).map(|part| part.parse::<u32>().unwrap_or(0)).ge([5, 14])
}

fn set_file_ids(user: u32, group: u32) {
    // SAFETY: plain system calls that take integers and affect only this thread.
    unsafe {
        libc::setfsuid(user);
        libc::setfsgid(group);
    }
}

/// The first id and length of each range of ids that this user namespace has.
pub fn id_ranges(map: &str) -> Vec<(u64, u64)> {
    let text = fs::read_to_string(format!("/proc/self/{map}")).unwrap_or_default();
    let numbers: Vec<u64> = text.split_whitespace().filter_map(|number| number.parse().ok()).collect();
    numbers.as_chunks().0.iter().map(|&[first, _outside, length]| (first, length)).collect()
}

fn is_mapped(map: &str, id: u32) -> bool {
    id_ranges(map).iter().any(|&(first, length)| (first..first + length).contains(&id.into()))
}
