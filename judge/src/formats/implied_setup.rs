//! The setup that a teacher's list of packages implies, where there is no `[setup]`.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::java_build;
use crate::base::files::{self, shown};
use crate::base::regex;
use crate::problem::{Manager, Package, Problem, Setup, SuppliedFiles};

struct Row {
    manager: Manager,
    /// The list of packages, and then the files that pin their versions.
    files: &'static [&'static str],
    /// Of the tests that it may serve.
    extensions: &'static [&'static str],
    command: &'static str,
    packages: fn(&str) -> Vec<String>,
}

/// `program/dependencies.rs` says how programs find what each command leaves.
const ROWS: [Row; 4] = [
    Row {
        manager: Manager::Pip,
        files: &["requirements.txt"],
        extensions: &["py", "ipynb"],
        command: "python3 -m pip install --quiet --target {dir} -r requirements.txt",
        packages: of_requirements,
    },
    Row {
        manager: Manager::Npm,
        files: &["package.json", "package-lock.json"],
        extensions: &["js", "mjs", "cjs", "jsx", "ts", "tsx"],
        command: "npm install --include=dev --no-audit --no-fund && mv node_modules {dir}",
        packages: of_package_json,
    },
    Row {
        manager: Manager::Cargo,
        files: &["Cargo.toml", "Cargo.lock"],
        extensions: &["rs"],
        command: "mkdir src && touch src/lib.rs && \
            cargo vendor --respect-source-config {dir}/vendor >{dir}/config.toml",
        packages: of_cargo_toml,
    },
    Row {
        manager: Manager::Go,
        files: &["go.mod", "go.sum"],
        extensions: &["go"],
        command: "GOMODCACHE={dir} go mod download -modcacherw all",
        packages: of_go_mod,
    },
];

/// The judge finds pytest by itself, and the others only install.
const PYTHON_TOOLS: [&str; 4] = ["pip", "setuptools", "wheel", "pytest"];
/// Python packages that code knows by a word which is not in their names.
const OTHER_NAMES: [(&str, &str); 8] = [
    ("beautifulsoup4", "bs4"),
    ("opencv-python", "cv2"),
    ("pillow", "pil"),
    ("pytest-mock", "mocker"),
    ("python-dateutil", "dateutil"),
    ("pyyaml", "yaml"),
    ("scikit-image", "skimage"),
    ("scikit-learn", "sklearn"),
];
const MAX_SOURCES: usize = 2000;

/// For an importer. `lists` are files like `requirements.txt`, by those names. All their packages count as needed.
pub fn of_lists(place: &Path, lists: &BTreeMap<PathBuf, Vec<u8>>) -> Option<Setup> {
    let (mut setup, mut commands) = (Setup { place: shown(place).display().to_string(), ..Setup::default() }, vec![]);
    for Row { manager, files, command, packages, .. } in &ROWS {
        let names = lists.get(Path::new(files[0])).map(|text| packages(&String::from_utf8_lossy(text)));
        let Some(names) = names.filter(|names| !names.is_empty()) else { continue };
        setup.packages.extend(names.into_iter().map(|name| Package { manager: *manager, name, is_needed: true }));
        let is_read = |name: &PathBuf| files.iter().any(|file| name == Path::new(file));
        setup.inputs.extend(lists.clone().into_iter().filter(|(name, _)| is_read(name)));
        commands.push(*command);
    }
    (!commands.is_empty()).then(|| Setup { command: commands.join(" && "), ..setup })
}

/// Those of `names` that `folder` has, each as plain UTF-8.
pub fn read_lists(folder: &Path, names: &[&str]) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |name: &&str| {
        let file = Some(folder.join(name)).filter(|file| file.is_file())?;
        Some((name.into(), files::read_text(&file).ok()?.replace("\r\n", "\n").into()))
    };
    names.iter().filter_map(read).collect()
}

