//! What comes from a hidden case reaches no student.

use super::*;

const HIDDEN: &str = "3\n93 71 82\n";

#[test]
fn an_input_from_a_hidden_case_stays_hidden_however_it_is_named() {
    let project = problem(CAPPED_AT_50, "hidden = ['extra']");
    project.case("extra/1", HIDDEN, "93\n").case("secret/2", "1\n60\n", "60\n");
    project.write("cases/other/secret/1.in", "1\n77\n").write("cases/other/secret/1.ans", "77\n");
    project.write("copy.txt", "1\r\n60").write("longer.txt", "3\n93 71 82 5\n").write("of-other.txt", "1\n77\n");
    project.write("own.txt", "1\n88\n");
    std::os::unix::fs::symlink("cases/demo/extra/1.in", project.path("link.txt")).unwrap();
    for from in ["extra/1", "cases/demo/secret/2.in", "link.txt", "copy.txt", "longer.txt", "of-other.txt", "own.txt"] {
        stress(&project, &["-p", "demo", "--from", from, "--report", "gradescope=scope.json"]).gets("WA");
        assert_eq!(project.read("scope.json").contains("input:"), from == "own.txt", "{from}");
    }
}

#[test]
fn cases_beside_unit_tests_are_hidden_before_the_tests_are_listed() {
    let project = problem(CAPPED_AT_50, "[tests]\nframework = 'pytest'\nfiles = ['test_a.py']");
    project.case("secret/1", HIDDEN, "93\n").write("cases/demo/test_a.py", "def test_a(): pass");
    project.write("judge.toml", "").write("work.c", "int main() {}");
    project.write("cases/demo/solutions/accepted/work.c", "#include <stdio.h>\nint main() { puts(\"93\"); }");
    let run = project.judge_with_report("stress", &["work.c", "--from", "secret/1", "--report=gradescope=scope.json"]);
    assert_eq!(run.gets("WA").result()["counterexample"]["hidden"], true);
    assert!(!project.read("scope.json").contains("71"));
}

#[test]
fn a_hidden_case_that_the_generator_makes_again_is_no_counterexample() {
    let project = problem(
        CAPPED_AT_50,
        "generator = '../../generate'\n[languages.shell]\nextensions = ['sh']\nrun = ['sh', '{dir}/{main}']",
    );
    project.case("secret/1", HIDDEN, "93\n");
    project.script("generate", "if [ $2 -lt 2 ]; then printf '3\\n93 71 82\\n'; else printf '1\\n64\\n'; fi");
    solution(&project, "class/s1/demo.sh", CAPPED_AT_50);
    assert_eq!(found(&project.judge_with_report("grade", &["class", "--counterexamples"]), "input"), "1\n64");
    // Staff may see it.
    let run = stress(&project, &["--report", "gradescope=scope.json"]);
    assert_eq!(found(&run, "input"), HIDDEN.trim());
    assert!(!project.read("scope.json").contains("71"));
}
