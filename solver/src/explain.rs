//! Shows a shortest route: one drawing with the minutes written in, then a line a minute.
//!
//! A drawing for every minute would make the output quadratic in the maze.

use std::io::{self, BufRead, Write};

use crate::error::Error;
use crate::grid::{Cell, Direction, FLOOR, Grid};
use crate::maze::{Maze, Mazes};
use crate::search::shortest_route;

pub fn explain<M: Maze>(input: impl BufRead, mut output: impl Write) -> Result<(), Error> {
    let mut mazes = Mazes::<M, _>::open(input)?;
    let mut number = 0;
    while let Some(maze) = mazes.read()? {
        number += 1;
        explain_one(&maze, number, &mut output).map_err(Error::Write)?;
    }
    Ok(())
}

fn explain_one(maze: &impl Maze, number: usize, output: &mut impl Write) -> io::Result<()> {
    let route = shortest_route(maze);
    let minutes = route.as_ref().map(|route| route.len() - 1);
    let route = route.unwrap_or_default();
    if number > 1 {
        writeln!(output)?;
    }
    writeln!(output, "Maze {number}: {}", maze.summary(minutes))?;
    let width = route.len().saturating_sub(1).to_string().len();
    draw(maze.grid(), &route, width, output)?;
    if !route.is_empty() {
        writeln!(output)?;
    }
    for (minute, (&from, &to)) in route.iter().zip(route.iter().skip(1)).enumerate() {
        let (action, place) = (action(maze, from, to, minute), place(maze.grid(), to));
        writeln!(output, "  minute {:width$}: {action} {place}", minute + 1)?;
    }
    Ok(())
}

/// Draws the maze with the minute of arrival on each plain cell of the route.
fn draw(grid: &Grid, route: &[Cell], width: usize, output: &mut impl Write) -> io::Result<()> {
    let mut arrivals: Vec<(Cell, usize)> = route.iter().copied().zip(0..).collect();
    arrivals.dedup_by_key(|&mut (cell, _)| cell);
    arrivals.sort_unstable();
    let mut arrivals = arrivals.into_iter().peekable();
    for floor in 0..grid.floors() {
        writeln!(output)?;
        if grid.floors() > 1 {
            writeln!(output, "  floor {}", floor + 1)?;
        }
        for row in grid.shape.rows_on(floor) {
            write!(output, " ")?;
            for cell in row {
                let arrival = arrivals.next_if(|&(visited, _)| visited == cell);
                match (grid.symbols[cell], arrival) {
                    (FLOOR, Some((_, minute))) => write!(output, " {minute:>width$}")?,
                    (symbol, _) => write!(output, " {:>width$}", char::from(symbol))?,
                }
            }
            writeln!(output)?;
        }
    }
    Ok(())
}

fn action(maze: &impl Maze, from: Cell, to: Cell, minute: usize) -> String {
    let leads_there = |&direction: &Direction| maze.step(from, direction, minute) == Some(to);
    let Some(direction) = Direction::ALL.into_iter().find(leads_there) else {
        return "wait at".to_owned();
    };
    let entered = maze.grid().shape.neighbour(from, direction);
    match entered.and_then(|cell| maze.remark(cell)) {
        Some(remark) => format!("{} {remark} to", direction.name()),
        None => format!("{} to", direction.name()),
    }
}

fn place(grid: &Grid, cell: Cell) -> String {
    let shape = grid.shape;
    let (row, column) = (shape.row_of(cell) + 1, shape.column_of(cell) + 1);
    match grid.floors() {
        1 => format!("row {row}, column {column}"),
        _ => format!("floor {}, row {row}, column {column}", shape.floor_of(cell) + 1),
    }
}
