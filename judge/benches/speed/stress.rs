//! `judge stress` on every bundled wrong answer: the size of what it finds, and how long that takes.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::measure::{Row, median, sized};
use crate::workshop::Workshop;

const SEEDS: usize = 10;
const MAX_CELLS: usize = 25;

pub fn rows() -> Vec<Row> {
    let seeds = sized(SEEDS);
    let workshop = Workshop::new();
    ["hdu1180", "hdu2102"].into_iter().flat_map(|problem| rows_of(&workshop, problem, seeds)).collect()
}

fn rows_of(workshop: &Workshop, problem: &str, seeds: usize) -> [Row; 3] {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("cases").join(problem);
    let solutions = folder.join("solutions/wrong_answer").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let (mut times, mut misses) = (Vec::new(), 0);
    for solution in solutions {
        let most_mazes = if solution.file_name().unwrap().to_string_lossy().starts_with("leftover") { 2 } else { 1 };
        // This builds the solver and the solution.
        stress(workshop, &solution, problem, &["--runs", "1", "--shrink-time", "1ms"]);
        for seed in 1..=seeds {
            let (time, input) = stress(workshop, &solution, problem, &["--seed", &seed.to_string()]);
            let cells: Vec<_> = input.lines().filter_map(cells_in_header).collect();
            if !(1..=most_mazes).contains(&cells.len()) || cells.iter().any(|&cells| cells > MAX_CELLS) {
                eprintln!("{}, seed {seed}, gave:\n{input}", solution.display());
                misses += 1;
            }
            times.push(time);
        }
    }
    let (runs, worst) = (times.len(), times.iter().copied().max().unwrap());
    [
        Row::failures(format!("{problem}: misses of the size target ({} of {runs} met)", runs - misses), misses),
        Row::figure(format!("{problem}: finding and shrinking, median"), format!("{:.2?}", median(times))),
        Row::figure(format!("{problem}: finding and shrinking, worst"), format!("{worst:.2?}")),
    ]
}

/// How long it took, and the counterexample's input, which is empty if there is none.
fn stress(workshop: &Workshop, solution: &Path, problem: &str, flags: &[&str]) -> (Duration, String) {
    let report = workshop.path("report.json");
    let mut command = workshop.judge(&["stress", "-p", problem]);
    command.arg(solution).args(flags).arg("--report").arg(&report).current_dir(env!("CARGO_MANIFEST_DIR"));
    let started = Instant::now();
    let status = command.status().unwrap();
    let time = started.elapsed();
    assert!(matches!(status.code(), Some(0 | 1)), "{command:?} ended with {status}");
    let report: serde_json::Value = serde_json::from_slice(&std::fs::read(report).unwrap()).unwrap();
    (time, report["results"][0]["counterexample"]["input"].as_str().unwrap_or_default().to_owned())
}

/// A maze of either problem starts with its rows and columns.
fn cells_in_header(line: &str) -> Option<usize> {
    let mut numbers = line.split(' ').map(|word| word.parse::<usize>().ok());
    Some(numbers.next()?? * numbers.next()??)
}
