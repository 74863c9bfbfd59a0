//! Changes the values that tests expect, in any language, so that a right program has to fail them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::supplied_files::SuppliedFiles;
use crate::problem::regex;

const LITERAL: &str = r#"-?\d[\w.]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[Tt]rue\b|[Ff]alse\b"#;
const CHECK: &str = r"(?i)assert|expect|check|require|verify";
const EQUALITY_CALL: &str = r"(?i)(?:equals?|equalto|_eq|streq|tobe)!?\(";
/// On such a line, one program could pass with the value changed and without.
const LOOSE_CHECK: &str = r"(?i)not|false\s*\(|\|\||\bor\b|!\s*\(|\bif\b";

/// The files that change.
pub fn altered(files: &SuppliedFiles, is_source: impl Fn(&Path) -> bool) -> BTreeMap<PathBuf, Vec<u8>> {
    let alter = |(name, text): (&PathBuf, &Vec<u8>)| {
        let altered: Vec<_> = text.lines_with_terminator().flat_map(altered_line).collect();
        (altered != *text).then(|| (name.clone(), altered))
    };
    files.contents.iter().filter(|(name, _)| is_source(name)).filter_map(alter).collect()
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
