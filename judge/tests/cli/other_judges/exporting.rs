//! `judge export` on other judges' packages.

use super::fps::{fps, item};
use super::hydro::score_without;
use crate::support::{Project, need};

fn hydro(config: &str) -> Project {
    let project = Project::new();
    project.write("other/config.yaml", config);
    for name in ["a", "b", "c"] {
        project.write(format!("other/{name}.in"), name).write(format!("other/{name}.out"), name);
    }
    project
}

/// The package is then unpacked as `p`. Returns the warnings.
fn exported(project: &Project) -> String {
    let warnings = project.judge(&["export", "-p", "other", "--out", "p.zip"]).exits(0).stderr.clone();
    zip::ZipArchive::new(std::fs::File::open(project.path("p.zip")).unwrap())
        .unwrap()
        .extract(project.path("p"))
        .unwrap();
    warnings
}

#[test]
fn subtasks_and_what_they_require_give_the_same_scores_and_the_rest_is_named() {
    let case = |name: &str| format!("cases: [{{input: {name}.in, output: {name}.out}}]");
    let project = hydro(&format!(
        "subtasks:\n- {{id: 1, score: 20, {}}}\n- {{id: 2, score: 30, if: [1], {}}}\n- {{id: 3, score: 50, if: [2], time: 5s, {}}}",
        case("a"),
        case("b"),
        case("c")
    ));
    assert!(exported(&project).contains("a case's own limits, so all get the largest"));
    assert_eq!(["a", "b", "c", "none"].map(|wrong| score_without(&project, wrong)), [0.0, 20.0, 50.0, 100.0]);
    assert_eq!(project.read("p/.timelimit"), "5\n");
    hydro(&format!("filename: sum\n{}", case("a")))
        .judge(&["export", "-p", "other", "--out", "p.zip"])
        .is_refused(&["cannot hold", "`input_file`"]);
}

#[test]
fn each_kind_of_checker_is_adapted() {
    let checkers = [
        ("hustoj", "cmp -s \"$2\" \"$3\" || exit 7"),
        ("qduoj", "cmp -s \"$1\" \"$2\""),
        ("lemon", "if cmp -s \"$2\" \"$3\"; then echo \"$4\"; else echo 0; fi >\"$5\""),
    ];
    for (kind, script) in checkers {
        let project = hydro(&format!(
            "checker_type: {kind}\nchecker: check.sh\nsubtasks: [{{score: 100, cases: [{{input: a.in, output: a.out}}]}}]"
        ));
        exported(project.script("other/check.sh", script));
        assert_eq!(["a", "none"].map(|wrong| score_without(&project, wrong)), [0.0, 100.0], "{kind}");
    }
}

#[test]
fn a_checker_keeps_its_flags_and_an_fps_item_its_statement() {
    let project = Project::new();
    project.write("other/set.xml", fps(&[&item("")]));
    exported(&project);
    assert!(project.read("p/problem_statement/problem.en.tex").contains("Say it again"));
    assert_eq!(["1", "none"].map(|wrong| score_without(&project, wrong)), [50.0, 100.0]);
    if need("gcc") {
        let project = Project::new();
        let checker = "{name: bridged, args: {files: c.c, flags: ['-DRIGHT=(1 - ONLINE_JUDGE)']}}";
        project.write("other/init.yml", format!("checker: {checker}\ntest_cases: [{{points: 7}}]"));
        exported(project.write("other/c.c", "int main() { return RIGHT; }"));
        assert_eq!(score_without(&project, "none"), 7.0);
    }
}
