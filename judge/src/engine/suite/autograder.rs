//! Runs a Gradescope `run_autograder`, and reads the `results.json` that it writes.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::graded::credit_for;
use super::run::{EXCERPT_LINES, Listing, MAX_TESTS, SuiteRun, failed, last_words, with_detail};
use crate::base::{files, regex};
use crate::engine::manifest::CaseSettings;
use crate::engine::store::JudgedCase;
use crate::model::{CaseResult, Detail, Error, Result, Verdict, Visibility, millis, text, tidy_score};
use crate::problem::{AUTOGRADER_SOURCE, SuiteMember, TestMarks, UnitTest};
use crate::sandbox::{Data, Keep, Outcome, Tier};

/// A zip loses the permission to run its files.
const START: &str = "cd /autograder && mkdir -p submission results && chmod -R u+x source && \
                     cp source/run_autograder . && exec bash -c ./run_autograder";
const RESULTS: &str = "results/results.json";
const MAX_BYTES: u64 = 32 << 20;
/// The case for what the results say outside their tests. Each test's id ends in a number.
const OVERALL: &str = "overall";
/// Lets tests in Python import a module that is yet to be written.
const STAND_IN: &str = include_str!("../../problem/suite/runners/pytest/judge_stand_in.py");

/// A test of `results.json`, or its top level.
struct Entry {
    id: String,
    name: String,
    score: Option<f64>,
    max_score: Option<f64>,
    is_passed: bool,
    visibility: Visibility,
    output: String,
}

struct Report {
    top: Entry,
    tests: Vec<Entry>,
}

/// The tests of a run on the teacher's own code.
pub fn list(run: SuiteRun) -> Result<Result<Listing, String>> {
    let (outcome, report) = report_of(run, true)?;
    let Report { top, tests } = match report {
        Ok(report) => report,
        Err(result) => return Ok(Err([result.student_message.unwrap_or_default(), last_words(&outcome)].join("\n"))),
    };
    let worth = |test: &Entry| test.max_score.or(test.score).unwrap_or_default().max(0.0);
    let sum: f64 = tests.iter().filter_map(|test| test.score).sum();
    // Then the tests' own scores say nothing of the grade.
    let has_own_total =
        top.score.is_some_and(|total| (total - sum).abs() > 1e-6) || tests.iter().all(|it| worth(it) == 0.0);
    let mut listing = Listing::default();
    if has_own_total || tests.iter().any(|test| test.name.contains("_FailedTest")) {
        listing.needs_solution = Some("run_autograder then does not say what each test is worth".into());
    }
    let has_code = run.program.manifest.code.files().any(|(.., is_own)| is_own);
    if !has_code && !has_own_total && tests.iter().all(|test| test.is_passed) {
        listing.needs_solution = Some("an empty submission passes, so move the solution out of its files".into());
    }
    let of_tests = tests.iter().map(|test| (test, (!has_own_total).then(|| worth(test))));
    for (entry, points) in of_tests.chain([(&top, Some(top.score.filter(|_| has_own_total).unwrap_or_default()))]) {
        // Students do not see what stands in brackets in a hidden test's name.
        let is_shown = entry.visibility == Visibility::Visible || entry.id == OVERALL;
        let name = if is_shown { entry.name.clone() } else { format!("hidden test[{}]", entry.name) };
        let marks = TestMarks { points, visibility: Some(entry.visibility) };
        listing.add(UnitTest { id: entry.id.clone(), marks, ..UnitTest::default() }, &name, &entry.result(), false);
    }
    Ok(Ok(listing))
}

