//! What counts as equal. Each compare mode is one setting of these rules.

use crate::model::CompareMode;

/// Texts are split into tokens at whitespace. A wrong token is WA; wrong whitespace alone is PE.
#[derive(Debug, Clone, Copy, Default)]
pub struct Rules {
    pub layout: Layout,
    /// ASCII letters match in either case.
    pub ignore_case: bool,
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

/// Meeting either bound is enough.
#[derive(Debug, Clone, Copy)]
pub struct Tolerance {
    pub absolute: f64,
    pub relative: f64,
    /// Added to both bounds, so that rounding to binary cannot fail an error of exactly the bound.
    pub slack: f64,
}

impl Tolerance {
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
            CompareMode::Lines => Self { layout: Layout::Lines, ..Self::default() },
            CompareMode::Tokens => Self::default(),
            CompareMode::Exact => Self { layout: Layout::Exact, ..Self::default() },
            CompareMode::Float(bound) => Self {
                tolerance: Some(Tolerance { absolute: bound, relative: bound, slack: 1e-15 }),
                ..Self::default()
            },
            CompareMode::Icpc(flags) => Self {
                layout: if flags.space_change_sensitive { Layout::Exact } else { Layout::Free },
                ignore_case: !flags.case_sensitive,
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