/// From the lists in the folder of a problem that has tests. A package is needed if the teacher's code names it.
pub fn of_problem(problem: &Problem) -> Option<Setup> {
    let (suite, folder) = (problem.suite.as_ref()?, &problem.location.folder);
    let is_for =
        |row: &Row, name: &Path| name.extension().is_some_and(|end| row.extensions.iter().any(|it| end == *it));
    let rows = || ROWS.iter().filter(|row| suite.files.contents.keys().any(|name| is_for(row, name)));
    let lists = read_lists(folder, &rows().flat_map(|row| row.files).copied().collect::<Vec<_>>());
    let first = rows().map(|row| row.files[0]).find(|name| lists.contains_key(Path::new(name)));
    let origins = lists.keys().map(|name| folder.join(name)).collect();
    let of_rows = first.and_then(|first| of_lists(&folder.join(first), &lists)).map(|it| Setup { origins, ..it });
    let mut setup = of_rows.or_else(|| of_java_build(problem))?;

    let is_own = |entry: &walkdir::DirEntry| !["node_modules", "venv"].iter().any(|it| entry.file_name() == *it);
    let sources = files::walk(folder, false, is_own).flatten().filter(|it| problem.languages.is_source(it.path()));
    let mut code = problem.shell_lines().chain([suite.runner.name()]).collect::<Vec<_>>().join("\n").into_bytes();
    for source in sources.take(MAX_SOURCES) {
        code.push(b'\n');
        code.append(&mut files::start_of(source.path(), 64 << 10));
    }
    code.make_ascii_lowercase();
    // Cargo builds nothing until it has every package.
    for package in setup.packages.iter_mut().filter(|package| package.manager != Manager::Cargo) {
        let name = package.name.to_lowercase();
        let other = OTHER_NAMES.iter().find(|(known, _)| name.starts_with(known)).map_or("", |(_, word)| word);
        // Like `assertj` of org.assertj:assertj-core.
        let other = name.split_once(':').and_then(|(_, artifact)| artifact.split('-').next()).unwrap_or(other);
        let words = [&name, &name.replace('-', "_"), other];
        package.is_needed = words.iter().any(|word| SuppliedFiles::has_word(&code, word));
    }
    Some(setup)
}

/// A teacher who gives JUnit its jars needs none fetched.
fn of_java_build(problem: &Problem) -> Option<Setup> {
    let suite = problem.suite.as_ref().filter(|it| it.runner.framework().is_some_and(|it| it.id == "junit"))?;
    let granted = problem.conditions.sandbox.read.iter();
    let has_jars = suite.files.contents.keys().chain(granted).any(|it| it.extension().is_some_and(|end| end == "jar"));
    let folder = Some(&problem.location.folder).filter(|folder| !has_jars && java_build::is_in(folder))?;
    java_build::read(folder, false).ok()?.setup()
}

fn first_groups(pattern: &str, text: &str) -> Vec<String> {
    let Some(pattern) = regex(pattern) else { return Vec::new() };
    pattern.captures_iter(text.as_bytes()).map(|found| String::from_utf8_lossy(&found[1]).into_owned()).collect()
}

fn of_requirements(text: &str) -> Vec<String> {
    let mut names = first_groups(r"(?m)^[ \t]*([A-Za-z][\w.-]*)[ \t]*(?:$|[\r\[<>=!~;@#(\\])", text);
    names.retain(|name| !PYTHON_TOOLS.iter().any(|tool| name.eq_ignore_ascii_case(tool)));
    names
}

fn of_package_json(text: &str) -> Vec<String> {
    let list: serde_json::Value = serde_json::from_str(text).unwrap_or_default();
    let tables = ["dependencies", "devDependencies"].into_iter().filter_map(|key| list[key].as_object());
    tables.flat_map(|table| table.keys()).filter(|name| !name.starts_with("@types/")).cloned().collect()
}

fn of_cargo_toml(text: &str) -> Vec<String> {
    let list: toml::Table = text.parse().unwrap_or_default();
    let keys = ["dependencies", "dev-dependencies", "build-dependencies"];
    let all = keys.into_iter().filter_map(|key| list.get(key)?.as_table()).flatten();
    all.filter(|(_, source)| source.get("path").is_none()).map(|(name, _)| name.clone()).collect()
}

fn of_go_mod(text: &str) -> Vec<String> {
    first_groups(r"(?m)^[ \t]*(?:require[ \t]+)?([\w-]+\.[\w./~-]+)[ \t]+v\d", text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_list_gives_its_packages() {
        let requirements =
            "# all\r\nNumPy>=1\r\npytest\n-r more.txt\nhttps://example.invalid/a.whl\nrich[jupyter]\nsix";
        assert_eq!(of_requirements(requirements), ["NumPy", "rich", "six"]);
        assert_eq!(of_package_json(r#"{"devDependencies": {"@types/a": "1", "jest": "2"}}"#), ["jest"]);
        assert_eq!(of_cargo_toml("[dependencies]\nrand = '1'\nown = { path = 'own' }"), ["rand"]);
        let module = "module a.b/c\ngo 1.19\nrequire a.b/d v1.0.0\nrequire (\n\ta.b/e v0.1.0 // indirect\n)";
        assert_eq!(of_go_mod(module), ["a.b/d", "a.b/e"]);
    }
}
