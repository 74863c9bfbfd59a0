//! `judge rehearse`: tries the last minute of an exam, on made-up students in a scratch data folder.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::options::Options;
use super::queue_flags::QueueFlags;
use super::{Status, console, serve, submit};
use crate::course::log::COMMAND_LINE;
use crate::course::{
    Account, Course, Database, Exercise, Files, HandIn, Outcome, Refusal, Role, accounts, now, submissions,
};
use crate::model::text::{counted, visible};
use crate::model::{Context, Error, Result};
use crate::sandbox::CancelToken;

const LOOK_INTERVAL: Duration = Duration::from_millis(20);

/// Try the server's load: how long would the last student wait?
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge rehearse --assignment midterm --students 300
  judge rehearse slow.py -p change                      with a program that is more like a student's")]
pub struct Args {
    /// What the students submit, in turn [default: each problem's accepted solutions]
    #[arg(value_name = "PROGRAM", requires = "problem")]
    programs: Vec<PathBuf>,

    /// Each student submits each of its problems [default: every problem]
    #[arg(long, value_name = "NAME")]
    assignment: Option<String>,

    /// Only this problem
    #[arg(short, long, value_name = "NAME")]
    problem: Option<String>,

    /// How many submit at the same moment
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=20_000))]
    students: u16,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    queue: QueueFlags,
}

/// Each file's name and content.
type Program = Vec<(String, Vec<u8>)>;

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let folder = tempfile::Builder::new().prefix("judge-rehearsal-").tempdir().cannot("make a scratch data folder")?;
    let course =
        serve::open_course(&args.options, &args.queue, cancel, |_| Database::open(&folder.path().join("data")))?;
    course.running(|| rehearse(&course, &args).map_err(Refusal::into_error))
}

fn rehearse(course: &Course, args: &Args) -> Outcome<Status> {
    let (catalog, teacher) = (course.catalog(), Account::new("sample-teacher", "", Role::Teacher));
    let names = match (&args.problem, &args.assignment) {
        (Some(problem), _) => vec![problem.clone()],
        (None, Some(name)) => catalog.assignment(name)?.table.problems.clone(),
        (None, None) => catalog.problems.keys().chain(catalog.faults.keys()).cloned().collect(),
    };
    let with_programs = |name: &String| {
        let exercise = catalog.exercises_of(&teacher, name)?[0];
        Ok((exercise, programs(&exercise, &args.programs)?))
    };
    let work = names.iter().map(with_programs).collect::<Outcome<Vec<_>>>()?;
    let students =
        Vec::from_iter((1..=args.students).map(|it| Account::new(&format!("sample-{it}"), "", Role::Student)));
    course
        .database
        .write(|db| students.iter().chain([&teacher]).try_for_each(|it| accounts::add(db, COMMAND_LINE, it)))?;

    let total = students.len() * work.len();
    console::note(format!(
        "submitting for {}: {} at once",
        counted(students.len(), "made-up student"),
        counted(total, "program")
    ));
    let (started, mut ids) = (Instant::now(), Vec::new());
    for (number, author) in students.iter().enumerate() {
        for (exercise, programs) in &work {
            course.cancel.check()?;
            let files = &unlike_any_other(exercise, &programs[number % programs.len()])?;
            // Staff may upload before an assignment opens.
            let hand_in =
                HandIn { uploader: &teacher, author, exercise: *exercise, files, time: now(), idempotency_key: None };
            ids.push(course.submit(&hand_in)?);
        }
    }
    let wait_until = |left: usize| {
        while course.line.lengths().0 > left {
            course.cancel.check().map(|()| std::thread::sleep(LOOK_INTERVAL))?;
        }
        Outcome::Ok(humantime::format_duration(Duration::from_secs(started.elapsed().as_secs_f64().ceil() as u64)))
    };
    let (half, last) = (wait_until(total / 2)?, wait_until(0)?);
    let mut verdicts = BTreeMap::<_, usize>::new();
    for id in ids {
        let result = course.database.read(|db| submissions::result(db, id))?;
        *verdicts.entry(result.map_or("JE".into(), |it| it.verdict.to_string())).or_default() += 1;
    }
    let counts = Vec::from_iter(verdicts.iter().map(|(verdict, count)| format!("{count} {verdict}"))).join(", ");
    console::print(&format!(
        "Half of the verdicts came within {half}. The last student would wait {last}.\n\
         Verdicts: {counts}. Each submission counts by the time of its upload, however long it waits.\n"
    ))?;
    Ok(if verdicts.contains_key("JE") { Status::JudgeFailed } else { Status::AsExpected })
}

fn programs(exercise: &Exercise, given: &[PathBuf]) -> Result<Vec<Program>> {
    let accepted = exercise.version.problem().authoring.solutions.iter().filter(|it| it.is_accepted());
    let paths = if given.is_empty() { accepted.map(|it| it.path.clone()).collect() } else { given.to_vec() };
    if paths.is_empty() {
        let name = visible(exercise.name());
        return Err(Error::Input(format!(
            "{name} has no accepted solution; name a program: judge rehearse FILE -p {name}"
        )));
    }
    paths.into_iter().map(|path| submit::read(&[path])).collect()
}

/// Real students' sources differ, so each has to be built. White space at the end does that in any language.
fn unlike_any_other(exercise: &Exercise, program: &Program) -> Outcome<Files> {
    let (mut files, languages) = (Files::default(), &exercise.version.problem().languages);
    for (name, content) in program {
        let blanks = std::iter::repeat_with(|| if fastrand::bool() { "\n" } else { " \n" }).take(40);
        let end: String = blanks.filter(|_| languages.is_source(name.as_ref())).collect();
        files.add(name, [content, end.as_bytes()].concat())?;
    }
    Ok(files)
}
