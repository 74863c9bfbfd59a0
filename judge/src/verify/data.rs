//! Checks a problem's inputs, and writes its answers.

use std::collections::HashMap;
use std::io;

use super::Verification;
use crate::engine::{Engine, Job, Referee, Trial, Validators};
use crate::model::text::counted;
use crate::model::{Context, Error, Finding, Result, Severity, Verdict};
use crate::problem::files::shown;
use crate::problem::{Case, Origin};
use crate::report::destination;

impl Verification<'_> {
    pub(super) fn check_data(&mut self) -> Result<()> {
        let (engine, referee, problem) = (self.engine, self.referee, self.referee.problem);
        let validators = build_validators(engine, referee)?;
        validators.left_out.iter().for_each(|reason| self.find(Severity::Warning, reason.clone()));

        // Twins are links, and so copies on purpose. Each may have its own group's constraints, though.
        let checked = engine.map(&problem.cases, |case| {
            let input = referee.input_of(engine, case)?;
            let mut hasher = blake3::Hasher::new();
            input.open().and_then(|bytes| hasher.update_reader(bytes)).in_file(shown(&case.input))?;
            Ok((hasher.finalize(), validators.objection(engine, case, &input)?))
        })?;
        let mut first_with = HashMap::new();
        for (case, (hash, objection)) in problem.cases.iter().zip(&checked) {
            if let Some(objection) = objection {
                self.find(
                    Severity::Error,
                    format!("{} is not a legal input: {objection}", shown(&case.input).display()),
                );
            }
            let first: &Case = first_with.entry(hash).or_insert(case);
            let is_link = || case.input.canonicalize().ok() == first.input.canonicalize().ok();
            if first.name != case.name
                && first.options.arguments == case.options.arguments
                && case.options.files.is_none()
                && !is_link()
            {
                self.find(
                    Severity::Warning,
                    format!("duplicate cases: {} has the same input as {}", case.name, first.name),
                );
            }
        }
        if problem.validators.is_empty() {
            self.find(Severity::Warning, "there is no validator, so the inputs were not checked".into());
        } else if !validators.is_empty() && checked.iter().all(|(_, objection)| objection.is_none()) {
            self.find(Severity::Note, format!("the validator accepts all {}", counted(checked.len(), "input")));
        }
        Ok(())
    }
}

fn build_validators<'a>(engine: &Engine, referee: &Referee<'a>) -> Result<Validators<'a>> {
    engine.builder.prepare_reference(referee.problem)?;
    Validators::build(engine, referee.problem)
}

/// Writes the reference solver's output for each legal input whose answer is missing, or would
/// reject that output. Returns a finding for each answer written, and each that could not be.
pub fn update_answers(engine: &Engine, referee: &Referee) -> Result<Vec<Finding>> {
    let problem = referee.problem;
    if problem.interactor.is_some() || problem.passes.is_some() || problem.origin == Origin::Archive {
        let kind =
            if problem.origin == Origin::Archive { "zipped; unpack it first" } else { "interactive or multi-pass" };
        return Err(Error::Input(format!("cannot write the answers of {}, which is {kind}", problem.name)));
    }
    let validators = build_validators(engine, referee)?;
    let program = engine.build_trusted("reference solver", Job::of_reference(referee)?.order())?;
    let update = |case: &Case| {
        let trial = Trial { engine, referee, program: &program, limits: referee.limits, case };
        let input = referee.input_of(engine, case)?;
        let answer = shown(&case.answer);
        let refusal = |why: String| Ok(Some((Severity::Error, format!("{} was not written: {why}", answer.display()))));
        if let Some(objection) = validators.objection(engine, case, &input)? {
            return refusal(format!("its input is not legal: {objection}"));
        }
        let output = match trial.output(&input)? {
            Ok(output) => output,
            Err(failure) => {
                return refusal(format!("the reference solver got {}: {}", failure.verdict, failure.message));
            }
        };
        if case.has_answer {
            let ruling = trial.check_output(&input, &referee.answer_of(engine, case)?, &output)?;
            match ruling.verdict {
                Verdict::Accepted => return Ok(None),
                Verdict::JudgeError => return refusal(ruling.message),
                _ => {}
            }
        }
        std::fs::create_dir_all(case.answer.parent().unwrap_or(&problem.folder)).in_file(answer)?;
        destination::write(answer, |out| io::copy(&mut output.open()?, out).map(drop))?;
        Ok(Some((
            Severity::Note,
            format!("{} {}", if case.has_answer { "updated" } else { "created" }, answer.display()),
        )))
    };
    let originals: Vec<_> = problem.cases.iter().filter(|case| case.twin.is_none()).collect();
    let mut changes: Vec<_> = engine.map(&originals, |case| update(case))?.into_iter().flatten().collect();
    if changes.is_empty() {
        changes.push((Severity::Note, "every answer was up to date".into()));
    }
    Ok(changes
        .into_iter()
        .map(|(severity, message)| Finding { problem: problem.name.clone(), severity, message })
        .collect())
}
