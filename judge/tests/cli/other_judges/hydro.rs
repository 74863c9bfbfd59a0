//! Hydro's exports and data.

use crate::support::{Project, need, saved_variants};

/// An export in `p/`. Each case's input and answer are its name.
fn export(config: &str, cases: &[&str]) -> Project {
    let project = Project::new();
    project.write("p/problem.yaml", "title: Echo\npid: P1\ntag: []").write("p/testdata/config.yaml", config);
    for name in cases {
        project.write(format!("p/testdata/{name}.in"), name).write(format!("p/testdata/{name}.out"), name);
    }
    project
}

/// Of a program that is wrong on the cases that fit `pattern`.
#[track_caller]
pub(super) fn score_without(project: &Project, pattern: &str) -> f64 {
    let run = project.run_sh(&["-p", "p"], &format!("sed -E 's/^({pattern})$/wrong/'"));
    assert_ne!(run.result()["verdict"], "JE", "{run}");
    run.result()["score"].as_f64().unwrap()
}

#[test]
fn names_decide_the_subtasks_and_the_last_cases_get_the_remainder() {
    let project = export("", &["a1", "a2", "a10"]);
    assert_eq!(["a1", "a10"].map(|name| score_without(&project, name)), [67.0, 66.0]);
    let run = project.write("p/testdata/lone.in", "").run_sh(&["-p", "p"], "cat");
    assert!(run.gets("AC").stderr.contains("lone.in") && run.cases().iter().all(|it| it["hidden"] == true), "{run}");
    assert_eq!(score_without(&export("", &["1-1", "1-2", "2_1", "3-1"]), "1-2"), 67.0);
}

#[test]
fn listed_subtasks_add_up_by_their_type_and_need_what_they_require() {
    let cases = |names: [&str; 2]| names.map(|it| format!("{{input: {it}.in, output: {it}.out}}")).join(", ");
    let config = format!(
        "subtasks:\n- {{id: 7, if: [2], cases: [{}]}}\n- {{id: 2, score: 15, type: sum, cases: [{}]}}\n\
         - {{id: 3, score: 25, type: max, cases: [{}]}}",
        cases(["a", "e"]),
        cases(["a", "b"]),
        cases(["c", "d"])
    );
    let project = export(&config, &["a", "b", "c", "d", "e"]);
    assert_eq!(["b", "c", "c|d", "e"].map(|it| score_without(&project, it)), [32.0, 100.0, 75.0, 40.0]);
}

#[test]
fn a_max_subtask_ends_at_full_marks_so_only_a_failure_before_them_blocks_others() {
    let config = "subtasks:\n- {id: 1, score: 40, type: max, cases: [{input: a.in, output: a.out}, \
                  {input: b.in, output: b.out}]}\n- {id: 2, if: [1], cases: [{input: c.in, output: c.out}]}";
    let project = export(config, &["a", "b", "c"]);
    assert_eq!(["a", "b"].map(|it| score_without(&project, it)), [40.0, 100.0]);
    assert_eq!(project.run_sh(&["-p", "p"], "tr b x").gets("AC").column("verdict"), ["AC", "SKIP", "AC"]);
}

#[test]
fn the_statements_samples_are_public_and_count_for_nothing() {
    let project = export("", &["1"]);
    let run = project.write("p/problem_en.md", "```input1\n8\n```\n```output1\n9\n```").run_sh(&["-p", "p"], "cat");
    assert_eq!((run.gets("AC").column("verdict"), &run.result()["score"]), (vec!["WA", "AC"], &100.0.into()));
    project.judge(&["kit", "-p", "p", "--out", "kit"]).exits(0);
    assert_eq!(project.run_sh(&["-p", "kit"], "echo 9").gets("AC").column("name"), ["samples/1"]);
    let html = |name: &str, text: &str| format!("<pre><code class=\"language-{name}\">{text}\n</code></pre>");
    project.write("p/problem_en.md", html("input1", "a&lt;b") + &html("output1", "a&#60;b"));
    assert_eq!(project.run_sh(&["-p", "p"], "cat").column("verdict"), ["AC", "AC"]);
}

#[test]
fn data_alone_opens_however_it_was_saved_with_its_limits_and_files() {
    let project = Project::new();
    project.write("p/1.in", "7").write("p/1.ans", "7");
    for (_, bytes) in saved_variants("# Limits.\ntime: 1500\nmemory: 64m\nfilename: sum\n") {
        let run = project.write("p/config.yaml", bytes).run_sh(&["-p", "p"], "cat sum.in >sum.out");
        run.gets("AC").prints("1.5 s").prints("64 MiB");
    }
}

#[test]
fn each_type_of_checker_is_called_in_its_own_way() {
    for (kind, body, partly) in [
        ("testlib", "cmp -s $2 $3 && echo ok >&2 || echo points 0.255 >&2", 25.0),
        ("hustoj", "grep -q 1 $2 && cmp -s $2 $3", 0.0),
        ("qduoj", "cmp -s - $2 && cmp -s $1 $2", 0.0),
        ("lemon", "cmp -s $2 $3 && echo $4 >$5 || echo 30 >$5", 30.0),
        ("syzoj", "cmp -s user_out answer && echo 100 || echo 40", 40.0),
        ("kattis", "cmp -s - $2 && exit 42 || exit 43", 0.0),
    ] {
        let project = export(&format!("checker_type: {kind}\nchecker: check.sh"), &["1"]);
        project.script("p/testdata/check.sh", body);
        assert_eq!(["x", "1"].map(|it| score_without(&project, it)), [100.0, partly], "{kind}");
        project.script("p/testdata/check.sh", "kill -SEGV $$").run_sh(&["-p", "p"], "cat").gets("JE");
    }
    let project = export("checker_type: strict", &["1"]);
    project.run_sh(&["-p", "p"], r"printf '1\r\n'").gets("AC");
    project.run_sh(&["-p", "p"], "echo '1 '").gets("WA");
}

