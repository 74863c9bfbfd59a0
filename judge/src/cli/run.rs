//! `judge run`: one program against one or more problems.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::machine_speed::SpeedMeter;
use super::options::Options;
use super::outputs::Outputs;
use super::rows::Rows;
use super::session::Session;
use super::watch::{self, LastFailures};
use super::{Status, remeasuring};
use crate::base::files;
use crate::base::host;
use crate::engine::{Engine, Job, LoadedProblem, REFERENCE, RubricUse, Stop, digest_of_judgement, take_share};
use crate::loading::{self, Readiness};
use crate::model::{Command, Judgement, Pattern, Result, Results, Share, Verdict, text};
use crate::policy;
use crate::problem::{Problem, Selection, Source};
use crate::project::WatchedFiles;
use crate::project::{Project, Unopened};
use crate::sandbox::CancelToken;

/// Judge one program: a source file, a folder, an executable, a command, or the reference solver
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge run                          the reference solver, on every problem
  judge run maze.cpp -p hdu1180      a source file, on a problem of this project
  judge run ./a.out -p tests/        an executable, on any folder of cases
  judge run -p tests/ -- python3 a.py
  judge run maze.cpp --watch         again on each save
  judge run --baseline main.json --changed --report new.json")]
pub struct Args {
    /// An executable, a source file or a folder of sources [default: the reference solver]
    submission: Option<PathBuf>,

    /// A problem's name, a glob like 'abc300/*', or the path of a folder or package; repeatable
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,

    /// Run only the cases that match, like sample/1, secret or '*-random-*'; repeatable
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<Pattern>,

    /// Judge only the problems that differ from the baseline's, and carry the other results over
    #[arg(long, requires = "baseline", conflicts_with = "cases")]
    changed: bool,

    /// Judge again whenever the program or the problem is saved, starting with the cases that failed
    #[arg(long, conflicts_with = "shard")]
    watch: bool,

    /// Stop at the first case that fails
    #[arg(long)]
    fail_fast: bool,

    /// Run only the I-th of N even shares of the cases; `judge report` merges them
    #[arg(long, value_name = "I/N", conflicts_with = "fail_fast")]
    shard: Option<Share>,

    /// The submission's language, instead of a guess from its extension
    #[arg(short, long, requires = "submission")]
    language: Option<String>,

    /// A command to judge instead of a submission, as separate words
    #[arg(last = true, conflicts_with = "submission")]
    command: Vec<String>,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(mut args: Args, cancel: &CancelToken) -> Result<Status> {
    // A student means their own work, and a folder of it may be for any of the problems.
    if args.options.kit_script.is_some() && args.command.is_empty() {
        let is_folder = args.submission.get_or_insert_with(|| ".".into()).is_dir();
        args.problems.extend((is_folder && args.problems.is_empty()).then(|| "*".into()));
    }
    if args.watch {
        // A mistake in the command cannot be fixed by saving a file.
        args.options.project().and_then(|project| args.open_problems(&project))?;
        return watch::watch(cancel, || args.watched_files(), |cancel, last| judge_once(&args, cancel, Some(last)));
    }
    judge_once(&args, cancel, None)
}

/// `last` is given under `--watch`.
fn judge_once(args: &Args, cancel: &CancelToken, last: Option<&mut LastFailures>) -> Result<Status> {
    let project = args.options.project()?;
    let (mut rows, mut problems) = Rows::new(args.open_problems(&project)?, args.submission_name(), &args.options)?;
    project.note_other_problems(&mut problems, args.submission.as_deref());
    let delivery = args.outputs.prepare()?;
    let session = Session::start(&args.options, &project, &problems, args.outputs.files(), args.outputs.quiet, cancel)?;
    if args.outputs.gives_grades() {
        session.require_sandbox()?;
    }
    let engine = &session.engine;
    rows.sift(&mut problems, |problem| loading::list_tests(engine, problem))?;

    let delivery = delivery.with_unmatched_hidden(project.unmatched_hidden(&problems))?;
    let selection = Selection::new(&args.cases, &problems)?;
    problems.retain(|problem| problem.cases.iter().any(|case| selection.wants(case)));
    rows.sift(&mut problems, |problem| problem.require_answers(|case| selection.wants(case)))?;
    let mut problems: Vec<_> = problems.into_iter().map(Arc::new).collect();
    let mut manifests = args.manifests(engine, &problems, &selection);
    if let Some(baseline) = delivery.baseline().filter(|_| args.changed) {
        args.carry_over(baseline, &manifests, &mut problems, &mut rows);
    }

    let mut loaded_problems = Vec::new();
    for problem in &problems {
        let loaded = loading::load(engine, Arc::clone(problem), Readiness::Judging);
        loaded_problems.extend(rows.attempt(problem, loaded)?);
    }
    let mut jobs = Vec::new();
    for loaded in &loaded_problems {
        let job = args.job(loaded, &selection).and_then(|job| job.gathered(engine));
        jobs.extend(rows.attempt(&loaded.problem, job)?);
    }
    let (jobs, shard) = match args.shard {
        Some(share) => take_share(engine, &jobs, share).map(|(jobs, shard)| (jobs, Some(shard)))?,
        None => (jobs, None),
    };
    last.iter().try_for_each(|last| last.judge_first(engine, &jobs))?;
    let meter = SpeedMeter::default();
    let mut judgements = args.judge(&meter.attach(engine, args.outputs.compares_times()), &jobs);
    meter.mark(&mut judgements);
    if let Some(last) = last {
        engine.check_cancelled()?;
        last.update(&judgements);
    }
    remeasuring::confirm_slowdowns(&delivery, engine, &jobs, &mut judgements);
    policy::apply(engine, &jobs, &mut judgements);
    for judgement in &mut judgements {
        judgement.manifest = manifests.remove(&judgement.problem).unwrap_or_default();
    }
    let (some_problems_only, some_cases_only) = (!args.is_for_all_problems(), !args.cases.is_empty());
    let results = Results { shard, some_problems_only, some_cases_only, ..session.results(Command::Run, judgements) };
    delivery.deliver(rows.complete(results))
}

impl Args {
    fn is_for_all_problems(&self) -> bool {
        self.problems.is_empty() && self.submission.is_none() && self.command.is_empty()
    }

