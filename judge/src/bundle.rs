//! Files that are written together, as a zip or as a new folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::base::files;
use crate::model::Result;
use crate::sandbox::Data;

#[derive(Default)]
pub struct Bundle {
    files: BTreeMap<String, Data>,
    pub warnings: Vec<String>,
}

impl Bundle {
    pub fn add(&mut self, name: String, content: Data) {
        self.files.insert(name, content);
    }

    pub fn add_text(&mut self, name: &str, text: String) {
        self.add(name.to_owned(), Data::Bytes(text.into()));
    }

    /// Adds a file, or all that is in a folder, under `name`.
    pub fn copy(&mut self, path: &Path, name: &str) -> Result<()> {
        if !path.is_dir() {
            return files::require(path).map(|()| self.add(name.to_owned(), Data::file(path)));
        }
        for entry in files::walk(path, true, |_| true) {
            let entry = entry?;
            if entry.file_type().is_file() {
                self.add(format!("{name}/{}", entry.relative_path().display()), Data::file(entry.path()));
            }
        }
        Ok(())
    }

    pub fn add_below(&mut self, folder: &str, mut other: Self) {
        self.files.extend(other.files.into_iter().map(|(name, content)| (format!("{folder}/{name}"), content)));
        self.warnings.append(&mut other.warnings);
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.files.keys().map(String::as_str)
    }

    pub fn files(&self) -> impl Iterator<Item = (&str, &Data)> {
        self.files.iter().map(|(name, content)| (name.as_str(), content))
    }

    /// Fills a folder beside `folder`, and then renames it. That fails if `folder` holds anything.
    pub fn write_folder(&self, folder: &Path) -> io::Result<()> {
        let above = folder.parent().unwrap_or(folder);
        fs::create_dir_all(above)?;
        let draft = tempfile::Builder::new().prefix(".judge-draft-").tempdir_in(above)?;
        let top = draft.path().join("files");
        for (name, content) in &self.files {
            let path = top.join(name);
            fs::create_dir_all(path.parent().unwrap_or(&top))?;
            content.copy_to(&mut File::options().write(true).create_new(true).mode(mode_of(content)?).open(path)?)?;
        }
        fs::rename(top, folder)
    }

    pub fn write_zip(&self, out: &mut dyn Write) -> io::Result<()> {
        let mut zip = ZipWriter::new(tempfile::tempfile()?);
        for (name, content) in &self.files {
            zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode_of(content)?))?;
            content.write_to(&mut zip)?;
        }
        let mut file = zip.finish()?;
        file.rewind().and_then(|()| io::copy(&mut file, out)).map(drop)
    }
}

fn mode_of(content: &Data) -> io::Result<u32> {
    let start = content.start(4)?;
    Ok(if start.starts_with(b"#!") || start == b"\x7fELF" { 0o755 } else { 0o644 })
}

/// With only the characters that any system allows in a file's name.
pub fn plain_name(name: &str) -> String {
    let plain = name.replace(|character: char| !character.is_ascii_alphanumeric() && !"_.-".contains(character), "_");
    if plain.starts_with(|first: char| first.is_ascii_alphanumeric()) { plain } else { format!("x{plain}") }
}
