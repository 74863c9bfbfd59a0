//! Reads `judge.toml` into a [`ProjectConfig`], and a `problem.toml` over that into a [`ProblemConfig`].

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::file::{ConfigFile, unknown_key};
use super::generate_table::GenerateTable;
use super::keys::{ProblemKeys, ProjectKeys, SharedKeys};
use super::settings::ProblemSettings;
use super::solution_table::SolutionTable;
use super::{case_table, misplaced_keys};
use crate::model::{Error, Pattern, Result};
use crate::problem::CaseOptions;

/// What `judge.toml` comes to.
#[derive(Debug, Clone, Default)]
pub struct ProjectConfig {
    pub keys: ProjectKeys,
    pub problems_folder: Option<PathBuf>,
    /// For each problem that does not override them.
    pub settings: ProblemSettings,
    pub written_keys: WrittenKeys,
    pub warnings: Vec<String>,
}

/// What a `problem.toml` and its project's `judge.toml` come to.
#[derive(Debug, Default)]
pub struct ProblemConfig {
    pub settings: ProblemSettings,
    pub cases_folder: Option<PathBuf>,
    pub exclude: Vec<Pattern>,
    /// The part of `hidden` that is the problem's own, and not the project's.
    pub own_hidden: Vec<Pattern>,
    pub case_tables: Vec<(String, CaseOptions)>,
    pub generate_tables: Vec<GenerateTable>,
    pub solution_tables: Vec<SolutionTable>,
    pub written_keys: WrittenKeys,
    pub warnings: Vec<String>,
}

/// The shared keys that one file has, and those of its `[penalties]`, like `penalties.late`.
#[derive(Debug, Clone, Default)]
pub struct WrittenKeys(pub Vec<String>);

impl WrittenKeys {
    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|own| own == key)
    }
}

impl ProjectConfig {
    pub fn new(file: &ConfigFile) -> Result<Self> {
        let Parsed::<ProjectKeys> { own, shared, of_other_file, written_keys, warnings } = Parsed::new(file)?;
        let is_empty = |value: &DeValue| {
            value.as_table().is_some_and(DeTable::is_empty) || value.as_array().is_some_and(|all| all.is_empty())
        };
        if let Some((key, _)) = of_other_file.iter().find(|(_, value)| !is_empty(value.get_ref())) {
            let advice = "belongs to one problem; move it to a problem.toml in that problem's folder";
            return Err(file.error_at(key, format!("`{key}` {advice}")));
        }
        let (problems_folder, settings) =
            (own.cases.as_deref().map(|path| file.absolute(path)), ProblemSettings::default().with(shared, file)?);
        Ok(Self { keys: own, problems_folder, settings, written_keys, warnings })
    }

    /// `path` is absolute.
    pub fn read(path: &Path) -> Result<Self> {
        Self::new(&ConfigFile::read(path)?)
    }
}

impl ProblemConfig {
    pub fn new(file: &ConfigFile, project: &ProjectConfig) -> Result<Self> {
        let Parsed::<ProblemKeys> { own, shared, of_other_file, written_keys, mut warnings } = Parsed::new(file)?;
        for key in of_other_file.keys() {
            warnings.push(format!("{}: `{key}` has no effect here; it belongs in judge.toml", file.name()));
        }
        let own_hidden = shared.hidden.clone().unwrap_or_default();
        let mut settings = project.settings.clone().with(shared, file)?;
        // The project's table may only hold defaults, for the problems that have their own.
        settings.tests = settings.tests.filter(|table| written_keys.has("tests") || table.is_complete());
        let case = |(name, table): (String, _)| case_table::options_of(&name, table, file).map(|it| (name, it));
        let solution = |(name, table)| SolutionTable::new(name, table, file);
        Ok(Self {
            settings,
            cases_folder: own.cases.map(|path| file.absolute(&path)),
            exclude: own.exclude,
            own_hidden,
            case_tables: own.case.into_iter().map(case).collect::<Result<_>>()?,
            generate_tables: own.generate.into_iter().map(|table| GenerateTable::new(table, file)).collect(),
            solution_tables: own.solutions.into_iter().map(solution).collect::<Result<_>>()?,
            written_keys,
            warnings,
        })
    }
}

/// A file's keys, sorted by the type that has them. Serde's `flatten` would lose their lines.
struct Parsed<'a, Own> {
    own: Own,
    shared: SharedKeys,
    of_other_file: DeTable<'a>,
    written_keys: WrittenKeys,
    warnings: Vec<String>,
}

