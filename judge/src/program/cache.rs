//! Finished builds, kept by the hash of all that went into them.
//!
//! An entry appears by a rename, so it is whole or absent. Whoever uses one holds a shared lock on
//! it, and trimming takes only those that it can lock alone. So judges can share the cache.

use std::fs::{self, DirBuilder, File};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::SystemTime;

use crate::base::host;
use crate::identity::{Digest, Precision, Stamp};
use crate::model::ByteSize;

const DEFAULT_SIZE: ByteSize = ByteSize::mib(1024);
/// Charging this for even the smallest entry bounds their number, and so the cost of trimming.
const MIN_ENTRY: ByteSize = ByteSize::kib(256);
const ADDITIONS_PER_TRIM: usize = 256;
const DRAFT_PREFIX: &str = "draft-";
/// Holds a hash of the entry's other files, which shows if a cleaner, a power cut or a person changed any.
const SEAL: &str = "seal";
/// A larger file, such as a precompiled header, is sealed by its size and time. Reading it would undo the saving.
const MAX_HASHED: ByteSize = ByteSize::mib(32);
const NOTE: &str = "note";

pub struct Cache {
    folder: PathBuf,
    pub size: ByteSize,
    /// Why builds go to a temporary folder instead of the user's cache.
    pub refusal: Option<String>,
    additions: AtomicUsize,
}

/// A folder in the cache, which stays for as long as this does.
#[derive(Debug)]
pub struct CacheEntry {
    pub folder: PathBuf,
    lock: File,
    /// The files as they were when the entry was handed out.
    stamps: Vec<(PathBuf, Option<Stamp>)>,
}

impl Cache {
    /// Opens the user's cache, or one in `temporary` if the user has nowhere to write.
    pub fn open(size: Option<ByteSize>, temporary: &Path) -> Self {
        let prepare = |folder: PathBuf| {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
            match made.and_then(|()| Ok(rustix::fs::access(&folder, rustix::fs::Access::WRITE_OK)?)) {
                Ok(()) => Ok(folder),
                Err(cause) => Err(format!("cannot write to {}: {cause}", folder.display())),
            }
        };
        let own = host::cache_folder()
            .ok_or("there is no home folder".to_owned())
            .and_then(|base| prepare(base.join("builds")));
        Self {
            refusal: own.as_ref().err().cloned(),
            folder: own.unwrap_or_else(|_| temporary.join("builds")),
            size: size.unwrap_or(DEFAULT_SIZE),
            additions: AtomicUsize::new(0),
        }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, key: Digest) -> Option<CacheEntry> {
        let mut entry = CacheEntry::lock(self.path_of(key)).ok()?;
        entry.take_stamps();
        if fs::read_to_string(entry.folder.join(SEAL)).is_ok_and(|seal| Some(seal) == entry.seal().ok()) {
            return Some(entry);
        }
        drop(entry);
        self.remove_if_unused(&self.path_of(key));
        None
    }

    /// An empty folder to build in. Trimming removes it if it is never committed.
    pub fn draft(&self) -> io::Result<CacheEntry> {
        fs::create_dir_all(&self.folder)?;
        self.additions.fetch_add(1, Ordering::Relaxed);
        loop {
            let folder = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(&self.folder)?.keep();
            match CacheEntry::lock(folder) {
                // Another judge trimmed it before it was locked.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                locked => return locked,
            }
        }
    }

    /// With no key, or if another judge has just committed the same build, the draft serves this judge as it is.
    pub fn commit(&self, mut draft: CacheEntry, key: Option<Digest>) -> CacheEntry {
        draft.take_stamps();
        if let Some(place) = key.map(|key| self.path_of(key)) {
            let sealed = draft.seal().and_then(|seal| fs::write(draft.folder.join(SEAL), seal));
            if sealed.and_then(|()| fs::rename(&draft.folder, &place)).is_ok() {
                draft.folder = place;
            }
        }
        if self.additions.load(Ordering::Relaxed) >= ADDITIONS_PER_TRIM {
            self.trim();
        }
        draft
    }

    /// The text that was last noted under `key`.
    pub fn recall(&self, key: Digest) -> Option<String> {
        fs::read_to_string(self.get(key)?.folder.join(NOTE)).ok()
    }

