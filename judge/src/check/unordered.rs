//! The mode that takes lines in any order, and the two tables that show which lines are missing or extra.
//!
//! Deciding needs only sums of the lines' hashes. So memory grows with the longest line, and not with their number.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufReader};

use bstr::io::BufReadExt;

use super::explain::QUOTE_WIDTH;
use super::result::CheckResult;
use super::rules::{fold_case, is_space};
use super::text::{Cleaned, Text};
use crate::model::text::{self, LINE_WIDTH};
use crate::model::{Row, Table, Tables};

const BUCKETS: usize = 1024;
/// Of longer texts, only a sample of about this many lines is searched for the ones that differ.
const MAX_EXAMINED: u64 = 200_000;
/// A table shows this many of its first rows, and up to as many unmatched ones after those.
const ROWS_SHOWN: usize = 12;

pub fn compare(output: &dyn Text, answer: &dyn Text, ignore_case: bool) -> io::Result<CheckResult> {
    let Some((tables, is_complete)) = differing(output, answer, ignore_case)? else {
        return Ok(CheckResult::accepted());
    };
    let bound = if is_complete { "" } else { "at least " };
    let said = [(&tables.expected, "missing line"), (&tables.actual, "extra line")].map(|(table, noun)| {
        let first = &table.rows.iter().find(|row| row.is_unmatched)?.text;
        let example = if first.is_empty() { "(blank)".into() } else { text::clipped(first.as_bytes(), QUOTE_WIDTH) };
        let sign = if table.unmatched == 1 { ":" } else { ", like" };
        Some(format!("{bound}{}{sign} {example}", text::counted(table.unmatched as usize, noun)))
    });
    let message = said.into_iter().flatten().collect::<Vec<_>>().join("; ");
    Ok(CheckResult { tables: Some(tables.into()), ..CheckResult::wrong(message) })
}

/// `None` if the texts have the same lines. The flag says that every line was examined.
fn differing(output: &dyn Text, answer: &dyn Text, ignore_case: bool) -> io::Result<Option<(Tables, bool)>> {
    let answer = Cleaned(answer);
    let [output, answer] = [output, &answer].map(|text| Lines { text, ignore_case });
    let (got, expected) = (output.summary()?, answer.summary()?);
    // Blank lines at the end count only as far as the other text has them elsewhere.
    let blanks =
        |own: &Summary, other: &Summary| own.inner_blanks.saturating_sub(other.inner_blanks + other.end_blanks);
    let (extra_blanks, missing_blanks) = (blanks(&got, &expected), blanks(&expected, &got));
    if got.sums == expected.sums && extra_blanks + missing_blanks == 0 {
        return Ok(None);
    }

    let most_buckets = (BUCKETS as u64 * MAX_EXAMINED / (got.count + expected.count).max(1)).max(1) as usize;
    let mut unequal = (0..BUCKETS).filter(|&bucket| got.sums[bucket] != expected.sums[bucket]);
    let mut is_examined = [false; BUCKETS];
    unequal.by_ref().take(most_buckets).for_each(|bucket| is_examined[bucket] = true);
    let is_complete = unequal.next().is_none();
    let tables = Tables {
        expected: answer.table(&expected, output.counts(&is_examined)?, &is_examined, missing_blanks)?,
        actual: output.table(&got, answer.counts(&is_examined)?, &is_examined, extra_blanks)?,
    };
    Ok(Some((tables, is_complete)))
}

struct Lines<'a> {
    text: &'a dyn Text,
    ignore_case: bool,
}

struct Summary {
    /// Of the hashes that fall into each bucket.
    sums: Vec<u128>,
    /// Up to the last line that is not blank.
    count: u64,
    inner_blanks: u64,
    end_blanks: u64,
}

fn bucket_of(hash: u64) -> usize {
    hash as usize % BUCKETS
}

