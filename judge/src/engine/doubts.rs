//! Holds a score for the teacher where outputs cannot tell a right program from a wrong one.
//!
//! An output that has every answer passes every search, and may pass wherever prompts are left out. One case cannot
//! show that, since a right output may name other answers too, in a greeting or a menu. But a right program has more of
//! an answer where that answer is right.

use std::collections::BTreeMap;
use std::io;

use super::manifest::CaseSettings;
use super::short_answer::ShortAnswer;
use crate::check::CheckResult;
use crate::check::prompts::Prompted;
use crate::identity::Digest;
use crate::model::{AnswerCounts, Doubts, Hold, HoldCause, Judgement, text};
use crate::sandbox::{Data, Outcome};

/// Cases are compared in pairs.
const MAX_CASES: usize = 200;
const MAX_COMPARED_BYTES: usize = 64 << 10;

/// `all` are the problem's answers, and `answers` the case's own.
pub fn of_case(
    all: &[ShortAnswer],
    case: &CaseSettings,
    input: &Data,
    answers: &[Data],
    outcome: &Outcome,
    checked: &CheckResult,
) -> io::Result<Option<Box<Doubts>>> {
    let mut doubts = Doubts { reason: checked.doubt.clone(), answer_counts: None };
    if checked.is_accepted()
        && !all.is_empty()
        && let Some(answer) = ShortAnswer::new(case.comparer, case.prompts, answers)
        && let Some(own) = all.iter().position(|other| other.is_same_as(&answer))
    {
        let words = [&case.arguments[..], case.command.as_slice()].concat().join(" ");
        let given = [input.start(MAX_COMPARED_BYTES)?, b"\n".into(), words.into()].concat();
        let files: Vec<_> = case.files.iter().map(|file| file.path.digest().ok()).collect();
        let output = &outcome.stdout;
        let prompted = outcome.reads.as_ref().map(|reads| Prompted::new(output, reads, case.prompts)).transpose()?;
        doubts.answer_counts = Some(AnswerCounts {
            own,
            input_digest: Digest::of(&(&given, files)).short_hex(),
            output_digest: Digest::of_bytes(&output.start(MAX_COMPARED_BYTES)?).short_hex(),
            in_output: counts(all, output, prompted.as_ref())?,
            in_input: counts(all, &Data::Bytes(given), None)?,
        });
    }
    Ok((doubts != Doubts::default()).then(|| doubts.into()))
}

/// An answer that is not searched for counts once, if `text` passes for it without its prompts.
fn counts(all: &[ShortAnswer], text: &Data, prompted: Option<&Prompted>) -> io::Result<Vec<usize>> {
    let count = |answer: &ShortAnswer, wanted: Data| match prompted {
        _ if answer.comparer.searches_for(&wanted)? => answer.comparer.count(text, &wanted),
        Some(prompted) => Ok(prompted.compare(answer.comparer, &wanted)?.is_accepted().into()),
        None => Ok(0),
    };
    all.iter().map(|answer| answer.texts().map(|wanted| count(answer, wanted)).sum()).collect()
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
