//! Asking work to stop.

use std::os::fd::BorrowedFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use rustix::event::{PollFd, PollFlags, poll};

use crate::model::{Context, Error, Result};

/// A waiting thread looks at its token this often. So a token needs no descriptor, and every queued job can have one.
const CHECK_INTERVAL: Duration = Duration::from_millis(20);

/// Tells work to stop. Its clones are the same token.
#[derive(Debug, Clone, Default)]
pub struct CancelToken {
    pub(super) flag: Arc<AtomicBool>,
    parent: Option<Arc<CancelToken>>,
}

impl CancelToken {
    /// A token that is cancelled with this one, and can also be cancelled by itself.
    pub fn child(&self) -> Self {
        Self { flag: Arc::default(), parent: Some(Arc::new(self.clone())) }
    }

    /// This cannot be undone.
    pub fn cancel(&self) {
        self.flag.store(true, Ordering::Relaxed);
    }

    /// Whether this token, or one that it is a child of, has been cancelled.
    pub fn is_cancelled(&self) -> bool {
        self.flag.load(Ordering::Relaxed) || self.parent.as_ref().is_some_and(|parent| parent.is_cancelled())
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_cancelled() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Waits until one of `watched` is ready or the deadline has passed, and says which are ready.
    pub(crate) fn wait(&self, watched: &[(BorrowedFd, PollFlags)], deadline: Option<Instant>) -> Result<Vec<bool>> {
        let mut entries: Vec<_> = watched.iter().map(|&(fd, flags)| PollFd::from_borrowed_fd(fd, flags)).collect();
        loop {
            self.check()?;
            let left = deadline.map_or(Duration::MAX, |deadline| deadline.saturating_duration_since(Instant::now()));
            let timeout = left.min(CHECK_INTERVAL).try_into().ok();
            let ready =
                rustix::io::retry_on_intr(|| poll(&mut entries, timeout.as_ref())).cannot("wait for a program")?;
            if ready > 0 || left <= CHECK_INTERVAL {
                // Ctrl-C reaches the program too, whose end must then not be taken for a result.
                self.check()?;
                return Ok(entries.iter().map(|entry| !entry.revents().is_empty()).collect());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;
    use std::os::fd::AsFd;

    use super::*;

    #[test]
    fn cancelling_reaches_children_and_no_other_token() {
        let root = CancelToken::default();
        let (one, other) = (root.child(), root.child());
        let inner = one.child();
        one.cancel();
        assert_eq!([&root, &one, &other, &inner].map(CancelToken::is_cancelled), [false, true, false, true]);
    }

    #[test]
    fn a_wait_ends_with_data_a_deadline_or_the_token() {
        let (token, (reader, mut writer)) = (CancelToken::default(), std::io::pipe().unwrap());
        let watched = [(reader.as_fd(), PollFlags::IN)];
        assert_eq!(token.wait(&watched, Some(Instant::now() + 2 * CHECK_INTERVAL)).unwrap(), [false]);
        let child = token.child();
        std::thread::scope(|scope| {
            scope.spawn(|| child.cancel());
            assert!(matches!(child.wait(&watched, None), Err(Error::Interrupted)));
        });
        writer.write_all(b"x").unwrap();
        assert_eq!(token.wait(&watched, None).unwrap(), [true]);
    }
}
