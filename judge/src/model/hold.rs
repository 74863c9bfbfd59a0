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
}
