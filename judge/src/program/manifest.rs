//! Everything that decides what a program is and what it can see. Programs are made from this alone.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use bstr::ByteSlice;
use serde::{Serialize, Serializer};

use super::environment::Environment;
use super::shared_code::{self, SharedCode};
use super::sources::Sources;
use crate::base::files;
use crate::identity::{Digest, Tracked};
use crate::language::{Language, notebook};
use crate::model::{Limits, SourceLine, SourceText, text};
use crate::problem::{Problem, Source};

/// The version of the judge's own rules. Raise it with any change that could give the same inputs another build or
/// verdict: all that was cached or recorded under the old number is then made again.
pub const RULES: u32 = 4;

/// A program before any machine is involved. Its encoding holds no path outside the program.
#[derive(Serialize)]
pub enum Code {
    Sources(Box<Recipe>),
    Command(Box<CommandLine>),
    /// The problem's restrictions turn it away, or a file that it requires is absent.
    Refused {
        language: String,
        reason: String,
    },
}

impl Code {
    pub fn language(&self) -> Option<&Language> {
        self.recipe().map(|recipe| &*recipe.language)
    }

    /// Its files, each with whether it is the submission's own.
    pub fn files(&self) -> impl Iterator<Item = (&Path, &[u8], bool)> {
        self.recipe().into_iter().flat_map(|recipe| {
            recipe
                .sources
                .0
                .iter()
                .map(|(name, text)| (name.as_path(), text.as_slice(), !recipe.supplied.contains(name)))
        })
    }

    /// Whether `file` is the submission's own. It may have been left beside the sources, for them to include.
    pub fn is_own(&self, file: &str) -> bool {
        self.text_of(file).is_some() && self.recipe().is_some_and(|recipe| !recipe.supplied.contains(Path::new(file)))
    }

    /// Its text is empty if there is no such line.
    pub fn line(&self, file: &str, line: usize) -> SourceLine {
        let found = self.text_of(file).zip(line.checked_sub(1)).and_then(|(text, index)| text.lines().nth(index));
        let shown = |bytes: &[u8]| text::clipped(bytes, text::LINE_WIDTH);
        let listing = self.text_of(file).filter(|text| notebook::is_listing(file.as_ref(), text));
        let cell = listing.and_then(|text| notebook::cell_at(text, line)).map(|cell| format!("    # in {cell}"));
        let text = shown(found.unwrap_or_default().trim()) + &cell.unwrap_or_default();
        SourceLine { file: shown(file.as_bytes()), line, text }
    }

    /// The line of the submission's own file that a tool calls `path`: by a longer path, or by its name alone.
    pub fn own_line(&self, path: &str, line: usize) -> Option<SourceLine> {
        let starts = [0].into_iter().chain(path.match_indices(['/', ' ']).map(|(at, _)| at + 1));
        let by_end = starts.map(|at| path[at..].trim_start_matches("./")).find(|end| self.is_own(end));
        let by_name = || self.files().find(|(name, _, is_own)| *is_own && name.ends_with(path))?.0.to_str();
        let is_library =
            ["/usr/", "/rustc/", "/lib/python", "site-packages/", "../../"].iter().any(|part| path.contains(part));
        Some(self.line(by_end.or_else(by_name).filter(|_| !is_library)?, line))
    }

    pub fn digest_of_own_files(&self) -> Digest {
        let own = self.files().filter(|(.., is_own)| *is_own);
        Digest::of(&Vec::from_iter(own.map(|(name, content, _)| (name, Digest::of_bytes(content)))))
    }

