//! The teacher's files that are laid over each submission. They are read once, so every student gets the same.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::base::files::{self, shown};
use crate::model::{ByteSize, Context, Error, Result};

const MAX_FILES: usize = 10_000;
const MAX_BYTES: ByteSize = ByteSize::mib(64);
/// A compiler or pytest would take minutes over more.
const MAX_SOURCE: ByteSize = ByteSize::mib(4);

#[derive(Debug, Default)]
pub struct SuppliedFiles {
    /// By their paths from the problem's folder, which are their paths in the submission too.
    pub contents: BTreeMap<PathBuf, Vec<u8>>,
    bytes: u64,
}

impl SuppliedFiles {
    pub fn of_text(name: &str, text: &str) -> Self {
        Self { contents: [(name.into(), text.into())].into(), bytes: text.len() as u64 }
    }

    /// Adds the file `name` of `folder`, or all that is below it.
    pub fn add(&mut self, folder: &Path, name: &Path) -> Result<()> {
        let path = folder.join(name);
        if !path.is_dir() {
            return self.add_file(name.to_owned(), &path);
        }
        for entry in files::walk(&path, true, |_| true) {
            let entry = entry?;
            if entry.file_type().is_file() {
                self.add_file(name.join(entry.relative_path()), entry.path())?;
            }
        }
        Ok(())
    }

    fn add_file(&mut self, name: PathBuf, path: &Path) -> Result<()> {
        if self.contents.contains_key(&name) {
            return Ok(());
        }
        let refuse = |cause: String| Err(Error::in_file(shown(path), cause));
        let found = path.metadata().in_file(shown(path))?;
        let is_source = name.extension().is_some_and(|end| end == "py" || end == "java");
        self.bytes += found.len();
        if !found.is_file() {
            return refuse("it is neither a file nor a folder; take it out of the tests' files".into());
        } else if is_source && found.len() > MAX_SOURCE.0 {
            return refuse(format!("larger than {MAX_SOURCE}, the most for a test file; move its data to a data file"));
        } else if self.bytes > MAX_BYTES.0 || self.contents.len() == MAX_FILES {
            return refuse(format!(
                "the tests may have at most {MAX_FILES} files and {MAX_BYTES}; grant large data under `read` in \
                 [sandbox]"
            ));
        }
        let mut content = Vec::new();
        File::open(path).and_then(|file| file.take(found.len()).read_to_end(&mut content)).in_file(shown(path))?;
        self.contents.insert(name, content);
        Ok(())
    }

    /// Whether a file holds `word`, and not just as part of a longer one.
    pub fn mention(&self, word: &str) -> bool {
        self.contents.values().any(|content| Self::has_word(content, word))
    }

    pub fn has_word(text: &[u8], word: &str) -> bool {
        let is_letter = |at: Option<usize>| {
            at.and_then(|at| text.get(at)).is_some_and(|byte| byte.is_ascii_alphanumeric() || *byte == b'_')
        };
        !word.is_empty()
            && text.find_iter(word).any(|at| !is_letter(at.checked_sub(1)) && !is_letter(Some(at + word.len())))
    }
}
