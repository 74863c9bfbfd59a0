//! Gradescope's autograders.

use super::{check_class, feedback, project_with, standings};
use crate::support::{Project, skip, tiers};

const IMPORTS: &str = "import unittest, calc\nfrom gradescope_utils.autograder_utils.decorators import *\n\
                       from gradescope_utils.autograder_utils.files import *\n";
const TESTS: &str = r#"
class Test(unittest.TestCase):
    @weight(2)
    @number("1.1")
    def test_a(self):
        """Halves 4"""
        self.assertEqual(calc.half(4), 2)
    @partial_credit(4)
    def test_b(self, set_score=None):
        set_score(calc.half(8))
    @weight(1)
    @hide_errors("try more")
    def test_c(self):
        self.assertEqual(calc.half(6), 3, "SECRET")
    def test_d(self):
        self.assertEqual(check_submitted_files(["calc.py"]), [])
    @leaderboard("speed")
    def test_e(self, set_leaderboard_value=None):
        set_leaderboard_value(1)
"#;
const HIDDEN: &str = r#"
class Test(unittest.TestCase):
    @weight(3)
    @visibility("hidden")
    def test_z(self):
        """Halves SECRET"""
        self.assertEqual(calc.half(2), 1)
"#;
const RIGHT: &str = "def half(n): return n // 2";
const WRONG: &str = "def half(n): return 1";

/// The template's autograder, with other tests and no solution.
fn autograder(more_script: &str) -> Option<Project> {
    let project = project_with("gradescope_utils", Some("gradescope"))?;
    let script = format!("cd /autograder/source\r\ncp ../submission/calc.py .\r\n{more_script}python3 run_tests.py");
    project.write("cases/demo/run_autograder", script);
    project.write("cases/demo/run_tests.py", project.read("cases/stack/run_tests.py"));
    project.write("cases/demo/tests/test_a.py", [IMPORTS, TESTS].concat());
    project.write("cases/demo/tests/test_z.py", [IMPORTS, HIDDEN].concat());
    std::fs::remove_dir_all(project.path("cases/stack")).unwrap();
    Some(project)
}

fn has_namespaces() -> bool {
    let is_there = tiers().contains(&"namespaces");
    if !is_there {
        skip("the namespaces tier does not work");
    }
    is_there
}

#[test]
fn the_template_works_and_so_does_its_kit() {
    let Some(project) = project_with("gradescope_utils", Some("gradescope")) else { return };
    let graded = project.judge_with_report("grade", &["submissions"]);
    assert_eq!(standings(&graded), ["sample-right 10 AC AC AC", "sample-wrong 6 AC AC WA"], "{graded}");
    project.judge(&["kit", "--out", "kit"]).exits(0).omits("test_large");
    project.write("cases/stack/my_solution.py", "").write("cases/stack/deploy_key", "");
    std::fs::remove_file(project.path("cases/stack/tests/test_large.py")).unwrap();
    project
        .write("cases/stack/run_autograder", project.read("cases/stack/run_autograder") + "echo the judge is done\n");
    project.judge(&["kit", "--out", "whole"]).exits(0).omits("my_solution").omits("deploy_key");
    assert_eq!(project.run(&["submissions/sample-wrong", "-p", "kit/cases/stack"]).gets("WA").result()["score"], 2.0);
}

#[test]
fn the_decorators_give_points_and_names_and_hide_what_they_say() {
    let Some(project) = autograder("") else { return };
    let rows = [("right", RIGHT, "10 AC AC AC AC AC"), ("wrong", WRONG, "4 WA WA WA AC AC")];
    assert!(!check_class(&project, "calc.py", &rows).stderr.contains("is run as it is"));
    let page = feedback(&project, "wrong");
    assert!(page.contains("1.1 Halves 4") && page.contains("try more") && !page.contains("SECRET"), "{page}");

    // The teacher's copy stands in for nobody's.
    project.write("cases/demo/calc.py", RIGHT).write("other.txt", "");
    assert_eq!(project.run(&["class/wrong"]).result()["score"], 4.0);
    assert_eq!(project.run(&["other.txt"]).result()["score"], 0.0);

    project.problem("[tests]\nframework = 'pytest'\nfiles = ['tests/']\n[points]\n'*test_b' = 8");
    let result = project.run(&["class/wrong"]).result().clone();
    assert_eq!([&result["score"], &result["max_score"]], [5.0, 14.0]);
}

