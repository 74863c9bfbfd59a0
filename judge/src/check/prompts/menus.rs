//! Keeps a search from finding its answer in text that does not depend on the input: a greeting or a menu.

use std::collections::HashSet;
use std::io;
use std::ops::Range;
use std::sync::LazyLock;

use bstr::ByteSlice;
use regex::bytes::Regex;

use super::pause::{Pause, ends_like_prompt};
use crate::check::comparer::Comparer;
use crate::check::numbers;
use crate::check::result::CheckResult;
use crate::check::text::{self, Cleaned, Parts, Text};
use crate::model::CompareMode;

/// Menus are looked for in this much of the output.
const MAX_BYTES: usize = 1 << 20;

/// A choice, like `2) Quit`, `[q] Quit` or `2 - Quit`.
static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[\s,(\[|])(\d{1,2} ?[)\].:=-]+|[a-zA-Z][)\]]) *[^\W\d]").expect("the pattern is valid")
});
static INSTRUCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\W*(?i-u:(please )?(press|enter|type|choose|select) )|^\s*[-*] \w").expect("the pattern is valid")
});

/// Gives the verdict on the output without some ranges.
pub type CompareWithout<'a> = &'a dyn Fn(&[Range<u64>]) -> io::Result<CheckResult>;

pub struct Menus<'a> {
    output: &'a dyn Text,
    start: Vec<u8>,
    /// Where the first line of input was read.
    first_read: u64,
    /// All before that, and each line that repeats a line of it.
    fixed: Vec<Range<u64>>,
    /// The lines that offer a choice or ask for one. They are no result.
    choices: Vec<Range<u64>>,
    /// Choices that are new before a later read. They may be a numbered list of results.
    later_choices: Vec<Range<u64>>,
}

impl<'a> Menus<'a> {
    /// `None` if no line was read.
    pub fn find(output: &'a dyn Text, pauses: &[Pause]) -> io::Result<Option<Self>> {
        let reads: Vec<_> = pauses.iter().filter(|it| !it.is_at_end).map(|it| it.unfinished.end).collect();
        let Some(&first_read) = reads.first() else { return Ok(None) };
        let start = text::start(output, MAX_BYTES)?;
        let (mut fixed, mut choices, mut later_choices) = (Vec::new(), Vec::new(), Vec::new());
        fixed.extend((first_read > 0).then_some(0..first_read));
        let (mut greeting, mut position) = (HashSet::new(), 0);
        for (index, &read) in reads.iter().chain([&u64::MAX]).enumerate() {
            let printed = &start[position as usize..read.min(start.len() as u64) as usize];
            let mut list = Vec::new();
            for line in printed.lines_with_terminator() {
                let range = position..position + line.len() as u64;
                position = range.end;
                let is_asking = ends_like_prompt(line) || (range.end == read && !line.ends_with(b"\n"));
                if index == 0 || greeting.contains(line.trim_ascii()) {
                    greeting.insert(line.trim_ascii());
                    fixed.extend((index > 0).then(|| range.clone()));
                    choices.extend((is_asking || CHOICE.is_match(line) || INSTRUCTION.is_match(line)).then_some(range));
                } else if CHOICE.find(line.trim_ascii()).is_some_and(|found| found.start() == 0) {
                    list.push(range);
                } else if !is_asking && !line.trim_ascii().is_empty() {
                    list.clear();
                }
            }
            if list.len() > 1 && read != u64::MAX {
                later_choices.append(&mut list);
            }
        }
        Ok(Some(Self { output, start, first_read, fixed, choices, later_choices }))
    }

    /// `with_menus` is the verdict on all the lines.
    pub fn judge(
        &self,
        comparer: Comparer,
        answer: &dyn Text,
        with_menus: CheckResult,
        compare_without: CompareWithout,
    ) -> io::Result<CheckResult> {
        let wanted = text::start(&Cleaned(answer), MAX_BYTES)?;
        let wanted_lines: Vec<_> = wanted.lines().map(<[u8]>::trim_ascii).filter(|it| !it.is_empty()).collect();
        let has_words = has_words(comparer, answer)?;
        let choices = [&self.choices[..], if has_words { &[] } else { &self.later_choices }].concat();
        let asks_for_choices = wanted_lines.iter().any(|line| CHOICE.is_match(line));
        if asks_for_choices || (self.fixed.is_empty() && choices.is_empty()) {
            return Ok(with_menus);
        }
        let passes =
            |kept| Ok::<_, io::Error>(comparer.compare(&Parts { whole: self.output, kept }, answer)?.is_accepted());
        let is_in_fixed = passes(self.fixed.clone())?;
        let printed_lines: HashSet<_> = self.start.lines().map(|it| it.trim_ascii().to_ascii_lowercase()).collect();
        let is_spelled_out = wanted_lines.iter().all(|line| printed_lines.contains(&line.to_ascii_lowercase()));
        // An answer may ask for the greeting too, or for a board whose first state is shown before the first move.
        let is_meant = if has_words { is_spelled_out || !is_in_fixed } else { is_spelled_out && !is_in_fixed };
        if with_menus.is_accepted() && is_meant {
            return Ok(with_menus);
        }

        let doubted = || {
            let reason = "the answer is only in text that the program also prints before it reads anything; if the \
                          case is meant to check that text, write the whole line as its answer";
            CheckResult { doubt: Some(reason.into()), ..CheckResult::accepted() }
        };
        let without_choices = compare_without(&choices)?;
        if !without_choices.is_accepted() {
            let may_check_menu = with_menus.is_accepted() && has_words && wanted_lines.len() > 1;
            return Ok(if may_check_menu { doubted() } else { without_choices });
        }
        let without_fixed = compare_without(&[&self.fixed[..], &choices].concat())?;
        if without_fixed.is_accepted() || !is_in_fixed {
            return Ok(without_choices);
        }
        let after_read = Parts { whole: self.output, kept: Vec::from_iter(Some(self.first_read..u64::MAX)) };
        let has_other_number = !has_words
            && comparer.count(&after_read, answer)? == 0
            && numbers::count(&after_read.without(&self.fixed))? > 0;
        Ok(if has_other_number || is_spelled_out { without_fixed } else { doubted() })
    }
}

/// Whether an answer is more than numbers. Only then can it be meant to check the wording of a prompt.
pub fn has_words(comparer: Comparer, answer: &dyn Text) -> io::Result<bool> {
    let wanted = text::start(&Cleaned(answer), MAX_BYTES)?;
    let mut previous = ' ';
    Ok(wanted.chars().any(|next| {
        let is_escaped = std::mem::replace(&mut previous, next) == '\\' && comparer.mode == CompareMode::Regex;
        next.is_alphabetic() && !is_escaped
    }))
}

/// Whether an output that passed may have done so by a number in a menu. Only a run with typed input can tell.
pub fn may_pass_by_menu(comparer: Comparer, output: &dyn Text, answer: &dyn Text) -> io::Result<bool> {
    if !comparer.searches_for(answer)? || has_words(comparer, answer)? {
        return Ok(false);
    }
    let (printed, wanted) = (text::start(output, MAX_BYTES)?, text::start(&Cleaned(answer), MAX_BYTES)?);
    let mut lines = printed.trim_ascii().lines().rev();
    let last = lines.next().unwrap_or_default();
    let ends_in_answer = printed.trim_ascii_end().ends_with(wanted.trim_ascii()) && lines.all(|line| line != last);
    Ok(!ends_in_answer && printed.len() < MAX_BYTES && printed.chars().any(char::is_alphabetic))
}
