//! A score that is not given until the teacher has looked at it.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Hold {
    pub cause: HoldCause,
    /// For staff only: it may quote what a hidden test saw.
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum HoldCause {
    /// The output may have passed or failed by chance, as when it holds every answer.
    Output,
    /// The code may have tampered with the tests.
    Tampering,
    /// The download has several attempts, and the one that was judged may not be the one that should count.
    Attempt,
    /// A toolchain or a granted folder changed during the grading.
    Changed,
    /// Most of the class fails alike, or the teacher's solutions time out too, so
    /// the machine or the problem is the likely cause.
    Machine,
    /// Late work has a penalty, and it cannot be told what that is for this work.
    Lateness,
}
