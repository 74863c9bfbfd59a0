//! `judge kit`: writes what a student gets.

use std::path::PathBuf;

use super::options::Options;
use super::session::Session;
use super::{Status, console};
use crate::base::{destination, files};
use crate::bundle::Bundle;
use crate::engine::{Engine, Job, LoadedProblem};
use crate::kit::{self, Extras};
use crate::loading::{self, Readiness};
use crate::model::text::{counted, visible};
use crate::model::{Context, Error, Result};
use crate::project::Project;
use crate::report::refuse_unmatched_hidden;
use crate::sandbox::CancelToken;

/// Write a kit for students: the public cases, the statement and the rules
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge kit --out kit.zip                    every problem of this project
  judge kit -p stack --out kit --workflow    a folder for a template repository, which checks each push")]
pub struct Args {
    /// A problem's name, a glob like 'week1/*', or the path of a folder or package; repeatable [default: all]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,

    /// A zip to write, or a new folder
    #[arg(long, value_name = "PATH", default_value = "kit.zip")]
    out: PathBuf,

    /// Let a file, or all in a folder, go into the kit although it holds data of a hidden case; repeatable
    #[arg(long, value_name = "PATH")]
    share: Vec<PathBuf>,

    /// Put this copy of the judge in it, so that students need not install one
    #[arg(long)]
    with_judge: bool,

    /// Add a GitHub workflow that checks each push; implies --with-judge
    #[arg(long)]
    workflow: bool,

    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let is_zip = args.out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip"));
    if is_zip {
        destination::check(&args.out)?;
    } else if args.out.exists() && !args.out.read_dir().is_ok_and(|mut entries| entries.next().is_none()) {
        return Err(Error::in_file(&args.out, "already exists; remove it, or give --out a new folder or a zip"));
    }
    args.share.iter().try_for_each(|path| files::require(path))?;
    let project = args.options.project()?;
    let mut problems = project.open(&args.problems)?;
    let session = Session::start(&args.options, &project, &problems, [], false, cancel)?;
    let engine = &session.engine;
    problems.iter_mut().try_for_each(|problem| loading::list_tests(engine, problem))?;
    refuse_unmatched_hidden(&project.unmatched_hidden(&problems))?;
    problems.iter().try_for_each(|problem| problem.require_answers(|case| !case.hidden))?;

    let mut others: Vec<_> = project.open_each(&[]).into_iter().flatten().flatten().collect();
    others.retain(|other| problems.iter().all(|own| own.location.folder != other.location.folder));
    let loaded_problems = loading::load_all(engine, problems)?;
    let extras =
        Extras { shared: &args.share, has_judge: args.with_judge || args.workflow, has_workflow: args.workflow };
    let mut bundle = kit::bundle(engine, &loaded_problems, &others, extras)?;
    let has_tests = |it: &&LoadedProblem| it.problem.suite.is_some() && it.problem.tested_solutions().is_none();
    for loaded in loaded_problems.iter().filter(has_tests).filter(|it| Job::of_reference(it).is_ok()) {
        let warning = try_out(engine, &project, &bundle, loaded)?;
        bundle.warnings.extend(warning);
    }
    if is_zip {
        destination::write(&args.out, |out| bundle.write_zip(out))?;
    } else {
        bundle.write_folder(&destination::real(&args.out)).cannot(format_args!("write {}", args.out.display()))?;
    }
    let listed: String = bundle.names().map(|name| format!("  {}\n", visible(name))).collect();
    let (out, count) =
        (visible(files::shown(&args.out).display().to_string()), counted(bundle.names().count(), "file"));
    console::print(&format!("Wrote {out}, with {count}:\n{listed}"))?;
    bundle.warnings.iter().for_each(console::warn);
    Ok(Status::AsExpected)
}

/// A warning if the reference solution gets another verdict from the kit, whose tests may lack a file.
fn try_out(engine: &Engine, project: &Project, bundle: &Bundle, whole: &LoadedProblem) -> Result<Option<String>> {
    let folder = engine.sandbox.work_dir().join("kit");
    if !folder.exists() {
        bundle.write_folder(&folder).cannot("try the kit out")?;
    }
    let own = folder.join(kit::folder_of(&whole.problem));
    let mut public = project.open_even_without_cases(Some(&own.to_string_lossy()))?;
    public.authoring = whole.problem.authoring.clone();
    let public = loading::load(engine, public, Readiness::Tools)?;
    let is_public = |name: &String| public.problem.cases.iter().any(|case| case.name == *name);
    let only = Some(whole.problem.cases.iter().map(|case| is_public(&case.name)).collect());
    let judged = engine.judge(&[Job { only, ..Job::of_reference(whole)? }, Job::of_reference(&public)?]);
    let [before, after] = &judged[..] else { return Err(Error::Interrupted) };
    Ok(before.cases.iter().zip(&after.cases).find(|(was, is)| was.verdict != is.verdict).map(|(was, is)| {
        format!(
            "{}: the reference solution gets {} on {} in the kit, and {} here: {}. A public test must name each file that it needs, and use none that holds hidden tests",
            whole.problem.name, is.verdict, is.name, was.verdict, is.message
        )
    }))
}
