//! One student's work on one exercise, and which submission counts. Scores come from `policy`, as in `judge grade`.

use std::collections::BTreeSet;

use rusqlite::Connection;

use super::accounts::Account;
use super::catalog::{Assignment, Catalog};
use super::database::Queries;
use super::decisions::{self, Decision};
use super::exercise::{Exercise, Terms};
use super::refusal::Outcome;
use super::submissions::{self, Submission};
use super::teams;
use crate::config::{ContestScoring, Counts};
use crate::model::{
    Absence, Adjustment, HandinTime, Judgement, Marks, Objective, SlipDays, Student, TimeSource, Verdict, tidy_score,
};
use crate::policy;
use crate::policy::best_groups::{self, GroupScores};
use crate::policy::marks::{self, Price};
use crate::policy::slip_days::{Worth, days_to_spend};
use crate::report::marks::MarkingState;
use crate::report::standings::{earned, is_judged, waits_for_mark};

pub struct Record<'c> {
    pub exercise: Exercise<'c>,
    pub student: &'c Account,
    pub terms: Terms,
    pub decision: Decision,
    /// The oldest first.
    pub attempts: Vec<Attempt>,
    /// Those spent on the whole assignment.
    slip_days: u16,
    confirmed: BTreeSet<String>,
    marks: Marks,
    prices: Vec<Price>,
}

pub struct Attempt {
    pub submission: Submission,
    /// With its penalties, but with no cases, marks or decision. It is `None` until it has been judged.
    pub summary: Option<Judgement>,
}

/// What a record comes to. It is small, so that a whole class's can be kept.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub attempts: usize,
    pub last_submitted: Option<i64>,
    pub last_judged: Option<i64>,
    pub counted: Option<i64>,
    pub verdict: Option<Verdict>,
    /// Accepted if any submission is, and otherwise that of the last. Unlike `verdict`, it tells nothing of scores.
    pub overall_verdict: Option<Verdict>,
    /// So far. There is none if it is held or excused, waits for a mark, or if nothing is judged.
    pub score: Option<f64>,
    /// What the student sees until the marks are released.
    pub score_without_marks: Option<f64>,
    pub marking: MarkingState,
    /// It has a score only with a person's marks.
    pub needs_marks: bool,
    pub is_late: bool,
    /// Those spent on the whole assignment.
    pub slip_days: u16,
    pub is_held: bool,
    pub is_excused: bool,
    pub is_set: bool,
    /// A submission that may come to count has no result yet.
    pub is_waiting: bool,
}

impl Attempt {
    fn judged(&self) -> Option<&Judgement> {
        self.summary.as_ref().filter(|summary| is_judged(summary) || summary.absence() == Some(Absence::Missing))
    }
}

impl<'c> Record<'c> {
    /// For grading single submissions. It cannot tell which one counts.
    pub(super) fn without_attempts(db: &Connection, exercise: Exercise<'c>, student: &'c Account) -> Outcome<Self> {
        let slip_days = slip_days_spent(db, exercise.catalog, exercise.assignment, student)?;
        Self::with_slip_days(db, exercise, student, slip_days)
    }

    fn with_slip_days(db: &Connection, exercise: Exercise<'c>, student: &'c Account, slip_days: u16) -> Outcome<Self> {
        Ok(Self {
            terms: exercise.terms(db, student)?,
            decision: decisions::decision(db, student, exercise.assignment, exercise.name())?,
            attempts: Vec::new(),
            confirmed: decisions::confirmed(db)?,
            marks: exercise.marks_of(db, &student.id)?,
            prices: exercise.prices(db)?,
            slip_days,
            exercise,
            student,
        })
    }

    pub fn read(db: &Connection, exercise: Exercise<'c>, student: &'c Account) -> Outcome<Self> {
        Self::without_attempts(db, exercise, student)?.with_attempts(db)
    }

