//! Compares as another judge, or one of its built-in checkers, does. Both texts are held whole.

use std::cmp::Ordering;
use std::io;

use bstr::ByteSlice;

use super::result::CheckResult;
use super::rules::{is_blank, is_space};
use super::text::{self, Text};
use super::whole;
use crate::model::{CompareMode, ContestMode, Credit, FloatError};

pub fn compare(mode: ContestMode, output: &dyn Text, answer: &dyn Text) -> io::Result<CheckResult> {
    let (output, answer) = (text::start(output, usize::MAX)?, text::start(answer, usize::MAX)?);
    let fraction = earned(mode, &output, &answer);
    if fraction == 1.0 {
        return Ok(CheckResult::accepted());
    }
    // The judge's own modes can show where the texts part. The first that objects explains the verdict.
    let explainers: &[_] = match mode {
        ContestMode::Letters | ContestMode::SortedLines | ContestMode::SortedWords => &[],
        ContestMode::Floats { digits, .. } => &[CompareMode::Float(bound(digits))],
        _ => &[CompareMode::Tokens, CompareMode::Lines, CompareMode::Exact],
    };
    let mut checked = CheckResult::wrong(format!("the output is not the answer, compared as {mode}"));
    for &explainer in explainers {
        let explained = whole::compare(&output[..], &answer[..], explainer, false)?;
        if !explained.is_accepted() {
            checked = if mode == ContestMode::SpacedWords { explained } else { explained.presentation_as_wrong() };
            break;
        }
    }
    Ok(CheckResult { credit: (fraction > 0.0).then_some(Credit::Fraction(fraction)), ..checked })
}

/// The fraction of the case's points.
fn earned(mode: ContestMode, output: &[u8], answer: &[u8]) -> f64 {
    let is_alike = |ours: &[u8], theirs: &[u8]| words(ours).eq(words(theirs));
    f64::from(match mode {
        ContestMode::WordsByLine => {
            let [output, answer] = [output, answer].map(|text| trim_end(text).split(|byte| *byte == b'\n'));
            pair_up(output, answer, is_alike)
        }
        ContestMode::WordsByFilledLine => {
            let [output, answer] = [output, answer].map(|text| lines(text).filter(|line| !is_blank(line)));
            pair_up(output, answer, is_alike)
        }
        ContestMode::TrimmedLines { skips_empty } => {
            let [output, answer] =
                [output, answer].map(|text| text.split(is_break).filter(move |line| !skips_empty || !line.is_empty()));
            pair_up(output, answer, |ours, theirs| trim_end(ours) == trim_end(theirs))
        }
        ContestMode::Floats { digits, error } => pair_up(lines(output), lines(answer), |ours, theirs| {
            pair_up(words(ours), words(theirs), |ours, theirs| match float(theirs) {
                Some(wanted) => float(ours).is_some_and(|given| is_near(given, wanted, bound(digits), error)),
                None => ours == theirs,
            })
        }),
        ContestMode::TrimmedEnd => trim_end(output).lines().eq(trim_end(answer).lines()),
        ContestMode::WholeLines => {
            let [output, answer] = [output, answer].map(|text| {
                let text = text.strip_prefix(b"\r").unwrap_or(text);
                text.strip_prefix(b"\n").unwrap_or(text).trim_end_with(|it| it == '\r' || it == '\n')
            });
            output.lines().eq(answer.lines())
        }
        ContestMode::SpacedWords => {
            // With the same words, both texts have a gap, often an empty one, at each of the same places.
            let [ours, theirs] = [output, answer].map(|text| trim_end(text).split(|byte| !is_space(*byte)));
            is_alike(output, answer) && pair_up(ours, theirs, is_as_wide)
        }
        ContestMode::Letters => letter_counts(output) == letter_counts(answer),
        ContestMode::SortedWords => sorted(words(output), Ord::cmp) == sorted(words(answer), Ord::cmp),
        ContestMode::SortedLines => {
            let by_words = |text| sorted(lines(text), |a, b| words(a).cmp(words(b))).into_iter();
            pair_up(by_words(output), by_words(answer), is_alike)
        }
        ContestMode::PointsByLine => {
            let (given, wanted) = (lines(output).count(), lines(answer).count());
            if given > wanted || wanted == 0 {
                return f64::from(given == 0);
            }
            let is_right = |(ours, theirs): &(&[u8], &[u8])| trim(ours) == trim(theirs);
            return lines(output).zip(lines(answer)).filter(is_right).count() as f64 / wanted as f64;
        }
    })
}

