//! Reads a class's download: who the students are, and what each handed in for each problem.

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use crate::model::{Finding, Student};
use crate::program::Languages;

pub struct Request<'a> {
    /// A folder or a zip.
    pub download: &'a Path,
    pub problems: &'a [&'a str],
    pub languages: &'a Languages,
    /// Of the names in zips that do not declare UTF-8.
    pub encoding: &'static Encoding,
    /// Real paths inside the download that are no student's, such as the cases or the grading folder.
    pub excluded: &'a [PathBuf],
    /// An empty temporary folder, to unpack and arrange files in.
    pub scratch: &'a Path,
}

pub struct Class {
    /// Like `Canvas`, or `a folder a student`.
    pub layout: &'static str,
    /// In the natural order of their ids, which are unique.
    pub members: Vec<Member>,
    /// Each file that was not used and each choice that was made, with the reason.
    pub findings: Vec<Finding>,
}

pub struct Member {
    /// Without `file` and `absence`, which differ by problem.
    pub student: Student,
    /// By problem.
    pub work: Vec<Work>,
}

pub enum Work {
    /// A source file or a folder of sources, ready to build, and the name that the student gave it.
    Submitted {
        path: PathBuf,
        file: String,
    },
    Missing,
    /// Why what may have been meant for this problem cannot be judged.
    Unusable(String),
}
