//! Keeps a search from finding its answer in text that does not depend on the input: a greeting or a menu.

use std::collections::{BTreeSet, HashMap, HashSet};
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
use crate::identity::Digest;
use crate::model::CompareMode;
use crate::sandbox::Data;

/// Menus are looked for in this much of the output.
const MAX_BYTES: usize = 1 << 20;

/// A choice, like `2) Quit`, `[q] Quit` or `2 - Quit`.
static CHOICE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(^|[\s,(\[|])(\d{1,2} ?[)\].:=-]+|[a-zA-Z][)\]]) *([^\W\d])").expect("the pattern is valid")
});
static INSTRUCTION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^\W*(?i-u:(please )?(press|enter|type|choose|select) )").expect("the pattern is valid")
});

/// Gives the verdict on the output without some ranges.
pub type CompareWithout<'a> = &'a dyn Fn(&[Range<u64>]) -> io::Result<CheckResult>;

pub struct Menus<'a> {
    output: &'a dyn Text,
    start: Vec<u8>,
    /// Where the first line of input was read. All before that is the opening.
    first_read: u64,
    /// The opening, and each line of it that is printed again before a read.
    fixed: Vec<Range<u64>>,
    /// The lines of `fixed` that offer a choice or ask for one.
    choices: Vec<Range<u64>>,
    /// The labels, like `2)`, of a list that is new before a later read. The rest of that list may be results.
    later_labels: Vec<Range<u64>>,
    /// The menus that are printed again, without their labels. They may be tables of results.
    repeated_items: Vec<u8>,
    repeated_digest: String,
}

impl<'a> Menus<'a> {
    /// `None` if no line was read.
    pub fn find(output: &'a dyn Text, pauses: &[Pause]) -> io::Result<Option<Self>> {
        let Some(first) = pauses.first().filter(|first| !first.is_at_end) else { return Ok(None) };
        let (start, first_read) = (text::start(output, MAX_BYTES)?, first.unfinished.end);
        let (mut fixed, mut choices, mut later_labels) = (Vec::new(), Vec::new(), Vec::new());
        let mut repeated_items = Vec::new();
        fixed.extend((first_read > 0).then_some(0..first_read));
        let (mut opening, mut repeated, mut menu_size, mut position) = (HashSet::new(), BTreeSet::new(), 0, 0);
        for read in pauses.iter().map(|pause| pause.unfinished.end).chain([u64::MAX]) {
            let printed = &start[position as usize..read.min(start.len() as u64) as usize];
            let (is_before_read, mut menu, mut labels) = (read != u64::MAX, HashMap::new(), Vec::new());
            for line in printed.lines_with_terminator() {
                let (range, text) = (position..position + line.len() as u64, line.trim_ascii());
                position = range.end;
                let is_asking = ends_like_prompt(line) || (range.end == read && !line.ends_with(b"\n"));
                let is_instruction = is_asking || INSTRUCTION.is_match(line);
                if read == first_read {
                    menu_size += if opening.insert(text) { choice_count(text) } else { 0 };
                    choices.extend((is_instruction || choice_count(text) > 0).then_some(range));
                } else if !opening.contains(text) {
                    if let Some(label) = CHOICE.captures(text).and_then(|it| it.get(2)).filter(|it| it.start() < 2) {
                        let indent = line.len() - line.trim_ascii_start().len();
                        labels.push(range.start..range.start + (indent + label.end()) as u64);
                    } else if !is_asking && !text.is_empty() {
                        labels.clear();
                    }
                } else if choice_count(text) > 0 {
                    // If it is printed twice, the first is the program's reply.
                    menu.insert(text, range);
                } else if (is_before_read && !text.is_empty()) || INSTRUCTION.is_match(line) {
                    repeated.insert(text);
                    choices.extend(is_instruction.then(|| range.clone()));
                    fixed.push(range);
                }
            }
            // A part of the menu, like the line that was chosen, is a result.
            let count: usize = menu.keys().map(|line| choice_count(line)).sum();
            let min_count = if is_before_read { menu_size.min(2) } else { menu_size.max(2) };
            if count >= min_count {
                let mut menu = Vec::from_iter(menu);
                menu.sort_by_key(|(_, range)| range.start);
                for (text, range) in menu {
                    repeated.insert(text);
                    repeated_items.extend(CHOICE.replace_all(text, b" $3").iter().chain(b"\n"));
                    choices.push(range.clone());
                    fixed.push(range);
                }
            }
            if is_before_read && labels.len() > 1 {
                later_labels.append(&mut labels);
            }
        }
        fixed.sort_by_key(|range| range.start);
        let repeated_digest = if repeated.is_empty() { String::new() } else { Digest::of(&repeated).short_hex() };
        Ok(Some(Self { output, start, first_read, fixed, choices, later_labels, repeated_items, repeated_digest }))
    }

