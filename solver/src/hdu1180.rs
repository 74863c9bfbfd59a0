//! HDU 1180: one floor, with staircases that turn every minute.

use std::fmt::{self, Display};
use std::io::BufRead;

use crate::error::Error;
use crate::grid::{Cell, Direction, FLOOR, Grid, START, Shape, WALL};
use crate::maze::Maze;
use crate::random::Random;
use crate::scanner::{Legend, Scanner};
use crate::search::{Rules, shortest_time};

const TARGET: u8 = b'T';
const VERTICAL: u8 = b'|';
const HORIZONTAL: u8 = b'-';
const LEGEND: Legend = Legend { floors: 1, symbols: ".*|-ST", goal: TARGET };

pub struct Staircases {
    grid: Grid,
}

impl Rules for Staircases {
    const PERIOD: usize = 2;

    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn step(&self, from: Cell, direction: Direction, minute: usize) -> Option<Cell> {
        let Grid { shape, symbols, .. } = &self.grid;
        let mut to = shape.neighbour(from, direction)?;
        if is_staircase(symbols[to]) {
            let lies_vertically = (symbols[to] == VERTICAL) == minute.is_multiple_of(2);
            if lies_vertically != direction.is_vertical() {
                return None;
            }
            to = shape.neighbour(to, direction)?;
        }
        (symbols[to] != WALL && !is_staircase(symbols[to])).then_some(to)
    }
}

impl Maze for Staircases {
    const COUNTED: bool = false;
    const MAX_SIDE: usize = 20;

    fn read(scanner: &mut Scanner<impl BufRead>) -> Result<Option<Self>, Error> {
        let rows = scanner.number("the number of rows")?;
        let columns = scanner.number("the number of columns")?;
        if (rows, columns) == (0, 0) {
            return Ok(None);
        }
        let grid = scanner.grid(Shape { rows, columns }, &LEGEND)?;
        Ok(Some(Self { grid }))
    }

    fn answer(&self, minutes: Option<usize>) -> impl Display {
        minutes.map_or(-1, |minutes| minutes as i64)
    }

    fn summary(&self, minutes: Option<usize>) -> String {
        match minutes {
            Some(minutes) => format!("T is reached at minute {minutes}"),
            None => "T cannot be reached, so -1".to_owned(),
        }
    }

    fn remark(&self, entered: Cell) -> Option<&'static str> {
        is_staircase(self.grid.symbols[entered]).then_some("across the staircase")
    }

    fn check_promises(&self, header_line: usize) -> Result<(), Error> {
        let Grid { shape, symbols, .. } = &self.grid;
        let crowded = |&cell: &Cell| is_staircase(symbols[cell]) && follows_staircase(*shape, symbols, cell);
        if let Some(cell) = (0..symbols.len()).find(crowded) {
            let message = format!(
                "the staircase in column {} shares a side with another; remove one of them",
                shape.column_of(cell) + 1
            );
            return Err(Error::at(header_line + 1 + shape.row_of(cell), message));
        }
        if shortest_time(self).is_none() {
            let message = "T cannot be reached in this maze; open a route to it";
            return Err(Error::at(header_line, message));
        }
        Ok(())
    }

    fn random(shape: Shape, random: &mut Random) -> Self {
        // The longest of a few routes meets more staircases than one chosen blindly.
        const RIVALS: usize = 2;
        let mut longest = Self::random_solvable(shape, random);
        for _ in 0..RIVALS {
            let rival = Self::random_solvable(shape, random);
            if shortest_time(&rival) > shortest_time(&longest) {
                longest = rival;
            }
        }
        longest
    }
}

impl Staircases {
    fn random_solvable(shape: Shape, random: &mut Random) -> Self {
        loop {
            let maze = Self::scatter(shape, random);
            if shortest_time(&maze).is_some() {
                return maze;
            }
        }
    }

    fn scatter(shape: Shape, random: &mut Random) -> Self {
        let area = shape.area();
        let start = random.within(0..=area - 1);
        let goal = (start + random.within(1..=area - 1)) % area;
        let wall_chance = random.within(0..=40);
        let staircase_chance = random.within(10..=70);
        let mut symbols = Vec::with_capacity(area);
        for cell in 0..area {
            symbols.push(if cell == start {
                START
            } else if cell == goal {
                TARGET
            } else if !follows_staircase(shape, &symbols, cell) && random.percent(staircase_chance) {
                [VERTICAL, HORIZONTAL][random.within(0..=1)]
            } else if random.percent(wall_chance) {
                WALL
            } else {
                FLOOR
            });
        }
        let grid = Grid { shape, symbols, start, goal };
        Self { grid }
    }
}

impl Display for Staircases {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shape { rows, columns } = self.grid.shape;
        write!(out, "{rows} {columns}\n{}", self.grid)
    }
}

fn is_staircase(symbol: u8) -> bool {
    matches!(symbol, VERTICAL | HORIZONTAL)
}

/// Looks only up and left, so it also works on a grid that is still being filled.
fn follows_staircase(shape: Shape, symbols: &[u8], cell: Cell) -> bool {
    [Direction::Up, Direction::Left]
        .into_iter()
        .filter_map(|direction| shape.neighbour(cell, direction))
        .any(|neighbour| is_staircase(symbols[neighbour]))
}
