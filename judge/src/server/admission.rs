//! Who gets in while they are sitting an exam: one browser, from the exam's networks.

use super::app::Costly;
use super::visit::Visit;
use crate::config::AssignmentKind;
use crate::course::exams::{self, Arrival};
use crate::course::timing::Timing;
use crate::course::{Outcome, Refusal, accounts, now};

impl Visit {
    fn arrival(&self) -> Arrival<'_> {
        Arrival { address: self.address, session: self.session.as_deref() }
    }

    pub async fn start_exam(&self, name: String) -> Outcome<Timing> {
        let start = move |visit: &Self| {
            let (Self { catalog, account, address, .. }, database) = (visit, &visit.course().database);
            let exam = catalog.listed_assignment(account, &name, &[AssignmentKind::Exam])?;
            database.write(|db| exams::start(db, catalog, account, &name, visit.arrival())).inspect_err(|_| {
                if exam.require_network(*address).is_err() {
                    _ = database.write(|db| exams::note_refused(db, exam, &account.id, *address));
                }
            })
        };
        self.costly(Costly::Writing, start).await
    }

    /// A browser that is new takes over, since the old one may be on a dead laptop.
    pub async fn admit(&self) -> Outcome<()> {
        let Some(exam) = self.catalog.running_exam(&self.account).filter(|_| self.viewer.is_none()) else {
            return Ok(());
        };
        if self.session.is_none() {
            return Err(Refusal::Forbidden(format!(
                "tokens do not work while you sit {}; use your browser",
                exam.title
            )));
        }
        if exam.require_network(self.address).is_err() {
            self.require_exam_network(self.account.id.clone()).await?;
        }
        let (name, same_name) = (exam.name.clone(), exam.name.clone());
        let is_latest =
            move |it: &Self, db: &_| exams::is_latest(db, it.catalog.assignment(&name)?, &it.account, it.arrival());
        if !self.read(is_latest).await? {
            self.write(move |it, db| {
                exams::take_over(db, it.catalog.assignment(&same_name)?, &it.account, it.arrival())
            })
            .await?;
        }
        self.app.last_seen.lock().insert(self.account.id.clone(), now());
        Ok(())
    }

    /// Staff are told of a refusal. Call it only once the caller has shown that the account is theirs.
    pub async fn require_exam_network(&self, id: String) -> Outcome<()> {
        let check = move |visit: &Self| {
            let database = &visit.course().database;
            let student = database.read(|db| visit.catalog.with_exams(db, accounts::get(db, &id)?))?;
            let Some(exam) = visit.catalog.running_exam(&student) else { return Ok(()) };
            exam.require_network(visit.address)
                .inspect_err(|_| _ = database.write(|db| exams::note_refused(db, exam, &student.id, visit.address)))
        };
        let is_allowed_everywhere = self.catalog.assignments.iter().all(|it| it.require_network(self.address).is_ok());
        if is_allowed_everywhere { Ok(()) } else { self.costly(Costly::Writing, check).await }
    }
}
