//! How checkers and interactors are called, and what their exit codes and files mean.

mod other_judges;
mod reply;

use std::path::Path;

use bstr::ByteSlice;

use self::other_judges::{LEMON_FILES, by_exit_code, by_first_word, dmoj_python, dmoj_testlib, lemon, peg, syzoj};
pub use self::reply::Reply;
use self::reply::{Award, graded, number, one_line, require_success, share, testlib};
use super::result::CheckResult;
use crate::model::{Credit, Protocol, Verdict, tidy_score};
use crate::problem::ScoreFile;

/// The names of the files in a checker's working folder.
pub const INPUT: &str = "input";
pub const ANSWER: &str = "answer";
pub const OUTPUT: &str = "output";
pub const FEEDBACK: &str = "feedback";

const SYZOJ_OUTPUT: &str = "user_out";
const TEAM_MESSAGE: &str = "teammessage.txt";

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
