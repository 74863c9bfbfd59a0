//! Builds source code in the sandbox, or finds it built in the cache.

use std::fs;
use std::path::{Path, PathBuf};

use super::cache::Entry;
use super::sources::{Sources, main_class};
use super::surroundings::Surroundings;
use super::{Builder, Built, Language, Languages, Order, Program};
use crate::model::{Context, Error, Limits, Result, text};
use crate::problem::files::shown;
use crate::sandbox::{Data, Keep, Outcome};

/// Within a cache entry: the sources with what was built from them, and what the compiler said.
const PRODUCTS: &str = "files";
const COMPILER_OUTPUT: &str = "compiler-output";
const DIAGNOSTIC_LINES: usize = 40;

/// A language's commands, with the tools that they name found.
struct Commands {
    compile: Vec<String>,
    run: Vec<String>,
    version: String,
}

impl Builder<'_> {
    pub(super) fn compile(&self, path: &Path, order: Order) -> Result<Built> {
        let setup = &order.problem.setup;
        let languages = Languages::new(setup)?;
        let mut sources = Sources::read(path, order.is_trusted)?;
        let language = language_of(&sources, path, order, &languages)?;
        sources.tidy(language);

        let mut around = Surroundings::new(self, setup);
        let commands = self.commands(language, &languages, &mut around)?;
        let mut compiler_output = String::new();
        let program = match Placeholders::new(&sources, language) {
            Ok(mut placeholders) => {
                let compiler = around.program(placeholders.fill(&commands.compile), Some(language), None);
                let (entry, output) =
                    self.cached_build(&compiler, &commands.version, &sources, setup.compile_limits)?;
                compiler_output = output;
                entry.and_then(|entry| {
                    let products = entry.folder.join(PRODUCTS);
                    placeholders.point_at(&products, &sources, language)?;
                    around.grant(&products);
                    let argv = placeholders.fill(&commands.run);
                    if !argv.first().is_some_and(|first| Path::new(first).exists()) {
                        return Err("compiling made no program to run".to_owned());
                    }
                    Ok(around.program(argv, Some(language), Some(entry)))
                })
            }
            Err(reason) => Err(reason),
        };
        Ok(Built { program, language: language.name().to_owned(), toolchain: commands.version, compiler_output })
    }

    fn commands(&self, language: &Language, languages: &Languages, around: &mut Surroundings) -> Result<Commands> {
        let missing = |tool: &str| {
            let how =
                language.row.install.as_ref().map(|how| format!(" (on Debian or Ubuntu: {how})")).unwrap_or_default();
            Error::Judge(format!(
                "{} needs `{tool}`, which is missing or does not work; install it{how}, or set [languages.{}] in judge.toml",
                language.name(),
                language.id
            ))
        };
        let mut resolve = |words: &[String]| {
            let mut words = words.to_vec();
            if let Some(first) = words.first_mut().filter(|first| !first.starts_with(['{', '.'])) {
                let tool = self.toolchains.locate(first, languages).ok_or_else(|| missing(first))?;
                around.add_tool(&tool);
                *first = tool.to_string_lossy().into_owned();
            }
            Ok(words)
        };
        let (compile, run) = (resolve(language.compile())?, resolve(language.run())?);
        around.add_files_of(language);

        // A row whose compiler was changed still has the built-in `version`; ask the new one.
        let version = match (language.row.version.as_deref(), compile.first().or(run.first())) {
            (Some([named, arguments @ ..]), Some(used)) => {
                let is_used = [language.compile(), language.run()].iter().any(|words| words.first() == Some(named));
                let tool = if is_used { self.toolchains.locate(named, languages) } else { Some(used.into()) };
                let version = tool.and_then(|tool| self.toolchains.version(&tool, arguments));
                version.or((!is_used).then(String::new)).ok_or_else(|| missing(named))?
            }
            _ => String::new(),
        };
        Ok(Commands { compile, run, version })
    }

    /// Returns the entry, or why the sources do not compile, with the compiler's output.
    fn cached_build(
        &self,
        compiler: &Program,
        version: &str,
        sources: &Sources,
        limits: Limits,
    ) -> Result<(Result<Entry, String>, String)> {
        let mut hasher = blake3::Hasher::new();
        let changed = compiler.argv.first().and_then(|tool| fs::metadata(tool).and_then(|found| found.modified()).ok());
        let settings =
            (&compiler.argv, compiler.language.as_ref().map(|language| &language.row.env), version, changed, limits);
        hasher.update(format!("{} {settings:?}\n", env!("CARGO_PKG_VERSION")).as_bytes());
        sources.hash_into(&mut hasher);
        let key = hasher.finalize();
        if let Some(entry) = self.cache.get(key) {
            let output = fs::read_to_string(entry.folder.join(COMPILER_OUTPUT)).unwrap_or_default();
            return Ok((Ok(entry), output));
        }

        let cannot_write =
            format!("write to the build cache in {} (set XDG_CACHE_HOME to move it)", self.cache.folder().display());
        let draft = self.cache.draft().cannot(&cannot_write)?;
        let products = draft.folder.join(PRODUCTS);
        let mut output = String::new();
        write_sources(sources, &products).cannot(&cannot_write)?;
        if !compiler.argv.is_empty() {
            let mut request = compiler.request(limits);
            request.quota = limits.into();
            request.files = vec![(PathBuf::new(), Data::file(&products))];
            request.keep = Some(Keep { part: PathBuf::new(), into: products.clone() });
            let outcome = self.sandbox.run(&request, &Data::EMPTY)?;
            output = diagnostics(&outcome);
            if outcome.exit_code() != Some(0) {
                return Ok((Err(format!("the compiler {}", outcome.describe(limits))), output));
            }
            // The scratch folder was the compiler's home, so its own caches are among the products.
            _ = fs::remove_dir_all(products.join(".cache"));
        }
        fs::write(draft.folder.join(COMPILER_OUTPUT), &output).cannot(&cannot_write)?;
        Ok((Ok(self.cache.commit(draft, key)), output))
    }
}

