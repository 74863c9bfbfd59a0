//! Ctrl-C and its kin, as a flag and a descriptor that waiting threads can watch.

use std::io;
use std::os::fd::BorrowedFd;
use std::os::unix::net::UnixStream;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use rustix::event::{PollFd, PollFlags, poll};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::model::{Context, Error, Result};

/// The flag, and a socket that is never drained, so that it wakes every waiter.
static SIGNALLED: OnceLock<(Arc<AtomicBool>, UnixStream)> = OnceLock::new();

/// From now on the first signal asks for an orderly stop, and a second Ctrl-C exits at once.
pub fn install() -> io::Result<()> {
    let flag = Arc::new(AtomicBool::new(false));
    let (reader, writer) = UnixStream::pair()?;
    signal_hook::flag::register_conditional_shutdown(SIGINT, 130, Arc::clone(&flag))?;
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| signal != SIGHUP || !is_ignored(signal)) {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
        signal_hook::low_level::pipe::register(signal, writer.try_clone()?)?;
    }
    _ = SIGNALLED.set((flag, reader));
    Ok(())
}

/// `nohup` asks for a signal to be ignored this way.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}

pub fn requested() -> bool {
    SIGNALLED.get().is_some_and(|(flag, _)| flag.load(Ordering::Relaxed))
}

/// Waits until one of `watched` is ready, and says which are.
pub fn wait(watched: &[(BorrowedFd, PollFlags)]) -> Result<Vec<bool>> {
    wait_until(watched, None)
}

pub fn wait_until(watched: &[(BorrowedFd, PollFlags)], deadline: Option<Instant>) -> Result<Vec<bool>> {
    let timeout = deadline.and_then(|deadline| deadline.saturating_duration_since(Instant::now()).try_into().ok());
    let mut entries: Vec<_> = watched.iter().map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags)).collect();
    entries.extend(SIGNALLED.get().map(|(_, socket)| PollFd::new(socket, PollFlags::IN)));
    rustix::io::retry_on_intr(|| poll(&mut entries, timeout.as_ref())).cannot("wait for a program")?;
    if requested() {
        return Err(Error::Interrupted);
    }
    Ok(entries[..watched.len()].iter().map(|entry| !entry.revents().is_empty()).collect())
}
