//! Finding cases without configuration.

use crate::support::Project;

/// Lays out cases 1, 2 and 10, with `#` for the number, and checks that each meets its own answer, in order.
#[track_caller]
fn check_layout(input: &str, answer: &str) {
    let project = Project::new();
    for number in ["10", "1", "2"] {
        project.write(format!("data/{}", input.replace('#', number)), format!("{number}\n"));
        project.write(format!("data/{}", answer.replace('#', number)), format!("-{number}\n"));
    }
    let run = project.run_sh(&["-p", "data/"], "read n; echo -$n");
    let digits = |name: &str| name.replace(|c: char| !c.is_ascii_digit(), "");
    let numbers: Vec<_> = run.gets("AC").column("name").into_iter().map(digits).collect();
    assert_eq!(numbers, ["1", "2", "10"], "{input} with {answer}: {run}");
}

const LAYOUTS: [(&str, &str); 10] = [
    ("#.in", "#.ans"),
    ("#.in", "#.out"),
    ("#/input.txt", "#/expected.txt"),
    ("#/input.txt", "#/output.txt"),
    ("input#.txt", "output#.txt"),
    ("in/#.txt", "out/#.txt"),
    ("in/#.in", "out/#.out"),
    ("input/#.txt", "output/#.txt"),
    ("input/input#.txt", "output/output#.txt"),
    ("#", "#.a"),
];

#[test]
fn every_layout_is_found_in_natural_order() {
    for (input, answer) in LAYOUTS {
        check_layout(input, answer);
    }
}

#[test]
fn letter_case_does_not_matter() {
    for (input, answer) in LAYOUTS {
        check_layout(&input.to_uppercase(), &answer.to_uppercase());
    }
    check_layout("Test#.in", "test#.OUT");
}

#[test]
fn subfolders_are_part_of_the_name() {
    let project = Project::new();
    project.case("secret/big maze", "1", "1").case("sample/1", "1", "1").case("secret/迷宫.2", "1", "1");
    assert_eq!(project.run(&["--", "cat"]).gets("AC").column("name"), ["sample/1", "secret/big maze", "secret/迷宫.2"]);
}

#[test]
fn the_cases_folder_may_itself_be_the_problem() {
    let project = Project::new();
    project.write("cases/1.in", "1").write("cases/1.ans", "1");
    assert_eq!(project.run(&["--", "cat"]).gets("AC").column("name"), ["1"]);
}

#[test]
fn debris_is_ignored() {
    let project = Project::with_case("1", "1");
    let debris = ["._1.in", ".DS_Store", "Thumbs.db", "1.in~", ".1.in.swp", "#1.in#", "1.in.bak", "README.md"];
    for name in debris.into_iter().chain(["__MACOSX/2.in", "__MACOSX/._1.in", ".git/3.in"]) {
        project.write(format!("cases/demo/{name}"), "junk");
    }
    project.write("cases/__MACOSX/demo/._1.in", "junk").write("cases/.DS_Store", "junk");
    assert_eq!(project.run(&["--", "cat"]).gets("AC").column("name"), ["1"]);
}

#[test]
fn an_input_without_an_answer_is_a_data_error() {
    for orphan in ["lonely.in", "input7.txt", "seven/input.txt"] {
        let project = Project::with_case("", "");
        project.write(format!("cases/demo/{orphan}"), "").run(&["--", "cat"]).is_refused(&[orphan]);
    }
}

#[test]
fn an_empty_answer_is_a_real_case() {
    let project = Project::with_case("1\n", "");
    project.run(&["--", "true"]).gets("AC");
    project.run(&["--", "cat"]).gets("WA");
}

#[test]
fn finding_no_cases_says_what_was_looked_for() {
    let project = Project::new();
    project.run(&["--", "cat"]).is_refused(&["cases"]);
    project.write("data/notes.md", "").run(&["-p", "data", "--", "cat"]).is_refused(&["data", ".in", ".ans"]);
}

#[test]
fn two_answers_must_agree() {
    let project = Project::with_case("1\n", "1\n");
    project.write("cases/demo/1.out", "1\n").run(&["--", "cat"]).gets("AC");
    project.write("cases/demo/1.out", "2\n").run(&["--", "cat"]).is_refused(&["1.ans", "1.out"]);
}

#[test]
fn the_first_failure_in_case_order_decides_at_any_parallelism() {
    let project = Project::new();
    for number in 1..=21 {
        project.case(number, format!("{number}\n"), format!("{number}\n"));
    }
    // Case 2 ends after case 10 when they run together.
    let script = "read n; case $n in 2) sleep 0.2; echo no;; 10) exit 1;; *) echo $n;; esac";
    for jobs in ["1", "2", "8"] {
        let run = project.run_sh(&["-j", jobs], script);
        assert_eq!(run.gets("WA").column("name"), (1..=21).map(|number| number.to_string()).collect::<Vec<_>>());
        assert_eq!(run.column("verdict")[9], "RE");
        project.run_sh(&["-j", jobs, "--fail-fast"], script).gets("WA");
    }
}

#[test]
fn an_answer_that_lost_its_input_is_a_data_error_but_a_programs_output_is_not() {
    for lost in ["2.ans", "large/2.out", "big.out"] {
        let project = Project::new();
        project.write("cases/1.in", "").write("cases/1.out", "").write(format!("cases/{lost}"), "");
        project.run(&["--", "cat"]).is_refused(&[lost, "no input file"]);
    }
    let project = Project::with_case("", "");
    ["a.out", "output.txt", "out/Main.class"]
        .iter()
        .for_each(|name| _ = project.write(format!("cases/demo/{name}"), ""));
    project.run(&["--", "cat"]).gets("AC");
}
