//! Cuts an FPS file into its items. Each is parsed only when it is opened, so a fault in one spoils no other.

use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;
use std::sync::LazyLock;

use bstr::ByteSlice;
use encoding_rs::{Encoding, UTF_8};
use regex::bytes::Regex;

use crate::base::files::{self, shown};
use crate::base::regex;
use crate::model::{ByteSize, Context, Error, Result};

/// How far into a file its kind is looked for.
pub const START: u64 = 8 << 10;
const MAX_SIZE: ByteSize = ByteSize::mib(1024);
const MAX_ITEMS: usize = 20_000;
const MAX_DEPTH: usize = 64;

pub fn is_fps(file: &Path) -> bool {
    file.extension().is_some_and(|end| end.eq_ignore_ascii_case("xml")) && starts_as_fps(&files::start_of(file, START))
}

pub fn starts_as_fps(start: &[u8]) -> bool {
    regex(r"<(!DOCTYPE\s+)?fps[\s>]").is_some_and(|pattern| pattern.is_match(start))
}

pub struct Items {
    bytes: Vec<u8>,
    encoding: &'static Encoding,
    /// Each with how deeply its elements are nested.
    items: Vec<(Range<usize>, usize)>,
    pub is_cut_short: bool,
}

impl Items {
    pub fn read(file: &Path) -> Result<Self> {
        static PIECE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"(?s-u)<!\[CDATA\[|<!--|<[^<>]*>").expect("a constant"));
        let fault = |cause: String| Error::in_file(shown(file), cause);
        let (opened, mut bytes) = (File::open(file).in_file(shown(file))?, Vec::new());
        if opened.metadata().is_ok_and(|found| found.len() > MAX_SIZE.0) {
            return Err(fault(format!("an FPS file may have at most {MAX_SIZE}; export fewer problems at a time")));
        }
        files::decoded(opened).read_to_end(&mut bytes).in_file(shown(file))?;
        let (mut items, mut is_open, mut is_cut_short) = (Vec::<(Range<usize>, usize)>::new(), false, true);
        let (mut at, mut depth) = (0, 0usize);
        while let Some(found) = PIECE.find_at(&bytes, at) {
            let (piece, after) = (found.as_bytes(), found.end());
            let past = |end: &str| bytes[after..].find(end).map_or(bytes.len(), |offset| after + offset + end.len());
            let name = piece[1..].split(|byte| byte.is_ascii_whitespace() || *byte == b'>').next().unwrap_or_default();
            at = match piece {
                b"<![CDATA[" => past("]]>"),
                b"<!--" => past("-->"),
                _ => after,
            };
            match name {
                b"item" | b"item/" if items.len() == MAX_ITEMS => {
                    return Err(fault(format!("an FPS file may have at most {MAX_ITEMS} problems; export fewer")));
                }
                b"item" | b"item/" => {
                    items.push((found.range(), 0));
                    (is_open, depth) = (!piece.ends_with(b"/>"), 0);
                }
                b"/fps" => (is_open, is_cut_short) = (false, false),
                [b'/', ..] => depth = depth.saturating_sub(1),
                [b'!' | b'?', ..] => {}
                // A `>` within quotes is no end of a tag, whatever stands before it.
                _ => depth += usize::from(!piece.ends_with(b"/>") || has_open_quote(piece)),
            }
            if let Some((range, deepest)) = items.last_mut().filter(|_| is_open) {
                (range.end, *deepest, is_open) = (at, depth.max(*deepest), name != b"/item");
            }
        }
        if items.is_empty() {
            return Err(fault("this FPS file has no <item>; export the problems again".into()));
        }
        let declared =
            regex(r#"\A\s*<\?xml[^>]*encoding\s*=\s*["']([\w-]+)"#).and_then(|it| it.captures(&bytes)?.get(1));
        // An editor that saves as UTF-8 leaves the declaration as it was.
        let encoding = declared.and_then(|label| Encoding::for_label(label.as_bytes())).filter(|_| !bytes.is_utf8());
        Ok(Self { encoding: encoding.map_or(UTF_8, Encoding::output_encoding), bytes, items, is_cut_short })
    }

    pub fn count(&self) -> usize {
        self.items.len()
    }

    /// The XML of one item. It lacks the file's DTD, so no entity is ever expanded.
    pub fn text(&self, index: usize) -> Result<std::borrow::Cow<'_, str>, String> {
        let (range, depth) = &self.items[index];
        if *depth > MAX_DEPTH {
            return Err(format!("its elements are nested more than {MAX_DEPTH} deep; put HTML in CDATA"));
        }
        let text = self.encoding.decode_without_bom_handling_and_without_replacement(&self.bytes[range.clone()]);
        text.ok_or_else(|| format!("it is not {}; save the file as UTF-8", self.encoding.name()))
    }
}

fn has_open_quote(tag: &[u8]) -> bool {
    let step = |open: Option<u8>, byte: &u8| match open {
        None => b"\"'".contains(byte).then_some(*byte),
        Some(quote) => (quote != *byte).then_some(quote),
    };
    tag.iter().fold(None, step).is_some()
}
