//! Keeps a folder that the judge owns in step with what it should hold, touching only what differs.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::model::{Context, Result};
use crate::report::destination;

pub struct Mirror {
    root: PathBuf,
    wanted: HashSet<PathBuf>,
}

impl Mirror {
    pub fn new(root: PathBuf) -> Self {
        Self { root, wanted: HashSet::new() }
    }

    pub fn put(&mut self, relative: &Path, content: &[u8]) -> Result<()> {
        let path = self.root.join(relative);
        if !fs::read(&path).is_ok_and(|old| old == content) {
            let folder = path.parent().unwrap_or(&self.root);
            fs::create_dir_all(folder).cannot(format_args!("make the folder {}", folder.display()))?;
            destination::write(&path, |out| out.write_all(content))?;
        }
        self.wanted.insert(path);
        Ok(())
    }

    /// Removes what was not put there this time, such as a file that a resubmission no longer has.
    pub fn finish(self) {
        for entry in walkdir::WalkDir::new(&self.root).min_depth(1).contents_first(true).into_iter().flatten() {
            if entry.file_type().is_dir() {
                // This fails unless it is empty.
                _ = fs::remove_dir(entry.path());
            } else if !self.wanted.contains(entry.path()) {
                _ = fs::remove_file(entry.path());
            }
        }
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
