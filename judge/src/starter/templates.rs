//! The kinds of project that `judge init` offers, and the files of each.

macro_rules! files {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("files/", $folder, "/", $name)))),+]
    };
}

/// Each has a problem, a model solution and a sample class in `submissions/`.
#[derive(Debug, Clone, Copy, Default, PartialEq, clap::ValueEnum)]
pub enum Template {
    /// Standard input and an exact output, with a generator and a validator
    #[default]
    Contest,
    /// A contest problem with a checker, subtasks and a partial solution
    Subtasks,
    /// A program that asks for its input, in words of the student's choice
    Prompts,
    /// Arguments, standard error and exit codes
    Arguments,
    /// A program that reads and writes files
    Files,
    /// Functions that the teacher's own main program calls
    Functions,
    /// A C project that is built by the student's Makefile
    Makefile,
    /// A C program, with numbered shell lines as in OSTEP's projects
    Ostep,
    /// Tests that students write, graded by the bugs that they catch
    StudentTests,
    /// A Python class, with unit tests in pytest
    Pytest,
    /// A Java class, with unit tests in JUnit
    Junit,
    /// An SQL query, whose rows may come in any order
    Sql,
    /// A Jupyter notebook, with nbgrader's test cells
    #[value(alias = "nbgrader")]
    Notebook,
    /// A Gradescope autograder on gradescope-utils, as it is
    Gradescope,
    /// A Python program, with checks for check50
    Check50,
    /// A Maven project with GitHub Classroom's points
    Maven,
    /// A problem whose programs use a library, which `judge setup` fetches
    Setup,
    /// A JavaScript function, with unit tests in node:test
    Node,
    /// A JavaScript function, with unit tests in Jest
    Jest,
    /// A Go function, with unit tests for go test
    Go,
    /// A Rust library, with tests for cargo test
    Cargo,
    /// A C++ function, with unit tests in GoogleTest
    Googletest,
    /// A C++ function, with unit tests in Catch2
    Catch2,
}

