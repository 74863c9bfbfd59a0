//! A warm compiler and an archive of JUnit's classes change nothing but the time.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::Value;

use crate::suites::need_junit;
use crate::support::{Project, Run, entries, need, tiers};

/// Grades the class with an empty cache. Returns the results, and the folders of the builds.
fn grade(project: &Project, tier: &str, has_fast_paths: bool) -> (Vec<Value>, Vec<PathBuf>) {
    project.write("judge.toml", format!("fast_paths = {has_fast_paths}\ntime_limit = '10s'"));
    let cache = project.path(format!("cache-{tier}-{has_fast_paths}"));
    _ = std::fs::remove_dir_all(project.path("graded"));
    let mut command = project.command(&["grade", "class", "-j", "1", "--sandbox", tier, "--report", "a.json"]);
    let run = Run::of(command.env("XDG_CACHE_HOME", &cache)).with_report(project.path("a.json"));
    let results = run.report["results"].as_array().unwrap_or_else(|| panic!("{run}")).clone();
    (results, entries(cache.join("judge/builds")).iter().map(|entry| entry.join("files")).collect())
}

fn column<'a>(results: &'a [Value], field: &str) -> Vec<&'a str> {
    results.iter().map(|result| result[field].as_str().unwrap_or_default()).collect()
}

#[test]
fn a_warm_compiler_gives_the_same_classes_and_words_and_keeps_nothing() {
    if !need("javac") {
        return;
    }
    let project = Project::with_case("", "1\n");
    let main =
        |value| format!("class Main {{ public static void main(String[] a) {{ System.out.println({value}); }} }}");
    project.write("class/a/Main.java", main("Secret.one()"));
    project.write("class/a/Secret.java", "class Secret { static int one() { return 1; } }");
    project.write("class/b/Main.java", main("Secret.one()"));
    project.write("class/c/Main.java", main("new java.util.ArrayList().add(\"é\") ? 1 : 0"));
    let classes = |builds: &[PathBuf]| -> BTreeSet<_> {
        let of_students = builds.iter().filter(|build| build.join("Main.java").is_file()).flat_map(entries);
        of_students.map(|file| (file.file_name().unwrap().to_owned(), std::fs::read(file).ok())).collect()
    };

    let (cold, cold_builds) = grade(&project, tiers()[0], false);
    let (warm, warm_builds) = grade(&project, tiers()[0], true);
    assert_eq!(column(&warm, "verdict"), ["AC", "CE", "AC"]);
    assert!(column(&warm, "compiler_output")[2].contains("unchecked"), "{warm:?}");
    assert_eq!(column(&warm, "compiler_output"), column(&cold, "compiler_output"));
    assert_eq!(classes(&warm_builds), classes(&cold_builds));
}

#[test]
fn a_class_on_junit_is_compiled_warm_and_starts_from_an_archive() {
    if !need_junit() {
        return;
    }
    let project = Project::new();
    project.write("cases/problem.toml", "[tests]\nframework = 'junit'\nfiles = ['CalcTest.java']");
    let test = "import org.junit.jupiter.api.*;\n\
        class CalcTest { @Test void one() { Assertions.assertEquals(1, Calc.f()); } }";
    project.write("cases/CalcTest.java", test);
    let calc = |value: &str| format!("class Calc {{ static int f() {{ return {value}; }} }}");
    project.write("cases/solutions/accepted/Calc.java", calc("1"));
    let finds_archive = "java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments().toString()\
        .contains(\"junit.jsa\") && System.getProperty(\"java.vm.info\").contains(\"sharing\") ? 1 : 0";
    project.write("class/s0/wrapper/unused.jar", "");
    for student in 0..8 {
        project.write(format!("class/s{student}/Calc.java"), calc(if student == 7 { "2" } else { finds_archive }));
    }

    let (results, builds) = grade(&project, tiers()[tiers().len().saturating_sub(2)], true);
    assert_eq!(column(&results, "verdict"), [&["AC"; 7][..], &["WA"]].concat());
    // Only the script leaves this list.
    let is_cold = |build: &&PathBuf| build.join(".judge/sources").exists();
    assert_eq!(builds.iter().find(is_cold), None);
}
