//! The other formats show a counterexample, once.

use super::*;

const REPORTS: [&str; 6] = ["--report", "out.xml", "--report", "out.md", "--report", "gradescope=scope.json"];

#[test]
fn each_format_shows_the_input_and_both_outputs() {
    let project = programs("[ $best -gt 50 ] && best='<b>'; echo $best");
    stress_with_tools(&project, &REPORTS).gets("WA");
    let gradescope: serde_json::Value = serde_json::from_str(&project.read("scope.json")).unwrap();
    let texts = [
        (project.read("out.xml"), "input:\n1\n51\n\nexpected output:\n51\n\nactual output:\n&lt;b&gt;"),
        (gradescope["output"].as_str().unwrap().into(), "input:\n1\n51\n\nexpected output:\n51\n\nactual output:\n<b>"),
        (
            project.read("out.md"),
            "1\n51\n```\n\nexpected output:\n\n```text\n51\n```\n\nactual output:\n\n```text\n<b>",
        ),
    ];
    for (text, shown) in texts {
        assert!(text.contains(shown) && text.matches("input:").count() == 1, "{text}");
    }
}

#[test]
fn finding_nothing_is_one_passed_test() {
    let project = programs(RIGHT);
    stress_with_tools(&project, &[&REPORTS[..], &["--runs", "2"]].concat()).gets("AC");
    assert!(project.read("out.xml").contains(r#"tests="1""#));
    assert!(project.read("out.md").contains("| 100/100 | 1/1 |"));
}
