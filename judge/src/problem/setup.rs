//! The teacher's command that fetches a problem's dependencies, and where it leaves them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::base::host;
use crate::identity::Digest;
use crate::model::{Error, Result};

/// It is written last, so a folder without it is half-made.
const FINISHED: &str = ".judge-finished";

#[derive(Debug, Clone, Default)]
pub struct Setup {
    /// The file that declares or implies it.
    pub place: String,
    /// A shell line that fills the folder `{dir}`.
    pub command: String,
    /// All that the command finds in its working folder.
    pub inputs: BTreeMap<PathBuf, Vec<u8>>,
    /// The files that `inputs` were read from.
    pub origins: Vec<PathBuf>,
    /// If it is implied, what it would fetch. It need not run where these are installed.
    pub packages: Vec<Package>,
}

/// Kits store this and [`Manager`], so no name in them may change.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Package {
    pub manager: Manager,
    /// For Maven, `GROUP:ARTIFACT`.
    pub name: String,
    /// The tests cannot do without it. A list of packages often has linters and the like too.
    pub is_needed: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Manager {
    Pip,
    Npm,
    Maven,
    Cargo,
    Go,
}

/// What a [`Setup`] comes to on this machine.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Dependencies {
    /// What its command left.
    pub folder: Option<PathBuf>,
    /// In that folder, or installed.
    pub jars: Vec<PathBuf>,
}

impl Setup {
    pub fn digest(&self) -> Digest {
        Digest::of(&(&self.command, &self.inputs))
    }

    /// What `{dir}` stands for. It goes by content alone, so a folder, its zip and its kit share one.
    pub fn folder(&self) -> Result<PathBuf> {
        let cache = host::cache_folder().ok_or_else(|| {
            Error::Judge("there is no home folder to keep dependencies in; set XDG_CACHE_HOME".into())
        })?;
        Ok(cache.join("setups").join(self.digest().short_hex()))
    }

    /// The file that shows that the command has run to its end in `folder`.
    pub fn mark_in(folder: &Path) -> PathBuf {
        folder.join(FINISHED)
    }

    pub fn finished_folder(&self) -> Option<PathBuf> {
        self.folder().ok().filter(|folder| Self::mark_in(folder).is_file())
    }
}
