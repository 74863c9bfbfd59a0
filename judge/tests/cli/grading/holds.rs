//! A held score is in no report, until the teacher releases it.

use super::*;

#[test]
fn a_class_that_lacks_something_has_no_scores_until_the_teacher_confirms_that_cause() {
    let lacking = |name: &str| format!("echo \"ModuleNotFoundError: No module named '{name}'\" >&2; exit 1");
    let project = class();
    let hand_in =
        |ids: &[&str], name| ids.iter().for_each(|id| _ = project.write(format!("class/{id}.sh"), lacking(name)));
    hand_in(&["s2", "s3"], "samplelib");
    let run = grade(&project, &[]);
    assert_eq!(totals(&project), ["100", "", ""]);
    grade(&project, &["--confirm", code_in(run.exits(0).prints("2 scores, of s2, s3, are held"))]).exits(0);
    hand_in(&["s4"], "samplelib");
    grade(&project, &[]).exits(0);
    assert_eq!(totals(&project), ["100", "0", "0", "0"]);
    hand_in(&["s2", "s3", "s4"], "otherlib");
    grade(&project, &[]).exits(0);
    assert_eq!(totals(&project), ["100", "", "", ""]);
}

#[test]
fn staff_are_told_why_and_the_student_only_that_the_teacher_will_look() {
    let project = class_of(&[("Sample_1_assignsubmission_file/demo.sh", SQUARES)]);
    let mut results = grade(&project, &[]).report;
    results["results"][0]["held"] = serde_json::json!({"cause": "tampering", "reason": "EVIDENCE"});
    project.write("held.json", results.to_string());
    project.write("sheet.csv", "Identifier,Grade,Maximum Grade,Feedback comments\nParticipant 1,,100,\n");
    let report = |flags: &[&str]| {
        let command = ["report", "held.json", "--out", "graded", "--gradebook", "sheet.csv", "--column", "Grade"];
        project.judge(&[&command, flags].concat())
    };
    let run = report(&["--report=r.xml", "--report=r.md", "--report=r.csv", "--report=gradescope=g.json"]);
    let code = code_in(run.exits(0).omits("50/100"));
    // The summary has the time that was taken, which can be any number.
    let mut words = run.stdout.lines().filter(|line| !line.starts_with("Summary")).flat_map(str::split_whitespace);
    assert!(words.all(|word| word != "50"), "{run}");
    for file in ["r.xml", "r.md", "r.csv", "graded/grades.csv", "graded/scoreboard.html"] {
        let text = project.read(file);
        assert!(text.contains("EVIDENCE") && text.contains(code), "{file}: {text}");
        assert!(!text.contains("50/100") && !text.contains(",50,"), "{file}: {text}");
    }
    for file in ["graded/feedback/1.html", "graded/gradebook.csv", "g.json"] {
        let text = project.read(file);
        assert!(file == "g.json" || text.contains("teacher will look"), "{file}: {text}");
        assert!(
            ["EVIDENCE", code, "50/100", "secret/", "\"score\""].iter().all(|it| !text.contains(it)),
            "{file}: {text}"
        );
    }
    project.judge(&["report", "held.json", "--report=classroom50=c.json"]);
    assert!(!project.path("c.json").exists() && project.read("graded/gradebook.csv").contains("Participant 1,,100"));

    for flags in [&["--confirm", code][..], &[]] {
        report(flags).exits(0).omits("held");
        assert_eq!(totals(&project), ["50"]);
    }
}

#[test]
fn a_shard_writes_nothing_to_hand_back() {
    let project = class_of(&[("Sample_1_assignsubmission_file/demo.sh", RIGHT)]);
    let run = grade(&project, &["--shard", "1/1"]);
    assert!(run.exits(0).stderr.contains("merges the shards") && !run.stderr.contains("Import"), "{run}");
    assert!(["grades.csv", "feedback", "feedback.zip"].iter().all(|name| !project.path("graded").join(name).exists()));
}

#[test]
fn work_that_may_be_from_the_wrong_attempt_is_held() {
    for files in [
        ["HW_s1_attempt_2026-10-01-09-00-00_demo.sh", "HW_s1_attempt_2026-10-02-09-00-00_notes.md"],
        ["21-900 - Sample - 30 lis 2026 21_35/demo.sh", "21-900 - Sample - 2 pro 2026 21_35/demo.sh"],
    ] {
        let project = class_of(&files.map(|name| (name, RIGHT)));
        let run = grade(&project, &[]);
        assert_eq!(totals(&project), [""], "{run}");
        grade(&project, &["--confirm", code_in(run.prints("attempt"))]).exits(0).omits("held");
    }
}
