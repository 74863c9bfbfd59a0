//! Compares the submissions that count, as `judge similarity` compares a download.

use std::collections::HashSet;

use rusqlite::Connection;

use super::exercise::Exercise;
use super::record::Record;
use super::refusal::Outcome;
use super::{accounts, submissions};
use crate::class::ComparedWork;
use crate::similarity::Input;
use crate::submission::Selected;

impl Exercise<'_> {
    pub fn work_to_compare(&self, db: &Connection) -> Outcome<Input> {
        let (problem, name) = (self.version.problem(), self.name());
        let mut class = ComparedWork::new(&problem.languages);
        class.add_starter_of(&self.version.original.problem)?;
        let mut seen = HashSet::new();
        for student in accounts::students(db)? {
            let Some(id) = Record::read(db, *self, &student)?.counted().map(|it| it.submission.id) else { continue };
            // The members of a team have the same one.
            if !seen.insert(id) {
                continue;
            }
            let author = class.add_author(&student.id, &student.name);
            let selected = submissions::files(db, id)?.select(problem, &self.assignment.table.problems)?;
            if let Selected::Program(program) = &selected {
                program.choice.notes.iter().for_each(|note| class.note(author, name, note));
            }
            class.add_selected(author, name, selected, submissions::result(db, id)?.as_ref());
        }
        Ok(class.input)
    }
}
