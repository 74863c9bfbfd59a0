//! Finding packages: in zips, in wrapper folders and in `cases/`.

use std::fs::File;
use std::io::Write;

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::support::{Project, entries, tiers};

const FILES: [(&str, &str); 4] = [
    ("problem.yaml", "validator_flags: float_tolerance 0.5\n"),
    (".timelimit", "5\n"),
    ("data/secret/1.in", "7\n"),
    ("data/secret/1.ans", "7\n"),
];

/// Writes a zip of the package, with `prefix` before each name. `more` may add entries.
fn zip(project: &Project, name: &str, prefix: &str, more: impl FnOnce(&mut ZipWriter<File>)) {
    let mut writer = ZipWriter::new(File::create(project.write(name, "").path(name)).unwrap());
    for (file, content) in FILES {
        add(&mut writer, &format!("{prefix}{file}"), content);
    }
    more(&mut writer);
    writer.finish().unwrap();
}

fn add(writer: &mut ZipWriter<File>, name: &str, content: &str) {
    writer.start_file(name, SimpleFileOptions::default()).unwrap();
    writer.write_all(content.as_bytes()).unwrap();
}

fn folder(project: &Project, path: &str) {
    FILES.iter().for_each(|(file, content)| _ = project.write(format!("{path}/{file}"), content));
}

#[test]
fn a_zip_is_named_after_its_file_and_leaves_nothing_behind() {
    for (name, prefix) in [("sum.zip", ""), ("sum.ZIP", "inner/"), ("sum.kpp", "a\\b\\"), ("sum-12$linux.zip", "./")] {
        let project = Project::new();
        zip(&project, name, prefix, |writer| add(writer, "__MACOSX/inner/._problem.yaml", ""));
        assert_eq!(project.run_sh(&["-p", name], "echo 7.1").gets("AC").result()["problem"], "sum");
        assert_eq!(entries(project.temp_dir()), [] as [std::path::PathBuf; 0]);
    }
}

#[test]
fn a_zip_has_the_rules_of_its_format() {
    let project = Project::new();
    project.write("judge.toml", "[languages.script]\nextensions = ['script']\nrun = ['sh', '{dir}/{main}']");
    project.write("a.script", "[ -e a.script ] && echo 7");
    zip(&project, "icpc.zip", "", |_| {});
    zip(&project, "own.zip", "", |writer| add(writer, "problem.toml", "[case.'data/secret/1']\nexit_code = 'any'"));
    project.run(&["a.script", "-p", "icpc.zip"]).gets("AC");
    project.run(&["a.script", "-p", "own.zip"]).gets("WA");
}

#[test]
fn a_zip_keeps_its_links() {
    let project = Project::new();
    zip(&project, "sum.zip", "", |writer| {
        writer.add_symlink("data/sample", "secret", SimpleFileOptions::default()).unwrap();
    });
    assert_eq!(project.run_sh(&["-p", "sum.zip"], "cat").gets("AC").column("name"), ["sample/1", "secret/1"]);
}

#[test]
fn packages_and_zips_in_cases_are_problems() {
    let project = Project::with_case("7\n", "7\n");
    folder(&project, "cases/plain");
    folder(&project, "cases/wrapped/wrapped-1.0");
    zip(&project, "cases/zipped.zip", "", |_| {});
    zip(&project, "cases/plain.zip", "", |writer| add(writer, "data/stray.in", ""));
    project.run_sh(&[], "cat").is_refused(&["demo, plain, wrapped, zipped"]);
    for name in ["plain", "wrapped", "zipped"] {
        assert_eq!(project.run_sh(&["-p", name], "echo 7.1").gets("AC").result()["problem"], name);
    }
}

#[test]
fn a_folder_of_packages_is_not_taken_for_one_problem() {
    let project = Project::new();
    folder(&project, "contest/a");
    folder(&project, "contest/b");
    project.run_sh(&["-p", "contest"], "cat").exits(0).prints("on contest/a").prints("on contest/b");
}

#[test]
fn errors_name_the_zip() {
    let project = Project::new();
    zip(&project, "sum.zip", "", |writer| add(writer, "data/testdata.yaml", "on_reject: retry"));
    project.run_sh(&["-p", "sum.zip"], "cat").is_refused(&["error: sum.zip/data/testdata.yaml: `on_reject`"]);
    project.write("sum.zip", "<html>").run_sh(&["-p", "sum.zip"], "cat").is_refused(&["sum.zip: not a zip file"]);
    assert_eq!(entries(project.temp_dir()), [] as [std::path::PathBuf; 0]);
}

#[test]
fn a_submission_can_read_neither_the_zip_nor_its_copy() {
    let project = Project::new();
    zip(&project, "sum.zip", "", |_| {});
    let (zip, temporary) = (project.path("sum.zip"), project.temp_dir());
    let peek =
        format!("head -c 1 {}; cat {}/.judge-work-*/sum/data/secret/1.ans; true", zip.display(), temporary.display());
    for tier in tiers() {
        let run = project
            .run_sh(&["-p", "sum.zip", "--sandbox", tier], &format!("echo $((7 + $({{ {peek}; }} | wc -c) * 9))"));
        run.gets(if *tier == "off" { "WA" } else { "AC" });
    }
}
