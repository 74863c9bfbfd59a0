//! Reads the arguments of a system call that a program's thread is held in.

use std::ffi::{OsStr, c_long};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use libc::*;
use rustix::fs::{Mode, OFlags, Timespec, Timestamps};
use rustix::io::Errno;

/// Newer than the `libc` crate's tables; the number is the same on every architecture.
pub const FCHMODAT2: c_long = 452;
/// Stands for the working folder where a call takes a folder's descriptor.
pub const HERE: u64 = AT_FDCWD as u64;

/// Which of a call's arguments name a file.
#[derive(Clone, Copy)]
pub enum PathArgument {
    Plain(usize),
    /// The argument before it is the descriptor of the folder at which it starts.
    At(usize),
    /// A socket's address. The argument after it is its length.
    Socket(usize),
}

/// The calls that name files.
pub const PATH_CALLS: &[(&[c_long], &[PathArgument])] = {
    use PathArgument::*;
    &[
        (&[SYS_openat, SYS_mkdirat, SYS_mknodat, SYS_unlinkat, SYS_readlinkat, SYS_execveat], &[At(1)]),
        (&[SYS_newfstatat, SYS_statx, SYS_faccessat, SYS_faccessat2], &[At(1)]),
        (&[SYS_fchmodat, FCHMODAT2, SYS_fchownat, SYS_utimensat], &[At(1)]),
        (&[SYS_renameat, SYS_renameat2, SYS_linkat], &[At(1), At(3)]),
        (&[SYS_symlinkat], &[Plain(0), At(2)]),
        (&[SYS_chdir, SYS_execve, SYS_truncate, SYS_statfs], &[Plain(0)]),
        (&[SYS_getxattr, SYS_lgetxattr, SYS_listxattr, SYS_llistxattr], &[Plain(0)]),
        (&[SYS_bind, SYS_connect], &[Socket(1)]),
        #[cfg(target_arch = "x86_64")]
        (&[SYS_open, SYS_creat, SYS_mkdir, SYS_mknod, SYS_rmdir, SYS_unlink, SYS_readlink], &[Plain(0)]),
        #[cfg(target_arch = "x86_64")]
        (&[SYS_stat, SYS_lstat, SYS_access, SYS_chmod, SYS_chown, SYS_lchown], &[Plain(0)]),
        #[cfg(target_arch = "x86_64")]
        (&[SYS_rename, SYS_link, SYS_symlink], &[Plain(0), Plain(1)]),
    ]
};

pub enum SocketAddress {
    Path(PathBuf),
    Abstract(Vec<u8>),
}

/// The thread that made a call.
pub struct Caller(pub u32);

impl Caller {
    /// The files that the call names, as absolute paths.
    pub fn named_paths(&self, call: c_long, arguments: [u64; 6]) -> Vec<(PathArgument, PathBuf)> {
        let named = |&argument: &PathArgument| {
            let (folder, path) = match argument {
                PathArgument::Plain(index) => (HERE, self.path(arguments[index]).ok()?),
                PathArgument::At(index) => (arguments[index - 1], self.path(arguments[index]).ok()?),
                PathArgument::Socket(index) => match self.socket_address(arguments[index], arguments[index + 1]) {
                    Ok(SocketAddress::Path(path)) => (HERE, path),
                    _ => return None,
                },
            };
            match path {
                _ if path.as_os_str().is_empty() => None,
                _ if path.is_absolute() => Some((argument, path)),
                _ => Some((argument, fs::read_link(self.handle(folder)).ok()?.join(path))),
            }
        };
        let of_call = PATH_CALLS.iter().filter(|(calls, _)| calls.contains(&call));
        of_call.flat_map(|(_, arguments)| *arguments).filter_map(named).collect()
    }

