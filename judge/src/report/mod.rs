//! Reports, a file a format. Each is a pure function of the results.

pub mod destination;
mod target;
pub mod terminal;

pub use target::Target;
