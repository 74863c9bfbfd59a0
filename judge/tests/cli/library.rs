//! The judge as a library, inside the test's own process.

use std::sync::{Arc, Mutex, mpsc};

use judge::{Error, Event, Job, Judge, LoadedProblem, Priority, Settings, Ticket, Verdict};

use crate::support::Project;

/// With the problem `demo`, whose answers are its inputs, and the submissions `right`, `wrong` and `endless`.
fn start(workers: usize) -> (Project, Judge, LoadedProblem) {
    let project = Project::new();
    project.problem("time_limit = '60s'").case("sample/1", "1\n", "1\n").case("secret/2", "2\n", "2\n");
    project.script("right", "cat").script("wrong", "echo 1").script("endless", "sleep 60");
    let mut settings = Settings::default();
    (settings.supervisor, settings.workers) = (env!("CARGO_BIN_EXE_judge").into(), workers.try_into().unwrap());
    let judge = Judge::new(settings).unwrap();
    let problem = judge.load(project.path("cases/demo"), |_| {}).unwrap();
    (project, judge, problem)
}

/// Returns once a worker has the job.
fn begin(judge: &Judge, job: Job) -> Ticket {
    let (sender, started) = mpsc::channel();
    let ticket = judge.submit(job, move |event| {
        if let Event::Started(_) = event {
            sender.send(()).unwrap();
        }
    });
    started.recv().unwrap();
    ticket
}

#[test]
fn a_job_tells_of_each_step_and_ends_in_a_judgement() {
    let (project, judge, problem) = start(1);
    let log = Arc::new(Mutex::new(Vec::new()));
    let own_log = Arc::clone(&log);
    let ticket = judge.submit(Job::of_submission(project.path("wrong"), &problem), move |event| {
        own_log.lock().unwrap().push(match event {
            Event::Queued(job, cases) => format!("{cases} cases of {}", job.problem),
            Event::Started(_) => "started".into(),
            Event::CaseJudged(_, case) => format!("{} {}", case.name, case.verdict),
            Event::Finished(judgement) => format!("{} points", judgement.grade.score),
            _ => "other".into(),
        });
    });
    assert_eq!(ticket.wait().unwrap().verdict, Verdict::WrongAnswer);
    assert_eq!(*log.lock().unwrap(), ["2 cases of demo", "started", "sample/1 AC", "secret/2 WA", "50 points"]);

    let public = Job::of_submission(project.path("wrong"), &problem).with_public_cases_only();
    assert_eq!(judge.submit(public, |_| {}).wait().unwrap().verdict, Verdict::Accepted);
}

#[test]
fn cancelling_stops_one_job_whether_it_runs_or_waits() {
    let (project, judge, problem) = start(1);
    let job = |name| Job::of_submission(project.path(name), &problem);
    let running = begin(&judge, job("endless"));
    let [waiting, other] =
        [job("endless"), job("right").with_priority(Priority::Low)].map(|job| judge.submit(job, |_| {}));
    for ticket in [waiting, running] {
        ticket.cancel();
        assert!(matches!(ticket.wait(), Err(Error::Interrupted)));
    }
    assert_eq!(other.wait().unwrap().verdict, Verdict::Accepted);

    let left_over = begin(&judge, job("endless"));
    drop(judge);
    assert!(matches!(left_over.wait(), Err(Error::Interrupted)));
}

#[test]
fn a_panic_is_a_failure_of_the_judge_on_that_job_alone() {
    let (project, judge, problem) = start(2);
    let job = || Job::of_submission(project.path("right"), &problem);
    let at_start = judge.submit(job(), |event| assert!(!matches!(event, Event::Started(_)), "planted"));
    let in_case = judge.submit(job(), |event| assert!(!matches!(event, Event::CaseJudged(..)), "planted"));
    let other = judge.submit(job(), |_| {});
    for judgement in [at_start, in_case].map(|ticket| ticket.wait().unwrap()) {
        assert_eq!((judgement.verdict, judgement.message.ends_with("planted")), (Verdict::JudgeError, true));
    }
    assert_eq!(other.wait().unwrap().verdict, Verdict::Accepted);
}

#[test]
fn an_edited_problem_gives_no_verdict_until_it_is_loaded_again() {
    let (project, judge, problem) = start(2);
    let verdict = |problem: &LoadedProblem| {
        judge.submit(Job::of_submission(project.path("wrong"), problem), |_| {}).wait().unwrap().verdict
    };
    project.write("cases/demo/secret/2.ans", "1\n");
    assert_eq!(verdict(&problem), Verdict::JudgeError);
    assert_eq!(verdict(&judge.load(project.path("cases/demo"), |_| {}).unwrap()), Verdict::Accepted);

    project.problem("hidden = ['mistyped']");
    assert!(
        matches!(judge.load(project.path("cases/demo"), |_| {}), Err(Error::Input(said)) if said.contains("mistyped"))
    );
}
