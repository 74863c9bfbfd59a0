//! Each format, read back as its consumer reads it.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde_json::{Value, json};

use super::{FORMATS, case, every_report, judgement, render, results};
use crate::support::{Project, Run};

const HOSTILE_BYTES: &str = r"printf '\033[31m\000\377\357\277\276]]></failure>&\n' | tee /dev/stderr";

/// Results in which `text` stands wherever a user's text can.
fn results_full_of(text: &str) -> Value {
    let mut failure = case(text, "WA", 1.0);
    failure["message"] = json!(text);
    failure["detail"] = json!({"input": text, "output": text, "stderr": text, "transcript": text,
        "difference": {"line": 1, "column": 1, "diff": [{"side": "actual", "line": 1, "text": text}]}});
    let mut all = results([judgement(text, "WA", [failure]), judgement("broken", "CE", [])]);
    all["sandbox"] = json!(text);
    all["results"][0]["problem"] = json!(text);
    (all["results"][1]["message"], all["results"][1]["compiler_output"]) = (json!(text), json!(text));
    all["findings"] = json!([{"problem": text, "severity": "error", "message": text}]);
    all["baseline"] = json!({"changes": [{"kind": "new_failure", "submission": text, "problem": text, "case": text}]});
    all
}

#[test]
fn stored_results_give_the_same_bytes_as_the_run() {
    let project = Project::with_case("1\n", "1\n");
    project.case("secret/2", "2\n", "3\n").case("3", "3\n", "3\n");
    project.script("cases/demo/solutions/wrong_answer/echo", "cat").script("hostile", HOSTILE_BYTES);
    project.run_sh(&["--report", "old.json"], "cat").gets("WA");
    for command in [
        &["run", "./hostile"][..],
        &["run", "./hostile", "--baseline", "old.json"],
        &["run", "cases/demo/solutions/wrong_answer/echo"],
        &["verify"],
    ] {
        let first = Run::of(project.command(command).args(every_report("first")));
        let again = Run::of(project.command(&["report", "first.json"]).args(every_report("again")));
        assert_eq!((again.code, &again.stdout), (first.code, &first.stdout), "{first}");
        for format in FORMATS {
            assert_eq!(project.read(format!("again.{format}")), project.read(format!("first.{format}")), "{command:?}");
        }
    }
}

#[test]
fn junit_is_well_formed_whatever_was_printed_or_named() {
    let project = Project::with_case("", "fine\n");
    project.case("a\x1b[1m<&\"中", "x", "fine\n");
    let name = OsStr::from_bytes(b"\xff\x1b<.c");
    let source = r#"#include <unistd.h>
        const char text[] = "\033[31m\000\377\357\277\276]]></failure>&\n";
        int main() { write(1, text, sizeof text); write(2, text, sizeof text); }"#;
    project.write(name, source);
    Run::of(project.command(&["run", "--report", "out.xml"]).arg(name)).exits(1);

    let text = project.read("out.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let tests: Vec<_> = xml.descendants().filter(|node| node.has_tag_name("testcase")).collect();
    let names: Vec<_> = tests.iter().map(|test| test.attribute("name").unwrap()).collect();
    assert_eq!(names, ["demo/1", "demo/a\\x1B[1m<&\"中"]);
    assert!(tests[0].attribute("classname").unwrap().ends_with(r"\x1B<.c"), "{text}");
    let failure = tests[0].first_element_child().unwrap();
    assert!(failure.text().unwrap().contains(r"\x1B[31m\x00\xFF\u{fffe}]]></failure>&"), "{text}");

    let stored = render(&results_full_of("\0\x1b[1m\u{ffff}\u{8}]]>&#27;"), "junit");
    assert_eq!(roxmltree::Document::parse(&stored).unwrap().root_element().attribute("failures"), Some("3"));
}

#[test]
fn junit_tells_failures_from_errors_and_skips() {
    let cases = [("1", "AC"), ("2", "TLE"), ("3", "JE"), ("4", "SKIP")].map(|(name, verdict)| case(name, verdict, 1.0));
    let text = render(&results([judgement("a", "JE", cases), judgement("b", "CE", [])]), "junit");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let tests = xml.descendants().filter(|node| node.has_tag_name("testcase"));
    let outcomes: Vec<_> =
        tests.map(|test| test.first_element_child().map_or("passed", |child| child.tag_name().name())).collect();
    assert_eq!(outcomes, ["passed", "failure", "error", "skipped", "failure"]);
}

#[test]
fn markdown_keeps_hostile_text_as_code() {
    for text in [
        "EVIL <img src=x> [a](b) @all **b** #1",
        "`EVIL`` | `<b>",
        "```\nEVIL\n````\n# EVIL\r<script>",
        "EVIL\\|<b>\\",
        "EVIL\\\\|<b>|",
    ] {
        let page = render(&results_full_of(text), "markdown");
        let (mut in_block, mut cells) = (false, 0);
        for event in Parser::new_ext(&page, Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::CodeBlock(_)) => in_block = true,
                Event::Start(Tag::TableCell) => cells += 1,
                Event::End(_) => in_block = false,
                Event::Text(words) => assert!(in_block || !words.contains("EVIL"), "{page}"),
                Event::Html(fold)
                    if ["<details><summary>1 failed before too</summary>", "</details>"].contains(&fold.trim()) => {}
                Event::Html(_) | Event::InlineHtml(_) | Event::Start(Tag::Link { .. }) => panic!("{event:?} in {page}"),
                _ => {}
            }
        }
        assert_eq!((cells, page.contains("EVIL")), (4 * 7, true), "{page}");
    }
}

