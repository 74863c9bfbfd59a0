//! Fits a student's Java to the tests, so that a package line or a scratch class costs nothing.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use crate::base::regex;
use crate::problem::{ExpectedNames, SuppliedFiles};
use crate::program::java::move_to_packages;
use crate::program::sources::{Sources, top_level_code};

const PACKAGE: &str = r"(?m)(?:^|;|\*/)[ \t]*(package\s+[\w.]+\s*;)";
/// The packages of the frameworks and of the judge's runner.
const RESERVED: [&str; 5] = ["org/junit", "org/opentest4j", "org/hamcrest", "junit/framework", "judgerunner"];
/// Each costs a run of the compiler.
const MAX_CLASHES: usize = 20;

/// All files are in their packages' folders already. Returns notes for the student.
pub fn fit(own: &mut Sources, supplied: &mut Sources, expected: &ExpectedNames) -> Vec<String> {
    // A class called `org` would hide the packages whose names start so.
    let hides_library = |text: &[u8]| types_in(text).iter().any(|name| ["org", "java"].contains(&name.as_str()));
    own.0.retain(|name, text| {
        !is_java(name) || !(RESERVED.iter().any(|package| name.starts_with(package)) || hides_library(text))
    });
    let notes = wanted_packages(own, supplied, expected).into_iter().map(|(from, to)| repackage(own, &from, &to));
    let notes = notes.collect();
    move_to_packages(own);
    mark_clashes(own, supplied, expected);
    notes
}

fn is_java(name: &Path) -> bool {
    name.extension().is_some_and(|end| end == "java")
}

fn sources(files: &Sources) -> impl Iterator<Item = (&PathBuf, &Vec<u8>)> {
    files.0.iter().filter(|(name, _)| is_java(name))
}

fn package_of(file: &Path) -> String {
    file.parent().unwrap_or(file).to_string_lossy().replace('/', ".")
}

fn captured(pattern: &str, text: &[u8]) -> Vec<String> {
    let code = top_level_code(text);
    regex(pattern).iter().flat_map(|it| it.captures_iter(&code)).map(|found| found[1].to_str_lossy().into()).collect()
}

fn types_in(text: &[u8]) -> Vec<String> {
    captured(r"\b(?:class|interface|enum|record)\s+(\w+)", text)
}

fn imports_in(text: &[u8]) -> Vec<String> {
    captured(r"\bimport\s+(?:static\s+)?([\w.*]+)\s*;", text)
}

/// For each package of the student's that holds an expected class where no test looks for it, the package to use.
fn wanted_packages(own: &Sources, supplied: &Sources, expected: &ExpectedNames) -> BTreeMap<String, String> {
    let mut wanted = BTreeMap::new();
    for class in &expected.modules {
        let is_class = |name: &&PathBuf| name.file_stem().is_some_and(|stem| stem == class.as_str());
        let homes: Vec<_> = sources(own).map(|(name, _)| name).filter(is_class).map(|name| package_of(name)).collect();
        let users = || sources(supplied).filter(|(_, text)| SuppliedFiles::has_word(text, class));
        let searched: Vec<_> = users().flat_map(|(name, text)| packages_searched(name, text, class)).collect();
        let is_found = |home: &String| {
            searched.contains(home)
                || (!home.is_empty() && users().any(|(_, text)| text.contains_str(format!("{home}.{class}"))))
        };
        if let (Some(home), Some(package)) = (homes.first(), searched.first())
            && !homes.iter().any(is_found)
        {
            wanted.entry(home.clone()).or_insert_with(|| package.clone());
        }
    }
    wanted
}

/// Where a test looks for `class`, the likeliest place first.
fn packages_searched(test: &Path, text: &[u8], class: &str) -> Vec<String> {
    let imports = imports_in(text);
    let exact = |import: &String| Some(format!("{import}.").split_once(&format!(".{class}."))?.0.to_owned());
    if let Some(package) = imports.iter().find_map(exact) {
        return vec![package];
    }
    let is_course_package = |package: &&str| {
        !["java", "org.junit", "org.hamcrest", "junit"].iter().any(|start| package.starts_with(start))
            && !package.contains(char::is_uppercase)
    };
    let whole = imports.iter().filter_map(|import| import.strip_suffix(".*")).filter(is_course_package);
    whole.map(String::from).chain([package_of(test)]).collect()
}

