//! Files, zips and folders that hold several problems.

use super::fps::{fps, item};
use crate::support::{Project, Run, entries, zip_of};

const INFO: &str = r#"{"test_cases": {"1": {"input_name": "1.in", "output_name": "1.out"}}}"#;
const DATA: [(&str, &str); 3] = [("info", INFO), ("1.in", "7"), ("1.out", "7")];

/// Like `set/1 AC, set/2 JE`.
fn outcomes(run: &Run) -> String {
    let rows = run.report["results"].as_array().unwrap_or_else(|| panic!("{run}")).iter();
    let row = |row: &serde_json::Value| format!("{} {}", row["problem"], row["verdict"]).replace('"', "");
    Vec::from_iter(rows.map(row)).join(", ")
}

fn data_in(folders: &[&str]) -> Vec<(String, &'static str)> {
    folders.iter().flat_map(|folder| DATA.map(|(name, text)| (format!("{folder}{name}"), text))).collect()
}

fn zipped(files: &[(String, &str)]) -> Vec<u8> {
    zip_of(&Vec::from_iter(files.iter().map(|(name, text)| (name.as_str(), text.as_bytes()))))
}

/// Each kind of holder, in `folder`. The second problem of some is broken.
fn lay_out(project: &Project, folder: &str) {
    let set = fps(&[&item(""), &item("<hint>\u{1}</hint>"), &item("")]);
    project.write(format!("{folder}/set.xml"), &set).write(format!("{folder}/alone.xml"), fps(&[&item("")]));
    project.write(format!("{folder}/packed.zip"), zip_of(&[("fps.xml", set.as_bytes())]));
    project.write(format!("{folder}/export.zip"), zipped(&data_in(&["all/1/", "all/2/"])));
    project.write(format!("{folder}/zips/a.zip"), zipped(&data_in(&[""]))).write(format!("{folder}/zips/b.zip"), "PK");
    project.write(format!("{folder}/contest/contest.yaml"), "tasks: [b, gone, a]");
    data_in(&["a/", "b/"]).iter().for_each(|(name, text)| _ = project.write(format!("{folder}/contest/{name}"), text));
}

const EXPECTED: [(&str, &str); 6] = [
    ("alone.xml", "alone AC"),
    ("contest", "contest/b AC, contest/gone JE, contest/a AC"),
    ("export.zip", "export/1 AC, export/2 AC"),
    ("packed.zip", "packed/1 AC, packed/2 JE, packed/3 AC"),
    ("set.xml", "set/1 AC, set/2 JE, set/3 AC"),
    ("zips", "zips/a AC, zips/b JE"),
];

#[test]
fn in_a_project_each_has_a_name_and_a_bad_one_costs_only_itself() {
    let project = Project::new();
    lay_out(&project, "cases");
    assert_eq!(outcomes(&project.run_sh(&["-p", "*"], "cat")), EXPECTED.map(|it| it.1).join(", "));
    for (address, expected) in [("set/3", "set/3 AC"), ("export", EXPECTED[2].1), ("cases/set.xml/3", "set/3 AC")] {
        assert_eq!(outcomes(&project.run_sh(&["-p", address], "cat")), expected);
    }
    project.write("judge.toml", "exclude = ['set/2']");
    assert_eq!(outcomes(project.run_sh(&["-p", "cases/set.xml"], "cat").exits(0)), "set/1 AC, set/3 AC");
    assert!(entries(project.temp_dir()).is_empty());
}

#[test]
fn by_its_path_it_has_the_same_names_and_each_has_an_address() {
    let project = Project::new();
    lay_out(&project, "got");
    for (path, expected) in EXPECTED {
        assert_eq!(outcomes(&project.run_sh(&["-p", &format!("got/{path}")], "cat")), expected);
    }
    for (address, name) in [("got/packed.zip/3", "packed/3"), ("got/export.zip/2", "export/2")] {
        let run = project.run_sh(&["-p", address], "cat");
        assert_eq!(outcomes(&run), format!("{name} AC"));
    }
    project.run_sh(&["-p", "got/set.xml/4"], "cat").is_refused(&["got/set.xml/1 to got/set.xml/3"]);
    project.run_sh(&["-p", "got/packed.zip/2"], "cat").is_refused(&["got/packed.zip/fps.xml/2", "XML"]);
}

#[test]
fn the_current_folder_may_be_what_holds_them() {
    let project = Project::new();
    lay_out(&project, ".");
    assert_eq!(outcomes(&project.run_sh(&["-p", "set/3"], "cat")), "set/3 AC");
    project.run_sh(&[], "cat").is_refused(&["choose one with -p", "alone, ", "export/2"]);
    let mut inside = project.command(&["run", "--", "cat"]);
    Run::of(inside.current_dir(project.path("contest"))).is_refused(&["-p: b, gone, a"]);
}

#[test]
fn plain_cases_beside_them_are_never_passed_over() {
    let project = Project::new();
    project.write("all/set.xml", fps(&[&item("")])).write("all/plain/1.in", "").write("all/plain/1.out", "");
    project.run_sh(&["-p", "all"], "cat").is_refused(&["all/set.xml", "plain cases"]);
    data_in(&["data/"]).iter().for_each(|(name, text)| _ = project.write(name.replace("info", "INFO"), text));
    project.run_sh(&["-p", "data"], "cat").is_refused(&["data/INFO", "rename it info"]);
}

#[test]
fn none_is_lost_for_its_depth_or_its_name() {
    let (project, one) = (Project::new(), fps(&[&item("")]));
    let zip = zip_of(&[("x.xml", one.as_bytes())]);
    project.write("all/a/b/c/d/deep.xml", &one).write("all/day.zip", &zip).write("all/day/notes.txt", "");
    let run = project.run_sh(&["-p", "all"], "cat");
    assert_eq!(run.exits(0).report["results"].as_array().unwrap().len(), 2, "{run}");
    project.write("cases/sum.xml", &one).write("cases/sum.zip", &zip);
    project.write("cases/good.xml", &one).run_sh(&["-p", "good"], "cat").gets("AC");
    for problems in ["sum", "*"] {
        project.run_sh(&["-p", problems], "cat").is_refused(&["sum.xml", "sum.zip", "rename"]);
    }
}
