//! What a checker or an interactor said, and the ways of reading it that several protocols share.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use crate::check::result::CheckResult;
use crate::model::{Credit, Verdict, text};

const MESSAGE_WIDTH: usize = 400;
/// Runtimes report their own failure with exit code 1 or 2, which testlib reads as WA and PE.
/// The marks start a line, so that a message which quotes the submission's output is not taken for one.
const CRASH_MARKS: &str = r#"(?m-u)^(Traceback \(most recent call last\)|  File ".*", line \d|Exception in thread "|goroutine \d+ \[|Node\.js v|\S+: can't open file '|/\S+: (line )?\d+: [Ss]yntax error)"#;

/// How a checker or an interactor ended, and what it wrote.
pub struct Reply<'a> {
    /// "checker" or "interactor".
    pub role: &'a str,
    /// The exit code, or how else it ended.
    pub exit: Result<i32, String>,
    pub stdout: &'a [u8],
    pub stderr: &'a [u8],
    /// The end of standard error, of which `stderr` is the start.
    pub stderr_end: &'a [u8],
    /// Reads the start of a file in the feedback folder.
    pub feedback: &'a dyn Fn(&str) -> Option<Vec<u8>>,
}

impl Reply<'_> {
    pub fn has_crashed(&self) -> bool {
        static MARKS: LazyLock<Regex> = LazyLock::new(|| Regex::new(CRASH_MARKS).expect("the pattern is a constant"));
        let said = self.stderr.trim_start();
        !said.starts_with(b"wrong ") && (MARKS.is_match(said) || MARKS.is_match(self.stderr_end))
    }
}

pub fn one_line(message: &[u8]) -> String {
    let lines: Vec<_> = message.lines().map(ByteSlice::trim).filter(|line| !line.is_empty()).collect();
    text::clipped(&lines.join(&b" | "[..]), MESSAGE_WIDTH)
}

pub fn number(text: &[u8]) -> Option<f64> {
    text.to_str().ok()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// A checker's partial marks.
pub struct Award {
    pub credit: Credit,
    pub is_full: bool,
}

/// Less than full marks is WA, with those marks.
pub fn graded(Award { credit, is_full }: Award, message: String) -> CheckResult {
    CheckResult {
        credit: Some(credit),
        ..CheckResult::new(if is_full { Verdict::Accepted } else { Verdict::WrongAnswer }, message)
    }
}

pub fn share(fraction: f64) -> Result<Award, String> {
    if !(0.0..=1.0).contains(&fraction) {
        return Err("gave more than full marks".into());
    }
    Ok(Award { credit: Credit::Fraction(fraction), is_full: fraction == 1.0 })
}

/// `read_points` says what the number after `points` means.
pub fn testlib(
    code: i32,
    reply: &Reply,
    read_points: impl Fn(f64) -> Result<Award, String>,
) -> Result<CheckResult, String> {
    let said = reply.stderr.trim_start();
    let message = one_line(said);
    // Its exit code is the number in the brackets, which collides with all the others.
    if let Some(rest) = said.strip_prefix(b"partially correct (") {
        let percent = rest.split_str(")").next().and_then(number).ok_or("gave partial marks that are not a number")?;
        return Ok(graded(share(percent / 100.0)?, message));
    }
    match code {
        0 => Ok(CheckResult::new(Verdict::Accepted, message)),
        _ if reply.has_crashed() => Err("crashed".into()),
        1 | 8 => Ok(CheckResult::new(Verdict::WrongAnswer, message)),
        2 | 4 => Ok(CheckResult::new(Verdict::Presentation, message)),
        3 => Err("reported its own failure".into()),
        7 => {
            let written = said.strip_prefix(b"points").unwrap_or(said).fields().next().and_then(number);
            let points = written.filter(|points| *points >= 0.0).ok_or("gave points that are not a number")?;
            Ok(graded(read_points(points)?, message))
        }
        42 | 43 => Err(format!("ended with exit code {code}, as ICPC ones do; set protocol = \"icpc\"")),
        _ => Err(format!("ended with exit code {code}")),
    }
}

pub fn require_success(code: i32) -> Result<(), String> {
    if code == 0 { Ok(()) } else { Err(format!("ended with exit code {code}")) }
}
