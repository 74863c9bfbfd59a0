//! Finds a package's validators, its grader and the files that it includes with submissions.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::metadata::Metadata;
use super::{languages, names};
use crate::base::files::{self, name_of, shown};
use crate::model::{Error, Protocol, Result};
use crate::problem::{Checker, Include, Problem, Source, Validator};

/// The programs in these folders of the package. Headers among them become resources.
fn programs_in(problem: &mut Problem, folders: &[&str]) -> Result<Vec<PathBuf>> {
    let mut programs = Vec::new();
    for folder in folders {
        for path in names::entries(&problem.location.folder.join(folder))? {
            if files::is_header(&path) {
                problem.building.resources.push(path);
            } else if !files::is_prose(&path) {
                programs.push(path);
            }
        }
    }
    if !programs.iter().all(|path| is_compiled(path)) {
        programs.retain(|path| !is_compiled(path));
    }
    Ok(programs)
}

/// Packages hold sources. An `a.out` among them is left over from an author's own build.
pub fn is_compiled(path: &Path) -> bool {
    let mut start = [0; 4];
    path.is_file() && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok() && start == *b"\x7fELF"
}

/// The program in a folder that may hold one.
pub fn only_program_in(problem: &mut Problem, folder: &str) -> Result<Option<Source>> {
    let mut programs = programs_in(problem, &[folder])?;
    if programs.len() > 1 {
        let names: Vec<_> = programs.iter().map(|path| name_of(path)).collect();
        let cause = format!(
            "several {} ({}) are not supported; keep one, with its files in one folder",
            folder.replace('_', " "),
            names.join(", ")
        );
        return Err(Error::in_file(shown(&problem.location.folder.join(folder)), cause));
    }
    Ok(programs.pop().map(Source::Path))
}

pub fn add_output_validator(problem: &mut Problem, metadata: &Metadata) -> Result<()> {
    let (new, old) =
        (problem.location.folder.join("output_validator"), problem.location.folder.join("output_validators"));
    let entries: Vec<_> = names::entries(&new)?.into_iter().filter(|path| !files::is_prose(path)).collect();
    if metadata.is_legacy && !metadata.needs_validator {
        let has_one = !entries.is_empty() || names::entries(&old)?.iter().any(|path| !files::is_prose(path));
        if has_one && !metadata.declines_validator {
            let advice = "the package has an output validator, but does not ask for it; add `validation: custom`, or \
                `validation: default` to judge without it";
            return Err(Error::in_file(shown(&problem.location.folder.join("problem.yaml")), advice));
        }
        return Ok(());
    }
    let source = match &entries[..] {
        [] => only_program_in(problem, "output_validators")?,
        // The draft kept the program in a folder of its own.
        [only] if only.is_dir() => Some(Source::Path(only.clone())),
        _ => Some(Source::Path(new.clone())),
    };
    if source.is_none() && metadata.needs_validator {
        let folder = if metadata.is_legacy { &old } else { &new };
        return Err(Error::in_file(
            shown(folder),
            "problem.yaml calls for an output validator, but there is none here",
        ));
    }
    let role = if metadata.is_interactive { &mut problem.checking.interactor } else { &mut problem.checking.checker };
    *role = source.map(|source| Checker { source, language: None, protocol: Protocol::Icpc });
    Ok(())
}

pub fn add_input_validators(problem: &mut Problem) -> Result<()> {
    for path in programs_in(problem, &["input_validators", "input_format_validators"])? {
        problem.authoring.validators.push(Validator::new(Source::Path(path), None, &[42]));
    }
    Ok(())
}

pub fn refuse_static_validator(package: &Path) -> Result<()> {
    let folder = package.join("static_validator");
    if names::entries(&folder)?.is_empty() {
        return Ok(());
    }
    Err(Error::in_file(shown(&folder), "static validators are not supported; remove it to judge without"))
}

pub fn includes(folder: &Path) -> Result<Vec<Include>> {
    let mut includes = Vec::new();
    for path in names::entries(folder)?.into_iter().filter(|path| path.is_dir()) {
        let code = name_of(&path);
        let plain = languages::without_library(&code);
        // A source that fits both `cpp` and `cppgmp` is taken for `cpp`.
        if plain == code || !folder.join(plain).is_dir() {
            let languages = if code == "default" { Vec::new() } else { languages::ids(&code) };
            includes.push(Include { languages, path });
        }
    }
    Ok(includes)
}
