//! What `judge verify` checks of groups, checkers and time limits, on the `subtasks` template.

use crate::support::Project;

const SETTINGS: &str = "cases/pair-sum/problem.toml";

fn subtasks() -> Project {
    let project = Project::new();
    project.judge(&["init", "--template", "subtasks"]).exits(0);
    project
}

fn edit(project: &Project, from: &str, to: &str) {
    assert!(project.read(SETTINGS).contains(from));
    project.write(SETTINGS, project.read(SETTINGS).replace(from, to));
}

#[test]
fn a_groups_validator_checks_only_its_own_cases() {
    let project = subtasks();
    project.judge(&["verify"]).exits(0).omits("warning:");
    project
        .write("cases/pair-sum/secret/small/long.in", "6 3\n1 2 9 9 9 9\n")
        .write("cases/pair-sum/secret/small/long.ans", "1 2\n");
    project.judge(&["verify"]).exits(1).prints("long.in is not a legal input").prints("from 2 to 5").prints("1 error");
}

#[test]
fn programs_that_ask_for_the_group_are_told() {
    let project = Project::new();
    project.case("small/1", "small\n", "small\n").case("large/1", "large\n", "large\n");
    project.script("cases/demo/validate", r#"[ "$*" = "--group $(cat)" ]"#);
    project.script("cases/demo/check", r#"[ "$4 $5" = "--group $(cat "$2")" ]"#);
    project.problem("reference = ['cat']\nvalidator = 'validate'\nchecker = 'check'\nprotocol = 'testlib'\n[groups.small]\n[groups.large]");
    project.judge(&["verify"]).exits(0).prints("the validator accepts all 2 inputs");
    project.script("cases/demo/validate", "[ $# = 0 ]").script("cases/demo/check", "[ $# = 3 ]");
    project.judge(&["verify"]).exits(0);
}

#[test]
fn a_solution_must_get_its_score_and_its_groups_verdicts() {
    for (from, to, code, expected) in [
        ("score = 30", "score = 35", 1, "scores 30, not 35"),
        ("score = 30", "score = [20, 40]", 0, "0 errors"),
        ("large = \"WA\"", "large = \"tle\"", 1, "gets WA in large, not TLE"),
        ("large = \"WA\"", "huge = \"WA\"", 1, "there is no group `huge`"),
        ("first_five.py", "first_six.py", 1, "there is no solutions/partially_accepted/first_six.py"),
    ] {
        let project = subtasks();
        edit(&project, from, to);
        project.judge(&["verify"]).exits(code).prints(expected);
    }
    let project = subtasks();
    edit(&project, "\"WA\"", "\"slow\"");
    project.judge(&["verify"]).is_refused(&["problem.toml:", "`slow` is not a verdict"]);
}

#[test]
fn an_answer_that_the_checker_rejects_is_a_warning() {
    let project = subtasks();
    project.write("cases/pair-sum/sample/1.ans", "1 2\n");
    project.judge(&["verify"]).exits(0).prints("warning: cases/pair-sum/sample/1.ans gets WA from the checker");
}

#[test]
fn the_range_of_time_limits_is_printed() {
    let project = Project::with_case("", "");
    project
        .script("cases/demo/solutions/accepted/quick", "")
        .script("cases/demo/solutions/tle/endless", "while :; do :; done");
    project
        .judge(&["verify", "--time-limit", "200ms"])
        .exits(0)
        .prints("to at least 300 ms separate the accepted solutions");
}

#[test]
fn a_stock_checkers_name_is_answered_with_its_mode() {
    let project = Project::with_case("", "");
    project.problem("checker = 'std::wcmp.cpp'").run_sh(&[], "").is_refused(&["write compare = \"tokens\""]);
    project.problem("compare = 'rcmp9'").run_sh(&[], "").is_refused(&["write compare = \"float:1e-9\""]);
}

#[test]
fn init_adds_a_problem_and_overwrites_nothing() {
    let project = subtasks();
    project
        .judge(&["init", "--problem", "week2/best"])
        .exits(0)
        .prints("judge verify -p week2/best")
        .omits("submissions");
    project.judge(&["init", "--template", "prompts"]).exits(0);
    project.judge(&["verify"]).exits(0).prints("week2/best").prints("change").prints("pair-sum");
    project.judge(&["init", "--problem", "change"]).is_refused(&["cases/change", "already exists"]);
    project.judge(&["init", "--problem", "../up"]).is_refused(&["cannot be a problem's name"]);
}

#[test]
fn the_sample_validator_is_strict_and_the_generator_reaches_the_maximum() {
    let project = Project::new();
    project.judge(&["init"]).exits(0);
    let loose =
        ["2\n+1 1\n", "2\n1   1\n", "2\n1 1_0\n", "1\n01\n", "1\n-0\n", "1\n1 \n", "1\n1", "1\n1\n\n", "1\n１\n"];
    for (number, input) in loose.iter().enumerate() {
        project
            .write(format!("cases/best-run/loose/{number}.in"), input)
            .write(format!("cases/best-run/loose/{number}.ans"), "1\n");
    }
    assert_eq!(project.judge(&["verify"]).exits(1).stdout.matches("is not a legal input").count(), loose.len());
    project.write(
        "cases/best-run/problem.toml",
        project.read("cases/best-run/problem.toml") + "[[generate]]\nsizes = [100]",
    );
    project.judge(&["generate"]).exits(0);
    assert!(project.read("cases/best-run/secret/random-1.in").starts_with("1000\n"));
}

#[test]
fn neither_a_comment_nor_a_header_changes_what_is_run() {
    let project = Project::new();
    project.case("small/1", "", "").script("cases/demo/solutions/accepted/z.sh", "cat");
    ["a.hh", "b.HPP", "c.inl"]
        .iter()
        .for_each(|name| _ = project.write(format!("cases/demo/solutions/accepted/{name}"), ""));
    project.script("cases/demo/validate", "# Like testlib, without \"--group\".\n[ $# = 0 ]");
    project.script("cases/demo/check", "# No checker.group() here.\n[ $# = 3 ]");
    project.problem("validator = 'validate'\nchecker = 'check'\nprotocol = 'testlib'\n[groups.small]");
    project.judge(&["verify"]).exits(0);
}
