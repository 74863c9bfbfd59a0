//! Notices a file of settings whose name is nearly right. Without its settings, programs would be judged by other
//! rules.

use std::path::{Path, PathBuf};

use crate::base::files::{name_of, shown};
use crate::model::{Error, Result};

/// What editors and browsers add to a name, and file managers then hide.
const ADDED_ENDINGS: [&str; 4] = ["txt", "text", "rtf", "toml"];

/// Whether the file at `path` is meant to be called `name`, and is not.
pub fn is_meant_as(path: &Path, name: &str) -> bool {
    let own = name_of(path);
    let is_added = |rest: &str| {
        let mut endings = rest.split('.');
        endings.next() == Some("") && endings.all(|ending| ending.is_empty() || ADDED_ENDINGS.contains(&ending))
    };
    own != name && own.trim().to_ascii_lowercase().strip_prefix(name).is_some_and(is_added) && path.is_file()
}

pub fn find(folder: &Path, name: &str) -> Option<PathBuf> {
    folder.read_dir().ok()?.flatten().map(|entry| entry.path()).filter(|path| is_meant_as(path, name)).min()
}

/// Refuses one in `folder`, unless the file `name` is there too.
pub fn refuse(folder: &Path, name: &str) -> Result<()> {
    match find(folder, name).filter(|_| !folder.join(name).exists()) {
        Some(file) => Err(Error::in_file(shown(&file), format!("it is not read under this name; rename it to {name}"))),
        None => Ok(()),
    }
}

/// For one that lies beside the file `name`. Where letter case does not count, they may be the same file.
pub fn warning(folder: &Path, name: &str) -> Option<String> {
    let file = find(folder, name)?;
    let has_both = folder.read_dir().ok()?.flatten().any(|entry| entry.file_name() == name);
    has_both.then(|| format!("{} is not read, because {name} lies beside it", shown(&file).display()))
}
