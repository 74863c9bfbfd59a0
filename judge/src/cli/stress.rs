//! `judge stress`: finds a small input on which a submission fails.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::Status;
use super::options::Options;
use super::outputs::Outputs;
use super::session::Session;
use crate::base::{destination, files};
use crate::engine::{Engine, Job};
use crate::formats::answer_path_beside;
use crate::loading::{self, Readiness};
use crate::model::{
    CaseResult, Command, Context, Detail, Error, Finding, Grade, Judgement, Pattern, Result, Results, Seconds,
    Severity, Verdict, is_in_secret_folder,
};
use crate::problem::{Case, HiddenData, HiddenInputs, Problem, Source};
use crate::project::Project;
use crate::sandbox::CancelToken;
use crate::stress::{self, Failure, Outcome, Plan, Start, StressHarness};

const DEFAULT_RUNS: usize = 1000;

/// Find a small input on which a submission fails
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge stress maze.cpp -p hdu1180 --save regression.in
  judge stress maze.cpp -p hdu1180 --from secret/41-random-size-30
  judge stress fast.cpp --against brute.py --generator gen.py --validator check.py

A PROGRAM is the path of an executable or of sources, or a quoted command like 'python3 gen.py --sparse'.")]
pub struct Args {
    /// An executable, a source file or a folder of sources
    submission: PathBuf,

    /// A problem's name, or the path of its folder or package
    #[arg(short, long, value_name = "PROBLEM")]
    problem: Option<String>,

    /// The submission's language, instead of a guess from its extension
    #[arg(short, long)]
    language: Option<String>,

    /// The program that is taken to be right [default: the reference solver]
    #[arg(long, value_name = "PROGRAM")]
    against: Option<String>,

    /// Prints one input, given SEED and a SIZE from 1 to 100 [default: the problem's]
    #[arg(long, value_name = "PROGRAM")]
    generator: Option<String>,

    /// Exits with 0 if the input that it reads is legal; shrinking needs one [default: the problem's]
    #[arg(long, value_name = "PROGRAM")]
    validator: Option<String>,

    /// Picks the generated inputs; the same seed gives the same result
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,

    /// Stop searching after this many inputs [default: 1000, unless --duration is given]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    runs: Option<u32>,

    /// Stop searching after this long, like 30s or 5min
    #[arg(long, value_name = "TIME")]
    duration: Option<Seconds>,

    /// Stop shrinking after this long
    #[arg(long, value_name = "TIME", default_value = "60s")]
    shrink_time: Seconds,

    /// Shrink this failing case, given by its name or its input file, instead of searching
    #[arg(long, value_name = "CASE", conflicts_with_all = ["runs", "duration"])]
    from: Option<String>,

    /// Keep the input in this file, with its answer beside it. Older files of those names become NAME.N.bak
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    outputs: Outputs,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let saved = args.save.as_deref().map(files_to_save).transpose()?;
    files::require(&args.submission)?;
    let project = args.options.project()?;
    let mut problems = [args.open_problem(&project)?];
    project.note_other_problems(&mut problems, Some(&args.submission));
    let delivery = args.outputs.prepare()?;
    let against = args.against.as_deref().map(Source::from_flag).transpose()?;

    let session = Session::start(
        &args.options,
        &project,
        &problems,
        args.outputs.files().chain(saved.iter().flatten().map(PathBuf::as_path)),
        args.outputs.quiet,
        cancel,
    )?;
    if args.outputs.gives_grades() {
        session.require_sandbox()?;
    }
    let engine = &session.engine;
    loading::list_tests(engine, &mut problems[0])?;
    let delivery = delivery.with_unmatched_hidden(project.unmatched_hidden(&problems))?;
    let from = args.from.as_deref().map(|name| case_called(name, &problems[0], &project)).transpose()?;
    let [problem] = problems;
    let loaded = loading::load(engine, problem, Readiness::Judging)?;
    let job = Job::of_path(&args.submission, args.language.clone(), &loaded).gathered(engine)?;
    let harness = StressHarness::new(engine, &loaded, against, from.as_ref())?.for_staff();
    let (judgement, failure) = args.stress(engine, &harness, &job, from.as_ref())?;

    let findings = match saved.zip(failure) {
        Some((paths, failure)) => save(&paths, &failure, &judgement.problem)?,
        None => Vec::new(),
    };
    delivery.deliver(Results { findings, ..session.results(Command::Stress, vec![judgement]) })
}

impl Args {
    fn open_problem(&self, project: &Project) -> Result<Problem> {
        let is_self_contained = self.against.is_some() && (self.generator.is_some() || self.from.is_some());
        let address = match (&self.problem, project.problem_for(&[&self.submission])) {
            (Some(address), _) => Some(address.clone()),
            (None, Err(_)) if is_self_contained => None,
            (None, guessed) => Some(guessed?),
        };
        let mut problem = project.open_even_without_cases(address.as_deref())?;
        let [generator, validator] =
            [&self.generator, &self.validator].map(|flag| flag.as_deref().map(Source::from_flag).transpose());
        problem.use_tools(generator?, validator?)?;
        Ok(problem)
    }

