//! `judge export`: a problem as an ICPC package, in the legacy version, which every system reads.

mod data;
mod fitness;
mod programs;
mod statement;

pub use fitness::refuse_unfit;

use crate::bundle::Bundle;

use crate::engine::{Engine, LoadedProblem};
use crate::model::Result;

pub fn package(engine: &Engine, loaded: &LoadedProblem) -> Result<Bundle> {
    let (problem, mut limits, mut package) = (&loaded.problem, loaded.limits, Bundle::default());
    for own in problem.cases.iter().map(|case| &case.options) {
        limits.time = own.time_limit.map_or(limits.time, |time| time.0.max(limits.time));
        limits.memory = own.memory_limit.map_or(limits.memory, |memory| memory.max(limits.memory));
    }
    package
        .warnings
        .extend(fitness::losses(problem).map(|(what, how)| format!("an ICPC package cannot hold {what}, so {how}")));
    let title = statement::add(&mut package, problem)?;
    let mut settings = format!("name: {}\n", serde_json::Value::from(title));
    if problem.scoring.is_scored {
        settings += "type: scoring\n";
    }
    settings += &match (&problem.checking.interactor, &problem.checking.checker) {
        (Some(_), _) => "validation: custom interactive\n".into(),
        (None, Some(_)) => "validation: custom\n".into(),
        (None, None) => {
            format!("validator_flags: '{}'\n", fitness::validator_flags(problem, &mut package).unwrap_or_default())
        }
    };
    let [memory, output] = [limits.memory, limits.output].map(|size| size.0.div_ceil(1 << 20));
    package.add_text("problem.yaml", format!("{settings}limits:\n  memory: {memory}\n  output: {output}\n"));
    // The format itself has no time limit. These are where Kattis and DOMjudge keep it.
    package.add_text(".timelimit", format!("{}\n", limits.time.as_secs_f64()));
    package.add_text("domjudge-problem.ini", format!("timelimit = {}\n", limits.time.as_secs_f64()));
    programs::refuse_shared_code(engine, problem)?;
    programs::add(&mut package, problem)?;
    data::add(&mut package, engine, loaded)?;
    Ok(package)
}
