//! A submission's files, read once, so that what is hashed is what is built.

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;
use serde::{Serialize, Serializer};

use crate::base::files::{self, shown};
use crate::base::regex;
use crate::identity::Digest;
use crate::language::{Language, notebook, scripted};
use crate::model::{ByteSize, Context, Error, Result};
use crate::submission::kinds::is_makefile;

const MAX_FILES: usize = 10_000;
const LONGEST_NAME: usize = 255;
const MAX_BYTES: ByteSize = ByteSize::mib(64);

/// Contents by relative path.
#[derive(Clone, Default)]
pub struct Sources(pub BTreeMap<PathBuf, Vec<u8>>);

impl Sources {
    /// Reads a file or a folder. A stranger's links are left out: they could point at an answer.
    pub fn read(path: &Path, follow_links: bool, is_secret: impl Fn(&Path) -> bool) -> Result<Self> {
        let mut sources = Self::default();
        let mut room = MAX_BYTES.0;
        let mut add = |name: &Path, file: &Path| {
            let mut content = Vec::new();
            File::open(file).and_then(|file| file.take(room + 1).read_to_end(&mut content)).in_file(shown(file))?;
            room = room.checked_sub(content.len() as u64).filter(|_| sources.0.len() < MAX_FILES).ok_or_else(|| {
                Error::in_file(shown(path), format!("a program may have at most {MAX_FILES} files and {MAX_BYTES}"))
            })?;
            sources.0.insert(name.to_string_lossy().into_owned().into(), content);
            Ok(())
        };
        if path.is_dir() {
            for entry in files::walk(path, follow_links, |entry| !is_secret(entry.path())) {
                let entry = entry?;
                if entry.file_type().is_file() {
                    add(entry.relative_path(), entry.path())?;
                }
            }
        } else {
            add(files::name_of(path).as_ref(), path)?;
        }
        Ok(sources)
    }

    /// A program from the language's own row.
    pub fn of_text(code: &str, language: &Language) -> Self {
        let mut sources = Self([("main".into(), code.into())].into());
        sources.tidy(language, &mut None);
        sources
    }

    /// Adds a file, in place of any file or folder that is in its way.
    pub fn lay_over(&mut self, name: PathBuf, content: Vec<u8>) {
        name.ancestors().for_each(|folder| _ = self.0.remove(folder));
        let below = self.0.range(name.clone()..).map(|(other, _)| other).take_while(|other| other.starts_with(&name));
        below.cloned().collect::<Vec<_>>().iter().for_each(|other| _ = self.0.remove(other));
        self.0.insert(name, content);
    }

    pub fn listed(&self) -> Vec<(&Path, &[u8])> {
        self.0.iter().map(|(name, content)| (name.as_path(), content.as_slice())).collect()
    }

    /// Gives the files the names and the encoding that the language's compiler insists on. `entry` follows its file.
    pub fn tidy(&mut self, language: &Language, entry: &mut Option<PathBuf>) {
        let is_lone = self.0.len() == 1;
        let required_name = language.row.file_name.as_deref().and_then(regex);
        if language.starts_from_class() {
            // One left over from the author's own build could be taken for the main class.
            self.0.retain(|name, _| name.extension().is_none_or(|end| end != "class"));
        }
        self.decode();
        for name in self.0.keys().filter(|name| is_lone || language.takes(name)).cloned().collect::<Vec<_>>() {
            if let Some(content) = self.0.get_mut(&name).filter(|_| language.starts_from_class()) {
                // javac refuses a stray Latin-1 or GBK byte even in a comment.
                *content = String::from_utf8_lossy(content).into_owned().into_bytes();
            }
            let mut wanted = name.clone();
            if !language.takes_exactly(&name) {
                wanted.set_extension(language.extensions().first().unwrap_or(&""));
            }
            let code = required_name.as_ref().map(|regex| (regex, top_level_code(&self.0[&name])));
            let stem = code.as_ref().and_then(|(regex, code)| regex.captures(code)?.get(1));
            let stem = stem.map(|stem| String::from_utf8_lossy(stem.as_bytes()).into_owned()).or_else(|| {
                let own = wanted.file_stem()?.to_str()?;
                let names_a_class = language.starts_from_class() && !["package-info", "module-info"].contains(&own);
                names_a_class.then(|| as_identifier(own))
            });
            if let Some(stem) = stem {
                let extension = wanted.extension().unwrap_or_default().to_string_lossy();
                let file_name = format!("{stem}.{extension}");
                // The source chose this name, so it must be one that can be written, and in this folder.
                if file_name.len() <= LONGEST_NAME && !file_name.contains(['/', '\0']) {
                    wanted.set_file_name(file_name);
                }
            }
            if !self.0.contains_key(&wanted)
                && let Some(content) = self.0.remove(&name)
            {
                if entry.as_ref() == Some(&name) {
                    *entry = Some(wanted.clone());
                }
                self.0.insert(wanted, content);
            }
        }
        if language.is_scripted(scripted::NOTEBOOK) {
            let notebooks = self.0.iter_mut().filter(|(name, _)| notebook::is_notebook(name));
            notebooks.for_each(|(name, content)| notebook::make_listing(name, content));
        }
    }

