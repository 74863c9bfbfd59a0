//! Keeps runs whose command lines are secret from overlapping with any that are not.

use std::cell::Cell;
use std::sync::{Condvar, Mutex, PoisonError};

thread_local! {
    static HAS_TURN: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
pub struct Turns {
    /// How many threads are at ordinary work, and how many at secret work. One of the two is always 0.
    counts: Mutex<[usize; 2]>,
    changed: Condvar,
}

/// Ends when it is dropped.
pub struct Turn<'a> {
    turns: &'a Turns,
    kind: usize,
}

impl Turns {
    /// Waits until no thread has the other kind of turn. A thread that has a turn already keeps that one.
    pub fn take(&self, is_secret: bool) -> Option<Turn<'_>> {
        if HAS_TURN.replace(true) {
            return None;
        }
        let (kind, counts) = (usize::from(is_secret), self.counts.lock().unwrap_or_else(PoisonError::into_inner));
        self.changed.wait_while(counts, |counts| counts[1 - kind] > 0).unwrap_or_else(PoisonError::into_inner)[kind] +=
            1;
        Some(Turn { turns: self, kind })
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        HAS_TURN.set(false);
        self.turns.counts.lock().unwrap_or_else(PoisonError::into_inner)[self.kind] -= 1;
        self.turns.changed.notify_all();
    }
}
