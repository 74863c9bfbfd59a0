//! Answers and explanations, through the command line.

mod common;

use std::io::Write;
use std::process::{Command, Stdio};

use common::{SOLVER, output_of, run};

#[test]
fn an_unreachable_target_is_minus_one() {
    assert_eq!(output_of(&["hdu1180"], "1 3\nS*T\n1 4\nS--T\n"), "-1\n-1\n");
}

#[test]
fn a_header_of_zeros_ends_the_input() {
    assert_eq!(output_of(&["hdu1180"], "1 2\nST\n0 0\n1 2\nST\n"), "1\n");
}

#[test]
fn spacing_does_not_matter() {
    for input in [
        "1\n2 2 2\nS#\n**\n\n..\n.P\n",
        "\u{feff}1\r\n2 2 2\r\nS#\r\n**\r\n\r\n..\r\n.P\r\n",
        "1\r2 2 2\rS#\r**\r\r..\r.P\r",
        "\n\n1\n\n 2\t2\u{a0}2 \n  S#\n\n**  \n..\n.P\n\n\n",
        "1 2 2 2 S# ** .. .P",
        "1\n2 2 2\nS #\n* *\n\n. .\n. P\n",
    ] {
        assert_eq!(output_of(&["hdu2102"], input), "YES\n", "{input:?}");
    }
}

#[test]
fn mazes_may_be_far_larger_than_the_statement_allows() {
    let open = ".".repeat(499);
    let middle = format!(".{open}\n").repeat(498);
    let hall = format!("500 500\nS{open}\n{middle}{open}T\n");
    assert_eq!(output_of(&["hdu1180"], hall), "998\n");

    let (there, back) = (".".repeat(99_998), ".".repeat(99_999));
    let corridor = |deadline| format!("1 100000 {deadline}\nS{there}#\n\nP{back}\n");
    let input = format!("2\n{}{}", corridor(199_998), corridor(199_997));
    assert_eq!(output_of(&["hdu2102"], input), "YES\nNO\n");
}

#[test]
fn explain_shows_waits_and_staircases() {
    let expected = "\
Maze 1: T is reached at minute 4

  S 1 - 3
  * * * T

  minute 1: right to row 1, column 2
  minute 2: wait at row 1, column 2
  minute 3: right across the staircase to row 1, column 4
  minute 4: down to row 2, column 4

Maze 2: T cannot be reached, so -1

  S * T
";
    let input = "2 4\nS.-.\n***T\n1 3\nS*T\n";
    assert_eq!(output_of(&["hdu1180", "--explain"], input), expected);
}

#[test]
fn explain_shows_teleports_and_a_route_that_is_too_long() {
    let expected = "\
Maze 1: P is reached at minute 2 with 1 allowed, so NO

  floor 1
  S # .

  floor 2
  . 1 P

  minute 1: right through the teleporter to floor 2, row 1, column 2
  minute 2: right to floor 2, row 1, column 3
";
    let input = "1\n1 3 1\nS#.\n\n..P\n";
    assert_eq!(output_of(&["hdu2102", "--explain"], input), expected);
}

#[test]
fn explain_is_refused_beside_another_command() {
    let output = run(&["hdu1180", "--explain", "validate"], "1 2\nST\n");
    assert_eq!(output.status.code(), Some(2));
}

#[test]
fn a_closed_output_pipe_is_quiet() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut child = Command::new(SOLVER)
        .arg("hdu1180")
        .stdin(Stdio::piped())
        .stdout(writer)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    child.stdin.take().unwrap().write_all(b"1 2\nST\n").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}
