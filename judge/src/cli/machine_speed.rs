//! Measures how fast the machine is while a job runs. A shared host's speed drifts by half within seconds, which CPU
//! times alone cannot tell from a slowdown.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::base::pace::sample;
use crate::engine::{Engine, Event, JobName};
use crate::model::{CaseResult, Judgement, Verdict, millis};

/// A sample takes under a millisecond.
const BETWEEN_SAMPLES: Duration = Duration::from_millis(15);

#[derive(Clone, Default)]
pub struct SpeedMeter {
    /// By submission and problem.
    samples: Arc<Mutex<HashMap<(String, String), Samples>>>,
}

struct Samples {
    times: Vec<Duration>,
    last: Instant,
}

impl SpeedMeter {
    /// An engine whose jobs are measured, if that is wanted.
    pub fn attach(&self, engine: &Engine, is_wanted: bool) -> Engine {
        let (meter, inner) = (self.clone(), engine.clone());
        engine.with_listener(Arc::new(move |event| {
            inner.emit(event);
            if let Event::CaseJudged(job, CaseResult { verdict: Verdict::Accepted, .. }) = event
                && is_wanted
            {
                meter.measure(job);
            }
        }))
    }

    pub fn mark(&self, judgements: &mut [Judgement]) {
        let mut samples = self.samples.lock();
        for judgement in judgements {
            if let Some(Samples { mut times, .. }) =
                samples.remove(&(judgement.submission.clone(), judgement.problem.clone()))
            {
                times.sort();
                judgement.pace_ms = times.get(times.len() / 2).copied().map(millis);
            }
        }
    }

    fn measure(&self, job: JobName) {
        let key = (job.submission.to_owned(), job.problem.to_owned());
        let samples = || self.samples.lock();
        if samples().get(&key).is_none_or(|own| own.last.elapsed() >= BETWEEN_SAMPLES) {
            let (time, last) = (sample(), Instant::now());
            let mut all = samples();
            let own = all.entry(key).or_insert(Samples { times: Vec::new(), last });
            own.times.push(time);
            own.last = last;
        }
    }
}
