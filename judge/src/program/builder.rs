//! The one path from what a user names to a program: gather the code, make its manifest, build that.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::cache::Cache;
use super::command::{self, BuildCommands};
use super::compiler::{COMPILER_CACHE, Compilation, PRODUCTS};
use super::environment::{Environment, Environments};
use super::fork_server::{hook, trial};
use super::launcher::Launcher;
use super::manifest::{Code, ProgramManifest, Purpose, Recipe};
use super::memo::Memo;
use super::reusable::{Demand, Precompiled, Reusable};
use super::runnable::{Built, Program};
use super::sources::Sources;
use super::spec::{BuildSpec, Part, Role};
use super::warm_compiler::WarmCompilers;
use super::{class_archive, gather, junit, precompiled, self_test, suite_recipe};
use crate::base::files;
use crate::base::host;
use crate::identity::Digest;
use crate::language::Language;
use crate::model::{ByteSize, Context, Error, Limits, Result, text};
use crate::problem::{Problem, Source, Suite, TestedSolution};
use crate::sandbox::{CancelToken, Sandbox, Secrets, Tier};

/// A class of this size is worth a warm compiler from its first build.
const STUDENTS_FOR_WARM_COMPILER: usize = 3;

/// A handle. Its clones share what has been learnt of the toolchains, which is forgotten with the last of them.
#[derive(Clone)]
pub struct Builder {
    pub(super) environments: Arc<Environments>,
    // Declared before the cache, so that its last trim finds these unlocked.
    warm_ups: Arc<Memo<Option<Arc<Program>>>>,
    cache: Arc<Cache>,
    /// Whether each compiler builds its self-test.
    compiler_checks: Arc<Memo<()>>,
    /// Whether each interpreter can serve forks.
    fork_trials: Arc<Memo<bool>>,
    demand: Arc<Demand>,
    build_commands: Arc<BuildCommands>,
    warm_compilers: Arc<WarmCompilers>,
    /// The size of the class that is being graded, if one is.
    students: Arc<AtomicUsize>,
    // Declared last, since the cache may lie in its work folder.
    pub(super) sandbox: Sandbox,
}

impl Builder {
    pub fn new(sandbox: &Sandbox, mut secrets: Secrets, cache_size: Option<ByteSize>) -> Self {
        let cache = Cache::open(cache_size, sandbox.work_dir());
        secrets.forbid(cache.folder());
        secrets.forbid(sandbox.work_dir());
        if let Some(home) = host::home_folder() {
            // Each of these may hold a `bin` folder, and much else besides.
            ["", ".local", ".cargo"].iter().for_each(|folder| secrets.hide(&home.join(folder)));
        }
        Self {
            environments: Arc::new(Environments::new(sandbox, secrets)),
            warm_ups: Arc::default(),
            cache: Arc::new(cache),
            compiler_checks: Arc::default(),
            fork_trials: Arc::default(),
            demand: Arc::default(),
            build_commands: Arc::default(),
            warm_compilers: Arc::default(),
            students: Arc::default(),
            sandbox: sandbox.clone(),
        }
    }

    pub fn with_cancel(&self, cancel: CancelToken) -> Self {
        Self { sandbox: self.sandbox.with_cancel(cancel), ..self.clone() }
    }

    /// What pays only over many builds is then prepared at the first.
    pub fn expect_students(&self, count: usize) {
        self.students.store(count, Ordering::Relaxed);
    }

    pub fn cache(&self) -> &Cache {
        &self.cache
    }

    /// The toolchains and granted folders that have changed since they went into a manifest.
    pub fn changed_trees(&self) -> Vec<PathBuf> {
        self.environments.trees.changed()
    }

    /// Runs the reference solver's build command, which may also make the validator and the generator.
    pub fn prepare_reference(&self, problem: &Problem) -> Result<()> {
        match &problem.authoring.reference {
            Some(Source::Command { build, folder, .. }) => {
                self.build_commands.run_once(build, folder, &self.sandbox.cancel)
            }
            _ => Ok(()),
        }
    }

    pub fn has_toolchain(&self, language: &Language, problem: &Problem) -> bool {
        self.toolchain_version(language, problem).is_some()
    }

    pub fn toolchain_version(&self, language: &Language, problem: &Problem) -> Option<String> {
        Some(self.environments.of_language(language, &problem.conditions, &problem.languages).ok()?.version.clone())
    }

