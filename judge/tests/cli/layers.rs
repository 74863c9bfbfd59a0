//! The source files depend on each other one way only.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use regex::{Captures, Regex};
use walkdir::WalkDir;

use crate::support::repository;

type ModulePath = Vec<String>;

struct Import {
    /// From the crate's root.
    path: ModulePath,
    is_re_export: bool,
}

/// What each file imports, by its module's path. Tests may use anything.
fn imports_by_module() -> BTreeMap<ModulePath, Vec<Import>> {
    let files = WalkDir::new(repository().join("judge/src")).into_iter().flatten();
    let sources = files.filter(|file| file.path().extension().is_some_and(|end| end == "rs"));
    let mut all = BTreeMap::new();
    for file in sources.filter(|file| !file.relative_path().starts_with("starter/files")) {
        let name = file.relative_path().with_extension("");
        let module: ModulePath =
            name.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
        let imports = imports_in(&fs::read_to_string(file.path()).unwrap(), &module);
        if !name.ends_with("tests") {
            all.insert(module, imports);
        }
    }
    all
}

/// Relies on rustfmt, which indents nothing at the top of a file.
fn imports_in(source: &str, module: &ModulePath) -> Vec<Import> {
    static STATEMENT: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^(pub\S* )?use ([^;]+);").unwrap());
    static GROUP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"([\w:]+)\{([^{}]*?),?\s*\}").unwrap());
    let mut imports = Vec::new();
    for statement in STATEMENT.captures_iter(source) {
        let mut paths = statement[2].to_owned();
        while GROUP.is_match(&paths) {
            let spread = |group: &Captures| {
                group[2].split(',').map(|item| format!("{}{}", &group[1], item.trim())).collect::<Vec<_>>().join(",")
            };
            paths = GROUP.replace_all(&paths, spread).into_owned();
        }
        for written in paths.split(',') {
            let mut path = module.clone();
            for part in written.split_whitespace().next().unwrap().split("::") {
                match part {
                    "crate" => path.clear(),
                    "super" => _ = path.pop(),
                    "self" => {}
                    name => path.push(name.to_owned()),
                }
            }
            imports.push(Import { path, is_re_export: statement.get(1).is_some() });
        }
    }
    imports
}

/// The file that defines `path`, through any re-exports.
fn home_of(path: &[String], all: &BTreeMap<ModulePath, Vec<Import>>) -> Option<ModulePath> {
    let length = (1..=path.len()).rfind(|&length| all.contains_key(&path[..length]))?;
    let (module, name) = (&path[..length], path.get(length));
    let re_exports = all[module].iter().filter(|import| import.is_re_export && name.is_some() && import.path != path);
    let named = |wanted| re_exports.clone().find(|import| import.path.last().map(String::as_str) == wanted);
    match named(name.map(String::as_str)).or_else(|| named(Some("*"))) {
        Some(import) => home_of(&import.path, all),
        None => Some(module.to_vec()),
    }
}

#[test]
fn no_file_imports_itself_through_others() {
    let all = imports_by_module();
    let used_by = |module: &ModulePath| {
        let homes = all[module].iter().filter_map(|import| home_of(&import.path, &all));
        homes.filter(|home| home != module).collect::<BTreeSet<_>>()
    };
    let mut left: BTreeMap<_, _> = all.keys().map(|module| (module.clone(), used_by(module))).collect();
    assert!(left[&["engine", "job"].map(String::from)[..]].contains(&["problem", "source"].map(String::from)[..]));
    loop {
        let before = left.clone();
        left.retain(|module, used| {
            used.retain(|other| before.contains_key(other));
            !used.is_empty() && before.values().any(|others| others.contains(module))
        });
        if left == before {
            break;
        }
    }
    let names = |all: &BTreeSet<ModulePath>| all.iter().map(|path| path.join("::")).collect::<Vec<_>>().join(", ");
    let lines: Vec<_> =
        left.iter().map(|(module, used)| format!("{} uses {}", module.join("::"), names(used))).collect();
    assert!(lines.is_empty(), "these files are on a cycle, or between two:\n{}", lines.join("\n"));
}

#[test]
fn a_module_uses_only_those_below_it_in_the_table_of_the_architecture() {
    let page = fs::read_to_string(repository().join("docs/architecture.md")).unwrap();
    let table = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let cells = table.lines().filter_map(|line| line.strip_prefix("| `")?.split('|').next());
    let rows: BTreeMap<&str, usize> =
        cells.enumerate().flat_map(|(row, cell)| cell.split('`').step_by(2).map(move |name| (name, row))).collect();
    let mut modules = BTreeSet::new();
    for (file, imports) in imports_by_module() {
        let user = file[0].as_str();
        if ["lib", "main", "schemas"].contains(&user) {
            continue;
        }
        let row = rows.get(user).unwrap_or_else(|| panic!("the table lacks `{user}`"));
        for used in imports.iter().map(|import| import.path[0].as_str()).filter(|used| *used != user) {
            assert!(rows.get(used).is_some_and(|other| other > row), "{} uses `{used}`", file.join("::"));
        }
        modules.insert(user.to_owned());
    }
    assert_eq!(Vec::from_iter(modules), Vec::from_iter(rows.into_keys()));
}
