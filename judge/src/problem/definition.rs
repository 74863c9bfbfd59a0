//! A problem as it is configured, whatever its format. Nothing in it is built yet.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::authoring::{Authoring, Validator};
use super::build_rules::{BuildRules, headers_beside};
use super::case::{Case, ScoreFile};
use super::case_patterns::CasePatterns;
use super::conditions::Conditions;
use super::conventions::Conventions;
use super::group::{Group, Scoring};
use super::penalties::Policy;
use super::rubric::Linter;
use super::run_rules::{CheckRules, RunRules};
use super::setup::Setup;
use super::source::Source;
use super::statement::Statement;
use super::suite::{Runner, Suite, SuiteMember, TestedSolutions};
use crate::base::files;
use crate::language::Languages;
use crate::model::{Error, Limits, Objective, Prompts, Result};

#[derive(Debug, Clone, Default)]
pub struct Problem {
    pub name: String,
    pub location: Location,
    pub statement: Statement,
    /// It was written for another judge. What follows from that for judging is in `conventions`.
    pub is_imported: bool,
    pub conventions: Conventions,
    pub limits: Limits,
    pub conditions: Conditions,
    /// The table that `conditions` comes to. It is filled in once, when the importer has finished.
    pub languages: Languages,
    pub setup: Option<Setup>,
    pub building: BuildRules,
    pub running: RunRules,
    pub checking: CheckRules,
    pub cases: Vec<Case>,
    /// What to say if its recipe has cases that are not written yet.
    pub missing_cases: Option<String>,
    /// Present if it is a student's kit: how many more cases the teacher has.
    pub withheld_cases: Option<usize>,
    /// What students start from, by name, where the format makes that from the teacher's files.
    pub released_files: Arc<BTreeMap<PathBuf, Vec<u8>>>,
    pub suite: Option<Suite>,
    /// Present while the suite's tests are yet to be listed, and so are not among the cases.
    pub pending_marking: Option<CasePatterns>,
    /// Tests that would be hidden cases, if the reference solution did not skip them.
    pub skipped_hidden_tests: Vec<String>,
    pub scoring: Scoring,
    pub policy: Policy,
    pub authoring: Authoring,
    /// For every command to show.
    pub warnings: Vec<String>,
    /// A message for each of its own `hidden` patterns that fits none of its cases.
    pub unmatched_hidden: Vec<String>,
    pub unused_keys: Vec<UnusedKey>,
}

/// A key of `judge.toml` that does nothing for one problem.
#[derive(Debug, Clone)]
pub struct UnusedKey {
    pub key: String,
    /// For a package, the name of its format. Otherwise, where the key belongs.
    pub cause: &'static str,
}

/// Where a problem's files are.
#[derive(Debug, Clone, Default)]
pub struct Location {
    /// What to give `-p` to open this problem again.
    pub address: String,
    pub folder: PathBuf,
    pub origin: Origin,
    /// Where new cases go, if its format finds them without being told.
    pub cases: Option<PathBuf>,
    /// Symbolic links among the data, whose targets must stay secret too.
    pub links: Vec<PathBuf>,
    /// Where the one source lies in a contestant's folder, without its extension, if the contest says so.
    pub contestants_file: Option<String>,
    /// The project's other problems, whose files must not be taken for this one's in a submitted folder.
    pub other_problems: Vec<String>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Origin {
    #[default]
    Folder,
    /// A temporary copy of a zip.
    Archive,
}

impl Problem {
    /// The teacher's own file that a word of a linter's command names, such as a script or the tool's settings.
    pub fn linter_file(&self, linter: &Linter, word: &str) -> Option<PathBuf> {
        let path = linter.folder.join(word);
        let is_solution = self.authoring.reference.iter().any(|reference| reference.paths().contains(&path));
        (path.is_file() && !path.starts_with("/dev") && !is_solution && !self.is_case_file(&path)).then_some(path)
    }

