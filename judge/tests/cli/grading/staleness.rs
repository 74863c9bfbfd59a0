//! A recorded result never outlives anything that it was made from.

use std::fs::{self, File};
use std::process::Command;

use super::*;
use crate::support::{entries, need};

const FULL: [&str; 2] = ["s1,,100,100,no,", "s2,,100,100,no,"];

/// Both students run `script`, on one case whose answer is 42.
fn class_of(script: &str, settings: &str) -> Project {
    let project = class();
    fs::remove_dir_all(project.path("cases")).unwrap();
    project.case("1", "", "42\n").write("cases/demo/problem.toml", settings);
    project.write("class/s1.sh", script).write("class/s2.sh", script);
    project
}

/// Grades with a cache of its own, and with these variables.
fn grade_with(project: &Project, flags: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = project.command(&["grade", "class", "-j", "1"]);
    command.args(flags).env("XDG_CACHE_HOME", project.path("cache")).envs(variables.iter().copied());
    Run::of(&mut command).with_report(project.path("graded/results.json"))
}

/// The class fails, and keeps its results until `fix` gives it full marks.
#[track_caller]
fn assert_mended_by(project: &Project, variables: &[(&str, &str)], fix: impl FnOnce()) {
    grade_with(project, &[], variables).exits(0);
    grade_with(project, &[], variables).prints("judged 0 cases");
    assert!(matches!(grades(project)[1].split(',').nth(2), Some("0" | "")), "{:?}", grades(project));
    fix();
    let run = grade_with(project, &[], variables);
    assert_eq!(grades(project)[1..], FULL, "{run}");
}

/// Leaves the size and the modification time as they were, as `cp -p` of a similar file does.
fn overwrite_quietly(project: &Project, name: &str, text: &str) {
    let modified = project.path(name).metadata().unwrap().modified().unwrap();
    project.write(name, text);
    File::options().write(true).open(project.path(name)).unwrap().set_modified(modified).unwrap();
}

#[test]
fn a_file_deep_in_a_granted_folder() {
    let project = class_of("", "sandbox.read = ['../../lib']");
    let script = format!("cat {}", project.path("lib/a/b/c/value").display());
    project.write("class/s1.sh", &script).write("class/s2.sh", &script).write("lib/a/b/c/value", "41");
    assert_mended_by(&project, &[], || overwrite_quietly(&project, "lib/a/b/c/value", "42"));
}

#[test]
fn a_granted_file_that_was_not_there() {
    let project = class_of("cat $VALUE", "sandbox = { read = ['../../value'], env = ['VALUE'] }");
    let path = project.path("value");
    assert_mended_by(&project, &[("VALUE", path.to_str().unwrap())], || _ = project.write("value", "42"));
}

#[test]
fn a_file_that_only_the_checker_reads() {
    let settings = "checker = 'check.sh'\nprotocol = 'testlib'\nsandbox = { read = ['../../lib'], env = ['LIB'] }";
    let project = class_of("echo 42", settings);
    project.write("cases/demo/check.sh", ". $LIB/rules").write("lib/rules", "exit 1");
    let path = project.path("lib");
    assert_mended_by(&project, &[("LIB", path.to_str().unwrap())], || _ = project.write("lib/rules", "exit 0"));
}

#[test]
fn a_header_that_a_cached_build_took_in() {
    let project = class_of("", "sandbox = { read = ['../../lib'], env = ['CPATH'] }");
    fs::remove_dir_all(project.path("class")).unwrap();
    let source = "#include <stdio.h>\n#include <course.h>\nint main(void) { printf(\"%d\", VALUE); }";
    project.write("class/s1.c", source).write("class/s2.c", source).write("lib/course.h", "#define VALUE 41");
    let path = project.path("lib");
    let fix = || overwrite_quietly(&project, "lib/course.h", "#define VALUE 42");
    assert_mended_by(&project, &[("CPATH", path.to_str().unwrap())], fix);
}

#[test]
fn a_hidden_or_linked_file_among_the_includes() {
    for (name, real) in [(".settings", "cases/demo/given/.settings"), ("linked/value", "elsewhere/value")] {
        let project = class_of(&format!("cat {name}"), "include = ['given']");
        project.write("cases/demo/given/.settings", "41").write("elsewhere/value", "41");
        std::os::unix::fs::symlink("../../../elsewhere", project.path("cases/demo/given/linked")).unwrap();
        assert_mended_by(&project, &[], || _ = project.write(real, "42"));
    }
}

