//! Turns how a submission ended into a verdict. Limits are tested before signals are interpreted.

use bstr::ByteSlice;

use super::manifest::CaseSettings;
use crate::base::regex;
use crate::check::CheckResult;
use crate::language::Language;
use crate::language::scripted::{DATABASE_FAILED, SQL};
use crate::model::{ByteSize, Failure, Limits, Seconds, Verdict, text};
use crate::problem::ExitCode;
use crate::sandbox::{Ending, Exceeded, Outcome};

const WRAPPERS: [&str; 4] = ["make", "sh", "bash", "xargs"];

/// The failure that `outcome` shows by itself, or `None` if the output decides.
pub fn failure(
    outcome: &Outcome,
    limits: Limits,
    language: Option<&Language>,
    case: &CaseSettings,
) -> Option<CheckResult> {
    let (time, cpu) = (Seconds(limits.time), Seconds(outcome.cpu));
    let marker = language.and_then(|language| language.row.out_of_memory.as_ref());
    let ran_out_of_memory = marker.is_some_and(|marker| outcome.stderr.says(marker));
    let out_of_memory = || (Verdict::MemoryLimit, format!("ran out of memory; the limit is {}", limits.memory));
    let (verdict, message) = match (outcome.exceeded, outcome.ending) {
        (Some(Exceeded::Memory), _) => {
            let used = ByteSize(outcome.peak_memory_bytes);
            (Verdict::MemoryLimit, format!("used {used}, over the limit of {}", limits.memory))
        }
        (Some(Exceeded::Output), _) => {
            (Verdict::OutputLimit, format!("printed more than the limit of {}", limits.output))
        }
        (Some(Exceeded::Files), _) if !case.expected_files.is_empty() => {
            let names: Vec<_> = case.expected_files.iter().map(|file| file.name.to_string_lossy()).collect();
            let names = names.join(" or ");
            (
                Verdict::WrongAnswer,
                format!("{names} is too large: the files written exceed the limit of {}", limits.output),
            )
        }
        (Some(Exceeded::Files), _) => {
            (Verdict::OutputLimit, format!("wrote more than the limit of {} to files", limits.output))
        }
        (Some(Exceeded::Tasks), _) => (Verdict::RuntimeError, outcome.describe(limits)),
        (Some(Exceeded::Cpu), Ending::Stopped) => {
            (Verdict::TimeLimit, format!("still running after {cpu} of CPU time; the limit is {time}"))
        }
        _ if outcome.cpu > limits.time => (Verdict::TimeLimit, format!("took {cpu} of CPU time; the limit is {time}")),
        (Some(Exceeded::Cpu | Exceeded::Idle), _) => {
            let wall = Seconds(outcome.wall);
            (Verdict::TimeLimit, format!("idle: stopped after {wall}, sleeping or waiting; the limit is {time}"))
        }
        (Some(Exceeded::Wall), _) => {
            let wall = Seconds(outcome.wall);
            (Verdict::TimeLimit, format!("still running after {wall}, most of it spent waiting; the limit is {time}"))
        }
        (None, Ending::Exited(DATABASE_FAILED)) if language.is_some_and(|it| it.is_scripted(SQL)) => {
            let cause = text::clipped(outcome.stderr.tail.trim(), text::LINE_WIDTH);
            (Verdict::JudgeError, format!("the case's `database` cannot be loaded: {cause}"))
        }
        (None, Ending::Exited(code)) if let Some(crash) = crash_behind(code, outcome, language, case) => {
            if !ran_out_of_memory {
                return Some(crash);
            }
            out_of_memory()
        }
        (None, Ending::Exited(code)) if let Some(expected) = case.exit_code => {
            if expected.allows(code) {
                return None;
            }
            (Verdict::WrongAnswer, format!("expected {expected}, got exit code {code}"))
        }
        (None, Ending::Exited(0)) => return None,
        (None, _) if ran_out_of_memory => out_of_memory(),
        (None, Ending::Signalled(signal)) => return Some(killed_by(signal)),
        (None, ending) => (Verdict::RuntimeError, format!("ended with {ending}")),
    };
    Some(CheckResult::new(verdict, message))
}

