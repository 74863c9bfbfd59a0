//! Reads `build.gradle` or `build.gradle.kts`. A statement that is not known to be harmless is refused.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use super::build::{Build, Library, filled_in, fits, is_idle_jvm_option};
use super::fetching::dependency;
use super::gradle_script::{statements, strings};
use crate::base::files::{self, shown};
use crate::base::regex;
use crate::model::{Error, Result};

/// The ways to name a task, each with the plain one.
const SPELLINGS: [(&str, &str); 5] = [
    (r#"^tasks\.(?:named|getByName)(?:<\w+>)?\("(\w+)"[^)]*\)"#, "$1"),
    (r"^tasks\.withType[(<]Test(?:::class(?:\.java)?)?[)>](?:\(\))?", "test"),
    (r"^tasks\.withType[(<]JavaCompile(?:::class(?:\.java)?)?[)>](?:\(\))?", "compileJava"),
    (r"^tasks\.|\.configure(?:Each)?\b", ""),
    (r"^(?:test\.)?(?:compile(?:Test)?Java|\[compileJava, ?compileTestJava\]\*)(?:\.options\*?)?", "compileJava"),
];
const IDLE_PLUGINS: &str = "java|java-library|application|idea|eclipse|jacoco|maven-publish|distribution|\
    project-report|.*\\.(test-logger|shadow|versions)|org\\.sonarqube";
const LATER_PLUGINS: &str = "checkstyle|pmd|.*\\.(spotbugs|spotless)";
/// Statements that change no test's result.
const IDLE: &str = r"(?x)
    (import|group|version|description|mainClassName|archivesBaseName|base|defaultTasks|targetCompatibility|application
        |run|jar|shadowJar|javadoc|jacoco\w*|idea|eclipse|wrapper|checkstyle\w*|pmd\w*|spotbugs\w*|spotless|sonar\w*
        |publishing|testlogger|clean|task|register|create|withType.(Jar|Javadoc|JavaExec|Checkstyle)|repositories
        |buildscript|ext|def|val|var|println)\b.*
    | (plugins|dependencies|java|test|compileJava|tasks|sourceSets(\.\w+)*|java\.toolchain)\.
    | java\.(targetCompatibility|with\w+Jar|toolchain\.vendor|modularity)\b.*
    | compileJava\.(encoding|deprecation|warnings|isDeprecation|fork|targetCompatibility)\b.*
    | test\.(useJUnit(Platform)?\(\)|(testLogging|reports|jacoco|(min|max)HeapSize|finalizedBy|outputs|maxParallelForks
        |failFast|(before|after)(Test|Suite)|onOutput|defaultCharacterEncoding)\b.*)
    | test\.systemProperty.{1,2}\x22file\.encoding.*
    | sourceSets\.main\.java\b.*
    | dependencies\..*\.exclude\b.*";
const CONFIGURATIONS: &str = "api|(test)?([iI]mplementation|[cC]ompile(Only)?|[rR]untime(Only)?)";

struct Script {
    build: Build,
    variables: HashMap<String, String>,
    /// `gradle/libs.versions.toml`.
    catalog: toml::Table,
    platforms: String,
    repositories: String,
}

pub fn read(top: &Path) -> Result<Build> {
    let file = build_file(top)?;
    let optional = |name: &str| files::read_text(&top.join(name)).unwrap_or_default();
    let all: Vec<_> = statements(&files::read_text(&file)?).into_iter().map(plainly_spelt).collect();
    let mut script = Script {
        build: Build::new(&file, false),
        variables: variables(optional("gradle.properties").lines().chain(all.iter().map(String::as_str))),
        catalog: optional("gradle/libs.versions.toml").parse().unwrap_or_default(),
        platforms: String::new(),
        repositories: String::new(),
    };
    for statement in &all {
        if !script.take(&filled_in(statement, |name| script.variables.get(name).cloned())) {
            return Err(script.build.refusal(&format!("says `{}`", statement.trim_end_matches('.'))));
        }
    }
    let Script { build, platforms, repositories, .. } = script;
    let fetching_xml = format!(
        "<dependencyManagement><dependencies>{platforms}</dependencies></dependencyManagement>\n\
         <repositories>{repositories}</repositories>"
    );
    Ok(Build { fetching_xml, ..build })
}

/// `gradle init` puts the only module in a folder of its own.
fn build_file(top: &Path) -> Result<PathBuf> {
    let script_in = |folder: &Path, stem: &str| {
        ["gradle", "gradle.kts"].iter().map(|end| folder.join(format!("{stem}.{end}"))).find(|file| file.is_file())
    };
    let (settings, own) = (script_in(top, "settings"), script_in(top, "build"));
    let all = statements(&settings.as_deref().map(files::read_text).transpose()?.unwrap_or_default());
    let includes = all.iter().filter(|statement| fits(r"include\b.*", statement)).flat_map(|it| strings(it));
    let modules: Vec<_> = includes.map(|name| name.trim_start_matches(':').replace(':', "/")).collect();
    let is_empty = |file: &PathBuf| files::read_text(file).is_ok_and(|text| statements(&text).is_empty());
    let file = match &modules[..] {
        [] => own,
        [only] if own.iter().all(is_empty) && files::is_inside(only.as_ref()) => script_in(&top.join(only), "build"),
        _ => {
            let build = Build::new(&settings.unwrap_or_default(), false);
            return Err(build.refusal(&format!("has several modules ({})", modules.join(", "))));
        }
    };
    file.ok_or_else(|| Error::in_file(shown(top), "there is no pom.xml or build.gradle; give -p the project's folder"))
}

fn plainly_spelt(statement: String) -> String {
    SPELLINGS.iter().fold(statement, |text, (pattern, plain)| match regex(pattern) {
        Some(pattern) => String::from_utf8_lossy(&pattern.replace_all(text.as_bytes(), plain.as_bytes())).into_owned(),
        None => text,
    })
}

fn variables<'a>(lines: impl Iterator<Item = &'a str>) -> HashMap<String, String> {
    let assignment = |line: &str| {
        let (name, value) = line.split_once('=')?;
        Some((name.trim().rsplit([' ', '.']).next()?.to_owned(), value.trim().trim_matches('"').to_owned()))
    };
    lines.filter_map(assignment).collect()
}

