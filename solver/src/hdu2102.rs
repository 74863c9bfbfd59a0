//! HDU 2102: two floors joined by teleporters, and a deadline.

use std::fmt::{self, Display};
use std::io::BufRead;

use crate::error::Error;
use crate::grid::{Cell, Direction, FLOOR, Grid, START, Shape, WALL};
use crate::maze::Maze;
use crate::random::Random;
use crate::scanner::{Legend, Scanner};
use crate::search::{Rules, shortest_time};

const PRINCESS: u8 = b'P';
const TELEPORTER: u8 = b'#';
const LEGEND: Legend = Legend { floors: 2, symbols: ".*#SP", goal: PRINCESS };
const TOP_LEFT: Cell = 0;
/// The original statement sets no bound. Ours does, so that T fits any integer type in use.
const MAX_DEADLINE: usize = 1_000_000;

pub struct Rescue {
    grid: Grid,
    /// The statement's T.
    deadline: usize,
}

impl Rules for Rescue {
    const PERIOD: usize = 1;

    fn grid(&self) -> &Grid {
        &self.grid
    }

    fn step(&self, from: Cell, direction: Direction, _minute: usize) -> Option<Cell> {
        let Grid { shape, symbols, .. } = &self.grid;
        let mut to = shape.neighbour(from, direction)?;
        if symbols[to] == TELEPORTER {
            to = (to + shape.area()) % symbols.len();
        }
        (!matches!(symbols[to], WALL | TELEPORTER)).then_some(to)
    }
}

impl Maze for Rescue {
    const COUNTED: bool = true;
    const MAX_SIDE: usize = 10;

    fn read(scanner: &mut Scanner<impl BufRead>) -> Result<Option<Self>, Error> {
        let rows = scanner.number("the number of rows")?;
        let columns = scanner.number("the number of columns")?;
        let deadline = scanner.number("the time allowed")?;
        let grid = scanner.grid(Shape { rows, columns }, &LEGEND)?;
        Ok(Some(Self { grid, deadline }))
    }

    fn answer(&self, minutes: Option<usize>) -> impl Display {
        match minutes {
            Some(minutes) if minutes <= self.deadline => "YES",
            _ => "NO",
        }
    }

    fn summary(&self, minutes: Option<usize>) -> String {
        let (deadline, answer) = (self.deadline, self.answer(minutes));
        match minutes {
            Some(minutes) => {
                format!("P is reached at minute {minutes} with {deadline} allowed, so {answer}")
            }
            None => format!("P cannot be reached, so {answer}"),
        }
    }

    fn remark(&self, entered: Cell) -> Option<&'static str> {
        (self.grid.symbols[entered] == TELEPORTER).then_some("through the teleporter")
    }

    fn check_promises(&self, header_line: usize) -> Result<(), Error> {
        if self.deadline > MAX_DEADLINE {
            let message = format!("T is {}; keep it within {MAX_DEADLINE}", self.deadline);
            return Err(Error::at(header_line, message));
        }
        if self.grid.start != TOP_LEFT {
            let message = "S is not at the top left of the first floor; move it there";
            return Err(Error::at(header_line + 1, message));
        }
        Ok(())
    }

    fn random(shape: Shape, random: &mut Random) -> Self {
        // Most scattered mazes have no route, so the longest of several is kept. The few that are
        // left without one catch programs that pass where they should not.
        const RIVALS: usize = 4;
        let mut maze = Self::scatter(shape, random);
        for _ in 0..RIVALS {
            let rival = Self::scatter(shape, random);
            if shortest_time(&rival) > shortest_time(&maze) {
                maze = rival;
            }
        }
        // YES or NO reveals a wrong distance only when the deadline is right beside the true one.
        maze.deadline = match shortest_time(&maze) {
            Some(minutes) if random.percent(95) => minutes - random.within(0..=1),
            Some(minutes) => random.within(0..=minutes + 5),
            None => random.within(1..=shape.rows + shape.columns + 5),
        };
        maze
    }
}

impl Rescue {
    fn scatter(shape: Shape, random: &mut Random) -> Self {
        let cells = LEGEND.floors * shape.area();
        let wall_chance = random.within(0..=35);
        let teleporter_chance = random.within(5..=35);
        let mut symbols: Vec<u8> = (0..cells)
            .map(|_| {
                if random.percent(wall_chance) {
                    WALL
                } else if random.percent(teleporter_chance) {
                    TELEPORTER
                } else {
                    FLOOR
                }
            })
            .collect();
        let (start, goal) = (TOP_LEFT, random.within(1..=cells - 1));
        symbols[start] = START;
        symbols[goal] = PRINCESS;
        let grid = Grid { shape, symbols, start, goal };
        Self { grid, deadline: 0 }
    }
}

impl Display for Rescue {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shape { rows, columns } = self.grid.shape;
        write!(out, "{rows} {columns} {}\n{}", self.deadline, self.grid)
    }
}
