//! What counts as equal. Each compare mode is one setting of these rules.

use crate::model::CompareMode;

/// Texts are split into tokens at whitespace. A wrong token is WA; wrong whitespace alone is PE.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rules {
    pub layout: Layout,
    pub letter_case: LetterCase,
    /// Without one, numbers compare as text.
    pub tolerance: Option<Tolerance>,
}

/// How much of the whitespace must match.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Layout {
    #[default]
    Free,
    /// All but that at the end of a line or of the text.
    Lines,
    Exact,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum LetterCase {
    #[default]
    Matters,
    /// As in ICPC's default validator.
    IgnoredInAscii,
    Ignored,
}

/// One form for both cases of a letter. Going through the capital also joins the two forms of the Greek sigma.
pub fn fold_case(letter: char) -> char {
    if letter.is_ascii() {
        return letter.to_ascii_lowercase();
    }
    let mut capitals = letter.to_uppercase();
    let capital = if capitals.len() == 1 { capitals.next().unwrap_or(letter) } else { letter };
    capital.to_lowercase().next().unwrap_or(letter)
}

/// Meeting either bound is enough.
#[derive(Debug, Clone, Copy)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// Added to both bounds, so that rounding to binary cannot fail an error of exactly the bound.
    pub slack: f64,
}

impl Tolerance {
    /// An absolute or relative error of at most `bound`.
    pub fn within(bound: f64) -> Self {
        Self { absolute: bound, relative: bound, slack: 1e-15 }
    }

    pub fn accepts(&self, output: &[u8], answer: &[u8]) -> bool {
        let (Some(output), Some(answer)) = (decimal(output), decimal(answer)) else { return false };
        let error = (output - answer).abs();
        error <= self.absolute + self.slack || error <= (self.relative + self.slack) * answer.abs()
    }
}

/// Besides decimals, Rust parses only spellings of infinity and NaN.
fn decimal(token: &[u8]) -> Option<f64> {
    str::from_utf8(token).ok()?.parse().ok().filter(|number: &f64| number.is_finite())
}

impl From<CompareMode> for Rules {
    fn from(mode: CompareMode) -> Self {
        match mode {
            CompareMode::Lines | CompareMode::Unordered => Self { layout: Layout::Lines, ..Self::default() },
            // A searching mode comes here only with a blank answer.
            CompareMode::Tokens | CompareMode::Contains | CompareMode::Numbers(_) | CompareMode::Regex => {
                Self::default()
            }
            CompareMode::Exact | CompareMode::Course(_) | CompareMode::Contest(_) => {
                Self { layout: Layout::Exact, ..Self::default() }
            }
            CompareMode::Float(bound) => Self { tolerance: Some(Tolerance::within(bound)), ..Self::default() },
            CompareMode::Icpc(flags) => Self {
                layout: if flags.space_change_sensitive { Layout::Exact } else { Layout::Free },
                letter_case: if flags.case_sensitive { LetterCase::Matters } else { LetterCase::IgnoredInAscii },
                tolerance: flags.absolute_tolerance.or(flags.relative_tolerance).map(|_| Tolerance {
                    absolute: flags.absolute_tolerance.unwrap_or(0.0),
                    relative: flags.relative_tolerance.unwrap_or(0.0),
                    slack: 0.0,
                }),
            },
        }
    }
}

/// C's `isspace`, which unlike Rust's includes the vertical tab.
pub fn is_space(byte: u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn is_blank(bytes: &[u8]) -> bool {
    bytes.iter().copied().all(is_space)
}
