//! Turns what a framework says of a test into a verdict, and what a student needs to see of it.

use std::collections::BTreeSet;

use super::events::{Event, Frame, Status};
use super::run::{EXCERPT_LINES, SuiteRun, crashed, failed, skipped, with_detail};
use crate::base::regex;
use crate::check::Comparer;
use crate::model::text::{self, LINE_WIDTH};
use crate::model::{CaseResult, CompareMode, Detail, Limits, Seconds, Verdict, millis};
use crate::sandbox::Data;

pub const WHILE_LOADING: &str = "while the tests were being loaded";
/// Longer values are shown by their first difference.
const MAX_INLINE_CHARACTERS: usize = 70;
const IMPORT: &str = r#"\A(import |from )|\brequire\(['"][^'"]*['"]\);?\z"#;
const MAX_FRAMES: usize = 6;

/// `limits` are before the language's allowances.
pub fn of_test(run: SuiteRun, event: &Event, limits: Limits) -> CaseResult {
    let allowed = run.program.allow(limits);
    let place = event.frames.iter().rfind(|frame| run.program.manifest.code.is_own(&frame.file));
    let crashed_at = place.filter(|_| event.status == Status::Crashed);
    let own_line = crashed_at.map(|frame| run.program.manifest.code.line(&frame.file, frame.line).into());
    let place =
        place.map(|frame| format!(" ({}, line {})", text::visible(&frame.file), frame.line)).unwrap_or_default();
    let said = first_line(&event.message);
    let mut detail = Detail::default();
    let result = match event.status {
        _ if event.cpu_ms > millis(allowed.time) => {
            let (took, limit) = (Seconds::from_millis(event.cpu_ms), Seconds(allowed.time));
            failed(Verdict::TimeLimit, format!("took {took} of CPU time; the limit is {limit}"))
        }
        Status::Passed => failed(Verdict::Accepted, ""),
        Status::Skipped => skipped(),
        Status::Failed => failed(Verdict::WrongAnswer, assertion(event, &mut detail)),
        Status::Crashed => crashed(&said, &place),
        Status::TimedOut => failed(Verdict::TimeLimit, said),
        Status::OutOfMemory => {
            failed(Verdict::MemoryLimit, format!("ran out of memory{place}; the limit is {}", limits.memory))
        }
    };
    if result.verdict.is_failure() {
        detail.trace = trace(run, &event.frames);
        if event.message.trim().contains('\n') {
            detail.trace += &format!("\n{}", text::head(event.message.trim().as_bytes(), EXCERPT_LINES));
        }
        detail.output = text::tail(event.output.as_bytes(), EXCERPT_LINES);
    }
    let near_limit = result.verdict == Verdict::Accepted && event.cpu_ms > 0.8 * millis(allowed.time);
    let [cpu_ms, wall_ms] = [event.cpu_ms, event.wall_ms].map(|time| millis(Seconds::from_millis(time).0));
    with_detail(CaseResult { cpu_ms, wall_ms, near_limit, place: own_line, ..result }, detail)
}

/// The result of every test in a file that cannot be loaded. For CE, its `stderr` is the explanation.
pub fn of_unloadable(run: SuiteRun, event: &Event, limits: Limits) -> CaseResult {
    let explained = |message: String, stderr: String| {
        with_detail(failed(Verdict::CompileError, message), Detail { stderr, ..Detail::default() })
    };
    if !event.diagnostics.is_empty() {
        let message = format!("{} does not compile with this code", text::visible(&event.file));
        let result = explained(message, text::head(event.diagnostics.trim_end().as_bytes(), 40));
        return CaseResult { student_message: missing_symbols(run, &event.diagnostics), ..result };
    }
    let result = of_test(run, event, limits);
    let caller = event.frames.iter().rfind(|frame| !run.program.manifest.code.is_own(&frame.file));
    let is_import = |frame| regex(IMPORT).is_some_and(|import| import.is_match(source_line(run, frame).as_bytes()));
    // Any other line of a test file may pass a hidden test's values, so its failure stays with each test.
    if result.verdict != Verdict::RuntimeError || caller.is_some_and(|frame| !is_import(frame)) {
        return result.with_context(WHILE_LOADING);
    }
    let explanation = format!("{}\n{}", trace(run, &event.frames), first_line(&event.message));
    explained(format!("the code cannot be imported: {}", result.message), explanation.trim().into())
}

