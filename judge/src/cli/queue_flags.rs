//! The flags that name the queue between a server and its workers.

use std::path::PathBuf;

use crate::queue::{Address, Settings};

#[derive(clap::Args)]
#[command(next_help_heading = "The queue")]
pub struct QueueFlags {
    /// The NATS server through which jobs go to workers, like nats://queue.example.edu:4222
    #[arg(long, value_name = "URL")]
    queue: Option<Address>,

    /// A file with `user:password` or a token, or a .creds file; required off loopback
    #[arg(long, value_name = "FILE", requires = "queue")]
    queue_credentials: Option<PathBuf>,

    /// The certificate that signed the queue's own [default: the system's]
    #[arg(long, value_name = "FILE", requires = "queue")]
    queue_ca: Option<PathBuf>,
}

impl QueueFlags {
    pub fn settings(&self) -> Option<Settings> {
        Some(Settings {
            address: self.queue.clone()?,
            credentials: self.queue_credentials.clone(),
            ca_certificate: self.queue_ca.clone(),
        })
    }
}
