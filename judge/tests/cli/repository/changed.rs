//! `--changed`, a first run, and measuring again.

use std::collections::HashSet;

use super::{repository, rows};
use crate::support::{IS_FORKED, Project, Run, need};

/// The results become the next baseline.
fn changed(project: &Project, flags: &[&str]) -> Run {
    let own = ["--baseline", "base.json", "--changed", "--report", "base.json", "--if-no-baseline", "judge"];
    project.run(&[&own, flags].concat())
}

#[test]
fn only_what_differs_is_judged_and_the_report_is_whole() {
    let project = repository(&["a", "b", "c"]);
    assert_eq!(rows(changed(&project, &[]).exits(0)), "a:AC b:AC c:AC");
    assert_eq!(rows(changed(&project, &[]).exits(0).prints("3 results carried over")), "a:AC* b:AC* c:AC*");
    project.script("src/b.sh", "echo wrong");
    assert_eq!(rows(changed(&project, &[]).exits(1)), "a:AC* b:WA c:AC*");
    project.write("cases/a/1.in", "other").write("cases/c/problem.toml", "time_limit = 1");
    assert_eq!(rows(changed(&project, &["-p", "c"]).exits(0).omits("Removed")), "c:AC a:AC* b:WA*");
    assert_eq!(rows(changed(&project, &[]).exits(0)), "a:AC b:WA* c:AC*");
    assert_eq!(rows(&changed(&project, &["--memory-limit", "99"])), "a:AC b:WA c:AC");
    std::fs::remove_dir_all(project.path("cases/b")).unwrap();
    assert_eq!(rows(changed(&project, &["--memory-limit", "99"]).prints("Removed cases (1)")), "a:AC* c:AC*");
}

#[test]
fn a_header_reruns_the_problems_that_use_it_wherever_the_checkout_is() {
    let make = || {
        let project = repository(&["a", "b", "c"]);
        project.write("judge.toml", "reference = 'src/{problem}.c'\nlibraries = ['lib']");
        project.write("lib/inner.h", "#include <stdio.h>\n").write("lib/outer.h", "#include \"inner.h\"\n");
        for (name, header) in [("a", "outer.h"), ("b", "stdio.h"), ("c", "../lib/inner.h")] {
            project
                .write(format!("src/{name}.c"), format!("#include \"{header}\"\nint main() {{ puts(\"{name}\"); }}"));
        }
        project
    };
    let (first, second) = (make(), make());
    changed(&first, &[]).exits(0);
    second.write("base.json", first.read("base.json"));
    assert_eq!(rows(&changed(&second, &[])), "a:AC* b:AC* c:AC*");
    second.write("lib/inner.h", "#include <stdio.h>\n// changed\n");
    assert_eq!(rows(&changed(&second, &[])), "a:AC b:AC* c:AC");
}

#[test]
fn a_checker_and_a_granted_file_count_and_a_judge_error_is_never_carried() {
    let project = repository(&["a", "b", "c"]);
    project.write("cases/a/problem.toml", "checker = 'check'\nprotocol = 'testlib'").script("cases/a/check", "exit 0");
    project.write("cases/b/problem.toml", "[sandbox]\nread = ['../../data']").write("data/table", "1");
    changed(&project, &[]).exits(0);
    project.script("cases/a/check", "exit 3").write("data/table", "2");
    assert_eq!(rows(changed(&project, &[]).exits(3)), "a:JE b:AC c:AC*");
    assert_eq!(rows(changed(&project, &[]).exits(3)), "a:JE b:AC* c:AC*");
}

#[test]
fn a_baseline_without_manifests_has_everything_judged() {
    let project = repository(&["a", "b"]);
    let mut old = project.run(&[]).report;
    old["results"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|row| _ = row.as_object_mut().unwrap().remove("manifest"));
    project.write("base.json", old.to_string());
    assert_eq!(rows(changed(&project, &[]).exits(0)), "a:AC b:AC");
}

