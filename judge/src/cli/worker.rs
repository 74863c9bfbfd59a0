//! `judge worker`: judges for servers that were given `--queue`.

use std::num::NonZeroU16;
use std::sync::Arc;

use super::options::SandboxChoice;
use super::progress::Progress;
use super::queue_flags::QueueFlags;
use super::{Status, console, serve};
use crate::model::text::counted;
use crate::model::{Error, Result};
use crate::sandbox::CancelToken;
use crate::worker::Worker;

/// Judge for a server on another machine, through NATS
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge worker --queue nats://127.0.0.1:4222
  judge worker --queue nats://queue.example.edu:4222 --queue-credentials queue.txt -j 16")]
pub struct Args {
    /// How many programs to run at once [default: one a core]
    #[arg(short, long, value_name = "N")]
    jobs: Option<NonZeroU16>,

    /// What staff see it as [default: this machine's name]
    #[arg(long)]
    name: Option<String>,

    /// Run a problem's setup here if the server has run it, with the network and no sandbox
    #[arg(long)]
    setup: bool,

    /// How to isolate programs; `auto` takes the strongest tier that works
    #[arg(long, value_name = "TIER", value_enum, default_value_t)]
    sandbox: SandboxChoice,

    #[command(flatten)]
    queue: QueueFlags,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let no_queue = || Error::Input("a worker needs its queue; give --queue, like nats://127.0.0.1:4222".into());
    let ((judge, cores), events) =
        (serve::sandboxed_judge(args.sandbox, args.jobs, cancel)?, Arc::new(Progress::new(true)).listener());
    let queue = args.queue.connect(&judge, Arc::clone(&events))?.ok_or_else(no_queue)?;
    let greeting = format!("Judging on {} for {}\n", counted(cores.get(), "core"), queue.address);
    let name = args.name.unwrap_or_else(|| rustix::system::uname().nodename().to_string_lossy().into_owned());
    let worker = Worker::new((judge, cores.get()), queue, name, args.setup, events)?;
    console::print(&greeting)?;
    worker.work(cancel).map(|()| Status::AsExpected)
}
