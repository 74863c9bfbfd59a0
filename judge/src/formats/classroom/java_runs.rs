//! Reads tests whose commands are Maven's or Gradle's. Neither is started: each command only selects JUnit tests.

use std::path::{Path, PathBuf};

use super::shell::{self, Command};
use super::test::{Check, Test};
use crate::base::files::{is_inside, name_of};
use crate::formats::java_build;
use crate::formats::java_project::{self, ScoredRun, Selection};
use crate::formats::request::OpenRequest;
use crate::model::text::clipped;
use crate::model::{Matching, Result};
use crate::problem::Problem;

const TOOLS: [&str; 4] = ["mvn", "mvnw", "gradle", "gradlew"];
/// They only prepare GitHub's machine, or print. The judge itself writes `timeout`, for a step that is no test.
const IDLE_COMMANDS: [&str; 12] = [
    "true",
    "set",
    "chmod",
    "echo",
    "ls",
    "pwd",
    "export",
    "apt",
    "apt-get",
    "update-alternatives",
    "dos2unix",
    "timeout",
];
const IDLE_GOALS: [&str; 12] = [
    "clean",
    "validate",
    "compile",
    "test-compile",
    "dependency:resolve",
    "dependency:go-offline",
    "compileJava",
    "compileTestJava",
    "classes",
    "testClasses",
    "assemble",
    "jacocoTestReport",
];
/// They run the tests, and then any further checks.
const LATER_GOALS: [&str; 5] = ["package", "verify", "install", "check", "build"];
const IDLE_OPTIONS: [&str; 28] = [
    "-q",
    "-B",
    "-e",
    "-U",
    "-V",
    "-v",
    "-X",
    "-i",
    "-s",
    "-o",
    "-ntp",
    "--quiet",
    "--batch-mode",
    "--offline",
    "--info",
    "--no-transfer-progress",
    "--version",
    "--stacktrace",
    "--no-daemon",
    "--console",
    "plain",
    "--rerun-tasks",
    "--rerun",
    "--continue",
    "--fail-fast",
    "-Dfile.encoding",
    "-Dstyle.color",
    "-DtrimStackTrace",
];

/// One start of a tool.
#[derive(Default)]
struct Call {
    folder: PathBuf,
    is_gradle: bool,
    runs_tests: bool,
    runs_later_checks: bool,
    selection: Selection,
}

fn is_tool(command: &Command) -> bool {
    TOOLS.contains(&name_of(command.words[0].as_ref()).as_str())
}

/// `sh gradlew` is `gradlew`, and so it is with options for the tool's own JVM before it.
fn commands(line: &str) -> Vec<Command> {
    let mut all = shell::commands(line);
    for Command { words, .. } in all.iter_mut().filter(|it| it.words.len() > 1) {
        if (["sh", "bash"].contains(&words[0].as_str()) || words[0].contains("_OPTS=")) && words[1].ends_with('w') {
            words.remove(0);
        }
    }
    all
}

/// A tool that is told to stay offline is run as any other command is.
pub fn are_used(tests: &[Test]) -> bool {
    let is_offline = |command: &Command| command.words.iter().any(|word| word == "-o" || word == "--offline");
    tests.iter().flat_map(Test::lines).flat_map(|line| commands(line)).any(|it| is_tool(&it) && !is_offline(&it))
}

pub fn open(top: &Path, tests: &[Test], request: OpenRequest) -> Result<Problem> {
    let all: Vec<_> = tests.iter().map(|it| calls_of(it).map_err(|cause| it.fault(&cause))).collect::<Result<_>>()?;
    let (folder, is_gradle) =
        all.iter().flatten().next().map(|it| (it.folder.clone(), it.is_gradle)).unwrap_or_default();
    let build = java_build::read(&top.join(&folder).components().collect::<PathBuf>(), is_gradle)?;
    let mut runs = Vec::new();
    for (test, calls) in tests.iter().zip(all) {
        if calls.iter().any(|call| call.folder != folder || call.is_gradle == build.is_maven) {
            return Err(
                test.fault("the tests need several builds, or one that is not here; give -p each project's folder")
            );
        } else if let Some(check) = build.later_checks.first().filter(|_| calls.iter().any(|it| it.runs_later_checks)) {
            return Err(test.fault(&format!("it also runs {check}, which the judge does not; use the goal `test`")));
        }
        let (place, selections) = (test.named_place(), calls.into_iter().map(|call| call.selection).collect());
        runs.push(ScoredRun { name: test.name.clone(), place, points: test.points, selections });
    }
    java_project::open_with_runs(top, &build, &runs, request)
}

