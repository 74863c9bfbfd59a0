//! What the project's files say at one moment: the assignments, and the last good version of each problem.

use std::collections::BTreeMap;
use std::sync::Arc;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::problem_version::{Fault, ProblemVersion};
use super::refusal::{Outcome, Refusal};
use crate::config::AssignmentTable;
use crate::model::text::visible;
use crate::model::{Bound, Moment};

#[derive(Clone)]
pub struct Catalog {
    /// It differs in each catalog of a process.
    pub generation: u64,
    pub title: String,
    /// For the dates that have no offset, and for all that are shown.
    pub zone: TimeZone,
    /// `timezone` is not set, so the zone is this machine's.
    pub is_zone_guessed: bool,
    /// How many each student has.
    pub slip_days: u16,
    /// Those that are due first come first. The last is the one for practice.
    pub assignments: Vec<Assignment>,
    pub problems: BTreeMap<String, Arc<ProblemVersion>>,
    /// By the problem's name, or by `judge.toml` for the project as a whole.
    pub faults: BTreeMap<String, Fault>,
}

#[derive(Clone)]
pub struct Assignment {
    /// Empty for practice, which holds the problems that are in no assignment.
    pub name: String,
    pub title: String,
    pub table: AssignmentTable,
    pub opens: Option<i64>,
    pub deadline: Option<i64>,
    pub closes: Option<i64>,
    /// If it has teams, when it is due. Later changes of team do not reach it.
    pub teams_as_of: Option<i64>,
    /// Practice is closed to students once there is any other assignment.
    pub is_for_staff_only: bool,
}

impl Assignment {
    pub(super) fn new(name: &str, table: AssignmentTable, zone: &TimeZone) -> Self {
        Self {
            name: name.into(),
            title: visible(table.title.as_deref().unwrap_or(name)),
            opens: table.opens.and_then(|it| it.0.in_seconds(zone, Bound::First)),
            deadline: table.deadline.and_then(|it| it.0.in_seconds(zone, Bound::Last)),
            closes: table.closes.and_then(|it| it.0.in_seconds(zone, Bound::Last)),
            teams_as_of: table.teams.then_some(i64::MAX),
            is_for_staff_only: false,
            table,
        }
    }

    pub fn is_visible_to_students(&self, now: i64) -> bool {
        !self.is_for_staff_only && self.opens.is_none_or(|opens| opens <= now)
    }
}

impl Catalog {
    pub fn assignment(&self, name: &str) -> Outcome<&Assignment> {
        let unknown = || Refusal::NotFound(format!("there is no assignment `{}`; check its name", visible(name)));
        self.assignments.iter().find(|assignment| assignment.name == name).ok_or_else(unknown)
    }

    pub fn grades_work_on(&self, assignment: &str, problem: &str) -> bool {
        self.assignment(assignment)
            .is_ok_and(|it| !it.is_for_staff_only && it.table.problems.iter().any(|it| it == problem))
    }

    pub fn zone_name(&self) -> &str {
        self.zone.iana_name().unwrap_or("UTC")
    }

    pub fn moment(&self, seconds: i64) -> Moment {
        let zoned = Timestamp::from_second(seconds).unwrap_or_default().to_zoned_datetime(self.zone.clone());
        Moment { clock: zoned.datetime(), offset: Some(zoned.offset()) }
    }

    /// Like `Mon 8 Feb 2027, 23:59 CET`.
    pub fn date(&self, seconds: i64) -> String {
        let zoned = Timestamp::from_second(seconds).unwrap_or_default().to_zoned_datetime(self.zone.clone());
        zoned.strftime("%a %-d %b %Y, %R %Z").to_string()
    }

    /// Like `23:59:30`.
    pub fn time_of_day(&self, seconds: i64) -> String {
        self.moment(seconds).clock.strftime("%T").to_string()
    }

    /// Reads a date that a person typed.
    pub fn read_date(&self, written: &str, bound: Bound) -> Outcome<i64> {
        let moment = Moment::parse(written, bound).map_err(Refusal::Invalid)?;
        moment.in_seconds(&self.zone, bound).ok_or_else(|| Refusal::Invalid("give a date nearer to today".into()))
    }
}
