//! Reads what a Maven or Gradle build says of its tests, and refuses one that does more than compile and test Java.

mod build;
mod fetching;
mod gradle;
mod gradle_script;
mod pom;

use std::path::Path;

pub use self::build::Build;
use crate::base::files::{self, shown};
use crate::model::{Error, Result};

const FILES: [&str; 5] = ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const OTHER_LANGUAGES: [&str; 3] = ["kotlin", "scala", "groovy"];
/// How their names start. Each finds tests or writes code in a way of its own.
const OTHER_TOOLS: [&str; 7] = [
    "org.testng:",
    "org.spockframework:",
    "io.cucumber:",
    "net.jqwik:",
    "org.projectlombok:",
    "org.mapstruct:",
    "org.openjfx:",
];

pub fn is_in(folder: &Path) -> bool {
    FILES.iter().any(|name| folder.join(name).is_file())
}

/// `prefers_gradle` decides if the folder has both.
pub fn read(folder: &Path, prefers_gradle: bool) -> Result<Build> {
    let has_gradle = FILES[1..].iter().any(|name| folder.join(name).is_file());
    let is_maven = folder.join(FILES[0]).is_file() && !(prefers_gradle && has_gradle);
    let build = if is_maven { pom::read(folder)? } else { gradle::read(folder)? };
    let sources = ["src/main", "src/test"].iter().flat_map(|set| OTHER_LANGUAGES.map(|it| format!("{set}/{it}")));
    for other in sources {
        if files::entries(&build.folder.join(&other)).is_ok_and(|entries| !entries.is_empty()) {
            return Err(build.refusal(&format!("has code in {other}")));
        }
    }
    let is_other = |name: &&String| OTHER_TOOLS.iter().any(|start| name.starts_with(start));
    if let Some(name) = build.libraries.iter().map(|library| &library.name).find(is_other) {
        return Err(build.refusal(&format!("uses {name}")));
    }
    let mut folders = build.test_sources.iter().chain(&build.test_resources);
    if let Some(outside) = folders.find(|folder| !files::is_inside(folder)) {
        let cause = format!("the tests' folder `{}` is not below the project's; move it there", outside.display());
        return Err(Error::in_file(shown(&build.file), cause));
    }
    Ok(build)
}
