//! Says which of the program's own files stands in for a path in one of the machine's temporary folders.
//!
//! The namespaces tier mounts the private folder over those. The Landlock tier cannot, so there paths are replaced.

use std::collections::BTreeSet;
use std::io;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use crate::sandbox::Access;
use crate::sandbox::access::Grant;

pub const MACHINE_TEMP: [&str; 3] = ["/tmp", "/dev/shm", "/var/tmp"];

#[derive(Clone, Default)]
pub struct PrivateTemp {
    folder: PathBuf,
    /// The entries of the machine's folders that stay, since they lead to a grant or to the scratch folders.
    kept: BTreeSet<PathBuf>,
}

impl PrivateTemp {
    pub fn new(folder: &Path, access: &Access) -> Self {
        let granted = access.0.iter().filter(|grant| !matches!(grant, Grant::Names(_))).map(Grant::path);
        let entry_above = |path: &Path| {
            let (top, rest) = MACHINE_TEMP.iter().find_map(|top| Some((top, path.strip_prefix(top).ok()?)))?;
            Some(Path::new(top).iter().chain(rest.iter().take(1)).collect())
        };
        Self { folder: folder.to_owned(), kept: granted.chain([folder]).filter_map(entry_above).collect() }
    }

    /// Where the absolute `path` lies within the private folder, if that stands in for it.
    pub fn name_of<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let name = MACHINE_TEMP.iter().find_map(|top| path.strip_prefix(top).ok())?;
        (!name.starts_with("..") && !path.ancestors().any(|above| self.kept.contains(above))).then_some(name)
    }

    pub fn stand_in(&self, path: &Path) -> Option<PathBuf> {
        self.name_of(path).map(|name| self.folder.join(name))
    }

    /// For a program that enters `/tmp` and goes on from there, as `mkdir -p` does.
    pub fn link_kept_entries(&self) -> io::Result<()> {
        for (entry, name) in self.kept.iter().filter_map(|entry| Some((entry, entry.file_name()?))) {
            match symlink(entry, self.folder.join(name)) {
                Err(error) if error.kind() != io::ErrorKind::AlreadyExists => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_leads_to_no_grant_is_replaced() {
        let access = Access(vec![Grant::Read { path: "/var/tmp/course/lib".into(), is_dir: true, inode: 0 }]);
        let temp = PrivateTemp::new("/tmp/work/tmp".as_ref(), &access);
        for (path, expected) in [
            ("/tmp/a/b", Some("/tmp/work/tmp/a/b")),
            ("//dev/./shm/a", Some("/tmp/work/tmp/a")),
            ("/var/tmp", Some("/tmp/work/tmp")),
            ("/tmp/course", Some("/tmp/work/tmp/course")),
            ("/var/tmp/course/other", None),
            ("/tmp/work/tmp/a", None),
            ("/tmp/../etc", None),
            ("/tmpfile", None),
        ] {
            assert_eq!(temp.stand_in(path.as_ref()), expected.map(PathBuf::from), "{path}");
        }
    }
}
