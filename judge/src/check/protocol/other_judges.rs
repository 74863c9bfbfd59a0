//! What the checkers of Hydro, HUSTOJ, UOJ, DMOJ and their peers mean by what they say.

use bstr::ByteSlice;

use super::reply::{Award, Reply, graded, number, one_line, require_success, share, testlib};
use crate::check::result::CheckResult;
use crate::model::{Credit, Protocol, Verdict, round_score, tidy_score};
use crate::problem::ScoreFile;

pub const LEMON_FILES: [&str; 2] = ["score", "message"];

/// A fraction of `worth`, rounded down to whole points.
fn whole_share(fraction: f64, worth: f64) -> Result<Award, String> {
    let award = share(fraction)?;
    if award.is_full || worth == 0.0 { Ok(award) } else { share(tidy_score(fraction * worth).floor() / worth) }
}

/// Some copies of testlib end with exit code 0 after `points`, so the code says nothing.
pub fn by_first_word(
    protocol: Protocol,
    code: i32,
    reply: &Reply,
    meaning: ScoreFile,
    worth: f64,
) -> Result<CheckResult, String> {
    let (message, mut words) = (one_line(reply.stderr), reply.stderr.fields());
    let given = |word: Option<&[u8]>| {
        let given = word.and_then(|word| number(word.trim_with(|mark| "()".contains(mark))));
        given.filter(|given| *given >= 0.0).ok_or("gave points that are not a number")
    };
    let fraction = match (words.next(), protocol) {
        _ if code != 0 && reply.has_crashed() => return Err("crashed".into()),
        (None, _) => return Err(format!("ended with exit code {code}, and printed no verdict")),
        (Some(b"FAIL"), _) => return Err("reported its own failure".into()),
        (Some(b"ok"), _) => return Ok(CheckResult::new(Verdict::Accepted, message)),
        // Its scores are not whole.
        (Some(b"points"), Protocol::Uoj) if meaning == ScoreFile::Multiplier => {
            return Ok(graded(share(given(words.next())?)?, message));
        }
        (Some(b"points"), Protocol::Uoj) => round_score(given(words.next())?, 2),
        (Some(b"points"), _) => given(words.next()).map(|given| if given > 1.0 { given / 100.0 } else { given })?,
        (Some(b"partially"), Protocol::RoundedTestlib) => given(words.nth(1))? / 100.0,
        _ if message.starts_with("wrong output format") => return Ok(CheckResult::new(Verdict::Presentation, message)),
        (Some(b"wrong" | b"partially" | b"unexpected"), _) => 0.0,
        _ if matches!(code, 0 | 1) => 0.0,
        _ => return Err(format!("ended with exit code {code}")),
    };
    // Without credit, the case scores what it does when rejected.
    if fraction == 0.0 || (meaning == ScoreFile::Ignored && fraction < 1.0) {
        return Ok(CheckResult::new(Verdict::WrongAnswer, message));
    }
    Ok(graded(whole_share(fraction, worth)?, message))
}

pub fn by_exit_code(code: i32, reply: &Reply, is_rejection: bool) -> Result<CheckResult, String> {
    // An interactor's standard output is the conversation.
    let is_silent = reply.role == "interactor" || reply.stdout.trim().is_empty();
    let message = one_line(if is_silent { reply.stderr } else { reply.stdout });
    match code {
        0 => Ok(CheckResult::new(Verdict::Accepted, message)),
        _ if reply.has_crashed() => Err("crashed".into()),
        _ if is_rejection => Ok(CheckResult::new(Verdict::WrongAnswer, message)),
        _ => Err(format!("ended with exit code {code}")),
    }
}

pub fn lemon(code: i32, reply: &Reply, worth: f64) -> Result<CheckResult, String> {
    require_success(code)?;
    let [score, message] = LEMON_FILES.map(|name| (reply.feedback)(name).unwrap_or_default());
    let score = score.fields().next().and_then(number).filter(|score| *score >= 0.0).ok_or("wrote no score")?;
    let fraction = if score.floor() >= worth { 1.0 } else { score.floor() / worth };
    Ok(graded(share(fraction)?, one_line(&message)))
}

pub fn syzoj(code: i32, reply: &Reply, worth: f64) -> Result<CheckResult, String> {
    require_success(code)?;
    let percent = number(reply.stdout).filter(|percent| (0.0..=100.0).contains(percent));
    let percent = percent.ok_or("did not print a number from 0 to 100")?;
    Ok(graded(whole_share(percent / 100.0, worth)?, one_line(reply.stderr)))
}

/// On DMOJ, an output with partial marks has passed.
fn passed_with(credit: Credit, message: String) -> CheckResult {
    CheckResult { credit: Some(credit), ..CheckResult::new(Verdict::Accepted, message) }
}

pub fn dmoj_testlib(protocol: Protocol, code: i32, reply: &Reply) -> Result<CheckResult, String> {
    if code != 7 {
        return testlib(code, reply, share);
    }
    let credit = reply.stderr.lines().find_map(|line| {
        if protocol == Protocol::Coci {
            let (part, whole) = line.strip_prefix(b"partial ")?.split_once_str("/")?;
            Some(number(part)? / number(whole)?).filter(|it| (0.0..=1.0).contains(it)).map(Credit::Fraction)
        } else {
            number(line.strip_prefix(b"points ")?.fields().next()?).filter(|it| *it >= 0.0).map(Credit::Points)
        }
    });
    Ok(passed_with(credit.ok_or("gave partial marks that cannot be read")?, one_line(reply.stderr)))
}

pub fn dmoj_python(code: i32, reply: &Reply) -> Result<CheckResult, String> {
    require_success(code)?;
    let mut lines = reply.stdout.splitn_str(3, "\n");
    let has_passed = lines.next() == Some(b"passed");
    let credit = share(lines.next().and_then(number).ok_or("gave points that are not a number")?)?.credit;
    Ok(graded(Award { credit, is_full: has_passed }, one_line(lines.next().unwrap_or_default())))
}

pub fn peg(code: i32, reply: &Reply) -> Result<CheckResult, String> {
    let checked = by_exit_code(code, reply, code == 1)?;
    let lines: Vec<_> = reply.stdout.lines().map(number).collect();
    let mut fractions = lines.windows(2).filter_map(|pair| Some(pair[0]? / pair[1]?));
    match fractions.find(|fraction| *fraction > 0.0 && fraction.is_finite()) {
        Some(fraction) => Ok(passed_with(share(fraction)?.credit, String::new())),
        None => Ok(checked),
    }
}
