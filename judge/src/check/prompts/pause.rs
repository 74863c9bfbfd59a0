//! What a program had just printed each time that it waited for input.

use std::io::{self, BufRead, BufReader, Read};
use std::ops::Range;

use crate::check::text::Text;
use crate::sandbox::Reads;

/// How much of a line's end is kept, to tell whether it is a prompt.
const LINE_END_BYTES: usize = 200;

/// The end of what was printed between one read and the next.
pub struct Pause {
    /// The start of the last whole line, or of `unfinished` if there is none.
    pub last_line: u64,
    pub unfinished: Range<u64>,
    /// It ends as prompts do, or as the text before the first read did.
    pub is_like_prompt: bool,
    /// No line was typed after it, only the end of the input.
    pub is_at_end: bool,
}

/// Reads with nothing printed between them share one pause.
pub fn pauses(output: &dyn Text, reads: &Reads) -> io::Result<Vec<Pause>> {
    let mut source = BufReader::new(output.read()?);
    let (mut pauses, mut first_line, mut position) = (Vec::<Pause>::new(), None, 0);
    for at in reads.lines.iter().copied().chain(reads.end) {
        if pauses.last().is_some_and(|last| last.unfinished.end == at) {
            continue;
        }
        let (mut last_line, mut line_start, mut line_end) = (position, position, Vec::new());
        let mut printed = source.by_ref().take(at.saturating_sub(position));
        while let ahead @ [_, ..] = printed.fill_buf()? {
            let piece = memchr::memchr(b'\n', ahead).map_or(ahead, |newline| &ahead[..=newline]);
            if position == line_start {
                line_end.clear();
            }
            line_end.extend(piece);
            line_end.drain(..line_end.len().saturating_sub(LINE_END_BYTES));
            position += piece.len() as u64;
            if piece.ends_with(b"\n") {
                (last_line, line_start) = (line_start, position);
            }
            let count = piece.len();
            printed.consume(count);
        }
        let is_like_prompt =
            ends_like_prompt(&line_end) || *first_line.get_or_insert_with(|| line_end.clone()) == line_end;
        first_line.get_or_insert(line_end);
        let is_at_end = reads.lines.last().is_none_or(|&last| last < at);
        pauses.push(Pause { last_line, unfinished: line_start..position, is_like_prompt, is_at_end });
    }
    Ok(pauses)
}

pub fn ends_like_prompt(line: &[u8]) -> bool {
    matches!(line.trim_ascii_end(), [.., b':' | b'?' | b'>'])
}
