//! Reading the files and folders that users bring.

use std::ffi::OsStr;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use encoding_rs_io::DecodeReaderBytesBuilder;
use walkdir::{DirEntry, WalkDir};

use super::host;
use crate::model::{ByteSize, Context, Error, Result};

const MAX_TEXT: ByteSize = ByteSize::mib(8);
const MAX_DEPTH: usize = 32;
const HEADER_EXTENSIONS: [&str; 10] = ["h", "h++", "hh", "hpp", "hxx", "inc", "inl", "ipp", "tcc", "tpp"];

/// What editors, file managers and archivers leave behind.
pub fn is_debris(name: &OsStr) -> bool {
    let name = name.to_string_lossy().to_ascii_lowercase();
    name.starts_with(['.', '#'])
        || ["__macosx", "__pycache__", "thumbs.db", "desktop.ini"].contains(&name.as_str())
        || ["~", ".bak", ".orig", ".swp", ".tmp", ":zone.identifier"].iter().any(|ending| name.ends_with(ending))
}

/// UTF-16 with a BOM becomes UTF-8, a UTF-8 BOM is dropped, and any other bytes stay as they are.
pub fn decoded(file: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file)
}

/// A configuration file's text, whether it was saved as UTF-8 or, with a BOM, as UTF-16.
pub fn read_text(path: &Path) -> Result<String> {
    let file = File::open(path).in_file(shown(path))?;
    let mut text = String::new();
    let mut decoded = DecodeReaderBytesBuilder::new().encoding(Some(encoding_rs::UTF_8)).bom_override(true).build(file);
    decoded.by_ref().take(MAX_TEXT.0 + 1).read_to_string(&mut text).in_file(shown(path))?;
    if text.len() as u64 > MAX_TEXT.0 {
        return Err(Error::in_file(shown(path), format!("larger than {MAX_TEXT}, the most for a configuration file")));
    }
    Ok(text)
}

/// The first `count` bytes of a file, [`decoded`]. What is no file, or cannot be read, has none.
pub fn start_of(path: &Path, count: u64) -> Vec<u8> {
    let mut start = Vec::new();
    if path.is_file() {
        _ = File::open(path).and_then(|file| decoded(file).take(count).read_to_end(&mut start));
    }
    start
}

/// A folder's entries in natural order, without debris. A folder that does not exist has none.
pub fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    entries_where(folder, |_| true)
}

/// The folders among [`entries`], and the links to folders.
pub fn subfolders(folder: &Path) -> Result<Vec<PathBuf>> {
    entries_where(folder, |entry| !entry.file_type().is_ok_and(|kind| kind.is_file()) && entry.path().is_dir())
}

/// Some of [`entries`]. Among thousands of cases, sorting the others too would be most of the work.
pub fn entries_where(folder: &Path, is_wanted: impl Fn(&std::fs::DirEntry) -> bool) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut paths = Vec::new();
    for entry in folder.read_dir().in_file(shown(folder))? {
        let entry = entry.in_file(shown(folder))?;
        paths.extend((!is_debris(&entry.file_name()) && is_wanted(&entry)).then(|| entry.path()));
    }
    alphanumeric_sort::sort_path_slice(&mut paths);
    Ok(paths)
}

/// Everything below `folder` but debris and what `is_wanted` turns down, in no particular order.
pub fn walk(
    folder: &Path,
    follow_links: bool,
    is_wanted: impl Fn(&DirEntry) -> bool,
) -> impl Iterator<Item = Result<DirEntry>> {
    let all = WalkDir::new(folder).follow_links(follow_links).min_depth(1).into_iter();
    let kept = all.filter_entry(move |entry| entry.depth() == 0 || !is_debris(entry.file_name()) && is_wanted(entry));
    kept.filter_map(|entry| match entry {
        Ok(entry) if entry.depth() > MAX_DEPTH => {
            Some(Err(Error::in_file(shown(entry.path()), format!("nested more than {MAX_DEPTH} folders deep"))))
        }
        Ok(entry) => Some(Ok(entry)),
        // An editor's lock file is a link to nowhere.
        Err(error) if error.path().and_then(Path::file_name).is_some_and(is_debris) => None,
        Err(error) => Some(Err(Error::Input(format!("{error}; fix or remove it")))),
    })
}

/// `path` as a message should show it: relative, if it lies below the current folder.
pub fn shown(path: &Path) -> &Path {
    match path.strip_prefix(host::current_folder().unwrap_or(Path::new(""))) {
        Ok(rest) if rest.as_os_str().is_empty() => Path::new("."),
        Ok(rest) => rest,
        Err(_) => path,
    }
}

/// Refuses a path that the user typed, if nothing is there.
pub fn require(path: &Path) -> Result<()> {
    path.metadata().map(drop).map_err(|cause| format!("{cause}; check the path")).in_file(path)
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

pub fn is_header(path: &Path) -> bool {
    path.extension().is_some_and(|own| HEADER_EXTENSIONS.iter().any(|known| own.eq_ignore_ascii_case(known)))
}

/// Notes that lie among programs.
pub fn is_prose(path: &Path) -> bool {
    let name = name_of(path).to_lowercase();
    path.is_file() && (name == "readme" || name.ends_with(".md") || name.ends_with(".txt"))
}

/// With each `..` taken away together with the part before it, whatever links there are.
pub fn without_dots(path: &Path) -> PathBuf {
    path.components().fold(PathBuf::new(), |mut whole, part| {
        if part == Component::ParentDir {
            _ = whole.pop()
        } else {
            whole.push(part)
        }
        whole
    })
}

/// Whether `path` names something below the folder that it starts at.
pub fn is_inside(path: &Path) -> bool {
    path.file_name().is_some()
        && !path.as_os_str().as_encoded_bytes().contains(&0)
        && path.components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}