    fn with_attempts(mut self, db: &Connection) -> Outcome<Self> {
        let (student, exercise) = (self.student, self.exercise);
        let members = teams::members_json(db, exercise.assignment, &student.id)?;
        let mut all = submissions::of_accounts(db, &members, &exercise.assignment.name, exercise.name())?;
        all.retain(|submission| !submission.is_practice(exercise, &self.terms));
        for mut submission in all {
            let stored = submission.summary.take().map(|json| serde_json::from_str(&json)).transpose()?;
            let summary = stored.map(|stored| self.graded(stored, Some(submission.submitted), false));
            self.attempts.push(Attempt { submission, summary });
        }
        Ok(self)
    }

    /// The submission that would count with so many slip days, and any that may yet take its place.
    fn counting_with(&mut self, slip_days: u16) -> Vec<Judgement> {
        self.slip_days = slip_days;
        for mut attempt in std::mem::take(&mut self.attempts) {
            attempt.summary = attempt.summary.map(|it| self.graded(it, Some(attempt.submission.submitted), false));
            self.attempts.push(attempt);
        }
        let as_counted = |Attempt { submission, summary }: &Attempt| {
            let judgement = summary.clone().unwrap_or_else(|| self.unjudged(submission));
            self.graded(self.marked(judgement), Some(submission.submitted), true)
        };
        self.counted().into_iter().chain(self.awaited()).map(as_counted).collect()
    }

    /// With `best`, it is the best so far.
    pub fn counted(&self) -> Option<&Attempt> {
        if let Some(id) = self.decision.chosen {
            return self.attempts.iter().find(|attempt| attempt.submission.id == id);
        }
        let merit = |it: &Judgement| {
            let is_lower_better = it.conditions.objective == Some(Objective::Min);
            let score = if is_lower_better { -it.grade.score } else { self.rescaled(it) };
            let is_accepted = it.verdict == Verdict::Accepted;
            (is_accepted || !is_lower_better, score, it.grade.held.is_none(), is_accepted, !it.is_late())
        };
        let judged = self.attempts.iter().filter_map(|attempt| Some((merit(attempt.judged()?), attempt)));
        let best = judged.reduce(|best, next| if next.0 >= best.0 { next } else { best }).map(|(_, attempt)| attempt);
        best.filter(|_| self.exercise.assignment.table.counts == Counts::Best).or(self.attempts.last())
    }

    /// A submission that has no score yet, and may come to count.
    pub fn awaited(&self) -> Option<&Attempt> {
        let counted = self.counted()?;
        let Some(judged) = counted.judged() else { return Some(counted) };
        let is_full = judged.grade.score >= judged.grade.max_score && judged.conditions.objective.is_none();
        let is_open =
            self.decision.chosen.is_none() && self.exercise.assignment.table.counts == Counts::Best && !is_full;
        self.attempts.iter().find(|attempt| is_open && attempt.judged().is_none())
    }

    pub fn standing(&self) -> Standing {
        let counted = self.counted();
        let summary = counted.and_then(|it| it.summary.clone()).map(|it| self.with_best_groups(it));
        let (summary, decision) = (summary.as_ref(), &self.decision);
        let verdicts = || self.attempts.iter().filter_map(Attempt::judged).filter(|it| it.grade.held.is_none());
        let is_decided = decision.score.is_some() || decision.is_excused;
        let marked = summary.map(|summary| self.marked(summary.clone()));
        let score_of = |it: Option<&Judgement>| {
            let own = it.filter(|it| earned(it).is_some() && self.has_todays_rubric(it)).map(|it| self.rescaled(it));
            decision.score.or(own).filter(|_| !decision.is_excused)
        };
        let is_unmarked = |state: &MarkingState| *state == MarkingState::Unmarked;
        Standing {
            attempts: self.attempts.len(),
            last_submitted: self.attempts.last().map(|attempt| attempt.submission.submitted),
            last_judged: self.attempts.iter().rfind(|it| it.summary.is_some()).map(|it| it.submission.id),
            counted: counted.map(|attempt| attempt.submission.id),
            verdict: summary.map(|summary| summary.verdict),
            overall_verdict: verdicts().map(|it| it.verdict).max_by_key(|it| *it == Verdict::Accepted),
            score: score_of(marked.as_ref()),
            score_without_marks: score_of(summary),
            marking: marked
                .as_ref()
                .map(MarkingState::of)
                .filter(|it| !(is_decided && is_unmarked(it)))
                .unwrap_or_default(),
            needs_marks: summary.is_some_and(waits_for_mark) && !is_decided,
            is_late: summary.is_some_and(Judgement::is_late),
            slip_days: self.slip_days,
            is_held: summary.is_some_and(|summary| summary.grade.held.is_some()) && !is_decided,
            is_excused: decision.is_excused,
            is_set: decision.score.is_some(),
            is_waiting: self.awaited().is_some() && !is_decided,
        }
    }

