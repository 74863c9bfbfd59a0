//! Luogu's data.

use super::hydro::score_without;
use crate::support::{Project, need, saved_variants};

/// Cases 1 and 2 are one subtask, and 3 is another.
fn data(scores: [u8; 3]) -> Project {
    let (project, mut config) = (Project::new(), String::new());
    for (number, score) in (1..).zip(scores) {
        project
            .write(format!("p/{number}.in"), number.to_string())
            .write(format!("p/{number}.out"), number.to_string());
        config += &format!("{number}.in:\n  score: {score}\n  subtaskId: {}\n", number / 3);
    }
    project.write("p/config.yml", config);
    project
}

#[test]
fn subtasks_add_up_in_the_way_that_makes_100_and_that_is_shown() {
    assert_eq!(score_without(&data([10, 30, 60]), "1"), 90.0);
    assert_eq!(score_without(&data([40, 40, 60]), "1"), 60.0);
    let run = data([40, 40, 60]).run_sh(&["-p", "p"], "cat");
    assert!(run.gets("AC").stderr.contains("the least of") && run.stderr.contains("gets 1 s"), "{run}");
    data([40, 40, 40]).run_sh(&["-p", "p"], "cat").is_refused(&["config.yml", "adds up"]);
    let project = data([40, 40, 40]);
    let declared = project.read("p/config.yml").replacen("  score", "  subtaskType: min\n  score", 1);
    assert_eq!(score_without(project.write("p/config.yml", declared), "1"), 40.0);
    project.write("p/config.yml", "1.in: {subtaskId: 0}\n3.in: {subtaskId: 1, subtaskType: min}");
    project.run_sh(&["-p", "p"], "cat").is_refused(&["`subtaskType`", "not for 0"]);
}

#[test]
fn it_is_known_despite_comments_and_by_its_grader_alone() {
    let project = data([0; 3]);
    project.write("p/config.yml", "1.in:\n  # Small.\n  score: 70");
    assert_eq!(score_without(&project, "1"), 30.0);
    if need("g++") {
        std::fs::remove_file(project.path("p/config.yml")).unwrap();
        project.write(
            "p/interactive_lib.cpp",
            "extern \"C\" int getchar(), putchar(int);\nint f(int);\nint main() { putchar(f(getchar())); }",
        );
        project.write("a.cpp", "int f(int c) { return c; }").run(&["-p", "p", "a.cpp"]).gets("AC");
    }
}

#[test]
fn limits_are_in_milliseconds_and_kibibytes_however_the_file_was_saved() {
    let project = Project::new();
    project.write("p/a1.in", "7").write("p/a1.ans", "7");
    for (_, bytes) in saved_variants("a1.ans:\n  timeLimit: 1500\n  memoryLimit: 65536\n") {
        project.write("p/config.yml", bytes).run_sh(&["-p", "p"], "cat").gets("AC").prints("1.5 s").prints("64 MiB");
    }
    project.write("p/config.yml", "a2.in: {timeLimit: 1}").run_sh(&["-p", "p"], "cat").is_refused(&["a2.in"]);
    project.write("p/checker.cpp", "#include \"testlib.h\"").run_sh(&["-p", "p"], "cat").is_refused(&["libraries"]);
}
