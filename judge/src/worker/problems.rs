//! The problems that a worker has fetched and loaded. They last until it stops, or has a newer version.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tempfile::TempDir;

use crate::bundle::plain_name;
use crate::course::remote::PackedProblem;
use crate::course::version_digest;
use crate::engine::{Listener, LoadedProblem};
use crate::judge::Judge;
use crate::loading::{self, Readiness};
use crate::model::{Context, Error, Result};
use crate::program::dependencies::fetching;
use crate::project::Project;
use crate::queue::Queue;
use crate::sandbox::WorkDir;

/// An older version of a problem is dropped when it has not been used for so long.
const OLD_VERSION_LIFETIME: Duration = Duration::from_secs(600);
const TOOLCHAIN_INTERVAL: Duration = Duration::from_secs(60);

pub struct Problems {
    /// By [`PackedProblem::key`], each with when it was last used.
    loaded: Mutex<HashMap<String, (Instant, Arc<Fetched>)>>,
    /// Jobs that come together cause one loading.
    loading: Mutex<()>,
    toolchains_checked: Mutex<Instant>,
    pub fetches: AtomicU64,
    runs_setups: bool,
    /// No program may read these.
    private: Vec<PathBuf>,
    listener: Listener,
    /// It has each zip under its digest.
    folder: WorkDir,
}

pub struct Fetched {
    pub loaded: LoadedProblem,
    zip: PathBuf,
    /// It holds the folder into which a problem's own zip was unpacked.
    _project: Project,
    _folder: TempDir,
}

impl Problems {
    pub fn new(runs_setups: bool, mut private: Vec<PathBuf>, listener: Listener) -> Result<Self> {
        let folder = WorkDir::create().cannot("make a folder for the problems")?;
        private.push(folder.path().into());
        let (loaded, loading, fetches) = Default::default();
        Ok(Self {
            loaded,
            loading,
            toolchains_checked: Instant::now().into(),
            fetches,
            runs_setups,
            private,
            listener,
            folder,
        })
    }

    /// There is none if the queue does not have its files.
    pub fn get(&self, judge: &Judge, queue: &Queue, packed: &PackedProblem) -> Result<Option<Arc<Fetched>>> {
        self.forget_if_machine_changed();
        let key = packed.key();
        let known = || self.loaded.lock().get_mut(&key).map(|(used, it)| (*used = Instant::now(), Arc::clone(it)).1);
        if let Some(known) = known() {
            return Ok(Some(known));
        }
        let (_alone, zip) = (self.loading.lock(), self.folder.path().join(plain_name(&packed.files)));
        if let Some(known) = known() {
            return Ok(Some(known));
        } else if !zip.exists() {
            let draft = zip.with_extension("draft");
            if !queue.get_file(&packed.files, &draft)? {
                return Ok(None);
            }
            std::fs::rename(&draft, &zip).in_file(&zip)?;
            self.fetches.fetch_add(1, Ordering::Relaxed);
        }
        let (fetched, mut all) = (Arc::new(self.load(judge, packed, zip)?), self.loaded.lock());
        all.insert(key, (Instant::now(), Arc::clone(&fetched)));
        let is_old = |(used, it): &(Instant, Arc<Fetched>)| {
            it.loaded.name() == packed.name && used.elapsed() > OLD_VERSION_LIFETIME
        };
        for (_, (_, old)) in Vec::from_iter(all.extract_if(|_, it| is_old(it))) {
            if all.values().all(|(_, it)| it.zip != old.zip) {
                _ = std::fs::remove_file(&old.zip);
            }
        }
        Ok(Some(fetched))
    }

    fn load(&self, judge: &Judge, packed: &PackedProblem, zip: PathBuf) -> Result<Fetched> {
        let folder = tempfile::tempdir_in(self.folder.path()).cannot("unpack a problem")?;
        let (project, mut problem) = packed.open(&zip, folder.path())?;
        let private = self.private.iter().map(PathBuf::as_path);
        let engine = &judge.engine(&project, std::slice::from_ref(&problem), private, Arc::clone(&self.listener));
        if let Some(setup) =
            problem.setup.as_ref().filter(|setup| packed.is_set_up && setup.finished_folder().is_none())
        {
            let not_allowed =
                || Error::Input("its dependencies have to be fetched; start the worker with --setup".into());
            self.runs_setups.then_some(()).ok_or_else(not_allowed)?;
            fetching::run(setup, &engine.sandbox.cancel)?;
        }
        loading::list_tests(engine, &mut problem)?;
        if version_digest(engine, &problem)? != packed.digest {
            let advice = "keep all that it needs in its own folder";
            return Err(Error::Input(format!("it does not open here as it does on the server; {advice}")));
        }
        let mut loaded = loading::load(engine, problem, Readiness::Cases)?;
        loaded.limits = packed.limits();
        loaded.identify_cases(engine)?;
        Ok(Fetched { loaded, zip, _project: project, _folder: folder })
    }

    /// Builds are known by the toolchains as they were at the loading.
    fn forget_if_machine_changed(&self) {
        let Some(mut checked) = self.toolchains_checked.try_lock().filter(|it| it.elapsed() > TOOLCHAIN_INTERVAL)
        else {
            return;
        };
        *checked = Instant::now();
        self.loaded.lock().retain(|_, (_, it)| it.loaded.engine.builder.changed_trees().is_empty());
    }
}
