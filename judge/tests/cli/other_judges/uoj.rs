//! UOJ's data.

use super::hydro::score_without;
use crate::support::{Project, need, saved_variants};

const START: &str = "use_builtin_judger on\nn_tests 3\ninput_pre a\ninput_suf in\noutput_pre a\noutput_suf out\n";

/// The tests hold 1, 2 and 3, and the extra ones 11 and 12.
fn data(conf: &str) -> Project {
    let project = Project::new();
    for (name, text) in [("a1", "1"), ("a2", "2"), ("a3", "3"), ("ex_a1", "11"), ("ex_a2", "12")] {
        project.write(format!("p/{name}.in"), text).write(format!("p/{name}.out"), text);
    }
    project.write("p/problem.conf", format!("{START}{conf}"));
    project
}

#[test]
fn passing_every_test_gives_100_and_then_a_failed_extra_test_costs_3() {
    let project = data("use_builtin_checker ncmp\nn_ex_tests 2\nn_sample_tests 1");
    let scores = ["x", "1", "12", "11|12", "1|11"].map(|it| score_without(&project, it));
    assert_eq!(scores, [100.0, 66.0, 97.0, 97.0, 66.0]);
    let run = project.run_sh(&["-p", "p"], "echo 0");
    assert_eq!((run.column("name")[0], run.column("verdict")[0]), ("samples/ex_a1", "WA"));
    project.judge(&["kit", "-p", "p", "--out", "kit"]).exits(0);
    assert_eq!(project.run_sh(&["-p", "kit"], "cat").gets("AC").column("name")[0], "samples/ex_a1");
}

#[test]
fn subtasks_depend_on_earlier_ones() {
    let conf = "n_subtasks 3\nsubtask_end_1 1\nsubtask_end_2 2\nsubtask_score_1 20\nsubtask_score_2 30\n\
                subtask_score_3 50\nsubtask_dependence_3 many\nsubtask_dependence_3_1 1\n";
    let project = data(&format!("{conf}use_builtin_checker wcmp"));
    assert_eq!(["1", "2"].map(|it| score_without(&project, it)), [30.0, 70.0]);
    if need("python3") {
        let project = data(&format!("{conf}subtask_type_1 min\nsubtask_type_3 min"));
        let checker = "import sys\nsys.stderr.write('points 0.55' if 'wrong' in open(sys.argv[2]).read() else 'ok')";
        project.write("p/chk.py", checker);
        assert_eq!(["1", "2"].map(|it| score_without(&project, it)), [11.0 + 30.0 + 27.0, 70.0]);
    }
}

#[test]
fn real_scores_are_rounded_test_by_test() {
    if need("python3") {
        let project = data("score_type real-1\npoint_score 33.33");
        let checker = "import sys\nsys.stderr.write('points 0.25' if 'wrong' in open(sys.argv[2]).read() else 'ok')";
        project.write("p/chk.py", checker);
        assert_eq!(["x", "1", "1|2"].map(|it| score_without(&project, it)), [100.0, 74.9, 49.9]);
    }
    data("use_builtin_checker ncmp\nscore_type real-x").run_sh(&["-p", "p"], "cat").is_refused(&["real-9"]);
}

#[test]
fn an_implementer_is_built_with_the_submission_and_an_interactor_reads_it() {
    if need("gcc") && need("python3") {
        let project = data("use_builtin_checker ncmp\nwith_implementer on");
        project.run_sh(&["-p", "p"], "cat").is_refused(&["require/implementer.cpp"]);
        let main = "#include \"f.h\"\nint main() { int n; scanf(\"%d\", &n); printf(\"%d\", f(n)); }";
        project.write("p/require/implementer.c", main).write("p/require/f.h", "#include <stdio.h>\nint f(int);");
        project.write("a.c", "#include \"f.h\"\nint f(int n) { return n; }").run(&["-p", "p", "a.c"]).gets("AC");

        let project = data("interaction_mode on");
        let talk = "import sys\nprint(4, flush=True)\nassert sys.argv[2] == '/dev/stdin'\n\
                    sys.stderr.write('ok' if input() == '4' else 'wrong answer')";
        project.write("p/interactor.py", talk).run_sh(&["-p", "p"], "read n; echo $n").gets("AC");
        project.run_sh(&["-p", "p"], "read n; echo 5").gets("WA");
    }
}

#[test]
fn only_the_implementer_knows_the_token_and_nobody_can_read_it() {
    if need("gcc") {
        let project =
            data("use_builtin_checker ncmp\nwith_implementer on\ntoken s3cr3t\nn_ex_tests 1\nn_sample_tests 1");
        let main = r#"int f(int); int main() { int n; scanf("%d", &n); n = f(n); printf("s3cr3t\n%d", n); }"#;
        project.write("p/require/implementer.c", format!("#include <stdio.h>\n{main}"));
        for (body, verdict) in [
            ("return n;", "AC"),
            ("return 0;", "WA"),
            (r#"printf("%d", n); exit(0);"#, "WA"),
            (r#"puts("x"); return n;"#, "WA"),
            (r#"return fopen("implementer.c", "r") ? 0 : n;"#, "AC"),
        ] {
            project.write("a.c", format!("#include <stdio.h>\n#include <stdlib.h>\nint f(int n) {{ {body} }}"));
            let run = project.run(&["-p", "p", "a.c"]);
            assert!(!run.gets(verdict).report.to_string().contains("s3cr3t"), "{run}");
        }
        project.judge(&["kit", "-p", "p", "--out", "kit"]).is_refused(&["must not read its grader"]);
    }
}

#[test]
fn the_data_are_tidied_and_pretests_are_no_samples() {
    let project = data("use_builtin_checker bcmp\nn_ex_tests 2\npre_n_tests 1\nn_sample_tests 1");
    project.write("p/a1.in", "1 \r\n2  ").write("p/a1.out", "1\n2 \r\n");
    assert_eq!(project.run_sh(&["-p", "p"], "cat").gets("AC").column("name")[0], "samples/ex_a2");
    project.write("p/problem.conf", "").run_sh(&["-p", "p"], "cat").is_refused(&["problem.conf", "empty"]);
}

#[test]
fn no_key_is_passed_over_in_silence_however_the_file_was_saved() {
    let project = data("");
    let conf = format!("{START}use_builtin_checker ncmp\ntime_limit 1.5\nmemeory_limit 64\n");
    for (_, bytes) in saved_variants(&conf) {
        let run = project.write("p/problem.conf", bytes).run_sh(&["-p", "p"], "cat");
        assert!(run.gets("AC").prints("1.5 s").prints("256 MiB").stderr.contains("memeory_limit"), "{run}");
    }
    for (line, word) in [
        ("submit_answer on", "submit_answer"),
        ("token abc", "token"),
        ("subtask_time_limit_1 2", "subtask_time_limit_1"),
        ("use_builtin_checker rcmp6", "rcmp6"),
        ("input_pre ../a", "outside"),
        ("n_tests 4", "a4.in"),
        ("n_subtasks 2", "subtask_end"),
    ] {
        let run = project.write("p/problem.conf", format!("{conf}{line}")).run_sh(&["-p", "p"], "cat");
        run.is_refused(&["problem.conf", word]);
    }
}
