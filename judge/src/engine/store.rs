//! Lets a job reuse the work of earlier runs.

use serde::{Deserialize, Serialize};

use crate::identity::Digest;
use crate::model::{AppliedLimits, CaseResult, MemoryError};

/// Results by the digest of their manifest. The judge's own failures are never put in, so they are tried again.
pub trait ResultStore: Send + Sync {
    fn build(&self, key: Digest) -> Option<BuildNote>;
    fn put_build(&self, key: Digest, note: &BuildNote);
    fn case(&self, key: Digest) -> Option<CaseResult>;
    fn put_case(&self, key: Digest, result: &CaseResult);
    /// The outer `None` is for a check that has not been made.
    fn memory_error(&self, key: Digest) -> Option<Option<MemoryError>>;
    fn put_memory_error(&self, key: Digest, found: &Option<MemoryError>);
    /// Results can no longer be kept, so any further work would be lost.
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
