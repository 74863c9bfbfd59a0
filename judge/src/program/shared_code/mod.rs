//! Takes along the files that a program names but does not hold: from the problem's `libraries` and, for the problem's
//! own programs, from the folders around it. Only what is named is taken, so only that is in the manifest.

mod imports;
mod includes;
mod reach;

use std::path::{Path, PathBuf};

use serde::Serialize;

use self::reach::Reach;
use super::sources::Sources;
use super::spec::BuildSpec;
use crate::base::files::{self, shown};
use crate::language::Language;
use crate::model::Result;
use crate::problem::Problem;
use crate::sandbox::Secrets;

#[derive(Clone, Default, Serialize)]
pub struct SharedCode {
    /// By their paths in the folder of the build.
    pub files: Sources,
    /// The folders there in which a C compiler is to look for headers.
    pub include_path: Vec<String>,
    /// Where the files were read.
    #[serde(skip)]
    pub origins: Vec<PathBuf>,
}

/// For the program at `path`, which has these `sources`, and these `resources` beside them.
pub fn find(
    path: &Path,
    [sources, resources]: [&Sources; 2],
    language: &Language,
    spec: BuildSpec,
    secrets: &Secrets,
) -> Result<SharedCode> {
    let Some(mut reach) = Reach::new(path, spec, secrets) else { return Ok(SharedCode::default()) };
    let mut shared = includes::follow([sources, resources], &mut reach)?;
    shared.files.0.append(&mut imports::follow(sources, language, &mut reach)?.0);
    shared.files.0.retain(|name, _| !sources.0.contains_key(name) && !resources.0.contains_key(name));
    Ok(SharedCode { origins: reach.taken, ..shared })
}

/// Advice on a program that has failed with the words `said`, if they are about a neighbour that it was built without.
pub fn left_behind(path: &Path, is_taken: impl Fn(&Path) -> bool, said: &str, problem: &Problem) -> Option<String> {
    let marks = ["No such file", "not found", "No module", "annot find", "symbol:", "Can't find"];
    let complaints: Vec<_> = said.lines().filter(|line| marks.iter().any(|mark| line.contains(mark))).collect();
    if complaints.is_empty() {
        return None;
    }
    let code = std::fs::read(path).ok()?;
    let (folder, ending) = (path.parent()?, path.extension()?);
    let modules =
        imports::names(&code, ending == "java").into_iter().map(|name| (format!("{name}.{}", ending.display()), name));
    let headers = includes::named_in(&code).filter(|(_, is_quoted)| *is_quoted).map(|(name, _)| (name.clone(), name));
    let is_blamed = |word: &str| {
        let is_in = |line: &str| {
            line.split(|it: char| !it.is_alphanumeric() && !"_./-".contains(it))
                .any(|own| own.trim_start_matches("./") == word.trim_start_matches("./"))
        };
        complaints.iter().copied().any(is_in)
    };
    let (name, _) = headers.chain(modules).find(|(name, word)| {
        let file = folder.join(name);
        let is_code = files::is_header(&file) || problem.languages.is_source(&file);
        is_code && is_blamed(word) && file.is_file() && file != path && !is_taken(name.as_ref())
    })?;
    Some(format!(
        "{} lies near {}, but was not built with it. Name the folder that holds both as the program, or list the \
         folder of {name} in `libraries`.",
        shown(&folder.join(&name)).display(),
        files::name_of(path),
    ))
}
