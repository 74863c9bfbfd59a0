//! Malformed input, and well-formed input that breaks a statement, get the line and the cause.

mod common;

use std::io::{self, BufReader, Read};

use common::{output_of, run};
use solver::Problem;

#[track_caller]
fn assert_refused(arguments: &[&str], input: impl AsRef<[u8]>, line: usize, cause: &str) {
    let output = run(arguments, input);
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(1), "{cause}: {message}");
    assert!(message.starts_with(&format!("error: line {line}: ")), "{message}");
    assert!(message.contains(cause), "{message}");
    assert!(message.len() < 300 && !message.trim_end().contains(char::is_control), "{message:?}");
}

#[test]
fn malformed_staircase_mazes() {
    for (input, line, cause) in [
        ("2 3\nS.\n..T\n", 2, "length 2, but the header says 3"),
        ("2 3\nS...\n..T\n", 2, "length 4, but the header says 3"),
        ("1 5\n\nS…T\n", 3, "'…' in column 2; web pages"),
        ("1 3\nS#T\n", 2, "'#' in column 2"),
        ("1 3\nS\x1bT\n", 2, r"'\u{1b}'"),
        ("1 2\nST\n1 2\n.T\n", 3, "no S"),
        ("1 2\nS.\n", 1, "no T"),
        ("2 2\nST\nS.\n", 3, "a second S"),
        ("3 2\nST\n..\n", 3, "ends after 2 of the 3 rows"),
        ("2 2\nST\n1 2\nST\n", 3, "lacks rows"),
        ("1 2\nST\n..\n", 3, "expected the number of rows, found \"..\""),
        ("5", 1, "ends before the number of columns"),
        ("-1 2\n", 1, "found \"-1\""),
        ("0 2\n", 1, "no cells"),
        ("10000 10000\n", 1, "ends after 0 of the 10000 rows"),
        ("10000 10001\n", 1, "too large"),
        ("4294967296 4294967296\n", 1, "too large"),
        ("99999999999999999999999 1\n", 1, "too large"),
        (&"é\x07".repeat(500), 1, "(shortened)"),
    ] {
        assert_refused(&["hdu1180"], input, line, cause);
    }
    assert_refused(&["hdu1180"], b"1 3\nS\xffT\n", 2, "not UTF-8");
}

#[test]
fn malformed_rescue_mazes() {
    for (input, line, cause) in [
        ("", 1, "ends before the number of mazes"),
        ("1\n1 2 5\nS.\n\n..\n", 2, "no P"),
        ("1\n1 2 5\nSP\n\n.P\n", 5, "a second P"),
        ("1\n1 2\nSP\n\n..\n", 3, "expected the time allowed"),
        ("1\n1 2 5\nSP\n", 3, "ends after 1 of the 2 rows"),
        ("4000000000\n1 1 5\nS\n\nP\n", 5, "after 1 of 4000000000 mazes"),
        ("1\n1 1 5\nS\n\nP\n1 1 5\n", 6, "the count at the top is 1"),
    ] {
        assert_refused(&["hdu2102"], input, line, cause);
    }
}

#[test]
fn mazes_before_a_fault_are_answered() {
    assert_eq!(run(&["hdu1180"], "1 2\nST\n1 2\nS?\n").stdout, b"1\n");
}

#[test]
fn an_overlong_line_is_refused() {
    let input = BufReader::new(io::repeat(b'.').take(129 << 20));
    let error = Problem::Hdu1180.solve(input, io::sink()).unwrap_err();
    assert!(error.to_string().starts_with("line 1: this line is longer than 128 MiB"));
}

#[track_caller]
fn assert_solvable_but_illegal(problem: &str, input: &str, line: usize, cause: &str) {
    output_of(&[problem], input);
    assert_refused(&[problem, "validate"], input, line, cause);
}

#[test]
fn illegal_staircase_mazes() {
    for (input, line, cause) in [
        ("", 1, "no maze"),
        ("1 2\nST\n1 3\nS*T\n", 3, "T cannot be reached"),
        ("2 2\nST\n|-\n", 3, "column 2 shares a side"),
        ("2 2\nS|\nT|\n", 3, "column 2 shares a side"),
        (&format!("1 21\nST{}\n", ".".repeat(19)), 1, "within 20"),
        ("1 2\r\nST\r\n", 1, r#"found "1 2\r\n""#),
        ("\u{feff}1 2\nST\n", 1, r"\u{feff}"),
        ("01 2\nST\n", 1, r#"expected "1 2\n""#),
        ("1 2\nST", 2, r#"found "ST""#),
        ("1 2\nST\n\n", 3, "follows the last maze"),
        ("1 2\nST\n0 0\n", 3, "follows the last maze"),
    ] {
        assert_solvable_but_illegal("hdu1180", input, line, cause);
    }
}

#[test]
fn illegal_rescue_mazes() {
    for (input, line, cause) in [
        ("0\n", 1, "no maze"),
        ("1\n1 2 5\nPS\n\n..\n", 3, "top left"),
        ("1\n1 1 1000001\nS\n\nP\n", 2, "within 1000000"),
        ("1\n1 11 5\nSP.........\n\n...........\n", 2, "within 10"),
        ("1\n1 1 5\nS\nP\n", 4, r#"expected "\n""#),
        ("2\n1 1 5\nS\n\nP\n\n1 1 5\nS\n\nP\n", 6, r#"found "\n""#),
    ] {
        assert_solvable_but_illegal("hdu2102", input, line, cause);
    }
}
