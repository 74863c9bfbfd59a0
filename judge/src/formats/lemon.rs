//! Opens a task of a LemonLime contest: `NAME.cdf`, with the cases in `data/` and the contestants' work in `source/`.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::contents::holds;
use super::inner_files::file_in;
use super::request::OpenRequest;
use super::subtasks::{self, Subtask};
use super::testlib;
use crate::base::files::{self, shown};
use crate::model::{ByteSize, CompareMode, ContestMode, Context, Error, Protocol, Result, Seconds};
use crate::problem::{Aggregate, Include, MAX_CASES, Problem};

pub const CLASS: &str = "source";
/// The file also holds every contestant's results.
const MAX_SIZE: ByteSize = ByteSize::mib(256);
/// Ends the name of an input that is none, and starts with the number of a subtask that is required.
const DEPENDENCE: &str = "_lemon_SUbtaskDEPENDENCE_fLAg";
/// The names that its wizard gives compilers, with the judge's languages.
const COMPILERS: [(&str, &[&str]); 5] =
    [("gcc", &["c"]), ("g++", &["cpp"]), ("fpc", &["pascal"]), ("jdk", &["java"]), ("python", &["python", "pypy"])];

#[derive(Deserialize)]
pub struct Contest {
    /// Each is read when it is opened, so that a fault in one spoils no other.
    tasks: Vec<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Task {
    problem_title: String,
    source_file_name: String,
    input_file_name: String,
    output_file_name: String,
    standard_input_check: bool,
    standard_output_check: bool,
    sub_folder_check: bool,
    task_type: u8,
    comparison_mode: Option<u8>,
    real_precision: Option<u8>,
    special_judge: String,
    interactor: String,
    interactor_name: String,
    grader: String,
    compiler_configuration: BTreeMap<String, String>,
    test_cases: Vec<TestCase>,
    #[serde(flatten)]
    others: BTreeMap<String, Value>,
}

/// A subtask, which earns the least that any of its files does.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
struct TestCase {
    full_score: u32,
    time_limit: u32,
    memory_limit: u32,
    input_files: Vec<String>,
    output_files: Vec<String>,
}

/// The first Lemon's file is not JSON.
pub fn is_contest(file: &Path) -> bool {
    let has_folders = || ["data", CLASS].iter().all(|name| file.with_file_name(name).is_dir());
    file.extension().is_some_and(|end| end.eq_ignore_ascii_case("cdf"))
        && file.is_file()
        && (has_folders() || holds(file, r#""(contestTitle|contestants|testCases)"\s*:"#))
}

impl Contest {
    pub fn read(file: &Path) -> Result<Self> {
        let text = BufReader::new(files::decoded(File::open(file).in_file(shown(file))?).take(MAX_SIZE.0));
        let contest: Self = serde_json::from_reader(text).map_err(|cause| {
            let advice = format!("open it in LemonLime and save it, which writes JSON. It may have {MAX_SIZE}");
            Error::in_file(shown(file), format!("{cause}; {advice}"))
        })?;
        if contest.tasks.is_empty() {
            return Err(Error::in_file(shown(file), "this LemonLime contest has no tasks; add some"));
        }
        Ok(contest)
    }

    /// A task is called what its contestants' files are. If that cannot be, it goes by its place, and is refused.
    pub fn names(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let name = |(number, task): (usize, &Value)| {
            let own = task["sourceFileName"].as_str().filter(|name| is_plain(name) && seen.insert(name.to_lowercase()));
            own.map_or(format!("task {number}"), String::from)
        };
        (1..).zip(&self.tasks).map(name).collect()
    }

    /// `path` is that of the task within the contest's file.
    pub fn open(&self, index: usize, path: &Path, request: OpenRequest) -> Result<Problem> {
        let file = path.parent().unwrap_or(path);
        let task = Task::deserialize(&self.tasks[index]).map_err(|cause| format!("{cause}; correct it in LemonLime"));
        let (task, data) = (task.in_file(shown(path))?, file.with_file_name("data"));
        let mut problem = Problem { conditions: request.settings().conditions(), ..Problem::imported(&data) };
        problem.location.links.push(file.to_owned());
        problem.statement.title = Some(task.problem_title.clone()).filter(|title| !title.trim().is_empty());
        task.refuse_unsupported(path, &data).in_file(shown(path))?;
        task.read_running(&mut problem).in_file(shown(path))?;
        task.read_checking(&mut problem, request).in_file(shown(path))?;
        let subtasks = task.subtasks(&problem).in_file(shown(path))?;
        subtasks::fill(&mut problem, subtasks).in_file(shown(path))?;
        add_allowances(&mut problem);
        let name = &task.source_file_name;
        problem.location.contestants_file =
            Some(if task.sub_folder_check { format!("{name}/{name}") } else { name.clone() });
        if task.task_type == 2 {
            for (written, name) in [(&task.interactor, task.interactor_name.as_str()), (&task.grader, "__grader.cpp")] {
                let source = file_in(&data, written).in_file(shown(path))?;
                let copy = request.scratch.write(path, name, std::fs::read(&source).in_file(shown(&source))?)?;
                problem.building.includes.push(Include { languages: Vec::new(), path: copy });
            }
            problem.building.restrictions.languages = Some(vec!["cpp".into()]);
            problem.building.has_secret_grader = true;
        }
        problem.warnings.iter_mut().for_each(|note| *note = format!("{}: {note}", shown(path).display()));
        Ok(problem)
    }
}

/// Those that its wizard gives compilers. The contest does not hold them.
fn add_allowances(problem: &mut Problem) {
    let more_memory = ByteSize(problem.limits.memory.0.saturating_mul(4));
    for (id, factor, memory) in [("java", 5.0, None), ("python", 10.0, Some(more_memory))] {
        let row = problem.conditions.languages.entry(id.into()).or_default();
        row.time_factor.get_or_insert(factor);
        row.extra_memory = row.extra_memory.or(memory);
    }
}

fn is_plain(name: &str) -> bool {
    Path::new(name).file_name() == Some(name.as_ref()) && !name.contains(['\0', '\\'])
}

impl Task {
    fn refuse_unsupported(&self, path: &Path, data: &Path) -> Result<(), String> {
        let is_harmless = |key: &&String| ["answerFileExtension", "diffArguments"].contains(&key.as_str());
        let kind = match self.task_type {
            0 | 2 => None,
            1 => Some("a task whose answers are handed in, with no program,"),
            _ => Some("LemonLime's communication task"),
        };
        if let Some(kind) = kind {
            Err(format!("{kind} is not supported; write it as a problem with a problem.toml"))
        } else if let Some(key) = self.others.keys().find(|key| !is_harmless(key)) {
            Err(format!("`{key}` is not supported, and could change verdicts; remove it"))
        } else if !path.ends_with(&self.source_file_name) || !is_plain(&self.source_file_name) {
            Err("`sourceFileName` must be a plain name that no other task has; change it in LemonLime".into())
        } else if self.task_type == 2 && !is_plain(&self.interactor_name) {
            Err("`interactorName` must be a plain file name".into())
        } else if data.is_symlink() {
            Err(format!("{} is a link; put the cases themselves there", shown(data).display()))
        } else {
            Ok(())
        }
    }

    fn read_running(&self, problem: &mut Problem) -> Result<(), String> {
        let file = |is_standard: bool, name: &String| match is_standard {
            true => Ok(None),
            false if is_plain(name) => Ok(Some(name.clone())),
            false => Err(format!("a program's input or output must have a plain file name, not `{name}`")),
        };
        problem.running.input_file = file(self.standard_input_check, &self.input_file_name)?;
        problem.running.output_file = file(self.standard_output_check, &self.output_file_name)?;
        let (mut allowed, mut is_restricted) = (Some(Vec::new()), false);
        for (compiler, choice) in &self.compiler_configuration {
            if choice == "disable" {
                is_restricted = true;
                continue;
            } else if choice != "default" {
                let advice = "set its flags under [languages] in judge.toml";
                problem
                    .warnings
                    .push(format!("the contest does not say what `{choice}` means for {compiler}; {advice}"));
            }
            let ids = COMPILERS.iter().find(|(name, _)| compiler.eq_ignore_ascii_case(name)).map(|(_, ids)| *ids);
            allowed = allowed.zip(ids).map(|(earlier, ids)| [&earlier[..], ids].concat());
        }
        match allowed.filter(|ids| !ids.is_empty()) {
            _ if !is_restricted => {}
            Some(ids) => problem.building.restrictions.languages = Some(ids.into_iter().map(String::from).collect()),
            None => problem
                .warnings
                .push("a compiler is disabled, but the names do not tell the languages, so all are accepted".into()),
        }
        Ok(())
    }

    fn read_checking(&self, problem: &mut Problem, request: OpenRequest) -> Result<(), String> {
        let protocol = match (self.comparison_mode, self.real_precision) {
            (Some(4), _) => Protocol::Lemon,
            (Some(5), _) => Protocol::RoundedTestlib,
            other => {
                problem.checking.compare = match other {
                    (Some(0), _) => CompareMode::Contest(ContestMode::WholeLines),
                    (Some(1), _) => CompareMode::Contest(ContestMode::WordsByLine),
                    (Some(3), Some(digits)) => CompareMode::Float(10f64.powi(-i32::from(digits))),
                    (Some(2), _) => {
                        return Err("comparing with `diff` is not supported; choose another mode in LemonLime".into());
                    }
                    _ => {
                        return Err(
                            "`comparisonMode` or `realPrecision` is missing or unknown; correct it in LemonLime".into(),
                        );
                    }
                };
                return Ok(());
            }
        };
        let source = self.checker_file(problem)?;
        problem.checking.checker = Some(testlib::checker(problem, request, source, protocol)?);
        Ok(())
    }

    /// The contest names a program that is built already, and often for Windows.
    fn checker_file(&self, problem: &mut Problem) -> Result<PathBuf, String> {
        let (data, written) = (&problem.location.folder, &self.special_judge);
        let runs_here =
            |path: &PathBuf| [&b"\x7fELF"[..], b"#!"].iter().any(|start| files::start_of(path, 4).starts_with(start));
        if let Some(program) = file_in(data, written).ok().filter(runs_here) {
            return Ok(program);
        }
        let sources = ["cpp", "cc", "c"].map(|ending| Path::new(written).with_extension(ending).display().to_string());
        let source = sources.iter().find_map(|name| file_in(data, name).ok()).ok_or_else(|| {
            format!(
                "the checker `{written}` is missing or not built for Linux; put its source in data/ as {}",
                sources[0]
            )
        })?;
        problem
            .warnings
            .push(format!("the checker `{written}` cannot run here, so it is built from {}", shown(&source).display()));
        Ok(source)
    }

    fn subtasks(&self, problem: &Problem) -> Result<Vec<Subtask>, String> {
        let (data, mut subtasks, mut count) = (&problem.location.folder, Vec::<Subtask>::new(), 0);
        // Most contests are made on Windows, where the case of a name's letters does not count.
        let names =
            files::walk(data, false, |_| true).flatten().map(|it| it.relative_path().to_string_lossy().into_owned());
        let spellings = HashMap::<_, _>::from_iter(names.map(|name| (name.to_lowercase(), name)));
        let find = |written: &String| {
            let real = || file_in(data, spellings.get(&written.replace('\\', "/").to_lowercase())?).ok();
            file_in(data, written).or_else(|fault| real().ok_or(fault))
        };
        for (number, test) in (1..).zip(&self.test_cases) {
            let (flags, inputs): (Vec<_>, Vec<_>) =
                test.input_files.iter().partition(|name| name.ends_with(DEPENDENCE));
            let earlier =
                |flag: &String| flag.strip_suffix(DEPENDENCE)?.parse().ok().filter(|it| (1..number).contains(it));
            let requires: Option<Vec<usize>> =
                flags.into_iter().map(|flag| earlier(flag).map(|it: usize| it - 1)).collect();
            let requires = requires.ok_or(format!("subtask {number} may depend only on earlier ones; correct it"))?;
            if inputs.len() != test.output_files.len() || (inputs.is_empty() && requires.is_empty()) {
                return Err(format!("subtask {number} needs inputs, and as many outputs; correct it in LemonLime"));
            }
            let time: Seconds = format!("{}ms", test.time_limit).parse()?;
            let memory: ByteSize = test.memory_limit.to_string().parse()?;
            let mut cases = Vec::new();
            for (input, answer) in inputs.into_iter().zip(&test.output_files) {
                let case = subtasks::case(find(input)?, Some(find(answer)?));
                cases.push(subtasks::with_limits(case, Some(time), Some(memory)));
            }
            let mut subtask = Subtask::new(number, test.full_score.into(), Aggregate::LeastFraction, cases);
            if problem.checking.checker.is_some() || subtask.cases.is_empty() {
                // Partial marks in a required subtask cap this one's, just as if its cases were this one's too.
                let mut seen = BTreeSet::new();
                let required = requires.iter().flat_map(|&index| &subtasks[index].cases);
                let others = required
                    .filter(|case| seen.insert((&case.input, &case.answer, case.options.time_limit.map(|it| it.0))));
                subtask.cases.extend(others.cloned());
            }
            if problem.checking.checker.is_none() {
                subtask.requires = requires;
            }
            count += subtask.cases.len();
            if count > MAX_CASES {
                return Err(format!("a problem may have at most {MAX_CASES} cases"));
            }
            subtasks.push(subtask);
        }
        if subtasks.iter().all(|subtask| subtask.cases.len() == 1 && subtask.requires.is_empty()) {
            subtasks.iter_mut().for_each(|subtask| subtask.name.clear());
        }
        Ok(subtasks)
    }
}
