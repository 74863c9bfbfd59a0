//! The project around a folder: its `judge.toml`, and the problems that `-p` can name.

mod expected_names;
mod listing;
mod locating;
mod opening;

pub use opening::{Project, Unopened};
