//! OSTEP's numbered tests are run as its own script runs them.

use crate::support::{Project, need};

/// Prints the files that it is given. It keeps a count of its runs, which it prints if it is given none.
const PROGRAM: &str = "import os, sys
open('runs', 'a').write('x')
for name in sys.argv[1:] or ['runs']:
    if not os.path.exists(name): sys.exit('no ' + name)
    sys.stdout.buffer.write(open(name, 'rb').read())
";

fn project(tests: &[[&str; 4]]) -> Project {
    let project = Project::new();
    for (number, files) in (1..).zip(tests) {
        for (ending, text) in ["run", "out", "err", "rc"].iter().zip(files) {
            project.write(format!("show/tests/{number}.{ending}"), text);
        }
    }
    project
}

#[test]
fn tests_share_a_folder_and_check_output_errors_codes_and_files() {
    if !need("python3") || !need("bash") {
        return;
    }
    let project = project(&[
        ["./show\r\n  tests/1.in\r\n", "a\r\n\0", "", "0\r\n"],
        ["./show absent", "", "no absent\n", "1"],
        ["./show; echo\r\n", "xxx\r\n", "", "0"],
        ["./show made <<< '' > tests-out/4.other", "", "", "0"],
        ["./show made; ls tests | grep out", "", "no made\n", "1"],
        ["echo here", "on another machine", "", "0"],
    ]);
    project.write("show/tests/1.in", "a\r\n\0").write("show/tests/4.other", "b\n");
    project.write("show/tests/4.pre", "echo b | tee made").write("show/tests/4.post", "rm -v made");
    project.write("show/tests/6.pre", "echo here > tests/6.out");
    let verdicts = |code: &str, folder: &str| {
        let run = project.write("show.py", code).judge_with_report("run", &["show.py", "-p", folder]);
        let cases = run.report["results"][0]["cases"].as_array().unwrap_or_else(|| panic!("{run}")).clone();
        cases.iter().map(|case| case["verdict"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(verdicts(PROGRAM, "show"), "AC AC AC AC AC AC");
    assert_eq!(verdicts(&PROGRAM.replace("'no '", "'No '"), "show/tests"), "AC WA AC AC WA AC");
    assert_eq!(verdicts(&PROGRAM.replace(".read()", ".read().upper()"), "show"), "WA AC WA WA AC AC");
}

#[test]
fn what_cannot_be_honoured_is_refused_by_name() {
    for (test, cause) in [(["../tester/boot", "", "", "0"], "../tester/boot"), (["./show", "", "", "none"], "1.rc")] {
        project(&[test]).run_sh(&["-p", "show"], "cat").is_refused(&[cause]);
    }
}
