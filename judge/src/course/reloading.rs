//! Makes a catalog from the project's files. What is broken keeps its last good version.

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::tz::TimeZone;

use super::catalog::{Assignment, Catalog};
use super::database::{Database, Queries};
use super::problem_version::{Fault, ProblemVersion};
use super::refusal::Outcome;
use super::stored_runs::StoredRuns;
use super::version_loader::Loader;
use super::{decisions, log};
use crate::base::files::{self, shown};
use crate::config::{AssignmentTable, ContestScoring, Overrides};
use crate::engine::{Event, Listener};
use crate::judge::{Judge, find_project};
use crate::model::text::visible;
use crate::model::{Context, Error, Result};
use crate::problem::{Origin, Problem};
use crate::project::{Project, Snapshot, WatchedFiles};
use crate::queue::Queue;

pub const CONFIG: &str = "judge.toml";
const COPIES: &str = "copies-of-cases";

/// How to find the project again after an edit.
pub struct ProjectSource {
    pub here: PathBuf,
    pub config_file: Option<PathBuf>,
    pub overrides: Overrides,
}

impl ProjectSource {
    pub fn find(&self) -> Result<Project> {
        find_project(&self.here, self.config_file.as_deref(), self.overrides)
    }
}

pub struct Reloader {
    source: ProjectSource,
    listener: Listener,
    copies: PathBuf,
    queue: Option<Arc<Queue>>,
    /// The one that was last read.
    config_file: Option<PathBuf>,
    watched: WatchedFiles,
    /// As the files were before the last loading.
    loaded_from: Snapshot,
}

impl Reloader {
    /// The caller holds the data folder's lock, so any copies there are those of a server that has ended.
    pub fn new(
        source: ProjectSource,
        listener: Listener,
        data_folder: &Path,
        queue: Option<Arc<Queue>>,
    ) -> Result<Self> {
        let copies = data_folder.join(COPIES);
        _ = crate::sandbox::remove_tree(&copies);
        std::fs::create_dir(&copies).in_file(shown(&copies))?;
        Ok(Self {
            source,
            listener,
            copies,
            queue,
            config_file: None,
            watched: WatchedFiles::default(),
            loaded_from: Snapshot::default(),
        })
    }

    /// The files as they are now, if they have changed since the last loading.
    pub fn changed_files(&self) -> Option<Snapshot> {
        Some(self.watched.snapshot()).filter(|now| now.change_since(&self.loaded_from).is_some())
    }

    /// A fault of the project as a whole leaves all of `last` in use. Unless `is_forced`, a problem whose files are
    /// as they were is not loaded again.
    pub fn reload(&mut self, judge: &Judge, database: &Database, last: &Catalog, is_forced: bool) -> Catalog {
        self.loaded_from = self.watched.snapshot();
        let loaded = catch_unwind(AssertUnwindSafe(|| self.load(judge, database, Some(last), is_forced)));
        loaded
            .unwrap_or_else(|_| Err(Error::Judge("the judge has a bug; please report it".into()).into()))
            .unwrap_or_else(|refusal| {
                let (fault, mut faults) = (Fault::from(refusal.into_error()), last.faults.clone());
                self.tell(&fault, last.faults.get(CONFIG));
                faults.insert(CONFIG.into(), fault);
                Catalog { faults, ..last.clone() }
            })
    }

