//! Turns untrusted bytes into short text that is safe to show anywhere.

use std::fmt::Write;

use bstr::ByteSlice;
use unicode_normalization::UnicodeNormalization;

/// The most characters of one line that an excerpt keeps.
pub const LINE_WIDTH: usize = 160;

/// One line of text, with invalid bytes, controls and invisible characters spelled out.
/// Applying it twice changes nothing, so reports can apply it to whatever they read.
pub fn visible(bytes: impl AsRef<[u8]>) -> String {
    let mut text = String::new();
    for chunk in <[u8]>::utf8_chunks(bytes.as_ref()) {
        for character in chunk.valid().chars() {
            match character {
                '\n' => text.push_str("\\n"),
                '\r' => text.push_str("\\r"),
                '\t' => text.push_str("\\t"),
                _ if character.is_ascii_control() => _ = write!(text, "\\x{:02X}", character as u32),
                _ if is_invisible(character) => text.extend(character.escape_unicode()),
                _ => text.push(character),
            }
        }
        for byte in chunk.invalid() {
            _ = write!(text, "\\x{byte:02X}");
        }
    }
    text
}

/// Characters that draw nothing, pass for a plain space, reorder text or are illegal in XML.
fn is_invisible(character: char) -> bool {
    character.is_control()
        || (character.is_whitespace() && character != ' ')
        || matches!(character, '\u{ad}' | '\u{61c}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{2069}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// The same for two shown texts that a reader would take for equal.
pub fn appearance(shown: impl AsRef<str>) -> String {
    /// Each character is followed by the plain one that it passes for.
    const TWINS: &str = "· ‐-‒-–-—-−-‘'’'ʼ'′'“\"”\"⁄/∕/∶:‚,∗*∣|ǀ|\
        аaеeоoрpсcуyхxіiјjѕsһhԁdАAВBЕEКKМMНHОOРPСCТTХXІIЈJЅSοoνvΑAΒBΕEΖZΗHΙIΚKΜMΝNΟOΡPΤTΥYΧXɡg";
    let plain = |character: char| match character {
        _ if character.is_ascii() => Some(character),
        '\u{115f}' | '\u{1160}' | '\u{2800}' => Some(' '),
        // These draw nothing, but are usual in emoji and in some scripts, so `visible` leaves them.
        '\u{34f}'
        | '\u{17b4}'
        | '\u{17b5}'
        | '\u{180b}'..='\u{180f}'
        | '\u{206a}'..='\u{206f}'
        | '\u{fe00}'..='\u{fe0f}'
        | '\u{fff0}'..='\u{fffb}'
        | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}' => None,
        _ => TWINS.chars().skip_while(|&twin| twin != character).nth(1).or(Some(character)),
    };
    shown.as_ref().nfkd().filter_map(plain).collect::<String>().trim_end().into()
}

/// Like [`visible`], but all in ASCII and with `\` doubled, so that no two texts give the same.
pub fn spelled_out(bytes: &[u8]) -> String {
    let spell = |it: char| if it.is_ascii() { it.to_string() } else { it.escape_unicode().to_string() };
    visible(bytes.replace("\\", "\\\\")).chars().map(spell).collect()
}

/// `bytes`, with the part that differs from `other` spelled out.
pub fn spelled_against(bytes: &[u8], other: &[u8]) -> Vec<u8> {
    type Character = (usize, usize, char);
    let is_same = |(ours, theirs): &(Character, Character)| bytes[ours.0..ours.1] == other[theirs.0..theirs.1];
    let start = bytes.char_indices().zip(other.char_indices()).take_while(is_same).last().map_or(0, |(it, _)| it.1);
    let from_end = bytes.char_indices().rev().zip(other.char_indices().rev());
    let same_end = from_end.take_while(|pair| pair.0.0.min(pair.1.0) >= start && is_same(pair));
    let end = same_end.last().map_or(bytes.len(), |(it, _)| it.0);
    [&bytes[..start], spelled_out(&bytes[start..end]).as_bytes(), &bytes[end..]].concat()
}

/// Like [`visible`], but line breaks and indentation stay as they are.
pub fn visible_lines(text: impl AsRef<[u8]>) -> String {
    let lines = text.as_ref().lines().map(|line| visible(line.replace("\t", "    ")));
    lines.collect::<Vec<_>>().join("\n")
}

/// The first `width` characters of `bytes`, made visible, with `…` if there were more.
pub fn clipped(bytes: &[u8], width: usize) -> String {
    match bytes.char_indices().nth(width) {
        Some((end, ..)) => visible(&bytes[..end]) + "…",
        None => visible(bytes),
    }
}

/// The first `count` lines, with a last line of `…` if there were more.
pub fn head(bytes: &[u8], count: usize) -> String {
    let mut lines = bytes.lines();
    let mut kept: Vec<_> = lines.by_ref().take(count).map(excerpt_line).collect();
    kept.extend(lines.next().map(|_| "…".to_owned()));
    kept.join("\n")
}

/// A short text whole, so that it can be copied, or else its first lines.
pub fn whole_or_head(bytes: &[u8]) -> String {
    const MAX_WHOLE_LINES: usize = 40;
    const MAX_WHOLE_BYTES: usize = 2 << 10;
    let is_short = bytes.len() < MAX_WHOLE_BYTES && memchr::memchr_iter(b'\n', bytes).count() <= MAX_WHOLE_LINES;
    head(bytes, if is_short { MAX_WHOLE_LINES + 1 } else { 10 })
}

/// The last `count` lines, with a first line of `…` if there were more.
pub fn tail(bytes: &[u8], count: usize) -> String {
    let mut lines = bytes.lines().rev();
    let mut kept: Vec<_> = lines.by_ref().take(count).map(excerpt_line).collect();
    kept.extend(lines.next().map(|_| "…".to_owned()));
    kept.reverse();
    kept.join("\n")
}

fn excerpt_line(line: &[u8]) -> String {
    clipped(&line.replace("\t", "    "), LINE_WIDTH)
}

/// Spaces at the end of a line would otherwise go unseen.
pub fn with_final_spaces_dotted(text: &str) -> String {
    let kept = text.trim_end_matches(' ');
    kept.to_owned() + &"·".repeat(text.len() - kept.len())
}

/// "1 case", "2 cases".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Like `1 hour 30 minutes`.
pub fn exact_span(seconds: i64) -> String {
    let units = [(seconds / 3600, "hour"), (seconds / 60 % 60, "minute"), (seconds % 60, "second")];
    let parts = units.into_iter().filter(|(count, unit)| *count > 0 || seconds <= 0 && *unit == "minute");
    Vec::from_iter(parts.map(|(count, unit)| counted(count.max(0) as usize, unit))).join(" ")
}

/// A command line that a POSIX shell reads back as exactly these words.
pub fn shell_words<S: AsRef<str>>(words: &[S]) -> String {
    let quoter = shlex::Quoter::new().allow_nul(true);
    quoter.join(words.iter().map(AsRef::as_ref)).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hostile_bytes_become_plain_text() {
        let shown = visible(b"\x1b[2J\xff\0a\xc2\xa0\xe2\x80\xae\xe4\xb8\xad");
        assert_eq!(shown, r"\x1B[2J\xFF\x00a\u{a0}\u{202e}中");
        assert_eq!(visible(&shown), shown);
    }

    #[test]
    fn excerpts_mark_their_cuts() {
        assert_eq!(head(b"a\nb\nc\n", 2), "a\nb\n…");
        assert_eq!(tail(b"a\nb\nc\n", 2), "…\nb\nc");
        assert_eq!(clipped("中文字".as_bytes(), 2), "中文…");
    }
}
