//! Makes a new input from an old one, knowing nothing of the problem. The validator decides whether it is legal.

use fastrand::Rng;

use super::shrink::dimensions::{drop_counted, repeat_counted};
use super::shrink::document::{Document, Edit, Edits, Token, is_number};

/// A structural edit is picked among this many of the likeliest.
const MAX_CHOICES: usize = 24;

pub fn varied(input: &[u8], random: &mut Rng) -> Vec<u8> {
    (0..random.usize(1..=2)).fold(input.to_vec(), |bytes, _| {
        let document = Document::new(bytes);
        document.edited(edit(&document, random).unwrap_or_default())
    })
}

fn edit(document: &Document, random: &mut Rng) -> Option<Edit> {
    let one_of = |edits: Edits, random: &mut Rng| random.choice(edits.take(MAX_CHOICES).collect::<Vec<_>>());
    match random.u8(..10) {
        0 | 1 => one_of(repeat_counted(document), random),
        2 => one_of(drop_counted(document), random),
        _ => {
            let (tokens, style) = (some_tokens(document, random)?, Style::pick(document, random));
            Some(tokens.into_iter().map(|token| (token.clone(), style.changed(document.text(token), random))).collect())
        }
    }
}

/// One token, a line, or one column or all of the lines of one shape. The first line often holds only counts.
fn some_tokens<'a>(document: &'a Document, random: &mut Rng) -> Option<Vec<&'a Token>> {
    let line = random.choice(&document.lines)?;
    let column = random.choice(0..line.tokens.len())?;
    let alike = document.lines.iter().filter(|other| other.shape() == line.shape());
    let alike = alike.filter(|other| other.span.start > 0 || line.span.start == 0);
    Some(match random.u8(..5) {
        0 | 1 => vec![&line.tokens[column]],
        2 => line.tokens.iter().collect(),
        3 => alike.map(|other| &other.tokens[column]).collect(),
        _ => alike.flat_map(|other| &other.tokens).collect(),
    })
}

/// How one edit changes all its tokens.
struct Style {
    kind: u8,
    /// The range of new numbers.
    least: f64,
    most: f64,
    /// Those of the input's words.
    characters: Vec<u8>,
    numbers: Vec<f64>,
}

impl Style {
    fn pick(document: &Document, random: &mut Rng) -> Self {
        let texts = || document.tokens().map(|token| document.text(token));
        let numbers: Vec<_> = texts().filter_map(number).collect();
        let near = random.choice(&numbers).map_or(10.0, |number| number.abs());
        let most = [near, near, 3.0, 10.0, 10_f64.powi(random.i32(1..=9))][random.usize(..5)];
        let is_signed = random.u8(..8) < if numbers.iter().any(|&number| number < 0.0) { 6 } else { 1 };
        let least = if is_signed { -most } else { f64::from(random.u8(..2)) };
        let characters =
            texts().filter(|text| number(text).is_none()).flatten().copied().filter(u8::is_ascii).collect();
        Self { kind: random.u8(..8), least, most, characters, numbers }
    }

    fn changed(&self, text: &[u8], random: &mut Rng) -> Vec<u8> {
        let Some(old) = number(text) else {
            let odds = [2, text.len()][usize::from(self.kind % 2)].max(1);
            let changed =
                |&old: &u8| *random.choice(&self.characters).filter(|_| random.usize(..odds) == 0).unwrap_or(&old);
            return text.iter().map(changed).collect();
        };
        let new = match self.kind {
            0 | 1 => old + f64::from(random.i8(-2..=2)),
            2 => random.choice(&self.numbers).map_or(old, |other| *other),
            3 => [self.least, self.most][random.usize(..2)],
            4 => old * 2.0 * random.f64(),
            _ => self.least + (self.most - self.least) * random.f64(),
        };
        let decimals = text.iter().rev().position(|&byte| byte == b'.').unwrap_or(0);
        let written = format!("{new:.decimals$}");
        let is_zero = written.bytes().all(|byte| b"-0.".contains(&byte));
        written.trim_start_matches(|sign| is_zero && sign == '-').into()
    }
}

/// A token like `0110` is a row of digits, and no number.
fn number(text: &[u8]) -> Option<f64> {
    let is_row = text.len() > 18 || matches!(text, [b'0', b'0'..=b'9', ..]);
    str::from_utf8(text).ok().filter(|_| is_number(text) && !is_row)?.parse().ok()
}
