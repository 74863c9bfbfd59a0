//! Compares an output with an answer, in whichever mode is set.

use std::io::{self, Read};

use bstr::ByteSlice;
use serde::Serialize;

use super::encoding::{NulWatch, SAMPLE_BYTES, ends_lines_in_cr, has_bom, is_binary};
use super::pattern::Pattern;
use super::result::CheckResult;
use super::search::Search;
use super::text::{self, Cleaned, Text};
use super::{contains, contest, course, numbers, unordered, whole};
use crate::base::files;
use crate::model::CompareMode;
use crate::sandbox::Data;

#[derive(Debug, Clone, Copy, Default, Serialize)]
pub struct Comparer {
    pub mode: CompareMode,
    pub ignore_case: bool,
}

impl Comparer {
    /// Gives AC, WA or PE.
    pub fn compare(self, output: &dyn Text, answer: &dyn Text) -> io::Result<CheckResult> {
        let Self { mode, ignore_case } = self;
        match mode {
            CompareMode::Course(mode) => course::compare(mode, output, answer),
            CompareMode::Contest(mode) => contest::compare(mode, output, answer),
            CompareMode::Unordered => unordered::compare(output, answer, ignore_case),
            CompareMode::Icpc(_) => whole::compare(output.read()?, answer.read()?, mode, ignore_case),
            _ if self.searches_for(answer)? => Search { mode, ignore_case }.compare(&Cleaned(output), &Cleaned(answer)),
            _ if self.wants_no_numbers(answer)? => Ok(match numbers::count(&Cleaned(output))? {
                0 => CheckResult::accepted(),
                found => CheckResult {
                    search: Some(text::failed_search(output, answer)?),
                    ..CheckResult::wrong(format!("expected no number, but found {found}"))
                },
            }),
            _ => self.compare_whole(output, answer),
        }
    }

    /// A blank answer would be found in any output, and a binary one has no words. Neither is searched for.
    pub fn searches_for(self, answer: &dyn Text) -> io::Result<bool> {
        if !matches!(self.mode, CompareMode::Contains | CompareMode::Numbers(_) | CompareMode::Regex) {
            return Ok(false);
        }
        let start = text::start(&Cleaned(answer), SAMPLE_BYTES)?;
        let is_text = !start.contains(&0) && (start.is_utf8() || !is_binary(&start));
        Ok(is_text && !is_blank(&start))
    }

    /// Where only numbers are compared, a blank answer allows any words.
    pub fn wants_no_numbers(self, answer: &dyn Text) -> io::Result<bool> {
        Ok(matches!(self.mode, CompareMode::Numbers(_)) && is_blank(&text::start(&Cleaned(answer), SAMPLE_BYTES)?))
    }

    /// How many times `output` holds an answer that this mode searches for.
    pub fn count(self, output: &dyn Text, answer: &dyn Text) -> io::Result<usize> {
        Search { mode: self.mode, ignore_case: self.ignore_case }.count(&Cleaned(output), &Cleaned(answer))
    }

    fn compare_whole(self, output: &dyn Text, answer: &dyn Text) -> io::Result<CheckResult> {
        let as_bytes = || {
            whole::compare(output.read()?, answer.read()?, CompareMode::Exact, false)
                .map(CheckResult::presentation_as_wrong)
        };
        let start = text::start(answer, SAMPLE_BYTES)?;
        if is_binary(&start) {
            return as_bytes();
        }
        let compare = |answer: &mut dyn Read| whole::compare(output.read()?, answer, self.mode, self.ignore_case);
        let mut watched = NulWatch { source: answer.read()?, has_seen_nul: false };
        let checked = compare(&mut watched)?;
        if has_bom(&start) {
            // Binary data can start with the same bytes by chance.
            if !checked.is_accepted() && as_bytes()?.is_accepted() {
                return Ok(CheckResult::accepted());
            }
        } else if watched.has_seen_nul {
            return as_bytes();
        }
        if checked.is_accepted() || self.mode == CompareMode::Exact {
            return Ok(checked);
        }
        // The answer is tried as it is first, since a program may be meant to print those very CRs.
        let mut decoded = Vec::new();
        files::decoded(answer.read()?).take(SAMPLE_BYTES as u64).read_to_end(&mut decoded)?;
        if ends_lines_in_cr(&decoded) { compare(&mut Cleaned(answer).read()?) } else { Ok(checked) }
    }

    /// Fails, with the cause and the fix, if this mode cannot use `answer`.
    pub fn check_answer(self, answer: &dyn Text) -> Result<(), String> {
        let is_searched = self.searches_for(answer).map_err(|cause| cause.to_string())?;
        match self.mode {
            CompareMode::Regex if is_searched => Pattern::read(&Cleaned(answer), self.ignore_case).map(drop),
            CompareMode::Contains if is_searched => {
                contains::check_answer(&Cleaned(answer)).map_err(|cause| cause.to_string())
            }
            CompareMode::Course(mode) => {
                course::compare(mode, &Data::EMPTY, answer).map(drop).map_err(|cause| cause.to_string())
            }
            _ => Ok(()),
        }
    }
}

fn is_blank(sample: &[u8]) -> bool {
    sample.len() < SAMPLE_BYTES && sample.trim().is_empty()
}