    pub fn linter_files(&self) -> impl Iterator<Item = PathBuf> {
        let of_linter = |linter| Linter::pieces(linter).filter_map(|(word, _)| self.linter_file(linter, word));
        self.policy.rubric.linters().flat_map(of_linter)
    }

    /// An empty problem in the judge's own format.
    pub fn native(folder: &Path) -> Self {
        Self { location: Location { folder: folder.to_owned(), ..Location::default() }, ..Self::default() }
    }

    /// An empty problem, for the importer of another judge's format to fill in.
    pub fn imported(folder: &Path) -> Self {
        Self { is_imported: true, conventions: Conventions::IMPORTED, ..Self::native(folder) }
    }

    /// Puts all cases in one group, in which they share 100 points equally.
    pub fn share_points_equally(&mut self) {
        let points = 100.0 / self.cases.len().max(1) as f64;
        self.cases.iter_mut().for_each(|case| (case.group, case.points, case.points_if_rejected) = (0, points, 0.0));
        self.scoring.groups = vec![Group::default()];
        self.scoring.is_scored = false;
    }

    /// Fails if a case of the recipe is not written, or a wanted case lacks its answer. A score would be wrong.
    pub fn require_answers(&self, is_wanted: impl Fn(&Case) -> bool) -> Result<()> {
        if let Some(message) = &self.missing_cases {
            return Err(Error::Input(message.clone()));
        }
        const UPDATE: &str = "run `judge verify --update-answers`";
        let wanted = || self.cases.iter().filter(|case| is_wanted(case));
        for case in wanted() {
            if let Some(file) = case.options.expected_files.iter().find(|file| !file.path.exists()) {
                let (place, path) = (&case.options.place, files::shown(&file.path).display());
                return Err(Error::Input(format!("{place}: there is no file {path}; correct the path, or {UPDATE}")));
            }
        }
        let mut missing =
            wanted().filter(|case| case.needs_answer_file() && !case.has_answer && self.checking.interactor.is_none());
        let Some(first) = missing.next() else { return Ok(()) };
        let others = match missing.count() {
            0 => String::new(),
            count => format!(" (nor do {count} more)"),
        };
        let answer = files::shown(&first.answer).display();
        if first.options.input.is_none() {
            let cause = format!("this input has no answer file{others}; add {answer}, or {UPDATE}");
            return Err(Error::in_file(files::shown(&first.input), cause));
        }
        Err(Error::Input(format!(
            "{}: case {} does not check anything{others}, and there is no input file of that name; give it `output`, \
             `stderr`, `exit_code`, `expect_files` or `command`, or {UPDATE} to write {answer}",
            first.options.place, first.name
        )))
    }

    /// Replaces the generator and the validators by those that are given.
    pub fn use_tools(&mut self, generator: Option<Source>, validator: Option<Source>) -> Result<()> {
        let given = [generator, validator];
        self.building.resources.extend(headers_beside(&given)?);
        let [generator, validator] = given;
        self.authoring.generator = generator.or(self.authoring.generator.take());
        if let Some(source) = validator {
            self.authoring.validators = vec![Validator::native(source)];
            self.cases
                .iter_mut()
                .for_each(|case| std::sync::Arc::make_mut(&mut case.options).validator_arguments.clear());
        }
        Ok(())
    }

    pub fn no_reference(&self) -> Error {
        if self.withheld_cases.is_some() {
            return Error::Input(format!("{} is from a kit, which has no solution; use `judge run FILE`", self.name));
        }
        Error::Input(format!(
            "problem {} has no reference solver; set [reference] in judge.toml, or put a solution in its \
             solutions/accepted/ folder. To judge a program of your own, name it: judge run FILE",
            self.name
        ))
    }

    /// Whether submissions are run as programs, and not only by a suite.
    pub fn runs_programs(&self) -> bool {
        self.suite.is_none() || self.cases.iter().any(|case| !case.is_in_suite())
    }

