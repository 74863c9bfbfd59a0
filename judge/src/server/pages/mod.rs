//! The site's pages, each with the template of its name. All of them work without script.

pub mod account;
mod badge;
mod clock_bar;
mod editor_files;
pub mod error;
pub mod home;
pub mod layout;
pub mod links;
pub mod problem;
pub mod questions;
pub mod scoreboard;
pub mod signing_in;
pub mod sitting;
pub mod staff;
pub mod submission;
