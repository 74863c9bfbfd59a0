//! Groups students by what went wrong, and puts the large groups into words.

use std::collections::{BTreeMap, BTreeSet};

use super::symptom::{self, Dependency, Symptom};
use crate::model::Judgement;
use crate::model::text::{LINE_WIDTH, clipped, counted};
use crate::report::standings::is_judged;

const MAX_NAMED: usize = 4;
const NAME_WIDTH: usize = 80;

/// One symptom that most submissions in some languages share. All its text is safe to show.
pub struct CommonFailure<'a> {
    symptom: Symptom,
    problems: Vec<&'a str>,
    languages: BTreeSet<&'a str>,
    /// Each with its place among all the judgements.
    pub failed: Vec<(usize, &'a Judgement)>,
    /// The submissions to those problems in those languages.
    judged: usize,
    /// The first student's error.
    pub example: String,
}

/// Each symptom that, on some problem, at least two students share, and more than half of those who
/// use their languages. Unless something is missing, nobody who uses them may have passed a case.
pub fn common_failures(judgements: &[Judgement]) -> Vec<CommonFailure<'_>> {
    let mut by_problem = BTreeMap::<&str, Vec<_>>::new();
    for (place, judgement) in judgements.iter().enumerate() {
        if judgement.student.is_some() && judgement.absence().is_none() && is_judged(judgement) {
            by_problem.entry(&judgement.problem).or_default().push((place, judgement));
        }
    }
    let mut all: Vec<CommonFailure> = Vec::new();
    for failure in by_problem.into_iter().flat_map(|(problem, judgements)| on_problem(problem, &judgements)) {
        match all.iter_mut().find(|known| known.symptom == failure.symptom && known.languages == failure.languages) {
            Some(known) => {
                known.problems.extend(failure.problems);
                known.failed.extend(failure.failed);
                known.judged += failure.judged;
            }
            None => all.push(failure),
        }
    }
    all
}

