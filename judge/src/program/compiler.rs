//! Builds source code in the sandbox, or finds it built in the cache.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::cache::{Cache, CacheEntry};
use super::environment::Environment;
use super::launcher::Launcher;
use super::manifest::{ProgramManifest, Purpose, Recipe};
use super::placeholders::Placeholders;
use super::reusable::Reusable;
use super::runnable::{Built, Program};
use super::sources::Sources;
use super::warm_compiler;
use super::{go_module, retry};
use crate::base::host::is_executable;
use crate::model::{Context, Error, Result, text};
use crate::sandbox::{Data, Keep, Outcome, Sandbox};

/// Within a cache entry: the sources with what was built from them, and what the compiler said.
pub const PRODUCTS: &str = "files";
const COMPILER_OUTPUT: &str = "compiler-output";
/// The scratch folder is the compiler's home, so its own cache is among the products.
pub const COMPILER_CACHE: &str = ".cache";
const DIAGNOSTIC_LINES: usize = 40;
/// An ELF file's type is in the last two of this many bytes.
const ELF_START_BYTES: usize = 18;
const ELF_OBJECT: [u8; 2] = [1, 0];

/// One build.
pub struct Compilation<'a> {
    pub sandbox: &'a Sandbox,
    pub cache: &'a Cache,
    pub manifest: &'a Arc<ProgramManifest>,
    /// The manifest's code.
    pub recipe: &'a Recipe,
    /// Called only if the compiler has to run.
    pub reusable: &'a dyn Fn() -> Result<Reusable>,
    /// Stands in for the given command, if it can.
    pub warm_compiler: &'a dyn Fn(&[String]) -> Option<warm_compiler::Compiled>,
    /// A folder that makes the program start sooner, and the options that point its runtime there.
    pub start_up_files: &'a dyn Fn() -> Option<(PathBuf, Vec<String>)>,
}

/// The entry, or why the sources do not compile, and what the compiler said.
type Compiled = (Result<CacheEntry, String>, String);

