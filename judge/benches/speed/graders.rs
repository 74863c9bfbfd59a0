//! A class in check50 and in gradescope-utils, against a loop over each one's own runner.
//!
//! The class is graded afresh, with one job and an empty cache, and check50 has one worker (medians of 3 turns).

use crate::measure::{FEW_REPEATS, Row, median_pair, sized};
use crate::peers::install::from_pypi;
use crate::workshop::{Verdict, Workshop};

const STUDENTS: usize = 20;
const PACKAGES: [&str; 3] = ["check50==3.5.0", "gradescope-utils==0.5.0", "pytest==8.4.2"];

pub fn check50_rows() -> Vec<Row> {
    let check = |n| format!("@check50.check()\ndef c{n}(): check50.run('python3 calc.py').stdout('7').exit(0)\n");
    let checks = format!("import check50\n{}", (0..5).map(check).collect::<String>());
    let files = [("__init__.py", checks.as_str()), (".cs50.yml", "check50: true")];
    measure("check50", &files, 5, "CHECK50_WORKERS=1 check50 --dev ../../cases -o json")
}

pub fn gradescope_rows() -> Vec<Row> {
    let test = |n| format!("    @weight(1)\n    def test_{n}(self): self.assertEqual(calc.f({n}), {n})\n");
    let tests = format!(
        "import unittest, calc\nfrom gradescope_utils.autograder_utils.decorators import weight\n\
         class Test(unittest.TestCase):\n{}",
        (0..100).map(test).collect::<String>()
    );
    let starter = "import unittest\nfrom gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n\
                   suite = unittest.defaultTestLoader.discover('tests')\nJSONTestRunner().run(suite)";
    let script = "cp submission/calc.py source\ncd source\npython3 run_tests.py > /autograder/results/results.json";
    let files = [("tests/test_calc.py", tests.as_str()), ("run_tests.py", starter), ("run_autograder", script)];
    measure("gradescope-utils", &files, 100, "cp -r ../../cases/* . && python3 -B run_tests.py")
}

/// `own_line` grades the student in whose folder it is run.
fn measure(name: &str, files: &[(&str, &str)], tests: usize, own_line: &str) -> Vec<Row> {
    let (workshop, students) = (Workshop::new(), sized(STUDENTS));
    let work = format!("{students} students, {tests} tests in {name}, against its own runner");
    let path = match from_pypi("check50", &PACKAGES.map(String::from)) {
        Ok(command) => format!("{}:/usr/bin:/bin", command.with_file_name("").display()),
        Err(reason) => return vec![Row::unmeasured(work, &reason)],
    };
    files.iter().for_each(|(file, text)| workshop.write(&format!("cases/{file}"), text));
    for (top, student) in ["class", "plain"].iter().flat_map(|top| (0..students).map(move |student| (top, student))) {
        workshop.write(&format!("{top}/s{student}/calc.py"), format!("def f(n): return n\nprint(7) # {student}"));
    }
    let grade = || {
        ["graded", "cache"].iter().for_each(|folder| workshop.remove_folder(folder));
        let mut judge = workshop.judge(&["grade", "class", "-j", "1", "--report", "audit.json"]);
        assert!(judge.env("PATH", &path).status().unwrap().success());
        workshop.audit_report(Verdict::Accepted, students * tests);
    };
    let own = |student| {
        let mut shell = workshop.command("sh");
        shell.args(["-c", own_line]).env("PATH", &path).current_dir(workshop.path(&format!("plain/s{student}")));
        assert!(shell.status().unwrap().success(), "`{own_line}` failed");
    };
    let (measured, baseline) = median_pair(FEW_REPEATS, grade, || (0..students).for_each(own));
    vec![Row::time(work, measured, baseline, 1.3)]
}
