//! The last line of a run or a grading: how many results and cases had each verdict.

use std::collections::BTreeMap;

use super::style::{BOLD, paint, style};
use super::text::TerminalText;
use crate::model::text::{counted, visible};
use crate::model::{Judgement, Results, Seconds, Verdict};

pub(super) fn write(out: &mut TerminalText, results: &Results) {
    let mut cases = BTreeMap::new();
    for (verdict, count) in results.results.iter().flat_map(Judgement::verdict_counts) {
        *cases.entry(verdict).or_default() += count;
    }
    let mut judgements = BTreeMap::new();
    for judgement in &results.results {
        *judgements.entry(judgement.verdict).or_default() += 1;
    }
    if let carried @ 1.. = results.results.iter().filter(|judgement| judgement.carried_over).count() {
        out.line(format!("{} carried over from the baseline, without judging.", counted(carried, "result")));
    }
    // A server's results do not say how they were made.
    let how = format!(" in {}, sandbox: {}", Seconds::from_millis(results.elapsed_ms), visible(&results.sandbox));
    out.line(format!(
        "{} {}, {}{}",
        paint(BOLD, "Summary:"),
        tally(&judgements, "result"),
        tally(&cases, "case"),
        if results.sandbox.is_empty() { "" } else { &how },
    ));
}

/// "5 cases (4 AC, 1 WA)".
fn tally(counts: &BTreeMap<Verdict, usize>, noun: &str) -> String {
    let total = counted(counts.values().sum(), noun);
    let parts: Vec<_> =
        counts.iter().map(|(&verdict, count)| paint(style(verdict), format!("{count} {verdict}"))).collect();
    if parts.is_empty() { total } else { format!("{total} ({})", parts.join(", ")) }
}
