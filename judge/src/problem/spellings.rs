//! Reduces a text to forms that stay the same however code, JSON or a statement spells it.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;

/// Shorter words are seldom encoded data.
const MIN_ENCODED: usize = 8;

/// All in lower case.
pub struct Forms {
    /// Each between spaces, without any punctuation.
    pub words: Vec<u8>,
    /// The same, for the numbers alone. Code puts words between them.
    pub numbers: Vec<u8>,
    /// Every character but spaces and those that code puts around strings. A grid is mostly punctuation.
    pub characters: Vec<u8>,
}

impl Forms {
    pub fn of(text: &[u8]) -> Self {
        let text = unescaped(text).to_ascii_lowercase();
        let (mut words, mut numbers) = (vec![b' '], vec![b' ']);
        for word in text.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric()).filter(|it| !it.is_empty()) {
            words.extend_from_slice(word);
            words.push(b' ');
            // Like 7LL.
            if let digits @ 1.. = word.iter().take_while(|byte| byte.is_ascii_digit()).count() {
                numbers.extend_from_slice(&word[..digits]);
                numbers.push(b' ');
            }
        }
        let is_kept = |byte: &u8| *byte > b' ' && !b"\"'`,;+\\[](){}".contains(byte);
        Self { words, numbers, characters: text.into_iter().filter(is_kept).collect() }
    }
}

/// What the words of `text` mean if they are Base64 or hexadecimal, a line for each.
pub fn decoded_words(text: &[u8]) -> Vec<u8> {
    let words = text.split(|byte| !byte.is_ascii_alphanumeric() && !b"+/".contains(byte));
    let decoded = words.filter(|word| word.len() >= MIN_ENCODED).flat_map(|word| {
        let of_hex = word.chunks(2).map(|pair| u8::try_from(hexadecimal(pair)?).ok()).collect();
        [of_hex, STANDARD_NO_PAD.decode(word).ok()]
    });
    decoded.flatten().filter(|bytes| str::from_utf8(bytes).is_ok()).collect::<Vec<_>>().join(&b'\n')
}

fn hexadecimal(digits: &[u8]) -> Option<u32> {
    u32::from_str_radix(str::from_utf8(digits).ok()?, 16).ok()
}

/// With `\n`, `\x41`, `\u00e9` and HTML's line breaks replaced by what they stand for.
fn unescaped(text: &[u8]) -> Vec<u8> {
    let (mut plain, mut at) = (Vec::with_capacity(text.len()), 0);
    while at < text.len() {
        let code = |count| text.get(at + 2..at + 2 + count).and_then(hexadecimal);
        at += match &text[at..] {
            [b'\\', b'n' | b'r' | b't', ..] => {
                plain.push(b'\n');
                2
            }
            [b'<', b'b', b'r', b'>' | b'/' | b' ', ..] => {
                plain.push(b'\n');
                4
            }
            [b'\\', b'x', ..] if let Some(byte) = code(2) => {
                plain.push(byte as u8);
                4
            }
            [b'\\', b'u', ..] if let Some(character) = code(4).and_then(char::from_u32) => {
                plain.extend_from_slice(character.to_string().as_bytes());
                6
            }
            _ => {
                plain.push(text[at]);
                1
            }
        };
    }
    plain
}
