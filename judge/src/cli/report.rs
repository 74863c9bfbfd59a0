//! `judge report`: renders stored results again.

use std::path::PathBuf;

use super::outputs::Outputs;
use super::publishing::{Publisher, Publishing};
use super::{Status, console, session};
use crate::class::Decisions;
use crate::model::{Command, Error, Result};
use crate::report::{json, merge, refuse_unmatched_hidden};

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

pub fn run(args: Args) -> Result<Status> {
    args.outputs.refuse_to_replace(&args.results)?;
    let parts = args.results.iter().map(|path| Ok((path.as_path(), json::read(path)?)));
    let parts: Vec<_> = parts.collect::<Result<_>>()?;
    for (path, _) in parts.iter().filter(|(_, part)| part.incomplete && parts.len() > 1) {
        console::warn(format!("{} is from an interrupted run; judge that part again", path.display()));
    }
    let mut results = merge::merge(parts)?;
    if results.lacked_sandbox && args.outputs.gives_grades() {
        return Err(session::no_sandbox());
    }
    let publisher = match &args.out {
        Some(out) if results.command == Command::Grade => {
            refuse_unmatched_hidden(&results.unmatched_hidden)?;
            Some(args.publishing.prepare(out)?)
        }
        Some(_) => return Err(Error::Input("--out is for the results of `judge grade`; use --report FILE".into())),
        None if args.publishing.gradebook.is_some() => {
            return Err(Error::Input("--gradebook needs --out DIR, where its copy goes".into()));
        }
        None => None,
    };
    let adjustments = args.publishing.read_adjustments()?;
    if results.command == Command::Grade {
        let gradebook = publisher.as_ref().and_then(Publisher::gradebook);
        Decisions { adjustments: adjustments.as_ref(), gradebook }.apply_again(&mut results)?;
    } else if adjustments.is_some() {
        return Err(Error::Input("--adjust is for the results of `judge grade`".into()));
    }
    let delivery = args.outputs.prepare()?.with_unmatched_hidden(results.unmatched_hidden.clone())?;
    match publisher {
        Some(publisher) => delivery.publish(results, &publisher),
        None => delivery.deliver(results),
    }
}
