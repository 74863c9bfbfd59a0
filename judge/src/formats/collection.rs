//! Finds the problems in a file, a zip or a folder that holds several.
//!
//! A problem within a file or a zip has a path as if that were a folder, like `set.xml/3` or `export.zip/12`.

use std::path::{Path, PathBuf};

use super::package::{self, Opener, is_zip, problem_name};
use super::problem_set::{CMS_CONTEST, ProblemSet, cms_tasks, is_contest_file};
pub use super::problem_set::{Member, is_set};
use super::table::zip_listing;
use super::zip_listing::MAX_DEPTH;
use super::{discover, fps, lemon};
use crate::base::files::{self, name_of};

/// `outer/inner`, either of which may be empty.
pub fn joined(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() {
        format!("{outer}{inner}")
    } else {
        format!("{}/{inner}", outer.trim_end_matches('/'))
    }
}

/// The files by which `folder` is a contest.
pub fn contest_files(folder: &Path) -> Vec<PathBuf> {
    let found = files::entries_where(folder, |entry| is_contest_file(&entry.path())).unwrap_or_default();
    if found.is_empty() || package::is_marked(folder) { Vec::new() } else { found }
}

impl Opener {
    /// None if `path` is one problem, or cannot be read. Opening it then says why.
    pub fn members(&self, path: &Path) -> Vec<Member> {
        if path.is_dir() {
            self.in_folder(path, 1).unwrap_or_default()
        } else if is_zip(path) {
            self.in_zip(path).unwrap_or_default()
        } else if is_set(path) {
            self.in_file(path).unwrap_or_default()
        } else {
            Vec::new()
        }
    }

    /// Other judges' problems that lie right in `folder`, which may be anything, even a home.
    pub fn members_among_other_files(&self, folder: &Path) -> Vec<Member> {
        let is_package = |path: &PathBuf| match is_zip(path) {
            true => zip_listing(path).is_some_and(|listing| listing.is_of_other_judge),
            false => is_set(path) || package::is_of_other_judge(path),
        };
        let entries = files::entries(folder).unwrap_or_default();
        entries.into_iter().filter(is_package).flat_map(|path| self.named_after(path)).collect()
    }

    /// The contest at or just above `path`, and the folder of its contestants' work, if it has one.
    pub fn contest_with_class(&self, path: &Path) -> Option<(PathBuf, PathBuf)> {
        let path = path.canonicalize().ok()?;
        let contest = if path.ends_with(lemon::CLASS) { path.parent()?.to_owned() } else { path };
        let file = if is_zip(&contest) {
            zip_listing(&contest).filter(|listing| listing.has_set)?;
            contest_files(&unwrapped(self.unpack(&contest).ok()?)).pop()?
        } else {
            contest_files(&contest).pop().unwrap_or(contest.clone())
        };
        lemon::is_contest(&file).then(|| (contest, file.with_file_name(lemon::CLASS)))
    }

    /// The problem at `path` or those in it, each with a name that starts with its own.
    fn named_after(&self, path: PathBuf) -> Vec<Member> {
        let (outer, members) = (problem_name(&path), self.members(&path));
        if members.is_empty() { vec![Member { name: outer, path }] } else { below(&outer, members) }
    }

    fn in_file(&self, file: &Path) -> Option<Vec<Member>> {
        if file.ends_with(CMS_CONTEST) {
            return cms_tasks(file).ok();
        }
        let set = self.sets.read(file).ok()?;
        // A number says less than the name of a file that holds nothing else.
        let is_alone = matches!(&*set, ProblemSet::Fps(items) if items.count() == 1);
        let member =
            |name: String| Member { path: file.join(&name), name: if is_alone { String::new() } else { name } };
        Some(set.names().into_iter().map(member).collect())
    }

    fn in_zip(&self, zip: &Path) -> Option<Vec<Member>> {
        // A zip that holds itself would never end, and zips of zips of zips are nobody's format.
        zip_listing(zip).filter(|it| it.may_hold_many && !(it.has_zips && self.scratch.holds(zip)))?;
        let top = self.unpack(zip).ok()?;
        let inner = unwrapped(top.clone());
        let mut members = self.members(&inner);
        if members.is_empty() && inner.is_file() {
            members.push(Member { name: String::new(), path: inner });
        }
        let moved = |Member { name, path }| Some(Member { name, path: zip.join(path.strip_prefix(&top).ok()?) });
        members.into_iter().map(moved).collect()
    }

    /// `None` if it is a problem or has plain cases, which nothing may pass over in silence.
    fn in_folder(&self, folder: &Path, depth: usize) -> Option<Vec<Member>> {
        let contests = contest_files(folder);
        if let [only] = &contests[..] {
            return Some(
                self.in_file(only).unwrap_or_else(|| vec![Member { name: String::new(), path: only.clone() }]),
            );
        } else if !contests.is_empty() {
            return Some(contests.into_iter().flat_map(|file| self.named_after(file)).collect());
        } else if package::is_marked(folder) || discover::holds_cases_directly(folder, &|_| false) {
            return None;
        }
        let is_unpacked = |own: &Path| own.is_dir() && (package::is_marked(own) || !self.far_below(own).is_empty());
        let (mut members, mut is_sure) = (Vec::new(), false);
        for path in files::entries(folder).ok()? {
            if path.is_dir() && !package::is_marked(&path) {
                // A link back up would be followed without end.
                let inner = if depth < MAX_DEPTH { self.in_folder(&path, depth + 1)? } else { self.far_below(&path) };
                is_sure |= !inner.is_empty();
                members.extend(below(&name_of(&path), inner));
            } else if is_zip(&path) && is_unpacked(&path.with_extension("")) {
                continue;
            } else if path.is_dir() || is_zip(&path) || is_set(&path) {
                is_sure |= !is_zip(&path) || zip_listing(&path).is_some_and(|it| it.is_marked || it.has_set);
                members.extend(self.named_after(path));
            }
        }
        // One problem's folder in another is what unpacking leaves.
        let is_wrapper = depth == 1 && matches!(&members[..], [only] if only.path.is_dir());
        Some(if is_sure && !is_wrapper { members } else { Vec::new() })
    }

    /// The problems at any depth in `folder`, but for those behind links or in zips.
    fn far_below(&self, folder: &Path) -> Vec<Member> {
        let (mut members, mut last) = (Vec::new(), None::<PathBuf>);
        for path in files::walk(folder, false, |_| true).flatten().map(walkdir::DirEntry::into_path) {
            if last.as_ref().is_none_or(|last| !path.starts_with(last))
                && (is_set(&path) || (path.is_dir() && package::is_marked(&path)))
            {
                let above = path.parent().and_then(|parent| parent.strip_prefix(folder).ok()).unwrap_or("".as_ref());
                members.extend(below(&above.to_string_lossy(), self.named_after(path.clone())));
                last = Some(path);
            }
        }
        members
    }
}

fn below(outer: &str, members: Vec<Member>) -> Vec<Member> {
    members.into_iter().map(|member| Member { name: joined(outer, &member.name), ..member }).collect()
}

/// What is left when the folders that hold only one thing are taken away.
fn unwrapped(mut path: PathBuf) -> PathBuf {
    for _ in 0..MAX_DEPTH {
        match &files::entries(&path).unwrap_or_default()[..] {
            [only] if only.is_dir() || is_zip(only) || fps::is_fps(only) => path = only.clone(),
            _ => break,
        }
    }
    path
}
