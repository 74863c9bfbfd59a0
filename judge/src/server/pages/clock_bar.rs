//! The strip above the pages of an exam or a contest: the time that is left, and the latest word from staff.

use askama::Template;
use rusqlite::Connection;

use super::links;
use crate::config::AssignmentKind;

use crate::course::freeze::Freeze;
use crate::course::timing::Timing;
use crate::course::{Assignment, Outcome, now, questions};
use crate::model::text::visible_lines;
use crate::server::visit::Visit;

#[derive(Template)]
#[template(path = "clock_bar.html")]
pub struct ClockBar<'a> {
    assignment: &'a Assignment,
    is_for_staff: bool,
    is_for_projector: bool,
    /// There is none when no clock runs.
    seconds_left: Option<i64>,
    state: String,
    news: Option<String>,
}

impl<'a> ClockBar<'a> {
    /// The visitor must be one who may see the assignment's problems.
    pub fn of(visit: &Visit, db: &Connection, assignment: &'a Assignment, is_for_projector: bool) -> Outcome<Self> {
        let (timing, now, catalog) = (Timing::of(db, assignment, &visit.account, None)?, now(), &visit.catalog);
        let is_contest = assignment.table.kind == AssignmentKind::Contest;
        let is_running = if is_contest { !timing.is_over(now) } else { timing.is_running(now) };
        let mut state = match timing.closes {
            _ if assignment.opens > Some(now) => "It has not opened.".into(),
            Some(closes) if is_running => format!("It ends at {}.", catalog.time_of_day(closes)),
            _ if is_contest => "It has ended. What is submitted now is practice.".into(),
            _ if timing.started.is_some() => "Your time has ended.".into(),
            _ => String::new(),
        };
        if let Some(since) = Freeze::of(db, assignment)?.hides_from().filter(|since| *since <= now) {
            state += &format!(" The scoreboard has been frozen since {}.", catalog.time_of_day(since));
        }
        let is_news = |it: &questions::Question| it.is_public || !is_for_projector && !visit.account.is_staff();
        let latest = questions::list(db, &visit.account, assignment)?.into_iter().filter(is_news).find_map(|it| {
            let (kind, answer) = (if it.asked.is_some() { "An answer" } else { "Announced" }, it.answer?);
            Some(format!("{kind} at {}: {}", catalog.time_of_day(answer.time), visible_lines(answer.text)))
        });
        let seconds_left =
            timing.closes.filter(|_| is_running && assignment.opens <= Some(now)).map(|closes| closes - now);
        Ok(Self {
            assignment,
            is_for_staff: visit.account.is_staff(),
            is_for_projector,
            seconds_left,
            state,
            news: latest,
        })
    }
}

/// Like `1:05:09`.
pub fn clock(seconds: i64) -> String {
    format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60)
}
