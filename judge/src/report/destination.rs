//! Writes a file so that it is either whole or as it was.

use std::fs::{File, Permissions};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::model::{Context, Error, Result};

/// Fails if [`write`] would be refused.
pub fn check(path: &Path) -> Result<()> {
    if path.is_dir() || path.as_os_str().is_empty() || path.as_os_str().as_encoded_bytes().ends_with(b"/") {
        return Err(Error::in_file(path, "this is a folder; name a file to write"));
    }
    let access = if path.exists() { rustix::fs::access(path, rustix::fs::Access::WRITE_OK) } else { Ok(()) };
    let result = access
        .map_err(io::Error::from)
        .and_then(|()| if is_stream(path) { Ok(()) } else { draft_for(&real(path)).map(drop) });
    result.map_err(|error| {
        Error::in_file(path, format!("cannot be written ({}); check that its folder exists and is yours", error.kind()))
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
    path.starts_with("/dev/stdout")
        || path.starts_with("/dev/fd")
        || path.metadata().is_ok_and(|found| !found.is_file())
}

/// A link's target is replaced, not the link.
fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    tempfile::Builder::new().prefix(".judge-draft-").permissions(Permissions::from_mode(0o666)).tempfile_in(folder)
}
