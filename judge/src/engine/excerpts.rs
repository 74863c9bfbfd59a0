//! Chooses what to show of one run.

use std::fs::{self, File};
use std::io::Read;

use super::{dialogue, exception};
use crate::check::{self, CheckResult, Comparer};
use crate::model::{CaseResult, CompareMode, Detail, text};
use crate::problem::Case;
use crate::program::Program;
use crate::sandbox::{Data, Outcome};

const LINES: usize = 10;
pub const BYTES: usize = 16 << 10;

pub struct Excerpts<'a> {
    pub program: &'a Program,
    pub input: &'a Data,
    /// Absent unless it is an output that would pass.
    pub answer: Option<&'a Data>,
    pub outcome: &'a Outcome,
    pub checked: &'a CheckResult,
    pub transcript: &'a str,
    /// The output of a step is often a test runner's, which ends with what matters.
    pub is_step: bool,
}

impl Excerpts<'_> {
    pub fn detail(&self) -> Option<Detail> {
        let Self { program, input, answer, outcome, checked, .. } = *self;
        let mut detail = Detail::default();
        if !outcome.stderr.tail.is_empty() {
            detail.stderr = exception::last_lines(outcome, program.folder().as_deref(), LINES);
        }
        if checked.verdict.is_failure() {
            detail.input = whole_or_start(input);
            (detail.difference, detail.search) = (checked.difference.clone(), checked.search.clone());
            detail.tables.clone_from(&checked.tables);
            if let Some(reads) = outcome.reads.as_ref().filter(|reads| !reads.lines.is_empty() || reads.end.is_some()) {
                detail.dialogue = dialogue::of(input, &outcome.stdout, reads).unwrap_or_default();
            }
            if detail.difference.is_none() && detail.search.is_none() && detail.tables.is_none() {
                detail.expected = answer.filter(|_| !checked.is_rejection()).map(whole_or_start).unwrap_or_default();
                detail.output = match self.is_step {
                    _ if !detail.dialogue.is_empty() => String::new(),
                    true => check::excerpt(&outcome.stdout).unwrap_or_default(),
                    false => text::head(&outcome.stdout.start(BYTES).unwrap_or_default(), LINES),
                };
            }
            detail.transcript = self.transcript.to_owned();
        }
        (detail != Detail::default()).then_some(detail)
    }
}

/// For a query whose rows were compared in order. Two tables say more than the first difference.
pub fn show_as_rows(result: &mut CaseResult, output: &Data, answer: &Data, comparer: Comparer) {
    // The usual advice on a wrong output is about printing.
    if result.detail.as_ref().is_some_and(|detail| detail.difference.is_some() || detail.tables.is_some()) {
        result.advice.clear();
    }
    let Some(detail) = result.detail.as_mut().filter(|detail| detail.difference.is_some()) else { return };
    let is_by_lines = comparer.mode == CompareMode::Lines;
    match (Comparer { mode: CompareMode::Unordered, ..comparer }).compare(output, answer) {
        Ok(CheckResult { tables: tables @ Some(_), .. }) if is_by_lines => {
            (detail.difference, detail.tables) = (None, tables);
        }
        Ok(_) if is_by_lines => result.advice = "The rows are right, but their order is not. Check ORDER BY.".into(),
        _ => {}
    }
}

/// As much as someone would read of their own program's output.
pub fn long_start(data: &Data) -> String {
    const MAX_BYTES: usize = 64 << 10;
    let start = data.start(MAX_BYTES + 1).unwrap_or_default();
    let shown = text::visible_lines(&start);
    let lost_end = if start.ends_with(b"\n") && !shown.ends_with('\n') { "\n" } else { "" };
    shown + if start.len() > MAX_BYTES { "…" } else { lost_end }
}

/// Puts the whole input in the place of each excerpt that was cut, as far as they fit in `room` bytes. This is done
/// last, so that the journal does not hold an input again for each student who fails on it.
pub fn complete_inputs(results: &mut [CaseResult], cases: &[Case], mut room: usize) {
    let is_cut = |result: &&mut CaseResult| result.detail.as_ref().is_some_and(|detail| detail.input.contains('…'));
    let mut cut: Vec<_> = results.iter_mut().filter(is_cut).collect();
    // What students see must not depend on a hidden case.
    cut.sort_by_key(|result| result.hidden || result.beside_hidden);
    for CaseResult { name, detail, .. } in cut {
        let input = cases.iter().find(|case| case.name == *name).and_then(|case| input_within(case, room));
        let Some((detail, input)) = detail.as_mut().zip(input) else { continue };
        let whole = text::visible_lines(&input);
        // A later pass of a case has an input of its own.
        if whole.len() <= room && whole_or_start(&Data::Bytes(input)) == detail.input {
            room -= whole.len();
            detail.input = whole;
        }
    }
}

fn input_within(case: &Case, max_bytes: usize) -> Option<Vec<u8>> {
    if let Some(text) = &case.options.input {
        return (text.len() <= max_bytes).then(|| text.clone().into_bytes());
    }
    fs::metadata(&case.input).ok().filter(|file| file.len() <= max_bytes as u64)?;
    let mut input = Vec::new();
    check::clean_text(File::open(&case.input).ok()?).ok()?.read_to_end(&mut input).ok()?;
    Some(input)
}

fn whole_or_start(data: &Data) -> String {
    text::whole_or_head(&data.start(BYTES).unwrap_or_default())
}
