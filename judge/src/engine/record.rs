//! Lets a job reuse the work of earlier runs.

use serde::{Deserialize, Serialize};

use crate::model::{AppliedLimits, CaseResult};

/// What is known of one job. The judge's own failures are never recorded, so they are tried again.
pub trait Record: Sync {
    fn build(&self) -> Option<BuildNote>;
    fn note_build(&self, note: &BuildNote);
    /// The result of the case with this index, or of one with the same data under another name.
    fn case(&self, index: usize) -> Option<CaseResult>;
    fn note_case(&self, index: usize, result: &CaseResult);
    /// Notes can no longer be kept, so any further work would be lost.
    fn has_failed(&self) -> bool;
}

/// How a build went.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct BuildNote {
    pub language: String,
    pub toolchain: String,
    pub compiler_output: String,
    /// With the language's allowances.
    pub limits: AppliedLimits,
    pub compile_error: Option<String>,
}
