//! `judge harden`.

use crate::html::browser::Browser;
use crate::support::{Project, Run, entries, need};

/// Halves each number below 50, and keeps the others. The one case has no large number.
const RIGHT: &str = "#include <stdio.h>\nint main(void) {\n  int n;\n  while (scanf(\"%d\", &n) > 0) printf(\"%d\\n\", n < 50 ? n / 2 : n);\n}\n";
const GENERATOR: &str = "echo $(($1 % 100))";
const VALIDATOR: &str = "while read -r n; do case $n in [0-9] | [1-9][0-9]) ;; *) exit 1 ;; esac; done";

fn problem(generator: &str) -> Option<Project> {
    need("gcc").then(|| {
        let project = Project::new();
        project.case("sample/1", "4\n", "2\n").write("cases/demo/solutions/accepted/right.c", RIGHT);
        project.script("cases/demo/generate.sh", generator).script("cases/demo/validate.sh", VALIDATOR);
        project.problem("time_limit = '1s'\ngenerator = 'generate.sh'\nvalidator = 'validate.sh'");
        project
    })
}

/// The time is never reached, so the result does not depend on the machine.
fn harden(project: &Project, flags: &[&str]) -> Run {
    project.judge_with_report("harden", &[&["--runs", "300", "--duration", "30min"], flags].concat())
}

#[test]
fn holes_are_shown_in_their_lines_and_write_closes_them() {
    let Some(project) = problem(GENERATOR) else { return };
    let run = harden(&project, &["--report", "h.html"]);
    run.exits(0).prints("accepted/right.c, line 4").prints("n <= 50 ? n / 2 : n").prints("input\n      │ 50\n");
    assert!(!project.path("cases/demo/secret").exists());
    if need("chromium") {
        let mut browser = Browser::start();
        browser.open(&project.path("h.html"));
        assert!(browser.texts("ins").contains(&"<=".to_owned()));
        browser.assert_fits();
    }

    project.case("secret/hardened-001", "6\n", "3\n");
    harden(&project, &["--write"]).exits(0).prints("added 2 cases").prints("add nothing");
    assert_eq!(project.read("cases/demo/secret/hardened-001.in"), "6\n");
    assert!(project.read("cases/demo/secret/hardened-003.in").lines().count() > 80);
    project.write("cases/demo/solutions/wrong_answer/unseen.c", RIGHT.replace("n / 2", "(n + (n > 40)) / 2"));
    project.judge(&["verify"]).exits(0);

    let run = harden(&project, &["-v"]);
    let mutants = run.report["hardenings"][0]["mutants"].as_array().unwrap();
    assert!(mutants.iter().all(|mutant| mutant["counterexample"].is_null()), "{run}");
}

#[test]
fn a_students_mistake_becomes_a_case_for_all() {
    let Some(project) = problem(GENERATOR) else { return };
    project.write("class/s1.c", RIGHT).write("class/s2.c", RIGHT.replace("n < 50", "n != 77 && n < 50 || n == 77"));
    project.write("class/s3.c", "int main(void) {}");
    let run = harden(&project, &["--against", "class", "--write"]);
    run.exits(1)
        .prints("s2 passes every case, and is wrong")
        .prints("1 rejected by the cases, 1 wrong but accepted, and 1 not exposed");
    assert_eq!(project.read("cases/demo/secret/hardened-001.in"), "77\n");
    harden(&project, &["--against", "class"]).exits(0);
}

#[test]
fn an_input_on_which_accepted_solutions_disagree_is_reported_first_and_never_written() {
    let Some(project) = problem(GENERATOR) else { return };
    project.write("cases/demo/solutions/accepted/second.c", RIGHT.replace("n < 50", "n <= 50"));
    let run = harden(&project, &["--write"]);
    assert!(run.exits(1).stdout.starts_with("Accepted solutions that disagree"), "{run}");
    assert_eq!(run.report["hardenings"][0]["disagreements"][0]["counterexample"]["input"], "50");
    let inputs: Vec<_> = entries(project.path("cases/demo/secret"))
        .into_iter()
        .filter(|path| path.extension().unwrap() == "in")
        .collect();
    assert!(!inputs.is_empty() && inputs.iter().all(|path| project.read(path).lines().all(|line| line != "50")));
}

#[test]
fn with_no_generator_the_cases_are_varied() {
    let Some(project) = problem(GENERATOR) else { return };
    project.problem("validator = 'validate.sh'").write("class/s1.c", RIGHT.replace("n / 2", "(n + 1) / 2"));
    harden(&project, &["--against", "class"]).exits(1).prints("input\n      │ 1\n").prints("wrong programs may remain");
    harden(project.problem(""), &[]).is_refused(&["neither a generator nor a validator"]);
}

#[test]
fn a_faulty_generator_is_named_and_nothing_is_written() {
    for (generator, cause) in
        [("exit 4", "exit code 4"), ("while :; do :; done", "time limit"), ("echo 100", "validator rejects")]
    {
        let Some(project) = problem(generator) else { return };
        for (more, command) in
            [("checker_time_limit = '1s'", &["harden", "--write"][..]), ("[[generate]]\ncount = 2", &["generate"])]
        {
            project.problem(project.read("cases/demo/problem.toml") + "\n" + more);
            let run = project.judge(command);
            assert!(run.stderr.contains("error: ") && run.stderr.contains(cause), "{run}");
            assert!(!project.path("cases/demo/secret").exists());
        }
    }
}
