//! `judge grade`: a whole class, from the download to the gradebook.

use std::path::{Path, PathBuf};

use super::options::Options;
use super::outputs::Outputs;
use super::publishing::Publishing;
use super::session::Session;
use super::{Status, console};
use crate::class::intake::{self, Class, ReadOptions};
use crate::class::{self, Decisions, Grading, Rejudge};
use crate::loading;
use crate::model::{Command, Context, Error, GradedAssignment, LateRule, Result, Results, Share, Student};
use crate::problem::Problem;
use crate::project::Project;
use crate::report::{refuse_unmatched_hidden, terminal};
use crate::sandbox::{CancelToken, WorkDir};
use crate::submission::{Settings, Wanted};

/// Grade a class: a folder or a zip of submissions, as it was downloaded
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge grade submissions.zip --dry-run      see who handed in what
  judge grade submissions.zip --out graded/
  judge grade submissions.zip --gradebook export.csv --column 'Homework 3' --adjust adjust.csv")]
pub struct Args {
    /// From Canvas, Moodle, Blackboard, Brightspace or Gradescope; a file or folder a student; or a LemonLime contest
    submissions: PathBuf,

    /// A problem's name, or the path of its folder or package; repeatable [default: all]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,

    /// Grade the problems of this assignment in judge.toml, by its deadline
    #[arg(long, value_name = "NAME", conflicts_with = "problems")]
    assignment: Option<String>,

    /// Where results go. Grading into the same folder again judges only what has changed
    #[arg(long, value_name = "DIR", default_value = "graded")]
    out: PathBuf,

    /// Show which file would be judged for whom, and stop
    #[arg(long, conflicts_with_all = ["reports", "baseline", "shard"])]
    dry_run: bool,

    /// Judge this student again, whatever is recorded; repeatable
    #[arg(long = "student", value_name = "ID")]
    students: Vec<String>,

    /// Judge everyone again, whatever is recorded
    #[arg(long)]
    force: bool,

    /// Put a small failing input, from the problem's generator, on each failing student's page
    #[arg(long)]
    counterexamples: bool,

    /// Grade only the I-th of N even shares of the students; `judge report` merges them
    #[arg(long, value_name = "I/N", conflicts_with = "gradebook")]
    shard: Option<Share>,

    #[command(flatten)]
    publishing: Publishing,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    outputs: Outputs,

    /// The class is the one that the problems' contest holds.
    #[arg(skip)]
    is_contest: bool,
}

