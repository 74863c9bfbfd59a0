//! The two folders that a program may write to, emptied after every run.

use std::collections::HashMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::mappings::Mapping;
use crate::sandbox::{Data, Keep, work_dir};

/// Every entry is charged this much at least, so that empty files count too.
const BLOCK: u64 = 4096;
/// Anything nested deeper is too much, as its paths might not fit a system call.
const MAX_DEPTH: usize = 64;

#[derive(Clone)]
pub struct Scratch {
    work: PathBuf,
    temp: PathBuf,
    /// The folders are on a tmpfs of the supervisor's own, whose totals are then theirs.
    own_mount: bool,
}

impl Scratch {
    pub fn create(folder: &Path, own_mount: bool) -> io::Result<Self> {
        let scratch = Self { work: folder.join("work"), temp: folder.join("tmp"), own_mount };
        scratch.folders().iter().try_for_each(fs::create_dir)?;
        Ok(scratch)
    }

    /// The working folder, then the temporary one.
    pub fn folders(&self) -> [&Path; 2] {
        [&self.work, &self.temp]
    }

    /// Whether the file on `device` whose real path is `path` is in one of the folders. A program that has a root
    /// folder of its own reaches them by other paths.
    pub fn holds(&self, device: u64, path: &Path) -> bool {
        if self.own_mount {
            fs::metadata(&self.work).is_ok_and(|found| found.dev() == device)
        } else {
            self.folders().iter().any(|folder| path.starts_with(folder))
        }
    }

    /// The same for the file behind a link in `/proc`.
    pub fn holds_file(&self, handle: &Path) -> bool {
        fs::read_link(handle).is_ok_and(|path| fs::metadata(handle).is_ok_and(|found| self.holds(found.dev(), &path)))
    }

    /// Copies `files` in, and returns the bytes in use that the program is not to be charged for.
    pub fn place(&self, files: &[(PathBuf, Data)]) -> io::Result<u64> {
        for (name, data) in files {
            let target = self.work.join(name);
            fs::create_dir_all(target.parent().unwrap_or(&self.work))?;
            match data {
                Data::File { path, .. } if path.is_dir() => copy_regular_files(path, &target)?,
                Data::File { path, .. } => copy_file(File::open(path)?, &target)?,
                Data::Bytes(bytes) => {
                    let mode = if bytes.starts_with(b"#!") { 0o755 } else { 0o644 };
                    File::options()
                        .write(true)
                        .create(true)
                        .truncate(true)
                        .mode(mode)
                        .open(target)?
                        .write_all(bytes)?;
                }
            }
        }
        Ok(if files.is_empty() && !self.own_mount { 0 } else { self.bytes_used(&[]) })
    }

    pub fn has_dot_files(&self) -> bool {
        let mut entries = fs::read_dir(&self.work).into_iter().flatten().flatten();
        entries.any(|entry| entry.file_name().as_encoded_bytes().starts_with(b"."))
    }

    /// No program is running, so the answer cannot change.
    pub fn is_behind_link(&self, part: &Path) -> bool {
        _ = self.restore_access(&self.work);
        part.ancestors().any(|path| self.work.join(path).is_symlink())
    }

    pub fn copy_out(&self, keep: &Keep) -> io::Result<()> {
        self.restore_access(&self.work)?;
        copy_regular_files(&self.work.join(&keep.part), &keep.into)
    }

