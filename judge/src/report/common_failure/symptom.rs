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
    /// In a module of Python or of an installed package, like `itertools.batched`.
    Name,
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

/// A name that a Python module lacks. The place is the module's file.
const MISSING_NAMES: [&str; 2] = [
    r"ImportError: cannot import name '(?<name>\w+)' from '(?<module>[\w.]+)'(?: \((?<place>[^)]*/[^)]*)\))?",
    r"AttributeError: module '(?<module>[\w.]+)' has no attribute '(?<name>\w+)'",
];

/// The modules of Python's standard library, but for those of other systems and for Python's own tools.
const STANDARD_MODULES: &str = "abc argparse array ast asyncio atexit base64 binascii bisect builtins bz2 calendar cmath \
    cmd codecs collections colorsys concurrent configparser contextlib contextvars copy csv ctypes curses dataclasses \
    datetime dbm decimal difflib dis doctest email enum errno fcntl filecmp fileinput fnmatch fractions functools gc \
    getopt getpass gettext glob graphlib gzip hashlib heapq hmac html http importlib inspect io ipaddress itertools json \
    keyword linecache locale logging lzma math mimetypes mmap multiprocessing numbers operator optparse os pathlib \
    pickle pkgutil platform posixpath pprint queue random re reprlib resource sched secrets select selectors shelve \
    shlex shutil signal socket sqlite3 ssl stat statistics string struct subprocess sys sysconfig tarfile tempfile \
    textwrap threading time timeit tkinter token tokenize tomllib traceback tracemalloc turtle types typing unicodedata \
    unittest urllib uuid warnings wave weakref xml zipfile zlib zoneinfo";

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
    let missing = |said| missing(said).or_else(|| missing_name(said, judgement));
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

/// What a module of the student's own lacks is their mistake, even if it is called like a standard one.
fn missing_name<'a>(said: &'a str, judgement: &Judgement) -> Option<(Symptom, &'a str)> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| MISSING_NAMES.map(compiled));
    let in_line = |line| Some((line, PATTERNS.iter().find_map(|pattern| pattern.captures(line))?));
    let (line, found) = said.lines().rev().find_map(in_line)?;
    let top = found["module"].split('.').next()?;
    let is_installed = match found.name("place") {
        Some(place) => ["/lib/py", "/lib64/py", "-packages/"].iter().any(|part| place.as_str().contains(part)),
        None => {
            let is_it = |part: &str| part.strip_suffix(".py").unwrap_or(part) == top;
            let is_own = judgement.build.sources.iter().any(|source| source.file.split('/').any(is_it));
            !is_own && STANDARD_MODULES.split(' ').any(|module| module == top)
        }
    };
    let name = format!("{}.{}", &found["module"], &found["name"]);
    is_installed.then(|| (Symptom::Missing(Dependency::Name, name), line.trim()))
}

pub fn without_numbers(line: &str) -> String {
    line.replace(|character: char| character.is_ascii_digit(), "")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{CaseResult, SourceText};

    #[test]
    fn a_unit_test_names_what_is_missing_in_its_message() {
        let message = "ModuleNotFoundError: No module named 'samplelib' (calc.py, line 2)".into();
        let case =
            CaseResult { verdict: Verdict::RuntimeError, message, detail: Some(Box::default()), ..Default::default() };
        let judgement = Judgement { cases: vec![case], ..Judgement::default() };
        assert_eq!(of(&judgement).unwrap().0, Symptom::Missing(Dependency::Module, "samplelib".into()));
    }

    #[test]
    fn a_name_is_missing_only_from_a_module_that_is_not_the_students() {
        let import = |rest| format!("ImportError: cannot import name 'new' from {rest}");
        let attribute = |module| format!("AttributeError: module '{module}' has no attribute 'new'");
        let mut judgement = Judgement::default();
        judgement.build.sources.push(SourceText { file: "queue.py".into(), text: String::new() });
        for (said, name) in [
            (import("'itertools' (unknown location)"), Some("itertools.new")),
            (import("'typing' (/usr/lib/python3.9/typing.py)"), Some("typing.new")),
            (import("'samplelib' (/opt/site-packages/samplelib.py)"), Some("samplelib.new")),
            (attribute("os.path"), Some("os.path.new")),
            (import("'helper' (/work/helper.py)"), None),
            (import("'helpers' (unknown location)"), None),
            (import("'random' (/work/random.py)"), None),
            (attribute("helper"), None),
            (attribute("queue"), None),
        ] {
            let expected = name.map(|name| Symptom::Missing(Dependency::Name, name.into()));
            assert_eq!(missing_name(&said, &judgement).map(|found| found.0), expected, "{said}");
        }
    }
}
