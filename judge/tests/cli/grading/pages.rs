//! The scoreboard and the feedback pages, in a browser.

use serde_json::json;

use super::*;
use crate::html::browser::Browser;
use crate::support::need;

const MARKUP: &str = "<img src=x onerror=alert(1)>";

/// Stored results in which each student stands differently, published to `graded/`.
fn published() -> Project {
    let example = json!({"verdict": "WA", "input": MARKUP, "expected": "6", "actual": "", "shrinking": "stopped"});
    let judgement = |number: u32, verdict: &str, score: u32, absence: Option<&str>| {
        let id = number.to_string();
        let case = json!({"name": "secret/1", "verdict": verdict, "cpu_ms": 1, "wall_ms": 1, "memory_kib": 1});
        json!({
            "submission": id, "problem": "demo", "verdict": verdict, "score": score, "max_score": 100,
            "student": {"id": id, "name": format!("Sample {number}"), "late": number == 2, "absence": absence},
            "counterexample": (verdict == "WA").then_some(&example), "cases": [case],
        })
    };
    let results = [
        judgement(1, "JE", 0, None),
        judgement(2, "WA", 50, None),
        judgement(3, "WA", 50, None),
        judgement(4, "AC", 100, None),
        judgement(5, "SKIP", 0, Some("missing")),
        judgement(6, "SKIP", 0, Some("unusable")),
    ];
    let findings = [json!({"problem": "demo", "student": "2", "severity": "change", "message": MARKUP})];
    let stored = json!({"format": 1, "command": "grade", "sandbox": "off", "results": results, "findings": findings});
    let project = Project::new();
    project.write("stored.json", stored.to_string()).judge(&["report", "stored.json", "--out", "graded"]).exits(3);
    project
}

fn lines(browser: &mut Browser, selector: &str) -> Vec<String> {
    browser.texts(selector).iter().map(|text| text.split_whitespace().collect::<Vec<_>>().join(" ")).collect()
}

#[test]
fn the_pages_tell_each_standing_apart_and_show_shared_mistakes() {
    if !need("chromium") {
        return;
    }
    let (project, mut browser) = (published(), Browser::start());
    browser.open(&project.path("graded/scoreboard.html"));
    let rows = [
        "1 Sample 4 (4) AC 100 100",
        "2 Sample 2 (2) late WA 50 50",
        "2 Sample 3 (3) WA 50 50",
        "4 Sample 5 (5) Missing 0",
        "– Sample 1 (1) JE not scored no total",
        "– Sample 6 (6) Not Judged no total",
    ];
    assert_eq!(lines(&mut browser, "#scoreboard tbody tr"), rows);
    assert_eq!(lines(&mut browser, "#findings li"), [format!("Changed 2, demo: {MARKUP}")]);
    assert_eq!(lines(&mut browser, "#hardest tbody tr"), ["demo secret/1 2 of 3"]);
    assert_eq!(lines(&mut browser, "#mistakes summary"), ["2 students on demo"]);
    assert_eq!(lines(&mut browser, "#mistakes p")[0], "Sample 2 (2), Sample 3 (3)");

    browser.open(&project.path("graded/feedback/2.html"));
    assert_eq!(lines(&mut browser, "h1"), ["Feedback for Sample 2 (2)"]);
    assert_eq!(lines(&mut browser, ".counterexample pre"), [MARKUP, "6", "nothing"]);
    let page = lines(&mut browser, "body").concat();
    assert!(page.contains("stopped early") && page.contains("late") && !page.contains("Sample 3"), "{page}");

    browser.open(&project.path("graded/feedback/1.html"));
    let page = lines(&mut browser, "body").concat();
    assert!(page.contains("not a zero") && !page.contains("0/100"), "{page}");
    assert_eq!(browser.disturbances(), [""; 0]);
}

#[test]
fn a_shards_scoreboard_says_that_it_is_a_part() {
    let project = class();
    grade(&project, &["--shard", "2/2"]).exits(0);
    assert!(project.read("graded/scoreboard.html").contains("Shard 2/2."));
}
