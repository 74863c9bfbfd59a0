//! Reports, a file a format. Each is a pure function of the results.

pub mod actions;
pub mod baseline;
pub mod destination;
pub mod grades;
mod gradescope;
pub mod html;
pub mod json;
mod junit;
mod markdown;
pub mod merge;
pub mod plain;
pub mod spreadsheet;
pub mod standings;
mod target;
pub mod terminal;

pub use target::Target;
