//! The ICPC's Contest API, version 2026-01, for reading only.

mod basic;
pub mod checked_passwords;
mod endpoints;
mod feed;
mod notation;
mod objects;
mod scoreboard;
pub mod snapshot;

pub use basic::identify;
pub use endpoints::{answer, information, is_below};
