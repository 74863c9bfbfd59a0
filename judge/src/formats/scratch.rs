//! Temporary folders, for what a package holds in a zip or within another file. They last as long as this does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use parking_lot::Mutex;

use crate::base::archive;
use crate::model::{ByteSize, Context, Result};

/// A folder that is removed when this is dropped.
pub type TempFolder = Box<dyn AsRef<Path> + Send + Sync>;

pub struct Scratch {
    new_folder: fn() -> io::Result<TempFolder>,
    /// By the path of what each was made from.
    folders: Mutex<BTreeMap<PathBuf, TempFolder>>,
    /// What the zips that lie in other zips may still unpack to, all together.
    room: Mutex<ByteSize>,
}

fn path_of(folder: &TempFolder) -> &Path {
    (**folder).as_ref()
}

impl Scratch {
    pub fn new(new_folder: fn() -> io::Result<TempFolder>) -> Self {
        Self { new_folder, folders: Mutex::default(), room: Mutex::new(archive::Options::default().most_bytes) }
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.folders.lock().values().any(|folder| path.starts_with(path_of(folder)))
    }

    /// The folder of `source`, which is made and given to `fill` only the first time.
    fn filled(&self, source: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let mut folders = self.folders.lock();
        if !folders.contains_key(source) {
            let folder = (self.new_folder)().cannot("make a temporary folder; check TMPDIR")?;
            fill(path_of(&folder))?;
            folders.insert(source.to_owned(), folder);
        }
        Ok(path_of(&folders[source]).to_owned())
    }

    pub fn folder_for(&self, source: &Path) -> Result<PathBuf> {
        self.filled(source, |_| Ok(()))
    }

    /// Gives the folder of `source` a file. One that is there is left as it is, since a run may be reading it.
    pub fn write(&self, source: &Path, name: &str, content: impl AsRef<[u8]>) -> Result<PathBuf> {
        let path = self.folder_for(source)?.join(name);
        if !path.exists() {
            let written = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, content));
            written.cannot("write a temporary file; check TMPDIR")?;
        }
        Ok(path)
    }

    /// Into a folder called `name`.
    pub fn unpack(&self, zip: &Path, name: &str, options: impl FnOnce() -> archive::Options) -> Result<PathBuf> {
        let is_nested = self.holds(zip);
        let fill = |top: &Path| {
            let (mut room, options) = (self.room.lock(), options());
            let most_bytes = if is_nested { *room } else { options.most_bytes };
            archive::unpack(zip, &top.join(name), archive::Options { most_bytes, ..options })?;
            if is_nested {
                let sizes = walkdir::WalkDir::new(top).into_iter().flatten().flat_map(|entry| entry.metadata());
                room.0 = room.0.saturating_sub(sizes.map(|found| found.len()).sum());
            }
            Ok(())
        };
        Ok(self.filled(zip, fill)?.join(name))
    }
}
