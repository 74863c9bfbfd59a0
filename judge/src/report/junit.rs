//! JUnit XML: a flat suite a judgement, with the submission as `classname` and `problem/case` as `name`.

use std::io::{self, Write};
use std::time::Duration;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::{holds, plain, summary};
use crate::model::text::visible;
use crate::model::{CaseResult, Judgement, Results, Seconds, Severity, Verdict};

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut report = Report::new("judge");
    report.set_time(span(results.elapsed_ms));
    for judgement in &results.results {
        let mut suite = TestSuite::new(plain::title(judgement));
        suite.set_time(span(judgement.cases.iter().map(|case| case.wall_ms).sum()));
        suite.add_property(("sandbox", visible(&results.sandbox).as_str()));
        suite.add_property(("verdict", judgement.verdict.to_string().as_str()));
        if judgement.carried_over {
            suite.add_property(("carried_over", "true"));
        }
        if let Some(changes) = Some(summary::changes_in_line(judgement)).filter(|line| !line.is_empty()) {
            suite.add_property(("score_changes", changes.as_str()));
        }
        suite.add_property(("score", plain::score_of(judgement).as_str()));
        suite.add_test_cases(tests_of(judgement));
        report.add_test_suite(suite);
    }

    let mut own = TestSuite::new("judge");
    own.set_time(Duration::ZERO);
    let errors = results.findings.iter().filter(|finding| finding.severity == Severity::Error);
    for (number, finding) in errors.enumerate() {
        let status = failed(Verdict::WrongAnswer, visible(&finding.message), visible(&finding.message));
        own.add_test_case(test("judge", &format!("{}/data error {}", finding.problem, number + 1), status, 0.0));
    }
    if results.incomplete {
        let reason = "incomplete: the run was interrupted before every case was judged";
        own.add_test_case(test("judge", "incomplete", failed(Verdict::JudgeError, reason.into(), reason.into()), 0.0));
    }
    if !own.test_cases.is_empty() {
        report.add_test_suite(own);
    }
    report.serialize(out).map_err(io::Error::other)
}

fn tests_of(judgement: &Judgement) -> Vec<TestCase> {
    let named = |name: &str, status, wall_ms| {
        test(&judgement.submission, &format!("{}/{name}", judgement.problem), status, wall_ms)
    };
    let whole_failure = || {
        let body = judgement.deciding_case().map_or_else(|| plain::build_failure(judgement), plain::explanation);
        failed(judgement.verdict, plain::failure(judgement), body)
    };
    // A labelled solution is one test: its failing cases are what the label asks for.
    if let Some(expected) = &judgement.expected {
        let status = if expected.is_met { TestCaseStatus::success() } else { whole_failure() };
        return vec![named(&expected.label, status, judgement.cases.iter().map(|case| case.wall_ms).sum())];
    }
    let fails_whole = judgement.verdict.is_failure() && judgement.deciding_case().is_none();
    let part = if judgement.broken.is_some() { "(problem)" } else { "(build)" };
    let whole = fails_whole.then(|| named(part, whole_failure(), 0.0));
    let held =
        holds::explanation(judgement).map(|why| named("(held)", failed(Verdict::JudgeError, why.clone(), why), 0.0));
    whole
        .into_iter()
        .chain(held)
        .chain(judgement.cases.iter().map(|case| named(&case.name, status_of(judgement, case), case.wall_ms)))
        .collect()
}

fn status_of(judgement: &Judgement, case: &CaseResult) -> TestCaseStatus {
    let is_deciding = || judgement.deciding_case().is_some_and(|deciding| std::ptr::eq(deciding, case));
    match case.verdict {
        Verdict::Accepted => TestCaseStatus::success(),
        Verdict::Skipped => TestCaseStatus::skipped(),
        Verdict::CompileError => {
            failed(case.verdict, plain::headline(case), plain::headline(case) + &plain::compile_errors(judgement))
        }
        failure if judgement.counterexample.is_some() && is_deciding() => {
            failed(failure, plain::headline(case), plain::explanation(case) + &plain::counterexample(judgement))
        }
        failure => failed(failure, plain::headline(case), plain::explanation(case)),
    }
}

fn failed(verdict: Verdict, message: String, body: String) -> TestCaseStatus {
    let kind = if verdict == Verdict::JudgeError { NonSuccessKind::Error } else { NonSuccessKind::Failure };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(verdict.to_string()).set_message(message).set_description(body);
    status
}

fn test(class: &str, name: &str, status: TestCaseStatus, wall_ms: f64) -> TestCase {
    let mut test = TestCase::new(visible(name), status);
    test.set_classname(visible(class)).set_time(span(wall_ms));
    test
}

fn span(millis: f64) -> Duration {
    Seconds::from_millis(millis).0
}
