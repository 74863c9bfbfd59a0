//! A submission as one person may see it. Every page, reply and event about a submission starts here.

use rusqlite::Connection;
use serde::Serialize;

use super::accounts::{self, Account};
use super::catalog::Catalog;
use super::exercise::Exercise;
use super::line::Progress;
use super::record::{Record, Standing};
use super::refusal::{Outcome, Refusal};
use super::state::Course;
use super::submissions::{self, Filter, Submission};
use super::teams;
use crate::model::{Judgement, ShowHidden};
use crate::report::StudentView;

#[derive(Clone, Copy, PartialEq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum State {
    Queued,
    Running,
    Done,
}

pub struct SubmissionView {
    pub submission: Submission,
    pub author: Account,
    pub state: State,
    /// Present when it is done. A failure of the judge gives one with JE, until it has been judged again.
    pub result: Option<Judgement>,
    pub show_hidden: ShowHidden,
    /// It is the one that gives the score. That is not told while scores are hidden.
    pub counts: bool,
    /// The result has people's marks, if there are any.
    pub shows_marks: bool,
    /// It came after the end of its contest.
    pub is_practice: bool,
}

/// How much of a result is wanted.
#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    Whole,
    /// Without the cases and the sources. While nothing is shown of hidden cases, there is none.
    Summary,
}

impl Catalog {
    /// A student sees their own work and their team's, for as long as they see its exercise.
    fn shows(&self, db: &Connection, submission: &Submission, viewer: &Account) -> Outcome<bool> {
        Ok(viewer.is_staff()
            || self.exercise_of(submission, viewer).is_some() && self.is_work_of(db, submission, &viewer.id)?)
    }

    fn is_work_of(&self, db: &Connection, submission: &Submission, account: &str) -> Outcome<bool> {
        let members = |assignment| teams::members(db, assignment, account);
        let members = self.assignment(&submission.assignment).map_or(Ok(Vec::new()), members)?;
        Ok(submission.account.eq_ignore_ascii_case(account) || members.contains(&submission.account))
    }

    /// There is none if the assignment or the problem has been taken out of the project.
    pub fn exercise_of(&self, submission: &Submission, viewer: &Account) -> Option<Exercise<'_>> {
        self.exercise(viewer, &submission.problem, Some(&submission.assignment)).ok()
    }

    pub fn submission(&self, db: &Connection, viewer: &Account, id: i64) -> Outcome<Submission> {
        match submissions::find(db, id)? {
            Some(submission) if self.shows(db, &submission, viewer)? => Ok(submission),
            _ => Err(Refusal::NotFound(format!("you have no submission {id}; check its number"))),
        }
    }
}

impl Course {
    pub fn view(&self, db: &Connection, viewer: &Account, id: i64) -> Outcome<SubmissionView> {
        let catalog = self.catalog();
        self.view_of(db, &catalog, viewer, catalog.submission(db, viewer, id)?, Extent::Whole)
    }

    /// A page of the submissions that `viewer` may see, and the id before which the next page starts.
    pub fn list(
        &self,
        db: &Connection,
        viewer: &Account,
        mut filter: Filter,
        count: usize,
        extent: Extent,
    ) -> Outcome<(Vec<SubmissionView>, Option<i64>)> {
        filter.account = if viewer.is_staff() { filter.account } else { Some(viewer.id.clone()) };
        let (catalog, mut found) = (self.catalog(), submissions::list(db, &filter, count + 1)?);
        let next = found.drain(count.min(found.len())..).next().map(|first| first.id + 1);
        let mut views = Vec::new();
        for submission in found {
            let is_wanted = filter.account.as_ref().map_or(Ok(true), |id| catalog.is_work_of(db, &submission, id))?;
            if is_wanted && catalog.shows(db, &submission, viewer)? {
                views.push(self.view_of(db, &catalog, viewer, submission, extent)?);
            }
        }
        Ok((views, next))
    }

