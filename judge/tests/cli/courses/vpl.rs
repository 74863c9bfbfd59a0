use crate::support::{Project, Run, need, saved_variants};

const FILE: &str = "course/vpl_evaluate.cases";

fn run(cases: impl AsRef<[u8]>, script: &str) -> Run {
    Project::new().write(FILE, cases).run_sh(&["-p", "course"], script)
}

#[test]
fn the_form_of_an_answer_picks_the_comparison() {
    let rows = [
        ("\"a b\"", r"a b\n", true),
        ("\"a b\"", r"a b\n\n", false),
        ("*\"b\"", "Name: b", true),
        ("/^B.c$/i", r"b\nc", true),
        ("/^c$/m", r"b\nc\n", true),
        (r"/[\d]/", "7", false),
        ("2 3.5", "x=2, y=3.50001", true),
        ("2", "2.0", false),
        ("2", "1 2", false),
        ("*2", "1 2", true),
        ("0.0", "0.00001", true),
        ("Sum IS four", "Enter: sum, is four!", true),
        ("four", "four five", false),
    ];
    let case =
        |(answer, printed, _): &(&str, &str, bool)| format!("case=\nprogram arguments='{printed}'\noutput={answer}\n");
    let project = Project::new();
    project.write(FILE, rows.iter().map(case).collect::<String>());
    let run = project.run(&["-p", "course", "--", "printf"]);
    let passed: Vec<_> = run.column("verdict").iter().map(|verdict| *verdict == "AC").collect();
    assert_eq!(passed, rows.map(|row| row.2), "{run}");
}

const CASES: &str = "Case = small
Input = 2
Output = 4
Output = four
Grade reduction = 30%

Case = secret
Fail message = Think of large numbers
Input = 987654
Output = 1975308
Grade reduction = 2.5
case = exit
expected exit code = 3
input = 0
output = never
case = other
variation = B
output = never
";

#[test]
fn failures_are_subtracted_however_the_file_is_saved() {
    let script = "printf 'Number 1: '; read n; [ $n -lt 9 ] && echo $((n * 2)) >&2; exit 3";
    for (_, saved) in saved_variants(CASES) {
        let run = run(saved, script);
        assert_eq!(run.column("verdict"), ["AC", "WA", "AC"], "{run}");
        assert_eq!((&run.result()["score"], &run.result()["max_score"]), (&7.5.into(), &10.0.into()));
        assert_eq!(
            (&run.cases()[1]["hidden"], &run.cases()[1]["hint"]),
            (&true.into(), &"Think of large numbers".into())
        );
    }
    assert_eq!(run(CASES.replace("30%", "100%"), "true").result()["score"], 0.0);
}

#[test]
fn the_activitys_settings_come_from_vpls_variables() {
    let project = Project::new();
    let mut command = project.write(FILE, CASES).command(&["run", "-p", "course", "--", "sh", "-c", "echo four"]);
    Run::of(command.env("VPL_GRADEMAX", "100").env("VPL_VARIATION", "b")).prints("score 47.5/100, 1 of 4");
    Run::of(command.env("VPL_GRADEMAX", "ten")).is_refused(&["VPL_GRADEMAX"]);
}

#[test]
fn end_markers_let_values_hold_keys() {
    run("input end = EOF\noutput end = END\ncase = a\ninput =case=1\nEOF\noutput =\"case=1\n\"END\n", "cat").gets("AC");
}

#[test]
fn the_newer_evaluators_file_is_read_as_it_reads_it() {
    let cases = r#"# Defaults
fail mark = x
case title format = <<<case_title>>>
final report message = Passed:
<<<num_tests_passed>>>
fail output message = For <<<input_inline>>> we expect <<<expected_output>>>,
not <<<program_output>>>
input = 1
case = any key ends a value
output = "1"
pass message = Well done
case = an input replaces the default
input = 2 - 3
time limit = 5
output = 2 3
# output = 9
case = a marker
multiline end = END
input = a
case = bEND
output = /^a\ncase = b\n$/
case = the rule for both stays
expected exit code = -1
expected exit code = 0
output = 2
case = a message that shows nothing
fail message = Think
again
output = 2
"#;
    let run = run(cases, "cat");
    assert_eq!(run.column("verdict"), ["AC", "AC", "AC", "WA", "WA"], "{run}");
    let hints = run.cases()[3..].iter().map(|case| (case["hint"].as_str().unwrap(), case["hidden"] == true));
    assert_eq!(hints.collect::<Vec<_>>(), [("For 1 we expect 2,\nnot …", false), ("Think\nagain", true)]);
    assert!(run.stderr.contains("no effect here: `case title format`, `fail mark`"), "{run}");
}

#[test]
fn a_newline_in_a_pattern_is_a_sign_of_the_newer_evaluator() {
    run("case = a\ninput = 1\n2\noutput = /^1\\n2/\n", "cat").gets("AC").prints("GIOTES");
}

#[test]
fn a_key_after_a_value_ends_it_unless_it_is_in_quotes() {
    let cases = "case=a\ninput=1\noutput=1\nfail message=Oh\ncase=b\ninput=1\noutput=\"1\ntime limit=1\"\n";
    let run = run(cases, "cat");
    assert_eq!(run.column("verdict"), ["AC", "WA"], "{run}");
    assert!(run.stderr.contains("cases:4: `fail message` is read as a key"), "{run}");
}

#[test]
fn a_class_is_built_by_its_language_or_by_the_teachers_script() {
    if !need("python3") {
        return;
    }
    let project = Project::new();
    project.write(FILE, "case = a\ninput = 2\noutput = 4\n");
    project.write("class/s1/double.py", "print(int(input('Number 1? ')) * 2)\n");
    project.judge_with_report("grade", &["class", "-p", "course"]).gets("AC");
    project.write("course/vpl_run.sh", "printf '#!/bin/sh\\necho 5' >vpl_execution\r\nchmod +x vpl_execution\r\n");
    project.run(&["class/s1", "-p", "course"]).gets("WA").prints("got `5`");
}

#[test]
fn a_file_that_would_fail_everyone_is_refused() {
    for (cases, words) in [
        ("case = a\ncolour = red\n".to_owned(), "cases:2"),
        ("case = a\ninput = 1\n".into(), "give it an `output`"),
        ("case = a\noutput = /(/\n".into(), "is not a pattern"),
        ("case = a\noutput = /a/g\n".into(), "no flag"),
        ("case = a\ngrade reduction = lots\n".into(), "not a number"),
        ("case = a\ngrade reduction = -1\n".into(), "below 0"),
        ("case = a\nmultiline end = END\noutput = 1\n".into(), "no line ends in `END`"),
        ("pass mark = a\ncase = a\nstray text\n".into(), "cases:3"),
        (String::new(), "0 tests"),
        ("x".repeat(9 << 20), "larger than 8 MiB"),
    ] {
        run(cases, "true").is_refused(&["vpl_evaluate.cases", words]);
    }
}