    /// Reads the program. An error is the user's to fix.
    pub fn gather(&self, spec: BuildSpec) -> Result<Arc<Code>> {
        let command = |words: &[String], folder: &Path| {
            command::resolve(words, folder, spec.problem, &self.environments).map(|line| Code::Command(Box::new(line)))
        };
        let needs_sources =
            || Code::Refused { language: String::new(), reason: "the tests need source files, not a command".into() };
        Ok(Arc::new(match spec.source {
            Source::Command { .. } if spec.part != Part::Program => needs_sources(),
            Source::Command { build, run, folder } => {
                self.build_commands.run_once(build, folder, &self.sandbox.cancel)?;
                command(run, folder)?
            }
            Source::Path(path) if is_ready_to_run(path, spec)? => {
                let path = std::path::absolute(path).in_file(path)?;
                path.to_str().ok_or("an executable's path must be UTF-8; rename it").in_file(&path)?;
                command(&[format!("./{}", files::name_of(&path))], path.parent().unwrap_or(&path))?
            }
            Source::Path(path) => gather::sources(path, spec, &self.environments.trees.secrets)?,
        }))
    }

    /// One of the teacher's solutions, with a student's tests in `suite`.
    pub fn gather_tested(
        &self,
        solution: &TestedSolution,
        suite: &Suite,
        problem: &Problem,
        part: Part,
    ) -> Result<Arc<Code>> {
        gather::tested(solution, suite, problem, part).map(Arc::new)
    }

    /// Adds what this machine gives the code. It fails if the toolchain is missing.
    pub fn manifest(&self, code: Arc<Code>, problem: &Problem) -> Result<Arc<ProgramManifest>> {
        let environment = match &*code {
            Code::Sources(recipe) => self.environment_for(recipe, problem)?,
            Code::Command(command) => Arc::clone(&command.environment),
            Code::Refused { .. } => Arc::new(self.environments.plain(&problem.conditions)),
        };
        Ok(ProgramManifest::new(code, environment))
    }

    /// Of the program, its toolchain's version and the contents of what it is granted, but not of where those lie.
    pub fn portable_digest(&self, spec: BuildSpec) -> Result<Digest> {
        let manifest = self.manifest(self.gather(spec)?, spec.problem)?;
        if self.sandbox.tier() == Tier::Off
            && matches!(&*manifest.code, Code::Command(it) if it.interpreter_of.is_some())
        {
            return Err(Error::Judge("with no sandbox, there is no telling what a script imports".into()));
        }
        Ok(Digest::of(&(&manifest.code, manifest.environment.portable_digest()?)))
    }

    /// That of the language, with the tools that the problem's own commands name.
    fn environment_for(&self, recipe: &Recipe, problem: &Problem) -> Result<Arc<Environment>> {
        let found = self.environments.of_language(&recipe.language, &problem.conditions, &problem.languages);
        let mut environment = found.map_err(|fault| fault.into_error(&recipe.language))?;
        let finder = self.environments.finder(&problem.conditions, &problem.languages);
        for (key, words) in [("build", &recipe.build), ("run", &recipe.run)] {
            // A relative path, like `bin/wc`, starts at the submission's folder.
            let is_tool = |first: &String| first.starts_with('/') || !first.contains('/');
            let Some(words) = words.as_ref().filter(|words| words.first().is_some_and(is_tool)) else { continue };
            Arc::make_mut(&mut environment).add_tool_of(words, &finder).map_err(|fault| {
                Error::Judge(format!(
                    "`{key}` in [submission] cannot be run: {fault}; install the tool, or correct the command"
                ))
            })?;
        }
        let declared = recipe.build.iter().chain(&recipe.run).flatten();
        // A suite's shell lines may reach a language's tools through `make` or a script.
        let has_no_language = recipe.purpose == Purpose::Suite && recipe.run.is_none();
        let is_used =
            |language: &&Arc<Language>| has_no_language && recipe.sources.in_language(language).next().is_some();
        let used = problem.languages.0.iter().filter(is_used);
        let tools = used.flat_map(|language| language.compile().first().into_iter().chain(language.run().first()));
        let text = declared.chain(tools).map(String::as_str).chain(problem.shell_lines()).collect::<Vec<_>>().join(" ");
        if !text.is_empty() {
            command::add_mentioned_toolchains(text.as_bytes(), &finder, Arc::make_mut(&mut environment));
        }
        Ok(environment)
    }