/// Gives a result for each of `wanted`, in their order.
pub fn judge(run: SuiteRun, wanted: &[&UnitTest]) -> Result<Vec<JudgedCase>> {
    let (outcome, report) = report_of(run, false)?;
    let Report { top, tests } = match report {
        Ok(report) => report,
        Err(result) => return Ok(vec![result.into(); wanted.len()]),
    };
    let listed = run.suite.cases.iter().filter_map(|(_, case)| match &case.settings.member {
        Some(SuiteMember::Test(test)) => Some((test.id.as_str(), test.marks.points?)),
        _ => None,
    });
    let points: HashMap<_, _> = listed.collect();
    let (counted, others): (Vec<_>, Vec<_>) = tests.iter().partition(|test| points.contains_key(test.id.as_str()));
    let sum = |tests: &[&Entry]| tests.iter().filter_map(|test| test.score).sum::<f64>();
    let is_larger = tests.iter().filter_map(|test| test.max_score).sum::<f64>() > points.values().sum::<f64>() + 1e-6;
    if let Some(unknown) = others.iter().find(|test| is_larger && points.len() > 1 && test.score > Some(0.0)) {
        return Err(Error::Judge(format!(
            "run_autograder gave points for `{}`, which it did not report for your own code; put a full solution in \
             solutions/accepted/, so that the maximum is right",
            text::clipped(unknown.name.as_bytes(), text::LINE_WIDTH)
        )));
    }
    let rest = tidy_score(top.score.map_or(sum(&others), |total| total - sum(&counted)));
    // Such as one that says why a file of tests cannot be loaded.
    let is_unlisted = |test: &&&Entry| !test.is_passed && wanted.iter().all(|listed| listed.id != test.id);
    let reason = others.iter().filter(|test| test.visibility == Visibility::Visible).find(is_unlisted);
    let output = reason.map_or_else(String::new, |test| text::tail(test.output.trim().as_bytes(), EXCERPT_LINES));
    let absent = failed(Verdict::WrongAnswer, "the autograder did not report this test, which is not a pass");
    let absent = with_detail(absent, Detail { output, ..Detail::default() });

    let top = Entry { score: Some(rest), is_passed: rest >= points.get(OVERALL).copied().unwrap_or_default(), ..top };
    let top = Entry { max_score: points.get(OVERALL).copied(), ..top };
    let by_id: HashMap<_, _> = tests.iter().chain([&top]).map(|entry| (&entry.id, entry)).collect();
    let judged = |test: &&UnitTest| {
        let Some(entry) = by_id.get(&test.id) else { return absent.clone().into() };
        let mut result = CaseResult { memory_kib: outcome.peak_memory_bytes / 1024, ..entry.result() };
        if entry.id == OVERALL {
            (result.cpu_ms, result.wall_ms) = (millis(outcome.cpu), millis(outcome.wall));
        }
        if entry.visibility != Visibility::Visible && test.marks.visibility == Some(Visibility::Visible) {
            (result.detail, result.student_message) = (None, Some(String::new()));
        }
        let credit = test.marks.points.map(|_| credit_for(entry.score.unwrap_or_default(), test.marks));
        JudgedCase { result, credit, doubts: None }
    };
    Ok(wanted.iter().map(judged).collect())
}

/// The inner error is the result of every test.
fn report_of(run: SuiteRun, is_listing: bool) -> Result<(Outcome, Result<Report, CaseResult>)> {
    let sandbox = &run.engine.sandbox;
    if sandbox.tier() != Tier::Namespaces {
        return Err(Error::Input(format!(
            "run_autograder needs a folder /autograder, which only the namespaces tier of the sandbox can give, and \
             the tier is {}; `judge doctor --sandbox namespaces` says how to get it",
            sandbox.tier()
        )));
    }
    let work = || {
        let folder = sandbox.temp_dir()?;
        let kept = folder.path().join("results.json");
        let mut request = run.program.shell_request(run.limits, START);
        (request.files, request.folder_alias) = (layout(run, is_listing), Some("/autograder".into()));
        request.keep.push(Keep { part: RESULTS.into(), into: kept.clone() });
        let outcome = sandbox.run(&request, &Data::EMPTY)?;
        let report = parse(&files::start_of(&kept, MAX_BYTES)).map_err(|cause| without_report(run, &outcome, &cause));
        Ok((outcome, report))
    };
    let has_passed =
        |report: &Result<Report, _>| report.as_ref().is_ok_and(|it| it.tests.iter().all(|it| it.is_passed));
    let (outcome, report) = run.guarded(false, work, has_passed)?;
    match missing_tool(run, &outcome) {
        Some(tool) => Err(Error::Input(format!("run_autograder needs `{tool}`; install it, as setup.sh would have"))),
        None => Ok((outcome, report)),
    }
}

fn layout(run: SuiteRun, is_listing: bool) -> Vec<(PathBuf, Data)> {
    let (code, build) = (&run.program.manifest.code, run.program.folder().unwrap_or_default());
    let moment = "2000-01-01T00:00:00.000000+00:00";
    let metadata = json!({
        "id": 1, "created_at": moment, "submission_method": "upload", "previous_submissions": [],
        "users": [{"id": 1, "name": "Student", "email": "student@example.com", "sid": "1"}],
        "assignment": {
            "id": 1, "course_id": 1, "title": "Assignment", "total_points": "100.0", "group_size": null,
            "group_submission": false, "release_date": moment, "due_date": moment, "late_due_date": null,
        },
    });
    let mut files = vec![
        ("source".into(), Data::file(build.join(AUTOGRADER_SOURCE))),
        ("submission_metadata.json".into(), Data::Bytes(metadata.to_string().into())),
    ];
    let submitted = |name: &Path| Path::new("submission").join(name);
    let own = code.files().filter(|(.., is_own)| *is_own);
    files.extend(own.map(|(name, ..)| (submitted(name), Data::file(build.join(name)))));
    let script = code.files().find(|(name, ..)| *name == Path::new(AUTOGRADER_SOURCE).join("run_autograder"));
    if is_listing
        && files.len() == 2
        && let Some(((_, script, _), module)) = script.zip(regex(r"submission/(\w+\.py)\b"))
    {
        let names = module.captures_iter(script).map(|found| text::visible(&found[1]));
        files.extend(names.map(|name| (submitted(name.as_ref()), Data::Bytes(STAND_IN.into()))));
    }
    files
}

