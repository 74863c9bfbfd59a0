//! `judge export`. The package is checked by opening it again.

use std::io::read_to_string;

use crate::support::{Project, Run};

fn problem(settings: &str) -> Project {
    let project = Project::new();
    project.case("sample/1", "1\n", "a\n").case("secret/easy/1", "1\n", "a\n").case("secret/hard/1", "2\n", "b\n");
    project.script("cases/demo/solutions/accepted/right.sh", "read n; [ $n = 1 ] && echo a || echo b");
    project
        .script("cases/demo/legal.sh", "read n; [ $n -le 2 ]")
        .script("half.sh", "echo a")
        .script("upper.sh", "echo A");
    project.write("cases/demo/statement.md", "# Letters & more\n\nPrint `a_1` for *one*.\n");
    project.problem(format!("time_limit = '20s'\nvalidator = 'legal.sh'\n{settings}"));
    project
}

fn export(project: &Project) -> Run {
    project.judge(&["export", "--out", "out/demo.zip"])
}

#[test]
fn a_package_keeps_the_title_limits_validator_and_labels() {
    let project = problem("memory_limit = '100MiB'");
    project.script("cases/demo/solutions/wrong_answer/half.sh", "echo a");
    assert!(export(&project).exits(0).stderr.contains("`lines` becomes the default validator"));
    project.judge(&["verify", "-p", "out/demo.zip"]).exits(0).prints("2 of 2 solutions as labelled");
    project.run(&["-p", "out/demo.zip", "upper.sh"]).gets("WA").prints("time 20 s, memory 100 MiB");
    let mut zip = zip::ZipArchive::new(std::fs::File::open(project.path("out/demo.zip")).unwrap()).unwrap();
    let statement = read_to_string(zip.by_name("problem_statement/problem.en.tex").unwrap()).unwrap();
    assert_eq!(statement.trim(), "\\problemname{Letters \\& more}\n\nPrint \\texttt{a\\_1} for \\emph{one}.");

    export(project.case("secret/illegal", "3\n", "b\n")).exits(0);
    project.judge(&["verify", "-p", "out/demo.zip"]).exits(1).prints("illegal");
}

#[test]
fn groups_score_as_before_and_a_testlib_checker_is_adapted() {
    let project = problem(
        "checker = 'check.sh'\nprotocol = 'testlib'\n[groups.easy]\ncases = ['secret/easy']\npoints = 30\n\
         [groups.hard]\ncases = ['secret/hard']\npoints = 70",
    );
    export(project.script("cases/demo/check.sh", "grep -qif \"$3\" \"$2\"")).exits(0);
    for problem in ["demo", "out/demo.zip"] {
        for (program, score) in [("upper.sh", 30.0), ("cases/demo/solutions/accepted/right.sh", 100.0)] {
            let run = project.run(&["-p", problem, program]);
            assert_eq!([&run.result()["score"], &run.result()["max_score"]], [score, 100.0], "{run}");
        }
    }
}

#[test]
fn what_the_format_cannot_hold_is_named() {
    for (settings, named) in [
        ("compare = 'contains'", "contains"),
        ("output_file = 'out.txt'", "`output_file`"),
        ("[case.'sample/1']\nargs = ['-v']", "sample/1"),
        ("[case.'sample/1']\ntime_limit = '3s'", "own limits"),
    ] {
        let project = problem(settings);
        export(&project).is_refused(&["cannot hold", named]);
        assert!(!project.path("out").exists());
    }
}
