//! Builds one part of a job's submission.

use std::sync::Arc;

use super::job::Job;
use super::store::BuildNote;
use super::workers::Engine;
use crate::model::Result;
use crate::program::{Built, Program, ProgramManifest};

pub fn build(engine: &Engine, job: &Job, manifest: &Arc<ProgramManifest>) -> Result<(BuildNote, Option<Program>)> {
    let Built { program, language, toolchain, compiler_output } =
        engine.unless_cancelled(engine.sharing_machine(|| engine.builder.build(manifest)))?;
    // Python runs the checks, and the student's code may be in any language.
    let runner = job.loaded.problem.suite.as_ref().and_then(|suite| suite.runner.framework());
    let is_checked = runner.is_some_and(|it| it.id == "check50") && !job.loaded.problem.runs_programs();
    let (language, toolchain) = if is_checked { Default::default() } else { (language, toolchain) };
    let limits = program.as_ref().map_or(job.limits, |program| program.allow(job.limits)).into();
    let compile_error = program.as_ref().err().cloned();
    Ok((BuildNote { language, toolchain, compiler_output, limits, compile_error }, program.ok()))
}
