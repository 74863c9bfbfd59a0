//! Measures again what seems to have slowed down, before that fails a run or is put down to the machine.

use std::collections::{HashMap, HashSet};

use super::machine_speed::SpeedMeter;
use super::outputs::Delivery;
use crate::engine::{Engine, Job};
use crate::model::{ChangeKind, Judgement, Results, Verdict};

/// Noise only ever adds time, so the least of a few runs is close to the truth.
const MAX_REPEATS: usize = 16;
const MAX_REPEATS_IF_LONG: usize = 4;
/// Results that may become a baseline get this many in any case, since a slow baseline would hide a slowdown.
const REPEATS_FOR_BASELINE: usize = 2;
/// A slower pace excuses a slower time only after this many, since the few samples of one run can all be unlucky.
const REPEATS_FOR_EXCUSE: usize = 3;
/// Over more time than this, noise evens out within one run.
const SHORT_MS: f64 = 2000.0;

/// `judgements` are those of `jobs`. Each case keeps its best time, and the machine its best pace.
pub fn confirm_slowdowns(delivery: &Delivery, engine: &Engine, jobs: &[Job], judgements: &mut Vec<Judgement>) {
    for repeat in 0..if delivery.limits_slowdowns() { MAX_REPEATS } else { 0 } {
        let mut too_slow = find_too_slow(delivery, judgements);
        if repeat < REPEATS_FOR_EXCUSE {
            too_slow.extend(find_too_slow_without_pace(delivery, judgements));
        }
        if too_slow.is_empty() && repeat >= REPEATS_FOR_BASELINE {
            return;
        }
        let is_for_baseline = delivery.stores_results() && repeat < REPEATS_FOR_BASELINE;
        for (job, judgement) in jobs.iter().zip(&mut *judgements) {
            let is_short = judgement.cases.iter().map(|case| case.cpu_ms).sum::<f64>() < SHORT_MS;
            let is_too_slow = too_slow.contains(&(judgement.submission.clone(), judgement.problem.clone()))
                && (is_short || repeat < MAX_REPEATS_IF_LONG);
            if (is_too_slow || (is_for_baseline && is_short)) && judgement.passed() > 0 && !engine.is_cancelled() {
                keep_best_times(engine, job, judgement);
            }
        }
    }
}

/// The names of each submission and its problem.
fn find_too_slow(delivery: &Delivery, judgements: &mut Vec<Judgement>) -> HashSet<(String, String)> {
    let results = Results { results: std::mem::take(judgements), ..Results::default() };
    let changes = delivery.compare(&results).map(|comparison| comparison.changes).unwrap_or_default();
    *judgements = results.results;
    let too_slow = changes.into_iter().filter(|change| change.kind == ChangeKind::TooSlow);
    too_slow.map(|change| (change.submission, change.problem)).collect()
}

fn find_too_slow_without_pace(delivery: &Delivery, judgements: &mut Vec<Judgement>) -> HashSet<(String, String)> {
    let paces: Vec<_> = judgements.iter_mut().map(|judgement| judgement.pace_ms.take()).collect();
    let too_slow = find_too_slow(delivery, judgements);
    judgements.iter_mut().zip(paces).for_each(|(judgement, pace_ms)| judgement.pace_ms = pace_ms);
    too_slow
}

fn keep_best_times(engine: &Engine, job: &Job, judgement: &mut Judgement) {
    let accepted = judgement.cases.iter_mut().filter(|case| case.verdict == Verdict::Accepted);
    let mut accepted: HashMap<_, _> = accepted.map(|case| (case.name.clone(), case)).collect();
    let only = Some(job.loaded.problem.cases.iter().map(|case| accepted.contains_key(&case.name)).collect());
    let meter = SpeedMeter::default();
    // Or one slow start of an interpreter would be charged to every repeat.
    engine.sandbox.end_idle_fork_servers();
    let mut again = meter.attach(engine, true).judge(&[Job { only, ..job.clone() }]);
    meter.mark(&mut again);
    judgement.pace_ms = again.iter().filter_map(|again| again.pace_ms).chain(judgement.pace_ms).reduce(f64::min);
    for new in again.iter().flat_map(|again| &again.cases).filter(|new| new.verdict == Verdict::Accepted) {
        if let Some(case) = accepted.get_mut(&new.name).filter(|case| new.cpu_ms < case.cpu_ms) {
            (case.cpu_ms, case.wall_ms, case.near_limit) = (new.cpu_ms, new.wall_ms, new.near_limit);
        }
    }
}
