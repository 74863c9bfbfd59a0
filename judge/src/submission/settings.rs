//! How students' files are read, and for which problems.

use std::path::Path;

use encoding_rs::Encoding;

use super::kinds::{Kind, kind_of};
use super::wanted::Wanted;
use crate::language::Languages;
use crate::problem::problem_named_in;

pub struct Settings<'a> {
    /// Those being graded, then the project's others, whose files must not be taken for theirs.
    pub problems: &'a [&'a str],
    /// One for each problem that is being graded.
    pub graded: &'a [Wanted],
    /// For the files of the problems that are not being graded.
    pub languages: &'a Languages,
    /// Of the names in zips that do not declare UTF-8.
    pub encoding: &'static Encoding,
    /// Whether a real path is no student's, as the cases and the grading folder are not.
    pub is_excluded: &'a dyn Fn(&Path) -> bool,
    /// Only for the problem's own solutions: a stranger's link could point at an answer.
    pub follows_links: bool,
}

impl Settings<'_> {
    pub fn problem_named_in(&self, path: &str) -> Option<usize> {
        problem_named_in(path.as_ref(), self.problems)
    }

    pub fn languages_of(&self, problem: usize) -> &Languages {
        self.graded.get(problem).map_or(self.languages, |wanted| &wanted.known)
    }

    /// Those of the problem that `path` names or, if it names none, of the first for which it is a source.
    pub fn languages_at(&self, path: &str) -> &Languages {
        let knowing = || self.graded.iter().position(|wanted| wanted.known.is_source(path.as_ref()));
        self.languages_of(self.problem_named_in(path).or_else(knowing).unwrap_or_default())
    }

    pub fn kind_of(&self, path: &str) -> Kind {
        kind_of(path, self.languages_at(path))
    }

    /// The problem that the folders around a file name, whatever the file is called.
    pub fn problem_of_folder(&self, path: &str) -> Option<usize> {
        self.problem_named_in(&format!("{}/_", path.rsplit_once('/')?.0))
    }

    /// Whether `name` is, letter case aside, one that a graded problem declares.
    pub fn is_declared_name(&self, name: &str) -> bool {
        self.graded.iter().any(|wanted| wanted.declares(name))
    }
}
