//! Which of a student's files make up a program, and under which names, where the problem does not list them.

use std::collections::{BTreeMap, HashSet};

use bstr::ByteSlice;

use super::choice::ChosenSources;
use super::kinds::{
    Kind, common_folder, folders_of, is_build_file, is_document, is_named_like_a_draft, kind_of, name_of,
};
use super::listing::Item;
use super::settings::Settings;
use super::upload::Upload;

#[derive(Default)]
pub struct Plan<'a> {
    /// By their names in the program's folder.
    pub built: BTreeMap<String, &'a Item>,
    /// These lie in the folder too, as data or in case a source needs them, but are not compiled.
    pub beside: BTreeMap<String, &'a Item>,
    /// The name of the file to start from.
    pub entry: Option<String>,
    /// Why it cannot be built.
    pub refusal: Option<String>,
}

/// The files that may be for `problem`: all but those in another problem's folder.
pub fn in_scope<'a>(upload: &'a Upload, problem: usize, settings: &Settings) -> Vec<&'a Item> {
    let is_own = |file: &&Item| settings.problem_of_folder(&file.path).is_none_or(|named| named == problem);
    upload.files.iter().filter(is_own).collect()
}

/// The chosen sources, and all else in their folder.
pub fn around<'a>(chosen: &ChosenSources, upload: &'a Upload, problem: usize, settings: &Settings) -> Plan<'a> {
    let sources: HashSet<_> = chosen.all().map(|file| file.path.as_str()).collect();
    let may_lie_beside = |file: &Item| {
        let is_data = !matches!(kind_of(&file.path, settings.languages_of(problem)), Kind::Source | Kind::Header);
        let named =
            if is_data { settings.problem_of_folder(&file.path) } else { settings.problem_named_in(&file.path) };
        named.is_none_or(|named| named == problem)
            && !is_document(&file.path)
            && kind_of(&file.path, settings.languages_of(problem)) != Kind::Archive
    };
    let (built, rest): (Vec<_>, Vec<_>) = upload.files.iter().partition(|file| sources.contains(file.path.as_str()));
    let rest: Vec<_> = rest.into_iter().filter(|file| may_lie_beside(file)).collect();

    // Folders around the program make no difference, unless it opens a file in one, like `../data/words.txt`.
    let own_folder = common_folder(sources.iter().copied());
    let is_opened = |file: &&&Item| {
        let is_data = kind_of(&file.path, settings.languages_of(problem)) != Kind::Source;
        is_data && chosen.all().any(|source| source.bytes.contains_str(name_of(&file.path)))
    };
    let outside = rest.iter().filter(|file| !file.path.starts_with(own_folder)).take(100).filter(is_opened);
    let root = common_folder(sources.iter().copied().chain(outside.map(|file| file.path.as_str())));
    Plan {
        built: below(root, built),
        beside: below(root, rest),
        entry: Some(chosen.start.path[root.len()..].to_owned()),
        refusal: None,
    }
}

/// A whole project, from the folder of its Makefile or the like, whatever folders it was packed in.
pub fn whole_folder<'a>(files: &[&'a Item], problem: usize, settings: &Settings) -> BTreeMap<String, &'a Item> {
    below(root(files, problem, settings), files.iter().copied().filter(|file| !is_document(&file.path)))
}

/// The top folder of the project among `files`.
pub fn root<'a>(files: &[&'a Item], problem: usize, settings: &Settings) -> &'a str {
    let paths = || files.iter().map(|file| file.path.as_str()).filter(|path| !is_document(path));
    let sources = || paths().filter(|path| kind_of(path, settings.languages_of(problem)) == Kind::Source);
    let source_folders: HashSet<_> = sources().flat_map(folders_of).collect();
    let projects = paths().filter(|path| is_build_file(path)).filter_map(|path| folders_of(path).next());
    let project =
        projects.filter(|folder| source_folders.is_empty() || source_folders.contains(folder)).min_by_key(|folder| {
            let is_named = settings.problem_of_folder(folder) == Some(problem);
            (
                is_named_like_a_draft(folder, settings.problems),
                !is_named && settings.graded.len() > 1,
                folders_of(folder).count(),
            )
        });
    project.unwrap_or_else(|| {
        // A folder called `src` is part of the project, and not something that it was packed in.
        let common = common_folder(paths());
        let outermost = folders_of(common).filter(|folder| name_of(folder.trim_end_matches('/')) == "src").last();
        outermost.map_or(common, |folder| &folder[..folder.len() - "src/".len()])
    })
}

/// Those of `files` that lie in `folder`, by their paths from there.
pub fn below<'a>(folder: &str, files: impl IntoIterator<Item = &'a Item>) -> BTreeMap<String, &'a Item> {
    files.into_iter().filter_map(|file| Some((file.path.strip_prefix(folder)?.to_owned(), file))).collect()
}
