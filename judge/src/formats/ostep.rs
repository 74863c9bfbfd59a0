//! Opens a project of OSTEP, whose tests are numbered files: `N.run` is a shell line, and `N.out`, `N.err` and `N.rc`
//! are what it must give.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use bstr::ByteSlice;

use super::request::OpenRequest;
use super::{course, native};
use crate::base::files::{self, name_of, shown};
use crate::base::regex;
use crate::model::{CompareMode, Error, Result, text};
use crate::problem::{
    Case, CaseOptions, ExitCode, Framework, NamedFile, Prerequisite, Problem, Runner, Step, Suite, SuiteMember,
    SuppliedFiles, labelled_solutions,
};

/// Any number will do in place of 1.
pub const FILES: [&str; 2] = ["tests/1.run", "1.run"];
/// What describes a test, and is no input of it.
const OWN_ENDINGS: [&str; 8] = ["run", "pre", "post", "desc", "out", "err", "rc", "other"];
/// The rest of the line is for bash. It comes on a descriptor of its own, so that standard input stays the test's.
const PRELUDE: &str = "mkdir -p tests-out\n{ exec bash -c \"$(cat <&3)\" 3<&-; } 3<<'END OF THE TEST'\n";
/// The script sets none. Some of its tests have 40 MB of input, or sleep for seconds.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Linux refuses an argument of 128 KiB, and a line may hold three commands.
const MAX_COMMAND_BYTES: usize = 30_000;

pub fn holds_tests(folder: &Path) -> bool {
    let is_test = |(_, run): &(u32, PathBuf)| {
        let has = |ending: &str| run.with_extension(ending).is_file();
        let starts_program = || regex(r"(^|[\s;|&])\./\w").is_some_and(|it| it.is_match(&files::start_of(run, 4096)));
        has("rc") || has("out") && (has("err") || has("desc") || !has("in") || starts_program())
    };
    numbered_runs(folder).iter().any(is_test)
}

pub fn open(folder: &Path, request: OpenRequest) -> Result<Problem> {
    let tests = Some(folder.join("tests")).filter(|inner| holds_tests(inner)).unwrap_or(folder.to_owned());
    let (runs, entries) = (numbered_runs(&tests), files::entries(&tests)?);
    let (mut cases, mut warnings) = (Vec::new(), Vec::new());
    for (position, (number, run)) in runs.iter().enumerate() {
        let setup = if position == 0 { command_in(&tests.join("pre"))? } else { None };
        let step = Step { position, setup, ..Step::default() };
        cases.push(case_of(*number, run, step, &entries, &mut warnings)?);
    }
    if let Some((_, (_, run))) = (1..).zip(&runs).find(|(expected, (number, _))| number != expected) {
        let run = shown(run).display();
        warnings.push(format!("{run} comes after a gap in the numbers, at which run-tests.sh stops; it is run too"));
    }
    let mut problem = course::problem(folder, &tests, cases, request)?;
    for (case, (_, run)) in problem.cases.iter_mut().zip(&runs) {
        (case.input, case.answer) = (run.clone(), run.with_extension("out"));
    }
    // Its own inputs and answers look like plain cases, of which the course's warning would speak.
    problem.warnings = warnings;
    if !request.project.written_keys.has("time_limit") {
        problem.limits.time = TIME_LIMIT;
    }
    problem.checking.compare = CompareMode::Exact;
    problem.running.raw = !runs.iter().any(|(_, run)| has_crlf(run));
    problem.running.shell_prelude = PRELUDE.into();
    problem.building.declared = request.settings().submission.clone();
    problem.building.includes = native::includes(request.settings())?;
    problem.authoring.solutions = labelled_solutions(&folder.join("solutions"), &mut problem.authoring.unchecked)?;
    let runner = Runner::Steps(Framework::for_programs("OSTEP"));
    let bash = Prerequisite { probe: "command -v bash".into(), message: "bash; install it".into() };
    let suite = Suite::new(shown(&tests).display().to_string(), runner, SuppliedFiles::default());
    problem.suite = Some(Suite { prerequisites: vec![bash], ..suite });
    problem.share_points_equally();
    Ok(problem)
}

fn numbered_runs(folder: &Path) -> Vec<(u32, PathBuf)> {
    let numbered = |entry: std::fs::DirEntry| {
        let name = entry.file_name();
        let digits = name.to_str()?.strip_suffix(".run").filter(|stem| !stem.starts_with('+'))?;
        Some((digits.parse().ok()?, entry.path()))
    };
    let mut runs: Vec<_> = folder.read_dir().into_iter().flatten().flatten().filter_map(numbered).collect();
    runs.sort();
    runs
}