pub fn run(mut args: Args, cancel: &CancelToken) -> Result<Status> {
    let project = args.options.project()?;
    if let Some((tasks, class)) = project.contest_with_class(&args.submissions) {
        if !class.is_dir() {
            return Err(Error::in_file(
                &args.submissions,
                "this contest has no contestants; give each a folder in source/",
            ));
        }
        (args.submissions, args.is_contest) = (class, true);
        args.problems.extend(args.problems.is_empty().then_some(tasks));
    }
    let mut problems = match &args.assignment {
        Some(name) => project.open_assignment(name)?,
        None => project.open(&args.problems)?,
    };
    let settings = args.assignment.as_deref().map(|name| project.term_settings(name)).transpose()?;
    let graded_at = jiff::Timestamp::now().as_second();
    let assignment = settings.map(|settings| GradedAssignment { settings, graded_at, ..GradedAssignment::default() });
    if assignment.is_none() && project.slip_days() > 0 {
        console::warn("no slip days are spent without --assignment");
    }
    problems.iter().try_for_each(|problem| problem.require_answers(|_| true))?;
    refuse_unmatched_hidden(&project.unmatched_hidden(&problems))?;
    let scratch = WorkDir::create().cannot("make a folder to unpack into (set TMPDIR to use another)")?;
    let mut decisions = args.publishing.decisions(Some(&args.out), false)?;
    if let Some(adjustments) = &mut decisions.adjustments {
        adjustments.is_for_shard = args.shard.is_some();
        let others = project.other_problem_names(&problems);
        adjustments.drop_problems(|name| others.iter().any(|other| other.eq_ignore_ascii_case(name)));
    }
    let class = args.read_class(&project, &problems, &decisions, scratch.path(), cancel)?;
    let rejudge =
        if args.force && args.students.is_empty() { Rejudge::Everyone } else { Rejudge::Students(&args.students) };
    rejudge.check(&class)?;
    if args.dry_run {
        let (results, findings) = class::matching(&class, &problems);
        console::print(&terminal::render_matching(&Results { results, findings, ..Results::default() }, class.layout))?;
        return Ok(Status::AsExpected);
    }

    let private = [args.submissions.as_path(), &args.out, scratch.path()];
    let sheets = args.publishing.gradebook.iter().chain(&args.publishing.adjust).map(PathBuf::as_path);
    let private = args.outputs.files().chain(private).chain(sheets);
    let session = Session::start(&args.options, &project, &problems, private, args.outputs.quiet, cancel)?;
    session.require_sandbox()?;
    let publisher = args.publishing.prepare(&args.out, &decisions, cancel)?;
    let (delivery, engine) = (args.outputs.prepare()?, &session.engine);
    engine.builder.expect_students(class.members.len());
    if problems.iter().any(|problem| problem.suite.is_some()) {
        problems.iter_mut().try_for_each(|problem| loading::list_tests(engine, problem))?;
        refuse_unmatched_hidden(&project.unmatched_hidden(&problems))?;
    }
    let reruns = problems.iter().map(|problem| args.options.rerun(&problem.location.address)).collect();
    let loaded_problems = loading::load_all(engine, problems)?;
    let (folder, share) = (&publisher.folder, args.shard);
    let graded = Grading {
        engine,
        loaded_problems: &loaded_problems,
        class: &class,
        folder,
        assignment,
        rejudge,
        decisions: &decisions,
        share,
        wants_counterexamples: args.counterexamples,
        reruns,
    }
    .run()?;

    let Results { results, findings, shard, confirmed, adjustments_digest, assignment, .. } = graded.results;
    let results = Results {
        findings,
        shard,
        confirmed,
        adjustments_digest,
        assignment,
        ..session.results(Command::Grade, results)
    };
    let is_incomplete = results.incomplete;
    let status = delivery.publish(results, &publisher)?;
    if !is_incomplete {
        graded.journal.confirm()?;
    }
    Ok(status)
}

impl Args {
    fn read_class(
        &self,
        project: &Project,
        problems: &[Problem],
        decisions: &Decisions,
        scratch: &Path,
        cancel: &CancelToken,
    ) -> Result<Class> {
        let others = project.other_problem_names(problems);
        let names: Vec<_> = problems.iter().map(|problem| &problem.name).chain(&others).map(String::as_str).collect();
        let languages = problems.first().map(|problem| problem.languages.clone()).unwrap_or_default();
        let own = [self.out.clone(), project.cases_folder(), project.root.join("judge.toml")];
        let own = own
            .into_iter()
            .chain(problems.iter().map(|problem| problem.location.folder.clone()))
            .chain(self.publishing.gradebook.clone())
            .chain(self.publishing.adjust.clone());
        let excluded: Vec<_> = own.filter_map(|path| path.canonicalize().ok()).collect();
        if self
            .out
            .canonicalize()
            .is_ok_and(|out| self.submissions.canonicalize().is_ok_and(|download| download == out))
        {
            return Err(Error::in_file(&self.out, "this is the download itself; give --out another folder"));
        }
        let wanted =
            |problem| if self.is_contest { Wanted::of_contestants(problem) } else { Wanted::of(problem, None) };
        let settings = Settings {
            problems: &names,
            graded: &problems.iter().map(wanted).collect::<Result<Vec<_>>>()?,
            languages: &languages,
            encoding: self.publishing.encoding,
            is_excluded: &|path| excluded.iter().any(|excluded| excluded == path),
            follows_links: false,
        };
        let choose_files = |students: &[&Student]| decisions.chosen_files(students, &names[..problems.len()]);
        let needs_commit_times = decisions.adjustments.is_some()
            || problems.iter().any(|problem| problem.policy.late != LateRule::default());
        intake::read(
            &self.submissions,
            scratch,
            &settings,
            &ReadOptions { choose_files: &choose_files, needs_commit_times, cancel },
        )
    }
}