    /// The suite, unless it starts the submission as a program.
    pub fn suite_laid_over(&self) -> Option<&Suite> {
        self.suite.as_ref().filter(|suite| !suite.runner.runs_program())
    }

    /// Present if it grades students' tests.
    pub fn tested_solutions(&self) -> Option<&TestedSolutions> {
        self.suite.as_ref()?.tested_solutions.as_deref()
    }

    /// Every shell line that a case or the suite may run.
    pub fn shell_lines(&self) -> impl Iterator<Item = &str> {
        let of_cases = self.cases.iter().flat_map(|case| match &case.options.member {
            Some(SuiteMember::Step(step)) => [&step.setup, &case.options.command],
            _ => [&None, &case.options.command],
        });
        let of_suite = self.suite.iter().flat_map(|suite| match &suite.runner {
            Runner::Xml(runner) => [Some(&runner.command), runner.one_test.as_ref()],
            _ => [None, None],
        });
        of_cases.flatten().chain(of_suite.flatten()).map(String::as_str).chain(self.running.shell_prelude.lines())
    }

    /// Whether `case` lies in a group that does not count.
    pub fn is_ignored(&self, case: &Case) -> bool {
        self.groups_of(case).any(|group| self.scoring.groups[group].is_ignored)
    }

    /// The index of a case's group, then of each group above it.
    pub fn groups_of(&self, case: &Case) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(case.group), |&group| self.scoring.groups[group].parent)
    }

    /// Which way is better, if scores are not shares of a maximum.
    pub fn objective(&self) -> Option<Objective> {
        if self.scoring.is_lower_better {
            return Some(Objective::Min);
        }
        let is_unbounded = |case: &Case| matches!(case.options.score_file, ScoreFile::Required | ScoreFile::Unbounded);
        self.cases.iter().any(is_unbounded).then_some(Objective::Max)
    }

    /// How outputs are judged, in a word or two.
    pub fn way_of_checking(&self) -> String {
        match (&self.checking.interactor, &self.checking.checker) {
            _ if let Some(suite) = self.suite.as_ref().filter(|_| !self.runs_programs()) => suite.runner.name().into(),
            (Some(interactor), _) => format!("{} interactor", interactor.protocol),
            (None, Some(checker)) => format!("{} checker", checker.protocol),
            (None, None) => {
                let CheckRules { compare, ignore_case, prompts, .. } = self.checking;
                let of_cases = if self.conventions.sets_compare_mode_by_case { self.cases.first() } else { None };
                let compare = of_cases.and_then(|case| case.options.compare).unwrap_or(compare);
                let ignored = [
                    (ignore_case, ", ignoring case"),
                    (prompts == Prompts::Ignore, ", ignoring prompts"),
                    (prompts == Prompts::Inline, ", ignoring inline prompts"),
                ];
                let ignored = ignored.iter().filter(|(is_on, _)| *is_on);
                ignored.fold(compare.to_string(), |text, (_, what)| text + what)
            }
        }
    }

    /// The folders and files that no program may read.
    pub fn secret_paths(&self) -> BTreeSet<&Path> {
        let folders = self.cases.iter().flat_map(|case| [case.input.parent(), case.answer.parent()]).flatten();
        folders
            .chain(self.expected_files().map(PathBuf::as_path))
            .chain([self.location.folder.as_path()])
            .chain(self.location.links.iter().map(PathBuf::as_path))
            .collect()
    }

    fn expected_files(&self) -> impl Iterator<Item = &PathBuf> {
        self.cases.iter().flat_map(|case| &case.options.expected_files).map(|file| &file.path)
    }

    pub fn is_case_file(&self, path: &Path) -> bool {
        let Ok(real) = path.canonicalize() else { return false };
        let all = self.cases.iter().flat_map(|case| [&case.input, &case.answer]).chain(self.expected_files());
        let mut candidates = all.filter(|file| file.file_name() == real.file_name()).chain(&self.location.links);
        candidates.any(|file| file.canonicalize().is_ok_and(|file| file == real))
    }
}
