//! What the judge adds to a test framework's own time.
//!
//! A class is graded afresh on 100 tests, with one job and an empty cache. The baseline runs the framework in each
//! student's folder, after `javac` for JUnit (medians of 3 turns). The judge's time includes its run of the reference
//! solution, which lists the tests. A second row is for one submission, once that list is cached.
//!
//! For pytest and JUnit a third row has every third student wrong or slow. One of those hangs in a test, and the rest
//! fail half of the tests. Its baseline is the judge with `fast_paths = false`.

use crate::measure::{FEW_REPEATS, Row, median_pair, sized};
use crate::workshop::{Verdict, Workshop};

const STUDENTS: usize = 20;
const TESTS: usize = 100;
const JUNIT_JARS: [&str; 11] = [
    "junit-jupiter-api",
    "junit-jupiter-engine",
    "junit-jupiter-params",
    "junit-platform-commons",
    "junit-platform-console",
    "junit-platform-engine",
    "junit-platform-launcher",
    "junit-platform-reporting",
    "opentest4j",
    "apiguardian-api",
    "picocli",
];

struct Kind {
    framework: &'static str,
    /// The name and the text of the file of tests.
    tests: (&'static str, String),
    /// The same for a solution, which ends in a comment.
    solution: (&'static str, &'static str),
    /// Runs the tests in a folder that holds both files.
    plain_line: String,
    /// For a framework that has a fast path: a solution that is wrong, and one that hangs. Both end in a comment.
    faulty: Option<[&'static str; 2]>,
}

pub fn pytest_rows() -> Vec<Row> {
    // A version manager's shim would add to the baseline's time.
    let python = std::process::Command::new("python3").args(["-c", "import sys; print(sys.executable)"]).output();
    let python = String::from_utf8(python.unwrap().stdout).unwrap();
    let tests = each_test(|n| format!("def test_{n}(): assert calc.f({n}) == {n}\n"));
    measure(&Kind {
        framework: "pytest",
        tests: ("test_calc.py", format!("import calc\n{tests}")),
        solution: ("calc.py", "def f(n): return n # "),
        plain_line: format!("'{}' -B -m pytest -q -p no:cacheprovider", python.trim()),
        faulty: Some(["def f(n): return n - n % 2 # ", "def f(n):\n    while n == 50: pass\n    return n # "]),
    })
}

pub fn junit_rows() -> Vec<Row> {
    java_rows("junit")
}

/// The same tests in a Maven project. The baseline is still JUnit's launcher, which is quicker than Maven.
pub fn maven_rows() -> Vec<Row> {
    java_rows("maven")
}

fn java_rows(framework: &'static str) -> Vec<Row> {
    let jars = JUNIT_JARS.map(|name| format!("/usr/share/java/{name}.jar")).join(":");
    let methods = each_test(|n| format!("@Test void t{n}() {{ Assertions.assertEquals({n}, Calc.f({n})); }}\n"));
    measure(&Kind {
        framework,
        tests: ("CalcTest.java", format!("import org.junit.jupiter.api.*;\nclass CalcTest {{\n{methods}}}")),
        solution: ("Calc.java", "class Calc { static int f(int n) { return n; } } // "),
        plain_line: format!(
            "javac -cp {jars} *.java && java -cp {jars}:. org.junit.platform.console.ConsoleLauncher -c CalcTest"
        ),
        faulty: (framework == "junit").then_some([
            "class Calc { static int f(int n) { return n - n % 2; } } // ",
            "class Calc { static int f(int n) { while (n == 50) {} return n; } } // ",
        ]),
    })
}

/// The baselines have their own caches warm, and Catch2's `main` compiled. Jest is looked for in `NODE_PATH`.
pub fn other_framework_rows() -> Vec<Row> {
    let javascript = ("calc.js", "exports.f = (n) => n; // ");
    let cpp = ("calc.cpp", "int f(int n) { return n; } // ");
    let with_cpp = |libraries| format!("g++ -std=gnu++20 calc_test.cpp calc.cpp {libraries} -pthread && ./a.out");
    let kind = |framework, file, start: &str, test, solution, plain_line: &str| Kind {
        framework,
        tests: (file, format!("{start}\n{}", each_test(test))),
        solution,
        plain_line: plain_line.into(),
        faulty: None,
    };
    let kinds = [
        kind(
            "node",
            "calc.test.js",
            "const test = require('node:test'), assert = require('node:assert'), calc = require('./calc');",
            |n| format!("test('t{n}', () => assert.equal(calc.f({n}), {n}));\n"),
            javascript,
            "node --test",
        ),
        kind(
            "jest",
            "calc.test.js",
            "const calc = require('./calc');",
            |n| format!("test('t{n}', () => expect(calc.f({n})).toBe({n}));\n"),
            javascript,
            "echo {} >package.json && \"$NODE_PATH/.bin/jest\" --no-cache",
        ),
        kind(
            "go",
            "calc_test.go",
            "package calc\nimport \"testing\"",
            |n| format!("func Test{n}(t *testing.T) {{ if F({n}) != {n} {{ t.Fail() }} }}\n"),
            ("calc.go", "package calc\nfunc F(n int) int { return n } // "),
            "echo module calc$$ >go.mod && go test",
        ),
        kind(
            "cargo",
            "tests/calc.rs",
            "use assignment::f;",
            |n| format!("#[test] fn t{n}() {{ assert_eq!(f({n}), {n}); }}\n"),
            ("src/lib.rs", "pub fn f(n: i32) -> i32 { n } // "),
            "rm -rf target && printf '[package]\\nname = \"assignment\"\\nedition = \"2021\"' >Cargo.toml && cargo test",
        ),
        kind(
            "googletest",
            "calc_test.cpp",
            "#include <gtest/gtest.h>\nint f(int);",
            |n| format!("TEST(Calc, T{n}) {{ EXPECT_EQ(f({n}), {n}); }}\n"),
            cpp,
            &with_cpp("-lgtest_main -lgtest"),
        ),
        kind(
            "catch2",
            "calc_test.cpp",
            "#include <catch2/catch.hpp>\nint f(int);",
            |n| format!("TEST_CASE(\"t{n}\") {{ REQUIRE(f({n}) == {n}); }}\n"),
            cpp,
            &with_cpp("-lCatch2WithMain"),
        ),
    ];
    kinds.iter().flat_map(measure).collect()
}

fn each_test(test: fn(usize) -> String) -> String {
    (0..TESTS).map(test).collect()
}

fn measure(Kind { framework, tests, solution: (file, source), plain_line, faulty }: &Kind) -> Vec<Row> {
    let (workshop, students) = (Workshop::new(), sized(STUDENTS));
    if let Ok(packages) = std::env::var("NODE_PATH") {
        workshop.write("judge.toml", format!("[sandbox]\nread = ['{packages}']\nenv = ['NODE_PATH']"));
    }
    if *framework == "maven" {
        workshop.write("cases/pom.xml", "<project/>");
        workshop.write(&format!("cases/src/test/java/{}", tests.0), &tests.1);
    } else {
        workshop.write("cases/problem.toml", format!("[tests]\nframework = '{framework}'\nfiles = ['{}']", tests.0));
        workshop.write(&format!("cases/{}", tests.0), &tests.1);
    }
    // A solution that is one file would lose its folder.
    let model = if file.contains('/') { "model/" } else { "" };
    workshop.write(&format!("cases/solutions/accepted/{model}{file}"), source);
    for student in 0..students {
        workshop.write(&format!("plain/s{student}/{}", tests.0), &tests.1);
        ["class", "plain"]
            .iter()
            .for_each(|top| workshop.write(&format!("{top}/s{student}/{file}"), format!("{source}{student}")));
    }
    let plain = |student: usize| {
        let mut command = workshop.command("sh");
        command.args(["-c", plain_line]).current_dir(workshop.path(&format!("plain/s{student}")));
        assert!(command.status().unwrap().success(), "`{plain_line}` failed");
    };
    let grade = || {
        ["graded", "cache"].iter().for_each(|folder| workshop.remove_folder(folder));
        workshop.audit_judge(&["grade", "class", "-j", "1"], Verdict::Accepted, students * TESTS);
    };
    let (class, plain_class) = median_pair(FEW_REPEATS, grade, || (0..students).for_each(plain));
    let run = || {
        // A new source each time, so that its build is not cached.
        workshop.write(file, format!("{source}{:?}", std::time::Instant::now()));
        workshop.run_judge(&["run", file], Verdict::Accepted);
    };
    let (one, plain_one) = median_pair(3 * FEW_REPEATS, run, || plain(0));
    let work = format!("{students} students, {TESTS} tests in {framework}, against a plain loop");
    let mut rows = vec![
        match faulty {
            Some(_) => Row::speed_up(work, class, plain_class, 2.5),
            None => Row::time(work, class, plain_class, 1.3),
        },
        Row::time(format!("One submission, {TESTS} tests in {framework}, against a plain run"), one, plain_one, 1.3),
    ];
    rows.extend(faulty.map(|sources| faulty_class_row(&workshop, framework, file, sources)));
    rows
}

fn faulty_class_row(workshop: &Workshop, framework: &str, file: &str, [wrong, hanging]: [&str; 2]) -> Row {
    let students = sized(STUDENTS);
    for student in (0..students).step_by(3) {
        let source = if student == 0 { hanging } else { wrong };
        workshop.write(&format!("class/s{student}/{file}"), format!("{source}{student}"));
    }
    let grade = |is_fast: bool| {
        ["graded", "cache"].iter().for_each(|folder| workshop.remove_folder(folder));
        workshop.write("judge.toml", format!("fast_paths = {is_fast}\ntime_limit = '500ms'"));
        workshop.judge(&["grade", "class", "-j", "1", "--report", "audit.json"]).status().unwrap();
        let report = std::fs::read(workshop.path("audit.json")).unwrap();
        let report: serde_json::Value = serde_json::from_slice(&report).unwrap();
        let cases = report["results"].as_array().unwrap().iter().flat_map(|result| result["cases"].as_array().unwrap());
        let count = |verdict: &str| cases.clone().filter(|case| case["verdict"] == verdict).count();
        let failed = (students.div_ceil(3) - 1) * TESTS / 2;
        assert_eq!(["AC", "WA", "TLE"].map(count), [students * TESTS - failed - 1, failed, 1]);
    };
    // One turn, since JUnit takes most of a minute without its fast paths.
    let (fast, plain) = median_pair(1, || grade(true), || grade(false));
    Row::time(
        format!("{students} students in {framework}, a third wrong or slow, against no fast paths"),
        fast,
        plain,
        1.1,
    )
}
