//! `judge.toml` and `problem.toml`. Read `keys` for what they hold, then `reading`, then `settings`.

mod assignment_table;
mod case_table;
mod file;
mod generate_table;
mod keys;
mod misplaced_keys;
mod reading;
mod rubric_table;
mod settings;
mod setup_table;
mod solution_table;
mod student_tests_table;
mod submission_table;
mod tests_table;
pub mod unused_keys;
mod values;

pub use assignment_table::{AssignmentKind, AssignmentTable, ContestScoring, Counts, MaxSubmissions};
pub use file::ConfigFile;
pub use generate_table::GenerateTable;
#[cfg(test)]
pub use keys::{ProblemKeys, ProjectKeys, SharedKeys};
#[cfg(test)]
pub use reading::check_keys;
pub use reading::{ProblemConfig, ProjectConfig};
pub use settings::{Overrides, ProblemSettings};
pub use student_tests_table::StudentTestsTable;
#[cfg(test)]
pub use values::{Alternatives, Text, Words, WrittenExitCode};