/// Whether there are as many of each, and every pair fits.
fn pair_up<T>(
    mut ours: impl Iterator<Item = T>,
    mut theirs: impl Iterator<Item = T>,
    fits: impl Fn(T, T) -> bool,
) -> bool {
    ours.all(|own| theirs.next().is_some_and(|other| fits(own, other))) && theirs.next().is_none()
}

/// Of two runs of whitespace. A line feed stands for all of the other run up to its own next one.
fn is_as_wide<'a>(mut ours: &'a [u8], mut theirs: &'a [u8]) -> bool {
    while let (Some(&own), Some(&other)) = (ours.first(), theirs.first()) {
        let rest = |gap: &'a [u8]| match own == b'\n' || other == b'\n' {
            true => gap.split_once_str("\n").unwrap_or_default().1,
            false => &gap[1..],
        };
        (ours, theirs) = (rest(ours), rest(theirs));
    }
    ours.is_empty() && theirs.is_empty()
}

fn is_break(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// Without the empty ones, but with those of spaces alone.
fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(is_break).filter(|line| !line.is_empty())
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|byte| is_space(*byte)).filter(|word| !word.is_empty())
}

fn trim_end(text: &[u8]) -> &[u8] {
    &text[..text.iter().rposition(|byte| !is_space(*byte)).map_or(0, |last| last + 1)]
}

fn trim(text: &[u8]) -> &[u8] {
    trim_end(&text[text.iter().take_while(|byte| is_space(**byte)).count()..])
}

fn sorted<T>(all: impl Iterator<Item = T>, order: impl FnMut(&T, &T) -> Ordering) -> Vec<T> {
    let mut all = Vec::from_iter(all);
    all.sort_unstable_by(order);
    all
}

fn letter_counts(text: &[u8]) -> [usize; 256] {
    let mut counts = [0; 256];
    words(text).flatten().for_each(|byte| counts[usize::from(byte.to_ascii_lowercase())] += 1);
    counts
}

fn bound(digits: i16) -> f64 {
    format!("1e{}", -i32::from(digits)).parse().unwrap_or_default()
}

/// As Python reads it: with `inf` and `nan`, and an underscore between two digits.
fn float(word: &[u8]) -> Option<f64> {
    let text = str::from_utf8(word).ok()?;
    if !text.contains('_') {
        return text.parse().ok();
    }
    let joins_digits = |three: &&[u8]| three[1] == b'_' && three[0].is_ascii_digit() && three[2].is_ascii_digit();
    (word.windows(3).filter(joins_digits).count() == text.matches('_').count()).then_some(())?;
    text.replace('_', "").parse().ok()
}

/// Each formula is rounded as DMOJ's is, so an error of exactly the bound gets the same verdict.
fn is_near(given: f64, wanted: f64, bound: f64, error: FloatError) -> bool {
    let is_close = (given - wanted).abs() <= bound;
    match error {
        FloatError::Absolute => is_close,
        FloatError::Either => is_close || (wanted.abs() >= bound && (1.0 - given / wanted).abs() <= bound),
        FloatError::Relative => {
            let (one, other) = (wanted * (1.0 - bound), wanted * (1.0 + bound));
            (one.min(other)..=one.max(other)).contains(&given)
        }
    }
}
