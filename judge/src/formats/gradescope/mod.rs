//! Opens a Gradescope autograder. The judge runs the usual one's tests by itself, and any other's script.

mod script;
mod usual;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

use self::script::Script;
use super::request::OpenRequest;
use super::test_code::{self, captured};
use crate::base::files::{self, shown};
use crate::model::{Error, Result, text};
use crate::problem::{AUTOGRADER_SOURCE, Framework, Problem, Runner, Source, Suite, SuppliedFiles};

pub const FILE: &str = "run_autograder";
/// Gradescope's usual limit, for the whole script.
const SCRIPT_TIME: Duration = Duration::from_secs(600);
const TEST_TIME: Duration = Duration::from_secs(20);

/// One that starts this judge is part of a project of its own.
pub fn is_autograder(file: &Path) -> bool {
    file.is_file()
        && captured(r#"(?m)^[^#\n]*\b(judge)["']?\s+(?:run|grade)\b"#, &files::start_of(file, 1 << 20)).is_empty()
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let place = shown(&folder.join(FILE)).display().to_string();
    let text = files::read_text(&folder.join(FILE))?.replace("\r\n", "\n");
    let read = |text: &str| Script::read(text, |inner| folder.join(inner).is_dir());
    let mut script = read(&text);
    // It may leave the copying to another script.
    for name in captured(r"([\w-]+\.sh)\b", text.as_bytes())
        .iter()
        .filter(|_| script.unusual_line.is_some())
        .collect::<Vec<_>>()
    {
        let inner = String::from_utf8_lossy(&files::start_of(&folder.join(name), 1 << 20)).into_owned();
        script.copies.extend(read(&format!("cd source\n{inner}")).copies);
    }
    let mut supplied = test_code::files_in(folder)?;
    supplied.contents.insert(FILE.into(), text.into());
    let mut warnings = Vec::from_iter(setup_warning(&supplied));
    let setup = test_code::python_setup(folder, &python_packages(&supplied));

    // Where the script puts a student's file, the teacher's may be a solution. It must not stand in for an absent one.
    let stubs = script.named().map(|(_, path)| folder.join(path)).find(|path| path.is_file());
    let stubs = stubs.and_then(|file| Some(file.parent()?.to_owned()));
    supplied.contents.retain(|name, _| script.named().all(|(_, path)| !name.starts_with(path)));
    // An earlier copy of the whole, which may hold a solution too.
    supplied.contents.remove(Path::new("autograder.zip"));
    let solution = leave_out_copies_of_the_work(&mut supplied, &script).map(|name| folder.join(name));

    let (runner, time) = match usual::files(&script, &supplied) {
        Ok(files) => {
            supplied.contents = files;
            let framework = Framework::named("gradescope", &request.settings().frameworks).map_err(Error::Input)?;
            (Runner::Framework(framework), TEST_TIME)
        }
        Err(cause) => {
            let cause = text::clipped(cause.as_bytes(), 200);
            warnings.push(format!("{place} is run as it is, because {cause}. Scores are only as safe as that script"));
            if supplied.mention("submission_metadata") {
                warnings.push("submission_metadata.json says that each submission is the first, and on time".into());
            }
            supplied.contents = test_code::below(AUTOGRADER_SOURCE.as_ref(), &supplied).into_iter().collect();
            (Runner::Autograder, SCRIPT_TIME)
        }
    };
    let suite = Suite { stubs, ..Suite::new(place, runner, supplied) };
    // A name with no extension may be a folder's.
    let wanted = BTreeSet::from_iter(script.named().map(|(name, _)| name.clone()).filter(|name| name.contains('.')));
    let mut problem = test_code::problem(folder, suite, wanted.into_iter().collect(), request)?;
    test_code::widen_limits(&mut problem.limits, time, |key| request.project.written_keys.has(key));
    let has_own = problem.authoring.reference.is_some() || !problem.authoring.solutions.is_empty();
    if let Some(solution) = solution.filter(|_| !has_own) {
        warnings.push(format!("{} is taken to be your solution", shown(&solution).display()));
        problem.authoring.reference = Some(Source::Path(solution));
    }
    (problem.warnings, problem.setup) = (warnings, setup);
    Ok(problem)
}

/// Those that `requirements.txt` may lack.
fn python_packages(supplied: &SuppliedFiles) -> Vec<String> {
    let script = supplied.contents.get(Path::new("setup.sh")).map_or(&[][..], Vec::as_slice);
    let lines = captured(r"(?m)^[^#\n]*\bpip[\d.]* +install +([^#&|;\r\n]*)", script);
    let words = lines.iter().filter_map(|line| shlex::split(line)).flatten();
    let is_package =
        |word: &String| word.starts_with(char::is_alphabetic) && !word.contains(['/', '$']) && !word.ends_with(".txt");
    words.filter(is_package).chain(supplied.mention("gradescope_utils").then(|| "gradescope-utils".into())).collect()
}

fn setup_warning(supplied: &SuppliedFiles) -> Option<String> {
    let commands = captured(r"(?m)^[ \t]*([^#\s][^\r\n]*)", supplied.contents.get(Path::new("setup.sh"))?);
    let shown = text::head(commands.join("\n").as_bytes(), 20).replace('\n', "\n  ");
    (!commands.is_empty()).then(|| format!("setup.sh is not run, so what it installs must be here already:\n  {shown}"))
}

/// Teachers keep a solution and wrong programs in folders beside the tests. No student's code may read those, unless
/// the tests use them. Returns the folder of the solution.
fn leave_out_copies_of_the_work(supplied: &mut SuppliedFiles, script: &Script) -> Option<PathBuf> {
    let is_solution =
        |top: &Path| ["solution", "solutions"].iter().any(|name| top.as_os_str().eq_ignore_ascii_case(name));
    let copy_in = |name: &PathBuf| {
        let top = name.parent().filter(|top| top.iter().count() == 1)?;
        let is_work = script.named().any(|(wanted, _)| Path::new(wanted).file_name() == name.file_name());
        let may_be_work = script.named().next().is_none() && name.extension().is_some_and(|end| end == "py");
        (is_work || (may_be_work && is_solution(top))).then(|| top.to_owned())
    };
    let folders: BTreeSet<_> = supplied.contents.keys().filter_map(copy_in).collect();
    for top in &folders {
        // As a module or in a path, and not as a word of a comment.
        let used = format!(
            r#"(?m)((?:import|from)\s+|["'/]){0}\b[^ ]|(?:import|from)\s+{0}\b|\b{0}/"#,
            regex::escape(&top.to_string_lossy())
        );
        let is_used = |(name, text): (&PathBuf, &Vec<u8>)| {
            !files::is_prose(name)
                && !name.starts_with(top)
                && crate::base::regex(&used).is_some_and(|it| it.is_match(text))
        };
        if !supplied.contents.iter().any(is_used) {
            supplied.contents.retain(|name, _| !name.starts_with(top));
        }
    }
    folders.into_iter().find(|top| is_solution(top))
}
