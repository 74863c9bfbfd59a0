//! Reads the steps of `classroom.yml`.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::test::{Check, MAX_POINTS, Test, timeout};
use crate::formats::key_table::Table;
use crate::model::text::shell_words;
use crate::model::{Matching, Result};

const MATCHINGS: [(&str, Matching); 4] = [
    ("exact", Matching::Whole),
    ("contains", Matching::Part),
    ("included", Matching::Part),
    ("regex", Matching::JavaScriptPattern),
];
/// The Python grader runs these files if there are any, and otherwise all that pytest finds.
pub const PYTHON_GRADER_FILES: &str = "_test.py";

#[derive(Default)]
pub struct Workflow {
    pub tests: Vec<Test>,
    /// The scripts of the plain steps before the one that runs `autograding.json`.
    pub preparation: Vec<String>,
    /// Like `NAME=value`. Every test gets them all.
    pub variables: Vec<String>,
    pub warnings: Vec<String>,
}

impl Workflow {
    fn take_variables(&mut self, holder: &mut Table) -> Result<()> {
        let mut variables = holder.table("env")?;
        for name in variables.keys() {
            let value = variables.text(&name)?.unwrap_or_default();
            if value.contains(['$', '\0'])
                || name.contains(['=', '\0'])
                || ["PATH", "HOME", ""].contains(&name.as_str())
            {
                self.warnings.push(variables.note(&name, "is not set; set it under [sandbox] in judge.toml"));
            } else {
                self.variables.push(format!("{name}={value}"));
            }
        }
        Ok(())
    }
}

pub fn read(file: &Path) -> Result<Workflow> {
    let mut top = Table::read(file, &BTreeMap::new())?;
    let (mut jobs, mut workflow) = (top.table("jobs")?, Workflow::default());
    workflow.take_variables(&mut top)?;
    for name in jobs.keys() {
        let (mut scripts, mut remarks) = (Vec::new(), Vec::new());
        let mut job = jobs.table(&name)?;
        workflow.take_variables(&mut job)?;
        let mut steps = job.tables("steps")?;
        let counted = counted_steps(&mut steps)?;
        for mut step in steps {
            let uses = step.text("uses")?.unwrap_or_default();
            let action = uses.split('@').next().unwrap_or_default().to_lowercase();
            if let Some(kind) = action.split_once("/autograding-").and_then(|(_, rest)| rest.strip_suffix("-grader")) {
                workflow.take_variables(&mut step)?;
                let (id, test) = (step.text("id")?.unwrap_or_default().to_lowercase(), test(kind, &mut step)?);
                if !counted.is_empty() && !counted.contains(&id) {
                    workflow
                        .warnings
                        .push(format!("{}: the reporter does not list this step, so it is no test", test.place));
                    // A later test may need what it builds.
                    let limited = |line: &String| {
                        format!(
                            "timeout {} sh -c {} </dev/null || true",
                            test.time.as_secs().max(1),
                            shell_words(&[line])
                        )
                    };
                    scripts.extend(test.lines().map(limited));
                    continue;
                }
                workflow.tests.push_mut(test).earlier_scripts = std::mem::take(&mut scripts);
                workflow.warnings.append(&mut remarks);
            } else if action.ends_with("/autograding") {
                workflow.preparation.append(&mut scripts);
                workflow.warnings.append(&mut remarks);
            } else if let Some(script) = step.filled("run")? {
                if script.contains("${{") || step.has("if") || step.has("env") || step.has("working-directory") {
                    remarks.push(step.note("run", "depends on the workflow's settings, so it is not run"));
                } else {
                    scripts.push(script);
                }
            } else if !action.starts_with("actions/") {
                remarks.push(step.note("uses", format!("names {uses}, which is not run; install what it provides")));
            }
        }
    }
    Ok(workflow)
}

/// The ids of the steps that the reporter adds up, in small letters. It is taken out of `steps`.
fn counted_steps(steps: &mut Vec<Table>) -> Result<Vec<String>> {
    let is_reporter = |step: &mut Table| {
        step.clone().text("uses").is_ok_and(|uses| uses.is_some_and(|it| it.contains("-grading-reporter")))
    };
    let mut ids = Vec::new();
    for mut reporter in steps.extract_if(.., is_reporter) {
        let (runners, mut variables) =
            (reporter.table("with")?.text("runners")?.unwrap_or_default(), reporter.table("env")?);
        for runner in runners.split([',', ' ', '\n']).filter(|runner| !runner.is_empty()) {
            // Like `${{steps.ID.outputs.result}}`.
            let value = variables.text(&format!("{}_RESULTS", runner.to_uppercase()))?.unwrap_or_default();
            let id = value.split_once("steps.").and_then(|(_, rest)| rest.split('.').next());
            ids.push(id.unwrap_or(runner).to_lowercase());
        }
    }
    let is_a_step = |id: &String| {
        steps
            .iter()
            .any(|step| step.clone().text("id").is_ok_and(|own| own.is_some_and(|it| it.eq_ignore_ascii_case(id))))
    };
    ids.retain(is_a_step);
    Ok(ids)
}

fn test(kind: &str, step: &mut Table) -> Result<Test> {
    let mut keys = step.table("with")?;
    let mut test = Test {
        place: step.place(),
        name: keys.filled("test-name")?.or(step.text("name")?).unwrap_or_default(),
        setup: keys.filled("setup-command")?,
        time: timeout(keys.number("timeout", 0.0, 1440.0)?, 10.0, Duration::from_secs(60)),
        points: keys.number("max-score", 0.0, MAX_POINTS)?.unwrap_or_default().trunc(),
        ..Test::default()
    };
    match kind {
        "command" => test.line = keys.required("command")?,
        "io" => {
            test.line = keys.required("command")?;
            test.input = keys.text("input")?.unwrap_or_default().trim().to_owned();
            let matching = keys.choice("comparison-method", &MATCHINGS)?;
            let matching = matching.ok_or_else(|| keys.fault("comparison-method", "is missing; add it"))?;
            let answer = keys.required("expected-output")?.trim().to_owned();
            test.check = Check::Output { answer, matching, keeps_crlf: true };
        }
        "python" => {
            (test.line, test.check, test.ignores_setup_failure) = ("pytest".into(), Check::Pytest(Vec::new()), true)
        }
        _ => {
            return Err(
                step.fault("uses", "names a grader that is not supported; use the command, io or python grader")
            );
        }
    }
    if test.lines().any(|line| line.contains("${{")) {
        return Err(test.fault("only GitHub can fill in `${{ }}`; write the value itself"));
    }
    Ok(test)
}
