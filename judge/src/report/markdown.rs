//! Markdown for a pull request or a job summary. Users' text appears only as code, where it can
//! be neither markup nor a mention.

use std::collections::HashSet;
use std::io::{self, Write};

use super::common_failure::common_failures;
use super::{holds, plain};
use crate::model::text::{clipped, counted, visible};
use crate::model::{ByteSize, Change, ChangeKind, Counterexample, Judgement, Results, Seconds, Severity, Verdict};

/// A GitHub comment holds 65,536 characters; a job summary, more.
const MAX_BYTES: usize = 60_000;
const MAX_CHANGES: usize = 20;
/// A finding ends with its fix, so it is seldom cut.
const MAX_FINDING_WIDTH: usize = 1000;
const EXPLAINED_FAILURES: usize = 3;
const TABLE_HEAD: &str =
    "\n| Submission | Problem | Verdict | Score | Passed | Time | Memory |\n|---|---|---|--:|--:|--:|--:|\n";
const END_OF_FOLD: &str = "\n</details>\n\n";

pub fn write(results: &Results, out: &mut dyn Write) -> io::Result<()> {
    let mut document = heading(results);
    document.extend(plain::withheld_cases(results).map(|notice| format!("> {notice}\n\n")));
    let sources = plain::sources(results);
    let alike = common_failures(&results.results).into_iter().map(|failure| {
        let advice = format!("Likely cause: {} Fix: {}", failure.likely_cause(), failure.fix());
        format!("**Common failure**\n\n{}", block("text", &[failure.headline(), failure.example, advice].join("\n")))
    });
    add_within(&mut document, MAX_BYTES / 8, alike, "common failure");
    let changes = results.baseline.iter().flat_map(|comparison| comparison.by_kind()).map(|(kind, changes)| {
        let listed = changes.iter().take(MAX_CHANGES).map(|change| {
            let source = sources.get(&(change.submission.as_str(), change.problem.as_str()));
            let submission = source.map_or(change.submission.clone(), |judgement| program(judgement).to_owned());
            format!("- {}: {}\n", code(&Change { submission, ..change.clone() }.place()), change.summary())
        });
        let rest = changes.len().checked_sub(MAX_CHANGES + 1).map(|rest| format!("- and {} more\n", rest + 1));
        let (title, list) = (format!("{} ({})", kind.heading(), changes.len()), listed.chain(rest).collect::<String>());
        match kind {
            ChangeKind::NewCase | ChangeKind::RemovedCase => format!("{}{list}{END_OF_FOLD}", fold(&title)),
            _ => format!("**{title}**\n\n{list}\n"),
        }
    });
    add_within(&mut document, MAX_BYTES / 4, changes, "list of changes");

    let score_changes = super::summary::findings(&results.results);
    let held = holds::findings(&results.results);
    let findings = held
        .iter()
        .chain(&results.findings)
        .chain(&score_changes)
        .filter(|finding| finding.severity != Severity::Note)
        .map(|finding| {
            format!("- {}: {}\n", finding.severity.word(), code_within(&plain::finding(finding), MAX_FINDING_WIDTH))
        });
    add_within(&mut document, MAX_BYTES / 3, findings, "finding");

    let regressions = results.baseline.iter().flat_map(|all| &all.changes).filter(|change| change.kind.is_regression());
    let regressed: HashSet<_> = regressions.map(|change| (&change.submission, &change.problem)).collect();
    let is_compared = results.baseline.as_ref().is_some_and(|comparison| !comparison.is_first_run);
    let (mut urgent, mut known, mut passed) = (Vec::new(), Vec::new(), Vec::new());
    for judgement in &results.results {
        match judgement.is_as_expected() {
            _ if regressed.contains(&(&judgement.submission, &judgement.problem)) => urgent.push(judgement),
            true => passed.push(judgement),
            false if is_compared && (judgement.carried_over || judgement.verdict != Verdict::JudgeError) => {
                known.push(judgement)
            }
            false => urgent.push(judgement),
        }
    }
    if !urgent.is_empty() {
        document += TABLE_HEAD;
        add_within(&mut document, MAX_BYTES / 2, urgent.iter().copied().map(row), "result");
        let failures = urgent
            .into_iter()
            .filter(|it| !it.is_as_expected() && (it.grade.held.is_none() || it.verdict.is_failure()));
        add_within(&mut document, MAX_BYTES * 4 / 5, failures.map(failure), "failure");
    }
    for (folded, what) in [(known, "failed before too"), (passed, as_expected(results))] {
        if !folded.is_empty() {
            document += &format!("\n{}{}", fold(&format!("{} {what}", folded.len())), TABLE_HEAD.trim_start());
            add_within(&mut document, MAX_BYTES, folded.into_iter().map(row), "result");
            document += END_OF_FOLD;
        }
    }
    out.write_all(document.as_bytes())
}

fn fold(title: &str) -> String {
    format!("<details><summary>{title}</summary>\n\n")
}

/// A reviewer knows a program by its file.
fn program(judgement: &Judgement) -> &str {
    if judgement.source.is_empty() { &judgement.submission } else { &judgement.source }
}

fn as_expected(results: &Results) -> &'static str {
    if results.results.iter().any(|judgement| judgement.expected.is_some()) { "as labelled" } else { "accepted" }
}

