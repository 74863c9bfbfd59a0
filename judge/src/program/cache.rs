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
/// Holds the size of the entry's other files, which shows if a cleaner or a power cut took any.
const SEAL: &str = "size";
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
pub struct Entry {
    pub folder: PathBuf,
    _lock: File,
}

impl Cache {
    /// Opens the user's cache, or one in `temporary` if the user has nowhere to write.
    pub fn open(size: Option<ByteSize>, temporary: &Path) -> Self {
        let configured = std::env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
        let base = configured.or_else(|| Some(std::env::home_dir()?.join(".cache")));
        let prepare = |folder: PathBuf| {
            let made = DirBuilder::new().recursive(true).mode(0o700).create(&folder);
            match made.and_then(|()| Ok(rustix::fs::access(&folder, rustix::fs::Access::WRITE_OK)?)) {
                Ok(()) => Ok(folder),
                Err(cause) => Err(format!("cannot write to {}: {cause}", folder.display())),
            }
        };
        let own = base.ok_or("there is no home folder".to_owned()).and_then(|base| prepare(base.join("judge/builds")));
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

    pub fn get(&self, key: blake3::Hash) -> Option<Entry> {
        let entry = Entry::lock(self.path_of(key)).ok()?;
        if fs::read_to_string(entry.folder.join(SEAL))
            .is_ok_and(|seal| seal == size_of_files(&entry.folder).to_string())
        {
            return Some(entry);
        }
        drop(entry);
        self.remove_if_unused(&self.path_of(key));
        None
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
        let sealed = fs::write(draft.folder.join(SEAL), size_of_files(&draft.folder).to_string());
        if sealed.and_then(|()| fs::rename(&draft.folder, self.path_of(key))).is_ok() {
            draft.folder = self.path_of(key);
        }
        if self.additions.load(Ordering::Relaxed) >= ADDITIONS_PER_TRIM {
            self.trim();
        }
        draft
    }

    /// The text that was last noted under `key`.
    pub fn recall(&self, key: blake3::Hash) -> Option<String> {
        fs::read_to_string(self.get(key)?.folder.join(NOTE)).ok()
    }

    /// Keeps a short text that was costly to work out. Failing to only costs that work again.
    pub fn remember(&self, key: blake3::Hash, text: &str) {
        self.remove_if_unused(&self.path_of(key));
        if let Ok(draft) = self.draft()
            && fs::write(draft.folder.join(NOTE), text).is_ok()
        {
            self.commit(draft, key);
        }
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
            total += if is_draft { 0 } else { size_of_files(&entry.path()).max(LEAST_ENTRY.0) };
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

fn size_of_files(entry: &Path) -> u64 {
    let seal = entry.join(SEAL);
    let entries = walkdir::WalkDir::new(entry).into_iter().flatten();
    let entries = entries.filter(|entry| entry.file_type().is_file() && entry.path() != seal);
    entries.filter_map(|entry| entry.metadata().ok()).map(|found| found.len()).sum()
}
