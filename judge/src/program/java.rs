//! What the JVM needs: sources in their packages' folders, and the class that starts a program.

use std::path::{Path, PathBuf};

use bstr::ByteSlice;

use super::sources::{Sources, top_level_code};
use crate::base::{files, regex};

/// The class file version of Java 25, from which `void main()` needs no parameter.
const SHORT_MAIN_SINCE: u16 = 69;

/// Puts each source where the compiler looks for its class. Of two for one place, the one that lay higher counts.
pub fn move_to_packages(sources: &mut Sources) {
    let Some(package) = regex(r"\A\s*package\s+(\w+(?:\.\w+)*)\s*;") else { return };
    let is_source = |name: &PathBuf| name.extension().is_some_and(|end| end == "java");
    let mut all: Vec<_> = sources.0.extract_if(.., |name, _| is_source(name)).collect();
    all.sort_by_key(|(name, _)| std::cmp::Reverse(name.components().count()));
    for (name, content) in all {
        let code = top_level_code(&content);
        let folder = package.captures(&code).map(|found| found[1].to_str_lossy().replace('.', "/"));
        let folder = folder.filter(|folder| folder.len() < 255).unwrap_or_default();
        sources.lay_over(Path::new(&folder).join(name.file_name().unwrap_or_default()), content);
    }
}

/// The class under `folder` that has a `main` method, favouring one named like a source file.
pub fn main_class(folder: &Path, sources: &Sources, entry: Option<&Path>) -> Option<String> {
    let classes = files::walk(folder, false, |_| true).flatten().filter_map(|found| {
        found.path().extension().filter(|end| *end == "class")?;
        Some((found.relative_path().with_extension(""), kind_of_main(&std::fs::read(found.path()).ok()?)?))
    });
    let rank = |(class, kind): &(PathBuf, Main)| {
        let is_named_like_source = sources.0.keys().any(|name| name.file_stem() == class.file_name());
        let is_entry = entry.is_some_and(|entry| [entry.file_stem(), entry.extension()].contains(&class.file_name()));
        (!is_entry, !class.ends_with("Main"), *kind, !is_named_like_source, class.as_os_str().len(), class.clone())
    };
    Some(classes.min_by_key(rank)?.0.to_string_lossy().replace('/', "."))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Main {
    WithArguments,
    WithoutArguments,
}

/// Looks for the method's name and signature as the constant pool spells them.
fn kind_of_main(class: &[u8]) -> Option<Main> {
    let version = u16::from_be_bytes(*class.get(6..)?.first_chunk()?);
    if !class.contains_str(b"\x01\x00\x04main") {
        None
    } else if class.contains_str(b"([Ljava/lang/String;)V") {
        Some(Main::WithArguments)
    } else {
        (version >= SHORT_MAIN_SINCE).then_some(Main::WithoutArguments)
    }
}
