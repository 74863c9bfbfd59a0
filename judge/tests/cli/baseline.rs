//! `--baseline` and `--max-slowdown`, on written results so that no timing is involved.

use serde_json::{Value, json};

use crate::reports::{case, judgement, results};
use crate::support::{Project, Run};

fn compare(old: &Value, new: &Value, flags: &[&str]) -> Run {
    let project = Project::new();
    project.write("old.json", old.to_string()).write("new.json", new.to_string());
    project.judge_with_report("report", &[&["new.json", "--baseline", "old.json"], flags].concat())
}

/// Like `fix:1`, for each change.
fn changes(run: &Run) -> Vec<String> {
    let changes = run.report["baseline"]["changes"].as_array().unwrap_or_else(|| panic!("{run}"));
    changes.iter().map(|change| format!("{}:{}", change["kind"], change["case"]).replace('"', "")).collect()
}

fn one_case(verdict: &str, cpu_ms: f64) -> Value {
    results([judgement("a", verdict, [case("1", verdict, cpu_ms)])])
}

#[test]
fn only_a_new_failure_fails() {
    for (before, after, expected, code) in [
        ("AC", "AC", &[][..], 0),
        ("AC", "WA", &["new_failure:1"], 1),
        ("AC", "PE", &["new_failure:1"], 1),
        ("AC", "JE", &["new_failure:1"], 3),
        ("WA", "WA", &[], 0),
        ("WA", "TLE", &[], 0),
        ("WA", "AC", &["fix:1"], 0),
        ("SKIP", "WA", &[], 0),
        ("AC", "SKIP", &[], 0),
    ] {
        let run = compare(&one_case(before, 1.0), &one_case(after, 1.0), &[]);
        assert_eq!(changes(run.exits(code)), expected, "{before} to {after}");
    }
}

#[test]
fn an_interrupted_baseline_excuses_no_failure() {
    let mut old = one_case("SKIP", 0.0);
    old["incomplete"] = json!(true);
    assert_eq!(changes(compare(&old, &one_case("WA", 1.0), &[]).exits(1)), ["new_failure:1"]);
}

#[test]
fn new_and_removed_cases_are_listed_and_a_new_one_must_pass() {
    let with = |verdict| results([judgement("a", verdict, [case("2", verdict, 1.0)])]);
    let run = compare(&one_case("AC", 1.0), &with("AC"), &[]);
    assert_eq!(
        changes(run.exits(0).prints("New cases (1)").prints("Removed cases (1)")),
        ["new_case:2", "removed_case:1"]
    );
    assert_eq!(changes(compare(&one_case("AC", 1.0), &with("WA"), &[]).exits(1)), ["new_failure:2", "removed_case:1"]);
}

#[test]
fn a_slowdown_must_clear_the_noise_and_fails_only_past_the_limit() {
    for (before, after, limit, expected) in [
        (1.0, 21.0, Some("1.1"), None),
        (100.0, 130.0, None, None),
        (100.0, 131.0, None, Some("slowdown:1")),
        (100.0, 900.0, None, Some("slowdown:1")),
        (100.0, 200.0, Some("2"), Some("slowdown:1")),
        (100.0, 201.0, Some("2x"), Some("too_slow:1")),
        (100.0, 151.0, Some("50%"), Some("too_slow:1")),
        (1000.0, 1101.0, Some("10%"), Some("too_slow:1")),
        (0.0, 21.0, Some("2"), Some("too_slow:1")),
        (900.0, 100.0, Some("1"), None),
    ] {
        let flags = limit.map_or(vec![], |limit| vec!["--max-slowdown", limit]);
        let run = compare(&one_case("AC", before), &one_case("AC", after), &flags);
        run.exits(i32::from(expected == Some("too_slow:1")));
        assert_eq!(changes(&run), expected.as_slice(), "{before} to {after} ms");
    }
    compare(&one_case("WA", 1.0), &one_case("WA", 900.0), &["--max-slowdown=2"]).exits(0);
}

#[test]
fn a_senseless_limit_is_refused() {
    let same = one_case("AC", 1.0);
    for limit in ["0.5", "-5%", "nan", "inf", "fast"] {
        compare(&same, &same, &[&format!("--max-slowdown={limit}")]).is_refused(&["not a slowdown"]);
    }
    Project::new().judge(&["run", "--max-slowdown", "2"]).is_refused(&["--baseline"]);
}

#[test]
fn submissions_match_by_name_unless_each_side_has_only_one() {
    let of = |name, verdict| judgement(name, verdict, [case("1", verdict, 1.0)]);
    assert_eq!(changes(&compare(&results([of("v1", "WA")]), &results([of("v2", "AC")]), &[])), ["fix:1"]);
    let old = results([of("a", "WA"), of("b", "AC"), of("c", "AC")]);
    assert_eq!(changes(compare(&old, &results([of("b", "AC"), of("a", "WA")]), &[]).exits(0)), ["removed_case:"]);
}

#[test]
fn a_labelled_solution_is_held_to_its_label() {
    let labelled = |verdict| {
        let mut all = one_case(verdict, 1.0);
        all["results"][0]["expected"] = json!({"label": "wrong_answer", "is_met": verdict == "WA"});
        all
    };
    assert_eq!(changes(compare(&labelled("WA"), &labelled("AC"), &[]).exits(1)), ["new_failure:"]);
    assert_eq!(changes(compare(&labelled("AC"), &labelled("WA"), &[]).exits(0)), ["fix:"]);
}

#[test]
fn a_real_run_can_roll_its_baseline_forward() {
    let project = Project::with_case("", "");
    let judge = |source| project.write("a.c", source).run(&["a.c", "--baseline", "last.json", "--report", "last.json"]);
    project.write("last.json", results([]).to_string());
    assert_eq!(changes(judge("int main() {}").exits(0)), ["new_case:1"]);
    assert_eq!(changes(judge("broken").exits(1).prints("AC → CE")), ["new_failure:"]);
    judge("broken").exits(0).prints("no change");
    assert_eq!(changes(judge("int main() {}").exits(0)), ["fix:"]);
}