impl Lines<'_> {
    /// Gives `take` each line's number, its text and, unless it is blank, its hash.
    fn each(&self, mut take: impl FnMut(u64, &[u8], Option<u64>)) -> io::Result<()> {
        let mut number = 0;
        BufReader::new(self.text.read()?).for_byte_line(|line| {
            number += 1;
            let line = line.strip_prefix("\u{feff}".as_bytes()).filter(|_| number == 1).unwrap_or(line);
            let line = &line[..line.iter().rposition(|&byte| !is_space(byte)).map_or(0, |last| last + 1)];
            take(number, line, (!line.is_empty()).then(|| self.hash(line)));
            Ok(true)
        })
    }

    fn hash(&self, line: &[u8]) -> u64 {
        let mut hasher = DefaultHasher::new();
        if self.ignore_case {
            for chunk in line.utf8_chunks() {
                hasher.write(chunk.valid().chars().map(fold_case).collect::<String>().as_bytes());
                hasher.write(chunk.invalid());
            }
        } else {
            hasher.write(line);
        }
        hasher.finish()
    }

    fn summary(&self) -> io::Result<Summary> {
        let mut summary = Summary { sums: vec![0; BUCKETS], count: 0, inner_blanks: 0, end_blanks: 0 };
        self.each(|number, _, hash| match hash {
            Some(hash) => {
                summary.sums[bucket_of(hash)] += u128::from(hash);
                summary.inner_blanks += std::mem::take(&mut summary.end_blanks);
                summary.count = number;
            }
            None => summary.end_blanks += 1,
        })?;
        Ok(summary)
    }

    fn counts(&self, is_examined: &[bool]) -> io::Result<HashMap<u64, u64>> {
        let mut counts = HashMap::new();
        self.each(|_, _, hash| {
            if let Some(hash) = hash.filter(|&hash| is_examined[bucket_of(hash)]) {
                *counts.entry(hash).or_default() += 1;
            }
        })?;
        Ok(counts)
    }

    /// `partners` counts the other text's lines. Each can match one of these.
    fn table(
        &self,
        summary: &Summary,
        mut partners: HashMap<u64, u64>,
        is_examined: &[bool],
        unmatched_blanks: u64,
    ) -> io::Result<Table> {
        let mut table = Table { count: summary.count, ..Table::default() };
        let mut matched_blanks = summary.inner_blanks - unmatched_blanks;
        self.each(|number, line, hash| {
            let left = match hash {
                _ if number > summary.count => return,
                Some(hash) if !is_examined[bucket_of(hash)] => Some(&mut 1),
                Some(hash) => partners.get_mut(&hash),
                None => Some(&mut matched_blanks),
            };
            let is_unmatched = left.filter(|left| **left > 0).map(|left| *left -= 1).is_none();
            table.unmatched += u64::from(is_unmatched);
            if table.rows.len() < if is_unmatched { 2 * ROWS_SHOWN } else { ROWS_SHOWN } {
                table.rows.push(Row { line: number, text: text::clipped(line, LINE_WIDTH), is_unmatched });
            }
        })?;
        Ok(table)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Data;

    fn check(output: impl Into<Vec<u8>>, answer: impl Into<Vec<u8>>, ignore_case: bool) -> CheckResult {
        compare(&Data::Bytes(output.into()), &Data::Bytes(answer.into()), ignore_case).unwrap()
    }

    #[test]
    fn order_does_not_count_and_repeats_do() {
        for (output, answer, message) in [
            ("b\na\na", "a\nb\na\n", ""),
            ("\u{feff}b \t\r\na\r\n\r\n", "\u{feff}a\rb\r", ""),
            ("\n", "", ""),
            ("a\n\n", "\na\n", ""),
            ("\na\n", "a\n\n", ""),
            ("a\nb\nb\n", "a\na\nb\n", "1 missing line: a; 1 extra line: b"),
            ("", "a\nb\n", "2 missing lines, like a"),
            (" a\n", "a\n", "1 missing line: a; 1 extra line:  a"),
            ("A\n", "a\n", "1 missing line: a; 1 extra line: A"),
            ("a\n", "\na\n", "1 missing line: (blank)"),
            ("\n\n\na\n", "a\n\n", "2 extra lines, like (blank)"),
        ] {
            let checked = check(output, answer, false);
            assert_eq!((checked.is_accepted(), &*checked.message), (message.is_empty(), message), "{output:?}");
        }
        assert!(check("ÉCOLE\nΟΔΟΣ", "οδος\nécole", true).is_accepted());
        assert!(!check(*b"a\xff", *b"a\xfe", true).is_accepted());
    }

    #[test]
    fn a_difference_is_found_anywhere_in_a_long_text() {
        let lines = |numbers: &mut dyn Iterator<Item = u32>| numbers.map(|it| format!("{it}\n")).collect::<String>();
        let answer = lines(&mut (0..110_000));
        let checked = check(lines(&mut (0..110_000).rev().filter(|&it| it != 70_000)), answer.clone(), false);
        assert_eq!(checked.message, "1 missing line: 70000");
        let rows = checked.tables.unwrap().expected.rows;
        assert_eq!((rows.len(), rows[ROWS_SHOWN].line), (ROWS_SHOWN + 1, 70_001));
        assert!(check(lines(&mut (200_000..310_000)), answer, false).message.starts_with("at least "));
    }
}
