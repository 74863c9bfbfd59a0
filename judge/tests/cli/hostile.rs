//! Files that were damaged at random never make the judge panic or hang. The comparer, the
//! shrinker and archive names have property tests of their own, beside their code.

use std::process::Stdio;

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::support::{Project, processes};

const NASTY: &[&str] = &[
    "",
    "0",
    "-1",
    "0.0",
    "1e308",
    "-1e308",
    "1e-320",
    "4294967296",
    "18446744073709551615",
    "99999999999999999999999",
    "nan",
    "inf",
    ".inf",
    ".nan",
    "null",
    "true",
    "[]",
    "{}",
    "\"\"",
    "..",
    "/",
    "*",
    "{",
    "%",
    "%99999999d",
    "%s",
    "secret",
    "sample",
    "é中",
    "\0",
    "\u{1b}",
    "\r",
    "&a",
    "*a",
    "&#0;",
    "unbounded",
];

/// Where to change a text, and what to put there: a nasty value, or another word of the same text.
type Change = (Index, Result<&'static str, Index>);

/// Replaces whole words and numbers, so that most results still parse and reach the code behind the parser.
fn damaged(text: &str, changes: &[Change]) -> String {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-".contains(byte);
    let pieces = text.as_bytes().chunk_by(|a, b| is_word(a) == is_word(b));
    let mut pieces: Vec<_> = pieces.map(|piece| str::from_utf8(piece).unwrap()).collect();
    let words: Vec<_> = (0..pieces.len()).filter(|&at| is_word(&pieces[at].as_bytes()[0])).collect();
    let numbers = words.iter().copied().filter(|&at| pieces[at].parse::<f64>().is_ok());
    let places: Vec<_> = numbers.flat_map(|at| [at; 4]).chain(words.iter().copied()).collect();
    for (place, value) in changes {
        pieces[*place.get(&places)] = value.unwrap_or_else(|other| pieces[*other.get(&words)]);
    }
    pieces.concat()
}

/// Returns the exit code, which must be one of the judge's own. A panic may end in one too, so it is looked for.
fn survives(project: &Project, arguments: &[&str]) -> i32 {
    let errors = tempfile::NamedTempFile::new().unwrap();
    let mut judge = project.command(arguments).stdout(Stdio::null()).stderr(errors.reopen().unwrap()).spawn().unwrap();
    processes::wait_until("the judge ends", || judge.try_wait().unwrap().is_some());
    let status = judge.wait().unwrap();
    let errors = String::from_utf8_lossy(&std::fs::read(errors.path()).unwrap()).into_owned();
    assert!(!errors.contains("panicked"), "{errors}");
    assert!(status.code() != Some(2) || errors.contains("error"), "a refusal must say why: {errors}");
    status.code().filter(|code| (0..=3).contains(code)).unwrap_or_else(|| panic!("the judge ended with {status}"))
}

/// Damages one of `files` at a time.
fn survives_damage(project: &Project, files: &[(&str, &str)], arguments: &[&str]) {
    let restore = || files.iter().for_each(|(name, text)| _ = project.write(name, text));
    restore();
    assert!(survives(project, arguments) < 2, "{}", project.judge(arguments));

    let value = prop_oneof![4 => prop::sample::select(NASTY).prop_map(Ok), 1 => any::<Index>().prop_map(Err)];
    let damage = (any::<Index>(), prop::collection::vec((any::<Index>(), value), 1..3));
    let cases = std::env::var("PROPTEST_CASES").map_or(60, |cases| cases.parse().unwrap());
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let result = TestRunner::new(config).run(&damage, |(file, changes)| {
        let (name, text) = file.get(files);
        restore();
        survives(project.write(name, damaged(text, &changes)), arguments);
        Ok(())
    });
    let shown = || files.iter().map(|(name, _)| project.read(name)).collect::<Vec<_>>().join("\n----\n");
    assert!(result.is_ok(), "{result:?} with:\n{}", shown());
}

const RUN: &[&str] = &["run", "-p", "p", "--report", "r.html", "--", "cat"];

fn with_cases(names: &[&str], answer_ending: &str) -> Project {
    let project = Project::new();
    for name in names {
        let input = if answer_ending == "a" { format!("p/{name}") } else { format!("p/{name}.in") };
        project.write(input, "1\n").write(format!("p/{name}.{answer_ending}"), "1\n");
    }
    project
}

#[test]
fn damaged_configuration() {
    let config = "time_limit = 1.5\nmemory_limit = 64\noutput_limit = '1MiB'\ncompare = 'float:1e-6'\nhidden = ['s*']\n\
        passes = 1\ncache_size = 1024\ncompile_time_limit = 9\nchecker_time_limit = 9\n[points]\n'sample/1' = 5\n\
        [groups.sample]\npoints = 10\nscoring = 'min'\n[groups.secret]\npoints = 90\nrequires = ['sample']\n\
        [sandbox]\nprocesses = 16\nenv = ['A=1']\n[languages.c]\ntime_factor = 2\nextra_memory = 8\nmain = 'a'\n";
    survives_damage(&with_cases(&["sample/1", "secret/1"], "ans"), &[("p/problem.toml", config)], RUN);
}

#[test]
fn damaged_legacy_package() {
    let files = [
        (
            "p/problem.yaml",
            "type: scoring\nvalidator_flags: float_tolerance 1e-6\nlimits:\n  memory: 64\n  output: 8\n  time_multiplier: 5\n",
        ),
        ("p/domjudge-problem.ini", "timelimit = 2\n"),
        (
            "p/data/secret/testdata.yaml",
            "on_reject: continue\nrange: 0 100\naccept_score: 50\nreject_score: 0\ngrader_flags: min\n",
        ),
    ];
    survives_damage(&with_cases(&["data/sample/1", "data/secret/a/1", "data/secret/b/1"], "ans"), &files, RUN);
}

#[test]
fn damaged_modern_package() {
    let files = [
        (
            "p/problem.yaml",
            "problem_format_version: 2025-09\ntype: scoring\nconstants:\n  k: 40\nlimits:\n  time_limit: 2\n  \
            time_resolution: 1\n  validation_time: 9\n  compilation_memory: 512\n  time_multipliers:\n    ac_to_time_limit: 2\n",
        ),
        (
            "p/data/secret/a/test_group.yaml",
            "max_score: {{k}}\nscore_aggregation: pass-fail\noutput_validator_args: [float_tolerance, '1e-6']\n",
        ),
        ("p/data/secret/b/test_group.yaml", "max_score: 60\nscore_aggregation: sum\nrequire_pass: [secret/a]\n"),
        ("p/submissions/submissions.yaml", "accepted/*:\n  score: [0, 100]\n  secret/a:\n    permitted: [AC]\n"),
    ];
    let project = with_cases(&["data/sample/1", "data/secret/a/1", "data/secret/b/1"], "ans");
    survives_damage(project.write("p/submissions/accepted/a.py", "print(1)"), &files, RUN);
}

#[test]
fn damaged_polygon_package() {
    let xml = r#"<problem short-name="p"><judging input-file="" output-file=""><testset name="tests">
        <time-limit>1000</time-limit><memory-limit>268435456</memory-limit><test-count>2</test-count>
        <input-path-pattern>tests/%02d</input-path-pattern><answer-path-pattern>tests/%02d.a</answer-path-pattern>
        <tests><test group="1" points="40"/><test group="2" points="60"/></tests>
        <groups><group name="1" points-policy="each-test"/><group name="2" points="60" points-policy="complete-group">
        <dependencies><dependency group="1"/></dependencies></group></groups></testset></judging>
        <assets><checker type="testlib"><source path="check.sh"/></checker></assets></problem>"#;
    let project = with_cases(&["tests/01", "tests/02"], "a");
    survives_damage(project.script("p/check.sh", "exit 0"), &[("p/problem.xml", xml)], RUN);
}

#[test]
fn damaged_results() {
    let project = with_cases(&["sample/1", "secret/1"], "ans");
    project.judge(&["run", "-p", "p", "--report", "old.json", "--shard", "1/1", "--", "echo", "2"]).exits(1);
    let reports = ["r.html", "r.xml", "r.md", "r.csv", "gradescope=g.json"].map(|report| ["--report", report]);
    let arguments = [&["report", "new.json", "-v", "--baseline", "old.json"], reports.as_flattened()].concat();
    survives_damage(&project, &[("new.json", &project.read("old.json"))], &arguments);
}

#[test]
fn deep_nesting_and_expanding_aliases_are_refused() {
    let deep = "[".repeat(200_000);
    let laughs: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    let entities: String = (1..40).map(|n| format!("<!ENTITY a{n} '&a{0};&a{0};'>", n - 1)).collect();
    for (file, text) in [
        ("p/problem.toml", format!("hidden = {deep}")),
        ("p/problem.yaml", format!("type: {deep}")),
        ("p/problem.yaml", format!("a0: &a0 x\n{laughs}type: *a39\n")),
        ("p/problem.xml", "<a>".repeat(200_000)),
        ("p/problem.xml", format!("<!DOCTYPE p [<!ENTITY a0 'x'>{entities}]><problem>&a39;</problem>")),
    ] {
        assert_eq!(survives(with_cases(&["data/secret/1"], "ans").write(file, text), RUN), 2, "{file}");
    }
    let project = Project::new();
    assert_eq!(
        survives(project.write("r.json", format!("{{\"format\":1,\"results\":{deep}")), &["report", "r.json"]),
        2
    );
}
