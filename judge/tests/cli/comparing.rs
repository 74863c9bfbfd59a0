//! Whitespace, encodings and floats, in each compare mode.

use crate::support::{Project, saved_variants};

/// Judges rows of (answer, output, verdict) as the cases of one run.
#[track_caller]
fn check(mode: &str, rows: &[(&str, &str, &str)]) {
    let project = Project::new();
    // The program echoes its input, so the input must reach it untouched.
    project.write("judge.toml", "raw = true\n");
    for (number, (answer, output, _)) in rows.iter().enumerate() {
        project.case(number, output, answer);
    }
    let run = project.run(&["--compare", mode, "--", "cat"]);
    let judged: Vec<_> = rows.iter().zip(run.column("verdict")).map(|(row, verdict)| (row.0, row.1, verdict)).collect();
    assert_eq!(judged, rows, "{run}");
}

#[test]
fn lines_mode() {
    check(
        "lines",
        &[
            ("1 2\n3\n", "1 2\n3\n", "AC"),
            ("1 2\n3\n", "1 2 \n3\n", "AC"),
            ("1 2\n3\n", "1 2\r\n3\r\n", "AC"),
            ("1 2\n3\n", "\u{feff}1 2\n3", "AC"),
            ("1 2\n3\n", "1 2\n3\n\n\n", "AC"),
            ("1 2\n3\n", "\n1 2\n3\n", "PE"),
            ("1 2\n3\n", "1  2\n3\n", "PE"),
            ("1 2\n3\n", "1 2 3\n", "PE"),
            ("1 2\n3\n", "12\n3\n", "WA"),
            ("1 2\n3\n", "1 2\n", "WA"),
            ("1 2\n3\n", "1 2\n3\n4\n", "WA"),
            ("1 2\n3\n", "", "WA"),
            ("YES\n", "yes\n", "WA"),
        ],
    );
}

#[test]
fn tokens_mode() {
    check(
        "tokens",
        &[
            ("1 2\n3\n", "\n1 2\n3\n", "AC"),
            ("1 2\n3\n", " 1\t2 3", "AC"),
            ("1\n", "1.0\n", "WA"),
            ("1\n", "1 1", "WA"),
        ],
    );
}

#[test]
fn exact_mode() {
    check(
        "exact",
        &[
            ("1\n2\n", "1\n2\n", "AC"),
            ("1\n2\n", "1 \n2\n", "PE"),
            ("1\n2\n", "1\n2", "PE"),
            ("1\r\n2\r\n", "1\n2\n", "PE"),
            ("1\n2\n", "1\n3\n", "WA"),
        ],
    );
}

#[test]
fn float_mode() {
    check(
        "float:1e-6",
        &[
            ("1.5\n", "1.5000001\n", "AC"),
            ("1.5\n", "\n15e-1 ", "AC"),
            ("1000000000\n", "1000000100\n", "AC"),
            ("1.5\n", "1.50001\n", "WA"),
            ("1.5\n", "nan\n", "WA"),
            ("1.5\n", "inf\n", "WA"),
            ("0\n", "-0.0\n", "AC"),
            ("0\n", "0x0\n", "WA"),
            ("area 2\n", "area 2.0\n", "AC"),
            ("area 2\n", "size 2\n", "WA"),
        ],
    );
}

#[test]
fn a_tolerance_of_a_million_is_refused() {
    let project = Project::with_case("1\n", "1\n");
    project.run(&["--compare", "float:1e6", "--", "cat"]).is_refused(&["1e6", "1e-6"]);
    project.write("judge.toml", "compare = \"float:1e6\"\n");
    project.run(&["--", "cat"]).is_refused(&["judge.toml", "1e6", "1e-6"]);
}

#[test]
fn a_final_space_is_made_visible() {
    let run = Project::with_case("one \ntwo\n", "one\ntwo\n").run(&["--compare", "exact", "--", "cat"]);
    run.gets("PE").prints("one·").prints("line 1, column 4");
}

#[test]
fn an_answer_is_the_same_however_it_was_saved() {
    let project = Project::new();
    for (name, bytes) in saved_variants("1 2\n迷宫\n") {
        project.case(name, "1 2\n迷宫\n", bytes);
    }
    for mode in ["lines", "tokens", "float:1e-6"] {
        project.run(&["--compare", mode, "--", "cat"]).gets("AC");
    }
    let run = project.run(&["--compare", "exact", "--", "cat"]);
    for (name, verdict) in run.column("name").into_iter().zip(run.column("verdict")) {
        assert_eq!(verdict == "AC", name == "clean", "{run}");
    }
}

#[test]
fn an_input_is_the_same_however_it_was_saved() {
    let project = Project::new();
    // The long one is too large to be held in memory.
    for repeats in [1, 30_000] {
        for (name, bytes) in saved_variants(&"abc\nde\n".repeat(repeats)) {
            project.case(format!("{name}-{repeats}"), bytes, "3\n2\n".repeat(repeats));
        }
    }
    let lengths = r#"int main() { char line[99]; while (fgets(line, 99, stdin)) printf("%zu\n", strlen(line) - 1); }"#;
    project.compile_c("lengths", lengths).run(&["./lengths"]).gets("AC");
}

#[test]
fn raw_inputs_keep_their_bytes() {
    let project = Project::new();
    for (name, bytes) in saved_variants("abc\nde\n") {
        project.case(name, &bytes, bytes.len().to_string());
    }
    project.run(&["--", "wc", "-c"]).gets("WA");
    project.write("cases/demo/problem.toml", "raw = true\n").run(&["--", "wc", "-c"]).gets("AC");
}

#[test]
fn a_long_output_is_kept_whole_wherever_it_ends() {
    let project = Project::new();
    project.write("judge.toml", "raw = true");
    let text: String = (0..100_000).map(|number| format!("{number}\n")).collect();
    for length in [64 << 10, (64 << 10) + 1, (256 << 10) - 1, 256 << 10, (512 << 10) + 1] {
        project.case(length, &text[..length], &text[..length]);
    }
    assert_eq!(project.run(&["--compare", "exact", "--", "cat"]).column("verdict"), ["AC"; 5]);
}
