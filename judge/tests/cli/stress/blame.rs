//! A fault in one of the problem's own programs is never the submission's counterexample.

use super::*;

#[test]
fn a_failing_generator_validator_or_reference_is_named() {
    let rows = [
        ("generate", "echo out of ideas >&2; exit 1", 3, ["the generator, given", "out of ideas"]),
        ("generate", "echo 2; echo 1", 2, ["the generator, given", "the validator rejects it"]),
        ("validate", "kill -SEGV $$", 2, ["validator", "SIGSEGV"]),
        ("right", "exit 9", 3, ["the reference solver fails", "9"]),
    ];
    for (tool, script, code, words) in rows {
        let project = programs("echo wrong");
        project.script(tool, script);
        let run = stress_with_tools(&project, &["--save", "small.in"]);
        assert!(words.iter().all(|word| run.stderr.contains(word)), "{run}");
        assert_eq!(run.exits(code).stdout, "");
        assert!(!project.path("small.in").exists());
    }
}

#[test]
fn a_step_on_which_the_reference_or_the_validator_crashes_is_not_kept() {
    for (tool, script) in [("right", format!("{SOLVE}; {RIGHT}")), ("validate", VALIDATOR.to_owned())] {
        let project = programs("echo wrong");
        project.script(tool, &format!("{script}\n[ $n -ge 3 ] || kill -SEGV $$"));
        assert_eq!(found(stress_with_tools(&project, &[]).gets("WA"), "input"), "3\n1 1 1", "{tool}");
    }
}

#[test]
fn a_validator_that_hangs_on_a_step_does_not_cost_the_counterexample() {
    let project = problem("echo wrong", &format!("{SETTINGS}checker_time_limit = '200ms'\n"));
    project.script("validate", &format!("{VALIDATOR}\nwhile [ $n = 1 ]; do :; done"));
    project.write("long.in", "3\n1 1 1\n");
    assert_eq!(found(stress(&project, &["--from", "long.in"]).gets("WA"), "input"), "2\n1 1");
}

#[test]
fn a_failing_checker_is_a_judge_error() {
    let project = problem(RIGHT, &format!("{SETTINGS}checker = 'check'\nprotocol = 'testlib'\n"));
    project.script("cases/demo/check", "echo confused >&2; exit 3");
    let run = stress(&project, &[]);
    assert!(run.exits(3).stderr.contains("confused"), "{run}");
}

#[test]
fn a_reference_that_works_only_once_does_not_make_the_submission_flaky() {
    let project = programs("echo wrong");
    let marker = project.path("has-run");
    solution(&project, "right", &format!("mkdir '{}' && {RIGHT}", marker.display()));
    project.write("start.in", "2\n3 4\n");
    // With no sandbox, so that one run can leave a mark for the next.
    let run = stress_with_tools(&project, &["--from", "start.in", "--sandbox", "off"]);
    assert_eq!(["input", "shrinking"].map(|field| found(run.gets("WA"), field)), ["2\n3 4", "finished"]);
}
