//! Checks that a problem's inputs are legal, and that no two are the same.

use std::collections::HashMap;

use crate::base::files::shown;
use crate::engine::{Engine, LoadedProblem, Validators};
use crate::model::text::counted;
use crate::model::{Context, Finding, Result, Severity};
use crate::problem::Case;

pub fn check(engine: &Engine, loaded: &LoadedProblem, findings: &mut Vec<Finding>) -> Result<()> {
    let problem = &loaded.problem;
    if !problem.runs_programs() {
        return Ok(());
    }
    let cases: Vec<_> = problem.cases.iter().filter(|case| !case.is_in_suite()).collect();
    let mut report = |severity, message| findings.push(Finding::on_problem(&problem.name, severity, message));
    let validators = build_validators(engine, loaded)?;
    validators.left_out.iter().for_each(|reason| report(Severity::Warning, reason.clone()));

    // Linked cases are validated too, because each group may have its own constraints.
    let checked = engine.map(&cases, |case| {
        let input = loaded.input_of(engine, case)?;
        let mut hasher = blake3::Hasher::new();
        input.open().and_then(|bytes| hasher.update_reader(bytes)).in_file(shown(&case.input))?;
        // An interactor may take the secret of a case from its answer.
        if problem.checking.interactor.is_some() {
            for answer in loaded.answers_of(engine, case)? {
                answer.open().and_then(|bytes| hasher.update_reader(bytes)).in_file(shown(&case.answer))?;
            }
        }
        Ok((hasher.finalize(), validators.objection(engine, case, &input)?))
    })?;
    let mut first_with = HashMap::new();
    for (case, (hash, objection)) in cases.iter().copied().zip(&checked) {
        if let Some(objection) = objection {
            let file = shown(&case.input).display();
            let input = if case.options.input.is_some() { format!("case {}", case.name) } else { file.to_string() };
            report(Severity::Error, format!("{input} is not a legal input: {objection}"));
        }
        let first: &Case = first_with.entry(hash).or_insert(case);
        let is_link = || case.input.canonicalize().is_ok_and(|real| first.input.canonicalize().ok() == Some(real));
        if first.name != case.name
            && first.options.arguments == case.options.arguments
            && case.options.files.is_empty()
            && [case, first].iter().all(|case| case.options.place.is_empty())
            && !is_link()
        {
            report(Severity::Warning, format!("duplicate cases: {} has the same input as {}", case.name, first.name));
        }
    }
    if problem.authoring.validators.is_empty() {
        report(Severity::Warning, "there is no validator, so the inputs were not checked".into());
    } else if !validators.is_empty() && checked.iter().all(|(_, objection)| objection.is_none()) {
        report(Severity::Note, format!("the validator accepts all {}", counted(checked.len(), "input")));
    }
    Ok(())
}

pub fn build_validators<'a>(engine: &Engine, loaded: &'a LoadedProblem) -> Result<Validators<'a>> {
    engine.builder.prepare_reference(&loaded.problem)?;
    Validators::build(engine, &loaded.problem)
}
