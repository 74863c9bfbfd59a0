//! An input as lines of tokens, and the edits that can be made to it.

use std::ops::Range;

/// Replacements of byte ranges, in any order. One that overlaps an earlier range is left out.
pub type Edit = Vec<(Range<usize>, Vec<u8>)>;
pub type Edits<'a> = Box<dyn Iterator<Item = Edit> + Send + 'a>;

pub type Token = Range<usize>;

pub struct Document {
    pub bytes: Vec<u8>,
    pub lines: Vec<Line>,
}

pub struct Line {
    /// With its line break.
    pub span: Range<usize>,
    pub tokens: Vec<Token>,
    pub is_numeric: bool,
}

impl Line {
    /// Lines of one list are usually alike in this.
    pub fn shape(&self) -> (usize, bool) {
        (self.tokens.len(), self.is_numeric)
    }

    /// Removes some tokens, with the space on one side of them.
    pub fn without_tokens(&self, dropped: Range<usize>) -> (Range<usize>, Vec<u8>) {
        let (first, last) = (&self.tokens[dropped.start], &self.tokens[dropped.end - 1]);
        let span = match (self.tokens.get(dropped.end), dropped.start.checked_sub(1)) {
            (Some(next), _) => first.start..next.start,
            (None, Some(previous)) => self.tokens[previous].end..last.end,
            (None, None) => first.start..last.end,
        };
        (span, Vec::new())
    }
}

impl Document {
    pub fn new(bytes: Vec<u8>) -> Self {
        let mut lines = Vec::new();
        let mut start = 0;
        for text in bytes.split_inclusive(|&byte| byte == b'\n') {
            let mut tokens = Vec::new();
            let mut at = start;
            for word in text.split(u8::is_ascii_whitespace) {
                tokens.extend((!word.is_empty()).then_some(at..at + word.len()));
                at += word.len() + 1;
            }
            let is_numeric = tokens.iter().all(|token| is_number(&bytes[token.clone()]));
            lines.push(Line { span: start..start + text.len(), tokens, is_numeric });
            start += text.len();
        }
        Self { bytes, lines }
    }

    pub fn text(&self, token: &Token) -> &[u8] {
        &self.bytes[token.clone()]
    }

    pub fn tokens(&self) -> impl Iterator<Item = &Token> + Send {
        self.lines.iter().flat_map(|line| &line.tokens)
    }

    /// A token like `0110` is a row of digits, and not an integer.
    pub fn integer(&self, token: &Token) -> Option<i64> {
        let text = self.text(token);
        str::from_utf8(text).ok()?.parse().ok().filter(|value: &i64| value.to_string().as_bytes() == text)
    }

    /// An integer that could be the number of something in this input.
    pub fn count(&self, token: &Token) -> Option<usize> {
        self.integer(token)?.try_into().ok().filter(|&count| count <= self.bytes.len())
    }

    pub fn lowered(&self, token: &Token, by: usize) -> (Range<usize>, Vec<u8>) {
        set(token, self.integer(token).unwrap_or_default().saturating_sub(by as i64))
    }

    pub fn without_lines(&self, dropped: Range<usize>) -> (Range<usize>, Vec<u8>) {
        (self.lines[dropped.start].span.start..self.lines[dropped.end - 1].span.end, Vec::new())
    }

    pub fn edited(&self, mut edit: Edit) -> Vec<u8> {
        edit.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
        let (mut bytes, mut copied) = (Vec::with_capacity(self.bytes.len()), 0);
        for (range, replacement) in edit {
            if range.start >= copied {
                bytes.extend_from_slice(&self.bytes[copied..range.start]);
                bytes.extend(replacement);
                copied = range.end;
            }
        }
        bytes.extend_from_slice(&self.bytes[copied..]);
        // Where blank lines lie between records, dropping the last one leaves a blank line behind.
        let dropped_the_end = copied == self.bytes.len() && !self.bytes.ends_with(b"\n\n");
        while dropped_the_end && bytes.ends_with(b"\n\n") {
            bytes.pop();
        }
        bytes
    }
}

pub fn set(token: &Token, value: i64) -> (Range<usize>, Vec<u8>) {
    (token.clone(), value.to_string().into_bytes())
}

pub fn is_number(text: &[u8]) -> bool {
    let digits = text.strip_prefix(b"-").unwrap_or(text);
    digits.first().is_some_and(u8::is_ascii_digit) && digits.iter().all(|&byte| byte.is_ascii_digit() || byte == b'.')
}

/// The runs of `count` items to try dropping, the longest first: aligned chunks, and then short
/// runs at every offset, since two neighbours may only be able to go together.
pub fn runs(count: usize) -> impl Iterator<Item = Range<usize>> + Send {
    let halves =
        std::iter::successors(Some(count.div_ceil(2)), |size| Some(size.div_ceil(2))).take_while(|&size| size > 2);
    // From the end, because the start of an input more often sets up what follows.
    let chunks =
        halves.flat_map(move |size| (0..count).step_by(size).rev().map(move |start| start..count.min(start + size)));
    let short = [2, 1].into_iter().flat_map(move |size| (size..=count).rev().map(move |end| end - size..end));
    chunks.chain(short)
}

/// How plain a character looks; lower is plainer.
pub fn plainness(byte: u8) -> u8 {
    if byte == b'.' { 0 } else { byte }
}

/// Shorter, or as long and plainer. Every step must be, so shrinking always ends.
pub fn is_simpler(candidate: &[u8], current: &[u8]) -> bool {
    let by_look = || candidate.iter().map(|&byte| plainness(byte)).cmp(current.iter().map(|&byte| plainness(byte)));
    candidate.len().cmp(&current.len()).then_with(by_look).is_lt()
}
