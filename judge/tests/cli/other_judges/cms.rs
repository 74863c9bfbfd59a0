//! Tasks of CMS.

use crate::support::{Project, Run, need, saved_variants};

const LIMITS: &str = "time_limit: 1\nmemory_limit: 64\n";
const STREAMS: &str = "infile: ''\noutfile: ''\n";

/// Its four cases have 0 to 3 as their inputs and answers.
fn task(config: &str) -> Project {
    let project = Project::new();
    for index in 0..4 {
        project.write(format!("t/input/input{index}.txt"), format!("{index}\n"));
        project.write(format!("t/output/output{index}.txt"), format!("{index}\n"));
    }
    project.write("t/task.yaml", format!("{LIMITS}{config}"));
    project
}

fn run(project: &Project, script: &str) -> Run {
    project.run_sh(&["-p", "t"], script)
}

fn score(project: &Project, script: &str) -> f64 {
    let run = run(project, script);
    run.result()["score"].as_f64().unwrap_or_else(|| panic!("{run}"))
}

#[test]
fn scores_come_from_the_score_type_or_gen_or_equal_parts() {
    let grouped = |parameters: &str| format!("score_type: GroupMin\nscore_type_parameters: {parameters}");
    for (config, expected) in [
        ("total_value: 200".to_owned(), 150.0),
        ("score_type: Sum\nscore_type_parameters: 5".into(), 15.0),
        (grouped("[[10, 1], [20, 2], [40, 1]]"), 50.0),
        ("score_type: Sum\nscore_type_parameters: [[80, '000|001|002|003']]".into(), 60.0),
        (grouped("[[10, '(?!001)'], [20, '001']]"), 10.0),
        (grouped("[[10, '00[03]'], [20, '.*']]"), 10.0),
        (grouped("[{max_score: 7, testcases: ['000', '002']}]"), 7.0),
    ] {
        assert_eq!(score(&task(&format!("{STREAMS}n_input: 4\n{config}")), "tr 1 x"), expected, "{config}");
    }
    let project = task(STREAMS);
    for (_, bytes) in saved_variants("# Notes\n#ST: 30\n#COPY: a.txt\n5 # small\n\n# ST: 70\n6\n7\n") {
        assert_eq!(score(project.write("t/gen/GEN", bytes), "tr 1 x"), 70.0);
    }
}

#[test]
fn files_are_named_by_default_and_only_blank_lines_at_the_end_are_passed_over() {
    let project = task("");
    std::fs::remove_file(project.path("t/task.yaml")).unwrap();
    project.write("t.yaml", "nome_breve: t\ntimeout: 1\nmemlimit: 64\nn_input: 4");
    assert_eq!(run(&project, r#"printf " $(cat input.txt)\t\n\n" > output.txt"#).gets("AC").stderr, "");
    run(&project, "(echo; cat input.txt) > output.txt").gets("WA");
    run(&project, "cat input.txt").gets("WA");
}

#[test]
fn graders_and_checkers_are_built_and_no_kit_gives_the_grader_away() {
    if !need("python3") {
        return;
    }
    let project = task(&format!("{STREAMS}name: same\nn_input: 4"));
    let grader = "#include <stdio.h>\n#include \"same.h\"\n#ifdef EVAL\n\
        int main(void) { int n; scanf(\"%d\", &n); printf(\"%d\\n\", same(n)); }\n#endif";
    let checker = "import sys\nprint(1 if open(sys.argv[2]).read() == open(sys.argv[3]).read() else 0.5)";
    project.write("t/sol/grader.c", grader).write("t/sol/same.h", "int same(int);");
    project.write("t/sol/grader.py", "import same\nprint(same.same(int(input())))");
    project.write("t/sol/solution.c", "int same(int n) { return n; }").write("t/sol/solution.py", "same = int");
    project.write("t/check/checker.py", checker).write("t/check/checker", "\x7fELF of another machine");
    project.judge(&["verify", "-p", "t"]).exits(0).prints("sol/solution.c").prints("sol/solution.py");
    assert_eq!(score(&project, "tr 1 x"), 87.5);
    project.write("a.cpp", "int main() {}").run(&["a.cpp", "-p", "t"]).gets("CE");

    project.write("t/att/example.txt", "2\n").judge(&["kit", "-p", "t", "--out", "kit"]).is_refused(&["its grader"]);
    let plain = task(&format!("{STREAMS}n_input: 4"));
    plain.write("t/att/example.txt", "2\n").judge(&["kit", "-p", "t", "--out", "kit"]).exits(0);
    assert_eq!(plain.run_sh(&["-p", "kit/cases/t"], "cat").gets("AC").column("name"), ["002"]);
    project.write("t/sol/solution.py", "same = bool").judge(&["verify", "-p", "t"]).exits(1);
    project.write("contest.yaml", "tasks: [t]\nlanguages: ['C11 / gcc']");
    project.run(&["t/sol/solution.py", "-p", "t"]).gets("CE");
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (config, file, text, cause) in [
        ("output_only: True", "notes", "", "`output_only`"),
        ("n_input: 4", "check/manager.cpp", "", "communication task"),
        ("", "task.yaml", "", "`n_input` is missing"),
        ("n_input: 5", "notes", "", "input4.txt"),
        ("n_input: 4", "gen/GEN", "1\n", "differs from the 1 cases"),
        ("", "gen/GEN", "1\n#ST: 100\n2", "before its `#ST:`"),
        ("n_input: 4\ninfile: ../a", "notes", "", "`infile`"),
        ("n_input: 4\nscore_type: GroupThreshold\nscore_type_parameters: [[1, 4, 1]]", "notes", "", "GroupThreshold"),
    ] {
        run(task(config).write(format!("t/{file}"), text), "cat").is_refused(&[cause]);
    }
}

#[test]
fn no_file_that_decides_a_verdict_is_passed_over() {
    for (file, words) in
        [("check/controller.cpp", "not supported"), ("check/checker.ml", "language"), ("gen/cases.gen", "not built")]
    {
        run(task("n_input: 4").write(format!("t/{file}"), ""), "cat").is_refused(&[words]);
    }
    let project = task("n_input: 4");
    std::fs::rename(project.path("t/task.yaml"), project.path("t/task.yaml.orig")).unwrap();
    run(&project, "cat").is_refused(&["task.yaml.orig", "not built"]);
}

#[test]
fn eval_is_defined_and_online_judge_is_not() {
    if need("gcc") {
        let source =
            "#include <stdio.h>\n#if defined EVAL && !defined ONLINE_JUDGE\nint main() { putchar(getchar()); }\n#endif";
        task(&format!("{STREAMS}n_input: 4")).write("a.c", source).run(&["-p", "t", "a.c"]).gets("AC");
    }
}
