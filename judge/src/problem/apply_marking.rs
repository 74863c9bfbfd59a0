//! Applies the keys that name cases by patterns, once the cases are known.

use std::sync::Arc;

use super::authoring::group_flag;
use super::definition::Problem;
use super::marking::Marking;
use super::run_rules::Checker;
use super::source_text::SourceText;
use super::{hiding, points};
use crate::model::{Context, Pattern, Protocol, Result};

/// Hides the problem's cases, and gives them their points and groups.
pub fn apply_marking(problem: &mut Problem, marking: &Marking) -> Result<()> {
    let (folder, hidden) = (&problem.location.folder, marking.hidden.as_deref());
    let fits_none = |pattern: &&Pattern| !problem.cases.iter().any(|case| hiding::fits(pattern, folder, case));
    let unmatched = marking.own_hidden.iter().filter(fits_none);
    problem.unmatched_hidden =
        unmatched.map(|pattern| hiding::unmatched(&marking.blamed, pattern, &problem.cases)).collect();
    hiding::apply(hidden, folder, &mut problem.cases);
    points::apply(problem, &marking.points, &marking.groups).in_file(&marking.blamed)?;
    // Any other checker might take the flag for the name of a file.
    let asks = |checker: &Checker| {
        let code = SourceText::of(&checker.source);
        checker.protocol == Protocol::Testlib
            && (code.has(r"\bchecker\s*\.\s*group\s*\(") || code.reads_flag("--group"))
    };
    if !marking.groups.is_empty() && problem.checking.checker.as_ref().is_some_and(asks) {
        for case in problem.cases.iter_mut().filter(|case| case.group > 0) {
            Arc::make_mut(&mut case.options).checker_arguments = group_flag(&problem.scoring.groups[case.group].name);
        }
    }
    Ok(())
}
