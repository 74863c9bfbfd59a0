//! Deadlines, and the times that each platform gives.

use std::process::Command;

use super::*;
use crate::support::need;

/// A Blackboard download of right programs, handed in at these times.
fn handed_in_at(times: &[&str]) -> Project {
    let names: Vec<_> = times.iter().zip(1..).map(|(time, id)| format!("HW_s{id}_attempt_{time}_demo.sh")).collect();
    class_of(&names.iter().map(|name| (name.as_str(), RIGHT)).collect::<Vec<_>>())
}

#[test]
fn each_day_begun_after_the_deadline_costs_and_a_new_policy_judges_nothing() {
    let times = ["10-01-23-59-00", "10-01-23-59-01", "10-02-23-59-00", "10-02-23-59-01", "10-20-00-00-00"];
    let project = handed_in_at(&times.map(|time| format!("2026-{time}")).each_ref().map(String::as_str));
    configure(&project, "deadline = 2026-10-01T23:59:00", "late = '10%/day'");
    let run = grade(&project, &[]);
    assert_eq!(scores(run.exits(0)), [100.0, 90.0, 90.0, 80.0, 0.0]);
    run.prints("the cases earned 100/100; penalty of 10 points: 1 second late");
    assert!(grades(&project)[1].ends_with("100,no,") && grades(&project)[2].contains("90,yes,"));

    for (deadline, penalties, expected) in [
        ("'2026-10-01 23:59'", "late = '10%/day'", [100.0, 100.0, 90.0, 90.0, 0.0]),
        ("2026-10-01", "late = '10%/day'\nlate_max = '50%'", [100.0, 100.0, 90.0, 90.0, 50.0]),
        ("2026-10-01T23:59:00", "late = '2/hour'\nlate_grace = '15m'", [100.0, 100.0, 52.0, 52.0, 0.0]),
        ("2026-10-01T23:59:00", "late = 7", [100.0, 93.0, 93.0, 93.0, 93.0]),
        ("2026-10-01T23:59:00", "", [100.0; 5]),
    ] {
        configure(&project, &format!("deadline = {deadline}"), penalties);
        let run = grade(&project, &[]);
        assert_eq!(scores(&run), expected, "{deadline} {penalties}");
        assert_work(&run, 0, 20);
    }
}

#[test]
fn a_change_of_the_clocks_counts_the_hours_that_passed() {
    // In Madrid, 2:00 to 3:00 comes twice on 25 October 2026, and not at all on 29 March.
    let project = handed_in_at(&["2026-10-25-02-30-00", "2026-10-25-04-00-00", "2026-03-29-04-00-00"]);
    for (deadline, expected) in [
        ("2026-10-25T01:00:00", [98.0, 96.0, 100.0]),
        ("2026-10-25T00:45:00Z", [100.0, 97.0, 100.0]),
        ("2026-03-29T01:00:00", [0.0, 0.0, 98.0]),
    ] {
        configure(&project, &format!("deadline = {deadline}\ntimezone = 'Europe/Madrid'"), "late = '1/hour'");
        assert_eq!(scores(&grade(&project, &[])), expected, "{deadline}");
    }
}

#[test]
fn a_penalty_that_cannot_be_worked_out_holds_the_score() {
    let project = handed_in_at(&["2026-11-01-00-00-00", "2026-10-01-23-00-00", "2026-09-30-00-00-00"]);
    configure(&project, "deadline = 2026-10-01T23:59:00+02:00", "late = '10%/day'");
    grade(&project, &[]).prints("set `timezone`");
    assert_eq!(totals(&project), ["", "", "100"]);
    configure(&project, "", "late = '10%/day'");
    let run = grade(&project, &[]);
    assert_eq!(totals(&project), [""; 3]);
    grade(&project, &["--confirm", code_in(run.prints("there is no deadline"))]).exits(0);
    assert_eq!(totals(&project), ["100"; 3]);
    configure(&project, "timezone = 'Madrid'", "");
    grade(&project, &[]).is_refused(&["judge.toml", "Madrid"]);
    configure(&project, "deadline = '01/02/2026'", "");
    grade(&project, &[]).is_refused(&["judge.toml", "the day or the month"]);

    let canvas = class_of(&[("sample_1_11_demo.sh", RIGHT), ("sample_LATE_2_12_demo.sh", RIGHT)]);
    configure(&canvas, "deadline = 2026-10-01", "late = '10%/day'");
    grade(&canvas, &[]).prints("2, demo: held: late work has a penalty, but the platform only marks it");
    assert_eq!(totals(&canvas), ["100", ""]);
    configure(&canvas, "", "late = '20%'");
    assert_eq!(scores(grade(&canvas, &[]).omits("warning")), [100.0, 80.0]);
}

#[test]
fn brightspace_in_any_locale_and_gradescope_give_times() {
    let metadata = "submission_1:\n  :submitters:\n  - :name: Sample\n    :sid: '1'\n  :created_at: 2026-10-02 19:35:00.000000000 Z\n";
    for files in [
        &[("21-900 - Sample Student - Oct 2, 2026 935 PM/demo.sh", RIGHT)][..],
        &[("21-900 - Sample Student - 2 oct. 2026 21 h 35/demo.sh", RIGHT)],
        &[("submission_1/demo.sh", RIGHT), ("submission_metadata.yml", metadata)],
    ] {
        let project = class_of(files);
        configure(&project, "deadline = 2026-10-02T19:00:00\ntimezone = 'Europe/Madrid'", "late = '1/hour'");
        assert_eq!(scores(grade(&project, &[]).prints("2 hours 35 minutes late")), [97.0], "{files:?}");
    }
}

#[test]
fn a_clone_is_as_late_as_its_students_last_commit() {
    if !need("git") {
        return;
    }
    let project = class_of(&[("hw-s1/demo.sh", RIGHT), ("hw-s2/demo.sh", RIGHT)]);
    for (clone, author, day) in [("s1", "Sample", 1), ("s1", "github-classroom[bot]", 9), ("s2", "Sample", 3)] {
        let script = "git init -q; git add .; git -c user.name=\"$0\" -c user.email=sample@example.org commit -qm work --allow-empty";
        let mut commit = Command::new("sh");
        commit.args(["-ec", script, author]).current_dir(project.path(format!("class/hw-{clone}")));
        assert!(commit.env("GIT_COMMITTER_DATE", format!("2026-10-0{day}T12:00:00+02:00")).status().unwrap().success());
    }
    configure(&project, "deadline = 2026-10-01T23:59:00Z", "late = '10%/day'");
    assert_eq!(scores(grade(&project, &[]).prints("comes from the student's computer")), [100.0, 80.0]);
}
