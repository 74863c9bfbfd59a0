//! Floors of equal size with a start and a goal: the ground that both problems are set on.

use std::ops::Range;

pub const WALL: u8 = b'*';
pub const FLOOR: u8 = b'.';
pub const START: u8 = b'S';

/// An index into a grid's symbols, which run floor by floor and row by row.
pub type Cell = usize;

#[derive(Clone, Copy)]
pub enum Direction {
    Up,
    Down,
    Left,
    Right,
}

impl Direction {
    pub const ALL: [Self; 4] = [Self::Up, Self::Down, Self::Left, Self::Right];

    pub fn is_vertical(self) -> bool {
        matches!(self, Self::Up | Self::Down)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Up => "up",
            Self::Down => "down",
            Self::Left => "left",
            Self::Right => "right",
        }
    }
}

/// The size of one floor. Neither side is 0.
#[derive(Clone, Copy)]
pub struct Shape {
    pub rows: usize,
    pub columns: usize,
}

impl Shape {
    pub fn area(self) -> usize {
        self.rows * self.columns
    }

    pub fn floor_of(self, cell: Cell) -> usize {
        cell / self.area()
    }

    pub fn row_of(self, cell: Cell) -> usize {
        cell / self.columns % self.rows
    }

    pub fn column_of(self, cell: Cell) -> usize {
        cell % self.columns
    }

    /// The cells of each row of `floor`, from the top.
    pub fn rows_on(self, floor: usize) -> impl Iterator<Item = Range<Cell>> {
        (0..self.rows).map(move |row| {
            let first = floor * self.area() + row * self.columns;
            first..first + self.columns
        })
    }

    /// The next cell on the same floor, or `None` at the edge.
    pub fn neighbour(self, cell: Cell, direction: Direction) -> Option<Cell> {
        match direction {
            Direction::Up => (self.row_of(cell) > 0).then(|| cell - self.columns),
            Direction::Down => (self.row_of(cell) + 1 < self.rows).then(|| cell + self.columns),
            Direction::Left => (self.column_of(cell) > 0).then(|| cell - 1),
            Direction::Right => (self.column_of(cell) + 1 < self.columns).then(|| cell + 1),
        }
    }
}

pub struct Grid {
    pub shape: Shape,
    /// One ASCII character a cell, as in the input.
    pub symbols: Vec<u8>,
    pub start: Cell,
    pub goal: Cell,
}

impl Grid {
    pub fn floors(&self) -> usize {
        self.symbols.len() / self.shape.area()
    }
}

/// The rows as an input holds them, with a blank line between floors.
impl std::fmt::Display for Grid {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        for floor in 0..self.floors() {
            if floor > 0 {
                writeln!(out)?;
            }
            for row in self.shape.rows_on(floor) {
                writeln!(out, "{}", String::from_utf8_lossy(&self.symbols[row]))?;
            }
        }
        Ok(())
    }
}
