//! Which builds are one plain call of `javac`, and with what.

use std::path::Path;

use crate::program::environment::Environment;
use crate::program::junit;
use crate::program::manifest::{Purpose, Recipe};
use crate::sandbox::Data;

/// The `java` and `javac` commands take different ones of these, and say that they have.
const OPTION_VARIABLES: [&str; 4] = ["JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS", "JDK_JAVA_OPTIONS", "JDK_JAVAC_OPTIONS"];

pub struct Call<'a> {
    /// The command that starts the JVM that `javac` would run in.
    pub jvm: Vec<String>,
    pub arguments: Vec<String>,
    pub sources: Vec<(&'a str, &'a [u8])>,
    /// What the compiler says of a build that succeeds is dropped.
    pub is_quiet: bool,
    /// For the judge's test runner, which is the same in every build and so is compiled apart.
    pub runner: Option<Box<Self>>,
}

impl<'a> Call<'a> {
    /// `argv` is the build's command.
    pub fn of(recipe: &'a Recipe, argv: &[String], environment: &Environment) -> Option<Self> {
        // A self-test is to show that the command itself works.
        if recipe.language.row.class_archive != Some(true) || recipe.purpose == Purpose::SelfTest {
            return None;
        }
        let (runner, own): (Vec<_>, _) = sources(recipe, argv, environment)?
            .into_iter()
            .partition(|(name, _)| recipe.build.is_some() && name.starts_with(".judge/"));
        let runner = if runner.is_empty() { None } else { Some(Self::of_sources(runner, recipe, argv, environment)?) };
        Some(Self { runner: runner.map(Box::new), ..Self::of_sources(own, recipe, argv, environment)? })
    }

    fn of_sources(
        sources: Vec<(&'a str, &'a [u8])>,
        recipe: &Recipe,
        argv: &[String],
        environment: &Environment,
    ) -> Option<Self> {
        let variables = environment.variables();
        let variable = |wanted: &str| variables.iter().find(|(name, _)| name == wanted).map(|(_, value)| &**value);
        let words = match recipe.build {
            None => argv.get(1..)?.to_vec(),
            Some(_) => junit::javac_arguments(recipe, sources.iter().map(|(name, _)| *name), variable)?,
        };
        // The command would expand a star in a class path, and the judge a limit in braces.
        let is_plain = !words.iter().map(String::as_str).chain(variable("CLASSPATH")).any(|it| it.contains(['*', '{']))
            && OPTION_VARIABLES.into_iter().all(|name| variable(name).is_none())
            && words.iter().filter(|word| word.starts_with("-proc")).eq(["-proc:none"]);
        let java = java_beside(environment.with_real_tool(recipe.language.compile()).first()?).filter(|_| is_plain)?;
        let (options, arguments): (Vec<_>, _) = words.into_iter().partition(|word| word.starts_with("-J"));
        let jvm = [java].into_iter().chain(options.iter().map(|option| option[2..].to_owned())).collect();
        Some(Self { jvm, arguments, sources, is_quiet: recipe.build.is_some(), runner: None })
    }
}

/// `None` if the build may have compiled code on its class path. A server is sent none, since `javac` could run it as
/// a plug-in even with no annotation processing.
fn sources<'a>(recipe: &'a Recipe, argv: &[String], environment: &Environment) -> Option<Vec<(&'a str, &'a [u8])>> {
    let variables = environment.variables();
    let is_named = |jar: &str| argv.iter().chain(variables.iter().map(|(_, value)| value)).any(|it| it.contains(jar));
    let is_loadable = |name: &str| name.ends_with(".class") || (name.ends_with(".jar") && is_named(name));
    let mut sources = Vec::new();
    for (name, content) in [&recipe.shared.files, &recipe.resources, &recipe.sources].iter().flat_map(|all| &all.0) {
        let name = name.to_str().filter(|name| !is_loadable(name))?;
        if name.ends_with(".java") {
            sources.push((name, content.as_slice()));
        }
    }
    Some(sources)
}

/// `None` if `javac` is a script, which may do anything.
fn java_beside(javac: &str) -> Option<String> {
    let javac = Path::new(javac).canonicalize().ok()?;
    let is_binary = javac.ends_with("javac") && Data::file(&javac).start(4).ok()? == b"\x7fELF";
    javac.with_file_name("java").into_os_string().into_string().ok().filter(|_| is_binary)
}
