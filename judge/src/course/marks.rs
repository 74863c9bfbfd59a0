//! The marks on a rubric, the comments, and the prices of deductions. Each change is logged.

use rusqlite::Connection;

use super::accounts::Account;
use super::catalog::Catalog;
use super::database::{Database, Queries};
use super::exercise::Exercise;
use super::refusal::Outcome;
use super::{log, teams};
use crate::model::Marks;
use crate::policy::marks::{self, Price};

impl Exercise<'_> {
    /// Whether a person has to mark it, or has said something of some work.
    pub fn has_marks(&self, db: &Connection) -> Outcome<bool> {
        let sql = "SELECT EXISTS (SELECT 1 FROM marks WHERE assignment = ? AND problem = ?)";
        Ok(self.version.blank.grade.rubric.iter().any(|criterion| !criterion.is_by_tool())
            || db.count(sql, [&self.assignment.name, self.name()])? > 0)
    }

    pub(super) fn marks_of(&self, db: &Connection, student: &str) -> Outcome<Marks> {
        let sql = "SELECT marks FROM marks WHERE assignment = ? AND problem = ? AND account = ?";
        let json: Option<String> = db.first(sql, [&self.assignment.name, self.name(), student], |row| row.get(0))?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }

    pub fn all_marks(&self, db: &Connection) -> Outcome<Vec<Marks>> {
        let sql = "SELECT marks FROM marks WHERE assignment = ? AND problem = ?";
        let all: Vec<String> = db.all(sql, [&self.assignment.name, self.name()], |row| row.get(0))?;
        Ok(all.iter().map(|json| serde_json::from_str(json)).collect::<Result<_, _>>()?)
    }

    /// A team's work is marked once, for all its members.
    pub fn set_marks(&self, db: &Connection, actor: &Account, student: &str, marks: &Marks, what: &str) -> Outcome<()> {
        let members = teams::members_json(db, self.assignment, student)?;
        let values = (&self.assignment.name, self.name(), serde_json::to_string(marks)?, members);
        db.run("INSERT OR REPLACE INTO marks SELECT ?, ?, value, ? FROM json_each(?)", values)?;
        log::add_about(
            db,
            &actor.id,
            student,
            format!("{student} on {} in {}: {what}", self.name(), self.assignment.title),
        )
    }

    pub(super) fn prices(&self, db: &Connection) -> Outcome<Vec<Price>> {
        let sql = "SELECT prices FROM prices WHERE assignment = ? AND problem = ?";
        let json: Option<String> = db.first(sql, [&self.assignment.name, self.name()], |row| row.get(0))?;
        Ok(json.as_deref().map(serde_json::from_str).transpose()?.unwrap_or_default())
    }

    pub fn set_prices(&self, db: &Connection, actor: &str, prices: &[Price], what: &str) -> Outcome<()> {
        let values = (&self.assignment.name, self.name(), serde_json::to_string(prices)?);
        db.run("INSERT OR REPLACE INTO prices VALUES (?, ?, ?)", values)?;
        log::add(db, actor, format!("{} in {}: {what}", self.name(), self.assignment.title))
    }
}

impl Catalog {
    pub(super) fn drop_old_prices(&self, database: &Database) -> Outcome<()> {
        let all = self.assignments.iter().flat_map(|assignment| self.exercises_in(assignment));
        for exercise in all.filter(|exercise| !exercise.version.blank.grade.rubric.is_empty()) {
            database.write(|db| {
                let mut prices = exercise.prices(db)?;
                let count = prices.len();
                marks::drop_old_prices(&mut prices, &exercise.version.blank.grade.rubric);
                let what = "the configuration has new prices, which replace those of the markers";
                if prices.len() < count { exercise.set_prices(db, log::PROJECT_FILES, &prices, what) } else { Ok(()) }
            })?;
        }
        Ok(())
    }
}
