//! An online-judge style grading harness: it builds a submission, runs it on a problem's cases in a sandbox, and gives
//! verdicts and a score.
//!
//! Make one [`Judge`], [load](Judge::load) each problem, and [submit](Judge::submit) a [`Job`] for each submission.
//!
//! ```no_run
#![doc = include_str!("../examples/judge_one.rs")]
//! ```
//!
//! `docs/architecture.md` is the map of this crate.

mod base;
mod bundle;
mod check;
mod class;
#[doc(hidden)]
pub mod cli;
mod client;
mod config;
mod course;
mod engine;
mod event_feed;
mod export;
mod formats;
mod generate;
mod harden;
mod identity;
mod judge;
mod kit;
mod language;
mod loading;
mod lti;
mod model;
mod policy;
mod problem;
mod program;
mod project;
mod queue;
mod report;
mod sandbox;
#[cfg(test)]
mod schemas;
mod server;
mod similarity;
mod starter;
mod statement;
mod stress;
mod submission;
mod verify;
mod worker;

pub use engine::{Event, Job, JobName, LoadedProblem, Priority, Ticket};
pub use judge::{Judge, Settings, run_supervisor_if_asked};
pub use model::{CaseResult, Error, Failure, Judgement, Result, Verdict};
pub use sandbox::{CancelToken, Tier};
#[doc(hidden)]
pub use server::route_list;
