//! Undoes what editors do to test data: byte order marks, UTF-16, and lines that end in CRLF or CR.

use std::io::{self, Cursor, Read};

use crate::base::files::decoded;

/// How much of a file is read to tell what kind it is.
pub const SAMPLE_BYTES: usize = 64 << 10;

/// An input file as a program should see it: decoded, and with LF at the end of each line. A binary file is unchanged.
pub fn clean_text<'a>(mut file: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let mut start = Vec::new();
    file.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut start)?;
    if is_binary(&start) {
        return Ok(Box::new(Cursor::new(start).chain(file)));
    }
    cleaned(Cursor::new(start).chain(file))
}

/// As [`clean_text`], whatever bytes the text has.
pub fn cleaned<'a>(text: impl Read + 'a) -> io::Result<Box<dyn Read + 'a>> {
    let (mut source, mut start) = (decoded(text), Vec::new());
    source.by_ref().take(SAMPLE_BYTES as u64).read_to_end(&mut start)?;
    let ends_lines_in_cr = ends_lines_in_cr(&start);
    Ok(Box::new(UnixLines { source: Cursor::new(start).chain(source), peeked: Vec::new(), ends_lines_in_cr }))
}

/// Makes every line end in an LF, even the last, and one that ends in a CR among others that do not.
pub fn end_every_line(text: &mut Vec<u8>) {
    let length = squeeze_crlf(text);
    text.truncate(length);
    text.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    if text.last().is_some_and(|last| *last != b'\n') {
        text.push(b'\n');
    }
}

/// Takes away the spaces before each LF.
pub fn trim_every_line(text: &mut Vec<u8>) {
    let mut kept = 0;
    for index in 0..text.len() {
        while text[index] == b'\n' && text[..kept].ends_with(b" ") {
            kept -= 1;
        }
        text[kept] = text[index];
        kept += 1;
    }
    text.truncate(kept);
}

/// Each of these functions takes the start of a file. In a file that also has an LF, a lone CR is data.
pub fn ends_lines_in_cr(start: &[u8]) -> bool {
    let but_last = &start[..start.len().min(SAMPLE_BYTES - 1)];
    but_last.contains(&b'\r') && !start.contains(&b'\n') && !is_binary(start)
}

pub fn is_binary(start: &[u8]) -> bool {
    let is_control = |byte: &u8| matches!(byte, 0..=6 | 14..=25 | 28..=31);
    !has_bom(start) && start.iter().any(is_control)
}

pub fn has_bom(start: &[u8]) -> bool {
    encoding_rs::Encoding::for_bom(start).is_some()
}

/// Whether it is text that [`clean_text`] would change.
pub fn needs_cleaning(start: &[u8]) -> bool {
    has_bom(start) || (start.contains(&b'\r') && !is_binary(start))
}

/// Finds binary data whose start looks like text, without a pass of its own.
pub struct NulWatch<R> {
    pub source: R,
    pub has_seen_nul: bool,
}

impl<R: Read> Read for NulWatch<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.source.read(buffer)?;
        self.has_seen_nul |= memchr::memchr(0, &buffer[..count]).is_some();
        Ok(count)
    }
}

/// Edits in the caller's buffer, so clean text is never copied.
struct UnixLines<R> {
    source: R,
    /// The byte that was read to see what follows a CR, if it is still to be delivered.
    peeked: Vec<u8>,
    ends_lines_in_cr: bool,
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
        if self.ends_lines_in_cr {
            buffer[..count].iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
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
