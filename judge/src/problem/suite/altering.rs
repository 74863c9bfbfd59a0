//! Changes the values that tests expect, in any language, so that a right program has to fail them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::definition::Suite;
use super::supplied_files::SuppliedFiles;
use crate::base::files::name_of;
use crate::base::regex;

const LITERAL: &str = r#"-?\d[\w.]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[Tt]rue\b|[Ff]alse\b"#;
const CHECK: &str = r"(?i)assert|expect|check|require|verify";
const EQUALITY_CALL: &str = r"(?i)(?:equals?|equalto|_eq|streq|tobe)!?\(";
/// On such a line, one program could pass with the value changed and without.
const LOOSE_CHECK: &str = r"(?i)not|false\s*\(|\|\||\bor\b|!\s*\(|\bif\b";
/// The end of a file, with its test of `__name__`, goes with the last function.
const MAY_AVOID_ASSERTION: &str = r"\b(try|return|while)\b|\bif\s+[^_\s]|[rR]aises";

/// The files that change.
pub fn altered(files: &SuppliedFiles, is_source: impl Fn(&Path) -> bool) -> BTreeMap<PathBuf, Vec<u8>> {
    let alter = |(name, text): (&PathBuf, &Vec<u8>)| {
        let altered: Vec<_> = if is_python(name) {
            functions(text).into_iter().flat_map(altered_python).collect()
        } else {
            text.lines_with_terminator().flat_map(altered_line).collect()
        };
        (altered != *text).then(|| (name.clone(), altered))
    };
    files.contents.iter().filter(|(name, _)| is_source(name)).filter_map(alter).collect()
}

impl Suite {
    pub fn surely_fails_when_altered(&self, line: &str) -> bool {
        surely_fails_when_altered(line, &self.files)
    }
}

/// Whether the shell line has to fail with the altered files, as far as that can be told without running it.
fn surely_fails_when_altered(line: &str, files: &SuppliedFiles) -> bool {
    let matches = |pattern: &str, text: &[u8]| regex(pattern).is_some_and(|pattern| pattern.is_match(text));
    let python = files.contents.iter().filter(|(name, _)| is_python(name)).map(|(_, text)| text);
    let tests: Vec<_> =
        python.clone().flat_map(|text| functions(text)).filter(|it| matches(r"\A\s*def test", it)).collect();
    let surely_fails = |test: &&[u8]| altered_python(test) != *test && !matches(MAY_AVOID_ASSERTION, test);
    let is_named = |name: &PathBuf| SuppliedFiles::has_word(line.as_bytes(), &name_of(&name.with_extension("")));
    let runs_only_tests = r"\A(cd \S+ && )?(python[\d.]* -m )?(pytest|unittest)\b([^|;&\n]|>&)*\z";
    matches(runs_only_tests, line.trim().as_bytes())
        && !matches(r"--(version|help|co|fixtures|ignore|deselect)", line.as_bytes())
        && !python.clone().any(|text| matches(r"(?i)skip|xfail|expectedFailure", text))
        && files.contents.keys().filter(|name| is_python(name)).any(is_named)
        && !tests.is_empty()
        && tests.iter().all(surely_fails)
}

fn is_python(name: &Path) -> bool {
    name.extension().is_some_and(|end| end == "py")
}

