//! How much of the hidden cases a student sees on the server.

use serde::{Deserialize, Serialize};

use super::{CaseResult, Grade, Judgement, Verdict, tidy_score};

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, utoipa::ToSchema)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(rename_all = "lowercase")]
pub enum ShowHidden {
    /// Each case's verdict and points.
    #[default]
    Verdicts,
    /// The submission's verdict and score, and each group's.
    Groups,
    /// Only the submission's verdict and score.
    Total,
    /// Only the submission's verdict.
    Overall,
    /// The verdict is that of the public cases, and there is no score.
    Nothing,
}

impl ShowHidden {
    pub fn has_score(self) -> bool {
        !matches!(self, Self::Overall | Self::Nothing)
    }

    /// Takes out what this does not show. `is_hidden` is asked about a case's name, since a hidden case that is shown
    /// on failure, or that was hidden later, is not marked. `report::student_view` must still be applied.
    pub fn applied_to(self, mut judgement: Judgement, is_hidden: impl Fn(&str) -> bool) -> Judgement {
        if self == Self::Verdicts {
            return judgement;
        } else if !judgement.has_compile_error() {
            judgement.build.advice.clear();
        }
        judgement.cases.retain(|case| !case.hidden && !is_hidden(&case.name));
        judgement.grade.groups.retain(|_| self == Self::Groups);
        for penalty in judgement.grade.penalties.iter_mut().filter(|it| it.rule == super::Penalty::MEMORY_ERRORS) {
            (penalty.reason, penalty.lines) = ("a memory error".into(), Vec::new());
            (penalty.student_reason, penalty.student_lines) = (penalty.reason.clone(), Vec::new());
        }
        if self.has_score() {
            return judgement;
        }
        let held = judgement.grade.held.take();
        let sum = |part: fn(&CaseResult) -> f64| tidy_score(judgement.cases.iter().map(part).sum());
        judgement.grade = Grade { score: sum(|it| it.score), max_score: sum(|it| it.max_score), ..Grade::default() };
        if self == Self::Overall {
            judgement.grade.held = held;
            return judgement;
        }
        let public = judgement.cases.iter().map(|case| case.verdict);
        let verdict = if judgement.cases.is_empty() { Verdict::Skipped } else { Verdict::overall(public) };
        let has_not_run = matches!(judgement.verdict, Verdict::CompileError | Verdict::JudgeError);
        if !(has_not_run && verdict == Verdict::Skipped) {
            (judgement.verdict, judgement.message) = (verdict, String::new());
        }
        judgement
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn judged(public: Verdict, hidden: Verdict) -> Judgement {
        let case = |name: &str, verdict| {
            let score = f64::from(verdict == Verdict::Accepted);
            CaseResult {
                name: name.into(),
                verdict,
                score,
                max_score: 1.0,
                hidden: name == "a",
                ..CaseResult::default()
            }
        };
        let cases = vec![case("a", hidden), case("shown on failure", hidden), case("sample", public)];
        let grade = Grade { score: cases.iter().map(|case| case.score).sum(), max_score: 3.0, ..Grade::default() };
        Judgement { verdict: Verdict::overall([hidden, public]), grade, cases, ..Judgement::default() }
    }

    fn shown(show: ShowHidden, public: Verdict, hidden: Verdict) -> Judgement {
        show.applied_to(judged(public, hidden), |name| name != "sample")
    }

    #[test]
    fn with_nothing_shown_the_result_does_not_depend_on_hidden_cases() {
        for public in [Verdict::Accepted, Verdict::WrongAnswer] {
            let [one, other] =
                [Verdict::Accepted, Verdict::RuntimeError].map(|it| shown(ShowHidden::Nothing, public, it));
            assert_eq!((one.verdict, one.cases.len(), one.grade.max_score), (public, 1, 1.0));
            assert_eq!(serde_json::to_string(&one).unwrap(), serde_json::to_string(&other).unwrap());
        }
    }

    #[test]
    fn the_total_has_the_verdict_and_the_score_but_no_hidden_case() {
        let total = shown(ShowHidden::Total, Verdict::Accepted, Verdict::TimeLimit);
        assert_eq!((total.verdict, total.grade.score, total.grade.max_score), (Verdict::TimeLimit, 1.0, 3.0));
        assert_eq!(total.cases.len(), 1);
        assert_eq!(shown(ShowHidden::Verdicts, Verdict::Accepted, Verdict::TimeLimit).cases.len(), 3);
    }
}
