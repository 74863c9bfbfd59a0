//! `judge verify`: checks a problem's data and its labelled solutions.

use std::sync::Arc;

use super::machine_speed::SpeedMeter;
use super::options::Options;
use super::outputs::Outputs;
use super::rows::Rows;
use super::session::Session;
use super::{Status, console, remeasuring};
use crate::engine::REFERENCE;
use crate::loading::{self, Readiness};
use crate::model::{Command, Error, Finding, Result, Results, Severity, Share};
use crate::problem::Problem;
use crate::project::Project;
use crate::sandbox::CancelToken;
use crate::verify::{self, Verification};

/// Check a problem's inputs, answers, labelled solutions and time limit
#[derive(clap::Args)]
#[command(override_usage = "judge verify [-p PROBLEM]... [OPTIONS]")]
#[command(after_help = "Examples:
  judge verify                       every problem of this project, or the package that you are in
  judge verify -p package.zip        an ICPC or Polygon package
  judge verify --update-answers      after changing inputs or the reference solver")]
pub struct Args {
    /// A problem's name, a glob like 'abc300/*', or the path of a folder or package; repeatable [default: all]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,

    /// First write the answers that are missing or outdated, from the reference solver
    #[arg(long)]
    update_answers: bool,

    /// Check only the I-th of N shares of the problems; `judge report` merges them
    #[arg(long, value_name = "I/N", conflicts_with = "update_answers")]
    shard: Option<Share>,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let mut findings = Vec::new();
    let status = check(&args, &mut findings, cancel);
    // These are left only if an error forestalled the report. They may list files that were changed.
    for Finding { severity, message, .. } in findings {
        match severity {
            Severity::Note | Severity::Change => console::note(message),
            Severity::Warning => console::warn(message),
            Severity::Error => console::error(message),
        }
    }
    status
}

fn check(args: &Args, findings: &mut Vec<Finding>, cancel: &CancelToken) -> Result<Status> {
    let project = args.options.project()?;
    let delivery = args.outputs.prepare()?;
    if args.update_answers {
        let problems: Vec<_> = project.open_each(&args.problems)?.into_iter().flatten().collect();
        args.update(&project, problems, findings, cancel)?;
    }
    let (mut rows, mut problems) = Rows::new(project.open_each(&args.problems)?, REFERENCE.into(), &args.options)?;
    rows.sift(&mut problems, |problem| problem.require_answers(|_| true))?;
    let session = Session::start(&args.options, &project, &problems, args.outputs.files(), args.outputs.quiet, cancel)?;
    if args.outputs.gives_grades() {
        session.require_sandbox()?;
    }
    let engine = &session.engine;
    rows.sift(&mut problems, |problem| loading::list_tests(engine, problem))?;
    let delivery = delivery.with_unmatched_hidden(project.unmatched_hidden(&problems))?;
    let shard = args.shard.map(|share| verify::take_share(engine, &mut problems, share));

    let mut judgements = Vec::new();
    for problem in problems.into_iter().map(Arc::new) {
        let mut verify = || {
            let mut loaded = loading::load(engine, Arc::clone(&problem), Readiness::Cases)?;
            let measured = loaded.infer_time_limit(engine)?;
            let rerun = args.options.rerun(&problem.location.address);
            let meter = SpeedMeter::default();
            let metered = meter.attach(engine, args.outputs.compares_times());
            let mut verification = Verification::new(&metered, &loaded, rerun);
            let checked = verification.check_all(measured);
            meter.mark(&mut verification.judgements);
            remeasuring::confirm_slowdowns(&delivery, engine, &verification.jobs, &mut verification.judgements);
            findings.append(&mut verification.findings);
            if matches!(checked, Ok(()) | Err(Error::Interrupted)) {
                judgements.append(&mut verification.judgements);
            }
            checked
        };
        match verify() {
            Err(Error::Interrupted) => break,
            checked => _ = rows.attempt(&problem, checked)?,
        }
    }

    let (findings, some_problems_only) = (std::mem::take(findings), !args.problems.is_empty());
    let results = Results { findings, shard, some_problems_only, ..session.results(Command::Verify, judgements) };
    delivery.deliver(rows.complete(results))
}

impl Args {
    fn update(
        &self,
        project: &Project,
        problems: Vec<Problem>,
        findings: &mut Vec<Finding>,
        cancel: &CancelToken,
    ) -> Result<()> {
        let session = Session::start(&self.options, project, &problems, [], self.outputs.quiet, cancel)?;
        let (engine, is_alone) = (&session.engine, problems.len() == 1);
        let update = |problem: &Arc<Problem>| {
            let mut loaded = loading::load(engine, Arc::clone(problem), Readiness::Cases)?;
            // A limit cannot be inferred without answers.
            if problem.authoring.timing.inferred_in_steps_of.is_some() {
                loaded.limits.time = problem.conditions.tool_limits.time;
            }
            verify::update_answers(engine, &loaded)
        };
        for problem in problems.into_iter().map(Arc::new) {
            match update(&problem) {
                Ok(changes) => findings.extend(changes),
                Err(error) if is_alone || matches!(error, Error::Interrupted) => return Err(error),
                Err(error) => findings.push(Finding::on_problem(&problem.name, Severity::Error, error.to_string())),
            }
        }
        Ok(())
    }
}
