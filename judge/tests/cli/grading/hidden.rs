//! Which cases are hidden, and that a mistake in saying so stops all that students would read.

use serde_json::json;

use super::*;

const GRADESCOPE: &str = "--report=gradescope=scope.json";

/// All that student `s2` is shown, on their page and by Gradescope.
fn shown_to_students(project: &Project) -> String {
    project.read("graded/feedback/s2.html") + &project.read("scope.json")
}

fn hidden_cases(run: &Run) -> Vec<&str> {
    run.cases().iter().filter(|case| case["hidden"] == true).map(|case| case["name"].as_str().unwrap()).collect()
}

#[test]
fn a_secret_folder_is_hidden_at_any_depth() {
    let project = Project::new();
    for name in ["a/b/Secret/c/1", "secretary/1", "tests/sample/1", "tests/secret/1"] {
        project.case(name, "", "");
    }
    for settings in ["", "hidden = ['secret']", "hidden = ['SECRET/']"] {
        let run = project.write("cases/demo/problem.toml", settings).run_sh(&[], "true");
        assert_eq!(hidden_cases(&run), ["a/b/Secret/c/1", "tests/secret/1"], "{settings}");
        assert!(!run.stderr.contains("warning"), "{run}");
    }
    // Here the word is not part of the case's name.
    assert_eq!(hidden_cases(&project.run_sh(&["-p", "cases/demo/tests/secret"], "true")), ["1"]);
    project.write("cases/demo/problem.toml", "cases = 'tests/secret'");
    assert_eq!(hidden_cases(&project.run_sh(&[], "true")), ["1"]);
}

#[test]
fn a_folder_above_the_problem_hides_nothing() {
    let project = Project::new();
    project.write("secret/course/sum/1.in", "").write("secret/course/sum/1.ans", "");
    assert_eq!(hidden_cases(&project.run_sh(&["-p", "secret/course/sum"], "true")), [""; 0]);
}

#[test]
fn a_pattern_that_fits_nothing_is_an_error_for_students_and_a_warning_for_staff() {
    for file in ["judge.toml", "cases/demo/problem.toml"] {
        let project = class();
        let rest = if file == "judge.toml" { project.read(file) } else { String::new() };
        project.write(file, format!("hidden = ['secret/1', 'secrte/*']\n{rest}"));
        let words = [file, "`secrte/*`", "sample/1", "Students could see"];
        grade(&project, &[]).is_refused(&words);
        grade(&project, &["--dry-run"]).is_refused(&words);
        for command in [&["run", "class/s2.sh"][..], &["verify"], &["stress", "class/s2.sh"]] {
            project.judge(&[command, &[GRADESCOPE]].concat()).is_refused(&words);
        }

        for shard in ["1", "2"] {
            let flags = [format!("--shard={shard}/2"), format!("--report={shard}.json")];
            let run = project.judge(&["run", "class/s1.sh", &flags[0], &flags[1]]);
            assert!(run.exits(0).stderr.contains(&format!("warning: {file}: no case matches `secrte/*`")), "{run}");
        }
        let merged = project.judge(&["report", "1.json", "2.json", "--report=all.json"]);
        assert_eq!(merged.exits(0).stderr.matches("secrte").count(), 1, "{merged}");
        project.judge(&["report", "all.json", GRADESCOPE]).is_refused(&words);
        assert!(!project.path("graded").exists() && !project.path("scope.json").exists());
    }
}

#[test]
fn a_pattern_of_the_project_may_fit_a_problem_that_was_not_asked_for() {
    let project = class();
    project.write("judge.toml", format!("hidden = ['secret', 'large']\n{}", project.read("judge.toml")));
    project.write("cases/broken/problem.toml", "?");
    grade(&project, &["-p", "demo"]).is_refused(&["`large`", "cases/broken cannot be opened"]);
    project.write("cases/other/large/1.in", "").write("cases/other/large/1.ans", "");
    let run = grade(&project, &["-p", "demo"]);
    assert!(!run.exits(0).stderr.contains("warning"), "{run}");
}

