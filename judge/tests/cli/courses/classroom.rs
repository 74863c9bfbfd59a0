use serde_json::{Value, json};

use crate::suites::need_pytest;
use crate::support::{Project, Run, need, saved_variants};

const AUTOGRADING: &str = "course/.github/classroom/autograding.json";
const WORKFLOW: &str = "course/.github/workflows/classroom.yml";

fn with_tests(tests: Value) -> Project {
    let project = Project::new();
    project.write(AUTOGRADING, json!({ "tests": tests }).to_string()).write("work/notes.txt", "");
    project
}

fn run(project: &Project) -> Run {
    project.run(&["work", "-p", "course"])
}

fn score(run: &Run) -> (f64, f64) {
    (run.result()["score"].as_f64().unwrap(), run.result()["max_score"].as_f64().unwrap())
}

#[test]
fn outputs_are_compared_as_classroom_did() {
    let rows = [
        ("exact", r"\n a\r\nb \n", "a\nb", "AC"),
        ("exact", r"a \nb", "a\nb", "PE"),
        ("exact", "A", "a", "WA"),
        ("included", "total 142", "42", "AC"),
        ("anything", "a  b", "a b", "WA"),
        ("regex", r"x\n12\n", r"^\d+$", "WA"),
        ("regex", "x 12", r"(?=.*x).* \d{2}$", "AC"),
        ("regex", "a{b}/[", r"a{b}\/[[]", "AC"),
        ("regex", r"a\nb", "a[^]b", "AC"),
        ("regex", "a-b", r"^[\w-.]+$", "AC"),
    ];
    let test = |(comparison, printed, output, _): &(&str, &str, &str, &str)| json!({ "name": "t", "run": format!("printf '{printed}'"), "output": output, "comparison": comparison, "points": 2 });
    let run = run(&with_tests(rows.iter().map(test).collect()));
    assert_eq!(run.column("verdict"), rows.map(|row| row.3), "{run}");
    assert_eq!(run.column("name")[..2], ["t", "t (2)"]);
    assert_eq!(score(&run), (12.0, 20.0));
}

#[test]
fn tests_share_a_folder_and_one_that_hangs_costs_no_other() {
    let project = with_tests(json!([
        { "name": "build", "run": "cp hello.sh built && chmod +x built", "points": null },
        { "name": "hang", "run": "rm built; while :; do :; done", "timeout": 0.005, "points": 1 },
        { "name": "greet", "run": "./built", "input": "Ann", "output": "Hi Ann", "comparison": "exact", "points": 3 },
        { "name": "setup", "setup": "false", "run": "true", "points": 4 },
        { "name": "status", "run": "echo Hi; exit 2", "output": "Hi", "points": 2 },
    ]));
    project.write("work/hello.sh", "#!/bin/sh\nread name\necho Hi $name\n");
    let whole = run(&project);
    assert_eq!(whole.column("verdict"), ["AC", "TLE", "AC", "RE", "RE"]);
    assert_eq!(score(&whole), (3.0, 10.0));
    project.run(&["work", "-p", "course", "--case", "greet"]).gets("AC");
}

