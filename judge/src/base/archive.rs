//! Unpacks a zip that anyone may have made: within limits, and never outside the given folder.

use std::fs::{self, File};
use std::io::{self, BufReader, Read, Seek};
use std::os::unix::fs::{OpenOptionsExt, symlink};
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};
use zip::ZipArchive;
use zip::result::ZipError;

use super::files::shown;
use crate::model::text::{LINE_WIDTH, clipped, visible};
use crate::model::{ByteSize, Context, Result};

/// The flag by which an entry declares that its name is UTF-8.
const UTF_8_FLAG: u16 = 1 << 11;
const LONGEST_LINK: u64 = 4096;
const LONGEST_NAME: usize = 255;

#[derive(Debug, Clone, Copy)]
pub struct Options {
    /// Of the names that are not declared to be UTF-8.
    pub encoding: &'static Encoding,
    /// Counted as they are written, since the sizes that an archive declares may be false.
    pub most_bytes: ByteSize,
    /// Files, links and folders, also the folders that are only implied.
    pub most_entries: usize,
    pub most_depth: usize,
}

impl Default for Options {
    fn default() -> Self {
        Self { encoding: UTF_8, most_bytes: ByteSize::mib(4096), most_entries: 100_000, most_depth: 32 }
    }
}

/// An open zip, whose entries are listed and read one by one, so that a bad one spoils no other.
pub struct Zip<R>(ZipArchive<R>);

pub struct Entry {
    /// Its folders and its name. With a `fault`, as many of them as are sound.
    pub parts: Vec<String>,
    pub is_folder: bool,
    pub is_link: bool,
    /// As declared, which may be false.
    pub size: u64,
    /// Why it may not be unpacked.
    pub fault: Option<String>,
    mode: u32,
    encoding: &'static Encoding,
}

impl<R: Read + Seek> Zip<R> {
    pub fn open(reader: R) -> Result<Self, String> {
        let archive = ZipArchive::new(reader);
        archive.map(Self).map_err(|cause| format!("not a zip file, or a damaged one ({cause}); get it again"))
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// Of entries that share a name, only one is listed.
    pub fn check_names_differ(&self) -> Result<(), String> {
        if self.0.has_duplicate_names() {
            Err("two entries have the same name; zip the files again".into())
        } else {
            Ok(())
        }
    }

    pub fn entry(&self, index: usize, options: Options) -> Result<Entry, String> {
        let listed = self.0.by_index_data(index).map_err(explain)?;
        let encoding = if listed.flags().as_u16() & UTF_8_FLAG == 0 { options.encoding } else { UTF_8 };
        let raw = listed.name_raw();
        // Windows tools write `\`. In Shift JIS and GBK that byte also ends letters, so names are decoded first.
        let (mut parts, fault): (Vec<_>, _) = match decode(raw, encoding) {
            Ok(name) => (name.split(['/', '\\']).map(String::from).collect(), None),
            Err(fault) => (raw.split(|byte| b"/\\".contains(byte)).map(visible).collect(), Some(fault)),
        };
        let is_folder = parts.last().is_some_and(String::is_empty);
        parts.retain(|part| !matches!(part.as_str(), "" | "."));
        let unsound = parts.iter().enumerate().find_map(|(depth, part)| {
            let cause = match part.as_str() {
                ".." => "this name leads out of the archive; zip the files again from a folder above them".into(),
                _ if depth >= options.most_depth => format!("nested more than {} folders deep", options.most_depth),
                _ if part.chars().count() > LONGEST_NAME => format!("a name may have {LONGEST_NAME} letters at most"),
                _ => return None,
            };
            Some((depth, format!("{}: {cause}", clipped(raw, LINE_WIDTH))))
        });
        parts.truncate(unsound.as_ref().map_or(usize::MAX, |(depth, _)| *depth));
        Ok(Entry {
            parts,
            is_folder,
            is_link: listed.is_symlink(),
            size: listed.size(),
            fault: unsound.map(|(_, fault)| fault).or(fault),
            mode: listed.unix_mode().unwrap_or_default(),
            encoding,
        })
    }

    pub fn content(&mut self, index: usize) -> Result<impl Read, String> {
        self.0.by_index(index).map_err(explain)
    }
}

/// Unpacks `zip` into `into`, an empty or new folder. After an error, what it holds is of no use.
/// Symbolic links that stay inside the archive are kept; any other is an error.
pub fn unpack(zip: &Path, into: &Path, options: Options) -> Result<()> {
    let file = File::open(zip).in_file(shown(zip))?;
    let archive = Zip::open(BufReader::new(file)).in_file(shown(zip))?;
    let root = fs::create_dir_all(into).and_then(|()| into.canonicalize()).cannot("make a folder to unpack into")?;
    Unpacker { root, options, bytes: 0, entries: 0, links: Vec::new() }.unpack(archive).in_file(shown(zip))
}

struct Unpacker {
    root: PathBuf,
    options: Options,
    bytes: u64,
    entries: usize,
    /// Each with its target. They are made last, so that nothing is written through one.
    links: Vec<(PathBuf, String)>,
}

impl Unpacker {
    fn unpack(mut self, mut archive: Zip<BufReader<File>>) -> Result<(), String> {
        self.check_count(archive.count())?;
        archive.check_names_differ()?;
        for index in 0..archive.count() {
            let entry = archive.entry(index, self.options)?;
            entry.fault.map_or(Ok(()), Err)?;
            let path = PathBuf::from_iter(entry.parts);
            let mut add = || {
                if entry.is_folder {
                    return self.make_folder(&path);
                }
                self.make_folder(path.parent().ok_or("a file needs a name")?)?;
                self.count_entry()?;
                let content = archive.content(index)?;
                if entry.is_link {
                    return self.note_link(path.clone(), content, entry.encoding);
                }
                self.write(&path, content, entry.mode)
            };
            add().map_err(|cause| format!("{}: {cause}", path.display()))?;
        }
        self.make_links()
    }