    /// In a contest by the IOI's rules, the submission that counts also gets what the others did better.
    fn with_best_groups(&self, mut counted: Judgement) -> Judgement {
        if self.exercise.assignment.table.scoring == Some(ContestScoring::Ioi) && self.decision.chosen.is_none() {
            let groups = best_groups::added_groups(self.exercise.version.problem());
            let judged = self.attempts.iter().filter_map(Attempt::judged).filter(|it| it.grade.held.is_none());
            let all: Vec<_> = judged.map(|it| GroupScores::of(&it.grade, &groups)).collect();
            let gain = best_groups::best_of(all.iter()) - GroupScores::of(&counted.grade, &groups).total;
            counted.grade.raw_score = Some(tidy_score(counted.grade.raw() + gain.max(0.0)));
            counted.grade.update_score();
        }
        counted
    }

    fn has_todays_rubric(&self, judgement: &Judgement) -> bool {
        let [own, now] = [judgement, &self.exercise.version.blank].map(|it| it.grade.rubric.iter());
        own.map(|it| (&it.name, it.points)).eq(now.map(|it| (&it.name, it.points)))
    }

    /// Until a rejudge, a result may be out of other points than the problem now has.
    fn rescaled(&self, judgement: &Judgement) -> f64 {
        let (grade, max_score) = (&judgement.grade, self.exercise.max_score());
        let has_other_points = grade.max_score != max_score && grade.max_score > 0.0;
        if has_other_points && judgement.conditions.objective.is_none() {
            grade.score / grade.max_score * max_score
        } else {
            grade.score
        }
    }

    /// Why a score would be in doubt.
    fn doubt(&self, db: &Connection) -> Outcome<Option<String>> {
        let (Exercise { catalog, version, .. }, problem) = (self.exercise, self.exercise.name());
        let mut all = self.attempts.iter().map(|attempt| &attempt.submission);
        if let Some(stale) = all.find(|it| it.problem_digest.as_ref().is_some_and(|own| *own != version.digest)) {
            return Ok(Some(format!("submission {} has not been judged since the problem was edited", stale.id)));
        } else if !self.attempts.is_empty() {
            return Ok(None);
        }
        let mut elsewhere = submissions::assignments_of(db, &self.student.id, problem)?.into_iter();
        let gone = elsewhere.find(|name| !name.is_empty() && catalog.assignment(name).is_err());
        Ok(gone.map(|name| format!("it was submitted in {name}, which judge.toml no longer has; put that name back")))
    }

    /// What goes into the class's grades. Work that is not judged yet has no score, which is not a zero.
    pub(super) fn for_grades(&self, db: &Connection) -> Outcome<Judgement> {
        if let Some(message) = self.doubt(db)? {
            let time = self.counted().map(|attempt| attempt.submission.submitted);
            return Ok(self.graded(Judgement { verdict: Verdict::JudgeError, message, ..self.blank() }, time, true));
        }
        let Some(Attempt { submission, summary }) = self.awaited().or(self.counted()) else {
            let student = Some(Student { absence: Some(Absence::Missing), has_no_upload: true, ..Student::default() });
            let message = "missing: nothing was handed in for this problem".into();
            return Ok(self.graded(Judgement { message, student, ..self.blank() }, None, true));
        };
        let result = summary.as_ref().map(|_| submissions::result(db, submission.id)).transpose()?.flatten();
        let marked =
            result.map_or_else(|| self.unjudged(submission), |result| self.marked(self.with_best_groups(result)));
        Ok(self.graded(marked, Some(submission.submitted), true))
    }

