//! The table of cases: a line each, or the notable ones and a count of the rest.

use std::collections::BTreeMap;

use super::{DIM, Page, Verbosity, YELLOW, label, name_width, paint};
use crate::model::text::{counted, visible};
use crate::model::{ByteSize, CaseResult, Judgement, Seconds, Verdict};

/// A table of up to this many cases is never folded.
const SHORT_TABLE: usize = 20;
/// How many notable cases of each verdict a folded table still lists.
const LISTED_PER_VERDICT: usize = 8;

/// What is known of the unlisted cases that share a verdict.
#[derive(Default)]
struct Fold {
    count: usize,
    near_limit: usize,
    max_cpu_ms: f64,
    max_memory_kib: u64,
}

pub(super) fn write(page: &mut Page, judgement: &Judgement, verbosity: Verbosity) {
    let list_all = verbosity == Verbosity::Verbose || judgement.cases.len() <= SHORT_TABLE;
    let mut listed = Vec::new();
    let mut listed_counts = BTreeMap::<Verdict, usize>::new();
    let mut folds = BTreeMap::<Verdict, Fold>::new();
    for case in &judgement.cases {
        let listed_count = listed_counts.entry(case.verdict).or_default();
        let notable = case.verdict.is_failure() || case.near_limit || case.retried;
        if list_all || (notable && *listed_count < LISTED_PER_VERDICT) {
            *listed_count += 1;
            listed.push(case);
        } else {
            let fold = folds.entry(case.verdict).or_default();
            fold.count += 1;
            fold.near_limit += usize::from(case.near_limit);
            fold.max_cpu_ms = fold.max_cpu_ms.max(case.cpu_ms);
            fold.max_memory_kib = fold.max_memory_kib.max(case.memory_kib);
        }
    }
    let width = name_width(listed.iter().map(|case| &case.name));
    for case in listed {
        page.line(case_line(case, width));
    }
    for (verdict, fold) in folds {
        page.line(fold_line(verdict, &fold, listed_counts[&verdict] > 0));
    }
}

fn case_line(case: &CaseResult, width: usize) -> String {
    let mut line = format!("{}  {:width$}", label(case.verdict), visible(&case.name));
    if case.verdict != Verdict::Skipped {
        let usage = format!("{:>8} {:>10}", Seconds::from_millis(case.cpu_ms), ByteSize::kib(case.memory_kib));
        line += &format!("  {}", paint(DIM, usage));
    }
    let notes = [
        (!case.message.is_empty()).then(|| visible(&case.message)),
        case.near_limit.then(|| paint(YELLOW, "near the time limit")),
        case.retried.then(|| paint(DIM, "(retried alone)")),
    ];
    notes.into_iter().flatten().fold(line, |line, note| line + "  " + &note)
}

fn fold_line(verdict: Verdict, fold: &Fold, some_listed: bool) -> String {
    let count = counted(fold.count, if some_listed { "more case" } else { "case" });
    let mut line = format!("{}  {count}", label(verdict));
    if verdict != Verdict::Skipped {
        let (time, memory) = (Seconds::from_millis(fold.max_cpu_ms), ByteSize::kib(fold.max_memory_kib));
        line += &paint(DIM, format!(", at most {time} and {memory} (-v lists them)"));
    }
    if fold.near_limit > 0 {
        line += &format!("  {}", paint(YELLOW, format!("{} near the time limit", fold.near_limit)));
    }
    line
}
