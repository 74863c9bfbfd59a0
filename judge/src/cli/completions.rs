//! `judge completions`: a script for a shell's tab key.

use std::io::{self, Write};

use clap_complete::Shell;

use super::{Status, console};
use crate::model::Result;

/// Print a script that completes commands and flags in a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge completions bash > ~/.local/share/bash-completion/completions/judge
  judge completions zsh > ~/.zfunc/_judge
  judge completions fish > ~/.config/fish/completions/judge.fish")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Result<Status> {
    // Into memory, because the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "judge", &mut script);
    console::ignoring_closed_pipe(io::stdout().write_all(&script)).map(|()| Status::AsExpected)
}
