//! Finds a problem's statement by the names that each format gives it. Editorials often lie beside it.

use std::path::{Path, PathBuf};

use super::private_files::PrivateFiles;
use crate::base::files::{self, name_of};
use crate::bundle::Bundle;
use crate::model::Result;
use crate::problem::{Problem, Runner, Suite};
use crate::statement;

const FOLDERS: [&str; 3] = ["statement", "problem_statement", "statements"];
const STEMS: [&str; 3] = ["statement", "problem", "task"];
const TEXTS: [&str; 5] = ["md", "tex", "txt", "html", "pdf"];
const IMAGES: [&str; 7] = ["bmp", "webp", "png", "jpg", "jpeg", "svg", "gif"];

/// Returns the names of its texts. The images that they name come too.
pub fn add(bundle: &mut Bundle, problem: &Problem, private: &PrivateFiles) -> Result<Vec<String>> {
    let (folder, declared) = (&problem.location.folder, &problem.statement);
    if !(declared.texts.is_empty() && declared.files.is_empty()) {
        declared.texts.iter().for_each(|(name, text)| bundle.add_text(name, text.clone()));
        let public = Vec::from_iter(declared.files.iter().filter(|(_, path)| !private.is_private_in(folder, path)));
        public.iter().try_for_each(|(name, path)| bundle.copy(path, name))?;
        let pdf = public.into_iter().map(|(name, _)| name).filter(|name| *name == "statement.pdf");
        return Ok(declared.texts.keys().chain(pdf).cloned().collect());
    }
    let mut found = files::entries(folder)?;
    for inner in FOLDERS.map(|name| folder.join(name)).into_iter().filter(|inner| inner.is_dir()) {
        found.extend(files::walk(&inner, true, |_| true).flatten().map(walkdir::DirEntry::into_path));
    }
    found.retain(|path| !private.is_private_in(folder, path));
    let is_course_repository =
        |suite: &Suite| matches!(suite.runner, Runner::Steps(_)) || (problem.is_imported && suite.stubs.is_some());
    let is_classroom = problem.suite.as_ref().is_some_and(is_course_repository);
    // Like problem.md or problem.en.tex, but not problem.solution.md.
    let is_text = |path: &&PathBuf| match name_of(path).to_lowercase().split('.').collect::<Vec<_>>()[..] {
        ["readme", "md"] => is_classroom,
        [stem, ending] => STEMS.contains(&stem) && TEXTS.contains(&ending),
        [stem, language, ending] => {
            STEMS.contains(&stem) && language.split('-').all(|it| it.len() == 2) && TEXTS.contains(&ending)
        }
        _ => false,
    };
    let name = |path: &Path| path.strip_prefix(folder).unwrap_or(path).display().to_string();
    let mut texts: Vec<_> = found.iter().filter(is_text).filter(|path| path.is_file()).collect();
    texts.sort();
    for text in &texts {
        bundle.copy(text, &name(text))?;
        let (beside, extension) =
            (text.parent().unwrap_or(folder), text.extension().unwrap_or_default().to_ascii_lowercase());
        let content = if extension == "pdf" { String::new() } else { files::read_text(text)? };
        let named = match extension.to_str() {
            Some("txt") => content
                .split_whitespace()
                .map(|word| word.trim_matches(|it: char| !it.is_alphanumeric()).into())
                .collect(),
            extension => statement::named_files(&content, extension.unwrap_or_default()),
        };
        for entry in files::walk(beside, true, |entry| entry.depth() <= 3).flatten() {
            let is_image =
                entry.path().extension().is_some_and(|own| IMAGES.iter().any(|it| own.eq_ignore_ascii_case(it)));
            let is_named =
                is_image && named.iter().any(|it| statement::is_named(entry.relative_path(), Path::new(""), it));
            if is_named && !private.is_private_in(folder, entry.path()) {
                bundle.copy(entry.path(), &name(entry.path()))?;
            }
        }
    }
    if texts.is_empty() && problem.released_files.is_empty() {
        bundle
            .warnings
            .push("there is no statement; put a statement.md or statement.pdf in the problem's folder".into());
    }
    Ok(texts.into_iter().map(|path| name(path)).collect())
}
