//! The files that must stay out of a kit even if they lie in a folder that goes into it.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::model::is_in_secret_folder;
use crate::problem::{Content, Problem, Source};

/// All by their real paths.
#[derive(Default)]
pub struct PrivateFiles {
    /// Solutions, generators and validators.
    programs: HashSet<PathBuf>,
    /// What hidden cases use, and the files that describe problems.
    data: HashSet<PathBuf>,
    /// The text of each accepted solution that is one file.
    solutions: HashSet<Vec<u8>>,
}

impl PrivateFiles {
    pub fn of<'a>(problems: impl IntoIterator<Item = &'a Problem>) -> Self {
        let mut private = Self::default();
        let real = |path: PathBuf| path.canonicalize().ok();
        for problem in problems {
            let (authoring, folder) = (&problem.authoring, &problem.location.folder);
            let of_recipes = authoring.generation.cases.iter().filter_map(|case| match &case.input {
                Content::Printed { generator, .. } => Some(generator),
                _ => None,
            });
            let validators = authoring.validators.iter().map(|validator| &validator.source);
            let sources = authoring.reference.iter().chain(&authoring.generator).chain(of_recipes).chain(validators);
            let is_program = |source: &Source, path: &Path| matches!(source, Source::Path(_)) || path.is_file();
            let programs =
                sources.flat_map(|source| source.paths().into_iter().filter(|path| is_program(source, path)));
            let solutions = authoring.solutions.iter().map(|it| it.path.clone()).chain([folder.join("solutions")]);
            // A course's repository is its own reference, and holds its tests too.
            private.programs.extend(programs.chain(solutions).filter(|path| path != folder).filter_map(real));

            let accepted = authoring.solutions.iter().filter(|it| it.is_accepted()).map(|it| it.path.clone());
            let accepted = accepted.chain(authoring.reference.iter().flat_map(Source::paths));
            let texts =
                accepted.filter(|it| problem.languages.may_be_source(it)).filter_map(|it| std::fs::read(it).ok());
            private.solutions.extend(texts.filter(|text| !text.trim_ascii().is_empty()));

            let hidden = problem.cases.iter().filter(|case| case.hidden).flat_map(|case| {
                let named = case.options.files.iter().chain(&case.options.expected_files).map(|file| &file.path);
                [&case.input, &case.answer].into_iter().chain(named).cloned()
            });
            private.data.extend(hidden.chain([folder.join("problem.toml")]).filter_map(real));
        }
        private
    }

    pub fn is_program(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|real| real.ancestors().any(|above| self.programs.contains(above)))
    }

    pub fn is_copy_of_solution(&self, text: &[u8]) -> bool {
        self.solutions.contains(text)
    }

    /// Whether `file`, which was found in `folder`, is private. What is said of the folder itself does not count, since
    /// something public names that too.
    pub fn is_private_in(&self, folder: &Path, file: &Path) -> bool {
        let (Ok(top), Ok(real)) = (folder.canonicalize(), file.canonicalize()) else { return true };
        self.is_program(&real)
            || real.ancestors().take_while(|above| !top.starts_with(above)).any(|above| self.data.contains(above))
            || is_in_secret_folder(&file.strip_prefix(folder).unwrap_or(file).to_string_lossy())
    }
}