    /// While nothing is shown of hidden cases, a student learns only how often they have submitted.
    pub fn standing_for(
        &self,
        db: &Connection,
        viewer: &Account,
        author: &Account,
        exercise: Exercise,
    ) -> Outcome<Standing> {
        let exercises: Vec<_> = exercise.catalog.exercises_in(exercise.assignment).collect();
        let standings = self.standings(db, &accounts::get(db, &author.id)?, &exercises)?;
        let own = exercises.iter().zip(&*standings).find(|(other, _)| other.name() == exercise.name());
        let whole = own.map(|(_, standing)| *standing).unwrap_or_default();
        let Standing { attempts, last_submitted, is_excused, .. } = whole;
        let terms = exercise.terms(db, author)?;
        let score = if terms.is_released { whole.score } else { whole.score_without_marks };
        Ok(match terms.show_hidden {
            _ if viewer.is_staff() => whole,
            ShowHidden::Nothing => Standing { attempts, last_submitted, is_excused, ..Standing::default() },
            ShowHidden::Overall => {
                Standing { attempts, last_submitted, is_excused, verdict: whole.overall_verdict, ..Standing::default() }
            }
            _ => Standing {
                verdict: whole.verdict.filter(|_| !whole.is_held),
                score,
                marking: Default::default(),
                ..whole
            },
        })
    }

    fn view_of(
        &self,
        db: &Connection,
        catalog: &Catalog,
        viewer: &Account,
        submission: Submission,
        extent: Extent,
    ) -> Outcome<SubmissionView> {
        let (id, author) = (submission.id, accounts::get(db, &submission.account)?);
        let mut result = match extent {
            Extent::Whole => submissions::result(db, id)?,
            Extent::Summary => submission.summary.as_deref().map(serde_json::from_str).transpose()?,
        };
        let (mut show_hidden, mut counts, mut shows_marks) = (ShowHidden::Verdicts, false, false);
        let mut is_practice = false;
        if let Some(exercise) = catalog.exercise_of(&submission, viewer) {
            // What staff have decided for one member of a team is not for the others to read.
            let student = if viewer.is_staff() { &author } else { viewer };
            let record = Record::without_attempts(db, exercise, student)?;
            counts = self.standing_for(db, viewer, student, exercise)?.counted == Some(id);
            is_practice = submission.is_practice(exercise, &record.terms);
            let stored = result.or_else(|| submission.fault.as_ref().map(|_| record.unjudged(&submission)));
            shows_marks = viewer.is_staff() || record.terms.is_released;
            let stored = stored.map(|stored| if shows_marks { record.marked(stored) } else { stored });
            result = stored.map(|stored| record.graded(stored, Some(submission.submitted), counts));
            show_hidden = if viewer.is_staff() { show_hidden } else { record.terms.show_hidden };
            result = result.filter(|_| extent == Extent::Whole || show_hidden != ShowHidden::Nothing);
            result = result.map(|full| show_hidden.applied_to(full, |case| exercise.version.hides(case, show_hidden)));
            result
                .iter_mut()
                .filter(|_| exercise.version.includes_hidden_file && !viewer.is_staff())
                .for_each(keep_only_verdicts);
        }
        let state = match submission.summary.as_ref().or(submission.fault.as_ref()) {
            Some(_) => State::Done,
            None if self.line.progress(id).is_some_and(|(progress, _)| progress.place.is_none()) => State::Running,
            None => State::Queued,
        };
        let result = result.map(|it| if viewer.is_staff() { it } else { StudentView::of_judgement(&it) });
        Ok(SubmissionView { submission, author, state, result, show_hidden, counts, shows_marks, is_practice })
    }
}

/// For a program that could print a hidden file, or have its compiler print it.
fn keep_only_verdicts(judgement: &mut Judgement) {
    judgement.cases.iter_mut().for_each(|case| case.beside_hidden = !case.hidden);
    (judgement.build.student_compiler_output, judgement.build.advice) = (Some(String::new()), String::new());
}

impl Progress {
    pub fn shown(self, show_hidden: ShowHidden) -> Self {
        Self { hidden_cases: if show_hidden == ShowHidden::Verdicts { self.hidden_cases } else { 0 }, ..self }
    }
}
