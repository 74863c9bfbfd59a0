//! Bytes on their way to or from a program: in memory while small, in a file otherwise.

use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Data {
    Bytes(Vec<u8>),
    File {
        path: PathBuf,
        /// Present for a temporary file, which goes when its last holder does.
        #[serde(skip)]
        owner: Option<Arc<RemoveOnDrop>>,
    },
}

#[derive(Debug)]
pub struct RemoveOnDrop(PathBuf);

impl Drop for RemoveOnDrop {
    fn drop(&mut self) {
        _ = std::fs::remove_file(&self.0);
    }
}

impl Data {
    pub const EMPTY: Self = Self::Bytes(Vec::new());
    /// Longer data belongs in a file.
    pub const MAX_IN_MEMORY: usize = 64 << 10;

    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::File { path: path.into(), owner: None }
    }

    pub fn temporary(path: &Path) -> Self {
        Self::File { path: path.into(), owner: Some(Arc::new(RemoveOnDrop(path.into()))) }
    }

    pub fn open(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Bytes(bytes) => Box::new(bytes.as_slice()),
            Self::File { path, .. } => Box::new(File::open(path)?),
        })
    }

    /// The first `count` bytes, or fewer if that is all.
    pub fn start(&self, count: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        self.open()?.take(count as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    pub fn write_to(&self, out: &mut dyn io::Write) -> io::Result<()> {
        io::copy(&mut self.open()?, out).map(drop)
    }

    /// Whether the file at `path` holds the same bytes.
    pub fn is_in(&self, path: &Path) -> bool {
        let hash = |data: &Self| Some(blake3::Hasher::new().update_reader(data.open().ok()?).ok()?.finalize());
        hash(self).is_some_and(|own| hash(&Self::file(path)) == Some(own))
    }

    pub fn copy_to(&self, target: &mut File) -> io::Result<u64> {
        match self {
            Self::Bytes(bytes) => io::copy(&mut bytes.as_slice(), target),
            Self::File { path, .. } => io::copy(&mut File::open(path)?, target),
        }
    }
}
