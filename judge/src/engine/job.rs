//! One submission to judge on one problem.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::events::JobName;
use super::loaded_problem::LoadedProblem;
use super::manifest::Manifest;
use super::queue::Priority;
use super::store::ResultStore;
use super::workers::Engine;
use crate::base::files::shown;
use crate::identity::Digest;
use crate::model::{Limits, Result, Verdict};
use crate::problem::{Origin, Solution, Source};
use crate::program::{BuildSpec, Code, Part, ProgramManifest, Role};
use crate::submission::Choice;

/// What results call the reference solver.
pub const REFERENCE: &str = "reference";

/// One submission to judge on one problem.
#[derive(Clone)]
pub struct Job {
    /// The name that results show.
    pub(crate) submission: String,
    pub(crate) source: Source,
    pub(crate) role: Role,
    /// Overrides the guess.
    pub(crate) language: Option<String>,
    /// The file to start from, within a folder.
    pub(crate) entry: Option<PathBuf>,
    /// Present if `source` holds files that have been selected already.
    pub(crate) choice: Option<Arc<Choice>>,
    /// The program, if it has been read already.
    pub(crate) code: Option<Arc<Code>>,
    pub(crate) loaded: LoadedProblem,
    pub(crate) priority: Priority,
    /// Whom it is for. Owners take turns.
    pub(crate) owner: String,
    pub(crate) limits: Limits,
    /// Which cases to judge, by index, if not all.
    pub(crate) only: Option<Vec<bool>>,
    /// Other shards judge the rest of this many cases, and the scores will be added.
    pub(crate) part_of: Option<usize>,
    pub(crate) stop: Stop,
    pub(crate) rubric: RubricUse,
    /// Excerpts are kept for this many cases of each verdict, hidden and not, to bound the results' size.
    pub(crate) details_kept: usize,
    /// Long inputs are kept whole up to this many bytes in all.
    pub(crate) input_bytes_kept: usize,
    /// It needs [`LoadedProblem::identify_cases`] to have been called.
    pub(crate) store: Option<Arc<dyn ResultStore>>,
    /// The command that judges this again.
    pub(crate) rerun: Vec<String>,
}

/// How much of the problem's rubric is in the score. None of it is if only some cases are judged.
#[derive(Clone, Copy)]
pub enum RubricUse {
    Nothing,
    /// For a single run, which no person will mark.
    Tools,
    Whole,
}

/// When to skip all the cases that are left.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize)]
pub enum Stop {
    Never,
    AtTimeout,
    AtFailure,
    AtOnce,
}

impl Stop {
    pub(super) fn applies_to(self, verdict: Verdict) -> bool {
        match self {
            Self::Never => false,
            Self::AtTimeout => verdict == Verdict::TimeLimit,
            Self::AtFailure | Self::AtOnce => verdict.is_failure(),
        }
    }
}

impl Job {
    /// A source file, an executable, or a folder or a zip of sources, on every case. It is read when its turn comes.
    pub fn of_submission(path: impl Into<PathBuf>, problem: &LoadedProblem) -> Self {
        Self::new(Source::Path(path.into()), problem)
    }

    /// The default is [`Priority::Normal`].
    pub fn with_priority(self, priority: Priority) -> Self {
        Self { priority, ..self }
    }

    /// Whom the job is for, such as a student's id. At one priority, owners take turns.
    pub fn with_owner(self, owner: impl Into<String>) -> Self {
        Self { owner: owner.into(), ..self }
    }

    /// Judges only the cases that are not hidden.
    pub fn with_public_cases_only(self) -> Self {
        Self { only: Some(self.loaded.problem.cases.iter().map(|case| !case.hidden).collect()), ..self }
    }