pub fn language_of<'a>(sources: &Sources, path: &Path, order: Order, languages: &'a Languages) -> Result<&'a Language> {
    match order.language {
        Some(name) => languages.named(name),
        None => languages.guess(&sources.listed()).ok_or_else(|| {
            let advice = format!("cannot tell what language this is; name one with --language: {}", languages.ids());
            Error::in_file(shown(path), advice)
        }),
    }
}

fn write_sources(sources: &Sources, folder: &Path) -> std::io::Result<()> {
    sources.0.iter().try_for_each(|(name, content)| {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, content)
    })
}

/// The first errors are the ones that matter; the rest usually follow from them.
fn diagnostics(outcome: &Outcome) -> String {
    let printed = [outcome.stdout.start(8 << 10).unwrap_or_default(), outcome.stderr.head.clone()].concat();
    let shown = text::head(printed.trim_ascii_end(), DIAGNOSTIC_LINES);
    match shown.strip_suffix("\n…") {
        Some(start) => format!("{start}\n… (cut: only the first {DIAGNOSTIC_LINES} lines are shown)"),
        None if outcome.stderr.head != outcome.stderr.tail => format!("{shown}\n… (cut: only the start is shown)"),
        None => shown,
    }
}

/// The values of `{sources}`, `{main}`, `{class}` and `{dir}`.
struct Placeholders {
    sources: Vec<String>,
    words: [(&'static str, String); 3],
}

impl Placeholders {
    fn new(sources: &Sources, language: &Language) -> Result<Self, String> {
        // The prefix keeps a name like `-o.c` from acting as a flag.
        let word = |name: &PathBuf| format!("./{}", name.display());
        let all: Vec<_> = sources.in_language(language).map(word).collect();
        if all.is_empty() {
            return Err(format!("there is no {} source file", language.name()));
        }
        let main = if language.mentions("{main}") { word(sources.main_file(language)?) } else { String::new() };
        Ok(Self { sources: all, words: [("{dir}", ".".into()), ("{class}", String::new()), ("{main}", main)] })
    }

    fn point_at(&mut self, products: &Path, sources: &Sources, language: &Language) -> Result<(), String> {
        let [(_, folder), (_, class), _] = &mut self.words;
        *folder = products.to_string_lossy().into_owned();
        if language.mentions("{class}") {
            *class =
                main_class(products, sources).ok_or("no class has a `public static void main(String[])` method")?;
        }
        Ok(())
    }

    fn fill(&self, words: &[String]) -> Vec<String> {
        let fill = |word: &String| match word.as_str() {
            "{sources}" => self.sources.clone(),
            _ => vec![
                self.words
                    .iter()
                    .fold(word.clone(), |word, (name, value)| word.replace(name, value))
                    .replace("/./", "/"),
            ],
        };
        words.iter().flat_map(fill).collect()
    }
}