fn on_problem<'a>(problem: &'a str, judgements: &[(usize, &'a Judgement)]) -> Vec<CommonFailure<'a>> {
    let mut by_language = BTreeMap::<&str, LanguageCounts>::new();
    for (_, judgement) in judgements {
        let counts = by_language.entry(&judgement.build.language).or_default();
        counts.judged += 1;
        counts.broken += usize::from(symptom::is_possible(judgement));
        counts.has_any_pass |= judgement.passed() > 0;
    }
    let mut by_symptom = BTreeMap::<Symptom, BTreeMap<&str, (Vec<_>, &str)>>::new();
    for &(place, judgement) in judgements {
        let language = judgement.build.language.as_str();
        // In most classes this spares compiling the patterns, which a quick regrading would notice.
        let is_mostly_broken = by_language[language].broken * 2 > by_language[language].judged;
        if is_mostly_broken && let Some((symptom, line)) = symptom::of(judgement) {
            by_symptom
                .entry(symptom)
                .or_default()
                .entry(language)
                .or_insert((Vec::new(), line))
                .0
                .push((place, judgement));
        }
    }
    let common = by_symptom.into_iter().filter_map(|(symptom, mut sharers)| {
        sharers.retain(|language, (failed, _)| {
            let counts = &by_language[language];
            failed.len() * 2 > counts.judged && (matches!(symptom, Symptom::Missing(..)) || !counts.has_any_pass)
        });
        Some(CommonFailure {
            example: clipped(sharers.values().next()?.1.as_bytes(), 2 * LINE_WIDTH),
            failed: sharers.values().flat_map(|(failed, _)| failed).copied().collect(),
            judged: sharers.keys().map(|language| by_language[language].judged).sum(),
            languages: sharers.into_keys().collect(),
            problems: vec![problem],
            symptom,
        })
    });
    common.filter(|failure| failure.failed.len() >= 2).collect()
}

#[derive(Default)]
struct LanguageCounts {
    judged: usize,
    /// Those that did not compile, or crashed.
    broken: usize,
    has_any_pass: bool,
}

impl CommonFailure<'_> {
    /// Like `All 12 Python submissions to sum fail alike: the module numpy is missing`.
    pub fn headline(&self) -> String {
        let share = match (self.failed.len(), self.judged) {
            (2, 2) => "Both".to_owned(),
            (failed, judged) if failed == judged => format!("All {judged}"),
            (failed, judged) => format!("{failed} of {judged}"),
        };
        let languages: Vec<_> = self.languages.iter().copied().filter(|language| !language.is_empty()).collect();
        let submissions = format!("{} submissions", listed(&languages, "language"));
        let problems = listed(&self.problems, "problem");
        format!("{share} {} to {problems} fail alike: {}", submissions.trim_start(), self.what())
    }

    /// Why the scores on `problem` are held. It has no counts, so it stays the same while the class changes.
    pub fn reason_to_hold(&self, problem: &str) -> String {
        let error = match &self.symptom {
            Symptom::Missing(..) => String::new(),
            Symptom::CompileError(error) | Symptom::Crash(error) => {
                format!(" ({})", clipped(error.as_bytes(), LINE_WIDTH))
            }
        };
        format!("the machine or the set-up of {problem} may be at fault, since {}{error}", self.what())
    }

    fn what(&self) -> String {
        match &self.symptom {
            Symptom::Missing(dependency, name) if name.is_empty() => format!("a {} is missing", noun(*dependency)),
            Symptom::Missing(dependency, name) => {
                format!("the {} {} is missing", noun(*dependency), clipped(name.as_bytes(), NAME_WIDTH))
            }
            Symptom::CompileError(_) => "they get the same compile error".to_owned(),
            Symptom::Crash(_) => "they crash in the same way".to_owned(),
        }
    }

    pub fn likely_cause(&self) -> &'static str {
        match self.symptom {
            Symptom::Missing(Dependency::Class | Dependency::Function, _) => {
                "it is in code that the course supplies, which was not built with the submissions."
            }
            Symptom::Missing(Dependency::Name, _) => "the class used another version of Python, or of that package.",
            Symptom::Missing(Dependency::File, _) => "the programs open a file that is not in their working folder.",
            Symptom::Missing(..) => "it is not installed here, or lies where the sandbox does not let programs read.",
            Symptom::CompileError(_) => "the class used another version of the language, or other flags.",
            Symptom::Crash(_) => {
                "the inputs are not in the form that the class was told, or it used another version of the language."
            }
        }
    }

    pub fn fix(&self) -> &'static str {
        match self.symptom {
            Symptom::Missing(Dependency::Class | Dependency::Function, _) => {
                "list the file that defines it in `include`, in problem.toml, and grade again."
            }
            Symptom::Missing(Dependency::Name, _) => {
                "see the version with `judge doctor`, install the one that the class used, and grade again."
            }
            Symptom::Missing(Dependency::File, _) => {
                "name it as `input_file` or list it in `include`, in problem.toml, and grade again."
            }
            Symptom::Missing(..) => {
                "install it, list the course's own files in `include`, or add its folder to `read` under [sandbox]. \
                 Then grade again."
            }
            Symptom::CompileError(_) => {
                "see the version with `judge doctor`, set `compile` under [languages] in judge.toml, and grade again."
            }
            Symptom::Crash(_) => {
                "check the inputs with `judge verify` and the version with `judge doctor`, and grade again."
            }
        }
    }
}

fn noun(dependency: Dependency) -> &'static str {
    match dependency {
        Dependency::Module => "module",
        Dependency::Package => "package",
        Dependency::Header => "header",
        Dependency::Library => "library",
        Dependency::Class => "class",
        Dependency::Function => "function",
        Dependency::File => "file",
        Dependency::Name => "name",
    }
}

/// Like `C and C++`, or `7 problems` if there are too many to name.
fn listed(names: &[&str], noun: &str) -> String {
    let shown: Vec<_> = names.iter().map(|name| clipped(name.as_bytes(), NAME_WIDTH)).collect();
    match &shown[..] {
        _ if shown.len() > MAX_NAMED => counted(shown.len(), noun),
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        _ => shown.concat(),
    }
}