/// Every line keeps its number.
fn repackage(own: &mut Sources, from: &str, to: &str) -> String {
    let line = if to.is_empty() { String::new() } else { format!("package {to};") };
    for (name, text) in own.0.iter_mut().filter(|(name, _)| is_java(name)) {
        if package_of(name) == from {
            let old = regex(PACKAGE).and_then(|package| Some(package.captures(text)?.get(1)?.range()));
            text.splice(old.filter(|_| !from.is_empty()).unwrap_or(0..0), line.bytes());
        }
        if !to.is_empty() {
            *text = text.replace(format!("import static {from}."), format!("import static {to}."));
        }
        for import in imports_in(text) {
            if let Some(class) = import.strip_prefix(&format!("{from}.")).filter(|class| !class.contains('.')) {
                let new = if to.is_empty() { String::new() } else { format!("import {to}.{class};") };
                *text = text.replace(format!("import {import};"), new);
            }
        }
    }
    match (from, to) {
        (_, "") if sources(own).any(|(_, text)| text.contains_str(format!("import static {from}."))) => format!(
            "the tests use no package, and without `package {from};` Java allows no `import static {from}.…`; remove both"
        ),
        (_, "") => format!("the tests use no package, so `package {from};` was left out"),
        ("", _) => format!("the tests use the package {to}, so `{line}` was added"),
        _ => format!("the tests use the package {to}, so `package {from};` was read as `{line}`"),
    }
}

/// A class of the student's hides a library's that a test imports with `*`. `junit_build.sh` reads the marks.
fn mark_clashes(own: &Sources, supplied: &mut Sources, expected: &ExpectedNames) {
    let mut helpers: BTreeSet<_> = sources(own).flat_map(|(_, text)| types_in(text)).collect();
    helpers.retain(|class| !expected.has(class));
    for class in sources(supplied).flat_map(|(_, text)| types_in(text)) {
        helpers.remove(&class);
    }
    let mut clashes = BTreeSet::new();
    for (_, text) in supplied.0.iter_mut().filter(|(name, _)| is_java(name)) {
        let imports = imports_in(text);
        let is_imported = |class: &str| imports.iter().any(|import| import.ends_with(&format!(".{class}")));
        let whole = imports.iter().filter_map(|import| import.strip_suffix(".*"));
        let mut marks = String::new();
        for package in whole.filter(|package| !package.contains(char::is_uppercase)).chain(["java.lang"]) {
            for class in helpers.iter().filter(|class| SuppliedFiles::has_word(text, class) && !is_imported(class)) {
                marks += &format!("/*judge:{package}.{class}*/");
                clashes.insert(format!("{package}.{class}\n"));
            }
        }
        let start = regex(PACKAGE).and_then(|package| package.find(text)).map_or(0, |line| line.end());
        text.splice(start..start, marks.bytes());
    }
    if !clashes.is_empty() {
        supplied.0.insert(".judge/clashes".into(), clashes.into_iter().take(MAX_CLASHES).collect::<String>().into());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fitted(test: &str, own: &[(&str, &str)]) -> Vec<String> {
        let sources = |files: &[(&str, &str)]| {
            let mut sources = Sources(files.iter().map(|&(name, text)| (name.into(), text.into())).collect());
            move_to_packages(&mut sources);
            sources
        };
        let (mut own, mut supplied) = (sources(own), sources(&[("CalcTest.java", test)]));
        let mut expected = ExpectedNames::default();
        expected.add("Calc.java".as_ref(), b"class Calc {}");
        fit(&mut own, &mut supplied, &expected);
        own.0.iter().map(|(name, text)| format!("{}: {}", name.display(), text.as_bstr().trim().as_bstr())).collect()
    }

    #[test]
    fn the_students_package_becomes_the_one_that_the_tests_use() {
        let (packaged, plain) = ([("Calc.java", "package hw1;\nclass Calc {}")], [("Calc.java", "class Calc {}")]);
        assert_eq!(fitted("Calc c;", &packaged), ["Calc.java: class Calc {}"]);
        assert_eq!(fitted("package a; Calc c;", &plain), ["a/Calc.java: package a;class Calc {}"]);
        assert_eq!(fitted("import b.Calc;", &packaged), ["b/Calc.java: package b;\nclass Calc {}"]);
        assert_eq!(fitted("import hw1.*; Calc c;", &packaged), ["hw1/Calc.java: package hw1;\nclass Calc {}"]);
        let with_draft = [plain[0], ("old/Calc.java", "package old;")];
        assert_eq!(fitted("Calc c;", &with_draft), ["Calc.java: class Calc {}", "old/Calc.java: package old;"]);
    }

    #[test]
    fn a_class_that_stands_in_for_the_frameworks_is_left_out() {
        let own = [("Assert.java", "package org.junit; class Assert {}"), ("Any.java", "class org {}")];
        assert_eq!(fitted("", &own), [""; 0]);
    }
}