#[test]
fn a_python_package_that_is_installed_or_edited() {
    if !need("python3") {
        return;
    }
    for is_installed in [false, true] {
        let project = class_of("", "");
        fs::remove_dir_all(project.path("class")).unwrap();
        let source = "import course\nprint(course.VALUE)";
        project.write("class/s1.py", source).write("class/s2.py", source);
        let made = Command::new("python3").args(["-m", "venv", "--without-pip"]).arg(project.path(".venv")).status();
        assert!(made.unwrap().success());
        let module = entries(project.path(".venv/lib")).remove(0).join("site-packages/course/__init__.py");
        if is_installed {
            project.write(&module, "VALUE = 4");
        }
        let path = format!("{}:{}", project.path(".venv/bin").display(), std::env::var("PATH").unwrap());
        assert_mended_by(&project, &[("PATH", &path)], || _ = project.write(&module, "VALUE = 42"));
    }
}

#[test]
fn a_variable_that_is_passed_on_or_inherited() {
    for (settings, flags) in [("sandbox.env = ['VALUE']", &[][..]), ("", &["--sandbox", "off"])] {
        let project = class_of("echo $VALUE", settings);
        grade_with(&project, flags, &[("VALUE", "41")]).exits(0);
        assert_work(&grade_with(&project, flags, &[("VALUE", "41"), ("OLDPWD", "/")]), 0, 2);
        assert_work(&grade_with(&project, flags, &[("VALUE", "42")]), 2, 0);
        assert_eq!(grades(&project)[1..], FULL);
    }
}

#[test]
fn what_the_judge_writes_inside_a_granted_folder_is_no_change() {
    let project = class_of("echo 42", "sandbox.read = ['../..']");
    assert_work(grade_with(&project, &[], &[]).omits("changed during"), 2, 0);
    assert_work(&grade_with(&project, &[], &[]), 0, 2);
}

// With no sandbox a submission can make an edit itself, which puts the edit at a known moment of the grading.
const UNCONFINED: [&str; 2] = ["--sandbox", "off"];

/// A class whose first run, and no later one, does `edit` in the project's folder.
fn class_that_edits(edit: &str, then: &str, settings: &str) -> Project {
    let project = class_of("", settings);
    let [folder, mark] = [project.path(""), project.temp_dir().join("edited")].map(|path| path.display().to_string());
    let script = format!("if mkdir {mark} 2>/dev/null; then (cd {folder}; {edit}); fi\n{then}");
    project.write("class/s1.sh", &script).write("class/s2.sh", &script);
    project
}

#[test]
fn a_case_that_is_edited_meanwhile_is_je_and_leaves_no_record() {
    for (file, original) in [("1.ans", "42\n"), ("1.in", ""), ("given.txt", ""), ("check", "#!/bin/sh\ncmp $2 $3\n")] {
        let settings = "include = ['given.txt']\nchecker = ['./check']\nprotocol = 'testlib'";
        let project = class_that_edits(&format!("echo 'exit 1' > cases/demo/{file}"), "echo 42", settings);
        project.write("cases/demo/given.txt", "").script("cases/demo/check", "cmp $2 $3");
        grade_with(&project, &UNCONFINED, &[]).exits(3).prints(&format!("cases/demo/{file} changed during"));
        project.write(format!("cases/demo/{file}"), original);
        assert_work(&grade_with(&project, &UNCONFINED, &[]), 2, 0);
        assert_eq!(grades(&project)[1..], FULL);
    }
}

#[test]
fn an_edit_that_is_undone_within_one_run_only_repeats_that_run() {
    let project = class_that_edits("echo 7 > cases/demo/1.ans; echo 42 > cases/demo/1.ans; echo wrong", "echo 42", "");
    grade_with(&project, &UNCONFINED, &[]).exits(0);
    assert_eq!(grades(&project)[1..], FULL);
}

#[test]
fn a_granted_folder_that_changes_meanwhile_is_named_and_its_results_are_not_reused() {
    let project = class_that_edits("mv lib gone; mv gone lib; echo wrong", "echo 42", "sandbox.read = ['../../lib']");
    project.write("lib/value", "");
    grade_with(&project, &UNCONFINED, &[]).prints("lib changed during the grading");
    assert_eq!(super::totals(&project), ["", "100"]);
    grade_with(&project, &UNCONFINED, &[]).omits("changed during");
    assert_eq!(grades(&project)[1..], FULL);
}

#[test]
fn a_cache_that_is_removed_or_damaged_meanwhile_costs_nothing() {
    let damage = "for file in cache/judge/builds/*/files/check.sh; do echo 'exit 1' > $file; done";
    for edit in ["rm -r cache", "rm cache/judge/builds/*/files/s1.sh", damage] {
        let project = class_that_edits(edit, "echo 42", "");
        check_with(&project, "cmp $2 $3");
        project.case("2", "2", "42\n");
        let run = grade_with(&project, &UNCONFINED, &[]);
        assert_eq!(grades(&project)[1..], FULL, "after `{edit}`: {run}");
    }
}
