//! Infers a package's time limit from how long its own solutions take on this machine.

use std::sync::Arc;
use std::time::Duration;

use super::job::{Job, Stop};
use super::loaded_problem::LoadedProblem;
use super::workers::Engine;
use crate::identity::Digest;
use crate::model::{Error, Judgement, Limits, Result, Verdict, millis};
use crate::problem::{Case, Problem, Solution};

/// A solution that needs longer on one case is broken, and sets no limit.
const MAX_TIME: Duration = Duration::from_secs(60);

impl LoadedProblem {
    /// Takes the limit that was last inferred here for this very package, so that verdicts do not
    /// drift from run to run. Returns `false` if it has yet to be inferred.
    pub(crate) fn recall_time_limit(&mut self, engine: &Engine) -> Result<bool> {
        if self.problem.authoring.timing.inferred_in_steps_of.is_none() {
            return Ok(true);
        }
        let known = engine
            .builder
            .cache()
            .recall(key(engine, self))
            .and_then(|note| note.parse().ok())
            .map(Duration::from_micros);
        self.limits.time = known.unwrap_or(self.limits.time);
        Ok(known.is_some())
    }

    /// Measures the solutions, and returns those judgements that also hold under the new limit.
    pub(crate) fn infer_time_limit(&mut self, engine: &Engine) -> Result<Vec<Judgement>> {
        let (problem, timing) = (&*Arc::clone(&self.problem), self.problem.authoring.timing);
        let Some(step) = timing.inferred_in_steps_of else { return Ok(Vec::new()) };
        let job = |solution: &Solution| {
            let scope = solution.timed_cases.as_ref()?;
            let only = scope.as_ref().map(|cases| (0..problem.cases.len()).map(|case| cases.contains(&case)).collect());
            let limits = Limits { time: MAX_TIME, ..self.limits };
            let job = Job { limits, only, stop: Stop::AtTimeout, ..Job::of_solution(solution, self) };
            engine.builder.lacking_toolchain(job.build_spec()).is_none().then_some(job)
        };
        let jobs: Vec<_> = problem.authoring.solutions.iter().filter_map(job).collect();
        let mut judgements = engine.judge(&jobs);
        let is_whole: Vec<bool> = jobs.iter().map(|job| job.only.is_none()).collect();
        engine.check_cancelled()?;

        let has_timeout = |judgement: &Judgement| judgement.cases.iter().any(|case| case.verdict == Verdict::TimeLimit);
        let is_usable = |judgement: &&Judgement| {
            !has_timeout(judgement) && !matches!(judgement.verdict, Verdict::CompileError | Verdict::JudgeError)
        };
        let slowest_ms = judgements.iter().filter(is_usable).map(Judgement::max_cpu_ms).reduce(f64::max);
        let slowest_ms = slowest_ms.ok_or_else(|| no_measure(problem, &judgements))?;
        let steps = (slowest_ms / 1e3 * timing.headroom / step.as_secs_f64()).ceil().max(1.0);
        self.limits.time =
            Duration::try_from_secs_f64(step.as_secs_f64() * steps).unwrap_or(MAX_TIME).min(60 * MAX_TIME);
        engine.builder.cache().remember(key(engine, self), &self.limits.time.as_micros().to_string());

        let mut is_whole = is_whole.into_iter();
        judgements.retain(|judgement| is_whole.next() == Some(true) && !has_timeout(judgement));
        judgements.iter_mut().for_each(|judgement| judgement.conditions.limits.time_ms = millis(self.limits.time));
        Ok(judgements)
    }
}

fn no_measure(problem: &Problem, judgements: &[Judgement]) -> Error {
    let name = &problem.name;
    match judgements.iter().find(|judgement| judgement.verdict == Verdict::JudgeError) {
        Some(failed) => Error::Judge(format!("cannot infer the time limit of {name}: {}", failed.reason())),
        None => Error::Input(format!(
            "{name} gives no time limit, and has no accepted solution that runs here to infer one from; use --time-limit"
        )),
    }
}

/// It leaves out the toolchains and the cases' contents, since a limit that moved with each small change would be
/// worse than an old one.
fn key(engine: &Engine, loaded: &LoadedProblem) -> Digest {
    let problem = &loaded.problem;
    let measured = problem.authoring.solutions.iter().filter(|solution| solution.timed_cases.is_some());
    let code: Vec<_> =
        measured.map(|solution| Digest::of(&Job::of_solution(solution, loaded).code(engine).ok())).collect();
    let size = |case: &Case| case.input.metadata().map(|found| found.len()).ok();
    let cases: Vec<_> = problem.cases.iter().map(|case| (&case.name, size(case))).collect();
    Digest::of(&("time limit", problem.authoring.timing, code, cases))
}
