//! Undoes what editors do to test data: byte order marks, UTF-16 and CRLF.

use std::io::{self, Read};

use crate::problem::files::decoded;

/// An input file as a program should see it: decoded, and with LF for each CRLF.
pub fn clean_text(file: impl Read) -> impl Read {
    UnixLines { source: decoded(file), peeked: Vec::new() }
}

/// Edits in the caller's buffer, so clean text is never copied.
struct UnixLines<R> {
    source: R,
    /// The byte that was read to see what follows a CR, if it is still to be delivered.
    peeked: Vec<u8>,
}

impl<R: Read> Read for UnixLines<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if buffer.is_empty() {
            return Ok(0);
        }
        let count = self.peeked.as_slice().chain(&mut self.source).read(buffer)?;
        self.peeked.clear();
        let count = squeeze_crlf(&mut buffer[..count]);
        if let Some(last @ b'\r') = buffer[..count].last_mut() {
            self.source.by_ref().take(1).read_to_end(&mut self.peeked)?;
            if let Some(newline) = self.peeked.pop_if(|byte| *byte == b'\n') {
                *last = newline;
            }
        }
        Ok(count)
    }
}

/// Removes each CR that stands before an LF, and returns the new length.
fn squeeze_crlf(bytes: &mut [u8]) -> usize {
    let Some(first) = memchr::memchr(b'\r', bytes) else { return bytes.len() };
    let mut kept = first;
    for index in first..bytes.len() {
        let byte = bytes[index];
        bytes[kept] = byte;
        kept += usize::from(byte != b'\r' || bytes.get(index + 1) != Some(&b'\n'));
    }
    kept
}
