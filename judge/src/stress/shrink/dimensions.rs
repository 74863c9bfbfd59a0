//! Drops rows, columns and elements, together with the number that counts them.
//!
//! A number may count several lists at once, such as the rows of two grids or the elements of two
//! arrays. Each likely reading of each number is a [`Dimension`], and the validator tells which is right.

use std::collections::HashMap;
use std::ops::Range;

use super::document::{Document, Edit, Edits, Token, runs, set};

const MAX_HEADER_TOKENS: usize = 5;
/// The number of a square grid may count its rows or its columns.
const LIKELY_READINGS: usize = 2;
const MAX_DIMENSIONS: usize = 200;
/// The lists that a header counts are looked for in this many stretches of alike lines after it.
const MAX_STRETCHES: usize = 8;

#[derive(Clone, PartialEq)]
enum List {
    /// Lines, from this one.
    Rows(usize),
    /// The tokens of each of these lines, but for the first few.
    Tokens { lines: Range<usize>, skipped: usize },
    /// The characters of each of these lines.
    Characters(Range<usize>),
}

#[derive(Clone)]
struct Dimension<'a> {
    header: &'a [Token],
    counter: &'a Token,
    /// What the counter says, or one less, as for the edges of a tree.
    length: usize,
    lists: Vec<List>,
}

pub fn drop_counted(document: &Document) -> Edits<'_> {
    Box::new(
        dimensions(document)
            .flat_map(move |dimension| runs(dimension.length).map(move |run| dimension.without(document, run))),
    )
}

/// The reverse of [`drop_counted`]: repeats some or all of the items, and raises their count.
pub fn repeat_counted(document: &Document) -> Edits<'_> {
    Box::new(dimensions(document).flat_map(move |dimension| {
        std::iter::once(0..dimension.length).chain(runs(dimension.length).take(2)).map(move |run| {
            let count = document.integer(dimension.counter).unwrap_or_default() + run.len() as i64;
            let is_of_words =
                dimension.length == 1 && matches!(dimension.lists[..], [List::Tokens { skipped: 0, .. }, ..]);
            let repeated = dimension.without(document, run).into_iter().skip(1).map(|(span, _)| {
                let text = document.text(&span);
                let gap: &[u8] = if is_of_words { b" " } else { b"" };
                (span, [text, gap, text].concat())
            });
            repeated.chain([set(dimension.counter, count)]).collect()
        })
    }))
}

/// As [`drop_counted`], also lowering a neighbour of the counter: a bound, a deadline or a second size.
/// It falls by one for each item, or by two, as the length of a way there and back does.
pub fn drop_counted_with_neighbour(document: &Document) -> Edits<'_> {
    // Each cut is tried in many ways, so only each counter's likeliest readings are worth it.
    let mut tried = HashMap::new();
    let is_likely = move |dimension: &Dimension| {
        let rank = tried.entry(dimension.counter.start).and_modify(|rank| *rank += 1).or_insert(0);
        *rank < LIKELY_READINGS && document.count(dimension.counter) == Some(dimension.length)
    };
    Box::new(dimensions(document).filter(is_likely).flat_map(move |dimension| {
        let (header, counter) = (dimension.header, dimension.counter);
        let is_lowerable =
            move |other: &&Token| *other != counter && document.integer(other).is_some_and(|value| value > 0);
        runs(dimension.length).flat_map(move |run| {
            let edit = dimension.without(document, run.clone());
            let amounts = move |other| [1, 2].map(|each| document.lowered(other, each * run.len()));
            header
                .iter()
                .filter(is_lowerable)
                .flat_map(amounts)
                .map(move |lowered| [edit.clone(), vec![lowered]].concat())
        })
    }))
}

/// Reads a row as an edge and merges its two ends, so that a tree or a connected graph stays one.
pub fn contract_edges(document: &Document) -> Edits<'_> {
    Box::new(dimensions(document).flat_map(move |dimension| {
        (0..dimension.length).rev().filter_map(move |edge| dimension.contracted(document, edge))
    }))
}

