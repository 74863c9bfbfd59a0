//! Turns one student's files into their work on each problem, and accounts for every file.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::kinds::{Kind, MANIFESTS, debris_in, kind_of, name_of};
use super::listing::{self, Content, Item, MOST_BYTES, MOST_DEPTH, MOST_ENTRIES};
use super::programs::{self, Code, Program};
use super::{Remarks, Request, Work, listed};
use crate::model::text::visible;
use crate::model::{Context, Result, Severity};
use crate::problem::archive::BY_HAND;
use crate::problem::matching::problem_named_in;

const MOST_NESTING: usize = 4;

/// A file that is not judged.
struct Spare {
    path: String,
    /// Completes a sentence that starts with the path.
    reason: String,
    doubt: Doubt,
}

/// Which of the problems that lack a program a spare file may have been meant for.
#[derive(Clone, Copy, PartialEq)]
enum Doubt {
    None,
    /// The one that it names, or any if the student has no program at all.
    Slight,
    /// The one that it names, or else any.
    Strong,
}

#[derive(Default)]
struct Upload {
    code: Vec<Code>,
    spares: Vec<Spare>,
    debris: BTreeSet<String>,
    bytes: u64,
    entries: usize,
}

/// Writes the student's programs under `folder`.
pub fn arrange(items: Vec<Item>, folder: &Path, request: &Request, remarks: &mut Remarks) -> Result<Vec<Work>> {
    let mut upload = Upload::default();
    if let Err(cause) = upload.add(items, 0, request) {
        return Ok(vec![Work::Unusable(visible(format!("the upload is refused: {cause}"))); request.problems.len()]);
    }
    let Upload { code, mut spares, debris, .. } = upload;
    let programs: Vec<_> =
        (0..request.problems.len()).map(|problem| programs::choose(&code, problem, request)).collect();
    let explained: BTreeSet<_> = programs.iter().flatten().flat_map(Program::paths_considered).collect();
    spares.extend(code.iter().filter(|file| !explained.contains(file.path.as_str())).map(|file| {
        let (reason, doubt) = match file.problem {
            None if file.is_source() => {
                (format!("matches no problem by its name ({})", listed(request.problems)), Doubt::Strong)
            }
            _ => ("is not part of a program that is judged".into(), Doubt::Slight),
        };
        Spare { path: file.path.clone(), reason, doubt }
    }));
    let has_none = programs.iter().all(Option::is_none);

    let mut work = Vec::new();
    for (index, (program, problem)) in programs.iter().zip(request.problems).enumerate() {
        let Some(program) = program else {
            work.push(absence(&spares, index, has_none, request));
            continue;
        };
        program.remark(problem, remarks);
        work.push(write(program, &folder.with_extension(index.to_string()))?);
    }
    let mut by_reason = BTreeMap::<_, Vec<_>>::new();
    for spare in &spares {
        by_reason.entry((spare.doubt == Doubt::Strong, &spare.reason)).or_default().push(&spare.path);
    }
    for ((is_doubtful, reason), paths) in by_reason {
        let each = if paths.len() > 1 { "each" } else { "it" };
        let severity = if is_doubtful { Severity::Warning } else { Severity::Note };
        remarks.add(severity, "", format!("{} not used: {each} {reason}", listed(&paths)));
    }
    if !debris.is_empty() {
        remarks.note(format!("{} not used: left by an editor or a build", listed(&Vec::from_iter(debris))));
    }
    Ok(work)
}

impl Upload {
    /// An error refuses the whole upload.
    fn add(&mut self, mut items: Vec<Item>, nesting: usize, request: &Request) -> Result<(), String> {
        items.sort_by(|a, b| a.path.cmp(&b.path));
        let mut files = Vec::new();
        // All is counted before anything is unpacked.
        for item in items {
            match (&item.content, debris_in(&item.path, request.problems)) {
                (Content::Forbidden(fault), _) => return Err(fault.clone()),
                (_, Some(debris)) => _ = self.debris.insert(debris.to_owned()),
                _ if item.is_folder() => {}
                (content, None) => {
                    self.count(&item.path, 1, if let Content::Zipped { size, .. } = content { *size } else { 0 })?;
                    files.push(item);
                }
            }
        }
        files.into_iter().try_for_each(|item| self.add_file(item, nesting, request))
    }

