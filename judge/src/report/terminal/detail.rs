//! What explains one case: its input, the difference, standard error and how to run it again.

use super::Verbosity;
use super::style::{BOLD, DIM, GREEN, RED, label, paint};
use super::text::TerminalText;
use crate::model::text::{visible, whole_or_head, with_final_spaces_dotted};
use crate::model::{CaseResult, Difference, Judgement, Side, Tables, Verdict};
use crate::report::plain::{self, rerun_command};

/// How many failures are explained without `-v`, besides the one that decided the verdict.
const EXPLAINED_FAILURES: usize = 3;

pub(super) fn write(out: &mut TerminalText, judgement: &Judgement, verbosity: Verbosity) {
    let deciding = judgement.deciding_case();
    let mut failures = 0;
    // The compiler's output has explained these, once.
    for case in judgement.cases.iter().filter(|case| case.verdict != Verdict::CompileError) {
        failures += usize::from(case.verdict.is_failure());
        let explained = (case.verdict.is_failure() && failures <= EXPLAINED_FAILURES)
            || deciding.is_some_and(|deciding| std::ptr::eq(deciding, case))
            || (verbosity == Verbosity::Verbose && case.detail.is_some());
        if explained {
            write_case(out, case, &judgement.conditions.rerun);
        }
    }
}

pub(super) fn write_deciding(out: &mut TerminalText, judgement: &Judgement) {
    if let Some(case) = judgement.deciding_case() {
        write_case(out, case, &judgement.conditions.rerun);
    }
}

fn write_case(out: &mut TerminalText, case: &CaseResult, rerun: &[String]) {
    out.gap();
    out.line(format!("{}  {}  {}", label(case.verdict), paint(BOLD, visible(&case.name)), visible(&case.message)));
    out.excerpt("likely cause", &plain::cause(case));
    out.excerpt("hint", &case.hint);
    out.excerpt("command", &case.command);
    if let Some(detail) = &case.detail {
        out.excerpt("where", &detail.trace);
        out.excerpt("input", &whole_or_head(detail.input.as_bytes()));
        if !detail.dialogue.is_empty() {
            out.indented(paint(BOLD, plain::DIALOGUE));
        }
        for line in &detail.dialogue {
            out.indented(format!("{} {}", paint(DIM, "│"), plain::dialogue_line(line, |typed| paint(BOLD, typed))));
        }
        plain::search_excerpts(detail).iter().for_each(|(heading, text)| out.excerpt(heading, text));
        if let Some(difference) = &detail.difference {
            write_difference(out, difference);
        }
        if let Some(tables) = &detail.tables {
            write_tables(out, tables);
        }
        out.excerpt("expected output", &detail.expected);
        out.excerpt("output", &detail.output);
        out.excerpt("transcript  (< read, > written)", &detail.transcript);
        out.excerpt("standard error", &detail.stderr);
    }
    if case.verdict.is_failure()
        && let Some(command) = rerun_command(rerun, &case.name)
    {
        out.indented(format!("{} {}", paint(BOLD, "rerun:"), visible(command)));
    }
    out.gap();
}

fn write_tables(out: &mut TerminalText, Tables { expected, actual }: &Tables) {
    for (heading, table, sign, mark, style) in
        [("expected", expected, '-', "missing (-)", GREEN), ("got", actual, '+', "extra (+)", RED)]
    {
        out.indented(format!("{}  {}", paint(BOLD, heading), table.summary(mark)));
        for line in plain::table_lines(table, sign, |row| paint(style, row)) {
            out.indented(format!("{} {line}", paint(DIM, "│")));
        }
    }
}

fn write_difference(out: &mut TerminalText, difference: &Difference) {
    let place = format!("first difference at line {}, column {}", difference.line, difference.column);
    out.indented(format!("{}  ({}, {})", paint(BOLD, place), paint(GREEN, "- expected"), paint(RED, "+ got")));
    let width = difference.diff.iter().map(|row| row.line).max().unwrap_or(0).to_string().len();
    for row in &difference.diff {
        let text = visible(&row.text);
        let text = match row.side {
            Side::Both => format!("  {text}"),
            Side::Expected => paint(GREEN, format!("- {}", with_final_spaces_dotted(&text))),
            Side::Actual => paint(RED, format!("+ {}", with_final_spaces_dotted(&text))),
        };
        out.indented(format!("{} {text}", paint(DIM, format!("│ {:>width$}", row.line))));
    }
    if let Some(note) = plain::backslash_note(difference) {
        out.indented(paint(DIM, note));
    }
}
