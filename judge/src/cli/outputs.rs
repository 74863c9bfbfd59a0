//! The flags that say where results go, and delivering them there.

use std::io;
use std::path::Path;

use super::console;
use crate::model::{Result, Results};
use crate::report::terminal::{self, Verbosity};
use crate::report::{Target, destination};

#[derive(clap::Args, Clone, Default)]
#[command(next_help_heading = "Output")]
pub struct Outputs {
    /// Also write a report; repeatable. The extension picks the format, FORMAT=FILE names it, and a
    /// FILE of - is standard output
    #[arg(long = "report", value_name = "FILE")]
    reports: Vec<Target>,

    /// Print only the verdicts
    #[arg(short, long, conflicts_with = "verbose")]
    pub quiet: bool,

    /// Print every case, and all that was kept about it
    #[arg(short, long)]
    verbose: bool,
}

impl Outputs {
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.reports.iter().filter_map(|target| target.file.as_deref())
    }

    /// Refuses now what would fail after the judging.
    pub fn check(&self) -> Result<()> {
        self.files().try_for_each(destination::check)
    }

    pub fn verbosity(&self) -> Verbosity {
        match (self.quiet, self.verbose) {
            (true, _) => Verbosity::Quiet,
            (_, true) => Verbosity::Verbose,
            _ => Verbosity::Normal,
        }
    }

    /// Prints text for people, out of the way of a report that goes to standard output.
    pub fn show(&self, text: &str) -> Result<()> {
        if self.reports.iter().any(|target| target.file.is_none()) {
            console::print_aside(text);
            return Ok(());
        }
        console::print(text)
    }

    pub fn deliver(&self, results: &Results) -> Result<()> {
        let shown = self.show(&terminal::render(results, self.verbosity()));
        self.write_reports(results).and(shown)
    }

    /// Tries every report, even after one has failed.
    pub fn write_reports(&self, results: &Results) -> Result<()> {
        let write = |target: &Target| match &target.file {
            Some(file) => destination::write(file, |out| target.format.write(results, out)),
            None => console::ignoring_closed_pipe(destination::buffered(io::stdout(), |out| {
                target.format.write(results, out)
            })),
        };
        self.reports.iter().map(write).fold(Ok(()), Result::and)
    }
}
