//! Finds Java libraries: those that a setup has fetched, and those that the system's packages have installed.

use std::path::{Path, PathBuf};

use crate::base::files::{self, name_of};

/// Where Debian and Ubuntu list what they install, by Maven's names.
const REPOSITORY: &str = "/usr/share/maven-repo";
const PARTS_OF_JUNIT: [&str; 3] = ["junit-jupiter", "junit-platform", "junit-vintage"];

/// How the names start of what JUnit's own row has on the class path.
const WITH_JUNIT: [&str; 7] = [
    "junit:junit",
    "org.junit.jupiter:junit-jupiter",
    "org.junit.vintage:",
    "org.junit.platform:junit-platform-launcher",
    "org.junit.platform:junit-platform-engine",
    "org.junit.platform:junit-platform-commons",
    "org.hamcrest:",
];

fn is_jar(path: &Path) -> bool {
    path.extension().is_some_and(|end| end == "jar") && path.is_file()
}

/// Parts of two versions of JUnit do not work together. So unless it is whole here, the installed one is left to serve.
pub fn in_folder(folder: &Path) -> Vec<PathBuf> {
    let mut jars = files::entries(folder).unwrap_or_default();
    jars.retain(|path| is_jar(path));
    let has = |start: &str| jars.iter().any(|jar| name_of(jar).starts_with(start));
    let has_engine = has("junit-jupiter-engine") || has("junit-vintage-engine");
    let is_whole = has("junit-platform-console-standalone") || (has("junit-platform-launcher") && has_engine);
    jars.retain(|jar| is_whole || !PARTS_OF_JUNIT.iter().any(|part| name_of(jar).starts_with(part)));
    jars
}

/// Adds the library `GROUP:ARTIFACT`, in any version, and what it needs. Returns whether it is installed.
pub fn add_installed(name: &str, jars: &mut Vec<PathBuf>) -> bool {
    if WITH_JUNIT.iter().any(|start| name.starts_with(start)) {
        return true;
    }
    let Some((group, artifact)) = name.split_once(':') else { return false };
    let versions = files::entries(&Path::new(REPOSITORY).join(group.replace('.', "/")).join(artifact));
    let jar_in = |version: &PathBuf| version.join(format!("{artifact}-{}.jar", name_of(version)));
    let Some(jar) = versions.unwrap_or_default().iter().rev().map(jar_in).find(|jar| is_jar(jar)) else { return false };
    if jars.contains(&jar) {
        return true;
    }
    let pom = files::read_text(&jar.with_extension("pom")).unwrap_or_default();
    jars.push(jar);
    let Ok(pom) = roxmltree::Document::parse(&pom) else { return true };
    let lists = pom.root_element().children().filter(|node| node.has_tag_name("dependencies"));
    for needed in lists.flat_map(|list| list.children()) {
        let text = |tag| needed.children().find(|node| node.has_tag_name(tag)).and_then(|it| it.text()).unwrap_or("");
        if ["", "compile", "runtime"].contains(&text("scope")) && text("optional") != "true" && needed.is_element() {
            let own_group = text("groupId").replace("${project.groupId}", group);
            add_installed(&format!("{own_group}:{}", text("artifactId")), jars);
        }
    }
    true
}
