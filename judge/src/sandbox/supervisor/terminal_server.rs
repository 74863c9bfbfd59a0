//! Opens pseudo-terminals for a program that drives others through them, as check50 does.
//!
//! No program may open `/dev/pts`, where the user's own terminals are. It inherits a socket instead, whose number is in
//! the variable `JUDGE_TERMINALS`. For each byte that it sends, it gets four, and the two ends of a new terminal.

use std::borrow::Cow;
use std::io::{self, Read};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd};
use std::os::unix::net::UnixStream;

use rustix::io::{FdFlags, fcntl_setfd};

use crate::sandbox::channel::Channel;
use crate::sandbox::{Request, terminal};

/// For one run. The whole machine has about 4,000 at a time.
const MAX_TERMINALS: usize = 1000;

pub struct TerminalServer {
    channel: Channel,
    given: usize,
}

impl TerminalServer {
    /// Also returns the program's end, which the next process that is started inherits.
    pub fn new() -> io::Result<(Self, UnixStream)> {
        let (ours, theirs) = UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        fcntl_setfd(&theirs, FdFlags::empty())?;
        Ok((Self { channel: Channel(ours), given: 0 }, theirs))
    }

    /// Answers a request, if there is one. Returns whether it will answer more.
    pub fn answer(&mut self) -> io::Result<bool> {
        match (&self.channel.0).read(&mut [0]) {
            Ok(1) => {
                let ends = terminal::open_ordinary()?;
                self.given += 1;
                Ok(self.channel.send(&(), &ends.each_ref().map(AsFd::as_fd)).is_ok() && self.given < MAX_TERMINALS)
            }
            other => Ok(other.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)),
        }
    }
}

impl AsFd for TerminalServer {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.channel.as_fd()
    }
}

/// The request, with the variable that names the program's end of the socket.
pub fn announced<'a>(request: &'a Request, socket: Option<&UnixStream>) -> Cow<'a, Request> {
    let mut request = Cow::Borrowed(request);
    if let Some(socket) = socket {
        request.to_mut().env.push(("JUDGE_TERMINALS".into(), socket.as_raw_fd().to_string()));
    }
    request
}
