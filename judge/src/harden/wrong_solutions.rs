//! Makes the wrong solutions for a problem that grades students' tests.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Instant;

use super::budget::Plan;
use super::mutation;
use crate::base::destination;
use crate::engine::{Engine, Job, LoadedProblem, StudentTests};
use crate::model::{Error, Mutation, Result};
use crate::problem::{Origin, TestedSolution};

/// Each is one more run for every student.
const MAX_WRONG_SOLUTIONS: usize = 10;

pub struct WrongSolution {
    /// Where it is, or would be, written.
    pub path: PathBuf,
    pub mutation: Mutation,
    text: String,
}

/// Mutants of the first right solution. Each fails another set of the teacher's tests, which shows that it is wrong,
/// that a test can catch it, and that it is no repeat.
pub fn find(engine: &Engine, loaded: &LoadedProblem, plan: Plan) -> Result<Vec<WrongSolution>> {
    let (problem, start) = (&loaded.problem, Instant::now());
    let fault = |cause: &str| Error::Input(format!("{}: {cause}", problem.name));
    let job = Job::of_reference(loaded).map_err(|_| {
        fault("a mutant may be right after all, so your own tests must catch it; name them with `reference`")
    })?;
    let tests = StudentTests::of(engine, &job, &*job.code(engine)?);
    let tested = problem.tested_solutions().and_then(|tested| Some((tested.right.first()?, &tested.wrong)));
    let Some((tests, (right, wrong))) = tests.zip(tested) else { return Ok(Vec::new()) };
    if let Some(result) = tests.fault_on(right, "right code")? {
        return Err(fault(&format!("in {}, {}", job.source, result.message)));
    }
    let mut known: HashSet<_> = engine.map(wrong, |solution| tests.failures_on(solution))?.into_iter().collect();

    let texts = right.files.iter().filter_map(|(name, content)| Some((name, str::from_utf8(content).ok()?)));
    let mut changes = Vec::new();
    for (name, text) in texts {
        changes.extend(mutation::changes(&name.to_string_lossy(), text).into_iter().map(|it| (name, text, it)));
    }
    fastrand::Rng::with_seed(plan.seed).shuffle(&mut changes);
    let folder = problem.location.folder.join("solutions/wrong_answer");
    let is_taken = |stem: &String| problem.cases.iter().any(|case| case.name == *stem) || folder.join(stem).exists();
    let mut stems = (1..).map(|number| format!("mutant-{number:03}")).filter(|stem| !is_taken(stem));
    let mut found = Vec::new();
    for (name, text, change) in changes {
        if wrong.len() + found.len() >= MAX_WRONG_SOLUTIONS || start.elapsed() > plan.duration {
            break;
        }
        let (mut files, mutant) = (right.files.clone(), change.applied_to(text));
        files.insert(name.clone(), mutant.clone().into());
        let failures = tests.failures_on(&TestedSolution { files, ..TestedSolution::default() })?;
        if failures.as_ref().is_some_and(|all| !all.is_empty()) && known.insert(failures) {
            let path = folder.join(stems.next().unwrap_or_default()).join(name);
            found.push(WrongSolution { path, mutation: change.described_in(text), text: mutant });
        }
    }
    Ok(found)
}

pub fn write(loaded: &LoadedProblem, found: &[WrongSolution]) -> Result<()> {
    if loaded.problem.location.origin == Origin::Archive {
        return Err(Error::Input(format!("{}: nothing can be added to a zip; unpack it", loaded.problem.name)));
    }
    let files: Vec<_> = found.iter().map(|solution| (solution.path.clone(), &solution.text)).collect();
    destination::write_all(&files, |text, out| out.write_all(text.as_bytes()))
}
