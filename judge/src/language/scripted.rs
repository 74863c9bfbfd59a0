//! The built-in languages that a Python script of the judge's own runs: SQL and notebooks.
//!
//! Their files often lie beside another program, as its schema or as notes. So they are sources only where no other
//! language's are.

use serde::Serialize;

pub const SQL: &str = "sql";
pub const NOTEBOOK: &str = "notebook";

/// What a case's database is called in the working folder.
pub const DATABASE_FILE: &str = "judge-database";
/// The exit code by which the script says that it cannot load the database. No query can bring it about.
pub const DATABASE_FAILED: i32 = 75;

#[derive(Debug, Clone, Copy, Serialize)]
pub struct Script {
    /// Within the build.
    pub path: &'static str,
    pub text: &'static str,
}

pub const NOTEBOOK_SCRIPT: Script =
    Script { path: ".judge/judge_notebook.py", text: include_str!("runners/judge_notebook.py") };

pub fn script_of(id: &str) -> Option<Script> {
    match id {
        SQL => Some(Script { path: ".judge/judge_sql.py", text: include_str!("runners/judge_sql.py") }),
        NOTEBOOK => Some(NOTEBOOK_SCRIPT),
        _ => None,
    }
}
