//! `judge report`: renders stored results again.

use std::path::PathBuf;

use super::Status;
use super::outputs::Outputs;
use crate::model::Result;
use crate::report::{json, merge};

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

    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: Args) -> Result<Status> {
    args.outputs.spare(&args.results)?;
    let delivery = args.outputs.prepare()?;
    let parts = args.results.iter().map(|path| Ok((path.as_path(), json::read(path)?)));
    delivery.deliver(merge::merge(parts.collect::<Result<_>>()?)?)
}