/// `entries` are all that lies beside `run`.
fn case_of(number: u32, run: &Path, step: Step, entries: &[PathBuf], warnings: &mut Vec<String>) -> Result<Case> {
    let file = |ending: &str| run.with_extension(ending);
    let text = |ending: &str| file(ending).is_file().then(|| files::read_text(&file(ending))).transpose();
    let Some(mut line) = command_in(run)? else {
        return Err(Error::in_file(shown(run), "it holds no command; write one, like ./wcat tests/1.in"));
    };
    let stem = name_of(&file(""));
    let (pre, post) = (command_in(&file("pre"))?, command_in(&file("post"))?);
    let writes_answers = pre.as_ref().is_some_and(|pre| {
        regex(&format!(r">\s*(\./)?tests/{stem}\.(out|err)\b")).is_some_and(|it| it.is_match(pre.as_bytes()))
    });
    let mut afterwards = Vec::from_iter(post.map(|post| unheard(&post)));
    // Such answers differ by machine, so they can be compared only where they are written.
    if writes_answers {
        line = format!("{{ {line}\n}} >tests-out/{stem}.out 2>tests-out/{stem}.err");
        afterwards.extend(["out", "err"].map(|ending| format!("diff tests/{stem}.{ending} tests-out/{stem}.{ending}")));
    }
    if !afterwards.is_empty() {
        line = format!("{line}\ncode=$?\n{}\nexit $code", afterwards.join("\n"));
    }
    let line = pre.map_or(line.clone(), |pre| format!("{}\n{line}", unheard(&pre)));

    for (ending, guess) in [("rc", "the exit code must be 0"), ("err", "standard error is not checked")] {
        if !file(ending).is_file() {
            warnings.push(format!("there is no {}, so {guess}", shown(&file(ending)).display()));
        }
    }
    let not_a_code = |_| Error::in_file(shown(&file("rc")), "it must hold an exit code, from 0 to 255; correct it");
    let exit_code = text("rc")?.map_or(Ok(0), |code| code.trim().parse()).map_err(not_a_code)?;
    let named = [step.setup.as_deref().unwrap_or_default(), &line].join("\n");
    let inputs = entries.iter().filter(|path| is_input(path, number, &named));
    let given = |path: &PathBuf| NamedFile { name: Path::new("tests").join(name_of(path)), path: path.clone() };
    let other = NamedFile { name: format!("tests-out/{stem}.other").into(), path: file("other") };
    // Git on Windows changes the line ends of every text, and the command's show that.
    let restored = |text: String| if has_crlf(run) { text.replace("\r\n", "\n") } else { text };
    let output = match has_crlf(&file("out")) {
        _ if writes_answers => Some(String::new()),
        true if has_crlf(run) => text("out")?.map(restored),
        true => {
            warnings.push(format!("{} has CRLF, so programs must print that too", shown(&file("out")).display()));
            None
        }
        false => None,
    };
    let options = CaseOptions {
        place: shown(run).display().to_string(),
        input: Some(String::new()),
        files: inputs.map(given).collect(),
        outputs: output.map(|text| vec![text]),
        stderr: if writes_answers { Vec::new() } else { Vec::from_iter(text("err")?.map(restored)) },
        exit_code: Some(ExitCode::Exactly(exit_code)),
        expected_files: Vec::from_iter(other.path.is_file().then_some(other)),
        command: Some(line),
        member: Some(SuiteMember::Step(step)),
        ..CaseOptions::default()
    };
    let hint = text::head(text("desc")?.unwrap_or_default().trim().as_bytes(), 10);
    Ok(Case { name: stem, hint, has_answer: file("out").is_file(), options: Arc::new(options), ..Case::default() })
}

/// The runner takes a file's words as one line.
fn command_in(file: &Path) -> Result<Option<String>> {
    if !file.is_file() {
        return Ok(None);
    }
    let text = files::read_text(file)?.replace("\r\n", "\n");
    let is_script = file.extension().is_none();
    let line = if is_script { text } else { text.split_ascii_whitespace().collect::<Vec<_>>().join(" ") };
    let cause = if line.len() > MAX_COMMAND_BYTES || line.contains('\0') {
        format!("a command may have no NUL, and at most {MAX_COMMAND_BYTES} bytes; use a script")
    } else if let Some(outside) = line.split_whitespace().find(|word| word.starts_with("../")) {
        format!("it uses {}, which lies outside the project; move that into tests/", text::visible(outside))
    } else {
        return Ok(Some(line).filter(|line| !line.trim().is_empty()));
    };
    Err(Error::in_file(shown(file), cause))
}

/// Whether it is a text with Windows' line ends.
fn has_crlf(file: &Path) -> bool {
    let start = files::start_of(file, 8000);
    start.contains_str("\r\n") && !start.contains(&0)
}

fn unheard(command: &str) -> String {
    format!("{{ {command}\n}} >/dev/null 2>&1")
}

/// A test gets what its commands name, its own inputs, and what belongs to no test. So it finds no answer to copy.
fn is_input(path: &Path, number: u32, commands: &str) -> bool {
    let name = name_of(path);
    let owner = name.split(|letter: char| !letter.is_ascii_digit()).next().and_then(|digits| digits.parse().ok());
    let describes_test = owner.is_some() && OWN_ENDINGS.iter().any(|end| path.extension().is_some_and(|it| it == *end));
    SuppliedFiles::has_word(commands.as_bytes(), &format!("tests/{name}"))
        || !describes_test && name != "solutions" && owner.is_none_or(|owner: u32| owner == number)
}
