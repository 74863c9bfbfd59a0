//! The command line: a file a command, flags in and an exit code out.

mod accounts;
mod backup;
mod completions;
mod console;
mod data_folder;
mod doctor;
#[cfg(test)]
mod examples;
mod export;
mod generate;
mod grade;
mod harden;
mod init;
mod kit;
mod machine_speed;
mod manual;
mod options;
mod outputs;
mod progress;
mod publishing;
mod queue_flags;
mod rehearse;
mod remeasuring;
mod report;
mod review;
mod rows;
mod run;
mod scoreboard;
mod serve;
mod session;
mod setup;
mod similarity;
mod stress;
mod submit;
mod term_settings;
mod verify;
mod watch;
mod worker;

use std::ffi::OsString;
use std::path::Path;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use crate::model::{self, Broken, Context, Error, Result, Results, Severity, Verdict};
use crate::sandbox::{CancelToken, signals, ulimit};

/// Judges programs against test cases, as an online judge does.
#[derive(Parser)]
#[command(name = "judge", version, after_help = EPILOGUE)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EPILOGUE: &str = "With no command, `judge` is `judge run`. Every command's --help has examples.

Examples:
  judge init                       make a small project to try things on
  judge run a.cpp -p tests/        judge a program on a folder of cases
  judge grade submissions.zip      grade a class
  judge serve                      put the course online

Exit codes:
  0    everything as expected
  1    a verdict other than the expected one, a regression or a counterexample
  2    wrong usage, configuration or test data
  3    the judge, a checker or a toolchain failed
  130  interrupted";

#[derive(Subcommand)]
enum Command {
    Run(run::Args),
    Grade(grade::Args),
    Review(review::Args),
    Similarity(similarity::Args),
    Serve(serve::Args),
    Submit(submit::Args),
    Accounts(accounts::Args),
    Backup(backup::Args),
    Rehearse(rehearse::Args),
    Worker(worker::Args),
    Scoreboard(scoreboard::Args),
    Kit(kit::Args),
    Setup(setup::Args),
    Verify(verify::Args),
    Stress(stress::Args),
    Harden(harden::Args),
    Generate(generate::Args),
    Export(export::Args),
    Report(report::Args),
    Init(init::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
    #[command(hide = true)]
    Manual(manual::Args),
}

/// How a command ended.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Status {
    AsExpected = 0,
    Unexpected = 1,
    BadInput = 2,
    JudgeFailed = 3,
    Interrupted = 130,
}

impl Status {
    fn of(results: &Results) -> Self {
        let has_bad_data = results.findings.iter().any(|finding| finding.severity == Severity::Error);
        let is_unexpected = match &results.baseline {
            Some(comparison) => comparison.has_regression(),
            None if results.command == model::Command::Grade => false,
            None => results.results.iter().any(|judgement| !judgement.is_as_expected()),
        };
        let judged = || results.results.iter().filter(|judgement| !judgement.carried_over);
        if judged().any(|judgement| judgement.broken == Some(Broken::Data)) {
            Self::BadInput
        } else if judged().any(|judgement| judgement.verdict == Verdict::JudgeError) {
            Self::JudgeFailed
        } else if is_unexpected || has_bad_data || results.incomplete {
            Self::Unexpected
        } else {
            Self::AsExpected
        }
    }
}

/// Runs the command that `arguments` name. The first of them is the program's own name.
pub fn main(mut arguments: Vec<OsString>) -> ExitCode {
    if implies_run(arguments.get(1)) {
        arguments.insert(arguments.len().min(1), "run".into());
    }
    let status = dispatch(Cli::parse_from(arguments).command).unwrap_or_else(|error| {
        console::error(&error);
        match error {
            Error::Input(_) => Status::BadInput,
            Error::Judge(_) | Error::Temporary(_) => Status::JudgeFailed,
            Error::Interrupted => Status::Interrupted,
        }
    });
    ExitCode::from(status as u8)
}

/// A misspelt command is left for clap, which suggests the right one.
fn implies_run(first: Option<&OsString>) -> bool {
    let Some(first) = first.map(|first| first.to_string_lossy()) else { return true };
    let is_for_clap = Command::has_subcommand(&first) || ["help", "-h", "--help", "-V", "--version"].contains(&&*first);
    !is_for_clap && (first.starts_with('-') || Path::new(&*first).exists())
}

fn dispatch(command: Command) -> Result<Status> {
    // A signal ends a client at once, and is the usual end of a server.
    let (is_client, is_server) = (
        matches!(command, Command::Submit(_)),
        matches!(command, Command::Serve(_) | Command::Review(_) | Command::Worker(_)),
    );
    let on_signal = || if is_client { Ok(CancelToken::default()) } else { signals::cancel_on_signal() };
    let cancel = &ulimit::relax().and_then(|()| on_signal()).cannot("handle signals")?;
    let status = run_command(command, cancel)?;
    Ok(if cancel.is_cancelled() && !is_server { Status::Interrupted } else { status })
}

fn run_command(command: Command, cancel: &CancelToken) -> Result<Status> {
    match command {
        Command::Serve(args) => serve::run(args, cancel),
        Command::Submit(args) => submit::run(args),
        Command::Accounts(args) => accounts::run(args),
        Command::Backup(args) => backup::run(args),
        Command::Rehearse(args) => rehearse::run(args, cancel),
        Command::Worker(args) => worker::run(args, cancel),
        Command::Scoreboard(args) => scoreboard::run(args),
        Command::Run(args) => run::run(args, cancel),
        Command::Grade(args) => grade::run(args, cancel),
        Command::Review(args) => review::run(args, cancel),
        Command::Similarity(args) => similarity::run(args, cancel),
        Command::Kit(args) => kit::run(args, cancel),
        Command::Setup(args) => setup::run(args, cancel),
        Command::Manual(args) => manual::run(args, Cli::command()),
        Command::Verify(args) => verify::run(args, cancel),
        Command::Stress(args) => stress::run(args, cancel),
        Command::Harden(args) => harden::run(args, cancel),
        Command::Generate(args) => generate::run(args, cancel),
        Command::Export(args) => export::run(args, cancel),
        Command::Report(args) => report::run(args, cancel),
        Command::Init(args) => init::run(args),
        Command::Doctor(args) => doctor::run(args, cancel),
        Command::Completions(args) => completions::run(args, Cli::command()),
    }
}
