//! The recipes in `docs/ci.md`, exactly as printed there.

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, Run, repository};

/// The first block of code after `heading`.
fn recipe(heading: &str) -> String {
    let page = std::fs::read_to_string(repository().join("docs/ci.md")).unwrap();
    let block = page.split_once(heading).unwrap().1.split("```").nth(1).unwrap();
    block.split_once('\n').unwrap().1.to_owned()
}

#[test]
fn the_projects_own_workflow_is_the_github_recipe() {
    let own = std::fs::read_to_string(repository().join(".github/workflows/judge.yml")).unwrap();
    assert_eq!(recipe("## GitHub Actions").replace("--git https://example.com/judge.git judge", "--path judge"), own);
}

#[test]
fn the_gradescope_script_always_writes_a_result() {
    let project = Project::new();
    project.write("source/cases/1.in", "").write("source/cases/1.ans", "hi\n");
    let grade = |source: &str| {
        project.write("submission/a.c", source);
        let folder = Path::new(env!("CARGO_BIN_EXE_judge")).parent().unwrap();
        let mut script = Command::new("bash");
        script.args(["-c", &recipe("`run_autograder`:")]).env("AUTOGRADER_ROOT", project.path(""));
        script.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        script.env("XDG_CACHE_HOME", Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache"));
        Run::of(&mut script).exits(0);
        serde_json::from_str::<Value>(&project.read("results/results.json")).unwrap()
    };
    assert_eq!(grade("#include <stdio.h>\nint main() { puts(\"hi\"); }")["score"], 100.0);
    let broken = grade("broken");
    assert_eq!(broken["score"], 0.0);
    assert!(broken["output"].as_str().unwrap().contains("Compile Error"), "{broken}");

    project.write("source/judge.toml", "misspelt = 1");
    let ungraded = grade("int main() {}");
    assert!(ungraded["score"].is_null() && ungraded["output"].as_str().unwrap().starts_with("Not graded"));
}
