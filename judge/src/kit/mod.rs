//! `judge kit`: what a student gets. It is put together from what is known to be public, and nothing else is copied.

mod description;
mod guide;
mod inspection;
mod private_files;
mod public_files;
mod statement;
mod support;
mod test_files;

use std::path::{Path, PathBuf};

use self::inspection::Inspection;
use self::private_files::PrivateFiles;
pub use self::public_files::PublicFiles;
use crate::bundle::Bundle;
use crate::engine::{Engine, LoadedProblem};
use crate::formats::kit_file;
use crate::model::{Context, Result};
use crate::problem::{HiddenData, Problem};
use crate::sandbox::Data;

const JUDGE: &str = ".judge/judge";

#[derive(Clone, Copy)]
pub struct Extras<'a> {
    /// Files and folders that go in even if they hold hidden data.
    pub shared: &'a [PathBuf],
    pub has_judge: bool,
    pub has_workflow: bool,
}

/// `others` are the project's other problems, whose solutions and cases a library may hold.
pub fn bundle(engine: &Engine, problems: &[LoadedProblem], others: &[Problem], extras: Extras) -> Result<Bundle> {
    let all: Vec<_> = problems.iter().map(|loaded| &*loaded.problem).chain(others).collect();
    let private = &PrivateFiles::of(all.iter().copied());
    let inspection = Inspection { private, hidden: &HiddenData::of(&all)?, shared: extras.shared };
    let (mut bundle, mut guide) = (Bundle::default(), guide::opening(extras.has_judge));
    for loaded in problems {
        let mut own = Bundle::default();
        let statements = statement::add(&mut own, &loaded.problem, private)?;
        let kit = description::describe(&mut own, engine, loaded, private)?;
        for (name, content) in loaded.problem.released_files.iter() {
            own.add(format!("starter/{}", name.display()), Data::Bytes(content.clone()));
        }
        inspection.refuse_leaks(&own, &kit, &loaded.problem)?;
        guide += &guide::section(&loaded.problem, &kit, &folder_of(&loaded.problem), &statements);
        own.add_text(kit_file::FILE, serde_json::to_string_pretty(&kit).cannot("describe the problem")? + "\n");
        own.warnings.iter_mut().for_each(|warning| *warning = format!("{}: {warning}", loaded.problem.name));
        bundle.add_below(&folder_of(&loaded.problem), own);
    }
    bundle.add_text("README.md", guide);
    bundle
        .add_text("judge.toml", "# This marks the top of the kit. The rules are in each problem's kit.json.\n".into());
    bundle.add_text("check", include_str!("files/check.sh").into());
    if extras.has_judge {
        bundle.add(JUDGE.into(), Data::file(std::env::current_exe().cannot("find the judge's own file")?));
    }
    if extras.has_workflow {
        bundle.add_text(".github/workflows/check.yml", include_str!("files/workflow.yml").into());
    }
    Ok(bundle)
}

/// The statement's files as a kit would hold them, and the names of those that are texts.
pub fn statement_files(problem: &Problem) -> Result<(Bundle, Vec<String>)> {
    let mut bundle = Bundle::default();
    statement::add(&mut bundle, problem, &PrivateFiles::of([problem])).map(|texts| (bundle, texts))
}

/// Within the kit.
pub fn folder_of(problem: &Problem) -> String {
    let parts = Path::new(&problem.name).iter().map(|part| part.to_string_lossy());
    let parts: Vec<_> = parts.filter(|part| !["/", ".", ".."].contains(&&**part)).collect();
    format!("cases/{}", parts.join("/"))
}
