//! Judging on other machines. The server keeps the order and the record, and chooses a worker for each job.

mod dispatch;
mod fleet;
pub mod messages;
mod packing;

pub use dispatch::{Dispatcher, Slot};
pub use fleet::WorkerReport;
pub use packing::{Pack, PackedProblem};
