//! One student's files, with zips unpacked, sources read, and all of it within limits.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::kinds::{Kind, PROJECT_FILES, generated_part_of, name_of};
use super::legacy_names;
use super::listing::{self, Content, Item, MAX_BYTES, MAX_DEPTH, MAX_ENTRIES};
use super::log::listed;
use super::settings::Settings;
use super::source_file::SourceFile;
use crate::base::archive::BY_HAND;
use crate::model::text::visible;

const MAX_NESTING: usize = 4;
/// Each costs a search of all the code.
const MAX_LEGACY_NAMES_CHECKED: usize = 100;

const NO_SOURCE: &str = "is not a source file in a known language";

/// A file that cannot be the start of a program.
#[derive(Clone)]
pub struct OtherFile {
    pub path: String,
    /// Completes a sentence that starts with the path.
    pub reason: String,
    pub meant_for: MeantFor,
}

/// Which of the problems that lack a program an unused file may have been meant for.
#[derive(Clone, Copy, PartialEq)]
pub enum MeantFor {
    Nothing,
    /// The one that it names, or any if the student has no program at all.
    NamedProblem,
    /// The one that it names, or else any.
    AnyProblem,
}

#[derive(Default)]
pub struct Upload {
    /// All that can be read, sources too.
    pub files: Vec<Item>,
    /// The sources and headers.
    pub code: Vec<SourceFile>,
    pub others: Vec<OtherFile>,
    /// What an editor or a build left behind.
    pub generated: BTreeSet<String>,
    /// The paths that were read as CP437.
    pub legacy_names: Vec<String>,
    bytes: u64,
    entries: usize,
}

impl Upload {
    /// An error says why the whole upload is refused.
    pub fn read(items: Vec<Item>, settings: &Settings) -> Result<Self, String> {
        let mut upload = Self::default();
        upload.add(items, 0, settings)?;
        upload.add_scripted_sources(settings)?;
        let may_be_missed = |path: &&String| {
            let is_code = settings.kind_of(path) == Kind::Source;
            upload.code.iter().any(|source| legacy_names::may_be_missed_by(path, is_code, source))
        };
        if let Some(path) = upload.legacy_names.iter().take(MAX_LEGACY_NAMES_CHECKED).find(may_be_missed) {
            return Err(format!(
                "the program may need {path}, whose name is not UTF-8; {BY_HAND}, or, for a class, name its encoding \
                 like `--encoding gbk`"
            ));
        }
        Ok(upload)
    }

    /// The one file whose path ends in `name`.
    pub fn file_called(&self, name: &str) -> Result<&Item, String> {
        let end = format!("/{}", name.replace('\\', "/").trim_start_matches("./").to_lowercase());
        let fitting: Vec<_> =
            self.files.iter().filter(|file| format!("/{}", file.path.to_lowercase()).ends_with(&end)).collect();
        let paths = |files: Vec<&Item>| visible(listed(&files.iter().map(|file| &file.path).collect::<Vec<_>>()));
        match (fitting.iter().find(|file| file.path == name), &fitting[..]) {
            (Some(file), _) | (None, [file]) => Ok(file),
            (None, []) => {
                Err(format!("there is no {}; name one of: {}", visible(name), paths(self.files.iter().collect())))
            }
            _ => Err(format!("several are called {}; name one of: {}", visible(name), paths(fitting))),
        }
    }

    fn add(&mut self, mut items: Vec<Item>, nesting: usize, settings: &Settings) -> Result<(), String> {
        items.sort_by(|a, b| a.path.cmp(&b.path));
        let mut files = Vec::new();
        // All is counted before anything is unpacked.
        for item in items {
            match (&item.content, generated_part_of(&item.path, settings.problems)) {
                (Content::Forbidden(fault), _) => return Err(fault.clone()),
                (_, Some(generated)) => _ = self.generated.insert(generated.to_owned()),
                _ if item.is_folder() => {}
                (content, None) => {
                    self.count(&item.path, 1, if let Content::Zipped { size, .. } = content { *size } else { 0 })?;
                    if matches!(content, Content::Zipped { has_legacy_name: true, .. }) {
                        self.legacy_names.push(item.path.clone());
                    }
                    files.push(item);
                }
            }
        }
        files.into_iter().try_for_each(|item| self.add_file(item, nesting, settings))
    }

