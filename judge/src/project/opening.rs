//! The project around the current folder: its `judge.toml`, and the problems that `-p` can name.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::expected_names;
use super::listing::{Listed, Listing};
use super::locating::{self, Located};
use crate::base::destination;
use crate::base::files::shown;
use crate::config::{ConfigFile, Overrides, ProjectConfig, unused_keys};
use crate::formats::collection;
use crate::formats::package::{self, Opener, problem_name};
use crate::formats::{LAYOUTS, OpenRequest, cargo_compete, implied_setup, library_checker, native};
use crate::model::{Error, Pattern, Result};
use crate::problem::{Problem, Runner, hiding, misnamed, problem_named_in};

pub struct Project {
    /// The folder of `judge.toml`, or the current one if there is none.
    pub root: PathBuf,
    pub config: ProjectConfig,
    /// Problems are opened to write their cases, so those may be absent.
    pub is_generating: bool,
    config_file: Option<PathBuf>,
    here: PathBuf,
    pub overrides: Overrides,
    opener: Opener,
    listed: OnceLock<Result<Vec<Listed>>>,
    /// Other judges' packages beside which the command was given. They are looked for only if nothing is listed.
    nearby: OnceLock<Vec<Listed>>,
}

/// A problem that is there, but cannot be opened.
pub struct Unopened {
    pub name: String,
    pub address: String,
    pub path: PathBuf,
    pub error: Error,
}

impl Project {
    /// Reads `config_file`, or else the nearest `judge.toml` at or above `here`.
    pub fn find(here: PathBuf, config_file: Option<&Path>, overrides: Overrides, opener: Opener) -> Result<Self> {
        if config_file.is_none() {
            let mut searched = here.ancestors().take_while(|folder| !folder.join("judge.toml").is_file());
            searched.try_for_each(|folder| misnamed::refuse(folder, "judge.toml"))?;
        }
        let file = config_file.map(|file| here.join(file)).or_else(|| Self::nearest_config(&here));
        let config = file.as_deref().map(ProjectConfig::read).transpose()?.unwrap_or_default();
        let root = file.as_deref().and_then(Path::parent).unwrap_or(&here).to_owned();
        Ok(Self {
            root,
            config,
            is_generating: false,
            config_file: file,
            here,
            overrides,
            opener,
            listed: OnceLock::new(),
            nearby: OnceLock::new(),
        })
    }

    pub fn config_file(&self) -> Option<&Path> {
        self.config_file.as_deref()
    }

    pub fn nearest_config(here: &Path) -> Option<PathBuf> {
        here.ancestors().map(|folder| folder.join("judge.toml")).find(|file| file.is_file())
    }

    pub fn cases_folder(&self) -> PathBuf {
        let usual = || self.foreign_root().unwrap_or_else(|| self.root.join("cases"));
        self.config.problems_folder.clone().unwrap_or_else(usual)
    }

    /// Whether the folder of cases is itself the only problem.
    pub fn is_one_problem(&self) -> bool {
        matches!(self.listed(), Ok([only]) if only.path == self.cases_folder())
    }

    /// The project's folder, if it is another tool's repository of problems.
    fn foreign_root(&self) -> Option<PathBuf> {
        let is_foreign = || library_checker::is_checkout(&self.root) || cargo_compete::is_checkout(&self.root);
        (self.config.problems_folder.is_none() && !self.root.join("cases").exists() && is_foreign())
            .then(|| self.root.clone())
    }

    /// Opens the problems at these names, paths or globs, or all of the project's if there are none.
    pub fn open(&self, addresses: &[String]) -> Result<Vec<Problem>> {
        self.open_each(addresses)?.into_iter().map(|opened| opened.map_err(|unopened| unopened.error)).collect()
    }

