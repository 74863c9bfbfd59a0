//! A problem as one assignment sets it: who may see it, by when it is due, and what is shown of its hidden cases.

use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::Connection;

use super::accounts::Account;
use super::catalog::{Assignment, Catalog};
use super::database::now;
use super::decisions;
use super::problem_version::ProblemVersion;
use super::refusal::{Outcome, Refusal};
use super::timing::Timing;
use crate::config::AssignmentKind;
use crate::model::text::visible;
use crate::model::{Bound, DueDates, LateRule, ShowHidden, Visibility};

#[derive(Clone, Copy)]
pub struct Exercise<'c> {
    pub catalog: &'c Catalog,
    pub assignment: &'c Assignment,
    pub version: &'c Arc<ProblemVersion>,
}

/// For one student.
#[derive(Clone, Copy)]
pub struct Terms {
    pub timing: Timing,
    /// With any extension.
    pub deadline: Option<i64>,
    pub show_hidden: ShowHidden,
    /// Students see people's marks.
    pub is_released: bool,
}

impl Terms {
    pub fn dates(&self) -> DueDates {
        DueDates { deadline: self.deadline, closes: self.timing.closes }
    }
}

impl Catalog {
    /// Those of which `viewer` may know. That takes in an exam that they have not started, but not its problems.
    pub fn listed_assignments(&self, viewer: &Account) -> impl Iterator<Item = &Assignment> {
        let (now, running) = (now(), viewer.exams.running.as_ref());
        let all = self.assignments.iter().filter(|assignment| !assignment.table.problems.is_empty());
        all.filter(move |it| {
            viewer.is_staff() || running.map_or(it.is_visible_to_students(now), |name| *name == it.name)
        })
    }

    /// Those whose problems `viewer` may see.
    pub fn assignments_for(&self, viewer: &Account) -> impl Iterator<Item = &Assignment> {
        self.listed_assignments(viewer).filter(|assignment| assignment.shows_problems_to(viewer))
    }

    pub fn listed_assignment(&self, viewer: &Account, name: &str, kinds: &[AssignmentKind]) -> Outcome<&Assignment> {
        let found = self.listed_assignments(viewer).find(|it| it.name == name && kinds.contains(&it.table.kind));
        found.ok_or_else(|| no_assignment(name, kinds))
    }

    pub fn assignment_for(&self, viewer: &Account, name: &str, kinds: &[AssignmentKind]) -> Outcome<&Assignment> {
        let listed = self.listed_assignment(viewer, name, kinds)?;
        listed.shows_problems_to(viewer).then_some(listed).ok_or_else(|| no_assignment(name, kinds))
    }

    /// Those that are in students' grades, in order of deadline.
    pub fn term_assignments(&self) -> Vec<&Assignment> {
        let mut all = Vec::from_iter(self.assignments.iter().filter(|assignment| !assignment.is_for_staff_only));
        all.sort_by_cached_key(|it| DueDates::place_in_term(&it.name, self.exercises_in(it).map(|it| it.dates())));
        all
    }

    /// Without the problems that have never been loaded.
    pub fn exercises_in<'c>(&'c self, assignment: &'c Assignment) -> impl Iterator<Item = Exercise<'c>> {
        let versions = assignment.table.problems.iter().filter_map(|name| self.problems.get(name));
        versions.map(move |version| Exercise { catalog: self, assignment, version })
    }

    /// All that `viewer` may see of `problem`, which is never none.
    pub fn exercises_of(&self, viewer: &Account, problem: &str) -> Outcome<Vec<Exercise<'_>>> {
        let holders = self.assignments_for(viewer).filter(|it| it.table.problems.iter().any(|name| name == problem));
        let holders: Vec<_> = holders.collect();
        if holders.is_empty() {
            return Err(no_problem(problem));
        }
        let not_ready = || Refusal::NotReady(format!("{} has a fault that the staff must fix first", visible(problem)));
        let version = self.problems.get(problem).ok_or_else(not_ready)?;
        Ok(holders.into_iter().map(|assignment| Exercise { catalog: self, assignment, version }).collect())
    }

    /// The assignment must be named if `viewer` sees the problem in several.
    pub fn exercise(&self, viewer: &Account, problem: &str, assignment: Option<&str>) -> Outcome<Exercise<'_>> {
        let mut all = self.exercises_of(viewer, problem)?;
        all.retain(|exercise| assignment.is_none_or(|name| exercise.assignment.name == name));
        match all[..] {
            [] => Err(no_problem(problem)),
            [only] => Ok(only),
            _ => {
                let names = Vec::from_iter(all.iter().map(|it| visible(&it.assignment.name))).join(", ");
                Err(Refusal::Invalid(format!("this problem is in several assignments; give `assignment`: {names}")))
            }
        }
    }
}

