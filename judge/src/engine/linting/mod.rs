//! Gives a judgement its rubric, with what each of the rubric's tools finds.

mod findings;
mod given_files;

use std::path::Path;

use self::given_files::GivenFiles;
use super::job::{Job, RubricUse};
use super::workers::Engine;
use crate::identity::Digest;
use crate::model::text::{self, visible};
use crate::model::{ByteSize, Context, Criterion, Error, Judgement, Result, ToolFinding, ToolFindings, tidy_score};
use crate::problem::Linter;
use crate::program::Code;
use crate::program::retry::rule_out_machine;
use crate::sandbox::{Data, Outcome};

/// This much of a tool's output is read. So many findings have long since used up its points.
const MAX_OUTPUT: ByteSize = ByteSize::mib(64);
/// From this exit code on, a shell says that it could not run a command, or that a signal ended one.
const FIRST_SHELL_FAILURE: i32 = 126;

/// `code` is absent if there is no program: nothing was handed in, or it does not compile.
pub fn add_rubric(engine: &Engine, job: &Job, code: Option<&Code>, judgement: &mut Judgement) -> Result<()> {
    let has_sources = code.is_none_or(|code| code.files().next().is_some());
    let mut linted = Ok(());
    for declared in &job.loaded.problem.policy.rubric.0 {
        let is_used = match job.rubric {
            RubricUse::Nothing => false,
            RubricUse::Tools => declared.linter.is_some() && has_sources,
            RubricUse::Whole => true,
        };
        if !is_used || job.only.is_some() {
            continue;
        }
        let (name, mut findings) = (&declared.blank.name, None);
        if let Some((linter, code)) = declared.linter.as_ref().zip(code).filter(|_| has_sources && linted.is_ok()) {
            linted = find(engine, job, linter, code).map(|found| findings = Some(found)).map_err(|error| match error {
                Error::Interrupted => error,
                _ => Error::Judge(format!("the command of [rubric.{}] failed: {error}", visible(name))),
            });
        }
        judgement.grade.max_score = tidy_score(judgement.grade.max_score + declared.blank.points);
        judgement.grade.rubric.push(Criterion { findings, ..declared.blank.clone() });
    }
    linted
}

fn find(engine: &Engine, job: &Job, linter: &Linter, code: &Code) -> Result<ToolFindings> {
    let problem = &*job.loaded.problem;
    let is_named_twice = |word: &&str| code.is_own(word) && problem.linter_file(linter, word).is_some();
    if let Some(name) = linter.pieces().map(|(word, _)| word).find(is_named_twice) {
        return Err(Error::Judge(format!(
            "both you and the submission have a file {name}; write ./{name} if yours is meant, or else move yours away"
        )));
    }
    let (manifest, limits) = (engine.builder.linter_manifest(linter, problem)?, problem.conditions.compile_limits);
    let files = given_files::of(code, problem);
    let store = job.store.as_ref().map(|store| (store, Digest::of(&(&manifest, &files, limits))));
    if let Some(known) = store.and_then(|(store, key)| store.findings(key)) {
        return Ok(known);
    }
    let program = engine.builder.build(&manifest)?.program.map_err(Error::Judge)?;
    let run = || {
        let mut request = program.request(limits);
        request.files.extend(files.iter().map(|(name, content)| (name.clone(), Data::Bytes(content.clone()))));
        request.keeps_stderr = true;
        let outcome = engine.sandbox.run(&request, &Data::EMPTY)?;
        rule_out_machine(&outcome, "it")?;
        Ok(outcome)
    };
    let outcome = engine.sharing_machine(|| engine.undisturbed(&[&program], &[], run, |_| true))?;
    let found = read(&outcome, code, &files).map_err(|advice| {
        let said = [&outcome.stdout.start(4 << 10).unwrap_or_default()[..], &outcome.stderr.tail].concat();
        Error::Judge(format!("it {}; {advice}\n{}", outcome.describe(limits), text::tail(said.trim_ascii(), 8)))
    })?;
    engine.check_cancelled()?;
    store.iter().for_each(|(store, key)| store.put_findings(*key, &found));
    Ok(found)
}

/// Tools tell of findings by many exit codes, so one that is not 0 is a failure only if there are none.
fn read(outcome: &Outcome, code: &Code, given: &GivenFiles) -> Result<ToolFindings, String> {
    let exit_code = match outcome.exit_code() {
        None if outcome.exceeded.is_some() => return Err("raise `compile_time_limit` or `compile_memory_limit`".into()),
        None | Some(FIRST_SHELL_FAILURE..) => return Err("install the tool, or correct the command".into()),
        Some(exit_code) => exit_code,
    };
    let printed = outcome.stdout.start(MAX_OUTPUT.0 as usize).cannot("read its output").map_err(|it| it.to_string())?;
    let (printed, errors) = (String::from_utf8_lossy(&printed), String::from_utf8_lossy(&outcome.stderr.head));
    let all = findings::parse(&printed, &errors)?;
    // A trace of the tool's own crash names lines too.
    let is_in_given_file = |found: &ToolFinding| {
        code.own_line(&found.file, 0).is_some() || given.keys().any(|name| Path::new(&found.file).ends_with(name))
    };
    if exit_code != 0 && !all.iter().any(is_in_given_file) {
        return Err("have it print SARIF or lines of `FILE:LINE: message`, and exit with 0 if it finds nothing".into());
    }
    findings::own(all, code)
}
