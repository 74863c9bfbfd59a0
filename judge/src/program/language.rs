//! The table of languages: the built-in rows with the user's changes, checked and ready to use.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::toolchain::Fault;
use crate::model::{ByteSize, Error, Limits, Result};
use crate::problem::{LanguageConfig, Setup};

static BUILT_IN: LazyLock<BTreeMap<String, LanguageConfig>> =
    LazyLock::new(|| toml::from_str(include_str!("languages.toml")).expect("the table is a constant"));

#[derive(Debug, Clone)]
pub struct Language {
    pub id: String,
    pub row: LanguageConfig,
    /// The user gave it its extensions, so it wins a file that a built-in row could take too.
    is_preferred: bool,
}

pub struct Languages(pub Vec<Language>);

impl Languages {
    pub fn new(setup: &Setup) -> Result<Self> {
        let rows = LanguageConfig::merge(setup.languages.clone(), &BUILT_IN).into_iter();
        let is_preferred = |id: &str| setup.languages.get(id).is_some_and(|own| own.extensions.is_some());
        let mut all: Vec<_> = rows.map(|(id, row)| Language { is_preferred: is_preferred(&id), id, row }).collect();
        all.iter().filter(|language| setup.languages.contains_key(&language.id)).try_for_each(Language::check)?;
        for language in all.iter_mut().filter(|_| setup.has_exact_time) {
            let own = setup.languages.get(&language.id);
            language.row.time_factor = own.and_then(|own| own.time_factor);
            language.row.extra_time = own.and_then(|own| own.extra_time);
        }
        Ok(Self(all))
    }

    /// Finds a language by its id, its name or one of its extensions.
    pub fn named(&self, wanted: &str) -> Result<&Language> {
        let by_id = self.0.iter().find(|language| language.id.eq_ignore_ascii_case(wanted));
        let by_name = || self.0.iter().find(|language| language.name().eq_ignore_ascii_case(wanted));
        let by_extension = || self.guess(&[(Path::new(&format!("any.{wanted}")), &[])]);
        by_id
            .or_else(by_name)
            .or_else(by_extension)
            .ok_or_else(|| Error::Input(format!("there is no language `{wanted}`; the languages are: {}", self.ids())))
    }

    pub fn ids(&self) -> String {
        self.0.iter().map(|language| language.id.as_str()).collect::<Vec<_>>().join(", ")
    }

    /// The language that most of these files, each with its content, are written in.
    pub fn guess(&self, files: &[(&Path, &[u8])]) -> Option<&Language> {
        let fit = |language: &Language| {
            let own: Vec<_> = files.iter().filter(|(name, _)| language.takes(name)).collect();
            let exact = own.iter().filter(|(name, _)| language.takes_exactly(name)).count();
            let condition = if own.is_empty() { None } else { regex(&language.row.only_if) };
            let is_met = condition.as_ref().is_none_or(|regex| own.iter().any(|(_, text)| regex.is_match(text)));
            (is_met && !own.is_empty()).then_some((own.len(), exact, condition.is_some(), language.is_preferred))
        };
        let fits = self.0.iter().filter_map(|language| Some((fit(language)?, language)));
        fits.max_by_key(|(fit, _)| *fit).map(|(_, language)| language)
    }

    pub fn is_source(&self, path: &Path) -> bool {
        self.0.iter().any(|language| language.takes(path))
    }
}

/// Compiles one of a row's expressions, which [`Language::check`] has found to be sound.
pub fn regex(pattern: &Option<String>) -> Option<Regex> {
    regex::bytes::RegexBuilder::new(pattern.as_ref()?).unicode(false).build().ok()
}

fn tools_of(row: &LanguageConfig) -> [Option<&String>; 2] {
    [&row.compile, &row.run].map(|words| words.as_ref()?.first())
}

impl Language {
    /// For a folder that brings its own `build` and `run` scripts, as ICPC packages allow.
    pub(super) fn of_scripts() -> Self {
        let build = "if [ -e build ]; then chmod +x build && ./build || exit; fi; chmod +x run";
        let row = LanguageConfig {
            compile: Some(["sh", "-c", build].map(String::from).into()),
            run: Some(vec!["{dir}/run".into()]),
            ..LanguageConfig::default()
        };
        Self { id: "scripts".into(), row, is_preferred: false }
    }

