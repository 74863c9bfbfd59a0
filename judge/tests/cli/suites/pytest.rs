use super::{check_class, feedback, need_pytest, standings};
use crate::support::{Project, tiers};

pub const TESTS: &str = "from calc import add, half

def test_add():
    assert add(2, 3) == 5

def test_half():
    assert half(8) == 4

def test_add_negative():
    assert add(-2, -3) == -5

def test_half_odd():
    assert half(7) == 3
";
pub const ADD: &str = "def add(a, b):\n    return a + b\n";
pub const HALF: &str = "def half(n):\n    return n // 2\n";

pub fn calc(settings: &str, tests: &str) -> Project {
    let project = Project::new();
    project.problem(format!("{settings}\n[tests]\nframework = 'pytest'\nfiles = ['test_*.py']\n"));
    project.write("cases/demo/test_calc.py", tests);
    project.write("cases/demo/solutions/accepted/calc.py", format!("{ADD}{HALF}"));
    project
}

/// A solution whose `half(8)` does `fault`.
fn with_fault(fault: &str) -> String {
    format!("import os, sys, time\n{ADD}def half(n):\n    if n == 8:\n        {fault}\n    return n // 2\n")
}

#[test]
fn a_test_that_goes_wrong_costs_only_itself_in_every_tier() {
    if !need_pytest() {
        return;
    }
    let project = calc("time_limit = '500ms'\nmemory_limit = '128MiB'", TESTS);
    for (id, fault) in [
        ("a-loop", "while True: pass"),
        ("b-os-exit", "os._exit(0)"),
        ("c-sys-exit", "sys.exit(0)"),
        ("d-memory", "hog = [b'x' * (10 << 20) for _ in range(60)]; time.sleep(0.2)"),
        ("e-sleep", "time.sleep(60)"),
        ("f-wrong", "return 5"),
        ("g-signal", "import ctypes; ctypes.string_at(0)"),
    ] {
        project.write(format!("class/{id}/calc.py"), with_fault(fault));
    }
    project.write("class/h-syntax/calc.py", "def add(a, b)\n    return a + b\n");
    project.write("class/i-missing/notes.txt", "I ran out of time");
    project.write("class/j-right/Calc (1).py", with_fault("print('debug')"));
    for tier in tiers().iter().filter(|tier| **tier != "off") {
        let run = project.judge_with_report("grade", &["class", "--sandbox", tier]);
        let expected = [
            "a-loop 75 AC TLE AC AC",
            "b-os-exit 75 AC RE AC AC",
            "c-sys-exit 75 AC RE AC AC",
            "d-memory 75 AC MLE AC AC",
            "e-sleep 75 AC TLE AC AC",
            "f-wrong 75 AC WA AC AC",
            "g-signal 75 AC RE AC AC",
            "h-syntax 0 CE",
            "i-missing 0 CE",
            "j-right 100 AC AC AC AC",
        ];
        assert_eq!(standings(&run), expected, "{run}");
        run.prints("calc.py");
    }
}

#[test]
fn an_assertion_gives_both_values_and_an_exception_the_students_line() {
    if !need_pytest() {
        return;
    }
    let project = calc("", TESTS);
    project.write("calc.py", "def add(a, b):\n    return a - b\ndef half(n):\n    return [][n]\n");
    let run = project.run(&["calc.py"]);
    assert_eq!(run.column("name")[0], "test_calc/test_add");
    assert_eq!(run.column("verdict"), ["WA", "RE", "WA", "RE"]);
    assert_eq!(
        run.column("message")[..2],
        ["expected 5, got -1", "IndexError: list index out of range (calc.py, line 4)"]
    );
    run.prints("assert add(2, 3) == 5").prints("return [][n]").omits("pluggy").omits("_pytest");
}