/// Gradle's `5.+` is Maven's range from 5 to the first trial version of 6.
fn maven_version(version: &str) -> String {
    let Some(start) = version.strip_suffix('+').map(|start| start.trim_end_matches('.')) else { return version.into() };
    let (before, last) = start.split_at(start.rfind('.').map_or(0, |dot| dot + 1));
    last.parse::<u32>().map_or("RELEASE".into(), |last| format!("[{start},{before}{}-a)", u64::from(last) + 1))
}

impl Script {
    /// Returns whether it can be honoured.
    fn take(&mut self, statement: &str) -> bool {
        let (is, strings) = (|pattern: &str| fits(pattern, statement), strings(statement));
        if is(r"(apply\W+plugin|plugins\.).*[^.]") {
            let bare = statement.trim_start_matches("plugins.").trim_matches('`');
            let name = strings.first().filter(|_| !is(r"plugins\.kotlin.*")).unwrap_or(&bare);
            self.build.later_checks.extend(fits(LATER_PLUGINS, name).then(|| name.to_string()));
            fits(IDLE_PLUGINS, name) || fits(LATER_PLUGINS, name)
        } else if is(r"(java\.|compileJava\.)?(sourceCompatibility|release|toolchain\.languageVersion)\b.*") {
            let variable = self.variables.get(statement.rsplit([' ', '(']).next().unwrap_or("").trim_end_matches(')'));
            // A toolchain is only the compiler, which may take an older language.
            is(".*toolchain.*") && self.build.java_version.is_some()
                || self.build.set_java_version(variable.map_or(statement, String::as_str))
        } else if is(r"compileJava\.compilerArgs\b.*") {
            self.build.take_compiler_options(strings.into_iter())
        } else if is(r"test\.jvmArgs\b.*") {
            strings.into_iter().all(is_idle_jvm_option)
        } else if is(r"sourceSets\.(test\.(java|resources)|main\.java)\.(set)?[sS]rcDirs?\b.*") {
            let Build { main_sources, test_sources, test_resources, .. } = &mut self.build;
            let of_tests = if is(r"sourceSets\.test\.java.*") { test_sources } else { test_resources };
            let folders = if is(r"sourceSets\.main.*") { main_sources } else { of_tests };
            if is(r".*(setSrcDirs|[^+]=).*") {
                folders.clear();
            }
            folders.extend(strings.iter().map(|folder| PathBuf::from(folder.trim_start_matches("./"))));
            true
        } else if is(r"sourceSets\.main\.resources\.(set)?[sS]rcDirs?\b.*") {
            strings == ["src/main/resources"]
        } else if let (true, [address]) = (is(r"repositories\.maven[.(].*"), &strings[..]) {
            let (id, address) = (self.repositories.len(), html_escape::encode_text(address));
            self.repositories += &format!("<repository><id>extra-{id}</id><url>{address}</url></repository>");
            true
        } else if is(r"(check|build)\.dependsOn.*") {
            self.build.later_checks.push(statement.into());
            true
        } else {
            is(IDLE) || (is(&format!(r"dependencies\.({CONFIGURATIONS})\b.*")) && self.take_library(statement))
        }
    }

    fn take_library(&mut self, statement: &str) -> bool {
        let (is, strings) = (|pattern: &str| fits(pattern, statement), strings(statement));
        let coordinates = match statement.split_once("libs.").filter(|_| strings.is_empty()) {
            _ if is(r"[\w.]+\W+(files|fileTree)\b.*") => {
                self.build.has_own_jars = true;
                return true;
            }
            _ if is(r"[\w.]+\W+(project|kotlin)\b.*") => None,
            Some((_, alias)) => self.in_catalog(alias.trim_end_matches([')', '.'])).map(|it| vec![it]),
            None if strings.first().is_some_and(|first| !first.contains(':')) => Some(vec![strings.join(":")]),
            None => Some(strings.iter().map(ToString::to_string).collect()),
        };
        let mut add = |coordinates: &String| {
            let [group, artifact, rest @ ..] = &coordinates.split(':').collect::<Vec<_>>()[..] else { return false };
            let (name, version) = (format!("{group}:{artifact}"), maven_version(rest.first().unwrap_or(&"")));
            if is(r".*\b(enforcedP|p)latform\b.*") {
                self.platforms += &dependency(&name, &version, "<type>pom</type><scope>import</scope>");
            } else {
                self.build.libraries.push(Library { name, version, xml: String::new() });
            }
            true
        };
        coordinates.is_some_and(|all| !all.is_empty() && all.iter().all(&mut add))
    }

    fn in_catalog(&self, alias: &str) -> Option<String> {
        let libraries = self.catalog.get("libraries")?.as_table()?;
        let (_, entry) = libraries.iter().find(|(name, _)| name.replace(['-', '_'], ".") == alias)?;
        let text = |key: &str| entry.get(key)?.as_str();
        let referred = || self.catalog.get("versions")?.get(entry.get("version")?.get("ref")?.as_str()?)?.as_str();
        let parts = [entry.as_str(), text("module"), text("group"), text("name"), text("version").or_else(referred)];
        Some(parts.into_iter().flatten().collect::<Vec<_>>().join(":"))
    }
}
