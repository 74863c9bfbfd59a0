//! Holds an input to its statement.
//!
//! Each maze is read forgivingly, written out again and compared with the original text. So the
//! strict layout needs no second parser, and is by construction the one that the generator writes.

use std::io::Read;
use std::str::SplitInclusive;

use crate::error::{Error, quote};
use crate::grid::Shape;
use crate::maze::{Maze, Mazes};

const MAX_INPUT_MIB: usize = 256;

pub fn validate<M: Maze>(input: impl Read) -> Result<(), Error> {
    let bytes = read_whole(input)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut layout = Layout { lines: text.split_inclusive('\n'), next_line: 1 };
    let mut mazes = Mazes::<M, _>::open(bytes.as_slice())?;
    if let Some(count) = mazes.announced() {
        layout.expect(&format!("{count}\n"))?;
    }
    let mut any_maze = false;
    while let Some(maze) = mazes.read()? {
        any_maze = true;
        let header_line = layout.next_line;
        layout.expect(&maze.to_string())?;
        check_size(maze.grid().shape, M::MAX_SIDE, header_line)?;
        maze.check_promises(header_line)?;
    }
    if !any_maze {
        return Err(Error::at(1, "the input has no maze; add at least one"));
    }
    layout.expect_end()
}

fn read_whole(input: impl Read) -> Result<Vec<u8>, Error> {
    const MAX_BYTES: usize = MAX_INPUT_MIB << 20;
    let mut bytes = Vec::new();
    let mut limited = input.take(MAX_BYTES as u64 + 1);
    limited.read_to_end(&mut bytes).map_err(Error::Read)?;
    if bytes.len() > MAX_BYTES {
        let line = 1 + bytes.iter().filter(|&&byte| byte == b'\n').count();
        let message = format!("the input is longer than {MAX_INPUT_MIB} MiB; split it into files");
        return Err(Error::at(line, message));
    }
    Ok(bytes)
}

fn check_size(Shape { rows, columns }: Shape, max_side: usize, line: usize) -> Result<(), Error> {
    if rows.max(columns) > max_side {
        let message = format!("this maze is {rows} by {columns}; keep both sides within {max_side}");
        return Err(Error::at(line, message));
    }
    Ok(())
}

/// The part of the original text that has not been compared yet.
struct Layout<'a> {
    lines: SplitInclusive<'a, char>,
    next_line: usize,
}

impl Layout<'_> {
    fn expect(&mut self, text: &str) -> Result<(), Error> {
        for expected in text.split_inclusive('\n') {
            let found = self.lines.next().unwrap_or_default();
            if found != expected {
                let (expected, found) = (quote(expected), quote(found));
                let message = format!(
                    "expected {expected}, found {found}; lay the input out exactly as the \
                     statement does, and end every line with LF alone"
                );
                return Err(Error::at(self.next_line, message));
            }
            self.next_line += 1;
        }
        Ok(())
    }

    fn expect_end(mut self) -> Result<(), Error> {
        match self.lines.next() {
            Some(extra) => {
                let message = format!("{} follows the last maze; remove it", quote(extra));
                Err(Error::at(self.next_line, message))
            }
            None => Ok(()),
        }
    }
}
