//! An ICPC package is read without the files whose names break the format's rule.

use super::{MODERN, labels_met, package, run, verify};

#[test]
fn no_case_is_left_out_for_its_name() {
    for version in ["", MODERN] {
        for name in ["1 copy", "1(2)", "-1", "größe", "old group/1", "a/b+c/1"] {
            let project = package(version, &[("secret/_A-z.9", "7"), (&format!("secret/{name}"), "8")]);
            let path = format!("echo/data/secret/{}", name.trim_end_matches("/1"));
            run(&project, "echo 7").is_refused(&[&path, "may hold only a-z"]);
        }
    }
}

#[test]
fn a_note_is_left_out_but_the_only_validator_and_a_lone_answer_are_not() {
    let project = package(MODERN, &[("secret/1", "7")]);
    let noted = run(project.write("echo/data/secret/my notes.txt", ""), "cat");
    assert!(noted.gets("AC").stderr.contains("ignored: echo/data/secret/my notes.txt"), "{noted}");
    run(project.write("echo/data/secret/2.ans", ""), "cat").is_refused(&["2.ans", "no input"]);
    run(project.script("echo/output_validator/my check", "exit 42"), "cat").is_refused(&["my check", "rename"]);
}

#[test]
fn a_copy_of_a_program_is_no_further_program() {
    let project = package("validation: custom\n", &[("secret/1", "7")]);
    project
        .script("echo/output_validators/check/run", "exit 42")
        .script("echo/output_validators/check 2/run", "exit 43");
    project.script("echo/input_validators/valid", "exit 42").script("echo/input_validators/valid (old)", "exit 43");
    project.script("echo/submissions/accepted/good", "cat").script("echo/submissions/accepted/good copy", "exit 1");
    assert_eq!(labels_met(verify(&project).exits(0)), [("accepted/good", true)]);
}
