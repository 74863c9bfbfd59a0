//! The flags that name the queue between a server and its workers.

use std::path::PathBuf;
use std::sync::Arc;

use crate::engine::Listener;
use crate::judge::Judge;
use crate::model::{Error, Result};
use crate::queue::{Address, Queue, Settings};
use crate::sandbox::Tier;

#[derive(clap::Args)]
#[command(next_help_heading = "The queue")]
pub struct QueueFlags {
    /// The NATS server through which jobs go to workers, like nats://queue.example.edu:4222
    #[arg(long, value_name = "URL")]
    queue: Option<String>,

    /// A file with `user:password` or a token, or a .creds file; required off loopback
    #[arg(long, value_name = "FILE", requires = "queue")]
    queue_credentials: Option<PathBuf>,

    /// The certificate that signed the queue's own [default: the system's]
    #[arg(long, value_name = "FILE", requires = "queue")]
    queue_ca: Option<PathBuf>,
}

impl QueueFlags {
    /// There is none without `--queue`. The address is read here, since clap would repeat a wrong one with its password.
    pub fn connect(&self, judge: &Judge, listener: Listener) -> Result<Option<Arc<Queue>>> {
        let Some(written) = &self.queue else { return Ok(None) };
        let address: Address = written.parse().map_err(|advice| Error::Input(format!("--queue: {advice}")))?;
        if address.has_credentials() && judge.tier() != Tier::Namespaces {
            let cause =
                "in this machine's sandbox, programs could read a password in --queue; give --queue-credentials FILE";
            return Err(Error::Input(cause.into()));
        }
        let (credentials, ca_certificate) = (self.queue_credentials.clone(), self.queue_ca.clone());
        Queue::connect(&Settings { address, credentials, ca_certificate }, listener).map(Some)
    }
}