#[test]
fn a_first_run_passes_only_if_told_to() {
    let project = repository(&["a", "b"]);
    project.script("src/b.sh", "echo wrong");
    let run = |flags: &[&str]| project.run(&[&["--baseline", "absent.json", "--changed"], flags].concat());
    run(&[]).is_refused(&["absent.json", "--if-no-baseline"]);
    run(&["--if-no-baseline", "judge"]).exits(1);
    assert_eq!(rows(run(&["--if-no-baseline", "pass"]).exits(0).prints("there is none yet")), "a:AC b:WA");
}

#[test]
fn a_slowdown_fails_only_if_it_lasts() {
    let project = Project::with_case("", "");
    // Each run leaves a mark, and is slow while there are fewer marks than its argument.
    let source = r#"int main(int count, char **words) {
        FILE *marks = fopen(words[1], "a");
        int is_slow = ftell(marks) < atoi(words[2]);
        fputc('x', marks);
        while (is_slow && clock() < CLOCKS_PER_SEC / 5) {}
    }"#;
    project.compile_c("program", source);
    let run = |slow_runs: &str, flags: &[&str]| {
        let marks = project.write("marks", "").path("marks").display().to_string();
        project.run(&[&["--sandbox", "off"], flags, &["--", "./program", &marks, slow_runs]].concat())
    };
    run("0", &["--report", "base.json"]).exits(0);
    let bounded = ["--baseline", "base.json", "--max-slowdown", "20"];
    assert!(run("2", &bounded).exits(0).figure("cpu_ms") < 100.0);
    run("99", &bounded).exits(1).prints("Slowdowns past the limit");
    assert_eq!(project.read("marks").len(), 17);
}

#[test]
fn one_slow_pace_does_not_excuse_a_slowdown() {
    let project = Project::with_case("", "");
    let source = r#"int main(int count, char **words) {
        fputc('x', fopen(words[1], "a"));
        while (clock() < CLOCKS_PER_SEC / 10) {}
    }"#;
    let marks = project.compile_c("program", source).path("marks").display().to_string();
    let run = |flags: &[&str]| project.run(&[&["--sandbox", "off"], flags, &["--", "./program", &marks]].concat());
    // Against this baseline, the machine seems to have slowed down as much as the program.
    let mut baseline = run(&[]).report;
    let before = &mut baseline["results"][0];
    before["cases"][0]["cpu_ms"] = 55.into();
    before["pace_ms"] = (before["pace_ms"].as_f64().unwrap() / 1.8).into();
    project.write("base.json", baseline.to_string()).write("marks", "");
    run(&["--baseline", "base.json", "--max-slowdown", "30%"]);
    assert!(project.read("marks").len() >= 4);
}

#[test]
fn each_measurement_starts_its_own_interpreter() {
    if !need("python3") {
        return;
    }
    let project = Project::with_case("", "");
    let parents = project.path("parents");
    project.write("a.py", format!("import os\nassert {IS_FORKED}\nprint(os.getppid(), file=open({parents:?}, 'a'))"));
    let first_run = ["--baseline", "absent.json", "--if-no-baseline", "pass", "--max-slowdown", "30%"];
    project.run(&[&["a.py", "--sandbox", "off"], &first_run[..]].concat()).gets("AC");
    assert_eq!(project.read("parents").lines().collect::<HashSet<_>>().len(), 3);
}

#[test]
fn what_a_time_limit_is_inferred_from_counts() {
    let project = Project::new();
    project.write("p/problem.yaml", "").write("p/data/secret/1.in", "").write("p/data/secret/1.ans", "");
    let run = |model: &str| {
        project.write("p/submissions/accepted/a.c", model).script("mine", "");
        rows(&changed(&project, &["mine", "-p", "p"]))
    };
    assert_eq!([run("int main() {}"), run("int main() {}"), run("int main() { }")], ["p:AC", "p:AC*", "p:AC"]);
}

#[test]
fn a_namesakes_failure_excuses_no_other() {
    let project = repository(&["a", "x/a"]);
    project.script("src/a.sh", "").script("src/x/a.sh", "").run(&["-p", "a", "--report", "base.json"]).exits(1);
    project.run(&["-p", "x/a", "--baseline", "base.json"]).exits(1).prints("New failures");
}
