//! Writing to the terminal: results on standard output; progress, warnings and errors on standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anstyle::{AnsiColor, Style};

use crate::model::{Context, Result, text};
use crate::report::actions;

/// A reader that has gone, as `head` does, is no error.
pub fn ignoring_closed_pipe(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.cannot("write to standard output"),
    }
}

#[derive(Clone, Copy)]
pub enum Stream {
    /// Standard output.
    Main,
    /// Standard error.
    Aside,
}

impl Stream {
    /// Prints styled text, without the styles if they are not wanted.
    pub fn print(self, text: &str) -> Result<()> {
        self.guarding(|| self.print_trusted(text))
    }

    /// Under GitHub Actions, keeps whatever `write` prints from acting as a workflow command.
    pub fn guarding(self, write: impl FnOnce() -> Result<()>) -> Result<()> {
        if !actions::is_running() {
            return write();
        }
        let [stop, resume] = actions::guard();
        self.print_trusted(&stop).and_then(|()| write()).and(self.print_trusted(&resume))
    }

    pub fn print_trusted(self, text: &str) -> Result<()> {
        match self {
            Self::Main => ignoring_closed_pipe(anstream::stdout().write_all(text.as_bytes())),
            // There is nowhere left to report a failure.
            Self::Aside => anstream::stderr().write_all(text.as_bytes()).or(Ok(())),
        }
    }
}

pub fn print(text: &str) -> Result<()> {
    Stream::Main.print(text)
}

pub fn note(message: impl Display) {
    labelled(Style::new().bold(), "note", message);
}

pub fn warn(message: impl Display) {
    labelled(AnsiColor::Yellow.on_default().bold(), "warning", message);
}

pub fn error(message: impl Display) {
    labelled(AnsiColor::Red.on_default().bold(), "error", message);
}

fn labelled(style: Style, label: &str, message: impl Display) {
    _ = Stream::Aside.print(&format!("{style}{label}:{style:#} {}\n", text::visible_lines(message.to_string())));
}