    /// `text` without the opening and the menus.
    pub fn cut_from<'b>(&self, text: &Parts<'b>) -> Parts<'b> {
        text.without(&[&self.fixed[..], &self.later_labels].concat())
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
        let after_read = Parts { whole: self.output, kept: Vec::from_iter(Some(self.first_read..u64::MAX)) };
        let has_other_number = !has_words && numbers::count(&self.cut_from(&after_read))? > 0;
        let found = |mut checked: CheckResult, is_only_in_opening| {
            checked.doubts.is_only_in_opening = is_only_in_opening;
            checked.doubts.has_other_number = has_other_number;
            checked.doubts.repeated_digest.clone_from(&self.repeated_digest);
            Ok(checked)
        };
        let choices = [&self.choices[..], if has_words { &[] } else { &self.later_labels }].concat();
        let asks_for_choices = wanted_lines.iter().any(|line| CHOICE.is_match(line));
        if asks_for_choices || (self.fixed.is_empty() && choices.is_empty()) {
            return found(with_menus, false);
        }
        let passes = |text: &dyn Text| comparer.compare(text, answer).map(|checked| checked.is_accepted());
        let is_in_fixed = passes(&Parts { whole: self.output, kept: self.fixed.clone() })?;
        let printed_lines: HashSet<_> = self.start.lines().map(|it| it.trim_ascii().to_ascii_lowercase()).collect();
        let is_spelled_out = wanted_lines.iter().all(|line| printed_lines.contains(&line.to_ascii_lowercase()));
        // An answer may ask for the greeting too, or for a board whose first state is shown before the first move.
        let is_meant = if has_words { is_spelled_out || !is_in_fixed } else { is_spelled_out && !is_in_fixed };
        if with_menus.is_accepted() && is_meant {
            return found(with_menus, false);
        }

        let without_choices = compare_without(&choices)?;
        if !without_choices.is_accepted() {
            // A single number is easily in a menu by chance. For more, what looks like a menu may be a list of results.
            let may_be_list = with_menus.is_accepted() && (has_words || wanted.fields().count() > 1);
            let items = Data::Bytes(self.repeated_items.clone());
            let is_likely_result = if has_words { wanted_lines.len() > 1 } else { passes(&items)? };
            return if with_menus.is_accepted() && is_likely_result {
                found(with_menus, true)
            } else {
                found(without_choices, may_be_list && passes(&after_read)?)
            };
        }
        let without_fixed = compare_without(&[&self.fixed[..], &choices].concat())?;
        if without_fixed.is_accepted() || !is_in_fixed {
            return found(without_choices, false);
        }
        let choices_and_opening: Vec<_> = choices.into_iter().chain(Some(0..self.first_read)).collect();
        let is_replaced = has_other_number && !compare_without(&choices_and_opening)?.is_accepted();
        found(if is_replaced { without_fixed } else { without_choices }, true)
    }
}

/// How many choices a line offers. An item like `- Quit` is one.
fn choice_count(line: &[u8]) -> usize {
    CHOICE
        .find_iter(line)
        .count()
        .max(matches!(line, [b'-' | b'*', b' ', next, ..] if !next.is_ascii_punctuation()).into())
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
