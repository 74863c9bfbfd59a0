//! Another system's configuration is refused by name, and never taken for plain cases.

use std::io::Write;

use crate::support::{Project, Run, saved_variants};

type Files = &'static [(&'static str, &'static str)];

const CASE: Files = &[("1.in", "7"), ("1.out", "7")];
const SYSTEMS: &[(&str, Files)] =
    &[("SYZOJ", &[("data.yml", "subtasks: []")]), ("testlib", &[("checker.cpp", "#include \"testlib.h\"")])];

fn lay_out(project: &Project, folder: &str, files: Files) {
    for (name, text) in files.iter().chain(CASE) {
        project.write(format!("{folder}/{name}"), text);
    }
}

#[test]
fn each_system_is_refused_by_name_wherever_it_lies() {
    for &(system, files) in SYSTEMS {
        let project = Project::new();
        lay_out(&project, "outer/inner/sum", files);
        let mut zip = zip::ZipWriter::new(std::fs::File::create(project.path("sum.zip")).unwrap());
        for (name, text) in files.iter().chain(CASE) {
            zip.start_file(format!("1/{name}"), zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(text.as_bytes()).unwrap();
        }
        zip.finish().unwrap();
        for address in ["outer/inner/sum", "outer", "sum.zip"] {
            project.run_sh(&["-p", address], "cat").is_refused(&[system, "problem.toml"]);
        }
        if system != "testlib" {
            let mut inside = project.command(&["run", "--", "cat"]);
            Run::of(inside.current_dir(project.path("outer/inner/sum"))).is_refused(&[system]);
        }
    }
}

#[test]
fn it_costs_that_problem_alone_until_it_has_a_problem_toml() {
    let project = Project::with_case("7", "7");
    let folder = |index: usize| format!("cases/other{index:02}");
    SYSTEMS.iter().enumerate().for_each(|(index, (_, files))| lay_out(&project, &folder(index), files));
    let verdicts = |run: &Run| -> Vec<String> {
        run.report["results"].as_array().unwrap().iter().map(|row| row["verdict"].as_str().unwrap().into()).collect()
    };
    let run = project.run_sh(&["-p", "*"], "cat");
    assert_eq!(verdicts(run.exits(2)), [&["AC"][..], &["JE"; SYSTEMS.len()]].concat(), "{run}");

    (0..SYSTEMS.len()).for_each(|index| _ = project.write(folder(index) + "/problem.toml", "exclude = ['tests']"));
    assert_eq!(verdicts(project.run_sh(&["-p", "*"], "cat").exits(0)), ["AC"; SYSTEMS.len() + 1]);
}

#[test]
fn it_is_recognised_however_it_was_saved_and_beside_a_folder_called_cases() {
    let project = Project::new();
    project.write("cases/1.in", "").write("cases/1.out", "");
    for (_, bytes) in saved_variants("# Scores.\nsubtasks: []\n") {
        project.write("data.yml", bytes).run_sh(&[], "cat").is_refused(&["data.yml", "SYZOJ"]);
    }
}

#[test]
fn a_file_that_only_has_such_a_name_changes_nothing() {
    let project = Project::new();
    let files: Files = &[
        ("config.yaml", "type: homework\ntime: Monday\nserver:\n  memory: 512m"),
        ("config.yml", "detail: true\ntheme: dark"),
        ("config.ini", "1\nid|name|age|city"),
        ("info", "The test_cases are small."),
        ("1.run", "Took 3 s."),
        ("task.yaml", "name: sum"),
        ("init.yml", "seed: 1"),
        ("problem.conf", "author = Sample"),
        ("problem.json", "{}"),
        ("notes.xml", "<fpsum/>"),
        ("model/pom.xml", ""),
        ("model/src/test/java/A.java", ""),
    ];
    lay_out(project.write("interactive_lib.cpp", ""), "cases/demo", files);
    assert_eq!(project.run_sh(&[], "cat").gets("AC").stderr, "");
}

#[test]
fn two_formats_in_one_folder_or_a_problem_among_plain_cases_is_refused() {
    let project = super::package("", &[("secret/1", "7")]);
    super::run(project.write("echo/problem.xml", "<problem/>"), "cat").is_refused(&["problem.yaml", "two formats"]);
    lay_out(&project, "all", &[("a/x/problem.toml", ""), ("b/notes.md", "")]);
    project.run_sh(&["-p", "all"], "cat").is_refused(&["not one problem", "a/x"]);
    lay_out(&project, "all/a/x", &[("../../problem.toml", "")]);
    project.run_sh(&["-p", "all"], "cat").is_refused(&["all/a/x/problem.toml", "`exclude`"]);
}

#[test]
fn a_configuration_just_above_the_cases_is_refused_until_they_have_a_problem_toml() {
    for (system, file, text, cases) in [
        ("`-p x`", "x/c.cdf", r#"{"contestTitle": "Final"}"#, "x/data/p"),
        ("`-p x`", "x/init.yml", "checker: floats", "x/tests"),
        ("`-p x`", "x/problem.json", "{}", "x/testcase"),
        ("`-p x`", "x/problem.yaml", "validation: custom", "x/data/secret"),
    ] {
        let project = Project::new();
        lay_out(project.write(file, text), cases, &[]);
        project.run_sh(&["-p", cases], "cat").is_refused(&[file, system, "problem.toml", cases]);
        project.write("judge.toml", format!("cases = '{cases}'")).run_sh(&[], "cat").is_refused(&[system]);
        project.write(format!("{cases}/problem.toml"), "").run_sh(&[], "cat").gets("AC");
    }
}
