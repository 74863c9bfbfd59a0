//! Judges one submission: `cargo run --example judge_one -- PROBLEM_FOLDER SUBMISSION`.

use judge::{Error, Event, Job, Judge, Settings};

fn main() -> judge::Result<()> {
    judge::run_supervisor_if_asked();
    let [_, problem, submission] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err(Error::Input("give a problem's folder and a submission".into()));
    };

    let judge = Judge::new(Settings::default())?;
    let problem = judge.load(problem, |_| {})?;
    let ticket = judge.submit(Job::of_submission(submission, &problem), |event| {
        if let Event::CaseJudged(_, case) = event {
            println!("{}: {}", case.name, case.verdict);
        }
    });
    let judgement = ticket.wait()?;
    println!("{}, {} of {} points", judgement.verdict, judgement.grade.score, judgement.grade.max_score);
    Ok(())
}