    pub fn load(
        &mut self,
        judge: &Judge,
        database: &Database,
        last: Option<&Catalog>,
        is_forced: bool,
    ) -> Outcome<Catalog> {
        let project = self.source.find()?;
        last.map_or(Ok(()), |last| self.refuse_lost_settings(&project, last))?;
        self.config_file = project.config_file().map(PathBuf::from);
        if database.folder.strip_prefix(project.cases_folder()).is_ok_and(|rest| !rest.iter().any(files::is_debris)) {
            return Err(
                Error::in_file(&database.folder, "it lies among the problems; give --data another folder").into()
            );
        }
        // Problems are opened before it is known which files to watch. So they are opened again after the snapshot.
        self.watch(&project, &project.open_each(&[])?.into_iter().flatten().collect::<Vec<_>>());
        let project = Arc::new(self.source.find()?);

        let (mut opened, mut faults) = (Vec::new(), BTreeMap::new());
        for each in project.open_each(&[])? {
            match each {
                Ok(problem) => opened.push(problem),
                Err(unopened) => _ = faults.insert(unopened.name, Fault::from(unopened.error)),
            }
        }
        let names: Vec<_> = opened.iter().map(|problem| &problem.name).chain(faults.keys()).cloned().collect();
        let declared_zone = project.timezone().and_then(|name| TimeZone::get(name).ok());
        let own_zone = || Some(TimeZone::system()).filter(|zone| zone.iana_name().is_some()).unwrap_or(TimeZone::UTC);
        let zone = declared_zone.clone().unwrap_or_else(own_zone);
        let assignments = assignments(&project, &names, &zone)?;

        let private =
            self.queue.iter().filter_map(|it| it.credentials_file.as_deref()).chain([database.folder.as_path()]);
        let private = Vec::from_iter(private);
        let engine = judge.engine(&project, &opened, private.iter().copied(), Arc::clone(&self.listener));
        let confirmed = database.read(decisions::confirmed)?;
        let loader = Loader {
            engine: &engine,
            project: &project,
            all_problems: &opened,
            confirmed: &confirmed,
            copies: &self.copies,
            kept_from_workers: self.queue.as_ref().map(|_| &private[..]),
        };
        let mut problems = last.map(|last| last.problems.clone()).unwrap_or_default();
        problems.retain(|name, _| names.contains(name));
        for problem in &opened {
            let (name, snapshot) = (problem.name.clone(), self.files_of(&project, [problem]).snapshot());
            if is_forced || problems.get(&name).is_none_or(|known| known.snapshot.change_since(&snapshot).is_some()) {
                match load_one(&loader, database, problem, snapshot)? {
                    Ok(version) => _ = problems.insert(name, Arc::new(version)),
                    Err(fault) => _ = faults.insert(name, fault),
                }
            }
        }
        engine.check_cancelled()?;
        faults.iter().for_each(|(name, fault)| self.tell(fault, last.and_then(|last| last.faults.get(name))));
        let mut catalog = Catalog {
            generation: last.map_or(0, |last| last.generation + 1),
            title: visible(project.title().map_or_else(|| files::name_of(&project.root), String::from)),
            is_zone_guessed: declared_zone.is_none(),
            slip_days: project.slip_days(),
            zone,
            assignments,
            problems,
            faults,
        };
        fix_teams_when_due(&mut catalog);
        refuse_unrankable(&catalog)?;
        log_new_dates(database, &catalog)?;
        Ok(catalog)
    }

    /// An editor or git may take the file away, or empty it, for a moment. That must not open every problem.
    fn refuse_lost_settings(&self, project: &Project, last: &Catalog) -> Result<()> {
        let is_gone = self.config_file.is_some() && self.config_file.as_deref() != project.config_file();
        let has_lost_assignments = last.assignments.len() > 1 && project.assignment_names().next().is_none();
        let cause = if is_gone { "it is gone" } else { "it has no assignment any more" };
        let advice = "put that right or, to open every problem for practice, restart the server";
        if is_gone || has_lost_assignments { Err(Error::Input(format!("{CONFIG}: {cause}; {advice}"))) } else { Ok(()) }
    }

    fn watch(&mut self, project: &Project, problems: &[Problem]) {
        self.watched = self.files_of(project, problems);
        self.watched.add(&project.cases_folder());
        self.loaded_from = self.watched.snapshot();
    }

    fn files_of<'p>(&self, project: &Project, problems: impl IntoIterator<Item = &'p Problem>) -> WatchedFiles {
        let mut files = WatchedFiles::default();
        files.add(&self.source.config_file.clone().unwrap_or_else(|| project.root.join(CONFIG)));
        for problem in problems {
            // A zip's own folder is a temporary one.
            if problem.location.origin == Origin::Archive {
                files.add(&project.cases_folder());
                problem.location.links.last().into_iter().for_each(|archive| files.add(archive));
                files.add_setup(problem);
            } else {
                files.add_problem(problem, false);
            }
        }
        // Their removal would count as an edit, after every loading.
        files.forget(|path| project.is_temporary(path));
        files
    }

    fn tell(&self, fault: &Fault, known: Option<&Fault>) {
        if known.is_none_or(|known| known.message != fault.message) {
            (self.listener)(Event::Warning(&fault.message));
        }
    }
}

