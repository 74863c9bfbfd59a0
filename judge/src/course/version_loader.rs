//! Takes a problem that has been opened to a version that can be served.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::copies::{copy_below, with_copied_files};
use super::handout::Handout;
use super::problem_version::{Fault, ProblemVersion};
use super::remote::Pack;
use super::stored_runs::StoredRuns;
use crate::base::files::shown;
use crate::class::intake::Work;
use crate::class::{CheckedSolutions, SolutionCheck};
use crate::engine::{Engine, Event, LoadedProblem, digest_of_problem};
use crate::identity::Digest;
use crate::kit::PublicFiles;
use crate::language::Language;
use crate::loading::{self, Readiness};
use crate::model::{Context, Judgement, LateRule, Result, Severity};
use crate::problem::{CheckRules, Problem};
use crate::project::{Project, Snapshot, WatchedFiles};

pub struct Loader<'a> {
    pub engine: &'a Engine,
    pub project: &'a Arc<Project>,
    pub all_problems: &'a [Problem],
    pub confirmed: &'a BTreeSet<String>,
    /// Where the copies go.
    pub copies: &'a Path,
    /// Present if there are workers.
    pub kept_from_workers: Option<&'a [&'a Path]>,
}

impl Loader<'_> {
    /// `runs` are those of the teacher's own solutions.
    pub fn load(&self, problem: Problem, snapshot: Snapshot, runs: Arc<StoredRuns>) -> Result<ProblemVersion, Fault> {
        let libraries = libraries_of(&problem);
        let of_libraries = libraries.snapshot();
        let original = loading::load_checked(self.engine, self.project, problem)?;
        let folder = tempfile::tempdir_in(self.copies).cannot("copy the cases into the data folder")?;
        let problem = with_copied_files(&original.problem, &folder.path().join("all"))?;
        let digest = version_digest(self.engine, &problem)?;
        let pack =
            self.kept_from_workers.map(|private| Pack::of(self.project, &original, &digest, folder.path(), private));
        let unpacked = pack.iter().filter_map(|pack| pack.as_ref().err());
        let unpacked = unpacked
            .map(|cause| format!("{} is judged on the server, and not by workers: {cause}", problem.name))
            .next();
        unpacked.iter().for_each(|warning| self.engine.emit(Event::Warning(warning)));
        let loaded = loading::load(self.engine, problem, Readiness::Tools)?.with_limits_of(&original);
        loaded.identify_cases(self.engine)?;
        let solutions = self.check_solutions(&loaded, runs)?;
        let blank = self.engine.judge(&[Work::Missing(None).job(&loaded)]).pop().unwrap_or_default();

        let (problem, public) = (&*original.problem, PublicFiles::of(&original.problem, self.all_problems));
        let (without_secrets, hidden_file) = for_own_input(problem, &public, &folder.path().join("public"))?;
        let mut handout = Handout::of(self.engine, &original, &public, folder.path())?;
        let warnings = solutions.findings.iter().filter(|finding| finding.severity == Severity::Warning);
        handout.warnings.extend(problem.warnings.iter().chain(warnings.map(|finding| &finding.message)).cloned());
        handout.warnings.extend(unpacked);
        handout.warnings.extend(hidden_file.iter().map(|file| {
            let file = shown(file).display();
            format!(
                "`include` gives every program {file}, which is private, so students see only verdicts; move it out"
            )
        }));

        let cases = || problem.cases.iter().enumerate();
        let is_beside_hidden = |index| hidden_file.is_some() || loaded.runs_beside_hidden_tests(index);
        let may_be_skipped = loaded.cases_that_hidden_ones_can_skip();
        let telling = cases().filter(|(index, _)| is_beside_hidden(*index) || may_be_skipped[*index]);
        Ok(ProblemVersion {
            blank: Judgement { cases: Vec::new(), ..blank },
            languages: self.languages_for(problem)?,
            for_own_input: problem.runs_programs().then_some(without_secrets),
            runnable_cases: cases().map(|(index, case)| !case.hidden && !is_beside_hidden(index)).collect(),
            includes_hidden_file: hidden_file.is_some(),
            hidden_cases: cases().filter(|(_, case)| case.hidden).map(|(_, case)| case.name.clone()).collect(),
            telling_cases: telling.map(|(_, case)| case.name.clone()).collect(),
            libraries: (libraries, of_libraries),
            kit: OnceLock::new(),
            _project: Arc::clone(self.project),
            loaded,
            digest,
            pack: pack.and_then(Result::ok),
            handout,
            solutions,
            snapshot,
            original,
            folder,
        })
    }

    /// As `judge grade` does before it grades anyone.
    fn check_solutions(&self, loaded: &LoadedProblem, runs: Arc<StoredRuns>) -> Result<CheckedSolutions, Fault> {
        let check = SolutionCheck { engine: self.engine, store: runs, confirmed: self.confirmed };
        let solutions = check.run(std::slice::from_ref(loaded))?;
        self.engine.check_cancelled()?;
        if solutions.faults.is_empty() {
            return Ok(solutions);
        }
        let (codes, faults): (Vec<_>, String) = solutions.faults.into_iter().unzip();
        Err(Fault {
            message: faults + "Right students would fail too. Correct the case, the limit or the solution.",
            codes,
        })
    }

    fn languages_for(&self, problem: &Problem) -> Result<Vec<Arc<Language>>> {
        let (accepted, mut extensions) = (&problem.building.restrictions.languages, HashSet::new());
        let is_offered = |it: &Language| {
            accepted.as_ref().map_or(it.script.is_none(), |ids| ids.contains(&it.id))
                && self.engine.builder.has_toolchain(it, problem)
        };
        let offered = self.engine.map(&problem.languages.0, |it| Ok(is_offered(it).then(|| Arc::clone(it))))?;
        let mut offered: Vec<_> = offered.into_iter().flatten().collect();
        let extension = |it: &Language| it.extensions().first().map(|own| own.to_string());
        // Of those that share an extension, the one that it selects comes first.
        offered.sort_by_cached_key(|it| {
            let file = Path::new("a").with_extension(extension(it).unwrap_or_default());
            problem.languages.guess(&[(&file, b"")]).is_none_or(|guess| guess.id != it.id)
        });
        offered.retain(|it| extension(it).is_some_and(|own| extensions.insert(own)));
        Ok(offered)
    }
}

