//! Carries messages and files between a server and its workers, through NATS JetStream. It does not read them.

mod address;
mod connection;

pub use address::{Address, Settings};
pub use connection::{Letter, Queue};
