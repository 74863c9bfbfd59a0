//! Judges a submission by a suite of tests. One run gives the results of many cases.

mod autograder;
mod command;
mod compile_errors;
mod dispatch;
mod events;
mod framework;
mod graded;
mod junit_xml;
mod manifest;
mod printed;
mod rewritten;
pub(super) mod run;
mod steps;
mod stream_conflicts;
pub mod tampering;
mod test_result;

pub use compile_errors::{DOES_NOT_BUILD, add_compiler_output, apply_compile_errors, take_explanations};
pub use dispatch::{judge, list, why_unloadable};
pub use manifest::SuiteManifest;
pub use run::{Listing, SuiteRun};
