//! The files that another judge's package names. Neither a path nor a link may lead out of it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use crate::base::files::{self, name_of, shown};
use crate::model::{ByteSize, Context, Error, Result};

const MAX_ATTACHED: ByteSize = ByteSize::mib(64);

/// By a path from `folder`. An error is a cause, for the importer to name its own file in front of.
pub fn file_in(folder: &Path, written: &str) -> Result<PathBuf, String> {
    let relative = written.replace('\\', "/");
    let outside = || format!("`{written}` lies outside {}; put the file itself there", shown(folder).display());
    if !files::is_inside(relative.as_ref()) {
        return Err(outside());
    }
    let path: PathBuf = folder.join(&relative).components().collect();
    match (path.canonicalize(), folder.canonicalize()) {
        (Ok(real), Ok(top)) if !real.starts_with(&top) => Err(outside()),
        (Ok(real), Ok(_)) if real.is_file() => Ok(path),
        _ => Err(format!("there is no file {}; add it, or correct the name", shown(&path).display())),
    }
}

/// For a file or a folder that need not exist.
pub fn refuse_link_out(folder: &Path, path: &Path) -> Result<()> {
    match (path.canonicalize(), folder.canonicalize()) {
        (Ok(real), Ok(top)) if !real.starts_with(&top) => {
            Err(Error::in_file(shown(path), "it is a link out of the package; put the thing itself there"))
        }
        _ => Ok(()),
    }
}

/// The files in one of the package's folders, which may be absent.
pub fn files_in(folder: &Path, inner: &str) -> Result<Vec<PathBuf>> {
    let all = if folder.join(inner).is_dir() { files::entries(&folder.join(inner))? } else { Vec::new() };
    let checked = |path: &PathBuf| file_in(folder, &format!("{inner}/{}", name_of(path)));
    all.iter().filter(|path| path.is_file()).map(checked).collect::<Result<_, _>>().in_file(shown(folder))
}

/// The same with their contents, for a folder that students are given.
pub fn attachments(folder: &Path, inner: &str) -> Result<BTreeMap<PathBuf, Vec<u8>>> {
    let (mut all, mut room) = (BTreeMap::new(), MAX_ATTACHED.0);
    for path in files_in(folder, inner)? {
        let content = first_bytes(&path, room + 1).in_file(shown(&path))?;
        let cause = format!("it may hold at most {MAX_ATTACHED}; remove some files");
        room = room.checked_sub(content.len() as u64).ok_or(cause).in_file(shown(&folder.join(inner)))?;
        all.insert(name_of(&path).into(), content);
    }
    Ok(all)
}

pub fn first_bytes(path: &Path, count: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(count).read_to_end(&mut bytes).map(|_| bytes)
}
