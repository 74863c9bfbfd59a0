//! The kinds of student that a teacher looks for.

use std::collections::HashSet;

use crate::model::{Absence, Finding, Judgement, Severity};
use crate::report::standings::{Row, Standings, earned};
use crate::report::summary;

/// Those students of a class to whom a label applies.
pub struct Group<'a> {
    pub label: &'static str,
    pub ids: HashSet<&'a str>,
    /// It is counted at the top of the page, even if it is empty.
    pub is_headline: bool,
}

pub fn needs_a_look(finding: &Finding) -> bool {
    matches!(finding.severity, Severity::Warning | Severity::Error)
}

pub fn groups<'a>(standings: &Standings<'a>, findings: &[Finding]) -> Vec<Group<'a>> {
    let warned: HashSet<_> = findings.iter().filter(|it| needs_a_look(it)).map(|finding| &finding.student).collect();
    let is_missing = |judgement: &Judgement| judgement.absence() == Some(Absence::Missing);
    let group = |label, is_headline, applies: &dyn Fn(&Row) -> bool| {
        let ids = standings.rows.iter().filter(|row| applies(row)).map(|row| row.student.id.as_str()).collect();
        Group { label, ids, is_headline }
    };
    vec![
        group("Full marks", true, &|row| row.total().is_some_and(|total| total >= row.max_total())),
        group("Under half marks", true, &|row| {
            row.total().is_some_and(|total| total < row.max_total() / 2.0) && !row.judged().all(is_missing)
        }),
        group("Late", true, &|row| row.is_late()),
        group("Missing work", true, &|row| row.judged().any(is_missing)),
        group("Needs a look", true, &|row| {
            warned.contains(&row.student.id)
                || row.is_held()
                || row.judged().any(|it| earned(it).is_none() && it.grade.held.is_none())
        }),
        group("Penalised or adjusted", false, &|row| {
            summary::change_of_total(row.student).is_some() || row.judged().any(|it| !summary::changes(it).is_empty())
        }),
    ]
}
