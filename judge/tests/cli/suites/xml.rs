use crate::support::{Project, need};

/// Runs the test `$1` of the student's `calc.sh`, or both, and writes the report.
const RUNNER: &str = r#"#!/bin/sh
. ./calc.sh
check() {
    got=$(double "$2")
    printf '<testcase classname="Calc" name="%s">' "$1"
    [ "$got" = "$3" ] || printf '<failure message="expected %s, got %s">at line 9</failure>' "$3" "$got"
    echo '</testcase>'
}
{
    echo '<testsuite>'
    [ "${1:-small}" != small ] || check small 2 4
    [ "${1:-large}" != large ] || check large 50 100
    echo '</testsuite>'
} >draft && mv draft report.xml
"#;

fn calc(more: &str) -> Project {
    let project = Project::new();
    let table =
        "[tests]\nframework = 'junit-xml'\nfiles = ['tests/']\ncommand = 'tests/run.sh'\nresults = 'report.xml'";
    project
        .problem(format!("time_limit = '200ms'\n[submission]\nfiles = ['calc.sh']\nbuild = ['true']\n{table}\n{more}"));
    project.write("cases/demo/tests/run.sh", RUNNER);
    project.write("cases/demo/solutions/accepted/right/calc.sh", "double() { echo $(($1 * 2)); }");
    project
}

#[test]
fn each_reported_test_is_a_case_and_a_students_own_report_is_ignored() {
    let project = calc("");
    project.write("work/calc.sh", "double() { printf '\\033[1m'; echo 4; }");
    let run = project.run(&["work"]);
    assert_eq!(run.column("name"), ["Calc/small", "Calc/large"]);
    assert_eq!(run.column("message")[1], "expected 100, got ?[1m4");

    project.write("work/calc.sh", "exit 0");
    project.write("work/report.xml", "<testsuite><testcase classname='Calc' name='small'/></testsuite>");
    assert_eq!(project.run(&["work"]).prints("wrote no report.xml").column("verdict"), ["RE", "RE"]);
}

#[test]
fn with_a_line_for_one_test_a_hang_costs_no_other() {
    let hang = "double() { while [ $1 = 2 ]; do :; done; echo $(($1 * 2)); }";
    for (more, verdicts) in [("", ["TLE", "TLE"]), ("one_test = 'tests/run.sh {name}'", ["TLE", "AC"])] {
        assert_eq!(calc(more).write("work/calc.sh", hang).run(&["work"]).column("verdict"), verdicts);
    }
}

#[test]
fn a_malformed_or_oversized_report_is_a_clear_error() {
    for (script, cause) in [
        ("echo '<testsuite><testcase' >report.xml", "report.xml is not well-formed XML"),
        ("head -c 40000000 /dev/zero >report.xml", "larger than 32 MiB"),
        ("yes '<a>' | head -n 1100000 >report.xml", "limit"),
        ("(echo '<a>'; seq 10001 | sed 's/.*/<testcase name=\"&\"\\/>/'; echo '</a>') >report.xml", "10000 tests"),
        ("echo '<testsuite/>' >report.xml", "ran no tests"),
    ] {
        let project = calc("");
        project.write("cases/demo/tests/run.sh", format!("#!/bin/sh\n{script}\n"));
        project.run(&[]).is_refused(&["problem.toml:5", cause]);
    }
}

#[test]
fn a_compile_error_is_explained_once() {
    if !need("gcc") {
        return;
    }
    let project = Project::new();
    project.problem(
        "hidden = ['adds']\n[tests]\nframework = 'junit-xml'\nfiles = ['check.c']\nresults = 'report.xml'\n\
         command = 'gcc check.c add.c -o check && ./check >report.xml'",
    );
    let check = "#include <stdio.h>\n#include \"add.h\"\nint main(void) {\n  printf(\"<testcase name='adds'>%s</testcase>\", \
                 add(987654, 1) == 987655 ? \"\" : \"<failure/>\");\n}\n";
    project.write("cases/demo/check.c", check);
    project.write("cases/demo/solutions/accepted/right/add.h", "int add(int a, int b);");
    project.write("cases/demo/solutions/accepted/right/add.c", "int add(int a, int b) { return a + b; }");
    project.run(&[]).gets("AC");
    project.write("class/s1/add.h", "int add(int a);").write("class/s1/add.c", "int add(int a) { return a; }");
    project.run(&["class/s1"]).gets("CE").prints("too many arguments").prints("987654");
    let shown = super::feedback(&project, "s1");
    assert!(shown.contains("may quote hidden tests") && !shown.contains("98765"), "{shown}");
    project
        .write("class/s1/add.h", "int add(int a, int b);")
        .write("class/s1/add.c", "int add(int a, int b) { return c; }");
    assert!(super::feedback(&project, "s1").contains("undeclared"));
}

#[test]
fn nodes_own_test_runner_works() {
    if !need("node") {
        return;
    }
    let help = std::process::Command::new("node").args(["-p", "'junit' in require('node:test/reporters')"]).output();
    if help.unwrap().stdout != b"true\n" {
        return crate::support::skip("this Node has no JUnit reporter");
    }
    let project = Project::new();
    project.problem(
        "[tests]\nframework = 'junit-xml'\nfiles = ['calc.test.js']\nresults = 'report.xml'\n\
         command = 'node --test --test-reporter=junit calc.test.js >report.xml'",
    );
    let tests = "const { test } = require('node:test'), { equal } = require('node:assert'), { add } = require('./calc');\n\
                 test('zero', () => equal(add(0, 0), 0));\ntest('five', () => equal(add(2, 3), 5));\n";
    project.write("cases/demo/calc.test.js", tests);
    project.write("cases/demo/solutions/accepted/calc.js", "exports.add = (a, b) => a + b;");
    assert_eq!(
        project.write("calc.js", "exports.add = (a, b) => a * b;").run(&["calc.js"]).column("verdict"),
        ["AC", "WA"]
    );
    project.write("calc.js", "exports.add = (;").run(&["calc.js"]).gets("CE").prints("calc.test.js cannot be loaded");
}
