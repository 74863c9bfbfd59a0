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

use crate::model::ByteSize;

const DEFAULT_SIZE: ByteSize = ByteSize::mib(1024);
/// Charging this for even the smallest entry bounds their number, and so the cost of trimming.
const LEAST_ENTRY: ByteSize = ByteSize::kib(256);
const ADDITIONS_PER_TRIM: usize = 256;
const DRAFT_PREFIX: &str = "draft-";

pub struct Cache {
    folder: PathBuf,
    size: ByteSize,
    additions: AtomicUsize,
}

/// A folder in the cache, which stays for as long as this does.
#[derive(Debug)]
pub struct Entry {
    pub folder: PathBuf,
    _lock: File,
}

impl Cache {
    /// Opens the user's cache, or one in `temporary` if the user has nowhere to write.
    pub fn open(size: Option<ByteSize>, temporary: &Path) -> Self {
        let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let base = configured.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let folder = base.map_or_else(|| temporary.join("builds"), |base| base.join("judge/builds"));
        let is_usable = DirBuilder::new().recursive(true).mode(0o700).create(&folder).is_ok()
            && rustix::fs::access(&folder, rustix::fs::Access::WRITE_OK).is_ok();
        let folder = if is_usable { folder } else { temporary.join("builds") };
        Self { folder, size: size.unwrap_or(DEFAULT_SIZE), additions: AtomicUsize::new(0) }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn get(&self, key: blake3::Hash) -> Option<Entry> {
        Entry::lock(self.path_of(key)).ok()
    }

    /// An empty folder to build in. Trimming removes it if it is never committed.
    pub fn draft(&self) -> io::Result<Entry> {
        fs::create_dir_all(&self.folder)?;
        self.additions.fetch_add(1, Ordering::Relaxed);
        loop {
            let folder = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(&self.folder)?.keep();
            match Entry::lock(folder) {
                // Another judge trimmed it before it was locked.
                Err(error) if error.kind() == io::ErrorKind::NotFound => {}
                locked => return locked,
            }
        }
    }

    /// If another judge has just committed the same build, the draft serves this one as it is.
    pub fn commit(&self, mut draft: Entry, key: blake3::Hash) -> Entry {
        if fs::rename(&draft.folder, self.path_of(key)).is_ok() {
            draft.folder = self.path_of(key);
        }
        if self.additions.load(Ordering::Relaxed) >= ADDITIONS_PER_TRIM {
            self.trim();
        }
        draft
    }

    fn path_of(&self, key: blake3::Hash) -> PathBuf {
        self.folder.join(&key.to_hex()[..32])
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
            total += if is_draft { 0 } else { size_of_folder(&entry.path()).max(LEAST_ENTRY.0) };
            if (is_draft || total > self.size.0)
                && let Ok(lock) = File::open(entry.path())
                && lock.try_lock().is_ok()
            {
                // Renamed first, so that no one finds half of it.
                let doomed =
                    self.folder.join(format!("{DRAFT_PREFIX}{}", lock.metadata().map_or(0, |found| found.ino())));
                _ = fs::rename(entry.path(), &doomed).and_then(|()| fs::remove_dir_all(doomed));
            }
        }
    }
}

impl Drop for Cache {
    fn drop(&mut self) {
        self.trim();
    }
}

impl Entry {
    fn lock(folder: PathBuf) -> io::Result<Self> {
        let lock = File::open(&folder)?;
        lock.lock_shared()?;
        if lock.metadata()?.ino() != folder.metadata()?.ino() {
            return Err(io::ErrorKind::NotFound.into());
        }
        _ = lock.set_modified(SystemTime::now());
        Ok(Self { folder, _lock: lock })
    }
}

fn size_of_folder(folder: &Path) -> u64 {
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    entries.filter_map(|entry| entry.metadata().ok()).map(|found| found.len()).sum()
}
