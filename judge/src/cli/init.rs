//! `judge init`: makes a small working project.

use std::path::PathBuf;

use super::{Status, console};
use crate::model::{Result, text};
use crate::starter;

/// Make a small working project: a problem, its solutions, a generator and a validator
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge init                 in the current folder
  judge init homework-3      in a new one")]
pub struct Args {
    /// Where to make it [default: the current folder]
    folder: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Status> {
    let made = starter::create(&args.folder.clone().unwrap_or_default())?;
    let listed: String =
        made.iter().map(|path| format!("  {}\n", text::visible(path.to_string_lossy().as_bytes()))).collect();
    let enter =
        args.folder.map(|folder| format!("  cd {}\n", text::visible(text::shell_words(&[folder.to_string_lossy()]))));
    console::print(&format!(
        "Created:\n{listed}\nIts programs are in Python 3. Try:\n{}  judge run\n  judge verify\n  judge stress {}\n",
        enter.unwrap_or_default(),
        starter::WRONG_SOLUTION,
    ))?;
    Ok(Status::AsExpected)
}
