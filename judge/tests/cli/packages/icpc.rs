//! What an ICPC package says about running a submission: cases, limits, validators and included files.

use std::os::unix::fs::symlink;

use super::{MODERN, package, run, score, verify};
use crate::support::{Run, need, saved_variants};

const ONE_CASE: &[(&str, &str)] = &[("secret/1", "7")];

#[test]
fn cases_run_in_lexicographic_order_and_secret_ones_are_hidden() {
    let cases =
        [("secret/2", "b"), ("secret/10", "c"), ("secret/1x/1", "d"), ("sample/1", "a"), ("invalid_input/1", "e")];
    let project = package("", &cases);
    let run = run(&project, &super::wrong_on("c"));
    assert_eq!(run.column("name"), ["sample/1", "secret/10", "secret/1x/1", "secret/2"]);
    assert_eq!(run.column("verdict"), ["AC", "WA", "AC", "AC"]);
    let hidden: Vec<_> = run.cases().iter().map(|case| case["hidden"] == true).collect();
    assert_eq!(hidden, [false, true, true, true]);
    assert_eq!(score(&run), (75.0, 100.0));
    verify(&project).exits(0).prints("invalid_input is not checked");
}

#[test]
fn inputs_arrive_byte_for_byte() {
    let project = package("", &[]);
    project.write("echo/data/secret/1.in", "a\r\n").write("echo/data/secret/1.ans", "3\n");
    run(&project, "wc -c").gets("AC");
}

#[test]
fn flags_override_a_packages_limits_and_judge_toml_does_not() {
    let project = package(&format!("{MODERN}limits:\n  time_limit: 2.5\n  memory: 300\n"), ONE_CASE);
    project.write("judge.toml", "time_limit = 9\nmemory_limit = 99\ncompare = 'exact'\n[sandbox]\nenv = ['X=7']\n");
    let limits = |run: crate::support::Run| {
        let limits = &run.gets("AC").result()["limits"];
        (limits["time_ms"].as_f64().unwrap(), limits["memory_kib"].as_u64().unwrap() / 1024)
    };
    assert_eq!(limits(run(&project, "printf $X")), (2500.0, 300));
    assert_eq!(
        limits(project.run_sh(&["-p", "echo", "--time-limit", "3", "--memory-limit", "64"], "cat")),
        (3000.0, 64)
    );
}

#[test]
fn printing_for_ever_is_too_slow_and_printing_too_much_is_not() {
    let project = package("limits: {output: 1}\n", ONE_CASE);
    project.run_sh(&["-p", "echo", "--time-limit", "0.2"], "yes").gets("TLE");
    run(&project, "yes | head -c 3000000").gets("OLE");
}

#[test]
fn problem_toml_wins_over_a_packages_own_file_with_a_warning() {
    for file in ["problem.yaml", "problem.xml", "domjudge-problem.ini"] {
        let project = package("", ONE_CASE);
        std::fs::rename(project.path("echo/problem.yaml"), project.path("echo").join(file)).unwrap();
        project.write("echo/problem.toml", "compare = 'exact'\n");
        let run = run(&project, "printf 7");
        assert!(run.gets("PE").stderr.contains(&format!("echo/{file} is not read, because problem.toml")), "{run}");
    }
}