#[test]
fn markdown_of_huge_results_fits_a_comment() {
    for text in ["short".to_owned(), "𝕏`".repeat(400)] {
        let mut all = results_full_of(&text);
        for list in ["/results", "/findings", "/baseline/changes"] {
            let list = all.pointer_mut(list).unwrap();
            *list = json!(vec![list[0].clone(); if text.len() < 10 { 2000 } else { 100 }]);
        }
        let page = render(&all, "markdown");
        assert!(page.len() < 65_536, "{} bytes", page.len());
        assert!(page.contains("Left out for length") && page.contains("| ❌ WA |"), "{page}");
    }
}

#[test]
fn no_csv_cell_is_a_formula() {
    for text in ["=1+1", "+1", "-1+1", "@SUM(A1)", " =1", "\t=1", "\r=1", "a\n=1", "a;=1", "\";=1", "a,\"=1", "＝1"] {
        let table = render(&results_full_of(text), "csv");
        let table = table.strip_prefix('\u{feff}').expect("Excel needs a BOM to read UTF-8");
        for separator in *b",;\t" {
            let mut reader =
                csv::ReaderBuilder::new().delimiter(separator).flexible(true).from_reader(table.as_bytes());
            let rows: Vec<_> = reader.records().map(Result::unwrap).collect();
            assert_eq!(rows.len(), 2, "{table}");
            for cell in rows.iter().flatten() {
                assert!(!cell.trim_start().starts_with(['=', '+', '-', '@', '＝']), "{cell:?} in {table}");
            }
        }
    }
}

#[test]
fn csv_has_a_row_a_case_and_no_score_for_a_judge_error() {
    let all = results([judgement("a,é", "WA", [case("1", "WA", 1.8)]), judgement("b", "JE", [])]);
    assert_eq!(
        render(&all, "csv").lines().skip(1).collect::<Vec<_>>(),
        [
            "\"a,é\",demo,1,WA,1.8,2.3,3412,,WA,40,100,namespaces,false,40,,false",
            "b,demo,,JE,,,,,JE,,100,namespaces,false,,,false"
        ]
    );
}

#[test]
fn a_submission_that_was_not_judged_has_no_score() {
    let all = results([judgement("a", "SKIP", [])]);
    assert!(render(&all, "csv").contains(",SKIP,,100,"));
    assert!(!render(&all, "gradescope").contains("score"));
}