    fn add_file(&mut self, item: Item, nesting: usize, settings: &Settings) -> Result<(), String> {
        let kind =
            if PROJECT_FILES.contains(&name_of(&item.path)) { Kind::Header } else { settings.kind_of(&item.path) };
        let (reason, meant_for) = match (&item.content, kind) {
            (Content::Unread(reason), _) => (reason.clone(), MeantFor::AnyProblem),
            (_, Kind::Archive) => {
                ("is an archive other than a zip, which is not unpacked".into(), MeantFor::AnyProblem)
            }
            (_, Kind::NotesOrData) => (NO_SOURCE.into(), MeantFor::Nothing),
            (_, Kind::Other) => (NO_SOURCE.into(), MeantFor::NamedProblem),
            (content, Kind::Source | Kind::Header | Kind::Zip) => {
                let bytes = item.read().map_err(|cause| format!("{}: {cause}", item.path))?;
                self.count(&item.path, 0, if matches!(content, Content::File(_)) { bytes.len() as u64 } else { 0 })?;
                if kind == Kind::Zip {
                    return self.add_zip(item.path, bytes, nesting + 1, settings);
                }
                if !bytes.starts_with(b"\x7fELF") {
                    let (bytes, named) = (Rc::<[u8]>::from(bytes), settings.problem_named_in(&item.path));
                    let file = SourceFile::new(item.path.clone(), Rc::clone(&bytes), settings.languages_at(&item.path));
                    self.code.push(file.for_problem(named, (settings.graded.len() == 1).then_some(0)));
                    self.files.push(Item { content: Content::Bytes(bytes), ..item });
                    return Ok(());
                }
                ("is an executable, which is never run".into(), MeantFor::AnyProblem)
            }
        };
        let path = if item.path.is_empty() { "the upload".into() } else { item.path.clone() };
        self.others.push(OtherFile { path, reason, meant_for });
        if !item.path.is_empty() && !matches!(item.content, Content::Unread(_)) {
            self.files.push(item);
        }
        Ok(())
    }

    /// Takes queries and notebooks for sources, where they cannot be just the companions of another program.
    fn add_scripted_sources(&mut self, settings: &Settings) -> Result<(), String> {
        let (only, mut added) = ((settings.graded.len() == 1).then_some(0), Vec::new());
        let scripted = |item: &&mut Item| {
            let languages = settings.languages_at(&item.path);
            languages.may_be_source(item.path.as_ref()) && !languages.is_source(item.path.as_ref())
        };
        for item in self.files.iter_mut().filter(scripted) {
            let named = settings.problem_named_in(&item.path);
            let wanted = named.or(only).and_then(|problem| settings.graded.get(problem));
            let is_rival = |other: &SourceFile| {
                let is_elsewhere = named.zip(other.problem).is_some_and(|(own, its)| own != its);
                other.is_source() && !is_elsewhere && wanted.is_none_or(|it| it.prefers(&other.path, &item.path))
            };
            if wanted.is_some_and(|it| !it.may_start_at_scripted(&item.path)) || self.code.iter().any(is_rival) {
                continue;
            }
            let bytes = Rc::<[u8]>::from(item.read().map_err(|cause| format!("{}: {cause}", item.path))?);
            if matches!(item.content, Content::File(_)) {
                self.bytes += bytes.len() as u64;
            }
            if self.bytes > MAX_BYTES.0 {
                return Err(format!("with {} it has more than {MAX_BYTES}; clear the notebooks' outputs", item.path));
            }
            item.content = Content::Bytes(Rc::clone(&bytes));
            let file = SourceFile::of_any_language(item.path.clone(), bytes, settings.languages_at(&item.path));
            added.push(file.for_problem(named, only));
        }
        let paths: BTreeSet<_> = added.iter().map(|file| &file.path).collect();
        self.others.retain(|other| !paths.contains(&other.path));
        self.code.append(&mut added);
        Ok(())
    }

    /// A zip counts as a folder of its name.
    fn add_zip(&mut self, path: String, bytes: Vec<u8>, nesting: usize, settings: &Settings) -> Result<(), String> {
        if nesting > MAX_NESTING {
            return Err(format!("{path}: zips may be nested at most {MAX_NESTING} deep"));
        }
        let (before, most_entries) = (self.entries, listing::entry_count_bound(&bytes));
        self.count(&path, most_entries, 0)?;
        self.entries = before;
        match listing::of_inner_zip(bytes, settings) {
            Ok(mut items) => {
                items.iter_mut().for_each(|item| item.path = format!("{path}/{}", item.path));
                let uncounted = items
                    .iter()
                    .filter(|item| item.is_folder() || generated_part_of(&item.path, settings.problems).is_some());
                self.count(&path, uncounted.count(), 0)?;
                self.add(items, nesting, settings)
            }
            Err(cause) => {
                self.others.push(OtherFile {
                    path,
                    reason: format!("cannot be unpacked: {cause}"),
                    meant_for: MeantFor::AnyProblem,
                });
                Ok(())
            }
        }
    }

    fn count(&mut self, path: &str, entries: usize, bytes: u64) -> Result<(), String> {
        (self.entries, self.bytes) = (self.entries + entries, self.bytes.saturating_add(bytes));
        if self.bytes > MAX_BYTES.0 {
            Err(format!("with {path} it unpacks to more than {MAX_BYTES}; {BY_HAND}"))
        } else if self.entries > MAX_ENTRIES {
            Err(format!("with {path} it has more than {MAX_ENTRIES} files; remove what is not source code"))
        } else if path.matches('/').count() >= MAX_DEPTH {
            Err(format!("{path} is nested more than {MAX_DEPTH} folders deep"))
        } else {
            Ok(())
        }
    }
}
