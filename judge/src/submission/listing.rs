//! Lists a folder or a zip alike. Nothing is unpacked until it is wanted, so a bad entry costs only its owner.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufReader, Cursor, Read, Seek};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use walkdir::WalkDir;

use super::kinds::{is_made_by_tool, is_skipped_folder, is_system_file};
use super::legacy_names;
use super::log::FindingLog;
use super::settings::Settings;
use crate::base::archive::{Options, Zip};
use crate::base::files::shown;
use crate::model::text::visible;
use crate::model::{ByteSize, Context, Result};

/// The limits of one student's upload. They are no higher than a build's, so an accepted upload can be built.
pub const MAX_BYTES: ByteSize = ByteSize::mib(64);
pub const MAX_ENTRIES: usize = 10_000;
pub const MAX_DEPTH: usize = 32;

pub trait Stream: Read + Seek {}
impl<T: Read + Seek> Stream for T {}

#[derive(Clone)]
pub struct Item {
    /// Relative, with `/` between its parts.
    pub path: String,
    pub content: Content,
}

#[derive(Clone)]
pub enum Content {
    Folder,
    /// Marks the folder at the item's path as a clone. It has the path of `.git`, unless that is in a zip.
    Repository(Option<PathBuf>),
    File(PathBuf),
    /// A file that has been read.
    Bytes(Rc<[u8]>),
    Zipped {
        zip: Rc<RefCell<Zip<Box<dyn Stream>>>>,
        index: usize,
        size: u64,
        /// Its name is in no encoding that was declared, and was read as CP437.
        has_legacy_name: bool,
    },
    /// Why it is left alone.
    Unread(String),
    /// Why the upload that holds it is refused.
    Forbidden(String),
}

impl Item {
    pub fn is_folder(&self) -> bool {
        matches!(self.content, Content::Folder | Content::Repository(_))
    }

    pub fn size(&self) -> u64 {
        match &self.content {
            Content::File(path) => path.metadata().map_or(0, |found| found.len()),
            Content::Bytes(bytes) => bytes.len() as u64,
            Content::Zipped { size, .. } => *size,
            _ => 0,
        }
    }

    pub fn read(&self) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        let mut read = |reader: &mut dyn Read| {
            reader.take(MAX_BYTES.0 + 1).read_to_end(&mut bytes).map_err(|cause| cause.to_string())
        };
        let too_large = || format!("larger than {MAX_BYTES}");
        let count = match &self.content {
            Content::Bytes(bytes) => return Ok(bytes.to_vec()),
            Content::File(path) => read(&mut File::open(path).map_err(|cause| cause.to_string())?)?,
            Content::Zipped { size, .. } if *size > MAX_BYTES.0 => return Err(too_large()),
            Content::Zipped { zip, index, size, .. } => {
                let count = read(&mut zip.borrow_mut().content(*index)?.take(size + 1))?;
                if count as u64 != *size {
                    return Err("its size is not the one that the zip declares".into());
                }
                count
            }
            Content::Unread(cause) | Content::Forbidden(cause) => return Err(cause.clone()),
            Content::Folder | Content::Repository(_) => return Err("it is a folder".into()),
        };
        if count as u64 > MAX_BYTES.0 { Err(too_large()) } else { Ok(bytes) }
    }
}

/// A folder's entries by name. Each has its items, with paths from there: a file's one item has an empty path.
pub type FolderEntries = BTreeMap<String, Vec<Item>>;

pub fn is_folder(items: &[Item]) -> bool {
    items.iter().any(|item| item.is_folder() || !item.path.is_empty())
}

/// `path` is a folder or a zip.
pub fn of_path(path: &Path, settings: &Settings, log: &mut FindingLog) -> Result<Vec<Item>> {
    let name = shown(path);
    let real = path.canonicalize().in_file(name)?;
    if real.is_dir() {
        real.read_dir().in_file(name)?;
        return Ok(of_folder(&real, settings));
    }
    let file: Box<dyn Stream> = Box::new(BufReader::new(File::open(real).in_file(name)?));
    let zip = Zip::open(file).map_err(|cause| format!("{cause}, or give a folder")).in_file(name)?;
    if zip.check_names_differ().is_err() {
        log.warn(format!("{} has entries that share a name; only the last of each is read", name.display()));
    }
    of_zip(zip, settings).in_file(name)
}

