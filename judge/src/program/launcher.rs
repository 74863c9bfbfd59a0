//! How to start a program's process: directly, or from a shell line in a copy of its folder.

use std::path::{Path, PathBuf};

use super::cache::CacheEntry;
use super::environment::Environment;
use super::fork_server::{hook, pytest};
use super::manifest::{CommandLine, Recipe};
use crate::base::files::name_of;
use crate::language::Language;
use crate::model::{ByteSize, Limits, text};
use crate::sandbox::{Access, Data, ForkServer, Request};

#[derive(Default)]
pub(super) struct Launcher {
    argv: Vec<String>,
    /// The same, as the program's author would type it.
    pub typed: Vec<String>,
    env: Vec<(String, String)>,
    access: Access,
    max_tasks: u64,
    /// What is copied from the build into the working folder.
    files: Vec<(PathBuf, Data)>,
    /// The folder of the build.
    pub products: Option<PathBuf>,
    /// Every run starts in a copy of that folder.
    starts_in_copy: bool,
    /// Starts what the judge built. It stands in for a program like `./wc` that a command names and the folder lacks.
    own_command: Option<Vec<String>>,
    /// Its interpreter has passed the trial as a fork server.
    pub may_fork: bool,
    shared_server: Option<ForkServer>,
    /// Keeps the files in the cache.
    pub build: Option<CacheEntry>,
}

impl Launcher {
    /// `own` are the program's files.
    pub fn new(argv: Vec<String>, environment: &Environment, own: &[PathBuf]) -> Self {
        let (env, access) = (environment.variables(), environment.access(own));
        Self { argv, env, access, max_tasks: environment.max_tasks, ..Self::default() }
    }

    pub fn of_command(command: &CommandLine, environment: &Environment) -> Self {
        Self {
            typed: command.words.clone(),
            own_command: Some(command.argv.clone()),
            ..Self::new(command.argv.clone(), environment, &command.readable)
        }
    }

    pub fn of_build(
        argv: Vec<String>,
        typed: Vec<String>,
        environment: &Environment,
        recipe: &Recipe,
        products: PathBuf,
        own_command: Option<Vec<String>>,
    ) -> Self {
        Self {
            typed,
            shared_server: pytest::server_for(&argv, &products, recipe, environment),
            files: recipe.working_files.iter().map(|name| (name.clone(), Data::file(products.join(name)))).collect(),
            products: Some(products.clone()),
            starts_in_copy: recipe.build.is_some() || recipe.run.is_some(),
            own_command,
            ..Self::new(argv, environment, &[products])
        }
    }

    pub fn keeping(self, build: CacheEntry) -> Self {
        Self { build: Some(build), ..self }
    }

    /// The name by which its author knows an executable that the judge starts by another path.
    pub fn typed_name(&self) -> Option<String> {
        self.typed.first().filter(|first| first.starts_with("./") && self.argv.len() == 1).cloned()
    }

    /// With a `language`, the words may name the limits.
    pub fn request(&self, limits: Limits, language: Option<&Language>) -> Request {
        let fill = |word: &String| fill_limits(word, limits, language);
        let env = self.env.iter().map(|(name, value)| (name.clone(), fill(value))).collect();
        let mut request = Request::new(self.argv.iter().map(fill).collect(), env, self.access.clone(), limits.into());
        request.max_tasks = self.max_tasks;
        request.files = if self.starts_in_copy {
            self.copy_of_folder(self.argv.first().map(String::as_str).into_iter(), limits, language)
        } else {
            self.files.clone()
        };
        let own_server = self.may_fork.then(|| hook::for_command(request.argv.clone()));
        request.fork_server = own_server.or_else(|| self.shared_server.clone());
        request
    }

    pub fn shell_request(&self, line: &str, limits: Limits, language: Option<&Language>) -> Request {
        let programs = line.split(['|', ';', '&', '(', '`', '\n']).filter_map(|command| {
            let is_prefix =
                |word: &str| word.contains('=') || ["!", "do", "then", "else", "if", "exec"].contains(&word);
            command.split_whitespace().find(|word| !is_prefix(word))?.split([')', '<', '>']).next()
        });
        Request {
            argv: ["/bin/sh", "-c", line].map(String::from).into(),
            files: self.copy_of_folder(programs, limits, language),
            ..self.request(limits, language)
        }
    }

    /// `programs` are the first words of the commands that will be run there.
    fn copy_of_folder<'a>(
        &self,
        programs: impl Iterator<Item = &'a str>,
        limits: Limits,
        language: Option<&Language>,
    ) -> Vec<(PathBuf, Data)> {
        let mut files: Vec<_> = self.products.iter().map(|folder| (PathBuf::new(), Data::file(folder))).collect();
        let Some(own_command) = &self.own_command else { return files };
        let names =
            programs.filter_map(|program| program.strip_prefix("./")).filter(|name| name_of(name.as_ref()) == *name);
        let is_built = |name: &str| self.products.as_ref().is_some_and(|folder| folder.join(name).exists());
        for name in names.filter(|name| Path::new(name).file_name().is_some() && !is_built(name)) {
            let words: Vec<_> = own_command.iter().map(|word| fill_limits(word, limits, language)).collect();
            let stand_in = match &words[..] {
                [executable] => Data::file(executable),
                _ => Data::Bytes(format!("#!/bin/sh\nexec {} \"$@\"\n", text::shell_words(&words)).into_bytes()),
            };
            files.push((name.into(), stand_in));
        }
        files
    }
}

fn fill_limits(word: &str, limits: Limits, language: Option<&Language>) -> String {
    if language.is_none() || !word.contains('{') {
        return word.to_owned();
    }
    // The JVM refuses a larger stack, and Node's must leave room in the real one, which has the allowance too.
    let stack_kib = (limits.memory.min(ByteSize::mib(1024)).0 >> 10).max(1024);
    word.replace("{memory_mib}", &(limits.memory.0 >> 20).max(8).to_string())
        .replace("{stack_kib}", &stack_kib.to_string())
        .replace("{time_ms}", &language.map_or(limits, |it| it.allow(limits)).time.as_millis().max(1).to_string())
}
