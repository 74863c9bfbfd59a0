//! Collects what the teacher is told about a download.

use crate::model::text::visible;
use crate::model::{Finding, Severity};

#[derive(Default)]
pub struct FindingLog {
    /// Whom the next findings are about.
    pub student: String,
    pub findings: Vec<Finding>,
}

impl FindingLog {
    pub fn add(&mut self, severity: Severity, problem: &str, message: String) {
        let (student, problem) = (self.student.clone(), problem.to_owned());
        self.findings.push(Finding { problem, student, ..Finding::general(severity, visible(message)) });
    }

    pub fn note(&mut self, message: String) {
        self.add(Severity::Note, "", message);
    }

    pub fn warn(&mut self, message: String) {
        self.add(Severity::Warning, "", message);
    }
}

/// The first few of `paths`, and how many more there are.
pub fn listed(paths: &[impl AsRef<str>]) -> String {
    const MAX: usize = 20;
    let first = paths.iter().take(MAX).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    if paths.len() > MAX { format!("{first} and {} more", paths.len() - MAX) } else { first }
}
