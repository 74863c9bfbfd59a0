//! Plain-text pieces that several formats share. All are safe to show: see [`visible`].

use std::collections::HashMap;

use super::holds;
use super::standings::lack_of_score;
use crate::model::text::{counted, shell_words, visible, visible_lines, whole_or_head};
use crate::model::{
    Backslashes, CaseResult, Counterexample, Detail, DialogueLine, Difference, Finding, Judgement, Results, Row, Side,
    Student, Table, Verdict, round_score,
};

/// Like `66.67`. Rounding never turns one failure among very many cases into full marks.
pub fn points(score: f64, max_score: f64) -> f64 {
    let rounded = |points: f64| round_score(points, 2);
    if 0.0 < score && score < max_score {
        rounded(score).min(rounded(max_score - 0.01)).max(0.0)
    } else {
        rounded(score)
    }
}

/// Like `66.67/100`.
pub fn score(score: f64, max_score: f64) -> String {
    format!("{}/{}", points(score, max_score), points(max_score, max_score))
}

/// The score so far, or `held` or `waiting`.
pub fn score_of(judgement: &Judgement) -> String {
    lack_of_score(judgement).map_or_else(|| score(judgement.grade.score, judgement.grade.max_score), String::from)
}

pub fn title(judgement: &Judgement) -> String {
    format!("{} on {}", visible(&judgement.submission), visible(&judgement.problem))
}

/// Like `WA: line 3: expected 4, got 5`.
pub fn headline(case: &CaseResult) -> String {
    if case.message.is_empty() {
        case.verdict.to_string()
    } else {
        format!("{}: {}", case.verdict, visible(&case.message))
    }
}

/// Why a judgement is not as expected, in one line.
pub fn failure(judgement: &Judgement) -> String {
    if let Some(explanation) = holds::explanation(judgement).filter(|_| judgement.expected.is_none()) {
        return explanation;
    }
    match (&judgement.expected, judgement.deciding_case()) {
        (Some(expected), _) => format!("labelled {}, but {}", visible(&expected.label), visible(&expected.reason)),
        (None, Some(_)) if judgement.verdict == Verdict::WrongAnswer && !judgement.message.is_empty() => {
            format!("{}: {}", judgement.verdict, visible(&judgement.message))
        }
        (None, Some(case)) => format!("{} on {}: {}", case.verdict, visible(&case.name), visible(&case.message)),
        (None, None) if judgement.message.is_empty() => judgement.verdict.full_name().to_owned(),
        (None, None) if judgement.verdict == Verdict::Skipped => visible(&judgement.message),
        (None, None) => {
            format!("{}: {}", judgement.verdict, visible(judgement.message.lines().next().unwrap_or_default()))
        }
    }
}

/// Like `caught only by secret/3`, for a solution that fails.
pub fn caught_by(judgement: &Judgement) -> Option<String> {
    let mut failures = judgement.cases.iter().filter(|case| case.verdict.is_failure());
    let first = visible(&failures.next()?.name);
    Some(match failures.count() {
        0 => format!("caught only by {first}"),
        more => format!("caught by {first} and {more} more"),
    })
}

/// The excerpts that are not empty, each with its heading.
pub fn excerpts(detail: &Detail) -> Vec<(&'static str, String)> {
    let rows = detail.difference.iter().flat_map(|difference| &difference.diff).map(|row| {
        let mark = match row.side {
            Side::Both => ' ',
            Side::Expected => '-',
            Side::Actual => '+',
        };
        format!("{mark} {:>4}  {}", row.line, visible(&row.text))
    });
    let rows = rows.chain(detail.difference.as_ref().and_then(backslash_note).map(|note| format!("  {note}")));
    let [wanted, searched] = search_excerpts(detail);
    let rows_of = |table: Option<&Table>, sign| table.map(|it| table_lines(it, sign, |row| row).join("\n"));
    let tables = detail.tables.as_deref();
    let all = [
        ("where", visible_lines(&detail.trace)),
        ("input", whole_or_head(detail.input.as_bytes())),
        (
            DIALOGUE,
            detail.dialogue.iter().map(|line| dialogue_line(line, |typed| typed)).collect::<Vec<_>>().join("\n"),
        ),
        (DIFFERENCE, rows.collect::<Vec<_>>().join("\n")),
        ("expected rows (- missing)", rows_of(tables.map(|both| &both.expected), '-').unwrap_or_default()),
        ("rows got (+ extra)", rows_of(tables.map(|both| &both.actual), '+').unwrap_or_default()),
        wanted,
        searched,
        ("expected output", visible_lines(&detail.expected)),
        ("output", visible_lines(&detail.output)),
        ("transcript (< read, > written)", visible_lines(&detail.transcript)),
        ("standard error", visible_lines(&detail.stderr)),
    ];
    all.into_iter().filter(|(_, text)| !text.is_empty()).collect()
}

/// An unmatched row gets `sign`, and is passed through `mark`.
pub fn table_lines(table: &Table, sign: char, mark: impl Fn(String) -> String) -> Vec<String> {
    let line = |row: Option<&Row>| match row {
        Some(row) if row.is_unmatched => mark(format!("{sign} {}", visible(&row.text))),
        Some(row) => format!("  {}", visible(&row.text)),
        None => "  …".into(),
    };
    table.rows_and_gaps().into_iter().map(line).collect()
}

/// What a reader must know of the backslashes in a diff, if anything.
pub fn backslash_note(difference: &Difference) -> Option<&'static str> {
    let is_doubled = difference.backslashes == Some(Backslashes::Doubled);
    is_doubled
        .then_some(r"Here \\ is one backslash, and a single \ starts the name of a character, such as \t for a tab.")
}

