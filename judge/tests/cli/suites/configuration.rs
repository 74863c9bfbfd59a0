use super::need_pytest;
use super::pytest::{ADD, HALF, TESTS, calc};
use crate::support::{Project, saved_variants};

#[test]
fn stubs_that_fail_or_exit_give_the_list_of_tests() {
    if !need_pytest() {
        return;
    }
    let project = Project::new();
    project.problem("[tests]\nframework = 'pytest'\nfiles = ['test_calc.py']");
    project
        .write("cases/demo/test_calc.py", "from calc import f\ndef test_a(): assert f(1)\ndef test_b(): assert f(0)");
    project.write("mine.py", "def f(x): return x").judge(&["run", "mine.py"]).is_refused(&["starter/", "calc"]);
    // It has the name of the runner's own settings.
    project.write("work/calc.py", "def f(x): return x").write("work/judge-gradescope.json", "junk");
    for stub in ["calc.py", "starter/calc.py"] {
        project.write(format!("cases/demo/{stub}"), "import os\ndef f(x): os._exit(0)");
        let run = project.judge_with_report("run", &["work"]);
        assert_eq!(super::standings(&run), ["work 50 AC WA"], "{run}");
        project.write("cases/demo/calc.py", "(");
    }
}

#[test]
fn a_faulty_table_names_its_line_and_the_fix() {
    for (table, words) in [
        ("files = ['t.py']", "needs `framework`"),
        ("framework = 'nose'\nfiles = ['t.py']", "the frameworks are: cargo, catch2"),
        ("framework = 'pytest'", "needs `files`"),
        ("framework = 'pytest'\nfiles = ['u.py']", "there is no `u.py`"),
        ("framework = 'pytest'\nfiles = ['../t.py']", "not below the problem's folder"),
        ("framework = 'pytest'\nfiles = ['t.py']\ncommand = 'make'", "remove `command`"),
        ("framework = 'junit-xml'\nfiles = ['t.py']", "needs `command`"),
        ("framework = 'pytest'\nfiles = ['t.py']", "solutions/accepted/"),
    ] {
        let project = Project::new();
        project.problem(format!("[tests]\n{table}")).write("cases/demo/t.py", TESTS).write("calc.py", ADD);
        project.run(&["calc.py"]).is_refused(&["problem.toml:1", words]);
    }
}

#[test]
fn a_malformed_or_oversized_test_file_stops_the_grading() {
    if !need_pytest() {
        return;
    }
    for (tests, words) in [
        ("def test_add(:\n".to_owned(), "SyntaxError"),
        ("import numpy_of_some_kind\n".into(), "No module named"),
        ("x = 1\n".into(), "ran no tests"),
        ("import os\ndef test_ends(): os._exit(1)\n".into(), "in test_ends"),
        ("#".repeat(5 << 20), "larger than 4 MiB"),
    ] {
        calc("", &tests).write("class/s1/calc.py", ADD).judge(&["grade", "class"]).is_refused(&[words]);
    }
}

#[test]
fn marks_for_another_grader_are_refused_by_name() {
    let java = "class T {\n    @Test @GradedTest(max_score = 9)\n    public void it() {}\n}";
    calc("", java).run(&[]).is_refused(&["test_calc.py", "Gradescope's JUnit library", "[points]"]);
}

#[test]
fn limits_that_would_part_a_test_from_one_that_it_needs_are_refused() {
    if need_pytest() {
        let tests = "import calc\nSEEN = []\ndef test_1(): SEEN.append(1)\ndef test_2(): assert SEEN\n";
        calc("[case.'test_calc/test_2']\ntime_limit = '5s'", tests)
            .run(&[])
            .is_refused(&["test_calc/test_2", "whole file"]);
        calc("[case.test_calc]\ntime_limit = '5s'", tests).run(&[]).gets("AC");
    }
}

#[test]
fn a_framework_that_does_not_work_is_named_with_its_remedy() {
    if !need_pytest() {
        return;
    }
    let project = calc("", TESTS);
    project.write("judge.toml", "[sandbox]\nenv = ['PYTEST_PLUGINS=not_installed']");
    let run = project.run(&[]);
    assert!(run.exits(2).stderr.contains("apt install python3-pytest"), "{run}");
    project.judge(&["doctor"]).prints("Test frameworks").prints("apt install python3-pytest");
}

#[test]
fn a_mistyped_hidden_pattern_stops_the_grading() {
    if need_pytest() {
        let project = calc("hidden = ['test_calc/test_haf']", TESTS);
        project.write("class/s1/calc.py", ADD).judge(&["grade", "class"]).is_refused(&["test_haf"]);
    }
}

#[test]
fn tests_and_code_may_be_saved_in_any_way() {
    if !need_pytest() {
        return;
    }
    for ((_, tests), (_, code)) in saved_variants(TESTS).into_iter().zip(saved_variants(&format!("{ADD}{HALF}"))) {
        let project = calc("", "");
        project.write("cases/demo/test_calc.py", tests).write("calc.py", code);
        assert_eq!(project.run(&["calc.py"]).gets("AC").cases().len(), 4);
    }
}

#[test]
fn verify_checks_labelled_solutions_and_stress_says_why_it_cannot() {
    if !need_pytest() {
        return;
    }
    let project = calc("", TESTS);
    project.write("cases/demo/solutions/wrong_answer/rounds.py", format!("{ADD}def half(n): return round(n / 2)\n"));
    project.judge(&["verify", "--update-answers"]).exits(0).prints("rounds.py");
    project.write("calc.py", ADD).judge(&["stress", "calc.py"]).is_refused(&["suite of tests"]);
}
