//! Takes the separators out of numbers like `1,234,567.50`, so that a search sees one number.

use std::io::{self, Cursor, Read};

use super::text::Text;

const SEPARATORS: [u8; 3] = *b",_'";
const CHUNK_BYTES: u64 = 64 << 10;

/// How sure it is that digits in groups of three are one number, and not a list.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Grouping {
    /// `1,234`
    Possible,
    /// `1,000`: a list would have no zero in front of a number.
    Certain,
}

/// A text in which groups that are at least this sure are joined.
pub struct Joined<'a>(pub &'a dyn Text, pub Grouping);

impl Text for Joined<'_> {
    fn read(&self) -> io::Result<Box<dyn Read + '_>> {
        let (ready, rest) = (Cursor::default(), Vec::new());
        Ok(Box::new(JoinedReader { source: self.0.read()?, min: self.1, ready, rest, has_joined: false }))
    }
}

pub fn has_groups(text: &dyn Text) -> io::Result<bool> {
    let (ready, rest) = (Cursor::default(), Vec::new());
    let mut reader = JoinedReader { source: text.read()?, min: Grouping::Possible, ready, rest, has_joined: false };
    while !reader.has_joined && reader.next_chunk()? {}
    Ok(reader.has_joined)
}

struct JoinedReader<R> {
    source: R,
    min: Grouping,
    ready: Cursor<Vec<u8>>,
    /// The last word that was read, which may go on in the next chunk.
    rest: Vec<u8>,
    has_joined: bool,
}

impl<R: Read> JoinedReader<R> {
    fn next_chunk(&mut self) -> io::Result<bool> {
        let mut chunk = std::mem::take(&mut self.rest);
        if self.source.by_ref().take(CHUNK_BYTES).read_to_end(&mut chunk)? as u64 == CHUNK_BYTES {
            let gap = chunk.iter().rposition(|byte| !is_in_number(byte) && !b"[]{}-".contains(byte));
            self.rest = chunk.split_off(gap.filter(|&at| at > 0).unwrap_or(chunk.len()));
        }
        self.ready = Cursor::new(joined(&chunk, self.min));
        self.has_joined |= self.ready.get_ref().len() < chunk.len();
        Ok(!chunk.is_empty())
    }
}

impl<R: Read> Read for JoinedReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            self.next_chunk()?;
        }
        self.ready.read(buffer)
    }
}

fn is_in_number(byte: &u8) -> bool {
    byte.is_ascii_digit() || *byte == b'.' || SEPARATORS.contains(byte)
}

fn joined(text: &[u8], min: Grouping) -> Vec<u8> {
    let (mut kept, mut done) = (Vec::with_capacity(text.len()), 0);
    while let Some(found) = memchr::memchr3(SEPARATORS[0], SEPARATORS[1], SEPARATORS[2], &text[done..]) {
        let start = done + found - text[done..done + found].iter().rev().take_while(|it| is_in_number(it)).count();
        let end = start + text[start..].iter().take_while(|it| is_in_number(it)).count();
        let first = start + text[start..end].iter().take_while(|it| !it.is_ascii_digit()).count();
        let last = end - text[first..end].iter().rev().take_while(|it| !it.is_ascii_digit()).count();
        if grouping(&text[..first], &text[first..last], &text[last..]).is_some_and(|grouping| grouping >= min) {
            kept.extend(&text[done..first]);
            kept.extend(text[first..last].iter().filter(|byte| !SEPARATORS.contains(byte)));
            kept.extend(&text[last..end]);
        } else {
            kept.extend(&text[done..end]);
        }
        done = end;
    }
    kept.extend(&text[done..]);
    kept
}

/// `None` if `number` cannot be one number with separators.
fn grouping(before: &[u8], number: &[u8], after: &[u8]) -> Option<Grouping> {
    let are_digits = |bytes: &[u8]| bytes.iter().all(u8::is_ascii_digit);
    let (whole, decimals) = number.split_at(memchr::memchr(b'.', number).unwrap_or(number.len()));
    let (first, rest) = whole.split_at(whole.iter().position(|byte| !byte.is_ascii_digit())?);
    let is_group = |group: &[u8]| group.len() == 4 && group[0] == rest[0] && are_digits(&group[1..]);
    let is_number = matches!(first, [b'1'..=b'9', more @ ..] if more.len() < 3)
        && rest.chunks(4).all(is_group)
        && decimals.get(1..).is_none_or(are_digits);
    let is_in_list = matches!((before, after), ([.., b'[' | b'{'] | [.., b'[' | b'{', b'-'], [b']' | b'}', ..]))
        || matches!(before, [.., b','] | [.., b',', b'-'])
        || matches!(after, [b',', next, ..] if !next.is_ascii_whitespace());
    match is_number {
        true if rest.chunks(4).any(|group| group[1] == b'0') => Some(Grouping::Certain),
        true if !is_in_list => Some(Grouping::Possible),
        _ => None,
    }
}