    /// The same, but it fails only for an address that leads nowhere.
    pub fn open_each(&self, addresses: &[String]) -> Result<Vec<Result<Problem, Unopened>>> {
        let mut asked: Vec<Located> = Vec::new();
        if addresses.is_empty() {
            asked.extend(self.require_listed()?.iter().map(Into::into));
        }
        for address in addresses {
            asked.append(&mut self.locate(address)?);
        }
        let mut paths = HashSet::new();
        asked.retain(|located| paths.insert(located.path.clone()));
        // Results tell problems apart by name, so a name that is taken gives way to the address.
        let mut holders: HashMap<String, usize> = HashMap::new();
        let mut names: Vec<String> = Vec::new();
        for (index, Located { name, address, .. }) in asked.iter().enumerate() {
            let name = if holders.contains_key(name) { address } else { name };
            if let Some(other) = holders.insert(name.clone(), index) {
                names[other].clone_from(&asked[other].address);
                holders.insert(names[other].clone(), other);
            }
            names.push(name.clone());
        }
        let mut by_name = HashMap::<_, Vec<_>>::new();
        self.listed().unwrap_or_default().iter().for_each(|it| by_name.entry(&it.name).or_default().push(&it.path));
        let refuse_shared_name = |address: &String| match by_name.get(address).map(Vec::as_slice) {
            Some([one, other, ..]) => {
                let cause =
                    format!("it and {} are both called {address}; rename or remove one", shown(other).display());
                Err(Error::in_file(shown(one), cause))
            }
            _ => Ok(()),
        };
        let open = |(located, name): (Located, String)| match refuse_shared_name(&located.address)
            .and_then(|()| self.open_one(&located))
        {
            Ok(problem) => Ok(Problem { name, ..problem }),
            Err(error) => Err(Unopened { name, address: located.address, path: located.path, error }),
        };
        let are_all = self.listed().unwrap_or_default().iter().all(|listed| paths.contains(&listed.path));
        let mut opened: Vec<_> = asked.into_iter().zip(names).map(open).collect();
        let warnings = self.warnings(&opened.iter().flatten().collect::<Vec<_>>(), are_all);
        // Commands show the warnings of their problems.
        if let Some(first) = opened.iter_mut().flatten().next() {
            first.warnings.splice(..0, warnings);
        }
        Ok(opened)
    }

    /// About settings that do not reach `opened`, although they seem to be meant for them.
    fn warnings(&self, opened: &[&Problem], are_all: bool) -> Vec<String> {
        let file = self.config_file.as_deref().map_or(Path::new("judge.toml"), shown).display();
        let of_keys = unused_keys::warnings(opened, are_all).into_iter().map(|remark| format!("{file}: {remark}"));
        let mut warnings: Vec<_> = self.config.warnings.iter().cloned().chain(of_keys).collect();

        let folders = || opened.iter().filter(|it| it.withheld_cases.is_none()).map(|it| &it.location.folder);
        let unread: BTreeSet<_> = folders().filter_map(|folder| self.unread_config_around(folder)).collect();
        warnings.extend(unread.iter().map(|file| {
            let advice = "name it with --config, or move a problem's keys to its problem.toml";
            format!(
                "{} is not read, since it is not the one nearest to the current folder; {advice}",
                shown(file).display()
            )
        }));
        warnings.extend(misnamed::warning(&self.root, "judge.toml"));
        let stray = misnamed::find(&self.root, "problem.toml").unwrap_or_else(|| self.root.join("problem.toml"));
        if stray.exists() && folders().any(|folder| folder.starts_with(self.root.join("cases"))) {
            let advice = "it belongs in a problem's own folder, and keys for every problem in judge.toml";
            warnings.push(format!("{} is not read; {advice}", shown(&stray).display()));
        }
        warnings
    }

    /// The `judge.toml` of another project in which `path` lies.
    fn unread_config_around(&self, path: &Path) -> Option<PathBuf> {
        let (file, nearest) = (Self::nearest_config(path)?, Self::nearest_config(&self.here));
        let own = [&self.config_file, &nearest];
        own.into_iter().flatten().all(|own| own.canonicalize().ok() != file.canonicalize().ok()).then_some(file)
    }

