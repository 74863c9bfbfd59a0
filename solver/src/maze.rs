//! What a problem must define, and the reading and answering of a whole input.

use std::fmt::Display;
use std::io::{BufRead, Write};
use std::marker::PhantomData;

use crate::error::Error;
use crate::grid::{Cell, Shape};
use crate::random::Random;
use crate::scanner::Scanner;
use crate::search::{Rules, shortest_time};

/// One maze of a problem. `Display` writes it exactly as the statement lays it out.
pub trait Maze: Rules + Display + Sized {
    /// Whether an input opens with its number of mazes. Otherwise they run to its end.
    const COUNTED: bool;
    /// The statement's limit on rows and on columns.
    const MAX_SIDE: usize;

    /// Reads a header and its rows. `None` is a header that ends the input.
    fn read(scanner: &mut Scanner<impl BufRead>) -> Result<Option<Self>, Error>;

    /// The line to print, given the shortest time to the goal.
    fn answer(&self, minutes: Option<usize>) -> impl Display;

    /// The same answer as a phrase, with its reason.
    fn summary(&self, minutes: Option<usize>) -> String;

    /// Words for what a step onto `entered` does, if it is more than a plain step.
    fn remark(&self, entered: Cell) -> Option<&'static str>;

    /// Checks what the statement promises beyond size and layout.
    fn check_promises(&self, header_line: usize) -> Result<(), Error>;

    /// A maze that keeps those promises. `shape` has at least two cells.
    fn random(shape: Shape, random: &mut Random) -> Self;
}

/// Yields an input's mazes one by one, so that memory does not grow with their number.
pub struct Mazes<M, R> {
    scanner: Scanner<R>,
    announced: Option<usize>,
    delivered: usize,
    problem: PhantomData<M>,
}

impl<M: Maze, R: BufRead> Mazes<M, R> {
    pub fn open(input: R) -> Result<Self, Error> {
        let mut scanner = Scanner::new(input);
        let announced = M::COUNTED.then(|| scanner.number("the number of mazes")).transpose()?;
        Ok(Self { scanner, announced, delivered: 0, problem: PhantomData })
    }

    /// The number that the input opens with, if it is of that kind.
    pub fn announced(&self) -> Option<usize> {
        self.announced
    }

    pub fn read(&mut self) -> Result<Option<M>, Error> {
        let delivered = self.delivered;
        match (self.scanner.at_end()?, self.announced) {
            (true, Some(count)) if delivered < count => Err(self.scanner.error(format!(
                "the input ends after {delivered} of {count} mazes; \
                 add the rest or lower the count at the top"
            ))),
            (false, Some(count)) if delivered == count => Err(self.scanner.error(format!(
                "the input goes on, but the count at the top is {count}; \
                 remove the rest or raise the count"
            ))),
            (true, _) => Ok(None),
            (false, _) => {
                self.delivered += 1;
                M::read(&mut self.scanner)
            }
        }
    }
}

pub fn solve<M: Maze>(input: impl BufRead, mut output: impl Write) -> Result<(), Error> {
    let mut mazes = Mazes::<M, _>::open(input)?;
    while let Some(maze) = mazes.read()? {
        writeln!(output, "{}", maze.answer(shortest_time(&maze))).map_err(Error::Write)?;
    }
    Ok(())
}