    /// Keeps a short text that was costly to work out. Failing to only costs that work again.
    pub fn remember(&self, key: Digest, text: &str) {
        self.remove_if_unused(&self.path_of(key));
        if let Ok(draft) = self.draft()
            && fs::write(draft.folder.join(NOTE), text).is_ok()
        {
            self.commit(draft, Some(key));
        }
    }

    fn path_of(&self, key: Digest) -> PathBuf {
        self.folder.join(key.short_hex())
    }

    /// Removes abandoned drafts, and the least recently used entries that do not fit.
    fn trim(&self) {
        if self.additions.swap(0, Ordering::Relaxed) == 0 {
            return;
        }
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut by_use: Vec<_> =
            entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry))).collect();
        by_use.sort_by_key(|(used, _)| std::cmp::Reverse(*used));
        let mut total = 0;
        for (_, entry) in by_use {
            let is_draft = entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes());
            total += if is_draft { 0 } else { size_of_files(&entry.path()).max(MIN_ENTRY.0) };
            if is_draft || total > self.size.0 {
                self.remove_if_unused(&entry.path());
            }
        }
    }

    fn remove_if_unused(&self, entry: &Path) {
        if let Ok(lock) = File::open(entry)
            && lock.try_lock().is_ok()
            && let Ok(locked) = lock.metadata()
            // Another judge may have replaced it between the opening and the locking.
            && entry.metadata().is_ok_and(|found| found.ino() == locked.ino())
        {
            // Renamed first, so that no one finds half of it.
            let doomed = self.folder.join(format!("{DRAFT_PREFIX}{}", locked.ino()));
            _ = fs::rename(entry, &doomed).and_then(|()| fs::remove_dir_all(doomed));
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.trim();
    }
}

impl CacheEntry {
    fn lock(folder: PathBuf) -> io::Result<Self> {
        let entry = Self { lock: File::open(&folder)?, folder, stamps: Vec::new() };
        entry.lock.lock_shared()?;
        if !entry.is_in_place() {
            return Err(io::ErrorKind::NotFound.into());
        }
        _ = entry.lock.set_modified(SystemTime::now());
        Ok(entry)
    }

    /// Whether its path still leads to the folder that is locked.
    pub fn is_in_place(&self) -> bool {
        let inodes = [self.lock.metadata(), self.folder.metadata()].map(|found| found.map(|found| found.ino()).ok());
        inodes[0].is_some() && inodes[0] == inodes[1]
    }

    /// Whether nothing has been changed or removed since it was handed out.
    pub fn is_intact(&self) -> bool {
        self.is_in_place() && self.stamps.iter().all(|(name, stamp)| self.stamp_of(name) == *stamp)
    }

    fn stamp_of(&self, name: &Path) -> Option<Stamp> {
        Stamp::of(&self.folder.join(name), Precision::AnyChange)
    }

    fn take_stamps(&mut self) {
        let names = files_in(&self.folder).map(|file| file.relative_path().to_owned());
        self.stamps = names.map(|name| (name.clone(), self.stamp_of(&name))).collect();
    }

    fn seal(&self) -> io::Result<String> {
        let describe = |(name, _): &(PathBuf, _)| {
            let path = self.folder.join(name);
            let found = path.metadata()?;
            let content = if found.len() > MAX_HASHED.0 {
                Digest::of(&Stamp::of(&path, Precision::Modification))
            } else {
                Digest::of_file(&path)?
            };
            Ok(Digest::of(&(name.as_os_str().as_encoded_bytes(), found.mode() & 0o500, content)))
        };
        Ok(Digest::of(&self.stamps.iter().map(describe).collect::<io::Result<Vec<_>>>()?).short_hex())
    }
}

/// All but the seal, in a fixed order.
fn files_in(entry: &Path) -> impl Iterator<Item = walkdir::DirEntry> {
    let all = walkdir::WalkDir::new(entry).sort_by_file_name().into_iter().flatten();
    all.filter(|found| found.file_type().is_file() && found.relative_path() != Path::new(SEAL))
}

fn size_of_files(entry: &Path) -> u64 {
    files_in(entry).filter_map(|file| file.metadata().ok()).map(|found| found.len()).sum()
}
