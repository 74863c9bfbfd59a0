//! Runs an ICPC package's own grader on the members of a group.

use bstr::ByteSlice;

use super::loaded_problem::LoadedProblem;
use super::scoring::Marks;
use super::workers::{Engine, ToolRun};
use crate::model::{Error, Result, Verdict, text};
use crate::problem::Group;
use crate::sandbox::Data;

/// The verdicts as graders spell them. The format has only four, so several of ours share a name.
const NAMES: [(&str, Verdict); 7] = [
    ("AC", Verdict::Accepted),
    ("WA", Verdict::WrongAnswer),
    ("WA", Verdict::Presentation),
    ("TLE", Verdict::TimeLimit),
    ("RTE", Verdict::RuntimeError),
    ("RTE", Verdict::MemoryLimit),
    ("RTE", Verdict::OutputLimit),
];
/// What problemtools also lets a grader print.
const FURTHER_NAMES: [(&str, Verdict); 2] = [("MLE", Verdict::MemoryLimit), ("OLE", Verdict::OutputLimit)];

pub fn grade(engine: &Engine, loaded: &LoadedProblem, group: &Group, members: &[Marks]) -> Result<(Verdict, f64)> {
    let fault = |what: String| Error::Judge(format!("the grader of group `{}` {what}", group.name));
    let found = group
        .grader
        .as_ref()
        .and_then(|(source, arguments)| Some((loaded.graders.get(&source.to_string())?, arguments)));
    let (program, arguments) = found.ok_or_else(|| fault("is missing".into()))?;

    let name = |verdict| NAMES.iter().find(|(_, known)| *known == verdict).map_or("JE", |(name, _)| name);
    let lines: Vec<_> = members.iter().map(|marks| format!("{} {}\n", name(marks.verdict), marks.score)).collect();
    let limits = loaded.problem.conditions.tool_limits;
    let input = &Data::Bytes(lines.concat().into_bytes());
    let run = ToolRun { name: "the grader", program, limits, arguments, files: &[], input, successes: &[0] };
    let outcome = engine.run_tool(run)?;
    if outcome.exit_code() != Some(0) {
        return Err(fault(format!("{}: {}", outcome.describe(limits), text::tail(&outcome.stderr.tail, 1))));
    }

    let printed = outcome.stdout.start(256).unwrap_or_default();
    let parse = || {
        let [verdict, score] = printed.to_str().ok()?.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let of_member = members.iter().map(|marks| marks.verdict).find(|&own| name(own) == verdict);
        let by_name = NAMES.iter().chain(&FURTHER_NAMES).find(|(name, _)| *name == verdict).map(|(_, known)| *known);
        Some((of_member.or(by_name)?, score.parse().ok().filter(|score: &f64| score.is_finite())?))
    };
    parse().ok_or_else(|| fault(format!("printed `{}`, not a verdict and a score", text::visible(printed.trim()))))
}
