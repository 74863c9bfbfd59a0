//! `libraries`, and the files beside a program.

use crate::support::{Project, need};

fn printing(expression: &str) -> String {
    format!("#include <stdio.h>\nint main(void) {{ printf(\"%d\\n\", {expression}); }}\n")
}

#[test]
fn headers_are_found_as_a_compiler_would_find_them() {
    let project = Project::with_case("", "15\n");
    project.write("judge.toml", "libraries = ['lib']\nreference = 'src/deep/a.c'");
    project.write("lib/graph/one.h", "#pragma once\n#include \"../two.h\"\nint one = 1;\n");
    project.write("lib/two.h", "#pragma once\nint two = 2;\n");
    project.write("src/deep/string.h", "#pragma once\n#include \"../../lib/two.h\"\nint four = 4;\n");
    project.write("src/eight.h", "#include <string.h>\nint eight = sizeof(strlen(\"\"));\n");
    let includes = "#include <graph/one.h>\n#include \"two.h\"\n#include \"string.h\"\n#include \"../eight.h\"\n";
    project.write("src/deep/a.c", format!("{includes}{}", printing("one + two + four + eight")));
    project.run(&[]).gets("AC");
    project.run(&["src/deep/a.c"]).gets("AC");
}

#[test]
fn modules_reach_solutions_checkers_and_generators() {
    let project = Project::new();
    project.write("lib/maths/__init__.py", "from base import TWO\ndef double(n): return TWO * n\n");
    project.write("lib/base.py", "TWO = 2\n").write("cases/demo/beside.py", "from maths import double\n");
    project.write("cases/demo/solve.py", "import beside\nprint(beside.double(int(input())))\n");
    project.write("cases/demo/make.py", "import base\nprint(base.TWO)\n");
    project
        .write("cases/demo/check.py", "import sys, maths\nsys.exit(int(open(sys.argv[2]).read()) != maths.double(2))");
    project.problem(
        "libraries = ['../../lib']\nreference = 'solve.py'\ngenerator = 'make.py'\nchecker = 'check.py'\n\
         protocol = 'testlib'\n[[generate]]",
    );
    project.judge(&["generate"]).exits(0);
    assert_eq!(project.read("cases/demo/secret/random-1.ans"), "4\n");
    project.write("a.py", "import maths\nprint(maths.double(2))").run(&["a.py"]).gets("AC");
}

#[test]
fn java_and_rust_find_their_libraries_too() {
    let project = Project::with_case("", "7\n");
    project.write("judge.toml", "libraries = ['lib']").write("lib/seven.rs", "pub const N: u8 = 7;");
    project.write("a.rs", "mod seven;\nfn main() { println!(\"{}\", seven::N); }").run(&["a.rs"]).gets("AC");
    if need("javac") {
        project.write("lib/util/Seven.java", "package util; public class Seven { public static int n = 7; }");
        project.write(
            "A.java",
            "public class A { public static void main(String[] a) { System.out.println(util.Seven.n); } }",
        );
        project.run(&["A.java"]).gets("AC");
    }
}

#[test]
fn a_submission_reaches_no_secret_through_an_include() {
    let project = Project::with_case("", "7\n");
    project.write("judge.toml", "libraries = ['.']\nreference = 'model.c'").write("model.c", printing("7"));
    project
        .write("cases/demo/solutions/accepted/b.c", printing("7"))
        .write("cases/other/1.ans", "7")
        .write("data/secret/7.h", "7")
        .write("open.h", "7");
    let including = |file: &str| printing(&format!("\n#include \"{file}\"\n"));
    for source in [
        including("../cases/demo/1.ans"),
        including("cases/other/1.ans"),
        including("data/secret/7.h"),
        "#include \"model.c\"".into(),
        "#include <cases/demo/solutions/accepted/b.c>".into(),
    ] {
        project.write("student/a.c", source).run(&["student/a.c", "-p", "demo"]).gets("CE");
    }
    project.write("student/a.c", including("open.h")).run(&["student/a.c", "-p", "demo"]).gets("AC");
}

#[test]
fn a_failure_for_want_of_a_neighbour_says_so() {
    let project = Project::with_case("", "7\n");
    project.write("src/seven.h", "int n = 7;").write("src/a.c", format!("#include \"seven.h\"\n{}", printing("n")));
    project.run(&["src/a.c"]).gets("CE").prints("src/seven.h lies near a.c, but was not built with it");
    project.write("src/helper.py", "").write("src/b.py", "import helper");
    project.run(&["src/b.py"]).gets("RE").prints("src/helper.py lies near b.py, but was not built with it");
    project.write("src/c.py", "import absent").run(&["src/c.py"]).gets("RE").omits("not built with it");
    project.write("judge.toml", "libraries = ['lbi']").run(&["src/a.c"]).is_refused(&["lbi", "`libraries`"]);
}

#[test]
fn another_solution_does_not_hide_a_standard_module() {
    let project = Project::with_case("", "1\n");
    project
        .problem("reference = 'solutions/accepted/a.py'")
        .write("cases/demo/solutions/accepted/bisect.py", "print(1)");
    project.write("cases/demo/solutions/accepted/a.py", "import bisect\nprint(bisect.bisect([0, 9], 5))");
    project.run(&[]).gets("AC");
}

#[test]
fn nor_does_another_problems_reference() {
    let project = Project::with_case("", "1\n");
    project.write("judge.toml", "reference = 'src/{problem}.py'\nlibraries = ['lib']").write("cases/bisect/1.in", "");
    project.write("src/bisect.py", "").write("lib/nine.py", "N = 9");
    project.write("src/demo.py", "import bisect, \\\n    nine\nprint(bisect.bisect([0, nine.N], 5))");
    project.run(&["-p", "demo"]).gets("AC");
    if need("node") {
        project.write("lib/the-one.js", "exports.n = 1").write("a.js", "console.log(require('./the-one').n)");
        project.run(&["a.js", "-p", "demo"]).gets("AC");
    }
}
