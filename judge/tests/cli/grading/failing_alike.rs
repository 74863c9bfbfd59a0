//! When a class fails alike, the teacher is told above the scoreboard.

use super::*;
use crate::support::need;

const NO_MODULE: &str = "import samplelib";
const RIGHT_IN_PYTHON: &str = "print(int(input()) * 2)";

/// A class with a student for each of `sources`, on a problem of one case.
fn class_of(extension: &str, sources: &[&str]) -> Project {
    let project = Project::with_case("2\n", "4\n");
    project.write("judge.toml", "time_limit = '20s'");
    for (index, source) in sources.iter().enumerate() {
        // No two errors have the same line number or file name.
        project.write(format!("class/s{index}.{extension}"), "\n".repeat(index) + source);
    }
    project
}

fn headlines(run: &Run) -> Vec<&str> {
    run.stdout.lines().filter(|line| line.contains("fail alike")).collect()
}

#[test]
fn what_everyone_lacks_is_named_in_each_language() {
    let java = |body: &str| format!("public class Main {{ public static void main(String[] a) {{ {body} }} }}");
    for (tool, extension, source, what) in [
        ("python3", "py", NO_MODULE, "the module samplelib is missing"),
        ("python3", "py", "open('words.txt')", "the file words.txt is missing"),
        ("python3", "py", "print 4", "they get the same compile error"),
        ("python3", "py", "input(); input()", "they crash in the same way"),
        ("gcc", "c", "#include <sample/lib.h>\nint main() {}", "the header sample/lib.h is missing"),
        ("gcc", "c", "int get_int(void); int main() { return get_int(); }", "the function get_int is missing"),
        ("gcc", "c", "int main() { sample_t x; }", "they get the same compile error"),
        ("javac", "java", &java("edu.sample.In x;"), "the package edu.sample is missing"),
        ("javac", "java", &java("StdIn.readInt();"), "the class StdIn is missing"),
        ("node", "js", "require('sample-prompt')", "module"),
        ("go", "go", "package main\nimport \"sample\"\nfunc main() { sample.A() }", "the package sample is missing"),
        ("rustc", "rs", "use sample::A;\nfn main() {}", "the package sample is missing"),
        ("rustc", "rs", "fn main() { None::<u8>.unwrap(); }", "they crash in the same way"),
        ("fpc", "pas", "uses sample;\nbegin end.", "the module sample is missing"),
    ] {
        if need(tool) {
            let run = grade(&class_of(extension, &[source, source]), &[]);
            let said = headlines(run.exits(0));
            assert!(said.len() == 1 && said[0].starts_with("Both ") && said[0].contains(what), "{source}: {run}");
        }
    }
}

#[test]
fn students_own_mistakes_are_not_blamed_on_the_machine() {
    if !need("python3") {
        return;
    }
    for sources in [
        &[NO_MODULE][..],
        &[NO_MODULE, "import otherlib"],
        &[NO_MODULE, NO_MODULE, RIGHT_IN_PYTHON, RIGHT_IN_PYTHON],
        &["1 / 0", "1 / 0", RIGHT_IN_PYTHON],
        &["1 / 0", "[][0]"],
        &["exit('one')", "exit('other')"],
        &["print(5)", "print(5)"],
    ] {
        grade(&class_of("py", sources), &[]).exits(0).omits("fail alike");
    }
    if need("javac") {
        let sources = ["one", "other"].map(|name| format!("public class Main {{ int a = {name}; }}"));
        grade(&class_of("java", &[&sources[0], &sources[1]]), &[]).exits(0).omits("fail alike");
    }
}

#[test]
fn it_is_said_once_above_the_scoreboard_to_the_teacher_alone_and_also_of_merged_shards() {
    if !need("python3") {
        return;
    }
    let project = class();
    project.write("cases/other/1.in", "2").write("cases/other/1.ans", "4");
    for (student, source) in [("p1", NO_MODULE), ("p2", NO_MODULE), ("p3", RIGHT_IN_PYTHON)] {
        project.write(format!("two/{student}/demo.py"), source).write(format!("two/{student}/other.py"), source);
    }
    project.write("two/s1/demo.sh", RIGHT).write("two/s2/demo.sh", RIGHT);
    let headline = "4 of 6 Python submissions to demo and other fail alike: the module samplelib is missing";
    for shard in ["1", "2"] {
        project.judge(&["grade", "two", &format!("--shard={shard}/2"), "--out", shard]).exits(0);
    }
    for command in [&["grade", "two"][..], &["report", "1/results.json", "2/results.json"]] {
        let run = project.judge(&[command, &["--out=graded", "--report=all.md"]].concat());
        assert_eq!(headlines(run.exits(0).prints("fix: install it")), [headline]);
        assert!(run.stdout.starts_with(headline) && project.read("all.md").contains(headline), "{run}");
        let page = project.read("graded/scoreboard.html");
        assert!(page.find(headline).unwrap() < page.find(r#"id="scoreboard""#).unwrap());
        assert!(!project.read("graded/feedback/p1.html").contains("fail alike"));
    }
}

#[test]
fn including_the_missing_file_cures_it() {
    for (tool, extension, source, file, text) in [
        ("python3", "py", "import samplelib; print(samplelib.FOUR)", "samplelib.py", "FOUR = 4"),
        ("gcc", "c", "#include \"lib.h\"\nint main() { puts(\"4\"); }", "lib.h", "#include <stdio.h>"),
    ] {
        if need(tool) {
            let project = class_of(extension, &[source; 3]);
            grade(&project, &[]).prints("All 3 ").prints("`include`");
            project.write(format!("cases/demo/{file}"), text);
            project.write("cases/demo/problem.toml", format!("include = ['{file}']"));
            grade(&project, &[]).exits(0).omits("fail alike").prints("3 AC");
        }
    }
}

#[test]
fn the_students_words_stay_text() {
    let script = r#"printf 'ValueError: <img src=x>\033[2J\n' >&2; exit 1"#;
    let project = class();
    let run = grade(project.write("class/s1.sh", script).write("class/s2.sh", script), &[]);
    run.prints("fail alike").prints(r"ValueError: <img src=x>\x1B[2J");
    assert!(!project.read("graded/scoreboard.html").contains("<img"));
}

#[test]
fn a_name_that_this_python_lacks_holds_the_scores() {
    if need("python3") {
        let sources = ["from itertools import sample", "import itertools; itertools.sample()", RIGHT_IN_PYTHON];
        let project = class_of("py", &sources);
        grade(&project, &[]).exits(0).prints("the name itertools.sample is missing");
        assert_eq!(totals(&project), ["", "", "100"]);
    }
}