    fn stress(
        &self,
        engine: &Engine,
        harness: &StressHarness,
        job: &Job,
        from: Option<&Case>,
    ) -> Result<(Judgement, Option<Box<Failure>>)> {
        let (mut judgement, program) = engine.build_only(job)?;
        let Some(program) = program else { return Ok((judgement, None)) };
        let duration: Option<Duration> = self.duration.map(|duration| duration.0);
        let runs = self.runs.map(|runs| runs as usize).or(duration.is_none().then_some(DEFAULT_RUNS));
        let start = from.map_or(Start::Search(Plan { seed: self.seed, runs, duration }), Start::Case);
        // The outcome is the judgement's one case, so that reports which count cases have one to count.
        let (case, failure) =
            match stress::stress(harness, &program, start, self.shrink_time.0, &|step| engine.step(step))? {
                Outcome::Survived(message) => {
                    judgement.message.clone_from(&message);
                    let name = stress::CASE_NAME.to_owned();
                    (CaseResult { name, verdict: Verdict::Accepted, message, ..CaseResult::default() }, None)
                }
                Outcome::Found(found, failure) => {
                    let hidden = found.hidden;
                    judgement.counterexample = Some(Box::new(found));
                    // The counterexample holds the other excerpts, at greater length.
                    let detail = failure
                        .result
                        .detail
                        .as_ref()
                        .map(|detail| Detail { stderr: detail.stderr.clone(), ..Detail::default() }.into());
                    (CaseResult { detail, hidden, ..failure.result.clone() }, Some(failure))
                }
            };
        let (verdict, score, max_score) = (case.verdict, if failure.is_none() { 100.0 } else { 0.0 }, 100.0);
        let cases = vec![CaseResult { score, max_score, ..case }];
        Ok((Judgement { verdict, grade: Grade { score, max_score, ..Grade::default() }, cases, ..judgement }, failure))
    }
}

/// The input's path and its answer's, both known to be writable.
fn files_to_save(input: &Path) -> Result<[PathBuf; 2]> {
    let answer = answer_path_beside(input);
    if answer == input {
        return Err(Error::in_file(
            input,
            "this is a name for an answer; give --save one for the input, like small.in",
        ));
    }
    destination::check(input).and_then(|()| destination::check(&answer))?;
    Ok([input.to_owned(), answer])
}

/// Other files of these names are kept as backups. Refusing instead would break scripts that reuse one name.
fn save(paths: &[PathBuf; 2], failure: &Failure, problem: &str) -> Result<Vec<Finding>> {
    let [input, answer] = paths;
    let files = [(answer, &failure.answer), (input, &failure.input)];
    let mut findings = Vec::new();
    if files.iter().any(|(path, data)| path.is_file() && !data.is_in(path)) {
        for (old, copy) in destination::back_up(paths)? {
            let message = format!("{} already existed; the old file is now {}", old.display(), copy.display());
            findings.push(Finding::on_problem(problem, Severity::Change, message));
        }
    }
    for (path, data) in files {
        destination::write(path, |out| data.write_to(out))?;
    }
    let mut message = format!("saved the input as {}, and its answer as {}", input.display(), answer.display());
    if !failure.result.command.is_empty() {
        message += &format!("; as a case it needs a table that runs it as `{}`", failure.result.command);
    }
    findings.push(Finding::on_problem(problem, Severity::Note, message));
    Ok(findings)
}

fn case_called(name: &str, problem: &Problem, project: &Project) -> Result<Case> {
    let real = Path::new(name).canonicalize().ok().filter(|path| path.is_file());
    let is_it = |case: &&Case| case.name == name || (real.is_some() && case.input.canonicalize().ok() == real);
    let pattern: Pattern = name.parse().map_err(Error::Input)?;
    let mut matching =
        problem.cases.iter().filter(|case| pattern.matches(&case.name) || case.name.ends_with(&format!("/{name}")));
    let only_match = matching.next().filter(|_| matching.next().is_none());
    if let Some(case) = problem.cases.iter().find(is_it).or(only_match) {
        return Ok(case.clone());
    }
    let Some(input) = real else {
        let examples = Case::example_names(&problem.cases);
        let cause = format!("`{name}` is not one case of {}, nor a file; names are like: {examples}", problem.name);
        return Err(Error::Input(cause));
    };
    let hidden = is_in_secret_folder(name) || comes_from_hidden_case(&input, problem, project)?;
    Ok(Case { name: files::name_of(name.as_ref()), input, hidden, points: 100.0, ..Case::default() })
}

/// Whether `file` is a copy of a hidden case of any problem, or holds part of one.
fn comes_from_hidden_case(file: &Path, problem: &Problem, project: &Project) -> Result<bool> {
    let others: Vec<_> = project.open_each(&[]).into_iter().flatten().flatten().collect();
    let all: Vec<_> = [problem].into_iter().chain(&others).collect();
    let (start, data) = (files::start_of(file, HiddenInputs::START as u64), HiddenData::of(&all)?);
    Ok(is_in_secret_folder(&files::shown(file).to_string_lossy())
        || all.iter().any(|problem| HiddenInputs::of(problem).has(&start))
        || data.case_in(&start[..], None).in_file(file)?.is_some())
}
