//! Nobody is graded on cases that the teacher's own solution fails.

use super::*;

const SOLUTION: &str = "cases/demo/solutions/accepted/model.sh";

#[test]
fn a_solution_that_fails_stops_the_grading_unless_only_at_a_limit() {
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
    grade(&project, &[]).exits(0).prints("your solution accepted/model.sh gets OLE");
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
