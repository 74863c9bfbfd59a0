//! Rewrites Python in the form that [`super::source`] reads: with braces, semicolons and a function `main`.
//!
//! Python is run unbuffered, so only a program that opens its own output stream can leave a prompt unflushed.

use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::source::{ANY, PLACEHOLDER, pattern};

static OPENS_STREAM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"TextIOWrapper|BufferedWriter|open\s*\(|stdout\s*=|reconfigure"));
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let string = r#"(?s:""".*?"""|'''.*?''')|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])*'"#;
    pattern(&format!(r"#.*|\\\r?\n|\n[ \t]*|(?i:[rbuf]{{0,2}})({string})|\w+|:=|\S"))
});

/// Empty if no file opens a stream.
pub fn with_braces<'a>(files: impl Iterator<Item = &'a [u8]>) -> Vec<u8> {
    let source = bstr::join("\n", files.map(|file| file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file)));
    if !OPENS_STREAM.is_match(&source) {
        return Vec::new();
    }
    // Each open block has its indent and, if it is a function, the text of the code around it.
    let (mut blocks, mut functions) = (Vec::<(usize, Option<Vec<u8>>)>::new(), Vec::new());
    let mut text = b"main(){".to_vec();
    for (indent, line) in lines(&source).into_iter().chain([(0, Vec::new())]) {
        while let Some((_, outer)) = blocks.pop_if(|(opened_at, _)| *opened_at >= indent) {
            text.push(b'}');
            functions.extend(outer.map(|outer| std::mem::replace(&mut text, outer)).unwrap_or_default());
        }
        let (head, body) = match split(&line, b":")[..] {
            [head, _, ..] => (head, &line[head.len() + 1..]),
            _ => (&[][..], &line[..]),
        };
        match head {
            [] => {}
            [b"def", name, ..] => {
                blocks.push((indent, Some(std::mem::take(&mut text))));
                write(&[name], &mut text);
                text.extend(b"(){");
            }
            _ => {
                blocks.push((indent, None));
                write(head, &mut text);
                let is_over_input = head[0] == b"for" && head.contains(&&b"stdin"[..]);
                text.extend(if is_over_input { &b"{read();"[..] } else { b"{" });
            }
        }
        for statement in split(body, b";") {
            match statement {
                [b"print", b"(", arguments @ .., b")"] => write_print(arguments, &mut text),
                _ => write(statement, &mut text),
            }
            text.push(b';');
        }
    }
    [functions, text, b"}".into()].concat()
}

/// The indent and the tokens of each line. A line goes on while a bracket is open.
fn lines(source: &[u8]) -> Vec<(usize, Vec<&[u8]>)> {
    let (mut lines, mut indent, mut line, mut depth) = (Vec::new(), 0, Vec::new(), 0);
    for token in TOKEN.find_iter(source).map(|token| token.as_bytes()) {
        depth += depth_change(token);
        match token {
            [b'\n', spaces @ ..] if depth <= 0 => {
                lines.push((std::mem::replace(&mut indent, spaces.len()), std::mem::take(&mut line)));
            }
            [b'\n' | b'#' | b'\\', ..] => {}
            _ => line.push(token),
        }
    }
    lines.into_iter().chain([(indent, line)]).filter(|(_, line)| !line.is_empty()).collect()
}

fn depth_change(token: &[u8]) -> i64 {
    i64::from(matches!(token, b"(" | b"[" | b"{")) - i64::from(matches!(token, b")" | b"]" | b"}"))
}

/// Splits at each `separator` that is in no bracket.
fn split<'a, 'b>(tokens: &'a [&'b [u8]], separator: &[u8]) -> Vec<&'a [&'b [u8]]> {
    let mut depth = 0;
    let is_separator = |token: &&[u8]| {
        depth += depth_change(token);
        depth == 0 && *token == separator
    };
    tokens.split(is_separator).collect()
}

fn write_print(arguments: &[&[u8]], text: &mut Vec<u8>) {
    let (mut values, mut separator, mut end) = (Vec::new(), &[&b"' '"[..]][..], &[&br"'\n'"[..]][..]);
    for argument in split(arguments, b",") {
        match argument {
            [b"file", b"=", .., b"stderr"] => return,
            [b"sep", b"=", value @ ..] => separator = value,
            [b"end", b"=", value @ ..] => end = value,
            [] | [b"file" | b"flush", b"=", ..] => {}
            _ => values.push(argument),
        }
    }
    text.extend(b"write(");
    for (index, value) in values.into_iter().enumerate() {
        write(if index > 0 { separator } else { &[] }, text);
        match value {
            [format, b"%", ..] | [format, b".", b"format", ..] if write_string(format, true, text) => {}
            _ => write(value, text),
        }
    }
    write(end, text);
    text.push(b')');
}

fn write(tokens: &[&[u8]], text: &mut Vec<u8>) {
    for &token in tokens {
        if !write_string(token, matches!(token, [b'f' | b'F', ..]), text) {
            text.extend(match token {
                b"input" | b"raw_input" => &b"read"[..],
                b"main" => b"main_",
                b"stderr" => b"err",
                b"{" => b"(",
                b"}" => b")",
                b"\"" | b"'" | b"`" => b"",
                _ => token,
            });
        }
        text.push(b' ');
    }
}

/// Writes nothing, and returns false, if `token` is no string.
fn write_string(token: &[u8], is_format: bool, text: &mut Vec<u8>) -> bool {
    let Some(quoted @ [quote, .., _]) = token.find_byteset("\"'").map(|at| &token[at..]) else { return false };
    let width = if quoted.len() >= 6 && quoted.starts_with(&[*quote; 3]) { 3 } else { 1 };
    let inner = quoted[width..quoted.len() - width].replace("\\\"", "\"").replace("\"", "\\\"");
    let inner = inner.replace("\r", "").replace("\n", "\\n");
    text.push(b'"');
    text.extend(if is_format { PLACEHOLDER.replace_all(&inner, &[ANY][..]).into_owned() } else { inner });
    text.push(b'"');
    true
}
