//! Builds one part of a job's submission.

use std::sync::Arc;

use super::job::Job;
use super::store::BuildNote;
use super::workers::Engine;
use crate::model::{Error, Result};
use crate::program::{Built, Program, ProgramManifest};
use crate::sandbox::interrupt;

/// Ctrl-C makes a toolchain that is being asked for its version look broken.
pub fn unless_interrupted(error: Error) -> Error {
    if interrupt::requested() { Error::Interrupted } else { error }
}

pub fn build(engine: &Engine, job: &Job, manifest: &Arc<ProgramManifest>) -> Result<(BuildNote, Option<Program>)> {
    let Built { program, language, toolchain, compiler_output } =
        engine.sharing_machine(|| engine.builder.build(manifest)).map_err(unless_interrupted)?;
    let limits = program.as_ref().map_or(job.limits, |program| program.allow(job.limits)).into();
    let compile_error = program.as_ref().err().cloned();
    Ok((BuildNote { language, toolchain, compiler_output, limits, compile_error }, program.ok()))
}
