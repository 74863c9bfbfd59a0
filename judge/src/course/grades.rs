//! The class's results, as `judge grade` would have them, and the sources that go with them.

use std::collections::HashMap;
use std::io::{Seek, Write};

use rusqlite::Connection;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::accounts::Account;
use super::catalog::{Assignment, Catalog};
use super::database::now;
use super::exercise::Exercise;
use super::record::Record;
use super::refusal::{Outcome, Refusal};
use super::{accounts, decisions, submissions};
use crate::class::file_name_for;
use crate::model::{Command, Context, Judgement, Results, tidy_score};
use crate::policy;
use crate::policy::term::{self, Part};
use crate::report::standings::Standings;
use crate::report::term::{Cell, Column, Term};

impl Catalog {
    /// Of one assignment or, with none, of all that students have or will have. Only a deciding case is kept.
    pub fn grades(&self, db: &Connection, only: Option<&Assignment>) -> Outcome<Results> {
        let exercises = self.graded_exercises(only)?;
        let (mut results, mut columns) = (Results { command: Command::Grade, ..Results::default() }, Vec::new());
        for exercise in &exercises {
            let mut judgements = exercise.class_results(db)?;
            for judgement in &mut judgements {
                let cases = Vec::from_iter(judgement.deciding_case().cloned());
                (judgement.cases, judgement.build) = (cases, Default::default());
                judgement.cases.iter_mut().for_each(|case| case.detail = None);
            }
            columns.push((heading(exercise, &exercises), judgements.into_iter()));
        }
        for _ in 0..columns.first().map_or(0, |(_, column)| column.len()) {
            let row = columns.iter_mut().filter_map(|(heading, column)| Some((heading, column.next()?)));
            results.results.extend(row.map(|(heading, it)| Judgement { problem: heading.clone(), ..it }));
        }
        Ok(results)
    }

    /// With fewer assignments, the course's grades have a column for each problem.
    pub fn has_term(&self) -> bool {
        self.assignments.iter().filter(|assignment| !assignment.is_for_staff_only).count() > 1
    }

    pub fn term_column(&self, assignment: &Assignment) -> Column {
        let max_score = tidy_score(self.exercises_in(assignment).map(|exercise| exercise.max_score()).sum());
        Column { name: assignment.name.clone(), weight: assignment.table.weight.map(|it| it.0), max_score }
    }

    /// Tells whether work that a student has not handed in is missing, or not due yet.
    pub fn missing_work_in(
        &self,
        db: &Connection,
        assignment: &Assignment,
    ) -> Outcome<impl Fn(&Judgement) -> Part + use<>> {
        let (mut all, now) = (HashMap::new(), now());
        for student in accounts::students(db)? {
            for exercise in self.exercises_in(assignment) {
                all.insert((student.id.clone(), exercise.name().to_owned()), exercise.terms(db, &student)?.dates());
            }
        }
        Ok(move |work: &Judgement| {
            let own = all.get(&(work.submission.clone(), work.problem.clone()));
            own.map_or(Part::NotDue, |dates| Part::without_work(*dates, now))
        })
    }

    pub fn term(&self, db: &Connection) -> Outcome<Term> {
        let (assignments, students, now) = (self.term_assignments(), accounts::students(db)?, now());
        let mut cells: HashMap<String, Vec<Cell>> = HashMap::new();
        for assignment in &assignments {
            let results = self.grades(db, Some(assignment))?;
            let if_missing = self.missing_work_in(db, assignment)?;
            for row in &Standings::of(&results).rows {
                let mut cell = term::cell_of_row(row, &if_missing);
                // Of course nobody has handed in what they cannot see yet.
                cell.notes.retain(|_| cell.has_work || assignment.is_visible_to_students(now));
                cells.entry(row.student.id.clone()).or_default().push(cell);
            }
        }
        let columns: Vec<_> = assignments.iter().map(|assignment| self.term_column(assignment)).collect();
        let row = |it: &Account| term::row(it.as_student(), &columns, cells.remove(&it.id).unwrap_or_default());
        let rows = students.iter().map(row).collect();
        Ok(Term { columns, rows, slip_days: self.slip_days, findings: Vec::new() })
    }

    /// Writes `PROBLEM/STUDENT/FILE` for each submission that counts or, with `are_all`,
    /// `PROBLEM/STUDENT/SUBMISSION/FILE` for every one.
    pub fn write_sources(
        &self,
        db: &Connection,
        only: Option<&Assignment>,
        are_all: bool,
        out: impl Write + Seek,
    ) -> Outcome<()> {
        const WRITING: &str = "write the zip";
        let (exercises, students, mut zip) =
            (self.graded_exercises(only)?, accounts::students(db)?, ZipWriter::new(out));
        for (exercise, student) in exercises.iter().flat_map(|it| students.iter().map(move |student| (it, student))) {
            let record = Record::read(db, *exercise, student)?;
            let top = format!("{}/{}", file_name_for(&heading(exercise, &exercises)), file_name_for(&student.id));
            let wanted: Vec<_> =
                if are_all { record.attempts.iter().collect() } else { record.counted().into_iter().collect() };
            for id in wanted.iter().map(|attempt| attempt.submission.id) {
                let folder = if are_all { format!("{top}/{id}") } else { top.clone() };
                for (name, content) in submissions::files(db, id)?.iter() {
                    zip.start_file(format!("{folder}/{name}"), SimpleFileOptions::default()).cannot(WRITING)?;
                    zip.write_all(content).cannot(WRITING)?;
                }
            }
        }
        Ok(zip.finish().map(drop).cannot(WRITING)?)
    }

    fn graded_exercises<'c>(&'c self, only: Option<&'c Assignment>) -> Outcome<Vec<Exercise<'c>>> {
        let for_students = self.assignments.iter().filter(|assignment| !assignment.is_for_staff_only);
        let assignments = only.map_or_else(|| for_students.collect(), |only| vec![only]);
        let mut names = assignments.iter().flat_map(|assignment| &assignment.table.problems);
        if let Some(name) = names.find(|name| !self.problems.contains_key(*name)) {
            return Err(Refusal::NotReady(format!(
                "{name} cannot be loaded, so the totals would be wrong; fix it first"
            )));
        }
        Ok(assignments.into_iter().flat_map(|assignment| self.exercises_in(assignment)).collect())
    }
}

impl Exercise<'_> {
    /// The submission that counts, with its sources and its marks.
    pub fn work_to_mark(&self, db: &Connection, student: &Account) -> Outcome<Judgement> {
        Record::read(db, *self, student)?.for_grades(db)
    }

    /// A judgement for each student, with the holds that only the class as a whole can show.
    pub fn class_results(&self, db: &Connection) -> Outcome<Vec<Judgement>> {
        let of_student = |student| {
            let mut judgement = Record::read(db, *self, student)?.for_grades(db)?;
            judgement.build.sources.clear();
            Ok(judgement)
        };
        let students = accounts::students(db)?;
        let mut judgements = students.iter().map(of_student).collect::<Outcome<Vec<_>>>()?;
        policy::finish_grades(&mut judgements, &mut Vec::new(), &decisions::confirmed(db)?);
        Ok(judgements)
    }
}

/// A problem that is in several assignments has a column for each.
fn heading(exercise: &Exercise, all: &[Exercise]) -> String {
    let is_repeated = all.iter().filter(|other| other.name() == exercise.name()).count() > 1;
    if is_repeated { format!("{}: {}", exercise.assignment.name, exercise.name()) } else { exercise.name().into() }
}