    pub(super) fn name(&self) -> JobName<'_> {
        JobName { submission: &self.submission, problem: &self.loaded.problem.name }
    }

    /// A stranger's program on every case.
    pub(crate) fn new(source: Source, loaded: &LoadedProblem) -> Self {
        Self {
            submission: source.to_string(),
            source,
            role: Role::Submission,
            language: None,
            entry: None,
            choice: None,
            loaded: loaded.clone(),
            priority: Priority::default(),
            owner: String::new(),
            limits: loaded.limits,
            only: None,
            part_of: None,
            stop: Stop::Never,
            rubric: RubricUse::Nothing,
            details_kept: 10,
            input_bytes_kept: 64 << 10,
            store: None,
            code: None,
            rerun: Vec::new(),
        }
    }

    /// One of the problem's own solutions is built as `judge verify` would build it.
    pub(crate) fn of_path(path: &Path, language: Option<String>, loaded: &LoadedProblem) -> Self {
        let real = path.canonicalize().ok();
        let own = loaded.problem.authoring.solutions.iter().find(|solution| solution.path.canonicalize().ok() == real);
        let plain = Self::new(Source::Path(path.to_owned()), loaded);
        let job = own.map_or(plain.clone(), |solution| Self::of_solution(solution, loaded));
        Self { submission: plain.submission, language: language.or(job.language), ..job }
    }

    pub(crate) fn of_reference(loaded: &LoadedProblem) -> Result<Self> {
        let problem = &loaded.problem;
        let accepted = problem.authoring.solutions.iter().find(|solution| solution.is_accepted());
        // Tests need sources, and a command is likely the project's, meant for its other problems.
        let is_unfit = |source: &&Source| matches!(source, Source::Command { .. }) && problem.suite.is_some();
        let job = match (problem.authoring.reference.as_ref().filter(|source| !is_unfit(source)), accepted) {
            (Some(source), _) => Self { role: Role::Reference, ..Self::new(source.clone(), loaded) },
            (None, Some(solution)) => Self::of_solution(solution, loaded),
            (None, None) => return Err(problem.no_reference()),
        };
        Ok(Self { submission: REFERENCE.into(), ..job })
    }

    /// The teacher's unsolved code, which stands in for a reference solution where only names are needed.
    pub(crate) fn of_stubs(loaded: &LoadedProblem) -> Option<Self> {
        let stubs = loaded.problem.suite.as_ref()?.stubs.clone()?;
        Some(Self { role: Role::Reference, ..Self::new(Source::Path(stubs), loaded) })
    }

    pub(crate) fn of_solution(solution: &Solution, loaded: &LoadedProblem) -> Self {
        Self {
            submission: solution.name.clone(),
            role: Role::Solution,
            language: solution.language.clone(),
            entry: solution.entry.clone(),
            ..Self::new(Source::Path(solution.path.clone()), loaded)
        }
    }

    pub(crate) fn build_spec(&self) -> BuildSpec<'_> {
        let (language, entry) = (self.language.as_deref(), self.entry.as_deref());
        BuildSpec {
            source: &self.source,
            problem: &self.loaded.problem,
            language,
            entry,
            choice: self.choice.as_deref(),
            role: self.role,
            part: self.main_part(),
        }
    }

    /// The program's path, or the source file that its command names, unless that is only a temporary copy.
    pub(super) fn source_file(&self) -> Option<String> {
        let problem = &self.loaded.problem;
        let is_copy =
            self.choice.is_some() || (self.role != Role::Submission && problem.location.origin == Origin::Archive);
        let is_source = |path: &PathBuf| {
            matches!(self.source, Source::Path(_)) || (problem.languages.is_source(path) && path.is_file())
        };
        let path = self.source.paths().into_iter().find(is_source).filter(|_| !is_copy)?;
        Some(shown(&path).display().to_string())
    }

    pub(super) fn main_part(&self) -> Part {
        if self.loaded.problem.runs_programs() { Part::Program } else { Part::Suite }
    }

    /// Reads the program now, so that a mistake of the user's is an error before any judging, and not a JE.
    pub(crate) fn gathered(self, engine: &Engine) -> Result<Self> {
        Ok(Self { code: Some(self.code(engine)?), ..self })
    }

    pub(crate) fn code(&self, engine: &Engine) -> Result<Arc<Code>> {
        self.code.clone().map_or_else(|| engine.builder.gather(self.build_spec()), Ok)
    }

    pub(crate) fn program_manifest(&self, engine: &Engine) -> Result<Arc<ProgramManifest>> {
        engine.builder.manifest(self.code(engine)?, &self.loaded.problem)
    }

    pub(super) fn manifest_of(&self, part: Part, engine: &Engine) -> Result<Arc<ProgramManifest>> {
        if part == self.main_part() {
            return self.program_manifest(engine);
        }
        engine.builder.manifest(engine.builder.gather(BuildSpec { part, ..self.build_spec() })?, &self.loaded.problem)
    }

    /// Of all that the results of `program`, which is this job's, depend on besides the cases.
    pub(crate) fn key(&self, program: &ProgramManifest) -> Digest {
        Digest::of(&Manifest { program, limits: self.limits, problem: &self.loaded.manifest })
    }

    pub(crate) fn wants(&self, case: usize) -> bool {
        self.only.as_ref().is_none_or(|only| only[case])
    }

    pub(crate) fn case_count(&self) -> usize {
        (0..self.loaded.problem.cases.len()).filter(|&case| self.wants(case)).count()
    }
}
