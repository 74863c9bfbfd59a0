//! Opens the data of a UOJ problem, as its `problem.conf` describes it.

mod conf;
mod scoring;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use bstr::ByteSlice;

use self::conf::{Conf, Result};
use super::contents::holds;
use super::inner_files::{attachments, file_in, refuse_link_out};
use super::request::OpenRequest;
use super::subtasks::{self, accepted_solution};
use super::testlib;
use crate::base::files::{self, name_of, shown};
use crate::language::Language;
use crate::model::{ByteSize, CompareMode, Context, Limits, Protocol, Seconds};
use crate::problem::{Case, CaseOptions, Conditions, Include, MAX_CASES, Problem, ScoreFile};

pub const FILE: &str = "problem.conf";
const SOURCE_ENDINGS: [&str; 9] = ["20.cpp", "17.cpp", "14.cpp", "11.cpp", ".cpp", ".c", ".pas", ".py", ".java"];
/// UOJ's copy of testlib reads this file as the conversation.
const STDIN: &str = "/dev/stdin";
const MAX_READ: u64 = 1 << 20;

pub fn fits(file: &Path) -> bool {
    holds(file, r"(?m)^\s*(n_(ex_)?tests|n_subtasks|use_builtin_\w+|(in|out)put_(pre|suf)|(time|memory)_limit)[ \t]+\w")
        || (file.is_file() && !holds(file, r"\S"))
}

pub fn open(folder: &Path, request: OpenRequest) -> crate::model::Result<Problem> {
    let file = folder.join(FILE);
    refuse_link_out(folder, &file)?;
    let (conf, mut notes) = Conf::parse(&files::read_text(&file)?).in_file(shown(&file))?;
    let conditions = Conditions { has_exact_time: true, ..request.settings().conditions() };
    let mut problem = Problem { conditions, ..Problem::imported(folder) };
    read(&conf, folder, &mut problem, request, &mut notes).in_file(shown(&file))?;
    problem.released_files = Arc::new(attachments(folder, "download")?);
    problem.warnings.extend(notes.iter().map(|note| format!("{}: {note}", shown(&file).display())));
    Ok(problem)
}

fn read(
    conf: &Conf,
    folder: &Path,
    problem: &mut Problem,
    request: OpenRequest,
    notes: &mut Vec<String>,
) -> Result<()> {
    if conf.is_on("submit_answer") {
        return Err("`submit_answer` is not supported: the judge takes programs, and not their outputs".into());
    } else if conf.text("use_builtin_judger").map_or(folder.join("Makefile").exists(), |value| value != "on") {
        return Err("a judger of the problem's own is not supported, only `use_builtin_judger on`".into());
    }
    problem.limits = Limits {
        time: conf.get("time_limit")?.unwrap_or(Seconds::from_millis(1000.0)).0,
        memory: conf.get("memory_limit")?.unwrap_or(ByteSize::mib(256)),
        output: conf.get("output_limit")?.unwrap_or(ByteSize::mib(64)),
    };
    // UOJ tidies the data so when it takes them in.
    (problem.running.ends_every_line, problem.running.trims_lines) = (true, true);
    problem.running.token = conf.text("token").filter(|_| !conf.is_on("interaction_mode")).map(String::from);
    if problem.running.token.is_some() && !conf.is_on("with_implementer") {
        return Err(
            "there is a `token`, but no implementer to print it; remove it, or add `with_implementer on`".into()
        );
    }
    notes.extend(
        conf.text("stack_limit").map(|_| "`stack_limit` is not applied: the stack may use all the memory".into()),
    );
    let mut options = CaseOptions::default();
    if scoring::decimals(conf)?.is_some() {
        options.score_file = ScoreFile::Multiplier;
    }
    let gives_points = read_judging(conf, folder, problem, request, &mut options)?;
    read_required(conf, folder, problem, notes)?;
    source_of(folder, "val")?.into_iter().for_each(|path| testlib::add_validator(problem, request, path));
    problem.authoring.solutions.extend(source_of(folder, "std")?.map(|path| accepted_solution(name_of(&path), path)));

    let options = Arc::new(options);
    let cases = |key: &str, usual, sign: i64| match conf.get::<u32>(key)?.unwrap_or(usual) {
        count if count as usize > MAX_CASES => Err(format!("`{key}` may be at most {MAX_CASES}")),
        count => (1..=i64::from(count)).map(|number| case(conf, folder, sign * number, &options)).collect(),
    };
    let (main, mut extra): (Vec<_>, Vec<_>) = (cases("n_tests", 10, 1)?, cases("n_ex_tests", 0, -1)?);
    let samples = conf.get("n_sample_tests")?.unwrap_or(0);
    if samples > extra.len() {
        notes.push(format!(
            "samples are among the extra tests, but `n_ex_tests` is {}; the other tests stay hidden",
            extra.len()
        ));
    }
    extra.iter_mut().skip(conf.get("pre_n_tests")?.unwrap_or(0)).take(samples).for_each(|case| case.hidden = false);
    scoring::fill(conf, main, extra, gives_points, problem)
}

