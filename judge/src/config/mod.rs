//! `judge.toml` and `problem.toml`: their keys, their tables, and how one file overrides another.

mod case_table;
mod file;
mod generate_table;
mod keys;
mod misplaced_keys;
mod solution_table;
mod submission_table;
mod tests_table;
pub mod unused_keys;
mod values;

pub use file::ConfigFile;
pub use generate_table::GenerateTable;
pub use keys::{Config, Overrides};
#[cfg(test)]
pub use values::{Alternatives, Text, Words, WrittenExitCode};
