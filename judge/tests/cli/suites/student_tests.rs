//! `[student_tests]`: students' tests are graded by the bugs that they catch.

use super::{check_class, feedback, need_junit, need_pytest};
use crate::support::{Project, need};

const RIGHT: &str = "# PLANTED\ndef double(x):\n    return x + x\n";
const BOTH: &str = "def test_zero(): assert double(0) == 0\ndef test_three(): assert double(3) == 6\n";

fn project() -> Project {
    let project = Project::new();
    project.problem("time_limit = '0.2s'\n[student_tests]\nframework = 'pytest'\nfiles = ['test_*.py']");
    project.write("cases/demo/solutions/accepted/calc.py", RIGHT);
    project.write("cases/demo/solutions/wrong_answer/at_zero/calc.py", RIGHT.replace("x + x", "x + x or 1"));
    project.write("cases/demo/solutions/wrong_answer/squares.py", RIGHT.replace('+', "*"));
    project
}

#[test]
fn each_wrong_solution_is_a_case_and_none_is_shown() {
    if !need_pytest() {
        return;
    }
    let project = project();
    let tests = |body: &str| {
        format!("import calc, os, pytest\nfrom calc import double\nSOURCE = open(calc.__file__).read()\n{body}")
    };
    let reads = "@pytest.mark.parametrize('text', [SOURCE])\ndef test_reads(text): print(text); assert False, text\n\
                 globals()['test_' + SOURCE[2:9]] = lambda: 1 / 0";
    project.write("class/own-code/calc.py", "def double(x): return 0");
    project.write(
        "class/own-code/conftest.py",
        "import pytest, values\n@pytest.fixture\ndef three(): return values.THREE",
    );
    project.write("class/own-code/values.py", "THREE = 3").write("class/own-code/latest.py", "(");
    project.write("class/own-code/more/test_more.py", "def test_more(three): assert three == 3");
    let run = check_class(
        &project,
        "test_calc.py",
        &[
            ("own-code", tests(BOTH), "100 AC AC"),
            ("half", tests("def test_three(): assert double(3) == 6"), "50 WA AC"),
            (
                "by-name",
                tests("def test_name(): assert 'calc.py' in os.listdir() and len(os.listdir()) < 6"),
                "0 WA WA",
            ),
            ("reads", tests(reads), "0 WA WA"),
            ("raises", tests("raise Exception(SOURCE)"), "0 CE"),
            ("exits", tests("def test_exits(): os._exit(1)"), "0 WA WA"),
            ("none", tests(""), "0 WA WA"),
        ],
    );
    assert!(!run.report.to_string().contains("PLANTED"), "{run}");
    let shown = feedback(&project, "reads");
    assert!(shown.contains("2 tests did not: test_reads") && !shown.contains("PLANTED"), "{shown}");
    assert!(project.read("graded/feedback/raises.html").contains("test_calc.py, line 4"));

    // The grades follow the solutions, and one that does not load would be caught by any test.
    project.write("cases/demo/solutions/wrong_answer/squares.py", RIGHT.replace("x + x", "6 if x else 0"));
    let again = project.judge_with_report("grade", &["class"]);
    assert!(super::standings(&again).contains(&"own-code 50 AC WA".to_owned()), "{again}");
    project.write("cases/demo/solutions/wrong_answer/squares.py", "def double(");
    project.judge(&["grade", "class"]).is_refused(&["wrong_answer/squares.py", "does not compile or load"]);
}

#[test]
fn a_kit_runs_the_tests_on_the_students_code_and_harden_supplies_the_bugs() {
    if !need_pytest() {
        return;
    }
    let project = Project::new();
    project.judge(&["init", "--template", "student-tests"]).exits(0);
    project.judge(&["kit", "--out", "kit"]).exits(0).omits("solutions").omits("test_stack.py");
    let right = project.read("cases/stack/solutions/accepted/stack.py");
    let check = ["run", "submissions/sample-right", "-p", "kit/cases/stack"];
    std::fs::create_dir(project.path("submissions/sample-right/tests")).unwrap();
    let [flat, nested] =
        ["", "tests/"].map(|inner| project.path(format!("submissions/sample-right/{inner}test_stack.py")));
    std::fs::rename(flat, nested).unwrap();
    project.write("submissions/sample-right/stack.py", &right).judge(&check).exits(0);
    project.write("submissions/sample-right/stack.py", right.replace("pop()", "pop(0)")).judge(&check).exits(1);

    std::fs::remove_dir_all(project.path("cases/stack/solutions/wrong_answer")).unwrap();
    project.judge(&["grade", "submissions"]).is_refused(&["no wrong solutions", "judge harden --write"]);
    project.judge(&["harden", "--write"]).exits(0).prints("mutant-001");
    project.judge(&["run"]).exits(0);
    project.judge(&["harden"]).exits(0).omits("mutant-0");
}

#[test]
fn java_solutions_get_one_name_and_a_hang_is_a_catch() {
    if !need_junit() {
        return;
    }
    let project = Project::new();
    project.problem("time_limit = '0.2s'\n[student_tests]\nframework = 'junit'\nfiles = ['*Test.java']");
    let calc = |body: &str| format!("public class Calc {{ static int twice(int x) {{ {body} }} }}");
    project.write("cases/demo/solutions/accepted/Calc.java", calc("return x + x;"));
    project.write("cases/demo/solutions/wrong_answer/Hangs.java", calc("while (true);"));
    let test = "class CalcTest { @org.junit.jupiter.api.Test void calls() { Calc.twice(1); } }";
    project.write("CalcTest.java", test).judge_with_report("run", &["CalcTest.java"]).gets("AC");
}

#[test]
fn tests_keep_their_folder_and_their_titles() {
    if !need("node") {
        return;
    }
    let project = Project::new();
    project.problem("[student_tests]\nframework = 'node'\nfiles = ['*.test.js']");
    project.write("cases/demo/solutions/accepted/calc.js", "exports.half = 0.5");
    project.write("cases/demo/solutions/wrong_answer/floors.js", "exports.half = 0").write("work/calc.js", "");
    let run = |value: &str| {
        let check = format!("require('node:assert').equal(require('../calc').half, {value})");
        project
            .write("work/test/calc.test.js", format!("require('node:test')('is 1/2 [x]', () => {check})"))
            .run(&["work"])
    };
    run("0.5").gets("AC");
    run("1").prints("did not: is 1/2 [x]");
}
