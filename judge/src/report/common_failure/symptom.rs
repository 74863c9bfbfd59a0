//! Reads from a compiler's or a runtime's messages what went wrong, in a form that is the same for every student.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::model::{Judgement, Verdict};

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Symptom {
    /// With its name, which is empty if the excerpt lacks it.
    Missing(Dependency, String),
    /// With the message, less its place in the source and its numbers.
    CompileError(String),
    Crash(String),
}

/// Something that a program needs besides its own source.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependency {
    Module,
    Package,
    Header,
    Library,
    Class,
    Function,
    File,
}

/// The first that matches counts. Its group is the name of what is missing.
const MISSING: [(Dependency, &str); 16] = [
    (Dependency::Module, r"(?:ModuleNotFound|Import)Error: No module named '?([\w.]+)"),
    (Dependency::Module, r"Cannot find (?:module|package) '(?:/[^']*/)?([^']+)'"),
    // Node's stack trace can push the name out of the excerpt.
    (Dependency::Module, r"code: '(?:ERR_)?MODULE_NOT_FOUND'()"),
    (Dependency::Module, r"Fatal: Can't find unit (\w+)"),
    (Dependency::Header, r"fatal error: '?([^:']+)(?:: No such file|' file not found|: Permission denied)"),
    (Dependency::Package, r"error: package (\S+) does not exist"),
    (
        Dependency::Package,
        r#"(?:no required module provides|cannot find module providing|cannot find) package "?([^\s";:]+)"#,
    ),
    (Dependency::Package, r"package (\S+) is not in (?:std|GOROOT)"),
    (Dependency::Package, r"(?:can't find crate for|(?:undeclared|unlinked) crate(?: or module)?) `(\w+)`"),
    (Dependency::Library, r"cannot find -l([^\s:]+)"),
    (Dependency::Library, r"error while loading shared libraries: ([^\s:]+)"),
    (Dependency::Class, r"(?:NoClassDefFoundError|ClassNotFoundException): ([\w./$]+)"),
    (Dependency::Class, r"symbol: +(?:class|variable) ([A-Z]\w*[a-z]\w*)"),
    (Dependency::Function, r"undefined reference to [`'‘]([^'’]+)"),
    (Dependency::File, r"(?:FileNotFoundError: |ENOENT: )[^'\n]*'([^'\n]+)'"),
    (Dependency::File, r"(?:FileNotFound|NoSuchFile)Exception: (\S+)"),
];

/// Forms of a compile error. The group is the message, without its place in the source.
const COMPILE_ERRORS: [&str; 3] = [
    // Java names the symbol three lines after "cannot find symbol".
    r"error: cannot find symbol\n.*\n.*\n *(symbol: .*)",
    r"\b((?:[Ee]rror|Fatal|\w+Error)(?:\[\w+\])?: .*)",
    r"^\S+\.go:\d+:\d+: (.*)",
];

/// Forms of an uncaught exception, likewise.
const EXCEPTIONS: [&str; 3] = [
    r#"^(?:Exception in thread "[^"]*" )?([\w.$]*(?:Error|Exception)(?:[: ].*)?)$"#,
    r"^(panic: .*|terminate called .*)",
    r"^thread .* panicked at .*:\n(.*)",
];

fn compiled(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a constant")
}

/// Whether [`of`] could find anything.
pub fn is_possible(judgement: &Judgement) -> bool {
    judgement.verdict == Verdict::CompileError
        || judgement.cases.iter().any(|case| case.verdict == Verdict::RuntimeError)
}

/// What is wrong with a submission that did not compile or that crashed, and the line that says so.
pub fn of(judgement: &Judgement) -> Option<(Symptom, &str)> {
    static PATTERNS: LazyLock<[Regex; 2]> =
        LazyLock::new(|| [COMPILE_ERRORS, EXCEPTIONS].map(|forms| compiled(&format!("(?m){}", forms.join("|")))));
    let [compile_error, exception] = &*PATTERNS;
    if judgement.verdict == Verdict::CompileError {
        let said = &judgement.build.compiler_output;
        return missing(said).or_else(|| {
            let first = compile_error.captures(said).and_then(message_in);
            let line = first.unwrap_or(&judgement.message);
            // Without a message that is understood, different errors would look alike.
            (first.is_some() || said.is_empty()).then(|| (Symptom::CompileError(without_numbers(line)), line))
        });
    }
    let mut crashes = judgement.cases.iter().filter(|case| case.verdict == Verdict::RuntimeError);
    let (case, said) = crashes.find_map(|case| Some((case, &case.detail.as_ref()?.stderr)))?;
    // A unit test's exception is in its message.
    missing(said).or_else(|| missing(&case.message)).or_else(|| {
        // Python prints the exception that ended the program last.
        let last = exception.captures_iter(said).last().and_then(message_in);
        let line = last.unwrap_or(&case.message);
        let is_understood = last.is_some() || said.is_empty();
        (is_understood && judgement.passed() == 0).then(|| (Symptom::Crash(without_numbers(line)), line))
    })
}

fn message_in<'a>(found: Captures<'a>) -> Option<&'a str> {
    found.iter().skip(1).flatten().next().map(|message| message.as_str())
}

fn missing(said: &str) -> Option<(Symptom, &str)> {
    static PATTERNS: LazyLock<[(Dependency, Regex); MISSING.len()]> =
        LazyLock::new(|| MISSING.map(|(dependency, pattern)| (dependency, compiled(pattern))));
    PATTERNS.iter().find_map(|(dependency, pattern)| {
        let (line, found) = said.lines().find_map(|line| Some((line, pattern.captures(line)?)))?;
        Some((Symptom::Missing(*dependency, found[1].to_owned()), line.trim()))
    })
}

pub fn without_numbers(line: &str) -> String {
    line.replace(|character: char| character.is_ascii_digit(), "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::CaseResult;

    #[test]
    fn a_unit_test_names_what_is_missing_in_its_message() {
        let message = "ModuleNotFoundError: No module named 'samplelib' (calc.py, line 2)".into();
        let case =
            CaseResult { verdict: Verdict::RuntimeError, message, detail: Some(Box::default()), ..Default::default() };
        let judgement = Judgement { cases: vec![case], ..Judgement::default() };
        assert_eq!(of(&judgement).unwrap().0, Symptom::Missing(Dependency::Module, "samplelib".into()));
    }
}