#[test]
fn gradescope_gets_nothing_of_a_hidden_case_but_its_verdict() {
    for configuration in ["", "[groups.secret]\npoints = 50\n[groups.sample]\npoints = 50\nscoring = 'sum'"] {
        let project = Project::new();
        project.case("sample/1", "same\n", "same\n").case("sample/2", "shown-input\n", "shown-answer\n");
        project.case("secret/1", "PRIVATE-input\n", "PRIVATE-answer\n").case("secret/2", "PRIVATE\n", "PRIVATE\n");
        project.write("cases/demo/problem.toml", configuration);
        let run = project.run_sh(&["--report", "gradescope=out.json"], "tee /dev/stderr");
        assert!(run.gets("WA").report.to_string().contains("PRIVATE"));

        let text = project.read("out.json");
        assert!(!text.contains("PRIVATE") && text.contains("shown-answer"), "{text}");
        let report: Value = serde_json::from_str(&text).unwrap();
        let tests = report["tests"].as_array().unwrap();
        let hidden: Vec<_> =
            tests.iter().filter(|test| test["visibility"] == "hidden").map(|test| &test["name"]).collect();
        assert_eq!(hidden, ["demo/secret/1", "demo/secret/2"]);
        assert_eq!(report["score"], if configuration.is_empty() { 50.0 } else { 25.0 });
        assert_eq!(report["score"], tests.iter().filter_map(|test| test["score"].as_f64()).sum::<f64>());
        assert_eq!([&report["stdout_visibility"], &report["output_format"]], ["hidden", "text"]);
    }
}

#[test]
fn gradescope_gets_no_score_and_no_reason_when_the_judge_fails() {
    let mut failure = case("1", "JE", 1.0);
    failure["message"] = json!("the checker crashed on PRIVATE");
    let text = render(&results([judgement("a", "JE", [failure])]), "gradescope");
    assert!(!text.contains("score") && !text.contains("PRIVATE") && text.contains("not your fault"), "{text}");
}

/// The lines that the runner of GitHub Actions would obey.
fn workflow_commands(log: &str) -> Vec<&str> {
    let mut resume = None;
    let mut obeyed = Vec::new();
    for line in log.split(['\n', '\r']) {
        match (&resume, line.strip_prefix("::stop-commands::")) {
            (Some(end), _) if line == end => resume = None,
            (Some(_), _) => {}
            (None, Some(token)) => resume = Some(format!("::{token}::")),
            (None, None) if line.trim_start().starts_with("::") || line.contains("##[") => obeyed.push(line),
            (None, None) => {}
        }
    }
    assert_eq!(resume, None, "commands stay off for the rest of the job");
    obeyed
}

#[test]
fn under_actions_a_failure_is_an_annotation_and_output_is_no_command() {
    let project = Project::with_case("", "fine\n");
    project.script("a,b", r"printf '##[group]100%%\n::add-mask::x\r::warning::y\n' | tee /dev/stderr");
    let judge = |arguments: &[&str]| Run::of(project.command(arguments).env("GITHUB_ACTIONS", "true"));
    let run = judge(&["run", "./a,b", "-v"]);
    let commands = workflow_commands(&run.exits(1).prints("::add-mask::x").stdout);
    let [annotation] = commands[..] else { panic!("{run}") };
    assert!(annotation.starts_with("::error ") && annotation.contains("a%2Cb on demo::WA on 1: "), "{run}");
    assert!(annotation.contains("100%25") && !annotation.contains("##["), "{run}");

    let piped = judge(&["run", "./a,b", "--report", "-"]);
    assert_eq!(serde_json::from_str::<Value>(&piped.stdout).unwrap()["format"], 1);
    assert_eq!(workflow_commands(&piped.stderr).len(), 1, "{piped}");
    assert_eq!(workflow_commands(&judge(&["run", "./##[group]"]).exits(2).stderr), [""; 0]);
    project.judge(&["run", "./a,b"]).omits("::error").omits("::stop-commands");
}
