//! What a framework that grades by itself says of a test, beyond whether it passed.

use std::collections::HashMap;

use super::events::{Event, Kind, Status};
use super::run::with_detail;
use crate::engine::store::JudgedCase;
use crate::model::{CaseResult, Credit, Detail, Verdict, text};
use crate::problem::{TestId, TestMarks};

const LOG_LINES: usize = 20;

pub fn marks_in(events: &[Event]) -> HashMap<TestId, TestMarks> {
    events.iter().filter(|event| event.event == Kind::Found).map(|event| (event.test(), event.marks)).collect()
}

/// The result's `score` is then the one that the test has set, until [`with_credit`] takes it.
pub fn completed(mut result: CaseResult, event: &Event) -> CaseResult {
    if event.is_blocked {
        return CaseResult { verdict: Verdict::Skipped, detail: None, ..result };
    }
    if !event.log.is_empty() {
        let detail = *result.detail.take().unwrap_or_default();
        result = with_detail(result, Detail { trace: text::head(event.log.as_bytes(), LOG_LINES), ..detail });
    }
    if !event.advice.is_empty() {
        result.advice = text::clipped(event.advice.as_bytes(), 4 * text::LINE_WIDTH);
    }
    let is_over_limit = result.verdict == Verdict::TimeLimit && event.status != Status::TimedOut;
    CaseResult { score: event.score.filter(|_| !is_over_limit).unwrap_or_default(), ..result }
}

/// A test that passes with no score of its own gets all its points.
pub fn with_credit(result: CaseResult, marks: TestMarks) -> JudgedCase {
    let credit = (result.score != 0.0).then(|| credit_for(result.score, marks));
    JudgedCase { result, credit, doubts: None }
}

/// A share stays right if `[points]` gives the test another worth.
pub fn credit_for(score: f64, marks: TestMarks) -> Credit {
    marks.points.filter(|points| *points > 0.0).map_or(Credit::Unbounded(score), |all| Credit::Fraction(score / all))
}
