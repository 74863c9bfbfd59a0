//! A problem's files as a zip, from which a worker opens the very same problem. It is sure of that by the digest.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::base::{archive, destination, files, host};
use crate::config::Overrides;
use crate::engine::LoadedProblem;
use crate::identity::Digest;
use crate::judge::find_project;
use crate::model::{ByteSize, Context, Error, Limits, Result, Seconds};
use crate::problem::{Origin, Problem, SandboxConfig};
use crate::project::{Project, WatchedFiles};

/// Of each file that `[sandbox]` grants. Such a folder may hold gigabytes.
const COMPARED_BYTES: u64 = 1 << 20;

/// On the server.
pub struct Pack {
    pub zip: PathBuf,
    pub description: PackedProblem,
}

/// Paths are those of the server, without the first slash. They keep the files' places to each other.
#[derive(Clone, Serialize, Deserialize)]
pub struct PackedProblem {
    pub name: String,
    /// The digest of the zip, which is its name in the queue.
    pub files: String,
    path: String,
    /// The path and the text of `judge.toml`. It is apart, so that a new date sends no case again.
    config: (String, String),
    /// Of the problem, as the server opened it.
    pub digest: String,
    /// What `[sandbox]` lets programs read, as it lies on the server, and the [`surroundings`] there.
    readable: (Vec<PathBuf>, String),
    /// Its dependencies are those that `judge setup` fetched.
    pub is_set_up: bool,
    /// With any time that was inferred, which a worker must not infer again.
    limits: (Duration, u64, u64),
    /// The server's flags: whether each limit was given, and `--compare`.
    overrides: ([bool; 3], Option<String>),
}

fn below_top(path: &Path) -> Result<String> {
    let relative = path.strip_prefix("/").unwrap_or(path).to_str();
    relative.map(String::from).ok_or("its name is not UTF-8; rename it").in_file(path)
}

/// Of what `[sandbox]` takes from the machine: the values that it passes on, and each file's size and start.
fn surroundings(sandbox: &SandboxConfig) -> String {
    let values = Vec::from_iter(sandbox.env.iter().map(|name| host::text_variable(name)));
    let entries = sandbox.read.iter().flat_map(|top| WalkDir::new(top).sort_by_file_name()).flatten();
    let of_file = |path: PathBuf| {
        let size = path.metadata().ok().filter(|it| it.is_file())?.len();
        Some(Digest::of(&(size, files::start_of(&path, COMPARED_BYTES), path.as_os_str())))
    };
    let kept = entries.map(DirEntry::into_path).filter(|path| !path.iter().any(|part| part == "__pycache__"));
    Digest::of(&(values, Vec::from_iter(kept.filter_map(of_file)))).short_hex()
}

/// The files and folders that opening the problem at `path` may read, but for `judge.toml`.
fn needed(problem: &Problem, path: &Path) -> BTreeSet<PathBuf> {
    let mut watched = WatchedFiles::default();
    watched.add_problem(problem, problem.suite.is_some());
    let named = problem.building.includes.iter().map(|it| &it.path).chain(&problem.building.libraries);
    // Some formats keep their tests in folders like `.github`.
    let is_wanted = |entry: &DirEntry| {
        let path = entry.path();
        !(path.ends_with(".git") || path.ends_with("node_modules") || path.join("CACHEDIR.TAG").exists())
    };
    let tops = named.map(|path| files::without_dots(path)).chain([path.to_owned()]);
    let below = tops.flat_map(|top| WalkDir::new(top).follow_links(true).into_iter().filter_entry(is_wanted)).flatten();
    let mut all = BTreeSet::from_iter(below.map(DirEntry::into_path).chain(watched.snapshot().files().cloned()));
    all.retain(|file| {
        problem.location.origin != Origin::Archive || !file.starts_with(destination::real(&problem.location.folder))
    });
    all
}

/// It keeps empty folders and the right to execute, which are in the problem's digest.
fn write_zip(paths: &BTreeSet<PathBuf>, zip: &Path) -> Result<()> {
    const WRITING: &str = "pack a problem";
    let mut out = ZipWriter::new(BufWriter::new(File::create(zip).cannot(WRITING)?));
    for path in paths {
        let (name, found) = (below_top(path)?, path.metadata().in_file(path)?);
        let options = SimpleFileOptions::default().unix_permissions(found.mode()).large_file(found.len() >= 1 << 31);
        if found.is_dir() {
            out.add_directory(name, options).cannot(WRITING)?;
        } else if found.is_file() {
            out.start_file(name, options).cannot(WRITING)?;
            File::open(path).and_then(|mut file| io::copy(&mut file, &mut out)).in_file(path)?;
        }
    }
    out.finish().cannot(WRITING)?.flush().cannot(WRITING)
}

