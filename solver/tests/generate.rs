//! What a stress tester relies on in `generate`.

mod common;

use std::collections::BTreeSet;

use common::{output_of, run};

const PROBLEMS: [(&str, usize); 2] = [("hdu1180", 20), ("hdu2102", 10)];

fn generate(problem: &str, seed: u64, size: u8) -> String {
    output_of(&[problem, "generate", &seed.to_string(), &size.to_string()], "")
}

fn headers(input: &str) -> Vec<Vec<usize>> {
    let numbers = |line: &str| line.split(' ').map(|word| word.parse().unwrap()).collect();
    input.lines().filter(|line| line.contains(' ')).map(numbers).collect()
}

fn shapes(input: &str) -> BTreeSet<(usize, usize)> {
    headers(input).iter().map(|header| (header[0], header[1])).collect()
}

#[test]
fn generated_inputs_are_legal() {
    for (problem, _) in PROBLEMS {
        for size in (1..=12).chain([25, 50, 99, 100]) {
            let seed = [0, u64::MAX, u64::from(size)][usize::from(size % 3)];
            let input = generate(problem, seed, size);
            assert_eq!(headers(&input).len(), 100);
            assert_eq!(output_of(&[problem, "validate"], input), "");
        }
    }
}

#[test]
fn the_seed_decides_the_input() {
    for (problem, _) in PROBLEMS {
        assert_eq!(generate(problem, 1, 5), generate(problem, 1, 5));
        assert_ne!(generate(problem, 1, 5), generate(problem, 2, 5));
    }
}

#[test]
fn sizes_run_from_small_varied_mazes_to_the_statements_maximum() {
    for (problem, max_side) in PROBLEMS {
        for size in 1..=10 {
            let shapes = shapes(&generate(problem, 7, size));
            assert!(shapes.len() >= 10, "{shapes:?}");
            assert!(shapes.iter().all(|(rows, columns)| rows * columns <= 25));
        }
        assert!(shapes(&generate(problem, 7, 100)).contains(&(max_side, max_side)));
    }
}

#[test]
fn most_deadlines_are_the_shortest_time_or_one_below() {
    let input = generate("hdu2102", 3, 50);
    let explanation = output_of(&["hdu2102", "--explain"], &input);
    let summaries = explanation.lines().filter(|line| line.starts_with("Maze"));
    let (mut on_time, mut one_late) = (0, 0);
    for (header, summary) in headers(&input).iter().zip(summaries) {
        on_time += usize::from(summary.contains(&format!("minute {} ", header[2])));
        one_late += usize::from(summary.contains(&format!("minute {} ", header[2] + 1)));
    }
    assert!(on_time >= 35 && one_late >= 35, "{on_time}, {one_late}");
}

#[test]
fn a_size_out_of_range_is_a_usage_error() {
    for size in ["0", "101"] {
        let output = run(&["hdu1180", "generate", "1", size], "");
        assert_eq!(output.status.code(), Some(2));
        assert!(String::from_utf8_lossy(&output.stderr).contains("1..=100"));
    }
}
