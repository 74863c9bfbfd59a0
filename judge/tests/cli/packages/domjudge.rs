//! Packages as a DOMjudge server exports them.

use super::{package, run};

#[test]
fn an_export_runs_the_validator_that_it_names_and_holds() {
    let exports = [
        ("custom", "special_compare='echo_cmp'", r#"read x; [ "$x" = 8 ] && exit 42; exit 43"#),
        ("'custom interactive'", "special_run='echo_cmp'", r#"cat "$1"; read x; [ "$x" = 8 ] && exit 42; exit 43"#),
    ];
    for (validation, line, validator) in exports {
        let project = package(&format!("validation: {validation}\n"), &[("secret/1", "7")]);
        project.write("echo/domjudge-problem.ini", format!("timelimit='2'\n{line}\n"));
        run(&project, "cat").is_refused(&["output_validators", "there is none"]);
        project.script("echo/output_validators/echo_cmp/run", validator);
        run(&project, "read x; echo 8").gets("AC");
        run(&project, "read x; echo 7").gets("WA");
    }
}

#[test]
fn a_run_script_that_stayed_on_the_server_is_refused_unless_it_is_the_default() {
    let project = package("validation: custom\n", &[("secret/1", "7")]);
    project.script("echo/output_validators/check/run", "exit 42");
    project.write("echo/domjudge-problem.ini", "special_compare='check'\nspecial_run='twice'\n");
    run(&project, "cat").is_refused(&["`special_run`"]);
    project
        .write("echo/problem.yaml", "validation: default")
        .write("echo/domjudge-problem.ini", "special_compare=compare\nspecial_run=run\n");
    run(&project, "cat").gets("AC");
}
