//! The files whose change makes a run out of date.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use crate::base::{destination, files};
use crate::identity::{Digest, Precision, Stamp};
use crate::language::Languages;
use crate::problem::{Problem, Setup, Source};

#[derive(Default)]
pub struct WatchedFiles {
    /// Files and folders in which anything counts.
    whole: BTreeSet<PathBuf>,
    /// Folders in which only sources count, each with how deep to look.
    sources: BTreeMap<PathBuf, usize>,
    /// What the run itself writes.
    written: BTreeSet<PathBuf>,
    languages: Languages,
}

/// How the files are at one moment.
#[derive(Default, PartialEq)]
pub struct Snapshot {
    /// An editor may save by renaming another file over the old one, so it is the folders that are watched.
    pub folders: BTreeSet<PathBuf>,
    stamps: BTreeMap<PathBuf, Digest>,
}

impl WatchedFiles {
    pub fn add(&mut self, path: &Path) {
        self.whole.insert(destination::real(path));
    }

    pub fn leave_out(&mut self, path: &Path) {
        self.written.insert(destination::real(path));
    }

    pub fn forget(&mut self, is_unwanted: impl Fn(&Path) -> bool) {
        self.whole.retain(|path| !is_unwanted(path));
        self.sources.retain(|path, _| !is_unwanted(path));
    }

    pub fn add_problem(&mut self, problem: &Problem, judges_reference: bool) {
        let (building, generation) = (&problem.building, &problem.authoring.generation);
        self.languages = problem.languages.clone();
        let own = [&problem.location.folder].into_iter().chain(&problem.location.cases).chain(&problem.location.links);
        own.chain(&building.libraries)
            .chain(building.includes.iter().map(|it| &it.path))
            .for_each(|path| self.add(path));
        self.add_setup(problem);
        problem.linter_files().for_each(|file| self.add(&file));
        for case in generation.cases.iter().filter(|_| generation.checksums.is_some()) {
            [&case.input_path, &case.answer_path].into_iter().for_each(|path| self.leave_out(path));
        }
        let checkers = problem.checking.checker.iter().chain(&problem.checking.interactor).map(|it| &it.source);
        for source in checkers.chain(problem.authoring.reference.iter().filter(|_| judges_reference)) {
            self.add_program(source);
        }
    }

    /// `judge setup` counts as a change too.
    pub fn add_setup(&mut self, problem: &Problem) {
        let Some(setup) = &problem.setup else { return };
        let mark = setup.folder().map(|folder| Setup::mark_in(&folder));
        setup.origins.iter().chain(&mark).for_each(|path| self.add(path));
    }

    pub fn add_program(&mut self, source: &Source) {
        match source {
            Source::Command { build, folder, .. } if !build.is_empty() => {
                _ = self.sources.insert(folder.clone(), usize::MAX)
            }
            Source::Command { .. } => {
                source.paths().iter().filter(|path| path.is_file()).for_each(|path| self.add(path))
            }
            Source::Path(path) => {
                self.add(path);
                if let Some(beside) = destination::real(path).parent().filter(|_| !path.is_dir()) {
                    self.sources.entry(beside.to_owned()).or_insert(1);
                }
            }
        }
    }

    pub fn snapshot(&self) -> Snapshot {
        // The judge's own output may go to a file among these.
        let identity = |path: &Path| path.metadata().map(|found| (found.dev(), found.ino())).ok();
        let streams = ["/proc/self/fd/1", "/proc/self/fd/2"].map(|path| identity(path.as_ref()));
        let mut snapshot = Snapshot::default();
        let whole = self.whole.iter().map(|top| (top, usize::MAX, true));
        for (top, depth, is_whole) in whole.chain(self.sources.iter().map(|(top, depth)| (top, *depth, false))) {
            let is_built = |path: &Path| path.ends_with("node_modules") || path.join("CACHEDIR.TAG").exists();
            let inner = files::walk(top, true, |entry| {
                entry.depth() <= depth && !(entry.file_type().is_dir() && is_built(entry.path()))
            });
            snapshot.folders.extend(top.parent().filter(|_| is_whole).map(PathBuf::from));
            for path in inner.flatten().map(walkdir::DirEntry::into_path).chain([top.clone()]) {
                // Vim and JetBrains' editors make these while they save.
                let is_passing = path.ends_with("4913") || files::name_of(&path).contains("___jb_");
                let counts =
                    (is_whole && !is_passing) || self.languages.may_be_source(&path) || files::is_header(&path);
                if path.is_dir() {
                    snapshot.folders.insert(path);
                } else if counts
                    && path.exists()
                    && !self.written.contains(&path)
                    && !streams.contains(&identity(&path))
                {
                    snapshot.stamps.insert(path.clone(), Digest::of(&Stamp::of(&path, Precision::AnyChange)));
                }
            }
        }
        snapshot
    }
}

impl Snapshot {
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.stamps.keys()
    }

    /// A file that was added, changed or removed since `earlier`.
    pub fn change_since<'a>(&'a self, earlier: &'a Self) -> Option<&'a PathBuf> {
        let mut all = self.stamps.keys().chain(earlier.stamps.keys());
        all.find(|path| self.stamps.get(*path) != earlier.stamps.get(*path))
    }
}
