//! The table of languages: the built-in rows with the user's changes, checked and ready to use.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use serde::Serialize;

use super::notebook;
use super::row::LanguageConfig;
use super::scripted::{self, Script};
use crate::base::regex;
use crate::model::{ByteSize, Error, Limits, Result};

static BUILT_IN: LazyLock<BTreeMap<String, LanguageConfig>> =
    LazyLock::new(|| toml::from_str(include_str!("languages.toml")).expect("the table is a constant"));

#[derive(Debug, Clone, Serialize)]
pub struct Language {
    pub id: String,
    pub row: LanguageConfig,
    /// The user gave it its extensions, so it wins a file that a built-in row could take too.
    is_preferred: bool,
    /// The judge's own script that runs it, if it is one of the [`scripted`] languages.
    pub script: Option<Script>,
}

#[derive(Debug, Clone, Default)]
pub struct Languages(pub Vec<Arc<Language>>);

/// How a problem's table differs from the built-in one.
#[derive(Default)]
pub struct LanguageChanges {
    pub rows: BTreeMap<String, LanguageConfig>,
    /// The time limit is the same for every language, unless `rows` gives one an allowance.
    pub has_exact_time: bool,
    pub avoids_fast_paths: bool,
}

impl Languages {
    pub fn new(changes: LanguageChanges) -> Result<Self> {
        // Whoever has written a whole row for a scripted language's files means that row alone.
        let is_replaced = |id: &str| {
            let file = Path::new("a").with_extension(Language::built_in(id).extensions().concat());
            let takes = |own: &LanguageConfig| Language { row: own.clone(), ..Language::unknown() }.takes(&file);
            scripted::script_of(id).is_some() && changes.rows.values().any(|own| own.run.is_some() && takes(own))
        };
        let mut built_in = BUILT_IN.clone();
        built_in.retain(|id, _| !is_replaced(id));
        let rows = LanguageConfig::merge(changes.rows.clone(), &built_in).into_iter();
        let is_preferred = |id: &str| changes.rows.get(id).is_some_and(|own| own.extensions.is_some());
        let language = |(id, row): (String, _)| {
            let script = scripted::script_of(&id).filter(|_| built_in.contains_key(&id));
            Language { is_preferred: is_preferred(&id), script, id, row }
        };
        let mut all: Vec<_> = rows.map(language).collect();
        all.iter().filter(|language| changes.rows.contains_key(&language.id)).try_for_each(Language::check)?;
        for language in &mut all {
            let own = changes.rows.get(&language.id);
            if changes.has_exact_time {
                language.row.time_factor = own.and_then(|own| own.time_factor);
                language.row.extra_time = own.and_then(|own| own.extra_time);
            }
            // Whoever writes a command means its flags, and may have chosen another tool.
            if let Some(own) = own.filter(|own| own.compile.is_some()) {
                language.row.fallback_flag.clone_from(&own.fallback_flag);
                language.row.class_archive = own.class_archive;
            }
            if let Some(own) = own.filter(|own| own.run.is_some()) {
                language.row.fork_server = own.fork_server;
            }
            if changes.avoids_fast_paths {
                language.row.turn_off_fast_paths();
            }
        }
        Ok(Self(all.into_iter().map(Arc::new).collect()))
    }

    /// Finds a language by its id, its name or one of its extensions.
    pub fn named(&self, wanted: &str) -> Result<&Arc<Language>> {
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

    /// The language that most of these files, each with its content, are written in. A scripted one comes last.
    pub fn guess(&self, files: &[(&Path, &[u8])]) -> Option<&Arc<Language>> {
        let fit = |language: &Language| {
            let own: Vec<_> = files.iter().filter(|(name, _)| language.takes(name)).collect();
            let exact = own.iter().filter(|(name, _)| language.takes_exactly(name)).count();
            let condition = if own.is_empty() { None } else { language.row.only_if.as_deref().and_then(regex) };
            let is_met = condition.as_ref().is_none_or(|regex| own.iter().any(|(_, text)| regex.is_match(text)));
            let rank = (language.script.is_none(), own.len(), exact, condition.is_some(), language.is_preferred);
            (is_met && !own.is_empty()).then_some(rank)
        };
        let fits = self.0.iter().filter_map(|language| Some((fit(language)?, language)));
        fits.max_by_key(|(fit, _)| *fit).map(|(_, language)| language)
    }

    /// Whether it is code wherever it lies, which a scripted language's file is not.
    pub fn is_source(&self, path: &Path) -> bool {
        self.0.iter().any(|language| language.script.is_none() && language.takes(path))
    }

    /// Whether it can be a program by itself.
    pub fn may_be_source(&self, path: &Path) -> bool {
        self.0.iter().any(|language| language.takes(path))
    }

    /// For a file of a build, where a notebook that is code has become a listing.
    pub fn is_built_source(&self, path: &Path, text: &[u8]) -> bool {
        self.is_source(path) || notebook::is_listing(path, text)
    }
}

fn tools_of(row: &LanguageConfig) -> [Option<&String>; 2] {
    [&row.compile, &row.run].map(|words| words.as_ref()?.first())
}

impl Language {
    /// A row as the judge comes with it, whatever the user has changed.
    pub fn built_in(id: &str) -> Self {
        Self { id: id.into(), row: BUILT_IN.get(id).cloned().unwrap_or_default(), is_preferred: false, script: None }
    }

