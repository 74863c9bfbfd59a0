//! What the fast paths know of JUnit's commands: the first call of `javac`, and how to archive JUnit's classes.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use super::environment::Environment;
use super::manifest::{Purpose, Recipe};
use super::sources::Sources;
use crate::identity::{Digest, Precision, Stamp};
use crate::model::Limits;

const BUILD_SCRIPT: &str = ".judge/junit_build.sh";
const CLASSES: &str = ".judge/classes";
const ARCHIVE: &str = "junit.jsa";
/// Making the archive takes as long as this many runs save.
pub const RUNS_FOR_ARCHIVE: usize = 8;
/// It passes and fails, so that JUnit loads its classes for both.
const SAMPLE: &str = "import org.junit.jupiter.api.*;
class SampleTest {
    @BeforeEach void prepare() {}
    @Test void passes() { Assertions.assertThrows(Error.class, () -> Assertions.assertTrue(false)); }
    @Test void fails() { Assertions.assertEquals(1, 2); }
}";
/// Its arguments are `java` and the jars. It succeeds even with no archive, so that the cache spares a second try.
const DUMP_SCRIPT: &str = r#"java=$1 jars=$2
jvm() { "$java" -XX:+UseSerialGC -XX:-UsePerfData -XX:TieredStopAtLevel=1 -Xmx256m "$@"; }
echo key | jvm -ea -Djudge.build=. -XX:DumpLoadedClassList=list -cp "$jars:.judge/classes" \
    judgerunner.JudgeRunner SampleTest.java >events &&
jvm -Xshare:dump -XX:SharedClassListFile=list -XX:SharedArchiveFile=junit.jsa -cp "$jars" >log &&
jvm -Xshare:on -XX:SharedArchiveFile=junit.jsa -cp "$jars" -version || rm -f junit.jsa"#;

/// The compiler and the libraries, if it is JUnit's build and may take fast paths.
fn build_words(recipe: &Recipe) -> Option<(&String, &String)> {
    let [_, script, compiler, libraries, ..] = recipe.build.as_deref()? else { return None };
    let is_wanted = recipe.has_framework() && recipe.language.row.class_archive == Some(true);
    (is_wanted && script == BUILD_SCRIPT).then_some((compiler, libraries))
}

/// Those with which `junit_build.sh` compiles all the `sources`. If that succeeds, the script does no more.
pub fn javac_arguments<'a>(
    recipe: &Recipe,
    sources: impl Iterator<Item = &'a str>,
    variable: impl Fn(&str) -> Option<&'a str>,
) -> Option<Vec<String>> {
    let (_, libraries) = build_words(recipe).filter(|_| !recipe.sources.0.contains_key(Path::new(".judge/clashes")))?;
    let given = variable("CLASSPATH").unwrap_or_default();
    let class_path = format!("{}{}", given.strip_suffix('.').unwrap_or(given), libraries.replace("{dir}", "."));
    let mut sources: Vec<_> = sources.map(|name| format!("./{name}")).collect();
    sources.sort();
    let words =
        ["-J-XX:+UseSerialGC", "-J-XX:TieredStopAtLevel=1", "-J-XX:-UsePerfData", "-J-XX:ActiveProcessorCount=2"]
            .into_iter()
            .chain(variable("JUDGE_JAVAC_OPTIONS").unwrap_or_default().split_whitespace())
            .chain(["-encoding", "UTF-8", "-proc:none", "-nowarn", "-cp", &class_path, "-d", CLASSES]);
    Some(words.map(String::from).chain(sources).collect())
}

/// The jars that start the class path of its runs, and are no part of the build.
pub fn shared_jars(recipe: &Recipe, environment: &Environment) -> Option<String> {
    build_words(recipe)?;
    let run = environment.with_real_tool(recipe.run.as_ref()?);
    let class_path = run.iter().skip_while(|word| *word != "-cp").nth(1)?;
    let jars: Vec<_> = class_path.split(':').take_while(|it| it.starts_with('/') && it.ends_with(".jar")).collect();
    (!jars.is_empty()).then(|| jars.join(":"))
}

/// The runner with a sample test, and nothing of the student's or the teacher's.
pub fn sample_recipe(wanting: &Recipe, jars: &str) -> Option<Recipe> {
    let (compiler, _) = build_words(wanting)?;
    let mut sources = Sources([("SampleTest.java".into(), SAMPLE.into())].into());
    let is_runners = |name: &Path| name.starts_with(".judge") && name.extension().is_some();
    let runner = wanting.sources.0.iter().filter(|(name, _)| is_runners(name) && wanting.supplied.contains(*name));
    sources.0.extend(runner.map(|(name, text)| (name.clone(), text.clone())));
    Some(Recipe {
        build: Some(["sh", BUILD_SCRIPT, compiler, jars].map(String::from).into()),
        run: Some(vec![wanting.run.as_ref()?.first()?.clone()]),
        needs_program: false,
        ..Recipe::new(sources, Arc::clone(&wanting.language), Limits::TOOL, Purpose::Suite)
    })
}

/// Runs the `sample`, which is built in `products`, and archives the classes that it loads from the JDK and the jars.
pub fn archive_recipe(sample: Recipe, products: &Path, jars: &str, environment: &Environment) -> Option<Recipe> {
    let Recipe { mut sources, language, run, .. } = sample;
    for entry in walkdir::WalkDir::new(products.join(CLASSES)).into_iter().flatten() {
        if entry.file_type().is_file() {
            sources.0.insert(Path::new(CLASSES).join(entry.relative_path()), fs::read(entry.path()).ok()?);
        }
    }
    // A JVM refuses an archive once one of its jars has been touched.
    let stamps: Vec<_> = jars.split(':').map(|jar| Stamp::of(Path::new(jar), Precision::Modification)).collect();
    sources.0.insert("stamps".into(), Digest::of(&stamps).short_hex().into());
    let java = environment.with_real_tool(&run?).pop()?;
    let build = ["/bin/sh", "-c", DUMP_SCRIPT, "sh", &java, jars].map(String::from).into();
    Some(Recipe {
        build: Some(build),
        run: Some(vec![java]),
        ..Recipe::new(sources, language, Limits::TOOL, Purpose::WarmUp)
    })
}

/// The JVM's options for using the archive in `folder`, if there is one. It starts without one that it cannot use.
pub fn archive_options(folder: &Path) -> Option<Vec<String>> {
    let archive = Some(folder.join(ARCHIVE)).filter(|archive| archive.is_file())?;
    Some(vec![format!("-XX:SharedArchiveFile={}", archive.to_str()?), "-Xlog:cds*=off".into()])
}
