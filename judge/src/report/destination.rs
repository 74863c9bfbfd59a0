//! Writes a file so that it is either whole or as it was.

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::iter::successors;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use rustix::fs::Access;
use rustix::io::Errno;
use tempfile::NamedTempFile;

use crate::model::{Context, Error, Result};

const DRAFT_PREFIX: &str = ".judge-draft-";

/// Fails if [`write`] would be refused.
pub fn check(path: &Path) -> Result<()> {
    if path.is_dir() || path.as_os_str().is_empty() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(Error::in_file(path, "this is a folder; name a file to write"));
    }
    let result = match rustix::fs::access(path, Access::WRITE_OK) {
        Ok(()) | Err(Errno::NOENT) if !is_stream(path) => draft_for(&real(path)).map(drop),
        access => access.map_err(io::Error::from),
    };
    result.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => {
            Error::in_file(path, "cannot be written, as its folder does not exist; make that first")
        }
        cause => Error::in_file(path, format!("cannot be written ({cause}); check that its folder is yours")),
    })
}

pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let attempt = || {
        if is_stream(path) {
            return buffered(File::options().append(true).open(path)?, fill);
        }
        let path = real(path);
        let draft = draft_for(&path)?;
        buffered(draft.as_file(), fill)?;
        if let Ok(replaced) = path.metadata() {
            draft.as_file().set_permissions(replaced.permissions())?;
        }
        Ok(draft.persist(path).map(drop)?)
    };
    attempt().cannot(format_args!("write {}", path.display()))
}

pub fn buffered(out: impl Write, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(64 << 10, out);
    fill(&mut out).and_then(|()| out.flush())
}

/// A device, a pipe or an open descriptor, which must be written to and not replaced.
fn is_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"].iter().any(|stream| path.starts_with(stream))
        || path.metadata().is_ok_and(|found| !found.is_file())
}

/// The file that writing to `path` replaces or creates: a link's target, not the link.
pub fn real(path: &Path) -> PathBuf {
    const MOST_LINKS: usize = 40;
    let targets = successors(Some(path.to_owned()), |link| Some(folder_of(link).join(link.read_link().ok()?)));
    let path = targets.take(MOST_LINKS).last().unwrap_or_default();
    match (folder_of(&path).canonicalize(), path.file_name()) {
        (Ok(folder), Some(name)) => folder.join(name),
        _ => path,
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    let folder = folder_of(path);
    tempfile::Builder::new().prefix(DRAFT_PREFIX).permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}

/// Removes the drafts that a killed judge left in `folder`, which no other judge may be writing to.
pub fn sweep_drafts(folder: &Path) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let drafts = entries.filter(|entry| entry.file_name().as_encoded_bytes().starts_with(DRAFT_PREFIX.as_bytes()));
    drafts.for_each(|draft| _ = std::fs::remove_file(draft.path()));
}
