//! Checks that a problem's checker accepts the answers themselves.

use crate::base::files::shown;
use crate::engine::{CaseManifest, CaseRun, Engine, LoadedProblem};
use crate::model::Result;
use crate::model::text::counted;
use crate::problem::Case;

/// A warning, if it does not. That may be meant, as where an answer only says whether there is a solution.
pub fn rejected_answers(engine: &Engine, loaded: &LoadedProblem) -> Result<Option<String>> {
    let (problem, manifest) = (&loaded.problem, &loaded.manifest);
    let Some(checker) = manifest.checker.as_ref().filter(|_| problem.checking.has_one_output()) else {
        return Ok(None);
    };
    let cases: Vec<_> = problem.cases.iter().filter(|case| case.has_answer && case.same_as.is_none()).collect();
    let objection = |case: &&Case| {
        let (input, settings) = (loaded.input_of(engine, case)?, CaseManifest::new(case, manifest).settings);
        let Some(answer) = loaded.answers_of(engine, case)?.pop() else { return Ok(None) };
        let run = CaseRun::new(engine, manifest, &checker.program, loaded.limits, &settings);
        let checked = run.check_output(&input, &answer, &answer)?;
        let file = shown(&case.answer).display();
        Ok((!checked.is_accepted())
            .then(|| format!("{file} gets {} from the checker: {}", checked.verdict, checked.message)))
    };
    let mut objections = engine.map(&cases, objection)?.into_iter().flatten();
    Ok(objections.next().map(|first| match objections.count() {
        0 => first,
        more => format!("{first} (and {} rejected)", counted(more, "more answer")),
    }))
}
