//! Large, endless and hostile output.

use crate::support::{Project, entries, need, tiers};

fn numbers(count: u32) -> String {
    (1..=count).map(|number| format!("{number}\n")).collect()
}

#[test]
fn a_megabyte_of_right_output_passes() {
    let text = numbers(170_000);
    let project = Project::with_case(&text, &text);
    for tier in tiers() {
        project.run(&["--sandbox", tier, "--", "cat"]).gets("AC");
    }
}

#[test]
fn endless_output_from_c_is_ole() {
    let project = Project::with_case("", "y\n");
    project.compile_c("yes", r#"int main() { for (;;) puts("yyyyyyyyyyyyyyy"); }"#);
    for tier in tiers() {
        let run = project.run(&["./yes", "--output-limit", "2MiB", "--time-limit", "20", "--sandbox", tier]);
        assert!(run.gets("OLE").stdout.len() < 10_000, "{run}");
        assert!(entries(project.temp_dir()).is_empty());
    }
}

#[test]
fn endless_output_from_python_is_ole() {
    if !need("python3") {
        return;
    }
    let project = Project::with_case("", "y\n");
    project.write("yes.py", "while True:\n    print('y' * 50)\n");
    project.run(&["yes.py", "--output-limit", "2MiB", "--time-limit", "20"]).gets("OLE");
}

#[test]
fn one_wrong_line_in_fifty_megabytes_is_found() {
    let line = format!("{}\n", "7".repeat(999));
    let project = Project::with_case("", line.repeat(50_000));
    let source = r#"int main() {
        char line[1000] = {0};
        for (int number = 1; number <= 50000; number++) {
            memset(line, '7', 999);
            if (number == 49999) line[500] = '8';
            puts(line);
        }
    }"#;
    let run = project.compile_c("nearly", source).run(&["./nearly", "--time-limit", "20"]);
    assert!(run.gets("WA").prints("line 49999, column 501").stdout.len() < 10_000, "{run}");
}

#[test]
fn a_hundred_thousand_wrong_lines_give_a_short_report() {
    let run = Project::with_case("", numbers(100_000)).run(&["--", "seq", "500001", "600000"]);
    assert!(run.gets("WA").prints("line 1, column 1").stdout.lines().count() < 50, "{run}");
    assert!(run.report.to_string().len() < 10_000);
}

#[test]
fn invalid_bytes_and_escape_codes_are_shown_escaped() {
    let project = Project::with_case("\\377\n", "ok\n");
    project.case("2", "\\033[2Jok\n", "ok\n").case("3", "ok\n", "ok\n");
    let run = project.run_sh(&[], r#"read -r text; printf "$text\n"; printf '\033]0;title\007' >&2"#);
    run.gets("WA").prints(r"\xFF").prints(r"\x1B[2J").prints(r"\x1B]0;title\x07").omits("\x1b");
    assert_eq!(run.column("verdict"), ["WA", "WA", "AC"]);
}

#[test]
fn debug_text_on_standard_error_is_kept_and_costs_nothing() {
    let project = Project::with_case("", "3\n");
    let script = "echo 3; echo step $((40 + 2)) >&2";
    let run = project.run_sh(&[], script);
    assert_eq!(run.gets("AC").omits("step 42").cases()[0]["detail"]["stderr"], "step 42");
    project.run_sh(&["-v"], script).gets("AC").prints("step 42");
}

#[test]
fn only_the_end_of_a_long_standard_error_is_shown() {
    let run = Project::with_case("", "").run_sh(&[], "seq 100000 $((300000 - 1)) >&2; exit 1");
    assert!(run.gets("RE").prints("299999").stdout.lines().count() < 50, "{run}");
}

#[test]
fn a_program_need_not_read_its_input() {
    Project::with_case(numbers(300_000), "3\n").run(&["--", "echo", "3"]).gets("AC");
}

#[test]
fn the_input_can_be_opened_by_path() {
    let project = Project::with_case("small\n", "small\n");
    project.case("2", numbers(50_000), numbers(50_000));
    for tier in tiers() {
        for path in ["/dev/stdin", "/dev/fd/0", "/proc/self/fd/0"] {
            project.run(&["--sandbox", tier, "--", "cat", path]).gets("AC");
        }
    }
}
