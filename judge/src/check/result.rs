//! What a check made of one output.

use crate::model::{Credit, Difference, Doubts, FailedSearch, Failure, Tables, Verdict};

#[derive(Debug, Clone)]
pub struct CheckResult {
    pub verdict: Verdict,
    /// The reason, in one line. Empty for AC.
    pub message: String,
    /// Replaces `message` for students, where that may hold words for staff.
    pub student_message: Option<String>,
    pub failure: Option<Failure>,
    pub difference: Option<Difference>,
    pub search: Option<FailedSearch>,
    pub tables: Option<Box<Tables>>,
    /// The marks that a checker gave, if it gave any.
    pub credit: Option<Credit>,
    /// What this output alone leaves open.
    pub doubts: Box<Doubts>,
}

impl CheckResult {
    pub fn new(verdict: Verdict, message: String) -> Self {
        Self {
            verdict,
            message,
            student_message: None,
            failure: None,
            difference: None,
            search: None,
            tables: None,
            credit: None,
            doubts: Box::default(),
        }
    }

    pub fn accepted() -> Self {
        Self::new(Verdict::Accepted, String::new())
    }

    pub fn wrong(message: String) -> Self {
        Self::new(Verdict::WrongAnswer, message)
    }

    /// For comparisons that know no PE.
    pub fn presentation_as_wrong(self) -> Self {
        if self.is_rejection() { Self { verdict: Verdict::WrongAnswer, ..self } } else { self }
    }

    pub fn is_accepted(&self) -> bool {
        self.verdict == Verdict::Accepted
    }

    /// The output was found wrong, as opposed to right or never judged.
    pub fn is_rejection(&self) -> bool {
        matches!(self.verdict, Verdict::WrongAnswer | Verdict::Presentation)
    }

    /// Orders the results of several readings of one output. The greatest is the one to report.
    pub fn closeness(&self) -> (bool, bool, bool, u64) {
        let line = self.difference.as_ref().map_or(0, |difference| difference.line);
        (self.is_accepted(), self.doubts.reason.is_some(), self.verdict == Verdict::Presentation, line)
    }
}