/// Extra tests have negative numbers.
fn case(conf: &Conf, folder: &Path, number: i64, options: &Arc<CaseOptions>) -> Result<Case> {
    let [input, answer] = ["input", "output"].map(|side| {
        let [start, end] =
            [("pre", side), ("suf", "txt")].map(|(key, usual)| conf.text(&format!("{side}_{key}")).unwrap_or(usual));
        file_in(folder, &format!("{}{start}{}.{end}", if number < 0 { "ex_" } else { "" }, number.abs()))
    });
    let case = Case { options: Arc::clone(options), ..subtasks::case(input?, Some(answer?)) };
    Ok(subtasks::with_limits(case, conf.numbered("time_limit", number)?, conf.numbered("memory_limit", number)?))
}

fn source_of(folder: &Path, stem: &str) -> Result<Option<PathBuf>> {
    let mut names = SOURCE_ENDINGS.iter().map(|ending| format!("{stem}{ending}"));
    names.find(|name| folder.join(name).exists()).map(|name| file_in(folder, &name)).transpose()
}

/// Sets the checker or the interactor. Returns whether that may give partial marks.
fn read_judging(
    conf: &Conf,
    folder: &Path,
    problem: &mut Problem,
    request: OpenRequest,
    options: &mut CaseOptions,
) -> Result<bool> {
    let is_interactive = conf.is_on("interaction_mode");
    match conf.text("use_builtin_checker").filter(|_| !is_interactive) {
        Some("bcmp") => problem.checking.compare = CompareMode::Exact,
        Some(name) => testlib::use_stock_checker(problem, request, name, Protocol::Uoj)?,
        None => {
            let (stem, other) = if is_interactive { ("interactor", "") } else { ("chk", ", or `use_builtin_checker`") };
            let path = source_of(folder, stem)?.ok_or_else(|| format!("there is no {stem}.cpp; add it{other}"))?;
            let code = files::start_of(&path, MAX_READ);
            let checker = testlib::checker(problem, request, path, Protocol::Uoj)?;
            if is_interactive && !code.contains_str("registerInteraction") {
                options.checker_arguments = vec![STDIN.into()];
                let header = testlib::header(problem, request).filter(|_| code.contains_str("registerTestlibCmd"));
                if header.is_some_and(|header| !files::start_of(&header, MAX_READ).contains_str(STDIN)) {
                    return Err(format!(
                        "{} works only with UOJ's own testlib.h; put that beside it, from github.com/vfleaking/uoj",
                        checker.source
                    ));
                }
            }
            *(if is_interactive { &mut problem.checking.interactor } else { &mut problem.checking.checker }) =
                Some(checker);
            return Ok(code.contains_str("quitp") || code.contains_str("points"));
        }
    }
    Ok(false)
}

/// Of `require/`, a submission gets the headers, the implementer of its language, and the files that are `readable`.
fn read_required(conf: &Conf, folder: &Path, problem: &mut Problem, notes: &mut Vec<String>) -> Result<()> {
    let (readable, has_implementer, mut languages) =
        (conf.list("readable"), conf.is_on("with_implementer"), Vec::new());
    for path in files::entries(&folder.join("require")).map_err(|error| error.to_string())? {
        let name = name_of(&path);
        let language = ["cpp", "c"].into_iter().find(|id| Language::built_in(id).takes_exactly(&path));
        let only_for = match language {
            Some(id) if has_implementer && name == format!("implementer.{id}") => vec![id.to_owned()],
            None if files::is_header(&path) || readable.contains(&name.as_str()) => Vec::new(),
            _ => {
                notes.push(format!(
                    "submissions do not get require/{name}: it is no header, and no implementer in C or C++"
                ));
                continue;
            }
        };
        languages.extend_from_slice(&only_for);
        problem
            .building
            .includes
            .push(Include { languages: only_for, path: file_in(folder, &format!("require/{name}"))? });
    }
    if has_implementer && languages.is_empty() {
        return Err(
            "`with_implementer` is on, but there is no require/implementer.cpp; add it, or remove the key".into()
        );
    }
    problem.building.restrictions.languages = has_implementer.then_some(languages);
    problem.building.has_secret_grader = has_implementer;
    Ok(())
}
