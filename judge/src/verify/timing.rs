//! Finds the time limits that give the labels, and warns of one that a faster or slower machine would turn into other
//! verdicts.

use crate::engine::{Engine, Job, Stop};
use crate::model::{CaseResult, Judgement, Limits, Result, Seconds, Severity, Verdict, millis};
use crate::problem::{Problem, Solution};

/// `job` with the time that a solution which is too slow should still exceed.
pub fn with_margin(job: &Job) -> Job {
    let time = job.limits.time.mul_f64(job.loaded.problem.authoring.timing.margin.clamp(1.0, 100.0));
    Job { limits: Limits { time, ..job.limits }, ..job.clone() }
}

/// `judgements` are those of `runnable`, in its order.
pub fn remarks(
    engine: &Engine,
    runnable: &[(&Solution, Job)],
    judgements: &[Judgement],
) -> Result<Vec<(Severity, String)>> {
    let Some((_, job)) = runnable.first() else { return Ok(Vec::new()) };
    let timing = job.loaded.problem.authoring.timing;
    let judged = || runnable.iter().zip(judgements);
    let limit = |judgement: &Judgement| Seconds::from_millis(judgement.conditions.limits.time_ms);
    let mut warnings = Vec::new();

    // The case that comes nearest to its limit: its time, and that limit.
    let tightest = |judgement: &Judgement| {
        let of_case =
            |case: &CaseResult| (case.cpu_ms, case.time_limit_ms.unwrap_or(judgement.conditions.limits.time_ms));
        judgement.cases.iter().map(of_case).max_by(|a, b| (a.0 / a.1).total_cmp(&(b.0 / b.1))).unwrap_or((0.0, 1.0))
    };
    let share = |judgement: &Judgement| tightest(judgement).0 / tightest(judgement).1;
    let accepted = || {
        judged().filter(|((solution, _), judgement)| solution.is_accepted() && judgement.verdict == Verdict::Accepted)
    };
    let slowest = accepted().map(|(_, judgement)| judgement).max_by(|a, b| share(a).total_cmp(&share(b)));
    if let Some(slowest) = slowest.filter(|slowest| share(slowest) * timing.headroom > 1.0) {
        warnings.push(format!(
                "the time limit of {} is too close to the slowest accepted solution: {} takes {}, and the limit should be {} times that",
                Seconds::from_millis(tightest(slowest).1),
                slowest.submission,
                Seconds::from_millis(tightest(slowest).0),
                timing.headroom,
            ));
    }

    // A run is stopped soon after the limit, so only a second one shows how slow a solution is.
    let too_slow: Vec<_> = judged()
        .filter(|((solution, _), judgement)| solution.is_too_slow && judgement.verdict == Verdict::TimeLimit)
        .collect();
    let may_be_slow = |case: &CaseResult| matches!(case.verdict, Verdict::TimeLimit | Verdict::Skipped);
    let mut jobs = Vec::new();
    for ((_, job), judgement) in &too_slow {
        let only = Some(judgement.cases.iter().map(may_be_slow).collect());
        jobs.push(Job { only, stop: Stop::AtTimeout, ..with_margin(job) });
    }
    let with_more_time = engine.judge(&jobs);
    for (with_more_time, (_, judgement)) in with_more_time.iter().zip(&too_slow) {
        if with_more_time.cases.iter().all(|case| case.verdict != Verdict::TimeLimit) {
            warnings.push(format!(
                    "the time limit of {} is too close to a solution that should be too slow: {} takes only {}, not {} times the limit",
                    limit(judgement),
                    with_more_time.submission,
                    Seconds::from_millis(with_more_time.max_cpu_ms()),
                    timing.margin,
                ));
        }
    }
    engine.check_cancelled()?;
    let range = range(&job.loaded.problem, accepted().map(|(_, judgement)| judgement), &with_more_time);
    let warnings = warnings.into_iter().map(|warning| (Severity::Warning, warning));
    Ok(range.map(|note| (Severity::Note, note)).into_iter().chain(warnings).collect())
}

/// The time limits under which every accepted solution passes, and every `slow` one fails.
fn range<'a>(problem: &Problem, accepted: impl Iterator<Item = &'a Judgement>, slow: &[Judgement]) -> Option<String> {
    // The limit that a judgement needs before its language's allowances, and whether it was stopped first.
    let need = |judgement: &Judgement| {
        let row = problem.languages.named(&judgement.build.language).ok().map(|language| &language.row);
        let extra_ms = row.and_then(|row| row.extra_time).map_or(0.0, |time| millis(time.0));
        let was_stopped = judgement.cases.iter().any(|case| case.verdict == Verdict::TimeLimit);
        let taken_ms = if was_stopped { judgement.conditions.limits.time_ms } else { judgement.max_cpu_ms() };
        ((taken_ms - extra_ms).max(0.0) / row.and_then(|row| row.time_factor).unwrap_or(1.0), was_stopped)
    };
    let least_ms = accepted.map(|judgement| need(judgement).0).reduce(f64::max)?;
    let least = Seconds::from_millis(least_ms);
    Some(match slow.iter().map(need).min_by(|a, b| a.0.total_cmp(&b.0))? {
        (most_ms, _) if most_ms <= least_ms => {
            "no time limit separates the accepted solutions from the slow ones".into()
        }
        (most_ms, was_stopped) => format!(
            "time limits from {least} to {}{} separate the accepted solutions from the slow ones",
            if was_stopped { "at least " } else { "" },
            Seconds::from_millis(most_ms)
        ),
    })
}