/// What a search looked for, and where, each with its heading. Both are empty if there was no search.
pub fn search_excerpts(detail: &Detail) -> [(&'static str, String); 2] {
    let [wanted, text] = detail.search.as_ref().map_or(["", ""], |search| {
        [search.wanted.as_str(), if search.text.is_empty() { "(nothing)" } else { &search.text }]
    });
    [("looked for", visible_lines(wanted)), ("in this text", visible_lines(text))]
}

/// The typed part is in brackets, and passed through `mark`.
pub fn dialogue_line(line: &DialogueLine, mark: impl Fn(String) -> String) -> String {
    let typed = line.typed.as_ref().map(|typed| mark(format!("‹{}›", visible(typed))));
    visible(&line.printed) + &typed.unwrap_or_default()
}

pub const DIALOGUE: &str = "dialogue (‹typed input›)";

/// The judge's advice on a case, with the line at which it crashed.
pub fn cause(case: &CaseResult) -> String {
    let place = case.place.as_ref().map(|place| format!("\n{place}:  {}", place.text)).unwrap_or_default();
    visible_lines(format!("{}{place}", case.advice).trim())
}

/// A case's cause, hint, command line and excerpts, each with its heading.
pub fn case_excerpts(case: &CaseResult) -> impl Iterator<Item = (&'static str, String)> {
    let hint = (!case.hint.is_empty()).then(|| ("hint", visible_lines(&case.hint)));
    let command = (!case.command.is_empty()).then(|| ("command", visible(&case.command)));
    let cause = Some(("likely cause", cause(case))).filter(|(_, text)| !text.is_empty());
    cause.into_iter().chain(hint).chain(command).chain(case.detail.iter().flat_map(|detail| excerpts(detail)))
}

pub const DIFFERENCE: &str = "difference (- expected, + got)";

/// All that is known of a case, in paragraphs.
pub fn explanation(case: &CaseResult) -> String {
    let excerpts = case_excerpts(case).map(|(heading, text)| format!("\n\n{heading}:\n{text}"));
    headline(case) + &excerpts.collect::<String>()
}

/// The excerpts of a counterexample that are not empty, each with its heading.
pub fn counterexample_excerpts(found: &Counterexample) -> impl Iterator<Item = (&'static str, String)> {
    let all = [
        ("command", &found.command),
        ("input", &found.input),
        ("expected output", &found.expected),
        ("actual output", &found.actual),
    ];
    all.into_iter().filter(|(_, text)| !text.is_empty()).map(|(heading, text)| (heading, visible_lines(text)))
}

/// The paragraphs that add a judgement's counterexample, if it has one, to some other text.
pub fn counterexample(judgement: &Judgement) -> String {
    let Some(found) = &judgement.counterexample else { return String::new() };
    let paragraphs = std::iter::once(format!("Counterexample, {}: {}", found.verdict, visible(&found.message)))
        .chain(counterexample_excerpts(found).map(|(heading, text)| format!("{heading}:\n{text}")))
        .chain(found.shrinking.caveat().map(String::from));
    paragraphs.map(|paragraph| format!("\n\n{paragraph}")).collect()
}

/// What is known of a judgement that failed before or beyond its cases.
pub fn build_failure(judgement: &Judgement) -> String {
    let parts = [&judgement.message, &judgement.build.advice, &judgement.build.compiler_output];
    visible_lines(parts.into_iter().filter(|part| !part.is_empty()).cloned().collect::<Vec<_>>().join("\n\n"))
}

/// The paragraph that explains, in some other text, the cases that are CE.
pub fn compile_errors(judgement: &Judgement) -> String {
    if judgement.has_compile_error() { format!("\n\n{}", build_failure(judgement)) } else { String::new() }
}

/// A finding with whom and what it is about, like `1042, hdu1180: score changed from 40 to 100`.
pub fn finding(finding: &Finding) -> String {
    let about: Vec<_> =
        [&finding.student, &finding.problem].into_iter().filter(|part| !part.is_empty()).map(visible).collect();
    if about.is_empty() {
        visible(&finding.message)
    } else {
        format!("{}: {}", about.join(", "), visible(&finding.message))
    }
}

/// The command that judges one case again, from a judgement's `rerun`.
pub fn rerun_command(rerun: &[String], case_name: &str) -> Option<String> {
    let (command, arguments) = rerun.split_at_checked(2)?;
    // `--case` takes a glob, and a separate word that starts with `-` would be read as a flag.
    let pattern = globset::escape(case_name);
    let flag =
        if pattern.starts_with('-') { vec![format!("--case={pattern}")] } else { vec!["--case".into(), pattern] };
    Some(shell_words(&[command, &flag, arguments].concat()))
}

/// Like `Sample Student (1042)`, or the id alone.
pub fn student(student: &Student) -> String {
    let is_named = !student.name.is_empty() && student.name != student.id;
    visible(if is_named { format!("{} ({})", student.name, student.id) } else { student.id.clone() })
}

/// The student, or else the submission.
pub fn author(judgement: &Judgement) -> String {
    judgement.student.as_ref().map_or_else(|| visible(&judgement.submission), student)
}

/// The judgements that have a source file, by their submission and problem.
pub fn sources(results: &Results) -> HashMap<(&str, &str), &Judgement> {
    let with_source = results.results.iter().filter(|judgement| !judgement.source.is_empty());
    with_source.map(|judgement| ((judgement.submission.as_str(), judgement.problem.as_str()), judgement)).collect()
}

/// What a student must know of results from a kit.
pub fn withheld_cases(results: &Results) -> Option<String> {
    let count = results.results.iter().map(|judgement| judgement.conditions.withheld_cases).sum();
    (count > 0).then(|| {
        format!("These are only the public cases. Your grade also depends on {}.", counted(count, "hidden case"))
    })
}
