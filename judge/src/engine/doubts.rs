//! Holds a score for the teacher where searches cannot tell a right program from a wrong one.
//!
//! An output that has every answer passes every search. One case cannot show that, since a right output may name
//! other answers too, in a greeting or a menu. But a right program has more of an answer where that answer is right.

use std::collections::BTreeMap;
use std::io;

use super::manifest::{CaseSettings, SearchedAnswer};
use crate::check::CheckResult;
use crate::identity::Digest;
use crate::model::{AnswerCounts, Doubts, Hold, HoldCause, Judgement, text};
use crate::sandbox::Data;

/// Cases are compared in pairs.
const MAX_CASES: usize = 200;
const MAX_COMPARED_BYTES: usize = 64 << 10;

/// `searched` are the problem's answers, and `answers` the case's own.
pub fn of_case(
    searched: &[SearchedAnswer],
    case: &CaseSettings,
    input: &Data,
    answers: &[Data],
    output: &Data,
    checked: &CheckResult,
) -> io::Result<Option<Box<Doubts>>> {
    let mut doubts = Doubts { reason: checked.doubt.clone(), answer_counts: None };
    if checked.is_accepted()
        && !searched.is_empty()
        && let Some(answer) = SearchedAnswer::new(case.comparer, answers)
        && let Some(own) = searched.iter().position(|other| other.overlaps(&answer))
    {
        let words = [&case.arguments[..], case.command.as_slice()].concat().join(" ");
        let given = [input.start(MAX_COMPARED_BYTES)?, b"\n".into(), words.into()].concat();
        let files: Vec<_> = case.files.iter().map(|file| file.path.digest().ok()).collect();
        let input_digest = Digest::of(&(&given, files)).short_hex();
        let output_digest = Digest::of_bytes(&output.start(MAX_COMPARED_BYTES)?).short_hex();
        let (in_output, in_input) = (counts(searched, output)?, counts(searched, &Data::Bytes(given))?);
        doubts.answer_counts = Some(AnswerCounts { own, in_output, in_input, input_digest, output_digest });
    }
    Ok((doubts != Doubts::default()).then(|| doubts.into()))
}

fn counts(searched: &[SearchedAnswer], text: &Data) -> io::Result<Vec<usize>> {
    let count = |answer: &SearchedAnswer| -> io::Result<usize> {
        answer.texts.iter().map(|wanted| answer.comparer.count(text, &Data::Bytes(wanted.clone()))).sum()
    };
    searched.iter().map(count).collect()
}

/// Takes the doubts out of the cases, and holds the score if they bear on it.
pub fn settle(judgement: &mut Judgement) {
    let doubts: Vec<_> =
        judgement.cases.iter_mut().filter_map(|case| Some((case.doubts.take()?, text::visible(&case.name)))).collect();
    let counted = doubts.iter().filter_map(|(doubts, name)| Some((name.as_str(), doubts.answer_counts.as_ref()?)));
    let of_one_case =
        || doubts.iter().find_map(|(doubts, name)| Some(format!("case {name}: {}", doubts.reason.as_ref()?)));
    if let Some(reason) = every_answer_printed(&counted.take(MAX_CASES).collect::<Vec<_>>()).or_else(of_one_case) {
        judgement.grade.held.get_or_insert(Hold { cause: HoldCause::Output, reason });
    }
}

/// The reason, if most of the cases have an answer that the program never tells from another.
fn every_answer_printed(cases: &[(&str, &AnswerCounts)]) -> Option<String> {
    // For two answers: two cases that have them, unless some such pair tells them apart.
    let mut pairs = BTreeMap::new();
    for (name, first) in cases {
        let others = cases.iter().filter(|(_, it)| first.own < it.own && first.input_digest != it.input_digest);
        for (other_name, second) in others {
            let names = pairs.entry((first.own, second.own)).or_insert(Some((name, other_name)));
            names.take_if(|_| tells_apart(first, second));
        }
    }
    let confused: Vec<_> = pairs.into_iter().filter_map(|(answers, names)| Some((answers, names?))).collect();
    let is_confused = |own| confused.iter().any(|((first, second), _)| [*first, *second].contains(&own));
    let is_most = 2 * cases.iter().filter(|(_, counts)| is_confused(counts.own)).count() > cases.len();
    let (_, (first, second)) = confused.first().filter(|_| is_most)?;
    Some(format!("it may print every answer: its outputs for cases {first} and {second} each hold the answers of both"))
}

fn tells_apart(first: &AnswerCounts, second: &AnswerCounts) -> bool {
    let count = |counts: &[usize], answer: usize| counts.get(answer).copied().unwrap_or(0);
    let (a, b) = (first.own, second.own);
    let (b_in_first, a_in_second) = (count(&first.in_output, b), count(&second.in_output, a));
    let repeats_input = b_in_first <= count(&first.in_input, b)
        && a_in_second <= count(&second.in_input, a)
        && first.output_digest != second.output_digest;
    b_in_first == 0
        || a_in_second == 0
        || repeats_input
        || count(&first.in_output, a) + count(&second.in_output, b) > b_in_first + a_in_second
}
