//! Decides whether an output is right, and explains it when it is not.
//!
//! Comparing streams both texts, in memory that does not depend on the size of either. Only the modes of other
//! systems hold them whole, up to a limit, and only `unordered` a whole line.

mod comparer;
mod contains;
mod contest;
mod course;
mod diff;
mod encoding;
mod explain;
mod numbers;
mod pattern;
pub mod prompts;
#[cfg(test)]
mod properties;
pub mod protocol;
mod result;
mod rules;
mod scan;
mod search;
#[cfg(test)]
mod tests;
mod text;
mod thousands;
mod unordered;
mod whole;
mod window;

pub use comparer::Comparer;
pub use encoding::{SAMPLE_BYTES, clean_text, end_every_line, is_binary, needs_cleaning, trim_every_line};
pub use explain::about;
pub use result::CheckResult;
pub use text::{Text, excerpt};