    /// A message for each `hidden` pattern that fits no case: those of the `opened` problems, and those of
    /// `judge.toml`, which may be meant for any problem of the project.
    pub fn unmatched_hidden(&self, opened: &[Problem]) -> Vec<String> {
        let fits = |pattern: &Pattern, problem: &Problem| {
            let unlisted = problem.suite.iter().filter(|_| problem.pending_marking.is_some());
            let mut test_files = unlisted.flat_map(|suite| suite.files.contents.keys());
            test_files.any(|file| hiding::may_fit_tests_in(pattern, file))
                || problem.cases.iter().any(|case| hiding::fits(pattern, &problem.location.folder, case))
        };
        let cases = || opened.iter().flat_map(|problem| &problem.cases);
        let mut messages: Vec<_> = opened.iter().flat_map(|problem| problem.unmatched_hidden.clone()).collect();
        let mut patterns: Vec<_> = self.config.settings.hidden.iter().flatten().collect();
        patterns.retain(|pattern| !opened.iter().any(|problem| fits(pattern, problem)));
        if patterns.is_empty() || cases().next().is_none() {
            return messages;
        }
        // A fault in a problem that was not asked for must not stop the command, so such a problem fits nothing.
        let mut unopened = String::new();
        for Listed { path, .. } in self.listed().unwrap_or_default() {
            match self.opener.open(path, self.request()) {
                Ok(other) => patterns.retain(|pattern| !fits(pattern, &other)),
                Err(_) => unopened += &format!("; {} cannot be opened, and was not searched", shown(path).display()),
            }
            if patterns.is_empty() {
                break;
            }
        }
        let file = self.config_file.as_deref().map_or(Path::new("judge.toml"), shown);
        messages.extend(patterns.iter().map(|pattern| hiding::unmatched(file, pattern, cases()) + &unopened));
        messages
    }

    /// The names of the project's problems that are not among `opened`.
    pub fn other_problem_names(&self, opened: &[Problem]) -> Vec<String> {
        let known = self.listed().unwrap_or_default().iter().chain(self.nearby.get().into_iter().flatten());
        let names = known.map(|listed| listed.name.clone());
        names.filter(|name| opened.iter().all(|problem| problem.name != *name)).collect()
    }

    /// Readies `opened` for a `submission` that may hold work on several problems, as a student's folder does.
    pub fn note_other_problems(&self, opened: &mut [Problem], submission: Option<&Path>) {
        if submission.is_some_and(|path| path.is_dir() || package::is_zip(path)) {
            for problem in opened {
                problem.location.other_problems = self.other_problem_names(std::slice::from_ref(problem));
            }
        }
    }

    /// The problem that a submission with these paths or words is meant for, when `-p` does not say.
    pub fn problem_for(&self, words: &[&Path]) -> Result<String> {
        let listed = self.require_listed()?;
        let named = |names: Vec<&String>| {
            Some(names[words.iter().rev().find_map(|word| problem_named_in(word, &names))?].clone())
        };
        let names = || listed.iter().map(|problem| &problem.name);
        // Of nested problems that end alike the first is taken, so a choice that depends on the order is none.
        let sure = || named(names().collect()).filter(|name| named(names().rev().collect()).as_ref() == Some(name));
        let found = if let [only] = listed { Some(only.name.clone()) } else { sure() };
        found.ok_or_else(|| {
            let names = locating::some_names(listed);
            Error::Input(format!("cannot tell which problem this is for; choose one with -p: {names}"))
        })
    }

    fn require_listed(&self) -> Result<&[Listed]> {
        if self.listed_or_nearby()?.is_empty() {
            let advice = format!("no cases found; put them here, or name their folder with -p. Looked for {LAYOUTS}");
            return Err(Error::in_file(shown(&self.cases_folder()), advice));
        }
        self.listed_or_nearby()
    }

    pub(super) fn listed_or_nearby(&self) -> Result<&[Listed]> {
        if !self.listed()?.is_empty() || self.config.problems_folder.is_some() {
            return self.listed();
        }
        Ok(self.nearby.get_or_init(|| self.opener.members_among_other_files(&self.root)))
    }

    /// If `path` is a contest that holds its contestants' work, or is that work: what to give `-p`, and the work.
    pub fn contest_with_class(&self, path: &Path) -> Option<(String, PathBuf)> {
        let (contest, class) = self.opener.contest_with_class(path)?;
        let is_listed = |it: &Listed| destination::real(&it.path).starts_with(&contest);
        let is_all = self.listed().is_ok_and(|all| !all.is_empty() && all.iter().all(is_listed));
        Some((if is_all { "*".into() } else { shown(&contest).display().to_string() }, class))
    }