/// Those that run tests. An error says what cannot be honoured.
fn calls_of(test: &Test) -> Result<Vec<Call>, String> {
    let (mut calls, of_workflow) = (Vec::new(), test.earlier_scripts.iter().map(|script| (script, false)));
    for (line, counts) in of_workflow.chain(test.lines().map(|line| (line, true))) {
        let mut folder = PathBuf::new();
        for command in commands(line) {
            let (words, rest) = (&command.words, line[command.span.end..].trim());
            let quoted = clipped(line[command.span.clone()].trim().as_bytes(), 80);
            let refusal = |cause: &str| {
                format!(
                    "`{quoted}` {cause}, and in a Maven or Gradle project the judge runs only JUnit tests; \
                     take it out of your copy"
                )
            };
            match &words[..] {
                [first, inner] if first == "cd" && inner.trim_end_matches('/') == "." => {}
                [first, inner] if first == "cd" && is_inside(inner.as_ref()) => {
                    folder.push(inner.trim_start_matches("./"))
                }
                [_, only] if only.ends_with("-version") => {}
                [first, ..] if IDLE_COMMANDS.contains(&first.as_str()) && (first != "timeout" || !counts) => {}
                _ if !is_tool(&command) => return Err(refusal("is another kind of command")),
                _ => {
                    let call = call(words, &folder).map_err(|word| refusal(&format!("has `{word}`")))?;
                    if counts && call.runs_tests && !rest.is_empty() && !rest.starts_with("&&") {
                        return Err(refusal("is followed by a command that decides the result"));
                    }
                    calls.extend((counts && call.runs_tests).then_some(call));
                }
            }
        }
    }
    let asks_for_success = match &test.check {
        Check::Output { answer, matching: Matching::Part, .. } => answer.trim().starts_with("BUILD SUCCESS"),
        Check::Output { answer, .. } if answer.is_empty() => true,
        check => matches!(check, Check::ExitCode(0)),
    };
    if calls.is_empty() || !asks_for_success {
        let cause = if calls.is_empty() { "it runs no JUnit test" } else { "it compares what the build prints" };
        return Err(format!("{cause}, and the judge gives points only for those that pass; take it out of your copy"));
    }
    Ok(calls)
}

/// An error is the word that cannot be honoured.
fn call(words: &[String], folder: &Path) -> Result<Call, String> {
    let mut call = Call { folder: folder.to_owned(), is_gradle: words[0].contains("gradle"), ..Call::default() };
    let (mut rest, mut skips_tests) = (words[1..].iter().map(String::as_str), false);
    while let Some(word) = rest.next() {
        let word = if word == "-D" { format!("-D{}", rest.next().unwrap_or_default()) } else { word.to_owned() };
        let (key, value) = word.split_once('=').map_or((&*word, None), |(key, value)| (key, Some(value)));
        let mut value = || value.or_else(|| rest.next()).unwrap_or_default();
        // Gradle's `:app:test` is the task of its only module.
        let goal = if call.is_gradle { key.rsplit(':').next().unwrap_or(key) } else { key };
        match key {
            "-Dtest" if !call.is_gradle => call.selection.patterns = vec![value().into()],
            "--tests" => call.selection.patterns.push(value().into()),
            "-DskipTests" | "-Dmaven.test.skip" => skips_tests = !word.ends_with("=false"),
            "-x" => skips_tests |= value() == "test",
            "-f" | "--file" | "-p" | "--project-dir" => match value().trim_end_matches("pom.xml") {
                "" | "." | "./" => {}
                inner if is_inside(inner.as_ref()) => call.folder.push(inner),
                _ => return Err(word),
            },
            _ if goal == "test" => call.runs_tests = true,
            _ if LATER_GOALS.contains(&goal) => (call.runs_tests, call.runs_later_checks) = (true, true),
            _ if IDLE_GOALS.contains(&goal) || IDLE_OPTIONS.contains(&key) || key == "2>&1" => {}
            _ => return Err(word),
        }
    }
    Ok(Call { runs_tests: call.runs_tests && !skips_tests, ..call })
}
