//! Connects a program to its own Unix sockets and to no others, where Landlock cannot tell them apart.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::os::fd::OwnedFd;

use bstr::ByteSlice;
use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketAddrUnix, SocketFlags, SocketType};

use super::caller::{Caller, HERE, SocketAddress, handle_of};
use super::scratch::Scratch;
use super::tree;

/// A new socket that is connected to `address`. It fails with `WouldBlock` while the listener's queue is full.
pub fn connect(caller: &Caller, address: &SocketAddress, scratch: &Scratch, flags: OFlags) -> io::Result<OwnedFd> {
    let unblocked = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let socket = rustix::net::socket_with(AddressFamily::UNIX, SocketType::STREAM, unblocked, None)?;
    match address {
        SocketAddress::Path(path) => {
            // One error for all, which tells nothing of the machine's files.
            let file = caller.open(HERE, path, 0).ok().filter(|file| scratch.holds_file(&handle_of(file)));
            let file = file.ok_or(Errno::NOENT)?;
            rustix::net::connect(&socket, &SocketAddrUnix::new(handle_of(&file))?)?;
        }
        SocketAddress::Abstract(name) if is_own_name(name)? => {
            rustix::net::connect(&socket, &SocketAddrUnix::new_abstract_name(name)?)?;
        }
        SocketAddress::Abstract(_) => return Err(Errno::CONNREFUSED.into()),
    }
    rustix::fs::fcntl_setfl(&socket, flags & OFlags::NONBLOCK)?;
    Ok(socket)
}

/// Whether a socket listens under this abstract name, and all that do are the program's.
fn is_own_name(name: &[u8]) -> io::Result<bool> {
    let (listeners, own) = (listeners_named(name, &fs::read("/proc/net/unix")?), open_sockets());
    Ok(!listeners.is_empty() && listeners.is_subset(&own))
}

/// Their inodes. The kernel's `table` shows each NUL of a name as `@`.
fn listeners_named(name: &[u8], table: &[u8]) -> HashSet<u64> {
    const LISTENING: &[u8] = b"00010000";
    let ending = [b" @", &name.replace("\0", "@")[..]].concat();
    let inode = |line: &[u8]| match line.strip_suffix(&ending[..])?.fields().collect::<Vec<_>>()[..] {
        [_, _, _, LISTENING, _, _, inode] => inode.to_str().ok()?.parse().ok(),
        _ => None,
    };
    table.split_str("\n").filter_map(inode).collect()
}

fn open_sockets() -> HashSet<u64> {
    let processes = tree::descendants();
    let folders = processes.iter().filter_map(|process| fs::read_dir(format!("/proc/{}/fd", process.live_thread)).ok());
    let inode = |entry: fs::DirEntry| {
        fs::read_link(entry.path()).ok()?.to_str()?.strip_prefix("socket:[")?.strip_suffix(']')?.parse().ok()
    };
    folders.flatten().flatten().filter_map(inode).collect()
}
