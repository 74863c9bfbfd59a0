//! The addresses of pages.

use serde::Deserialize;

use crate::course::{Account, Assignment, Exercise, Outcome, encoded};
use crate::server::visit::Visit;

/// The part of an address that says which assignment is meant.
#[derive(Deserialize, Default)]
pub struct Which {
    pub assignment: Option<String>,
}

impl Which {
    /// With no name it is practice.
    pub fn assignment<'v>(&self, visit: &'v Visit) -> Outcome<&'v Assignment> {
        visit.catalog.assignment(self.assignment.as_deref().unwrap_or_default())
    }

    /// With no name, it is the first assignment that has the problem.
    pub fn exercise<'v>(&self, visit: &'v Visit, problem: &str) -> Outcome<Exercise<'v>> {
        let first = || visit.catalog.exercises_of(&visit.account, problem).map(|all| all[0]);
        let named = |name| visit.catalog.exercise(&visit.account, problem, Some(name));
        self.assignment.as_deref().map_or_else(first, named)
    }
}

/// Adds the assignment to `path`.
pub fn within(path: &str, assignment: &Assignment) -> String {
    if assignment.name.is_empty() { path.into() } else { format!("{path}?assignment={}", encoded(&assignment.name)) }
}

/// `end` is empty, or like `/submit`.
pub fn problem(exercise: &Exercise, end: &str) -> String {
    within(&format!("/problems/{}{end}", encoded(exercise.name())), exercise.assignment)
}

/// Of an exam or a contest. `end` is like `/scoreboard`.
pub fn assignment(assignment: &Assignment, end: &str) -> String {
    format!("/assignments/{}{end}", encoded(&assignment.name))
}

pub fn staff_problem(exercise: &Exercise, end: &str) -> String {
    format!("/staff{}", problem(exercise, end))
}

pub fn student(student: &Account, assignment: &Assignment, end: &str) -> String {
    within(&format!("/staff/students/{}{end}", encoded(&student.id)), assignment)
}

/// Adds one more parameter to `address`.
pub fn with(address: &str, name: &str, value: &str) -> String {
    format!("{address}{}{name}={}", if address.contains('?') { '&' } else { '?' }, encoded(value))
}
