//! The answers of a problem's other cases, against which an output that passes is also tried.

use serde::Serialize;

use crate::check::Comparer;
use crate::model::{CompareMode, Prompts};
use crate::problem::{CaseOptions, Problem};
use crate::sandbox::Data;

const MAX_BYTES: usize = 1000;
/// Each costs a comparison for every case that passes.
const MAX_ANSWERS: usize = 8;

/// A case's right answers, any one of which will do.
#[derive(Serialize)]
pub struct ShortAnswer {
    pub comparer: Comparer,
    texts: Vec<Vec<u8>>,
}

impl ShortAnswer {
    /// `None` if one is long, or if all of the output is compared, so that it cannot pass for two answers.
    pub fn new(comparer: Comparer, prompts: Prompts, answers: &[Data]) -> Option<Self> {
        let ignores_some = comparer.mode.is_search() || prompts.needs_typing();
        if answers.is_empty() || !ignores_some || matches!(comparer.mode, CompareMode::Course(_)) {
            return None;
        }
        let text = |answer: &Data| answer.start(MAX_BYTES).ok().filter(|start| start.len() < MAX_BYTES);
        Some(Self { comparer, texts: answers.iter().map(text).collect::<Option<_>>()? })
    }

    /// The first few that differ, or none if all are the same.
    pub fn some_of(problem: &Problem, usual: Comparer) -> Vec<Self> {
        let mut found = Vec::<Self>::new();
        for case in problem.cases.iter().filter(|_| problem.checking.checker.is_none()) {
            let CaseOptions { compare, ignore_case, prompts, outputs, .. } = &*case.options;
            let comparer =
                Comparer { mode: compare.unwrap_or(usual.mode), ignore_case: ignore_case.unwrap_or(usual.ignore_case) };
            let answers: Vec<_> = match outputs {
                Some(texts) => texts.iter().map(|text| Data::Bytes(text.as_str().into())).collect(),
                None => case.has_answer.then(|| Data::file(&case.answer)).into_iter().collect(),
            };
            let answer = Self::new(comparer, prompts.unwrap_or(problem.checking.prompts), &answers);
            found.extend(answer.filter(|new| !found.iter().any(|other| other.is_same_as(new))));
            if found.len() == MAX_ANSWERS {
                break;
            }
        }
        if found.len() > 1 { found } else { Vec::new() }
    }

    pub fn texts(&self) -> impl Iterator<Item = Data> {
        self.texts.iter().cloned().map(Data::Bytes)
    }

    /// Whether they share a text, but for what the mode ignores.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let comparer = match self.comparer.mode {
            CompareMode::Regex => Comparer { mode: CompareMode::Tokens, ..self.comparer },
            _ => self.comparer,
        };
        let passes = |output: &Data, answer: &Data| comparer.compare(output, answer).is_ok_and(|it| it.is_accepted());
        self.texts().any(|ours| other.texts().any(|theirs| passes(&ours, &theirs) && passes(&theirs, &ours)))
    }
}
