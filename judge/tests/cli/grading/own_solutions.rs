//! Nobody is graded on cases that the teacher's own solution fails.

use super::*;

const SOLUTION: &str = "cases/demo/solutions/accepted/model.sh";

#[test]
fn a_solution_that_fails_stops_the_grading_unless_it_only_times_out() {
    for (file, text, words) in [
        (SOLUTION, SQUARES, ["accepted/model.sh", "WA on secret/2 and 1 more case"]),
        (SOLUTION, "exit 3", ["accepted/model.sh", "RE on sample/1"]),
        ("cases/demo/problem.toml", "[reference]\nrun = ['sh', '-c', 'echo 4']", ["the reference", "WA on secret/1"]),
    ] {
        let project = class();
        for flags in [&[][..], &["--shard", "2/2"]] {
            grade(project.write(file, text), flags).is_refused(&words);
            assert!(!project.path("graded/results.json").exists());
        }
    }
    let project = class();
    project.write(SOLUTION, "yes").problem("output_limit = '1KiB'");
    let stopped = grade(&project, &[]);
    grade(&project, &["--confirm", code_in(stopped.is_refused(&["accepted/model.sh gets OLE"]))]).exits(0);
    let project = class();
    project.write(SOLUTION, "x=$(head -c 64000000 /dev/zero | tr '\\0' x)").problem("memory_limit = '16MiB'");
    grade(&project, &[]).is_refused(&["accepted/model.sh gets MLE"]);
}

#[test]
fn a_timeout_is_held_on_a_case_that_no_solution_passes() {
    let slow_on = |number| format!("read n; while [ $n = {number} ]; do :; done; echo $((n * 2))");
    let project = class();
    project.write(SOLUTION, slow_on(3)).write("class/s2.sh", slow_on(3)).write("class/s3.sh", slow_on(4));
    project.problem("time_limit = '0.3s'");
    let run = grade(&project, &[]);
    run.exits(0).prints("no solution of yours passes case secret/2");
    assert_eq!(totals(&project), ["100", "", "75"]);
    project.judge(&["report", "graded/results.json", "--out", "again", "--confirm", code_in(&run)]).exits(0);
    assert!(project.read("again/grades.csv").contains("s2,,75,75"));

    grade(project.write("cases/demo/solutions/accepted/fast.sh", RIGHT), &[]).exits(0).prints("model.sh gets TLE");
    assert_eq!(totals(&project), ["100", "75", "75"]);
}

#[test]
fn a_confirmation_lasts_while_the_same_cases_fail_and_the_check_is_made_once() {
    let project = class();
    project.write(SOLUTION, RIGHT).case("secret/3", "4\n", "16\n");
    let stopped = grade(&project, &[]);
    grade(&project, &["--confirm", code_in(stopped.is_refused(&["WA on secret/3"]))]).exits(0);
    let journal = project.read(JOURNAL);
    grade(&project, &[]).exits(0);
    assert_eq!(project.read(JOURNAL), journal);

    grade(project.case("secret/4", "5\n", "10\n"), &[]).exits(0);
    assert_eq!(totals(&project), ["80", "60"]);
    grade(project.case("secret/3", "4\n", "17\n"), &[]).is_refused(&["WA on secret/3"]);
}
