//! Edits that need no idea of the input's structure: dropping, lowering and simplifying.

use std::collections::{BTreeMap, BTreeSet};

use super::document::{Document, Edits, Token, is_number, plainness, runs, set};

/// A character is tried as each of this many plainer ones.
const PLAINER_TRIED: usize = 3;

pub fn drop_lines(document: &Document) -> Edits<'_> {
    Box::new(runs(document.lines.len()).map(|run| vec![document.without_lines(run)]))
}

pub fn drop_tokens(document: &Document) -> Edits<'_> {
    let lines = document.lines.iter().filter(|line| line.tokens.len() > 1);
    Box::new(lines.flat_map(|line| runs(line.tokens.len()).map(|run| vec![line.without_tokens(run)])))
}

pub fn drop_characters(document: &Document) -> Edits<'_> {
    Box::new(
        words(document).flat_map(|word| {
            runs(word.len()).map(|run| vec![(word.start + run.start..word.start + run.end, Vec::new())])
        }),
    )
}

/// The tokens that are not integers. Decimals and very long numbers shrink as text does.
fn words(document: &Document) -> impl Iterator<Item = &Token> + Send {
    document.tokens().filter(|token| document.integer(token).is_none())
}

/// Values to try instead of `value`, the boldest first. Resuming at the same place in this list
/// after each success amounts to a binary search.
fn smaller(value: i64) -> impl Iterator<Item = i64> + Send {
    let steps = std::iter::successors(Some(value / 2), |step| Some(step / 2)).take_while(|&step| step != 0);
    let near = [2, 1].map(|step| value - step * value.signum());
    let all = [0, 1, 2, 3, value.saturating_abs()].into_iter().chain(steps.map(move |step| value - step)).chain(near);
    all.filter(move |&other| {
        other.unsigned_abs() < value.unsigned_abs() || (value < 0 && other == value.saturating_abs())
    })
}

pub fn lower_numbers(document: &Document) -> Edits<'_> {
    let integers = document.tokens().filter_map(|token| Some((token, document.integer(token)?)));
    Box::new(integers.flat_map(|(token, value)| smaller(value).map(move |other| vec![set(token, other)])))
}

/// Lowers every occurrence of a value at once, since equal values often have to stay equal: the
/// ends of edges, or a pair of duplicates. The first line is tried both with the rest and left alone.
pub fn lower_equal_numbers(document: &Document) -> Edits<'_> {
    let mut places: BTreeMap<i64, Vec<&Token>> = BTreeMap::new();
    for token in document.tokens() {
        document.integer(token).into_iter().for_each(|value| places.entry(value).or_default().push(token));
    }
    let unused = (1..).find(|value| !places.contains_key(value)).unwrap_or(1);
    let body = document.lines.first().map_or(0, |line| line.span.end);
    let sets = places.into_iter().rev().filter(|(_, tokens)| tokens.len() > 1).flat_map(move |(value, tokens)| {
        let in_body: Vec<_> = tokens.iter().copied().filter(|token| token.start >= body).collect();
        let others = (in_body.len() > 1 && in_body.len() < tokens.len()).then_some((value, in_body));
        others.into_iter().chain([(value, tokens)])
    });
    Box::new(sets.flat_map(move |(value, tokens)| {
        let others = (unused < value).then_some(unused).into_iter().chain(smaller(value));
        others.map(move |other| tokens.iter().map(|token| set(token, other)).collect())
    }))
}

/// Replaces characters by plainer ones that the input already uses: many at once, then each alone.
pub fn simplify_characters(document: &Document) -> Edits<'_> {
    let is_drawing = |token: &&Token| !is_number(document.text(token)) || !document.text(token).contains(&b'.');
    let places: Vec<usize> =
        words(document).filter(is_drawing).flat_map(Token::clone).filter(|&at| document.bytes[at].is_ascii()).collect();
    let used: BTreeSet<_> = places.iter().map(|&at| document.bytes[at]).map(|byte| (plainness(byte), byte)).collect();
    let plainest: Vec<u8> = used.iter().take(PLAINER_TRIED).map(|&(_, byte)| byte).collect();
    Box::new(used.into_iter().rev().flat_map(move |(rank, byte)| {
        let own: Vec<usize> = places.iter().copied().filter(|&at| document.bytes[at] == byte).collect();
        let plainer: Vec<u8> = plainest.iter().copied().filter(|&other| plainness(other) < rank).collect();
        plainer.into_iter().flat_map(move |other| {
            let own = own.clone();
            runs(own.len()).map(move |run| own[run].iter().map(|&at| (at..at + 1, vec![other])).collect())
        })
    }))
}

/// Swaps neighbouring characters, in a row or a column. That moves the few that matter together,
/// and so frees the rows and columns that they held on to.
pub fn swap_characters(document: &Document) -> Edits<'_> {
    let is_row = |index: usize| matches!(&document.lines[index].tokens[..], [only] if document.integer(only).is_none());
    let pairs = (0..document.lines.len()).filter(move |&index| is_row(index)).flat_map(move |index| {
        let row = &document.lines[index].tokens[0];
        let below =
            document.lines.get(index + 1).and_then(|line| line.tokens.first()).filter(|below| below.len() == row.len());
        let across = row.clone().zip(row.clone().skip(1));
        across.chain(below.into_iter().flat_map(move |below| row.clone().zip(below.clone())))
    });
    let bytes = &document.bytes;
    let gains = pairs.filter(|&(a, b)| bytes[a].is_ascii() && plainness(bytes[b]) < plainness(bytes[a]));
    Box::new(gains.map(|(a, b)| vec![(a..a + 1, vec![bytes[b]]), (b..b + 1, vec![bytes[a]])]))
}
