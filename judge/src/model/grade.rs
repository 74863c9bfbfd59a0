//! A judgement's score, and what it is made of. It is stored, so the rules of `results.rs` hold here too.

use serde::{Deserialize, Serialize};

use super::{Adjustment, Criterion, Hold, Mark, MarkKind, Marks, Penalty, SourceLine, Verdict, is_default};

/// What a judgement's cases and its rubric add up to.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Grade {
    /// With the rubric, and after any penalties and the adjustment. It is not final while a criterion has no score.
    pub score: f64,
    /// What the cases earned.
    #[serde(default, skip_serializing_if = "is_default")]
    pub raw_score: Option<f64>,
    /// Of the cases and the rubric together.
    pub max_score: f64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub rubric: Vec<Criterion>,
    /// What people have said of the student's work. Only those for this submission count.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marks: Marks,
    /// A hash of the student's own files, by which a mark names the submission that was read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources_digest: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub penalties: Vec<Penalty>,
    /// Present while the score waits for the teacher. No gradebook gets it until then.
    #[serde(default, skip_serializing_if = "is_default")]
    pub held: Option<Hold>,
    /// A hold from the judging itself that the teacher has lifted. It comes back if they undo that.
    #[serde(default, skip_serializing_if = "is_default")]
    pub released: Option<Hold>,
    /// What the teacher decided.
    #[serde(default, skip_serializing_if = "is_default")]
    pub adjustment: Adjustment,
    /// The verdict by a package's own grading rules, where it differs: they may accept a partial solution.
    #[serde(default, skip_serializing_if = "is_default")]
    pub graded_verdict: Option<Verdict>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub groups: Vec<GroupResult>,
}

impl Grade {
    /// What the cases earned.
    pub fn raw(&self) -> f64 {
        self.raw_score.unwrap_or(self.score)
    }

    /// What the cases are worth.
    pub fn max_raw(&self) -> f64 {
        if self.rubric.is_empty() {
            return self.max_score;
        }
        tidy_score(self.max_score - self.rubric.iter().map(|criterion| criterion.points).sum::<f64>())
    }

    /// Whether the teacher has given some of its points, as they can for work that was not handed in.
    pub(crate) fn has_points_from_teacher(&self) -> bool {
        self.adjustment.set.or(self.adjustment.add).is_some() || self.current_marks().any(Mark::gives_points)
    }

    /// The criteria that wait for a person.
    pub fn unmarked(&self) -> impl Iterator<Item = &Criterion> {
        self.rubric.iter().filter(|criterion| criterion.score.is_none())
    }

    /// The marks that count for this submission.
    pub(crate) fn current_marks(&self) -> impl Iterator<Item = &Mark> {
        self.marks.given.iter().filter(|mark| mark.is_for(&self.sources_digest))
    }

    pub(crate) fn marks_on<'a>(&'a self, criterion: &'a str) -> impl Iterator<Item = &'a Mark> {
        self.current_marks().filter(move |mark| mark.is_on(criterion))
    }

    /// The marks that were given to another submission.
    pub(crate) fn out_of_date(&self) -> impl Iterator<Item = &Mark> {
        self.marks.given.iter().filter(|mark| !mark.is_for(&self.sources_digest))
    }

    /// Each with its line, if it has one, and its text.
    pub(crate) fn comments(&self) -> impl Iterator<Item = (&Mark, Option<&SourceLine>, &str)> {
        self.current_marks().filter_map(|mark| match &mark.kind {
            MarkKind::Comment { text, at } => Some((mark, at.as_ref(), text.as_str())),
            _ => None,
        })
    }

    /// Works the score out from the raw one, so doing it twice changes nothing.
    pub fn update_score(&mut self) {
        let (raw, lost) = (self.raw(), self.penalties.iter().map(|penalty| penalty.points).sum::<f64>());
        let earned = raw + self.rubric.iter().filter_map(|criterion| criterion.score).sum::<f64>();
        let score = self.adjustment.applied_to((earned - lost).max(earned.min(0.0)));
        (self.raw_score, self.score) = (Some(raw), if score == raw { raw } else { tidy_score(score) });
    }
}

/// Rounds away the errors of binary fractions, so that 46 shares of 100 make 100.
pub fn tidy_score(score: f64) -> f64 {
    round_score(score, 6)
}

/// Halves go away from zero.
pub(crate) fn round_score(score: f64, decimals: u8) -> f64 {
    let scale = 10f64.powi(decimals.into());
    (score.clamp(-1e100, 1e100) * scale).round() / scale + 0.0
}

/// A scored group of cases.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct GroupResult {
    pub name: String,
    pub verdict: Verdict,
    pub score: f64,
    pub max_score: f64,
}
