//! What one problem asks to be handed in.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use super::kinds::{is_among, name_of, stem_of};
use super::source_file::{BuildStyle, SourceFile};
use crate::base::files::{self, shown};
use crate::language::{Language, Languages};
use crate::model::{Context, Result};
use crate::problem::{DriverRule, Problem, Source, SubmissionRules};

#[derive(Default)]
pub struct Wanted {
    pub declared: SubmissionRules,
    /// If present, only a source with this path, but for its extension, is the program.
    pub exact_file: Option<String>,
    /// The languages that the problem knows, accepted or not.
    pub known: Languages,
    /// The languages that are accepted.
    pub languages: Vec<Arc<Language>>,
    /// The names of the files that the problem adds to every submission.
    pub included: Vec<String>,
    /// The names of the cases' databases. Students keep a copy beside their query.
    pub databases: HashSet<String>,
    /// A suite of tests gives marks for whatever is there, so no file is required.
    pub has_suite: bool,
    /// Only a suite is run, so there need be no file to start from.
    pub has_only_suite: bool,
    /// Those of the included files that start the program, and call the submission.
    drivers: Vec<SourceFile>,
    /// The languages of the problem's own right solutions that are single files.
    solved_in: Vec<Arc<Language>>,
}

impl Wanted {
    /// `language` is the one that the user named, if any.
    pub fn of(problem: &Problem, language: Option<&str>) -> Result<Self> {
        let rules = &problem.building;
        let is_accepted = |id: &String| rules.restrictions.languages.as_ref().is_none_or(|ids| ids.contains(id));
        let languages = match language {
            Some(name) => vec![Arc::clone(problem.languages.named(name)?)],
            None => problem.languages.0.iter().filter(|language| is_accepted(&language.id)).cloned().collect(),
        };
        let mut wanted =
            Self { declared: rules.declared.clone(), known: problem.languages.clone(), languages, ..Self::default() };
        wanted.has_suite = problem.suite_laid_over().is_some();
        wanted.has_only_suite = wanted.has_suite && !problem.runs_programs();
        let accepted = problem.authoring.solutions.iter().filter(|it| it.is_accepted()).map(|it| it.path.clone());
        let own = accepted.chain(problem.authoring.reference.iter().flat_map(Source::paths));
        wanted.solved_in = own.filter_map(|path| problem.languages.guess(&[(&path, b"")]).cloned()).collect();
        wanted.databases =
            problem.cases.iter().filter_map(|case| case.options.database()).map(files::name_of).collect();
        for include in &rules.includes {
            if !include.path.is_dir() {
                wanted.include(files::name_of(&include.path), &include.path, problem)?;
                continue;
            }
            for entry in files::walk(&include.path, true, |_| true) {
                let entry = entry?;
                wanted.include(entry.relative_path().to_string_lossy().into_owned(), entry.path(), problem)?;
            }
        }
        Ok(wanted)
    }

    /// For the class that a contest holds, whose files lie where it says.
    pub fn of_contestants(problem: &Problem) -> Result<Self> {
        Ok(Self { exact_file: problem.location.contestants_file.clone(), ..Self::of(problem, None)? })
    }

    fn include(&mut self, name: String, path: &Path, problem: &Problem) -> Result<()> {
        if path.is_file() && problem.languages.is_source(path) {
            let file =
                SourceFile::new(name.clone(), std::fs::read(path).in_file(shown(path))?.into(), &problem.languages);
            let stems =
                if problem.building.driver == DriverRule::Polygon { "main __main__ grader" } else { "main __main__" };
            if is_among(stem_of(&name), stems) || (file.build != BuildStyle::Imports && file.has_main()) {
                self.drivers.push(file);
            }
        }
        self.included.push(name);
        Ok(())
    }

    pub fn driver_for(&self, file: &SourceFile) -> Option<&SourceFile> {
        self.drivers.iter().find(|driver| driver.language == file.language)
    }

    pub fn accepts(&self, path: &str) -> bool {
        self.languages.iter().any(|language| language.takes(path.as_ref()))
    }

    /// Whether a query or a notebook can be the program. A declared command runs something else.
    pub fn may_start_at_scripted(&self, path: &str) -> bool {
        let is_asked_for = self.declared.languages.is_some() && self.accepts(path);
        is_asked_for || self.accepts(path) && self.declared.build.is_none() && self.declared.run.is_none()
    }

    /// Whether the source at `path` makes a mere companion of the query or the notebook at `scripted`.
    pub fn prefers(&self, path: &str, scripted: &str) -> bool {
        self.accepts(path) && !self.solved_in.iter().any(|language| language.takes(scripted.as_ref()))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.names().any(|declared| name_of(declared).eq_ignore_ascii_case(name))
    }

    /// Whether the submission's own build, rather than the judge, picks the files of a program that starts at `path`.
    pub fn leaves_choice_to_build(&self, path: &str) -> bool {
        let builds = |language: &Arc<Language>| language.takes(path.as_ref()) && language.builds_whole_folder();
        self.declared.build.is_some() || self.languages.iter().any(builds)
    }
}
