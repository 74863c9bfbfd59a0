//! LemonLime's contests. The task is to echo the input.

use serde_json::{Value, json};

use crate::support::{Project, Run, need, saved_variants, zip_of};

fn task(name: &str, changes: Value) -> Value {
    let subtask = |points: u32, inputs: &[&str], outputs: &[&str]| json!({"fullScore": points, "timeLimit": 5000, "memoryLimit": 256, "inputFiles": inputs, "outputFiles": outputs});
    let mut keys = json!({
        "problemTitle": "Echo", "sourceFileName": name, "taskType": 0, "comparisonMode": 1, "realPrecision": 3,
        "standardInputCheck": true, "standardOutputCheck": true, "subFolderCheck": false,
        "inputFileName": "echo.in", "outputFileName": "echo.out", "compilerConfiguration": {"g++": "default"},
        "testCases": [
            subtask(20, &["E/1", "e\\2"], &["e/1", "e/2"]),
            subtask(30, &["e/3", "1_lemon_SUbtaskDEPENDENCE_fLAg"], &["e/3"]),
            subtask(50, &["e/4"], &["e/4"]),
        ],
    });
    keys.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    keys
}

fn contest(tasks: &[Value]) -> Project {
    let project = Project::new();
    (1..=4).for_each(|number| _ = project.write(format!("final/data/e/{number}"), format!("{number} 0\n")));
    project.write("final/final.cdf", format!("{:#}\n", json!({"contestTitle": "Final", "tasks": tasks})));
    project
}

fn score(changes: Value, script: &str) -> f64 {
    contest(&[task("echo", changes)]).run_sh(&["-p", "final/echo"], script).result()["score"].as_f64().unwrap()
}

#[test]
fn subtasks_files_and_ways_of_comparing_are_read() {
    for (changes, script, expected) in [
        (json!({}), "sed 's/ /  /'", 100.0),
        (json!({}), "tr ' ' '\\n'", 0.0),
        (json!({}), "sed s/2/9/", 50.0),
        (json!({}), "sed s/3/9/", 70.0),
        (json!({"comparisonMode": 0}), "sed 's/4 0/4 0 /'; echo", 50.0),
        (json!({"comparisonMode": 0}), "echo; cat", 100.0),
        (json!({"comparisonMode": 0}), "echo; echo; cat", 0.0),
        (json!({"comparisonMode": 3}), "sed 's/ 0/ 0.0009/; s/4 0.0009/4 0.002/'", 50.0),
        (json!({"standardInputCheck": false, "standardOutputCheck": false}), "cat echo.in > echo.out", 100.0),
    ] {
        assert_eq!(score(changes.clone(), script), expected, "{changes} {script}");
    }
}

#[test]
fn partial_marks_cap_the_subtasks_that_depend_on_them() {
    let project = contest(&[task("echo", json!({"comparisonMode": 4, "specialJudge": "check"}))]);
    project.script("final/data/check", "if grep -q 1 $1; then echo $(($4 / 2)); else echo $4; fi > $5");
    assert_eq!(project.run_sh(&["-p", "final"], "cat").result()["score"], 75.0);
}

#[test]
fn a_grader_is_built_with_the_submission() {
    if need("g++") {
        let keys = json!({"taskType": 2, "interactor": "e/lib.h", "interactorName": "echo.h", "grader": "e/g.cpp"});
        let project = contest(&[task("echo", keys)]);
        project.write("final/data/e/lib.h", "int echo(int);\nextern \"C\" int getchar(), putchar(int);");
        project.write(
            "final/data/e/g.cpp",
            "#include \"echo.h\"\nint main() { for (int c; (c = getchar()) > 0;) putchar(echo(c)); }",
        );
        project.write("echo.cpp", "#include \"echo.h\"\nint echo(int c) { return c; }");
        project.run(&["-p", "final", "echo.cpp"]).gets("AC");
    }
}

