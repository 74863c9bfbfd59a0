//! The command line of the reference solver.

use std::io::{self, BufWriter, ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand, ValueEnum};
use solver::{Error, Problem};

/// Solve the mazes on standard input, printing one answer a line
#[derive(Parser)]
#[command(
    version,
    override_usage = "solver <PROBLEM> [--explain] < INPUT
       solver <PROBLEM> validate < INPUT
       solver <PROBLEM> generate <SEED> <SIZE>"
)]
struct Arguments {
    /// Whose rules and input format apply
    problem: ProblemName,
    /// Draw a shortest route through each maze and list its steps
    #[arg(long)]
    explain: bool,
    #[command(subcommand)]
    command: Option<Command>,
}

/// Mirrors `Problem`, which keeps clap out of the library's interface.
#[derive(Clone, Copy, ValueEnum)]
enum ProblemName {
    /// Shifting staircases
    Hdu1180,
    /// Two-floor rescue
    Hdu2102,
}

#[derive(Subcommand)]
enum Command {
    /// Print a legal input of 100 mazes, the same on any machine
    Generate {
        /// Any whole number from 0 to 2^64 - 1
        seed: u64,
        /// From 1 (tiny mazes) to 100 (the statement's maximum)
        #[arg(value_parser = clap::value_parser!(u8).range(1..=100))]
        size: u8,
    },
    /// Exit with 0 if standard input obeys the statement to the letter
    Validate,
}

fn main() -> ExitCode {
    let arguments = Arguments::parse();
    if arguments.explain && arguments.command.is_some() {
        let message = "--explain applies only to solving; remove it or the command after it";
        Arguments::command().error(clap::error::ErrorKind::ArgumentConflict, message).exit();
    }
    match run(&arguments) {
        Ok(()) => ExitCode::SUCCESS,
        Err(Error::Write(cause)) if cause.kind() == ErrorKind::BrokenPipe => ExitCode::SUCCESS,
        Err(error) => {
            // Unlike `eprintln!`, this does not panic when standard error is closed.
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result<(), Error> {
    let problem = match arguments.problem {
        ProblemName::Hdu1180 => Problem::Hdu1180,
        ProblemName::Hdu2102 => Problem::Hdu2102,
    };
    let input = io::stdin().lock();
    // Someone typing mazes should see each answer at once.
    let buffer_size = if input.is_terminal() { 0 } else { 1 << 16 };
    let mut output = BufWriter::with_capacity(buffer_size, io::stdout().lock());
    let outcome = match arguments.command {
        Some(Command::Generate { seed, size }) => problem.generate(seed, size, &mut output),
        Some(Command::Validate) => problem.validate(input),
        None if arguments.explain => problem.explain(input, &mut output),
        None => problem.solve(input, &mut output),
    };
    outcome.and(output.flush().map_err(Error::Write))
}
