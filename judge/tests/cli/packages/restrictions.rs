//! What an ICPC package forbids: languages, long sources, writing files, and scores out of range.

use super::{MODERN, package, run, verify};
use crate::support::need;
use crate::support::settings::Setting;

const ONE_CASE: &[(&str, &str)] = &[("secret/1", "7")];
const IN_C: &str = "#include <stdio.h>\nint main() { puts(\"7\"); }\n";

#[test]
fn a_language_that_is_not_listed_is_a_compile_error() {
    if !need("python3") {
        return;
    }
    for (languages, of_c, of_python) in
        [("all", "AC", "AC"), ("[c, java]", "AC", "CE"), ("python3", "CE", "AC"), ("[cgmp, python3numpy]", "AC", "AC")]
    {
        let project = package(&format!("{MODERN}languages: {languages}\n"), ONE_CASE);
        project.write("a.c", IN_C).write("a.py", "print(7)\n");
        project.run(&["-p", "echo", "a.c"]).gets(of_c);
        let run = project.run(&["-p", "echo", "a.py"]);
        assert_eq!(run.gets(of_python).stdout.contains("only c, java"), of_python == "CE", "{run}");
    }
}

#[test]
fn the_packages_own_tools_and_a_brute_force_may_be_in_any_language() {
    let project = package(&format!("{MODERN}languages: [java]\nlimits: {{code: 0.01}}\n"), ONE_CASE);
    project.write("echo/output_validator/check.c", "int main() { return 42; }\n");
    project.write("brute.c", IN_C).script("mine", "echo 7");
    project.judge(&["stress", "mine", "-p", "echo", "--against", "brute.c", "--from", "secret/1"]).exits(0);
}

#[test]
fn the_limit_on_code_counts_submitted_files_to_the_byte() {
    let project = package("limits: {code: 1}\n", ONE_CASE);
    project.write("echo/include/c/supplied.h", " ".repeat(2000));
    project.write("mine/a.c", format!("{IN_C:1000}")).write("mine/a.h", " ".repeat(24));
    project.run(&["-p", "echo", "mine"]).gets("AC");
    project.write("mine/a.h", " ".repeat(25));
    project.run(&["-p", "echo", "mine"]).gets("CE").prints("1025 bytes, over the limit of 1 KiB");
    project.write("echo/submissions/accepted/long.c", format!("{IN_C:1025}"));
    verify(&project).exits(1).prints("over the limit of 1 KiB");
}

#[test]
fn files_can_be_written_only_where_the_package_allows_it() {
    let (allowed, forbidden) = (format!("{MODERN}allow_file_writing: true"), "allow_file_writing: false");
    for (problem_yaml, verdict) in [("", "AC"), (MODERN, "RE"), (&allowed, "AC"), (forbidden, "RE")] {
        for setting in Setting::isolating() {
            let project = package(problem_yaml, ONE_CASE);
            project.write("echo/include/default/word", "7\n");
            let judged = |script| setting.run(&project, &["-p", "echo", "--", "sh", "-c", script]);
            judged("cat > copy && cat copy").gets(verdict);
            judged("rm word && cat").gets(verdict);
            judged(r#"cat word > "$TMPDIR/copy" && cat "$TMPDIR/copy""#).gets("AC");
        }
    }
}

#[test]
fn a_validator_may_write_though_the_submission_may_not() {
    let project = package(MODERN, ONE_CASE);
    project.script("echo/output_validator/run", r#"cat > "$3/judgemessage.txt" && exit 42"#);
    assert_eq!(run(&project, "cat").gets("AC").column("message"), ["7"]);
}

#[test]
fn verify_finds_a_score_outside_its_groups_range() {
    for (range, fault) in
        [("0 5", None), ("6 9", Some("scores 5 in secret, not from 6 to 9")), ("-inf 4", Some("to 4"))]
    {
        let project = package("type: scoring\n", ONE_CASE);
        project.write("echo/data/secret/testdata.yaml", format!("accept_score: 5\nrange: {range}\n"));
        project.script("echo/submissions/accepted/cat", "cat");
        verify(&project).exits(i32::from(fault.is_some())).prints(fault.unwrap_or("0 errors"));
    }
}