#[test]
fn students_read_the_team_message_and_never_the_judge_message() {
    let for_staff = "echo FORSTAFF > $3/judgemessage.txt";
    for (role, script, expected) in [
        ("checker", "exit 43", "rejected by the checker"),
        ("checker", "echo too low > $3/teammessage.txt; exit 43", "too low"),
        ("checker", "echo well done > $3/teammessage.txt; exit 42", "well done"),
        ("interactor", "echo 2; read n; exit 43", "rejected by the interactor"),
        ("passes = 2\nchecker", "echo too low > $3/teammessage.txt; exit 43", "pass 1: too low"),
    ] {
        let project = class();
        project.write("cases/demo/problem.toml", format!("{role} = 'check.sh'\nprotocol = 'icpc'"));
        project.write("cases/demo/check.sh", format!("{for_staff}; {script}"));
        // The second time, the results come from the journal; the third time, from the results file.
        for command in [&["grade", "class"][..], &["grade", "class"], &["report", "graded/results.json"]] {
            project.judge(&[command, &["--out=graded", GRADESCOPE]].concat()).exits(0);
            assert!(project.read("graded/scoreboard.html").contains("FORSTAFF"));
            for shown in [project.read("graded/feedback/s2.html"), project.read("scope.json")] {
                assert!(shown.contains(expected) && !shown.contains("FORSTAFF"), "{script}: {shown}");
            }
        }
    }
}

#[test]
fn a_counterexample_shows_neither_the_judge_message_nor_a_hidden_case() {
    let project = class();
    let tools = "checker = 'check.sh'\nprotocol = 'icpc'\ngenerator = 'generate.sh'\nreference = '../../class/s1.sh'";
    project.write("cases/demo/problem.toml", tools).write("cases/demo/generate.sh", "echo 31");
    let check = "echo FORSTAFF > $3/judgemessage.txt; cmp -s - $2 && exit 42; exit 43";
    project.write("cases/demo/check.sh", check).case("secret/3", "4321\n", "8642\n");
    grade(&project, &["--counterexamples", GRADESCOPE]).exits(0);
    let shown = shown_to_students(&project);
    assert!(shown.contains("961") && !shown.contains("FORSTAFF"), "{shown}");

    project.judge(&["stress", "class/s2.sh", "--from", "secret/3", GRADESCOPE]).exits(1).prints("8642");
    let shown = project.read("scope.json");
    assert!(!shown.contains("4321") && !shown.contains("8642"), "{shown}");
}

#[test]
fn results_of_the_first_release_keep_their_secrets_too() {
    let case = |name: &str, verdict: &str, message: &str| json!({"name": name, "verdict": verdict, "cpu_ms": 1, "wall_ms": 1, "memory_kib": 1, "message": message});
    let cases = [
        case("sample/1", "WA", "too low | FORSTAFF"),
        case("sample/2", "AC", "FORSTAFF"),
        case("sample/3", "RE", "exit code 9"),
        case("tests/secret/1", "RE", "FORSTAFF"),
    ];
    let judgement = json!({
        "submission": "s2", "problem": "demo", "verdict": "WA", "score": 25, "max_score": 100, "student": {"id": "s2"},
        "compare": "ICPC checker", "counterexample": {"verdict": "WA", "message": "FORSTAFF"}, "cases": cases,
    });
    let project = Project::new();
    let stored = json!({"format": 1, "command": "grade", "sandbox": "off", "results": [judgement]});
    project.write("old.json", stored.to_string());
    // The second file is the first as this judge writes it.
    for file in ["old.json", "graded/results.json"] {
        project.judge(&["report", file, "--out=graded", GRADESCOPE]).exits(0);
        let shown = shown_to_students(&project);
        assert!(shown.contains("exit code 9") && !shown.contains("FORSTAFF"), "{shown}");
        assert!(project.read("graded/scoreboard.html").contains("too low | FORSTAFF"));
    }
}
