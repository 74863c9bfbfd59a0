//! `judge run`: what it judges, its flags, its exit codes and its JSON report.

use crate::support::{Project, tiers};

/// Cases 1 to `count`, each expecting its own number back.
fn echo_problem(count: u32) -> Project {
    let project = Project::new();
    for number in 1..=count {
        project.case(number, format!("{number}\n"), format!("{number}\n"));
    }
    project
}

#[test]
fn an_executable_is_judged_on_a_bare_folder_in_every_tier() {
    let project = Project::new();
    project.write("tests/1.in", "1 2\n").write("tests/1.out", "3\n");
    project.compile_c("a.out", r#"int main() { int a, b; scanf("%d %d", &a, &b); printf("%d\n", a + b); }"#);
    for tier in tiers() {
        let run = project.run(&["./a.out", "-p", "tests/", "--sandbox", tier]);
        assert_eq!(run.gets("AC").prints(&format!("sandbox: {tier}")).report["sandbox"], *tier);
    }
    assert_eq!(project.run(&["a.out", "-p", "tests"]).gets("AC").report["sandbox"], tiers()[0]);
}

#[test]
fn a_command_is_argv_not_a_shell_string() {
    Project::with_case("", "$HOME; * a  b\n").run(&["--", "echo", "$HOME;", "*", "a  b"]).gets("AC");
}

#[test]
fn the_json_report_holds_the_promised_fields() {
    let run = echo_problem(5).script("upto2", "read n; [ $n -le 2 ] && echo $n || echo 0").run(&["upto2"]);
    let result = run.gets("WA").result();
    assert_eq!(run.report["format"], 1);
    assert_eq!((&result["submission"], &result["problem"]), (&"upto2".into(), &"demo".into()));
    assert_eq!((result["score"].as_f64(), result["max_score"].as_f64()), (Some(40.0), Some(100.0)));
    assert_eq!(run.column("verdict"), ["AC", "AC", "WA", "WA", "WA"]);
    assert_eq!(run.column("message")[2], "line 1: expected 3, got 0");
    for field in ["cpu_ms", "wall_ms", "memory_kib"] {
        assert!(run.figure(field) > 0.0, "{field}");
    }
}

#[test]
fn the_report_can_go_to_standard_output_alone() {
    let run = echo_problem(1).judge(&["run", "--report", "json=-", "--", "cat"]);
    let report: serde_json::Value = serde_json::from_str(&run.exits(0).stdout).unwrap();
    assert_eq!(report["results"][0]["verdict"], "AC");
}

#[test]
fn a_crash_is_named_even_after_the_right_answer() {
    let project = echo_problem(1);
    project.run_sh(&[], "cat; exit $((40 + 2))").gets("RE").prints("42");
    project.compile_c("null", r#"int main() { puts("1"); fflush(stdout); return *(volatile int *)0; }"#);
    project.run(&["./null"]).gets("RE").prints("SIGSEGV");
}

#[test]
fn the_terminal_and_the_json_agree_and_pe_is_outranked() {
    let project = echo_problem(3);
    let script = "read n; case $n in 1) echo; echo 1;; 2) while :; do :; done;; 3) exit 1;; esac";
    let run = project.run_sh(&["--time-limit", "200ms"], script);
    assert_eq!(run.gets("TLE").column("verdict"), ["PE", "TLE", "RE"]);
    run.prints(" PE  1 ").prints("TLE  2 ").prints(" RE  3 ").prints("Time Limit Exceeded on 2");
}

#[test]
fn case_globs_pick_cases() {
    let project = echo_problem(12);
    let names = |flags: &[&str]| project.run_sh(flags, "cat").gets("AC").column("name").join(" ");
    assert_eq!(names(&["--case", "1"]), "1");
    assert_eq!(names(&["--case", "1*"]), "1 10 11 12");
    assert_eq!(names(&["--case", "12", "--case", "3"]), "3 12");
    project.run_sh(&["--case", "absent*"], "cat").is_refused(&["absent*"]);
}

#[test]
fn fail_fast_skips_what_follows_the_first_failure() {
    let project = echo_problem(5);
    for jobs in ["1", "4"] {
        let run = project.run_sh(&["--fail-fast", "-j", jobs], "grep -v 2 || true");
        assert_eq!(run.gets("WA").column("verdict"), ["AC", "WA", "SKIP", "SKIP", "SKIP"]);
    }
}

#[test]
fn among_several_problems_the_file_name_chooses() {
    let project = echo_problem(1);
    project.write("cases/other/1.in", "").write("cases/other/1.ans", "");
    project.script("other", "cat").script("mine", "cat");
    assert_eq!(project.run(&["./other"]).gets("AC").result()["problem"], "other");
    assert_eq!(project.run(&["./mine", "-p", "demo"]).gets("AC").result()["problem"], "demo");
    project.run(&["./mine"]).is_refused(&["demo", "other"]);
    project.run(&["./mine", "-p", "dmeo"]).is_refused(&["dmeo", "demo"]);
}

#[test]
fn wrong_usage_exits_2_and_names_the_cause() {
    let project = echo_problem(1);
    project.run(&["./absent"]).is_refused(&["absent"]);
    project.run(&["--", "no-such-program"]).is_refused(&["no-such-program"]);
    project.run(&[]).is_refused(&["reference"]);
    for (flag, value) in
        [("--time-limit", "soon"), ("--memory-limit", "0"), ("--compare", "fuzzy"), ("--report", "a.xyz")]
    {
        project.run_sh(&[flag, value], "cat").is_refused(&[value]);
    }
}

#[test]
fn the_judges_own_failure_exits_3() {
    let project = echo_problem(1);
    std::fs::remove_dir(project.temp_dir()).unwrap();
    let run = project.run(&["--", "cat"]);
    assert!(run.exits(3).stderr.contains("TMPDIR"), "{run}");
}
