//! Finds the problems in a project's folder of cases, at any depth.
//!
//! Subfolders of plain cases may as well be the groups of one problem. So a folder is a collection only if something
//! shows that a folder below it is a problem.

use std::path::{Path, PathBuf};

use crate::base::files;
use crate::config::ProjectConfig;
use crate::formats::collection::{self, Member, joined};
use crate::formats::package::{self, Opener, problem_name};
use crate::formats::{cargo_compete, discover};
use crate::model::Result;

const MAX_DEPTH: usize = 4;

pub type Listed = Member;

pub struct Listing<'a> {
    pub top: &'a Path,
    pub config: &'a ProjectConfig,
    pub opener: &'a Opener,
    /// It is another tool's repository, which holds much besides problems.
    pub is_foreign: bool,
}

impl Listing<'_> {
    pub fn problems(&self) -> Result<Vec<Listed>> {
        if !collection::contest_files(self.top).is_empty() {
            return Ok(self.expanded("", self.top.to_owned()));
        } else if !self.is_foreign && (self.has_own_parts(self.top) || self.holds_cases(self.top)) {
            return Ok(vec![Listed { name: problem_name(self.top), path: self.top.to_owned() }]);
        }
        let mut paths = self.members(self.top, 1)?;
        paths.retain(|path| !self.is_foreign || package::is_marked(path) || cargo_compete::is_suite(path));
        Ok(paths.into_iter().flat_map(|path| self.expanded(&name_below(self.top, &path), path)).collect())
    }

    /// The problem at `path`, or those that it holds.
    fn expanded(&self, name: &str, path: PathBuf) -> Vec<Listed> {
        let members = self.opener.members(&path);
        if members.is_empty() {
            return vec![Listed { name: name.to_owned(), path }];
        }
        let listed = members.into_iter().map(|member| Listed { name: joined(name, &member.name), ..member });
        let is_excluded = |name: &str| self.config.keys.exclude.iter().any(|pattern| pattern.matches(name));
        listed.filter(|problem| !is_excluded(&problem.name)).collect()
    }

    fn members(&self, collection: &Path, depth: usize) -> Result<Vec<PathBuf>> {
        let suites = cargo_compete::suites_in(collection);
        let mut members = Vec::new();
        for path in if suites.is_empty() { files::entries(collection)? } else { suites } {
            // A zip beside the folder that it was unpacked into is the same problem.
            let is_unpacked = || collection.join(problem_name(&path)).is_dir() || path.with_extension("").is_dir();
            if self.is_excluded(&path) {
                continue;
            } else if path.is_dir() && self.is_collection(&path, depth) {
                members.append(&mut self.members(&path, depth + 1)?);
            } else if path.is_dir()
                || cargo_compete::is_suite(&path)
                || collection::is_set(&path)
                || (package::is_zip(&path) && !is_unpacked())
            {
                members.push(path);
            }
        }
        Ok(members)
    }

    fn is_collection(&self, folder: &Path, depth: usize) -> bool {
        if depth >= MAX_DEPTH || self.has_own_parts(folder) || self.is_known_problem(folder) {
            return false;
        } else if !cargo_compete::suites_in(folder).is_empty() {
            return true;
        } else if self.holds_cases(folder) {
            return false;
        }
        let mut inner = files::entries(folder).unwrap_or_default();
        inner.retain(|path| path.is_dir() && !self.is_excluded(path));
        let is_wrapper = matches!(&inner[..], [only] if package::is_unpacked_in(only, folder));
        !is_wrapper && inner.iter().any(|path| self.is_known_problem(path) || self.is_collection(path, depth + 1))
    }

    fn is_known_problem(&self, folder: &Path) -> bool {
        let name = name_below(self.top, folder);
        package::is_marked(folder)
            || !collection::contest_files(folder).is_empty()
            || files::entries(&folder.join("solutions")).is_ok_and(|labels| labels.iter().any(|label| label.is_dir()))
            || self.config.keys.problems.iter().any(|pattern| pattern.matches(&name))
            || self.config.settings.reference.as_ref().is_some_and(|reference| reference.has_file_for(&name))
    }

    /// Where the problems are declared, one of them may be called `sample`.
    fn has_own_parts(&self, folder: &Path) -> bool {
        let has_usual_folder = || ["sample", "secret", "solutions"].iter().any(|own| folder.join(own).exists());
        package::is_marked(folder) || (self.config.keys.problems.is_empty() && has_usual_folder())
    }

    fn holds_cases(&self, folder: &Path) -> bool {
        self.config.keys.problems.is_empty() && discover::holds_cases_directly(folder, &|path| self.is_excluded(path))
    }

    fn is_excluded(&self, path: &Path) -> bool {
        self.config.keys.exclude.iter().any(|pattern| pattern.matches(&name_below(self.top, path)))
            || self.config.settings.libraries.iter().any(|library| library == path)
    }
}

/// Like `abc300/a`.
pub fn name_below(top: &Path, path: &Path) -> String {
    let holder = cargo_compete::package_of(path).filter(|package| package.starts_with(top)).or(path.parent());
    let above = holder.and_then(|holder| holder.strip_prefix(top).ok()).unwrap_or(Path::new(""));
    above.join(problem_name(path)).to_string_lossy().into_owned()
}