/// Of all that decides a result, and the same on a worker. Lateness is worked out whenever a score is shown, so a new
/// deadline needs no rejudge.
pub fn version_digest(engine: &Engine, problem: &Problem) -> Result<String> {
    let mut problem = problem.clone();
    (problem.policy.late, problem.policy.hidden_visibility) = (LateRule::default(), None);
    let of_libraries: Vec<_> =
        libraries_of(&problem).snapshot().files().map(|file| Digest::of_file(file).ok()).collect();
    Ok(Digest::of(&(digest_of_problem(engine, &problem)?, of_libraries)).short_hex())
}

fn libraries_of(problem: &Problem) -> WatchedFiles {
    let mut libraries = WatchedFiles::default();
    problem.building.libraries.iter().for_each(|library| libraries.add(library));
    libraries
}

/// Also returns an included file that had to be left out, if any.
fn for_own_input(original: &Problem, public: &PublicFiles, folder: &Path) -> Result<(Problem, Option<PathBuf>)> {
    let (checking, policy, mut left_out) = (CheckRules::default(), Default::default(), None);
    let mut problem = Problem { cases: Vec::new(), suite: None, checking, policy, ..original.clone() };
    for include in &mut problem.building.includes {
        let top = if include.path.is_dir() { include.path.clone() } else { original.location.folder.clone() };
        let mut is_public =
            |file: &Path| public.is_private(&top, file).then(|| left_out = Some(file.to_owned())).is_none();
        copy_below(folder, &mut include.path, &mut is_public)?;
    }
    problem.building.includes.retain(|include| include.path.exists());
    Ok((problem, left_out))
}
