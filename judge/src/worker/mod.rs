//! `judge worker`: judges what servers send through the queue. It has no project folder, and no database.

mod problems;
mod working;

pub use working::Worker;
