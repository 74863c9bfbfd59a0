//! Work that is done at most once a run, however many threads ask for it.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub struct Memo<T>(Mutex<HashMap<String, Arc<OnceLock<T>>>>);

impl<T> Default for Memo<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T: Clone> Memo<T> {
    /// Callers with the same key wait for the first; others go ahead. Keys are equal if they print alike.
    pub fn get(&self, key: impl Debug, work: impl FnOnce() -> T) -> T {
        let key = format!("{key:?}");
        let cell = Arc::clone(self.0.lock().unwrap_or_else(PoisonError::into_inner).entry(key).or_default());
        cell.get_or_init(work).clone()
    }
}