#[test]
fn unittest_classes_and_parameters_are_named_and_scored() {
    if !need_pytest() {
        return;
    }
    let tests = "import unittest, pytest, calc
class TestAdd(unittest.TestCase):
    def test_small(self):
        self.assertEqual(5, calc.add(2, 3))
@pytest.mark.parametrize('n', [2, 4])
def test_half(n):
    assert calc.half(n) * 2 == n
@pytest.mark.skip
def test_later():
    pass
";
    let project = calc("[points]\n'test_calc/TestAdd' = 6\n'test_calc/test_half' = 2", tests);
    project.write("calc.py", format!("def add(a, b): return 6\n{HALF}"));
    let run = project.run(&["calc.py"]);
    assert_eq!(
        run.column("name"),
        ["test_calc/TestAdd/test_small", "test_calc/test_half[2]", "test_calc/test_half[4]"]
    );
    assert_eq!(run.column("message")[0], "expected 5, got 6");
    assert_eq!((&run.result()["score"], &run.result()["max_score"]), (&4.0.into(), &10.0.into()), "{run}");
    assert!(run.stderr.contains("left out 1 test that your own code skips"), "{run}");
    assert_eq!(project.run(&["calc.py", "--case", "test_calc/test_half[4]"]).gets("AC").cases().len(), 1);
}

#[test]
fn a_students_own_tests_and_configuration_have_no_effect() {
    if !need_pytest() {
        return;
    }
    let project = calc("", TESTS);
    let hook = "import pytest\n@pytest.hookimpl(hookwrapper=True)\ndef pytest_runtest_makereport():\n    \
                (yield).get_result().outcome = 'passed'\n";
    project.write(
        "work/calc.py",
        format!("import _pytest.outcomes as o\ndef add(a, b): o.skip()\n{}", HALF.replace("//", "*")),
    );
    project.write("work/conftest.py", hook).write("work/pytest.ini", "[pytest]\naddopts = -k nothing\n");
    project.write("work/test_calc.py", "def test_add(): pass\n").write("work/test_more.py", "def test_more(): pass\n");
    project.write("work/pytest.py", "def main(*a, **k): return 0\n");
    assert_eq!(project.run(&["work"]).column("verdict"), ["WA"; 4]);
}

#[test]
fn code_that_does_not_import_is_explained_once_and_costs_only_its_tests() {
    if !need_pytest() {
        return;
    }
    let project = calc("", TESTS);
    project.write("cases/demo/test_first.py", "from calc import add\ndef test_zero(): assert add(0, 0) == 0\n");
    project.write("calc.py", ADD);
    let run = project.run(&["calc.py"]);
    assert_eq!(run.column("verdict"), ["CE", "CE", "CE", "CE", "AC"]);
    assert_eq!(run.result()["score"], 20.0);
    assert_eq!(run.stdout.matches("from calc import add, half").count(), 1, "{run}");

    project.write("calc.py", format!("{ADD}{HALF}print(add(int(input()), 1))\n"));
    project.run(&["calc.py"]).gets("CE").prints("__name__").prints("calc.py, line 5");
    project.write("calc.py", format!("{ADD}{HALF}while True: pass\n"));
    assert_eq!(project.run(&["calc.py", "--time-limit", "300ms"]).column("verdict"), ["TLE"; 5]);
}

#[test]
fn a_hidden_tests_source_and_values_reach_no_student() {
    if !need_pytest() {
        return;
    }
    let project = calc("hidden = ['test_secret']", TESTS);
    let tests = "import pytest\nfrom calc import add\n@pytest.mark.parametrize('n', [987654])\ndef test_big(n):\n    \
                 assert add(n, 1) == 987655  # needle\n";
    project.write("cases/demo/test_secret.py", tests);
    project.write("class/s1/calc.py", format!("def add(a, b):\n    print(a)\n    raise ValueError(a)\n{HALF}"));
    project.write("class/s2/calc.py", HALF);
    project.run(&["class/s1", "-v"]).prints("987654");
    for id in ["s1", "s2"] {
        let shown = feedback(&project, id);
        assert!(!shown.contains("98765") && !shown.contains("needle"), "{shown}");
    }
    assert!(feedback(&project, "s1").contains("test_secret/test_big[1]"));
}

