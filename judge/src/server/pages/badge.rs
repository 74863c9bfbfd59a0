//! A result in a few words, for lists and tables.

use crate::course::{Catalog, Exercise, Standing, State, SubmissionView};
use crate::model::text::visible;
use crate::model::{Judgement, Verdict};
use crate::report::html::wording;
use crate::report::plain;
use crate::report::standings::earned;

#[derive(Default)]
pub struct Badge {
    /// The verdict whose colour it has.
    pub tone: Verdict,
    pub words: &'static str,
    pub score: String,
    pub tags: Vec<&'static str>,
    pub link: String,
}

/// A line in a list of submissions.
pub struct Row {
    pub id: i64,
    pub time: String,
    pub author: String,
    pub problem: String,
    pub badge: Badge,
}

fn tags<const N: usize>(all: [(bool, &'static str); N]) -> Vec<&'static str> {
    all.into_iter().filter(|(applies, _)| *applies).map(|(_, tag)| tag).collect()
}

impl Badge {
    pub fn of_standing(standing: &Standing, exercise: &Exercise) -> Self {
        let (tone, words) = match standing.verdict {
            _ if standing.is_excused => (Verdict::Skipped, "Excused"),
            _ if standing.is_held => (Verdict::JudgeError, "Held"),
            Some(verdict) => (verdict, wording::verdict(verdict)),
            None if standing.is_waiting => (Verdict::Skipped, "Waiting"),
            None if standing.attempts > 0 => (Verdict::Skipped, "Handed in"),
            None => (Verdict::Skipped, "Not started"),
        };
        let score = standing.score.map(|score| plain::score(score, exercise.max_score())).unwrap_or_default();
        let is_also_waiting = standing.is_waiting && standing.verdict.is_some();
        let tags = tags([
            (standing.is_late, "late"),
            (standing.is_set, "set"),
            (is_also_waiting, "waiting"),
            (standing.needs_marks && standing.score.is_none(), "not marked yet"),
        ]);
        Self { tone, words, score, tags, link: String::new() }
    }

    pub fn of_submission(view: &SubmissionView) -> Self {
        let (tone, words) = match (&view.result, view.state) {
            (Some(result), _) if result.grade.held.is_some() => (Verdict::JudgeError, "Held"),
            (Some(result), _) => (result.verdict, wording::outcome(result)),
            (None, State::Done) => (Verdict::Skipped, "Handed in"),
            (None, State::Running) => (Verdict::Skipped, "Running"),
            (None, State::Queued) => (Verdict::Skipped, "In the queue"),
        };
        let score = view
            .result
            .as_ref()
            .filter(|_| view.show_hidden.has_score())
            .and_then(|it| Some(plain::score(earned(it)?, it.grade.max_score)));
        let tags = tags([
            (view.result.as_ref().is_some_and(Judgement::is_late), "late"),
            (view.counts, "counts"),
            (view.is_practice, "practice"),
            (view.submission.is_from_draft, "draft"),
        ]);
        Self { tone, words, score: score.unwrap_or_default(), tags, link: String::new() }
    }
}

pub fn rows(catalog: &Catalog, views: &[SubmissionView]) -> Vec<Row> {
    let row = |view: &SubmissionView| {
        let (submission, version) = (&view.submission, catalog.problems.get(&view.submission.problem));
        Row {
            id: submission.id,
            time: catalog.date(submission.submitted),
            author: view.author.label(),
            problem: version.map_or_else(|| visible(&submission.problem), |version| version.handout.title.clone()),
            badge: Badge::of_submission(view),
        }
    };
    views.iter().map(row).collect()
}
