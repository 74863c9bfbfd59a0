//! The words of dates in many languages: months, weekdays and the halves of the day.

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// By their codes, like `pl`.
pub type Languages = BTreeSet<&'static str>;
pub type Meanings = Vec<(&'static str, Meaning)>;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    /// From 1.
    Month(i8),
    /// Monday is 0.
    Weekday(i8),
    BeforeNoon,
    AfterNoon,
    /// It changes nothing, like the `at` before a time.
    Filler,
}

const MAX_WORDS_IN_NAME: usize = 4;
const MIN_ABBREVIATION: usize = 3;
/// The zeros of Arabic, Persian, Devanagari, Bengali, Thai and Burmese.
const ZEROS: [u32; 6] = [0x660, 0x6f0, 0x966, 0x9e6, 0xe50, 0x1040];

/// By a name's [`words`], with a space between them.
static NAMES: LazyLock<HashMap<String, Meanings>> = LazyLock::new(|| {
    let mut names = HashMap::<_, Meanings>::new();
    for row in include_str!("date_words.tsv").lines().filter(|row| !row.starts_with('#')) {
        let Some((language, cells)) = row.split_once('\t') else { continue };
        let others = [Meaning::BeforeNoon, Meaning::AfterNoon, Meaning::Filler];
        let meanings = (1..=12).map(Meaning::Month).chain((0..7).map(Meaning::Weekday)).chain(others);
        for (cell, meaning) in cells.split('\t').zip(meanings) {
            for name in plain(cell).split('|') {
                names.entry(words(name).join(" ")).or_default().push((language, meaning));
            }
        }
    }
    names
});

/// In lower case, with ASCII digits, and without accents or marks of direction.
pub fn plain(text: &str) -> String {
    let is_dropped = |c: &char| matches!(c, '\u{300}'..='\u{36f}' | '\u{200c}'..='\u{200f}' | '\u{61c}');
    let digit = |c: char| ZEROS.iter().find_map(|zero| char::from_digit(u32::from(c).checked_sub(*zero)?, 10));
    text.trim().nfkd().filter(|c| !is_dropped(c)).map(|c| digit(c).unwrap_or(c)).collect::<String>().to_lowercase()
}

/// Chinese and Japanese have no spaces, so each of their characters is a word.
fn words(text: &str) -> Vec<&str> {
    let is_ideograph = |c: char| ('\u{4e00}'..='\u{9fff}').contains(&c);
    let runs = text.split(|c: char| !c.is_alphabetic() && !is_combining_mark(c));
    runs.flat_map(|run| run.split_inclusive(is_ideograph)).collect()
}

/// What each name in a [`plain`] text may mean, in order. An unknown word has no meanings.
pub fn meanings(text: &str) -> Vec<&'static [(&'static str, Meaning)]> {
    let (words, mut all) = (words(text), Vec::new());
    let mut rest = &words[..];
    while !rest.is_empty() {
        let named = |count| Some((count, &NAMES.get(&rest[..count].join(" "))?[..]));
        let (count, meanings) = (1..=rest.len().min(MAX_WORDS_IN_NAME)).rev().find_map(named).unwrap_or((1, &[]));
        all.push(meanings);
        rest = &rest[count..];
    }
    all
}

/// The month that a [`plain`] text names, in each language in which it does. The last name counts.
pub fn months(text: &str) -> Vec<(&'static str, i8)> {
    let month = |&(language, meaning): &(&'static str, Meaning)| match meaning {
        Meaning::Month(month) => Some((language, month)),
        _ => None,
    };
    let named = meanings(text).into_iter().map(|name| Vec::from_iter(name.iter().filter_map(month)));
    named.rev().find(|months| !months.is_empty()).unwrap_or_else(|| match words(text)[..] {
        // Systems abbreviate in their own ways.
        [.., start] if start.chars().count() >= MIN_ABBREVIATION => {
            let longer = NAMES.iter().filter(|(name, _)| name.starts_with(start) && !name.contains(' '));
            longer.flat_map(|(_, meanings)| meanings).filter_map(month).collect()
        }
        _ => Vec::new(),
    })
}

/// The last word of a text.
pub fn last_word(text: &str) -> &str {
    words(text).pop().unwrap_or_default()
}