#[test]
fn a_glob_brings_the_students_helpers_and_needs_no_solution() {
    let Some(project) = autograder("cp -r /autograder/submission/* /autograder/source # All of it.\n") else { return };
    let script = "\u{feff}\"\"\"Runs.\"\"\"\nimport unittest\n\
                  all = unittest.TestLoader().discover(\n  './tests', # Here.\n)\n\
                  JSONTestRunner(visibility=\"hidden\").run(all)";
    project.write("cases/demo/run_tests.py", script.replace('\n', "\r\n"));
    project.write("own/calc.py", "from helper import half").write("own/helper.py", RIGHT);
    let run = project.run(&["own"]);
    assert!(run.gets("AC").cases().iter().all(|case| case["hidden"] == true) && !run.stderr.contains("as it is"));
}

#[test]
fn an_unusual_script_runs_as_it_is_with_the_same_scores() {
    let Some(project) = autograder("touch made\n").filter(|_| has_namespaces()) else { return };
    let rows = [
        ("right", RIGHT, "10 AC AC AC AC AC AC"),
        ("wrong", WRONG, "4 WA WA WA AC AC AC"),
        ("exits", "import os; os._exit(0)", "0 RE RE RE RE RE RE"),
    ];
    assert!(check_class(&project, "calc.py", &rows).stderr.contains("because it has the line `touch made`"));
    assert!(!feedback(&project, "wrong").contains("SECRET"));
    project.run(&["class/right", "--sandbox", "off"]).is_refused(&["namespaces"]);
}

#[test]
fn a_total_wins_and_the_maximum_is_the_solutions() {
    if !has_namespaces() {
        return;
    }
    let project = Project::new();
    let script =
        "#!/bin/bash\ntest -f submission_metadata.json && cp submission/out.txt /autograder/results/results.json";
    project.write("cases/demo/run_autograder", script).write("cases/demo/setup.sh", "touch /never");
    let tests =
        |score: &str| format!(r#""tests": [{{"name": "a", "score": {score}, "max_score": 5, "output": "why"}}]"#);
    project.write("out.txt", "{\"score\": 7}");
    project.run(&["out.txt"]).is_refused(&["solutions/accepted/", "touch /never"]);

    project.write("cases/demo/solutions/accepted/all/out.txt", format!("{{{}}}", tests("5")));
    let rows = [
        ("part", format!("{{{}}}", tests("\"2.5\"")), "2.5 WA AC"),
        ("late", format!("{{\"score\": 4, {}}}", tests("5")), "4 AC WA"),
        ("none", "{\"score\": 0}".into(), "0 WA AC"),
        ("broken", "{".into(), "0 RE RE"),
    ];
    let run = check_class(&project, "out.txt", &rows);
    assert!(run.report["results"].as_array().unwrap().iter().all(|result| result["max_score"] == 5.0));
    assert!(project.read("graded/feedback/part.html").contains("why"));
    project.write("out.txt", r#"{"tests": [{"name": "b", "score": 9, "max_score": 9}]}"#);
    project.run(&["out.txt"]).gets("JE");

    project.write("cases/demo/run_autograder", format!("{script}\nabsent-tool"));
    project.run(&["out.txt"]).is_refused(&["absent-tool"]);
}

#[test]
fn an_autograder_in_a_folder_beside_plain_cases_is_not_the_problem() {
    let project = Project::with_case("7", "7");
    project.write("cases/demo/old/run_autograder", "exit 1").run_sh(&[], "cat").gets("AC");
}