    /// A path that leads to what the thread has open under this descriptor.
    pub fn handle(&self, descriptor: u64) -> PathBuf {
        match descriptor as i32 {
            AT_FDCWD => format!("/proc/{}/cwd", self.0).into(),
            descriptor => format!("/proc/{}/fd/{descriptor}", self.0).into(),
        }
    }

    /// The flags with which the thread has this descriptor open.
    pub fn flags_of(&self, descriptor: u64) -> io::Result<OFlags> {
        let listing = fs::read_to_string(format!("/proc/{}/fdinfo/{}", self.0, descriptor as i32))?;
        let flags = listing.lines().find_map(|line| u32::from_str_radix(line.strip_prefix("flags:")?.trim(), 8).ok());
        Ok(OFlags::from_bits_retain(flags.ok_or(Errno::BADF)?))
    }

    /// Opens what an `*at` call names. An empty path names the descriptor itself.
    pub fn open(&self, descriptor: u64, path: &Path, at_flags: u64) -> io::Result<OwnedFd> {
        let own = PathBuf::from(format!("/proc/{}", self.0));
        let mut flags = OFlags::PATH | OFlags::CLOEXEC;
        let target = match path.strip_prefix("/proc/self") {
            Ok(rest) => own.join(rest),
            Err(_) if path.as_os_str().is_empty() => self.handle(descriptor),
            Err(_) => {
                flags.set(OFlags::NOFOLLOW, at_flags & AT_SYMLINK_NOFOLLOW as u64 != 0);
                path.strip_prefix("/")
                    .map_or_else(|_| self.handle(descriptor).join(path), |it| own.join("root").join(it))
            }
        };
        Ok(rustix::fs::open(target, flags, Mode::empty())?)
    }

    /// Empty for a null pointer.
    pub fn path(&self, address: u64) -> io::Result<PathBuf> {
        let mut buffer = [0; PATH_MAX as usize];
        if address != 0 {
            self.memory()?.read_at(&mut buffer, address)?;
        }
        Ok(path_in(&buffer))
    }

    pub fn socket_address(&self, address: u64, length: u64) -> io::Result<SocketAddress> {
        let mut buffer = [0; size_of::<sockaddr_un>()];
        let bytes = buffer.get_mut(..length as u32 as usize).ok_or(Errno::INVAL)?;
        self.read(address, bytes)?;
        match bytes.strip_prefix(&(AF_UNIX as sa_family_t).to_ne_bytes()) {
            Some([0, name @ ..]) => Ok(SocketAddress::Abstract(name.to_vec())),
            Some(path @ [_, ..]) => Ok(SocketAddress::Path(path_in(path))),
            _ => Err(Errno::INVAL.into()),
        }
    }

    pub fn timestamps(&self, address: u64) -> io::Result<Timestamps> {
        let mut words = [0, UTIME_NOW, 0, UTIME_NOW].map(i64::to_ne_bytes);
        if address != 0 {
            self.read(address, words.as_flattened_mut())?;
        }
        let [read_seconds, read_nanos, write_seconds, write_nanos] = words.map(i64::from_ne_bytes);
        Ok(Timestamps {
            last_access: Timespec { tv_sec: read_seconds, tv_nsec: read_nanos },
            last_modification: Timespec { tv_sec: write_seconds, tv_nsec: write_nanos },
        })
    }

    pub fn word_at(&self, address: u64) -> Option<u64> {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes).ok().map(|()| u64::from_ne_bytes(bytes))
    }

    pub fn read(&self, address: u64, bytes: &mut [u8]) -> io::Result<()> {
        self.memory()?.read_exact_at(bytes, address)
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        File::options().write(true).open(format!("/proc/{}/mem", self.0))?.write_all_at(bytes, address)
    }

    fn memory(&self) -> io::Result<File> {
        File::open(format!("/proc/{}/mem", self.0))
    }
}

fn path_in(bytes: &[u8]) -> PathBuf {
    OsStr::from_bytes(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into()
}

/// A path that leads to exactly this open file.
pub fn handle_of(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}
