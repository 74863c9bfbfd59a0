//! Reference solver, generator and validator for two maze problems, HDU 1180 and HDU 2102.
//!
//! ```
//! use solver::Problem;
//!
//! let mut answers = Vec::new();
//! Problem::Hdu1180.solve("1 3\nS|T\n".as_bytes(), &mut answers)?;
//! assert_eq!(answers, b"2\n");
//! # Ok::<(), solver::Error>(())
//! ```
//!
//! Each problem is one module that implements `Maze`. Everything else is shared.

mod error;
mod explain;
mod generate;
mod grid;
mod hdu1180;
mod hdu2102;
mod maze;
mod random;
mod scanner;
mod search;
mod validate;

use std::io::{BufRead, Write};

pub use error::Error;
use hdu1180::Staircases;
use hdu2102::Rescue;

/// A problem that this crate can solve.
///
/// The methods write in small pieces, so give them a buffered writer.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
#[non_exhaustive]
pub enum Problem {
    /// Shifting staircases: the fewest minutes from `S` to `T`, or -1.
    Hdu1180,
    /// Two-floor rescue: whether `P` can be reached in time.
    Hdu2102,
}

impl Problem {
    /// Writes one answer a maze. On bad input, the mazes before it have been answered.
    pub fn solve(self, input: impl BufRead, output: impl Write) -> Result<(), Error> {
        match self {
            Self::Hdu1180 => maze::solve::<Staircases>(input, output),
            Self::Hdu2102 => maze::solve::<Rescue>(input, output),
        }
    }

    /// Draws a shortest route through each maze and lists its steps, for people to read.
    pub fn explain(self, input: impl BufRead, output: impl Write) -> Result<(), Error> {
        match self {
            Self::Hdu1180 => explain::explain::<Staircases>(input, output),
            Self::Hdu2102 => explain::explain::<Rescue>(input, output),
        }
    }

    /// Checks that the input keeps every promise of the statement, its exact layout included.
    pub fn validate(self, input: impl BufRead) -> Result<(), Error> {
        match self {
            Self::Hdu1180 => validate::validate::<Staircases>(input),
            Self::Hdu2102 => validate::validate::<Rescue>(input),
        }
    }

    /// Writes a legal input that depends only on `seed` and `size`.
    ///
    /// `size` is clamped to between 1 (tiny mazes) and 100 (the statement's maximum).
    pub fn generate(self, seed: u64, size: u8, output: impl Write) -> Result<(), Error> {
        match self {
            Self::Hdu1180 => generate::generate::<Staircases>(seed, size, output),
            Self::Hdu2102 => generate::generate::<Rescue>(seed, size, output),
        }
        .map_err(Error::Write)
    }
}
