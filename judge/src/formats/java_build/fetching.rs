//! The setup that a build implies. Maven fetches for Gradle too, from a list that holds no plugin and no script.

use super::build::{Build, Library};
use crate::base::files::shown;
use crate::problem::{Manager, Package, Setup};

const COMMAND: &str = "mvn -B -q dependency:copy-dependencies -DoutputDirectory={dir}";

impl Build {
    pub fn setup(&self) -> Option<Setup> {
        let package = |it: &Library| Package { manager: Manager::Maven, name: it.name.clone(), is_needed: true };
        (!self.libraries.is_empty()).then(|| Setup {
            place: shown(&self.file).display().to_string(),
            command: COMMAND.into(),
            inputs: [("pom.xml".into(), self.list_of_libraries().into())].into(),
            origins: vec![self.file.clone()],
            packages: self.libraries.iter().map(package).collect(),
        })
    }

    /// JUnit 5 comes whole and in one version, as each tool would have it.
    fn list_of_libraries(&self) -> String {
        let is_jupiter = |it: &&Library| it.name.starts_with("org.junit.jupiter:");
        let version = self.libraries.iter().filter(is_jupiter).map(|it| &*it.version).max();
        let mut all: Vec<_> = self.libraries.iter().map(|it| (&*it.name, it.version.clone(), &*it.xml)).collect();
        if let Some(version) = version {
            let has_junit_4 = all.iter().any(|(name, ..)| *name == "junit:junit");
            let engines = ["org.junit.jupiter:junit-jupiter-engine", "org.junit.platform:junit-platform-launcher"];
            for name in engines.into_iter().chain(has_junit_4.then_some("org.junit.vintage:junit-vintage-engine")) {
                all.retain(|(other, ..)| *other != name);
                all.push((name, String::new(), ""));
            }
            // The platform of JUnit 5.9 is 1.9.
            let of_platform = version.replace("[5", "[1").replace(",5.", ",1.").replace(",6-", ",2-");
            let of_platform = of_platform.strip_prefix("5.").map_or(of_platform.clone(), |rest| format!("1.{rest}"));
            for (name, own, _) in all.iter_mut().filter(|it| it.0.starts_with("org.junit.") && it.1.is_empty()) {
                *own = if name.starts_with("org.junit.platform:") { of_platform.clone() } else { version.into() };
            }
        }
        let list: String = all.iter().map(|(name, version, xml)| dependency(name, version, xml)).collect();
        format!(
            "<project>\n<modelVersion>4.0.0</modelVersion>\n<groupId>judge</groupId>\n<artifactId>setup</artifactId>\n\
             <version>1</version>\n{}\n<dependencies>\n{list}</dependencies>\n</project>\n",
            self.fetching_xml
        )
    }
}

pub fn dependency(name: &str, version: &str, xml: &str) -> String {
    let (group, artifact) = name.split_once(':').unwrap_or_default();
    let elements = [("groupId", group), ("artifactId", artifact), ("version", version)];
    let given = elements.iter().filter(|(_, text)| !text.is_empty());
    let elements: String =
        given.map(|(tag, text)| format!("<{tag}>{}</{tag}>", html_escape::encode_text(text))).collect();
    format!("<dependency>{elements}{xml}</dependency>\n")
}
