//! Finds `testlib.h` and testlib's stock checkers. Most judges keep them on the server, so their packages lack them.

use std::path::{Path, PathBuf};

use super::inner_files::file_in;
use super::request::OpenRequest;
use crate::base::files::{self, name_of};
use crate::model::{CompareMode, Protocol};
use crate::problem::{Checker, Problem, Source, SourceText, Validator};

const HEADER: &str = "testlib.h";

/// A checker or an interactor of the package. See [`tool`].
pub fn checker(
    problem: &mut Problem,
    request: OpenRequest,
    path: PathBuf,
    protocol: Protocol,
) -> Result<Checker, String> {
    Ok(Checker { source: tool(problem, request, path)?, language: None, protocol })
}

/// Gives a program the headers beside it. Fails if it includes `testlib.h`, and neither they, the problem's resources
/// nor the project's `libraries` have that.
pub fn tool(problem: &mut Problem, request: OpenRequest, path: PathBuf) -> Result<Source, String> {
    let folder = path.parent().unwrap_or(&path);
    let resources = &mut problem.building.resources;
    for header in files::entries_where(folder, |it| files::is_header(&it.path())).map_err(|it| it.to_string())? {
        let header = file_in(folder, &name_of(&header))?;
        if !resources.contains(&header) {
            resources.push(header);
        }
    }
    if header(problem, request).is_none() && SourceText::of_files([path.clone()]).has(r#"#\s*include\s*["<]testlib\.h"#)
    {
        return Err(format!("{} needs {HEADER}, which is not in the package; {}", name_of(&path), advice(HEADER)));
    }
    Ok(Source::Path(path))
}

/// The copy that the problem's tools are built with.
pub fn header(problem: &Problem, request: OpenRequest) -> Option<PathBuf> {
    let own = problem.building.resources.iter().find(|file| file.ends_with(HEADER));
    own.cloned().or_else(|| supplied(request, HEADER))
}

/// Only `judge verify` runs a validator, so the problem opens without one that cannot be built.
pub fn add_validator(problem: &mut Problem, request: OpenRequest, path: PathBuf) {
    match tool(problem, request, path) {
        Ok(source) => problem.authoring.validators.push(Validator::new(source, None, &[0])),
        Err(cause) => problem.authoring.unchecked.push(format!("the inputs are not validated: {cause}")),
    }
}

/// Has outputs judged as by the stock checker of this name.
pub fn use_stock_checker(
    problem: &mut Problem,
    request: OpenRequest,
    name: &str,
    protocol: Protocol,
) -> Result<(), String> {
    // These take only one spelling of each value. Those for reals differ from `float`, which also takes `1e-3`.
    if matches!(name, "wcmp" | "ncmp" | "icmp" | "hcmp" | "yesno" | "nyesno") {
        problem.checking.compare = CompareMode::Tokens;
        problem.checking.ignore_case = name.ends_with("yesno");
        return Ok(());
    } else if name.is_empty() || !name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') {
        return Err(format!("`{name}` is not the name of one of testlib's checkers; correct it"));
    }
    let file = format!("checkers/{name}.cpp");
    let found = supplied(request, &file).or_else(|| supplied(request, format!("{name}.cpp")));
    let path = found.filter(|_| supplied(request, HEADER).is_some()).ok_or_else(|| {
        let advice = advice(&format!("{HEADER} and {file}"));
        format!("the stock checker `{name}` is not in the package, and no compare mode is quite the same; {advice}")
    })?;
    problem.checking.checker = Some(Checker { source: Source::Path(path), language: None, protocol });
    Ok(())
}

fn supplied(request: OpenRequest, name: impl AsRef<Path>) -> Option<PathBuf> {
    request.settings().libraries.iter().map(|folder| folder.join(&name)).find(|path| path.is_file())
}

fn advice(files: &str) -> String {
    format!(
        "copy {files} from github.com/MikeMirzayanov/testlib into a folder `testlib`, and write \
         libraries = [\"testlib\"] in a judge.toml beside that folder"
    )
}
