//! How checkers and interactors are called, and what their exit codes and files mean.

use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::result::CheckResult;
use crate::model::{Credit, Protocol, Verdict, text, tidy_score};
use crate::problem::ScoreFile;

/// The names of the files in a checker's working folder.
pub const INPUT: &str = "input";
pub const ANSWER: &str = "answer";
pub const OUTPUT: &str = "output";
pub const FEEDBACK: &str = "feedback";

const SYZOJ_OUTPUT: &str = "user_out";
const LEMON_FILES: [&str; 2] = ["score", "message"];
const TEAM_MESSAGE: &str = "teammessage.txt";
const MESSAGE_WIDTH: usize = 400;
/// Runtimes report their own failure with exit code 1 or 2, which testlib reads as WA and PE.
/// The marks start a line, so that a message which quotes the submission's output is not taken for one.
const CRASH_MARKS: &str = r#"(?m-u)^(Traceback \(most recent call last\)|  File ".*", line \d|Exception in thread "|goroutine \d+ \[|Node\.js v|\S+: can't open file '|/\S+: (line )?\d+: [Ss]yntax error)"#;

/// Whether a checker's own file can lie at `path` in its working folder, without meeting one of the protocol's.
pub fn is_free_name(path: &Path) -> bool {
    let taken = [INPUT, ANSWER, OUTPUT, SYZOJ_OUTPUT, FEEDBACK];
    path.iter().next().is_some_and(|first| taken.iter().all(|taken| first != *taken))
}

/// The file in which a checker finds the output, unless that is its standard input.
pub fn output_file(protocol: Protocol) -> Option<&'static str> {
    match protocol {
        Protocol::Icpc => None,
        Protocol::Syzoj => Some(SYZOJ_OUTPUT),
        _ => Some(OUTPUT),
    }
}

/// `points` is what the case is worth, and `further` are its own arguments.
pub fn checker_arguments(protocol: Protocol, points: f64, further: &[String]) -> Vec<String> {
    use Protocol::*;
    let (points, folder) = (tidy_score(points).to_string(), format!("{FEEDBACK}/"));
    let [score, message] = LEMON_FILES.map(|name| format!("{folder}{name}"));
    let files: &[&str] = match protocol {
        Testlib | Polygon | RoundedTestlib | Uoj | Dmoj | DmojTestlib | DmojPython | Coci => &[INPUT, OUTPUT, ANSWER],
        Icpc => &[INPUT, ANSWER, &folder],
        Cms | Hustoj => &[INPUT, ANSWER, OUTPUT],
        Qduoj => &[INPUT, OUTPUT],
        Lemon => &[INPUT, OUTPUT, ANSWER, &points, &score, &message],
        Syzoj => &[],
        Peg => &[ANSWER, OUTPUT, INPUT],
    };
    files.iter().map(|&word| word.to_owned()).chain(further.iter().cloned()).collect()
}

/// A testlib interactor writes what the checker is to judge into the feedback folder. It would take
/// a further argument for the name of a report file, so it gets none. For one of UOJ, that replaces the second.
pub fn interactor_arguments(protocol: Protocol, further: &[String]) -> Vec<String> {
    match (protocol, further) {
        (Protocol::Icpc, _) => checker_arguments(protocol, 0.0, further),
        (Protocol::Dmoj | Protocol::Coci, _) => vec![INPUT.into(), ANSWER.into()],
        (Protocol::Uoj, [output]) => vec![INPUT.into(), output.clone(), ANSWER.into()],
        _ => vec![INPUT.into(), format!("{FEEDBACK}/{OUTPUT}"), ANSWER.into()],
    }
}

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
    fn has_crashed(&self) -> bool {
        static MARKS: LazyLock<Regex> = LazyLock::new(|| Regex::new(CRASH_MARKS).expect("the pattern is a constant"));
        let said = self.stderr.trim_start();
        !said.starts_with(b"wrong ") && (MARKS.is_match(said) || MARKS.is_match(self.stderr_end))
    }
}

