//! What shows that a submission has interfered with its unit tests.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Tampering {
    /// If so, the work gets no points. If not, its score is held for the teacher.
    pub is_certain: bool,
    /// For staff only.
    pub evidence: String,
}
