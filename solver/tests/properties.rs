//! Holds the solver to brute forces that share no code or method with it.

use std::collections::BTreeSet;
use std::io::sink;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use solver::Problem;

type Rows = Vec<Vec<u8>>;

const STEPS: [(isize, isize); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];

/// Rows of random symbols, `floors` times as many as one floor has, with `S` and `goal` placed.
fn maze(floors: usize, max_side: usize, symbols: &'static [u8], goal: u8) -> BoxedStrategy<Rows> {
    let cells = move |(rows, columns)| {
        let cells = prop::collection::vec(select(symbols), floors * rows * columns);
        (Just(columns), cells, any::<(Index, Index)>())
    };
    (1..=max_side, 1..=max_side)
        .prop_filter("no room", move |(rows, columns)| floors * rows * columns > 1)
        .prop_flat_map(cells)
        .prop_map(move |(columns, mut cells, (start, offset))| {
            let count = cells.len();
            let start = start.index(count);
            cells[start] = b'S';
            cells[(start + 1 + offset.index(count - 1)) % count] = goal;
            cells.chunks(columns).map(<[u8]>::to_vec).collect()
        })
        .boxed()
}

fn text(rows: &[Vec<u8>]) -> String {
    String::from_utf8(rows.join(&b'\n')).unwrap() + "\n"
}

fn find(rows: &[Vec<u8>], symbol: u8) -> (isize, isize) {
    let index = rows.concat().iter().position(|&c| c == symbol).unwrap();
    ((index / rows[0].len()) as isize, (index % rows[0].len()) as isize)
}

/// Outside the maze, everything is wall.
fn at(rows: &[Vec<u8>], row: isize, column: isize) -> u8 {
    let cell = rows.get(row as usize).and_then(|row| row.get(column as usize));
    cell.copied().unwrap_or(b'*')
}

/// Plays the statement out: really turns the staircases, and tracks everywhere one could stand.
fn simulate_staircases(mut rows: Rows) -> Option<usize> {
    let target = find(&rows, b'T');
    let mut places = BTreeSet::from([find(&rows, b'S')]);
    for minute in 1..=2 * rows.concat().len() {
        for (row, column) in places.clone() {
            for (down, right) in STEPS {
                let usable = if down == 0 { b'-' } else { b'|' };
                let stride = if at(&rows, row + down, column + right) == usable { 2 } else { 1 };
                let (row, column) = (row + stride * down, column + stride * right);
                if b".ST".contains(&at(&rows, row, column)) {
                    places.insert((row, column));
                }
            }
        }
        if places.contains(&target) {
            return Some(minute);
        }
        for cell in rows.iter_mut().flatten() {
            *cell = match *cell {
                b'|' => b'-',
                b'-' => b'|',
                other => other,
            };
        }
    }
    None
}

/// Tries every walk that does not cross itself, walling up the cells behind it.
fn try_every_walk(floors: &mut [Rows; 2], mut floor: usize, place: (isize, isize)) -> Option<usize> {
    let (row, column) = place;
    if at(&floors[floor], row, column) == b'#' {
        floor = 1 - floor;
    }
    match at(&floors[floor], row, column) {
        b'P' => Some(0),
        b'*' | b'#' => None,
        symbol => {
            floors[floor][row as usize][column as usize] = b'*';
            let onward = |(down, right)| try_every_walk(floors, floor, (row + down, column + right));
            let best = STEPS.into_iter().filter_map(onward).min();
            floors[floor][row as usize][column as usize] = symbol;
            best.map(|minutes| minutes + 1)
        }
    }
}

fn solve(problem: Problem, input: &str) -> String {
    let mut output = Vec::new();
    problem.solve(input.as_bytes(), &mut output).unwrap();
    String::from_utf8(output).unwrap()
}

fn explained_steps(problem: Problem, input: &str) -> usize {
    let mut output = Vec::new();
    problem.explain(input.as_bytes(), &mut output).unwrap();
    String::from_utf8(output).unwrap().matches("\n  minute ").count()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1180),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn staircases_agree_with_a_simulation(rows in maze(1, 6, b".....*|-", b'T')) {
        let input = format!("{} {}\n{}", rows.len(), rows[0].len(), text(&rows));
        let minutes = simulate_staircases(rows);
        let answer = minutes.map_or("-1\n".to_owned(), |minutes| format!("{minutes}\n"));
        prop_assert_eq!(solve(Problem::Hdu1180, &input), answer);
        prop_assert_eq!(explained_steps(Problem::Hdu1180, &input), minutes.unwrap_or(0));
    }

    #[test]
    fn rescue_agrees_with_trying_every_walk(rows in maze(2, 4, b".....*##", b'P')) {
        let height = rows.len() / 2;
        let mut floors = [rows[..height].to_vec(), rows[height..].to_vec()];
        let floor = usize::from(floors[1].concat().contains(&b'S'));
        let start = find(&floors[floor], b'S');
        let minutes = try_every_walk(&mut floors, floor, start);

        let input = |deadline| format!("1\n{height} {} {deadline}\n{}", rows[0].len(), text(&rows));
        let too_short = minutes.map_or(1000, |minutes| minutes - 1);
        prop_assert_eq!(solve(Problem::Hdu2102, &input(too_short)), "NO\n");
        if let Some(minutes) = minutes {
            prop_assert_eq!(solve(Problem::Hdu2102, &input(minutes)), "YES\n");
            prop_assert_eq!(explained_steps(Problem::Hdu2102, &input(minutes)), minutes);
        }
    }

    #[test]
    fn damaged_input_is_solved_or_refused_with_a_line(
        (problem, legal) in select(&[
            (Problem::Hdu1180, "2 3\nS|.\n*.T\n1 2\nST\n"),
            (Problem::Hdu2102, "1\n2 2 3\nS#\n.*\n\n..\n#P\n"),
        ][..]),
        edits in prop::collection::vec(
            (any::<Index>(), prop_oneof![any::<u8>(), select(&b"0129 \n.*#|-STP"[..])]),
            1..4,
        ),
    ) {
        let mut input = legal.as_bytes().to_vec();
        for (place, byte) in edits {
            *place.get_mut(&mut input) = byte;
        }
        let validated = problem.validate(&input[..]);
        if let Err(error) = problem.explain(&input[..], sink()) {
            prop_assert!(error.to_string().starts_with("line "));
            prop_assert!(validated.is_err());
        }
    }
}
