//! Reads numbers and grids a line at a time, forgiving any spacing.
//!
//! Memory grows only with text that has arrived, never with what a header claims.

use std::io::{BufRead, Read};
use std::num::IntErrorKind;

use crate::error::{Error, quote};
use crate::grid::{Cell, Grid, START, Shape};

/// The most cells in one maze, over all its floors.
const MAX_CELLS: usize = 100_000_000;
const MAX_LINE_MIB: usize = 128;

/// What a problem's grid is made of.
pub struct Legend {
    pub floors: usize,
    /// Every character that a cell may hold.
    pub symbols: &'static str,
    pub goal: u8,
}

pub struct Scanner<R> {
    input: R,
    line: String,
    /// How many bytes of `line` have been consumed.
    offset: usize,
    line_number: usize,
}

impl<R: BufRead> Scanner<R> {
    pub fn new(input: R) -> Self {
        Self { input, line: String::new(), offset: 0, line_number: 0 }
    }

    /// An error on the line read last.
    pub fn error(&self, message: impl Into<String>) -> Error {
        Error::at(self.line_number.max(1), message)
    }

    /// Skips blanks and blank lines, and tells whether nothing else is left.
    pub fn at_end(&mut self) -> Result<bool, Error> {
        while self.at_line_end() {
            if !self.next_line()? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Reads a whole number that is not negative. `what` names it in errors.
    pub fn number(&mut self, what: &str) -> Result<usize, Error> {
        if self.at_end()? {
            return Err(self.error(format!("the input ends before {what}; check that the file is complete")));
        }
        let word = self.word();
        let number = word.parse::<usize>().map_err(|cause| {
            let found = quote(word);
            self.error(match cause.kind() {
                IntErrorKind::PosOverflow => format!("{found} is too large for {what}; lower it"),
                _ => format!(
                    "expected {what}, found {found}; write a whole number from 0 up, \
                     or check the size of the maze before"
                ),
            })
        })?;
        self.offset += word.len();
        Ok(number)
    }

    /// Reads the rows that a header has just announced.
    pub fn grid(&mut self, shape: Shape, legend: &Legend) -> Result<Grid, Error> {
        self.check_size(shape, legend.floors)?;
        let header_line = self.line_number;
        let mut symbols = Vec::new();
        let (mut start, mut goal) = (None, None);
        let total_rows = shape.rows * legend.floors;
        for row in 0..total_rows {
            if self.at_end()? {
                return Err(self.error(format!(
                    "the input ends after {row} of the {total_rows} rows that line {header_line} \
                     announces; add the rest or correct the header"
                )));
            }
            let row_start = symbols.len();
            self.row(shape.columns, legend, &mut symbols)?;
            self.note_unique(START, &symbols, row_start, &mut start)?;
            self.note_unique(legend.goal, &symbols, row_start, &mut goal)?;
        }
        let missing = |symbol: u8| {
            let symbol = char::from(symbol);
            Error::at(header_line, format!("this maze has no {symbol}; add one"))
        };
        Ok(Grid {
            shape,
            symbols,
            start: start.ok_or_else(|| missing(START))?,
            goal: goal.ok_or_else(|| missing(legend.goal))?,
        })
    }

    fn check_size(&self, Shape { rows, columns }: Shape, floors: usize) -> Result<(), Error> {
        match rows.saturating_mul(columns).saturating_mul(floors) {
            0 => Err(self.error(format!("a maze of {rows} by {columns} has no cells; make both sides at least 1"))),
            1..=MAX_CELLS => Ok(()),
            _ => {
                Err(self.error(format!("a maze of {rows} by {columns} is too large; keep it within {MAX_CELLS} cells")))
            }
        }
    }

    /// Appends one row. Blanks may split it, but a line break may not, so that a short row is
    /// reported where it is and does not borrow from the next.
    fn row(&mut self, columns: usize, legend: &Legend, symbols: &mut Vec<u8>) -> Result<(), Error> {
        let mut length = 0;
        while length < columns && !self.at_line_end() {
            let word = self.word();
            let is_stray = |c: char| !legend.symbols.chars().any(|symbol| symbol == c);
            if let Some((index, stray)) = word.char_indices().find(|&(_, c)| is_stray(c)) {
                return Err(self.error(format!(
                    "unexpected {stray:?} in column {}; {}",
                    length + index + 1,
                    fix_for_stray(stray, legend)
                )));
            }
            symbols.extend_from_slice(word.as_bytes());
            length += word.len();
            self.offset += word.len();
        }
        if length != columns {
            return Err(
                self.error(format!("this row has length {length}, but the header says {columns}; make them agree"))
            );
        }
        Ok(())
    }

    /// Records where `symbol` is, if the row just read holds it.
    fn note_unique(&self, symbol: u8, symbols: &[u8], row_start: Cell, place: &mut Option<Cell>) -> Result<(), Error> {
        for cell in (row_start..symbols.len()).filter(|&cell| symbols[cell] == symbol) {
            if place.replace(cell).is_some() {
                let symbol = char::from(symbol);
                return Err(self.error(format!("a second {symbol} in this maze; keep only one")));
            }
        }
        Ok(())
    }

    fn word(&self) -> &str {
        let rest = &self.line[self.offset..];
        rest.split(is_blank).next().unwrap_or(rest)
    }

    /// Skips blanks, and tells whether that finished the line.
    fn at_line_end(&mut self) -> bool {
        let rest = self.line[self.offset..].trim_start_matches(is_blank);
        self.offset = self.line.len() - rest.len();
        rest.is_empty()
    }

    /// Returns false at the end of the input.
    fn next_line(&mut self) -> Result<bool, Error> {
        const MAX_BYTES: usize = MAX_LINE_MIB << 20;
        let mut bytes = std::mem::take(&mut self.line).into_bytes();
        bytes.clear();
        self.offset = 0;
        let mut limited = self.input.by_ref().take(MAX_BYTES as u64 + 1);
        if limited.read_until(b'\n', &mut bytes).map_err(Error::Read)? == 0 {
            return Ok(false);
        }
        self.line_number += 1;
        if bytes.len() > MAX_BYTES {
            return Err(
                self.error(format!("this line is longer than {MAX_LINE_MIB} MiB; put each row on a line of its own"))
            );
        }
        self.line = String::from_utf8(bytes)
            .map_err(|_| self.error("this is not UTF-8 text; save the file as UTF-8 or ASCII"))?;
        Ok(true)
    }
}

/// A byte order mark counts as a blank anywhere, since joining files moves it off the first line.
fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

fn fix_for_stray(stray: char, legend: &Legend) -> String {
    match stray {
        '…' => "web pages put it in place of three dots, so write \"...\"".to_owned(),
        _ if stray.is_ascii_digit() => {
            format!("if this line is a header, the maze before lacks rows; otherwise use only {:?}", legend.symbols)
        }
        _ => format!("use only the characters in {:?}", legend.symbols),
    }
}
