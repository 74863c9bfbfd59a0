//! The crate's one error type, and safe quoting of input within its messages.

use std::io;

/// Why a command stopped early.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The input is malformed, too large, or breaks the statement.
    #[error("line {line}: {message}")]
    Input {
        /// Where the fault was found, counting from 1.
        line: usize,
        /// The cause and the fix. Any input that it quotes is escaped.
        message: String,
    },
    /// The input could not be read.
    #[error("cannot read the input: {0}")]
    Read(io::Error),
    /// The output could not be written.
    #[error("cannot write the output: {0}")]
    Write(io::Error),
}

impl Error {
    pub(crate) fn at(line: usize, message: impl Into<String>) -> Self {
        let message = message.into();
        Self::Input { line, message }
    }
}

/// Escapes and shortens input, so that a message cannot garble or flood a terminal.
pub(crate) fn quote(text: &str) -> String {
    const MAX_CHARS: usize = 40;
    match text.char_indices().nth(MAX_CHARS) {
        Some((end, _)) => format!("{:?} (shortened)", &text[..end]),
        None => format!("{text:?}"),
    }
}