    /// An error is never the program's fault; that it does not compile is part of [`Built`].
    pub fn build(&self, manifest: &Arc<ProgramManifest>) -> Result<Built> {
        let uncompiled = |program, language: &str| {
            Ok(Built { program, language: language.into(), toolchain: String::new(), compiler_output: String::new() })
        };
        let environment = &manifest.environment;
        match &*manifest.code {
            Code::Refused { language, reason } => uncompiled(Err(reason.clone()), language),
            Code::Command(command) => {
                uncompiled(Ok(Program::new(manifest, Launcher::of_command(command, environment))), "")
            }
            Code::Sources(recipe) => {
                let reusable = &|| self.reusable(recipe, environment);
                let (sandbox, cache) = (&self.sandbox, &*self.cache);
                let is_class = self.students.load(Ordering::Relaxed) >= STUDENTS_FOR_WARM_COMPILER;
                let warm_compiler =
                    &|argv: &[String]| self.warm_compilers.compile(recipe, argv, environment, sandbox, is_class);
                let start_up_files = &|| self.junit_archive(recipe, environment);
                let built = Compilation { sandbox, cache, manifest, recipe, reusable, warm_compiler, start_up_files };
                let built = built.finish()?;
                if let Ok(program) = &built.program
                    && self.can_fork(recipe, environment)
                {
                    program.allow_forking();
                }
                if built.program.is_err() && recipe.purpose == Purpose::Program {
                    self.require_working_compiler(recipe, environment)?;
                    if let Some((fuller, added)) = recipe.with_spare_sources()
                        && let second @ Built { program: Ok(_), .. } = self.build_recipe(fuller, environment)?
                    {
                        let note =
                            format!("note: built with {} too, since it does not compile without", added.join(", "));
                        let compiler_output =
                            format!("{}\n{}", text::visible(note), second.compiler_output).trim().into();
                        return Ok(Built { compiler_output, ..second });
                    }
                }
                Ok(built)
            }
        }
    }

    /// Builds the program again if the cache has lost it.
    pub fn repair(&self, program: &Program) -> Result<()> {
        program.rebuild_if_damaged(|| {
            let rebuilt = self.build(&program.manifest)?.program;
            rebuilt.cannot(format_args!("restore a build that was lost from {}", self.cache.folder().display()))
        })
    }

    /// Why the program cannot be built on this machine, if its language is unknown or not installed.
    pub fn lacking_toolchain(&self, spec: BuildSpec) -> Option<String> {
        let Source::Path(path) = spec.source else { return None };
        match self.gather(spec).as_deref() {
            Ok(Code::Sources(recipe)) => {
                let (problem, language) = (spec.problem, &recipe.language);
                let fault = self.environments.of_language(language, &problem.conditions, &problem.languages).err()?;
                Some(format!("there is no working {} toolchain ({fault})", language.name()))
            }
            Ok(_) => None,
            // A script's interpreter is missing.
            Err(error) if is_ready_to_run(path, spec).ok()? => Some(error.to_string()),
            Err(_) => Sources::read(path, true, |_| false).ok().map(|_| "the judge does not know its language".into()),
        }
    }

    /// Builds a suite with no submission under it.
    pub fn build_alone(&self, suite: &Suite, problem: &Problem) -> Result<Built> {
        self.build(&self.manifest_alone(suite, problem)?)
    }

    pub fn manifest_alone(&self, suite: &Suite, problem: &Problem) -> Result<Arc<ProgramManifest>> {
        let recipe =
            suite_recipe::new(Sources::default(), Sources::default(), suite, problem, Part::Suite, Role::Tool)?;
        self.manifest(Arc::new(Code::Sources(Box::new(recipe))), problem)
    }

    /// Builds one of the judge's own programs.
    pub(super) fn build_recipe(&self, recipe: Recipe, environment: &Arc<Environment>) -> Result<Built> {
        self.build(&ProgramManifest::of_recipe(recipe, environment))
    }

    /// Fails if the compiler cannot build the self-test either, in which case the submission is not to blame.
    fn require_working_compiler(&self, failed: &Recipe, environment: &Arc<Environment>) -> Result<()> {
        let check = || -> Result<(), Error> {
            let Some(recipe) = self_test::recipe(&failed.language) else { return Ok(()) };
            let built = self.build_recipe(recipe, environment)?;
            self_test::program_in(built).map(drop).map_err(|fault| fault.into_error(&failed.language))
        };
        self.compiler_checks.get((&failed.language, environment), check)
    }

    fn can_fork(&self, recipe: &Recipe, environment: &Arc<Environment>) -> bool {
        let Recipe { language, purpose, run, .. } = recipe;
        let try_it = || {
            let trial = ProgramManifest::of_recipe(trial::recipe(language), environment);
            let key = Digest::of(&(&trial, hook::HOOK));
            if self.cache.recall(key).is_some() {
                return Ok(true);
            }
            let program = self.build(&trial).ok().and_then(|built| built.program.ok());
            let passes = program.is_some_and(|program| trial::passes(&program, &self.sandbox).unwrap_or(false));
            if passes {
                self.cache.remember(key, "");
            }
            self.sandbox.cancel.check().map(|()| passes)
        };
        let is_wanted = language.row.fork_server == Some(true) && *purpose == Purpose::Program && run.is_none();
        is_wanted && self.fork_trials.get((language, environment), try_it).unwrap_or(false)
    }

