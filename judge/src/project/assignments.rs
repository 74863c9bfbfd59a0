//! What `judge.toml` says of the course as a whole.

use super::opening::Project;
use crate::config::AssignmentTable;
use crate::model::text::visible;
use crate::model::{DueDates, Error, Result, TermSettings};
use crate::problem::Problem;

impl Project {
    pub fn title(&self) -> Option<&str> {
        self.config.keys.title.as_deref()
    }

    pub fn timezone(&self) -> Option<&str> {
        self.config.settings.policy.late.timezone.as_deref()
    }

    pub fn slip_days(&self) -> u16 {
        self.config.keys.slip_days.0
    }

    pub fn assignment_names(&self) -> impl Iterator<Item = &str> {
        self.config.keys.assignments.keys().map(String::as_str)
    }

    /// Each of its problems is one of the project's, and is named once.
    pub fn assignment(&self, name: &str) -> Result<&AssignmentTable> {
        let refuse = |cause: String| Error::Input(visible(format!("judge.toml: {cause}")));
        let names = || Vec::from_iter(self.assignment_names()).join(", ");
        let unknown = || refuse(format!("there is no [assignments.{name}]; add it, or name one of these: {}", names()));
        let table = self.config.keys.assignments.get(name).ok_or_else(unknown)?;
        let known = Vec::from_iter(self.listed_or_nearby().unwrap_or_default().iter().map(|it| it.name.clone()));
        if name.trim().is_empty() || table.problems.is_empty() {
            return Err(refuse(format!("[assignments.{name}] needs a name and `problems`; add what it lacks")));
        } else if let Some(cause) = table.misfit() {
            return Err(refuse(format!("[assignments.{name}] {cause}")));
        }
        for (index, problem) in table.problems.iter().enumerate() {
            if !known.contains(problem) {
                let known = known[..known.len().min(20)].join(", ");
                return Err(refuse(format!(
                    "[assignments.{name}] names `{problem}`, which is no problem; use one like: {known}"
                )));
            } else if table.problems[..index].contains(problem) {
                return Err(refuse(format!("[assignments.{name}] names `{problem}` twice; remove one")));
            }
        }
        Ok(table)
    }

    /// Its problems, with its deadline.
    pub fn open_assignment(&self, name: &str) -> Result<Vec<Problem>> {
        let table = self.assignment(name)?;
        let mut problems = self.open(&table.problems)?;
        problems.iter_mut().for_each(|problem| problem.policy.late = table.late_rule(&problem.policy.late));
        Ok(problems)
    }

    pub fn term_settings(&self, name: &str) -> Result<TermSettings> {
        let (table, slip_days, mut earlier) = (self.assignment(name)?, self.slip_days(), Vec::new());
        if slip_days > 0 {
            let own_place = DueDates::place_in_term(name, self.due_dates(name)?);
            for other in self.assignment_names() {
                let dates = self.due_dates(other)?;
                if dates.iter().any(|it| it.allow_late_work()) && DueDates::place_in_term(other, dates) < own_place {
                    earlier.push(other.into());
                }
            }
        }
        let (weight, closes) = (table.weight.map(|it| it.0), table.closes.map(|it| it.0));
        Ok(TermSettings { name: name.into(), weight, closes, slip_days, earlier })
    }

    /// An assignment with a deadline of its own is not opened, since its problems may not be written yet.
    fn due_dates(&self, name: &str) -> Result<Vec<DueDates>> {
        let table = self.config.keys.assignments.get(name);
        let rules = match table.filter(|table| table.deadline.is_some()) {
            Some(table) => vec![table.late_rule(&self.config.settings.policy.late)],
            None => self.open_assignment(name)?.into_iter().map(|problem| problem.policy.late).collect(),
        };
        let closes = table.and_then(|table| table.closes).map(|it| it.0);
        Ok(rules.iter().map(|rule| DueDates::of(rule, closes)).collect())
    }
}