impl Template {
    /// Contents by path.
    pub fn files(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Self::Contest => files!["contest":
                "judge.toml",
                "cases/best-run/generate.py",
                "cases/best-run/problem.toml",
                "cases/best-run/sample/1.ans",
                "cases/best-run/sample/1.in",
                "cases/best-run/secret/all-negative.ans",
                "cases/best-run/secret/all-negative.in",
                "cases/best-run/secret/whole-list.ans",
                "cases/best-run/secret/whole-list.in",
                "cases/best-run/solutions/accepted/running_sum.py",
                "cases/best-run/solutions/wrong_answer/allows_empty_run.py",
                "cases/best-run/statement.md",
                "cases/best-run/validate.py",
                "submissions/sample-right/best.py",
                "submissions/sample-wrong/best.py",
            ],
            Self::Subtasks => files!["subtasks":
                "judge.toml",
                "cases/pair-sum/check.py",
                "cases/pair-sum/generate.py",
                "cases/pair-sum/problem.toml",
                "cases/pair-sum/sample/1.ans",
                "cases/pair-sum/sample/1.in",
                "cases/pair-sum/secret/large/at-the-end.ans",
                "cases/pair-sum/secret/large/at-the-end.in",
                "cases/pair-sum/secret/small/same-twice.ans",
                "cases/pair-sum/secret/small/same-twice.in",
                "cases/pair-sum/solutions/accepted/lookup.py",
                "cases/pair-sum/solutions/partially_accepted/first_five.py",
                "cases/pair-sum/statement.md",
                "cases/pair-sum/validate.py",
                "submissions/sample-right/pair.py",
                "submissions/sample-wrong/pair.py",
            ],
            Self::Prompts => files!["prompts":
                "judge.toml",
                "cases/change/problem.toml",
                "cases/change/solutions/accepted/change.py",
                "submissions/sample-right/Change (1).py",
                "submissions/sample-wrong/change.py",
            ],
            Self::Arguments => files!["arguments":
                "judge.toml",
                "cases/repeat/problem.toml",
                "cases/repeat/solutions/accepted/repeat.py",
                "submissions/sample-right/repeat.py",
                "submissions/sample-wrong/repeat.py",
            ],
            Self::Files => files!["files":
                "judge.toml",
                "cases/number/data/gaps.numbered",
                "cases/number/data/gaps.txt",
                "cases/number/data/poem.numbered",
                "cases/number/data/poem.txt",
                "cases/number/problem.toml",
                "cases/number/solutions/accepted/number.py",
                "submissions/sample-right/number.py",
                "submissions/sample-wrong/number.py",
            ],
            Self::Functions => files!["functions":
                "judge.toml",
                "cases/stats/main.py",
                "cases/stats/problem.toml",
                "cases/stats/solutions/accepted/stats.py",
                "submissions/sample-right/stats.py",
                "submissions/sample-wrong/stats.py",
            ],
            Self::Makefile => files!["makefile":
                "judge.toml",
                "cases/lines/problem.toml",
                "cases/lines/solutions/accepted/lines.c",
                "submissions/sample-right/Makefile",
                "submissions/sample-right/count.c",
                "submissions/sample-right/main.c",
                "submissions/sample-wrong/Makefile",
                "submissions/sample-wrong/lines.c",
            ],
            Self::Ostep => files!["ostep":
                "judge.toml",
                "cases/wcat/solutions/accepted/wcat.c",
                "cases/wcat/tests/1.err",
                "cases/wcat/tests/1.in",
                "cases/wcat/tests/1.out",
                "cases/wcat/tests/1.rc",
                "cases/wcat/tests/1.run",
                "cases/wcat/tests/2.err",
                "cases/wcat/tests/2.out",
                "cases/wcat/tests/2.rc",
                "cases/wcat/tests/2.run",
                "submissions/sample-right/wcat.c",
                "submissions/sample-wrong/wcat.c",
            ],
            Self::StudentTests => files!["student-tests":
                "judge.toml",
                "cases/stack/problem.toml",
                "cases/stack/solutions/accepted/stack.py",
                "cases/stack/solutions/wrong_answer/pop_keeps_the_item.py",
                "cases/stack/solutions/wrong_answer/pops_the_oldest.py",
                "cases/stack/test_stack.py",
                "submissions/sample-right/test_stack.py",
                "submissions/sample-wrong/test_stack.py",
            ],
            Self::Pytest => files!["pytest":
                "judge.toml",
                "cases/stack/problem.toml",
                "cases/stack/solutions/accepted/stack.py",
                "cases/stack/test_stack_hidden.py",
                "cases/stack/test_stack.py",
                "submissions/sample-right/stack.py",
                "submissions/sample-wrong/stack.py",
            ],
            Self::Gradescope => files!["gradescope":
                "judge.toml",
                "cases/stack/requirements.txt",
                "cases/stack/run_autograder",
                "cases/stack/run_tests.py",
                "cases/stack/solutions/accepted/stack.py",
                "cases/stack/tests/test_large.py",
                "cases/stack/tests/test_stack.py",
                "submissions/sample-right/stack.py",
                "submissions/sample-wrong/stack.py",
            ],
            Self::Check50 => files!["check50":
                "judge.toml",
                "cases/square/.cs50.yml",
                "cases/square/__init__.py",
                "cases/square/solutions/accepted/square.py",
                "submissions/sample-right/square.py",
                "submissions/sample-wrong/square.py",
            ],
            Self::Maven => files!["maven":
                "judge.toml",
                "cases/stack/.github/classroom/autograding.json",
                "cases/stack/pom.xml",
                "cases/stack/solutions/accepted/IntStack.java",
                "cases/stack/src/main/java/sample/IntStack.java",
                "cases/stack/src/test/java/sample/IntStackTest.java",
                "submissions/sample-right/src/main/java/sample/IntStack.java",
                "submissions/sample-wrong/IntStack.java",
            ],
            Self::Setup => files!["setup":
                "judge.toml",
                "cases/versions/problem.toml",
                "cases/versions/requirements.txt",
                "cases/versions/sample/1.ans",
                "cases/versions/sample/1.in",
                "cases/versions/secret/1.ans",
                "cases/versions/secret/1.in",
                "cases/versions/solutions/accepted/newest.py",
                "submissions/sample-right/newest.py",
                "submissions/sample-wrong/newest.py",
            ],
            Self::Sql => files!["sql":
                "judge.toml",
                "cases/spenders/problem.toml",
                "cases/spenders/sample/shop.ans",
                "cases/spenders/secret/no-orders.ans",
                "cases/spenders/secret/no-orders.sql",
                "cases/spenders/shop.sql",
                "cases/spenders/solutions/accepted/spenders.sql",
                "cases/spenders/statement.md",
                "submissions/sample-right/spenders.sql",
                "submissions/sample-wrong/spenders.sql",
            ],
            Self::Notebook => files!["notebook":
                "judge.toml",
                "cases/averages/averages.ipynb",
                "submissions/sample-right/averages.ipynb",
                "submissions/sample-wrong/averages.ipynb",
            ],
            Self::Junit => files!["junit":
                "judge.toml",
                "cases/stack/SecretTest.java",
                "cases/stack/IntStackTest.java",
                "cases/stack/problem.toml",
                "cases/stack/solutions/accepted/IntStack.java",
                "submissions/sample-right/IntStack.java",
                "submissions/sample-wrong/IntStack.java",
            ],
            Self::Node => files!["node":
                "judge.toml",
                "cases/median/hidden.test.js",
                "cases/median/median.test.js",
                "cases/median/problem.toml",
                "cases/median/solutions/accepted/median.js",
                "submissions/sample-right/median.js",
                "submissions/sample-wrong/median.js",
            ],
            Self::Jest => files!["jest":
                "judge.toml",
                "cases/median/hidden.test.js",
                "cases/median/median.test.js",
                "cases/median/package.json",
                "cases/median/problem.toml",
                "cases/median/solutions/accepted/median.js",
                "submissions/sample-right/median.js",
                "submissions/sample-wrong/median.js",
            ],
            Self::Go => files!["go":
                "judge.toml",
                "cases/median/go.mod",
                "cases/median/hidden_test.go",
                "cases/median/median_test.go",
                "cases/median/problem.toml",
                "cases/median/solutions/accepted/median.go",
                "submissions/sample-right/median.go",
                "submissions/sample-wrong/median.go",
            ],
            Self::Cargo => files!["cargo":
                "judge.toml",
                "cases/median/Cargo.toml",
                "cases/median/problem.toml",
                "cases/median/solutions/accepted/src/lib.rs",
                "cases/median/tests/basics.rs",
                "cases/median/tests/hidden.rs",
                "submissions/sample-right/src/lib.rs",
                "submissions/sample-wrong/src/lib.rs",
            ],
            Self::Googletest => files!["googletest":
                "judge.toml",
                "cases/median/hidden_test.cpp",
                "cases/median/median.h",
                "cases/median/median_test.cpp",
                "cases/median/problem.toml",
                "cases/median/solutions/accepted/median.cpp",
                "submissions/sample-right/median.cpp",
                "submissions/sample-wrong/median.cpp",
            ],
            Self::Catch2 => files!["catch2":
                "judge.toml",
                "cases/median/hidden_test.cpp",
                "cases/median/median.h",
                "cases/median/median_test.cpp",
                "cases/median/problem.toml",
                "cases/median/solutions/accepted/median.cpp",
                "submissions/sample-right/median.cpp",
                "submissions/sample-wrong/median.cpp",
            ],
        }
    }

    /// The name of its problem.
    pub fn problem(self) -> &'static str {
        self.files().iter().find_map(|(name, _)| name.strip_prefix("cases/")?.split('/').next()).unwrap_or_default()
    }

    /// What must be installed for its programs to run.
    pub fn needs(self) -> &'static str {
        match self {
            Self::Makefile => "GCC and make",
            Self::Ostep => "GCC and bash",
            Self::Pytest | Self::StudentTests => "Python 3 and pytest",
            Self::Gradescope => "Python 3, pytest and gradescope-utils",
            Self::Check50 => "Python 3 and check50",
            Self::Setup => "Python 3 and pip",
            Self::Junit | Self::Maven => "Java and JUnit 5",
            Self::Node => "Node.js",
            Self::Jest => "Node.js, and Jest, which `judge setup` fetches",
            Self::Go => "Go",
            Self::Cargo => "Rust and Cargo",
            Self::Googletest => "G++ and GoogleTest",
            Self::Catch2 => "G++ and Catch2",
            _ => "Python 3",
        }
    }

    /// Commands that show what it can do.
    pub fn things_to_try(self) -> &'static [&'static str] {
        match self {
            Self::Contest => &[
                "judge run",
                "judge verify",
                "judge stress cases/best-run/solutions/wrong_answer/allows_empty_run.py",
                "judge grade submissions",
            ],
            Self::Setup => &["judge setup", "judge grade submissions", "judge run submissions/sample-wrong"],
            _ => &["judge grade submissions", "judge run submissions/sample-wrong", "judge verify"],
        }
    }
}
