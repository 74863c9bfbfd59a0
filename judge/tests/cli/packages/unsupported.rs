//! What could change a verdict, and is not understood, is refused by name.

use std::os::unix::fs::symlink;

use super::{MODERN, package, run};

const ONE_CASE: &[(&str, &str)] = &[("secret/1", "7")];

#[test]
fn a_fault_in_problem_yaml_is_named() {
    let refusals = [
        ("problem_format_version: 2031-01", "2031-01"),
        ("type: [pass-fail, submit-answer]", "submit-answer"),
        ("validaton: custom", "looks like `validation`"),
        ("time_limit: 2", "`time_limit` is not a key here"),
        ("limits: {stack: 8}", "`limits.stack` is not supported"),
        ("limits: {memory: lots}", "`limits.memory`"),
        ("limits: {time_multiplier: -1}", "`limits.time_multiplier`"),
        ("validator_flags: ignore_order", "no flag `ignore_order`"),
        ("validator_flags: float_tolerance", "needs a number"),
        ("name: [unclosed", "line 1"),
        ("just words", "key: value"),
    ];
    for (yaml, cause) in refusals {
        run(&package(yaml, ONE_CASE), "cat").is_refused(&["echo/problem.yaml", cause]);
    }
}

#[test]
fn a_fault_in_another_file_is_named() {
    let refusals = [
        (MODERN, "static_validator/check.py", "", "static validators"),
        (MODERN, "data/secret/test_group.yaml", "static_validation_score: 5", "static validators"),
        (MODERN, "data/secret/test_group.yaml", "max_score: 5", "`max_score` is not supported"),
        (MODERN, "data/secret/1.yaml", "stdin: other", "`stdin` is not supported"),
        (MODERN, "submissions/submissions.yaml", "accepted: {permited: [AC]}", "accepted.permited"),
        (MODERN, "submissions/submissions.yaml", "accepted: {permitted: [OK]}", "may only list"),
        ("", "data/testdata.yaml", "grader_flags: median", "`median`"),
        ("", "data/testdata.yaml", "range: 100", "`range`"),
        ("", "data/stray.in", "", "belongs in data/sample/"),
        ("", "data/secret/2.in", "", "no answer file"),
        ("", "domjudge-problem.ini", "special_compare = float", "`special_compare`"),
        ("", ".timelimit", "soon", "not a time"),
    ];
    for (problem_yaml, file, content, cause) in refusals {
        let project = package(problem_yaml, ONE_CASE);
        project.write(format!("echo/{file}"), content);
        run(&project, "cat").is_refused(&[file.trim_end_matches("/check.py"), cause]);
    }
}

#[test]
fn custom_validation_needs_exactly_one_validator() {
    let project = package("validation: custom\n", ONE_CASE);
    run(&project, "cat").is_refused(&["output_validators", "there is none"]);
    project.script("echo/output_validators/one/run", "exit 42").write("echo/output_validators/README.md", "");
    run(&project, "cat").gets("AC");
    project.script("echo/output_validators/two/run", "exit 43");
    run(&project, "cat").is_refused(&["several output validators (one, two)"]);
}

#[test]
fn another_tools_key_is_only_a_warning() {
    let run = run(&package("license: cc0\ncolour: red\n", ONE_CASE), "cat");
    assert!(run.gets("AC").stderr.contains("`colour` is not a known key") && !run.stderr.contains("license"), "{run}");
}

#[test]
fn yaml_that_is_too_deep_or_multiplies_is_refused() {
    let level = |n: usize| format!("k{n}: &k{n} [{}]\n", format!("*k{}, ", n - 1).repeat(9));
    let multiplying = format!("k0: &k0 x\n{}", (1..12).map(level).collect::<String>());
    for yaml in [format!("name: {}{}", "[".repeat(5000), "]".repeat(5000)), multiplying] {
        run(&package(&yaml, ONE_CASE), "cat").is_refused(&["problem.yaml"]);
    }
}

#[test]
fn a_link_to_nothing_or_in_a_loop_is_refused() {
    for (link, target, cause) in [("2.in", "gone.in", "leads to no file"), ("again", ".", "loop")] {
        let project = package("", ONE_CASE);
        symlink(target, project.path("echo/data/secret").join(link)).unwrap();
        run(&project, "cat").is_refused(&[link, cause]);
    }
}
