//! Precompiled headers and class archives change neither what compiles nor how it behaves.

use std::path::Path;

use crate::support::{Project, Run, entries, need, skip};

const HEADER: &str = "#include <bits/stdc++.h>\n";
/// Prints how many of the assertions were left in, and whether structures are packed.
const PROBE: &str = "struct Pair { char a; int b; };\n\
    int main() { int checked = 0; assert(++checked); std::cout << checked << ' ' << sizeof(Pair) << '\\n'; }";

fn has_precompiled_header(cache: &Path) -> bool {
    entries(cache.join("judge/builds")).iter().any(|entry| entry.join("files/precompiled.h.gch").is_file())
}

#[test]
fn it_is_made_for_the_second_source_and_changes_nothing() {
    if !need("g++") {
        return;
    }
    let project = Project::new();
    let cache = project.path("cache");
    let judge = |source: &str, answer: &str| {
        project.case("1", "", answer).write("a.cpp", source);
        Run::of(project.command(&["run", "a.cpp", "--report", "a.json"]).env("XDG_CACHE_HOME", &cache))
            .with_report(project.path("a.json"))
    };
    judge(&format!("{HEADER}{PROBE}"), "1 8\n").gets("AC");
    assert!(!has_precompiled_header(&cache));
    judge(&format!("// Included twice.\r\n{HEADER}{HEADER}{PROBE}"), "1 8\n").gets("AC");
    assert!(has_precompiled_header(&cache));

    judge(&format!("#define NDEBUG\n{HEADER}{PROBE}"), "0 8\n").gets("AC");
    judge(&format!("{HEADER}#pragma pack(1)\n{PROBE}"), "1 5\n").gets("AC");
    judge("int main() { std::vector<int> never_included; }", "").gets("CE");
    judge(&format!("{HEADER}using namespace std; int count; int main() {{ count = 1; }}"), "")
        .gets("CE")
        .omits("judge/builds");
}

#[test]
fn a_class_shares_the_headers_that_each_student_includes_first() {
    if !need("g++") {
        return;
    }
    let project = Project::with_case("", "1\n");
    let print = "int main() { std::printf(\"%d\\n\", value); }";
    for student in 0..13 {
        let source = format!("#include <cstdio>\n#include <climits>\nint value = 1; // {student}\n{print}");
        project.write(format!("class/a{student:02}.cpp"), source);
    }
    project.write("class/lacking.cpp", format!("#include <cstdio>\nint value = INT_MAX > 0;\n{print}"));
    project.write("class/macro.cpp", format!("#include <cstdio>\n#define CHAR_BIT 1\nint value = CHAR_BIT;\n{print}"));
    project.write("class/own.cpp", format!("#include <cstdio>\nint INT_MAX = 1, value = INT_MAX;\n{print}"));
    let cache = project.path("cache");
    let run =
        Run::of(project.command(&["grade", "class", "-j", "1", "--report", "a.json"]).env("XDG_CACHE_HOME", &cache));
    let run = run.with_report(project.path("a.json"));
    let verdicts: Vec<_> = run.report["results"].as_array().unwrap().iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, [&["AC"; 13][..], &["CE", "AC", "AC"]].concat(), "{run}");
    assert!(has_precompiled_header(&cache));
}

#[test]
fn one_key_turns_headers_off() {
    if !need("g++") {
        return;
    }
    let project = Project::with_case("", "");
    let cache = project.path("cache");
    for (number, (setting, is_made)) in
        [("false", false), ("false", false), ("true", false), ("true", true)].into_iter().enumerate()
    {
        project.write("judge.toml", format!("fast_paths = {setting}"));
        project.write("a.cpp", format!("#include <cstdio>\n#include <iostream>\nint main() {{}} // {number}"));
        Run::of(project.command(&["run", "a.cpp"]).env("XDG_CACHE_HOME", &cache)).exits(0);
        assert_eq!(has_precompiled_header(&cache), is_made, "build {number}");
    }
}

#[test]
fn javac_gets_an_archive_of_its_classes_once_enough_builds_want_one() {
    if !need("javac") {
        return;
    }
    let project = Project::with_case("", "1\n");
    // This is too tight for the warm compiler.
    project.write("judge.toml", "compile_memory_limit = '1GiB'");
    for (student, value) in ["1"; 8].into_iter().chain(["missing"]).enumerate() {
        let source =
            format!("class A{student} {{ public static void main(String[] a) {{ System.out.println({value}); }} }}");
        project.write(format!("class/a{student}.java"), source);
    }
    let cache = project.path("cache");
    let run = Run::of(project.command(&["grade", "class", "--report", "a.json"]).env("XDG_CACHE_HOME", &cache));
    let run = run.with_report(project.path("a.json"));
    let verdicts: Vec<_> = run.report["results"].as_array().unwrap().iter().map(|it| &it["verdict"]).collect();
    assert_eq!(verdicts, [&["AC"; 8][..], &["CE"]].concat(), "{run}");
    assert!(entries(cache.join("judge/builds")).iter().any(|entry| entry.join("files/classes.jsa").is_file()));
    assert!(!run.report.to_string().contains("classes.jsa"));
}

#[test]
fn the_compiler_is_really_given_the_header() {
    if !need("g++") {
        return;
    }
    let project = Project::with_case("", "");
    // A header that the compiler turns down is then an error, and the build is made again without it.
    let wrapper = r#"/usr/bin/g++ -Werror=invalid-pch "$@" || exit
        case $* in *-include*) echo aided ;; esac"#;
    project.script("tools/bin/g++", wrapper);
    let path = format!("{}:{}", project.path("tools/bin").display(), std::env::var("PATH").unwrap());
    for (number, is_aided) in [false, true, true].into_iter().enumerate() {
        project.write("a.cpp", format!("#include <iostream>\nint main() {{}} // {number}"));
        let mut command = project.command(&["run", "a.cpp", "-v"]);
        let run = Run::of(command.env("XDG_CACHE_HOME", project.path("cache")).env("PATH", &path));
        assert_eq!(run.exits(0).stdout.contains("aided"), is_aided, "{run}");
    }
}

#[test]
fn a_test_file_gets_its_frameworks_header_unless_a_macro_comes_first() {
    if !need("g++") || !Path::new("/usr/include/gtest/gtest.h").exists() {
        return skip("GoogleTest is not installed");
    }
    let project = Project::new();
    let wrapper = r#"case $* in *-include*) set -- -DAIDED=1 "$@" ;; *) set -- -DAIDED=0 "$@" ;; esac
        exec /usr/bin/g++ -Werror=invalid-pch "$@""#;
    project.script("tools/bin/g++", wrapper);
    project.write("cases/problem.toml", "[tests]\nframework = 'googletest'\nfiles = ['*_test.cpp']");
    for (name, start, is_aided) in [("first", "/* A. */ // B.\r\n#include <vector>", 1), ("macro", "#define A", 0)] {
        let test = format!("{start}\n#include \"gtest/gtest.h\"\nTEST(Header, Is) {{ EXPECT_EQ(AIDED, {is_aided}); }}");
        project.write(format!("cases/{name}_test.cpp"), test);
    }
    project.write("cases/solutions/accepted/a.cpp", "int unused;");
    let path = format!("{}:{}", project.path("tools/bin").display(), std::env::var("PATH").unwrap());
    let mut command = project.command(&["run", "cases/solutions/accepted/a.cpp", "--report", "a.json"]);
    let run = Run::of(command.env("XDG_CACHE_HOME", project.path("cache")).env("PATH", path));
    assert_eq!(run.with_report(project.path("a.json")).column("verdict"), ["AC"; 2]);
}