/// `points` is what the case is worth. A reply that breaks the protocol is JE.
pub fn interpret(protocol: Protocol, reply: &Reply, score_file: ScoreFile, points: f64) -> CheckResult {
    let checked = reply.exit.clone().and_then(|code| match protocol {
        Protocol::Testlib => testlib(code, reply, fraction_or_percent),
        Protocol::Polygon => testlib(code, reply, |given| polygon_points(given, score_file, points)),
        Protocol::Icpc => icpc(code, reply, score_file),
        Protocol::Cms => cms(code, reply),
        Protocol::RoundedTestlib | Protocol::Uoj => by_first_word(protocol, code, reply, score_file, points),
        // A shell reports a command that it could not run, or that a signal ended, with these.
        Protocol::Hustoj => by_exit_code(code, reply, !(126..=159).contains(&code)),
        Protocol::Qduoj | Protocol::Dmoj => by_exit_code(code, reply, code == 1),
        Protocol::Lemon => lemon(code, reply, points),
        Protocol::Syzoj => syzoj(code, reply, points),
        Protocol::DmojTestlib | Protocol::Coci => dmoj_testlib(protocol, code, reply),
        Protocol::Peg => peg(code, reply),
        Protocol::DmojPython => dmoj_python(code, reply),
    });
    let mut checked = checked.unwrap_or_else(|fault| {
        let last_line = reply.stderr_end.trim_end().lines().next_back().map(|line| format!(": {}", one_line(line)));
        CheckResult::new(Verdict::JudgeError, format!("the {} {fault}{}", reply.role, last_line.unwrap_or_default()))
    });
    if protocol == Protocol::Icpc {
        // `judgemessage.txt` is for staff, and often gives the answer away.
        checked.student_message = Some(one_line(&(reply.feedback)(TEAM_MESSAGE).unwrap_or_default()));
    }
    for message in [&mut checked.message].into_iter().chain(&mut checked.student_message) {
        if checked.verdict.is_failure() && message.is_empty() {
            *message = format!("rejected by the {}", reply.role);
        }
    }
    checked
}

fn one_line(message: &[u8]) -> String {
    let lines: Vec<_> = message.lines().map(ByteSlice::trim).filter(|line| !line.is_empty()).collect();
    text::clipped(&lines.join(&b" | "[..]), MESSAGE_WIDTH)
}

