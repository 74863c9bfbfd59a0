//! What a build comes to, whichever tool it is for.

use std::path::{Path, PathBuf};

use crate::base::files::shown;
use crate::base::regex;
use crate::model::Error;
use crate::model::text::clipped;

/// Current compilers take no older one.
const OLDEST_JAVA: u32 = 8;

#[derive(Default)]
pub struct Build {
    pub file: PathBuf,
    /// Where the tests run. The other paths start here.
    pub folder: PathBuf,
    pub is_maven: bool,
    pub main_sources: Vec<PathBuf>,
    pub test_sources: Vec<PathBuf>,
    pub test_resources: Vec<PathBuf>,
    pub java_version: Option<u32>,
    pub keeps_parameter_names: bool,
    pub libraries: Vec<Library>,
    /// It takes jars from its own folder.
    pub has_own_jars: bool,
    /// Parts of a `pom.xml` that bear on what is fetched.
    pub(super) fetching_xml: String,
    /// Patterns in Surefire's notation. With none, every class is included.
    pub includes: Vec<String>,
    pub excludes: Vec<String>,
    /// Plugins that can fail the build after the tests.
    pub later_checks: Vec<String>,
}

pub struct Library {
    /// `GROUP:ARTIFACT`.
    pub name: String,
    /// In Maven's notation. It is empty if something else decides it.
    pub version: String,
    /// Further elements of its `<dependency>`.
    pub xml: String,
}

impl Build {
    pub(super) fn new(file: &Path, is_maven: bool) -> Self {
        Self {
            file: file.to_owned(),
            folder: file.parent().unwrap_or(file).to_owned(),
            is_maven,
            main_sources: vec!["src/main/java".into()],
            test_sources: vec!["src/test/java".into()],
            test_resources: vec!["src/test/resources".into()],
            ..Self::default()
        }
    }

    /// `deed` completes "the build ...".
    pub fn refusal(&self, deed: &str) -> Error {
        let cause = format!(
            "the build {}, and the judge only compiles Java and runs JUnit; take that out of your copy, or put a \
             problem.toml with [tests] beside it",
            clipped(deed.as_bytes(), 160)
        );
        Error::in_file(shown(&self.file), cause)
    }

    /// From text like `17`, `1.8` or `VERSION_1_8`. Returns whether it has one.
    pub(super) fn set_java_version(&mut self, text: &str) -> bool {
        let found = regex(r"(?:1[._])?(\d{1,3})").and_then(|number| number.captures(text.as_bytes()));
        let version = found.and_then(|found| str::from_utf8(&found[1]).ok()?.parse::<u32>().ok());
        self.java_version = version.map(|version| version.max(OLDEST_JAVA)).or(self.java_version);
        version.is_some()
    }

    /// Returns whether the compiler's options are all such as can be honoured, or change no result.
    pub(super) fn take_compiler_options<'a>(&mut self, mut options: impl Iterator<Item = &'a str>) -> bool {
        options.all(|option| {
            self.keeps_parameter_names |= option == "-parameters";
            fits(
                r"-Xlint.*|-Xdiags.*|-g(:.*)?|-parameters|-deprecation|-nowarn|-proc:none|-encoding|(?i:utf-?8)",
                option,
            )
        })
    }
}

/// Whether the tests' JVM does the same without this option.
pub fn is_idle_jvm_option(option: &str) -> bool {
    fits(
        r"-(ea|Xm[sx]\w+|Xshare:off|XX:\+EnableDynamicAgentLoading|D\w+\.encoding=(?i:utf-?8))|[@$]\{argLine\}",
        option,
    )
}

/// Whether `pattern` matches all of `text`.
pub fn fits(pattern: &str, text: &str) -> bool {
    regex(&format!(r"\A(?s:{pattern})\z")).is_some_and(|pattern| pattern.is_match(text.as_bytes()))
}

/// Replaces each `${name}` or `$name` for which there is a value, and then those in the values.
pub fn filled_in(text: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    const MAX_ROUNDS: usize = 100;
    const MAX_BYTES: usize = 10_000;
    let mut text = text.to_owned();
    let Some(variable) = regex(r"\$\{([\w.-]+)\}|\$(\w+)") else { return text };
    for _ in 0..MAX_ROUNDS {
        let known = variable
            .captures_iter(text.as_bytes())
            .find_map(|found| Some((found.get(0)?.range(), value_of(&text[found.get(1).or(found.get(2))?.range()])?)));
        let Some((place, value)) = known.filter(|_| text.len() < MAX_BYTES) else { break };
        text.replace_range(place, &value);
    }
    text
}
