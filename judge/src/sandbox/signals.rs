//! Turns Ctrl-C and its kin into a cancellation.

use std::io;
use std::sync::Arc;

use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use super::CancelToken;

/// From now on the first signal cancels the token, and a second Ctrl-C exits at once.
pub fn cancel_on_signal() -> io::Result<CancelToken> {
    let token = CancelToken::default();
    signal_hook::flag::register_conditional_shutdown(SIGINT, 130, Arc::clone(&token.flag))?;
    for signal in [SIGINT, SIGTERM, SIGHUP].into_iter().filter(|&signal| signal != SIGHUP || !is_ignored(signal)) {
        signal_hook::flag::register(signal, Arc::clone(&token.flag))?;
    }
    Ok(token)
}

/// `nohup` asks for a signal to be ignored this way.
fn is_ignored(signal: i32) -> bool {
    // SAFETY: all zeroes is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut current: libc::sigaction = std::mem::zeroed();
        libc::sigaction(signal, std::ptr::null(), &mut current) == 0 && current.sa_sigaction == libc::SIG_IGN
    }
}
