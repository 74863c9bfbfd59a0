//! Reads a class's download: who the students are, and what each handed in for each problem.

mod attempts;
mod kinds;
mod layout;
mod listing;
mod plain;
mod programs;
mod records;
mod upload;

use std::path::{Path, PathBuf};

use encoding_rs::Encoding;

use crate::model::text::visible;
use crate::model::{Error, Finding, Result, Severity, Student};
use crate::problem::files::shown;
use crate::program::Languages;

pub struct Request<'a> {
    /// A folder or a zip.
    pub download: &'a Path,
    /// Those being graded, then the project's others, whose files must not be taken for theirs.
    pub problems: &'a [&'a str],
    /// How many are being graded.
    pub graded: usize,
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

#[derive(Debug, Clone)]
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

pub fn read(request: &Request) -> Result<Class> {
    let mut remarks = Remarks::default();
    let items = listing::of_download(request, &mut remarks)?;
    let (layout, handins) = layout::sort(items, request, &mut remarks)?;
    let mut members = Vec::new();
    for (index, handins) in attempts::by_student(handins).into_iter().enumerate() {
        remarks.student = handins[0].student.id.clone();
        let latest = attempts::latest(handins, request, &mut remarks);
        let mut work = upload::arrange(latest.items, &request.scratch.join(index.to_string()), request, &mut remarks)?;
        for (problem, path) in latest.earlier.iter().filter(|(problem, _)| matches!(work[**problem], Work::Missing)) {
            let message = format!("only an earlier attempt has {path}, so it does not count");
            remarks.add(Severity::Warning, request.problems[*problem], message);
        }
        for (other, problem) in work.split_off(request.graded).iter().zip(&request.problems[request.graded..]) {
            if let Work::Submitted { file, .. } = other {
                remarks.note(format!("{file} not used: it is for {problem}, which is not being graded"));
            }
        }
        members.push(Member { student: latest.student, work });
    }
    if members.is_empty() {
        let advice = "found no students; looked for a download from Canvas, Moodle, Blackboard, Brightspace or \
            Gradescope, and for a folder, a zip or a source file a student";
        return Err(Error::in_file(shown(request.download), advice));
    }
    remarks.findings.retain(|finding| !request.problems[request.graded..].contains(&finding.problem.as_str()));
    Ok(Class { layout, members, findings: remarks.findings })
}

#[derive(Default)]
struct Remarks {
    /// Whom the next findings are about.
    student: String,
    findings: Vec<Finding>,
}

impl Remarks {
    fn add(&mut self, severity: Severity, problem: &str, message: String) {
        let (student, problem) = (self.student.clone(), problem.to_owned());
        self.findings.push(Finding { problem, student, severity, message: visible(message) });
    }

    fn note(&mut self, message: String) {
        self.add(Severity::Note, "", message);
    }

    fn warn(&mut self, message: String) {
        self.add(Severity::Warning, "", message);
    }
}

/// The first few of `paths`, and how many more there are.
fn listed(paths: &[impl AsRef<str>]) -> String {
    const MOST: usize = 20;
    let first = paths.iter().take(MOST).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if paths.len() > MOST { format!("{first} and {} more", paths.len() - MOST) } else { first }
}

#[cfg(test)]
mod tests;
