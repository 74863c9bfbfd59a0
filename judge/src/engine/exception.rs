//! Finds, in what a crashed program printed, the exception and the student's own line.

use std::path::Path;

use bstr::ByteSlice;

use crate::base::regex;
use crate::model::SourceLine;
use crate::model::text::{self, LINE_WIDTH, clipped};
use crate::program::Code;
use crate::sandbox::Outcome;

/// Python lists the innermost frame last.
const PYTHON_FRAME: &str = r#"File "([^"\n]+)", line (\d+)"#;
/// Java, JavaScript, Go and Rust list it first.
const OTHER_FRAME: &str = r"([^\s():]+\.(?:java|kt|[cm]?js|go|rs)):(\d+)";
const EXCEPTION: &str = r#"(?m)^(?:Exception in thread "[^"\n]*" |Caused by: )?(?:\w+\.)*(\w*(?:Error|Exception)(?:: .*)?)$|^(panic: .*)|^thread .* panicked at .*\n(.*)"#;

/// Like `IndexError: list index out of range`. Of a chain of exceptions, it is the last that is printed.
pub fn name(outcome: &Outcome) -> Option<String> {
    let pattern = regex(EXCEPTION)?;
    let mut ends = [&outcome.stderr.tail, &outcome.stderr.head].into_iter();
    let found = ends.find_map(|text| pattern.captures_iter(text).last())?;
    Some(clipped(found.iter().skip(1).flatten().next()?.as_bytes().trim(), 2 * LINE_WIDTH))
}

pub fn place(outcome: &Outcome, code: &Code) -> Option<SourceLine> {
    let own_frames = |pattern: &str, printed: &[u8]| -> Option<Vec<SourceLine>> {
        let own = |found: regex::bytes::Captures| {
            code.own_line(&found[1].to_str_lossy(), found[2].to_str().ok()?.parse().ok()?)
        };
        Some(regex(pattern)?.captures_iter(printed).filter_map(own).collect())
    };
    let head = &outcome.stderr.head;
    let of_cause = &head[head.rfind("\nCaused by: ").unwrap_or(0)..];
    own_frames(PYTHON_FRAME, &outcome.stderr.tail)?.pop().or(own_frames(OTHER_FRAME, of_cause)?.into_iter().next())
}

/// The end of standard error, with the program's files under the names that their author knows.
pub fn last_lines(outcome: &Outcome, products: Option<&Path>, count: usize) -> String {
    let printed = &outcome.stderr.tail;
    text::tail(&products.map_or(printed.clone(), |folder| printed.replace(format!("{}/", folder.display()), "")), count)
}
