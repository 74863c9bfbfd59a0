//! A problem as it was when it was last loaded. Its cases are copies, so an edit cannot disturb a submission.

use std::collections::HashSet;
use std::fs::File;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use tempfile::TempDir;

use super::handout::Handout;
use super::remote::Pack;
use crate::base::files::shown;
use crate::class::CheckedSolutions;
use crate::engine::LoadedProblem;
use crate::kit::{self, Extras};
use crate::language::Language;
use crate::model::{Context, Error, Judgement, Result, ShowHidden};
use crate::problem::Problem;
use crate::project::{Project, Snapshot, WatchedFiles};

pub struct ProblemVersion {
    pub loaded: LoadedProblem,
    /// Of all that decides a result.
    pub digest: String,
    /// Of no submission. It says what the problem is worth.
    pub blank: Judgement,
    pub handout: Handout,
    /// Those that are accepted, installed, and known by their extension.
    pub languages: Vec<Arc<Language>>,
    /// Its files for the workers, if there are any and it can go to them.
    pub(super) pack: Option<Pack>,
    pub(super) solutions: CheckedSolutions,
    /// With no case, no checker and nothing hidden. There is none if only unit tests can run the program.
    pub(super) for_own_input: Option<Problem>,
    /// By case: it is public, and a program on it can learn nothing of a hidden one.
    pub(super) runnable_cases: Vec<bool>,
    /// `include` gives every program a file of a hidden case, which it could print.
    pub(super) includes_hidden_file: bool,
    pub(super) hidden_cases: HashSet<String>,
    /// The public cases whose verdicts can tell of hidden ones.
    pub(super) telling_cases: HashSet<String>,
    /// Of its files, from before they were read.
    pub(super) snapshot: Snapshot,
    /// They are not copied, since what is private in them is known by its path.
    pub(super) libraries: (WatchedFiles, Snapshot),
    /// With the paths of the project, by which a kit knows what is private.
    pub(super) original: LoadedProblem,
    pub(super) kit: OnceLock<Result<PathBuf>>,
    pub(super) folder: TempDir,
    /// It holds the folders into which zips were unpacked.
    pub(super) _project: Arc<Project>,
}

/// Why a problem's files, as they are now, are not in use. It is for staff.
#[derive(Clone)]
pub struct Fault {
    pub message: String,
    /// If the only cause is that an accepted solution fails: the codes that waive that.
    pub codes: Vec<String>,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { message: error.to_string(), codes: Vec::new() }
    }
}

impl ProblemVersion {
    pub fn problem(&self) -> &Problem {
        &self.loaded.problem
    }

    /// Whether a student must not see the verdict of this case while `show` is in force.
    pub fn hides(&self, case: &str, show: ShowHidden) -> bool {
        self.hidden_cases.contains(case) || show == ShowHidden::Nothing && self.telling_cases.contains(case)
    }

    pub fn has_runnable_case(&self) -> bool {
        self.runnable_cases.contains(&true)
    }

    pub fn may_have_kit(&self) -> bool {
        let problem = self.problem();
        !problem.building.has_secret_grader
            && (problem.tested_solutions().is_some() || problem.cases.iter().any(|case| !case.hidden))
    }

    pub fn takes_own_input(&self) -> bool {
        self.for_own_input.is_some()
    }

    pub(super) fn require_same_libraries(&self) -> Result<()> {
        let (files, before) = &self.libraries;
        let changed =
            |path: &PathBuf| Error::Temporary(format!("{} has changed since it was loaded", shown(path).display()));
        files.snapshot().change_since(before).map(changed).map_or(Ok(()), Err)
    }

    /// The zip is made when it is first asked for.
    pub(super) fn kit<'a>(&self, others: impl Iterator<Item = &'a Self>) -> Result<PathBuf> {
        let make = || {
            let others = others.filter(|other| other.loaded.name() != self.loaded.name());
            let others: Vec<_> = others.map(|other| Problem::clone(&other.original.problem)).collect();
            let extras = Extras { shared: &[], has_judge: false, has_workflow: false };
            let bundle = kit::bundle(&self.original.engine, std::slice::from_ref(&self.original), &others, extras)?;
            let zip = self.folder.path().join("kit.zip");
            File::create(&zip).and_then(|mut out| bundle.write_zip(&mut out)).cannot("write the kit").map(|()| zip)
        };
        self.kit.get_or_init(make).clone()
    }
}