    /// The space taken, including by deleted files that one of `processes` still has open or mapped.
    pub fn bytes_used(&self, processes: &[i32]) -> u64 {
        if self.own_mount {
            let used = |totals: rustix::fs::StatVfs| {
                (totals.f_blocks - totals.f_bfree) * totals.f_frsize + (totals.f_files - totals.f_ffree) * BLOCK
            };
            return rustix::fs::statvfs(&self.work).map_or(0, used);
        }
        let mut sizes = HashMap::new();
        let mut folders = vec![(self.work.clone(), 0), (self.temp.clone(), 0)];
        while let Some((folder, depth)) = folders.pop() {
            let entries =
                fs::read_dir(&folder).or_else(|_| self.restore_access(&folder).and_then(|()| fs::read_dir(&folder)));
            for entry in entries.into_iter().flatten().flatten() {
                let Ok(found) =
                    entry.metadata().or_else(|_| self.restore_access(&folder).and_then(|()| entry.metadata()))
                else {
                    continue;
                };
                sizes.insert(found.ino(), found.len() + BLOCK * found.nlink());
                if found.is_dir() && depth == MAX_DEPTH {
                    return u64::MAX;
                } else if found.is_dir() {
                    folders.push((entry.path(), depth + 1));
                }
            }
        }
        for pid in processes {
            for entry in fs::read_dir(format!("/proc/{pid}/fd")).into_iter().flatten().flatten() {
                let is_ours = |file: PathBuf| self.folders().iter().any(|folder| file.starts_with(folder));
                if fs::read_link(entry.path()).is_ok_and(is_ours)
                    && let Ok(found) = fs::metadata(entry.path())
                {
                    sizes.entry(found.ino()).or_insert(found.len());
                }
            }
        }
        let mut mapped = HashMap::new();
        for mapping in processes.iter().flat_map(|&pid| Mapping::all_of(pid)) {
            if mapping.is_of_deleted_file() && self.holds(mapping.device, &mapping.path) {
                let size = mapped.entry(mapping.inode).or_insert(0);
                *size = mapping.end_offset.max(*size);
            }
        }
        // A file's own length is better, where it is known.
        mapped.extend(sizes);
        mapped.into_values().fold(0, u64::saturating_add)
    }

    /// Gives a folder back the permissions that a program took off it. The program may be
    /// running, and swapping the folder for a link, so the change is made to a checked descriptor.
    fn restore_access(&self, folder: &Path) -> io::Result<()> {
        let opened = File::options().read(true).custom_flags(libc::O_PATH | libc::O_DIRECTORY).open(folder)?;
        let handle = format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&opened));
        let real = fs::read_link(&handle)?;
        if !self.folders().iter().any(|own| real.starts_with(own)) {
            return Err(io::ErrorKind::PermissionDenied.into());
        }
        fs::set_permissions(handle, Permissions::from_mode(0o700))
    }

    pub fn wipe(&self) -> io::Result<()> {
        for folder in self.folders() {
            // A program can change the folder's own mode and times, which the next could read.
            fs::set_permissions(folder, Permissions::from_mode(0o755))?;
            let epoch = SystemTime::UNIX_EPOCH;
            File::open(folder)?.set_times(fs::FileTimes::new().set_accessed(epoch).set_modified(epoch))?;
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                if entry.file_type()?.is_dir() {
                    work_dir::remove_tree(&entry.path())
                } else {
                    fs::remove_file(entry.path())
                }?;
            }
        }
        Ok(())
    }
}

/// Links, devices and whatever cannot be read are left out: they could lead outside the sandbox.
fn copy_regular_files(from: &Path, to: &Path) -> io::Result<()> {
    for entry in WalkDir::new(from).follow_root_links(false).into_iter().flatten() {
        let target = if entry.depth() == 0 { to.to_owned() } else { to.join(entry.relative_path()) };
        if entry.file_type().is_dir() {
            fs::create_dir_all(target)?;
        } else if entry.file_type().is_file()
            && let Ok(source) = File::open(entry.path())
        {
            copy_file(source, &target)?;
        }
    }
    Ok(())
}

fn copy_file(mut source: File, target: &Path) -> io::Result<()> {
    let mut copy = File::create(target)?;
    // The target may be there already, with the mode that it had before the run.
    copy.set_permissions(Permissions::from_mode(source.metadata()?.mode() & 0o111 | 0o644))?;
    io::copy(&mut source, &mut copy).map(drop)
}