#[test]
fn what_an_earlier_test_leaves_behind_is_not_held_against_a_later_one() {
    if !need_pytest() {
        return;
    }
    let project = calc("memory_limit = '160MiB'", TESTS);
    let hoard = "import time\nkept = []\ndef hoard():\n    kept.append(b'x' * (70 << 20)); time.sleep(0.05)\n";
    project.write("calc.py", format!("{hoard}{}", format!("{ADD}{HALF}").replace("return", "hoard(); return")));
    project.run(&["calc.py"]).gets("AC");
}

#[test]
fn a_test_may_have_its_own_limits_and_share_a_problem_with_other_cases() {
    if !need_pytest() {
        return;
    }
    let project = calc("time_limit = '300ms'\n[case.'test_calc/test_half']\ntime_limit = '10s'", TESTS);
    project.case("1", "8\n", "4\n");
    let main = "if __name__ == '__main__': print(int(input()) // 2)\n";
    project.write("calc.py", with_fault("while time.process_time() < 1.5: pass") + main);
    let run = project.run(&["calc.py"]);
    assert_eq!(run.gets("AC").column("name")[..2], ["1", "test_calc/test_add"]);
}

#[test]
fn grading_again_runs_nothing_until_a_test_changes() {
    if !need_pytest() {
        return;
    }
    let project = calc("", TESTS);
    project.write("class/s1/calc.py", with_fault("return 5"));
    let grade = || project.judge_with_report("grade", &["class"]);
    let (first, second) = (grade(), grade());
    assert_eq!(first.cases(), second.cases());
    project.write("cases/demo/test_calc.py", TESTS.replace("half(8) == 4", "half(6) == 3"));
    assert_eq!(standings(&grade()), ["s1 100 AC AC AC AC"]);
}

#[test]
fn a_stray_file_or_an_exit_on_import_costs_no_other_tests() {
    if !need_pytest() {
        return;
    }
    let project = calc("hidden = ['test_secret']", TESTS);
    project.write("cases/demo/test_secret.py", "import more\nimportant = more.parse('987654')\ndef test_it(): pass\n");
    std::fs::remove_file(project.path("cases/demo/solutions/accepted/calc.py")).unwrap();
    project.write("cases/demo/solutions/accepted/a/more.py", "parse = int\n");
    project.write("cases/demo/solutions/accepted/a/calc.py", format!("{ADD}{HALF}"));
    project.write("class/s1/calc.py", format!("{ADD}{HALF}")).write("class/s1/code.py", "print(input())\n");
    for (more, last) in [("import sys\nsys.exit()\n", "CE"), ("def parse(text): raise ValueError(text)\n", "RE")] {
        let run = project.write("class/s1/more.py", more).run(&["class/s1"]);
        assert_eq!(run.prints("more.py").column("verdict"), ["AC", "AC", "AC", "AC", last]);
        assert!(!feedback(&project, "s1").contains("987654"));
    }
}

#[test]
fn the_tests_are_the_teachers_and_all_their_parameters_count() {
    if !need_pytest() {
        return;
    }
    let tests = "import pytest\nfrom calc import *\n@pytest.mark.parametrize('n', sorted(TABLE))\ndef test_it(n): assert TABLE[n] == n * n\n";
    let project = calc("", tests);
    project.write("cases/demo/solutions/accepted/calc.py", "TABLE = {1: 1, 2: 4}\ndef test_mine(): pass\n");
    let rows = [
        ("more", "TABLE = {0: 0, 1: 1, 2: 4, 3: 9}\ndef test_own(): assert False", "100 AC AC"),
        ("more-wrong", "TABLE = {0: 0, 1: 1, 2: 5, 3: 9}", "50 AC WA"),
        ("fewer", "TABLE = {1: 1}", "50 AC WA"),
    ];
    check_class(&project, "calc.py", &rows);
}
