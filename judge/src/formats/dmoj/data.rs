//! Where the files are that `init.yml` names.

use std::path::{Path, PathBuf};

use crate::formats::inner_files::file_in;

pub struct Data<'a> {
    pub folder: &'a Path,
    /// Unpacked.
    pub archive: Option<&'a Path>,
}

impl Data<'_> {
    /// A file in the folder hides one in the archive.
    pub fn file(&self, name: &str) -> Result<PathBuf, String> {
        let zipped = || file_in(self.archive?, name).ok();
        file_in(self.folder, name).or_else(|fault| zipped().ok_or(fault))
    }
}