/// The crash that an exit code hides, where the case expects a code or a shell stands between.
fn crash_behind(code: i32, outcome: &Outcome, language: Option<&Language>, case: &CaseSettings) -> Option<CheckResult> {
    let is_shell = case.command.is_some();
    // Where the code is the program's own, what it prints is a sign of a crash only if the code fits.
    let is_own_code = !case.command.as_deref().is_some_and(may_hide_exit_code);
    if (is_own_code && code == 0) || (!is_shell && case.exit_code.is_none()) {
        return None;
    }
    let ends = [&outcome.stderr.head, &outcome.stderr.tail];
    let fits_code =
        |language: &&Language| !is_own_code || language.row.uncaught_exit_code.is_none_or(|it| code == i32::from(it));
    let exception = language.filter(fits_code).and_then(|language| regex(language.row.uncaught_exception.as_ref()?));
    if exception.is_some_and(|pattern| ends.iter().any(|text| pattern.is_match(text))) {
        return Some(CheckResult::new(Verdict::RuntimeError, "crashed with an uncaught exception".into()));
    }
    let is_named = u8::try_from(code).is_ok_and(|code| case.exit_code == Some(ExitCode::Exactly(code)));
    if !is_shell || is_named {
        return None;
    }
    // A shell reports a signal as 128 more or, within a pipeline, only in words.
    let says = |words: &str| {
        let is_report = |line: &[u8]| line.strip_suffix(b" (core dumped)").unwrap_or(line) == words.as_bytes();
        !is_own_code && outcome.stderr.tail.lines().any(is_report)
    };
    let crashes = [
        (libc::SIGSEGV, "Segmentation fault"),
        (libc::SIGBUS, "Bus error"),
        (libc::SIGFPE, "Floating point exception"),
        (libc::SIGILL, "Illegal instruction"),
        (libc::SIGABRT, "Aborted"),
    ];
    match crashes.into_iter().find(|&(signal, words)| code == 128 + signal || says(words)) {
        Some((signal, _)) => Some(killed_by(signal)),
        None => matches!(code, 126 | 127).then(|| {
            CheckResult::new(Verdict::RuntimeError, format!("the shell could not start a command (exit code {code})"))
        }),
    }
}

/// Whether the shell `line` can end with another code than a program that fails in it, as a pipeline or `make` does.
fn may_hide_exit_code(line: &str) -> bool {
    let rest = line.trim().replace("&&", " ").replace(">&", " ");
    rest.contains(['|', ';', '&', '\n', '`', '(', '!']) || rest.split_whitespace().any(|word| WRAPPERS.contains(&word))
}

fn killed_by(signal: i32) -> CheckResult {
    let name = Ending::Signalled(signal).to_string();
    let failure = Failure::Signal { name: name.clone() };
    let cause = failure.usual_cause().map(|cause| format!(" ({cause})")).unwrap_or_default();
    CheckResult {
        failure: Some(failure),
        ..CheckResult::new(Verdict::RuntimeError, format!("killed by {name}{cause}"))
    }
}

/// A Java program goes on, and may even end with 0, after one of its threads has run out of memory.
pub fn lost_thread_to_memory(outcome: &Outcome, limits: Limits, language: Option<&Language>) -> Option<CheckResult> {
    let marker = language?.row.out_of_memory.as_ref()?;
    let mut lines = outcome.stderr.head.lines().chain(outcome.stderr.tail.lines());
    lines.find(|line| line.contains_str(marker) && line.contains_str(" in thread \""))?;
    Some(CheckResult::new(Verdict::MemoryLimit, format!("a thread ran out of memory; the limit is {}", limits.memory)))
}

/// It ended by itself only a little over the limit, which a busy neighbour can cause.
pub fn is_just_over_time(outcome: &Outcome, limits: Limits) -> bool {
    outcome.cpu > limits.time
        && outcome.ending != Ending::Stopped
        && matches!(outcome.exceeded, None | Some(Exceeded::Cpu))
}