#[test]
fn a_contest_is_a_class_from_outside_from_inside_and_zipped() {
    if !need("python3") {
        return;
    }
    let project = contest(&[task("echo", json!({})), task("again", json!({"subFolderCheck": true}))]);
    let work = [
        ("s1/echo.py", "print(input())"),
        ("s1/again/again.py", "print('4 0')"),
        ("s2/again/again.py", "print(input())"),
    ];
    work.iter().for_each(|(name, code)| _ = project.write(format!("final/source/{name}"), code));
    let names = ["final.cdf", "data/e/1", "data/e/2", "data/e/3", "data/e/4"].map(|name| format!("final/{name}"));
    let names = names.into_iter().chain(work.map(|(name, _)| format!("final/source/{name}")));
    let files = Vec::from_iter(names.map(|name| (project.read(&name), name)));
    project.write("day.zip", zip_of(&Vec::from_iter(files.iter().map(|(text, name)| (&**name, text.as_bytes())))));
    for (folder, class, start) in [("", "final", "final/"), ("final", "source", ""), ("", "day.zip", "day/")] {
        let out = project.path(format!("graded-{class}"));
        let mut command = project.command(&["grade", class, "--out", out.to_str().unwrap()]);
        let run = Run::of(command.current_dir(project.path(folder))).with_report(out.join("results.json"));
        let rows = run.exits(0).report["results"].as_array().unwrap().iter();
        let row = |it: &Value| format!("{} {} {}", it["submission"], it["problem"], it["score"]).replace('"', "");
        let expected = ["s1 #echo 100.0", "s1 #again 50.0", "s2 #echo 0.0", "s2 #again 100.0"];
        assert_eq!(Vec::from_iter(rows.map(row)), expected.map(|row| row.replace('#', start)), "{run}");
    }
}

#[test]
fn a_contestants_file_counts_only_where_the_contest_says() {
    if !need("python3") {
        return;
    }
    let project = contest(&[task("echo", json!({})), task("again", json!({"subFolderCheck": true}))]);
    for name in ["s1/again/again.py", "s2/echo.py", "s3/again.py", "s4/again/t1.py", "s5/brute.py"] {
        project.write(format!("final/source/{name}"), "print(input())");
    }
    project.write("final/source/s1/again.py", "print('stale')");
    let run = project.judge(&["grade", "final", "-p", "final/again", "--out", "out"]);
    let run = run.with_report(project.path("out/results.json"));
    let rows = run.exits(0).report["results"].as_array().unwrap().iter();
    assert_eq!(Vec::from_iter(rows.map(|it| it["score"].as_f64())), [100.0, 0.0, 0.0, 0.0, 0.0].map(Some), "{run}");
    run.prints("again/t1.py not used: the contest takes one file, at again/again.*");
}

#[test]
fn a_subtask_may_have_only_dependencies_and_python_has_ten_times_the_time() {
    let mut keys = task("echo", json!({}));
    keys["testCases"][2]["inputFiles"] = json!(["2_lemon_SUbtaskDEPENDENCE_fLAg"]);
    keys["testCases"][2]["outputFiles"] = json!([]);
    assert_eq!(["sed s/1/9/", "sed s/3/9/", "cat"].map(|script| score(keys.clone(), script)), [0.0, 20.0, 100.0]);
    if need("python3") {
        contest(&[keys]).write("a.py", "").run(&["-p", "final", "a.py"]).prints("50 s");
    }
}

#[test]
fn a_task_that_cannot_be_honoured_costs_only_itself() {
    let project = contest(&[
        task("echo", json!({})),
        task("echo", json!({})),
        task("answers", json!({"taskType": 1})),
        task("diff", json!({"comparisonMode": 2})),
        task("windows", json!({"comparisonMode": 4, "specialJudge": "e/check.exe"})),
        task("new", json!({"penalty": 1})),
    ]);
    for (_, bytes) in saved_variants(&project.read("final/final.cdf")) {
        let run = project.write("final/final.cdf", bytes).run_sh(&["-p", "final"], "cat");
        assert_eq!(run.result()["verdict"], "AC");
        run.is_refused(&["no other task has", "answers are handed in", "`diff`", "e/check.cpp", "`penalty`"]);
    }
    project.write("final/final.cdf", b"\x20\x11\x11\x27").write("final/source/s1/echo.py", "");
    project.run_sh(&["-p", "final"], "cat").is_refused(&["final.cdf", "save it"]);
}
