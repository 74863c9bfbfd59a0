//! `judge report`: renders stored results again.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::outputs::Outputs;
use super::publishing::Publishing;
use super::{Status, console, session};
use crate::class::Adjustments;
use crate::model::text::visible;
use crate::model::{Adjustment, Command, Error, Judgement, Result, Results};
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
    let shards = parts.iter().filter(|(_, part)| part.shard.is_some());
    let tables: Vec<_> = shards.map(|(path, part)| (*path, part.adjustments_digest.clone())).collect();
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
    if publishing.adjust.is_none() {
        refuse_other_tables(&tables, decisions.adjustments.as_ref())?;
    }
    if decisions.adjustments.is_none() {
        refuse_other_totals(&results)?;
    }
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

const GIVE_ADJUST: &str = "give `judge report` the whole table with --adjust";

/// A shard holds only its own students' adjustments, so the rest of a table is lost unless the others had it too.
/// `tables` has each shard's digest. A table that the grading folder keeps would replace them all.
fn refuse_other_tables(tables: &[(&Path, String)], kept: Option<&Adjustments>) -> Result<()> {
    let mut given = tables.iter().filter(|(_, digest)| !digest.is_empty());
    let fault = match kept {
        Some(kept) => given
            .find(|(_, digest)| *digest != kept.digest)
            .map(|(path, _)| (path, "this shard was given other adjustments than the grading folder keeps".to_owned())),
        None => given.next().and_then(|(first, digest)| {
            let (path, _) = tables.iter().find(|(_, other)| other != digest)?;
            Some((path, format!("this shard was not given the adjustments of {}", first.display())))
        }),
    };
    fault.map_or(Ok(()), |(path, cause)| Err(Error::in_file(path, format!("{cause}; {GIVE_ADJUST}"))))
}

/// Gradings of different problems may each say something else of a student's total, and only one could count.
fn refuse_other_totals(results: &Results) -> Result<()> {
    let mut first = HashMap::new();
    let mut students = results.results.iter().filter_map(|judgement| judgement.student.as_ref());
    match students.find(|it| *first.entry(&it.id).or_insert(&it.adjustment) != &it.adjustment) {
        Some(student) => Err(Error::Input(format!(
            "these results adjust the total of {} in different ways; {GIVE_ADJUST}",
            visible(&student.id)
        ))),
        None => Ok(()),
    }
}

fn is_adjusted(judgement: &Judgement) -> bool {
    let of_total = judgement.student.iter().map(|student| &student.adjustment);
    of_total.chain([&judgement.grade.adjustment]).any(|adjustment| *adjustment != Adjustment::default())
}
