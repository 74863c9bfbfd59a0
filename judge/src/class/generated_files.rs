//! The files that the judge writes into a folder which may also hold the user's. Only changed ones are
//! written again, and those that are no longer wanted are removed.

use std::collections::{BTreeSet, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use crate::base::destination;
use crate::model::Result;

pub struct GeneratedFiles {
    root: PathBuf,
    /// The file that names what was put here last time, with a NUL after each path. All else is the user's.
    list: PathBuf,
    wanted: BTreeSet<PathBuf>,
    written_in: HashSet<PathBuf>,
}

impl GeneratedFiles {
    pub fn new(root: PathBuf, list: PathBuf) -> Self {
        Self { root, list, wanted: BTreeSet::new(), written_in: HashSet::new() }
    }

    pub fn put(&mut self, relative: &Path, content: &[u8]) -> Result<()> {
        let path = self.root.join(relative);
        if !fs::read(&path).is_ok_and(|old| old == content) {
            let folder = path.parent().unwrap_or(&self.root);
            if self.written_in.insert(folder.to_owned()) {
                destination::remove_drafts(folder);
            }
            destination::write(&path, |out| out.write_all(content))?;
        }
        self.wanted.insert(relative.to_owned());
        Ok(())
    }

    /// Removes what was put there before but not this time, such as a file that a resubmission no longer has.
    pub fn finish(self) -> Result<()> {
        let listed = fs::read(&self.list).unwrap_or_default();
        let before = listed.split(|&byte| byte == 0).map(|path| Path::new(OsStr::from_bytes(path)));
        let is_inside = |path: &Path| path.components().all(|part| matches!(part, Component::Normal(_)));
        for stale in before.filter(|path| !self.wanted.contains(*path) && is_inside(path)) {
            _ = fs::remove_file(self.root.join(stale));
            // This stops at the first folder that is not empty.
            _ = stale.ancestors().skip(1).try_for_each(|folder| fs::remove_dir(self.root.join(folder)));
        }
        destination::write(&self.list, |out| {
            self.wanted.iter().try_for_each(|path| out.write_all(&[path.as_os_str().as_bytes(), b"\0"].concat()))
        })
    }
}

/// `text` as one plain part of a path. Texts that differ stay different.
pub fn file_name_for(text: &str) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "-_.@".contains(character);
    let plain: String =
        text.chars().take(50).map(|character| if is_plain(character) { character } else { '_' }).collect();
    let plain = plain.trim_start_matches(['.', '-', '@']);
    if plain == text && !plain.is_empty() {
        plain.to_owned()
    } else {
        format!("{plain}~{}", &blake3::hash(text.as_bytes()).to_hex()[..8])
    }
}