#[test]
fn numbers_reach_programs_as_they_were_written() {
    let project = package(&format!("{MODERN}constants: {{n: 1e9}}\n"), &[("secret/1", "0.50 +1 0x1F 1e9")]);
    let settings = "args: [1]\nargs: [0.50, +1, 0x1F, {{n}}]\n";
    project.write("echo/data/secret/test_group.yaml", settings).script("show", r#"echo "$@""#);
    project.run(&["-p", "echo", "show"]).gets("AC");
}

#[test]
fn of_two_group_files_the_one_of_the_declared_version_counts() {
    for (version, verdict) in [("", "AC"), (MODERN, "WA")] {
        let project = package(version, ONE_CASE);
        project.write("echo/data/secret/testdata.yaml", "output_validator_flags: float_tolerance 0.5\n");
        project.write("echo/data/secret/test_group.yaml", "output_validator_args: []\n");
        run(&project, "echo 7.1").gets(verdict);
    }
}

#[test]
fn files_are_read_however_they_were_saved() {
    let yamls = saved_variants("# Sample\nname: Écho\nvalidator_flags: float_tolerance 0.5\n");
    let inis = saved_variants("; Sample\nshort-name = A\ntimelimit = '1.5' ; seconds\ncolor = \"#ff0000\"\n");
    for ((name, yaml), (_, ini)) in yamls.into_iter().zip(inis) {
        let project = package("", ONE_CASE);
        project.write("echo/problem.yaml", yaml).write("echo/domjudge-problem.ini", ini);
        assert_eq!(run(&project, "echo 7.1").gets("AC").result()["limits"]["time_ms"], 1500.0, "{name}");
    }
}

#[test]
fn domjudges_time_limit_is_found_in_any_letter_case_and_after_any_line_end() {
    for ini in ["TimeLimit = 1.5\n", "short-name = A\rtimelimit = 1.5\rcolor = red\r"] {
        let project = package("", ONE_CASE);
        project.write("echo/domjudge-problem.ini", ini);
        assert_eq!(run(&project, "cat").gets("AC").result()["limits"]["time_ms"], 1500.0, "{ini:?}");
    }
}

#[test]
fn without_a_time_limit_one_is_inferred() {
    let project = package(&format!("{MODERN}limits:\n  time_resolution: 7\n"), ONE_CASE);
    std::fs::remove_file(project.path("echo/.timelimit")).unwrap();
    run(&project, "cat").is_refused(&["no time limit", "--time-limit"]);
    project.write("echo/submissions/accepted/.keep", "").script("echo/submissions/accepted/cat", "cat");
    assert_eq!(run(&project, "cat").gets("AC").result()["limits"]["time_ms"], 7000.0);
}

#[test]
fn an_output_validator_is_found_where_each_version_keeps_it() {
    let draft = "problem_format_version: 2023-07-draft\n";
    let places = [
        ("validation: custom\n", "output_validators/check", "testdata.yaml", "output_validator_flags: a 007"),
        (draft, "output_validator/check", "testdata.yaml", "output_validator_args: a 007"),
        (MODERN, "output_validator", "test_group.yaml", "output_validator_args: [a, 007]"),
    ];
    for (problem_yaml, folder, group_file, arguments) in places {
        let project = package(problem_yaml, ONE_CASE);
        project.write(format!("echo/data/secret/{group_file}"), arguments);
        project.script(&format!("echo/{folder}/run"), r#"read x; [ "$x" = "$4$5" ] && exit 42; exit 43"#);
        run(&project, "echo a007").gets("AC");
        run(&project, "cat").gets("WA");
    }
}

#[test]
fn a_legacy_output_validator_must_be_asked_for() {
    let project = package("", ONE_CASE);
    project.script("echo/output_validators/check/run", "exit 43");
    run(&project, "cat").is_refused(&["problem.yaml", "`validation: custom`"]);
    run(project.write("echo/problem.yaml", "validation: default"), "cat").gets("AC");
}

#[test]
fn an_interactive_package_needs_no_answers() {
    for kind in ["validation: custom interactive\n".to_owned(), format!("{MODERN}type: [pass-fail, interactive]\n")] {
        let project = package(&kind, &[]);
        project.write("echo/data/secret/1.in", "7\n").write("echo/data/sample/1.interaction", "<7\n>7\n");
        project.script("echo/output_validator/run", r#"cat "$1"; read x; [ "$x" = 7 ] && exit 42; exit 43"#);
        run(&project, "read x; echo $x").gets("AC");
        run(&project, "read x; echo 8").gets("WA");
    }
}

#[test]
fn a_multi_pass_package_gets_the_passes_that_it_asks_for() {
    let until_ten = r#"read x; [ "$x" -lt 10 ] && echo $x > "$3/nextpass.in"; exit 42"#;
    for kind in ["validation: custom multi-pass\n".to_owned(), format!("{MODERN}type: multi-pass\n")] {
        let project = package(&format!("{kind}limits:\n  validation_passes: 3\n"), ONE_CASE);
        project.script("echo/output_validator/run", until_ten);
        run(&project, "read x; echo $((x + 1))").gets("AC");
        project.write("echo/problem.yaml", kind);
        run(&project, "read x; echo $((x + 1))").gets("JE");
    }
}

#[test]
fn inside_a_package_it_is_the_problem() {
    let project = package(MODERN, &[("secret/1", "7")]);
    project.script("echo/submissions/accepted/copy", "cat").script("echo/submissions/try", "echo 8");
    let inside = |folder, arguments| Run::of(project.command(arguments).current_dir(project.path(folder)));
    inside("echo", &["verify"][..]).exits(0).prints("1 of 1 solution as labelled");
    inside("echo/submissions", &["run", "try"]).exits(1).prints("on echo: Wrong Answer");
    project.judge(&["verify", "echo"]).is_refused(&["-p PROBLEM"]);
}

#[test]
fn a_case_has_its_own_arguments_and_files() {
    let project = package(MODERN, &[("secret/1", "no"), ("secret/2", "two words"), ("secret/3", "no note")]);
    project.write("echo/data/secret/test_group.yaml", "args: [no]\n");
    project.write("echo/data/secret/2.yaml", "args: ['two words']\nhint: Sample\n");
    project.write("echo/data/secret/3.files/note.txt", "note\n");
    project.script("show", r#"echo "$1"; cat note.txt; true"#);
    assert_eq!(project.run(&["-p", "echo", "show"]).column("verdict"), ["AC", "AC", "AC"]);
}

#[test]
fn generated_inputs_never_get_a_hidden_cases_arguments() {
    let project = package(MODERN, &[("sample/1", "1"), ("secret/1", "2")]);
    project.write("echo/data/sample/1.yaml", "args: [public]\n").write("echo/data/secret/1.yaml", "args: [private]\n");
    project.script("show", r#"echo "$1""#).script("generate", "echo 3").script("right", "cat");
    let run =
        project.judge_with_report("stress", &["show", "-p", "echo", "--generator", "generate", "--against", "right"]);
    assert_eq!(run.gets("WA").result()["counterexample"]["actual"], "public");
}

#[test]
fn input_validators_get_their_arguments_and_must_exit_with_42() {
    let project = package(MODERN, &[("secret/1", "7"), ("secret/2", "70")]);
    project.script("echo/input_validators/most/run", r#"read x; [ "$x" -le "$1" ] && exit 42; exit 0"#);
    project.script("echo/input_validators/plain/run", "[ $# = 0 ] && exit 42");
    project.write("echo/input_validators/format.ctd", "INT(0, 99) NEWLINE EOF\n");
    project.write("echo/data/secret/test_group.yaml", "input_validator_args:\n  most: [10]\n");
    verify(&project).prints("2.in is not a legal input").omits("1.in").prints("format.ctd was not run");
    project.write("echo/data/secret/2.yaml", "input_validator_flags: {name: most, flags: 70}\n");
    verify(&project).exits(0);
}

#[test]
fn constants_reach_programs_and_group_files() {
    let project = package(&format!("{MODERN}constants:\n  eps: 0.5\n  n: {{value: 7, tex: seven}}\n"), ONE_CASE);
    project.write("echo/data/secret/test_group.yaml", "output_validator_args: [float_tolerance, {{eps}}]\n");
    project.write("echo/submissions/accepted/a.c", "#include <stdio.h>\nint main() { puts(\"{{n}}.{{n.value}}\"); }\n");
    verify(&project).exits(0).prints("1 of 1 solution as labelled");
}

#[test]
fn a_linked_case_is_run_once_unless_it_is_checked_differently() {
    let project = package("validation: custom\n", &[("secret/a/1", "7")]);
    project.script("echo/output_validators/check/run", r#"cat > "$3/judgemessage.txt"; exit 43"#);
    for (group, settings) in [("b", "input_validator_flags: small"), ("c", "output_validator_flags: strict")] {
        project.write(format!("echo/data/secret/{group}/testdata.yaml"), settings);
        for file in ["1.in", "1.ans"] {
            symlink(format!("../a/{file}"), project.path(format!("echo/data/secret/{group}/{file}"))).unwrap();
        }
    }
    let run = project.run_sh(&["-p", "echo", "-j", "1"], "date +%s%N");
    let [first, linked, other] = run.column("message")[..] else { panic!("expected three cases from {run}") };
    assert_eq!(first, linked);
    assert_ne!(first, other);
}

#[test]
fn a_language_gets_its_own_included_files_and_the_default_ones() {
    if !need("python3") {
        return;
    }
    let project = package(MODERN, ONE_CASE);
    project.write("echo/include/default/word.txt", "7\n");
    project.write("echo/include/c/driver.c", "#include <stdio.h>\nint f(void);\nint main() { printf(\"%d\", f()); }\n");
    project.write("echo/include/python3/main.py", "import mine\nprint(mine.f())\n");
    project
        .write("mine.c", "int f(void) { return 7; }\n")
        .write("mine.py", "def f():\n    return open('word.txt').read()\n");
    run(&project, "cat word.txt").gets("AC");
    project.run(&["-p", "echo", "mine.c"]).gets("AC");
    project.run(&["-p", "echo", "mine.py"]).gets("AC");
    project.run(&["-p", "echo", "mine.py", "--language", "python"]).gets("AC");
}

#[test]
fn python_runs_on_pypy_unless_the_user_has_chosen() {
    if !need("pypy3") || !need("python3") {
        return;
    }
    let project = package("", &[("secret/1", "pypy")]);
    project.write("which.py", "import sys\nprint(sys.implementation.name)\n");
    project.run(&["-p", "echo", "which.py"]).gets("AC");
    project.write("judge.toml", "[languages.python]\n");
    project.run(&["-p", "echo", "which.py"]).gets("WA");
}
