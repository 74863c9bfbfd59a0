//! A problem's files as a zip, from which a worker opens the very same problem. It is sure of that by the digest.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::base::{archive, destination, files};
use crate::bundle::Bundle;
use crate::config::Overrides;
use crate::engine::LoadedProblem;
use crate::identity::Digest;
use crate::judge::find_project;
use crate::model::{ByteSize, Context, Error, Limits, Result, Seconds};
use crate::problem::{Origin, Problem};
use crate::project::{Project, WatchedFiles};
use crate::sandbox::Data;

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
    /// Its dependencies are those that `judge setup` fetched.
    pub is_set_up: bool,
    /// With any time that was inferred, which a worker must not infer again.
    limits: (Duration, u64, u64),
    /// The server's flags: whether each limit was given, and `--compare`.
    overrides: ([bool; 3], Option<String>),
}

fn below_top(path: &Path) -> Result<String> {
    let relative = path.strip_prefix("/").unwrap_or(path).to_str();
    relative.map(String::from).ok_or("a path that goes to workers must be UTF-8; rename it").in_file(path)
}

impl Pack {
    /// The zip goes into `folder`, which lies in `data_folder`.
    pub fn of(
        project: &Project,
        loaded: &LoadedProblem,
        digest: &str,
        folder: &Path,
        data_folder: &Path,
    ) -> Result<Self> {
        let (problem, mut bundle, mut watched) = (&*loaded.problem, Bundle::default(), WatchedFiles::default());
        let path = destination::real(&project.path_of(&problem.location.address)?);
        watched.add_problem(problem, problem.suite.is_some());
        let unpacked =
            (problem.location.origin == Origin::Archive).then(|| destination::real(&problem.location.folder));
        let snapshot = watched.snapshot();
        let outside = snapshot.files().filter(|file| unpacked.as_ref().is_none_or(|top| !file.starts_with(top)));
        // Some formats keep their tests in folders like `.github`.
        let is_left_out = |path: &Path| {
            path == data_folder
                || path.ends_with(".git")
                || path.ends_with("node_modules")
                || path.join("CACHEDIR.TAG").exists()
        };
        let own =
            walkdir::WalkDir::new(&path).follow_links(true).into_iter().filter_entry(|it| !is_left_out(it.path()));
        let own = own.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
        for file in outside.cloned().chain(own).filter(|file| !file.starts_with(data_folder)) {
            if project
                .config_file()
                .is_none_or(|config| !config.ends_with(files::name_of(&file)) || destination::real(config) != file)
            {
                bundle.add(below_top(&file)?, Data::file(&file));
            }
        }
        let zip = folder.join("for-workers.zip");
        File::create(&zip).and_then(|mut out| bundle.write_zip(&mut out)).cannot("pack a problem for the workers")?;
        let (Limits { time, memory, output }, flags) = (loaded.limits, project.overrides);
        let config =
            destination::real(&project.root).join(project.config_file().map_or("judge.toml".into(), files::name_of));
        let description = PackedProblem {
            name: problem.name.clone(),
            files: Digest::of_file(&zip).cannot("pack a problem for the workers")?.short_hex(),
            path: below_top(&path)?,
            config: (below_top(&config)?, project.config_file().map(files::read_text).transpose()?.unwrap_or_default()),
            digest: digest.into(),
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
        let problem = project.open_even_without_cases(Some(&path.to_string_lossy()))?;
        Ok((project, Problem { name: self.name.clone(), ..problem }))
    }
}
