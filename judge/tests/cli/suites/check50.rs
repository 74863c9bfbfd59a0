//! check50's checks.

use super::{check_class, project_with, standings};
use crate::support::{Project, tiers};

#[test]
fn the_template_works_in_every_tier_and_as_a_kit() {
    let Some(project) = project_with("check50", Some("check50")) else { return };
    let graded = project.judge_with_report("grade", &["submissions"]);
    assert_eq!(standings(&graded), ["sample-right 100 AC AC AC", "sample-wrong 33.333333 AC WA SKIP"], "{graded}");
    for tier in &tiers()[1..] {
        let run = project.run(&["submissions/sample-wrong", "--sandbox", tier, "--case", "a side of -1*"]);
        run.gets("WA").prints("since “a side of 12 gives an area of 144” did not pass");
    }
    project.judge(&["kit", "--out", "kit"]).exits(0);
    project.run(&["submissions/sample-wrong", "-p", "kit/cases/square"]).gets("WA").prints("144");
}

#[test]
fn checks_are_listed_with_no_solution_and_a_hang_costs_one() {
    let Some(project) = project_with("check50", None) else { return };
    let first = "import check50\n@check50.check()\ndef exists():\n    assert False\n";
    project.write("first/__init__.py", first).write("first/.cs50.yml", "check50: true\n");
    project.problem("[tests]\nframework = 'check50'\nfiles = ['__init__.py', 'data.txt']\n[points]\n'*' = 1");
    project.write("cases/demo/data.txt", "teacher's").write(
        "cases/demo/__init__.py",
        r#"import check50, check50.py
first = check50.import_checks("../../first")
from first import *
@check50.check()
def later(): pass
@check50.check(later)
def exists(): return check50.exists("own.py") or "state"
@check50.check(exists)
def ends(): check50.run("python3 own.py").exit(0, timeout=0.5)
@check50.check(exists)
def imports(state): assert state == "state" and check50.py.import_("own.py").half(4) == 2
@check50.check(exists)
@check50.hidden("try more")
def guarded():
    check50.include("data.txt")
    check50.run("cat data.txt own.py").stdout("teacher's.*//", "SECRET")
"#,
    );
    let rows = [
        ("right", "def half(n): return n // 2", "5 AC AC AC AC AC"),
        ("hangs", "def half(n): return n // 2\nwhile __name__ == '__main__': pass", "4 AC AC TLE AC AC"),
        ("exits", "import os\ndef half(n): os._exit(0)", "3 AC AC AC RE WA"),
    ];
    assert_ne!(check_class(&project, "own.py", &rows).report["results"][0]["language"], "Python");
    let page = project.read("graded/feedback/exits.html");
    assert!(page.contains("try more") && !page.contains("SECRET"));
}

#[test]
fn what_is_missing_is_named_before_anyone_is_graded() {
    let checks = "import check50\n@check50.check()\ndef runs(): check50.run('absent-tool a.c').exit(0)\n";
    let project = Project::new();
    project.write("a.c", "").write("checks/__init__.py", checks);
    project.write("checks/.cs50.yml", "check50:\r\n  dependencies:\r\n    - absent-package\r\n");
    if let Some(with_check50) = project_with("check50", None) {
        project.run(&["a.c", "-p", "checks"]).is_refused(&["absent-package", "judge setup"]);
        with_check50.write("a.c", "").write("checks/__init__.py", checks);
        with_check50.run(&["a.c", "-p", "checks"]).is_refused(&["apt install absent-tool"]);
    }
    project.write("checks/__init__.py", format!("{checks}check50.import_checks('../less')"));
    project.run(&["a.c", "-p", "checks"]).is_refused(&["../less", ".cs50.yml"]);
}
