//! `judge run`: one program against one or more problems.

use std::path::{Path, PathBuf};

use super::Status;
use super::console::Progress;
use super::options::Options;
use super::outputs::Outputs;
use super::session::Session;
use crate::engine::{Engine, Job, Referee};
use crate::model::{Context, Error, Judgement, Pattern, Result, Verdict};
use crate::problem::{Problem, Project, Source};

/// Judge one program: a source file, a folder, an executable, a command, or the reference solver
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge run                          the reference solver, on every problem
  judge run maze.cpp -p hdu1180      a source file, on a problem of this project
  judge run ./a.out -p tests/        an executable, on any folder of cases
  judge run -p tests/ -- python3 a.py")]
pub struct Args {
    /// An executable, a source file or a folder of sources [default: the reference solver]
    submission: Option<PathBuf>,

    /// A problem's name, or the path of its folder or package; repeatable
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,

    /// Run only the cases that match, like sample/1, secret or '*-random-*'; repeatable
    #[arg(long = "case", value_name = "GLOB")]
    cases: Vec<Pattern>,

    /// Stop at the first case that fails
    #[arg(long)]
    fail_fast: bool,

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

pub fn run(args: Args) -> Result<Status> {
    args.outputs.check()?;
    let project = args.options.project()?;
    let problems = args.open_problems(&project)?;
    let session = Session::start(&args.options, &project, &problems)?;
    let engine = session.engine(args.outputs.files())?;
    let referees = problems.iter().map(|problem| Referee::new(&engine, problem)).collect::<Result<Vec<_>>>()?;
    let jobs = referees.iter().map(|referee| args.job(referee)).collect::<Result<Vec<_>>>()?;
    jobs.iter().try_for_each(|job| engine.builder.check(job.order()))?;

    let results = session.results(args.judge(&engine, &jobs));
    args.outputs.deliver(&results)?;
    let has_failure = results.results.iter().any(|judgement| judgement.verdict != Verdict::Accepted);
    Ok(Status::of_judging(&results).max(Status::unless(has_failure)))
}

impl Args {
    fn open_problems(&self, project: &Project) -> Result<Vec<Problem>> {
        if let Some(path) = &self.submission {
            path.metadata().map_err(|cause| format!("{cause}; check the path")).in_file(path)?;
        }
        let mut problems = match (&self.submission, &self.command[..]) {
            _ if !self.problems.is_empty() => project.open(&self.problems),
            (Some(path), _) => project.open(&[project.problem_for(&[path])?]),
            (None, []) => project.open(&[]),
            (None, words) => project.open(&[project.problem_for(&words.iter().map(Path::new).collect::<Vec<_>>())?]),
        }?;
        if !self.cases.is_empty() {
            self.select_cases(&mut problems)?;
        }
        problems.iter().try_for_each(|problem| problem.require_answers(|_| true))?;
        Ok(problems)
    }

    fn select_cases(&self, problems: &mut Vec<Problem>) -> Result<()> {
        let names = || problems.iter().flat_map(|problem| &problem.cases).map(|case| case.name.as_str());
        if let Some(unused) = self.cases.iter().find(|pattern| !names().any(|name| pattern.matches(name))) {
            let examples = names().take(3).collect::<Vec<_>>().join(", ");
            return Err(Error::Input(format!("no case matches `{unused}`; their names are like: {examples}")));
        }
        // A case's exact name means that case alone, even if it could be read as a glob or a folder.
        let is_exact: Vec<bool> =
            self.cases.iter().map(|pattern| names().any(|name| pattern.is_exactly(name))).collect();
        let is_wanted = |name: &str| {
            let mut patterns = self.cases.iter().zip(&is_exact);
            patterns.any(|(pattern, &is_exact)| if is_exact { pattern.is_exactly(name) } else { pattern.matches(name) })
        };
        problems.iter_mut().for_each(|problem| problem.cases.retain(|case| is_wanted(&case.name)));
        problems.retain(|problem| !problem.cases.is_empty());
        Ok(())
    }

    fn job<'a>(&self, referee: &'a Referee) -> Result<Job<'a>> {
        let problem = referee.problem;
        let mut rerun = self.options.rerun(&problem.address);
        rerun.extend(self.language.iter().flat_map(|language| ["--language".to_owned(), language.clone()]));
        let (source, name) = match (&self.submission, &self.command[..]) {
            (Some(path), _) => {
                rerun.push(path.display().to_string());
                (Source::Path(path.clone()), None)
            }
            (None, []) => (problem.require_reference()?, Some("reference".to_owned())),
            (None, words) => {
                rerun.extend(["--".to_owned()].into_iter().chain(words.to_vec()));
                let folder = std::env::current_dir().cannot("tell the current folder")?;
                (Source::Command { build: Vec::new(), run: words.to_vec(), folder }, None)
            }
        };
        Ok(Job {
            is_trusted: name.is_some(),
            submission: name.unwrap_or_else(|| source.to_string()),
            source,
            language: self.language.clone(),
            referee,
            fail_fast: self.fail_fast,
            rerun,
        })
    }

    fn judge(&self, engine: &Engine, jobs: &[Job]) -> Vec<Judgement> {
        let progress = Progress::for_jobs(jobs, self.outputs.quiet);
        if !self.fail_fast {
            return engine.judge(jobs, &progress);
        }
        let mut judgements: Vec<Judgement> = Vec::new();
        for job in jobs {
            if judgements.iter().all(|earlier| earlier.verdict == Verdict::Accepted) {
                judgements.extend(engine.judge(std::slice::from_ref(job), &progress));
            } else {
                judgements.push(job.not_judged());
            }
        }
        judgements
    }
}
