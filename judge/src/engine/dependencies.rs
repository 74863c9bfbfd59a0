//! Settles where a problem's dependencies come from, before anything is built. It never runs the setup.

use super::events::Event;
use super::workers::Engine;
use crate::model::text::{shell_words, visible};
use crate::model::{Error, Limits, Result};
use crate::problem::{Dependencies, Manager, Package, Problem, Setup, Source};
use crate::program::dependencies::jars;
use crate::sandbox::Data;

/// For each manager, a language, and a script in it that prints those of its arguments which are not installed.
const PROBES: [(Manager, &str, [&str; 2]); 2] = [
    (
        Manager::Pip,
        "python",
        [
            "-c",
            "import sys, importlib.metadata as m, importlib.util as u\nfor name in sys.argv[1:]:\n    \
             if not (any(m.distributions(name=name)) or name.isidentifier() and u.find_spec(name)): print(name)",
        ],
    ),
    (
        Manager::Npm,
        "javascript",
        [
            "-e",
            "const folders = [...require('module').globalPaths, ...process.env.PATH.split(':')];\n\
             for (const name of process.argv.slice(1))\n    \
             if (!folders.some((it) => require('fs').existsSync(`${it}/${name}`))) console.log(name);",
        ],
    ),
];
const MAX_NAMED: usize = 8;

impl Engine {
    /// Fails if the problem's setup has to run first.
    pub fn find_dependencies(&self, setup: &Setup, problem: &Problem) -> Result<Dependencies> {
        if let Some(folder) = setup.finished_folder() {
            return Ok(Dependencies { jars: jars::in_folder(&folder), folder: Some(folder) });
        }
        let (place, command) = (&setup.place, shell_words(&["judge", "setup", "-p", &problem.location.address]));
        let is_kit = problem.withheld_cases.is_some();
        let command = if is_kit { "sh PATH/TO/KIT/check --setup" } else { command.trim_end_matches(" -p ''") };
        if setup.packages.is_empty() {
            return Err(Error::Input(format!(
                "{place}: [setup] has not run here since it or its inputs last changed; run `{command}`"
            )));
        }
        let (installed, lacking) = self.installed_packages(setup, problem)?;
        if let Some(names) = listed(lacking.iter().copied().filter(|package| package.is_needed)) {
            return Err(Error::Input(format!(
                "{place}: the tests need what is not installed: {names}. To fetch it, run `{command}`"
            )));
        }
        if let Some(names) = listed(lacking.iter().copied()) {
            let advice = format!("if students may use it, run `{command}`");
            self.emit(Event::Warning(&format!("{place}: not installed, nor named by your code: {names}; {advice}")));
        }
        let is_there = |package: &&Package| lacking.iter().all(|other| other.name != package.name);
        if let Some(names) = listed(setup.packages.iter().filter(is_there)) {
            let advice = format!("`{command} --exact` fetches the listed ones");
            self.emit(Event::Note(&format!("{place}: using the installed versions of {names}; {advice}")));
        }
        Ok(installed)
    }

    /// What the machine has of an implied setup's packages, and those that it lacks.
    pub fn installed_packages<'s>(
        &self,
        setup: &'s Setup,
        problem: &Problem,
    ) -> Result<(Dependencies, Vec<&'s Package>)> {
        let (mut installed, mut lacking) = (Dependencies::default(), Vec::new());
        for package in &setup.packages {
            let is_lacking = match package.manager {
                Manager::Pip | Manager::Npm => false,
                Manager::Maven => !jars::add_installed(&package.name, &mut installed.jars),
                Manager::Cargo | Manager::Go => true,
            };
            lacking.extend(is_lacking.then_some(package));
        }
        for (manager, language, script) in PROBES {
            let own: Vec<_> = setup.packages.iter().filter(|package| package.manager == manager).collect();
            if own.is_empty() {
                continue;
            }
            let runtime = problem.languages.named(language)?.run().iter().take(1).map(String::as_str);
            let words = runtime.chain(script).chain(own.iter().map(|package| package.name.as_str()));
            let probe =
                Source::Command { build: Vec::new(), run: words.map(String::from).collect(), folder: "/dev".into() };
            let program = self.build_tool("search for packages", &probe, None, problem)?;
            let outcome = self.sandbox.run(&program.request(Limits::TOOL), &Data::EMPTY)?;
            let printed = String::from_utf8_lossy(&outcome.stdout.start(1 << 20).unwrap_or_default()).into_owned();
            let is_lacking =
                |it: &&Package| outcome.exit_code() != Some(0) || printed.lines().any(|line| line == it.name);
            lacking.extend(own.into_iter().filter(is_lacking));
        }
        Ok((installed, lacking))
    }
}

fn listed<'a>(packages: impl Iterator<Item = &'a Package>) -> Option<String> {
    let names: Vec<_> = packages.map(|package| visible(&package.name)).collect();
    let more = names.len().checked_sub(MAX_NAMED).filter(|more| *more > 0).map(|more| format!(" and {more} more"));
    (!names.is_empty()).then(|| names[..names.len().min(MAX_NAMED)].join(", ") + &more.unwrap_or_default())
}
