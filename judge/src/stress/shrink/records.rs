//! Drops whole records from an input that holds several, lowering the number that counts them.
//!
//! Where records start is guessed. A guess must account for every line of the input, which a wrong
//! one rarely does, and the validator has the last word.

use super::document::{Document, Edits, Token, runs};

/// The first record starts within this many lines.
const MAX_PREAMBLE: usize = 2;
/// A record has at most this many lines besides those that its header counts.
const MAX_FIXED_LINES: usize = 6;
const MAX_HEADER_TOKENS: usize = 4;

#[derive(PartialEq)]
struct Partition {
    /// The first line of each record, and then the line after the last.
    bounds: Vec<usize>,
    counter: Option<Token>,
}

pub fn drop_records(document: &Document) -> Edits<'_> {
    Box::new(partitions(document).into_iter().flat_map(move |Partition { bounds, counter }| {
        runs(bounds.len() - 1).map(move |run| {
            let lowered = counter.iter().map(|counter| document.lowered(counter, run.len()));
            lowered.chain([document.without_lines(bounds[run.start]..bounds[run.end])]).collect()
        })
    }))
}

/// Whether `input` seems to hold more than two records of several lines each. Two are all that
/// leftover state needs, so more suggest that shrinking got stuck.
pub fn has_many_records(input: Vec<u8>) -> bool {
    let is_many = |bounds: &[usize]| bounds.len() > 3 && bounds.windows(2).all(|record| record[1] - record[0] > 1);
    partitions(&Document::new(input)).iter().any(|partition| is_many(&partition.bounds))
}

fn partitions(document: &Document) -> Vec<Partition> {
    let mut found = Vec::new();
    for first in 0..document.lines.len().min(MAX_PREAMBLE + 1) {
        let counted = length_rules().filter_map(|(counted, fixed)| tile(document, first, &counted, fixed));
        for bounds in counted.chain(by_likeness(document, first)) {
            let records = bounds.len() - 1;
            let mut preamble =
                document.lines[..first].iter().flat_map(|line| line.tokens.iter().take(MAX_HEADER_TOKENS));
            let counter = preamble.find(|token| document.count(token) == Some(records)).cloned();
            // With no counter, a preamble is more likely the first record's own header.
            let is_credible = records > 1 && (counter.is_some() || first == 0);
            let partition = Partition { bounds, counter };
            if is_credible && !found.contains(&partition) {
                found.push(partition);
            }
        }
    }
    // A counter that agrees is the best evidence, and each wrong guess costs many candidates.
    found.sort_by_key(|partition| partition.counter.is_none());
    found
}

/// The ways that a record's length may follow from its header: the sum of the numbers at up to two
/// places in it, and a fixed number of lines.
fn length_rules() -> impl Iterator<Item = (Vec<usize>, usize)> {
    let places = || 0..MAX_HEADER_TOKENS;
    let pairs = places().flat_map(move |first| (first..MAX_HEADER_TOKENS).map(move |second| vec![first, second]));
    let sums = places().map(|place| vec![place]).chain(pairs).chain([Vec::new()]);
    sums.flat_map(|counted| (0..=MAX_FIXED_LINES).map(move |fixed| (counted.clone(), fixed)))
}

fn tile(document: &Document, first: usize, counted: &[usize], fixed: usize) -> Option<Vec<usize>> {
    let lines = &document.lines;
    let is_uniform = || lines[first..].iter().all(|line| line.shape() == lines[first].shape());
    if counted.is_empty() && first == 0 && is_uniform() {
        return None;
    }
    let mut bounds = vec![first];
    let mut start = first;
    while let Some(header) = lines.get(start) {
        let counts = counted.iter().map(|&place| document.count(header.tokens.get(place)?));
        let length = counts.sum::<Option<usize>>().map(|sum| sum + fixed).filter(|&length| length > 0);
        let is_sentinel = start + 1 == lines.len()
            && header.tokens.iter().all(|token| matches!(document.integer(token), Some(0 | -1)));
        if is_sentinel && start > first {
            return Some(bounds);
        }
        start += length.filter(|_| header.shape() == lines[first].shape() || (counted.is_empty() && first > 0))?;
        bounds.push(start.min(lines.len()));
    }
    // The last record may lack the blank line that follows the others.
    let lacks_blank = start == lines.len() + 1 && bounds.len() > 2 && lines[bounds[1] - 1].tokens.is_empty();
    (start == lines.len() || lacks_blank).then_some(bounds)
}

/// Records that start at each line that looks like the first one's header, or after each blank line.
fn by_likeness(document: &Document, first: usize) -> impl Iterator<Item = Vec<usize>> {
    let lines = &document.lines;
    let split = |starts_record: &dyn Fn(usize) -> bool| {
        let starts = (first..lines.len()).filter(|&line| line == first || starts_record(line));
        starts.chain([lines.len()]).collect::<Vec<_>>()
    };
    let all =
        [split(&|line| lines[line].shape() == lines[first].shape()), split(&|line| lines[line - 1].tokens.is_empty())];
    all.into_iter().filter(move |bounds| bounds.len() <= lines.len() - first)
}