    /// Its own sources, as many as are worth showing or as a marker may read. Those in `first` come first.
    pub fn own_sources(&self, problem: &Problem, first: impl Fn(&str) -> bool) -> Vec<SourceText> {
        let is_code = |name, text| self.is_source(name, text, problem) || files::is_header(name);
        let mut own: Vec<_> = self.files().filter(|(name, text, is_own)| *is_own && is_code(name, text)).collect();
        own.sort_by_key(|(name, ..)| !first(&name.to_string_lossy()));
        let mut room: usize = if problem.policy.rubric.0.is_empty() { 64 << 10 } else { 1 << 20 };
        own.retain(|(_, text, _)| room.checked_sub(text.len() + 64).map(|left| room = left).is_some());
        let shown = |(name, code, _): (&Path, &[u8], _)| SourceText {
            file: text::visible(name.as_os_str().as_encoded_bytes()),
            text: text::visible_lines(code),
        };
        own.into_iter().map(shown).collect()
    }

    /// Whether one of its files is code, and not data.
    pub fn is_source(&self, name: &Path, text: &[u8], problem: &Problem) -> bool {
        problem.languages.is_built_source(name, text) || self.recipe().is_some_and(|it| it.language.takes(name))
    }

    fn text_of(&self, file: &str) -> Option<&[u8]> {
        let Recipe { sources, resources, .. } = self.recipe()?;
        sources.0.get(Path::new(file)).or(resources.0.get(Path::new(file))).map(Vec::as_slice)
    }

    fn recipe(&self) -> Option<&Recipe> {
        match self {
            Self::Sources(recipe) => Some(recipe),
            _ => None,
        }
    }

    /// The same program, with other contents for one of its files.
    pub fn with_file(&self, name: &Path, content: Vec<u8>) -> Option<Self> {
        let mut recipe = self.recipe()?.clone();
        *recipe.sources.0.get_mut(name)? = content;
        Some(Self::Sources(Box::new(recipe)))
    }

    /// The files that it takes along from libraries, and from the folders around it.
    pub fn shared_files(&self) -> &[PathBuf] {
        self.recipe().map_or(&[], |recipe| &recipe.shared.origins)
    }

    /// If it was read from `source`, and has failed with the words `said` for want of a neighbouring file, what to do.
    pub fn advice_on_neighbour(&self, source: &Source, said: &str, problem: &Problem) -> Option<String> {
        let (Source::Path(path), Recipe { sources, resources, shared, .. }) = (source, self.recipe()?) else {
            return None;
        };
        let is_taken = |name: &Path| [sources, resources, &shared.files].iter().any(|all| all.0.contains_key(name));
        shared_code::left_behind(path, is_taken, said, problem)
    }

    pub fn notes(&self) -> &[String] {
        self.recipe().map_or(&[], |recipe| &recipe.notes)
    }
}

/// Sources, with all that decides how they are built.
#[derive(Clone, Serialize)]
pub struct Recipe {
    pub sources: Sources,
    /// Files that lie beside the sources, and are compiled only where those include them.
    pub resources: Sources,
    /// What it takes along from libraries, and from the folders around it.
    pub shared: SharedCode,
    /// The files and folders of the build that each run finds in its working folder. An empty path is the whole build.
    pub working_files: Vec<PathBuf>,
    /// The sources that are the problem's or the judge's, and not the submission's own.
    pub supplied: BTreeSet<PathBuf>,
    /// The included files that had constants filled in.
    pub filled_in: Vec<PathBuf>,
    /// If the sources do not compile, they are tried again with those of the resources that are in their language.
    pub has_spare_sources: bool,
    /// This and `run` replace the language's commands.
    pub build: Option<Vec<String>>,
    pub run: Option<Vec<String>>,
    /// A build whose `~/.cache` this one starts with, in place of the language's, and what to say if that fails.
    pub warm_up: Option<Box<(Recipe, String)>>,
    /// False if there need be no one program to run, as when every case has a shell line of its own.
    pub needs_program: bool,
    /// How the files were chosen.
    #[serde(skip)]
    pub notes: Vec<String>,
    /// The file to start from, if that is settled.
    pub entry: Option<PathBuf>,
    pub language: Arc<Language>,
    pub limits: Limits,
    pub purpose: Purpose,
}