    pub(super) fn marked(&self, mut judgement: Judgement) -> Judgement {
        judgement.grade.marks.clone_from(&self.marks);
        marks::set_prices(&mut judgement.grade.rubric, &self.prices);
        marks::update_score(&mut judgement);
        judgement
    }

    pub(super) fn unjudged(&self, submission: &Submission) -> Judgement {
        let waiting = || format!("submission {} is not judged yet", submission.id);
        Judgement {
            verdict: Verdict::JudgeError,
            message: submission.fault.clone().unwrap_or_else(waiting),
            ..self.blank()
        }
    }

    fn blank(&self) -> Judgement {
        let mut blank = self.exercise.version.blank.clone();
        (blank.grade.score, blank.grade.groups) = (0.0, Vec::new());
        blank
    }

    /// Gives a stored judgement its student, its lateness and, if it `counts`, the staff's decision.
    pub(super) fn graded(&self, mut judgement: Judgement, submitted: Option<i64>, counts: bool) -> Judgement {
        let (catalog, Student { id, name, aliases, .. }) = (self.exercise.catalog, self.student.as_student());
        judgement.submission.clone_from(&id);
        judgement.student = Some(Student {
            submitted: submitted.map(|time| HandinTime { time: catalog.moment(time), source: TimeSource::Platform }),
            extension: self
                .terms
                .deadline
                .filter(|it| self.terms.timing.extension == Some(*it))
                .map(|it| catalog.moment(it)),
            slip_days: SlipDays { spent: self.slip_days, ..SlipDays::default() },
            id,
            name,
            aliases,
            ..judgement.student.unwrap_or_default()
        });
        judgement.conditions.late = self.exercise.late_rule();
        if counts {
            let Decision { score: set, is_excused: excused, comment, .. } = self.decision.clone();
            judgement.grade.adjustment = Adjustment { set, excused, comment, ..Adjustment::default() };
        }
        policy::finish_grades(std::slice::from_mut(&mut judgement), &mut Vec::new(), &self.confirmed);
        judgement
    }
}

/// The days that `student` spends on `assignment`, out of those that the earlier ones leave.
fn slip_days_spent(db: &Connection, catalog: &Catalog, assignment: &Assignment, student: &Account) -> Outcome<u16> {
    if catalog.slip_days == 0 || !has_work_after_deadline(db, catalog, assignment, student)? {
        return Ok(0);
    }
    let mut available = catalog.slip_days;
    for each in catalog.term_assignments() {
        let mut spent = 0;
        if available > 0 && has_work_after_deadline(db, catalog, each, student)? {
            let read = |exercise| Record::with_slip_days(db, exercise, student, 0)?.with_attempts(db);
            let mut records = catalog.exercises_in(each).map(read).collect::<Outcome<Vec<_>>>()?;
            spent = days_to_spend(available, |days| {
                Worth::of(&Vec::from_iter(records.iter_mut().flat_map(|record| record.counting_with(days))))
            });
        }
        if each.name == assignment.name {
            return Ok(spent);
        }
        available -= spent;
    }
    Ok(0)
}

/// Most work is on time, and this spares reading it.
fn has_work_after_deadline(
    db: &Connection,
    catalog: &Catalog,
    assignment: &Assignment,
    student: &Account,
) -> Outcome<bool> {
    let deadline = catalog.exercises_in(assignment).filter_map(|exercise| exercise.deadline()).min();
    let sql = "SELECT EXISTS (SELECT 1 FROM submissions INDEXED BY submissions_by_account
        WHERE account IN (SELECT value FROM json_each(?)) AND assignment = ? AND submitted > ?)";
    Ok(db.count(sql, (teams::members_json(db, assignment, &student.id)?, &assignment.name, deadline))? > 0)
}