    /// For a folder that brings its own `build` and `run` scripts, as ICPC packages allow.
    pub fn of_scripts() -> Self {
        let build = "if [ -e build ]; then chmod +x build && ./build || exit; fi; chmod +x run";
        let row = LanguageConfig {
            compile: Some(["sh", "-c", build].map(String::from).into()),
            run: Some(vec!["{dir}/run".into()]),
            ..LanguageConfig::default()
        };
        Self { id: "scripts".into(), row, is_preferred: false, script: None }
    }

    /// For a submission in no known language, whose problem says how to run it.
    pub fn unknown() -> Self {
        let row = LanguageConfig { name: Some(String::new()), ..LanguageConfig::default() };
        Self { id: "an unknown language".into(), row, is_preferred: false, script: None }
    }

    /// Whether running it starts the very file that was built, and no interpreter.
    pub fn is_native(&self) -> bool {
        self.run().first().is_some_and(|first| first.starts_with("{dir}/"))
    }

    /// Whether its commands leave it to the submission, as `make` does, which files are built.
    pub fn builds_whole_folder(&self) -> bool {
        let command = if self.compile().is_empty() { self.run() } else { self.compile() };
        !command.iter().any(|word| ["{sources}", "{package}", "{main}"].iter().any(|name| word.contains(name)))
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
        let patterns = [&row.only_if, &row.main, &row.file_name, &row.uncaught_exception];
        match patterns.into_iter().flatten().find(|key| regex(key).is_none()) {
            Some(pattern) => fault(format!("`{pattern}` is not a regular expression")),
            None => Ok(()),
        }
    }

    /// How to get the toolchain. The built-in advice does not install a tool that the user chose instead.
    pub fn install_advice(&self) -> Option<&str> {
        let is_stale = |own: &LanguageConfig| own.install == self.row.install && tools_of(own) != tools_of(&self.row);
        if BUILT_IN.get(&self.id).is_some_and(is_stale) { None } else { self.row.install.as_deref() }
    }

    /// The built-in C++ with another standard, and its usual one as the fallback. `None` for any other
    /// language, and if the user wrote the compile command.
    pub fn with_cpp_standard(&self, year: u8) -> Option<Self> {
        if self.id != "cpp" || self.row.compile != BUILT_IN["cpp"].compile {
            return None;
        }
        let (mut changed, wanted) = (self.clone(), format!("-std=gnu++{year:02}"));
        let flag =
            changed.row.compile.iter_mut().flatten().find(|word| word.starts_with("-std=") && **word != wanted)?;
        changed.row.fallback_flag = Some([wanted.clone(), std::mem::replace(flag, wanted)]);
        Some(changed)
    }

    /// The compile command, and then the one to try if that fails, with a line that says what was changed.
    pub fn compile_commands(&self) -> impl Iterator<Item = (Vec<String>, Option<String>)> {
        let second = self.row.fallback_flag.iter().filter_map(|[usual, other]| {
            let mut words = self.compile().to_vec();
            words.iter_mut().find(|word| *word == usual)?.clone_from(other);
            Some((words, Some(format!("note: built with {other}, since it does not compile with {usual}"))))
        });
        [(self.compile().to_vec(), None)].into_iter().chain(second)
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

    /// Whether it is the scripted language with this id.
    pub fn is_scripted(&self, id: &str) -> bool {
        self.script.is_some() && self.id == id
    }

    /// Whether it takes any sources of C or C++.
    pub fn is_c_like(&self) -> bool {
        let is_shared = |id| Self::built_in(id).extensions().iter().any(|end| self.extensions().contains(end));
        ["c", "cpp"].into_iter().any(is_shared)
    }

    /// Whether its commands name the JVM class that has a `main` method.
    pub fn starts_from_class(&self) -> bool {
        self.mentions("{class}")
    }

    /// Whether its commands name one source, from which the others are found.
    pub fn starts_from_file(&self) -> bool {
        self.mentions("{main}")
    }

    /// Whether its commands name only the sources beside the one to start from.
    pub fn builds_one_folder(&self) -> bool {
        self.mentions("{package}")
    }

    fn mentions(&self, placeholder: &str) -> bool {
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
        Languages::new(LanguageChanges::default()).unwrap().0.iter().try_for_each(|language| language.check()).unwrap();
    }

    #[test]
    fn the_guess_follows_extension_then_content() {
        let languages = Languages::new(LanguageChanges::default()).unwrap();
        let guess =
            |name: &str, text: &str| languages.guess(&[(name.as_ref(), text.as_bytes())]).map(|found| &*found.id);
        assert_eq!(guess("a.c", ""), Some("c"));
        assert_eq!(guess("a.C", ""), Some("cpp"));
        assert_eq!(guess("A.PY", ""), Some("python"));
        assert_eq!(guess("a.py", "#!/usr/bin/env pypy3\n"), Some("pypy"));
        assert_eq!(guess("a.txt", ""), None);
    }
}