impl Recipe {
    /// Nothing but the sources.
    pub fn new(sources: Sources, language: Arc<Language>, limits: Limits, purpose: Purpose) -> Self {
        Self {
            sources,
            resources: Sources::default(),
            shared: SharedCode::default(),
            working_files: Vec::new(),
            supplied: BTreeSet::new(),
            filled_in: Vec::new(),
            has_spare_sources: false,
            build: None,
            run: None,
            warm_up: None,
            needs_program: purpose != Purpose::WarmUp,
            notes: Vec::new(),
            entry: None,
            language,
            limits,
            purpose,
        }
    }

    /// Whether its commands are a test framework's, which the user has never seen.
    pub fn has_framework(&self) -> bool {
        self.purpose == Purpose::Suite && self.run.is_some()
    }

    /// The language, with the commands that replace its own.
    pub fn commands(&self) -> Cow<'_, Language> {
        let mut language = Cow::Borrowed(&*self.language);
        if let Some(build) = &self.build {
            let row = &mut language.to_mut().row;
            (row.compile, row.fallback_flag) = (Some(build.clone()), None);
        }
        if let Some(run) = &self.run {
            language.to_mut().row.run = Some(run.clone());
        }
        language
    }

    /// The recipe to try if this one does not compile, with the names of the sources that it adds.
    pub fn with_spare_sources(&self) -> Option<(Self, Vec<String>)> {
        let is_spare = |name: &&PathBuf| self.language.takes(name) && !self.sources.0.contains_key(*name);
        let spare: Vec<_> = self.resources.0.keys().filter(is_spare).filter(|_| self.has_spare_sources).collect();
        if spare.is_empty() {
            return None;
        }
        let mut recipe = Self { has_spare_sources: false, ..self.clone() };
        recipe
            .sources
            .0
            .extend(spare.iter().filter_map(|name| recipe.resources.0.remove_entry(*name)).collect::<Vec<_>>());
        recipe.sources.tidy(&self.language, &mut recipe.entry);
        Some((recipe, spare.iter().map(|name| name.display().to_string()).collect()))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub enum Purpose {
    Program,
    /// A submission with a suite of tests, which has a self-test of its own.
    Suite,
    /// Is never cached, since a cached build shows only that the toolchain used to work.
    SelfTest,
    /// Prepares for other builds, so it keeps the compiler's own cache.
    WarmUp,
}

/// A program that the judge does not compile.
#[derive(Serialize)]
pub struct CommandLine {
    /// As they were written.
    pub words: Vec<String>,
    /// The files that the words name.
    pub files: Vec<Tracked>,
    /// The language whose interpreter the words start, if they start one.
    pub interpreter_of: Option<Arc<Language>>,
    /// The words with their paths made absolute.
    #[serde(skip)]
    pub argv: Vec<String>,
    /// Those of `files` that the program may read.
    #[serde(skip)]
    pub readable: Vec<PathBuf>,
    /// It is encoded as a part of the [`ProgramManifest`].
    #[serde(skip)]
    pub environment: Arc<Environment>,
}

pub struct ProgramManifest {
    pub code: Arc<Code>,
    pub(super) environment: Arc<Environment>,
    digest: OnceLock<Digest>,
}

impl ProgramManifest {
    pub(super) fn new(code: Arc<Code>, environment: Arc<Environment>) -> Arc<Self> {
        Arc::new(Self { code, environment, digest: OnceLock::new() })
    }

    pub(super) fn of_recipe(recipe: Recipe, environment: &Arc<Environment>) -> Arc<Self> {
        Self::new(Arc::new(Code::Sources(Box::new(recipe))), Arc::clone(environment))
    }

    pub fn digest(&self) -> Digest {
        let Self { code, environment, digest } = self;
        *digest.get_or_init(|| Digest::of(&(RULES, code, environment)))
    }

    pub fn language(&self) -> Option<&Language> {
        self.code.language()
    }

    /// The files that the program reads from where the user keeps them.
    pub fn tracked_files(&self) -> &[Tracked] {
        match &*self.code {
            Code::Command(command) => &command.files,
            _ => &[],
        }
    }
}

impl Serialize for ProgramManifest {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self.digest().serialize(out)
    }
}
