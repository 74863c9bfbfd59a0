//! A pseudo-terminal that passes bytes on unchanged, in both directions.
//!
//! It stays in line mode, because only that has an end of input that programs understand.

use std::io;
use std::os::fd::OwnedFd;

use rustix::pty::{self, OpenptFlags};
use rustix::termios::{self, InputModes, LocalModes, OptionalActions, OutputModes, SpecialCodeIndex as Key};

/// Hands over the line so far. At the start of a line, it is the end of the input.
pub const END_KEY: u8 = 0x04;
/// Makes the next byte plain data.
const QUOTE_KEY: u8 = 0x16;
/// A terminal drops what a line has beyond 4,095 bytes, and quoting may double a piece. The size is a prime since,
/// before Linux 5.18, a piece that exactly fills the reader's buffer is followed by a false end of input.
pub const LONGEST_PIECE: u64 = 2003;

/// A terminal with the usual settings: its controlling end, then the program's.
pub fn open_ordinary() -> io::Result<[OwnedFd; 2]> {
    let flags = OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC;
    let ours = pty::openpt(flags)?;
    pty::unlockpt(&ours)?;
    let theirs = pty::ioctl_tiocgptpeer(&ours, flags)?;
    Ok([ours, theirs])
}

/// Returns the judge's end, then the program's.
pub fn open() -> io::Result<[OwnedFd; 2]> {
    let [ours, theirs] = open_ordinary()?;
    let mut settings = termios::tcgetattr(&theirs)?;
    (settings.input_modes, settings.output_modes) = (InputModes::empty(), OutputModes::empty());
    settings.local_modes = LocalModes::ICANON | LocalModes::IEXTEN;
    for key in [Key::VERASE, Key::VKILL, Key::VWERASE, Key::VREPRINT, Key::VEOL, Key::VEOL2] {
        settings.special_codes[key] = 0;
    }
    (settings.special_codes[Key::VEOF], settings.special_codes[Key::VLNEXT]) = (END_KEY, QUOTE_KEY);
    termios::tcsetattr(&theirs, OptionalActions::Now, &settings)?;
    Ok([ours, theirs])
}

/// The keys that make a program read exactly `piece`, which is a line or a part of one.
pub fn keys_for(piece: &[u8]) -> Vec<u8> {
    let quoted = |&byte: &u8| [END_KEY, QUOTE_KEY].contains(&byte).then_some(QUOTE_KEY).into_iter().chain([byte]);
    piece.iter().flat_map(quoted).chain((!piece.ends_with(b"\n")).then_some(END_KEY)).collect()
}
