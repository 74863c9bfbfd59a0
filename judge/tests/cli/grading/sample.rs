//! The sample class in the documentation.

use super::*;
use crate::support::{need, repository};

#[test]
fn the_sample_class_gets_its_documented_grades() {
    if !(need("g++") && need("python3")) {
        return;
    }
    let project = Project::new();
    let mut command = project.command(&["grade", "docs/sample-class", "--time-limit", "30", "--out"]);
    Run::of(command.arg(project.path("graded")).current_dir(repository())).exits(0);
    let manual = std::fs::read_to_string(repository().join("docs/grading.md")).unwrap();
    let grades = grades(&project).join("\n");
    assert!(manual.contains(&format!("```csv\n{grades}\n```")), "docs/grading.md should show\n{grades}");
}
