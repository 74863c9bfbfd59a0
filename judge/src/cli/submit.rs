//! `judge submit`: hands work in to a server, and shows the verdicts as they come.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::serve::site;
use super::{Status, console};
use crate::base::{files, host};
use crate::client::{Client, Submission};
use crate::model::text::visible;
use crate::model::{Context, Error, Judgement, Result, Results, ShowHidden, tidy_score};
use crate::report::terminal::{self, Verbosity};
use crate::submission::listing::MAX_BYTES;

/// Hand work in to a course's server, with the token in JUDGE_TOKEN
#[derive(clap::Args)]
#[command(after_help = "Your account's page on the site makes a token. The exit code is as for `judge run`.

Examples:
  judge submit change.py -p change --server https://judge.example.edu")]
pub struct Args {
    /// Sources, a zip or a folder
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// The problem's name
    #[arg(short, long)]
    problem: String,

    /// The assignment's name, if the problem is in several
    #[arg(long, value_name = "NAME")]
    assignment: Option<String>,

    /// The site's address
    #[arg(long, value_name = "URL", value_parser = site)]
    server: String,
}

pub fn run(args: Args) -> Result<Status> {
    let no_token = || Error::Input(format!("JUDGE_TOKEN is not set; make a token at {}/account", args.server));
    let client = Client::new(&args.server, host::text_variable("JUDGE_TOKEN").ok_or_else(no_token)?);
    let id = client.submit(&args.problem, args.assignment.as_deref(), &read(&args.files)?)?.id;
    console::note(format!("handed in as {}/submissions/{id}", args.server));
    let Submission { show_hidden, mut result, .. } = client.follow(id, show_event)?;
    if result.get("held").is_some() {
        console::print("Your teacher will look at it before it gets a score.\n")?;
        return Ok(Status::Unexpected);
    }
    if let Some(fields) = result.as_object_mut().filter(|_| !show_hidden.has_score()) {
        let cases = fields.get("cases").and_then(Value::as_array).into_iter().flatten();
        fields.insert("score".into(), tidy_score(cases.filter_map(|case| case["score"].as_f64()).sum()).into());
        console::note(match show_hidden {
            ShowHidden::Overall => "the verdict is that of all the cases; the rest is of the public ones alone",
            _ => "this is the result of the public cases alone; your score is not shown yet",
        });
    }
    let judgement: Judgement = serde_json::from_value(result).cannot("read the result")?;
    let results = Results { results: vec![judgement], ..Results::default() };
    console::print(&terminal::render(&results, Verbosity::Normal))?;
    Ok(Status::of(&results))
}

fn show_event(name: &str, data: &Value) {
    let text = |field: &str| visible(data[field].as_str().unwrap_or_default());
    match (name, data["place"].as_u64()) {
        ("case", _) => _ = console::Stream::Aside.print(&format!("{:>4}  {}\n", text("verdict"), text("name"))),
        ("progress", Some(place @ 2..)) => console::note(format!("number {place} in the queue")),
        _ => {}
    }
}

/// Files keep their places to each other.
pub fn read(paths: &[PathBuf]) -> Result<Vec<(String, Vec<u8>)>> {
    let mut found = Vec::new();
    for path in paths {
        files::require(path)?;
        let path = files::without_dots(&std::path::absolute(path).in_file(path)?);
        if path.is_dir() {
            let entries = files::walk(&path, false, |_| true).collect::<Result<Vec<_>>>()?;
            found.extend(entries.into_iter().filter(|it| it.file_type().is_file()).map(walkdir::DirEntry::into_path));
        } else {
            found.push(path);
        }
    }
    let mut above = found.first().into_iter().flat_map(|first| first.ancestors().skip(1));
    let top = above.find(|top| found.iter().all(|path| path.starts_with(top))).unwrap_or(Path::new(""));
    let mut room = MAX_BYTES.0;
    let named = |path: &PathBuf| {
        let mut content = Vec::new();
        File::open(path).and_then(|file| file.take(room + 1).read_to_end(&mut content)).in_file(files::shown(path))?;
        let too_much = || {
            Error::in_file(files::shown(path), format!("with this there is more than {MAX_BYTES}; name only sources"))
        };
        room = room.checked_sub(content.len() as u64).ok_or_else(too_much)?;
        Ok((path.strip_prefix(top).unwrap_or(path).to_string_lossy().into_owned(), content))
    };
    found.iter().map(named).collect()
}