/// Adds whole pieces while the document stays within `budget`, and says how many were left out.
fn add_within(document: &mut String, budget: usize, mut pieces: impl Iterator<Item = String>, noun: &str) {
    if pieces.any(|piece| {
        let overflows = document.len() + piece.len() > budget;
        document.push_str(if overflows { "" } else { &piece });
        overflows
    }) {
        *document += &format!(
            "\n*Left out for length: {}. The HTML report has everything.*\n",
            counted(pieces.count() + 1, noun)
        );
    }
}

fn heading(results: &Results) -> String {
    let count = |is_counted: fn(&Judgement) -> bool| results.results.iter().filter(|it| is_counted(it)).count();
    let tally = format!("{} of {} {}", count(Judgement::is_as_expected), results.results.len(), as_expected(results));
    let broken = count(|judgement| judgement.broken.is_some() && !judgement.carried_over);
    let mut facts = Vec::new();
    let mut title = match &results.baseline {
        Some(comparison) if comparison.is_first_run => format!("no baseline yet, {tally}"),
        Some(comparison) => {
            facts.push(tally);
            let is_bad = comparison.has_regression() || broken > 0;
            format!("{} {} against the baseline", if is_bad { "❌" } else { "✅" }, comparison.outcome())
        }
        None => tally,
    };
    title.extend((broken > 0).then(|| format!(", {} not judged", counted(broken, "problem"))));
    if let carried @ 1.. = count(|judgement| judgement.carried_over) {
        facts.push(format!("{carried} carried over"));
    }
    facts.push(counted(results.results.iter().map(|judgement| judgement.cases.len()).sum(), "case"));
    let incomplete = "> **Incomplete:** the run was interrupted before every case was judged.\n\n";
    format!(
        "## judge: {title}\n\n{}{} in {}, sandbox: {}\n\n",
        if results.incomplete { incomplete } else { "" },
        facts.join(", "),
        Seconds::from_millis(results.elapsed_ms),
        code(&results.sandbox),
    )
}

fn row(judgement: &Judgement) -> String {
    let cell = |text: &str| code(text).replace('|', "\\|");
    let passed = judgement.passed();
    format!(
        "| {} | {} | {} {}{} | {} | {passed}/{} | {} | {} |\n",
        cell(program(judgement)),
        cell(&judgement.problem),
        if judgement.is_as_expected() { "✅" } else { "❌" },
        judgement.verdict,
        if judgement.carried_over { ", carried over" } else { "" },
        plain::score_of(judgement),
        judgement.cases.len(),
        Seconds::from_millis(judgement.max_cpu_ms()),
        ByteSize::kib(judgement.max_memory_kib()),
    )
}

fn failure(judgement: &Judgement) -> String {
    let mut text = format!("\n### {} on {}\n\n", code(program(judgement)), code(&judgement.problem));
    if judgement.expected.is_some() || (judgement.deciding_case().is_none() && judgement.grade.held.is_none()) {
        text += &format!("{}\n\n", code(&plain::failure(judgement)));
    }
    if judgement.has_compile_error() || (judgement.deciding_case().is_none() && judgement.verdict.is_failure()) {
        text += &block("text", &plain::build_failure(judgement));
    }
    let mut failures = judgement.cases.iter().filter(|case| case.verdict.is_failure());
    for case in failures.by_ref().take(EXPLAINED_FAILURES) {
        text += &format!("**{}** on {}: {}\n\n", case.verdict, code(&case.name), code(&case.message));
        for (heading, excerpt) in plain::case_excerpts(case) {
            let syntax = if heading == plain::DIFFERENCE { "diff" } else { "text" };
            text += &format!("{}:\n\n{}", heading.replace('<', "&lt;"), block(syntax, &excerpt));
        }
    }
    if let rest @ 1.. = failures.count() {
        text += &format!("And {}.\n\n", counted(rest, "more failing case"));
    }
    text + &judgement.counterexample.as_deref().map(counterexample).unwrap_or_default()
}

fn counterexample(found: &Counterexample) -> String {
    let mut text = format!("**Counterexample**, {}: {}\n\n", found.verdict, code(&found.message));
    for (heading, excerpt) in plain::counterexample_excerpts(found) {
        text += &format!("{heading}:\n\n{}", block("text", &excerpt));
    }
    text.extend(found.shrinking.caveat().map(|caveat| format!("{caveat}\n")));
    text
}

/// More backticks than `text` has in a row, and at least `least`.
fn fence(text: &str, least: usize) -> String {
    "`".repeat(text.split(|character| character != '`').map(|run| run.len() + 1).max().unwrap_or(0).max(least))
}

pub fn code(text: &str) -> String {
    code_within(text, 300)
}

fn code_within(text: &str, width: usize) -> String {
    let text = clipped(visible(text).as_bytes(), width);
    let fence = fence(&text, 1);
    let pad = if text.is_empty() || text.contains('`') || text.ends_with('\\') { " " } else { "" };
    format!("{fence}{pad}{text}{pad}{fence}")
}

fn block(syntax: &str, text: &str) -> String {
    let fence = fence(text, 3);
    format!("{fence}{syntax}\n{text}\n{fence}\n\n")
}