    fn submission_name(&self) -> String {
        match (&self.submission, &self.command[..]) {
            (Some(path), _) => files::shown(path).display().to_string(),
            (None, []) => REFERENCE.to_owned(),
            (None, words) => text::shell_words(words),
        }
    }

    fn open_problems(&self, project: &Project) -> Result<Vec<Result<Problem, Unopened>>> {
        self.submission.as_deref().map_or(Ok(()), files::require)?;
        let words: Vec<_> = self.submission.as_deref().into_iter().chain(self.command.iter().map(Path::new)).collect();
        if self.problems.is_empty() && !words.is_empty() {
            return project.open_each(&[project.problem_for(&words)?]);
        }
        project.open_each(&self.problems)
    }

    fn watched_files(&self) -> WatchedFiles {
        let mut watched = WatchedFiles::default();
        self.outputs.files().for_each(|file| watched.leave_out(file));
        watched.add_program(&match &self.submission {
            Some(path) => Source::Path(path.clone()),
            None => Source::Command { build: Vec::new(), run: self.command.clone(), folder: PathBuf::new() },
        });
        self.options.config_files().iter().for_each(|file| watched.add(file));
        let Ok(project) = self.options.project() else { return watched };
        for opened in self.open_problems(&project).unwrap_or_default() {
            match opened {
                Ok(problem) => watched.add_problem(&problem, self.submission.is_none() && self.command.is_empty()),
                Err(Unopened { path, .. }) => watched.add(path.ancestors().find(|it| it.exists()).unwrap_or(&path)),
            }
        }
        if self.is_for_all_problems() {
            watched.add(&project.cases_folder());
        }
        watched
    }

    /// By the problem's name. They cost a reading of every case, so there are none unless they can be of use. A fault
    /// that leaves a problem without one comes up again when it is judged.
    fn manifests(&self, engine: &Engine, problems: &[Arc<Problem>], selection: &Selection) -> HashMap<String, String> {
        let is_wanted = self.changed || self.outputs.stores_results();
        let of_problem = |problem: &Arc<Problem>| {
            let digest = digest_of_judgement(engine, problem, &|loaded| self.job(loaded, selection));
            Ok(digest.ok().map(|digest| (problem.name.clone(), digest.short_hex())))
        };
        engine.map(if is_wanted { problems } else { &[] }, of_problem).into_iter().flatten().flatten().collect()
    }

    /// Takes from the baseline the results that still hold, and those of the problems that were not asked for.
    fn carry_over(
        &self,
        baseline: &Results,
        manifests: &HashMap<String, String>,
        problems: &mut Vec<Arc<Problem>>,
        rows: &mut Rows,
    ) {
        let is_usable = baseline.command == Command::Run && baseline.shard.is_none();
        let (submission, mut carried) = (self.submission_name(), HashSet::new());
        let holds = |old: &Judgement| {
            manifests.get(&old.problem) == Some(&old.manifest)
                && old.submission == submission
                && !old.unfinished
                && !matches!(old.verdict, Verdict::JudgeError | Verdict::Skipped)
                && old.cases.iter().all(|case| case.verdict != Verdict::JudgeError)
        };
        let is_elsewhere = |old: &Judgement| !self.is_for_all_problems() && !rows.was_asked(&old.problem);
        let kept: Vec<_> =
            baseline.results.iter().filter(|old| is_usable && (holds(old) || is_elsewhere(old))).collect();
        for old in kept {
            rows.carry_over(old);
            carried.insert(&old.problem);
        }
        problems.retain(|problem| !carried.contains(&problem.name));
    }

    fn job(&self, loaded: &LoadedProblem, selection: &Selection) -> Result<Job> {
        let problem = &loaded.problem;
        let mut rerun = self.options.rerun(&problem.location.address);
        rerun.extend(self.language.iter().flat_map(|language| ["--language".to_owned(), language.clone()]));
        let job = match (&self.submission, &self.command[..]) {
            (Some(path), _) => {
                rerun.push(path.display().to_string());
                Job::of_path(path, self.language.clone(), loaded)
            }
            (None, []) => Job::of_reference(loaded)?,
            (None, words) => {
                rerun.extend(["--".to_owned()].into_iter().chain(words.to_vec()));
                let folder = host::current_folder()?.to_owned();
                Job::new(Source::Command { build: Vec::new(), run: words.to_vec(), folder }, loaded)
            }
        };
        let only = (!self.cases.is_empty()).then(|| problem.cases.iter().map(|case| selection.wants(case)).collect());
        let stop = if self.fail_fast { Stop::AtFailure } else { Stop::Never };
        Ok(Job { only, stop, rerun, rubric: RubricUse::Tools, ..job })
    }

    fn judge(&self, engine: &Engine, jobs: &[Job]) -> Vec<Judgement> {
        if !self.fail_fast {
            return engine.judge(jobs);
        }
        let mut judgements: Vec<Judgement> = Vec::new();
        for job in jobs {
            let has_failed = judgements.iter().any(|earlier| earlier.verdict != Verdict::Accepted);
            let stop = if has_failed { Stop::AtOnce } else { job.stop };
            judgements.extend(engine.judge(&[Job { stop, ..job.clone() }]));
        }
        judgements
    }
}
