//! The comparisons of Moodle's VPL. The form of the answer picks one.

use super::dialect::{self, Dialect};
use super::fault::{Fault, quoted};

const RELATIVE_ERROR: f64 = 1e-4;

pub fn fault(output: &str, answer: &str, is_giotes: bool) -> Result<Option<Fault>, String> {
    let output = &output.replace('\r', if output.contains('\n') { "" } else { "\n" });
    let written = answer.trim_ascii();
    let in_quotes = |start: &str| written.strip_prefix(start)?.strip_suffix('"');
    if let Some(text) = in_quotes("\"") {
        return Ok(exact(output, text, false));
    }
    if let Some(text) = in_quotes("*\"").filter(|text| !text.is_empty()) {
        return Ok(exact(output, text, true));
    }
    if let Some((pattern, flags)) = written.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
        if let Some(flag) = flags.chars().find(|flag| !"im ".contains(*flag)) {
            return Err(format!("`{flag}` is no flag of a pattern; use `i` or `m`, or put the text in double quotes"));
        }
        let dialect = Dialect::Posix { ignores_case: flags.contains('i'), is_by_line: flags.contains('m') };
        return dialect::search(&if is_giotes { unescaped(pattern) } else { pattern.into() }, dialect, output);
    }
    let parts = written.split(|c: char| c.is_ascii_whitespace() || c == '*').filter(|part| !part.is_empty());
    Ok(match parts.map(Number::parse).collect::<Option<Vec<_>>>() {
        Some(wanted) => numbers(output, &wanted, written, is_giotes),
        None => words(output, written),
    })
}

/// `\\` becomes `\`, which then escapes what follows it in the pattern.
fn unescaped(pattern: &str) -> String {
    let controls = |part: &str| part.replace(r"\n", "\n").replace(r"\t", "\t").replace(r"\r", "\r");
    pattern.split(r"\\").map(controls).collect::<Vec<_>>().join("\\")
}

fn exact(output: &str, wanted: &str, is_end: bool) -> Option<Fault> {
    let is_forgiven = !wanted.is_empty() && !wanted.ends_with('\n');
    let printed = output.strip_suffix('\n').filter(|_| is_forgiven).unwrap_or(output);
    if is_end {
        return (!printed.ends_with(wanted))
            .then(|| Fault::Lacks(format!("the output does not end with {}", quoted(wanted))));
    }
    (printed != wanted).then(|| Fault::Differs(printed.into(), wanted.into()))
}

fn words(output: &str, answer: &str) -> Option<Fault> {
    let words_of = |text: &str| -> Vec<String> {
        let words = text.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric());
        words.filter(|word| !word.is_empty()).map(str::to_ascii_lowercase).collect()
    };
    let is_right = words_of(output).ends_with(&words_of(answer));
    (!is_right).then(|| Fault::Lacks(format!("the output does not end with the words of {}", quoted(answer))))
}

fn numbers(output: &str, wanted: &[Number], written: &str, needs_digit: bool) -> Option<Fault> {
    let runs = output.split(|c: char| !c.is_ascii_digit() && !"+-.eE".contains(c));
    let runs = runs.filter(|run| !needs_digit || run.contains(|c: char| c.is_ascii_digit()));
    let (texts, found): (Vec<_>, Vec<_>) =
        runs.map(|run| run.trim_start_matches(['e', 'E'])).filter_map(|run| Some((run, Number::parse(run)?))).unzip();
    let first = if written.starts_with('*') { found.len().saturating_sub(wanted.len()) } else { 0 };
    if found.len() - first == wanted.len()
        && wanted.iter().zip(&found[first..]).all(|(wanted, found)| wanted.allows(*found))
    {
        return None;
    }
    let (wanted, found) = (quoted(written.trim_start_matches('*').trim()), quoted(&texts[first..].join(" ")));
    Some(Fault::Lacks(format!("expected the numbers {wanted}, got {found}")))
}

#[derive(Clone, Copy)]
enum Number {
    Whole(i64),
    Decimal(f64),
}

impl Number {
    /// VPL takes any text that C++ reads to its end, even if the reading fails. So a lone sign, or `1e`, is a 0.
    fn parse(text: &str) -> Option<Self> {
        let is_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        if text.is_empty() || text == "." {
            return None;
        } else if is_digits(unsigned) {
            let beyond = if unsigned.is_empty() {
                0
            } else if text.starts_with('-') {
                i64::MIN
            } else {
                i64::MAX
            };
            return Some(Self::Whole(text.parse().unwrap_or(beyond)));
        }
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, ""));
        let has_digit = mantissa.contains(|c: char| c.is_ascii_digit());
        let is_read = is_digits(&mantissa.replacen('.', "", 1))
            && is_digits(exponent.strip_prefix(['+', '-']).unwrap_or(exponent))
            && (has_digit || unsigned == ".");
        is_read.then(|| Self::Decimal(text.parse().unwrap_or(0.0)))
    }

    fn allows(self, found: Self) -> bool {
        let is_near = |wanted: f64, found: f64| {
            (if wanted == 0.0 { found } else { (wanted - found) / wanted }).abs() < RELATIVE_ERROR
        };
        match (self, found) {
            (Self::Whole(wanted), Self::Whole(found)) => wanted == found,
            (Self::Whole(_), Self::Decimal(_)) => false,
            (Self::Decimal(wanted), Self::Whole(found)) => is_near(wanted, found as f64),
            (Self::Decimal(wanted), Self::Decimal(found)) => is_near(wanted, found),
        }
    }
}
