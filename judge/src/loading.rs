//! The one way from a problem that has been opened to one that is ready to judge.

use std::sync::Arc;

use crate::engine::{Engine, Event, LoadedProblem};
use crate::generate;
use crate::model::Result;
use crate::problem::Problem;
use crate::project::Project;
use crate::report::refuse_unmatched_hidden;

/// How far to take a problem. Each step includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Readiness {
    /// Its checker, interactor and graders are built.
    Tools,
    /// Its cases are written, if its format leaves that to be done.
    Cases,
    /// Its unit tests are among the cases, and it has a time limit.
    Judging,
}

/// Adds the problem's unit tests to its cases, unless that has been done. It is for a caller that needs their names
/// before it knows whether to [`load`] the problem.
pub fn list_tests(engine: &Engine, problem: &mut Problem) -> Result<()> {
    find_dependencies(engine, problem)?;
    if needs_listing(problem) {
        engine.ready_suite(problem)?.iter().for_each(|warning| engine.emit(Event::Warning(warning)));
    }
    Ok(())
}

pub fn load(engine: &Engine, problem: impl Into<Arc<Problem>>, readiness: Readiness) -> Result<LoadedProblem> {
    let mut problem = problem.into();
    if problem.setup.is_some() && problem.conditions.dependencies.is_none() {
        find_dependencies(engine, Arc::make_mut(&mut problem))?;
    }
    if readiness == Readiness::Judging && needs_listing(&problem) {
        list_tests(engine, Arc::make_mut(&mut problem))?;
    }
    let mut loaded = LoadedProblem::new(engine, Arc::clone(&problem))?;
    if readiness >= Readiness::Cases && generate::is_due(&problem) {
        engine.emit(Event::Note(&format!("generating the cases of {}", problem.name)));
        generate::write(engine, &loaded)?.iter().for_each(|warning| engine.emit(Event::Warning(warning)));
    }
    if readiness == Readiness::Judging && !loaded.recall_time_limit(engine)? {
        let note = format!("{} gives no time limit; inferring one from its solutions, once", problem.name);
        engine.emit(Event::Note(&note));
        loaded.infer_time_limit(engine)?;
    }
    Ok(loaded)
}

/// For judging students' work: every case has its answer, and every `hidden` pattern hides something.
pub fn load_checked(engine: &Engine, project: &Project, mut problem: Problem) -> Result<LoadedProblem> {
    problem.require_answers(|_| true)?;
    list_tests(engine, &mut problem)?;
    refuse_unmatched_hidden(&project.unmatched_hidden(std::slice::from_ref(&problem)))?;
    load(engine, problem, Readiness::Judging)
}

pub fn load_all(engine: &Engine, problems: impl IntoIterator<Item = Problem>) -> Result<Vec<LoadedProblem>> {
    problems.into_iter().map(|problem| load(engine, problem, Readiness::Judging)).collect()
}

fn find_dependencies(engine: &Engine, problem: &mut Problem) -> Result<()> {
    if let (Some(setup), None) = (&problem.setup, &problem.conditions.dependencies) {
        problem.conditions.dependencies = Some(engine.find_dependencies(setup, problem)?);
    }
    Ok(())
}

fn needs_listing(problem: &Problem) -> bool {
    problem.suite.as_ref().is_some_and(|suite| !suite.is_ready)
}
