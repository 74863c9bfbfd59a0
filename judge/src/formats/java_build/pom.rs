//! Reads `pom.xml`.

use std::path::{Path, PathBuf};

use roxmltree::{Document, Node, ParsingOptions};

use super::build::{Build, Library, filled_in, fits, is_idle_jvm_option};
use crate::base::files::{self, shown};
use crate::model::{Error, Result};

const DEFAULT_INCLUDES: [&str; 4] = ["Test*", "*Test", "*Tests", "*TestCase"];
/// Whatever these do, it changes no test's result.
const IDLE_PLUGINS: &str =
    "maven-(clean|jar|shade|assembly|source|javadoc|site|install|deploy|enforcer|dependency|surefire-report)-plugin";
/// Unless they are told otherwise, these run after the tests.
const LATER_PLUGINS: &str = "maven-(checkstyle|pmd|failsafe)-plugin|(spotbugs|spotless|jacoco)-maven-plugin";
const LATER_PHASES: &str = "prepare-package|package|(pre-|post-)?integration-test|verify|install|deploy|site";
const IDLE_COMPILER_KEYS: &str = "target|encoding|show\\w+|debug\\w*|fork|verbose|optimize|useIncrementalCompilation";
const IDLE_SUREFIRE_KEYS: &str = "trimStackTrace|useFile|\\w*[rR]eport\\w*|printSummary|redirectTestOutputToFile|\
    useSystemClassLoader|useModulePath|forkCount|failIfNo\\w+|encoding|enableAssertions|parallel\\w*|threadCount|\
    forkedProcess\\w+";
const MAX_NODES: u32 = 100_000;
/// The parser recurses.
const MAX_DEPTH: i32 = 100;

struct Pom<'a> {
    text: &'a str,
    root: Node<'a, 'a>,
    build: Build,
}

pub fn read(folder: &Path) -> Result<Build> {
    let file = folder.join("pom.xml");
    let text = files::read_text(&file)?.replace("\r\n", "\n");
    let fault = |cause: String| Error::in_file(shown(&file), format!("{cause}; correct it"));
    if depth_of(&text) > MAX_DEPTH {
        return Err(fault(format!("its elements are nested more than {MAX_DEPTH} deep")));
    }
    let options = ParsingOptions { nodes_limit: MAX_NODES, ..ParsingOptions::default() };
    let document =
        Document::parse_with_options(text.trim_start(), options).map_err(|cause| fault(cause.to_string()))?;
    let mut pom = Pom { text: text.trim_start(), root: document.root_element(), build: Build::new(&file, true) };
    pom.read_all().map_err(|deed| pom.build.refusal(&deed))?;
    Ok(pom.build)
}

fn depth_of(text: &str) -> i32 {
    let change = |tag: &str| match tag.split('>').next().unwrap_or_default() {
        tag if tag.starts_with(['!', '?']) || tag.ends_with('/') => 0,
        tag if tag.starts_with('/') => -1,
        _ => 1,
    };
    let depths = text.split('<').skip(1).scan(0, |depth, tag| {
        *depth = (*depth + change(tag)).max(0);
        Some(*depth)
    });
    depths.max().unwrap_or_default()
}

/// The elements at a path like `build/plugins/plugin`, in which `*` is any.
fn all<'a>(node: Node<'a, 'a>, path: &str) -> Vec<Node<'a, 'a>> {
    path.split('/').fold(vec![node], |nodes, name| {
        let is_it = |child: &Node| child.is_element() && (name == "*" || child.tag_name().name() == name);
        nodes.iter().flat_map(Node::children).filter(is_it).collect()
    })
}

/// Each error completes "the build ...".
impl<'a> Pom<'a> {
    fn text_in(&self, node: Node) -> String {
        let value_of = |name: &str| match name {
            "basedir" | "project.basedir" => Some(".".into()),
            "project.version" => Some(all(self.root, "version").first()?.text()?.into()),
            _ => Some(all(self.root, &format!("properties/{name}")).last()?.text()?.trim().into()),
        };
        filled_in(node.text().unwrap_or_default().trim(), value_of)
    }

    fn texts(&self, node: Node<'a, 'a>, path: &str) -> Vec<String> {
        all(node, path).into_iter().map(|it| self.text_in(it)).collect()
    }

    fn text(&self, node: Node<'a, 'a>, path: &str) -> String {
        self.texts(node, path).pop().unwrap_or_default()
    }

    fn xml(&self, node: Node<'a, 'a>, paths: &[&str]) -> String {
        paths.iter().flat_map(|path| all(node, path)).map(|it| &self.text[it.range()]).collect()
    }

