//! Breadth-first search over (cell, phase of the clock), linear in the number of cells.
//!
//! Every move takes one minute: a wait is a move of its own, and a teleport is part of the step
//! before it. That is what makes it safe to mark a state as seen when it is queued.

use crate::grid::{Cell, Direction, Grid};

/// How a walker may move about a grid.
pub trait Rules {
    /// The maze looks the same again after this many minutes.
    const PERIOD: usize;

    fn grid(&self) -> &Grid;

    /// Where a step ends if it begins `minute` minutes after the start, or `None` if it is barred.
    fn step(&self, from: Cell, direction: Direction, minute: usize) -> Option<Cell>;
}

/// The fewest minutes from the start to the goal.
pub fn shortest_time(rules: &impl Rules) -> Option<usize> {
    search(rules, |_, _| {})
}

/// The walker's cell at each minute of one shortest route, from minute 0.
pub fn shortest_route<R: Rules>(rules: &R) -> Option<Vec<Cell>> {
    let grid = rules.grid();
    // The size limit on mazes keeps cells within 32 bits, which halves this table.
    let mut came_from = vec![0_u32; grid.symbols.len() * R::PERIOD];
    let minutes = search(rules, |state, from| came_from[state] = from as u32)?;
    let mut route = vec![grid.goal; minutes + 1];
    for minute in (1..=minutes).rev() {
        route[minute - 1] = came_from[state::<R>(route[minute], minute)] as Cell;
    }
    Some(route)
}

fn state<R: Rules>(cell: Cell, minute: usize) -> usize {
    cell * R::PERIOD + minute % R::PERIOD
}

/// Tells `on_discovery` of each new state and the cell that led to it.
fn search<R: Rules>(rules: &R, mut on_discovery: impl FnMut(usize, Cell)) -> Option<usize> {
    let grid = rules.grid();
    let mut seen = vec![false; grid.symbols.len() * R::PERIOD];
    seen[state::<R>(grid.start, 0)] = true;
    let mut frontier = vec![grid.start];
    let mut next_frontier = Vec::new();
    let mut minute = 0;
    while !frontier.is_empty() {
        for from in frontier.drain(..) {
            if from == grid.goal {
                return Some(minute);
            }
            let steps = Direction::ALL.map(|direction| rules.step(from, direction, minute));
            // Waiting is always offered. In a maze that never changes, it finds nothing new.
            for to in steps.into_iter().flatten().chain([from]) {
                let reached = state::<R>(to, minute + 1);
                if !seen[reached] {
                    seen[reached] = true;
                    on_discovery(reached, from);
                    next_frontier.push(to);
                }
            }
        }
        std::mem::swap(&mut frontier, &mut next_frontier);
        minute += 1;
    }
    None
}
