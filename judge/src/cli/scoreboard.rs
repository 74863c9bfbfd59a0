//! `judge scoreboard`: ranks a contest from its event feed, as the server would.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ::console::{Alignment, measure_text_width, pad_str};
use serde_json::json;

use super::{Status, console};
use crate::config::ContestScoring;
use crate::event_feed::{self, Feed, Named};
use crate::model::Result;
use crate::model::text::clipped;
use crate::policy::scoreboard::{Row, rank};

const MAX_WIDTH: usize = 60;

/// Rank a contest from its ICPC event feed
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge scoreboard event-feed.ndjson
  judge scoreboard event-feed.ndjson --json")]
pub struct Args {
    /// The feed, as NDJSON
    feed: PathBuf,
    /// Print JSON, and no table
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args) -> Result<Status> {
    let feed = event_feed::read(&args.feed)?;
    feed.warnings.iter().for_each(console::warn);
    let rows = rank(&feed.rules, feed.teams.len(), feed.problems.len(), feed.runs.iter());
    let first_team = |problem: usize| Some(&feed.teams[rows.iter().find(|it| it.cells[problem].is_first)?.contestant]);
    let firsts = feed.problems.iter().enumerate().filter_map(|(place, problem)| Some((problem, first_team(place)?)));
    let text = if args.json { as_json(&feed, &rows, firsts) } else { as_tables(&feed, &rows, firsts) };
    console::print(&text).map(|()| Status::AsExpected)
}

/// `firsts` are the solved problems, each with its first team.
fn as_json<'a>(feed: &Feed, rows: &[Row], firsts: impl Iterator<Item = (&'a Named, &'a Named)>) -> String {
    let row = |Row { contestant, rank, solved, penalty, score, .. }: &Row| {
        let Named { id, name } = &feed.teams[*contestant];
        json!({"rank": rank, "user": id, "name": name, "solved": solved, "penalty": penalty, "score": score})
    };
    let firsts = BTreeMap::from_iter(firsts.map(|(problem, team)| (&problem.id, &team.id)));
    format!("{:#}\n", json!({"rows": Vec::from_iter(rows.iter().map(row)), "first_to_solve": firsts}))
}

fn as_tables<'a>(feed: &Feed, rows: &[Row], firsts: impl Iterator<Item = (&'a Named, &'a Named)>) -> String {
    let is_scored = feed.rules.scoring == ContestScoring::Ioi;
    let row = |row: &Row| {
        let (team, last) = (&feed.teams[row.contestant], if is_scored { row.score } else { row.penalty as f64 });
        [row.rank.to_string(), team.id.clone(), team.name.clone(), row.solved.to_string(), last.to_string()]
    };
    let ranks =
        table(["rank", "team", "name", "solved", if is_scored { "score" } else { "penalty" }], rows.iter().map(row));
    let firsts = firsts.map(|(problem, team)| [&problem.name, &team.id, &team.name].map(String::clone));
    format!("{ranks}\n{}", table(["first to solve", "team", "name"], firsts))
}

fn table<const N: usize>(headings: [&str; N], rows: impl Iterator<Item = [String; N]>) -> String {
    let lines = [headings.map(String::from)].into_iter().chain(rows);
    let lines = Vec::from_iter(lines.map(|line| line.map(|cell| clipped(cell.as_bytes(), MAX_WIDTH))));
    let widths: [usize; N] =
        std::array::from_fn(|column| lines.iter().map(|line| measure_text_width(&line[column])).max().unwrap_or(0));
    let padded = |line: &[String; N]| {
        let cells = line.iter().zip(widths).map(|(cell, width)| pad_str(cell, width, Alignment::Left, None));
        Vec::from_iter(cells).join("  ").trim_end().to_owned() + "\n"
    };
    lines.iter().map(padded).collect()
}
