//! What an ICPC package can hold of a problem.

use std::collections::BTreeSet;

use crate::bundle::Bundle;
use crate::model::{CompareMode, ContestMode, Error, FloatError, Prompts, Result};
use crate::problem::{Aggregate, Case, CaseOptions, Group, Problem};

/// What would be judged a little otherwise; each with what is done instead. In another
/// judge's package, which is not the user's to change, that is only a warning.
pub fn losses(problem: &Problem) -> impl Iterator<Item = (&'static str, &'static str)> {
    let has_case = |test: fn(&Case) -> bool| problem.cases.iter().any(test);
    let needs_others = |group: &Group| !group.requires.is_empty() && !is_decided_by_worst_case(group);
    let all = [
        (
            problem.scoring.groups.iter().any(needs_others),
            "`requires` in a group that adds up its cases",
            "that group counts by itself",
        ),
        (
            has_case(|it| it.options.time_limit.is_some() || it.options.memory_limit.is_some()),
            "a case's own limits",
            "all get the largest",
        ),
        (has_case(|it| it.points_if_rejected != 0.0), "points that a failed case costs", "it costs none"),
        (
            problem.is_imported && !problem.conditions.languages.is_empty(),
            "limits by language",
            "all get the usual ones",
        ),
        (problem.building.restrictions.languages.is_some(), "a list of languages", "any is allowed"),
        (problem.policy.penalties.are_about_code(), "[penalties]", "there are none"),
        (problem.running.merges_stderr, "standard error as a part of the output", "it is ignored"),
        (problem.running.keeps_streams, "other names for the standard streams", "only the streams can be used"),
        (problem.building.additions.values().any(|it| !it.flags.is_empty()), "flags for submissions", "they get none"),
    ];
    all.into_iter().filter(|it| it.0).map(|(_, what, how)| (what, how))
}

/// Such a group can take in the cases of those that it requires.
pub fn is_decided_by_worst_case(group: &Group) -> bool {
    matches!(group.aggregate, Aggregate::AllOrNothing | Aggregate::LeastFraction | Aggregate::Min)
}

/// Names all that the format cannot hold.
pub fn refuse_unfit(problem: &Problem) -> Result<()> {
    if problem.is_imported && !problem.conventions.is_exportable {
        return Err(Error::Input(format!(
            "{} is a package already; export takes the judge's own format, and those of docs/other-judges.md",
            problem.name
        )));
    }
    let (checking, running, building) = (&problem.checking, &problem.running, &problem.building);
    // What else would be named below follows from such a program.
    super::programs::refuse_unfit_checkers(problem)?;
    let is_compared = checking.checker.is_none() && checking.interactor.is_none();
    let general = [
        (problem.suite.is_some(), "[tests]".into()),
        (building.declared.is_declared(), "[submission]".into()),
        (
            !building.includes.is_empty(),
            if problem.is_imported { "a grader or given files" } else { "`include`" }.into(),
        ),
        (!building.surroundings.is_empty(), "code that is put around a submission".into()),
        (building.additions.values().any(|it| !it.texts.is_empty()), "a grader or given files".into()),
        (
            (running.input_file.is_some() || running.output_file.is_some()) && !running.keeps_streams,
            "`input_file` or `output_file`".into(),
        ),
        (checking.passes.is_some(), "`passes`".into()),
        (
            problem.authoring.validators.iter().any(|it| it.only.is_some() || !it.groups.is_empty())
                || problem.cases.iter().any(|case| !case.options.checker_arguments.is_empty()),
            "a validator or checker that depends on the group".into(),
        ),
        (checking.prompts == Prompts::Inline, "prompts = \"inline\"".into()),
        (checking.prompts == Prompts::Ignore, "prompts = \"ignore\"".into()),
        (
            is_compared && validator_flags(problem, &mut Bundle::default()).is_none(),
            format!("compare = \"{}\"", checking.compare),
        ),
    ];
    let of_cases = problem.cases.iter().filter(|case| !is_plain(case, problem)).take(3);
    let of_cases = of_cases.map(|case| match &case.options.place[..] {
        "" => format!("the settings of case {}", case.name),
        place => format!("the table of case {} ({place})", case.name),
    });
    let lost = losses(problem).filter(|_| !problem.is_imported).map(|(what, _)| what.to_owned());
    let general = general.into_iter().filter_map(|(applies, what)| applies.then_some(what));
    let unfit: BTreeSet<_> = general.chain(of_cases).chain(lost).collect();
    if unfit.is_empty() {
        return Ok(());
    }
    let all = Vec::from_iter(unfit).join(", ");
    let advice =
        if problem.is_imported { "keep this problem in its own format" } else { "remove that to export the rest" };
    Err(Error::Input(format!("{}: an ICPC package cannot hold {all}; {advice}", problem.name)))
}

/// It is an input and one answer, wherever they are written.
fn is_plain(case: &Case, problem: &Problem) -> bool {
    let CaseOptions { place, input, outputs, time_limit, memory_limit, score_file, compare, .. } =
        (*case.options).clone();
    if place.is_empty() && !problem.is_imported {
        return true;
    }
    let has_one_answer = outputs.as_ref().is_none_or(|all| all.len() == 1);
    let compare = compare.filter(|own| *own == problem.checking.compare);
    let plain =
        CaseOptions { place, input, outputs, time_limit, memory_limit, score_file, compare, ..CaseOptions::default() };
    has_one_answer && *case.options == plain
}

pub fn validator_flags(problem: &Problem, package: &mut Bundle) -> Option<String> {
    let spacing = match problem.checking.compare {
        mode @ (CompareMode::Lines
        | CompareMode::Contest(
            ContestMode::WordsByLine
            | ContestMode::WordsByFilledLine
            | ContestMode::TrimmedLines { .. }
            | ContestMode::TrimmedEnd
            | ContestMode::WholeLines
            | ContestMode::SpacedWords,
        )) => {
            package.warnings.push(format!(
                "`{mode}` becomes the default validator, which also accepts other spacing and line breaks"
            ));
            String::new()
        }
        CompareMode::Contest(ContestMode::Floats { digits, error }) => {
            let flag = match error {
                FloatError::Absolute => "float_absolute_tolerance",
                FloatError::Relative => "float_relative_tolerance",
                FloatError::Either => "float_tolerance",
            };
            format!("{flag} 1e{}", -i32::from(digits))
        }
        CompareMode::Tokens => String::new(),
        CompareMode::Exact => "space_change_sensitive".into(),
        CompareMode::Float(tolerance) => format!("float_tolerance {tolerance:e}"),
        _ => return None,
    };
    Some(format!("{} {spacing}", if problem.checking.ignore_case { "" } else { "case_sensitive" }).trim().into())
}
