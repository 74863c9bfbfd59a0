//! The further files that Hydro gives a checker or a submission. A grader is among them, with a script that links it.

use std::path::{Path, PathBuf};

use crate::base::files::{self, name_of};
use crate::formats::inner_files::file_in;
use crate::formats::key_table::Table;
use crate::language::Language;
use crate::model::Result;
use crate::problem::{Include, Problem};

const KEY: &str = "user_extra_files";
const ADVICE: &str = "leave it one line like `g++ foo.cc grader.cpp -o foo`, or remove it";

pub fn read(config: &mut Table, data: &Path, problem: &mut Problem) -> Result<()> {
    problem.building.resources = listed(config, "judge_extra_files", data)?;
    let mut given = listed(config, KEY, data)?;
    let mut linked = Vec::new();
    if let Some(script) = given.extract_if(.., |path| path.ends_with("compile.sh")).next() {
        let words = only_command(&files::read_text(&script)?);
        let fault = || config.fault(KEY, format!("holds compile.sh, which is written for Hydro's machine; {ADVICE}"));
        let (flags, names) = words.ok_or_else(fault)?.into_iter().partition::<Vec<_>, _>(|word| word.starts_with('-'));
        let additions = problem.building.additions.entry("cpp".into()).or_default();
        additions
            .flags
            .extend(flags.into_iter().filter(|flag| ["-D", "-U", "-std="].iter().any(|it| flag.starts_with(it))));
        problem.building.restrictions.languages = Some(vec!["cpp".into()]);
        linked = names;
    }
    for path in given {
        // Hydro builds only the submission and what the script names, where the judge would build or start these too.
        let name = name_of(&path);
        let is_built = ["c", "cpp", "java", "go"].iter().any(|id| Language::built_in(id).takes(&path));
        let is_started = path.file_stem().is_some_and(|stem| stem == "main" || stem == "__main__");
        if name == "execute.sh" {
            return Err(config.fault(KEY, "holds execute.sh, which is written for Hydro's machine; remove it"));
        } else if (is_built || is_started) && !linked.contains(&name) {
            let cause = format!("cannot hold the source {name}; make it a header, or a module of another name");
            return Err(config.fault(KEY, cause));
        }
        problem.building.includes.push(Include { languages: Vec::new(), path });
    }
    Ok(())
}

fn listed(config: &mut Table, key: &str, data: &Path) -> Result<Vec<PathBuf>> {
    let names = config.words(key)?.unwrap_or_default();
    names
        .iter()
        .map(|name| file_in(data, name).map_err(|cause| config.fault(key, format!("is wrong: {cause}"))))
        .collect()
}

/// The arguments, if the script only has `g++` build the submission, which Hydro calls `foo.cc`.
fn only_command(script: &str) -> Option<Vec<String>> {
    let mut lines =
        script.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#') && *line != "set -e");
    let line = lines.next().filter(|line| !line.contains(['$', '`', '|', '&', ';', '<', '>', '*', '\\']))?;
    let words = shlex::split(line).filter(|_| lines.next().is_none())?;
    let (compiler, arguments) = words.split_first()?;
    let arguments = Vec::from_iter(arguments.iter().map(|word| word.trim_start_matches("./").to_owned()));
    (compiler.ends_with("g++") && arguments.iter().any(|word| word == "foo.cc")).then_some(arguments)
}