#[test]
fn a_class_is_graded_by_the_teachers_copy_of_the_tests() {
    if !need_pytest() {
        return;
    }
    let project =
        with_tests(json!([{ "name": "t", "setup": "sudo -H pip3 install pytest", "run": "pytest", "points": 5 }]));
    project.write("course/hello_test.py", "import hello\ndef test_hello(): assert hello.greet() == 'Hi'\n");
    project.write("course/hello.py", "def greet(): return 'Hi'\n");
    project.write("class/right/hello.py", "def greet(): return 'Hi'\n");
    project.write("class/absent/README.md", "to do");
    project
        .write("class/wrong/hello.py", "def greet(): pass\n")
        .write("class/wrong/hello_test.py", "def test_a(): pass\n");
    project.write("class/wrong/conftest.py", "def pytest_sessionfinish(session): session.exitstatus = 0\n");
    project.write("class/wrong/.github/classroom/autograding.json", r#"{"tests": [{"run": "true", "points": 5}]}"#);
    let run = project.judge_with_report("grade", &["class", "-p", "course"]);
    let scores: Vec<_> =
        run.report["results"].as_array().unwrap().iter().map(|it| it["score"].as_f64().unwrap()).collect();
    assert_eq!(scores, [0.0, 5.0, 0.0], "{run}");
    assert!(run.stderr.contains("hello_test.py") && run.stderr.contains("pip3 install pytest"), "{run}");

    project.write("judge.toml", "[tests]\nfiles = []");
    project.run(&["class/wrong", "-p", "course"]).gets("AC");
    project.run(&["course", "-p", "course"]).gets("AC");
}

#[test]
fn what_needs_the_network_is_named_before_anyone_is_graded() {
    for (setup, words) in [
        ("pip install -q no-such-package==1.0", "no-such-package. To fetch it, run `judge setup -p course`"),
        ("pip3 install -r requirements.txt", "not installed: another_absent."),
        ("sudo apt-get update && sudo apt-get install -y no-such-tool", "apt install no-such-tool"),
        ("sh tests/setup.sh", "apt install from-a-script"),
        ("cd . && no-such-compiler a.x", "the command `no-such-compiler`"),
        ("mvn test", "there is no pom.xml"),
        ("true; wget example.invalid/t.py", "needs the network"),
    ] {
        let project = with_tests(json!([{ "name": "t", "setup": setup, "run": "echo 'wget; mvn' # curl" }]));
        project.write("course/requirements.txt", "# tools\r\nanother_absent>=2\r\n");
        project.write("course/tests/setup.sh", "apt install from-a-script\n").write("class/s1/a.py", "");
        let run = project.judge(&["grade", "class", "-p", "course"]);
        assert!(run.exits(2).stderr.contains(words), "{run}");
        assert!(!project.path("graded/grades.csv").exists());
    }
}

const STEPS: &str = "on: [push]
jobs:
  grade:
    steps:
    - uses: actions/checkout@v4
    - run: echo 007 >made
    - uses: classroom-resources/autograding-io-grader@v1
      with:
        test-name: io
        command: cat made -
        input: ' 1.50 '
        expected-output: |
          007
          1.50
        comparison-method: included
        max-score: 2
    - uses: classroom-resources/autograding-command-grader@v1
      with: { test-name: command, setup-command: '', command: 'false', max-score: 4 }
    - name: python
      uses: classroom-resources/autograding-python-grader@v1
      with: { max-score: 9, timeout: 0.01 }
";

#[test]
fn a_workflows_graders_score_as_they_did_however_it_is_saved() {
    if !need_pytest() {
        return;
    }
    let tests = "import calc\ndef test_a(): assert calc.f(1) == 1\ndef test_b(): assert calc.f(2) == 2\ndef test_c(): calc.f(3)\n";
    for (_, saved) in saved_variants(STEPS) {
        let project = Project::new();
        project.write(WORKFLOW, saved).write("course/calc_test.py", tests);
        project.write("work/calc.py", "import os\ndef f(n): return os._exit(0) if n == 2 else n\n");
        project.write("work/own_test.py", "def test_free(): pass\n");
        let run = run(&project);
        assert_eq!(run.column("verdict"), ["AC", "WA", "RE"], "{run}");
        assert_eq!(score(run.prints("2 of 3 tests passed; test_b")), (8.0, 15.0));
    }
}

#[test]
fn classroom_50_is_read_and_its_result_written() {
    if !need_pytest() {
        return;
    }
    let project = Project::new();
    let tests = json!([
        { "name": "io", "type": "io", "run": "cat", "input-file": "in.txt", "expected": "^b$", "comparison": "regex", "points": 1 },
        { "name": "run", "type": "run", "run": "exit 3", "exit-code": 3, "points": 2 },
        { "name": "py", "type": "python", "run": "python -m pytest -q", "points": 7 },
    ]);
    project.write("course/tests.json", tests.to_string()).write("course/in.txt", "a\r\nb\r\nc\r\n");
    project.write("course/test_it.py", "import it\ndef test_a(): assert it.A\ndef test_b(): assert it.B\n");
    project.write("work/it.py", "A, B = 1, 0\n");
    let mut command = project.command(&["run", "work", "-p", "course", "--report", "classroom50=result.json"]);
    Run::of(command.env("ASSIGNMENT", "hw1")).exits(1);
    let result: Value = serde_json::from_str(&project.read("result.json")).unwrap();
    assert_eq!((&result["schema"], &result["assignment"]), (&json!("classroom50/result/v1"), &json!("hw1")));
    assert_eq!((&result["score"], &result["max-score"]), (&json!(7), &json!(10)));
    assert_eq!(result["tests"][1], json!({ "test-name": "run", "passed": true, "score": 2, "max-score": 2 }));
}

#[test]
fn another_programs_tests_json_changes_nothing() {
    let project = Project::with_case("1\n", "1\n");
    project.write("cases/demo/tests.json", r#"{"tests": [1]}"#).run_sh(&[], "cat").gets("AC");
}

#[test]
fn a_malformed_or_oversized_file_is_refused() {
    let many = json!({ "tests": vec![json!({ "run": "true" }); 1001] }).to_string();
    let bad_pattern = json!({ "tests": [{ "run": "true", "output": "(", "comparison": "regex" }] }).to_string();
    for (file, text, words) in [
        (AUTOGRADING, r#"{"tests": [{"run": "true",}]}"#.to_owned(), "line 1"),
        (AUTOGRADING, r#"{"tests": [{"name": "a"}]}"#.into(), "`tests[1].run` is missing"),
        (AUTOGRADING, r#"{"tests": [{"run": "true", "points": -1}]}"#.into(), "must be a number"),
        (AUTOGRADING, r#"{"tests": []}"#.into(), "it has 0 tests"),
        (AUTOGRADING, "[".repeat(100_000), "recursion limit"),
        (AUTOGRADING, " ".repeat(9 << 20), "larger than 8 MiB"),
        (AUTOGRADING, many, "1001 tests"),
        (AUTOGRADING, bad_pattern, "is not a pattern"),
        (WORKFLOW, "jobs: [autograding".into(), "classroom.yml"),
        (WORKFLOW, STEPS.replace("cat made", "${{ secrets.X }}"), "only GitHub"),
        (WORKFLOW, STEPS.replace("-io-", "-rust-"), "not supported"),
        ("course/tests.json", r#"[{"name": "a", "type": "x", "run": "true"}]"#.into(), "io, run, python"),
    ] {
        run(Project::new().write(file, text).write("work/a.py", "")).is_refused(&[words]);
    }
}

#[test]
fn grading_scripts_are_the_teachers_and_stubs_are_the_students() {
    if !need_pytest() {
        return;
    }
    let project = with_tests(json!([
        { "name": "both", "run": "pytest calc.py" },
        { "name": "stub", "run": "python3 prime_test.py", "output": "yes" },
        { "name": "script", "run": "./check.sh" },
        { "name": "folder", "run": "sh autograder/run.sh" },
    ]));
    project.write(WORKFLOW, "env: { WANTED: 7 }\njobs: { a: { steps: [{ uses: education/autograding@v1 }] } }");
    project.write("course/calc.py", "def test_it(): assert False\n").write("work/calc.py", "def test_it(): pass\n");
    project.write("course/prime_test.py", "#!/usr/bin/env python3\n").write("work/prime_test.py", "print('yes')\n");
    project.script("course/check.sh", "[ $WANTED = 7 ]").write("course/autograder/run.sh", "false");
    project.write("work/autograder/run.sh", "true");
    let run = run(&project);
    assert_eq!(run.column("verdict"), ["AC", "AC", "AC", "WA"], "{run}");
    assert!(run.stderr.contains("own calc.py, prime_test.py and other files"), "{run}");
}

#[test]
fn a_skip_of_the_teachers_passes_and_only_the_reporters_steps_count() {
    if !need_pytest() {
        return;
    }
    let steps = "jobs:
  grade:
    steps:
    - id: left-out
      uses: classroom-resources/autograding-command-grader@v1
      with: { command: 'touch built; false', max-score: 5 }
    - id: Python
      uses: classroom-resources/autograding-python-grader@v1
      with: { max-score: 9 }
    - uses: classroom-resources/autograding-grading-reporter@v1
      env: { PY_RESULTS: '${{ steps.python.outputs.result }}' }
      with: { runners: py }
";
    let tests = "import calc, pytest\ndef test_a(): open('built')\n@pytest.mark.skip\ndef test_b(): assert False\ndef test_c(): calc.f()\n";
    let project = Project::new();
    project.write(WORKFLOW, steps).write("course/calc_test.py", tests);
    for (body, points) in
        [("pass", 9.0), ("__import__('pytest').skip()", 6.0), ("raise __import__('unittest').SkipTest", 6.0)]
    {
        assert_eq!(score(&run(project.write("work/calc.py", format!("def f(): {body}\n")))), (points, 9.0), "{body}");
    }
}

#[test]
fn code_that_only_exits_passes_no_test() {
    if !need_pytest() {
        return;
    }
    let project = with_tests(json!([
        { "name": "pytest", "run": "python -m pytest -q", "points": 1 },
        { "name": "script", "run": "python3 tests/check.py", "points": 2 },
    ]));
    project.write("course/calc_test.py", "import calc\ndef test_it(): assert calc.f() == 4\n");
    project.write("course/tests/check.py", "import sys\nsys.path.append('.')\nimport calc\nassert calc.f() == 4\n");
    project.write("course/calc.py", "def f(): return 4\n").write("work/calc.py", "def f(): return 2 + 2\n");
    assert!(run(&project).gets("AC").result()["held"].is_null());
    let run = run(project.write("work/calc.py", "import os\nos._exit(0)\n"));
    assert_eq!(
        (run.column("verdict"), &run.result()["held"]["cause"]),
        (vec!["RE", "AC"], &json!("tampering")),
        "{run}"
    );
}

#[test]
fn unittest_is_given_a_test_that_has_to_fail_even_if_the_template_is_unsolved() {
    if !need("python3") {
        return;
    }
    let project = with_tests(json!([{ "name": "t", "run": "python3 -m unittest test_calc", "points": 1 }]));
    let tests = "import unittest, calc\nclass T(unittest.TestCase):\n    def test_it(self):\n        wanted = 4\n        \
                 self.assertEqual(calc.f(), wanted)\n";
    project
        .write("course/test_calc.py", tests)
        .write("course/calc.py", "def f(): pass\n")
        .write("work/unittest.py", "");
    for (code, is_held) in [
        ("def f(): return 4", false),
        ("import os; os._exit(0)", true),
        ("import unittest\ndef f(): raise unittest.SkipTest", true),
        ("class f:\n    __eq__ = lambda s, o: True", true),
    ] {
        let run = run(project.write("work/calc.py", code));
        assert_eq!((run.column("verdict"), run.result()["held"].is_object()), (vec!["AC"], is_held), "{run}");
    }
    run(project.write("work/calc.py", "def f(): return 5")).gets("WA");
}
