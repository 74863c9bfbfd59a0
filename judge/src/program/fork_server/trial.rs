//! Tries whether an interpreter can serve forks.

use std::sync::Arc;

use super::hook::for_command;
use crate::language::Language;
use crate::model::{Limits, Result};
use crate::program::manifest::{Purpose, Recipe};
use crate::program::runnable::Program;
use crate::program::sources::Sources;
use crate::sandbox::{Data, Sandbox};

const TRIAL: &str = "import sys\nsys.exit(int(sys.argv[1]))\n";

/// An interpreter that ignored the hook would run the script in the server. So the first script is the judge's own.
pub fn recipe(language: &Arc<Language>) -> Recipe {
    Recipe::new(Sources::of_text(TRIAL, language), Arc::clone(language), Limits::TOOL, Purpose::WarmUp)
}

/// Whether the trial is forked, and keeps its argument and its exit code.
pub fn passes(trial: &Program, sandbox: &Sandbox) -> Result<bool> {
    let mut request = trial.request(Limits::TOOL);
    request.fork_server = Some(for_command(request.argv.clone()));
    request.argv.push("7".into());
    let outcome = sandbox.run(&request, &Data::EMPTY)?;
    Ok(outcome.saved_start.is_some() && outcome.exit_code() == Some(7))
}
