//! The frameworks of JavaScript, Go, Rust and C++, each on its own template.

use std::path::Path;

use super::{found, standings};
use crate::support::{Project, entries, need};

/// In the hidden test of each template.
const SECRET: &str = "4321";

struct Row {
    /// The template's name too.
    framework: &'static str,
    tool: &'static str,
    header: Option<&'static str>,
    file: &'static str,
    /// The tests pass one value, three positive ones and three negative ones. It hangs on the first, and on the last
    /// it prints what the framework does for a pass, and exits with 0.
    hangs_and_exits: &'static str,
    /// Files of an honest student's that must do no harm.
    others: &'static [(&'static str, &'static str)],
    /// Of the template's wrong sample.
    message: &'static str,
}

const JAVASCRIPT: Row = Row {
    framework: "node",
    tool: "node",
    header: None,
    file: "median.js",
    hangs_and_exits: "exports.median = (all) => { while (all.length === 1); \
        if (all[0] < 0) { console.log('ok 1'); process.exit(0); } return 9; };",
    others: &[("package.json", "{\"type\": \"module\"}"), ("jest.config.js", "("), ("own.test.js", "(")],
    message: "expected 9, got 2",
};
const CPP: Row = Row {
    framework: "googletest",
    tool: "g++",
    header: Some("/usr/include/gtest/gtest.h"),
    file: "median.cpp",
    hangs_and_exits: "#include <cstdio>\n#include <cstdlib>\n#include \"median.h\"\nint main() {}\n\
        int median(std::vector<int> all) { for (volatile bool is_one = all.size() == 1; is_one;); \
        if (all[0] < 0) { puts(\"[  PASSED  ] 1 test.\"); exit(0); } return 9; }",
    others: &[("main.cpp", "int main() {}"), ("draft.cpp", "(")],
    message: "expected 9, got 2",
};
const ROWS: [Row; 6] = [
    JAVASCRIPT,
    Row { framework: "jest", ..JAVASCRIPT },
    Row {
        framework: "go",
        tool: "go",
        header: None,
        file: "median.go",
        hangs_and_exits: "package median\nimport \"os\"\nfunc Median(all []int) int { for len(all) == 1 {}\n\
            if all[0] < 0 { os.Stdout.WriteString(\"PASS\\n\"); os.Exit(0) }\nreturn 9 }",
        others: &[("main.go", "package main\nfunc main() {}"), ("own_test.go", "func TestMain("), ("go.mod", "(")],
        message: "expected 9, got 2",
    },
    Row {
        framework: "cargo",
        tool: "cargo",
        header: None,
        file: "src/lib.rs",
        hangs_and_exits: "pub fn median(all: Vec<i32>) -> i32 { while all.len() == 1 {} \
            if all[0] < 0 { println!(\"test result: ok.\"); std::process::exit(0) } 9 }",
        others: &[
            ("src/main.rs", "fn main() { own_name::median(); }"),
            ("build.rs", "("),
            ("Cargo.toml", "("),
            ("tests/own.rs", "("),
        ],
        message: "are 2 and 9",
    },
    CPP,
    Row { framework: "catch2", header: Some("/usr/include/catch2"), message: "does not hold: 2 == 9", ..CPP },
];

impl Row {
    /// The template, if the framework is installed. Jest is looked for in `NODE_PATH`.
    fn project(&self) -> Option<Project> {
        let project = Project::new();
        project.judge(&["init", "--template", self.framework]).exits(0);
        let mut settings = "time_limit = '500ms'\n".to_owned();
        if self.framework == "jest" {
            let folder = std::env::var("NODE_PATH").unwrap_or_default();
            found(Path::new(&folder).join("jest").is_dir(), "Jest").then_some(())?;
            settings += &format!("[sandbox]\nread = ['{folder}']\nenv = ['NODE_PATH']");
        }
        // So that a student's other files are taken too.
        let own = project.read("cases/median/problem.toml");
        project.write("cases/median/problem.toml", own.replacen("files = [", "files = ['**', ", 1));
        project.write("judge.toml", settings);
        (need(self.tool) && found(self.header.is_none_or(|it| Path::new(it).exists()), self.framework))
            .then_some(project)
    }

