//! Text that can be read from its start more than once.

use std::io::{self, Read};
use std::ops::Range;

use bstr::ByteSlice;

use super::encoding::cleaned;
use crate::model::{FailedSearch, text};
use crate::sandbox::Data;

const MAX_EXCERPT_SOURCE: usize = 64 << 10;

pub trait Text {
    fn read(&self) -> io::Result<Box<dyn Read + '_>>;
}

impl Text for Data {
    fn read(&self) -> io::Result<Box<dyn Read + '_>> {
        self.open()
    }
}

/// A text without the traces of the editor that saved it.
pub struct Cleaned<'a>(pub &'a dyn Text);

impl Text for Cleaned<'_> {
    fn read(&self) -> io::Result<Box<dyn Read + '_>> {
        cleaned(self.0.read()?)
    }
}

/// Some parts of a text, joined.
pub struct Parts<'a> {
    pub whole: &'a dyn Text,
    /// In order, and not overlapping.
    pub kept: Vec<Range<u64>>,
}

impl Parts<'_> {
    /// `cuts` may be in any order, and may overlap.
    pub fn without(&self, cuts: &[Range<u64>]) -> Self {
        let mut cuts = cuts.to_vec();
        cuts.sort_by_key(|cut| cut.start);
        let (mut cuts, mut kept, mut position) = (cuts.into_iter().peekable(), Vec::new(), 0);
        for part in &self.kept {
            position = part.start.max(position);
            while let Some(cut) = cuts.next_if(|cut| cut.start < part.end) {
                kept.extend((position < cut.start).then_some(position..cut.start));
                position = cut.end.max(position);
            }
            kept.extend((position < part.end).then_some(position..part.end));
        }
        Self { whole: self.whole, kept }
    }
}

impl Text for Parts<'_> {
    fn read(&self) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(PartsReader { source: io::BufReader::new(self.whole.read()?), position: 0, kept: &self.kept }))
    }
}

struct PartsReader<'a, R> {
    source: R,
    position: u64,
    kept: &'a [Range<u64>],
}

impl<R: Read> Read for PartsReader<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(part) = self.kept.first() {
            let gap = part.start.saturating_sub(self.position);
            self.position += io::copy(&mut self.source.by_ref().take(gap), &mut io::sink())?;
            if self.position < part.end && !part.is_empty() {
                let count = self.source.by_ref().take(part.end - self.position).read(buffer)?;
                self.position += count as u64;
                return Ok(count);
            }
            self.kept = &self.kept[1..];
        }
        Ok(0)
    }
}

pub fn start(text: &dyn Text, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    text.read()?.take(count as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn length(text: &dyn Text) -> io::Result<u64> {
    io::copy(&mut text.read()?, &mut io::sink())
}

/// The first lines and, unless the text is long, the last.
pub fn excerpt(text: &dyn Text) -> io::Result<String> {
    Ok(excerpt_of(&start(text, MAX_EXCERPT_SOURCE)?))
}

fn excerpt_of(bytes: &[u8]) -> String {
    const LINES: usize = 10;
    if bytes.len() >= MAX_EXCERPT_SOURCE || bytes.lines().count() <= 2 * LINES {
        return text::head(bytes, 2 * LINES);
    }
    text::head(bytes, LINES) + text::tail(bytes, LINES).trim_start_matches('…')
}

/// If a line that was not found would seem to be there, both texts are spelled out.
pub fn failed_search(output: &dyn Text, answer: &dyn Text) -> io::Result<FailedSearch> {
    let (output, answer) = (start(output, MAX_EXCERPT_SOURCE)?, start(answer, MAX_EXCERPT_SOURCE)?);
    let shown = FailedSearch { wanted: excerpt_of(&answer), text: excerpt_of(&output) };
    let seen = text::appearance(&shown.text);
    let seems_there = |line: &[u8]| !output.contains_str(line) && seen.contains(&text::appearance(text::head(line, 1)));
    if !answer.lines().take(20).map(<[u8]>::trim_ascii).any(seems_there) {
        return Ok(shown);
    }
    let spelled = |bytes: &[u8]| excerpt_of(&bstr::join("\n", bytes.lines().map(text::spelled_out)));
    Ok(FailedSearch { wanted: spelled(&answer), text: spelled(&output) })
}
