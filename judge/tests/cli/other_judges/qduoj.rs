//! QDUOJ's exports and folders of data. The task is to echo the input.

use serde_json::{Value, json};

use crate::support::{Project, need, saved_variants};

fn export(changes: Value) -> Project {
    let mut keys = json!({
        "display_id": "A", "title": "Echo", "description": {"format": "html", "value": "<p>Again.</p>"}, "tags": [],
        "time_limit": 5000, "memory_limit": 128, "rule_type": "OI", "spj": null, "template": {}, "answers": [],
        "samples": [{"input": "5", "output": "five"}],
        "test_case_score": [
            {"score": 30, "input_name": "1.in", "output_name": "1.out"},
            {"score": 70, "input_name": "2.in", "output_name": "2.out"},
        ],
    });
    keys.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let project = Project::new();
    for (name, text) in [("1.in", "1\n1\n"), ("1.out", "1\r\n1\r\n"), ("2.in", "2\n"), ("2.out", "2")] {
        project.write(format!("cases/echo/testcase/{name}"), text);
    }
    project.write("cases/echo/problem.json", format!("{keys:#}\n"));
    project
}

#[test]
fn only_the_end_of_the_output_is_trimmed_and_samples_do_not_count() {
    let project = export(json!({}));
    for (_, bytes) in saved_variants(&project.read("cases/echo/problem.json")) {
        project.write("cases/echo/problem.json", bytes).run_sh(&[], "cat; echo ' '").gets("AC");
    }
    assert_eq!(project.run_sh(&[], "sed 's/$/ /'").gets("WA").result()["score"], 70.0);
    project.run_sh(&[], "cat; echo note >&2").gets("WA");
    assert_eq!(export(json!({"rule_type": "ACM"})).run_sh(&[], "echo 2").result()["score"], 50.0);
}

#[test]
fn a_checker_needs_no_answers_and_templates_surround_submissions_and_solutions() {
    if !need("gcc") || !need("python3") {
        return;
    }
    let code = "#include <stdio.h>\nint main(int n, char **v) { return fgetc(fopen(v[2], \"r\")) != 'y'; }";
    let project = export(json!({
        "spj": {"language": "C", "code": code},
        "test_case_score": [{"score": 1, "input_name": "1.in", "output_name": "-"}, {"score": 1, "input_name": "2.in"}],
        "template": {"Python3": {"prepend": "", "template": "word = ", "append": "print(word)"}},
        "answers": [{"language": "Python3", "code": "word = 'yes'"}],
    }));
    project.judge(&["verify"]).exits(0).prints("solutions/1.py");
    project.write("mine.py", "word = 'no'").run(&["mine.py"]).gets("WA");
    project.write("mine.py", "word = 'y'").run(&["mine.py"]).gets("AC");
    project.judge(&["kit", "--out", "kit"]).is_refused(&["its grader"]);
}

#[test]
fn data_has_no_limits_and_no_checker() {
    let project = Project::with_case("7", "7");
    project.write("cases/demo/a.in", "8").write("cases/demo/a.out", "8");
    project.write("cases/demo/info", r#"{"test_cases": {"1": {"input_name": "a.in", "output_name": "a.out"}}}"#);
    let run = project.run_sh(&[], "cat");
    assert!(run.gets("AC").column("name") == ["a"] && run.stderr.contains("--time-limit"), "{run}");
    project.write("cases/demo/info", r#"{"spj": true, "test_cases": {"1": {"input_name": "a.in"}}}"#);
    project.run_sh(&[], "cat").is_refused(&["`spj`", "spj.cpp"]);
}

#[test]
fn what_could_change_a_grade_is_refused() {
    for (changes, cause) in [
        (json!({"partial": true}), "`partial`"),
        (json!({"test_case_score": [{"score": 1, "input_name": "../problem.json"}]}), "outside"),
        (json!({"test_case_score": [{"score": 1, "input_name": "1.in", "output_name": "1.out"}]}), "no score for 2.in"),
    ] {
        export(changes).run_sh(&[], "cat").is_refused(&["problem.json", cause]);
    }
}