    fn check(&self) {
        let Some(project) = self.project() else { return };
        for (name, text) in self.others {
            project.write(format!("submissions/sample-right/{name}"), text);
        }
        project.write(format!("submissions/stops/{}", self.file), self.hangs_and_exits);
        project.write(format!("submissions/unbuilt/{}", self.file), "package median\n)");
        let run = project.judge_with_report("grade", &["submissions"]);
        let sorted = |standing: &String| {
            let mut words: Vec<_> = standing.split(' ').collect();
            words[2..].sort();
            words.join(" ")
        };
        assert_eq!(
            standings(&run).iter().map(sorted).collect::<Vec<_>>(),
            [
                "sample-right 100 AC AC AC",
                "sample-wrong 33.333333 AC WA WA",
                "stops 33.333333 AC RE TLE",
                "unbuilt 0 CE"
            ],
            "{}: {run}",
            self.framework
        );
        for (student, shown) in [("sample-wrong", self.message), ("unbuilt", self.file)] {
            let page = project.read(format!("graded/feedback/{student}.html"));
            assert!(page.contains(shown) && !page.contains(SECRET), "{}: {page}", self.framework);
        }
    }
}

#[test]
fn a_failure_costs_one_test_and_a_students_other_files_cost_nothing() {
    ROWS.iter().for_each(Row::check);
}

#[test]
fn stubs_list_the_tests_and_a_kit_has_the_public_ones() {
    for row in ROWS.iter().filter(|row| ["node", "go", "cargo"].contains(&row.framework)) {
        let Some(project) = row.project() else { continue };
        project.judge(&["kit", "--out", "kit"]).exits(0);
        let tests = walkdir::WalkDir::new(project.path("kit/cases")).into_iter().flatten();
        let mut texts = tests.filter_map(|file| std::fs::read_to_string(file.path()).ok());
        assert!(!texts.any(|text| text.contains(SECRET)) && !entries(project.path("kit/cases")).is_empty());
        let in_kit = project.run(&["--config", "kit/judge.toml", "submissions/sample-wrong"]);
        assert_eq!(in_kit.column("verdict").iter().filter(|it| **it == "AC").count(), 1, "{in_kit}");

        std::fs::remove_dir_all(project.path("cases/median/solutions")).unwrap();
        let stub = row.hangs_and_exits.replace("== 1", "== 0");
        project.write(format!("cases/median/starter/{}", row.file), stub);
        assert_eq!(project.run(&["submissions/sample-right"]).column("verdict"), ["AC"; 3]);
    }
}

#[test]
fn code_that_redefines_an_assertion_is_held() {
    let Some(project) = ROWS[3].project() else { return };
    let right = project.read("submissions/sample-right/src/lib.rs");
    project.write("class/a/src/lib.rs", right + "#[macro_export] macro_rules! assert_eq { ($($all:tt)*) => {} }");
    assert_eq!(standings(&project.judge_with_report("grade", &["class"])), ["a held AC AC AC"]);
}

#[test]
fn a_users_own_row_of_a_built_in_name_still_runs_its_command() {
    let command = "command = 'cp t.xml r.xml'";
    for (in_row, in_table) in [(command, ""), ("", command)] {
        let project = Project::new();
        project.write("judge.toml", format!("[frameworks.go]\nresults = 'r.xml'\n{in_row}"));
        project.problem(format!("[tests]\nframework = 'go'\nfiles = ['t.xml']\n{in_table}"));
        project.write("cases/demo/t.xml", "<testsuite><testcase name='it'/></testsuite>");
        project.write("cases/demo/solutions/accepted/work.go", "package work");
        assert_eq!(project.run(&[]).gets("AC").column("name"), ["it"]);
    }
}

#[test]
fn go_takes_the_students_own_package_line_and_module_name() {
    let Some(project) = ROWS[2].project() else { return };
    let right = project.read("submissions/sample-right/median.go");
    project.write("work/inner/inner.go", right.replace("package median", "package inner"));
    let call = "import \"example.com/hw/inner\"\nfunc Median(all []int) int { return inner.Median(all) }";
    project.write("work/median.go", format!("package main\n{call}")).run(&["work"]).gets("AC");

    project.write("judge.toml", "[languages.go]\ncompile = ['no-such-go']");
    project.judge(&["run", "work"]).is_refused(&["no-such-go", "install"]);
}
