//! Runs one process tree under limits and isolation, and says how it ended and what it used.
//!
//! It knows nothing of verdicts. The judge's threads lease long-lived supervisors from a
//! [`Sandbox`]; each supervisor is this binary re-executed (see [`supervisor`]).
//! All of the crate's `unsafe` is below this module.

#![allow(unsafe_code)]

mod access;
mod cancel;
mod channel;
mod data;
mod diagnosis;
mod heartbeat;
mod machine_fault;
mod pool;
mod request;
pub mod signals;
pub mod supervisor;
mod terminal;
pub mod ulimit;
mod work_dir;

pub use access::{Access, Secrets, USER_NAME};
pub use cancel::CancelToken;
pub use data::Data;
pub use diagnosis::Suspects;
pub use heartbeat::Heartbeat;
pub use machine_fault::MachineFault;
pub use pool::{Detached, Running, Sandbox, Streams};
pub use request::{
    DEFAULT_TASKS, Ending, Exceeded, ForkServer, Keep, Outcome, Quota, Reads, Request, ServerKind, Stages, Stderr,
    Tier, Typing,
};
pub use work_dir::{WorkDir, remove_tree};
