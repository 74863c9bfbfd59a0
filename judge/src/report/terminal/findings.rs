//! Notes, warnings and errors, each kind together.

use super::{BOLD, Page, RED, Verbosity, YELLOW, paint};
use crate::model::text::visible;
use crate::model::{Finding, Severity};
use crate::report::plain;

const MOST_LISTED: usize = 30;

/// For findings whose problem a heading has already named.
pub(super) fn write(page: &mut Page, findings: &[&Finding], verbosity: Verbosity) {
    write_lines(
        page,
        findings.iter().map(|finding| (finding.severity, visible(&finding.message))).collect(),
        verbosity,
    );
}

pub(super) fn write_attributed(page: &mut Page, findings: &[Finding], verbosity: Verbosity) {
    write_lines(page, findings.iter().map(|finding| (finding.severity, plain::finding(finding))).collect(), verbosity);
}

fn write_lines(page: &mut Page, lines: Vec<(Severity, String)>, verbosity: Verbosity) {
    let kinds = [
        (Severity::Note, BOLD),
        (Severity::Change, BOLD),
        (Severity::Warning, YELLOW.bold()),
        (Severity::Error, RED.bold()),
    ];
    for (severity, style) in kinds {
        let heading = paint(style, format!("{}:", severity.word()));
        let of_kind: Vec<_> = lines.iter().filter(|(own, _)| *own == severity).collect();
        let most =
            if verbosity == Verbosity::Verbose || severity == Severity::Change { usize::MAX } else { MOST_LISTED };
        of_kind.iter().take(most).for_each(|(_, line)| page.line(format!("{heading} {line}")));
        if of_kind.len() > most {
            page.line(format!("{heading} and {} more; -v lists them", of_kind.len() - most));
        }
    }
}
