//! All that a running course owns.

use std::collections::HashMap;
use std::fs::File;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::time::Duration;

use parking_lot::Mutex;
use rusqlite::Connection;

use super::accounts::Account;
use super::catalog::Catalog;
use super::contest::Contests;
use super::database::Database;
use super::exercise::Exercise;
use super::line::Line;
use super::lms::tool::Tool;
use super::record::{Record, Standing};
use super::refusal::{Outcome, Refusal};
use super::reloading::{ProjectSource, Reloader};
use super::remote::Dispatcher;
use super::submissions;
use crate::base::files::shown;
use crate::engine::{Event, Listener};
use crate::judge::Judge;
use crate::model::{Context, Error, Result};
use crate::queue::Queue;
use crate::sandbox::CancelToken;

/// A server that was killed a moment ago may still hold the lock.
const LOCK_TRIES: usize = 40;

pub struct Course {
    pub database: Database,
    pub line: Line,
    pub contests: Contests,
    /// Present if other machines judge the submissions.
    pub dispatcher: Option<Dispatcher>,
    pub lms: Tool,
    pub cancel: CancelToken,
    /// Since the start.
    pub results_stored: AtomicU64,
    pub judge_errors: AtomicU64,
    pub(super) workers: usize,
    pub(super) reloader: Mutex<Reloader>,
    catalog: Mutex<Arc<Catalog>>,
    /// By student and assignment, with the account's revision and the catalog's generation for which they hold.
    standings: Mutex<HashMap<(String, String), KeptStandings>>,
    listener: Listener,
    judge: Judge,
    _lock: File,
}

type KeptStandings = ((i64, u64), Arc<[Standing]>);

impl Course {
    /// Loads every problem. A broken one is told of, and costs the others nothing.
    pub fn open(
        database: Database,
        source: ProjectSource,
        (judge, workers): (Judge, NonZeroUsize),
        queue: Option<Arc<Queue>>,
        cancel: CancelToken,
        listener: Listener,
    ) -> Result<Self> {
        let lock = lock(&database)?;
        let mut reloader = Reloader::new(source, Arc::clone(&listener), &database.folder, queue.clone())?;
        let catalog = reloader.load(&judge, &database, None, false).map_err(Refusal::into_error)?;
        catalog.drop_old_prices(&database).map_err(Refusal::into_error)?;
        Ok(Self {
            line: Line::new(if queue.is_some() { usize::MAX } else { 2 * workers.get() }),
            dispatcher: queue.map(Dispatcher::new),
            contests: Contests::default(),
            lms: Tool::default(),
            results_stored: 0.into(),
            judge_errors: 0.into(),
            workers: workers.get(),
            reloader: reloader.into(),
            catalog: Arc::new(catalog).into(),
            standings: Mutex::default(),
            _lock: lock,
            database,
            cancel,
            listener,
            judge,
        })
    }

    pub fn catalog(&self) -> Arc<Catalog> {
        Arc::clone(&self.catalog.lock())
    }

    /// Reads the project's files again. With `is_forced`, also those that have not changed.
    pub fn reload(&self, is_forced: bool) -> Outcome<()> {
        let mut reloader = self.reloader.lock();
        self.catalog().note_freezes(&self.database)?;
        let catalog = reloader.reload(&self.judge, &self.database, &self.catalog(), is_forced);
        *self.catalog.lock() = Arc::new(catalog);
        self.fill_line().and_then(|()| self.catalog().drop_old_prices(&self.database))
    }

    pub(super) fn reload_if_changed(&self) -> Outcome<()> {
        let has_changed = self.reloader.lock().changed_files().is_some();
        if has_changed { self.reload(false) } else { Ok(()) }
    }

    /// Puts all that needs judging in the line.
    pub(super) fn fill_line(&self) -> Outcome<()> {
        let all = self.database.read(submissions::to_judge)?;
        all.iter().for_each(|(id, owner, is_new)| self.line.add(*id, owner, *is_new));
        Ok(())
    }

    /// One for each of `exercises`, which are those of one assignment. `student` must have been read from `db`.
    pub fn standings(&self, db: &Connection, student: &Account, exercises: &[Exercise]) -> Outcome<Arc<[Standing]>> {
        let Some(first) = exercises.first() else { return Ok([].into()) };
        let (key, age) =
            ((student.id.clone(), first.assignment.name.clone()), (student.revision, first.catalog.generation));
        if let Some((_, kept)) = self.standings.lock().get(&key).filter(|(own, _)| *own == age) {
            return Ok(Arc::clone(kept));
        }
        let of_exercise = |exercise: &Exercise| Ok(Record::read(db, *exercise, student)?.standing());
        let standings: Arc<[_]> = exercises.iter().map(of_exercise).collect::<Outcome<_>>()?;
        self.standings.lock().insert(key, (age, Arc::clone(&standings)));
        Ok(standings)
    }

    /// Tells whoever runs the server.
    pub fn warn(&self, message: &str) {
        (self.listener)(Event::Warning(message));
    }
}

/// Two servers would both judge what waits.
fn lock(database: &Database) -> Result<File> {
    let path = database.folder.join("server.lock");
    let file = File::create(&path).in_file(shown(&path))?;
    for _ in 0..LOCK_TRIES {
        if file.try_lock().is_ok() {
            return Ok(file);
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    Err(Error::in_file(
        shown(&database.folder),
        "another server is using it; stop that one, or give --data another folder",
    ))
}
