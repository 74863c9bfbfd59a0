//! Gives each failing student a small input that shows their mistake. It comes from the generator,
//! so no hidden case leaks.

use super::student_results::StudentResults;
use crate::engine::{Engine, Job};
use crate::identity::Digest;
use crate::model::{Counterexample, Error, Finding, Judgement, Result, Severity, Verdict};
use crate::stress::{Collection, StressHarness};

/// A student's work on the problem.
pub struct GradedWork<'a> {
    pub job: &'a Job,
    pub judgement: &'a mut Judgement,
    pub results: &'a StudentResults,
}

type Recorded = Option<(Vec<u8>, Counterexample)>;

/// `all` are for one problem. Counterexamples are an extra, so a fault in the generator or the reference solver is a
/// warning, and costs no grades.
pub fn attach(engine: &Engine, mut all: Vec<GradedWork>) -> Option<Finding> {
    all.retain(|work| work.judgement.deciding_case().is_some_and(|case| case.verdict != Verdict::JudgeError));
    let problem = all.first()?.judgement.problem.clone();
    let message = match find_all(engine, all) {
        Ok(()) | Err(Error::Interrupted) => return None,
        Err(error) => format!("the search for counterexamples stopped: {error}"),
    };
    Some(Finding::on_problem(&problem, Severity::Warning, message))
}

fn find_all(engine: &Engine, failing: Vec<GradedWork>) -> Result<()> {
    let Some(loaded) = failing.first().map(|work| &work.job.loaded) else { return Ok(()) };
    let problem = &loaded.problem;
    if problem.authoring.generator.is_none() {
        return Err(Error::Input("the problem has no generator; name one with `generator` in its problem.toml".into()));
    }
    let harness = StressHarness::new(engine, loaded, None, None)?;
    let tools = harness.digest();

    let mut collection = Collection::default();
    for work in failing {
        let (job, journal) = (work.job.clone().gathered(engine)?, &work.results.journal);
        let key = work.results.own(Digest::of(&("counterexample", job.key(&*job.program_manifest(engine)?), tools)));
        let found = match journal.get::<Recorded>(key) {
            Some(recorded) => recorded,
            None => {
                let Some(program) = engine.build_only(&job)?.1 else { continue };
                let student = &job.submission;
                let found = collection.find(&harness, &program, &|step| {
                    engine.step(&|| format!("{student} on {}, {}", problem.name, step()))
                })?;
                engine.check_cancelled()?;
                journal.put(key, &found);
                found
            }
        };
        if let Some((input, example)) = found {
            work.judgement.counterexample = Some(Box::new(example.clone()));
            collection.add(input, example);
        }
    }
    Ok(())
}
