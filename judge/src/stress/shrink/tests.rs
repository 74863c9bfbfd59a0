use proptest::prelude::*;

use super::*;

struct Predicate<F> {
    best: Vec<u8>,
    fails: F,
}

impl<F: FnMut(&[u8]) -> bool> Oracle for Predicate<F> {
    fn first_failing(&mut self, candidates: &mut Candidates) -> Option<(usize, Vec<u8>)> {
        candidates
            .enumerate()
            .find(|(_, candidate)| (self.fails)(candidate))
            .inspect(|(_, found)| self.best.clone_from(found))
    }

    fn is_spent(&self) -> bool {
        false
    }
}

/// Shrinks an input of integers. `fails` gets its lines, and gives `None` for an illegal one.
fn shrunk(input: String, fails: impl Fn(&[Vec<i64>]) -> Option<bool>) -> String {
    let fails = |bytes: &[u8]| {
        let lines =
            str::from_utf8(bytes).unwrap().lines().map(|line| line.split(' ').map(|word| word.parse().ok()).collect());
        lines.collect::<Option<Vec<_>>>().is_some_and(|lines| fails(&lines) == Some(true))
    };
    assert!(fails(input.as_bytes()));
    let mut oracle = Predicate { best: input.clone().into(), fails };
    assert!(shrink(input.into(), 5000, &mut oracle));
    String::from_utf8(oracle.best).unwrap()
}

fn joined(numbers: impl Iterator<Item = i64>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(" ")
}

#[test]
fn two_arrays_shrink_with_the_length_that_they_share() {
    let input =
        format!("900\n{}\n{}\n", joined((0..900).map(|i| i * 7919 % 1009)), joined((0..900).map(|i| i * 31 % 997)));
    let result = shrunk(input, |lines| {
        let [n, a, b] = lines else { return None };
        (n[..] == [a.len() as i64] && a.len() == b.len()).then(|| a.iter().zip(b).any(|(a, b)| *a > 900 && *b > 500))
    });
    assert_eq!(result, "1\n901\n501\n");
}

#[test]
fn counted_records_of_arrays_shrink_to_one() {
    let record = |length: i64| format!("{length}\n{}\n", joined((0..length).map(|i| (i + length) * 37 % 11)));
    let input = format!("30\n{}", (1..=30).map(record).collect::<String>());
    let result = shrunk(input, |lines| {
        let is_legal = |record: &[Vec<i64>]| record.len() == 2 && record[0] == [record[1].len() as i64];
        let has_duplicate = |array: &Vec<i64>| (0..array.len()).any(|i| array[..i].contains(&array[i]));
        (lines[0] == [lines.len() as i64 / 2] && lines[1..].chunks(2).all(is_legal))
            .then(|| lines.iter().any(has_duplicate))
    });
    assert_eq!(result, "1\n2\n0 0\n");
}

#[test]
fn records_that_have_a_counter_are_tried_before_other_guesses() {
    let records = |count: usize| format!("{count}\n{}", "1 2\nab\n\ncd\n".repeat(count)).into_bytes();
    let mut oracle =
        Predicate { best: records(128), fails: |bytes: &[u8]| (1..128).any(|count| bytes == records(count)) };
    shrink(records(128), 10, &mut oracle);
    assert_eq!(oracle.best, records(1));
}

fn are_edges(vertices: i64, edges: &[Vec<i64>]) -> bool {
    edges
        .iter()
        .all(|edge| edge.len() == 2 && edge[0] != edge[1] && edge.iter().all(|end| (1..=vertices).contains(end)))
}

#[test]
fn a_graph_shrinks_to_its_triangle() {
    let edges = (0..200).map(|i| (i * 17 % 59 + 1, i * i % 53 + 1)).filter(|(u, v)| u != v).chain([
        (57, 23),
        (23, 41),
        (41, 57),
    ]);
    let edges: Vec<_> = edges.map(|(u, v)| format!("{u} {v}\n")).collect();
    let result = shrunk(format!("60 {}\n{}", edges.len(), edges.concat()), |lines| {
        let ([n, m], edges) = (<[i64; 2]>::try_from(&lines[0][..]).ok()?, &lines[1..]);
        let has = |u: i64, v: i64| edges.iter().any(|edge| *edge == [u, v] || *edge == [v, u]);
        let has_triangle = || edges.iter().any(|edge| (1..=n).any(|w| has(edge[0], w) && has(w, edge[1])));
        (m == edges.len() as i64 && are_edges(n, edges)).then(has_triangle)
    });
    assert!(result.starts_with("3 3\n"), "{result}");
}

#[test]
fn a_tree_stays_a_tree() {
    let edges: String =
        (2..=40).map(|child| format!("{} {child}\n", (child * 7 % 5 + child / 2 - 2i64).clamp(1, child - 1))).collect();
    let result = shrunk(format!("40\n{edges}"), |lines| {
        let ([n], edges) = (<[i64; 1]>::try_from(&lines[0][..]).ok()?, &lines[1..]);
        are_edges(n, edges).then_some(())?;
        let mut reached = vec![1];
        for _ in edges {
            let leaving = edges.iter().find(|edge| reached.contains(&edge[0]) != reached.contains(&edge[1]))?;
            reached.extend(leaving);
        }
        let has_fork = (1..=n).any(|vertex| edges.iter().filter(|edge| edge.contains(&vertex)).count() >= 3);
        (n == edges.len() as i64 + 1).then_some(has_fork)
    });
    assert!(result.starts_with("4\n"), "{result}");
}

#[test]
fn a_square_matrix_loses_rows_and_columns_together() {
    let rows: String = (0..12).map(|row| joined((0..12).map(|column| (row * 12 + column) % 100)) + "\n").collect();
    let result = shrunk(format!("12\n{rows}"), |lines| {
        let rows = &lines[1..];
        (lines[0] == [rows.len() as i64] && rows.iter().all(|row| row.len() == rows.len()))
            .then(|| rows.concat().contains(&77))
    });
    assert!(result.lines().count() <= 3, "{result}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_input_shrinks_within_the_budget_and_never_grows(
        pieces in prop::collection::vec(prop::sample::select(vec![
            &b"0"[..], b"1", b"2", b"3", b"-", b" ", b" ", b"\n", b"\n", b"\r\n", b".", b"#", b"\xff", b"9223372036854775807", b"-9223372036854775808",
        ]), 0..60),
        salt: u8,
    ) {
        let (input, mut tried) = (pieces.concat(), 0);
        let mut oracle = Predicate { best: input.clone(), fails: |bytes: &[u8]| {
            tried += 1;
            blake3::hash(bytes).as_bytes()[0] ^ salt < 8
        }};
        shrink(input.clone(), 400, &mut oracle);
        prop_assert!(oracle.best == input || is_simpler(&oracle.best, &input));
        prop_assert!(tried <= 400);
    }
}

#[test]
fn only_records_of_several_lines_count_as_many() {
    assert!(has_many_records(b"3\n1 2\nab\n2 1\na\nb\n1 1\na\n".into()));
    assert!(!has_many_records(b"2\n1 2\nab\n2 1\na\nb\n".into()));
    assert!(!has_many_records(b"3 3\n1 2\n2 3\n3 1\n".into()));
}
