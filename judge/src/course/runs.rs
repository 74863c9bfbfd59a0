//! A run on the student's own input, or on the public cases. It is no submission, and nothing of it is stored.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::accounts::Account;
use super::exercise::Exercise;
use super::line::MAX_WAITING_RUNS;
use super::problem_version::ProblemVersion;
use super::refusal::{Outcome, Refusal};
use super::state::Course;
use super::uploads::Files;
use crate::class::intake::Work;
use crate::engine::{Job, LoadedProblem, Priority};
use crate::language::scripted::DATABASE_FILE;
use crate::model::{ByteSize, Context, Judgement, Student};
use crate::problem::{Case, CaseOptions, Problem};
use crate::report::StudentView;

const MAX_INPUT: ByteSize = ByteSize::mib(1);

impl Course {
    /// The judgement is what a student may see. On their own input it has one case, whose excerpts hold the output.
    pub fn run(
        &self,
        account: &Account,
        exercise: Exercise,
        files: &Files,
        input: Option<String>,
    ) -> Outcome<oneshot::Receiver<Outcome<Judgement>>> {
        let version = Arc::clone(exercise.version);
        let only = input.is_none().then(|| version.runnable_cases.clone());
        if input.is_none() && !version.has_runnable_case() {
            return Err(Refusal::Invalid("this problem has no case that can be run apart from the hidden ones".into()));
        }
        let loaded =
            input.map(|input| with_input(&version, input)).transpose()?.unwrap_or_else(|| version.loaded.clone());
        let selected = files.require_program(version.problem(), &exercise.assignment.table.problems)?;
        let folder = tempfile::tempdir_in(loaded.engine.sandbox.work_dir()).cannot("unpack a program")?;
        let work = Work::write(selected, folder.path())?;
        let (owner, submission) = (account.id.clone(), account.id.clone());
        let job = Job { owner, submission, only, priority: Priority::High, ..work.job(&loaded) };

        let (sender, receiver) = oneshot::channel();
        let run = move || {
            let _files = (folder, version);
            if !sender.is_closed() {
                _ = sender.send(judged(job, &work));
            }
        };
        if !self.line.add_run(&account.id, Box::new(run)) {
            let message = format!("you have {MAX_WAITING_RUNS} runs waiting; try again when one has ended");
            return Err(Refusal::TooMany { message, retry_after_seconds: 2 });
        }
        Ok(receiver)
    }
}

fn judged(job: Job, work: &Work) -> Outcome<Judgement> {
    let mut judgement = job.loaded.engine.clone().submit(job).wait()?;
    work.describe(&mut judgement, Student::default());
    // No score is given, so there is none to hold.
    judgement.grade.held = None;
    Ok(StudentView::of_judgement(&judgement))
}

fn with_input(version: &ProblemVersion, input: String) -> Outcome<LoadedProblem> {
    let only_tests = || Refusal::Invalid("this problem has only unit tests, which take no input; leave it out".into());
    let problem = version.for_own_input.as_ref().ok_or_else(only_tests)?;
    if input.len() as u64 > MAX_INPUT.0 {
        return Err(Refusal::TooLarge(format!("an input may have {MAX_INPUT}; shorten it")));
    }
    let mut options =
        CaseOptions { input: Some(input), outputs: Some(Vec::new()), shows_output: true, ..CaseOptions::default() };
    // A query is tried on the database of a public case.
    let mut public = version.loaded.problem.cases.iter().filter(|case| !case.hidden).flat_map(|it| &it.options.files);
    options.files.extend(public.find(|file| file.name == *DATABASE_FILE).cloned());
    let case = Case { name: "your input".into(), options: options.into(), ..Case::default() };
    let mut problem = Problem { cases: vec![case], ..problem.clone() };
    problem.share_points_equally();
    Ok(LoadedProblem::new(&version.loaded.engine, problem.into())?.with_limits_of(&version.loaded))
}
