//! Temporary folders, for what a package holds in a zip or within another file. They last as long as this does.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::{fs, io};

use parking_lot::Mutex;

use crate::base::archive;
use crate::model::{ByteSize, Context, Error, Result};

/// A folder that is removed when this is dropped.
pub type TempFolder = Box<dyn AsRef<Path> + Send + Sync>;

pub struct Scratch {
    new_folder: fn() -> io::Result<TempFolder>,
    /// It holds all the others. Each such folder costs an open file, and a file may hold thousands of problems.
    top: OnceLock<Result<TempFolder>>,
    /// By the path of what each was made from.
    folders: Mutex<BTreeMap<PathBuf, PathBuf>>,
    /// What the zips that lie in other zips may still unpack to, all together.
    room: Mutex<ByteSize>,
}

const MAKING: &str = "make a temporary folder; check TMPDIR";

fn path_of(folder: &TempFolder) -> &Path {
    (**folder).as_ref()
}

impl Scratch {
    pub fn new(new_folder: fn() -> io::Result<TempFolder>) -> Self {
        let room = Mutex::new(archive::Options::default().most_bytes);
        Self { new_folder, top: OnceLock::new(), folders: Mutex::default(), room }
    }

    pub fn holds(&self, path: &Path) -> bool {
        matches!(self.top.get(), Some(Ok(top)) if path.starts_with(path_of(top)))
    }

    /// The folder of `source`, which is made and given to `fill` only the first time.
    fn filled(&self, source: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let mut folders = self.folders.lock();
        if let Some(folder) = folders.get(source) {
            return Ok(folder.clone());
        }
        let top = self.top.get_or_init(|| (self.new_folder)().cannot(MAKING)).as_ref().map_err(Error::clone)?;
        let folder = tempfile::Builder::new().prefix("of-").tempdir_in(path_of(top)).cannot(MAKING)?;
        fill(folder.path())?;
        Ok(folders.entry(source.to_owned()).or_insert(folder.keep()).clone())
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