/// The entries of a zip that lies in the download.
pub fn of_inner_zip(bytes: Vec<u8>, settings: &Settings) -> Result<Vec<Item>, String> {
    let zip = Zip::open(Box::new(Cursor::new(bytes)) as Box<dyn Stream>)?;
    zip.check_names_differ()?;
    of_zip(zip, settings)
}

/// At least as many as the zip has entries, found without the memory that listing them takes.
pub fn entry_count_bound(zip: &[u8]) -> usize {
    memchr::memmem::find_iter(zip, b"PK\x01\x02").count()
}

fn of_zip(zip: Zip<Box<dyn Stream>>, settings: &Settings) -> Result<Vec<Item>, String> {
    let options = Options { encoding: settings.encoding, most_depth: MAX_DEPTH, ..Options::default() };
    let (count, zip) = (zip.count(), Rc::new(RefCell::new(zip)));
    let item = |index| {
        let mut entry = zip.borrow().entry(index, options)?;
        let as_bytes = || zip.borrow().entry(index, Options { encoding: encoding_rs::X_USER_DEFINED, ..options }).ok();
        let legacy = entry.fault.as_ref().and_then(|_| as_bytes()).filter(|legacy| legacy.fault.is_none());
        let has_legacy_name = legacy.is_some();
        if let Some(legacy) = legacy {
            entry = legacy;
            entry.parts.iter_mut().for_each(|part| *part = legacy_names::as_cp437(part));
        }
        let is_in_tool_folder = entry.parts.iter().any(|part| is_made_by_tool(part));
        let content = match entry.fault {
            Some(fault) if !is_in_tool_folder => Content::Forbidden(fault),
            _ if entry.is_folder => Content::Folder,
            _ if entry.is_link && !is_in_tool_folder => {
                Content::Forbidden(format!("{} is a symbolic link; zip the file itself", entry.parts.join("/")))
            }
            _ => Content::Zipped { zip: zip.clone(), index, size: entry.size, has_legacy_name },
        };
        Ok(item_at(&entry.parts, content))
    };
    (0..count).map(item).collect()
}

fn of_folder(root: &Path, settings: &Settings) -> Vec<Item> {
    let mut items = Vec::new();
    let mut add = |path: &Path, content| {
        let parts = path.strip_prefix(root).into_iter().flatten().map(|name| match name.to_str() {
            Some(name) => name.to_owned(),
            None => settings
                .encoding
                .decode_without_bom_handling_and_without_replacement(name.as_bytes())
                .map_or_else(|| visible(name.as_bytes()), String::from),
        });
        let is_folder = matches!(content, Content::Folder);
        if let Content::Repository(git) = &mut items.push_mut(item_at(&parts.collect::<Vec<_>>(), content)).content {
            *git = (is_folder && path.ends_with(".git")).then(|| path.to_owned());
        }
    };
    let mut walk = WalkDir::new(root).follow_links(settings.follows_links).min_depth(1).into_iter();
    while let Some(entry) = walk.next() {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) => {
                add(error.path().unwrap_or(root), Content::Unread(format!("cannot be read ({error})")));
                continue;
            }
        };
        let (path, is_folder) = (entry.path(), entry.file_type().is_dir());
        let is_excluded = (settings.is_excluded)(path);
        let content = match is_folder {
            true if entry.depth() >= MAX_DEPTH => Content::Unread(format!("is nested {MAX_DEPTH} folders deep")),
            true => Content::Folder,
            false if entry.file_type().is_file() => Content::File(path.to_owned()),
            false => Content::Unread("is a symbolic link or a special file, which is never opened".into()),
        };
        if is_folder
            && (is_excluded || entry.depth() >= MAX_DEPTH || is_skipped_folder(&entry.file_name().to_string_lossy()))
        {
            walk.skip_current_dir();
        }
        if !is_excluded {
            add(path, content);
        }
    }
    items
}

/// Replaces a system file by the folder that holds it, so that a student whose folder has nothing else is still listed.
fn item_at(parts: &[String], content: Content) -> Item {
    match parts.iter().position(|part| is_system_file(part)) {
        Some(at) if parts[at] == ".git" => Item { path: parts[..at].join("/"), content: Content::Repository(None) },
        Some(at) => Item { path: parts[..at].join("/"), content: Content::Folder },
        None => Item { path: parts.join("/"), content },
    }
}