    fn reusable(&self, recipe: &Recipe, environment: &Arc<Environment>) -> Result<Reusable> {
        if recipe.purpose == Purpose::WarmUp {
            return Ok(Reusable::default());
        }
        // Without its cache a compiler may run out of time, so the machine's failure to make one is an error.
        let library = recipe.warm_up.as_ref().map(|own| own.0.clone()).or_else(|| library_recipe(recipe));
        let manifest = library.map(|recipe| ProgramManifest::of_recipe(recipe, environment));
        let library = manifest.as_ref().map_or(Ok(None), |manifest| self.warm_up(manifest))?;
        if let (None, Some(own), Some(manifest)) = (&library, &recipe.warm_up, &manifest) {
            return Err(Error::Judge(format!("{}\n{}", own.1, self.build(manifest)?.compiler_output)));
        }
        let compiler_cache = library.map(|folder| folder.join(COMPILER_CACHE));
        // A declared build would not understand the flags that point to a precompiled file.
        let takes_precompiled = recipe.build.is_none() && recipe.purpose == Purpose::Program;
        let mut kinds = [precompiled::wanted_by, class_archive::wanted_by].into_iter().filter(|_| takes_precompiled);
        let made = |Precompiled { recipe, arguments }| {
            let folder = self.warm_up_unless_under_way(recipe, environment)?;
            Some((folder.clone(), arguments(&folder)))
        };
        Ok(Reusable {
            compiler_cache: compiler_cache.filter(|folder| folder.is_dir()),
            precompiled: kinds.find_map(|wanted_by| wanted_by(recipe, &self.demand, &self.cache)).and_then(made),
        })
    }

    /// The folder of an archive of JUnit's classes, and the JVM's options for it, once enough runs have wanted one.
    fn junit_archive(&self, recipe: &Recipe, environment: &Arc<Environment>) -> Option<(PathBuf, Vec<String>)> {
        let jars = junit::shared_jars(recipe, environment)?;
        let is_class = self.students.load(Ordering::Relaxed) >= junit::RUNS_FOR_ARCHIVE;
        if !self.demand.reaches(if is_class { 1 } else { junit::RUNS_FOR_ARCHIVE }, &jars, &self.cache) {
            return None;
        }
        let sample = junit::sample_recipe(recipe, &jars)?;
        let products = self.warm_up_unless_under_way(sample.clone(), environment)?;
        let archive = junit::archive_recipe(sample, &products, &jars, environment)?;
        let folder = self.warm_up_unless_under_way(archive, environment)?;
        junit::archive_options(&folder).map(|options| (folder, options))
    }

    /// Doing without is quicker than waiting for another worker to make it.
    fn warm_up_unless_under_way(&self, recipe: Recipe, environment: &Arc<Environment>) -> Option<PathBuf> {
        let manifest = ProgramManifest::of_recipe(recipe, environment);
        (!self.warm_ups.is_under_way(&manifest)).then(|| self.warm_up(&manifest))?.ok()?
    }

    /// The folder of products of a build that serves many others, if it compiles.
    pub(super) fn warm_up(&self, manifest: &Arc<ProgramManifest>) -> Result<Option<PathBuf>> {
        let build = || Ok(self.build(manifest)?.program.ok().map(Arc::new));
        let Some(program) = self.warm_ups.get(manifest, build)? else { return Ok(None) };
        self.repair(&program)?;
        Ok(program.launcher().build.as_ref().map(|build| build.folder.join(PRODUCTS)))
    }
}

/// For a compiler that builds its standard library on first use, as Go's does. Compilers share nothing, so the row's
/// `warm_up` program is built once, and every build gets its own copy of the `~/.cache` that it left.
fn library_recipe(wanting: &Recipe) -> Option<Recipe> {
    let language = &wanting.language;
    let code = language.row.warm_up.as_deref().filter(|code| !code.is_empty())?;
    let limits = Limits { time: Limits::TOOL.time * 5, ..Limits::TOOL };
    Some(Recipe::new(Sources::of_text(code, language), Arc::clone(language), limits, Purpose::WarmUp))
}

/// A machine-code binary, or an executable script in a language that the table lacks.
fn is_ready_to_run(path: &Path, spec: BuildSpec) -> Result<bool> {
    let found = path.metadata().in_file(files::shown(path))?;
    if found.is_dir() || spec.language.is_some() || spec.choice.is_some() || spec.part != Part::Program {
        return Ok(false);
    }
    let start = command::start_of(path)?;
    let is_declared = spec.role == Role::Submission && spec.problem.building.declared.is_declared();
    let is_script = start.starts_with(b"#!") && !spec.problem.languages.is_source(path) && !is_declared;
    Ok(start.starts_with(b"\x7fELF") || is_script)
}