/// The text, cut before each `def`.
fn functions(text: &[u8]) -> Vec<&[u8]> {
    let starts =
        regex(r"(?m)^[ \t]*def ").map_or_else(Vec::new, |def| def.find_iter(text).map(|it| it.start()).collect());
    let bounds = [&[0], &starts[..], &[text.len()]].concat();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

/// The first of these that changes anything: other literals; an equality that holds only for an object that is equal
/// to anything; an assertion that never holds.
fn altered_python(function: &[u8]) -> Vec<u8> {
    const NEVER_EQUAL: &str = "a == [b] or [a] == b";
    let steps = [
        (r"\bself\.assertEqual\(", format!("(lambda a, b, *_, **__: self.assertTrue({NEVER_EQUAL}))(")),
        (
            r"(?m)\bassert ([\w.]+(?:\([^()\n=]*\))?) == ([\w.]+(?:\([^()\n=]*\))?)[ \r]*$",
            format!("assert (lambda a, b: {NEVER_EQUAL})($1, $2)"),
        ),
        (r"\bself\.assert\w+\(", "(lambda *_, **__: self.fail())(".into()),
        (r"(?m)(^\s*|: )assert ([^\n]*)", "${1}assert False; assert $2".into()),
    ];
    let with_literals = function.lines_with_terminator().flat_map(altered_line).collect();
    let others =
        steps.iter().filter_map(|(pattern, new)| Some(regex(pattern)?.replace_all(function, new.as_bytes()).into()));
    [with_literals]
        .into_iter()
        .chain(others)
        .find(|altered: &Vec<u8>| altered != function)
        .unwrap_or_else(|| function.into())
}

fn altered_line(line: &[u8]) -> Vec<u8> {
    let mut line = line.to_vec();
    if let Some(place) = expected_literal(&line) {
        line.splice(place.clone(), another(&line[place]));
    }
    line
}

/// Where the line has a literal that a result must equal, by itself or first in a list.
fn expected_literal(line: &[u8]) -> Option<Range<usize>> {
    if regex(LOOSE_CHECK)?.is_match(line) {
        return None;
    }
    let group = |pattern: String, from: usize| {
        let found = regex(&pattern)?.captures(&line[from..])?.get(1)?.range();
        Some(from + found.start..from + found.end)
    };
    if let Some(call) = regex(EQUALITY_CALL)?.find(line) {
        let argument = |start| group(format!(r"\A[\s\[{{]*({LITERAL})\s*[,)\]}}]"), start);
        return argument(call.end()).or_else(|| argument(call.end() + first_argument(&line[call.end()..])? + 1));
    }
    let start = regex(CHECK)?.find(line)?.end();
    group(format!(r"==\s*[\[(]*({LITERAL})\s*(?:[,;)\]&#]|and\b|$)"), start)
        .or_else(|| group(format!(r"\A\w*[\s(]+({LITERAL})\s*=="), start))
}

/// Its length, if another follows.
fn first_argument(arguments: &[u8]) -> Option<usize> {
    let mut depth = 0_usize;
    for token in regex(&format!(r"{LITERAL}|[()\[\]{{}},]"))?.find_iter(arguments) {
        match token.as_bytes() {
            b"(" | b"[" | b"{" => depth += 1,
            b")" | b"]" | b"}" => depth = depth.checked_sub(1)?,
            b"," if depth == 0 => return Some(token.start()),
            _ => {}
        }
    }
    None
}

/// A literal of the same type.
fn another(literal: &[u8]) -> Vec<u8> {
    let opposites = [("true", "false"), ("false", "true"), ("True", "False"), ("False", "True")];
    if let Some((_, opposite)) = opposites.iter().find(|(word, _)| word.as_bytes() == literal) {
        return opposite.as_bytes().to_vec();
    }
    let mut other = literal.to_vec();
    match literal {
        [b'"' | b'\'', first, ..] if first.is_ascii_alphanumeric() => {
            other[1] = if *first == b'x' { b'y' } else { b'x' }
        }
        [b'"' | b'\'', ..] => other.insert(1, b'x'),
        [b'0', second, ..] if *second != b'.' => {}
        // Downwards, since a larger number may not fit its type.
        _ => other.iter_mut().filter(|it| it.is_ascii_digit()).take(1).for_each(|digit| {
            *digit = if *digit > b'1' { *digit - 1 } else { *digit + 1 };
        }),
    }
    other
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_python_test_with_no_literal_fails_in_another_way() {
        for (test, altered) in [
            ("assert f(x) == y\n", "assert (lambda a, b: a == [b] or [a] == b)(f(x), y)\n"),
            ("self.assertIn(x, y)", "(lambda *_, **__: self.fail())(x, y)"),
            ("  assert f(x) > 2", "  assert False; assert f(x) > 2"),
        ] {
            assert_eq!(altered_python(test.as_bytes()).as_bstr(), altered);
        }
    }

    #[test]
    fn only_a_plain_run_of_plain_tests_is_sure_to_fail() {
        let is_sure = |line, body: &str| {
            surely_fails_when_altered(
                line,
                &SuppliedFiles::of_text("test_a.py", &format!("def test_it():\n    {body}\n")),
            )
        };
        assert!(
            is_sure("cd . && pytest test_a.py 2>&1", "assert f()")
                && is_sure("python3 -m unittest test_a", "assert f()")
        );
        for line in ["pytest test_a.py || true", "pytest own.py", "pytest test_a.py --collect-only", "make test_a"] {
            assert!(!is_sure(line, "assert f()"), "{line}");
        }
        for body in ["f()", "try: f(); assert False", "if f():\n        assert g()", "skip(); assert f()"] {
            assert!(!is_sure("pytest test_a.py", body), "{body}");
        }
    }

    #[test]
    fn only_an_expected_value_changes() {
        for (line, altered) in [
            ("assert twice('a') == 'aa'\n", "assert twice('a') == 'xa'\n"),
            ("assert 5 == add(2, 3)", "assert 4 == add(2, 3)"),
            ("assert sort([2, 1]) == [1, 2]", "assert sort([2, 1]) == [2, 2]"),
            ("assertEquals(-15, add(2, 3));", "assertEquals(-25, add(2, 3));"),
            ("EXPECT_EQ(add(2, \",\"), 0.5);", "EXPECT_EQ(add(2, \",\"), 1.5);"),
            ("expect(even(2)).toBe(true)", "expect(even(2)).toBe(false)"),
            ("REQUIRE(name(1) == \"\");", "REQUIRE(name(1) == \"x\");"),
        ] {
            assert_eq!(altered_line(line.as_bytes()).as_bstr(), altered);
        }
        for line in [
            "assertEquals(wanted, add(2, 3));",
            "assertEquals(wanted, got, 0.01);",
            "assertNotEquals(0, f());",
            "assert f() == 1 or f() == 2",
            "assert f() == 2 * n",
            "while (n == 0) {}",
            "equal(",
        ] {
            assert_eq!(altered_line(line.as_bytes()).as_bstr(), line);
        }
    }
}