fn load_one(
    loader: &Loader,
    database: &Database,
    problem: &Problem,
    snapshot: Snapshot,
) -> Outcome<Result<ProblemVersion, Fault>> {
    let sql = "SELECT runs FROM solution_runs WHERE problem = ?";
    let earlier: Option<String> = database.read(|db| db.first(sql, [&problem.name], |row| row.get(0)))?;
    let runs = Arc::new(StoredRuns::of(earlier.as_deref()));
    let loaded = loader.load(problem.clone(), snapshot, Arc::clone(&runs));
    // A failure may be one of chance, so it is not kept.
    if loaded.is_ok() {
        let values = [&problem.name, &runs.to_json()?];
        database.write(|db| db.run("INSERT OR REPLACE INTO solution_runs VALUES (?, ?)", values))?;
    }
    Ok(loaded)
}

fn assignments(project: &Project, problems: &[String], zone: &TimeZone) -> Result<Vec<Assignment>> {
    let mut all = Vec::new();
    for name in project.assignment_names() {
        let assignment = Assignment::new(name, project.assignment(name)?.clone(), zone);
        if ![assignment.opens, assignment.deadline, assignment.closes].iter().flatten().is_sorted() {
            let advice = "put `opens`, `deadline` and `closes` in that order";
            return Err(Error::Input(format!(
                "{CONFIG}: the dates of the assignment {name} are out of order; {advice}"
            )));
        }
        all.push(assignment);
    }
    all.sort_by_key(|assignment| assignment.deadline.or(assignment.closes).unwrap_or(i64::MAX));
    let mut practice = AssignmentTable::default();
    practice
        .problems
        .extend(problems.iter().filter(|name| all.iter().all(|it| !it.table.problems.contains(name))).cloned());
    let title = if all.is_empty() { "Practice" } else { "In no assignment" }.into();
    all.push(Assignment { title, is_for_staff_only: !all.is_empty(), ..Assignment::new("", practice, zone) });
    Ok(all)
}

fn fix_teams_when_due(catalog: &mut Catalog) {
    let due = |it: &Assignment| catalog.exercises_in(it).filter_map(|it| it.deadline().or(it.assignment.closes)).max();
    let all: Vec<_> = catalog.assignments.iter().map(due).collect();
    for (assignment, due) in catalog.assignments.iter_mut().zip(all) {
        assignment.teams_as_of = assignment.teams_as_of.map(|never| due.unwrap_or(never));
    }
}

fn refuse_unrankable(catalog: &Catalog) -> Result<()> {
    let by_points = catalog.assignments.iter().filter(|it| it.table.scoring == Some(ContestScoring::Ioi));
    let mut exercises = by_points.flat_map(|contest| catalog.exercises_in(contest));
    exercises.find(|it| it.version.problem().scoring.is_lower_better).map_or(Ok(()), |it| {
        let (contest, problem) = (&it.assignment.name, it.name());
        Err(Error::Input(format!(
            "{CONFIG}: in {problem} a lower score is better, so {contest} cannot rank by points; take it out"
        )))
    })
}

/// The judge cannot tell who edited a file.
fn log_new_dates(database: &Database, catalog: &Catalog) -> Outcome<()> {
    let dates_of = |assignment: &Assignment| {
        let named = [("opens", assignment.opens), ("deadline", assignment.deadline), ("closes", assignment.closes)];
        let own = catalog.exercises_in(assignment).filter(|_| assignment.deadline.is_none());
        let all = named.into_iter().chain(own.map(|exercise| (exercise.name(), exercise.deadline())));
        Vec::from_iter(all.filter_map(|(name, time)| Some(format!("{name} {}", catalog.moment(time?))))).join("; ")
    };
    database.write(|db| {
        for assignment in &catalog.assignments {
            let (key, dates) = (format!("dates of {}", assignment.name), dates_of(assignment));
            if db.setting(&key)?.unwrap_or_default() != dates {
                db.set(&key, &dates)?;
                let dates = if dates.is_empty() { "none" } else { &dates };
                log::add(db, log::PROJECT_FILES, format!("set the dates of {}: {dates}", assignment.title))?;
            }
        }
        Ok(())
    })
}
