//! The table of languages, and what each one knows about its own sources.

pub mod grammar;
pub mod notebook;
mod row;
pub mod scripted;
mod table;

pub use row::LanguageConfig;
pub use table::{Language, LanguageChanges, Languages};
