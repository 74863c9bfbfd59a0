//! What the sandbox needs to start a server for one program.

use crate::sandbox::{ForkServer, ServerKind};

pub const FORKING: (&str, &str) = ("judge_forking.py", include_str!("judge_forking.py"));
pub const HOOK: [(&str, &str); 2] = [("sitecustomize.py", include_str!("sitecustomize.py")), FORKING];

/// `command` starts the program, without a case's arguments.
pub fn for_command(command: Vec<String>) -> ForkServer {
    let files = HOOK.map(|(name, text)| (name.into(), text.into())).into();
    ForkServer { command, files, kind: ServerKind::OfProgram { search_path: "PYTHONPATH".into() } }
}