fn number(text: &[u8]) -> Option<f64> {
    text.to_str().ok()?.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

/// A checker's partial marks.
struct Award {
    credit: Credit,
    is_full: bool,
}

/// Less than full marks is WA, with those marks.
fn graded(Award { credit, is_full }: Award, message: String) -> CheckResult {
    CheckResult {
        credit: Some(credit),
        ..CheckResult::new(if is_full { Verdict::Accepted } else { Verdict::WrongAnswer }, message)
    }
}

fn share(fraction: f64) -> Result<Award, String> {
    if !(0.0..=1.0).contains(&fraction) {
        return Err("gave more than full marks".into());
    }
    Ok(Award { credit: Credit::Fraction(fraction), is_full: fraction == 1.0 })
}

fn fraction_or_percent(given: f64) -> Result<Award, String> {
    share(if given > 1.0 { given / 100.0 } else { given })
}

/// `worth` is the most that the case can score.
fn polygon_points(given: f64, meaning: ScoreFile, worth: f64) -> Result<Award, String> {
    match meaning {
        ScoreFile::Percent => share(given / 100.0),
        ScoreFile::Ignored => share(1.0),
        ScoreFile::Forbidden if given > 0.0 => {
            Err("gave points, but the package gives its tests none; set their points in Polygon".into())
        }
        _ => Ok(Award { credit: Credit::Points(given), is_full: given >= worth }),
    }
}

/// `read_points` says what the number after `points` means.
fn testlib(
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

fn icpc(code: i32, reply: &Reply, score_file: ScoreFile) -> Result<CheckResult, String> {
    let said = [TEAM_MESSAGE, "judgemessage.txt"].map(|name| (reply.feedback)(name).unwrap_or_default());
    let message = one_line(&said.join(&b'\n'));
    let read = |name: &str| {
        let written = if score_file == ScoreFile::Ignored { None } else { (reply.feedback)(name) };
        written.map(|text| number(&text).ok_or_else(|| format!("wrote a {name} that is not a number"))).transpose()
    };
    let credit = match (code, read("score.txt")?, read("score_multiplier.txt")?, score_file) {
        (43, None, None, _) => return Ok(CheckResult::new(Verdict::WrongAnswer, message)),
        (43, ..) => return Err("rejected the output, yet gave it a score".into()),
        (42, None, None, ScoreFile::Required) if (reply.feedback)("nextpass.in").is_none() => {
            return Err("accepted the output, but wrote no score.txt".into());
        }
        (42, None, None, _) => None,
        (42, Some(points), None, ScoreFile::Required | ScoreFile::Unbounded) => Some(Credit::Unbounded(points)),
        (42, Some(points @ 0.0..), None, ScoreFile::Optional) => Some(Credit::Points(points)),
        (42, Some(fraction @ 0.0..=1.0), None, ScoreFile::Multiplier)
        | (42, None, Some(fraction @ 0.0..=1.0), ScoreFile::Optional | ScoreFile::Multiplier) => {
            Some(Credit::Fraction(fraction))
        }
        (42, ..) => return Err("gave a score that this case cannot have".into()),
        _ => return Err(format!("ended with exit code {code}, not 42 or 43")),
    };
    Ok(CheckResult { credit, ..CheckResult::new(Verdict::Accepted, message) })
}

fn cms(code: i32, reply: &Reply) -> Result<CheckResult, String> {
    require_success(code)?;
    let outcome = reply.stdout.lines().next().and_then(number).filter(|outcome| (0.0..=1.0).contains(outcome));
    let outcome = outcome.ok_or("did not print a number from 0 to 1")?;
    let message = match reply.stderr.lines().next().unwrap_or_default().trim() {
        b"translate:success" => "the output is right".into(),
        b"translate:wrong" => "the output is wrong".into(),
        b"translate:partial" => "the output is partly right".into(),
        other => one_line(other),
    };
    Ok(graded(share(outcome)?, message))
}

fn require_success(code: i32) -> Result<(), String> {
    if code == 0 { Ok(()) } else { Err(format!("ended with exit code {code}")) }
}

/// A fraction of `worth`, rounded down to whole points.
fn whole_share(fraction: f64, worth: f64) -> Result<Award, String> {
    let award = share(fraction)?;
    if award.is_full || worth == 0.0 { Ok(award) } else { share(tidy_score(fraction * worth).floor() / worth) }
}

/// Some copies of testlib end with exit code 0 after `points`, so the code says nothing.
fn by_first_word(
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
        (Some(b"points"), Protocol::Uoj) => (given(words.next())? * 100.0).round() / 100.0,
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

fn by_exit_code(code: i32, reply: &Reply, is_rejection: bool) -> Result<CheckResult, String> {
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

fn lemon(code: i32, reply: &Reply, worth: f64) -> Result<CheckResult, String> {
    require_success(code)?;
    let [score, message] = LEMON_FILES.map(|name| (reply.feedback)(name).unwrap_or_default());
    let score = score.fields().next().and_then(number).filter(|score| *score >= 0.0).ok_or("wrote no score")?;
    let fraction = if score.floor() >= worth { 1.0 } else { score.floor() / worth };
    Ok(graded(share(fraction)?, one_line(&message)))
}

fn syzoj(code: i32, reply: &Reply, worth: f64) -> Result<CheckResult, String> {
    require_success(code)?;
    let percent = number(reply.stdout).filter(|percent| (0.0..=100.0).contains(percent));
    let percent = percent.ok_or("did not print a number from 0 to 100")?;
    Ok(graded(whole_share(percent / 100.0, worth)?, one_line(reply.stderr)))
}

/// On DMOJ, an output with partial marks has passed.
fn passed_with(credit: Credit, message: String) -> CheckResult {
    CheckResult { credit: Some(credit), ..CheckResult::new(Verdict::Accepted, message) }
}

fn dmoj_testlib(protocol: Protocol, code: i32, reply: &Reply) -> Result<CheckResult, String> {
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

fn dmoj_python(code: i32, reply: &Reply) -> Result<CheckResult, String> {
    require_success(code)?;
    let mut lines = reply.stdout.splitn_str(3, "\n");
    let has_passed = lines.next() == Some(b"passed");
    let credit = share(lines.next().and_then(number).ok_or("gave points that are not a number")?)?.credit;
    Ok(graded(Award { credit, is_full: has_passed }, one_line(lines.next().unwrap_or_default())))
}

fn peg(code: i32, reply: &Reply) -> Result<CheckResult, String> {
    let checked = by_exit_code(code, reply, code == 1)?;
    let lines: Vec<_> = reply.stdout.lines().map(number).collect();
    let mut fractions = lines.windows(2).filter_map(|pair| Some(pair[0]? / pair[1]?));
    match fractions.find(|fraction| *fraction > 0.0 && fraction.is_finite()) {
        Some(fraction) => Ok(passed_with(share(fraction)?.credit, String::new())),
        None => Ok(checked),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_judges_checker_is_understood_and_its_crash_is_never_a_wrong_answer() {
        use Protocol::*;
        use Verdict::{Accepted as AC, JudgeError as JE, WrongAnswer as WA};
        const CRASH: &str = "Traceback (most recent call last):\nValueError";
        // What it prints also stands for what it writes. The case is worth 10.
        for (protocol, code, said, verdict, score) in [
            (Hustoj, 0, "", AC, 10.0),
            (Hustoj, 255, "", WA, 0.0),
            (Hustoj, 139, "", JE, 0.0),
            (Qduoj, 1, "", WA, 0.0),
            (Qduoj, 255, "", JE, 0.0),
            (Lemon, 0, "3.9", WA, 3.0),
            (Lemon, 0, "10", AC, 10.0),
            (Lemon, 0, "", JE, 0.0),
            (Syzoj, 0, "59\n", WA, 5.0),
            (Syzoj, 0, "100", AC, 10.0),
            (Syzoj, 0, "", JE, 0.0),
            (RoundedTestlib, 7, "points 0.699 near", WA, 6.0),
            (RoundedTestlib, 7, "points 70", WA, 7.0),
            (RoundedTestlib, 25, "partially correct (25) x", WA, 2.0),
            (RoundedTestlib, 3, "FAIL bad answer", JE, 0.0),
            (Uoj, 0, "points 0.699", WA, 7.0),
            (Uoj, 0, "points 1.0", AC, 10.0),
            (Uoj, 0, "wrong answer", WA, 0.0),
            (Uoj, 25, "partially correct (25) x", WA, 0.0),
            (Uoj, 0, "", JE, 0.0),
            (Dmoj, 2, "", JE, 0.0),
            (DmojTestlib, 7, "points 4", AC, 4.0),
            (Coci, 7, "partial 1/4", AC, 2.5),
            (Coci, 7, "partial 1/0", JE, 0.0),
            (Peg, 1, "1\n2\n", AC, 5.0),
            (Peg, 1, "0\n2\n", WA, 0.0),
        ]
        .into_iter()
        .chain([Hustoj, Qduoj, Lemon, Syzoj, RoundedTestlib, Uoj, Dmoj, Coci, Peg].map(|it| (it, 1, CRASH, JE, 0.0)))
        {
            let (text, feedback) = (said.as_bytes(), &|_: &str| Some(said.as_bytes().to_vec()));
            let reply =
                Reply { role: "checker", exit: Ok(code), stdout: text, stderr: text, stderr_end: text, feedback };
            let checked = interpret(protocol, &reply, ScoreFile::Optional, 10.0);
            let earned = match checked.credit {
                Some(Credit::Fraction(fraction)) => fraction * 10.0,
                Some(Credit::Points(points) | Credit::Unbounded(points)) => points,
                None => 10.0 * f64::from(checked.is_accepted()),
            };
            assert_eq!((checked.verdict, tidy_score(earned)), (verdict, score), "{protocol:?} {code} {said}");
        }
    }
}
