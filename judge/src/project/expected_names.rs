//! Works out which files a suite expects of a student, where `[submission]` does not list them.

use std::path::Path;

use crate::base::files;
use crate::language::notebook;
use crate::model::Result;
use crate::problem::{Problem, Source, SuppliedFiles, WantedFile};

/// They are those sources of the reference solution, or else of the stubs, that the tests mention. Whatever else is handed in comes too.
pub fn infer(problem: &mut Problem) -> Result<()> {
    let Some(suite) = problem.suite_laid_over().filter(|_| problem.building.declared.files.is_none()) else {
        return Ok(());
    };
    let accepted = problem.authoring.solutions.iter().find(|solution| solution.is_accepted());
    let reference = match (&problem.authoring.reference, accepted) {
        (Some(Source::Path(path)), _) => Some(path),
        (_, accepted) => accepted.map(|solution| &solution.path).or(suite.stubs.as_ref()),
    };
    let is_apart = |entry: &walkdir::DirEntry| {
        entry.file_name() == "node_modules" || entry.path() == problem.location.folder.join("solutions")
    };
    let mut names = Vec::new();
    match reference {
        Some(folder) if folder.is_dir() => {
            for entry in files::walk(folder, true, |entry| !is_apart(entry)) {
                names.push(entry?.relative_path().to_string_lossy().into_owned());
            }
        }
        lone => names.extend(lone.map(|path| files::name_of(path))),
    }
    let commands = problem.shell_lines().collect::<Vec<_>>().join("\n");
    let all = names.clone();
    let is_expected = |name: &Path| {
        let stem = name.file_stem().unwrap_or_default().to_string_lossy();
        let is_module = notebook::is_notebook(name) && !all.iter().any(|other| name.with_extension("py") == **other);
        (problem.languages.is_source(name) || files::is_header(name) || is_module)
            && !suite.files.contents.keys().any(|supplied| supplied.file_name() == name.file_name())
            && (suite.files.mention(&stem) || SuppliedFiles::has_word(commands.as_bytes(), &stem))
    };
    names.retain(|name| is_expected(name.as_ref()));
    if let Some(entry) = suite.runner.framework().and_then(|framework| framework.entry.clone()) {
        names.retain(|name| !Path::new(&entry).ends_with(name));
        names.push(entry);
    }
    names.sort();
    let wanted = names.into_iter().map(WantedFile::Name).chain([WantedFile::Everything]).collect();
    problem.building.declared.files = Some(wanted);
    Ok(())
}
