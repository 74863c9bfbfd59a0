//! Tries the teacher's own solutions before anyone is graded. What they fail, right students would fail too.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use super::Rejudge;
use super::journal::Journal;
use super::student_results::{Counts, StudentResults};
use crate::engine::{Engine, Job, LoadedProblem, Stop};
use crate::identity::Digest;
use crate::model::text::{counted, head, visible};
use crate::model::{CaseResult, Error, Finding, Judgement, Result, Severity, Student, Verdict};
use crate::problem::Runner;
use crate::report::holds::confirmation_code;
use crate::report::plain;

const LINES_OF_COMPILER: usize = 8;

pub struct SolutionCheck<'a> {
    pub engine: &'a Engine,
    pub journal: &'a Arc<Journal>,
    pub rejudge: &'a Rejudge<'a>,
    pub confirmed: &'a BTreeSet<String>,
}

impl SolutionCheck<'_> {
    /// An error names every failure that the teacher has not confirmed.
    pub fn run(&self, problems: &[LoadedProblem]) -> Result<Vec<Finding>> {
        let mut findings = Vec::new();
        let jobs: Vec<_> = problems.iter().flat_map(|loaded| self.jobs(loaded, &mut findings)).collect();
        // A failure may be one of chance, so nothing that was recorded before a stop is used after it.
        let key = Digest::of(&"stops for a solution");
        let stops: u64 = self.journal.get(key).unwrap_or_default();
        // No student's id has a NUL.
        let teacher = Student { id: format!("\0{stops}"), ..Student::default() };
        let (round, counts) = (self.rejudge.round(&teacher, self.journal), Arc::<Counts>::default());
        let store = Arc::new(StudentResults { journal: Arc::clone(self.journal), student: teacher.id, round, counts });
        let jobs: Vec<_> = jobs.into_iter().map(|job| Job { store: Some(store.clone()), ..job }).collect();

        let mut faults = Vec::new();
        for (job, judgement) in jobs.iter().zip(self.engine.judge(&jobs)) {
            let verdict = judgement.grade.graded_verdict.unwrap_or(judgement.verdict);
            if !verdict.is_failure() || judgement.verdict == Verdict::Accepted || self.engine.is_cancelled() {
                continue;
            }
            let (problem, name) = (&judgement.problem, visible(&job.submission));
            let wrong: Vec<_> = judgement.cases.iter().filter(|case| is_wrong(case.verdict)).collect();
            if wrong.is_empty() && !is_wrong(judgement.verdict) {
                let message =
                    format!("your solution {name} gets {}; right students may too", plain::failure(&judgement));
                findings.push(Finding::on_problem(problem, Severity::Warning, message));
                continue;
            }
            let (code, failure) = (self.code(job, &wrong)?, described(&judgement, &wrong));
            if self.confirmed.contains(&code) {
                let message = format!("you confirmed that your solution {name} gets {failure}");
                findings.push(Finding::on_problem(problem, Severity::Note, message));
            } else {
                let said = Some(&judgement.build.compiler_output).filter(|_| judgement.has_compile_error());
                let said =
                    said.map(|said| format!("\n{}", head(said.as_bytes(), LINES_OF_COMPILER))).unwrap_or_default();
                faults.push((code, format!("{problem}: your solution {name} gets {failure}{said}\n")));
            }
        }
        if faults.is_empty() {
            return Ok(findings);
        }
        self.journal.put(key, &(stops + 1));
        let (codes, faults): (Vec<_>, String) = faults.into_iter().unzip();
        Err(Error::Input(format!(
            "{faults}Right students would fail too, so nobody was graded. Correct the case or the solution; `judge verify` \
             shows more. If the cases are right as they are, add `--confirm {}`",
            codes.join(",")
        )))
    }

    /// The accepted solutions that can run here. The reference solver only stands in for them, since it may be meant for
    /// small inputs, or take long to build.
    fn jobs(&self, loaded: &LoadedProblem, findings: &mut Vec<Finding>) -> Vec<Job> {
        let problem = &loaded.problem;
        let can_run = |job: &Job| self.engine.builder.lacking_toolchain(job.build_spec()).is_none();
        let accepted = problem.authoring.solutions.iter().filter(|solution| solution.is_accepted());
        let mut jobs: Vec<_> = accepted.map(|solution| Job::of_solution(solution, loaded)).filter(can_run).collect();
        // A Classroom repository stands in for its own reference, and is often the unsolved template.
        let is_template = problem.suite.as_ref().is_some_and(|suite| matches!(suite.runner, Runner::Steps { .. }));
        if jobs.is_empty() && !is_template {
            let reference = Job::of_reference(loaded).ok().filter(can_run);
            jobs.extend(reference.map(|job| Job {
                submission: format!("{} (the reference)", job.source),
                stop: Stop::AtTimeout,
                ..job
            }));
        }
        if jobs.is_empty() {
            let message = "it has no accepted solution that runs here, so nothing checks its answers";
            findings.push(Finding::on_problem(&problem.name, Severity::Note, message.into()));
        }
        jobs
    }

    /// It changes with the failing cases and their content, and not with what a failing program happens to print.
    fn code(&self, job: &Job, wrong: &[&CaseResult]) -> Result<String> {
        let (problem, manifests) = (&job.loaded.problem, job.loaded.identify_cases(self.engine)?);
        let names: HashSet<_> = wrong.iter().map(|case| &case.name).collect();
        let failing: Vec<_> =
            problem.cases.iter().zip(manifests).filter(|(case, _)| names.contains(&case.name)).collect();
        let cases: Vec<_> = failing.into_iter().map(|(case, manifest)| (&case.name, manifest)).collect();
        // A unit test's manifest does not hold its text.
        let tests = problem.suite.as_ref().map(|suite| &suite.files.contents);
        Ok(confirmation_code(&(&problem.name, &job.submission, cases, tests)))
    }
}

/// Whether a limit is met depends on the machine and its load, so that alone stops nothing.
fn is_wrong(verdict: Verdict) -> bool {
    matches!(verdict, Verdict::WrongAnswer | Verdict::Presentation | Verdict::RuntimeError | Verdict::CompileError)
}

fn described(judgement: &Judgement, wrong: &[&CaseResult]) -> String {
    let Some((first, rest)) = wrong.split_first() else { return plain::failure(judgement) };
    let more = if rest.is_empty() { String::new() } else { format!(" and {}", counted(rest.len(), "more case")) };
    format!("{} on {}{more}: {}", first.verdict, visible(&first.name), visible(&first.message))
}
