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
        let fault = || config.fault(KEY, format!("holds compile.sh, which is written for Hydro's machine; {ADVICE}"));
        let (flags, names) = only_command(&files::read_text(&script)?).ok_or_else(fault)?;
        problem.building.additions.entry("cpp".into()).or_default().flags.extend(flags);
        problem.building.has_secret_grader = !names.is_empty();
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

/// The flags that matter and the other sources, if the script only has `g++` build the submission, which Hydro calls
/// `foo.cc`.
fn only_command(script: &str) -> Option<(Vec<String>, Vec<String>)> {
    let is_command = |line: &&str| !line.is_empty() && !line.starts_with('#') && *line != "set -e";
    let [line] = Vec::from_iter(script.lines().map(str::trim).filter(is_command))[..] else { return None };
    let all = shlex::split(line).filter(|_| !line.contains(['$', '`', '|', '&', ';', '<', '>', '*']))?;
    let mut words = all.iter().map(|word| word.trim_start_matches("./"));
    words.next().filter(|compiler| compiler.ends_with("g++"))?;
    let (mut flags, mut sources) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let starts = |starts: &[&str]| starts.iter().any(|start| word.len() > start.len() && word.starts_with(start));
        match word {
            "-o" => _ = words.next()?,
            "-lm" | "-static" | "-pipe" | "-pthread" | "-w" | "-fno-stack-limit" => {}
            _ if starts(&["-O", "-W", "-fdiagnostics"]) => {}
            _ if starts(&["-D", "-U", "-std="]) => flags.push(word.to_owned()),
            _ if !word.starts_with('-') && Language::built_in("cpp").takes_exactly(word.as_ref()) => {
                sources.push(word.to_owned())
            }
            _ => return None,
        }
    }
    sources.remove(sources.iter().position(|name| name == "foo.cc")?);
    Some((flags, sources))
}
