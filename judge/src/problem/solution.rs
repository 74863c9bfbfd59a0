//! The solutions that come with a problem, each with the results that its label requires.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use crate::base::files;
use crate::model::Result;
use crate::model::Verdict::{self, *};

/// The indexes of some cases, or `None` for all.
pub type Scope = Option<Vec<usize>>;

#[derive(Debug, Clone, Default)]
pub struct Solution {
    /// Like `accepted/fast.cpp`.
    pub name: String,
    pub path: PathBuf,
    /// Overrides the guess.
    pub language: Option<String>,
    /// The file to start from, within a folder.
    pub entry: Option<PathBuf>,
    /// The folder or tag that the requirements come from.
    pub label: String,
    pub requirements: Vec<Requirement>,
    /// The cases on which it must be well within the time limit, if any.
    pub timed_cases: Option<Scope>,
    /// It must be well over the time limit on some case.
    pub is_too_slow: bool,
}

/// One thing that a solution's judgement must show.
#[derive(Debug, Clone, PartialEq)]
pub enum Requirement {
    /// The verdict that the problem's groups add up to is one of these.
    Verdict(Vec<Verdict>),
    /// Every case in scope that was run has one of these verdicts.
    EveryCase(Scope, Vec<Verdict>),
    /// Some case in scope has one of these verdicts.
    SomeCase(Scope, Vec<Verdict>),
    /// The group with this name has one of these verdicts.
    GroupVerdict(String, Vec<Verdict>),
    /// The score of the group with this index.
    Score(usize, RangeInclusive<f64>),
    /// The checker's message for some case in scope holds this text.
    Message(Scope, String),
    /// Some marks, but not all.
    PartialScore,
    /// It should get less than full marks. If it does not, that is only a warning, since a fast machine can cause it.
    ProbablyNotFullScore,
}

pub const ANY_FAILURE: [Verdict; 6] = [WrongAnswer, Presentation, TimeLimit, MemoryLimit, OutputLimit, RuntimeError];

/// The solutions of a native problem, which lie in folders named for their verdicts.
pub fn labelled_solutions(folder: &Path, warnings: &mut Vec<String>) -> Result<Vec<Solution>> {
    let mut solutions = Vec::new();
    for labelled in files::entries(folder)?.into_iter().filter(|path| path.is_dir()) {
        let label = files::name_of(&labelled);
        let Some(requirement) = requirement_of(&label) else {
            let shown = files::shown(&labelled).display();
            warnings.push(format!(
                "{shown} is not named for a verdict, like accepted or wrong_answer, so it is not checked"
            ));
            continue;
        };
        let is_program = |path: &PathBuf| !files::is_prose(path) && !files::is_header(path);
        solutions.extend(files::entries(&labelled)?.into_iter().filter(is_program).map(|path| Solution {
            name: format!("{label}/{}", files::name_of(&path)),
            path,
            label: label.clone(),
            requirements: vec![requirement.clone()],
            timed_cases: (requirement == Requirement::Verdict(vec![Accepted])).then_some(None),
            is_too_slow: requirement == Requirement::Verdict(vec![TimeLimit]),
            ..Solution::default()
        }));
    }
    Ok(solutions)
}

fn requirement_of(label: &str) -> Option<Requirement> {
    let is_partial = normalized_label(label) == "partiallyaccepted";
    verdicts_of_label(label).map(Requirement::Verdict).or(is_partial.then_some(Requirement::PartialScore))
}

fn normalized_label(label: &str) -> String {
    label.to_ascii_lowercase().replace(['_', '-', ' '], "")
}

pub fn verdicts_of_label(label: &str) -> Option<Vec<Verdict>> {
    Some(match normalized_label(label).as_str() {
        "accepted" | "ac" => vec![Accepted],
        "wronganswer" | "wa" => vec![WrongAnswer],
        "presentationerror" | "pe" => vec![Presentation],
        "timelimitexceeded" | "tle" => vec![TimeLimit],
        "memorylimitexceeded" | "mle" => vec![MemoryLimit],
        "outputlimitexceeded" | "ole" => vec![OutputLimit],
        "runtimeerror" | "re" => vec![RuntimeError],
        "compileerror" | "ce" => vec![CompileError],
        "rejected" => ANY_FAILURE.to_vec(),
        _ => return None,
    })
}

impl Solution {
    pub fn is_accepted(&self) -> bool {
        let accepted = vec![Accepted];
        self.requirements.contains(&Requirement::Verdict(accepted.clone())) && self.label != "partially_accepted"
            || self.requirements.contains(&Requirement::EveryCase(None, accepted))
    }
}

/// For formats whose folder is taken whole. A test is often named after the module that students write.
pub fn is_named_like_a_solution(name: &Path) -> bool {
    let is_so = |part: String| ["solution", "soln"].iter().any(|word| part.contains(word)) && !part.contains("test");
    name.iter().any(|part| is_so(part.to_string_lossy().to_lowercase()))
}