impl<'a, Own: DeserializeOwned> Parsed<'a, Own> {
    fn new(file: &'a ConfigFile) -> Result<Self> {
        let mut rest = file.table()?;
        let remarks = misplaced_keys::in_open_tables(&rest);
        let warnings: Vec<_> = remarks.iter().map(|remark| format!("{}: {remark}", file.name())).collect();
        // A misplaced key often explains the error.
        let explained = |error: Error| Error::Input([&[error.to_string()], &warnings[..]].concat().join("\n"));
        let known = misplaced_keys::top_keys();
        if let Some(key) = rest.keys().find(|key| !known.iter().any(|own| own == key.get_ref())) {
            let cause = unknown_key(key.get_ref(), known.iter().map(String::as_str), misplaced_keys::advice);
            return Err(explained(file.error_at(key, cause)));
        }
        let (own, shared) = (take_keys_of::<Own>(&mut rest), take_keys_of::<SharedKeys>(&mut rest));
        let penalties = shared.get("penalties").and_then(|table| table.get_ref().as_table());
        let of_penalties = penalties.into_iter().flat_map(DeTable::keys).map(|key| format!("penalties.{key}"));
        Ok(Self {
            written_keys: WrittenKeys(shared.keys().map(ToString::to_string).chain(of_penalties).collect()),
            own: file.deserialize(own, misplaced_keys::advice).map_err(explained)?,
            shared: file.deserialize(shared, misplaced_keys::advice).map_err(explained)?,
            of_other_file: rest,
            warnings,
        })
    }
}

fn take_keys_of<'a, T: DeserializeOwned>(table: &mut DeTable<'a>) -> DeTable<'a> {
    misplaced_keys::keys_of::<T>().iter().filter_map(|key| table.remove_entry(key.as_str())).collect()
}

/// For samples, which may be of either file, and name files that do not exist.
#[cfg(test)]
pub fn check_keys(file: &ConfigFile) -> Result<()> {
    Parsed::<ProjectKeys>::new(file).and(Parsed::<ProblemKeys>::new(file)).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(project: &str, problem: &str) -> Result<ProblemConfig> {
        let project = ProjectConfig::new(&ConfigFile::new("/p/judge.toml".as_ref(), project))?;
        ProblemConfig::new(&ConfigFile::new("/p/a/problem.toml".as_ref(), problem), &project)
    }

    #[test]
    fn a_mistake_gets_its_file_line_and_fix() {
        for (project, problem, message) in [
            ("\n[[generate]]", "", "judge.toml:2: `generate` belongs to one problem"),
            ("\n[solutions.a]", "", "judge.toml:2: `solutions` belongs to one problem"),
            ("\ncache_sise = 1", "", "judge.toml:2: unknown key `cache_sise`; the nearest known key is `cache_size`"),
            ("\ncache_size = 'big'", "", "judge.toml:2: `big` is not a size"),
            (
                "[sandbox]\nproblems = []",
                "",
                "judge.toml:2: unknown key `problems` in this place; it belongs at the top",
            ),
            ("", "\n[solution.a]", "problem.toml:2: unknown key `solution`; the nearest known key is `solutions`"),
            ("", "\nraw = 5", "problem.toml:2: invalid type"),
        ] {
            let error = read(project, problem).unwrap_err().to_string();
            assert!(error.contains(message), "{error}");
        }
    }

    #[test]
    fn a_key_of_the_other_file_opens_if_nothing_is_lost() {
        let config = read("generate = []\n[case]\n[solutions]", "cache_size = 1").unwrap();
        assert_eq!(config.warnings, ["/p/a/problem.toml: `cache_size` has no effect here; it belongs in judge.toml"]);
    }

    #[test]
    fn lists_add_up_and_paths_start_at_their_own_file() {
        let keys = |value| format!("libraries = ['lib']\nexclude = ['x']\n[sandbox]\nenv = ['A={value}']");
        let config = read(&format!("cases = 'all'\ninclude = ['a.h']\n{}", keys(1)), &keys(2)).unwrap();
        assert_eq!(config.settings.libraries, ["/p/a/lib", "/p/lib"].map(PathBuf::from));
        assert_eq!(config.settings.include, [PathBuf::from("/p/a.h")]);
        assert_eq!(config.settings.conditions().sandbox.env, ["A=1", "A=2"]);
        assert_eq!((config.cases_folder, config.exclude.len()), (None, 1));
    }
}