    /// Undoes what an editor on Windows does, and that a compiler, a shell or `make` would trip over.
    pub fn decode(&mut self) {
        for (name, content) in &mut self.0 {
            let mut decoded = Vec::new();
            if encoding_rs::Encoding::for_bom(content).is_some()
                && files::decoded(&content[..]).read_to_end(&mut decoded).is_ok()
            {
                *content = decoded;
            }
            let is_script =
                content.starts_with(b"#!") || name.extension().is_some_and(|end| end == "sh" || end == "mk");
            if is_script || is_makefile(&name.to_string_lossy()) {
                *content = content.replace("\r\n", "\n");
            }
        }
    }

    pub fn in_language<'a>(&'a self, language: &'a Language) -> impl Iterator<Item = &'a PathBuf> {
        self.0.keys().filter(|name| language.takes_exactly(name))
    }

    /// The file to start from: the only one, the one called `main`, or the only one that looks like it.
    pub fn main_file<'a>(&'a self, language: &'a Language) -> Result<&'a PathBuf, String> {
        let all: Vec<_> = self.in_language(language).collect();
        let is_called_main = |name: &Path| {
            name.file_stem()
                .is_some_and(|stem| stem.eq_ignore_ascii_case("main") || stem == "__main__" || stem == "index")
        };
        let marker = if all.len() > 1 { language.row.main.as_deref().and_then(regex) } else { None };
        let looks_like_main = |name: &Path| marker.as_ref().is_some_and(|marker| marker.is_match(&self.0[name]));
        let only = |is_wanted: &dyn Fn(&Path) -> bool| {
            let mut wanted = all.iter().filter(|name| is_wanted(name));
            wanted.next().filter(|_| wanted.next().is_none()).copied()
        };
        only(&|_| true).or_else(|| only(&is_called_main)).or_else(|| only(&looks_like_main)).ok_or_else(|| {
            let extension = language.extensions().first().copied().unwrap_or_default();
            format!("cannot tell which of {} source files to start from; call it main.{extension}", all.len())
        })
    }

    pub fn write_to(&self, folder: &Path) -> io::Result<()> {
        fs::create_dir_all(folder)?;
        self.0.iter().try_for_each(|(name, content)| {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, content)?;
            // A zip or a download loses this permission.
            let is_script = content.starts_with(b"#!") || name.extension().is_some_and(|end| end == "sh");
            if is_script { fs::set_permissions(path, Permissions::from_mode(0o755)) } else { Ok(()) }
        })
    }
}

impl Serialize for Sources {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.collect_map(self.0.iter().map(|(name, content)| (name, Digest::of_bytes(content))))
    }
}

/// C-style source without its comments, its literals and whatever lies in braces.
pub fn top_level_code(source: &[u8]) -> Vec<u8> {
    const NOISE: &str = r#"(?s)//[^\n]*|/\*.*?\*/|""".*?"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"#;
    let Some(noise) = regex(NOISE) else { return source.to_vec() };
    let mut depth = 0_usize;
    let mut code = noise.replace_all(source, b" ").into_owned();
    code.retain(|&byte| {
        depth = depth.saturating_sub(usize::from(byte == b'}'));
        let is_outside = depth == 0;
        depth += usize::from(byte == b'{');
        is_outside
    });
    code
}

/// Java names a class that the source does not declare after its file, so `hello (1).java` would not compile.
fn as_identifier(stem: &str) -> String {
    let name = stem.replace(|c: char| !c.is_alphanumeric() && c != '$', "_");
    if name.starts_with(char::is_numeric) { format!("_{name}") } else { name }
}