    fn check_count(&self, entries: usize) -> Result<(), String> {
        let most = self.options.most_entries;
        if entries > most { Err(format!("a zip may hold at most {most} files and folders; {BY_HAND}")) } else { Ok(()) }
    }

    fn count_entry(&mut self) -> Result<(), String> {
        self.entries += 1;
        self.check_count(self.entries)
    }

    fn make_folder(&mut self, path: &Path) -> Result<(), String> {
        let missing: Vec<_> = path.ancestors().take_while(|folder| !self.root.join(folder).is_dir()).collect();
        missing.into_iter().rev().try_for_each(|folder| {
            self.count_entry()?;
            fs::create_dir(self.root.join(folder)).map_err(|cause| cause.to_string())
        })
    }

    fn write(&mut self, path: &Path, content: impl Read, mode: u32) -> Result<(), String> {
        let most = self.options.most_bytes;
        let mode = if mode & 0o100 == 0 { 0o644 } else { 0o755 };
        let file = File::options().write(true).create_new(true).mode(mode).open(self.root.join(path));
        let written = file.and_then(|mut file| io::copy(&mut content.take(most.0 - self.bytes + 1), &mut file));
        self.bytes += written.map_err(|cause| cause.to_string())?;
        if self.bytes > most.0 { Err(format!("a zip may unpack to at most {most}; {BY_HAND}")) } else { Ok(()) }
    }

    fn note_link(&mut self, path: PathBuf, content: impl Read, encoding: &'static Encoding) -> Result<(), String> {
        let mut target = Vec::new();
        content.take(LONGEST_LINK).read_to_end(&mut target).map_err(|cause| cause.to_string())?;
        self.links.push((path, decode(&target, encoding)?));
        Ok(())
    }

    /// Where a link leads depends on the others, so all are made before any is followed.
    fn make_links(&self) -> Result<(), String> {
        for (link, target) in &self.links {
            symlink(target, self.root.join(link)).map_err(|cause| format!("{}: {cause}", link.display()))?;
        }
        let is_inside = |link| self.root.join(link).canonicalize().is_ok_and(|real| real.starts_with(&self.root));
        match self.links.iter().find(|(link, _)| !is_inside(link)) {
            Some((link, target)) => Err(format!(
                "{} is a link to {target}, which is not in the archive; zip the file itself",
                link.display()
            )),
            None => Ok(()),
        }
    }
}

pub const BY_HAND: &str = "unpack it yourself and give the folder";

fn decode(name: &[u8], encoding: &'static Encoding) -> Result<String, String> {
    encoding.decode_without_bom_handling_and_without_replacement(name).map(String::from).ok_or_else(|| {
        let (name, encoding) = (clipped(name, LINE_WIDTH), encoding.name());
        format!(
            "the name {name} is not {encoding}; {BY_HAND}, or, for a class, name its encoding like `--encoding gbk`"
        )
    })
}

fn explain(cause: ZipError) -> String {
    format!("{cause}; {BY_HAND}")
}

#[cfg(test)]
mod tests;
