//! Works out exactly which files a program may read.
//!
//! Neither a bind mount nor a Landlock rule can leave out part of a folder. So a granted folder
//! with a secret inside is replaced by its other entries, all the way down to the secret.

use std::collections::BTreeSet;
use std::fs;
use std::ops::Bound;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

/// What the dynamic linker, shells and language runtimes read on any system.
const SYSTEM: &[&str] = &[
    "/usr",
    "/bin",
    "/sbin",
    "/lib",
    "/lib64",
    "/nix/store",
    "/etc/alternatives",
    "/etc/ld.so.cache",
    "/etc/localtime",
    "/sys/devices/system/cpu/online",
];

/// What a program is told that its user is called.
pub const USER_NAME: &str = "judge";

/// The kernel's own bound on symbolic links in one path.
const MAX_LINKS: u32 = 40;

/// Paths that stay unreadable even inside a granted folder.
#[derive(Debug, Clone, Default)]
pub struct Secrets {
    all: BTreeSet<PathBuf>,
    never_granted: BTreeSet<PathBuf>,
}

impl Secrets {
    /// Hides `path` unless it is itself granted, as a home or project folder may be.
    pub fn hide(&mut self, path: &Path) {
        self.all.extend(real_path(path));
    }

    /// Hides `path` even if it is itself granted. A file inside it can still be granted by name.
    pub fn forbid(&mut self, path: &Path) {
        self.hide(path);
        self.never_granted.extend(real_path(path));
    }

    pub fn hides(&self, path: &Path) -> bool {
        real_path(path).is_some_and(|real| self.hides_real(&real))
    }

    /// Like [`Self::hides`], for a path that is already canonical.
    pub fn hides_real(&self, real: &Path) -> bool {
        self.all.contains(real)
    }

    /// Whether the canonical path `real` stays hidden even if it is granted.
    pub fn forbids(&self, real: &Path) -> bool {
        self.never_granted.contains(real)
    }

    fn lie_below(&self, folder: &Path) -> bool {
        let mut later = self.all.range::<Path, _>((Bound::Excluded(folder), Bound::Unbounded));
        later.next().is_some_and(|secret| secret.starts_with(folder))
    }
}

/// The canonical path, also of a file that is yet to be written.
fn real_path(path: &Path) -> Option<PathBuf> {
    let path = std::path::absolute(path).ok()?;
    path.canonicalize().ok().or_else(|| Some(real_path(path.parent()?)?.join(path.file_name()?)))
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) enum Grant {
    /// A folder whose names, but not whose files, may be read.
    Names(PathBuf),
    Link {
        path: PathBuf,
        target: PathBuf,
    },
    /// The inode tells a supervisor that a file it has mounted was replaced.
    Read {
        path: PathBuf,
        is_dir: bool,
        inode: u64,
    },
}

/// All that one program may read, free of secrets.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Access(pub(super) Vec<Grant>);

impl Access {
    /// The system's files and `paths`. One that does not exist is left out.
    pub fn new(paths: &[PathBuf], secrets: &Secrets) -> Self {
        let mut grants = BTreeSet::new();
        for path in SYSTEM.iter().map(Path::new).chain(paths.iter().map(PathBuf::as_path)) {
            let real = follow_links(PathBuf::from("/"), path, MAX_LINKS, &mut grants);
            if let Some(real) = real.filter(|real| !secrets.forbids(real)) {
                grant_around_secrets(real, secrets, &mut grants);
            }
        }
        let whole: BTreeSet<&Path> =
            grants.iter().filter(|grant| matches!(grant, Grant::Read { .. })).map(Grant::path).collect();
        let is_covered = |grant: &Grant| grant.path().ancestors().skip(1).any(|folder| whole.contains(folder));
        Self(grants.iter().filter(|grant| !is_covered(grant)).cloned().collect())
    }
}

impl Grant {
    pub(super) fn path(&self) -> &Path {
        match self {
            Self::Names(path) | Self::Link { path, .. } | Self::Read { path, .. } => path,
        }
    }
}

/// Resolves `path` from `reached`, granting each link on the way so that it resolves inside too.
fn follow_links(mut reached: PathBuf, path: &Path, links_left: u32, grants: &mut BTreeSet<Grant>) -> Option<PathBuf> {
    for component in path.components() {
        if component == Component::ParentDir {
            reached.pop();
            continue;
        }
        let next = reached.join(component);
        reached = match fs::read_link(&next) {
            Ok(target) => {
                let real = follow_links(reached, &target, links_left.checked_sub(1)?, grants)?;
                grants.insert(Grant::Link { path: next, target: real.clone() });
                real
            }
            Err(_) => next,
        };
    }
    Some(reached.components().collect())
}

fn grant_around_secrets(path: PathBuf, secrets: &Secrets, grants: &mut BTreeSet<Grant>) {
    let Ok(found) = path.symlink_metadata() else { return };
    if let Ok(target) = fs::read_link(&path) {
        grants.insert(Grant::Link { path, target });
    } else if secrets.lie_below(&path) {
        for entry in fs::read_dir(&path).into_iter().flatten().flatten() {
            if !secrets.all.contains(&entry.path()) {
                grant_around_secrets(entry.path(), secrets, grants);
            }
        }
        grants.insert(Grant::Names(path));
    } else if found.is_dir() || found.is_file() {
        grants.insert(Grant::Read { path, is_dir: found.is_dir(), inode: found.ino() });
    }
}
