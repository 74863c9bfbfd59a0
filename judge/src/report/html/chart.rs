//! A bar a case, against the limit. The scale is the square root, since most runs use little of their limit.

use askama::Template;

use crate::model::{ByteSize, CaseResult, Judgement, Seconds};

/// With more cases than this, a bar stands for the highest of several.
const MAX_BARS: usize = 100;
/// Fewer bars than this do not grow to fill the chart.
const MIN_WIDTH: usize = 12;
/// In the units of `chart.html`, where the limit is at 100.
const HEIGHTS: (f64, f64) = (2.0, 112.0);

#[derive(Template)]
#[template(path = "chart.html")]
pub struct Chart {
    title: &'static str,
    peak: String,
    limit: String,
    /// What half the limit's height stands for.
    quarter: String,
    cases: usize,
    cases_per_bar: usize,
    width: usize,
    /// SVG paths.
    passed: String,
    failed: String,
}

impl Chart {
    pub fn of_time(judgement: &Judgement) -> Self {
        let show = |millis| Seconds::from_millis(millis).to_string();
        Self::new("CPU time", &judgement.cases, judgement.conditions.limits.time_ms, |case| case.cpu_ms, show)
    }

    pub fn of_memory(judgement: &Judgement) -> Self {
        let show = |kib| ByteSize::kib(kib as u64).to_string();
        Self::new(
            "Memory",
            &judgement.cases,
            judgement.conditions.limits.memory_kib as f64,
            |case| case.memory_kib as f64,
            show,
        )
    }

    fn new(
        title: &'static str,
        cases: &[CaseResult],
        limit: f64,
        used: fn(&CaseResult) -> f64,
        show: fn(f64) -> String,
    ) -> Self {
        let cases_per_bar = cases.len().div_ceil(MAX_BARS).max(1);
        let (mut passed, mut failed) = (String::new(), String::new());
        for (x, cases) in cases.chunks(cases_per_bar).enumerate() {
            let Some(most) = cases.iter().filter(|case| case.is_measured()).map(used).reduce(f64::max) else {
                continue;
            };
            let height = (100.0 * (most.max(0.0) / limit.max(1.0)).sqrt()).clamp(HEIGHTS.0, HEIGHTS.1);
            if cases.iter().any(|case| case.verdict.is_failure()) {
                // With a mark under the axis, so that a failure does not show by colour alone.
                failed += &format!("M{x} 7v-3m0-4v-{height:.0}");
            } else {
                passed += &format!("M{x} 0v-{height:.0}");
            }
        }
        Self {
            title,
            peak: show(cases.iter().map(used).fold(0.0, f64::max)),
            limit: show(limit),
            quarter: show(limit / 4.0),
            cases: cases.len(),
            cases_per_bar,
            width: cases.len().div_ceil(cases_per_bar).max(MIN_WIDTH),
            passed,
            failed,
        }
    }
}
