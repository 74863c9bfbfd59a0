//! `judge setup`: fetches the dependencies of problems.

use super::options::Options;
use super::session::Session;
use super::{Status, console};
use crate::model::Result;
use crate::model::text::{visible, visible_lines};
use crate::program::dependencies::fetching;
use crate::sandbox::CancelToken;

/// Fetch the libraries that a problem needs, by running its setup's command with the network and no sandbox
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge setup                      every problem that has [setup], or tests that need a package which is not installed
  judge setup -p template-repo/    a project with a pom.xml, a requirements.txt or the like
  judge setup --exact              the versions that are listed, even where others are installed")]
pub struct Args {
    /// A problem's name, or the path of its folder or zip; repeatable [default: all]
    #[arg(short, long = "problem", value_name = "PROBLEM")]
    problems: Vec<String>,
    /// Fetch the listed packages even if all are installed in some version
    #[arg(long)]
    exact: bool,
    #[command(flatten)]
    options: Options,
}

pub fn run(args: Args, cancel: &CancelToken) -> Result<Status> {
    let mut project = args.options.project()?;
    // A generator may need the dependencies too.
    project.is_generating = true;
    let problems = project.open(&args.problems)?;
    let session = Session::start(&args.options, &project, &problems, [], false, cancel)?;
    for problem in &problems {
        let name = visible(&problem.name);
        let outcome = match &problem.setup {
            None => "nothing to fetch".into(),
            Some(setup) if let Some(folder) = setup.finished_folder() => format!("up to date in {}", folder.display()),
            Some(setup)
                if !args.exact
                    && !setup.packages.is_empty()
                    && session.engine.installed_packages(setup, problem)?.1.is_empty() =>
            {
                "its packages are installed; --exact fetches the listed versions".into()
            }
            Some(setup) => {
                console::print(&format!("{name}: running {}\n", visible_lines(&setup.command)))?;
                format!("fetched into {}", fetching::run(setup, cancel)?.display())
            }
        };
        console::print(&format!("{name}: {outcome}\n"))?;
    }
    Ok(Status::AsExpected)
}