#[test]
fn an_interactor_gives_the_verdict() {
    let project = export("type: interactive\ninteractor: talk.sh", &["1"]);
    project.script("p/testdata/talk.sh", "echo 5; read reply; echo log >$2; echo points 0.$reply >&2");
    let run = project.run_sh(&["-p", "p"], "read n; echo $n");
    assert_eq!(run.gets("WA").result()["score"], 50.0);
}

#[test]
fn one_line_supplies_testlib_and_its_stock_checkers() {
    let project = export("checker_type: testlib\nchecker: check.cc", &["1"]);
    let checker = "#include \"testlib.h\"\nint main() { accept(); }";
    project.write("p/testdata/check.cc", checker).run_sh(&["-p", "p"], "cat").is_refused(&["testlib.h", "libraries"]);
    if need("g++") {
        project.write("lib/testlib.h", "#include <stdio.h>\nvoid accept() { fputs(\"ok\", stderr); }");
        project.write("judge.toml", "libraries = ['lib']").run_sh(&["-p", "p"], "echo 2").gets("AC");
        project.write("p/testdata/config.yaml", "checker_type: testlib\nchecker: rcmp6");
        project.run_sh(&["-p", "p"], "echo 2").is_refused(&["checkers/rcmp6.cpp"]);
        project.write("lib/checkers/rcmp6.cpp", checker).run_sh(&["-p", "p"], "echo 2").gets("AC");
    }
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (config, word) in [
        ("type: objective", "objective"),
        ("multi_pass: 2", "multi_pass"),
        ("memory_limit_rate: {java: 2}", "memory_limit_rate"),
        ("time_limt: 2s", "time_limt"),
        ("checker_type: lemon", "`checker` is missing"),
        ("user_extra_files: [compile.sh]", "compile.sh"),
        ("cases: [{input: ../problem.yaml}]", "outside"),
        ("cases: [{input: link}]", "outside"),
        ("subtasks: [{if: [1], cases: [{input: 1.in}]}]", "circle"),
    ] {
        let project = export(config, &["1"]);
        std::os::unix::fs::symlink("../problem.yaml", project.path("p/testdata/link")).unwrap();
        project.write("p/testdata/compile.sh", "").run_sh(&["-p", "p"], "cat").is_refused(&["config.yaml", word]);
    }
}

#[test]
fn a_subtask_that_is_worth_nothing_blocks_none() {
    let case = |name: &str| format!("cases: [{{input: {name}.in, output: {name}.out}}]");
    let config =
        format!("subtasks: [{{id: 1, score: 0, {}}}, {{id: 2, score: 100, if: [1], {}}}]", case("a"), case("b"));
    let project = export(&config, &["a", "b"]);
    project.write("p/problem_en.md", "```input1\nc\n```\n```output1\nc\n```");
    assert_eq!(["a", "b", "c"].map(|wrong| score_without(&project, wrong)), [100.0, 0.0, 100.0]);
    let chain = [("a", 40, 0), ("b", 0, 1), ("c", 60, 2)].map(|(name, score, after)| {
        format!(
            "{{score: {score}, if: [{}], {}}}",
            if after > 0 { after.to_string() } else { String::new() },
            case(name)
        )
    });
    let project = export(&format!("subtasks: [{}]", chain.join(", ")), &["a", "b", "c"]);
    assert_eq!(["a", "b"].map(|wrong| score_without(&project, wrong)), [0.0, 100.0]);
}

#[test]
fn a_script_of_one_line_links_a_grader_and_a_checker_may_end_in_a_languages_key() {
    if need("g++") {
        let config =
            "user_extra_files: [compile.sh, grader.cpp]\nchecker_type: hustoj\nchecker: spj.cc.cc11\nlangs: [cc, py]";
        let project = export(config, &["1"]);
        project.write("p/testdata/compile.sh", "#!/bin/bash\r\ng++ foo.cc ./grader.cpp -DSTEP=0 -o foo -O2\r\n");
        let start = "extern \"C\" int getchar(), putchar(int), system(const char*);\n";
        project.write(
            "p/testdata/grader.cpp",
            format!("{start}int f(int); int main() {{ putchar(f(getchar()) + STEP); }}"),
        );
        let checker = r#"const char* name = "code"; int main() { return !!system("cmp answer output"); }"#;
        project.write("p/testdata/spj.cc.cc11", format!("{start}{checker}"));
        project.write("grader.cpp", "int f(int c) { return c; }").run(&["-p", "p", "grader.cpp"]).gets("AC");
        project.write("a.py", "print(end='1')").run(&["-p", "p", "a.py"]).gets("CE");
        for rest in ["grader.c", "grader.cpp -include h.h", "grader.cpp -D STEP=0"] {
            project.write("p/testdata/compile.sh", format!("g++ foo.cc {rest} -o foo"));
            project.run(&["-p", "p", "grader.cpp"]).is_refused(&["compile.sh"]);
        }
    }
}

#[test]
fn the_old_configuration_is_not_taken_for_plain_cases() {
    let project = Project::new();
    project.write("p/1.in", "").write("p/1.out", "").write("p/config.ini", "1\r\n1.in|1.out|1|100\r\n");
    project.run_sh(&["-p", "p"], "cat").is_refused(&["config.ini", "save them"]);
}