/// What `javac` misses in the teacher's files. No code runs in the compiler, so even a hidden test may give this away.
fn missing_symbols(run: SuiteRun, diagnostics: &str) -> Option<String> {
    // In other languages the student's code can word an error.
    run.program.language().filter(|language| language.starts_from_class())?;
    let pattern =
        regex(r"(?m)^(?:\./)?(\S+):\d+: error: cannot find symbol\n.*\n.*\n +symbol: +((?:method|class) .+)")?;
    let is_teachers = |file: &[u8]| !run.program.manifest.code.is_own(&String::from_utf8_lossy(file));
    let found = pattern.captures_iter(diagnostics.as_bytes()).filter(|found| is_teachers(&found[1]));
    let symbols: BTreeSet<_> = found.map(|found| text::clipped(&found[2], LINE_WIDTH)).collect();
    let lines = symbols.iter().take(EXCERPT_LINES).map(|symbol| format!("the tests need the {symbol}"));
    Some(lines.collect::<Vec<_>>().join("\n")).filter(|lines| !lines.is_empty())
}

fn first_line(message: &str) -> String {
    text::clipped(message.trim().lines().next().unwrap_or_default().as_bytes(), 2 * LINE_WIDTH)
}

fn assertion(event: &Event, detail: &mut Detail) -> String {
    let said = first_line(&event.message);
    let (Some(expected), Some(actual)) = (&event.expected, &event.actual) else {
        return if said.is_empty() { "an assertion does not hold".into() } else { said };
    };
    let is_short = |value: &&String| value.chars().count() <= MAX_INLINE_CHARACTERS && !value.contains('\n');
    let shown = |value: &String| {
        let is_unclear = value.is_empty() || value.trim() != value;
        let value = text::clipped(value.as_bytes(), MAX_INLINE_CHARACTERS);
        if is_unclear { format!("\"{value}\"") } else { value }
    };
    let mut values = format!("expected {}, got {}", shown(expected), shown(actual));
    if expected == actual {
        values += ", which looks the same but is not equal to it";
    } else if ![expected, actual].iter().all(is_short)
        || text::appearance(shown(expected)) == text::appearance(shown(actual))
    {
        let [expected, actual] = [expected, actual].map(|value| Data::Bytes(value.clone().into_bytes()));
        let compared = Comparer { mode: CompareMode::Exact, ignore_case: false }.compare(&actual, &expected);
        detail.difference = compared.ok().and_then(|compared| compared.difference);
    }
    if said.is_empty() { values } else { format!("{said}: {values}") }
}

/// Each frame with its line of source. Of a deep stack, the test's own line and the innermost ones.
fn trace(run: SuiteRun, frames: &[Frame]) -> String {
    let mut frames: Vec<_> = frames.iter().collect();
    frames.dedup();
    let shown = |frame: &&Frame| {
        let is_named =
            !frame.function.is_empty() && !frame.function.starts_with(['<']) && !frame.function.contains('$');
        let function = if is_named { format!(" in {}", frame.function) } else { String::new() };
        let place = text::clipped(format!("{}:{}:{function}", frame.file, frame.line).as_bytes(), LINE_WIDTH);
        format!("{place}\n    {}", source_line(run, frame)).trim_end().to_owned()
    };
    let left_out = frames.len().saturating_sub(MAX_FRAMES);
    let mut lines: Vec<_> = frames.iter().take(1).chain(frames.iter().skip(1 + left_out)).map(shown).collect();
    if left_out > 0 {
        lines.insert(1, "…".into());
    }
    lines.join("\n")
}

fn source_line(run: SuiteRun, frame: &Frame) -> String {
    run.program.manifest.code.line(&frame.file, frame.line).text
}
