//! How builds and runs find a problem's dependencies.

pub mod fetching;
pub mod jars;

use std::path::Path;

use crate::problem::Dependencies;

const NODE_HOOK: &str = ".judge-modules.cjs";

/// A path that shows what kind of thing a setup has left, a variable, and its value.
const VARIABLES: [(&str, &str, &str); 6] = [
    ("", "JUDGE_SETUP", "{dir}"),
    ("", "PYTHONPATH", "{dir}"),
    ("node_modules", "NODE_PATH", "{dir}/node_modules"),
    ("node_modules", "NODE_OPTIONS", "--require \"{dir}/.judge-modules.cjs\""),
    ("config.toml", "CARGO_HOME", "{dir}"),
    ("cache/download", "GOMODCACHE", "{dir}"),
];
const TOOL_FOLDERS: [&str; 2] = ["bin", "node_modules/.bin"];

pub(super) fn variables(dependencies: &Dependencies) -> Vec<(String, String)> {
    let mut all = Vec::new();
    if let Some(folder) = &dependencies.folder {
        let rows = VARIABLES.iter().filter(|(sign, ..)| folder.join(sign).exists());
        all.extend(rows.map(|(_, name, value)| (name.to_string(), value.replace("{dir}", &folder.to_string_lossy()))));
    }
    if !dependencies.jars.is_empty() {
        all.push(("CLASSPATH".into(), class_path(dependencies) + "."));
    }
    all
}

/// Each entry ends with a colon, for the rest of a class path to follow.
pub(super) fn class_path(dependencies: &Dependencies) -> String {
    dependencies.jars.iter().map(|jar| format!("{}:", jar.display())).collect()
}

pub(super) fn tool_folders(folder: &Path) -> impl Iterator<Item = String> {
    TOOL_FOLDERS.iter().map(|name| folder.join(name)).filter(|it| it.is_dir()).map(|it| it.display().to_string())
}

/// Adds the judge's own files to what a setup has left.
fn complete(folder: &Path) -> std::io::Result<()> {
    if folder.join("node_modules").is_dir() {
        std::fs::write(folder.join(NODE_HOOK), include_str!("modules.cjs"))?;
    }
    Ok(())
}
