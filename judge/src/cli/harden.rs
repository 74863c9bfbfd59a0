//! `judge harden`: finds the wrong programs that a problem's cases accept.

use std::path::{Path, PathBuf};

use super::options::Options;
use super::outputs::Outputs;
use super::session::Session;
use super::{Status, console};
use crate::base::files::shown;
use crate::class::intake::{self, Class, ReadOptions, Work};
use crate::engine::{Engine, Job, LoadedProblem};
use crate::harden::wrong_solutions::{self, WrongSolution};
use crate::harden::{self, Plan};
use crate::loading;
use crate::model::text::{counted, visible};
use crate::model::{ByteSize, Command, Context, Mutation, Result, Results, Seconds};
use crate::problem::{Problem, Source};
use crate::project::Project;
use crate::report::plain;
use crate::sandbox::{CancelToken, WorkDir};
use crate::submission::{Settings, Wanted};

/// Find wrong programs that a problem's cases accept, and add the cases that reject them
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge harden -p hdu1180 --report harden.html      how strong are the cases?
  judge harden -p hdu1180 --write                   add what is missing
  judge harden -p hdu1180 --against submissions.zip")]
pub struct Args {
    /// A problem's name, or the path of its folder or package; repeatable [default: all]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,

    /// Real programs to expose: a folder of them, or a class's download
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,

    /// Add the missing cases to the problem's secret/ folder. No file is replaced
    #[arg(long)]
    write: bool,

    /// Picks the inputs, and the order of the mutants
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// About how long to spend on each problem
    #[arg(long, value_name = "TIME", default_value = "2min")]
    duration: Seconds,

    /// The most input to add, with what earlier runs added
    #[arg(long, value_name = "SIZE", default_value = "190KiB")]
    size: ByteSize,

    /// The most new inputs to try programs on
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let project = args.options.project()?;
    let (of_tests, problems): (Vec<_>, Vec<_>) =
        project.open(&args.problems)?.into_iter().partition(|problem| problem.tested_solutions().is_some());
    problems.iter().try_for_each(|problem| problem.require_answers(|_| true))?;
    let folders = problems.iter().map(|problem| args.write.then(|| harden::folder_for_cases(problem)).transpose());
    let folders = folders.collect::<Result<Vec<_>>>()?;
    let delivery = args.outputs.prepare()?;
    let scratch = WorkDir::create().cannot("make a folder to unpack into (set TMPDIR to use another)")?;
    let class = args
        .against
        .as_deref()
        .map(|path| read_class(path, &project, &problems, scratch.path(), cancel))
        .transpose()?;

    let session = Session::start(
        &args.options,
        &project,
        &[&problems[..], &of_tests].concat(),
        args.outputs.files().chain(args.against.as_deref()).chain([scratch.path()]),
        args.outputs.quiet,
        cancel,
    )?;
    if class.is_some() {
        session.require_sandbox()?;
    }
    let engine = &session.engine;
    let loaded_problems = loading::load_all(engine, problems)?;
    let plan =
        Plan { seed: args.seed, duration: args.duration.0, bytes: args.size.0 as usize, inputs: args.runs as usize };
    for loaded in loading::load_all(engine, of_tests)? {
        add_wrong_solutions(engine, &loaded, plan, args.write)?;
    }
    let (mut hardenings, mut findings) = (Vec::new(), Vec::new());
    for (index, (loaded, folder)) in loaded_problems.iter().zip(&folders).enumerate() {
        let members = class.iter().flat_map(|class| &class.members);
        let programs = members.clone().filter_map(|member| {
            let Work::Submitted { path, choice, .. } = &member.work[index] else { return None };
            let job = Job::new(Source::Path(path.clone()), loaded);
            Some(Job { submission: plain::student(&member.student), choice: Some(choice.clone().into()), ..job })
        });
        let programs: Vec<_> = programs.collect();
        if let absent @ 1.. = members.count() - programs.len() {
            console::warn(format!(
                "{} in --against had no program for {}; `judge grade --dry-run` says why",
                counted(absent, "hand-in"),
                loaded.problem.name
            ));
        }
        session.progress.expect_steps_for(plan.duration);
        let (hardening, found) =
            harden::harden(engine, loaded, &programs, plan, folder.as_deref(), &|step| engine.step(step))?;
        session.progress.clear();
        hardenings.push(hardening);
        findings.extend(found);
    }
    delivery.deliver(Results { hardenings, findings, ..session.results(Command::Harden, Vec::new()) })
}

/// For a problem that grades students' tests.
fn add_wrong_solutions(engine: &Engine, loaded: &LoadedProblem, plan: Plan, writes: bool) -> Result<()> {
    let found = wrong_solutions::find(engine, loaded, plan)?;
    if writes {
        wrong_solutions::write(loaded, &found)?;
    }
    let verb = if writes { "wrote" } else { "--write would add" };
    let mut text = format!("{}: {verb} {}\n", visible(loaded.name()), counted(found.len(), "wrong solution"));
    for WrongSolution { path, mutation: Mutation { line, before, new, after, .. }, .. } in found {
        text += &format!("  {}:{line}: {before}{new}{after}\n", visible(shown(&path).display().to_string()));
    }
    console::print(&text)
}

fn read_class(
    path: &Path,
    project: &Project,
    problems: &[Problem],
    scratch: &Path,
    cancel: &CancelToken,
) -> Result<Class> {
    let others = project.other_problem_names(problems);
    let settings = Settings {
        problems: &problems.iter().map(|problem| &problem.name).chain(&others).map(String::as_str).collect::<Vec<_>>(),
        graded: &problems.iter().map(|problem| Wanted::of(problem, None)).collect::<Result<Vec<_>>>()?,
        languages: &problems.first().map(|problem| problem.languages.clone()).unwrap_or_default(),
        encoding: encoding_rs::UTF_8,
        is_excluded: &|_| false,
        follows_links: false,
    };
    intake::read(
        path,
        scratch,
        &settings,
        &ReadOptions { choose_files: &|_| Ok(Default::default()), needs_commit_times: false, cancel },
    )
}