impl Pack {
    /// The zip goes into `folder`. A problem that has any of the `private` paths among its files is not packed.
    pub fn of(
        project: &Project,
        loaded: &LoadedProblem,
        digest: &str,
        folder: &Path,
        private: &[&Path],
    ) -> Result<Self> {
        let (problem, zip) = (&*loaded.problem, folder.join("for-workers.zip"));
        let path = destination::real(&project.path_of(&problem.location.address)?);
        let (root, private) =
            (destination::real(&project.root), Vec::from_iter(private.iter().map(|it| destination::real(it))));
        let paths = Some(&path).filter(|path| !root.starts_with(path)).map(|path| needed(problem, path));
        let Some(paths) = paths.filter(|paths| !paths.contains(&root) && !private.iter().any(|it| paths.contains(it)))
        else {
            let cause =
                "its files take in the whole project, the data folder or the credentials; give it a folder in cases/";
            return Err(Error::Input(cause.into()));
        };
        write_zip(&paths, &zip)?;
        let (Limits { time, memory, output }, flags) = (loaded.limits, project.overrides);
        let config = root.join(project.config_file().map_or("judge.toml".into(), files::name_of));
        let description = PackedProblem {
            name: problem.name.clone(),
            files: Digest::of_file(&zip).cannot("pack a problem for the workers")?.short_hex(),
            path: below_top(&path)?,
            config: (below_top(&config)?, project.config_file().map(files::read_text).transpose()?.unwrap_or_default()),
            digest: digest.into(),
            readable: (problem.conditions.sandbox.read.clone(), surroundings(&problem.conditions.sandbox)),
            is_set_up: problem.setup.as_ref().is_some_and(|setup| setup.finished_folder().is_some()),
            limits: (time, memory.0, output.0),
            overrides: (
                [flags.time_limit.is_some(), flags.memory_limit.is_some(), flags.output_limit.is_some()],
                flags.compare.map(|mode| mode.to_string()),
            ),
        };
        Ok(Self { zip, description })
    }
}

impl PackedProblem {
    /// It differs whenever anything that a worker is given does.
    pub fn key(&self) -> String {
        Digest::of(self).short_hex()
    }

    pub fn limits(&self) -> Limits {
        Limits { time: self.limits.0, memory: ByteSize(self.limits.1), output: ByteSize(self.limits.2) }
    }

    /// Unpacks `zip` into `top`, which is a new folder.
    pub fn open(&self, zip: &Path, top: &Path) -> Result<(Project, Problem)> {
        if ![&self.path, &self.config.0].iter().all(|path| files::is_inside(path.as_ref())) {
            return Err(Error::Judge("a problem's path leaves its folder".into()));
        }
        let any_size = archive::Options {
            most_bytes: ByteSize::mib(1 << 20),
            most_entries: 10_000_000,
            most_depth: 100,
            ..Default::default()
        };
        archive::unpack(zip, top, any_size)?;
        let (config, path) = (top.join(&self.config.0), top.join(&self.path));
        let root = config.parent().unwrap_or(top);
        fs::create_dir_all(root).and_then(|()| fs::write(&config, &self.config.1)).in_file(&config)?;
        let (limits, ([has_time, has_memory, has_output], compare)) = (self.limits(), &self.overrides);
        let overrides = Overrides {
            time_limit: has_time.then_some(Seconds(limits.time)),
            memory_limit: has_memory.then_some(limits.memory),
            output_limit: has_output.then_some(limits.output),
            compare: compare.as_deref().map(str::parse).transpose().cannot("read --compare")?,
        };
        let project = find_project(root, Some(&config), overrides)?;
        let mut problem = project.open_even_without_cases(Some(&path.to_string_lossy()))?;
        // Programs name these by the server's paths.
        problem.conditions.sandbox.read.clone_from(&self.readable.0);
        if surroundings(&problem.conditions.sandbox) != self.readable.1 {
            let cause = "what `read` or `env` in [sandbox] names is not as on the server; give the worker the same";
            return Err(Error::Input(cause.into()));
        }
        Ok((project, Problem { name: self.name.clone(), ..problem }))
    }
}
