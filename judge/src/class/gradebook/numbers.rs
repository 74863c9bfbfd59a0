//! Numbers as an export writes them.

/// A point or a comma.
#[derive(Clone, Copy, PartialEq)]
pub struct DecimalMark(char);

impl DecimalMark {
    /// The mark of the first cell that shows one. Failing that, semicolons separate cells where commas mark decimals.
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a str>, separator: u8) -> Self {
        cells.into_iter().find_map(Self::shown_by).unwrap_or(Self(if separator == b';' { ',' } else { '.' }))
    }

    fn shown_by(cell: &str) -> Option<Self> {
        let (whole, fraction) = cell.split_at(cell.rfind(['.', ','])?);
        let mark = Self(fraction.chars().next()?);
        // Three digits may as well be thousands.
        (fraction.len() != 4 && !whole.is_empty() && mark.read(cell).is_some()).then_some(mark)
    }

    pub fn read(self, cell: &str) -> Option<f64> {
        let (whole, fraction) = cell.split_once(self.0).unwrap_or((cell, "0"));
        let groups: Vec<_> = whole.split(['.', ',', ' ', '\u{a0}', '\u{202f}']).collect();
        let is_digits = |part: &&str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
        let is_number =
            groups.iter().chain([&fraction]).all(is_digits) && groups[1..].iter().all(|group| group.len() == 3);
        format!("{}.{fraction}", groups.concat()).parse().ok().filter(|number: &f64| is_number && number.is_finite())
    }

    pub fn write(self, number: f64) -> String {
        number.to_string().replace('.', &self.0.to_string())
    }
}
