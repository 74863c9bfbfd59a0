//! Asks a tool a short question, such as its version, outside the sandbox.

use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, Output, Stdio};
use std::time::{Duration, Instant};

use rustix::event::PollFlags;
use rustix::process::{Pid, PidfdFlags, Signal, kill_process_group, pidfd_open};

use crate::sandbox::CancelToken;

/// `None` if it had not ended within `limit`, and was killed. Its reply must fit in a pipe.
pub fn run(command: &mut Command, limit: Duration, cancel: &CancelToken) -> io::Result<Option<Output>> {
    // In a group of its own, so that what a shim has started is killed with it.
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    let mut child = command.spawn()?;
    let pid = Pid::from_child(&child);
    let has_ended = pidfd_open(pid, PidfdFlags::empty()).map(|process| {
        let waited = cancel.wait(&[(process.as_fd(), PollFlags::IN)], Some(Instant::now() + limit));
        waited.is_ok_and(|ready| ready[0])
    });
    if has_ended != Ok(true) {
        _ = kill_process_group(pid, Signal::KILL);
    }
    let status = child.wait()?;
    Ok(has_ended?.then(|| Output { status, stdout: unread(child.stdout), stderr: unread(child.stderr) }))
}

/// Does not wait for the end of the stream, which a daemon that the tool started may keep open.
fn unread(pipe: Option<impl Read + AsFd>) -> Vec<u8> {
    let mut bytes = Vec::new();
    if let Some(pipe) = pipe
        && let Ok(count) = rustix::io::ioctl_fionread(&pipe)
    {
        _ = pipe.take(count).read_to_end(&mut bytes);
    }
    bytes
}
