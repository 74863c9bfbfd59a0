//! Brings the teacher's own files and confirmations to bear on a class's results.

use std::collections::{BTreeMap, BTreeSet};

use super::adjustments::{Adjustments, Resolved};
use super::gradebook::Gradebook;
use super::intake::ChosenFiles;
use crate::model::{Absence, Conditions, Error, Grade, Judgement, Result, Results, Student, Verdict};
use crate::policy;
use crate::report::plain;

pub struct Decisions {
    /// Without them, any that the results hold stay.
    pub adjustments: Option<Adjustments>,
    pub gradebook: Option<Gradebook>,
    /// The codes of the doubts that the teacher has waived.
    pub confirmed: BTreeSet<String>,
}

impl Decisions {
    /// Also refuses every row of the adjustments that fits nobody, or several.
    pub fn chosen_files(&self, students: &[&Student], problems: &[&str]) -> Result<ChosenFiles> {
        Ok(self.resolve(students, problems, &self.confirmed)?.map(Resolved::chosen_files).unwrap_or_default())
    }

    fn resolve(
        &self,
        students: &[&Student],
        problems: &[&str],
        confirmed: &BTreeSet<String>,
    ) -> Result<Option<Resolved>> {
        let resolve = |all: &Adjustments| all.resolve(students, problems, self.gradebook.as_ref(), confirmed);
        self.adjustments.as_ref().map(resolve).transpose()
    }

    /// The results are of some or all of `students`. Those who have a mark but no upload are added at their end, if
    /// `adds_students`.
    pub fn apply(
        &self,
        results: &mut Results,
        students: &[&Student],
        problems: &[&str],
        adds_students: bool,
    ) -> Result<()> {
        let Results { results: judgements, findings, confirmed, .. } = results;
        confirmed.extend(self.confirmed.iter().cloned());
        if let Some(resolved) = self.resolve(students, problems, confirmed)? {
            judgements.retain(|judgement| !judgement.student.as_ref().is_some_and(|student| student.has_no_upload));
            let models: Vec<_> =
                problems.iter().filter_map(|name| judgements.iter().find(|it| it.problem == *name)).collect();
            let students = resolved.without_upload.values().filter(|_| adds_students);
            let added: Vec<_> =
                students.flat_map(|student| models.iter().map(|model| without_upload(student, model))).collect();
            judgements.extend(added);
            resolved.apply(judgements, problems);
            confirmed.extend(resolved.codes);
        }
        self.gradebook.iter().for_each(|gradebook| gradebook.add_times(judgements));
        policy::finish_grades(judgements, findings, confirmed);
        Ok(())
    }

    /// For stored results, in which no other file can be judged.
    pub fn apply_again(&self, results: &mut Results) -> Result<()> {
        let students = results.results.iter().flat_map(|it| it.student.clone()).filter(|it| !it.has_no_upload);
        let students: BTreeMap<_, _> = students.map(|it| (it.id.clone(), it)).collect();
        let problems: Vec<_> = results.problems().into_iter().map(String::from).collect();
        let file_of =
            |it: &Judgement| Some(((it.submission.clone(), it.problem.clone()), it.grade.adjustment.file.clone()?));
        let files: BTreeMap<_, _> = results.results.iter().filter_map(file_of).collect();
        let (students, problems) =
            (Vec::from_iter(students.values()), Vec::from_iter(problems.iter().map(String::as_str)));
        self.apply(results, &students, &problems, true)?;
        let is_changed = |it: &&Judgement| {
            files.get(&(it.submission.clone(), it.problem.clone())) != it.grade.adjustment.file.as_ref()
        };
        match results.results.iter().find(is_changed) {
            Some(judgement) => Err(Error::Input(format!(
                "--adjust changes the file to judge for {}; use `judge grade` for that",
                plain::title(judgement)
            ))),
            None => Ok(()),
        }
    }
}

/// `model` is another student's judgement on the problem.
fn without_upload(student: &Student, model: &Judgement) -> Judgement {
    Judgement {
        submission: student.id.clone(),
        problem: model.problem.clone(),
        verdict: Verdict::Skipped,
        message: "missing: nothing is in the download".into(),
        grade: Grade { max_score: model.grade.max_score, ..Grade::default() },
        conditions: Conditions { late: model.conditions.late.clone(), ..Conditions::default() },
        student: Some(Student { absence: Some(Absence::Missing), ..student.clone() }),
        ..Judgement::default()
    }
}