impl Dimension<'_> {
    fn without(&self, document: &Document, run: Range<usize>) -> Edit {
        let shifted = |by: usize| run.start + by..run.end + by;
        let mut edit = vec![document.lowered(self.counter, run.len())];
        for list in &self.lists {
            match list {
                List::Rows(first) => edit.push(document.without_lines(shifted(*first))),
                List::Tokens { lines, skipped } => {
                    edit.extend(
                        document.lines[lines.clone()].iter().map(|line| line.without_tokens(shifted(*skipped))),
                    );
                }
                List::Characters(lines) => {
                    edit.extend(
                        document.lines[lines.clone()].iter().map(|line| (shifted(line.tokens[0].start), Vec::new())),
                    );
                }
            }
        }
        edit
    }

    fn contracted(&self, document: &Document, edge: usize) -> Option<Edit> {
        let [List::Rows(first)] = self.lists[..] else { return None };
        let rows = &document.lines[first..first + self.length];
        let ends =
            rows[edge].tokens.get(..2)?.iter().map(|token| document.integer(token)).collect::<Option<Vec<_>>>()?;
        let (kept, merged) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let mut edit = self.without(document, edge..edge + 1);
        let vertices = self.header.first()?;
        edit.extend((vertices != self.counter).then(|| document.lowered(vertices, 1)));
        for token in rows.iter().flat_map(|row| row.tokens.iter().take(2)) {
            let label = document.integer(token)?;
            edit.extend(
                (label >= merged).then(|| set(token, if label == merged { kept } else { label.saturating_sub(1) })),
            );
        }
        Some(edit)
    }
}

fn dimensions(document: &Document) -> impl Iterator<Item = Dimension<'_>> + Send {
    let of_line = move |index: usize| {
        let tokens = &document.lines[index].tokens;
        let header = &tokens[..tokens.len().min(MAX_HEADER_TOKENS)];
        let counters = if tokens.len() <= MAX_HEADER_TOKENS { header } else { &header[..1] };
        counters.iter().flat_map(move |counter| {
            let count = document.count(counter).unwrap_or(0);
            [count, count.saturating_sub(1)].into_iter().filter(|&length| length > 0).flat_map(move |length| {
                let readings = readings(document, index, length, counter == &header[0]);
                readings.into_iter().map(move |lists| Dimension { header, counter, length, lists })
            })
        })
    };
    // The rows of a list hold numbers too, but only the first and the last of them may be a header.
    let is_inside_list = |index: usize| {
        let shape = |index: Option<usize>| Some(document.lines.get(index?)?.shape());
        [index.checked_sub(1), index.checked_sub(2), Some(index + 1)]
            .into_iter()
            .all(|other| shape(other) == shape(Some(index)))
    };
    (0..document.lines.len()).filter(move |&index| !is_inside_list(index)).flat_map(of_line).take(MAX_DIMENSIONS)
}

/// The sets of lists that a number on the line at `header` may count: all of one kind, all of every
/// kind, and each by itself.
fn readings(document: &Document, header: usize, length: usize, is_first_token: bool) -> Vec<Vec<List>> {
    let lines = &document.lines;
    let (mut rows, mut tokens, mut characters) = (Vec::new(), Vec::new(), Vec::new());
    if is_first_token && lines[header].tokens.len() == length + 1 {
        tokens.push(List::Tokens { lines: header..header + 1, skipped: 1 });
    }
    let mut other_rows = Vec::new();
    for stretch in stretches(document, header) {
        let line = &lines[stretch.start];
        if !line.tokens.is_empty() && stretch.len() == length {
            rows.push(List::Rows(stretch.start));
        } else if !line.tokens.is_empty() && stretch.len() > length {
            // Two lists of alike lines, one after the other.
            other_rows.push(vec![List::Rows(stretch.start)]);
            other_rows.push(vec![List::Rows(stretch.end - length)]);
            other_rows.extend(
                (stretch.len() == 2 * length)
                    .then(|| vec![List::Rows(stretch.start), List::Rows(stretch.start + length)]),
            );
        }
        if line.tokens.len() == length {
            tokens.push(List::Tokens { lines: stretch.clone(), skipped: 0 });
        }
        if line.tokens.len() == 1 && lines[stretch.clone()].iter().all(|line| line.tokens[0].len() == length) {
            characters.push(List::Characters(stretch));
        }
    }
    // Rows need not be alike.
    other_rows.extend((header + length < lines.len() && rows.is_empty()).then(|| vec![List::Rows(header + 1)]));

    let everything = [&rows[..], &tokens, &characters].concat();
    let each_alone = everything.iter().map(|list| vec![list.clone()]).collect::<Vec<_>>();
    let mut readings = Vec::new();
    for reading in [rows, tokens, characters, everything].into_iter().chain(each_alone).chain(other_rows) {
        if !reading.is_empty() && !readings.contains(&reading) {
            readings.push(reading);
        }
    }
    readings
}

/// The stretches of alike lines after a header, up to the next line that looks like that header.
fn stretches(document: &Document, header: usize) -> Vec<Range<usize>> {
    let lines = &document.lines;
    let mut found: Vec<Range<usize>> = Vec::new();
    let mut start = header + 1;
    while start < lines.len() && found.len() < MAX_STRETCHES {
        let shape = lines[start].shape();
        let end = start + lines[start..].iter().take_while(|line| line.shape() == shape).count();
        if shape == lines[header].shape() && end == start + 1 && end < lines.len() && !found.is_empty() {
            break;
        }
        found.push(start..end);
        start = end;
    }
    found
}
