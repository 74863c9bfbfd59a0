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
    let limits = program.as_ref().map_or(job.limits, |program| program.allow(job.limits)).into();
    let compile_error = program.as_ref().err().cloned();
    Ok((BuildNote { language, toolchain, compiler_output, limits, compile_error }, program.ok()))
}