    fn check(&self) -> Result<()> {
        let fault = |cause: String| Err(Error::Input(format!("[languages.{}] in the configuration: {cause}", self.id)));
        let row = &self.row;
        if self.extensions().is_empty() || self.run().is_empty() {
            return fault("a language needs `extensions` and `run`".into());
        }
        if row.time_factor.is_some_and(|factor| !(0.01..=100.0).contains(&factor)) {
            return fault("`time_factor` must be between 0.01 and 100".into());
        }
        match [&row.only_if, &row.main, &row.file_name].into_iter().find(|key| key.is_some() && regex(key).is_none()) {
            Some(Some(pattern)) => fault(format!("`{pattern}` is not a regular expression")),
            _ => Ok(()),
        }
    }

    /// What the user can do about `fault`.
    pub(super) fn remedy(&self, fault: &Fault) -> String {
        // The built-in advice does not install a tool that the user chose instead.
        let is_stale = |own: &LanguageConfig| own.install == self.row.install && tools_of(own) != tools_of(&self.row);
        let install = self.row.install.as_ref().filter(|_| !BUILT_IN.get(&self.id).is_some_and(is_stale));
        let how = install.map(|how| format!(" (on Debian or Ubuntu: {how})")).unwrap_or_default();
        let id = &self.id;
        match fault {
            Fault::Missing(_) => format!("install it{how}, or name another in [languages.{id}] in judge.toml"),
            Fault::Broken(_) => format!(
                "reinstall it{how}, correct [languages.{id}] in judge.toml, or list the folders that it needs \
                 under `read` in [sandbox]"
            ),
        }
    }

    pub(super) fn unusable(&self, fault: &Fault) -> Error {
        let (name, cause) = (self.name(), fault.to_string());
        Error::Judge(format!(
            "the {name} toolchain does not work: {}\nTo fix it, {}.",
            cause.trim_end(),
            self.remedy(fault)
        ))
    }

    pub fn name(&self) -> &str {
        self.row.name.as_deref().unwrap_or(&self.id)
    }

    pub fn extensions(&self) -> Vec<&str> {
        self.row.extensions.iter().flatten().map(|extension| extension.trim_start_matches('.')).collect()
    }

    pub fn compile(&self) -> &[String] {
        self.row.compile.as_deref().unwrap_or_default()
    }

    pub fn run(&self) -> &[String] {
        self.row.run.as_deref().unwrap_or_default()
    }

    /// Whether `path` has one of the extensions, as it is written or once in lower case.
    pub fn takes(&self, path: &Path) -> bool {
        self.takes_exactly(path) || self.takes_exactly(path.as_os_str().to_ascii_lowercase().as_ref())
    }

    pub fn takes_exactly(&self, path: &Path) -> bool {
        path.extension().is_some_and(|extension| self.extensions().iter().any(|own| extension == *own))
    }

    pub fn mentions(&self, placeholder: &str) -> bool {
        self.compile().iter().chain(self.run()).any(|word| word.contains(placeholder))
    }

    /// `limits` with this language's allowances.
    pub fn allow(&self, limits: Limits) -> Limits {
        let extra_time = self.row.extra_time.map(|time| time.0).unwrap_or_default();
        Limits {
            time: limits.time.mul_f64(self.row.time_factor.unwrap_or(1.0)) + extra_time,
            memory: ByteSize(limits.memory.0 + self.row.extra_memory.unwrap_or_default().0),
            ..limits
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_built_in_rows_are_sound() {
        toml::from_str::<BTreeMap<String, LanguageConfig>>(include_str!("languages.toml")).unwrap();
        Languages::new(&Setup::default()).unwrap().0.iter().try_for_each(Language::check).unwrap();
    }

    #[test]
    fn the_guess_follows_extension_then_content() {
        let languages = Languages::new(&Setup::default()).unwrap();
        let guess =
            |name: &str, text: &str| languages.guess(&[(name.as_ref(), text.as_bytes())]).map(|found| &*found.id);
        assert_eq!(guess("a.c", ""), Some("c"));
        assert_eq!(guess("a.C", ""), Some("cpp"));
        assert_eq!(guess("A.PY", ""), Some("python"));
        assert_eq!(guess("a.py", "#!/usr/bin/env pypy3\n"), Some("pypy"));
        assert_eq!(guess("a.txt", ""), None);
    }
}