    fn read_all(&mut self) -> Result<(), String> {
        let root = self.root;
        let has = |node, path| !all(node, path).is_empty();
        let is_active = |profile: &Node<'a, 'a>| {
            has(*profile, "activation/*") && ["build", "dependencies", "properties"].iter().any(|it| has(*profile, it))
        };
        if has(root, "modules/module") {
            return Err(format!("has several modules ({})", self.texts(root, "modules/module").join(", ")));
        } else if has(root, "parent") {
            return Err(format!("inherits from {}", self.text(root, "parent/artifactId")));
        } else if let Some(profile) = all(root, "profiles/profile").into_iter().find(is_active) {
            return Err(format!("may activate the profile {}", self.text(profile, "id")));
        }
        self.read_layout()?;
        self.read_libraries();
        for property in all(root, "properties/*") {
            match property.tag_name().name() {
                "maven.compiler.source" if has(root, "properties/maven.compiler.release") => {}
                key @ ("argLine" | "groups" | "excludedGroups" | "test") => self.read_surefire_key(key, property)?,
                key => key.strip_prefix("maven.compiler.").map_or(Ok(()), |it| self.read_compiler_key(it, property))?,
            }
        }
        for (path, is_used) in [("build/pluginManagement/plugins/plugin", false), ("build/plugins/plugin", true)] {
            all(root, path).into_iter().try_for_each(|plugin| self.read_plugin(plugin, is_used))?;
        }
        if self.build.includes.is_empty() {
            self.build.includes = DEFAULT_INCLUDES.map(String::from).into();
        }
        Ok(())
    }

    fn read_layout(&mut self) -> Result<(), String> {
        let folders = |path| -> Vec<PathBuf> {
            let texts = self.texts(self.root, path);
            texts.iter().map(|text| text.replace('\\', "/").trim_start_matches("./").into()).collect()
        };
        let is_changed = |key| self.texts(self.root, &format!("build/*/*/{key}")).iter().any(|it| it != "false");
        let resources = folders("build/resources/resource/directory");
        if is_changed("filtering") || is_changed("targetPath") {
            return Err("filters or moves its resources".into());
        } else if let Some(other) = resources.iter().find(|folder| *folder != Path::new("src/main/resources")) {
            return Err(format!("takes resources from {}", other.display()));
        }
        let given =
            ["build/sourceDirectory", "build/testSourceDirectory", "build/testResources/testResource/directory"]
                .map(folders);
        let Build { main_sources, test_sources, test_resources, .. } = &mut self.build;
        for (own, given) in [main_sources, test_sources, test_resources].into_iter().zip(given) {
            if !given.is_empty() {
                *own = given;
            }
        }
        Ok(())
    }

    fn read_libraries(&mut self) {
        for node in all(self.root, "dependencies/dependency") {
            if self.text(node, "scope") == "system" {
                self.build.has_own_jars = true;
                continue;
            }
            let name = format!("{}:{}", self.text(node, "groupId"), self.text(node, "artifactId"));
            let xml = self.xml(node, &["type", "classifier", "exclusions"]);
            self.build.libraries.push(Library { name, version: self.text(node, "version"), xml });
        }
        self.build.fetching_xml = self.xml(self.root, &["properties", "dependencyManagement", "repositories"]);
    }

    fn read_plugin(&mut self, plugin: Node<'a, 'a>, is_used: bool) -> Result<(), String> {
        let name = self.text(plugin, "artifactId");
        let keys = [all(plugin, "configuration/*"), all(plugin, "executions/execution/configuration/*")].concat();
        for key in keys {
            match name.as_str() {
                "maven-compiler-plugin" => self.read_compiler_key(key.tag_name().name(), key)?,
                "maven-surefire-plugin" => self.read_surefire_key(key.tag_name().name(), key)?,
                _ => {}
            }
        }
        if !is_used || fits(IDLE_PLUGINS, &name) || fits("maven-(compiler|surefire)-plugin", &name) {
            return Ok(());
        }
        for execution in all(plugin, "executions/execution") {
            let (phase, goals) = (self.text(execution, "phase"), self.texts(execution, "goals/goal"));
            if goals.iter().all(|goal| fits("prepare-agent.*|report.*", goal)) {
                continue;
            } else if fits(LATER_PHASES, &phase) || (phase.is_empty() && fits(LATER_PLUGINS, &name)) {
                self.build.later_checks.push(name.clone());
            } else {
                return Err(format!("runs {name} ({})", goals.join(", ")));
            }
        }
        Ok(())
    }

    fn read_compiler_key(&mut self, key: &str, node: Node<'a, 'a>) -> Result<(), String> {
        let (value, items) = (self.text_in(node), self.texts(node, "*").join(" "));
        let is_honoured = match key {
            "source" | "release" => self.build.set_java_version(&value),
            "parameters" => self.build.take_compiler_options((value == "true").then_some("-parameters").into_iter()),
            "compilerArgs" | "compilerArgument" => {
                self.build.take_compiler_options(value.split_whitespace().chain(items.split_whitespace()))
            }
            _ => fits(IDLE_COMPILER_KEYS, key) || value == "false",
        };
        is_honoured.then_some(()).ok_or_else(|| format!("gives the compiler <{key}>{value}{items}</{key}>"))
    }

    fn read_surefire_key(&mut self, key: &str, node: Node<'a, 'a>) -> Result<(), String> {
        let (value, items) = (self.text_in(node), self.texts(node, "*"));
        match key {
            "includes" => self.build.includes = items,
            "excludes" => self.build.excludes = items,
            "argLine" if value.split_whitespace().all(is_idle_jvm_option) => {}
            _ if fits(IDLE_SUREFIRE_KEYS, key) || (value == "false" && key != "reuseForks") => {}
            _ => return Err(format!("gives Surefire <{key}>{value}{}</{key}>", items.join(" "))),
        }
        Ok(())
    }
}
