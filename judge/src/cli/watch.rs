//! `judge run --watch`: starts each run as a process of its own, so that one which is out of date can be interrupted.

use std::collections::HashSet;
use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use notify::{Event, RecursiveMode, Watcher};
use rustix::process::{Pid, Signal, kill_process};

use super::watched_files::WatchedFiles;
use super::{Status, console};
use crate::engine::{Engine, Job};
use crate::model::text::visible;
use crate::model::{CaseResult, Context, Result, Results, Verdict};
use crate::problem::files::shown;
use crate::report::{json, plain};
use crate::sandbox::{CancelToken, WorkDir};

/// An editor saves in several steps.
const SETTLING: Duration = Duration::from_millis(60);
const MOST_SHOWN_EARLY: usize = 5;

/// `find_files` is asked before each run, since the configuration may have changed.
pub fn watch(token: &CancelToken, find_files: impl Fn() -> WatchedFiles) -> Result<Status> {
    let work_dir = WorkDir::create().cannot("make a temporary folder; check TMPDIR")?;
    let [last_results, new_results] = ["last.json", "new.json"].map(|name| work_dir.as_ref().join(name));
    let (sender, events) = mpsc::channel();
    let report = move |event: notify::Result<Event>| {
        if !event.is_ok_and(|event| event.kind.is_access()) {
            _ = sender.send(());
        }
    };
    let mut watcher = notify::recommended_watcher(report).cannot("watch for changes")?;
    while !token.is_cancelled() {
        let files = find_files();
        let before = files.snapshot();
        let mut watch_folder = |folder: &Path| match watcher.watch(folder, RecursiveMode::NonRecursive) {
            Err(_) if folder.read_dir().is_err() => Ok(()),
            watched => watched.cannot(format_args!("watch {}", shown(folder).display())),
        };
        before.folders.iter().try_for_each(|folder| watch_folder(folder))?;
        // The first look finds what was saved before the folders were watched.
        let (mut run, mut must_look) = (Some(start([&last_results, &new_results])?), true);
        while !token.is_cancelled() {
            if run.take_if(|run| !matches!(run.try_wait(), Ok(None))).is_some() {
                // A save that does not compile says nothing of which cases fail.
                let has_run = |new: Results| new.results.iter().flat_map(|it| &it.cases).any(CaseResult::is_measured);
                if json::read(&new_results).is_ok_and(has_run) {
                    std::fs::rename(&new_results, &last_results).cannot("keep the results")?;
                }
                console::note("waiting for a change; Ctrl-C stops");
            }
            if has_events(&events) | std::mem::take(&mut must_look) {
                let now = files.snapshot();
                now.folders.difference(&before.folders).for_each(|folder| _ = watch_folder(folder));
                if let Some(file) = now.change_since(&before) {
                    run.take().into_iter().for_each(cancel);
                    console::note(format!("{} has changed; judging again", shown(file).display()));
                    break;
                }
            }
        }
        run.into_iter().for_each(cancel);
    }
    Ok(Status::Interrupted)
}

/// Waits a moment for one, and then for the rest of the save.
fn has_events(events: &Receiver<()>) -> bool {
    let has_any = events.recv_timeout(SETTLING).is_ok();
    if has_any {
        std::thread::sleep(SETTLING);
        events.try_iter().for_each(drop);
    }
    has_any
}

/// The same command, with `--watch` replaced.
fn start([last_results, new_results]: [&Path; 2]) -> Result<Child> {
    let mut arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let own = [("--last-results=", last_results), ("--report=json=", new_results)];
    let own = own.map(|(flag, file)| OsString::from_iter([flag.as_ref(), file.as_os_str()]));
    if let Some(at) = arguments.iter().position(|word| word == "--watch") {
        arguments.splice(at..=at, own);
    }
    Command::new("/proc/self/exe").arg0("judge").args(arguments).spawn().cannot("start a run")
}

fn cancel(mut run: Child) {
    _ = kill_process(Pid::from_child(&run), Signal::TERM);
    _ = run.wait();
}

/// Judges the cases that failed in `last_results` ahead of the whole run, and says at once how they do now.
pub fn judge_failures_first(engine: &Engine, jobs: &[Job], last_results: &Path) -> Result<()> {
    let Ok(last) = json::read(last_results) else { return Ok(()) };
    for job in jobs {
        let problem = job.prepared.problem;
        let cases = last.results.iter().filter(|it| it.problem == problem.name).flat_map(|it| &it.cases);
        let failed: HashSet<_> =
            cases.filter(|it| it.verdict.is_failure()).take(MOST_SHOWN_EARLY).map(|it| &it.name).collect();
        let only: Vec<_> = problem.cases.iter().map(|case| failed.contains(&case.name)).collect();
        if only.contains(&true) {
            let judged = engine.judge(&[Job { only: Some(only), ..job.clone() }], &console::Progress::new(true));
            for case in judged.iter().flat_map(|it| &it.cases).filter(|it| it.verdict != Verdict::Skipped) {
                let outcome = if case.verdict.is_failure() {
                    format!("still fails, {}", plain::headline(case))
                } else {
                    "passes now".into()
                };
                console::Stream::Aside.print(&format!(
                    "{} {}: {outcome}\n",
                    visible(&problem.name),
                    visible(&case.name)
                ))?;
            }
        }
    }
    Ok(())
}
