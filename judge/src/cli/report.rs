//! `judge report`: renders stored results again.

use std::path::PathBuf;

use super::outputs::Outputs;
use super::publishing::Publishing;
use super::{Status, console, session};
use crate::model::{Adjustment, Command, Error, Judgement, Result};
use crate::report::{json, merge, refuse_unmatched_hidden};
use crate::sandbox::CancelToken;

/// Merge stored results, and render them again
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge report results.json --report results.html
  judge report results.json --baseline main.json
  judge report part-*.json --report all.json      the parts of a sharded run")]
pub struct Args {
    /// Files written by `--report FILE.json`
    #[arg(required = true, value_name = "RESULTS.json")]
    results: Vec<PathBuf>,

    /// For a class, write the scoreboard, the grades and the feedback pages here
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,

    #[command(flatten)]
    publishing: Publishing,

    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    args.outputs.refuse_to_replace(&args.results)?;
    let parts = args.results.iter().map(|path| Ok((path.as_path(), json::read(path)?)));
    let parts: Vec<_> = parts.collect::<Result<_>>()?;
    for (path, _) in parts.iter().filter(|(_, part)| part.incomplete && parts.len() > 1) {
        console::warn(format!("{} is from an interrupted run; judge that part again", path.display()));
    }
    let mut results = merge::merge(parts)?;
    let Args { out, publishing, .. } = &args;
    if results.lacked_sandbox && args.outputs.gives_grades() {
        return Err(session::no_sandbox());
    }
    if results.command != Command::Grade {
        if out.is_some() {
            return Err(Error::Input("--out is for the results of `judge grade`; use --report FILE".into()));
        } else if publishing.adjust.is_some() || !publishing.confirm.is_empty() {
            return Err(Error::Input("--adjust and --confirm are for the results of `judge grade`".into()));
        }
    }
    if out.is_some() {
        refuse_unmatched_hidden(&results.unmatched_hidden)?;
    } else if publishing.gradebook.is_some() {
        return Err(Error::Input("--gradebook needs --out DIR, where its copy goes".into()));
    }
    let mut decisions = publishing.decisions(out.as_deref(), results.results.iter().any(is_adjusted))?;
    if let Some(kept) = decisions.adjustments.as_mut().filter(|_| publishing.adjust.is_none()) {
        let problems = results.problems();
        kept.drop_problems(|name| !problems.iter().any(|problem| problem.eq_ignore_ascii_case(name)));
    }
    let publisher = out.as_deref().map(|out| publishing.prepare(out, &decisions, cancel)).transpose()?;
    if results.command == Command::Grade {
        decisions.apply_again(&mut results)?;
    }
    let delivery = args.outputs.prepare()?.with_unmatched_hidden(results.unmatched_hidden.clone())?;
    match publisher {
        Some(publisher) => delivery.publish(results, &publisher),
        None => delivery.deliver(results),
    }
}

fn is_adjusted(judgement: &Judgement) -> bool {
    let of_total = judgement.student.iter().map(|student| &student.adjustment);
    of_total.chain([&judgement.grade.adjustment]).any(|adjustment| *adjustment != Adjustment::default())
}
