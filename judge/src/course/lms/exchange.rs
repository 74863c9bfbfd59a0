//! The thread that reads the platforms' rosters, and sends them grades.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::contexts::{self, Context};
use super::grades::Seen;
use super::outbox::pause_after;
use crate::course::database::now;
use crate::course::refusal::{Outcome, Refusal};
use crate::course::state::Course;
use crate::lti::Services;
use crate::model::Error;

const INTERVAL: Duration = Duration::from_millis(500);
/// Working out grades takes at most one part in this many of a core.
const GRADES_SHARE: u32 = 10;
/// One context's scores are sent for this long, and then other work has its turn.
const TURN: Duration = Duration::from_secs(5);
const MAX_SCORES_A_TURN: usize = 500;
/// After so many failures in a row, it is the column that fails, and not one score.
const FAILURES_OF_OUTAGE: u32 = 3;

#[derive(Default)]
struct Exchange {
    services: Option<Services>,
    seen: Seen,
    next_grading: Option<Instant>,
    /// By context, and then by column.
    failures: HashMap<i64, HashMap<i64, Failures>>,
}

#[derive(Default)]
struct Failures {
    in_a_row: u32,
    last: i64,
}

impl Failures {
    fn is_paused(&self) -> bool {
        self.in_a_row.checked_sub(FAILURES_OF_OUTAGE).is_some_and(|more| now() < self.last + pause_after(more))
    }
}

impl Course {
    pub(in crate::course) fn keep_platforms_in_step(self: &Arc<Self>) {
        let (mut exchange, mut told) = (Exchange::default(), None);
        while self.cancel.wait(&[], Some(Instant::now() + INTERVAL)).is_ok() {
            let fault = self.exchange(&mut exchange).err().map(|it| it.into_error().to_string());
            fault.iter().filter(|_| fault != told).for_each(|fault| self.warn(fault));
            told = fault;
        }
    }

    fn exchange(&self, Exchange { services, seen, next_grading, failures }: &mut Exchange) -> Outcome<()> {
        let contexts = self.database.read(contexts::all)?;
        let services = match services {
            _ if contexts.is_empty() => return Ok(()),
            Some(services) => services,
            None => {
                let web = Arc::clone(&self.lms.site(&self.database)?.1);
                services.insert(Services::new(web, self.lms.key(&self.database)?))
            }
        };
        for context in contexts.iter().filter(|context| context.next_reading <= now() && !self.cancel.is_cancelled()) {
            let context = &self.database.write(|db| context.begin_reading(db))?;
            let done = [self.read_roster(services, context), self.read_columns(services, context)];
            let fault = done.into_iter().find_map(Result::err).map(|it| it.into_error().to_string());
            // The teacher's buttons ask for a reading, and so end a pause.
            failures.remove(&context.id);
            self.database.write(|db| context.end_reading(db, fault))?;
        }
        let started = Instant::now();
        if next_grading.is_none_or(|next| next <= started) {
            let filled = self.fill_outbox(seen);
            *next_grading = Some(started + started.elapsed() * GRADES_SHARE);
            filled?;
        }
        contexts.iter().try_for_each(|context| self.send(services, context, failures.entry(context.id).or_default()))
    }

    fn read_roster(&self, services: &mut Services, context: &Context) -> Outcome<()> {
        if context.roster_address.is_empty() {
            return Ok(());
        }
        let before = self.database.read(|db| context.subjects(db))?;
        let people = services.members(&context.platform, &context.roster_address)?;
        if people.is_empty() {
            return Err(Refusal::NotReady("the platform's roster is empty, so nobody was disabled".into()));
        }
        self.database.write(|db| context.set_members(db, &people, &before))
    }

    fn read_columns(&self, services: &mut Services, context: &Context) -> Outcome<()> {
        if context.columns_address.is_empty() {
            return Ok(());
        }
        let columns = services.columns(&context.platform, &context.columns_address)?;
        self.database.write(|db| context.set_columns(db, &columns))
    }

    /// A crash before the answers are noted only sends those scores again.
    fn send(&self, services: &mut Services, context: &Context, failures: &mut HashMap<i64, Failures>) -> Outcome<()> {
        let (started, mut answers) = (Instant::now(), Vec::new());
        let paused = Vec::from_iter(failures.iter().filter(|(_, it)| it.is_paused()).map(|(column, _)| *column));
        for entry in self.database.read(|db| context.due_scores(db, &paused, MAX_SCORES_A_TURN))? {
            let own = failures.entry(entry.cell.column).or_default();
            if started.elapsed() > TURN || self.cancel.is_cancelled() {
                break;
            } else if own.is_paused() {
                continue;
            }
            let sent = services.send(&context.platform, &entry.address, &entry.cell.subject, entry.wanted, entry.sent);
            let in_a_row = if matches!(sent, Err(Error::Temporary(_))) { own.in_a_row + 1 } else { 0 };
            *own = Failures { in_a_row, last: now() };
            answers.push((entry, sent));
        }
        if answers.is_empty() {
            return Ok(());
        }
        self.database.write(|db| answers.iter().try_for_each(|(entry, sent)| entry.note(db, sent)))
    }
}