    /// If there is no folder of cases, the problem that holds the current folder is the only one.
    fn listed(&self) -> Result<&[Listed]> {
        let list = || -> Result<Vec<Listed>> {
            let top = &self.cases_folder();
            let only = |path: &Path| Listed { name: problem_name(path), path: path.to_owned() };
            if !top.is_dir() {
                let of_folder = |folder: &Path| match package::is_marked(folder) {
                    true => Some(vec![only(folder)]),
                    false => collection::contest_files(folder).first().map(|_| self.opener.members(folder)),
                };
                let mut around = self.here.ancestors().filter(|_| self.config.problems_folder.is_none());
                return Ok(around.find_map(of_folder).unwrap_or_else(|| self.opener.members(top)));
            }
            let (config, opener, is_foreign) = (&self.config, &self.opener, self.foreign_root().is_some());
            let listed = Listing { top, config, opener, is_foreign }.problems()?;
            // With no judge.toml, `cases` may as well be a folder of the problem that the current folder is.
            let is_part = self.config_file.is_none()
                && self.foreign_root().is_none()
                && !listed.iter().any(|problem| package::is_marked(&problem.path))
                && (package::is_of_other_judge(&self.here)
                    || (self.here.join("problem.toml").exists()
                        || misnamed::find(&self.here, "problem.toml").is_some())
                        && listed.iter().all(|problem| problem.path == *top));
            Ok(if is_part { vec![only(&self.here)] } else { listed })
        };
        // A lone problem of a file goes by the name of what holds it.
        let named = |it: Listed| {
            if it.name.is_empty() {
                Listed { name: problem_name(it.path.ancestors().find(|path| path.exists()).unwrap_or(&it.path)), ..it }
            } else {
                it
            }
        };
        let list = || list().map(|all: Vec<Listed>| all.into_iter().map(named).collect());
        self.listed.get_or_init(list).as_deref().map_err(Error::clone)
    }

    /// The folder or the zip of the one problem at `address`.
    pub fn path_of(&self, address: &str) -> Result<PathBuf> {
        Ok(self.locate(address)?.pop().map(|located| located.path).unwrap_or_default())
    }

    fn locate(&self, address: &str) -> Result<Vec<Located>> {
        // A fault in the folder of cases must not keep a problem elsewhere from opening.
        let listed = if address.contains('/') { self.listed().unwrap_or_default() } else { self.listed()? };
        let among = |listed| locating::locate(address, listed, &self.cases_folder(), &self.opener);
        among(listed).or_else(|error| if listed.is_empty() { among(self.listed_or_nearby()?) } else { Err(error) })
    }

    /// Whether `path` lasts only as long as this does.
    pub fn is_temporary(&self, path: &Path) -> bool {
        self.opener.scratch.holds(path)
    }

