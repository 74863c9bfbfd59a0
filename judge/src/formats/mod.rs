//! The formats that a problem can have. Each yields a [`Problem`](crate::problem::Problem), and has a row in `package`.

pub mod cargo_compete;
mod case_tables;
mod check50;
mod classroom;
mod course;
mod databases;
pub mod discover;
mod foreign;
mod gradescope;
mod icpc;
pub mod implied_setup;
mod java_build;
mod java_project;
mod key_table;
pub mod kit_file;
mod layouts;
pub mod library_checker;
pub mod native;
mod nbgrader;
mod ostep;
pub mod package;
mod polygon;
mod request;
pub mod statements;
mod student_tests;
mod subtasks;
mod test_code;
mod testlib;
mod vpl;

pub use foreign::{Extent, Foreign};
pub use layouts::{LAYOUTS, answer_path_beside};
pub use request::OpenRequest;