    fn add_file(&mut self, item: Item, nesting: usize, request: &Request) -> Result<(), String> {
        let kind = if MANIFESTS.contains(&name_of(&item.path)) { Kind::Header } else { kind_of(&item.path, request) };
        let (reason, doubt) = match (&item.content, kind) {
            (Content::Unread(reason), _) => (reason.clone(), Doubt::Strong),
            (_, Kind::Archive) => ("is an archive other than a zip, which is not unpacked".into(), Doubt::Strong),
            (_, Kind::Aside) => (NO_SOURCE.into(), Doubt::None),
            (_, Kind::Other) => (NO_SOURCE.into(), Doubt::Slight),
            (content, Kind::Source | Kind::Header | Kind::Zip) => {
                let bytes = item.read().map_err(|cause| format!("{}: {cause}", item.path))?;
                self.count(&item.path, 0, if matches!(content, Content::File(_)) { bytes.len() as u64 } else { 0 })?;
                if kind == Kind::Zip {
                    return self.add_zip(item.path, bytes, nesting + 1, request);
                }
                if !bytes.starts_with(b"\x7fELF") {
                    self.code.push(Code::new(item.path, bytes, request));
                    return Ok(());
                }
                ("is an executable, which is never run".into(), Doubt::Strong)
            }
        };
        let path = if item.path.is_empty() { "the upload".into() } else { item.path };
        self.spares.push(Spare { path, reason, doubt });
        Ok(())
    }

    /// A zip counts as a folder of its name.
    fn add_zip(&mut self, path: String, bytes: Vec<u8>, nesting: usize, request: &Request) -> Result<(), String> {
        if nesting > MOST_NESTING {
            return Err(format!("{path}: zips may be nested at most {MOST_NESTING} deep"));
        }
        let (before, marks) = (self.entries, listing::entry_marks(&bytes));
        self.count(&path, marks, 0)?;
        self.entries = before;
        match listing::of_inner_zip(bytes, request) {
            Ok(mut items) => {
                items.iter_mut().for_each(|item| item.path = format!("{path}/{}", item.path));
                let uncounted =
                    items.iter().filter(|item| item.is_folder() || debris_in(&item.path, request.problems).is_some());
                self.count(&path, uncounted.count(), 0)?;
                self.add(items, nesting, request)
            }
            Err(cause) => {
                self.spares.push(Spare { path, reason: format!("cannot be unpacked: {cause}"), doubt: Doubt::Strong });
                Ok(())
            }
        }
    }

    fn count(&mut self, path: &str, entries: usize, bytes: u64) -> Result<(), String> {
        (self.entries, self.bytes) = (self.entries + entries, self.bytes.saturating_add(bytes));
        if self.bytes > MOST_BYTES.0 {
            Err(format!("with {path} it unpacks to more than {MOST_BYTES}; {BY_HAND}"))
        } else if self.entries > MOST_ENTRIES {
            Err(format!("with {path} it has more than {MOST_ENTRIES} files; remove what is not source code"))
        } else if path.matches('/').count() >= MOST_DEPTH {
            Err(format!("{path} is nested more than {MOST_DEPTH} folders deep"))
        } else {
            Ok(())
        }
    }
}

const NO_SOURCE: &str = "is not a source file in a known language";

fn absence(spares: &[Spare], problem: usize, has_no_program: bool, request: &Request) -> Work {
    let is_suspect = |spare: &&Spare| match problem_named_in(spare.path.as_ref(), request.problems) {
        _ if spare.doubt == Doubt::None => false,
        Some(named) => named == problem,
        None => spare.doubt == Doubt::Strong || has_no_program,
    };
    let reasons: Vec<_> =
        spares.iter().filter(is_suspect).map(|spare| format!("{} {}", spare.path, spare.reason)).collect();
    if reasons.is_empty() { Work::Missing } else { Work::Unusable(visible(listed(&reasons))) }
}

/// A copy, so that what was checked is what is judged, and nothing is built in the download.
fn write(program: &Program, folder: &Path) -> Result<Work> {
    let files = program.files();
    for (name, bytes) in &files {
        let path = folder.join(name);
        let create = || -> io::Result<()> {
            if name.split('/').any(|part| matches!(part, "" | "." | "..")) {
                return Err(ErrorKind::InvalidFilename.into());
            }
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            File::create_new(&path)?.write_all(bytes)
        };
        use ErrorKind::{AlreadyExists, InvalidFilename, InvalidInput, NotADirectory};
        match create() {
            Err(cause) if [AlreadyExists, InvalidFilename, InvalidInput, NotADirectory].contains(&cause.kind()) => {
                return Ok(Work::Unusable(visible(format!("{name} cannot be unpacked ({cause}); rename it"))));
            }
            written => written.cannot("copy a submission to the temporary folder")?,
        }
    }
    let path = if let [(name, _)] = &files[..] { folder.join(name) } else { folder.to_owned() };
    Ok(Work::Submitted { path, file: program.start().to_owned() })
}