/// A command that one of the teacher's scripts has, and the shell did not find.
fn missing_tool(run: SuiteRun, outcome: &Outcome) -> Option<String> {
    let printed = [&outcome.stderr.head[..], &outcome.stderr.tail].join(&b'\n');
    let pattern = regex(r"(?m)^(\S+): (?:line )?(\d+): ([\w.+-]+): (?:command )?not found")?;
    pattern.captures_iter(&printed).find_map(|found| {
        let [script, number, tool] = [1, 2, 3].map(|group| text::visible(&found[group]));
        let (script, index) = (files::name_of(script.as_ref()), number.parse::<usize>().ok()?.checked_sub(1)?);
        let mut teachers =
            run.program.manifest.code.files().filter(|(name, _, is_own)| !is_own && name.ends_with(&script));
        let has_it =
            |text: &[u8]| String::from_utf8_lossy(text).lines().nth(index).is_some_and(|it| it.contains(&tool));
        teachers.any(|(_, text, _)| has_it(text)).then(|| tool.clone())
    })
}

/// As on Gradescope, only staff see what the script has printed.
fn without_report(run: SuiteRun, outcome: &Outcome, cause: &str) -> CaseResult {
    let shell = CaseSettings { command: Some(START.into()), ..CaseSettings::default() };
    let ended = CaseResult { failure: None, ..run.ended(outcome, run.limits, &shell) };
    let how = if outcome.exit_code().is_some() { cause } else { &ended.message };
    let message = format!("the autograder gave no results with this code: {how}");
    let words = String::from_utf8_lossy(&outcome.stderr.tail).split_whitespace().collect::<Vec<_>>().join(" ");
    let printed = &words[words.ceil_char_boundary(words.len().saturating_sub(300))..];
    let for_staff = format!("{message}; it printed: {}", text::visible(printed));
    CaseResult {
        message: if printed.is_empty() { message.clone() } else { for_staff },
        student_message: Some(message),
        ..ended
    }
}

fn parse(bytes: &[u8]) -> Result<Report, String> {
    if bytes.trim_ascii().is_empty() {
        return Err("it wrote no results.json".into());
    }
    let value: Value = serde_json::from_str(&String::from_utf8_lossy(bytes))
        .map_err(|_| format!("its results.json is not JSON of at most {} MiB", MAX_BYTES >> 20))?;
    let top =
        Entry { id: OVERALL.into(), name: OVERALL.into(), is_passed: true, ..Entry::of(&value, Visibility::Visible) };
    let mut tests: Vec<_> =
        value["tests"].as_array().into_iter().flatten().map(|it| Entry::of(it, top.visibility)).collect();
    if tests.len() > MAX_TESTS || (top.score.is_none() && tests.iter().all(|test| test.score.is_none())) {
        return Err(format!("its results.json has no score, or more than {MAX_TESTS} tests"));
    }
    let mut counts = HashMap::new();
    for test in &mut tests {
        test.id =
            format!("{}#{}", test.name, counts.entry(test.name.clone()).and_modify(|count| *count += 1).or_insert(1));
    }
    Ok(Report { top, tests })
}

impl Entry {
    fn of(value: &Value, usual: Visibility) -> Self {
        let text = |key: &str| match &value[key] {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        };
        let number = |key| text(key).trim().parse::<f64>().ok().filter(|number| number.abs() <= 1e9);
        let (score, max_score) = (number("score"), number("max_score"));
        let name = [text("number"), text("name")].join(" ").split_whitespace().collect::<Vec<_>>().join(" ");
        // A misspelt word must not show a test.
        let visibility =
            serde_json::from_value::<Option<_>>(value["visibility"].clone()).unwrap_or(Some(Visibility::Hidden));
        let is_passed = match text("status").as_str() {
            "" => score.unwrap_or_default() >= max_score.unwrap_or_default(),
            status => status == "passed",
        };
        let name = if name.is_empty() { "test".into() } else { name };
        Self {
            id: String::new(),
            name,
            score,
            max_score,
            is_passed,
            visibility: visibility.unwrap_or(usual),
            output: text("output"),
        }
    }

    fn result(&self) -> CaseResult {
        let output = self.output.trim().as_bytes();
        let message = match (self.score, self.max_score) {
            _ if self.is_passed => String::new(),
            (Some(score), Some(most)) => format!("earned {} of {} points", tidy_score(score), tidy_score(most)),
            _ => "the autograder says that it failed".into(),
        };
        let result = failed(if self.is_passed { Verdict::Accepted } else { Verdict::WrongAnswer }, message);
        with_detail(result, Detail { output: text::head(output, 4 * EXCERPT_LINES), ..Detail::default() })
    }
}
