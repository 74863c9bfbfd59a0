//! `judge export`: writes a problem as an ICPC package.

use std::path::PathBuf;

use super::options::Options;
use super::session::Session;
use super::{Status, console};
use crate::base::destination;
use crate::export;
use crate::loading::{self, Readiness};
use crate::model::{Error, Result};
use crate::sandbox::CancelToken;

/// Write a problem as an ICPC package, for Kattis or DOMjudge
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge export -p hdu1180 --out hdu1180.zip")]
pub struct Args {
    /// A problem's name, or the path of its folder
    #[arg(short, long, value_name = "PROBLEM")]
    problem: Option<String>,

    /// The zip to write
    #[arg(long, value_name = "FILE.zip")]
    out: PathBuf,

    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    if args.out.extension().is_none_or(|ending| !ending.eq_ignore_ascii_case("zip")) {
        return Err(Error::in_file(&args.out, "a package is a zip; end its name in .zip"));
    }
    destination::check(&args.out)?;
    let project = args.options.project()?;
    let problems = project.open(&[args.problem.map_or_else(|| project.problem_for(&[]), Ok)?])?;
    let session = Session::start(&args.options, &project, &problems, [], false, cancel)?;
    let engine = &session.engine;
    for problem in problems {
        export::refuse_unfit(&problem).and_then(|()| problem.require_answers(|_| true))?;
        let package = export::package(engine, &loading::load(engine, problem, Readiness::Tools)?)?;
        destination::write(&args.out, |out| package.write_zip(out))?;
        package.warnings.iter().for_each(console::warn);
    }
    console::note(format!("wrote {}", args.out.display()));
    Ok(Status::AsExpected)
}