impl Compilation<'_> {
    pub fn finish(&self) -> Result<Built> {
        let Recipe { sources, language, entry, .. } = self.recipe;
        let (program, compiler_output) = match Placeholders::new(sources, &self.recipe.commands(), entry.as_deref()) {
            Ok(placeholders) => {
                let (build, output) =
                    retry::with_retries(&self.sandbox.cancel, || self.find_or_compile(&placeholders))?;
                (build.and_then(|build| self.program(build, placeholders)), output)
            }
            Err(reason) => (Err(reason), String::new()),
        };
        let toolchain = self.environment().version.clone();
        Ok(Built { program, language: language.name().to_owned(), toolchain, compiler_output })
    }

    fn environment(&self) -> &Environment {
        &self.manifest.environment
    }

    fn program(&self, build: CacheEntry, mut placeholders: Placeholders) -> Result<Program, String> {
        let Recipe { sources, entry, needs_program, .. } = self.recipe;
        let (language, products) = (self.recipe.commands(), build.folder.join(PRODUCTS));
        let found_class = placeholders.point_at(&products, sources, &language, entry.as_deref());
        if *needs_program {
            found_class?;
        }
        let mut argv = placeholders.fill(&self.environment().with_real_tool(language.run()));
        let is_own = self.recipe.run.is_none() && self.recipe.build.is_none();
        let own_command = if is_own { Some(argv.clone()) } else { self.own_command(&products) };
        let is_there = |first: &String| {
            is_executable(&products.join(first))
                || (own_command.is_some() && first.starts_with("./") && self.recipe.run.is_some())
        };
        if *needs_program && !argv.first().is_some_and(is_there) {
            return Err(match (&self.recipe.run, &self.recipe.build) {
                (Some(run), _) => format!("after the build there is no executable {} to run", text::visible(&run[0])),
                (None, Some(_)) => {
                    "the build made no file `program`, and [submission] has no `run` to name another".into()
                }
                (None, None) => "compiling made no program to run".into(),
            });
        }
        // The kernel would refuse to start these, which would pass for the judge's failure.
        let built =
            argv.first().map(|first| products.join(first)).filter(|file| !is_own && file.starts_with(&products));
        match built.and_then(|file| Data::file(file).start(ELF_START_BYTES).ok()) {
            Some(start) if start.starts_with(b"\x7fELF") && start.ends_with(&ELF_OBJECT) => {
                return Err("the build made an object file, not a program; link it without `-c`".into());
            }
            Some(start) if !start.starts_with(b"#!") && !start.contains(&0) => argv.insert(0, "/bin/sh".into()),
            _ => {}
        }
        let typed = match &self.recipe.run {
            Some(run) => placeholders.as_typed(run),
            None if language.is_native() => vec![format!("./{}", self.program_name())],
            None => {
                let names_program = |word: &&String| word.contains("{main}") || word.contains("{class}");
                let words = language.run().iter().take(1).chain(language.run().iter().filter(names_program));
                placeholders.as_typed(&words.cloned().collect::<Vec<_>>())
            }
        };
        let mut environment = Cow::Borrowed(self.environment());
        if let Some((folder, options)) = (self.start_up_files)() {
            environment.to_mut().grant(&folder);
            argv.splice(1..1, options);
        }
        let launcher = Launcher::of_build(argv, typed, &environment, self.recipe, products, own_command);
        Ok(Program::new(self.manifest, launcher.keeping(build)))
    }

    /// How the language itself starts what it built, unless the problem's build replaced it.
    fn own_command(&self, products: &Path) -> Option<Vec<String>> {
        let Recipe { sources, language, entry, build, .. } = self.recipe;
        if build.is_some() || language.run().is_empty() {
            return None;
        }
        let mut placeholders = Placeholders::new(sources, language, entry.as_deref()).ok()?;
        placeholders.point_at(products, sources, language, entry.as_deref()).ok()?;
        Some(placeholders.fill(&self.environment().with_real_tool(language.run())))
    }

    /// What its author would call the executable.
    fn program_name(&self) -> String {
        let Recipe { sources, language, entry, build, .. } = self.recipe;
        let main = entry.as_ref().or(sources.main_file(language).ok()).filter(|_| build.is_none());
        main.and_then(|main| main.file_stem()).map_or("program".into(), |stem| stem.to_string_lossy().into_owned())
    }

    fn find_or_compile(&self, placeholders: &Placeholders) -> Result<Compiled> {
        let key = (self.recipe.purpose != Purpose::SelfTest).then(|| self.manifest.digest());
        if let Some(build) = key.and_then(|key| self.cache.get(key)) {
            let output = fs::read_to_string(build.folder.join(COMPILER_OUTPUT)).unwrap_or_default();
            return Ok((Ok(build), output));
        }

        let mut first_failure = None;
        for (command, note) in self.recipe.commands().compile_commands() {
            let draft = self.cache.draft().cannot(self.writing())?;
            let mut argv = placeholders.fill(&self.environment().with_real_tool(&command));
            // A shell makes it the submission's own failure if its script is absent or cannot be started.
            if self.recipe.build.is_some() && argv.first().is_some_and(|first| !first.starts_with('/')) {
                argv.splice(..0, ["/bin/sh", "-c", "exec \"$@\"", "sh"].map(String::from));
            }
            let compiled = self.compile_into(&draft.folder, argv, note);
            if !draft.is_in_place() {
                let folder = self.cache.folder().display();
                return Err(Error::Temporary(format!("the build cache in {folder} was removed while it was in use")));
            }
            match compiled? {
                (None, output) => return Ok((Ok(self.cache.commit(draft, key)), output)),
                (Some(reason), output) => _ = first_failure.get_or_insert((reason, output)),
            }
        }
        let (reason, output) = first_failure.unwrap_or_default();
        Ok((Err(reason), output))
    }

    /// Fills `draft`. Returns why the sources do not compile, if they do not, and what the compiler said.
    fn compile_into(&self, draft: &Path, argv: Vec<String>, note: Option<String>) -> Result<(Option<String>, String)> {
        let products = draft.join(PRODUCTS);
        self.recipe.shared.files.write_to(&products).cannot(self.writing())?;
        self.recipe.resources.write_to(&products).cannot(self.writing())?;
        self.recipe.sources.write_to(&products).cannot(self.writing())?;
        let script = self.recipe.language.script.map(|script| (script.path.into(), script.text.into()));
        Sources(script.into_iter().collect()).write_to(&products).cannot(self.writing())?;
        let go_note = go_module::fit(&products, &self.environment().version).cannot(self.writing())?;
        let mut output: Vec<String> = note.into_iter().chain(go_note).collect();
        if let Some(warm_compiler::Compiled { said, classes }) = (self.warm_compiler)(&argv) {
            classes.write_to(&products).cannot(self.writing())?;
            output.extend(Some(text::head(&said, DIAGNOSTIC_LINES)).filter(|said| !said.is_empty()));
        } else if !argv.is_empty() {
            let outcome = self.run_compiler(argv, &products)?;
            output.extend(Some(diagnostics(&outcome)).filter(|said| !said.is_empty()));
            if outcome.exit_code() != Some(0) {
                retry::rule_out_machine(&outcome, "the compiler")?;
                let declared = self.recipe.build.as_ref().filter(|_| !self.recipe.has_framework());
                let what = declared.map_or("the compiler".into(), |words| format!("`{}`", text::shell_words(words)));
                return Ok((Some(format!("{what} {}", outcome.describe(self.recipe.limits))), output.join("\n")));
            }
            if self.recipe.purpose != Purpose::WarmUp {
                _ = fs::remove_dir_all(products.join(COMPILER_CACHE));
            }
        }
        let output = output.join("\n");
        fs::write(draft.join(COMPILER_OUTPUT), &output).cannot(self.writing())?;
        Ok((None, output))
    }

    /// Compiles the sources in `products`, and leaves what was built beside them.
    fn run_compiler(&self, argv: Vec<String>, products: &Path) -> Result<Outcome> {
        let Reusable { compiler_cache, precompiled } = (self.reusable)()?;
        let run = |argv, readable: &[PathBuf]| {
            let launcher = Launcher::new(argv, self.environment(), readable);
            let mut request = launcher.request(self.recipe.limits, Some(&self.recipe.language));
            if let folders @ [_, ..] = &self.recipe.shared.include_path[..] {
                let declared = request.env.extract_if(.., |(name, _)| name == "CPATH").map(|(_, value)| value);
                let all: Vec<_> = folders.iter().cloned().chain(declared).collect();
                request.env.push(("CPATH".into(), all.join(":")));
            }
            request.files = vec![(PathBuf::new(), Data::file(products))];
            request.files.extend(compiler_cache.iter().map(|folder| (COMPILER_CACHE.into(), Data::file(folder))));
            request.keep.push(Keep { part: PathBuf::new(), into: products.to_owned() });
            self.sandbox.run(&request, &Data::EMPTY)
        };
        if let Some((folder, arguments)) = precompiled {
            let outcome = run([&argv[..], &arguments].concat(), std::slice::from_ref(&folder))?;
            // A warning that is traced through the precompiled file would read differently without it.
            if outcome.exit_code() == Some(0) && !diagnostics(&outcome).contains(&*folder.to_string_lossy()) {
                return Ok(outcome);
            }
        }
        run(argv, &[])
    }

    fn writing(&self) -> String {
        format!("write to the build cache in {} (set XDG_CACHE_HOME to move it)", self.cache.folder().display())
    }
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
