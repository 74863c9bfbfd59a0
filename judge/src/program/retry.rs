//! Keeps the machine's faults from becoming verdicts.

use std::time::Duration;

use crate::model::{Error, Result};
use crate::sandbox::{CancelToken, Outcome};

/// How long to wait before each further try.
const PAUSES: [Duration; 2] = [Duration::from_millis(50), Duration::from_millis(500)];

/// Call this before holding a failed run against its program. `who` is like "the compiler".
pub fn rule_out_machine(outcome: &Outcome, who: &str) -> Result<()> {
    let Some(fault) = &outcome.machine_fault else { return Ok(()) };
    let message = format!("{who} failed through a fault of this machine: {fault}");
    Err(if fault.may_pass_on_retry() { Error::Temporary(message) } else { Error::Judge(message) })
}

/// Does `work` again after an [`Error::Temporary`], a few times.
pub fn with_retries<T>(cancel: &CancelToken, mut work: impl FnMut() -> Result<T>) -> Result<T> {
    let mut pauses = PAUSES.into_iter();
    loop {
        match (work(), pauses.next()) {
            // A shutdown signals the program too.
            (Err(Error::Temporary(_)), _) if cancel.is_cancelled() => return Err(Error::Interrupted),
            (Err(Error::Temporary(_)), Some(pause)) => std::thread::sleep(pause),
            (Err(Error::Temporary(message)), None) => return Err(Error::Judge(message)),
            (done, _) => return done,
        }
    }
}
