//! Chooses which cases of a Java submission share a JVM, and keeps their outcomes until each is judged.
//!
//! Such an outcome can only pass a case. A case that it does not pass is run again in a JVM of its own.

use std::collections::HashMap;

use super::job::Job;
use super::manifest::{CaseManifest, CaseSettings, Content, Rules};
use super::workers::Engine;
use crate::program::{Program, Role, SharedRun};
use crate::sandbox::Outcome;

/// Fewer would not pay for the runner's own start.
const MIN_CASES: usize = 4;
/// A run that calls `System.exit` leaves its thread behind, and the sandbox counts those.
const MAX_CASES: usize = 64;
/// With more to read, starting a JVM is a small part of a run.
const MAX_INPUT_BYTES: usize = 256 << 10;
/// After so many JVMs or outcomes that were of no use, the rest get a JVM each at once.
const MAX_SETBACKS: usize = 3;

/// A run that has been made already.
pub struct EarlierRun {
    pub input: Vec<u8>,
    pub outcome: Outcome,
}

#[derive(Default)]
pub struct SharedRuns {
    /// By the index of each case that has been tried.
    tried: HashMap<usize, Option<EarlierRun>>,
    setbacks: usize,
}

impl SharedRuns {
    /// Runs the case at `index` with the next ones for which `is_due` holds, unless it has been tried.
    pub fn take(
        &mut self,
        engine: &Engine,
        job: &Job,
        program: &Program,
        index: usize,
        is_due: impl Fn(usize, &CaseManifest) -> bool,
    ) -> Option<EarlierRun> {
        let cases = &job.loaded.problem.cases;
        let run_of = |other: usize| {
            job.loaded.with_case_manifest(other, |case| {
                let input = (is_plain(&case.settings) && is_due(other, case)).then(|| short_input(engine, job, case));
                Some((other, SharedRun { arguments: case.settings.arguments.clone(), input: input?? }))
            })
        };
        if !self.tried.contains_key(&index) && self.setbacks < MAX_SETBACKS {
            let first = run_of(index)?;
            // No process sees both a hidden case and a public one.
            let is_alike =
                |other: &usize| cases[*other].hidden == cases[index].hidden && !self.tried.contains_key(other);
            let later = (index + 1..cases.len()).take(4 * MAX_CASES).filter(is_alike).filter_map(run_of);
            let (indexes, runs): (Vec<_>, Vec<_>) = [first].into_iter().chain(later).take(MAX_CASES).unzip();
            if runs.len() < MIN_CASES {
                self.tried.extend(indexes.into_iter().map(|other| (other, None)));
                return None;
            }
            let outcomes = engine.sharing_machine(|| engine.builder.run_in_one_jvm(program, job.limits, &runs));
            let outcomes = outcomes.unwrap_or_default();
            // The case at which it stopped would stop another JVM too.
            self.tried.extend(indexes.get(outcomes.len()).map(|other| (*other, None)));
            self.setbacks += if outcomes.is_empty() { MAX_SETBACKS } else { usize::from(outcomes.len() < MIN_CASES) };
            let earlier = runs.into_iter().zip(outcomes).map(|(run, outcome)| EarlierRun { input: run.input, outcome });
            self.tried.extend(indexes.into_iter().zip(earlier.map(Some)));
        }
        self.tried.get_mut(&index)?.take()
    }

    /// An outcome did not pass its case.
    pub fn note_failure(&mut self) {
        self.setbacks += 1;
    }
}

/// The times of a problem's own solutions set its limits, so they are measured as they are.
pub fn may_share(job: &Job, program: &Program) -> bool {
    let (problem, Rules { running, .. }) = (&job.loaded.problem, &job.loaded.manifest.rules);
    program.may_share_jvm()
        && job.role == Role::Submission
        && !problem.conditions.avoids_fast_paths
        && problem.checking.has_one_output()
        && running.input_file.is_none()
        && running.output_file.is_none()
        && !running.merges_stderr
}

fn is_plain(case: &CaseSettings) -> bool {
    case.command.is_none()
        && case.member.is_none()
        && case.files.is_empty()
        && case.expected_files.is_empty()
        && case.time_limit.is_none()
        && case.memory_limit.is_none()
        && !case.prompts.needs_typing()
        // How a JVM decodes any other depends on its locale.
        && case.arguments.iter().all(|word| word.is_ascii())
}

fn short_input(engine: &Engine, job: &Job, case: &CaseManifest) -> Option<Vec<u8>> {
    let is_long = |path| std::fs::metadata(path).is_ok_and(|found| found.len() > MAX_INPUT_BYTES as u64);
    if matches!(&case.input, Content::File(file) if is_long(file.path())) {
        return None;
    }
    let input = job.loaded.manifest.input_of(engine, case).ok()?.start(MAX_INPUT_BYTES + 1).ok()?;
    (input.len() <= MAX_INPUT_BYTES).then_some(input)
}
