//! `judge init`: makes a small working project, or adds a problem to one.

use std::path::PathBuf;

use super::options::find_project;
use super::{Status, console};
use crate::base::files::{self, is_inside};
use crate::config::Overrides;
use crate::model::{Error, Result, text};
use crate::starter::{self, Template};

/// Make a small working project with a sample class, or add a problem to an existing one
#[derive(clap::Args)]
#[command(after_help = "Examples:
  judge init                                 a contest problem, in the current folder
  judge init homework-3 --template prompts   an assignment that asks for its input, in a new one
  judge init -p week2/pairs -t subtasks      one more problem, in the project that you are in")]
pub struct Args {
    /// Where to make it [default: the current folder]
    folder: Option<PathBuf>,

    /// The kind of assignment
    #[arg(short, long, value_name = "KIND", value_enum, default_value_t, ignore_case = true)]
    template: Template,

    /// The problem's name [default: the template's]
    #[arg(short, long, value_name = "NAME")]
    problem: Option<String>,
}

pub fn run(args: Args) -> Result<Status> {
    let Args { folder, template, problem } = args;
    let name = problem.as_deref().unwrap_or(template.problem());
    if !is_inside(name.as_ref()) || name.split('/').any(|part| part.is_empty() || files::is_debris(part.as_ref())) {
        return Err(Error::Input(format!("`{name}` cannot be a problem's name; give one like sum or week1/sum")));
    }
    let base = folder.clone().unwrap_or_default();
    let config = Some(base.join("judge.toml")).filter(|file| file.exists());
    // From a subfolder, only a name says that the project above is meant.
    let project = (config.is_some() || (folder.is_none() && problem.is_some()))
        .then(|| find_project(config.as_deref(), Overrides::default()))
        .transpose()?
        .filter(|project| project.root.join("judge.toml").exists() || project.cases_folder().is_dir());
    let (made, commands): (_, Vec<String>) = match &project {
        Some(project) => {
            let cases = project.cases_folder();
            if project.is_one_problem() {
                let advice = "it holds one problem itself; move that into a subfolder before adding another";
                return Err(Error::in_file(files::shown(&cases), advice));
            }
            let made = starter::add_problem(files::shown(&cases.join(name)), template)?;
            (made, ["run", "verify"].map(|command| text::shell_words(&["judge", command, "-p", name])).into())
        }
        None => {
            let own_folder = text::shell_words(&[format!("cases/{name}/")]);
            let renamed = |command: &&str| command.replace(&format!("cases/{}/", template.problem()), &own_folder);
            (starter::create(&base, template, name)?, template.things_to_try().iter().map(renamed).collect())
        }
    };
    let indented = |line: String| format!("  {}\n", text::visible(line));
    let listed: String = made.iter().map(|path| indented(path.display().to_string())).collect();
    let enter = folder.map(|folder| format!("cd {}", text::shell_words(&[folder.to_string_lossy()])));
    let commands: String = enter.into_iter().chain(commands).map(indented).collect();
    let mut message = format!("Created:\n{listed}\nIts programs need {}. Try:\n{commands}", template.needs());
    if template == Template::default() && project.is_none() {
        message += "\n`judge init --help` lists the other kinds of --template, such as pytest and junit.\n";
    }
    console::print(&message)?;
    Ok(Status::AsExpected)
}