impl Assignment {
    /// It must be one of those that are listed for them.
    pub fn shows_problems_to(&self, viewer: &Account) -> bool {
        viewer.is_staff() || self.table.kind != AssignmentKind::Exam || viewer.exams.shown.contains(&self.name)
    }
}

fn no_assignment(name: &str, kinds: &[AssignmentKind]) -> Refusal {
    let kinds = Vec::from_iter(kinds.iter().map(|kind| format!("{kind:?}").to_lowercase())).join(" or ");
    Refusal::NotFound(format!("no {kinds} `{}` is open to you now; check its name", visible(name)))
}

fn no_problem(name: &str) -> Refusal {
    Refusal::NotFound(format!("there is no open problem `{}`; check its name, and its assignment", visible(name)))
}

impl<'c> Exercise<'c> {
    pub fn name(&self) -> &'c str {
        self.version.loaded.name()
    }

    pub fn title(&self) -> &'c str {
        &self.version.handout.title
    }

    /// In a contest: `A` to `Z`, and then `A2`.
    pub fn label(&self) -> Option<String> {
        let table = Some(&self.assignment.table).filter(|table| table.kind == AssignmentKind::Contest)?;
        let place = table.problems.iter().position(|name| name == self.name())?;
        let letter = char::from(b'A' + (place % 26) as u8);
        Some(if place < 26 { letter.into() } else { format!("{letter}{}", place / 26 + 1) })
    }

    /// The title, after any label.
    pub fn heading(&self) -> String {
        self.label().map_or_else(|| self.title().into(), |label| format!("{label}. {}", self.title()))
    }

    pub fn max_score(&self) -> f64 {
        self.version.blank.grade.max_score
    }

    pub(super) fn late_rule(&self) -> LateRule {
        let rule = self.assignment.table.late_rule(&self.version.problem().policy.late);
        LateRule { timezone: rule.timezone.clone().or_else(|| Some(self.catalog.zone_name().into())), ..rule }
    }

    /// Without any extension.
    pub fn deadline(&self) -> Option<i64> {
        let rule = self.late_rule();
        rule.deadline?.in_seconds(&jiff::tz::TimeZone::get(&rule.timezone?).ok()?, Bound::Last)
    }

    /// Without any extension.
    pub fn dates(&self) -> DueDates {
        DueDates { deadline: self.deadline(), closes: self.assignment.closes }
    }

    pub fn terms(&self, db: &Connection, student: &Account) -> Outcome<Terms> {
        let dates = self.dates();
        let timing = Timing::of(db, self.assignment, student, dates.deadline)?;
        let (deadline, closes) = (dates.extended_to(timing.extension).deadline, timing.closes);
        // A release must not help someone who has extra time, or who sits the exam later.
        let is_too_soon = self.assignment.table.kind != AssignmentKind::Homework && !timing.is_over(now());
        let is_released = !is_too_soon && decisions::is_released(db, self.assignment)?;
        let is_withheld = match self.version.problem().policy.hidden_visibility {
            Some(Visibility::Hidden) => true,
            Some(Visibility::AfterDueDate) => closes.or(deadline).is_none_or(|end| now() <= end) && !is_released,
            Some(Visibility::AfterPublished) => !is_released,
            Some(Visibility::Visible) | None => false,
        };
        let of_assignment = if is_released { ShowHidden::Verdicts } else { self.assignment.table.show_hidden() };
        let show_hidden = if is_withheld { ShowHidden::Nothing } else { of_assignment };
        Ok(Terms { timing, deadline, show_hidden, is_released })
    }

    /// After a contest, its problems stay open. What is submitted then is in no score.
    pub fn is_practice(&self, terms: &Terms, time: i64) -> bool {
        self.assignment.table.kind == AssignmentKind::Contest && terms.timing.is_over(time)
    }

    /// Whether a student's work of this time is refused.
    pub fn is_closed(&self, terms: &Terms, time: i64) -> bool {
        terms.timing.is_over(time) && !self.is_practice(terms, time)
    }

    pub fn kit(&self) -> Outcome<PathBuf> {
        // A kit is made from the project's own files, which are then not those of this version.
        if self.catalog.faults.contains_key(self.name()) {
            return Err(Refusal::NotReady("the problem is being edited; try again later".into()));
        }
        Ok(self.version.kit(self.catalog.problems.values().map(|other| &**other))?)
    }
}