    fn request(&self) -> OpenRequest<'_> {
        let (project, scratch) = (&self.config, &self.opener.scratch);
        OpenRequest { project, nested_name: None, is_generating: self.is_generating, scratch }
    }

    fn open_one(&self, located: &Located) -> Result<Problem> {
        let problem = self.open_at(Some(located))?;
        if problem.cases.is_empty() && problem.suite.is_none() && !self.is_generating {
            if !problem.authoring.generation.cases.is_empty() {
                return Err(Error::in_file(
                    shown(&problem.location.folder),
                    "no cases yet; `judge generate` writes them",
                ));
            }
            return Err(Error::in_file(
                shown(&problem.location.folder),
                format!("no cases found; looked for {LAYOUTS}. If it is no problem, list it in `exclude`"),
            ));
        }
        Ok(problem)
    }

    /// With no address, a problem that is nothing but the project's settings.
    pub fn open_even_without_cases(&self, address: Option<&str>) -> Result<Problem> {
        match address.map(|address| self.locate(address)).transpose()?.as_deref() {
            Some([_, _, ..]) => {
                Err(Error::Input(format!("-p {} fits several problems; name one", address.unwrap_or_default())))
            }
            located => {
                let mut problem = self.open_at(located.and_then(<[Located]>::first))?;
                problem.warnings.splice(..0, self.warnings(&[&problem], false));
                Ok(problem)
            }
        }
    }

    fn open_at(&self, located: Option<&Located>) -> Result<Problem> {
        let mut problem = match located {
            Some(Located { name, path, .. }) => {
                let mut config = Cow::Borrowed(&self.config);
                // What its own project hides stays hidden, from whichever folder it is judged.
                for pattern in self.unread_config_around(path).and_then(|file| hidden_in(&file)).unwrap_or_default() {
                    config.to_mut().settings.hidden.get_or_insert_default().push(pattern);
                }
                let nested_name = name.contains('/').then_some(name.as_str());
                let request = OpenRequest { project: &config, nested_name, ..self.request() };
                Problem { name: name.clone(), ..self.opener.open(path, request)? }
            }
            None => native::of_settings(&self.cases_folder(), &self.config.settings)?,
        };
        let address = located.map_or("", |located| &located.address);
        if let Some(absent) = problem.building.libraries.iter().find(|folder| !folder.is_dir()) {
            return Err(Error::in_file(shown(absent), "there is no such folder; correct `libraries`"));
        }
        problem.location.address = address.to_owned();
        problem.languages = problem.conditions.language_table()?;
        if let Some((names, place)) = &problem.building.declared.languages {
            let ids = names.iter().map(|name| problem.languages.named(name).map(|language| language.id.clone()));
            let ids = ids.collect::<Result<_>>().map_err(|error| Error::Input(format!("{place}: {error}")))?;
            problem.building.restrictions.languages = Some(ids);
        }
        problem.limits = self.overrides.applied_to(problem.limits);
        if problem.policy.penalties.memory_errors.is_some()
            && problem.suite.as_ref().is_some_and(|suite| matches!(suite.runner, Runner::Steps(_)))
        {
            problem
                .warnings
                .push(format!("{}: memory errors are not looked for in tests that are shell commands", problem.name));
        }
        leave_out_companions(&mut problem);
        expected_names::infer(&mut problem)?;
        problem.setup = problem.setup.take().or_else(|| implied_setup::of_problem(&problem));
        let with_tables = problem.cases.iter_mut().filter(|case| !case.options.place.is_empty());
        let of_tests = problem.pending_marking.iter_mut().flat_map(|patterns| &mut patterns.test_limits);
        for own in with_tables.map(|case| Arc::make_mut(&mut case.options)).chain(of_tests.map(|(_, table)| table)) {
            own.time_limit.take_if(|_| self.overrides.time_limit.is_some());
            own.memory_limit.take_if(|_| self.overrides.memory_limit.is_some());
        }
        problem.authoring.timing.inferred_in_steps_of.take_if(|_| self.overrides.time_limit.is_some());
        if let Some(compare) = self.overrides.compare {
            if !problem.checking.has_one_output() {
                return Err(Error::Input(format!(
                    "--compare cannot judge {address}, which is interactive or multi-pass"
                )));
            }
            (problem.checking.compare, problem.checking.checker) = (compare, None);
            for case in problem.cases.iter_mut().filter(|case| case.options.compare.is_some()) {
                Arc::make_mut(&mut case.options).compare = None;
            }
        }
        Ok(problem)
    }
}

/// A schema or a scratch notebook that lies beside a solution is none itself.
fn leave_out_companions(problem: &mut Problem) {
    let (languages, all) = (&problem.languages, problem.authoring.solutions.clone());
    let has_database = problem.cases.iter().any(|case| case.options.database().is_some());
    let is_scripted = |path: &Path| languages.0.iter().any(|it| it.script.is_some() && it.takes(path));
    let is_beside_source =
        |path: &Path| all.iter().any(|other| other.path.parent() == path.parent() && languages.is_source(&other.path));
    problem.authoring.solutions.retain(|it| has_database || !(is_scripted(&it.path) && is_beside_source(&it.path)));
}

/// The `hidden` of another project's `judge.toml`. A mistake in its other keys must not show its hidden cases.
fn hidden_in(file: &Path) -> Option<Vec<Pattern>> {
    #[derive(serde::Deserialize)]
    struct Keys {
        hidden: Vec<Pattern>,
    }
    Some(ConfigFile::read(file).ok()?.parse::<Keys>().ok()?.hidden)
}
