//! Which files a program may bring.

use std::path::{Path, PathBuf};

use crate::base::files::shown;
use crate::model::{ByteSize, Error, Result};
use crate::problem::{Problem, Source};
use crate::program::sources::Sources;
use crate::program::spec::{BuildSpec, Role};
use crate::sandbox::Secrets;

const MAX_FILES: usize = 10_000;
const MAX_BYTES: ByteSize = ByteSize::mib(64);

pub struct Reach<'a> {
    problem: &'a Problem,
    secrets: &'a Secrets,
    /// Where the program's own files are.
    pub folder: PathBuf,
    pub libraries: Vec<PathBuf>,
    /// The problem's own program may take what lies outside the libraries.
    takes_neighbours: bool,
    pub is_reference: bool,
    pub taken: Vec<PathBuf>,
    bytes_taken: u64,
}

impl<'a> Reach<'a> {
    /// `None` if the program at `path` can take nothing.
    pub fn new(path: &Path, spec: BuildSpec<'a>, secrets: &'a Secrets) -> Option<Self> {
        let (problem, rules, path) = (spec.problem, &spec.problem.building, path.canonicalize().ok()?);
        let is_reference = spec.choice.is_none()
            && matches!(&problem.authoring.reference, Some(Source::Path(own)) if is_same(own, &path));
        let takes_neighbours = rules.takes_neighbours && (spec.role != Role::Submission || is_reference);
        let libraries: Vec<_> = rules.libraries.iter().filter_map(|folder| folder.canonicalize().ok()).collect();
        (takes_neighbours || !libraries.is_empty()).then_some(())?;
        let folder = if path.is_dir() { path } else { path.parent()?.to_owned() };
        let is_reference = is_reference && takes_neighbours;
        Some(Self {
            problem,
            secrets,
            folder,
            libraries,
            takes_neighbours,
            is_reference,
            taken: Vec::new(),
            bytes_taken: 0,
        })
    }

    pub fn allows(&self, file: &Path) -> bool {
        if self.generated(file).is_some() {
            return true;
        }
        let Some(real) = file.canonicalize().ok().filter(|real| real.is_file()) else { return false };
        // A library may lie around the cases, and a stranger's program must not get at those.
        let is_open_in = |library: &PathBuf| {
            let mut folders = real.ancestors().take_while(|folder| folder.starts_with(library));
            let is_secret =
                |folder: &Path| self.secrets.forbids(folder) || (folder != library && folder.ends_with("secret"));
            real.starts_with(library) && !folders.any(is_secret)
        };
        let is_shared =
            || self.libraries.iter().any(is_open_in) && !self.is_solution(&real) && !self.is_for_authors(&real);
        (self.takes_neighbours || is_shared()) && !self.problem.is_case_file(&real)
    }

    /// Whether the canonical `file` is the reference, the generator or a validator, or lies in the folder of one.
    fn is_for_authors(&self, file: &Path) -> bool {
        let authoring = &self.problem.authoring;
        let validators = authoring.validators.iter().map(|validator| &validator.source);
        let sources = authoring.reference.iter().chain(&authoring.generator).chain(validators);
        let mut paths = sources.flat_map(Source::paths).filter_map(|path| path.canonicalize().ok());
        // A folder that holds a whole library is not meant to hide it.
        paths.any(|path| file.starts_with(&path) && !self.libraries.iter().any(|library| library.starts_with(&path)))
    }

    /// A labelled solution is a program of its own, and may well be named like a standard module.
    pub fn is_solution(&self, file: &Path) -> bool {
        self.problem.authoring.solutions.iter().any(|solution| is_same(&solution.path, file))
    }

    /// Whether `file`, which lies beside the reference, is named after another problem, and so is that one's.
    pub fn is_other_reference(&self, file: &Path) -> bool {
        let sibling = file.file_stem().map(|stem| self.problem.location.folder.with_file_name(stem));
        file.parent() == Some(&self.folder)
            && !self.folder.starts_with(&self.problem.location.folder)
            && sibling.is_some_and(|folder| folder.is_dir() && !self.libraries.contains(&folder))
    }

    pub fn read(&mut self, file: &Path) -> Result<Vec<u8>> {
        self.taken.push(file.to_owned());
        if let Some(text) = self.generated(file) {
            return Ok(text.clone().into_bytes());
        }
        let mut alone = Sources::read(file, true, |_| false)?;
        alone.decode();
        let content = alone.0.into_values().next().unwrap_or_default();
        self.bytes_taken += content.len() as u64;
        if self.taken.len() > MAX_FILES || self.bytes_taken > MAX_BYTES.0 {
            let cause = format!("a program may bring at most {MAX_FILES} files and {MAX_BYTES}");
            return Err(Error::in_file(shown(file), cause));
        }
        Ok(content)
    }

    fn generated(&self, file: &Path) -> Option<&'a String> {
        let mut all = self.problem.building.generated_headers.iter().filter(|_| self.takes_neighbours);
        let is_it = |own: &Path| {
            own.file_name() == file.file_name() && own.parent().zip(file.parent()).is_some_and(|(a, b)| is_same(a, b))
        };
        all.find(|(own, _)| is_it(own)).map(|(_, text)| text)
    }
}

fn is_same(first: &Path, second: &Path) -> bool {
    first.canonicalize().is_ok_and(|real| second.canonicalize().is_ok_and(|other| other == real))
}
