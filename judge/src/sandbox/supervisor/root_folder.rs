//! A read-only root folder that holds only what a program was granted.
//!
//! The program enters it with `chroot`. It cannot leave: it has no capabilities for that, no
//! descriptor of an outside folder, and no way to make a user namespace.

use std::collections::BTreeSet;
use std::ffi::CString;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use rustix::mount::{MountFlags, UnmountFlags, mount, mount_bind, mount_bind_recursive, unmount};

use super::private_temp::MACHINE_TEMP;
use super::scratch::Scratch;
use crate::sandbox::Request;
use crate::sandbox::access::{Grant, USER_NAME};

pub const DEVICES: [&str; 5] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"];
const DEVICE_LINKS: [(&str, &str); 4] = [
    ("/dev/fd", "/proc/self/fd"),
    ("/dev/stdin", "/proc/self/fd/0"),
    ("/dev/stdout", "/proc/self/fd/1"),
    ("/dev/stderr", "/proc/self/fd/2"),
];
const WORK: &str = "/.judge/work";
/// The program's private temporary folder stands in for each of these, and for any other of the machine's that holds no
/// grant.
const TEMP: [&str; 2] = ["/tmp", "/dev/shm"];
/// Grants below those folders are mounted here instead, and linked to from there.
const DISPLACED: &str = "/.judge/tmp";

/// The working and temporary folders as the program sees them.
pub fn scratch_folders() -> [&'static Path; 2] {
    [WORK, TEMP[0]].map(Path::new)
}

pub struct RootFolder {
    root: PathBuf,
    displaced: BTreeSet<PathBuf>,
}

impl RootFolder {
    /// `writable` are those of the scratch folders that the program may change. `ids` are its user and group.
    pub fn build(
        parent: &Path,
        Request { access, folder_alias, .. }: &Request,
        scratch: &Scratch,
        writable: &[&Path],
        ids: (u32, u32),
    ) -> io::Result<Self> {
        let mut folder = Self { root: tempfile::tempdir_in(parent)?.keep(), displaced: BTreeSet::new() };
        mount("tmpfs", &folder.root, "tmpfs", MountFlags::NOSUID, c"mode=755")?;
        for device in DEVICES {
            mount_bind(device, folder.mount_point(device.as_ref(), false)?)?;
        }
        for (path, target) in DEVICE_LINKS {
            symlink(target, folder.inside(path.as_ref()))?;
        }
        // Before anything is mounted, so that these cannot be written to the machine's own `/etc`.
        for (path, text) in account_files(ids) {
            let covers = |grant: &Grant| !matches!(grant, Grant::Names(_)) && Path::new(path).starts_with(grant.path());
            if !access.0.iter().any(covers) {
                fs::write(folder.mount_point(path.as_ref(), false)?, text)?;
            }
        }
        for grant in &access.0 {
            folder.add(grant).map_err(|error| io::Error::other(format!("{}: {error}", grant.path().display())))?;
        }
        mount_bind_recursive("/proc", folder.mount_point("/proc".as_ref(), true)?)?;

        let [work, temp] = scratch.folders();
        let mut own = vec![(work, folder.mount_point(WORK.as_ref(), true)?)];
        if let Some(alias) = folder_alias {
            own.push((work, folder.mount_point(alias, true)?));
        }
        let is_free = |path: &&str| {
            !access.0.iter().any(|grant| grant.path().starts_with(path) || Path::new(path).starts_with(grant.path()))
        };
        for path in MACHINE_TEMP.into_iter().filter(|path| TEMP.contains(path) || is_free(path)) {
            own.push((temp, folder.mount_point(path.as_ref(), true)?));
        }
        make_read_only(&folder.root)?;
        for (source, target) in own {
            mount_bind(source, &target)?;
            if !writable.contains(&source) {
                make_read_only(&target)?;
            }
        }
        Ok(folder)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Makes the displaced grants appear under their own paths, in a freshly emptied scratch folder.
    pub fn link_into(&self, scratch: &Scratch) -> io::Result<()> {
        let [_, temp] = scratch.folders();
        self.displaced.iter().try_for_each(|name| symlink(Path::new(DISPLACED).join(name), temp.join(name)))
    }

    fn add(&mut self, grant: &Grant) -> io::Result<()> {
        let mut path = grant.path().to_owned();
        if let Some(rest) = TEMP.iter().find_map(|folder| grant.path().strip_prefix(folder).ok()) {
            self.displaced.extend(rest.iter().next().map(PathBuf::from));
            path = Path::new(DISPLACED).join(rest);
        }
        match grant {
            Grant::Names(_) => self.mount_point(&path, true).map(drop),
            Grant::Link { target, .. } => {
                self.mount_point(path.parent().unwrap_or(&path), true)?;
                symlink(target, self.inside(&path))
            }
            Grant::Read { path: source, is_dir, .. } => {
                Ok(mount_bind_recursive(source, self.mount_point(&path, *is_dir)?)?)
            }
        }
    }

    fn inside(&self, path: &Path) -> PathBuf {
        self.root.join(path.strip_prefix("/").unwrap_or(path))
    }

    fn mount_point(&self, path: &Path, is_dir: bool) -> io::Result<PathBuf> {
        let point = self.inside(path);
        if is_dir {
            fs::create_dir_all(&point)?;
        } else {
            fs::create_dir_all(point.parent().unwrap_or(&self.root))?;
            File::create_new(&point)?;
        }
        Ok(point)
    }
}

impl Drop for RootFolder {
    fn drop(&mut self) {
        _ = unmount(&self.root, UnmountFlags::DETACH);
        _ = fs::remove_dir(&self.root);
    }
}

/// Lets a program look up its own account, and no one else's.
fn account_files((user, group): (u32, u32)) -> [(&'static str, String); 2] {
    let account = |id| format!("{USER_NAME}:x:{id}:{group}::{WORK}:/bin/sh\n");
    // `getlogin` looks up the id that the session logged in with.
    let login = fs::read_to_string("/proc/self/loginuid").ok().and_then(|id| id.parse().ok());
    let login = login.filter(|&id| id != user && id != u32::MAX);
    let accounts = std::iter::once(user).chain(login).map(account).collect();
    [("/etc/passwd", accounts), ("/etc/group", format!("{USER_NAME}:x:{group}:\n"))]
}

fn make_read_only(root: &Path) -> io::Result<()> {
    let root = CString::new(root.as_os_str().as_bytes())?;
    let change = libc::mount_attr {
        attr_set: libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID,
        attr_clr: 0,
        propagation: 0,
        userns_fd: 0,
    };
    // SAFETY: both pointers are to live values, and the size is that of the structure passed.
    let result = unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            root.as_ptr(),
            libc::AT_RECURSIVE,
            &change,
            size_of_val(&change),
        )
    };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
